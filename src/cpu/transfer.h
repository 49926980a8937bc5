/* Commands that move texels and bytes without a pipeline. Large ones use every core. */
#ifndef WEFT_CPU_TRANSFER_H
#define WEFT_CPU_TRANSFER_H

#include "cpu/device.h"

/* Runs a clear, fill, copy, upload, download, resolve or mip generation, on the directing thread. */
void transfer_run(Worker *director, const Command *command);

/* Resolves `count` texels whose samples lie `sample_pitch` bytes apart. They may be in any order, so a tile that is
 * still in the cache can be resolved as it is. */
void transfer_resolve_texels(Worker *worker, Format format, uint32_t samples, uint8_t *to, const uint8_t *from,
                             size_t sample_pitch, uint32_t count);

#endif
