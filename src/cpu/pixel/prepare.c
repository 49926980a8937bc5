/* Gets a batch of triangles ready for one tile's rasterizer, a vector of them at a time. */
#include "cpu/access/access.h"
#include "cpu/coverage.h"
#include "cpu/pixel/tile.h"

enum { EDGE_LIMIT = 1 << 30 };

/* An edge's function at the tile's first pixel needs 48 bits. The low 32 are worked out exactly; a float tells whether
 * the edge passes so far off that only its side matters. */
ALWAYS_INLINE void prepare_edge(Tile *tile, uint32_t at, int index, Edge e) {
    Batch *batch = &tile->batch;
    ints_store(batch->a[index] + at, e.a);
    ints_store(batch->b[index] + at, e.b);
    Floats estimate = (to_floats(e.a) * to_floats(e.x) + to_floats(e.b) * to_floats(e.y)) * (1.0f / SUBPIXELS);
    Mask distant = is_less_float(floats_of(EDGE_LIMIT), floats_abs(estimate));
    Ints side = EDGE_LIMIT ^ ((Ints)estimate & INT32_MIN);
    Ints x_part = e.x & (SUBPIXELS - 1), y_part = e.y & (SUBPIXELS - 1);
    Ints whole = e.a * (e.x >> SUBPIXEL_BITS) + e.b * (e.y >> SUBPIXEL_BITS) + (e.a >> SUBPIXEL_BITS) * x_part +
                 (e.b >> SUBPIXEL_BITS) * y_part;
    Ints fraction = (e.a & (SUBPIXELS - 1)) * x_part + (e.b & (SUBPIXELS - 1)) * y_part + e.bias;
    Ints c = ints_select(distant, side, whole + (fraction >> SUBPIXEL_BITS));
    for (uint32_t s = tile->samples > 1 ? tile->samples : 0; s-- > 0;) {
        const int8_t *offset = access_sample_pattern(tile->samples)[s];
        c = ints_select(distant, side, whole + (((fraction >> 4) + e.a * offset[0] + e.b * offset[1]) >> 4));
        ints_store(batch->c[s][index] + at, c);
    }
    Ints rise = ints_max(e.a, ints_of(0)) + ints_max(e.b, ints_of(0));
    ints_store(batch->c[0][index] + at, c);
    ints_store(batch->best[index] + at, c + rise * 3);
    ints_store(batch->worst[index] + at, c + (e.a + e.b - rise) * 3);
    floats_store(batch->columns_per_unit[index] + at, 0.25f / floats_abs(to_floats(e.a)));
}

/* The lanes whose triangles cover the whole tile. */
ALWAYS_INLINE uint32_t covering_lanes(const Tile *tile, uint32_t at) {
    const Batch *batch = &tile->batch;
    Ints least = ints_of(0);
    for (int e = 0; e < 3; e++)
        least |= ints_load(batch->c[0][e] + at) +
                 ints_min(ints_load(batch->a[e] + at), ints_of(0)) * (tile->width - 1) +
                 ints_min(ints_load(batch->b[e] + at), ints_of(0)) * (tile->height - 1);
    return mask_bits(is_negative(~least));
}

/* Moves masks of 4x4 pixels from row order to a block's order. */
ALWAYS_INLINE Ints in_quads(Ints masks) {
    Ints differ = (masks ^ masks >> 2) & 0x0c0c0c0c;
    return masks ^ (differ | differ << 2);
}

/* Splits each speck's coverage among the four blocks that it may touch. `plane` has z and its gradients, and (x, y) is
 * the tile's first pixel centre, from the leading vertex. */
ALWAYS_INLINE void prepare_specks(Batch *batch, uint32_t at, Ints covered, Span across, Span down, Row plane, Floats x,
                                  Floats y) {
    Ints column = across.first & 3, row_shift = (down.first & 3) * 4;
    Ints left_columns = (ints_of(0x1111) << 4) - (ints_of(0x1111) << column);
    Ints left = in_quads((covered << column & left_columns) << row_shift);
    Ints right = in_quads((covered >> (4 - column) & ~left_columns) << row_shift);
    Ints in_tile = ints_select(is_greater(down.first, ints_of(TILE_SIZE - 5)), ints_of(UINT16_MAX), ints_of(-1));
    left &= in_tile;
    right = ints_select(is_greater(across.first, ints_of(TILE_SIZE - 5)), ints_of(0), right & in_tile);
    Ints block = (down.first >> 2) * BLOCKS_ACROSS + (across.first >> 2), high = ints_of(~UINT16_MAX);
    uint32_t *pieces = batch->pieces + 4 * (size_t)at;
    row_store(pieces, 4 * sizeof *pieces,
              (Row){(Floats)(left << 16 | block), (Floats)(right << 16 | (block + 1)),
                    (Floats)((left & high) | (block + BLOCKS_ACROSS)),
                    (Floats)((right & high) | (block + BLOCKS_ACROSS + 1))});
    x += to_floats(across.first & ~3);
    y += to_floats(down.first & ~3);
    Floats z_left = plane.x + plane.y * x, z_right = plane.x + plane.y * (x + 4), upper = plane.z * y,
           lower = plane.z * (y + 4);
    row_store(batch->piece_z + 4 * (size_t)at, 4 * sizeof(float),
              (Row){z_left + upper, z_right + upper, z_left + lower, z_right + lower});
}

/* By the vertices, and by the corners of the tile. (x, y) is the leading vertex. The margin is for rounding, in sums
 * whose terms reach out that far. */
ALWAYS_INLINE void prepare_depth_range(Batch *batch, uint32_t at, Row sides, Row plane, Floats x, Floats y) {
    Floats rise1 = plane.y * sides.x + plane.z * sides.y, rise2 = plane.y * sides.z + plane.z * sides.w,
           zero = floats_of(0);
    Floats across = floats_max(floats_abs(sides.x), floats_abs(sides.z)) + TILE_SIZE,
           down = floats_max(floats_abs(sides.y), floats_abs(sides.w)) + TILE_SIZE;
    Floats margin = (floats_abs(plane.x) + floats_abs(plane.y) * across + floats_abs(plane.z) * down) * 0x1p-19f;
    Floats middle = plane.y * (TILE_SIZE / 2.0f - x) + plane.z * (TILE_SIZE / 2.0f - y);
    Floats reach = (floats_abs(plane.y) + floats_abs(plane.z)) * (TILE_SIZE / 2.0f);
    floats_store(batch->least_z + at,
                 plane.x + floats_max(floats_min(floats_min(rise1, rise2), zero), middle - reach) - margin);
    floats_store(batch->most_z + at,
                 plane.x + floats_min(floats_max(floats_max(rise1, rise2), zero), middle + reach) + margin);
}

uint32_t SIMD_NAME(prepare_batch)(Tile *tile) {
    Batch *batch = &tile->batch;
    const uint8_t *memory = tile->pass->memory;
    const bool multisampled = tile->samples > 1;
    uint32_t cover = 0;
    ints_store(batch->offset + batch->count, ints_of((int32_t)batch->offset[batch->count - 1]));
    batch->specks = 0;
    for (uint32_t at = 0; at < batch->count; at += LANES) {
        Row first = row_gather(memory + offsetof(Triangle, x), batch->offset + at, 1, 1);
        Row second = row_gather(memory + offsetof(Triangle, dx2), batch->offset + at, 1, 1);
        Row plane = row_gather(memory + offsetof(Triangle, z), batch->offset + at, 1, 1);
        Row sides = {first.z, first.w, second.x, second.y};
        Ints flip = ((Ints)plane.w & TAG_COUNTER_CLOCKWISE) != 0;
        Floats x = first.x - (float)tile->x, y = first.y - (float)tile->y;
        floats_store(batch->dzdx + at, plane.y);
        floats_store(batch->dzdy + at, plane.z);
        floats_store(batch->tag + at, plane.w);

        Span across = span_of(x, x + sides.x, x + sides.z, multisampled),
             down = span_of(y, y + sides.y, y + sides.w, multisampled);
        uint32_t specks = multisampled ? 0 : mask_bits(is_speck(across, down));
        across = span_within(across, 0, TILE_SIZE);
        down = span_within(down, 0, TILE_SIZE);
        /* A stray speck would break up the run of other triangles around it. */
        if (__builtin_popcount(specks) < LANES * 3 / 4) specks = 0;
        if (specks) {
            Edges edges = edges_of(sides, flip, centre_of(across.first) - x, centre_of(down.first) - y);
            prepare_specks(batch, at, specks_cover(&edges, across, down, specks), across, down, plane, 0.5f - x,
                           0.5f - y);
            batch->specks |= (uint64_t)specks << at;
        }
        prepare_depth_range(batch, at, sides, plane, x, y);
        if (specks == ALL_LANES) continue;

        floats_store(batch->area + at, floats_abs(sides.x * sides.w - sides.z * sides.y));
        floats_store(batch->z + at, plane.x);
        floats_store(batch->x + at, 0.5f - x);
        floats_store(batch->y + at, 0.5f - y);
        ints_store(batch->left + at, across.first >> 2);
        ints_store(batch->right + at, across.last >> 2);
        ints_store(batch->top + at, down.first >> 2);
        ints_store(batch->bottom + at, down.last >> 2);
        Edges edges = edges_of(sides, flip, 0.5f - x, 0.5f - y);
#pragma GCC unroll 3
        for (int e = 0; e < 3; e++) prepare_edge(tile, at, e, edges.each[e]);
        if (!mask_bits(is_greater(across.last - across.first, ints_of(tile->width - 2)))) continue;
        uint32_t covering = covering_lanes(tile, at);
        if (covering) cover = MIN(at + 32 - (uint32_t)__builtin_clz(covering), batch->count);
    }
    return cover;
}
