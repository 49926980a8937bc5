/* Reads index buffers, and finds the vertices that a piece needs, so that each is shaded about once. */
#include "cpu/vectorized_table.h"

/* Indices past the end of the buffer read as zero. Vectors may read past it, into the buffer's padding. */
void SIMD_NAME(indices_read)(const Draw *draw, uint64_t first, uint32_t count, uint32_t *indices) {
    if (!draw->command->indexed) {
        for (uint32_t i = 0; i < count; i += LANES) ints_store(indices + i, lane_numbers() + (int32_t)(first + i));
        return;
    }
    const DeviceVertexInput *input = draw->command->input;
    bool wide = input->index_size == 4;
    uint64_t stored = input->indices.buffer ? input->indices.size >> (wide ? 2 : 1) : 0;
    first += draw->first;
    uint32_t present = first < stored ? (uint32_t)MIN(count, stored - first) : 0;
    const uint8_t *from =
        present ? input->indices.buffer->mapped + input->indices.offset + first * input->index_size : NULL;
    for (size_t i = 0; wide && i < present; i += LANES) ints_store(indices + i, ints_load(from + 4 * i));
    for (size_t i = 0; !wide && i < present; i += LANES) {
        Shorts narrow;
        memcpy(&narrow, from + 2 * i, sizeof narrow);
        ints_store(indices + i, __builtin_convertvector(narrow, Ints));
    }
    if (present < count) memset(indices + present, 0, (count - present) * sizeof *indices);
}

/* What a vector writes past the end of one copy, the next overwrites. */
void SIMD_NAME(indices_repeat)(uint32_t *to, const uint32_t *from, uint32_t count, uint32_t times, uint32_t step) {
    for (size_t copy = to == from; copy < times; copy++)
        for (size_t i = 0; i < count; i += LANES)
            ints_store(to + copy * count + i, ints_load(from + i) + (int32_t)(copy * step));
}

enum { CACHE_SLOTS = 4096 };

/* For indices that are scattered widely: a direct-mapped cache. */
static uint32_t list_by_cache(Geometry *g, uint32_t *indices, uint32_t count, uint32_t *ids) {
    uint32_t slots = MIN(CACHE_SLOTS, 2u << (31 - __builtin_clz(count)));
    uint32_t *cache = memset(geometry_array(g, slots, sizeof *cache), 0, slots * sizeof *cache);
    uint32_t listed = 1;
    ids[0] = indices[0];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = indices[i], *slot = &cache[(id ^ id >> 11) & (slots - 1)];
        bool hit = ids[*slot] == id;
        indices[i] = *slot = hit ? *slot : listed;
        ids[listed] = id;
        listed += !hit;
    }
    return listed;
}

/* Rewrites `indices` as places in the list. */
VertexList SIMD_NAME(indices_list_vertices)(Geometry *g, uint32_t *indices, uint32_t count) {
    ints_store(indices + count, ints_of((int32_t)indices[0]));
    Ints low = ints_of(INT32_MAX), high = ints_of(INT32_MIN);
    for (uint32_t i = 0; i < count; i += LANES) {
        Ints biased = ints_load(indices + i) ^ INT32_MIN;
        low = ints_min(low, biased);
        high = ints_max(high, biased);
    }
    uint32_t least = (uint32_t)(~ints_largest(~low) ^ INT32_MIN);
    VertexList list = {geometry_array(g, count, sizeof *list.ids), 0, (uint32_t)(ints_largest(high) ^ INT32_MIN)};
    if (list.largest - least >= count || g->pipeline->ordered) {
        list.count = list_by_cache(g, indices, count, list.ids);
        return list;
    }
    list.count = list.largest - least + 1;
    for (uint32_t i = 0; least && i < count; i += LANES)
        ints_store(indices + i, ints_load(indices + i) - (int32_t)least);
    for (uint32_t i = 0; i < list.count; i += LANES) ints_store(list.ids + i, lane_numbers() + (int32_t)(least + i));
    return list;
}
