/* Queries, predication and fences. */
#include "support/harness.h"

static void *new_query(Harness *h, D3D11_QUERY kind) {
    ID3D11Query *query = NULL;
    assert_ok(ID3D11Device_CreateQuery(h->device, (&(D3D11_QUERY_DESC){kind, 0}), &query));
    return harness_own(h, query);
}

static void await(Harness *h, void *query, void *data, UINT size) {
    HRESULT status = S_FALSE;
    while (status == S_FALSE) status = ID3D11DeviceContext_GetData(h->context, query, data, size, 0);
    assert_ok(status);
}

static UINT64 await_number(Harness *h, void *query) {
    UINT64 number = 0;
    await(h, query, &number, sizeof number);
    return number;
}

static void *white_target(Harness *h, UINT width, UINT height) {
    harness_shader(h, "ps_5_0", "float4 main() : SV_Target { return 1; }");
    return harness_target(h, width, height, DXGI_FORMAT_R8_UNORM, 1);
}

static void queries_may_overlap(void **state) {
    Harness *h = *state;
    void *first = new_query(h, D3D11_QUERY_OCCLUSION), *second = new_query(h, D3D11_QUERY_OCCLUSION);
    white_target(h, 5, 3);
    assert_result(ID3D11DeviceContext_GetData(h->context, first, NULL, 0, 0), DXGI_ERROR_INVALID_CALL);
    ID3D11DeviceContext_Begin(h->context, first);
    harness_cover(h);
    ID3D11DeviceContext_Begin(h->context, second);
    harness_cover(h);
    ID3D11DeviceContext_End(h->context, first);
    ID3D11DeviceContext_Flush(h->context);
    harness_cover(h);
    harness_cover(h);
    ID3D11DeviceContext_End(h->context, second);
    assert_int_equal(await_number(h, first), 2 * 15);
    assert_int_equal(await_number(h, second), 3 * 15);
    ID3D11DeviceContext_Begin(h->context, first); /* and it is released while it counts */
}

static void timestamps_advance_and_events_arrive(void **state) {
    Harness *h = *state;
    void *clock = new_query(h, D3D11_QUERY_TIMESTAMP_DISJOINT), *event = new_query(h, D3D11_QUERY_EVENT);
    void *before = new_query(h, D3D11_QUERY_TIMESTAMP), *after = new_query(h, D3D11_QUERY_TIMESTAMP);
    D3D11_QUERY_DATA_TIMESTAMP_DISJOINT disjoint;
    BOOL done = FALSE;
    white_target(h, 64, 64);
    ID3D11DeviceContext_Begin(h->context, clock);
    ID3D11DeviceContext_End(h->context, before);
    harness_cover(h);
    ID3D11DeviceContext_End(h->context, after);
    ID3D11DeviceContext_End(h->context, clock);
    ID3D11DeviceContext_End(h->context, event);
    await(h, event, &done, sizeof done);
    await(h, clock, &disjoint, sizeof disjoint);
    assert_true(done && disjoint.Frequency && !disjoint.Disjoint);
    assert_true(await_number(h, before) < await_number(h, after));
}

static void a_flush_ends_an_event_with_no_work_before_it(void **state) {
    Harness *h = *state;
    void *event = new_query(h, D3D11_QUERY_EVENT);
    HRESULT status = S_FALSE;
    ID3D11DeviceContext_End(h->context, event);
    ID3D11DeviceContext_Flush(h->context);
    while (status == S_FALSE)
        status = ID3D11DeviceContext_GetData(h->context, event, NULL, 0, D3D11_ASYNC_GETDATA_DONOTFLUSH);
    assert_ok(status);
}

static void a_predicate_skips_draws_clears_and_updates(void **state) {
    Harness *h = *state;
    void *predicate = new_query(h, D3D11_QUERY_OCCLUSION_PREDICATE), *target = white_target(h, 1, 1);
    void *buffer = harness_constants(h, 0, NULL, 16);
    const uint8_t nines[16] = {9};
    ID3D11DeviceContext_Begin(h->context, predicate);
    ID3D11DeviceContext_End(h->context, predicate);
    for (BOOL skip_if = FALSE; skip_if <= TRUE; skip_if++) {
        ID3D11DeviceContext_SetPredication(h->context, predicate, skip_if);
        ID3D11DeviceContext_ClearRenderTargetView(h->context, h->target_view, ((float[4]){0.5f}));
        ID3D11DeviceContext_Flush(h->context);
        harness_cover(h);
        ID3D11DeviceContext_UpdateSubresource(h->context, buffer, 0, NULL, nines, 0, 0);
        ID3D11DeviceContext_SetPredication(h->context, NULL, FALSE);
        assert_int_equal(*(const uint8_t *)harness_read(h, target, 0), skip_if ? 255 : 0);
        assert_int_equal(*(const uint8_t *)harness_read(h, buffer, 0), skip_if ? 9 : 0);
    }
}

static void a_fence_sets_its_events(void **state) {
    Harness *h = *state;
    ID3D11DeviceContext4 *context = (ID3D11DeviceContext4 *)h->context;
    ID3D11Fence *fence = NULL;
    HANDLE event = CreateEventA(NULL, FALSE, FALSE, NULL);
    assert_ok(ID3D11Device5_CreateFence((ID3D11Device5 *)h->device, 3, D3D11_FENCE_FLAG_NONE, &IID_ID3D11Fence,
                                        (void **)&fence));
    harness_own(h, fence);
    assert_int_equal(ID3D11Fence_GetCompletedValue(fence), 3);
    assert_ok(ID3D11Fence_SetEventOnCompletion(fence, 5, event));
    white_target(h, 64, 64);
    harness_cover(h);
    assert_ok(ID3D11DeviceContext4_Signal(context, fence, 4));
    assert_ok(ID3D11Fence_SetEventOnCompletion(fence, 4, NULL));
    assert_int_equal(ID3D11Fence_GetCompletedValue(fence), 4);
    assert_int_equal(WaitForSingleObject(event, 0), WAIT_TIMEOUT);
    harness_cover(h);
    assert_ok(ID3D11DeviceContext4_Signal(context, fence, 6));
    assert_int_equal(WaitForSingleObject(event, INFINITE), WAIT_OBJECT_0);
    assert_int_equal(ID3D11Fence_GetCompletedValue(fence), 6);
    CloseHandle(event);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(queries_may_overlap),
        HARNESS_TEST(timestamps_advance_and_events_arrive),
        HARNESS_TEST(a_flush_ends_an_event_with_no_work_before_it),
        HARNESS_TEST(a_predicate_skips_draws_clears_and_updates),
        HARNESS_TEST(a_fence_sets_its_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
