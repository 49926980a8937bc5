/* The recording back end. */
#include "implicit/recorder.h"

#include "base/util.h"
#include "support/test.h"

#include <stdlib.h>

static Recorder *recorder_of(Device *device) { return CONTAINER_OF(device, Recorder, device); }

static void *make(Device *device, size_t size) {
    recorder_of(device)->objects++;
    return calloc(1, size);
}

static void unmake(Device *device, void *object) {
    recorder_of(device)->objects--;
    free(object);
}

static DeviceBuffer *create_buffer(Device *device, uint64_t size, uint32_t usage, DeviceMemory memory) {
    (void)usage, (void)memory;
    Recorder *recorder = recorder_of(device);
    DeviceBuffer *buffer = make(device, sizeof *buffer + size);
    *buffer = (DeviceBuffer){.size = size, .address = (uintptr_t)(buffer + 1), .mapped = (uint8_t *)(buffer + 1)};
    recorder->buffer_bytes += size;
    recorder->most_buffer_bytes = MAX(recorder->most_buffer_bytes, recorder->buffer_bytes);
    return buffer;
}

static void destroy_buffer(Device *device, DeviceBuffer *buffer) {
    recorder_of(device)->buffer_bytes -= buffer->size;
    unmake(device, buffer);
}

static DeviceTexture *create_texture(Device *device, const DeviceTextureDesc *desc, const DeviceImage *images) {
    (void)desc, (void)images;
    return make(device, sizeof(DeviceTexture));
}

static DeviceView *create_view(Device *device, const DeviceViewDesc *desc) {
    (void)desc;
    return make(device, sizeof(DeviceView));
}

static DeviceSampler *create_sampler(Device *device, const DeviceSamplerDesc *desc) {
    (void)desc;
    return make(device, sizeof(DeviceSampler));
}

static DeviceShader *create_shader(Device *device, const IrShader *ir) {
    DeviceShader *shader = make(device, sizeof(DeviceShader));
    shader->ir = ir;
    return shader;
}

static DevicePipeline *create_pipeline(Device *device, const DevicePipelineDesc *desc) {
    (void)desc;
    recorder_of(device)->pipelines_made++;
    return make(device, sizeof(DevicePipeline));
}

static void destroy_texture(Device *device, DeviceTexture *texture) { unmake(device, texture); }
static void destroy_view(Device *device, DeviceView *view) { unmake(device, view); }
static void destroy_sampler(Device *device, DeviceSampler *sampler) { unmake(device, sampler); }
static void destroy_shader(Device *device, DeviceShader *shader) { unmake(device, shader); }
static void destroy_pipeline(Device *device, DevicePipeline *pipeline) { unmake(device, pipeline); }

static const Command *after(const Command *command, const Command *last) {
    return command == last ? NULL : command->next;
}

static void submit(Device *device, const Command *first, const Command *last, uint64_t signal) {
    static const char letters[] = "DX|CFMMULMMQQP";
    Recorder *recorder = recorder_of(device);
    for (const Command *command = first; command; command = after(command, last))
        if (recorder->logged + 1 < RECORDER_LOG_SIZE) recorder->log[recorder->logged++] = letters[command->kind];
    assert_true(recorder->submissions < RECORDER_QUEUE_SIZE);
    recorder->queue[recorder->submissions].first = first;
    recorder->queue[recorder->submissions].last = last;
    recorder->queue[recorder->submissions++].signal = signal;
    recorder->signals += signal != 0;
}

static void run(Recorder *recorder, const Command *command) {
    if (command->kind != COMMAND_DRAW) return;
    const DeviceDescriptor *bindings = ((const DrawCommand *)command)->bindings[STAGE_VERTEX];
    if (bindings && bindings->address)
        recorder->draws_out_of_step += *(const uint32_t *)(uintptr_t)bindings->address != recorder->draws_done;
    recorder->draws_done++;
}

static void wait_for(Device *device, uint64_t value) {
    Recorder *recorder = recorder_of(device);
    recorder->waits++;
    for (; recorder->completed < value; recorder->done++) {
        assert_true(recorder->done < recorder->submissions);
        const Command *last = recorder->queue[recorder->done].last;
        for (const Command *command = recorder->queue[recorder->done].first; command; command = after(command, last))
            run(recorder, command);
        recorder->completed = MAX(recorder->completed, recorder->queue[recorder->done].signal);
    }
}

static uint64_t completed(Device *device) { return recorder_of(device)->completed; }

void recorder_init(Recorder *recorder) {
    static const DeviceFunctions functions = {.create_buffer = create_buffer,
                                              .destroy_buffer = destroy_buffer,
                                              .create_texture = create_texture,
                                              .destroy_texture = destroy_texture,
                                              .create_view = create_view,
                                              .destroy_view = destroy_view,
                                              .create_sampler = create_sampler,
                                              .destroy_sampler = destroy_sampler,
                                              .create_shader = create_shader,
                                              .destroy_shader = destroy_shader,
                                              .create_pipeline = create_pipeline,
                                              .destroy_pipeline = destroy_pipeline,
                                              .submit = submit,
                                              .completed = completed,
                                              .wait = wait_for};
    memset(recorder, 0, sizeof *recorder);
    recorder->device.functions = &functions;
}
