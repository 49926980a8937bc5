/* The rasterizer: exact edge functions with the top-left rule (spec 3.4.2), and the depth test that decides
 * visibility. It picks out the 4x4 blocks that a triangle may show in, then tests their samples. */
#include "cpu/access/access.h"
#include "cpu/pixel/tile.h"

enum {
    BLOCK_VECTORS = 16 / LANES,
    ROOMY_AREA = 1024,    /* twice the pixels of a triangle that is likely to hold several whole blocks */
    FEW_BLOCKS = 12,      /* testing this many costs less than finding which of them an edge rules out */
    GROUP_TRIANGLES = 16, /* neighbours in a draw, which are likely to lie at one depth */
    LEAST_GROUP = 6,
    GROUP_LIMIT = GROUP_TRIANGLES + LEAST_GROUP,
    /* Depth that a routine writes hides nothing until the log is shaded, so such draws keep the log short. */
    LATE_DEPTH_LOG = 96,
};

/* Where each lane of a block's vector `v` lies in the block. */
ALWAYS_INLINE Ints pixel_x(int v) {
    Ints n = lane_numbers() + v * LANES;
    return (n & 1) | (n >> 1 & 2);
}

ALWAYS_INLINE Ints pixel_y(int v) {
    Ints n = lane_numbers() + v * LANES;
    return (n >> 1 & 1) | (n >> 2 & 2);
}

/* What each build of the inner loops is specialised on. Zero samples is the build that takes all from the Rules. */
typedef struct {
    bool tests, writes, unorm;
    uint32_t samples;
} Mode;

/* One triangle's steps from a block's first pixel to each of its samples. Those of the edges include their values at
 * the tile's first pixel. */
typedef struct {
    Ints edges[3][BLOCK_VECTORS];
    Floats z[BLOCK_VECTORS];
    Ints a, b; /* of the three edges, in each quarter */
    int32_t sample_edges[MAX_SAMPLES][3];
    float sample_z[MAX_SAMPLES];
} Steps;

/* Where a block's coverage comes from. */
typedef enum { BY_EDGES, WHOLE, GIVEN } Coverage;

typedef struct {
    Floats z;
    Ints edges[3]; /* for BY_EDGES */
    uint32_t triangle, number;
    uint32_t mask; /* for GIVEN */
} Block;

ALWAYS_INLINE uint32_t samples_in(const Rules *r, Mode mode) { return mode.samples ? mode.samples : r->samples; }

ALWAYS_INLINE Ints depth_as_stored(const Rules *r, Mode mode, Floats z) {
    Ints clamped = ints_min(ints_max((Ints)z, r->min_depth), r->max_depth);
    return mode.unorm ? floats_round_to_ints((Floats)clamped * r->depth_scale) : clamped;
}

/* Negative for each lane whose sample is not covered. */
ALWAYS_INLINE Ints uncovered(const Rules *r, Mode mode, const Steps *steps, const Block *b, Coverage source,
                             uint32_t sample, int v) {
    Ints outside = ints_of(0);
    if (source == GIVEN) outside = ints_of((int32_t)~b->mask) << (31 - v * LANES - lane_numbers());
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++)
        if (source == BY_EDGES)
            outside |= b->edges[e] + (sample ? steps->sample_edges[sample][e] : 0) + steps->edges[e][v];
    if (mode.samples) return outside;
    Ints x = pixel_x(v) + (int32_t)(b->number % BLOCKS_ACROSS * 4),
         y = pixel_y(v) + (int32_t)(b->number / BLOCKS_ACROSS * 4);
    return outside | (x - r->scissor.left) | (r->scissor.right - x) | (y - r->scissor.top) | (r->scissor.bottom - y) |
           (r->sample_mask >> sample & 1 ? 0 : -1);
}

ALWAYS_INLINE uint64_t *test_block(const Rules *r, Mode mode, const Steps *steps, const Block *b, Coverage source,
                                   uint64_t *log) {
    const uint32_t samples = source == GIVEN ? 1 : samples_in(r, mode), offset = b->number * BLOCK_BYTES;
    const bool all_covered = source == WHOLE && mode.samples;
    uint64_t coverage[MAX_COVERAGE_WORDS] = {0};
    uint32_t pixels = 0;
    Ints farthest = ints_of(INT32_MIN);
#pragma GCC unroll 4
    for (uint32_t s = 0; s < samples; s++) {
        uint32_t bits = 0;
#pragma GCC unroll 4
        for (int v = 0; v < BLOCK_VECTORS; v++) {
            Ints outside = uncovered(r, mode, steps, b, source, s, v);
            if (!mode.tests) {
                bits |= (all_covered ? ALL_LANES : mask_bits(is_negative(outside)) ^ ALL_LANES) << v * LANES;
                continue;
            }
            uint8_t *at = r->depth + s * r->sample_pitch + offset + (size_t)v * sizeof(Ints);
            Ints word = ints_load(at), stored = mode.unorm ? word & r->depth_bits : word;
            Ints z = depth_as_stored(r, mode, (samples > 1 ? b->z + steps->sample_z[s] : b->z) + steps->z[v]);
            Mask passes = is_greater(stored - z + r->add, r->threshold);
            if (!all_covered) passes = mask_unless(passes, is_negative(outside));
            bits |= mask_bits(passes) << v * LANES;
            z = mode.writes ? ints_select(passes, z, stored) : stored;
            if (mode.writes) ints_store(at, mode.unorm ? (word ^ stored) | z : z);
            farthest = s || v ? ints_max(farthest, z ^ r->flip) : z ^ r->flip;
        }
        coverage[s / 4] |= (uint64_t)bits << s % 4 * 16;
        pixels |= bits;
    }
    if (mode.tests && source != GIVEN && (mode.writes || r->pipeline->pretests))
        r->bounds[b->number] = ints_largest(farthest);
    log[0] = b->triangle | (uint64_t)(offset | pixels << 16) << ENTRY_BLOCK_SHIFT;
    for (uint32_t i = 0; i < coverage_words(samples); i++) log[1 + i] = coverage[i];
    return log + (size_t)(pixels != 0) * (1 + coverage_words(samples));
}

/* At the first pixels of blocks. The pixel routines sum it in the same order. */
ALWAYS_INLINE Floats depth_at(const Batch *batch, size_t i, Ints x, Ints y) {
    return batch->z[i] + batch->dzdx[i] * (batch->x[i] + to_floats(x)) + batch->dzdy[i] * (batch->y[i] + to_floats(y));
}

ALWAYS_INLINE uint64_t *test_numbered_block(const Rules *r, Mode mode, const Batch *batch, size_t i, const Steps *steps,
                                            uint32_t number, Coverage source, uint64_t *log) {
    Ints both = ints_of((int32_t)number), x = both << 2 & (TILE_SIZE - 4), y = both >> 2 & (TILE_SIZE - 4);
    Ints edges = steps->a * x + steps->b * y;
    Block block = {depth_at(batch, i, x, y),
                   {__builtin_shufflevector(edges, edges, EACH_QUARTER(0, 0, 0, 0)),
                    __builtin_shufflevector(edges, edges, EACH_QUARTER(1, 1, 1, 1)),
                    __builtin_shufflevector(edges, edges, EACH_QUARTER(2, 2, 2, 2))},
                   batch->offset[i],
                   number,
                   0};
    return test_block(r, mode, steps, &block, source, log);
}

/* For the pixel routine, which otherwise waits for each vertex in turn. */
ALWAYS_INLINE void prefetch_records(const Rules *r, const Batch *batch, size_t i) {
    const Triangle *triangle = (const Triangle *)(r->memory + batch->offset[i]);
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++) __builtin_prefetch(r->memory + triangle->records[corner], 0, 2);
}

ALWAYS_INLINE void find_depth_steps(const Batch *batch, size_t i, Steps *steps) {
    for (int v = 0; v < BLOCK_VECTORS; v++)
        steps->z[v] = to_floats(pixel_x(v)) * batch->dzdx[i] + to_floats(pixel_y(v)) * batch->dzdy[i];
}

/* `x` and `y` are under 4, so masks serve for multiplications. */
ALWAYS_INLINE Ints small_products(Ints a, Ints x, Ints b, Ints y) {
    return (a & -(x & 1)) + ((a + a) & -(x >> 1)) + (b & -(y & 1)) + ((b + b) & -(y >> 1));
}

ALWAYS_INLINE void find_steps(const Rules *r, Mode mode, const Batch *batch, size_t i, Steps *steps) {
    steps->a = steps->b = ints_of(0);
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++) {
        Ints a = ints_of(batch->a[e][i]), b = ints_of(batch->b[e][i]);
        Ints first = small_products(a, pixel_x(0), b, pixel_y(0)) + batch->c[0][e][i];
        for (int v = 0; v < BLOCK_VECTORS; v++) steps->edges[e][v] = first + a * pixel_x(v)[0] + b * pixel_y(v)[0];
        steps->a = e ? ints_select(is_greater(lane_numbers() & 3, ints_of(e - 1)), a, steps->a) : a;
        steps->b = e ? ints_select(is_greater(lane_numbers() & 3, ints_of(e - 1)), b, steps->b) : b;
        for (uint32_t s = 1; s < samples_in(r, mode); s++)
            steps->sample_edges[s][e] = batch->c[s][e][i] - batch->c[0][e][i];
    }
    find_depth_steps(batch, i, steps);
    steps->sample_z[0] = 0;
    for (uint32_t s = 0; samples_in(r, mode) > 1 && s < samples_in(r, mode); s++)
        steps->sample_z[s] =
            batch->dzdx[i] * ((float)r->pattern[s][0] / 16) + batch->dzdy[i] * ((float)r->pattern[s][1] / 16);
}

/* A bit for each block, row by row. The spare rows may be read, and hold anything. */
typedef struct {
    uint16_t rows[2 * BLOCKS_ACROSS];
} BlockSet;

typedef uint16_t Shorts __attribute__((vector_size(2 * LANES)));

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

ALWAYS_INLINE uint64_t *test_blocks(const Rules *r, Mode mode, const Batch *batch, size_t i, const Steps *steps,
                                    DeviceRect box, uint64_t blocks, Coverage source, uint64_t *log) {
    for (uint32_t corner = (uint32_t)(box.top * BLOCKS_ACROSS + box.left); blocks; blocks &= blocks - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(blocks);
        log = test_numbered_block(r, mode, batch, i, steps, corner + bit + (bit & 8) * 7, source, log);
    }
    return log;
}

ALWAYS_INLINE uint64_t *rasterize_large(const Rules *r, Mode mode, const Batch *batch, size_t i, DeviceRect box,
                                        const BlockSet *open, uint64_t *log) {
    Steps steps;
    find_steps(r, mode, batch, i, &steps);
    BlockSet touched, whole;
    bool roomy = batch->area[i] >= ROOMY_AREA;
    find_spans(r, mode, batch, i, &steps, box, 1, open, &touched);
    if (roomy) find_spans(r, mode, batch, i, &steps, box, -1, open, &whole);
    for (int32_t y = box.top; y <= box.bottom; y += 8) {
        for (int32_t x = box.left; x <= box.right; x += 8) {
            DeviceRect part = {x, y, MIN(x + 7, box.right), MIN(y + 7, box.bottom)};
            uint64_t inside = roomy ? blocks_in_box(&whole, part) : 0;
            log = test_blocks(r, mode, batch, i, &steps, part, inside, WHOLE, log);
            log = test_blocks(r, mode, batch, i, &steps, part, blocks_in_box(&touched, part) & ~inside, BY_EDGES, log);
        }
    }
    return log;
}

/* Blocks of small triangles, each a triangle's place in the batch above a block's number. They are tested in one loop,
 * whose end is then the only branch that is hard to predict. */
typedef struct {
    uint32_t items[GROUP_LIMIT * FEW_BLOCKS + FEW_BLOCKS];
    uint32_t count;
} Waiting;

ALWAYS_INLINE void wait_for_test(Waiting *waiting, uint32_t i, DeviceRect box, uint64_t blocks) {
    uint32_t *items = waiting->items + waiting->count, corner = i << 8 | (uint32_t)(box.top * BLOCKS_ACROSS + box.left);
    waiting->count += (uint32_t)__builtin_popcountll(blocks);
    do {
#pragma GCC unroll 6
        for (int n = 0; n < FEW_BLOCKS / 2; n++, blocks &= blocks - 1) {
            uint32_t bit = (uint32_t)__builtin_ctzll(blocks | 1ull << 63);
            *items++ = corner + bit + (bit & 8) * 7;
        }
    } while (blocks);
}

ALWAYS_INLINE uint64_t *test_waiting(const Rules *r, Mode mode, const Batch *batch, Waiting *waiting, uint64_t *log) {
    for (uint32_t n = 0, count = waiting->count; n < count; n++) {
        size_t i = waiting->items[n] >> 8;
        Ints both = ints_of((int32_t)waiting->items[n]), x = both << 2 & (TILE_SIZE - 4),
             y = both >> 2 & (TILE_SIZE - 4);
        Block block = {depth_at(batch, i, x, y), .triangle = batch->offset[i], (uint8_t)waiting->items[n]};
        Steps steps;
#pragma GCC unroll 3
        for (int e = 0; e < 3; e++) {
            Ints a = ints_of(batch->a[e][i]), b = ints_of(batch->b[e][i]);
            block.edges[e] = a * (x | pixel_x(0)) + b * (y | pixel_y(0)) + batch->c[0][e][i];
            for (int v = 0; v < BLOCK_VECTORS; v++) steps.edges[e][v] = a * pixel_x(v)[0] + b * pixel_y(v)[0];
        }
        find_depth_steps(batch, i, &steps);
        log = test_block(r, mode, &steps, &block, BY_EDGES, log);
    }
    waiting->count = 0;
    return log;
}

/* Rasterizes triangles that are no specks, while the log has room. Returns where it stopped. */
ALWAYS_INLINE uint32_t rasterize_group(Tile *tile, Mode mode, uint32_t first, uint32_t end) {
    const Rules *restrict r = &tile->rules;
    const Batch *restrict batch = &tile->batch;
    uint64_t *log = tile->log_end;
    BlockSet open;
    memset(&open, 0xff, sizeof open);
    if (mode.tests && r->culls && (end - first >= LEAST_GROUP || batch->area[first] >= ROOMY_AREA))
        find_open_blocks(r, mode, batch, first, end, &open);
    Waiting waiting;
    waiting.count = 0;
    for (; first < end && log <= tile->log + r->log_limit; first++) {
        DeviceRect box = {batch->left[first], batch->top[first], batch->right[first], batch->bottom[first]};
        if (r->scissors)
            box = (DeviceRect){MAX(box.left, r->scissor.left >> 2), MAX(box.top, r->scissor.top >> 2),
                               MIN(box.right, r->scissor.right >> 2), MIN(box.bottom, r->scissor.bottom >> 2)};
        int32_t extent = (box.right - box.left) | (box.bottom - box.top);
        uint64_t candidates = (uint32_t)extent < 8 ? blocks_in_box(&open, box) : UINT64_MAX;
        if (extent < 0 || !candidates) continue;
        prefetch_records(r, batch, first);
        if (mode.samples == 1 && __builtin_popcountll(candidates) <= FEW_BLOCKS) {
            wait_for_test(&waiting, first, box, candidates);
            continue;
        }
        if (mode.samples == 1) log = test_waiting(r, mode, batch, &waiting, log);
        log = rasterize_large(r, mode, batch, first, box, &open, log);
    }
    tile->log_end = mode.samples == 1 ? test_waiting(r, mode, batch, &waiting, log) : log;
    return first;
}

/* Tests the pieces of `count` specks, likewise in one loop. */
ALWAYS_INLINE uint64_t *rasterize_specks(const Rules *r, Mode mode, const Batch *batch, uint32_t first, uint32_t count,
                                         uint64_t *log) {
    uint32_t pieces[4 * TRIANGLE_BATCH + LANES], found = 0;
    for (uint32_t at = 4 * first, end = 4 * (first + count); at < end; at += LANES) {
        Ints piece = ints_load(batch->pieces + at), number = lane_numbers() + (int32_t)at;
        Ints unwanted = ((piece >> 16 & UINT16_MAX) - 1) | ((int32_t)end - 1 - number);
        if (r->scissors) {
            Ints x = (piece & (BLOCKS_ACROSS - 1)) * 4, y = (piece >> 4 & (BLOCKS_ACROSS - 1)) * 4;
            unwanted |=
                (x + 3 - r->scissor.left) | (r->scissor.right - x) | (y + 3 - r->scissor.top) | (r->scissor.bottom - y);
        }
        uint32_t wanted = mask_bits(is_negative(unwanted)) ^ ALL_LANES;
        ints_store_chosen(pieces + found, number, wanted);
        found += (uint32_t)__builtin_popcount(wanted);
    }
    for (uint32_t n = 0; n < found; n++) {
        size_t i = pieces[n];
        prefetch_records(r, batch, i / 4);
        Steps steps;
        find_depth_steps(batch, i / 4, &steps);
        Block block = {floats_of(batch->piece_z[i]), .triangle = batch->offset[i / 4], (uint8_t)batch->pieces[i],
                       batch->pieces[i] >> 16};
        log = test_block(r, mode, &steps, &block, GIVEN, log);
    }
    return log;
}

ALWAYS_INLINE uint32_t rasterize_range(Tile *tile, Mode mode, uint32_t first, uint32_t end) {
    const Batch *batch = &tile->batch;
    while (first < end && tile->log_end <= tile->log + tile->rules.log_limit) {
        uint64_t specks = mode.samples <= 1 ? batch->specks >> first : 0, others = specks & 1 ? ~specks : specks;
        uint32_t count = others ? (uint32_t)__builtin_ctzll(others) : TRIANGLE_BATCH;
        count = MIN(count, end - first);
        if (specks & 1) {
            tile->log_end = rasterize_specks(&tile->rules, mode, batch, first, count, tile->log_end);
            first += count;
        } else {
            count = batch->area[first] >= ROOMY_AREA ? 1 : count > GROUP_LIMIT ? GROUP_TRIANGLES : count;
            first = rasterize_group(tile, mode, first, first + count);
        }
    }
    return first;
}

#define BUILD(name, ...)                                                                                               \
    static uint32_t name(Tile *tile, uint32_t first, uint32_t end) {                                                   \
        return rasterize_range(tile, (Mode){__VA_ARGS__}, first, end);                                                 \
    }
BUILD(plain, .samples = 1)
BUILD(plain_4, .samples = 4)
BUILD(read_float, .tests = true, .samples = 1)
BUILD(read_unorm, .tests = true, .unorm = true, .samples = 1)
BUILD(write_float, .tests = true, .writes = true, .samples = 1)
BUILD(write_unorm, .tests = true, .writes = true, .unorm = true, .samples = 1)
BUILD(write_float_4, .tests = true, .writes = true, .samples = 4)
BUILD(write_unorm_4, .tests = true, .writes = true, .unorm = true, .samples = 4)
BUILD(general, tile->rules.tests, tile->rules.writes, tile->rules.unorm, 0)

static void find_depth_rules(Tile *tile, Rules *r) {
    DeviceCompare compare = r->pipeline->pixel.depth.depth_compare;
    DepthWindow window = depth_window(compare);
    r->tests = true;
    r->writes = r->pipeline->pixel.depth.depth_write && !r->pipeline->pretests;
    r->unorm = tile->pass->depth_bits != UINT32_MAX;
    r->min_depth = (Ints)floats_of(r->viewport->min_depth);
    r->max_depth = (Ints)floats_of(r->viewport->max_depth);
    r->add = ints_of(window.add);
    r->threshold = ints_of(window.threshold);
    r->depth_bits = ints_of((int32_t)tile->pass->depth_bits);
    r->depth_scale = floats_of((float)tile->pass->depth_bits);
    r->depth = tile_planes(tile, DEPTH_SURFACE);
    r->sample_pitch = (size_t)tile->pass->surfaces[DEPTH_SURFACE].words * PLANE_PITCH;
    r->bounds = tile->bounds;
    if (r->pipeline->pretests && r->pipeline->pixel.depth.depth_write) r->log_limit = LATE_DEPTH_LOG;
    if (!tile->has_bounds && r->pipeline->pixel.depth.depth_write && compare_orders(compare)) {
        tile->has_bounds = true;
        tile->bounds_flip = compare_flip(compare);
        for (size_t i = 0; i < BLOCK_COUNT; i += LANES) ints_store(tile->bounds + i, ints_of(INT32_MAX));
    }
    r->flip = ints_of(tile->bounds_flip);
    r->culls = tile->has_bounds && compare_orders(compare) &&
               (compare == COMPARE_EQUAL || compare_flip(compare) == tile->bounds_flip);
}

static void find_rules(Tile *tile, const CpuPipeline *pipeline, const Viewport *viewport) {
    static __typeof__(general) *const BUILDS[2][3][2] = {
        {{plain, plain}, {read_float, read_unorm}, {write_float, write_unorm}},
        {{plain_4, plain_4}, {general, general}, {write_float_4, write_unorm_4}}};
    DeviceRect s = viewport->scissor;
    s = (DeviceRect){MAX(s.left - tile->x, 0), MAX(s.top - tile->y, 0), MIN(s.right - tile->x, TILE_SIZE),
                     MIN(s.bottom - tile->y, TILE_SIZE)};
    Rules *r = &tile->rules;
    *r = (Rules){.scissor = {s.left, s.top, s.right - 1, s.bottom - 1},
                 .scissors = s.left || s.top || s.right < TILE_SIZE ||
                                     s.bottom<TILE_SIZE, .samples = tile->samples, .sample_mask = tile->samples> 1
                                 ? pipeline->pixel.sample_mask
                                 : 1,
                 .pattern = access_sample_pattern(tile->samples),
                 .memory = tile->pass->memory,
                 .build = general,
                 .log_limit = LOG_WORDS - (BLOCK_COUNT + 1) * (1 + MAX_COVERAGE_WORDS) - GROUP_LIMIT * FEW_BLOCKS,
                 .pipeline = pipeline,
                 .viewport = viewport};
    if (rasterizer_tests_depth(pipeline)) find_depth_rules(tile, r);
    bool whole_blocks = !((s.left | s.top | s.right | s.bottom) & 3) && r->sample_mask == (1u << r->samples) - 1;
    if (whole_blocks && (r->samples == 1 || r->samples == 4))
        r->build = BUILDS[r->samples == 4][r->tests + r->writes][r->unorm];
}

uint32_t SIMD_NAME(raster_triangles)(Tile *tile, const Draw *draw, uint32_t first, uint32_t end) {
    if (tile->rules.pipeline != draw->variant->pipeline || tile->rules.viewport != draw->viewport)
        find_rules(tile, draw->variant->pipeline, draw->viewport);
    return tile->rules.build(tile, first, end);
}
