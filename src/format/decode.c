/* Decodes rows of blocks, and holds the decoders of BC1 to BC5 and of the pairs. */
#include "format/decode.h"

#include "base/util.h"
#include "format/bptc.h"

typedef union {
    uint8_t bytes[16][4];
    uint16_t shorts[16], halves[16][4];
    uint32_t words[16];
} Texels;

typedef void BlockDecoder(const uint8_t *block, Texels *texels);

static uint64_t read_bits(const uint8_t *block) {
    uint64_t bits;
    memcpy(&bits, block, sizeof bits);
    return bits;
}

/* Red, green and blue in 8 bits each, 21 bits apart, so that they can be mixed together. */
static uint64_t spread_565(uint64_t color) {
    uint64_t red = color >> 11, green = color >> 5 & 63, blue = color & 31;
    return (red << 3 | red >> 2) | (green << 2 | green >> 4) << 21 | (blue << 3 | blue >> 2) << 42;
}

static uint32_t opaque(uint64_t spread) {
    return (uint32_t)((spread & 0xff) | (spread >> 13 & 0xff00) | (spread >> 26 & 0xff0000)) | 0xff000000;
}

static void decode_colors(const uint8_t *block, bool may_be_transparent, Texels *texels) {
    const uint64_t ones = 1 | 1ull << 21 | 1ull << 42, third = 683; /* 683 / 2048 divides any sum of three bytes */
    uint64_t bits = read_bits(block), first = bits & 0xffff, second = bits >> 16 & 0xffff;
    uint64_t a = spread_565(first), b = spread_565(second);
    uint32_t palette[4] = {opaque(a), opaque(b), opaque((a + b + ones) >> 1), 0};
    if (first > second || !may_be_transparent) {
        palette[2] = opaque((2 * a + b + ones) * third >> 11);
        palette[3] = opaque((a + 2 * b + ones) * third >> 11);
    }
    for (unsigned i = 0; i < 16; i++) texels->words[i] = palette[bits >> (32 + 2 * i) & 3];
}

/* The eight values of a BC4 block, scaled so that 1.0 is `one`. */
ALWAYS_INLINE void ramp(const uint8_t *block, bool is_signed, int one, int palette[8]) {
    int a = is_signed ? (int8_t)block[0] : block[0], b = is_signed ? (int8_t)block[1] : block[1];
    int unit = is_signed ? 127 : 255;
    bool wide = a > b;
    a = MAX(a, -unit), b = MAX(b, -unit);
    for (int i = 0; i < 8; i++) {
        int step = i == 0 ? 0 : i == 1 ? 35 : (i - 1) * (wide ? 5 : 7);
        int sum = (a * (35 - step) + b * step) * one;
        palette[i] = (sum + (sum < 0 ? -35 : 35) * unit / 2) / (35 * unit);
    }
    if (!wide) palette[6] = is_signed ? -one : 0, palette[7] = one;
}

ALWAYS_INLINE void decode_plane(const uint8_t *block, bool is_signed, uint16_t *to, size_t stride) {
    int palette[8];
    ramp(block, is_signed, is_signed ? INT16_MAX : UINT16_MAX, palette);
    uint64_t indices = read_bits(block) >> 16;
    for (size_t i = 0; i < 16; i++) to[i * stride] = (uint16_t)palette[indices >> 3 * i & 7];
}

static void decode_bc1(const uint8_t *block, Texels *texels) { decode_colors(block, true, texels); }

static void decode_bc2(const uint8_t *block, Texels *texels) {
    decode_colors(block + 8, false, texels);
    uint64_t alphas = read_bits(block);
    for (unsigned i = 0; i < 16; i++) texels->bytes[i][3] = (uint8_t)((alphas >> 4 * i & 15) * 17);
}

static void decode_bc3(const uint8_t *block, Texels *texels) {
    decode_colors(block + 8, false, texels);
    int palette[8];
    ramp(block, false, UINT8_MAX, palette);
    uint64_t indices = read_bits(block) >> 16;
    for (unsigned i = 0; i < 16; i++) texels->bytes[i][3] = (uint8_t)palette[indices >> 3 * i & 7];
}

ALWAYS_INLINE void decode_two_planes(const uint8_t *block, bool is_signed, Texels *texels) {
    uint16_t pairs[32];
    decode_plane(block, is_signed, pairs, 2);
    decode_plane(block + 8, is_signed, pairs + 1, 2);
    memcpy(texels, pairs, sizeof pairs);
}

static void decode_bc4_unorm(const uint8_t *block, Texels *texels) { decode_plane(block, false, texels->shorts, 1); }
static void decode_bc4_snorm(const uint8_t *block, Texels *texels) { decode_plane(block, true, texels->shorts, 1); }
static void decode_bc5_unorm(const uint8_t *block, Texels *texels) { decode_two_planes(block, false, texels); }
static void decode_bc5_snorm(const uint8_t *block, Texels *texels) { decode_two_planes(block, true, texels); }
static void decode_bc6h_uf16(const uint8_t *block, Texels *texels) { bptc_decode_bc6h(block, false, texels->halves); }
static void decode_bc6h_sf16(const uint8_t *block, Texels *texels) { bptc_decode_bc6h(block, true, texels->halves); }
static void decode_bc7(const uint8_t *block, Texels *texels) { bptc_decode_bc7(block, texels->bytes); }

static void decode_pair(const uint8_t *red_and_blue, const uint8_t *greens, Texels *texels) {
    for (size_t i = 0; i < 2; i++)
        memcpy(texels->bytes[i], (uint8_t[]){red_and_blue[0], greens[2 * i], red_and_blue[2], UINT8_MAX}, 4);
}

static void decode_rgbg(const uint8_t *block, Texels *texels) { decode_pair(block, block + 1, texels); }
static void decode_grgb(const uint8_t *block, Texels *texels) { decode_pair(block + 1, block, texels); }

static const struct {
    BlockDecoder *decode;
    Format decoded;
} decoders[FORMAT_COUNT] = {
    [FORMAT_R8G8_B8G8_UNORM] = {decode_rgbg, FORMAT_R8G8B8A8_UNORM},
    [FORMAT_G8R8_G8B8_UNORM] = {decode_grgb, FORMAT_R8G8B8A8_UNORM},
    [FORMAT_BC1_UNORM] = {decode_bc1, FORMAT_R8G8B8A8_UNORM},
    [FORMAT_BC1_UNORM_SRGB] = {decode_bc1, FORMAT_R8G8B8A8_UNORM_SRGB},
    [FORMAT_BC2_UNORM] = {decode_bc2, FORMAT_R8G8B8A8_UNORM},
    [FORMAT_BC2_UNORM_SRGB] = {decode_bc2, FORMAT_R8G8B8A8_UNORM_SRGB},
    [FORMAT_BC3_UNORM] = {decode_bc3, FORMAT_R8G8B8A8_UNORM},
    [FORMAT_BC3_UNORM_SRGB] = {decode_bc3, FORMAT_R8G8B8A8_UNORM_SRGB},
    [FORMAT_BC4_UNORM] = {decode_bc4_unorm, FORMAT_R16_UNORM},
    [FORMAT_BC4_SNORM] = {decode_bc4_snorm, FORMAT_R16_SNORM},
    [FORMAT_BC5_UNORM] = {decode_bc5_unorm, FORMAT_R16G16_UNORM},
    [FORMAT_BC5_SNORM] = {decode_bc5_snorm, FORMAT_R16G16_SNORM},
    [FORMAT_BC6H_UF16] = {decode_bc6h_uf16, FORMAT_R16G16B16A16_FLOAT},
    [FORMAT_BC6H_SF16] = {decode_bc6h_sf16, FORMAT_R16G16B16A16_FLOAT},
    [FORMAT_BC7_UNORM] = {decode_bc7, FORMAT_R8G8B8A8_UNORM},
    [FORMAT_BC7_UNORM_SRGB] = {decode_bc7, FORMAT_R8G8B8A8_UNORM_SRGB},
};

Format format_decoded(Format format) { return decoders[format].decode ? decoders[format].decoded : format; }

ALWAYS_INLINE void decode_row(Format format, const uint8_t *blocks, uint32_t count, uint8_t *texels, size_t row_pitch,
                              size_t row_bytes) {
    const FormatInfo *info = format_info(format);
    for (size_t i = 0; i < count; i++) {
        Texels block;
        decoders[format].decode(blocks + i * info->bytes, &block);
        for (size_t y = 0; y < info->block_height; y++)
            memcpy(texels + y * row_pitch + i * row_bytes, (const uint8_t *)&block + y * row_bytes, row_bytes);
    }
}

void format_decode(Format format, const uint8_t *blocks, uint32_t count, uint8_t *texels, size_t row_pitch) {
    /* Copies of a constant size are single instructions. */
    switch (format_info(format)->block_width * format_info(format_decoded(format))->bytes) {
    case 8: decode_row(format, blocks, count, texels, row_pitch, 8); break;
    case 16: decode_row(format, blocks, count, texels, row_pitch, 16); break;
    default: decode_row(format, blocks, count, texels, row_pitch, 32);
    }
}
