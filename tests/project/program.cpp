// A C++ program as it would be written for Windows, with the standard library after the SDK's macros.
#include <d3d11_4.h>
#include <d3d12.h>
#include <d3dcompiler.h>
#include <dxgi1_6.h>
#include <wrl/client.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include <initguid.h>
DEFINE_GUID(own_guid, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);

using Microsoft::WRL::ComPtr;

static_assert(sizeof(LONG) == 4 && sizeof(DWORD) == 4 && sizeof(HWND) == sizeof(void *) && BOOL(-1) < 0, "Win32 types");
static_assert(sizeof(GUID) == 16 && sizeof(D3D11_TEXTURE2D_DESC) == 44, "layouts");
static_assert((D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET | D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL) == 3, "flags");

#define REQUIRE(condition)                                                                                             \
    if (!(condition)) return std::printf("line %d: %s\n", __LINE__, #condition), 1

int main() {
    REQUIRE(__uuidof(ID3D12Device) == IID_ID3D12Device && __uuidof(ID3DBlob) == IID_ID3D10Blob);
    REQUIRE(__uuidof(ID3D11Device) != __uuidof(ID3D11Device1) && own_guid.Data4[7] == 11);

    ComPtr<ID3D11Device> device;
    REQUIRE(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION, &device,
                              nullptr, nullptr) == S_OK);
    REQUIRE(__uuidof(device.Get()) == IID_ID3D11Device);
    ComPtr<IDXGIDevice> dxgi;
    ComPtr<IDXGIAdapter1> adapter;
    DXGI_ADAPTER_DESC1 desc;
    REQUIRE(device.As(&dxgi) == S_OK && dxgi->GetParent(IID_PPV_ARGS(&adapter)) == S_OK);
    REQUIRE(adapter->GetDesc1(&desc) == S_OK && std::wstring(desc.Description) == L"Weft CPU renderer");

    const CD3D11_BUFFER_DESC buffer_desc(std::max(16, 64), D3D11_BIND_CONSTANT_BUFFER);
    ComPtr<ID3D11Buffer> buffer;
    ComPtr<IDXGIResource> resource;
    REQUIRE(device->CreateBuffer(&buffer_desc, nullptr, buffer.GetAddressOf()) == S_OK);
    REQUIRE(buffer->QueryInterface(resource.GetAddressOf()) == S_OK);

    const std::string hlsl = "float4 tint; float4 main() : SV_Target { return tint; }";
    ComPtr<ID3DBlob> code;
    ComPtr<ID3D11ShaderReflection> reflection;
    D3D11_SHADER_VARIABLE_DESC variable;
    REQUIRE(D3DCompile(hlsl.data(), hlsl.size(), nullptr, nullptr, nullptr, "main", "ps_5_0", 0, 0, &code, nullptr) ==
            S_OK);
    REQUIRE(D3DReflect(code->GetBufferPointer(), code->GetBufferSize(), IID_PPV_ARGS(&reflection)) == S_OK);
    REQUIRE(reflection->GetVariableByName("tint")->GetDesc(&variable) == S_OK && variable.Size == 16);
    std::puts("done");
}
