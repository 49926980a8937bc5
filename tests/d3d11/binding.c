/* A context's slots: what they keep alive, and how inputs and outputs push one another out. */
#include "support/harness.h"

/* These two take no reference. */
static void *bound_view(Harness *h, UINT slot) {
    ID3D11ShaderResourceView *view = NULL;
    ID3D11DeviceContext_PSGetShaderResources(h->context, slot, 1, &view);
    if (view) ID3D11ShaderResourceView_Release(view);
    return view;
}

static void *bound_target(Harness *h) {
    ID3D11RenderTargetView *view = NULL;
    ID3D11DeviceContext_OMGetRenderTargets(h->context, 1, &view, NULL);
    if (view) ID3D11RenderTargetView_Release(view);
    return view;
}

static ID3D11ShaderResourceView *view_of_level(Harness *h, void *texture, DXGI_FORMAT format, UINT level) {
    const D3D11_SHADER_RESOURCE_VIEW_DESC desc = {format, D3D11_SRV_DIMENSION_TEXTURE2D, .Texture2D = {level, 1}};
    ID3D11ShaderResourceView *view = NULL;
    assert_ok(ID3D11Device_CreateShaderResourceView(h->device, texture, &desc, &view));
    return harness_own(h, view);
}

static void a_slot_keeps_its_object_unseen(void **state) {
    Harness *h = *state;
    const D3D11_BUFFER_DESC desc = {48, .BindFlags = D3D11_BIND_CONSTANT_BUFFER};
    ID3D11Buffer *buffer = NULL, *again = NULL;
    D3D11_BUFFER_DESC found;
    assert_ok(ID3D11Device_CreateBuffer(h->device, &desc, NULL, &buffer));
    ID3D11DeviceContext_GSSetConstantBuffers(h->context, 13, 1, &buffer);
    assert_int_equal(ID3D11Buffer_Release(buffer), 0);
    ID3D11DeviceContext_GSGetConstantBuffers(h->context, 13, 1, &again);
    assert_ptr_equal(again, buffer);
    ID3D11Buffer_GetDesc(again, &found);
    assert_int_equal(found.ByteWidth, 48);
    assert_int_equal(ID3D11Buffer_Release(again), 0);
}

static void a_subresource_is_never_read_and_written(void **state) {
    Harness *h = *state;
    void *texture =
        harness_texture(h,
                        (D3D11_TEXTURE2D_DESC){4, 4, 2, .Format = DXGI_FORMAT_R32_FLOAT,
                                               .BindFlags = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_RENDER_TARGET |
                                                            D3D11_BIND_UNORDERED_ACCESS},
                        NULL);
    ID3D11ShaderResourceView *views[] = {view_of_level(h, texture, 0, 0), view_of_level(h, texture, 0, 1)};
    ID3D11RenderTargetView *target = harness_target_view(h, texture);
    ID3D11UnorderedAccessView *uav = harness_unordered_view(h, texture);
    ID3D11DeviceContext_PSSetShaderResources(h->context, 0, 2, views);
    ID3D11DeviceContext_OMSetRenderTargets(h->context, 1, &target, NULL);
    assert_null(bound_view(h, 0));
    assert_ptr_equal(bound_view(h, 1), views[1]);
    ID3D11DeviceContext_PSSetShaderResources(h->context, 1, 1, views);
    assert_null(bound_view(h, 1));
    assert_ptr_equal(bound_target(h), target);
    ID3D11DeviceContext_CSSetUnorderedAccessViews(h->context, 5, 1, &uav, NULL);
    assert_null(bound_target(h));
}

static void a_read_only_plane_can_be_sampled(void **state) {
    Harness *h = *state;
    void *texture =
        harness_texture(h,
                        (D3D11_TEXTURE2D_DESC){4, 4, .Format = DXGI_FORMAT_R24G8_TYPELESS,
                                               .BindFlags = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_DEPTH_STENCIL},
                        NULL);
    ID3D11ShaderResourceView *views[] = {view_of_level(h, texture, DXGI_FORMAT_R24_UNORM_X8_TYPELESS, 0),
                                         view_of_level(h, texture, DXGI_FORMAT_X24_TYPELESS_G8_UINT, 0)};
    const D3D11_DEPTH_STENCIL_VIEW_DESC desc = {DXGI_FORMAT_D24_UNORM_S8_UINT, D3D11_DSV_DIMENSION_TEXTURE2D,
                                                .Flags = D3D11_DSV_READ_ONLY_DEPTH};
    ID3D11DepthStencilView *depth = NULL;
    assert_ok(ID3D11Device_CreateDepthStencilView(h->device, texture, &desc, &depth));
    ID3D11DeviceContext_OMSetRenderTargets(h->context, 0, NULL, harness_own(h, depth));
    ID3D11DeviceContext_PSSetShaderResources(h->context, 0, 2, views);
    assert_ptr_equal(bound_view(h, 0), views[0]);
    assert_null(bound_view(h, 1));
}

static void bad_calls_change_nothing(void **state) {
    Harness *h = *state;
    ID3D11ShaderResourceView *view = harness_shader_view(h, harness_target(h, 4, 4, DXGI_FORMAT_R8_UNORM, 1));
    ID3D11RenderTargetView *first = h->target_view;
    harness_target(h, 4, 4, DXGI_FORMAT_R8_UNORM, 4);
    ID3D11DeviceContext_OMSetRenderTargets(h->context, 2, ((ID3D11RenderTargetView *[]){first, first}), NULL);
    ID3D11DeviceContext_OMSetRenderTargets(h->context, 2, ((ID3D11RenderTargetView *[]){first, h->target_view}), NULL);
    assert_ptr_equal(bound_target(h), h->target_view);
    ID3D11DeviceContext_PSSetShaderResources(h->context, 127, 2, ((ID3D11ShaderResourceView *[]){view, view}));
    ID3D11DeviceContext_PSSetShaderResources(h->context, ~0u, 2, ((ID3D11ShaderResourceView *[]){view, view}));
    assert_null(bound_view(h, 127));
    assert_null(bound_view(h, 0));

    D3D11_VIEWPORT viewport = {0, 0, -1, 4, 0, 1};
    UINT count = 1;
    ID3D11DeviceContext_RSSetViewports(h->context, 1, &viewport);
    ID3D11DeviceContext_RSGetViewports(h->context, &count, &viewport);
    assert_true(viewport.Width == 4);
}

static void context_states_swap_all_the_slots(void **state) {
    Harness *h = *state;
    const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_10_0;
    ID3D11Device1 *device = (ID3D11Device1 *)h->device;
    ID3D11DeviceContext1 *context = (ID3D11DeviceContext1 *)h->context;
    ID3DDeviceContextState *other = NULL, *first = NULL;
    harness_target(h, 4, 4, DXGI_FORMAT_R8_UNORM, 1);
    assert_ok(ID3D11Device1_CreateDeviceContextState(device, 0, &level, 1, D3D11_SDK_VERSION, &IID_ID3D11Device1, NULL,
                                                     &other));
    ID3D11DeviceContext1_SwapDeviceContextState(context, harness_own(h, other), &first);
    assert_null(bound_target(h));
    assert_int_equal(ID3D11Device1_GetFeatureLevel(device), level);
    ID3D11DeviceContext1_SwapDeviceContextState(context, harness_own(h, first), NULL);
    assert_ptr_equal(bound_target(h), h->target_view);
    ID3D11DeviceContext1_ClearState(context);
    assert_null(bound_target(h));
}

static void the_lock_may_be_held_around_calls(void **state) {
    Harness *h = *state;
    ID3D11Multithread *lock = NULL;
    assert_ok(ID3D11DeviceContext_QueryInterface(h->context, &IID_ID3D11Multithread, (void **)&lock));
    harness_own(h, lock);
    assert_false(ID3D11Multithread_SetMultithreadProtected(lock, TRUE));
    ID3D11Multithread_Enter(lock);
    harness_target(h, 4, 4, DXGI_FORMAT_R8_UNORM, 1);
    ID3D11Multithread_Leave(lock);
    assert_ptr_equal(bound_target(h), h->target_view);
    assert_true(ID3D11Multithread_GetMultithreadProtected(lock));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_slot_keeps_its_object_unseen),    HARNESS_TEST(a_subresource_is_never_read_and_written),
        HARNESS_TEST(a_read_only_plane_can_be_sampled),  HARNESS_TEST(bad_calls_change_nothing),
        HARNESS_TEST(context_states_swap_all_the_slots), HARNESS_TEST(the_lock_may_be_held_around_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
