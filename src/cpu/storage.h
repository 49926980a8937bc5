/* The memory of buffers and textures: how it is taken, how levels lie in it, and how work on its rows is shared out. */
#ifndef WEFT_CPU_STORAGE_H
#define WEFT_CPU_STORAGE_H

#include "cpu/resource.h"

typedef struct {
    void *allocation;
    size_t size;
} Storage;

/* Zeroed bytes at a multiple of 256, with CPU_PADDING more after them. NULL if there are none, or past CPU_MAX_SIZE. */
uint8_t *storage_allocate(Storage *storage, uint64_t size);
/* The same for the levels of a texture whose blocks are those of `format`, with rows in multiples of `row_unit`. */
bool storage_allocate_levels(Storage *storage, const DeviceTextureDesc *desc, Format format, uint32_t row_unit,
                             CpuLevel *levels);
void storage_free(Storage *storage);

/* Works on rows `first` to `end` - 1. */
typedef void RowTask(Worker *worker, const void *context, uint32_t first, uint32_t end);
/* Covers `count` rows, on every core if that is worth it. A row takes as long as to copy `row_cost` bytes. */
void storage_for_rows(Worker *director, uint32_t count, size_t row_cost, RowTask *task, const void *context);

#endif
