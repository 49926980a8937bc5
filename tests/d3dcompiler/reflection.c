/* D3DReflect, on shaders whose layout follows from HLSL's packing rules. */
#include "blobs.h"

#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)

static void *reflect(const char *profile, const char *source, REFIID iid) {
    ID3DBlob *code = compile(profile, source);
    void *reflector;
    assert_ok(D3DReflect(CONTENTS(code), iid, &reflector));
    release(code);
    return reflector;
}

static void describes_constants(void **state) {
    (void)state;
    ID3D11ShaderReflection *shader =
        reflect("ps_5_0",
                "typedef float4x3 Bone; struct Light { float3 direction; float power; float range; };"
                "cbuffer Scene { float2 fog = float2(3, 4); Light lights[2]; Bone bones; };"
                "float4 main() : SV_Target { return lights[1].range; }",
                &IID_ID3D11ShaderReflection);
    ID3D11ShaderReflectionConstantBuffer *buffer = CALL(shader, GetConstantBufferByName, "Scene");
    D3D11_SHADER_BUFFER_DESC whole;
    assert_ok(CALL(buffer, GetDesc, &whole));
    assert_true(whole.Variables == 3 && whole.Size == 128 && buffer == CALL(shader, GetConstantBufferByIndex, 0));

    D3D11_SHADER_VARIABLE_DESC variable;
    assert_ok(CALL(CALL(buffer, GetVariableByIndex, 0), GetDesc, &variable));
    assert_true(!variable.uFlags && variable.StartTexture == UINT32_MAX);
    assert_memory_equal(variable.DefaultValue, ((float[]){3, 4}), 8);
    ID3D11ShaderReflectionVariable *lights = CALL(shader, GetVariableByName, "lights");
    assert_ok(CALL(lights, GetDesc, &variable));
    assert_true(variable.StartOffset == 16 && variable.Size == 32 + 20 && variable.uFlags == D3D_SVF_USED);
    assert_true(CALL(lights, GetBuffer) == buffer);

    ID3D11ShaderReflectionType *light = CALL(lights, GetType), *range = CALL(light, GetMemberTypeByName, "range");
    D3D11_SHADER_TYPE_DESC type;
    assert_ok(CALL(light, GetDesc, &type));
    assert_true(type.Class == D3D_SVC_STRUCT && type.Elements == 2 && type.Members == 3 && type.Columns == 5);
    assert_string_equal(type.Name, "Light");
    assert_string_equal(CALL(light, GetMemberTypeName, 1), "power");
    assert_ok(CALL(range, GetDesc, &type));
    assert_true(type.Offset == 16 && type.Type == D3D_SVT_FLOAT);
    assert_ok(range->lpVtbl->IsEqual(range, CALL(light, GetMemberTypeByIndex, 1)));
    assert_result(range->lpVtbl->IsEqual(range, CALL(light, GetMemberTypeByIndex, 0)), S_FALSE);
    assert_ok(CALL(CALL(CALL(buffer, GetVariableByName, "bones"), GetType), GetDesc, &type));
    assert_true(type.Class == D3D_SVC_MATRIX_COLUMNS && type.Rows == 4 && type.Columns == 3);
    assert_string_equal(type.Name, "Bone");

    /* What is missing is a stand-in, so a chain of calls fails only at its end. */
    ID3D11ShaderReflectionVariable *missing =
        CALL(CALL(shader, GetConstantBufferByName, "None"), GetVariableByIndex, 0);
    assert_result(CALL(CALL(CALL(missing, GetType), GetBaseClass), GetDesc, &type), E_FAIL);
    assert_result(CALL(CALL(light, GetMemberTypeByIndex, 3), GetDesc, &type), E_FAIL);
    assert_int_equal(CALL(shader, Release), 0);
}

static void describes_bindings_for_both_versions(void **state) {
    (void)state;
    static const char source[] = "Buffer<uint2> first : register(t0, space1), tables[3] : register(t4, space2);"
                                 "RWStructuredBuffer<float3> results : register(u1);"
                                 "[numthreads(2, 3, 4)] void main(uint i : SV_GroupIndex) {"
                                 "    results[results.IncrementCounter()] = tables[i][0].y + first[i].x; }";
    ID3D12ShaderReflection *shader = reflect("cs_5_1", source, &IID_ID3D12ShaderReflection);
    D3D12_SHADER_INPUT_BIND_DESC binding;
    assert_ok(CALL(shader, GetResourceBindingDescByName, "tables", &binding));
    assert_true(binding.BindPoint == 4 && binding.BindCount == 3 && binding.Space == 2 && binding.uID < 2);
    assert_true(binding.ReturnType == D3D_RETURN_TYPE_UINT && binding.Dimension == D3D_SRV_DIMENSION_BUFFER);
    UINT other_id = 1 - binding.uID, x, z;
    assert_ok(CALL(shader, GetResourceBindingDescByName, "first", &binding));
    assert_int_equal(binding.uID, other_id);
    assert_ok(CALL(shader, GetResourceBindingDescByName, "results", &binding));
    assert_true(binding.Type == D3D_SIT_UAV_RWSTRUCTURED_WITH_COUNTER && binding.NumSamples == 12);
    assert_result(CALL(shader, GetResourceBindingDesc, 3, &binding), E_INVALIDARG);
    assert_true(CALL(shader, GetThreadGroupSize, &x, NULL, &z) == 24 && x == 2 && z == 4);
    assert_int_equal(CALL(shader, Release), 0);

    ID3D11ShaderReflection *older = reflect("cs_5_1", source, &IID_ID3D11ShaderReflection);
    binding.uID = 99;
    assert_ok(CALL(older, GetResourceBindingDescByName, "tables", (D3D11_SHADER_INPUT_BIND_DESC *)&binding));
    assert_true(binding.BindCount == 3 && binding.uID == 99);
    assert_int_equal(CALL(older, Release), 0);
}

static void describes_a_pixel_shader(void **state) {
    (void)state;
    ID3D11ShaderReflection *shader =
        reflect("ps_5_0",
                "Texture2D image; SamplerState smooth; [earlydepthstencil]"
                "void main(float3 uv : UV2, uint i : SV_SampleIndex, out min16float2 color : SV_Target1,"
                "    out uint mask : SV_Coverage) {"
                "    color = (min16float2)image.SampleBias(smooth, uv.xz, 1).xy; mask = i; }",
                &IID_ID3D11ShaderReflection);
    D3D11_SHADER_DESC whole;
    assert_ok(CALL(shader, GetDesc, &whole));
    assert_true(whole.Version == 0x50 && whole.InputParameters == 2 && whole.OutputParameters == 2);
    assert_true(whole.BoundResources == 2 && whole.TextureBiasInstructions == 1 && !whole.TextureNormalInstructions);
    D3D11_SIGNATURE_PARAMETER_DESC element;
    assert_ok(CALL(shader, GetInputParameterDesc, 0, &element));
    assert_string_equal(element.SemanticName, "UV");
    assert_true(element.SemanticIndex == 2 && element.Mask == 7 && element.ReadWriteMask == 5);
    assert_ok(CALL(shader, GetOutputParameterDesc, 0, &element));
    assert_true(element.SystemValueType == D3D_NAME_TARGET && element.Register == 1 && element.ReadWriteMask == 12);
    assert_int_equal(element.MinPrecision, D3D_MIN_PRECISION_FLOAT_16);
    assert_ok(CALL(shader, GetOutputParameterDesc, 1, &element));
    assert_true(element.SystemValueType == D3D_NAME_COVERAGE && element.Register == UINT32_MAX);
    assert_result(CALL(shader, GetPatchConstantParameterDesc, 0, &element), E_INVALIDARG);
    assert_true(CALL(shader, IsSampleFrequencyShader));
    assert_int_equal(CALL(shader, GetRequiresFlags),
                     D3D_SHADER_REQUIRES_EARLY_DEPTH_STENCIL | D3D_SHADER_REQUIRES_MINIMUM_PRECISION);
    assert_int_equal(CALL(shader, Release), 0);
}

static void describes_a_geometry_shader(void **state) {
    (void)state;
    ID3D11ShaderReflection *shader = reflect(
        "gs_4_1",
        "struct V { float4 p : SV_Position; }; [maxvertexcount(9)]"
        "void main(lineadj V v[4], inout TriangleStream<V> s) { s.Append(v[0]); s.Append(v[3]); s.RestartStrip(); }",
        &IID_ID3D11ShaderReflection);
    D3D11_SHADER_DESC whole;
    D3D_FEATURE_LEVEL level;
    assert_ok(CALL(shader, GetDesc, &whole));
    assert_true(whole.EmitInstructionCount == 2 && whole.CutInstructionCount == 1 && whole.GSMaxOutputVertexCount == 9);
    assert_int_equal(whole.GSOutputTopology, D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
    assert_int_equal(CALL(shader, GetGSInputPrimitive), D3D_PRIMITIVE_LINE_ADJ);
    assert_ok(CALL(shader, GetMinFeatureLevel, &level));
    assert_int_equal(level, D3D_FEATURE_LEVEL_10_1);
    assert_int_equal(CALL(shader, Release), 0);
}

static void refuses_other_bytes_and_interfaces(void **state) {
    (void)state;
    ID3DBlob *code = compile("vs_4_0", "void main() {}");
    void *reflector;
    assert_result(D3DReflect(CONTENTS(code), &IID_ID3D10Blob, &reflector), E_INVALIDARG);
    assert_result(D3DReflect(NULL, 0, &IID_ID3D11ShaderReflection, &reflector), INVALID_CALL);
    assert_result(D3DReflect(CONTENTS(code) - 1, &IID_ID3D11ShaderReflection, &reflector), INVALID_CALL);
    assert_null(reflector);
    release(code);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(describes_constants),
        cmocka_unit_test(describes_bindings_for_both_versions),
        cmocka_unit_test(describes_a_pixel_shader),
        cmocka_unit_test(describes_a_geometry_shader),
        cmocka_unit_test(refuses_other_bytes_and_interfaces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
