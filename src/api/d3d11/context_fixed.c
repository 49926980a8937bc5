/* The slots of the input assembler and the rasterizer, the output merger's states, and the predicate. */
#include "api/d3d11/context.h"

#include <math.h>

_Static_assert(sizeof(ImplicitViewport) == sizeof(D3D11_VIEWPORT) && sizeof(DeviceRect) == sizeof(D3D11_RECT),
               "viewports and rectangles are copied as they are");

void STDMETHODCALLTYPE d3d11_set_layout(ID3D11DeviceContext4 *self, ID3D11InputLayout *layout) {
    ENTERED Context *context = d3d11_enter(self);
    d3d11_set_slot(context, &context->bindings->slots.layout, layout ? &((InputLayout *)layout)->implicit : NULL,
                   DIRTY_PIPELINE | DIRTY_INPUT);
}

void STDMETHODCALLTYPE d3d11_get_layout(ID3D11DeviceContext4 *self, ID3D11InputLayout **layout) {
    ENTERED Context *context = d3d11_enter(self);
    if (layout) *layout = d3d11_share_owner(context->bindings->slots.layout);
}

void d3d11_set_vertex_slot(Context *context, ImplicitVertexBuffer *slot, ImplicitVertexBuffer value) {
    const ImplicitResource *before = slot->buffer;
    if (value.buffer == before && value.offset == slot->offset && value.stride == slot->stride) return;
    if (value.buffer && value.buffer != before && d3d11_is_written(context, value.buffer, NULL)) value.buffer = NULL;
    *slot = value;
    d3d11_changed(context, slot, sizeof *slot, DIRTY_INPUT);
    if (value.buffer != before) d3d11_rebind(context, before, value.buffer);
}

void STDMETHODCALLTYPE d3d11_set_vertex_buffers(ID3D11DeviceContext4 *self, UINT first, UINT count,
                                                ID3D11Buffer *const *buffers, const UINT *strides,
                                                const UINT *offsets) {
    ENTERED Context *context = d3d11_enter(self);
    if (!buffers || !strides || !offsets || !d3d11_slots_exist(first, count, DEVICE_MAX_VERTEX_BUFFERS)) return;
    for (UINT i = 0; i < count; i++)
        d3d11_set_vertex_slot(
            context, &context->bindings->slots.vertices[first + i],
            (ImplicitVertexBuffer){d3d11_buffer_for(buffers[i], D3D11_BIND_VERTEX_BUFFER), offsets[i], strides[i]});
}

void STDMETHODCALLTYPE d3d11_get_vertex_buffers(ID3D11DeviceContext4 *self, UINT first, UINT count,
                                                ID3D11Buffer **buffers, UINT *strides, UINT *offsets) {
    ENTERED Context *context = d3d11_enter(self);
    for (UINT i = 0; i < count; i++) {
        ImplicitVertexBuffer slot = {0};
        if (d3d11_slots_exist(first, i + 1, DEVICE_MAX_VERTEX_BUFFERS))
            slot = context->bindings->slots.vertices[first + i];
        if (buffers) buffers[i] = d3d11_share_owner(slot.buffer);
        if (strides) strides[i] = slot.stride;
        if (offsets) offsets[i] = slot.offset;
    }
}

void STDMETHODCALLTYPE d3d11_set_index_buffer(ID3D11DeviceContext4 *self, ID3D11Buffer *buffer, DXGI_FORMAT format,
                                              UINT offset) {
    ENTERED Context *context = d3d11_enter(self);
    uint32_t size = format == DXGI_FORMAT_R32_UINT ? 4 : format == DXGI_FORMAT_R16_UINT ? 2 : 0;
    context->bindings->index_format = format;
    d3d11_set_vertex_slot(context, &context->bindings->slots.indices,
                          (ImplicitVertexBuffer){d3d11_buffer_for(buffer, D3D11_BIND_INDEX_BUFFER), offset, size});
}

void STDMETHODCALLTYPE d3d11_get_index_buffer(ID3D11DeviceContext4 *self, ID3D11Buffer **buffer, DXGI_FORMAT *format,
                                              UINT *offset) {
    ENTERED Context *context = d3d11_enter(self);
    if (buffer) *buffer = d3d11_share_owner(context->bindings->slots.indices.buffer);
    if (format) *format = context->bindings->index_format;
    if (offset) *offset = context->bindings->slots.indices.offset;
}

void STDMETHODCALLTYPE d3d11_set_topology(ID3D11DeviceContext4 *self, D3D11_PRIMITIVE_TOPOLOGY topology) {
    ENTERED Context *context = d3d11_enter(self);
    d3d11_set_values(context, &context->bindings->slots.topology, &topology, sizeof topology, DIRTY_PIPELINE);
}

void STDMETHODCALLTYPE d3d11_get_topology(ID3D11DeviceContext4 *self, D3D11_PRIMITIVE_TOPOLOGY *topology) {
    ENTERED Context *context = d3d11_enter(self);
    if (topology) *topology = context->bindings->slots.topology;
}

void STDMETHODCALLTYPE d3d11_set_raster(ID3D11DeviceContext4 *self, ID3D11RasterizerState *state) {
    ENTERED Context *context = d3d11_enter(self);
    ImplicitRasterState **slot = &context->bindings->slots.raster;
    const ImplicitRasterState *raster = state ? &((StateObject *)state)->raster : NULL;
    bool scissor_changes = (raster && raster->scissor) != (*slot && (*slot)->scissor);
    d3d11_set_slot(context, slot, raster, DIRTY_PIPELINE | (scissor_changes ? DIRTY_DYNAMIC : 0));
}

void STDMETHODCALLTYPE d3d11_get_raster(ID3D11DeviceContext4 *self, ID3D11RasterizerState **state) {
    ENTERED Context *context = d3d11_enter(self);
    if (state) *state = d3d11_share_owner(context->bindings->slots.raster);
}

static bool is_span(float start, float size) {
    return start >= D3D11_VIEWPORT_BOUNDS_MIN && size >= 0 && start + size <= D3D11_VIEWPORT_BOUNDS_MAX;
}

static bool is_viewport(const D3D11_VIEWPORT *viewport) {
    return is_span(viewport->TopLeftX, viewport->Width) && is_span(viewport->TopLeftY, viewport->Height) &&
           viewport->MinDepth >= 0 && viewport->MinDepth <= 1 && viewport->MaxDepth >= 0 && viewport->MaxDepth <= 1;
}

static D3D11_VIEWPORT whole_pixels(D3D11_VIEWPORT v) {
    return (D3D11_VIEWPORT){truncf(v.TopLeftX), truncf(v.TopLeftY), truncf(v.Width),
                            truncf(v.Height),   v.MinDepth,         v.MaxDepth};
}

void STDMETHODCALLTYPE d3d11_set_viewports(ID3D11DeviceContext4 *self, UINT count, const D3D11_VIEWPORT *viewports) {
    ENTERED Context *context = d3d11_enter(self);
    ImplicitState *slots = &context->bindings->slots;
    if (count > DEVICE_MAX_VIEWPORTS || (count && !viewports)) return;
    D3D11_VIEWPORT rounded[DEVICE_MAX_VIEWPORTS];
    for (UINT i = 0; i < count; i++) {
        if (!is_viewport(&viewports[i])) {
            d3d11_reject(context->device, "RSSetViewports", "a viewport or its depth range is out of bounds");
            return;
        }
        rounded[i] = context->device->level < D3D_FEATURE_LEVEL_11_0 ? whole_pixels(viewports[i]) : viewports[i];
    }
    /* With no target bound, the viewports give the size of the area that is drawn to. */
    d3d11_set_values(context, &slots->viewport_count, &count, sizeof count, DIRTY_DYNAMIC | DIRTY_TARGETS);
    d3d11_set_values(context, slots->viewports, rounded, count * sizeof *viewports, DIRTY_DYNAMIC | DIRTY_TARGETS);
}

static void get_array(UINT *room, void *result, uint32_t count, const void *items, size_t size) {
    if (!room) return;
    if (result) {
        count = MIN(count, *room);
        memset(result, 0, *room * size);
        memcpy(result, items, count * size);
    }
    *room = count;
}

void STDMETHODCALLTYPE d3d11_get_viewports(ID3D11DeviceContext4 *self, UINT *count, D3D11_VIEWPORT *viewports) {
    ENTERED Context *context = d3d11_enter(self);
    const ImplicitState *slots = &context->bindings->slots;
    get_array(count, viewports, slots->viewport_count, slots->viewports, sizeof *viewports);
}

void STDMETHODCALLTYPE d3d11_set_scissors(ID3D11DeviceContext4 *self, UINT count, const D3D11_RECT *rects) {
    ENTERED Context *context = d3d11_enter(self);
    ImplicitState *slots = &context->bindings->slots;
    if (count > DEVICE_MAX_VIEWPORTS || (count && !rects)) return;
    d3d11_set_values(context, &slots->scissor_count, &count, sizeof count, DIRTY_DYNAMIC);
    d3d11_set_values(context, slots->scissors, rects, count * sizeof *rects, DIRTY_DYNAMIC);
}

void STDMETHODCALLTYPE d3d11_get_scissors(ID3D11DeviceContext4 *self, UINT *count, D3D11_RECT *rects) {
    ENTERED Context *context = d3d11_enter(self);
    const ImplicitState *slots = &context->bindings->slots;
    get_array(count, rects, slots->scissor_count, slots->scissors, sizeof *rects);
}

void STDMETHODCALLTYPE d3d11_set_blend(ID3D11DeviceContext4 *self, ID3D11BlendState *state, const FLOAT constant[4],
                                       UINT sample_mask) {
    static const float white[] = {1, 1, 1, 1};
    ENTERED Context *context = d3d11_enter(self);
    ImplicitState *slots = &context->bindings->slots;
    d3d11_set_slot(context, &slots->blend, state ? &((StateObject *)state)->blend : NULL, DIRTY_PIPELINE);
    d3d11_set_values(context, &slots->sample_mask, &sample_mask, sizeof sample_mask, DIRTY_PIPELINE);
    d3d11_set_values(context, slots->blend_constant, constant ? constant : white, sizeof white, DIRTY_DYNAMIC);
}

void STDMETHODCALLTYPE d3d11_get_blend(ID3D11DeviceContext4 *self, ID3D11BlendState **state, FLOAT constant[4],
                                       UINT *sample_mask) {
    ENTERED Context *context = d3d11_enter(self);
    const ImplicitState *slots = &context->bindings->slots;
    if (state) *state = d3d11_share_owner(slots->blend);
    if (constant) memcpy(constant, slots->blend_constant, sizeof slots->blend_constant);
    if (sample_mask) *sample_mask = slots->sample_mask;
}

void STDMETHODCALLTYPE d3d11_set_depth(ID3D11DeviceContext4 *self, ID3D11DepthStencilState *state, UINT reference) {
    ENTERED Context *context = d3d11_enter(self);
    ImplicitState *slots = &context->bindings->slots;
    d3d11_set_slot(context, &slots->depth, state ? &((StateObject *)state)->depth : NULL, DIRTY_PIPELINE);
    d3d11_set_values(context, &slots->stencil_reference, &reference, sizeof reference, DIRTY_DYNAMIC);
}

void STDMETHODCALLTYPE d3d11_get_depth(ID3D11DeviceContext4 *self, ID3D11DepthStencilState **state, UINT *reference) {
    ENTERED Context *context = d3d11_enter(self);
    if (state) *state = d3d11_share_owner(context->bindings->slots.depth);
    if (reference) *reference = context->bindings->slots.stencil_reference;
}

void STDMETHODCALLTYPE d3d11_set_predicate(ID3D11DeviceContext4 *self, ID3D11Predicate *predicate, BOOL value) {
    ENTERED Context *context = d3d11_enter(self);
    ImplicitState *slots = &context->bindings->slots;
    if (predicate && !d3d11_owns(context, predicate)) return;
    d3d11_set_slot(context, &slots->predicate, predicate ? ((Query *)predicate)->implicit : NULL, DIRTY_PREDICATE);
    d3d11_set_values(context, &slots->skip_if, &value, sizeof value, DIRTY_PREDICATE);
}

void STDMETHODCALLTYPE d3d11_get_predicate(ID3D11DeviceContext4 *self, ID3D11Predicate **predicate, BOOL *value) {
    ENTERED Context *context = d3d11_enter(self);
    if (predicate) *predicate = d3d11_share_owner(context->bindings->slots.predicate);
    if (value) *value = (BOOL)context->bindings->slots.skip_if;
}
