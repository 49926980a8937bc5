/* Wraps a vertex, hull, domain or geometry shader in the IR that fetches its inputs and stores its outputs. */
#include "cpu/geometry/kernel.h"

#include "cpu/access/access.h"
#include "format/convert.h"

typedef struct {
    const StageRecipe *recipe;
    AccessContext access;
    IrValue arguments;
    IrValue outputs[MAX_WORDS]; /* variables */
    IrValue emitted, starts;    /* variables: how many vertices, and a bit for each stream whose strip is cut */
} Kernel;

#define POINTER(field) ir_load_pointer(b, k->arguments, offsetof(StageArguments, field))
#define WORD(field) ir_load_word(b, k->arguments, offsetof(StageArguments, field))

static const IrMemory EACH_WORD = {.stride = 4, .size = 4, .addressing = IR_ADDRESS_ITEM, .group = 1};

static IrValue own_word(IrBuilder *b, IrValue list) { return ir_component(b, ir_load(b, list, 0, EACH_WORD, 0), 0); }

static IrValue word_at(IrBuilder *b, IrValue list, IrValue index) {
    return ir_component(b, ir_load(b, list, ir_shl(b, index, ir_word(b, 2)), (IrMemory){.size = 4, .group = 1}, 0), 0);
}

static IrValue fetch_attribute(IrBuilder *b, const Kernel *k, IrIo io) {
    const DeviceAttribute *attributes = k->recipe->attributes, *attribute = &attributes[io.index];
    if (!attribute->format) return ir_word(b, 0);
    IrValue element = ir_iadd(b, own_word(b, POINTER(items)), WORD(base_vertex));
    if (attribute->per_instance) {
        IrValue steps =
            attribute->step ? ir_udiv(b, own_word(b, POINTER(instances)), ir_word(b, attribute->step)) : ir_word(b, 0);
        element = ir_iadd(b, steps, WORD(first_instance));
    }
    bool checked = k->recipe->routine == ROUTINE_VERTEX_CHECKED;
    /* Attributes of one buffer take their stride from one place, so that they share their offsets. */
    size_t twin = 0;
    while (twin < io.index && (checked || !attributes[twin].format || attributes[twin].buffer != attribute->buffer))
        twin++;
    size_t source = offsetof(StageArguments, attributes) + io.index * sizeof(AttributeSource);
    IrValue stride = ir_load_word(b, k->arguments,
                                  offsetof(StageArguments, attributes) + twin * sizeof(AttributeSource) +
                                      offsetof(AttributeSource, stride));
    IrValue offset = ir_imul(b, element, stride), within = ir_bool(b, true), zero = ir_word(b, 0);
    if (checked) {
        within = ir_ult(b, offset, ir_load_word(b, k->arguments, source + offsetof(AttributeSource, room)));
        within = ir_and(b, within, ir_ieq(b, ir_umul_high(b, element, stride), zero));
        offset = ir_select(b, within, offset, zero);
    }
    uint8_t bytes = format_info(attribute->format)->bytes;
    IrValue loaded = ir_load(b, ir_load_pointer(b, k->arguments, source), offset,
                             (IrMemory){.size = bytes == 12 ? 16 : bytes, .group = 1}, 0);
    IrValue words[4] = {zero, zero, zero, zero}, values[4];
    for (unsigned i = 0; i < divide_up(bytes, 4); i++)
        words[i] = ir_select(b, within, ir_component(b, loaded, i), zero);
    format_unpack(b, attribute->format, words, values);
    return values[io.component];
}

static IrValue read_record(IrBuilder *b, IrValue records, IrValue number, WordSet words, unsigned word) {
    if (!word_set_has(words, word)) return ir_word(b, 0);
    uint32_t place = word_set_place(words, word), size = word_set_size(words), row = place & ~3u;
    IrMemory memory = {.offset = 4 * row, .size = (uint8_t)(4 * MIN(size - row, 4)), .group = 1};
    return ir_component(b, ir_load(b, records, ir_imul(b, number, ir_word(b, 4 * size)), memory, 0), place - row);
}

/* The number of a primitive's `vertex` in a list that has `count` for each primitive. */
static IrValue corner(IrBuilder *b, const Kernel *k, IrValue vertex, uint32_t count) {
    IrValue first = ir_imul(b, own_word(b, POINTER(items)), ir_word(b, count));
    return vertex ? ir_iadd(b, first, ir_umin(b, vertex, ir_word(b, count - 1))) : first;
}

static IrValue system_value(IrBuilder *b, const Kernel *k, unsigned value, unsigned component) {
    switch (value) {
    case IR_SV_VERTEX_ID: return own_word(b, POINTER(items));
    case IR_SV_INSTANCE_ID:
    case IR_SV_CONTROL_POINT_ID:
    case IR_SV_GEOMETRY_INSTANCE: return own_word(b, POINTER(instances));
    case IR_SV_PRIMITIVE_ID: return word_at(b, POINTER(ids), own_word(b, POINTER(items)));
    case IR_SV_DOMAIN_LOCATION:
        if (component < 2) return own_word(b, component ? POINTER(v) : POINTER(u));
        if (k->recipe->shader->domain != IR_DOMAIN_TRIANGLE) return ir_word(b, 0);
        return ir_fsub(b, ir_fsub(b, ir_float(b, 1), own_word(b, POINTER(u))), own_word(b, POINTER(v)));
    default: return ir_word(b, 0);
    }
}

static IrValue vertex_input(IrBuilder *b, const Kernel *k, IrIo io) {
    IrSignature inputs = k->recipe->shader->inputs;
    for (const IrElement *e = inputs.elements; e != inputs.elements + inputs.count; e++)
        if (e->index == io.index && (e->mask >> io.component & 1) &&
            (e->system_value == IR_SV_VERTEX_ID || e->system_value == IR_SV_INSTANCE_ID))
            return system_value(b, k, e->system_value, 0);
    return fetch_attribute(b, k, io);
}

static IrValue input(IrBuilder *b, const Kernel *k, IrIo io, IrValue vertex) {
    const StageRecipe *r = k->recipe;
    unsigned word = 4u * io.index + io.component;
    if (r->shader->stage == STAGE_VERTEX) return vertex_input(b, k, io);
    if (io.file == IR_FILE_PATCH_CONSTANT && r->routine == ROUTINE_PATCH) return ir_get(b, k->outputs[word]);
    if (io.file == IR_FILE_PATCH_CONSTANT)
        return read_record(b, POINTER(patches), own_word(b, POINTER(items)), r->patch_words, word);
    if (io.file == IR_FILE_CONTROL_POINT || r->routine == ROUTINE_DOMAIN) {
        if (!r->control_points) return ir_word(b, 0);
        WordSet words = r->routine == ROUTINE_DOMAIN ? r->inputs : r->outputs;
        return read_record(b, POINTER(control_points), corner(b, k, vertex, r->control_points), words, word);
    }
    return read_record(b, POINTER(inputs), word_at(b, POINTER(indices), corner(b, k, vertex, r->corners)), r->inputs,
                       word);
}

/* Stores the outputs that `words` names, and then `extra` if there is one, in rows of four. */
static void store_record(IrBuilder *b, const Kernel *k, WordSet words, IrValue extra, IrValue offset, IrValue where) {
    IrValue values[MAX_WORDS + 1];
    uint32_t count = 0;
    for (unsigned word = 0; word < MAX_WORDS; word++)
        if (word_set_has(words, word)) values[count++] = ir_get(b, k->outputs[word]);
    if (extra) values[count++] = extra;
    for (uint32_t row = 0; row < count; row += 4) {
        uint32_t width = MIN(count - row, 4);
        IrMemory memory = {.offset = 4 * row, .size = (uint8_t)(4 * width), .group = 1};
        if (!offset) {
            memory.addressing = IR_ADDRESS_ITEM;
            memory.stride = (uint16_t)(4 * count);
        }
        ir_store(b, POINTER(records), offset, ir_tuple(b, values + row, width), where, memory, IR_PRIVATE);
    }
}

static void emit_vertex(IrBuilder *b, const Kernel *k, uint32_t stream) {
    uint32_t room = k->recipe->shader->output_vertices, stride = 4 * (word_set_size(k->recipe->outputs) + 1);
    if (!room) return;
    IrValue number = ir_get(b, k->emitted), starts = ir_get(b, k->starts), bit = ir_word(b, 1u << stream);
    IrValue slot = ir_iadd(b, ir_imul(b, ir_invocation(b), ir_word(b, room)), ir_umin(b, number, ir_word(b, room - 1)));
    IrValue flags = ir_select(b, ir_ine(b, ir_iand(b, starts, bit), ir_word(b, 0)),
                              ir_word(b, stream | EMITTED_STARTS_STRIP), ir_word(b, stream));
    store_record(b, k, k->recipe->outputs, flags, ir_imul(b, slot, ir_word(b, stride)),
                 ir_ult(b, number, ir_word(b, room)));
    ir_set(b, k->emitted, ir_umin(b, ir_iadd(b, number, ir_word(b, 1)), ir_word(b, room)));
    ir_set(b, k->starts, ir_iand(b, starts, ir_word(b, ~(1u << stream))));
}

static IrValue lower(IrBuilder *b, IrInst inst, void *context) {
    Kernel *k = context;
    switch (inst.op) {
    case IR_INPUT: return input(b, k, inst.io, inst.args[0]);
    case IR_SYSTEM: return system_value(b, k, inst.io.index, inst.io.component);
    case IR_OUTPUT:
        if (inst.io.file != IR_FILE_SYSTEM) ir_set(b, k->outputs[4 * inst.io.index + inst.io.component], inst.args[0]);
        return 0;
    case IR_EMIT: emit_vertex(b, k, (uint32_t)inst.imm & EMITTED_STREAM); return 0;
    case IR_CUT:
        ir_set(b, k->starts, ir_ior(b, ir_get(b, k->starts), ir_word(b, 1u << (inst.imm & EMITTED_STREAM))));
        return 0;
    default: return access_lower(b, inst, &k->access);
    }
}

static void pass_control_point_through(IrBuilder *b, const Kernel *k) {
    IrValue point = own_word(b, POINTER(instances));
    for (unsigned word = 0; word < MAX_WORDS; word++)
        if (word_set_has(k->recipe->outputs, word))
            ir_set(b, k->outputs[word], input(b, k, (IrIo){IR_FILE_REGISTER, (uint8_t)(word / 4), word % 4}, point));
}

void stage_kernel_build(IrBuilder *b, const void *recipe) {
    const StageRecipe *r = recipe;
    Kernel kernel = {.recipe = r, .arguments = ir_argument(b)}, *k = &kernel;
    k->access = (AccessContext){.shader = r->shader,
                                .keys = r->keys,
                                .descriptors = POINTER(descriptors),
                                .alive = ir_variable(b, IR_TYPE_BOOL),
                                .raster_samples = 1};
    ir_set(b, k->access.alive, ir_ult(b, ir_invocation(b), WORD(count)));
    for (unsigned word = 0; word < MAX_WORDS; word++) k->outputs[word] = ir_variable(b, IR_TYPE_WORD);
    k->emitted = ir_variable(b, IR_TYPE_WORD);
    k->starts = ir_variable(b, IR_TYPE_WORD);
    ir_set(b, k->starts, ir_word(b, (1 << DEVICE_MAX_STREAMS) - 1));

    IrProgram program = r->routine == ROUTINE_PATCH ? r->shader->patch_program : r->shader->program;
    if (program.count)
        ir_inline(b, program, lower, k);
    else if (r->routine == ROUTINE_CONTROL_POINTS)
        pass_control_point_through(b, k);

    if (r->routine == ROUTINE_GEOMETRY) {
        IrValue emitted = ir_get(b, k->emitted);
        ir_store(b, POINTER(emitted), 0, ir_tuple(b, &emitted, 1), 0, EACH_WORD, IR_PRIVATE);
        return;
    }
    for (size_t i = 0; r->position != IR_NO_REGISTER && i < 4; i++) {
        IrValue coordinate = ir_get(b, k->outputs[4 * (size_t)r->position + i]);
        IrValue to = ir_load_pointer(b, k->arguments, offsetof(StageArguments, positions) + i * sizeof(float *));
        ir_store(b, to, 0, ir_tuple(b, &coordinate, 1), 0, EACH_WORD, IR_PRIVATE);
    }
    store_record(b, k, r->routine == ROUTINE_PATCH ? r->patch_words : r->outputs, 0, 0, 0);
}

void stage_recipe_fill(StageRecipe *recipe, const CpuPipeline *pipeline, ShaderStage stage, unsigned routine) {
    const IrShader *hull = pipeline->shaders[STAGE_HULL];
    recipe->shader = pipeline->shaders[stage];
    recipe->routine = (uint8_t)routine;
    recipe->position = stage == pipeline->last_stage ? pipeline->linkage.position : IR_NO_REGISTER;
    recipe->outputs = pipeline->stage_words[stage];
    if (stage == STAGE_VERTEX) {
        for (uint32_t fetched = pipeline->fetched; fetched;) {
            unsigned index = take_bit(&fetched);
            recipe->attributes[index] = pipeline->base.desc.attributes[index];
            recipe->attributes[index].offset = 0; /* the arguments carry it */
        }
        return;
    }
    recipe->inputs = pipeline->stage_words[stage == STAGE_GEOMETRY && !hull ? STAGE_VERTEX : stage - 1];
    recipe->corners = (uint8_t)(stage == STAGE_GEOMETRY && hull ? MIN(hull->output_primitive, 3) : pipeline->corners);
    if (!hull || stage == STAGE_GEOMETRY) return;
    recipe->control_points = (uint8_t)hull->output_vertices;
    recipe->patch_words = signature_words(hull->patch_constants);
}
