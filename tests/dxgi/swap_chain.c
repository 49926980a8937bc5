/* Swap chains off screen: descriptions, the order of buffers, resizing, latency and capture. */
#include "dxgi/chain.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb_image.h>

static void bad_descriptions_are_refused(void **state) {
    static const struct {
        DXGI_SWAP_EFFECT effect;
        UINT buffers, samples, flags;
        DXGI_FORMAT format;
        HRESULT status;
    } cases[] = {
        {DXGI_SWAP_EFFECT_DISCARD, 1, 4, 0, DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, S_OK},
        {DXGI_SWAP_EFFECT_DISCARD, 0, 1, 0, DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_ERROR_INVALID_CALL},
        {DXGI_SWAP_EFFECT_SEQUENTIAL, 17, 1, 0, DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_ERROR_INVALID_CALL},
        {DXGI_SWAP_EFFECT_DISCARD, 1, 1, 0, DXGI_FORMAT_UNKNOWN, E_INVALIDARG},
        {DXGI_SWAP_EFFECT_DISCARD, 1, 1, 0, DXGI_FORMAT_R32_FLOAT, E_INVALIDARG},
        {DXGI_SWAP_EFFECT_DISCARD, 1, 3, 0, DXGI_FORMAT_R8G8B8A8_UNORM, E_INVALIDARG},
        {DXGI_SWAP_EFFECT_DISCARD, 1, 1, DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING, DXGI_FORMAT_R8G8B8A8_UNORM,
         DXGI_ERROR_INVALID_CALL},
        {(DXGI_SWAP_EFFECT)2, 2, 1, 0, DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_ERROR_INVALID_CALL},
        {DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL, 16, 1, 0, DXGI_FORMAT_R16G16B16A16_FLOAT, S_OK},
        {DXGI_SWAP_EFFECT_FLIP_DISCARD, 1, 1, 0, DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_ERROR_INVALID_CALL},
        {DXGI_SWAP_EFFECT_FLIP_DISCARD, 2, 4, 0, DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_ERROR_INVALID_CALL},
        {DXGI_SWAP_EFFECT_FLIP_DISCARD, 2, 1, 0, DXGI_FORMAT_R10G10B10_XR_BIAS_A2_UNORM, DXGI_ERROR_INVALID_CALL},
        {DXGI_SWAP_EFFECT_FLIP_DISCARD, 2, 1, 0, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, DXGI_ERROR_INVALID_CALL},
    };
    for (size_t i = 0; i < ARRAYSIZE(cases); i++) {
        DXGI_SWAP_CHAIN_DESC1 desc = chain_desc(8, 8, cases[i].effect);
        desc.BufferCount = cases[i].buffers;
        desc.SampleDesc.Count = cases[i].samples;
        desc.Flags = cases[i].flags;
        desc.Format = cases[i].format;
        HRESULT status = chain_create(*state, NULL, &desc);
        if (status != cases[i].status) fail_msg("case %u gave %#x", (unsigned)i, (unsigned)status);
    }
}

static void sequential_buffers_move_along(void **state) {
    Presenter *presenter = *state;
    DXGI_SWAP_CHAIN_DESC1 desc = chain_desc(8, 8, DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL);
    desc.BufferCount = 3;
    assert_int_equal(chain_create(presenter, NULL, &desc), S_OK);
    for (uint32_t frame = 1; frame <= 20; frame++) {
        chain_paint(presenter, frame, 0);
        assert_int_equal(IDXGISwapChain3_Present(presenter->chain, 1, 0), S_OK);
    }
    assert_int_equal(IDXGISwapChain3_Present(presenter->chain, 0, DXGI_PRESENT_TEST), S_OK);
    assert_int_equal(IDXGISwapChain3_Present(presenter->chain, 5, 0), DXGI_ERROR_INVALID_CALL);
    for (UINT buffer = 0; buffer < 3; buffer++) assert_int_equal(chain_corner(presenter, buffer), 18 + buffer);
    UINT count;
    assert_int_equal(IDXGISwapChain3_GetLastPresentCount(presenter->chain, &count), S_OK);
    assert_int_equal(count, 20);
}

static void only_the_flip_model_unbinds_the_back_buffer(void **state) {
    Presenter *presenter = *state;
    for (int flips = 0; flips < 2; flips++) {
        DXGI_SWAP_CHAIN_DESC1 desc = chain_desc(8, 8, flips ? DXGI_SWAP_EFFECT_FLIP_DISCARD : DXGI_SWAP_EFFECT_DISCARD);
        const D3D11_RENDER_TARGET_VIEW_DESC srgb = {DXGI_FORMAT_R8G8B8A8_UNORM_SRGB,
                                                    .ViewDimension = D3D11_RTV_DIMENSION_TEXTURE2D};
        ID3D11Resource *buffer;
        ID3D11RenderTargetView *view, *bound;
        assert_int_equal(chain_create(presenter, NULL, &desc), S_OK);
        assert_int_equal(IDXGISwapChain3_GetBuffer(presenter->chain, 1, &IID_ID3D11Resource, (void **)&buffer),
                         DXGI_ERROR_INVALID_CALL);
        assert_int_equal(IDXGISwapChain3_GetBuffer(presenter->chain, 0, &IID_ID3D11Resource, (void **)&buffer), S_OK);
        assert_int_equal(ID3D11Device_CreateRenderTargetView(presenter->device, buffer, &srgb, &view), S_OK);
        ID3D11DeviceContext_OMSetRenderTargets(presenter->context, 1, &view, NULL);
        assert_int_equal(IDXGISwapChain3_Present(presenter->chain, 0, 0), S_OK);
        ID3D11DeviceContext_OMGetRenderTargets(presenter->context, 1, &bound, NULL);
        assert_ptr_equal(bound, flips ? NULL : view);
        if (bound) ID3D11RenderTargetView_Release(bound);
        ID3D11RenderTargetView_Release(view);
        ID3D11Resource_Release(buffer);
    }
}

static void resizing_waits_for_the_buffers_to_be_released(void **state) {
    Presenter *presenter = *state;
    DXGI_SWAP_CHAIN_DESC1 desc = chain_desc(8, 6, DXGI_SWAP_EFFECT_FLIP_DISCARD);
    IDXGISurface *surface;
    DXGI_SURFACE_DESC size;
    assert_int_equal(chain_create(presenter, NULL, &desc), S_OK);
    IDXGISwapChain3 *chain = presenter->chain;
    assert_int_equal(IDXGISwapChain3_GetBuffer(chain, 0, &IID_IDXGISurface, (void **)&surface), S_OK);
    assert_int_equal(IDXGISwapChain3_ResizeBuffers(chain, 0, 20, 0, DXGI_FORMAT_UNKNOWN, 0), DXGI_ERROR_INVALID_CALL);
    IDXGISurface_Release(surface);
    assert_int_equal(IDXGISwapChain3_ResizeBuffers(chain, 0, 20, 0, DXGI_FORMAT_UNKNOWN, 0), S_OK);
    assert_int_equal(IDXGISwapChain3_ResizeBuffers(chain, 0, 100000, 1, DXGI_FORMAT_UNKNOWN, 0), E_INVALIDARG);
    assert_int_equal(IDXGISwapChain3_GetBuffer(chain, 0, &IID_IDXGISurface, (void **)&surface), S_OK);

    /* The buffer outlives the program's hold on the chain. */
    assert_int_equal(IDXGISwapChain3_Release(chain), 1);
    presenter->chain = NULL;
    IDXGISurface_GetDesc(surface, &size);
    assert_int_equal(size.Width, 20);
    assert_int_equal(size.Height, 6);
    assert_int_equal(IDXGISurface_Release(surface), 0);
}

static void latency_object_counts_frames(void **state) {
    Presenter *presenter = *state;
    DXGI_SWAP_CHAIN_DESC1 desc = chain_desc(8, 8, DXGI_SWAP_EFFECT_FLIP_DISCARD);
    desc.Flags = DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT;
    assert_int_equal(chain_create(presenter, NULL, &desc), S_OK);
    HANDLE object = IDXGISwapChain3_GetFrameLatencyWaitableObject(presenter->chain);
    assert_int_equal(IDXGISwapChain3_SetMaximumFrameLatency(presenter->chain, 2), S_OK);
    assert_int_equal(IDXGISwapChain3_Present(presenter->chain, 0, 0), S_OK);
    for (unsigned i = 0; i < 4; i++)
        assert_int_equal(WaitForSingleObject(object, 0), i < 3 ? WAIT_OBJECT_0 : WAIT_TIMEOUT);
    chain_release(presenter);
    assert_true(CloseHandle(object));
}

static void check_capture(unsigned frame) {
    char path[64];
    int width, height, channels;
    snprintf(path, sizeof path, "capture-test/frames/frame-%06u.png", frame);
    uint8_t *pixels = stbi_load(path, &width, &height, &channels, 3);
    assert_non_null(pixels);
    assert_int_equal(width, 10);
    assert_int_equal(height, 6);
    for (int i = 0; i < width * height; i++)
        assert_memory_equal(pixels + 3 * i, i % width < 5 && i / width < 3 ? "\xff\xff\0" : "\0\0\xff", 3);
    stbi_image_free(pixels);
    assert_int_equal(remove(path), 0);
}

static void every_format_is_captured(void **state) {
    static const DXGI_FORMAT formats[] = {DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_B8G8R8A8_UNORM_SRGB,
                                          DXGI_FORMAT_R10G10B10A2_UNORM, DXGI_FORMAT_R16G16B16A16_FLOAT};
    static char on[] = "WEFT_CAPTURE=capture-test/frames", off[] = "WEFT_CAPTURE=";
    Presenter *presenter = *state;
    putenv(on);
    for (unsigned i = 0; i < 2 * ARRAYSIZE(formats); i++) {
        DXGI_SWAP_CHAIN_DESC1 desc = chain_desc(10, 6, DXGI_SWAP_EFFECT_SEQUENTIAL);
        desc.Format = formats[i / 2];
        desc.SampleDesc.Count = i % 2 ? 4 : 1;
        assert_int_equal(chain_create(presenter, NULL, &desc), S_OK);
        chain_paint(presenter, 0xffff00, 0x0000ff);
        assert_int_equal(IDXGISwapChain3_Present(presenter->chain, 0, 0), S_OK);
        check_capture(i + 1);
    }
    putenv(off);
    assert_int_equal(rmdir("capture-test/frames"), 0);
    assert_int_equal(rmdir("capture-test"), 0);
}

static void null_window_is_off_screen_except_on_windows(void **state) {
    Presenter *presenter = *state;
    DXGI_SWAP_CHAIN_DESC desc = {.BufferDesc = {4, 4, .Format = DXGI_FORMAT_R8G8B8A8_UNORM},
                                 .SampleDesc = {1, 0},
                                 .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                 .BufferCount = 1,
                                 .Windowed = TRUE};
    IDXGISwapChain *chain;
    HRESULT status = IDXGIFactory2_CreateSwapChain(presenter->factory, (IUnknown *)presenter->device, &desc, &chain);
#ifdef _WIN32
    assert_int_equal(status, DXGI_ERROR_INVALID_CALL);
#else
    assert_int_equal(status, S_OK);
    assert_int_equal(IDXGISwapChain_Present(chain, 1, 0), S_OK);
    assert_int_equal(IDXGISwapChain_Release(chain), 0);
#endif
    desc.OutputWindow = (HWND)&desc;
    assert_int_equal(IDXGIFactory2_CreateSwapChain(presenter->factory, (IUnknown *)presenter->device, &desc, &chain),
                     DXGI_ERROR_INVALID_CALL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_descriptions_are_refused),
        cmocka_unit_test(sequential_buffers_move_along),
        cmocka_unit_test(only_the_flip_model_unbinds_the_back_buffer),
        cmocka_unit_test(resizing_waits_for_the_buffers_to_be_released),
        cmocka_unit_test(latency_object_counts_frames),
        cmocka_unit_test(every_format_is_captured),
        cmocka_unit_test(null_window_is_off_screen_except_on_windows),
    };
    return cmocka_run_group_tests(tests, presenter_open, presenter_close);
}
