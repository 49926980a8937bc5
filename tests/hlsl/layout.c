/* Where things go: constants in their buffers, resources in registers, and varyings in signatures. */
#include "support/harness.h"

#include <d3d11shader.h>

static ID3D11ShaderReflection *reflect(Harness *h, const char *profile, const char *source) {
    ID3DBlob *code = harness_compile(h, profile, source);
    void *reflection;
    assert_ok(D3DReflect(ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code), &IID_ID3D11ShaderReflection,
                         &reflection));
    return harness_own(h, reflection);
}

static void constants_are_packed_into_registers(void **state) {
    ID3D11ShaderReflection *r = reflect(
        *state, "ps_5_0",
        "struct S { float3 x; float2 y; };"
        "cbuffer A { float a; float2 b; float2 c; float d[2]; float e; float3x2 f; row_major float3x2 g; S h; double i; }\n"
        "#pragma pack_matrix(row_major)\n"
        "cbuffer B { float2 j : packoffset(c3.z); float4x2 k : packoffset(c4); }"
        "float l = 2.5; float m : register(c2);"
        "float4 main() : SV_Target { return a + j.x + l; }");
    static const struct {
        const char *name;
        UINT offset, size;
        BOOL used;
    } expected[] = {{"a", 0, 4, TRUE},    {"b", 4, 8, FALSE},   {"c", 16, 8, FALSE},  {"d", 32, 20, FALSE},
                    {"e", 52, 4, FALSE},  {"f", 64, 28, FALSE}, {"g", 96, 40, FALSE}, {"h", 144, 24, FALSE},
                    {"i", 168, 8, FALSE}, {"j", 56, 8, TRUE},   {"k", 64, 56, FALSE}, {"m", 32, 4, FALSE},
                    {"l", 36, 4, TRUE}};
    D3D11_SHADER_VARIABLE_DESC desc;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        ID3D11ShaderReflectionVariable *variable = r->lpVtbl->GetVariableByName(r, expected[i].name);
        assert_ok(variable->lpVtbl->GetDesc(variable, &desc));
        assert_int_equal(desc.StartOffset, expected[i].offset);
        assert_int_equal(desc.Size, expected[i].size);
        assert_int_equal(!!(desc.uFlags & D3D_SVF_USED), expected[i].used);
    }
    assert_true(*(const float *)desc.DefaultValue == 2.5f);
}

static void resources_take_the_lowest_free_registers(void **state) {
    ID3D11ShaderReflection *r =
        reflect(*state, "ps_5_0",
                "Texture2D unused, reserved : register(t1), pair[2], single; RWBuffer<uint> output; float global;"
                "cbuffer Fixed : register(b0) { float f; } cbuffer Free { float g; }"
                "float4 main() : SV_Target1 { output[0] = 1; return pair[1][0] + single[0] + f + g + global; }");
    static const struct {
        const char *name;
        UINT slot;
    } expected[] = {{"single", 0}, {"pair", 2}, {"output", 2}, {"Fixed", 0}, {"$Globals", 1}, {"Free", 2}};
    D3D11_SHADER_INPUT_BIND_DESC desc;
    for (UINT i = 0; i < COUNT_OF(expected); i++) {
        assert_ok(r->lpVtbl->GetResourceBindingDesc(r, i, &desc));
        assert_string_equal(desc.Name, expected[i].name);
        assert_int_equal(desc.BindPoint, expected[i].slot);
    }
    assert_result(r->lpVtbl->GetResourceBindingDesc(r, COUNT_OF(expected), &desc), E_INVALIDARG);
}

static void varyings_share_registers_if_interpolated_alike(void **state) {
    ID3D11ShaderReflection *r = reflect(
        *state, "ps_5_0",
        "float4 main(float4 p : SV_Position, float2 a : A, uint b : B, float3 c : C, float2 d : D, float2x2 e : E3,"
        "            bool f : SV_IsFrontFace, centroid float g : G) : SV_Target { return 0; }");
    static const struct {
        const char *name;
        UINT semantic_index, index, mask;
    } expected[] = {{"SV_Position", 0, 0, 15},
                    {"A", 0, 1, 3},
                    {"D", 0, 1, 12},
                    {"B", 0, 2, 1},
                    {"SV_IsFrontFace", 0, 2, 2},
                    {"C", 0, 3, 7},
                    {"E", 3, 4, 3},
                    {"E", 4, 5, 3},
                    {"G", 0, 6, 1}};
    for (UINT i = 0; i < COUNT_OF(expected); i++) {
        D3D11_SIGNATURE_PARAMETER_DESC desc;
        assert_ok(r->lpVtbl->GetInputParameterDesc(r, i, &desc));
        assert_string_equal(desc.SemanticName, expected[i].name);
        assert_int_equal(desc.SemanticIndex, expected[i].semantic_index);
        assert_int_equal(desc.Register, expected[i].index);
        assert_int_equal(desc.Mask, expected[i].mask);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {HARNESS_TEST(constants_are_packed_into_registers),
                                       HARNESS_TEST(resources_take_the_lowest_free_registers),
                                       HARNESS_TEST(varyings_share_registers_if_interpolated_alike)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
