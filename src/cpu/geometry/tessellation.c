/* Runs the hull shader, the tessellator and the domain shader on a piece's patches. */
#include "cpu/geometry/kernel.h"

#include "cpu/tessellator.h"
#include "cpu/worker.h"

/* Patches share a run of the domain shader until it has this many points. */
enum { BATCH_POINTS = 2048, BATCH_INDICES = 6 * BATCH_POINTS };

typedef struct {
    Primitives primitives;
    uint32_t point_count;
    uint32_t *patches;
    float *u, *v;
} Batch;

static void shade_batch(Geometry *g, Batch *batch, StageArguments *arguments) {
    if (!batch->point_count) return;
    for (uint32_t i = batch->point_count; i < batch->point_count + STAGE_LANES; i++) {
        batch->patches[i] = batch->patches[0];
        batch->u[i] = batch->v[i] = 0;
    }
    arguments->items = batch->patches;
    arguments->u = batch->u;
    arguments->v = batch->v;
    stage_shade(g, STAGE_DOMAIN, ROUTINE_DOMAIN, arguments, batch->point_count, &batch->primitives.vertices);
    g->counters.domain_invocations += batch->point_count;
    amplify_run(g, &batch->primitives);
    batch->point_count = batch->primitives.count = 0;
}

static void add_patch(Batch *batch, const Tessellation *pattern, uint32_t patch, uint32_t id) {
    Primitives *p = &batch->primitives;
    uint32_t first = batch->point_count, count = pattern->index_count / p->corners;
    uint32_t *indices = p->indices + (size_t)p->count * p->corners;
    for (uint32_t i = 0; i < pattern->index_count; i++) indices[i] = first + pattern->indices[i];
    for (uint32_t i = 0; p->ids && i < count; i++) p->ids[p->count + i] = id;
    for (uint32_t i = 0; i < pattern->point_count; i++) batch->patches[first + i] = patch;
    memcpy(batch->u + first, pattern->u, pattern->point_count * sizeof(float));
    memcpy(batch->v + first, pattern->v, pattern->point_count * sizeof(float));
    batch->point_count += pattern->point_count;
    p->count += count;
}

/* Where the four edge factors and the two inside ones stand in a patch's record. */
static void find_factors(const IrShader *hull, WordSet words, uint32_t places[6]) {
    for (size_t i = 0; i < 6; i++) places[i] = NO_WORD;
    for (const IrElement *e = hull->patch_constants.elements;
         e != hull->patch_constants.elements + hull->patch_constants.count; e++) {
        bool edge = e->system_value == IR_SV_EDGE_FACTOR && e->semantic_index < 4;
        bool inside = e->system_value == IR_SV_INSIDE_FACTOR && e->semantic_index < 2;
        if ((edge || inside) && e->mask && e->index != IR_NO_REGISTER)
            places[e->semantic_index + (inside ? 4 : 0)] =
                word_set_place(words, 4u * e->index + (unsigned)__builtin_ctz(e->mask));
    }
}

static void run_hull(Geometry *g, const Primitives *patches, StageArguments *arguments, uint32_t patch_words) {
    uint32_t points = g->pipeline->shaders[STAGE_HULL]->output_vertices;
    stage_take_primitives(g, arguments, patches, 0, patches->count, points);
    Vertices made = {0};
    if (points) stage_shade(g, STAGE_HULL, ROUTINE_CONTROL_POINTS, arguments, patches->count * points, &made);
    arguments->control_points = made.records;
    stage_take_primitives(g, arguments, patches, 0, patches->count, 1);
    arguments->patches = arguments->records = geometry_array(g, patches->count, patch_words * sizeof(float));
    stage_run(g, STAGE_HULL, ROUTINE_PATCH, arguments, patches->count);
    g->counters.hull_invocations += patches->count;
}

void tessellation_run(Geometry *g, const Primitives *patches) {
    const IrShader *hull = g->pipeline->shaders[STAGE_HULL];
    Tessellation *pattern = scratch_reserve(g->worker, &g->worker->tessellation, sizeof *pattern);
    if (!pattern) arena_abandon(g->arena);
    WordSet words = signature_words(hull->patch_constants);
    uint32_t patch_words = word_set_size(words), places[6];
    find_factors(hull, words, places);
    StageArguments arguments;
    run_hull(g, patches, &arguments, patch_words);

    const size_t most_points = BATCH_POINTS + TESSELLATOR_MAX_POINTS,
                 most_indices = BATCH_INDICES + TESSELLATOR_MAX_INDICES;
    Batch batch = {.primitives = {.corners = MIN(hull->output_primitive, 3),
                                  .indices = geometry_array(g, most_indices, sizeof(uint32_t))},
                   .patches = geometry_array(g, most_points, sizeof(uint32_t)),
                   .u = geometry_array(g, most_points, sizeof(float)),
                   .v = geometry_array(g, most_points, sizeof(float))};
    if (patches->ids) batch.primitives.ids = geometry_array(g, most_indices, sizeof(uint32_t));
    for (uint32_t patch = 0; patch < patches->count; patch++) {
        const float *constants = (const float *)arguments.patches + (size_t)patch * patch_words;
        float factors[6];
        for (size_t i = 0; i < COUNT_OF(factors); i++) factors[i] = places[i] == NO_WORD ? 0 : constants[places[i]];
        if (tessellate(pattern, hull, factors, factors + 4))
            add_patch(&batch, pattern, patch, patches->ids ? patches->ids[patch] : 0);
        if (batch.point_count >= BATCH_POINTS || batch.primitives.count * batch.primitives.corners >= BATCH_INDICES)
            shade_batch(g, &batch, &arguments);
    }
    shade_batch(g, &batch, &arguments);
}
