/* Clears. */
#include "api/d3d11/context.h"

typedef struct {
    ImplicitView *view;
    DeviceRect rect;
    uint32_t texel[4], mask[4];
} Clear;

static void run_clear(Context *context, const void *arguments) {
    const Clear *clear = arguments;
    implicit_clear(context->queue, clear->view, clear->rect, clear->texel, clear->mask);
}

static Clear whole_clear(const void *view) {
    return (Clear){.view = d3d11_implicit_view(view),
                   .rect = {0, 0, INT32_MAX, INT32_MAX},
                   .mask = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX}};
}

static void issue_clear(Context *context, const Clear *clear) {
    d3d11_keep(context, clear->view->object.owner);
    d3d11_run(context, run_clear, clear, sizeof *clear);
}

static bool packed(Context *context, bool succeeded) {
    if (!succeeded) context->device->queue.out_of_memory = true;
    return succeeded;
}

static bool pack_color(Context *context, Clear *clear, const FLOAT color[4]) {
    Format format = clear->view->desc.format;
    return color && format && packed(context, translate_clear_color(format, color, clear->texel));
}

void STDMETHODCALLTYPE d3d11_clear_view(ID3D11DeviceContext4 *self, ID3D11View *view, const FLOAT color[4],
                                        const D3D11_RECT *rects, UINT count) {
    ENTERED Context *context = d3d11_enter(self);
    if (!d3d11_owns(context, view)) return;
    Clear clear = whole_clear(view);
    const DeviceViewDesc *desc = &clear.view->desc;
    if (desc->usage == USAGE_VIEW || format_info(desc->format)->stencil || !pack_color(context, &clear, color)) return;
    if (!rects || !count) issue_clear(context, &clear);
    for (UINT i = 0; rects && i < count; i++) {
        clear.rect = (DeviceRect){rects[i].left, rects[i].top, rects[i].right, rects[i].bottom};
        issue_clear(context, &clear);
    }
}

void STDMETHODCALLTYPE d3d11_clear_target(ID3D11DeviceContext4 *self, ID3D11RenderTargetView *view,
                                          const FLOAT color[4]) {
    d3d11_clear_view(self, (ID3D11View *)view, color, NULL, 0);
}

void STDMETHODCALLTYPE d3d11_clear_uav(ID3D11DeviceContext4 *self, ID3D11UnorderedAccessView *view,
                                       const FLOAT values[4]) {
    uint8_t number = view ? format_info(d3d11_implicit_view(view)->desc.format)->number : NUMBER_TYPELESS;
    if (number != NUMBER_UINT && number != NUMBER_SINT) d3d11_clear_view(self, (ID3D11View *)view, values, NULL, 0);
}

void STDMETHODCALLTYPE d3d11_clear_uav_bits(ID3D11DeviceContext4 *self, ID3D11UnorderedAccessView *view,
                                            const UINT values[4]) {
    ENTERED Context *context = d3d11_enter(self);
    if (!values || !d3d11_owns(context, view)) return;
    Clear clear = whole_clear(view);
    translate_clear_bits(clear.view->desc.format, values, clear.texel);
    issue_clear(context, &clear);
}

void STDMETHODCALLTYPE d3d11_clear_depth(ID3D11DeviceContext4 *self, ID3D11DepthStencilView *view, UINT flags,
                                         FLOAT depth, UINT8 stencil) {
    ENTERED Context *context = d3d11_enter(self);
    if (!d3d11_owns(context, view)) return;
    Clear clear = whole_clear(view);
    Format format = clear.view->desc.format;
    flags &= (clear.view->read_only_depth ? 0u : D3D11_CLEAR_DEPTH) |
             (clear.view->read_only_stencil || !format_info(format)->stencil ? 0u : D3D11_CLEAR_STENCIL);
    if (flags && packed(context, translate_clear_depth(format, flags, depth, stencil, clear.texel, clear.mask)))
        issue_clear(context, &clear);
}
