/* Copies of a texture in the forms that shaders read fastest. A copy is made for the first view that wants it, costs no
 * memory until a shader reads that view, and follows the texture's changes row by row.
 *
 * A decoded copy has the plain texels of a block format, laid out as a texture's are.
 *
 * A paired copy lets a bilinear filter load its four texels at once. Entry (i, j) holds texel (i - 1, j - 1) and the
 * one below it, wrapped, for i up to width + 1 and j up to height. Entries lie in narrow upright strips, so that those
 * near each other in any direction are near in memory; a strip ends with the first column of the next. */
#ifndef WEFT_CPU_DERIVED_H
#define WEFT_CPU_DERIVED_H

#include "cpu/storage.h"

enum { PAIRED_STRIP_BYTES = 128 }; /* in a row of a strip, before the repeated column */

typedef enum {
    ENTRY_TEXELS, /* the upper, then the lower */
    ENTRY_HALVES, /* four bytes of UNORM each, with their 16-bit halves interleaved */
    ENTRY_LINEAR, /* from sRGB: a word for each byte, with both texels in linear light, out of FORMAT_LINEAR_ONE */
} EntryKind;

typedef struct {
    EntryKind kind;
    uint32_t size, strip_width, strip_pitch;
} PairedLayout;

PairedLayout derived_paired_layout(Format format);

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
    bool changeable;       /* its texture is a target, or was written after the copy was filled */
    uint32_t quiet_passes; /* that have read the texture since it was last written */
    uint64_t last_pass;
    StaleRegion stale_regions[CPU_MAX_LEVELS];
    CpuLevel levels[CPU_MAX_LEVELS]; /* if paired, sample_pitch leads from one strip to the next */
    Storage storage;
};

/* Each finds the texture's copy for views of `format`, or adds it, on any thread. NULL if memory runs out. */
DerivedCopy *derived_decoded(CpuTexture *texture, Format format);
/* NULL too if the format or the size does not suit, or if all paired copies together would pass their budget. */
DerivedCopy *derived_paired(CpuTexture *texture, Format format, const DerivedCopy *decoded);

/* Never zero. It grows whenever any copy that was up to date stops being so. */
uint64_t derived_staleness(void);
void derived_update(Worker *director, DerivedCopy *copy);
/* False while the texture changes so often that updating a paired copy would cost more than it saves. */
bool derived_is_worth_updating(DerivedCopy *copy);
void derived_free_all(CpuTexture *texture);

#endif
