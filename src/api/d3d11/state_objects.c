/* Sampler, rasterizer, depth-stencil and blend states. A description is first cleared of what has no effect, and then
 * looked up, because Direct3D gives the same object for the same state. */
#include "api/d3d11/objects.h"

#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef union StateDesc StateDesc;

static bool within(UINT value, UINT low, UINT high) { return value >= low && value <= high; }
static bool is_comparison(UINT value) { return within(value, D3D11_COMPARISON_NEVER, D3D11_COMPARISON_ALWAYS); }

static const char *normalize_sampler(const void *given, D3D_FEATURE_LEVEL level, StateDesc *result) {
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

static ImplicitObject *translate_sampler(ImplicitQueue *queue, StateObject *state) {
    const D3D11_SAMPLER_DESC *desc = &state->desc.sampler;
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
    state->sampler = implicit_sampler_create(queue, &sampler);
    return (ImplicitObject *)state->sampler;
}

static const char *normalize_raster(const void *given, D3D_FEATURE_LEVEL level, StateDesc *result) {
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

static ImplicitObject *translate_raster(ImplicitQueue *queue, StateObject *state) {
    const D3D11_RASTERIZER_DESC2 *desc = &state->desc.raster;
    state->raster.scissor = desc->ScissorEnable;
    state->raster.state = (DeviceRasterState){.cull = (uint8_t)desc->CullMode,
                                              .wireframe = desc->FillMode == D3D11_FILL_WIREFRAME,
                                              .front_counter_clockwise = desc->FrontCounterClockwise,
                                              .depth_clip = desc->DepthClipEnable,
                                              .quad_lines = desc->MultisampleEnable,
                                              .antialiased_lines = desc->AntialiasedLineEnable,
                                              .forced_samples = (uint8_t)desc->ForcedSampleCount,
                                              .depth_bias = desc->DepthBias,
                                              .depth_bias_clamp = desc->DepthBiasClamp,
                                              .slope_scaled_depth_bias = desc->SlopeScaledDepthBias};
    implicit_object_init(queue, &state->raster.object, state);
    return &state->raster.object;
}

static bool is_stencil_face(const D3D11_DEPTH_STENCILOP_DESC *face) {
    return within(face->StencilFailOp, STENCIL_KEEP, STENCIL_DECREMENT) &&
           within(face->StencilDepthFailOp, STENCIL_KEEP, STENCIL_DECREMENT) &&
           within(face->StencilPassOp, STENCIL_KEEP, STENCIL_DECREMENT) && is_comparison(face->StencilFunc);
}

static const char *normalize_depth(const void *source, D3D_FEATURE_LEVEL level, StateDesc *result) {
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

static ImplicitObject *translate_depth(ImplicitQueue *queue, StateObject *state) {
    const D3D11_DEPTH_STENCIL_DESC *desc = &state->desc.depth;
    state->depth.state = (DeviceDepthState){.depth_test = desc->DepthEnable,
                                            .depth_write = desc->DepthWriteMask,
                                            .stencil_test = desc->StencilEnable,
                                            .depth_compare = (uint8_t)desc->DepthFunc,
                                            .stencil_read_mask = desc->StencilReadMask,
                                            .stencil_write_mask = desc->StencilWriteMask,
                                            .front = translate_face(&desc->FrontFace),
                                            .back = translate_face(&desc->BackFace)};
    implicit_object_init(queue, &state->depth.object, state);
    return &state->depth.object;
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

static const char *normalize_blend(const void *source, D3D_FEATURE_LEVEL level, StateDesc *result) {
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

static ImplicitObject *translate_blend(ImplicitQueue *queue, StateObject *state) {
    /* Each operation applied to a source of 0b1100 and a target of 0b1010, in D3D11_LOGIC_OP's order. */
    static const uint8_t logic_tables[] = {0x0, 0xf, 0xc, 0x3, 0xa, 0x5, 0x8, 0x7,
                                           0xe, 0x1, 0x6, 0x9, 0x4, 0x2, 0xd, 0xb};
    for (unsigned i = 0; i < DEVICE_MAX_TARGETS; i++) {
        const D3D11_RENDER_TARGET_BLEND_DESC1 *desc = &state->desc.blend.RenderTarget[i];
        state->blend.targets[i] = (DeviceTargetState){
            .write_mask = desc->RenderTargetWriteMask,
            .blend = desc->BlendEnable,
            .logic = desc->LogicOpEnable,
            .logic_table = desc->LogicOpEnable ? logic_tables[desc->LogicOp] : 0,
            .color = {(uint8_t)desc->SrcBlend, (uint8_t)desc->DestBlend, (uint8_t)desc->BlendOp},
            .alpha = {(uint8_t)desc->SrcBlendAlpha, (uint8_t)desc->DestBlendAlpha, (uint8_t)desc->BlendOpAlpha}};
    }
    state->blend.alpha_to_coverage = state->desc.blend.AlphaToCoverageEnable;
    implicit_object_init(queue, &state->blend.object, state);
    return &state->blend.object;
}

/* A rasterizer's older descriptions are the start of its newest. */
#define DESC_GETTER(name, type)                                                                                        \
    static void STDMETHODCALLTYPE name(void *self, void *desc) {                                                       \
        if (desc) memcpy(desc, &((StateObject *)self)->desc, sizeof(type));                                            \
    }
DESC_GETTER(get_sampler_desc, D3D11_SAMPLER_DESC)
DESC_GETTER(get_raster_desc, D3D11_RASTERIZER_DESC)
DESC_GETTER(get_raster_desc1, D3D11_RASTERIZER_DESC1)
DESC_GETTER(get_raster_desc2, D3D11_RASTERIZER_DESC2)
DESC_GETTER(get_depth_desc, D3D11_DEPTH_STENCIL_DESC)
DESC_GETTER(get_blend_desc1, D3D11_BLEND_DESC1)

static void STDMETHODCALLTYPE get_blend_desc(ID3D11BlendState1 *self, D3D11_BLEND_DESC *result) {
    const D3D11_BLEND_DESC1 *desc = &((StateObject *)self)->desc.blend;
    if (!result) return;
    result->AlphaToCoverageEnable = desc->AlphaToCoverageEnable;
    result->IndependentBlendEnable = desc->IndependentBlendEnable;
    for (unsigned i = 0; i < DEVICE_MAX_TARGETS; i++) {
        const D3D11_RENDER_TARGET_BLEND_DESC1 *t = &desc->RenderTarget[i];
        result->RenderTarget[i] = (D3D11_RENDER_TARGET_BLEND_DESC){
            t->BlendEnable,   t->SrcBlend,       t->DestBlend,    t->BlendOp,
            t->SrcBlendAlpha, t->DestBlendAlpha, t->BlendOpAlpha, t->RenderTargetWriteMask};
    }
}

static void destroy(ComObject *object) {
    StateObject *state = (StateObject *)object;
    Device11 *device = d3d11_device_of(object);
    StateTable *table = &device->states[state->kind];
    mutex_lock(&device->mutex);
    StateObject **link = &table->buckets[state->bucket];
    while (*link != state) link = &(*link)->next;
    *link = state->next;
    table->count--;
    mutex_unlock(&device->mutex);
    if (state->kind == STATE_SAMPLER && state->sampler) implicit_retire(&device->queue, &state->sampler->object);
}

static const ID3D11SamplerStateVtbl sampler_vtable = {COM_DEVICE_CHILD_METHODS,
                                                      .GetDesc = COM_SHARED(get_sampler_desc)};
static const ID3D11RasterizerState2Vtbl raster_vtable = {
    COM_DEVICE_CHILD_METHODS, .GetDesc = COM_SHARED(get_raster_desc), .GetDesc1 = COM_SHARED(get_raster_desc1),
    .GetDesc2 = COM_SHARED(get_raster_desc2)};
static const ID3D11DepthStencilStateVtbl depth_vtable = {COM_DEVICE_CHILD_METHODS,
                                                         .GetDesc = COM_SHARED(get_depth_desc)};
static const ID3D11BlendState1Vtbl blend_vtable = {COM_DEVICE_CHILD_METHODS, .GetDesc = get_blend_desc,
                                                   .GetDesc1 = COM_SHARED(get_blend_desc1)};

#define STATE_CLASS(vtable, ...)                                                                                       \
    { &(vtable), COM_IIDS(&IID_ID3D11DeviceChild, __VA_ARGS__), NULL, destroy }
static const struct {
    const char *call;
    const char *(*normalize)(const void *given, D3D_FEATURE_LEVEL level, StateDesc *result);
    ImplicitObject *(*translate)(ImplicitQueue *queue, StateObject *state);
    ComClass class;
} kinds[STATE_KINDS] = {
    [STATE_SAMPLER] = {"CreateSamplerState", normalize_sampler, translate_sampler,
                       STATE_CLASS(sampler_vtable, &IID_ID3D11SamplerState)},
    [STATE_RASTER] = {"CreateRasterizerState", normalize_raster, translate_raster,
                      STATE_CLASS(raster_vtable, &IID_ID3D11RasterizerState, &IID_ID3D11RasterizerState1,
                                  &IID_ID3D11RasterizerState2)},
    [STATE_DEPTH] = {"CreateDepthStencilState", normalize_depth, translate_depth,
                     STATE_CLASS(depth_vtable, &IID_ID3D11DepthStencilState)},
    [STATE_BLEND] = {"CreateBlendState", normalize_blend, translate_blend,
                     STATE_CLASS(blend_vtable, &IID_ID3D11BlendState, &IID_ID3D11BlendState1)},
};

/* Under the device's lock. After a failure the caller releases what `result` holds. */
static HRESULT find_or_create(Device11 *device, StateKind kind, const StateDesc *desc, StateObject **result) {
    StateTable *table = &device->states[kind];
    uint32_t bucket = XXH3_64bits(desc, sizeof *desc) % STATE_BUCKETS;
    for (*result = table->buckets[bucket]; *result; *result = (*result)->next)
        if (!memcmp((const char *)&(*result)->desc, (const char *)desc, sizeof *desc) &&
            com_try_add_ref(&(*result)->object))
            return S_OK;
    if (table->count >= D3D11_REQ_SAMPLER_OBJECT_COUNT_PER_DEVICE) return D3D11_ERROR_TOO_MANY_UNIQUE_STATE_OBJECTS;
    StateObject *state = *result = com_create(&kinds[kind].class, sizeof *state, &device->object);
    if (!state) return E_OUTOFMEMORY;
    memcpy(&state->desc, desc, sizeof *desc);
    state->kind = kind;
    state->bucket = bucket;
    state->next = table->buckets[bucket];
    table->buckets[bucket] = state;
    table->count++;
    ImplicitObject *implicit = kinds[kind].translate(&device->queue, state);
    if (implicit) implicit->owner = state;
    /* No good description is all zeros, so nobody else will find it. */
    else
        memset(&state->desc, 0, sizeof state->desc);
    return implicit ? S_OK : E_OUTOFMEMORY;
}

static HRESULT create_state(ID3D11Device5 *self, StateKind kind, const void *given, void *result) {
    Device11 *device = d3d11_device(self);
    StateDesc desc;
    StateObject *state = NULL;
    memset(&desc, 0, sizeof desc);
    d3d11_clear_result(result);
    const char *problem = given ? kinds[kind].normalize(given, device->level, &desc) : "there is no description";
    if (problem) return d3d11_reject(device, kinds[kind].call, problem);
    if (!result) return S_FALSE;
    mutex_lock(&device->mutex);
    HRESULT status = find_or_create(device, kind, &desc, &state);
    mutex_unlock(&device->mutex);
    if (SUCCEEDED(status))
        *(void **)result = state;
    else if (state)
        com_release(state);
    return status;
}

HRESULT STDMETHODCALLTYPE d3d11_create_sampler_state(ID3D11Device5 *self, const D3D11_SAMPLER_DESC *desc,
                                                     ID3D11SamplerState **result) {
    return create_state(self, STATE_SAMPLER, desc, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_depth_state(ID3D11Device5 *self, const D3D11_DEPTH_STENCIL_DESC *desc,
                                                   ID3D11DepthStencilState **result) {
    return create_state(self, STATE_DEPTH, desc, result);
}

static HRESULT create_raster(ID3D11Device5 *self, const void *desc, size_t size, void *result) {
    D3D11_RASTERIZER_DESC2 wide = {0};
    return create_state(self, STATE_RASTER, desc ? memcpy(&wide, desc, size) : NULL, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_raster_state(ID3D11Device5 *self, const D3D11_RASTERIZER_DESC *desc,
                                                    ID3D11RasterizerState **result) {
    return create_raster(self, desc, sizeof *desc, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_raster_state1(ID3D11Device5 *self, const D3D11_RASTERIZER_DESC1 *desc,
                                                     ID3D11RasterizerState1 **result) {
    return create_raster(self, desc, sizeof *desc, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_raster_state2(ID3D11Device5 *self, const D3D11_RASTERIZER_DESC2 *desc,
                                                     ID3D11RasterizerState2 **result) {
    return create_raster(self, desc, sizeof *desc, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_blend_state1(ID3D11Device5 *self, const D3D11_BLEND_DESC1 *desc,
                                                    ID3D11BlendState1 **result) {
    return create_state(self, STATE_BLEND, desc, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_blend_state(ID3D11Device5 *self, const D3D11_BLEND_DESC *desc,
                                                   ID3D11BlendState **result) {
    if (!desc) return create_state(self, STATE_BLEND, NULL, result);
    D3D11_BLEND_DESC1 wide = {.AlphaToCoverageEnable = desc->AlphaToCoverageEnable,
                              .IndependentBlendEnable = desc->IndependentBlendEnable};
    for (unsigned i = 0; i < DEVICE_MAX_TARGETS; i++) {
        const D3D11_RENDER_TARGET_BLEND_DESC *t = &desc->RenderTarget[i];
        wide.RenderTarget[i] = (D3D11_RENDER_TARGET_BLEND_DESC1){t->BlendEnable,      FALSE,
                                                                 t->SrcBlend,         t->DestBlend,
                                                                 t->BlendOp,          t->SrcBlendAlpha,
                                                                 t->DestBlendAlpha,   t->BlendOpAlpha,
                                                                 D3D11_LOGIC_OP_NOOP, t->RenderTargetWriteMask};
    }
    return create_state(self, STATE_BLEND, &wide, result);
}
