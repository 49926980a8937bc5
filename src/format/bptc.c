/* BC6H and BC7 (functional spec 19.5.13 and 19.5.14), which share their partitions and their weights. */
#include "format/bptc.h"

#include "base/util.h"

/* clang-format off */
/* The subset of each texel, the first in the lowest bits: one bit each for two subsets, two for three. */
static const uint16_t two_subsets[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000,
    0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c,
    0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660,
    0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
static const uint32_t three_subsets[64] = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};
/* The texels whose index is a bit shorter, besides the first: of the second of two subsets, and of the second and the
 * third of three. */
static const uint8_t anchors[3][64] = {
    {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,  2,  8,  2,  2,  8,  8, 15,  2,  8,  2,  2,  8,  8,  2,  2,
     15, 15,  6,  8,  2,  8, 15, 15,  2,  8,  2,  2,  2, 15, 15,  6,  6,  2,  6,  8, 15, 15,  2,  2, 15, 15, 15, 15, 15,  2,  2, 15},
    { 3,  3, 15, 15,  8,  3, 15, 15,  8,  8,  6,  6,  6,  5,  3,  3,  3,  3,  8, 15,  3,  3,  6, 10,  5,  8,  8,  6,  8,  5, 15, 15,
      8, 15,  3,  5,  6, 10,  8, 15, 15,  3, 15,  5, 15, 15, 15, 15,  3, 15,  5,  5,  5,  8,  5, 10,  5, 10,  8, 13, 15, 12,  3,  3},
    {15,  8,  8,  3, 15, 15,  3,  8, 15, 15, 15, 15, 15, 15, 15,  8, 15,  8, 15,  3, 15,  8, 15,  8,  3, 15,  6, 10, 15, 15, 10,  8,
     15,  3, 15, 10, 10,  8,  9, 10,  6, 15,  8, 15,  3,  6,  6,  8, 15,  3, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,  3, 15, 15,  8}};
/* clang-format on */

/* In 64ths, by the width of the index. */
static const uint8_t weights[5][16] = {[2] = {0, 21, 43, 64},
                                       [3] = {0, 9, 18, 27, 37, 46, 55, 64},
                                       [4] = {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64}};

typedef struct {
    uint64_t low, high;
} Bits;

ALWAYS_INLINE unsigned take(Bits *bits, unsigned count) {
    unsigned value = (unsigned)bits->low & ((1u << count) - 1);
    bits->low = bits->low >> count | bits->high << 1 << (63 - count);
    bits->high >>= count;
    return value;
}

typedef struct {
    unsigned subsets, number;
} Partition;

static unsigned subset_of(Partition partition, unsigned texel) {
    if (partition.subsets == 3) return three_subsets[partition.number] >> 2 * texel & 3;
    return partition.subsets == 2 ? (unsigned)two_subsets[partition.number] >> texel & 1 : 0;
}

ALWAYS_INLINE void take_weights(Bits *bits, Partition partition, unsigned width, uint8_t taken[16]) {
    unsigned shorter = 1;
    for (unsigned i = 0; i + 1 < partition.subsets; i++)
        shorter |= 1u << anchors[partition.subsets - 2 + i][partition.number];
    for (unsigned i = 0; i < 16; i++) taken[i] = weights[width][take(bits, width - (shorter >> i & 1))];
}

static int interpolate(int a, int b, int weight) { return (a * (64 - weight) + b * weight + 32) >> 6; }

typedef struct {
    uint8_t subsets, partition_bits, rotation_bits, selector_bits, color_bits, alpha_bits;
    uint8_t endpoints_per_low_bit; /* 0 if the mode has no P bits */
    uint8_t index_bits, second_index_bits;
} Bc7Mode;

static const Bc7Mode bc7_modes[8] = {
    {3, 4, 0, 0, 4, 0, 1, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0}, {2, 6, 0, 0, 7, 0, 1, 2, 0},
    {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2}, {1, 0, 0, 0, 7, 7, 1, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 2, 0},
};

ALWAYS_INLINE void take_bc7_endpoints(Bits *bits, const Bc7Mode *mode, unsigned endpoints[6][4]) {
    unsigned count = 2u * mode->subsets, extra = mode->endpoints_per_low_bit != 0, low_bit = 0;
    const unsigned widths[4] = {mode->color_bits, mode->color_bits, mode->color_bits, mode->alpha_bits};
    for (unsigned channel = 0; channel < 4; channel++)
        for (unsigned i = 0; i < count; i++) endpoints[i][channel] = take(bits, widths[channel]);
    for (unsigned i = 0; i < count; i++) {
        if (extra && i % mode->endpoints_per_low_bit == 0) low_bit = take(bits, 1);
        for (unsigned channel = 0; channel < 4; channel++) {
            unsigned width = widths[channel] + extra, value = (endpoints[i][channel] << extra | low_bit) << (8 - width);
            endpoints[i][channel] = widths[channel] ? value | value >> width : UINT8_MAX;
        }
    }
}

void bptc_decode_bc7(const uint8_t *block, uint8_t texels[16][4]) {
    if (!block[0]) {
        memset(texels, 0, 16 * sizeof *texels);
        return;
    }
    Bits bits;
    memcpy(&bits, block, sizeof bits);
    unsigned number = (unsigned)__builtin_ctz(block[0]), endpoints[6][4];
    const Bc7Mode *mode = &bc7_modes[number];
    take(&bits, number + 1);
    Partition partition = {mode->subsets, take(&bits, mode->partition_bits)};
    unsigned rotation = take(&bits, mode->rotation_bits), selector = take(&bits, mode->selector_bits);
    take_bc7_endpoints(&bits, mode, endpoints);
    uint8_t taken[2][16];
    take_weights(&bits, partition, mode->index_bits, taken[0]);
    if (mode->second_index_bits) take_weights(&bits, partition, mode->second_index_bits, taken[1]);
    const uint8_t *color_weights = taken[selector], *alpha_weights = taken[mode->second_index_bits && !selector];
    unsigned scalar = (rotation + 3) % 4;
    for (unsigned i = 0; i < 16; i++) {
        size_t subset = subset_of(partition, i);
        const unsigned *a = endpoints[2 * subset], *b = endpoints[2 * subset + 1];
        for (unsigned channel = 0; channel < 3; channel++)
            texels[i][channel == scalar ? 3 : channel] =
                (uint8_t)interpolate((int)a[channel], (int)b[channel], color_weights[i]);
        texels[i][scalar] = (uint8_t)interpolate((int)a[3], (int)b[3], alpha_weights[i]);
    }
}

/* The fields of a BC6H block: red, green and blue of the endpoints that the spec calls w, x, y and z. */
enum { RW, GW, BW, RX, GX, BX, RY, GY, BY, RZ, GZ, BZ, FIELD_COUNT };

/* A run of `count` bits, stored from bit `first` of a field upward, or downward if it is negative. */
typedef struct {
    uint8_t field, first;
    int8_t count;
} Run;

typedef struct {
    uint8_t subsets, precision, delta_bits[3];
    Run runs[24];
} Bc6Mode;

/* By the mode's bits. Endpoints are differences from the first unless they are as wide as it. */
/* clang-format off */
static const Bc6Mode bc6_modes[32] = {
    [0] = {2, 10, {5, 5, 5}, {{GY, 4, 1}, {BY, 4, 1}, {BZ, 4, 1}, {RW, 0, 10}, {GW, 0, 10}, {BW, 0, 10}, {RX, 0, 5},
        {GZ, 4, 1}, {GY, 0, 4}, {GX, 0, 5}, {BZ, 0, 1}, {GZ, 0, 4}, {BX, 0, 5}, {BZ, 1, 1}, {BY, 0, 4}, {RY, 0, 5},
        {BZ, 2, 1}, {RZ, 0, 5}, {BZ, 3, 1}}},
    [1] = {2, 7, {6, 6, 6}, {{GY, 5, 1}, {GZ, 4, 2}, {RW, 0, 7}, {BZ, 0, 2}, {BY, 4, 1}, {GW, 0, 7}, {BY, 5, 1},
        {BZ, 2, 1}, {GY, 4, 1}, {BW, 0, 7}, {BZ, 3, 1}, {BZ, 5, -2}, {RX, 0, 6}, {GY, 0, 4}, {GX, 0, 6}, {GZ, 0, 4},
        {BX, 0, 6}, {BY, 0, 4}, {RY, 0, 6}, {RZ, 0, 6}}},
    [2] = {2, 11, {5, 4, 4}, {{RW, 0, 10}, {GW, 0, 10}, {BW, 0, 10}, {RX, 0, 5}, {RW, 10, 1}, {GY, 0, 4}, {GX, 0, 4},
        {GW, 10, 1}, {BZ, 0, 1}, {GZ, 0, 4}, {BX, 0, 4}, {BW, 10, 1}, {BZ, 1, 1}, {BY, 0, 4}, {RY, 0, 5}, {BZ, 2, 1},
        {RZ, 0, 5}, {BZ, 3, 1}}},
    [6] = {2, 11, {4, 5, 4}, {{RW, 0, 10}, {GW, 0, 10}, {BW, 0, 10}, {RX, 0, 4}, {RW, 10, 1}, {GZ, 4, 1}, {GY, 0, 4},
        {GX, 0, 5}, {GW, 10, 1}, {GZ, 0, 4}, {BX, 0, 4}, {BW, 10, 1}, {BZ, 1, 1}, {BY, 0, 4}, {RY, 0, 4}, {BZ, 0, 1},
        {BZ, 2, 1}, {RZ, 0, 4}, {GY, 4, 1}, {BZ, 3, 1}}},
    [10] = {2, 11, {4, 4, 5}, {{RW, 0, 10}, {GW, 0, 10}, {BW, 0, 10}, {RX, 0, 4}, {RW, 10, 1}, {BY, 4, 1}, {GY, 0, 4},
        {GX, 0, 4}, {GW, 10, 1}, {BZ, 0, 1}, {GZ, 0, 4}, {BX, 0, 5}, {BW, 10, 1}, {BY, 0, 4}, {RY, 0, 4}, {BZ, 1, 2},
        {RZ, 0, 4}, {BZ, 4, -2}}},
    [14] = {2, 9, {5, 5, 5}, {{RW, 0, 9}, {BY, 4, 1}, {GW, 0, 9}, {GY, 4, 1}, {BW, 0, 9}, {BZ, 4, 1}, {RX, 0, 5},
        {GZ, 4, 1}, {GY, 0, 4}, {GX, 0, 5}, {BZ, 0, 1}, {GZ, 0, 4}, {BX, 0, 5}, {BZ, 1, 1}, {BY, 0, 4}, {RY, 0, 5},
        {BZ, 2, 1}, {RZ, 0, 5}, {BZ, 3, 1}}},
    [18] = {2, 8, {6, 5, 5}, {{RW, 0, 8}, {GZ, 4, 1}, {BY, 4, 1}, {GW, 0, 8}, {BZ, 2, 1}, {GY, 4, 1}, {BW, 0, 8},
        {BZ, 3, 2}, {RX, 0, 6}, {GY, 0, 4}, {GX, 0, 5}, {BZ, 0, 1}, {GZ, 0, 4}, {BX, 0, 5}, {BZ, 1, 1}, {BY, 0, 4},
        {RY, 0, 6}, {RZ, 0, 6}}},
    [22] = {2, 8, {5, 6, 5}, {{RW, 0, 8}, {BZ, 0, 1}, {BY, 4, 1}, {GW, 0, 8}, {GY, 5, -2}, {BW, 0, 8}, {GZ, 5, 1},
        {BZ, 4, 1}, {RX, 0, 5}, {GZ, 4, 1}, {GY, 0, 4}, {GX, 0, 6}, {GZ, 0, 4}, {BX, 0, 5}, {BZ, 1, 1}, {BY, 0, 4},
        {RY, 0, 5}, {BZ, 2, 1}, {RZ, 0, 5}, {BZ, 3, 1}}},
    [26] = {2, 8, {5, 5, 6}, {{RW, 0, 8}, {BZ, 1, 1}, {BY, 4, 1}, {GW, 0, 8}, {BY, 5, 1}, {GY, 4, 1}, {BW, 0, 8},
        {BZ, 5, -2}, {RX, 0, 5}, {GZ, 4, 1}, {GY, 0, 4}, {GX, 0, 5}, {BZ, 0, 1}, {GZ, 0, 4}, {BX, 0, 6}, {BY, 0, 4},
        {RY, 0, 5}, {BZ, 2, 1}, {RZ, 0, 5}, {BZ, 3, 1}}},
    [30] = {2, 6, {6, 6, 6}, {{RW, 0, 6}, {GZ, 4, 1}, {BZ, 0, 2}, {BY, 4, 1}, {GW, 0, 6}, {GY, 5, 1}, {BY, 5, 1},
        {BZ, 2, 1}, {GY, 4, 1}, {BW, 0, 6}, {GZ, 5, 1}, {BZ, 3, 1}, {BZ, 5, -2}, {RX, 0, 6}, {GY, 0, 4}, {GX, 0, 6},
        {GZ, 0, 4}, {BX, 0, 6}, {BY, 0, 4}, {RY, 0, 6}, {RZ, 0, 6}}},
    [3] = {1, 10, {10, 10, 10}, {{RW, 0, 10}, {GW, 0, 10}, {BW, 0, 10}, {RX, 0, 10}, {GX, 0, 10}, {BX, 0, 10}}},
    [7] = {1, 11, {9, 9, 9}, {{RW, 0, 10}, {GW, 0, 10}, {BW, 0, 10}, {RX, 0, 9}, {RW, 10, 1}, {GX, 0, 9}, {GW, 10, 1},
        {BX, 0, 9}, {BW, 10, 1}}},
    [11] = {1, 12, {8, 8, 8}, {{RW, 0, 10}, {GW, 0, 10}, {BW, 0, 10}, {RX, 0, 8}, {RW, 11, -2}, {GX, 0, 8},
        {GW, 11, -2}, {BX, 0, 8}, {BW, 11, -2}}},
    [15] = {1, 16, {4, 4, 4}, {{RW, 0, 10}, {GW, 0, 10}, {BW, 0, 10}, {RX, 0, 4}, {RW, 15, -6}, {GX, 0, 4},
        {GW, 15, -6}, {BX, 0, 4}, {BW, 15, -6}}},
};
/* clang-format on */

static int sign_extend(unsigned value, unsigned bits) { return (int)(value << (32 - bits)) >> (32 - bits); }

static int unquantize(unsigned value, unsigned bits, bool is_signed) {
    int number = is_signed ? sign_extend(value, bits) : (int)value;
    if (!number || bits == 16) return number;
    unsigned width = bits - is_signed;
    int magnitude = number < 0 ? -number : number, range = is_signed ? 0x8000 : 0x10000;
    magnitude = magnitude >= (1 << width) - 1 ? range - 1 : (magnitude * range + range / 2) >> width;
    return number < 0 ? -magnitude : magnitude;
}

static uint16_t to_half(int value, bool is_signed) {
    int magnitude = (value < 0 ? -value : value) * 31 >> (is_signed ? 5 : 6);
    return (uint16_t)(value < 0 && magnitude ? magnitude | 0x8000 : magnitude);
}

static void take_bc6_endpoints(Bits *bits, const Bc6Mode *mode, bool is_signed, int endpoints[FIELD_COUNT]) {
    unsigned fields[FIELD_COUNT] = {0};
    for (const Run *run = mode->runs; run->count; run++) {
        if (run->count > 0) fields[run->field] |= take(bits, (unsigned)run->count) << run->first;
        for (int i = 0; i > run->count; i--) fields[run->field] |= take(bits, 1) << (run->first + i);
    }
    for (unsigned i = 0; i < FIELD_COUNT; i++) {
        unsigned value = fields[i], width = mode->delta_bits[i % 3];
        if (i > BW && width < mode->precision)
            value = (fields[i % 3] + (unsigned)sign_extend(value, width)) & ((1u << mode->precision) - 1);
        endpoints[i] = unquantize(value, mode->precision, is_signed);
    }
}

void bptc_decode_bc6h(const uint8_t *block, bool is_signed, uint16_t halves[16][4]) {
    const uint16_t opaque_black[4] = {0, 0, 0, 0x3c00};
    for (unsigned i = 0; i < 16; i++) memcpy(halves[i], opaque_black, sizeof opaque_black);
    Bits bits;
    memcpy(&bits, block, sizeof bits);
    const Bc6Mode *mode = &bc6_modes[take(&bits, block[0] & 2 ? 5 : 2)];
    if (!mode->subsets) return;
    int endpoints[FIELD_COUNT];
    take_bc6_endpoints(&bits, mode, is_signed, endpoints);
    Partition partition = {mode->subsets, take(&bits, mode->subsets == 2 ? 5 : 0)};
    uint8_t taken[16];
    take_weights(&bits, partition, mode->subsets == 2 ? 3 : 4, taken);
    for (unsigned i = 0; i < 16; i++) {
        const int *pair = subset_of(partition, i) ? &endpoints[RY] : &endpoints[RW];
        for (unsigned channel = 0; channel < 3; channel++)
            halves[i][channel] = to_half(interpolate(pair[channel], pair[3 + channel], taken[i]), is_signed);
    }
}
