/* Runs the geometry shader, if there is one, and makes primitives of the strips that it emits. */
#include "cpu/geometry/kernel.h"

enum { BATCH_BYTES = 256 << 10 };

/* What a batch of invocations has emitted. */
typedef struct {
    const uint8_t *slots;
    const uint32_t *counts;
    uint32_t invocations, room, stride;
} Emitted;

static void collect_stream(Geometry *g, const Emitted *emitted, const StageArguments *arguments, uint32_t stream) {
    const Linkage *linkage = &g->pipeline->linkage;
    uint32_t total = 0, corners = MIN(g->pipeline->shaders[STAGE_GEOMETRY]->output_primitive, 3);
    for (uint32_t i = 0; i < emitted->invocations; i++) total += emitted->counts[i];
    if (!total) return;
    Primitives p = {.corners = corners, .indices = geometry_array(g, total, corners * sizeof(uint32_t))};
    geometry_vertices(g, total, &p.vertices);
    if (g->pipeline->needs_ids) p.ids = geometry_array(g, total, sizeof *p.ids);
    size_t position =
        linkage->position == IR_NO_REGISTER ? SIZE_MAX : word_set_place(linkage->words, 4u * linkage->position);
    uint32_t vertex = 0, length = 0;
    for (size_t i = 0; i < emitted->invocations; i++) {
        const uint8_t *slot = emitted->slots + i * emitted->room * emitted->stride;
        for (uint32_t n = 0; n < emitted->counts[i]; n++, slot += emitted->stride) {
            uint32_t flags = *(const uint32_t *)(slot + linkage->stride);
            if ((flags & EMITTED_STREAM) != stream) continue;
            memcpy(p.vertices.records + (size_t)vertex * linkage->stride, slot, linkage->stride);
            for (size_t axis = 0; position != SIZE_MAX && axis < 4; axis++)
                p.vertices.positions[axis * p.vertices.pitch + vertex] = ((const float *)slot)[position + axis];
            vertex++;
            length = flags & EMITTED_STARTS_STRIP ? 1 : length + 1;
            if (length < corners) continue;
            uint32_t *out = p.indices + (size_t)p.count * corners, swap = corners == 3 && !(length & 1) ? 3 : 0;
            for (uint32_t c = 0; c < corners; c++) out[c] = vertex - corners + (c ? c ^ swap : 0);
            if (p.ids) p.ids[p.count] = arguments->ids[arguments->items[i]];
            p.count++;
        }
    }
    p.vertices.count = vertex;
    g->counters.geometry_primitives += p.count;
    geometry_finish(g, &p, stream);
}

void amplify_run(Geometry *g, Primitives *primitives) {
    const IrShader *shader = g->pipeline->shaders[STAGE_GEOMETRY];
    if (!shader) {
        bool patches = g->pipeline->base.desc.topology > TOPOLOGY_PATCHES;
        if (primitives->corners > 3 && !patches) assemble_drop_adjacency(primitives);
        geometry_finish(g, primitives, 0);
        return;
    }
    uint32_t instances = MAX(shader->instances, 1), streams = 1;
    for (uint32_t i = 0; i < shader->outputs.count; i++) streams |= 1u << shader->outputs.elements[i].stream;
    Emitted emitted = {.room = shader->output_vertices, .stride = g->pipeline->linkage.stride + 4};
    size_t invocation_bytes = (size_t)MAX(emitted.room, 1) * emitted.stride;
    uint32_t batch = (uint32_t)MAX(BATCH_BYTES / invocation_bytes / instances, 1);
    batch = MIN(batch, primitives->count);
    StageArguments arguments;
    emitted.slots = arguments.records =
        arena_take(g->arena, ((size_t)batch * instances + STAGE_LANES) * invocation_bytes);
    emitted.counts = arguments.emitted = geometry_array(g, (size_t)batch * instances, sizeof(uint32_t));
    for (uint32_t first = 0; first < primitives->count; first += batch) {
        uint32_t count = MIN(batch, primitives->count - first);
        emitted.invocations = count * instances;
        stage_take_primitives(g, &arguments, primitives, first, count, instances);
        stage_run(g, STAGE_GEOMETRY, ROUTINE_GEOMETRY, &arguments, emitted.invocations);
        g->counters.geometry_invocations += emitted.invocations;
        for (uint32_t left = streams; left;) collect_stream(g, &emitted, &arguments, take_bit(&left));
    }
}
