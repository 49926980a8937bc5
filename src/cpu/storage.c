/* The memory of buffers and textures. */
#include "cpu/storage.h"

#include <stdlib.h>

enum { ALIGNMENT = 256, CACHE_LINE = 64, LEAST_PAGED_SIZE = 64 << 10, BAND_COST = 128 << 10 };

uint8_t *storage_allocate(Storage *storage, uint64_t size) {
    *storage = (Storage){0};
    if (size > CPU_MAX_SIZE) return NULL;
    storage->size = size + CPU_PADDING;
    if (storage->size >= LEAST_PAGED_SIZE) return storage->allocation = pages_allocate(storage->size);
    uint8_t *memory = storage->allocation = calloc(1, storage->size + ALIGNMENT);
    return memory ? memory + (-(uintptr_t)memory & (ALIGNMENT - 1)) : NULL;
}

void storage_free(Storage *storage) {
    if (storage->allocation && storage->size >= LEAST_PAGED_SIZE)
        pages_free(storage->allocation, storage->size);
    else
        free(storage->allocation);
}

/* An odd number of cache lines, so that the rows of a tile, or its samples, fall in different sets of the cache. */
static size_t unaliased(size_t size) {
    return size < CACHE_LINE ? align_up(size, 16) : align_up(size, CACHE_LINE) | CACHE_LINE;
}

bool storage_allocate_levels(Storage *storage, const DeviceTextureDesc *desc, Format format, uint32_t row_unit,
                             CpuLevel *levels) {
    const FormatInfo *info = format_info(format);
    size_t offsets[CPU_MAX_LEVELS], size = 0;
    for (uint32_t i = 0; i < desc->levels; i++) {
        CpuLevel *level = &levels[i];
        level->width = divide_up(MAX(desc->width >> i, 1), info->block_width);
        level->height = divide_up(MAX(desc->height >> i, 1), info->block_height);
        level->depth = MAX(desc->depth >> i, 1);
        level->row_pitch = unaliased(align_up(level->width + 1, row_unit) * info->bytes);
        level->sample_pitch = unaliased(level->row_pitch * align_up(level->height + 1, row_unit));
        level->slice_pitch = level->sample_pitch * desc->samples;
        offsets[i] = size;
        size += align_up(level->slice_pitch * level->depth * desc->layers, CACHE_LINE);
    }
    uint8_t *memory = storage_allocate(storage, size);
    for (uint32_t i = 0; memory && i < desc->levels; i++) levels[i].data = memory + offsets[i];
    return memory != NULL;
}

typedef struct {
    RowTask *task;
    const void *context;
    uint32_t count, band;
} Bands;

static void run_band(Worker *worker, void *context, uint32_t index) {
    const Bands *bands = context;
    uint32_t first = index * bands->band;
    bands->task(worker, bands->context, first, first + MIN(bands->band, bands->count - first));
}

void storage_for_rows(Worker *director, uint32_t count, size_t row_cost, RowTask *task, const void *context) {
    Bands bands = {task, context, count, (uint32_t)MAX(BAND_COST / MAX(row_cost, 1), 1)};
    if (count / 4 < bands.band)
        task(director, context, 0, count);
    else
        cpu_parallel(director, divide_up(count, bands.band), run_band, &bands);
}
