/* The rasterizer: exact edge functions with the top-left rule (spec 3.4.2), and the depth test that decides
 * visibility. It picks out the 4x4 blocks that a triangle may show in, a vector of blocks at a time, then tests their
 * samples. */
#include "cpu/access/access.h"
#include "cpu/pixel/tile.h"

enum { BLOCK_VECTORS = 16 / LANES, WINDOW_ROWS = LANES / 4, SLOTS = 64, LARGE_BLOCKS = 36 };

/* Where each lane of a block's vector `v` lies in the block. */
ALWAYS_INLINE Ints pixel_x(int v) {
    Ints n = lane_numbers() + v * LANES;
    return (n & 1) | (n >> 1 & 2);
}
ALWAYS_INLINE Ints pixel_y(int v) {
    Ints n = lane_numbers() + v * LANES;
    return (n >> 1 & 1) | (n >> 2 & 2);
}

/* What each build of the inner loops is specialised on. Zero samples is the build that takes all from Rules. */
typedef struct {
    bool tests, writes, unorm;
    uint32_t samples;
} Mode;

/* What a draw asks of the rasterizer. */
typedef struct {
    Ints min_depth, max_depth, add, threshold, flip, depth_bits;
    Floats depth_scale;
    uint8_t *depth;
    size_t sample_pitch;
    int32_t *bounds;
    bool culls, tightens; /* by the bounds, and of them */
    DeviceRect scissor;   /* inclusive, in the tile */
    bool scissors;        /* it cuts the tile */
    uint32_t samples, sample_mask;
    const int8_t (*pattern)[2];
} Rules;

/* One triangle's steps from a block's first pixel to each of its samples. */
typedef struct {
    Ints edges[3][BLOCK_VECTORS];
    Floats z[BLOCK_VECTORS];
    int32_t sample_edges[MAX_SAMPLES][3];
    float sample_z[MAX_SAMPLES];
} Steps;

/* Blocks that wait for their samples to be tested, with the values at their first pixels. */
typedef struct {
    _Alignas(64) int32_t edges[3][SLOTS];
    float z[SLOTS];
    int32_t block[SLOTS];
} Slots;

ALWAYS_INLINE uint32_t samples_in(const Rules *r, Mode mode) { return mode.samples ? mode.samples : r->samples; }

ALWAYS_INLINE Ints depth_as_stored(const Rules *r, Mode mode, Floats z) {
    Ints clamped = ints_min(ints_max((Ints)z, r->min_depth), r->max_depth);
    return mode.unorm ? floats_round_to_ints((Floats)clamped * r->depth_scale) : clamped;
}

ALWAYS_INLINE Ints outside_scissor(const Rules *r, int32_t block, int v) {
    Ints x = pixel_x(v) + block % BLOCKS_ACROSS * 4, y = pixel_y(v) + block / BLOCKS_ACROSS * 4;
    return (x - r->scissor.left) | (r->scissor.right - x) | (y - r->scissor.top) | (r->scissor.bottom - y);
}

/* Where a block's coverage comes from. */
typedef enum { BY_EDGES, WHOLE, GIVEN } Coverage;

typedef struct {
    uint32_t triangle, block;
    float z;
    int32_t edges[3]; /* for BY_EDGES */
    uint32_t mask;    /* for GIVEN */
} Block;

ALWAYS_INLINE uint64_t *test_block(const Rules *r, Mode mode, const Steps *steps, Block b, Coverage source,
                                   uint64_t *log) {
    const uint32_t samples = samples_in(r, mode), block = b.block;
    uint64_t coverage[MAX_COVERAGE_WORDS] = {0};
    uint32_t pixels = 0;
    Ints farthest = ints_of(INT32_MIN);
#pragma GCC unroll 4
    for (uint32_t s = 0; s < samples; s++) {
        Ints edges[3];
        for (int e = 0; e < 3; e++) edges[e] = ints_of(b.edges[e] + (s ? steps->sample_edges[s][e] : 0));
        Floats first_z = floats_of(samples > 1 ? b.z + steps->sample_z[s] : b.z);
        uint32_t bits = 0;
#pragma GCC unroll 4
        for (int v = 0; v < BLOCK_VECTORS; v++) {
            Ints outside = ints_of(mode.samples || (r->sample_mask >> s & 1) ? 0 : -1);
            if (source == GIVEN) outside |= ~(ints_of((int32_t)b.mask) << (31 - v * LANES - lane_numbers()));
            if (source == BY_EDGES)
                outside |=
                    (edges[0] + steps->edges[0][v]) | (edges[1] + steps->edges[1][v]) | (edges[2] + steps->edges[2][v]);
            if (!mode.samples) outside |= outside_scissor(r, (int32_t)block, v);
            if (!mode.tests) {
                bits |= (mask_bits(is_negative(outside)) ^ ALL_LANES) << v * LANES;
                continue;
            }
            uint8_t *at = r->depth + s * r->sample_pitch + (size_t)block * BLOCK_BYTES + (size_t)v * sizeof(Ints);
            Ints word = ints_load(at), stored = mode.unorm ? word & r->depth_bits : word;
            Ints z = depth_as_stored(r, mode, first_z + steps->z[v]);
            Mask passes = is_greater(stored - z + r->add, r->threshold);
            if (source != WHOLE || !mode.samples) passes = mask_unless(passes, is_negative(outside));
            bits |= mask_bits(passes) << v * LANES;
            if (!mode.writes) continue;
            z = ints_select(passes, z, stored);
            ints_store(at, mode.unorm ? (word ^ stored) | z : z);
            farthest = s || v ? ints_max(farthest, z ^ r->flip) : z ^ r->flip;
        }
        coverage[s / 4] |= (uint64_t)bits << s % 4 * 16;
        pixels |= bits;
    }
    if (mode.writes && source != GIVEN && r->tightens) r->bounds[block] = ints_largest(farthest);
    log[0] = b.triangle | (uint64_t)(block | pixels << 16) << ENTRY_BLOCK_SHIFT;
    for (uint32_t i = 0; i < coverage_words(samples); i++) log[1 + i] = coverage[i];
    return log + (size_t)(pixels != 0) * (1 + coverage_words(samples));
}

ALWAYS_INLINE uint64_t *test_blocks(const Rules *r, Mode mode, const Steps *steps, const Slots *slots, uint64_t chosen,
                                    Coverage source, uint32_t triangle, uint64_t *log) {
    for (; chosen; chosen &= chosen - 1) {
        size_t i = (size_t)__builtin_ctzll(chosen);
        Block block = {triangle,
                       (uint32_t)slots->block[i],
                       slots->z[i],
                       {slots->edges[0][i], slots->edges[1][i], slots->edges[2][i]},
                       0};
        log = test_block(r, mode, steps, block, source, log);
    }
    return log;
}

/* How far the samples of a block can lie from its first pixel, in each function. */
typedef struct {
    int32_t most[3], least[3];
    float best_pixel_z, best_sample_z;
} Reach;

ALWAYS_INLINE void find_depth_steps(const Batch *batch, size_t i, Steps *steps) {
    for (int v = 0; v < BLOCK_VECTORS; v++)
        steps->z[v] = to_floats(pixel_x(v)) * batch->dzdx[i] + to_floats(pixel_y(v)) * batch->dzdy[i];
}

ALWAYS_INLINE Reach find_steps(const Rules *r, Mode mode, const Batch *batch, uint32_t i, Steps *steps) {
    const float dzdx = batch->dzdx[i], dzdy = batch->dzdy[i];
    const bool greater_wins = r->flip[0];
    Reach reach = {.best_pixel_z = dzdx * ((dzdx > 0) == greater_wins ? 3.0f : 0.0f) +
                                   dzdy * ((dzdy > 0) == greater_wins ? 3.0f : 0.0f)};
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++) {
        int32_t a = batch->a[e][i], b = batch->b[e][i], most = 0, least = 0;
        for (int v = 0; v < BLOCK_VECTORS; v++)
            steps->edges[e][v] = pixel_x(0) * a + pixel_y(0) * b + (pixel_x(v)[0] * a + pixel_y(v)[0] * b);
        for (uint32_t s = 1; s < samples_in(r, mode); s++) {
            int32_t step = steps->sample_edges[s][e] = batch->c[s][e][i] - batch->c[0][e][i];
            most = MAX(most, step);
            least = MIN(least, step);
        }
        reach.most[e] = most + 3 * (MAX(a, 0) + MAX(b, 0));
        reach.least[e] = least + 3 * (MIN(a, 0) + MIN(b, 0));
    }
    find_depth_steps(batch, i, steps);
    for (uint32_t s = 0; samples_in(r, mode) > 1 && s < samples_in(r, mode); s++) {
        float z = steps->sample_z[s] = dzdx * ((float)r->pattern[s][0] / 16) + dzdy * ((float)r->pattern[s][1] / 16);
        if (!s || (z > reach.best_sample_z) == greater_wins) reach.best_sample_z = z;
    }
    return reach;
}

ALWAYS_INLINE Mask may_pass_depth(const Rules *r, Mode mode, const Reach *reach, Floats z, int32_t block) {
    const void *rows[WINDOW_ROWS];
    for (size_t row = 0; row < WINDOW_ROWS; row++) rows[row] = r->bounds + block + row * BLOCKS_ACROSS;
    if (samples_in(r, mode) > 1) z += reach->best_sample_z;
    return is_greater(ints_load_quarters(rows), (depth_as_stored(r, mode, z + reach->best_pixel_z) ^ r->flip) - 1);
}

ALWAYS_INLINE uint64_t *rasterize(const Rules *r, Mode mode, const Batch *batch, uint32_t i, uint64_t *log) {
    const int32_t left = MAX(batch->left[i], r->scissor.left >> 2), right = MIN(batch->right[i], r->scissor.right >> 2);
    const int32_t top = MAX(batch->top[i], r->scissor.top >> 2), bottom = MIN(batch->bottom[i], r->scissor.bottom >> 2);
    const bool large = (right - left + 1) * (bottom - top + 1) >= LARGE_BLOCKS;
    Steps steps;
    Slots slots;
    const Reach reach = find_steps(r, mode, batch, i, &steps);
    if (left > right) return log;
    for (int32_t x = left, y = top; y <= bottom;) {
        uint64_t touched = 0, whole = 0;
        for (uint32_t slot = 0; slot < SLOTS && y <= bottom; slot += LANES) {
            Ints columns = (lane_numbers() & 3) + x, rows = (lane_numbers() >> 2) + y;
            Ints outside = (right - columns) | (bottom - rows), partly_outside = ints_of(0);
#pragma GCC unroll 3
            for (int e = 0; e < 3; e++) {
                Ints edge = (columns * batch->a[e][i] + rows * batch->b[e][i]) * 4 + batch->c[0][e][i];
                ints_store(slots.edges[e] + slot, edge);
                outside |= edge + reach.most[e];
                partly_outside |= edge + reach.least[e];
            }
            ints_store(slots.block + slot, rows * BLOCKS_ACROSS + columns);
            uint32_t found = mask_bits(is_negative(outside)) ^ ALL_LANES;
            if (mode.tests) {
                Floats z = batch->z[i] + batch->dzdx[i] * (batch->x[i] + to_floats(columns * 4));
                z += batch->dzdy[i] * (batch->y[i] + to_floats(rows * 4));
                floats_store(slots.z + slot, z);
                if (r->culls) found &= mask_bits(may_pass_depth(r, mode, &reach, z, y * BLOCKS_ACROSS + x));
            }
            touched |= (uint64_t)found << slot;
            whole |= (uint64_t)(found & ~mask_bits(is_negative(partly_outside))) << slot;
            y += x + 4 > right ? WINDOW_ROWS : 0;
            x = x + 4 > right ? left : x + 4;
        }
        if (large) log = test_blocks(r, mode, &steps, &slots, whole, WHOLE, batch->offset[i], log);
        log = test_blocks(r, mode, &steps, &slots, large ? touched - whole : touched, BY_EDGES, batch->offset[i], log);
    }
    return log;
}

/* Tests the pieces of `count` specks in one loop, so that its end is the only branch that is hard to predict. */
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
        Steps steps;
        find_depth_steps(batch, i / 4, &steps);
        Block block = {batch->offset[i / 4], (uint8_t)batch->pieces[i], batch->piece_z[i],
                       .mask = batch->pieces[i] >> 16};
        log = test_block(r, mode, &steps, block, GIVEN, log);
    }
    return log;
}

ALWAYS_INLINE uint32_t rasterize_range(Tile *tile, const Rules *rules, Mode mode, uint32_t first, uint32_t end) {
    const Rules r = *rules;
    const uint64_t *last_start = tile->log + LOG_WORDS - (size_t)(BLOCK_COUNT + 1) * (1 + MAX_COVERAGE_WORDS);
    uint64_t *log = tile->log_end;
    while (first < end && log <= last_start) {
        uint64_t specks = tile->batch.specks >> first;
        if (mode.samples <= 1 && (specks & 1)) {
            uint32_t count = ~specks ? (uint32_t)__builtin_ctzll(~specks) : TRIANGLE_BATCH;
            count = MIN(count, end - first);
            log = rasterize_specks(&r, mode, &tile->batch, first, count, log);
            first += count;
        } else {
            log = rasterize(&r, mode, &tile->batch, first++, log);
        }
    }
    tile->log_end = log;
    return first;
}

typedef uint32_t Rasterizer(Tile *tile, const Rules *rules, uint32_t first, uint32_t end);
#define BUILD(name, ...)                                                                                               \
    static uint32_t name(Tile *tile, const Rules *rules, uint32_t first, uint32_t end) {                               \
        return rasterize_range(tile, rules, (Mode){__VA_ARGS__}, first, end);                                          \
    }
BUILD(plain, .samples = 1)
BUILD(plain_4, .samples = 4)
BUILD(read_float, .tests = true, .samples = 1)
BUILD(read_unorm, .tests = true, .unorm = true, .samples = 1)
BUILD(write_float, .tests = true, .writes = true, .samples = 1)
BUILD(write_unorm, .tests = true, .writes = true, .unorm = true, .samples = 1)
BUILD(write_float_4, .tests = true, .writes = true, .samples = 4)
BUILD(write_unorm_4, .tests = true, .writes = true, .unorm = true, .samples = 4)

static uint32_t general(Tile *tile, const Rules *rules, Mode mode, uint32_t first, uint32_t end) {
    mode.samples = 0;
    return rasterize_range(tile, rules, mode, first, end);
}

static void find_depth_rules(Tile *tile, const Draw *draw, Rules *r, Mode *mode) {
    const CpuPipeline *pipeline = draw->variant->pipeline;
    DeviceCompare compare = pipeline->pixel.depth.depth_compare;
    DepthWindow window = depth_window(compare);
    mode->tests = true;
    mode->writes = pipeline->pixel.depth.depth_write && !pipeline->pretests;
    mode->unorm = tile->pass->depth_bits != UINT32_MAX;
    r->min_depth = (Ints)floats_of(draw->viewport->min_depth);
    r->max_depth = (Ints)floats_of(draw->viewport->max_depth);
    r->add = ints_of(window.add);
    r->threshold = ints_of(window.threshold);
    r->depth_bits = ints_of((int32_t)tile->pass->depth_bits);
    r->depth_scale = floats_of((float)tile->pass->depth_bits);
    r->depth = tile_planes(tile, DEPTH_SURFACE);
    r->sample_pitch = (size_t)tile->pass->surfaces[DEPTH_SURFACE].words * PLANE_PITCH;
    r->bounds = tile->bounds;
    if (!tile->has_bounds && mode->writes && compare_orders(compare)) {
        tile->has_bounds = true;
        tile->bounds_flip = compare_flip(compare);
        for (size_t i = 0; i < BLOCK_COUNT; i += LANES) ints_store(tile->bounds + i, ints_of(INT32_MAX));
    }
    r->flip = ints_of(tile->bounds_flip);
    r->tightens = tile->has_bounds;
    r->culls = tile->has_bounds && compare_orders(compare) &&
               (compare == COMPARE_EQUAL || compare_flip(compare) == tile->bounds_flip);
}

uint32_t SIMD_NAME(raster_triangles)(Tile *tile, const Draw *draw, uint32_t first, uint32_t end) {
    static Rasterizer *const BUILDS[2][3][2] = {{{plain, plain}, {read_float, read_unorm}, {write_float, write_unorm}},
                                                {{plain_4, plain_4}, {NULL, NULL}, {write_float_4, write_unorm_4}}};
    const CpuPipeline *pipeline = draw->variant->pipeline;
    DeviceRect s = draw->viewport->scissor;
    s = (DeviceRect){MAX(s.left - tile->x, 0), MAX(s.top - tile->y, 0), MIN(s.right - tile->x, TILE_SIZE),
                     MIN(s.bottom - tile->y, TILE_SIZE)};
    Rules rules = {.scissor = {s.left, s.top, s.right - 1, s.bottom - 1}, .samples = tile->samples, .sample_mask = 1};
    rules.scissors = s.left || s.top || s.right < TILE_SIZE || s.bottom < TILE_SIZE;
    if (tile->samples > 1) {
        rules.pattern = access_sample_pattern(tile->samples);
        rules.sample_mask = pipeline->pixel.sample_mask;
    }
    Mode mode = {0};
    if (rasterizer_tests_depth(pipeline)) find_depth_rules(tile, draw, &rules, &mode);
    bool whole_blocks = !((s.left | s.top | s.right | s.bottom) & 3) && rules.sample_mask == (1u << tile->samples) - 1;
    Rasterizer *build = NULL;
    if (whole_blocks && (tile->samples == 1 || tile->samples == 4))
        build = BUILDS[tile->samples == 4][mode.tests + mode.writes][mode.unorm];
    return build ? build(tile, &rules, first, end) : general(tile, &rules, mode, first, end);
}
