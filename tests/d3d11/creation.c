/* Making devices and their children: what is refused, what is filled in, and who holds whom. */
#include "support/harness.h"

static void a_device_takes_the_first_level_that_exists(void **state) {
    (void)state;
    const D3D_FEATURE_LEVEL levels[] = {D3D_FEATURE_LEVEL_12_0, D3D_FEATURE_LEVEL_10_1, D3D_FEATURE_LEVEL_11_0};
    D3D_FEATURE_LEVEL level = 0;
    assert_result(
        D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_WARP, NULL, 0, levels, 3, D3D11_SDK_VERSION, NULL, &level, NULL),
        S_FALSE);
    assert_int_equal(level, D3D_FEATURE_LEVEL_10_1);
    assert_result(
        D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_WARP, NULL, 0, NULL, 0, D3D11_SDK_VERSION, NULL, &level, NULL),
        S_FALSE);
    assert_int_equal(level, D3D_FEATURE_LEVEL_11_0);
    assert_result(
        D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_WARP, NULL, 0, levels, 1, D3D11_SDK_VERSION, NULL, &level, NULL),
        DXGI_ERROR_UNSUPPORTED);
    assert_result(
        D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_UNKNOWN, NULL, 0, NULL, 0, D3D11_SDK_VERSION, NULL, &level, NULL),
        E_INVALIDARG);
}

static void assert_no_empty_slot(const void *vtable, size_t size) {
    for (size_t i = 0; i < size / sizeof(void *); i++) assert_non_null(((void *const *)vtable)[i]);
}

static void the_newest_interfaces_are_whole(void **state) {
    Harness *h = *state;
    ID3D11Device5 *device = NULL;
    ID3D11DeviceContext4 *context = NULL;
    assert_ok(ID3D11Device_QueryInterface(h->device, &IID_ID3D11Device5, (void **)&device));
    assert_ok(ID3D11DeviceContext_QueryInterface(h->context, &IID_ID3D11DeviceContext4, (void **)&context));
    assert_no_empty_slot(device->lpVtbl, sizeof *device->lpVtbl);
    assert_no_empty_slot(context->lpVtbl, sizeof *context->lpVtbl);
    harness_own(h, device);
    harness_own(h, context);
}

static void bad_buffers_are_refused(void **state) {
    static const D3D11_BUFFER_DESC bad[] = {
        {0, .BindFlags = D3D11_BIND_VERTEX_BUFFER},
        {24, .BindFlags = D3D11_BIND_CONSTANT_BUFFER},
        {32, .BindFlags = D3D11_BIND_CONSTANT_BUFFER | D3D11_BIND_VERTEX_BUFFER},
        {32, .BindFlags = D3D11_BIND_DEPTH_STENCIL},
        {32, D3D11_USAGE_IMMUTABLE, .BindFlags = D3D11_BIND_VERTEX_BUFFER},
        {32, D3D11_USAGE_DYNAMIC, .BindFlags = D3D11_BIND_VERTEX_BUFFER},
        {32, D3D11_USAGE_DYNAMIC, D3D11_BIND_STREAM_OUTPUT, .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE},
        {32, D3D11_USAGE_STAGING, D3D11_BIND_INDEX_BUFFER, .CPUAccessFlags = D3D11_CPU_ACCESS_READ},
        {32, .MiscFlags = D3D11_RESOURCE_MISC_BUFFER_STRUCTURED, .StructureByteStride = 6},
        {32, .Usage = 9},
    };
    Harness *h = *state;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ID3D11Buffer *buffer = (ID3D11Buffer *)h;
        assert_result(ID3D11Device_CreateBuffer(h->device, &bad[i], NULL, &buffer), E_INVALIDARG);
        assert_null(buffer);
    }
    assert_result(ID3D11Device_CreateBuffer(h->device, NULL, NULL, NULL), E_INVALIDARG);
    assert_result(ID3D11Device_CreateBuffer(h->device, &(D3D11_BUFFER_DESC){.ByteWidth = 4}, NULL, NULL), S_FALSE);
}

static void bad_textures_are_refused(void **state) {
    enum { READ = D3D11_BIND_SHADER_RESOURCE, TARGET = D3D11_BIND_RENDER_TARGET };
    static const D3D11_TEXTURE2D_DESC bad[] = {
        {0, 4, 1, 1, DXGI_FORMAT_R8_UNORM, {1, 0}, .BindFlags = READ},
        {16385, 4, 1, 1, DXGI_FORMAT_R8_UNORM, {1, 0}, .BindFlags = READ},
        {4, 4, 4, 1, DXGI_FORMAT_R8_UNORM, {1, 0}, .BindFlags = READ},
        {4, 4, 1, 1, DXGI_FORMAT_UNKNOWN, {1, 0}, .BindFlags = READ},
        {4, 4, 1, 1, 5000, {1, 0}, .BindFlags = READ},
        {6, 4, 1, 1, DXGI_FORMAT_BC1_UNORM, {1, 0}, .BindFlags = READ},
        {4, 4, 1, 1, DXGI_FORMAT_BC1_UNORM, {1, 0}, .BindFlags = TARGET},
        {4, 4, 1, 1, DXGI_FORMAT_D32_FLOAT, {1, 0}, .BindFlags = READ},
        {4, 4, 1, 1, DXGI_FORMAT_R8_UNORM, {3, 0}, .BindFlags = TARGET},
        {4, 4, 2, 1, DXGI_FORMAT_R8_UNORM, {4, 0}, .BindFlags = TARGET},
        {4, 4, 1, 5, DXGI_FORMAT_R8_UNORM, {1, 0}, .BindFlags = READ, .MiscFlags = D3D11_RESOURCE_MISC_TEXTURECUBE},
        {4, 4, 0, 1, DXGI_FORMAT_R8_UNORM, {1, 0}, .BindFlags = READ, .MiscFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS},
    };
    Harness *h = *state;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_result(ID3D11Device_CreateTexture2D(h->device, &bad[i], NULL, NULL), E_INVALIDARG);
}

static void a_view_fills_in_its_description(void **state) {
    Harness *h = *state;
    void *texture = harness_texture(h,
                                    (D3D11_TEXTURE2D_DESC){16, 16, 5, 12, DXGI_FORMAT_R8_UNORM,
                                                           .BindFlags = D3D11_BIND_SHADER_RESOURCE,
                                                           .MiscFlags = D3D11_RESOURCE_MISC_TEXTURECUBE},
                                    NULL);
    D3D11_SHADER_RESOURCE_VIEW_DESC desc;
    ID3D11ShaderResourceView *view = harness_shader_view(h, texture);
    ID3D11ShaderResourceView_GetDesc(view, &desc);
    assert_int_equal(desc.Format, DXGI_FORMAT_R8_UNORM);
    assert_int_equal(desc.ViewDimension, D3D11_SRV_DIMENSION_TEXTURECUBEARRAY);
    assert_int_equal(desc.TextureCubeArray.MipLevels, 5);
    assert_int_equal(desc.TextureCubeArray.NumCubes, 2);

    desc = (D3D11_SHADER_RESOURCE_VIEW_DESC){.ViewDimension = D3D11_SRV_DIMENSION_TEXTURE2DARRAY,
                                             .Texture2DArray = {2, ~0u, 5, ~0u}};
    assert_ok(ID3D11Device_CreateShaderResourceView(h->device, texture, &desc, &view));
    ID3D11ShaderResourceView_GetDesc(view, &desc);
    harness_own(h, view);
    assert_int_equal(desc.Texture2DArray.MipLevels, 3);
    assert_int_equal(desc.Texture2DArray.ArraySize, 7);
}

static void bad_views_are_refused(void **state) {
    static const D3D11_SHADER_RESOURCE_VIEW_DESC bad[] = {
        {DXGI_FORMAT_R8G8B8A8_TYPELESS, D3D11_SRV_DIMENSION_TEXTURE2D, .Texture2D = {0, 1}},
        {DXGI_FORMAT_R32_FLOAT, D3D11_SRV_DIMENSION_TEXTURE2D, .Texture2D = {0, 1}},
        {DXGI_FORMAT_R8G8B8A8_UINT, D3D11_SRV_DIMENSION_TEXTURE2D, .Texture2D = {1, 2}},
        {DXGI_FORMAT_R8G8B8A8_UINT, D3D11_SRV_DIMENSION_TEXTURE2D, .Texture2D = {0, 0}},
        {DXGI_FORMAT_R8G8B8A8_UINT, D3D11_SRV_DIMENSION_TEXTURE2DARRAY, .Texture2DArray = {0, 1, 1, ~1u}},
        {DXGI_FORMAT_R8G8B8A8_UINT, D3D11_SRV_DIMENSION_TEXTURE3D, .Texture3D = {0, 1}},
        {DXGI_FORMAT_R8G8B8A8_UINT, D3D11_SRV_DIMENSION_TEXTURECUBE, .TextureCube = {0, 1}},
        {DXGI_FORMAT_R8G8B8A8_UINT, 77, .Texture2D = {0, 1}},
    };
    Harness *h = *state;
    void *texture = harness_texture(
        h, (D3D11_TEXTURE2D_DESC){4, 4, 2, 6, DXGI_FORMAT_R8G8B8A8_TYPELESS, .BindFlags = D3D11_BIND_SHADER_RESOURCE},
        NULL);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_result(ID3D11Device_CreateShaderResourceView(h->device, texture, &bad[i], NULL), E_INVALIDARG);
    assert_result(ID3D11Device_CreateShaderResourceView(h->device, texture, NULL, NULL), E_INVALIDARG);
    assert_result(ID3D11Device_CreateRenderTargetView(h->device, texture, NULL, NULL), E_INVALIDARG);

    void *buffer = harness_buffer(h, (D3D11_BUFFER_DESC){64, .BindFlags = D3D11_BIND_SHADER_RESOURCE}, NULL);
    D3D11_SHADER_RESOURCE_VIEW_DESC desc = {DXGI_FORMAT_R32_UINT, D3D11_SRV_DIMENSION_BUFFER, .Buffer = {{1}, {15}}};
    assert_result(ID3D11Device_CreateShaderResourceView(h->device, buffer, &desc, NULL), S_FALSE);
    desc.Buffer.NumElements = 0x40000000;
    assert_result(ID3D11Device_CreateShaderResourceView(h->device, buffer, &desc, NULL), E_INVALIDARG);
}

static void equal_states_are_one_object(void **state) {
    Harness *h = *state;
    D3D11_DEPTH_STENCIL_DESC desc = {.DepthEnable = TRUE, .DepthFunc = D3D11_COMPARISON_GREATER};
    ID3D11DepthStencilState *states[3];
    assert_ok(ID3D11Device_CreateDepthStencilState(h->device, &desc, &states[0]));
    desc.StencilReadMask = 7; /* it has no effect while the stencil test is off */
    assert_ok(ID3D11Device_CreateDepthStencilState(h->device, &desc, &states[1]));
    desc.DepthFunc = D3D11_COMPARISON_EQUAL;
    assert_ok(ID3D11Device_CreateDepthStencilState(h->device, &desc, &states[2]));
    for (size_t i = 0; i < COUNT_OF(states); i++) harness_own(h, states[i]);
    assert_ptr_equal(states[0], states[1]);
    assert_true(states[0] != states[2]);
    desc.DepthFunc = 0;
    assert_result(ID3D11Device_CreateDepthStencilState(h->device, &desc, NULL), E_INVALIDARG);
}

static void bad_bytecode_is_refused(void **state) {
    Harness *h = *state;
    ID3DBlob *code = harness_compile(h, "ps_5_0", "float4 main() : SV_Target { return 1; }");
    unsigned char *bytes = ID3D10Blob_GetBufferPointer(code);
    SIZE_T size = ID3D10Blob_GetBufferSize(code);
    assert_result(ID3D11Device_CreatePixelShader(h->device, bytes, size, NULL, NULL), S_FALSE);
    assert_result(ID3D11Device_CreateVertexShader(h->device, bytes, size, NULL, NULL), E_INVALIDARG);
    assert_result(ID3D11Device_CreatePixelShader(h->device, bytes, size - 4, NULL, NULL), E_INVALIDARG);
    assert_result(ID3D11Device_CreatePixelShader(h->device, NULL, size, NULL, NULL), E_INVALIDARG);
    bytes[size / 2] ^= 1;
    assert_result(ID3D11Device_CreatePixelShader(h->device, bytes, size, NULL, NULL), E_INVALIDARG);
}

static void a_layout_must_feed_every_input(void **state) {
    Harness *h = *state;
    ID3DBlob *code = harness_compile(
        h, "vs_5_0",
        "float4 main(float4 a : A, float4 b : B1, uint id : SV_VertexID) : SV_Position { return a + b + id; }");
    const void *bytes = ID3D10Blob_GetBufferPointer(code);
    SIZE_T size = ID3D10Blob_GetBufferSize(code);
    D3D11_INPUT_ELEMENT_DESC elements[] = {
        {"a", .Format = DXGI_FORMAT_R8_UNORM},
        {"B", 1, DXGI_FORMAT_R32_FLOAT, .AlignedByteOffset = D3D11_APPEND_ALIGNED_ELEMENT}};
    assert_result(ID3D11Device_CreateInputLayout(h->device, elements, 2, bytes, size, NULL), S_FALSE);
    assert_result(ID3D11Device_CreateInputLayout(h->device, elements, 1, bytes, size, NULL), E_INVALIDARG);
    elements[1].AlignedByteOffset = 1;
    assert_result(ID3D11Device_CreateInputLayout(h->device, elements, 2, bytes, size, NULL), E_INVALIDARG);
    elements[1] = (D3D11_INPUT_ELEMENT_DESC){"B", 1, .Format = DXGI_FORMAT_BC1_UNORM};
    assert_result(ID3D11Device_CreateInputLayout(h->device, elements, 2, bytes, size, NULL), E_INVALIDARG);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_takes_the_first_level_that_exists),
        HARNESS_TEST(the_newest_interfaces_are_whole),
        HARNESS_TEST(bad_buffers_are_refused),
        HARNESS_TEST(bad_textures_are_refused),
        HARNESS_TEST(a_view_fills_in_its_description),
        HARNESS_TEST(bad_views_are_refused),
        HARNESS_TEST(equal_states_are_one_object),
        HARNESS_TEST(bad_bytecode_is_refused),
        HARNESS_TEST(a_layout_must_feed_every_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
