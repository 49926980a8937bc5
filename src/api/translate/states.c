/* Checks sampler, rasterizer, depth-stencil and blend descriptions, and turns them into the back end's state. */
#include "api/translate/translate.h"

#include <math.h>

static bool within(UINT value, UINT low, UINT high) { return value >= low && value <= high; }
static bool is_comparison(UINT value) { return within(value, D3D11_COMPARISON_NEVER, D3D11_COMPARISON_ALWAYS); }

const char *translate_normalize_sampler(const void *given, D3D_FEATURE_LEVEL level, StateDesc *result) {
    D3D11_SAMPLER_DESC *desc = memcpy(&result->sampler, given, sizeof *desc);
    const UINT modes[] = {desc->AddressU, desc->AddressV, desc->AddressW};
    UINT filter = desc->Filter & ~(UINT)D3D11_FILTER_COMPARISON_MIN_MAG_MIP_POINT;
    bool border = false;
    if (filter != D3D11_FILTER_ANISOTROPIC && filter & ~(UINT)D3D11_FILTER_MIN_MAG_MIP_LINEAR)
        return "the filter is unknown or not supported";
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (!within(modes[i], ADDRESS_WRAP, ADDRESS_MIRROR_ONCE)) return "an address mode is unknown";
        border |= modes[i] == D3D11_TEXTURE_ADDRESS_BORDER;
    }
    if (filter != D3D11_FILTER_ANISOTROPIC) desc->MaxAnisotropy = 0;
    if (filter == desc->Filter) desc->ComparisonFunc = D3D11_COMPARISON_NEVER;
    if (!border) memset(desc->BorderColor, 0, sizeof desc->BorderColor);
    if (desc->MaxAnisotropy > D3D11_MAX_MAXANISOTROPY) return "the anisotropy is above 16";
    if (!is_comparison(desc->ComparisonFunc)) return "the comparison is unknown";
    if (!(desc->MipLODBias >= -16.0f && desc->MipLODBias <= 15.99f)) return "the bias is not between -16 and 15.99";
    return isnan(desc->MinLOD) || isnan(desc->MaxLOD) ? "a limit on the level of detail is NaN" : NULL;
}

DeviceSamplerDesc translate_sampler(const D3D11_SAMPLER_DESC *desc) {
    DeviceSamplerDesc sampler = {
        .min_linear = desc->Filter & D3D11_FILTER_MIN_LINEAR_MAG_MIP_POINT,
        .mag_linear = desc->Filter & D3D11_FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT,
        .mip_linear = desc->Filter & D3D11_FILTER_MIN_MAG_POINT_MIP_LINEAR,
        .anisotropy = (uint8_t)desc->MaxAnisotropy,
        .address = {(uint8_t)desc->AddressU, (uint8_t)desc->AddressV, (uint8_t)desc->AddressW},
        .compare = desc->Filter & D3D11_FILTER_COMPARISON_MIN_MAG_MIP_POINT ? (uint8_t)desc->ComparisonFunc : 0,
        .bias = desc->MipLODBias,
        .min_lod = desc->MinLOD,
        .max_lod = desc->MaxLOD};
    memcpy(sampler.border, desc->BorderColor, sizeof sampler.border);
    return sampler;
}

const char *translate_normalize_raster(const void *given, D3D_FEATURE_LEVEL level, StateDesc *result) {
    D3D11_RASTERIZER_DESC2 *desc = memcpy(&result->raster, given, sizeof *desc);
    BOOL *const flags[] = {&desc->FrontCounterClockwise, &desc->DepthClipEnable, &desc->ScissorEnable,
                           &desc->MultisampleEnable, &desc->AntialiasedLineEnable};
    UINT forced = desc->ForcedSampleCount;
    for (size_t i = 0; i < COUNT_OF(flags); i++) *flags[i] = *flags[i] != FALSE;
    if (!within(desc->FillMode, D3D11_FILL_WIREFRAME, D3D11_FILL_SOLID) ||
        !within(desc->CullMode, CULL_NONE, CULL_BACK))
        return "the fill mode or cull mode is unknown";
    if (forced > 16 || forced & (forced - 1) || (forced && level < D3D_FEATURE_LEVEL_11_0))
        return "a forced sample count is 1, 2, 4, 8 or 16, from feature level 11_0";
    return desc->ConservativeRaster ? "conservative rasterization is not supported" : NULL;
}

DeviceRasterState translate_raster(const D3D11_RASTERIZER_DESC2 *desc) {
    return (DeviceRasterState){.cull = (uint8_t)desc->CullMode,
                               .wireframe = desc->FillMode == D3D11_FILL_WIREFRAME,
                               .front_counter_clockwise = desc->FrontCounterClockwise,
                               .depth_clip = desc->DepthClipEnable,
                               .quad_lines = desc->MultisampleEnable,
                               .antialiased_lines = desc->AntialiasedLineEnable,
                               .forced_samples = (uint8_t)desc->ForcedSampleCount,
                               .depth_bias = desc->DepthBias,
                               .depth_bias_clamp = desc->DepthBiasClamp,
                               .slope_scaled_depth_bias = desc->SlopeScaledDepthBias};
}

static bool is_stencil_face(const D3D11_DEPTH_STENCILOP_DESC *face) {
    return within(face->StencilFailOp, STENCIL_KEEP, STENCIL_DECREMENT) &&
           within(face->StencilDepthFailOp, STENCIL_KEEP, STENCIL_DECREMENT) &&
           within(face->StencilPassOp, STENCIL_KEEP, STENCIL_DECREMENT) && is_comparison(face->StencilFunc);
}

const char *translate_normalize_depth(const void *source, D3D_FEATURE_LEVEL level, StateDesc *result) {
    static const D3D11_DEPTH_STENCILOP_DESC keep = {D3D11_STENCIL_OP_KEEP, D3D11_STENCIL_OP_KEEP, D3D11_STENCIL_OP_KEEP,
                                                    D3D11_COMPARISON_ALWAYS};
    const D3D11_DEPTH_STENCIL_DESC *given = source;
    D3D11_DEPTH_STENCIL_DESC *desc = &result->depth;
    bool depth = given->DepthEnable, stencil = given->StencilEnable;
    desc->DepthEnable = depth;
    desc->DepthWriteMask = depth ? given->DepthWriteMask : D3D11_DEPTH_WRITE_MASK_ALL;
    desc->DepthFunc = depth ? given->DepthFunc : D3D11_COMPARISON_LESS;
    desc->StencilEnable = stencil;
    desc->StencilReadMask = stencil ? given->StencilReadMask : UINT8_MAX;
    desc->StencilWriteMask = stencil ? given->StencilWriteMask : UINT8_MAX;
    desc->FrontFace = stencil ? given->FrontFace : keep;
    desc->BackFace = stencil ? given->BackFace : keep;
    bool known = (UINT)desc->DepthWriteMask <= D3D11_DEPTH_WRITE_MASK_ALL && is_comparison(desc->DepthFunc) &&
                 is_stencil_face(&desc->FrontFace) && is_stencil_face(&desc->BackFace);
    return known ? NULL : "a mask, comparison or stencil operation is unknown";
}

static DeviceStencilFace translate_face(const D3D11_DEPTH_STENCILOP_DESC *face) {
    return (DeviceStencilFace){(uint8_t)face->StencilFailOp, (uint8_t)face->StencilDepthFailOp,
                               (uint8_t)face->StencilPassOp, (uint8_t)face->StencilFunc};
}

DeviceDepthState translate_depth(const D3D11_DEPTH_STENCIL_DESC *desc) {
    return (DeviceDepthState){.depth_test = desc->DepthEnable,
                              .depth_write = desc->DepthWriteMask,
                              .stencil_test = desc->StencilEnable,
                              .depth_compare = (uint8_t)desc->DepthFunc,
                              .stencil_read_mask = desc->StencilReadMask,
                              .stencil_write_mask = desc->StencilWriteMask,
                              .front = translate_face(&desc->FrontFace),
                              .back = translate_face(&desc->BackFace)};
}

static bool is_factor(UINT factor, bool alpha) {
    enum {
        COLORS = 1 << BLEND_SOURCE_COLOR | 1 << BLEND_INVERSE_SOURCE_COLOR | 1 << BLEND_TARGET_COLOR |
                 1 << BLEND_INVERSE_TARGET_COLOR | 1 << BLEND_SECOND_COLOR | 1 << BLEND_INVERSE_SECOND_COLOR
    };
    return (within(factor, BLEND_ZERO, BLEND_SOURCE_ALPHA_SATURATED) ||
            within(factor, BLEND_CONSTANT, BLEND_INVERSE_SECOND_ALPHA)) &&
           !(alpha && COLORS >> factor & 1);
}

static const char *normalize_target(const D3D11_RENDER_TARGET_BLEND_DESC1 *given,
                                    D3D11_RENDER_TARGET_BLEND_DESC1 *desc) {
    bool blend = given->BlendEnable, logic = given->LogicOpEnable;
    desc->BlendEnable = blend;
    desc->LogicOpEnable = logic;
    desc->SrcBlend = blend ? given->SrcBlend : D3D11_BLEND_ONE;
    desc->DestBlend = blend ? given->DestBlend : D3D11_BLEND_ZERO;
    desc->BlendOp = blend ? given->BlendOp : D3D11_BLEND_OP_ADD;
    desc->SrcBlendAlpha = blend ? given->SrcBlendAlpha : D3D11_BLEND_ONE;
    desc->DestBlendAlpha = blend ? given->DestBlendAlpha : D3D11_BLEND_ZERO;
    desc->BlendOpAlpha = blend ? given->BlendOpAlpha : D3D11_BLEND_OP_ADD;
    desc->LogicOp = logic ? given->LogicOp : D3D11_LOGIC_OP_NOOP;
    desc->RenderTargetWriteMask = given->RenderTargetWriteMask;
    if (blend && logic) return "a target has both blending and a logic operation";
    bool known = is_factor(desc->SrcBlend, false) && is_factor(desc->DestBlend, false) &&
                 is_factor(desc->SrcBlendAlpha, true) && is_factor(desc->DestBlendAlpha, true) &&
                 within(desc->BlendOp, BLEND_ADD, BLEND_MAX) && within(desc->BlendOpAlpha, BLEND_ADD, BLEND_MAX) &&
                 (UINT)desc->LogicOp <= D3D11_LOGIC_OP_OR_INVERTED &&
                 desc->RenderTargetWriteMask <= D3D11_COLOR_WRITE_ENABLE_ALL;
    return known ? NULL : "a factor, operation or write mask is unknown, or a color factor is used for alpha";
}

const char *translate_normalize_blend(const void *source, D3D_FEATURE_LEVEL level, StateDesc *result) {
    const D3D11_BLEND_DESC1 *given = source;
    D3D11_BLEND_DESC1 *desc = &result->blend;
    desc->AlphaToCoverageEnable = given->AlphaToCoverageEnable != FALSE;
    desc->IndependentBlendEnable = given->IndependentBlendEnable != FALSE;
    for (unsigned i = 0; i < DEVICE_MAX_TARGETS; i++) {
        D3D11_RENDER_TARGET_BLEND_DESC1 *target = &desc->RenderTarget[i];
        const char *problem = normalize_target(&given->RenderTarget[desc->IndependentBlendEnable ? i : 0], target);
        if (problem) return problem;
        if (target->LogicOpEnable && (desc->IndependentBlendEnable || level < D3D_FEATURE_LEVEL_10_0))
            return "a logic operation applies to all targets alike, from feature level 10_0";
    }
    return NULL;
}

DeviceTargetState translate_blend(const D3D11_RENDER_TARGET_BLEND_DESC1 *desc) {
    /* Each operation applied to a source of 0b1100 and a target of 0b1010, in D3D11_LOGIC_OP's order. */
    static const uint8_t logic_tables[] = {0x0, 0xf, 0xc, 0x3, 0xa, 0x5, 0x8, 0x7,
                                           0xe, 0x1, 0x6, 0x9, 0x4, 0x2, 0xd, 0xb};
    return (DeviceTargetState){
        .write_mask = desc->RenderTargetWriteMask,
        .blend = desc->BlendEnable,
        .logic = desc->LogicOpEnable,
        .logic_table = desc->LogicOpEnable ? logic_tables[desc->LogicOp] : 0,
        .color = {(uint8_t)desc->SrcBlend, (uint8_t)desc->DestBlend, (uint8_t)desc->BlendOp},
        .alpha = {(uint8_t)desc->SrcBlendAlpha, (uint8_t)desc->DestBlendAlpha, (uint8_t)desc->BlendOpAlpha}};
}
