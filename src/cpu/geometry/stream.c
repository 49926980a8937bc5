/* Stream output (spec 14). Draws that use it run in order on one thread. */
#include "cpu/geometry/geometry.h"

static uint32_t *filled_size(const DeviceStreamTarget *target) {
    return (uint32_t *)(target->filled.buffer->mapped + target->filled.offset);
}

static void write_vertices(const Geometry *g, const Primitives *primitives, uint32_t count, uint32_t buffer) {
    const DeviceStreamOutput *output = g->pipeline->base.desc.stream_output;
    const DeviceStreamTarget *target = &g->draw->command->stream_targets[buffer];
    uint8_t *start = target->range.buffer->mapped + target->range.offset + *filled_size(target);
    for (const DeviceStreamEntry *e = output->entries; e != output->entries + output->entry_count; e++) {
        if (e->buffer != buffer) continue;
        size_t size = 4 * (size_t)e->count;
        if (e->index != IR_NO_REGISTER) {
            size_t place = word_set_place(g->pipeline->linkage.words, 4u * e->index + e->first_component);
            for (size_t i = 0; i < count; i++)
                memcpy(start + i * output->strides[buffer],
                       g->pass->memory + record_offset(g, &primitives->vertices, primitives->indices[i]) + 4 * place,
                       size);
        }
        start += size;
    }
    *filled_size(target) += count * output->strides[buffer];
}

void stream_write(Geometry *g, const Primitives *primitives, uint32_t stream) {
    const DeviceStreamOutput *output = g->pipeline->base.desc.stream_output;
    uint32_t buffers = 0;
    for (const DeviceStreamEntry *e = output->entries; e != output->entries + output->entry_count; e++)
        if (e->stream == stream) buffers |= 1u << e->buffer;
    /* A primitive goes to all of its stream's buffers or to none. */
    uint64_t fitting = primitives->count;
    uint32_t bound = 0;
    for (uint32_t left = buffers; left;) {
        unsigned buffer = take_bit(&left);
        const DeviceStreamTarget *target = &g->draw->command->stream_targets[buffer];
        if (!target->range.buffer || !output->strides[buffer]) continue;
        uint64_t room = target->range.size - MIN(*filled_size(target), target->range.size);
        fitting = MIN(fitting, room / output->strides[buffer] / primitives->corners);
        bound |= 1u << buffer;
    }
    if (!bound) fitting = 0;
    while (bound && fitting) write_vertices(g, primitives, (uint32_t)fitting * primitives->corners, take_bit(&bound));
    g->counters.streams[stream].written += fitting;
    g->counters.streams[stream].needed += primitives->count;
}
