/* The fixed-function tessellator (functional spec 11.7): from a patch's factors to points in its domain, and to the
 * primitives between them. */
#ifndef WEFT_CPU_TESSELLATOR_H
#define WEFT_CPU_TESSELLATOR_H

#include "shader/ir/shader.h"

enum {
    TESSELLATOR_MAX_FACTOR = 64,
    TESSELLATOR_MAX_POINTS = (TESSELLATOR_MAX_FACTOR + 1) * (TESSELLATOR_MAX_FACTOR + 1),
    TESSELLATOR_MAX_INDICES = 6 * TESSELLATOR_MAX_FACTOR * TESSELLATOR_MAX_FACTOR,
    TESSELLATOR_PADDING = 64, /* floats that can be read past the last point */
};

/* All that a pattern depends on. The factors are clamped, rounded and in 16.16 fixed point. */
typedef struct {
    uint32_t domain, spacing, primitive;
    uint32_t edges[4], inside[2];
} TessellationKey;

typedef struct {
    TessellationKey key; /* zero before the first use */
    uint32_t point_count, index_count;
    /* Multiples of 2^-16, so a triangle's third coordinate is exactly 1 - u - v. */
    float u[TESSELLATOR_MAX_POINTS + TESSELLATOR_PADDING], v[TESSELLATOR_MAX_POINTS + TESSELLATOR_PADDING];
    uint16_t indices[TESSELLATOR_MAX_INDICES]; /* a list of points, lines or triangles */
} Tessellation;

/* Takes the domain, spacing, output primitive and largest factor from `hull`, and reads only the factors that the
 * domain has; an isoline's are its density and its detail. False, with `pattern` untouched, if the patch is culled. It
 * returns at once if `pattern` already holds the answer. */
bool tessellate(Tessellation *pattern, const IrShader *hull, const float *edges, const float *inside);

#endif
