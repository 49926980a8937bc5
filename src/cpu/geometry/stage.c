/* Calls the geometry stages' routines. */
#include "cpu/geometry/kernel.h"

#include "cpu/worker.h"

void stage_run(Geometry *g, ShaderStage stage, unsigned which, StageArguments *arguments, uint32_t count) {
    const JitRoutine *routine = variant_routine(g->worker, g->draw->variant, which);
    arguments->descriptors = g->draw->command->bindings[stage];
    arguments->count = count;
    if (routine) worker_run(g->worker, routine, arguments, count);
    if (cpu_device_is_lost(g->worker->device)) arena_abandon(g->arena);
}

void stage_shade(Geometry *g, ShaderStage stage, unsigned routine, StageArguments *arguments, uint32_t count,
                 Vertices *vertices) {
    if (stage == g->pipeline->last_stage) {
        geometry_vertices(g, count, vertices);
        for (size_t i = 0; i < 4; i++) arguments->positions[i] = vertices->positions + i * vertices->pitch;
    } else {
        size_t stride = 4 * (size_t)word_set_size(g->pipeline->stage_words[stage]);
        *vertices = (Vertices){.count = count, .records = geometry_array(g, count, stride)};
    }
    arguments->records = vertices->records;
    stage_run(g, stage, routine, arguments, count);
}

void stage_take_primitives(Geometry *g, StageArguments *arguments, const Primitives *primitives, uint32_t first,
                           uint32_t count, uint32_t each) {
    size_t invocations = (size_t)count * each, at = 0;
    uint32_t *items = geometry_array(g, invocations, sizeof *items);
    uint32_t *instances = geometry_array(g, invocations, sizeof *instances);
    for (uint32_t item = first; item < first + count; item++) {
        for (uint32_t instance = 0; instance < each; instance++, at++) {
            items[at] = item;
            instances[at] = instance;
        }
    }
    for (; at < invocations + STAGE_LANES; at++) {
        items[at] = first;
        instances[at] = 0;
    }
    arguments->items = items;
    arguments->instances = instances;
    arguments->indices = primitives->indices;
    arguments->ids = primitives->ids;
    arguments->inputs = primitives->vertices.records;
}
