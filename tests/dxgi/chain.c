/* A device with a swap chain, for the tests of presentation. */
#include "dxgi/chain.h"

int presenter_open(void **state) {
    static Presenter presenter;
    presenter = (Presenter){0};
    *state = &presenter;
    assert_int_equal(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, D3D11_CREATE_DEVICE_BGRA_SUPPORT, NULL, 0,
                                       D3D11_SDK_VERSION, &presenter.device, NULL, &presenter.context),
                     S_OK);
    assert_int_equal(CreateDXGIFactory1(&IID_IDXGIFactory2, (void **)&presenter.factory), S_OK);
    return 0;
}

int presenter_close(void **state) {
    Presenter *presenter = *state;
    chain_release(presenter);
    ID3D11DeviceContext_Release(presenter->context);
    assert_int_equal(ID3D11Device_Release(presenter->device), 0);
    assert_int_equal(IDXGIFactory2_Release(presenter->factory), 0);
    return 0;
}

DXGI_SWAP_CHAIN_DESC1 chain_desc(UINT width, UINT height, DXGI_SWAP_EFFECT effect) {
    return (DXGI_SWAP_CHAIN_DESC1){width,
                                   height,
                                   DXGI_FORMAT_R8G8B8A8_UNORM,
                                   .SampleDesc = {1, 0},
                                   .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                   .BufferCount = 2,
                                   .SwapEffect = effect};
}

void chain_release(Presenter *presenter) {
    if (presenter->chain) assert_int_equal(IDXGISwapChain3_Release(presenter->chain), 0);
    presenter->chain = NULL;
}

HRESULT chain_create(Presenter *presenter, HWND window, const DXGI_SWAP_CHAIN_DESC1 *desc) {
    chain_release(presenter);
    IUnknown *device = (IUnknown *)presenter->device;
    IDXGISwapChain1 *chain;
    HRESULT status =
        window ? IDXGIFactory2_CreateSwapChainForHwnd(presenter->factory, device, window, desc, NULL, NULL, &chain)
               : IDXGIFactory2_CreateSwapChainForComposition(presenter->factory, device, desc, NULL, &chain);
    if (FAILED(status)) {
        assert_null(chain);
        return status;
    }
    assert_int_equal(IDXGISwapChain1_QueryInterface(chain, &IID_IDXGISwapChain3, (void **)&presenter->chain), S_OK);
    IDXGISwapChain1_Release(chain);
    return status;
}

static ID3D11Texture2D *get_buffer(Presenter *presenter, UINT index, D3D11_TEXTURE2D_DESC *desc) {
    ID3D11Texture2D *buffer;
    assert_int_equal(IDXGISwapChain3_GetBuffer(presenter->chain, index, &IID_ID3D11Texture2D, (void **)&buffer), S_OK);
    ID3D11Texture2D_GetDesc(buffer, desc);
    return buffer;
}

static void paint(ID3D11DeviceContext1 *context, void *view, uint32_t color, UINT width, UINT height) {
    const float values[4] = {(float)(color >> 16) / 255, (float)(color >> 8 & 255) / 255, (float)(color & 255) / 255,
                             1};
    const D3D11_RECT rect = {0, 0, (LONG)width, (LONG)height};
    ID3D11DeviceContext1_ClearView(context, view, values, &rect, 1);
}

void chain_paint(Presenter *presenter, uint32_t corner, uint32_t rest) {
    D3D11_TEXTURE2D_DESC desc;
    ID3D11Texture2D *buffer = get_buffer(presenter, 0, &desc);
    ID3D11RenderTargetView *view;
    ID3D11DeviceContext1 *context;
    assert_int_equal(ID3D11Device_CreateRenderTargetView(presenter->device, (ID3D11Resource *)buffer, NULL, &view),
                     S_OK);
    assert_int_equal(
        ID3D11DeviceContext_QueryInterface(presenter->context, &IID_ID3D11DeviceContext1, (void **)&context), S_OK);
    paint(context, view, rest, desc.Width, desc.Height);
    paint(context, view, corner, desc.Width / 2, desc.Height / 2);
    ID3D11DeviceContext1_Release(context);
    ID3D11RenderTargetView_Release(view);
    ID3D11Texture2D_Release(buffer);
}

uint32_t chain_corner(Presenter *presenter, UINT index) {
    D3D11_TEXTURE2D_DESC desc;
    ID3D11Texture2D *buffer = get_buffer(presenter, index, &desc), *staging;
    desc.Usage = D3D11_USAGE_STAGING;
    desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    desc.BindFlags = desc.MiscFlags = 0;
    assert_int_equal(ID3D11Device_CreateTexture2D(presenter->device, &desc, NULL, &staging), S_OK);
    ID3D11DeviceContext_CopyResource(presenter->context, (ID3D11Resource *)staging, (ID3D11Resource *)buffer);

    IDXGISurface *surface;
    DXGI_MAPPED_RECT mapped;
    assert_int_equal(ID3D11Texture2D_QueryInterface(staging, &IID_IDXGISurface, (void **)&surface), S_OK);
    assert_int_equal(IDXGISurface_Map(surface, &mapped, DXGI_MAP_READ), S_OK);
    uint32_t color = (uint32_t)(mapped.pBits[0] << 16 | mapped.pBits[1] << 8 | mapped.pBits[2]);
    IDXGISurface_Unmap(surface);
    IDXGISurface_Release(surface);
    ID3D11Texture2D_Release(staging);
    ID3D11Texture2D_Release(buffer);
    return color;
}
