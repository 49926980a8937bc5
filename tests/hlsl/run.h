/* Runs a compute shader whose u0 is `RWByteAddressBuffer results`. */
#ifndef WEFT_TESTS_HLSL_RUN_H
#define WEFT_TESTS_HLSL_RUN_H

#include "support/harness.h"

#include <stdbool.h>
#include <stdio.h>

static inline const void *run_compute(Harness *h, const char *source, UINT result_bytes) {
    D3D11_BUFFER_DESC desc = {.ByteWidth = result_bytes,
                              .BindFlags = D3D11_BIND_UNORDERED_ACCESS,
                              .MiscFlags = D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS};
    D3D11_UNORDERED_ACCESS_VIEW_DESC view_desc = {DXGI_FORMAT_R32_TYPELESS, D3D11_UAV_DIMENSION_BUFFER,
                                                  .Buffer = {0, result_bytes / 4, D3D11_BUFFER_UAV_FLAG_RAW}};
    ID3D11Buffer *results = harness_buffer(h, desc, NULL);
    ID3D11UnorderedAccessView *view;
    assert_ok(ID3D11Device_CreateUnorderedAccessView(h->device, (ID3D11Resource *)results, &view_desc, &view));
    ID3D11DeviceContext_CSSetUnorderedAccessViews(h->context, 0, 1, &view, NULL);
    harness_own(h, view);
    harness_shader(h, "cs_5_0", source);
    ID3D11DeviceContext_Dispatch(h->context, 1, 1, 1);
    return harness_read(h, results, 0);
}

/* Runs `float4 test()` with `v` = (1, 2, 3, 4), once as a constant and once as a uniform, so that both the compiler's
 * arithmetic and the shader's are checked. */
static inline void assert_gives(Harness *h, const char *program, const double *expected, double tolerance) {
    static const char *const inputs[] = {"static const float4 v = {1, 2, 3, 4};",
                                         "cbuffer B : register(b0) { float4 v; }"};
    harness_constants(h, 0, (const float[]){1, 2, 3, 4}, 16);
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        char source[2048];
        snprintf(source, sizeof source,
                 "%s RWByteAddressBuffer results : register(u0);\n%s\n"
                 "[numthreads(1, 1, 1)] void main() { results.Store4(0, asuint(test())); }",
                 inputs[i], program);
        const float *found = run_compute(h, source, 16);
        for (unsigned k = 0; k < 4; k++)
            if (!(found[k] >= expected[k] - tolerance && found[k] <= expected[k] + tolerance))
                fail_msg("%s\ncomponent %u is %.9g, not %.9g", source, k, found[k], expected[k]);
    }
}

#endif
