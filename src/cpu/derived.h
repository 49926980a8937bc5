/* Copies of a texture in the forms that shaders read fastest. A copy is made for the first view that wants it, costs no
 * memory until a shader reads that view, and follows the texture's changes row by row.
 *
 * A decoded copy has the plain texels of a block format, laid out as a texture's are.
 *
 * A paired copy lets a bilinear filter load its four texels at once. Entry (i, j) holds texel (i - 1, j - 1) and the
 * one below it, wrapped, for i up to width + 1 and j up to height. An entry of UNORM texels interleaves their 16-bit
 * halves. One of sRGB texels has a word for each byte, with both texels in linear light, out of LINEAR_ONE. */
#ifndef WEFT_CPU_DERIVED_H
#define WEFT_CPU_DERIVED_H

#include "cpu/storage.h"

/* Rows count the texture's blocks, and slices are layers or those of a volume. */
typedef struct {
    uint32_t first_row, end_row, first_slice, end_slice;
} StaleRegion;

struct DerivedCopy {
    DerivedCopy *next;
    const CpuTexture *texture;
    const CpuLevel *source;
    Format format; /* of the source */
    bool paired, stale;
    StaleRegion stale_regions[CPU_MAX_LEVELS];
    CpuLevel levels[CPU_MAX_LEVELS];
    Storage storage;
};

/* Each finds the texture's copy for views of `format`, or adds it, on any thread. NULL if memory runs out. */
DerivedCopy *derived_decoded(CpuTexture *texture, Format format);
/* NULL too if the format or the size does not suit, or if all paired copies together would pass their budget. */
DerivedCopy *derived_paired(CpuTexture *texture, Format format, const DerivedCopy *decoded);
static inline uint32_t derived_entry_size(Format format) { return format_info(format)->number == NUMBER_SRGB ? 16 : 8; }

void derived_update(Worker *director, DerivedCopy *copy);
void derived_free_all(CpuTexture *texture);

#endif
