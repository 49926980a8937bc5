/* Begins and ends render passes, and takes into them the clears before and the copies after. */
#include "cpu/pass.h"

#include "cpu/pixel/kernel.h"
#include "cpu/query.h"
#include "cpu/transfer.h"
#include "cpu/worker.h"

static const CpuLevel *level_of(const DevicePlace *place) { return &cpu_texture(place->texture)->levels[place->level]; }

static bool same_texels(const DeviceViewDesc *a, const DeviceViewDesc *b) {
    return a->texture == b->texture && a->first_level == b->first_level && a->first_layer == b->first_layer &&
           a->layers == b->layers;
}

static const ClearCommand *take_clear(Pass *pass, uint32_t index) {
    const ClearCommand *clear = pass->pending_clears[index];
    pass->pending_clears[index] = pass->pending_clears[--pass->pending_clear_count];
    return clear;
}

/* Carries out the waiting clears of one texture, or of all. */
static void run_clears(Worker *director, Pass *pass, const CpuTexture *texture) {
    for (uint32_t i = pass->pending_clear_count; i-- > 0;)
        if (!texture || pass->pending_clears[i]->view->desc.texture == &texture->base)
            transfer_run(director, &take_clear(pass, i)->command);
}

void pass_reads(Worker *director, Pass *pass, CpuTexture *texture) {
    if (pass->pending_clear_count) run_clears(director, pass, texture);
    if (texture->read_in_pass != pass->number) texture->read_in_pass = pass->number;
}

void pass_reads_anything(Worker *director, Pass *pass) {
    if (pass->pending_clear_count) run_clears(director, pass, NULL);
    pass->reads_anything = true;
}

static bool spans_pass(const Pass *pass, const CpuLevel *level) {
    return level->width == pass->width && level->height == pass->height;
}

static void attach(Worker *director, Pass *pass, Surface *surface, const DeviceView *view) {
    *surface = (Surface){0};
    if (!view) return;
    surface->view = &view->desc;
    surface->texture = cpu_texture(view->desc.texture);
    surface->level = &surface->texture->levels[view->desc.first_level];
    surface->bytes = format_info(view->desc.format)->bytes;
    surface->words = divide_up(surface->bytes, 4);
    surface->first_plane = pass->plane_count;
    pass->samples = MAX(surface->texture->base.desc.samples, 1);
    pass->plane_count += surface->words * pass->samples;
    bool covered = spans_pass(pass, surface->level) && view->desc.layers == pass->layers;
    for (uint32_t i = 0; covered && !surface->clear && i < pass->pending_clear_count; i++)
        if (same_texels(&pass->pending_clears[i]->view->desc, &view->desc)) surface->clear = take_clear(pass, i);
    run_clears(director, pass, surface->texture);
}

bool pass_begin(Worker *director, Pass *pass, const DeviceTargets *targets) {
    pass->targets = targets;
    pass->width = targets->width;
    pass->height = targets->height;
    pass->layers = MAX(targets->layers, 1);
    pass->tiles_across = divide_up(pass->width, TILE_SIZE);
    pass->tiles_in_layer = pass->tiles_across * divide_up(pass->height, TILE_SIZE);
    pass->tile_count = pass->tiles_in_layer * pass->layers;
    pass->samples = 1;
    pass->plane_count = pass->epilogue_count = 0;
    pass->viewports = NULL;
    pass->sealed = pass->reads_anything = false;
    pass->number++;
    if (!rounds_begin(director, pass)) return false;
    for (unsigned i = 0; i < SURFACE_COUNT; i++)
        attach(director, pass, &pass->surfaces[i], i == DEPTH_SURFACE ? targets->depth : targets->colors[i]);
    if (targets->depth) pass->depth_bits = depth_bits(targets->depth->desc.format);
    pass->open = true;
    return true;
}

void pass_end(Worker *director, Pass *pass) {
    if (!pass->open) return;
    rounds_end(director, pass);
    for (const Surface *s = pass->surfaces; s != pass->surfaces + SURFACE_COUNT; s++)
        if (s->texture) cpu_texture_written(s->texture);
    for (uint32_t i = 0; i < pass->epilogue_count; i++)
        if (pass->epilogues[i].resolved) cpu_texture_written(pass->epilogues[i].resolved);
    query_settle(director, pass);
    arena_reset(&pass->arena);
    pass->open = false;
}

void pass_finish(Worker *director, Pass *pass) {
    pass_end(director, pass);
    run_clears(director, pass, NULL);
}

static bool absorb_clear(Worker *director, Pass *pass, const ClearCommand *clear) {
    const DeviceViewDesc *view = &clear->view->desc;
    const CpuLevel *level = &cpu_texture(view->texture)->levels[view->first_level];
    if (view->usage == USAGE_UAV || clear->rect.left > 0 || clear->rect.top > 0 ||
        clear->rect.right < (int32_t)level->width || clear->rect.bottom < (int32_t)level->height)
        return false;
    pass_end(director, pass);
    run_clears(director, pass, pass->pending_clear_count < MAX_PENDING_CLEARS ? cpu_texture(view->texture) : NULL);
    pass->pending_clears[pass->pending_clear_count++] = clear;
    return true;
}

static uint8_t *texels_at(const DevicePlace *place) {
    return level_of(place)->data + place->layer * level_of(place)->slice_pitch;
}

/* Is this the whole of an image that the open pass's tiles cover, and that they will leave finished? If so, it becomes
 * the source of the next epilogue. */
static bool is_pass_output(Pass *pass, const DevicePlace *place, DeviceExtent extent) {
    if (!pass->open || pass->layers != 1 || pass->epilogue_count == COUNT_OF(pass->epilogues) || place->x || place->y ||
        place->z || place->plane || extent.width != pass->width || extent.height != pass->height || extent.depth != 1)
        return false;
    if (pass->epilogue_count) return pass->epilogues[0].resolved && pass->epilogues[0].to == texels_at(place);
    for (const Surface *s = pass->surfaces; s != pass->surfaces + SURFACE_COUNT; s++)
        if (s->level == level_of(place) && s->view->first_layer == place->layer) {
            pass->epilogue_source = (uint32_t)(s - pass->surfaces);
            return true;
        }
    return false;
}

static void add_epilogue(Pass *pass, Epilogue epilogue) {
    pass->epilogues[pass->epilogue_count++] = epilogue;
    pass->sealed = true;
}

static bool absorb_download(Pass *pass, const TransferCommand *download) {
    /* No draw can be reading read-back memory. */
    if (download->range.buffer->memory != MEMORY_READBACK || download->place.texture->desc.samples > 1 ||
        !is_pass_output(pass, &download->place, download->extent))
        return false;
    uint8_t *to = download->range.buffer->mapped + download->range.offset;
    add_epilogue(pass, (Epilogue){.to = to, .pitch = download->row_pitch});
    return true;
}

static bool absorb_resolve(Worker *director, Pass *pass, const CopyTextureCommand *resolve) {
    CpuTexture *to = cpu_texture(resolve->to.texture);
    if (!is_pass_output(pass, &resolve->from, resolve->extent) || resolve->from.texture->desc.samples < 2 ||
        resolve->to.x || resolve->to.y || to->read_in_pass == pass->number || pass->reads_anything)
        return false;
    run_clears(director, pass, to);
    add_epilogue(pass, (Epilogue){.to = texels_at(&resolve->to),
                                  .pitch = level_of(&resolve->to)->row_pitch,
                                  .format = resolve->format,
                                  .resolved = to});
    return true;
}

bool pass_absorb(Worker *director, Pass *pass, const Command *command) {
    switch (command->kind) {
    case COMMAND_CLEAR: return absorb_clear(director, pass, (const ClearCommand *)command);
    case COMMAND_DOWNLOAD: return absorb_download(pass, (const TransferCommand *)command);
    case COMMAND_RESOLVE: return absorb_resolve(director, pass, (const CopyTextureCommand *)command);
    default: return false;
    }
}
