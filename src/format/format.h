/* The one table of formats. */
#ifndef WEFT_FORMAT_FORMAT_H
#define WEFT_FORMAT_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

/* These have DXGI_FORMAT's numbers. */
typedef enum {
    FORMAT_UNKNOWN,
    FORMAT_R32G32B32A32_TYPELESS,
    FORMAT_R32G32B32A32_FLOAT,
    FORMAT_R32G32B32A32_UINT,
    FORMAT_R32G32B32A32_SINT,
    FORMAT_R32G32B32_TYPELESS,
    FORMAT_R32G32B32_FLOAT,
    FORMAT_R32G32B32_UINT,
    FORMAT_R32G32B32_SINT,
    FORMAT_R16G16B16A16_TYPELESS,
    FORMAT_R16G16B16A16_FLOAT,
    FORMAT_R16G16B16A16_UNORM,
    FORMAT_R16G16B16A16_UINT,
    FORMAT_R16G16B16A16_SNORM,
    FORMAT_R16G16B16A16_SINT,
    FORMAT_R32G32_TYPELESS,
    FORMAT_R32G32_FLOAT,
    FORMAT_R32G32_UINT,
    FORMAT_R32G32_SINT,
    FORMAT_R32G8X24_TYPELESS,
    FORMAT_D32_FLOAT_S8X24_UINT,
    FORMAT_R32_FLOAT_X8X24_TYPELESS,
    FORMAT_X32_TYPELESS_G8X24_UINT,
    FORMAT_R10G10B10A2_TYPELESS,
    FORMAT_R10G10B10A2_UNORM,
    FORMAT_R10G10B10A2_UINT,
    FORMAT_R11G11B10_FLOAT,
    FORMAT_R8G8B8A8_TYPELESS,
    FORMAT_R8G8B8A8_UNORM,
    FORMAT_R8G8B8A8_UNORM_SRGB,
    FORMAT_R8G8B8A8_UINT,
    FORMAT_R8G8B8A8_SNORM,
    FORMAT_R8G8B8A8_SINT,
    FORMAT_R16G16_TYPELESS,
    FORMAT_R16G16_FLOAT,
    FORMAT_R16G16_UNORM,
    FORMAT_R16G16_UINT,
    FORMAT_R16G16_SNORM,
    FORMAT_R16G16_SINT,
    FORMAT_R32_TYPELESS,
    FORMAT_D32_FLOAT,
    FORMAT_R32_FLOAT,
    FORMAT_R32_UINT,
    FORMAT_R32_SINT,
    FORMAT_R24G8_TYPELESS,
    FORMAT_D24_UNORM_S8_UINT,
    FORMAT_R24_UNORM_X8_TYPELESS,
    FORMAT_X24_TYPELESS_G8_UINT,
    FORMAT_R8G8_TYPELESS,
    FORMAT_R8G8_UNORM,
    FORMAT_R8G8_UINT,
    FORMAT_R8G8_SNORM,
    FORMAT_R8G8_SINT,
    FORMAT_R16_TYPELESS,
    FORMAT_R16_FLOAT,
    FORMAT_D16_UNORM,
    FORMAT_R16_UNORM,
    FORMAT_R16_UINT,
    FORMAT_R16_SNORM,
    FORMAT_R16_SINT,
    FORMAT_R8_TYPELESS,
    FORMAT_R8_UNORM,
    FORMAT_R8_UINT,
    FORMAT_R8_SNORM,
    FORMAT_R8_SINT,
    FORMAT_A8_UNORM,
    FORMAT_R1_UNORM,
    FORMAT_R9G9B9E5_SHAREDEXP,
    FORMAT_R8G8_B8G8_UNORM,
    FORMAT_G8R8_G8B8_UNORM,
    FORMAT_BC1_TYPELESS,
    FORMAT_BC1_UNORM,
    FORMAT_BC1_UNORM_SRGB,
    FORMAT_BC2_TYPELESS,
    FORMAT_BC2_UNORM,
    FORMAT_BC2_UNORM_SRGB,
    FORMAT_BC3_TYPELESS,
    FORMAT_BC3_UNORM,
    FORMAT_BC3_UNORM_SRGB,
    FORMAT_BC4_TYPELESS,
    FORMAT_BC4_UNORM,
    FORMAT_BC4_SNORM,
    FORMAT_BC5_TYPELESS,
    FORMAT_BC5_UNORM,
    FORMAT_BC5_SNORM,
    FORMAT_B5G6R5_UNORM,
    FORMAT_B5G5R5A1_UNORM,
    FORMAT_B8G8R8A8_UNORM,
    FORMAT_B8G8R8X8_UNORM,
    FORMAT_R10G10B10_XR_BIAS_A2_UNORM,
    FORMAT_B8G8R8A8_TYPELESS,
    FORMAT_B8G8R8A8_UNORM_SRGB,
    FORMAT_B8G8R8X8_TYPELESS,
    FORMAT_B8G8R8X8_UNORM_SRGB,
    FORMAT_BC6H_TYPELESS,
    FORMAT_BC6H_UF16,
    FORMAT_BC6H_SF16,
    FORMAT_BC7_TYPELESS,
    FORMAT_BC7_UNORM,
    FORMAT_BC7_UNORM_SRGB,
    FORMAT_B4G4R4A4_UNORM = 115,
    FORMAT_COUNT
} Format;

typedef enum {
    NUMBER_TYPELESS,
    NUMBER_UNORM,
    NUMBER_SNORM,
    NUMBER_UINT,
    NUMBER_SINT,
    NUMBER_FLOAT,
    NUMBER_SRGB
} NumberKind;

/* A channel's place in a texel that is read as little-endian words. It has no bits if the format lacks it. */
typedef struct {
    uint8_t shift, bits;
} FormatChannel;

typedef struct {
    const char *name; /* NULL for a format that Weft does not know */
    uint8_t family;   /* the typeless format that it can be cast within, or itself */
    uint8_t bytes;    /* of a block */
    uint8_t block_width, block_height;
    uint8_t number; /* NumberKind; of a depth format, its depth's */
    bool compressed, depth, stencil;
    FormatChannel channels[4]; /* red, green, blue and alpha; or depth and stencil */
} FormatInfo;

/* Takes any number: one that is no format gives FORMAT_UNKNOWN's row. */
const FormatInfo *format_info(unsigned format);

static inline bool format_is_integer(const FormatInfo *info) {
    return info->number == NUMBER_UINT || info->number == NUMBER_SINT;
}

/* Whether every channel is a byte of UNORM or sRGB. */
static inline bool format_has_byte_colors(const FormatInfo *info) {
    return (info->number == NUMBER_UNORM || info->number == NUMBER_SRGB) &&
           (info->channels[0].bits == 8 || info->channels[3].bits == 8);
}

#endif
