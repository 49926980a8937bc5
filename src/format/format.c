/* The table of formats. */
#include "format/format.h"

/* clang-format off */
#define ROW(format, typeless, size, kind, ...)                                                                         \
    [FORMAT_##format] = {.name = #format, .family = FORMAT_##typeless, .bytes = size, .number = NUMBER_##kind, __VA_ARGS__}
#define TEXEL(...) .block_width = 1, .block_height = 1, .channels = {__VA_ARGS__}
#define R(bits) TEXEL({0, bits})
#define RG(bits) TEXEL({0, bits}, {bits, bits})
#define RGB(bits) TEXEL({0, bits}, {bits, bits}, {2 * (bits), bits})
#define RGBA(bits) TEXEL({0, bits}, {bits, bits}, {2 * (bits), bits}, {3 * (bits), bits})
#define RGB10A2 TEXEL({0, 10}, {10, 10}, {20, 10}, {30, 2})
#define BGRA8 TEXEL({16, 8}, {8, 8}, {0, 8}, {24, 8})
#define BGRX8 TEXEL({16, 8}, {8, 8}, {0, 8})

/* Formats that are named for their family and their kind of number. */
#define INTEGERS(stem, size, ...)                                                                                      \
    ROW(stem##_TYPELESS, stem##_TYPELESS, size, TYPELESS, __VA_ARGS__),                                                \
    ROW(stem##_UINT, stem##_TYPELESS, size, UINT, __VA_ARGS__),                                                        \
    ROW(stem##_SINT, stem##_TYPELESS, size, SINT, __VA_ARGS__)
#define FAMILY_8(stem, size, ...)                                                                                      \
    INTEGERS(stem, size, __VA_ARGS__),                                                                                 \
    ROW(stem##_UNORM, stem##_TYPELESS, size, UNORM, __VA_ARGS__),                                                      \
    ROW(stem##_SNORM, stem##_TYPELESS, size, SNORM, __VA_ARGS__)
#define FAMILY_16(stem, size, ...)                                                                                     \
    FAMILY_8(stem, size, __VA_ARGS__), ROW(stem##_FLOAT, stem##_TYPELESS, size, FLOAT, __VA_ARGS__)
#define FAMILY_32(stem, size, ...)                                                                                     \
    INTEGERS(stem, size, __VA_ARGS__), ROW(stem##_FLOAT, stem##_TYPELESS, size, FLOAT, __VA_ARGS__)
#define COLORS(stem, size, ...)                                                                                        \
    ROW(stem##_TYPELESS, stem##_TYPELESS, size, TYPELESS, __VA_ARGS__),                                                \
    ROW(stem##_UNORM, stem##_TYPELESS, size, UNORM, __VA_ARGS__),                                                      \
    ROW(stem##_UNORM_SRGB, stem##_TYPELESS, size, SRGB, __VA_ARGS__)

/* The channels of a format whose blocks hold several texels are those of a decoded texel. */
#define BLOCK(...) .block_width = 4, .block_height = 4, .compressed = true, .channels = {__VA_ARGS__}
#define BLOCK_RGBA BLOCK({0, 8}, {8, 8}, {16, 8}, {24, 8})
#define BLOCK_HDR BLOCK({0, 16}, {16, 16}, {32, 16})
#define PLANES(stem, size, ...)                                                                                        \
    ROW(stem##_TYPELESS, stem##_TYPELESS, size, TYPELESS, __VA_ARGS__),                                                \
    ROW(stem##_UNORM, stem##_TYPELESS, size, UNORM, __VA_ARGS__),                                                      \
    ROW(stem##_SNORM, stem##_TYPELESS, size, SNORM, __VA_ARGS__)
#define PAIR .block_width = 2, .block_height = 1, .channels = {{0, 8}, {8, 8}, {16, 8}}

static const FormatInfo formats[FORMAT_COUNT] = {
    [FORMAT_UNKNOWN] = {.block_width = 1, .block_height = 1},
    FAMILY_32(R32G32B32A32, 16, RGBA(32)),
    FAMILY_32(R32G32B32, 12, RGB(32)),
    FAMILY_32(R32G32, 8, RG(32)),
    FAMILY_32(R32, 4, R(32)),
    FAMILY_16(R16G16B16A16, 8, RGBA(16)),
    FAMILY_16(R16G16, 4, RG(16)),
    FAMILY_16(R16, 2, R(16)),
    FAMILY_8(R8G8B8A8, 4, RGBA(8)),
    FAMILY_8(R8G8, 2, RG(8)),
    FAMILY_8(R8, 1, R(8)),
    ROW(R8G8B8A8_UNORM_SRGB, R8G8B8A8_TYPELESS, 4, SRGB, RGBA(8)),
    COLORS(B8G8R8A8, 4, BGRA8),
    COLORS(B8G8R8X8, 4, BGRX8),
    ROW(A8_UNORM, A8_UNORM, 1, UNORM, TEXEL([3] = {0, 8})),

    ROW(R10G10B10A2_TYPELESS, R10G10B10A2_TYPELESS, 4, TYPELESS, RGB10A2),
    ROW(R10G10B10A2_UNORM, R10G10B10A2_TYPELESS, 4, UNORM, RGB10A2),
    ROW(R10G10B10A2_UINT, R10G10B10A2_TYPELESS, 4, UINT, RGB10A2),
    ROW(R10G10B10_XR_BIAS_A2_UNORM, R10G10B10A2_TYPELESS, 4, UNORM, RGB10A2),
    ROW(R11G11B10_FLOAT, R11G11B10_FLOAT, 4, FLOAT, TEXEL({0, 11}, {11, 11}, {22, 10})),
    ROW(R9G9B9E5_SHAREDEXP, R9G9B9E5_SHAREDEXP, 4, FLOAT, RGB(9)),
    ROW(B5G6R5_UNORM, B5G6R5_UNORM, 2, UNORM, TEXEL({11, 5}, {5, 6}, {0, 5})),
    ROW(B5G5R5A1_UNORM, B5G5R5A1_UNORM, 2, UNORM, TEXEL({10, 5}, {5, 5}, {0, 5}, {15, 1})),
    ROW(B4G4R4A4_UNORM, B4G4R4A4_UNORM, 2, UNORM, TEXEL({8, 4}, {4, 4}, {0, 4}, {12, 4})),

    ROW(D16_UNORM, R16_TYPELESS, 2, UNORM, R(16), .depth = true),
    ROW(D32_FLOAT, R32_TYPELESS, 4, FLOAT, R(32), .depth = true),
    ROW(R24G8_TYPELESS, R24G8_TYPELESS, 4, TYPELESS, TEXEL({0, 24}, {24, 8})),
    ROW(D24_UNORM_S8_UINT, R24G8_TYPELESS, 4, UNORM, TEXEL({0, 24}, {24, 8}), .depth = true, .stencil = true),
    ROW(R24_UNORM_X8_TYPELESS, R24G8_TYPELESS, 4, UNORM, R(24)),
    ROW(X24_TYPELESS_G8_UINT, R24G8_TYPELESS, 4, UINT, TEXEL([1] = {24, 8})),
    ROW(R32G8X24_TYPELESS, R32G8X24_TYPELESS, 8, TYPELESS, TEXEL({0, 32}, {32, 8})),
    ROW(D32_FLOAT_S8X24_UINT, R32G8X24_TYPELESS, 8, FLOAT, TEXEL({0, 32}, {32, 8}), .depth = true, .stencil = true),
    ROW(R32_FLOAT_X8X24_TYPELESS, R32G8X24_TYPELESS, 8, FLOAT, R(32)),
    ROW(X32_TYPELESS_G8X24_UINT, R32G8X24_TYPELESS, 8, UINT, TEXEL([1] = {32, 8})),

    ROW(R8G8_B8G8_UNORM, R8G8_B8G8_UNORM, 4, UNORM, PAIR),
    ROW(G8R8_G8B8_UNORM, G8R8_G8B8_UNORM, 4, UNORM, PAIR),
    COLORS(BC1, 8, BLOCK_RGBA),
    COLORS(BC2, 16, BLOCK_RGBA),
    COLORS(BC3, 16, BLOCK_RGBA),
    PLANES(BC4, 8, BLOCK({0, 16})),
    PLANES(BC5, 16, BLOCK({0, 16}, {16, 16})),
    ROW(BC6H_TYPELESS, BC6H_TYPELESS, 16, TYPELESS, BLOCK_HDR),
    ROW(BC6H_UF16, BC6H_TYPELESS, 16, FLOAT, BLOCK_HDR),
    ROW(BC6H_SF16, BC6H_TYPELESS, 16, FLOAT, BLOCK_HDR),
    COLORS(BC7, 16, BLOCK_RGBA),
};
/* clang-format on */

const FormatInfo *format_info(unsigned format) {
    return &formats[format < FORMAT_COUNT && formats[format].name ? format : FORMAT_UNKNOWN];
}
