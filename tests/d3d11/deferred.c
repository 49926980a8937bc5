/* Deferred contexts and command lists. Each test adds numbers into a target of one pixel. */
#include "support/harness.h"

typedef struct {
    Harness *h;
    ID3D11DeviceContext *immediate, *deferred;
    ID3D11Texture2D *sum;
    ID3D11Buffer *addend;
} Adder;

/* Sets the harness's context up to add, and leaves the addend as it is. */
static void prepare(Adder *adder, ID3D11DeviceContext *context) {
    Harness *h = adder->h;
    const D3D11_VIEWPORT viewport = {0, 0, 1, 1, 0, 1};
    h->context = context;
    harness_shader(h, "ps_5_0", "float addend; float4 main() : SV_Target { return addend; }");
    harness_blend_state(h, (D3D11_RENDER_TARGET_BLEND_DESC){TRUE, D3D11_BLEND_ONE, D3D11_BLEND_ONE, D3D11_BLEND_OP_ADD,
                                                            D3D11_BLEND_ONE, D3D11_BLEND_ONE, D3D11_BLEND_OP_ADD, 15});
    ID3D11DeviceContext_PSSetConstantBuffers(context, 0, 1, &adder->addend);
    ID3D11DeviceContext_OMSetRenderTargets(context, 1, &h->target_view, NULL);
    ID3D11DeviceContext_RSSetViewports(context, 1, &viewport);
    h->context = adder->immediate;
}

static ID3D11DeviceContext *new_deferred(Harness *h) {
    ID3D11DeviceContext *context = NULL;
    assert_ok(ID3D11Device_CreateDeferredContext(h->device, 0, &context));
    return harness_own(h, context);
}

static Adder new_adder(Harness *h) {
    Adder adder = {h, h->context, new_deferred(h), harness_target(h, 1, 1, DXGI_FORMAT_R32_FLOAT, 1),
                   harness_buffer(h,
                                  (D3D11_BUFFER_DESC){16, D3D11_USAGE_DYNAMIC, D3D11_BIND_CONSTANT_BUFFER,
                                                      .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE},
                                  NULL)};
    prepare(&adder, adder.immediate);
    prepare(&adder, adder.deferred);
    return adder;
}

static void set_addend(Adder *adder, ID3D11DeviceContext *context, float value) {
    D3D11_MAPPED_SUBRESOURCE mapped;
    assert_ok(
        ID3D11DeviceContext_Map(context, (ID3D11Resource *)adder->addend, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
    *(float *)mapped.pData = value;
    ID3D11DeviceContext_Unmap(context, (ID3D11Resource *)adder->addend, 0);
}

static void add(Adder *adder, ID3D11DeviceContext *context) {
    adder->h->context = context;
    harness_cover(adder->h);
    adder->h->context = adder->immediate;
}

static ID3D11CommandList *finish(Adder *adder, ID3D11DeviceContext *context, BOOL restore) {
    ID3D11CommandList *list = NULL;
    assert_ok(ID3D11DeviceContext_FinishCommandList(context, restore, &list));
    return harness_own(adder->h, list);
}

static int sum(Adder *adder) { return (int)*(const float *)harness_read(adder->h, adder->sum, 0); }

static void a_list_sees_and_leaves_buffers_as_it_runs(void **state) {
    Adder adder = new_adder(*state);
    add(&adder, adder.deferred);
    set_addend(&adder, adder.deferred, 100);
    add(&adder, adder.deferred);
    ID3D11CommandList *list = finish(&adder, adder.deferred, FALSE);
    set_addend(&adder, adder.immediate, 1);
    assert_int_equal(sum(&adder), 0);
    ID3D11DeviceContext_ExecuteCommandList(adder.immediate, list, TRUE);
    assert_int_equal(sum(&adder), 101);
    add(&adder, adder.immediate);
    ID3D11DeviceContext_ExecuteCommandList(adder.immediate, list, FALSE);
    assert_int_equal(sum(&adder), 401);
    add(&adder, adder.immediate); /* its slots are empty now */
    assert_int_equal(sum(&adder), 401);
}

static void slots_outlive_a_list_only_if_asked(void **state) {
    Adder adder = new_adder(*state);
    set_addend(&adder, adder.immediate, 1);
    finish(&adder, adder.deferred, TRUE);
    for (int i = 0; i < 2; i++) {
        add(&adder, adder.deferred);
        ID3D11DeviceContext_ExecuteCommandList(adder.immediate, finish(&adder, adder.deferred, FALSE), TRUE);
        assert_int_equal(sum(&adder), 1);
    }
}

static void lists_nest(void **state) {
    Adder adder = new_adder(*state);
    ID3D11DeviceContext *outer = new_deferred(adder.h);
    set_addend(&adder, adder.deferred, 10);
    add(&adder, adder.deferred);
    ID3D11DeviceContext_ClearState(adder.deferred);
    prepare(&adder, outer);
    ID3D11DeviceContext_ExecuteCommandList(outer, finish(&adder, adder.deferred, FALSE), TRUE);
    set_addend(&adder, outer, 1);
    add(&adder, outer);
    ID3D11DeviceContext_ExecuteCommandList(adder.immediate, finish(&adder, outer, FALSE), FALSE);
    assert_int_equal(sum(&adder), 11);
}

static void a_list_keeps_its_data_and_its_objects(void **state) {
    Adder adder = new_adder(*state);
    const D3D11_TEXTURE2D_DESC desc = {1, 1, 1, 1, DXGI_FORMAT_R32_FLOAT, .SampleDesc.Count = 1};
    ID3D11Texture2D *texture = NULL;
    float value = 7;
    assert_ok(ID3D11Device_CreateTexture2D(adder.h->device, &desc, NULL, &texture));
    ID3D11DeviceContext_UpdateSubresource(adder.deferred, (ID3D11Resource *)texture, 0, NULL, &value, 4, 4);
    ID3D11DeviceContext_CopyResource(adder.deferred, (ID3D11Resource *)adder.sum, (ID3D11Resource *)texture);
    value = 8;
    assert_int_equal(ID3D11Texture2D_Release(texture), 0);
    ID3D11DeviceContext_ExecuteCommandList(adder.immediate, finish(&adder, adder.deferred, FALSE), FALSE);
    assert_int_equal(sum(&adder), 7);
}

static void no_overwrite_needs_a_discard_in_the_same_list(void **state) {
    Adder adder = new_adder(*state);
    D3D11_MAPPED_SUBRESOURCE mapped;
    ID3D11Resource *buffer = (ID3D11Resource *)adder.addend;
    set_addend(&adder, adder.deferred, 3);
    assert_ok(ID3D11DeviceContext_Map(adder.deferred, buffer, 0, D3D11_MAP_WRITE_NO_OVERWRITE, 0, &mapped));
    assert_true(*(const float *)mapped.pData == 3);
    ID3D11DeviceContext_Unmap(adder.deferred, buffer, 0);
    finish(&adder, adder.deferred, TRUE);
    assert_result(ID3D11DeviceContext_Map(adder.deferred, buffer, 0, D3D11_MAP_WRITE_NO_OVERWRITE, 0, &mapped),
                  D3D11_ERROR_DEFERRED_CONTEXT_MAP_WITHOUT_INITIAL_DISCARD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_list_sees_and_leaves_buffers_as_it_runs),
        HARNESS_TEST(slots_outlive_a_list_only_if_asked),
        HARNESS_TEST(lists_nest),
        HARNESS_TEST(a_list_keeps_its_data_and_its_objects),
        HARNESS_TEST(no_overwrite_needs_a_discard_in_the_same_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
