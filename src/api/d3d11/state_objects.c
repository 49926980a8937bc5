/* Sampler, rasterizer, depth-stencil and blend states. A description is first cleared of what has no effect, and then
 * looked up, because Direct3D gives the same object for the same state. */
#include "api/d3d11/objects.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static ImplicitObject *make_sampler(ImplicitQueue *queue, StateObject *state) {
    DeviceSamplerDesc sampler = translate_sampler(&state->desc.sampler);
    state->sampler = implicit_sampler_create(queue, &sampler);
    return (ImplicitObject *)state->sampler;
}

static ImplicitObject *make_raster(ImplicitQueue *queue, StateObject *state) {
    state->raster.scissor = state->desc.raster.ScissorEnable;
    state->raster.state = translate_raster(&state->desc.raster);
    implicit_object_init(queue, &state->raster.object, state);
    return &state->raster.object;
}

static ImplicitObject *make_depth(ImplicitQueue *queue, StateObject *state) {
    state->depth.state = translate_depth(&state->desc.depth);
    implicit_object_init(queue, &state->depth.object, state);
    return &state->depth.object;
}

static ImplicitObject *make_blend(ImplicitQueue *queue, StateObject *state) {
    for (unsigned i = 0; i < DEVICE_MAX_TARGETS; i++)
        state->blend.targets[i] = translate_blend(&state->desc.blend.RenderTarget[i]);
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
    [STATE_SAMPLER] = {"CreateSamplerState", translate_normalize_sampler, make_sampler,
                       STATE_CLASS(sampler_vtable, &IID_ID3D11SamplerState)},
    [STATE_RASTER] = {"CreateRasterizerState", translate_normalize_raster, make_raster,
                      STATE_CLASS(raster_vtable, &IID_ID3D11RasterizerState, &IID_ID3D11RasterizerState1,
                                  &IID_ID3D11RasterizerState2)},
    [STATE_DEPTH] = {"CreateDepthStencilState", translate_normalize_depth, make_depth,
                     STATE_CLASS(depth_vtable, &IID_ID3D11DepthStencilState)},
    [STATE_BLEND] = {"CreateBlendState", translate_normalize_blend, make_blend,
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
