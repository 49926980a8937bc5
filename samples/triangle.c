/* Draws a triangle with no window and no GPU, reads it back, and prints it. */
#ifndef COBJMACROS
#define COBJMACROS
#endif
#include <d3d11.h>
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 32, HEIGHT = 12 };

static const char hlsl[] = "float4 vertex(uint i : SV_VertexID) : SV_Position {\n"
                           "    return float4(i - 1.0, i == 1 ? 1 : -1, 0, 1);\n"
                           "}\n"
                           "float4 pixel() : SV_Target { return 1; }\n";

static void check(HRESULT status) {
    if (SUCCEEDED(status)) return;
    fprintf(stderr, "Direct3D failed with 0x%08x\n", (unsigned)status);
    exit(1);
}

static ID3DBlob *compile(const char *entry, const char *profile) {
    ID3DBlob *code;
    check(D3DCompile(hlsl, sizeof hlsl - 1, "triangle.hlsl", NULL, NULL, entry, profile, 0, 0, &code, NULL));
    return code;
}

int main(void) {
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    check(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_WARP, NULL, 0, NULL, 0, D3D11_SDK_VERSION, &device, NULL, &context));

    ID3DBlob *vs = compile("vertex", "vs_5_0"), *ps = compile("pixel", "ps_5_0");
    ID3D11VertexShader *vertex;
    ID3D11PixelShader *pixel;
    check(ID3D11Device_CreateVertexShader(device, ID3D10Blob_GetBufferPointer(vs), ID3D10Blob_GetBufferSize(vs), NULL,
                                          &vertex));
    check(ID3D11Device_CreatePixelShader(device, ID3D10Blob_GetBufferPointer(ps), ID3D10Blob_GetBufferSize(ps), NULL,
                                         &pixel));

    D3D11_TEXTURE2D_DESC desc = {
        WIDTH, HEIGHT, 1, 1, DXGI_FORMAT_R8_UNORM, {1, 0}, .BindFlags = D3D11_BIND_RENDER_TARGET};
    ID3D11Texture2D *target, *staging;
    ID3D11RenderTargetView *view;
    check(ID3D11Device_CreateTexture2D(device, &desc, NULL, &target));
    check(ID3D11Device_CreateRenderTargetView(device, (ID3D11Resource *)target, NULL, &view));
    desc.Usage = D3D11_USAGE_STAGING;
    desc.BindFlags = 0;
    desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    check(ID3D11Device_CreateTexture2D(device, &desc, NULL, &staging));

    ID3D11DeviceContext_OMSetRenderTargets(context, 1, &view, NULL);
    ID3D11DeviceContext_RSSetViewports(context, 1, (&(D3D11_VIEWPORT){0, 0, WIDTH, HEIGHT, 0, 1}));
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_VSSetShader(context, vertex, NULL, 0);
    ID3D11DeviceContext_PSSetShader(context, pixel, NULL, 0);
    ID3D11DeviceContext_Draw(context, 3, 0);

    D3D11_MAPPED_SUBRESOURCE mapped;
    ID3D11DeviceContext_CopyResource(context, (ID3D11Resource *)staging, (ID3D11Resource *)target);
    check(ID3D11DeviceContext_Map(context, (ID3D11Resource *)staging, 0, D3D11_MAP_READ, 0, &mapped));
    for (UINT y = 0; y < HEIGHT; y++, putchar('\n'))
        for (UINT x = 0; x < WIDTH; x++) putchar(((BYTE *)mapped.pData)[y * mapped.RowPitch + x] ? '#' : '.');
    ID3D11DeviceContext_Unmap(context, (ID3D11Resource *)staging, 0);

    void *objects[] = {staging, view, target, pixel, vertex, ps, vs, context, device};
    for (size_t i = 0; i < ARRAYSIZE(objects); i++) IUnknown_Release((IUnknown *)objects[i]);
    return 0;
}
