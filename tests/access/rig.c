/* A CPU device for a test. */
#include "rig.h"

#include <math.h>
#include <stdlib.h>

typedef struct Made {
    struct Made *next;
    DeviceBuffer *buffer;
    DeviceTexture *texture;
    DeviceView *view;
    DeviceSampler *sampler;
} Made;

int rig_open(void **state) {
    Rig *rig = *state = calloc(1, sizeof *rig);
    return !rig || cpu_device_create(&rig->device) != DEVICE_OK;
}

int rig_close(void **state) {
    Rig *rig = *state;
    const DeviceFunctions *functions = rig->device->functions;
    for (const Made *made = rig->made; made; made = made->next) {
        if (made->buffer) functions->destroy_buffer(rig->device, made->buffer);
        if (made->texture) functions->destroy_texture(rig->device, made->texture);
        if (made->view) functions->destroy_view(rig->device, made->view);
        if (made->sampler) functions->destroy_sampler(rig->device, made->sampler);
    }
    functions->destroy(rig->device);
    arena_free(&rig->arena);
    free(rig);
    return 0;
}

uint32_t rig_random(Rig *rig, uint32_t limit) {
    rig->random = rig->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((rig->random >> 32) * limit >> 32);
}

static const Made *own(Rig *rig, Made made) {
    assert_true(made.buffer || made.texture || made.view || made.sampler);
    made.next = rig->made;
    return rig->made = arena_copy(&rig->arena, &made, sizeof made);
}

DeviceBuffer *rig_buffer(Rig *rig, const void *data, size_t size) {
    DeviceBuffer *buffer =
        own(rig, (Made){.buffer = rig->device->functions->create_buffer(rig->device, size, USAGE_UAV, MEMORY_READBACK)})
            ->buffer;
    if (data) memcpy(buffer->mapped, data, size);
    return buffer;
}

static DeviceExtent level_extent(const DeviceTextureDesc *desc, uint32_t level) {
    const FormatInfo *info = format_info(desc->format);
    return (DeviceExtent){divide_up(MAX(desc->width >> level, 1), info->block_width),
                          divide_up(MAX(desc->height >> level, 1), info->block_height), MAX(desc->depth >> level, 1)};
}

DeviceTexture *rig_texture(Rig *rig, DeviceTextureDesc desc, const void *data) {
    desc.dimensions = desc.dimensions ? desc.dimensions : 2;
    desc.levels = MAX(desc.levels, 1), desc.samples = MAX(desc.samples, 1), desc.layers = MAX(desc.layers, 1);
    desc.height = MAX(desc.height, 1), desc.depth = MAX(desc.depth, 1), desc.usage |= USAGE_VIEW;
    DeviceImage *images = data ? ARENA_NEW(&rig->arena, DeviceImage, desc.levels * desc.layers) : NULL;
    for (uint32_t i = 0; data && i < desc.levels * desc.layers; i++) {
        DeviceExtent extent = level_extent(&desc, i % desc.levels);
        size_t row_pitch = extent.width * format_info(desc.format)->bytes;
        images[i] = (DeviceImage){data, row_pitch, row_pitch * extent.height};
        data = (const char *)data + images[i].slice_pitch * extent.depth;
    }
    return own(rig, (Made){.texture = rig->device->functions->create_texture(rig->device, &desc, images)})->texture;
}

DeviceView *rig_view(Rig *rig, DeviceViewDesc desc) {
    const DeviceTextureDesc *texture = &desc.texture->desc;
    if (!desc.usage) desc.usage = USAGE_VIEW;
    if (!desc.format) desc.format = texture->format;
    if (!desc.levels) desc.levels = texture->levels - desc.first_level;
    if (!desc.layers) desc.layers = texture->layers - desc.first_layer;
    return own(rig, (Made){.view = rig->device->functions->create_view(rig->device, &desc)})->view;
}

DeviceDescriptor rig_sampler(Rig *rig, DeviceSamplerDesc desc) {
    for (unsigned i = 0; i < 3; i++) desc.address[i] = desc.address[i] ? desc.address[i] : ADDRESS_CLAMP;
    if (desc.max_lod == 0) desc.max_lod = INFINITY;
    return own(rig, (Made){.sampler = rig->device->functions->create_sampler(rig->device, &desc)})->sampler->descriptor;
}

void rig_submit(Rig *rig, Command *command) {
    const DeviceFunctions *functions = rig->device->functions;
    functions->submit(rig->device, command, command, ++rig->signal);
    functions->wait(rig->device, rig->signal);
    assert_int_equal(functions->status(rig->device), DEVICE_OK);
}

const void *rig_download(Rig *rig, DeviceTexture *texture, uint32_t level, uint32_t layer) {
    TransferCommand command = {
        {.kind = COMMAND_DOWNLOAD}, {texture, level, .layer = layer}, .extent = level_extent(&texture->desc, level)};
    command.row_pitch = command.extent.width * format_info(texture->desc.format)->bytes;
    command.slice_pitch = command.row_pitch * command.extent.height;
    command.range.size = command.slice_pitch * command.extent.depth;
    command.range.buffer = rig_buffer(rig, NULL, command.range.size);
    rig_submit(rig, &command.command);
    return command.range.buffer->mapped;
}

enum { INPUTS = RIG_BINDINGS, OUTPUTS, ALL_BINDINGS };

static IrValue system_value(IrBuilder *b, IrSystemValue which, uint8_t component) {
    return ir_emit(b, (IrInst){.op = IR_SYSTEM, .io = {.index = (uint8_t)which, .component = component}});
}

static IrProgram write_program(Arena *arena, const RigShader *shader) {
    IrBuilder *b = ir_begin(arena);
    IrValue handles[ALL_BINDINGS], inputs[RIG_INPUTS], thread = ir_word(b, 0);
    for (unsigned i = 0; i < ALL_BINDINGS; i++) handles[i] = ir_emit(b, (IrInst){.op = IR_BINDING, .imm = i});
    for (uint8_t i = 3; i--;)
        thread = ir_iadd(b, ir_imul(b, thread, ir_word(b, shader->groups[i])), system_value(b, IR_SV_GROUP_ID, i));
    thread = ir_imul(b, thread, ir_word(b, shader->group_size[0] * shader->group_size[1] * shader->group_size[2]));
    thread = ir_iadd(b, thread, system_value(b, IR_SV_THREAD_INDEX_IN_GROUP, 0));
    for (unsigned i = 0; i < RIG_INPUTS; i++) {
        IrInst read = {.op = IR_READ, .args = {handles[INPUTS], thread, ir_word(b, i / 4 * 16)}, .imm = 4};
        inputs[i] = ir_component(b, ir_emit(b, read), i % 4);
    }
    IrValue result = shader->write(b, handles, inputs, shader->context);
    ir_emit(b, (IrInst){.op = IR_WRITE, .args = {handles[OUTPUTS], thread, ir_word(b, 0), result}, .imm = 4});
    return ir_finish(b);
}

const RigOutput *rig_run(Rig *rig, RigShader shader, const RigInput *inputs, uint32_t count) {
    if (!shader.groups[0]) {
        memcpy(shader.group_size, (uint32_t[]){4, 1, 1}, sizeof shader.group_size);
        memcpy(shader.groups, (uint32_t[]){divide_up(count, 4), 1, 1}, sizeof shader.groups);
    }
    DeviceBuffer *in = rig_buffer(rig, inputs, count * sizeof *inputs),
                 *out = rig_buffer(rig, NULL, count * sizeof(RigOutput));
    IrBinding bindings[ALL_BINDINGS] = {shader.bindings[0],
                                        shader.bindings[1],
                                        {.kind = IR_BIND_VIEW, .shape = IR_SHAPE_STRUCTURED, .size = sizeof *inputs},
                                        {.kind = IR_BIND_UAV, .shape = IR_SHAPE_STRUCTURED, .size = sizeof(RigOutput)}};
    DeviceDescriptor descriptors[ALL_BINDINGS] = {shader.descriptors[0],
                                                  shader.descriptors[1],
                                                  {in->address, (uint32_t)in->size, 0},
                                                  {out->address, (uint32_t)out->size, 0}};
    IrShader ir = {.stage = STAGE_COMPUTE,
                   .program = write_program(&rig->arena, &shader),
                   .bindings = bindings,
                   .binding_count = ALL_BINDINGS,
                   .shared = &shader.shared,
                   .shared_count = shader.shared.size != 0};
    memcpy(ir.group_size, shader.group_size, sizeof ir.group_size);
    const DeviceFunctions *functions = rig->device->functions;
    DevicePipelineDesc desc = {.shaders[STAGE_COMPUTE] = functions->create_shader(rig->device, &ir)};
    DispatchCommand command = {
        {.kind = COMMAND_DISPATCH}, functions->create_pipeline(rig->device, &desc), .bindings = descriptors};
    memcpy(command.groups, shader.groups, sizeof command.groups);
    rig_submit(rig, &command.command);
    functions->destroy_pipeline(rig->device, command.pipeline);
    functions->destroy_shader(rig->device, desc.shaders[STAGE_COMPUTE]);
    return (const RigOutput *)out->mapped;
}

static IrValue write_sample(IrBuilder *b, const IrValue *handles, const IrValue *inputs, const void *context) {
    const RigSample *how = context;
    IrValue options[4] = {inputs[INPUT_LEVEL], inputs[INPUT_REFERENCE]};
    if (how->sample.kind == IR_SAMPLE_GRADIENT)
        options[2] = ir_tuple(b, &inputs[INPUT_DX], 3), options[3] = ir_tuple(b, &inputs[INPUT_DY], 3);
    if (how->offset_inputs) options[2] = inputs[INPUT_DX], options[3] = inputs[INPUT_DX + 1];
    return ir_emit(b, (IrInst){.op = IR_SAMPLE,
                               .args = {handles[0], handles[1], ir_tuple(b, inputs, 4), ir_tuple(b, options, 4)},
                               .sample = how->sample});
}

const RigOutput *rig_sample(Rig *rig, const DeviceView *view, DeviceDescriptor sampler, RigSample how,
                            const RigInput *inputs, uint32_t count) {
    return rig_run(rig,
                   (RigShader){write_sample,
                               &how,
                               {{.kind = IR_BIND_VIEW, .shape = (uint8_t)view->desc.shape}, {.kind = IR_BIND_SAMPLER}},
                               .descriptors = {view->descriptor, sampler}},
                   inputs, count);
}

void assert_near(const float *values, const double *expected, unsigned count, double tolerance) {
    for (unsigned i = 0; i < count; i++)
        if (!(fabs(values[i] - expected[i]) <= tolerance))
            fail_msg("value %u is %.9g, not %.9g", i, values[i], expected[i]);
}
