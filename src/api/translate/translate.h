/* What Direct3D 11 and 12 check and translate alike. The descriptions are Direct3D 11's, whose layouts and numbers 12
 * kept. A function that gives a string gives NULL, or what is wrong. */
#ifndef WEFT_API_TRANSLATE_TRANSLATE_H
#define WEFT_API_TRANSLATE_TRANSLATE_H

#include "base/util.h"
#include "device/device.h"

#include <d3d11_4.h>

typedef struct {
    Device *backend;
    D3D_FEATURE_LEVEL level;
} Abilities;

uint32_t translate_format_usage(Abilities device, DXGI_FORMAT format); /* of a typeless format, its whole family's */
UINT translate_format_support(Abilities device, DXGI_FORMAT format);   /* D3D11_FORMAT_SUPPORT bits */
UINT translate_format_support2(Abilities device, DXGI_FORMAT format);
UINT translate_quality_levels(Abilities device, DXGI_FORMAT format, UINT samples);

/* A normal description is cleared of what has no effect. */
typedef union {
    D3D11_SAMPLER_DESC sampler;
    D3D11_RASTERIZER_DESC2 raster;
    D3D11_DEPTH_STENCIL_DESC depth;
    D3D11_BLEND_DESC1 blend;
} StateDesc;

const char *translate_normalize_sampler(const void *given, D3D_FEATURE_LEVEL level, StateDesc *result);
const char *translate_normalize_raster(const void *given, D3D_FEATURE_LEVEL level, StateDesc *result);
const char *translate_normalize_depth(const void *source, D3D_FEATURE_LEVEL level, StateDesc *result);
const char *translate_normalize_blend(const void *source, D3D_FEATURE_LEVEL level, StateDesc *result);
DeviceSamplerDesc translate_sampler(const D3D11_SAMPLER_DESC *desc);
DeviceRasterState translate_raster(const D3D11_RASTERIZER_DESC2 *desc);
DeviceDepthState translate_depth(const D3D11_DEPTH_STENCIL_DESC *desc);
DeviceTargetState translate_blend(const D3D11_RENDER_TARGET_BLEND_DESC1 *desc);

bool translate_same_semantic(const char *a, const char *b);
/* Fills in the attribute of each input register, and raises `buffer_count` to cover them. */
const char *translate_elements(Abilities device, const D3D11_INPUT_ELEMENT_DESC *elements, UINT count,
                               const IrSignature *inputs, DeviceAttribute *registers, uint32_t *buffer_count);

typedef struct {
    const D3D11_SO_DECLARATION_ENTRY *entries;
    const UINT *strides;
    UINT entry_count, stride_count, rasterized_stream;
} StreamDeclaration;

/* Each entry gives one in `entries`. */
const char *translate_streams(const StreamDeclaration *declaration, const IrSignature *signature,
                              D3D_FEATURE_LEVEL level, DeviceStreamEntry *entries, DeviceStreamOutput *output);

/* The bits of the texel that a clear writes. Those that give a bool fail only if memory runs out. */
bool translate_clear_color(Format format, const float color[4], uint32_t texel[4]);
void translate_clear_bits(Format format, const uint32_t values[4], uint32_t texel[4]); /* no format is R32_UINT */
/* `flags` are D3D11_CLEAR_FLAGs, of planes that the format has. */
bool translate_clear_depth(Format format, UINT flags, float depth, uint8_t stencil, uint32_t texel[4],
                           uint32_t mask[4]);

#endif
