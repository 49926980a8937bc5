/* Clears. Each turns the program's values into the bits of one texel. */
#include "api/d3d11/context.h"
#include "format/convert.h"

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

/* No channel lies across two words. */
static void put_channel(uint32_t words[4], FormatChannel channel, uint32_t value) {
    if (channel.bits) words[channel.shift / 32] |= (value & UINT32_MAX >> (32 - channel.bits)) << channel.shift % 32;
}

/* The bits that a shader would write: for an integer format, the float's whole part. */
static uint32_t shader_value(float value, NumberKind number) {
    if (number == NUMBER_UINT) return value >= 0x1p32f ? UINT32_MAX : value > 0 ? (uint32_t)value : 0;
    if (number != NUMBER_SINT) return float_to_bits(value);
    if (value >= 0x1p31f) return INT32_MAX;
    return (uint32_t)(value > -0x1p31f ? (int32_t)value : value < 0 ? INT32_MIN : 0);
}

static bool pack(Context *context, Clear *clear, const uint32_t values[4]) {
    if (format_pack_constant(clear->view->desc.format, values, clear->texel)) return true;
    context->device->queue.out_of_memory = true;
    return false;
}

static bool pack_color(Context *context, Clear *clear, const FLOAT color[4]) {
    uint32_t values[4];
    if (!color || !clear->view->desc.format) return false;
    for (size_t i = 0; i < 4; i++) values[i] = shader_value(color[i], format_info(clear->view->desc.format)->number);
    return pack(context, clear, values);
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
    const FormatInfo *format = format_info(clear.view->desc.format ? clear.view->desc.format : FORMAT_R32_UINT);
    for (size_t i = 0; i < 4; i++) put_channel(clear.texel, format->channels[i], values[i]);
    issue_clear(context, &clear);
}

void STDMETHODCALLTYPE d3d11_clear_depth(ID3D11DeviceContext4 *self, ID3D11DepthStencilView *view, UINT flags,
                                         FLOAT depth, UINT8 stencil) {
    ENTERED Context *context = d3d11_enter(self);
    if (!d3d11_owns(context, view)) return;
    Clear clear = whole_clear(view);
    const FormatInfo *format = format_info(clear.view->desc.format);
    bool clears_depth = flags & D3D11_CLEAR_DEPTH && !clear.view->read_only_depth;
    bool clears_stencil = flags & D3D11_CLEAR_STENCIL && !clear.view->read_only_stencil && format->stencil;
    if (!clears_depth && !clears_stencil) return;
    if (format->stencil && clears_depth != clears_stencil) {
        memset(clear.mask, 0, sizeof clear.mask);
        put_channel(clear.mask, format->channels[clears_stencil], UINT32_MAX);
    }
    const uint32_t values[4] = {float_to_bits(depth > 0 ? MIN(depth, 1.0f) : 0), stencil};
    if (pack(context, &clear, values)) issue_clear(context, &clear);
}
