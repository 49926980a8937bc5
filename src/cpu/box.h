/* The pixels that triangles may cover, a vector of triangles at a time. */
#ifndef WEFT_CPU_BOX_H
#define WEFT_CPU_BOX_H

#include "cpu/simd.h"

enum { SUBPIXEL_BITS = 8, SUBPIXELS = 1 << SUBPIXEL_BITS };

/* Both ends are inclusive. It is empty if `last` is less. */
typedef struct {
    Ints first, last;
} Span;

/* Along one axis, the pixels with a sample between three snapped coordinates. The top-left rule leaves out a sample
 * that lies exactly on the greatest. */
ALWAYS_INLINE Span span_of(Floats a, Floats b, Floats c, bool multisampled) {
    int32_t earliest = multisampled ? 0 : SUBPIXELS / 2, latest = multisampled ? SUBPIXELS * 15 / 16 : SUBPIXELS / 2;
    Ints low = to_ints(floats_min(floats_min(a, b), c) * (float)SUBPIXELS);
    Ints high = to_ints(floats_max(floats_max(a, b), c) * (float)SUBPIXELS);
    return (Span){(low + (SUBPIXELS - 1 - latest)) >> SUBPIXEL_BITS, (high - (earliest + 1)) >> SUBPIXEL_BITS};
}

ALWAYS_INLINE Span span_within(Span span, int32_t begin, int32_t end) {
    return (Span){ints_max(span.first, ints_of(begin)), ints_min(span.last, ints_of(end - 1))};
}

ALWAYS_INLINE uint32_t box_empty_lanes(Span x, Span y) {
    return mask_bits(is_negative((x.last - x.first) | (y.last - y.first)));
}

#endif
