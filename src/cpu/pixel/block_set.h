/* Sets of a tile's blocks: those that a triangle reaches, and those that depth leaves open to it. */
#ifndef WEFT_CPU_PIXEL_BLOCK_SET_H
#define WEFT_CPU_PIXEL_BLOCK_SET_H

#include "cpu/pixel/block.h"

/* A bit for each block, row by row. The spare rows may be read, and hold anything. */
typedef struct {
    uint16_t rows[2 * BLOCKS_ACROSS];
} BlockSet;

/* In each row, the columns from `first` to `last`, which need not be whole numbers. */
ALWAYS_INLINE void store_columns(uint16_t *to, const uint16_t *within, Floats first, Floats last) {
    const Floats none = floats_of(0), all = floats_of(BLOCKS_ACROSS);
    Ints from_right = to_ints(floats_min(floats_max(BLOCKS_ACROSS - first, none), all));
    Ints from_left = to_ints(floats_min(floats_max(last + 1, none), all));
    Shorts rows;
    memcpy(&rows, within, sizeof rows);
    rows &= __builtin_convertvector((ints_of(~UINT16_MAX) >> from_right) & ((ints_of(1) << from_left) - 1), Shorts);
    memcpy(to, &rows, sizeof rows);
}

/* For each row of a box, solves the edges for the columns of open blocks that may hold a covered sample (`side` 1), or
 * that surely hold only such (`side` -1). The floats' rounding is far under the slack. */
ALWAYS_INLINE void find_spans(const Rules *r, Mode mode, const Batch *batch, size_t i, const Steps *steps,
                              DeviceRect box, int side, const BlockSet *open, BlockSet *found) {
    const Floats slack = floats_of((float)side / 512), far_off = floats_of(2 * BLOCKS_ACROSS);
    for (int32_t y = box.top; y <= box.bottom; y += LANES) {
        Floats first = -far_off, last = far_off;
#pragma GCC unroll 3
        for (int e = 0; e < 3; e++) {
            int32_t sample = 0;
            for (uint32_t s = 1; s < samples_in(r, mode); s++)
                sample = side > 0 ? MAX(sample, steps->sample_edges[s][e]) : MIN(sample, steps->sample_edges[s][e]);
            Ints at_left =
                (lane_numbers() + y) * 4 * batch->b[e][i] + ((side > 0 ? batch->best : batch->worst)[e][i] + sample);
            Floats columns = (to_floats(at_left) + 0.5f) * batch->columns_per_unit[e][i] + slack;
            Mask falls = is_negative(ints_of(batch->a[e][i]));
            first = floats_select(falls, first, floats_max(first, -columns));
            last = floats_select(falls, floats_min(last, columns), last);
        }
        store_columns(found->rows + y, open->rows + y, first, last);
    }
}

/* The blocks that may still take the nearest depth of a group of triangles. */
ALWAYS_INLINE void find_open_blocks(const Rules *r, Mode mode, const Batch *batch, uint32_t first, uint32_t end,
                                    BlockSet *open) {
    const float *best_z = r->flip[0] ? batch->most_z : batch->least_z;
    Ints nearest = ints_of(INT32_MIN);
    for (uint32_t i = first; i < end; i += LANES) {
        Ints inverse = ~(depth_as_stored(r, mode, floats_load(best_z + i)) ^ r->flip);
        nearest =
            ints_select(is_greater(ints_of((int32_t)(end - i)), lane_numbers()), ints_max(nearest, inverse), nearest);
    }
    nearest = ints_of(~ints_largest(nearest) - 1);
    for (size_t row = 0; row < BLOCKS_ACROSS; row++) {
        uint32_t bits = 0;
#pragma GCC unroll 4
        for (size_t x = 0; x < BLOCKS_ACROSS; x += LANES)
            bits |= mask_bits(is_greater(ints_load(r->bounds + row * BLOCKS_ACROSS + x), nearest)) << x;
        open->rows[row] = (uint16_t)bits;
    }
}

/* The blocks of a set in a box of at most 8x8. Each 16 bits hold one of its first four rows, then the row four below.
 */
ALWAYS_INLINE uint64_t blocks_in_box(const BlockSet *open, DeviceRect box) {
    static const uint64_t ROWS[8] = {0x0000000000000001, 0x0000000000010001, 0x0000000100010001, 0x0001000100010001,
                                     0x0001000100010101, 0x0001000101010101, 0x0001010101010101, 0x0101010101010101};
    uint64_t halves[2];
    memcpy(halves, open->rows + box.top, sizeof halves);
    uint64_t both = (halves[0] >> box.left & ROWS[3] * UINT8_MAX) | (halves[1] >> box.left & ROWS[3] * UINT8_MAX) << 8;
    return both & ROWS[box.bottom - box.top] * ((2u << (box.right - box.left)) - 1);
}

#endif
