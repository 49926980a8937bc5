/* D3DReflect, and the methods of a reflector itself. */
#include "api/d3dcompiler/reflector.h"

typedef ID3D11ShaderReflection IReflector;

static const DxbcDescription *description_of(const IReflector *self) { return &((const Reflector *)self)->description; }
static UINT statistic(const IReflector *self, Statistic which) { return description_of(self)->statistics[which]; }

static HRESULT STDMETHODCALLTYPE describe(IReflector *self, D3D11_SHADER_DESC *desc) {
    const DxbcDescription *description = description_of(self);
    const uint32_t *counts = description->statistics;
    DxbcVersion version = description->code.version;
    if (!desc) return E_FAIL;
    memset(desc, 0, sizeof *desc);
    desc->Version = version.stage == STAGE_COUNT ? 0 : dxbc_version_token(version);
    desc->Creator = description->reflection.creator;
    desc->Flags = description->reflection.compile_flags;
    desc->ConstantBuffers = description->reflection.buffer_count;
    desc->BoundResources = description->reflection.resource_count;
    desc->InputParameters = description->signatures[DXBC_INPUTS].count;
    desc->OutputParameters = description->signatures[DXBC_OUTPUTS].count;
    desc->PatchConstantParameters = description->signatures[DXBC_PATCH_CONSTANTS].count;
    desc->InstructionCount = counts[STAT_INSTRUCTIONS];
    desc->TempRegisterCount = counts[STAT_TEMPS];
    desc->TempArrayCount = counts[STAT_ARRAY_REGISTERS];
    desc->DefCount = counts[STAT_DEFINITIONS];
    desc->DclCount = counts[STAT_SIGNATURE];
    desc->TextureNormalInstructions = counts[STAT_SAMPLE];
    desc->TextureLoadInstructions = counts[STAT_LOAD];
    desc->TextureCompInstructions = counts[STAT_COMPARE];
    desc->TextureBiasInstructions = counts[STAT_BIAS];
    desc->TextureGradientInstructions = counts[STAT_GRADIENT];
    desc->FloatInstructionCount = counts[STAT_FLOAT];
    desc->IntInstructionCount = counts[STAT_INT];
    desc->UintInstructionCount = counts[STAT_UINT];
    desc->StaticFlowControlCount = counts[STAT_STATIC];
    desc->DynamicFlowControlCount = counts[STAT_DYNAMIC];
    desc->MacroInstructionCount = counts[STAT_MACROS];
    desc->ArrayInstructionCount = counts[STAT_ARRAY];
    desc->CutInstructionCount = counts[STAT_CUT];
    desc->EmitInstructionCount = counts[STAT_EMIT];
    desc->GSOutputTopology = counts[STAT_OUTPUT_TOPOLOGY];
    desc->GSMaxOutputVertexCount = counts[STAT_MAX_OUTPUT];
    desc->InputPrimitive = counts[STAT_INPUT_PRIMITIVE];
    desc->cGSInstanceCount = counts[STAT_GEOMETRY_INSTANCES];
    desc->cControlPoints = counts[STAT_CONTROL_POINTS];
    desc->HSOutputPrimitive = counts[STAT_OUTPUT_PRIMITIVE];
    desc->HSPartitioning = counts[STAT_PARTITIONING];
    desc->TessellatorDomain = counts[STAT_DOMAIN];
    desc->cBarrierInstructions = counts[STAT_BARRIER];
    desc->cInterlockedInstructions = counts[STAT_ATOMIC];
    desc->cTextureStoreInstructions = counts[STAT_STORE];
    return S_OK;
}

static ID3D11ShaderReflectionConstantBuffer *STDMETHODCALLTYPE buffer_by_index(IReflector *self, UINT index) {
    return reflector_buffer((Reflector *)self, index);
}

static ID3D11ShaderReflectionConstantBuffer *STDMETHODCALLTYPE buffer_by_name(IReflector *self, const char *name) {
    const Reflection *reflection = &description_of(self)->reflection;
    UINT index = 0;
    while (index < reflection->buffer_count && (!name || strcmp(reflection->buffers[index].name, name) != 0)) index++;
    return buffer_by_index(self, index);
}

static ID3D11ShaderReflectionVariable *STDMETHODCALLTYPE variable_by_name(IReflector *self, const char *name) {
    return reflector_variable((Reflector *)self, name);
}

/* As on Windows, the size that is written goes by the IID that the reflector was made for. */
static HRESULT STDMETHODCALLTYPE binding_by_index(IReflector *self, UINT index, D3D11_SHADER_INPUT_BIND_DESC *desc) {
    const Reflection *reflection = &description_of(self)->reflection;
    if (!desc || index >= reflection->resource_count) return E_INVALIDARG;
    const ReflectResource *resource = &reflection->resources[index];
    D3D12_SHADER_INPUT_BIND_DESC whole = {.Name = resource->name,
                                          .Type = resource->kind,
                                          .BindPoint = resource->slot,
                                          .BindCount = resource->count,
                                          .uFlags = resource->flags,
                                          .ReturnType = resource->return_type,
                                          .Dimension = resource->dimension,
                                          .NumSamples = resource->samples,
                                          .Space = resource->space,
                                          .uID = resource->id};
    memcpy(desc, &whole, ((Reflector *)self)->is_d3d12 ? sizeof whole : sizeof *desc);
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE binding_by_name(IReflector *self, const char *name,
                                                 D3D11_SHADER_INPUT_BIND_DESC *desc) {
    const Reflection *reflection = &description_of(self)->reflection;
    for (UINT i = 0; name && i < reflection->resource_count; i++)
        if (!strcmp(reflection->resources[i].name, name)) return binding_by_index(self, i, desc);
    return E_INVALIDARG;
}

static HRESULT describe_element(IReflector *self, DxbcSignatureKind kind, UINT index,
                                D3D11_SIGNATURE_PARAMETER_DESC *desc) {
    const DxbcSignature *signature = &description_of(self)->signatures[kind];
    if (!desc || index >= signature->count) return E_INVALIDARG;
    const DxbcElement *element = &signature->elements[index];
    memset(desc, 0, sizeof *desc);
    desc->SemanticName = element->semantic;
    desc->SemanticIndex = element->semantic_index;
    desc->Register = element->index;
    desc->SystemValueType = element->name;
    desc->ComponentType = element->component_type;
    desc->Mask = element->mask;
    desc->ReadWriteMask = element->access_mask;
    desc->Stream = element->stream;
    desc->MinPrecision = element->min_precision;
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE describe_input(IReflector *self, UINT index, D3D11_SIGNATURE_PARAMETER_DESC *desc) {
    return describe_element(self, DXBC_INPUTS, index, desc);
}

static HRESULT STDMETHODCALLTYPE describe_output(IReflector *self, UINT index, D3D11_SIGNATURE_PARAMETER_DESC *desc) {
    return describe_element(self, DXBC_OUTPUTS, index, desc);
}

static HRESULT STDMETHODCALLTYPE describe_patch_constant(IReflector *self, UINT index,
                                                         D3D11_SIGNATURE_PARAMETER_DESC *desc) {
    return describe_element(self, DXBC_PATCH_CONSTANTS, index, desc);
}

static UINT STDMETHODCALLTYPE mov_count(IReflector *self) { return statistic(self, STAT_MOV); }
static UINT STDMETHODCALLTYPE movc_count(IReflector *self) { return statistic(self, STAT_MOVC); }
static UINT STDMETHODCALLTYPE conversion_count(IReflector *self) { return statistic(self, STAT_CONVERT); }
static UINT STDMETHODCALLTYPE bitwise_count(IReflector *self) { return statistic(self, STAT_BITWISE); }
static D3D_PRIMITIVE STDMETHODCALLTYPE input_primitive(IReflector *self) {
    return statistic(self, STAT_INPUT_PRIMITIVE);
}
static BOOL STDMETHODCALLTYPE is_per_sample(IReflector *self) { return statistic(self, STAT_SAMPLE_FREQUENCY) != 0; }
static UINT STDMETHODCALLTYPE interface_slots(IReflector *self) { return description_of(self)->interface_slots; }

static HRESULT STDMETHODCALLTYPE lowest_feature_level(IReflector *self, D3D_FEATURE_LEVEL *level) {
    const DxbcDescription *description = description_of(self);
    unsigned model = dxbc_model(description->code.version);
    if (!level) return E_INVALIDARG;
    *level = model >= 50 ? D3D_FEATURE_LEVEL_11_0 : model == 41 ? D3D_FEATURE_LEVEL_10_1 : D3D_FEATURE_LEVEL_10_0;
    if (description->features & (FEATURE_UAVS_AT_EVERY_STAGE | FEATURE_64_UAVS)) *level = D3D_FEATURE_LEVEL_11_1;
    return S_OK;
}

static UINT STDMETHODCALLTYPE group_size(IReflector *self, UINT *x, UINT *y, UINT *z) {
    const uint32_t *size = description_of(self)->group_size;
    if (x) *x = size[0];
    if (y) *y = size[1];
    if (z) *z = size[2];
    return size[0] * size[1] * size[2];
}

static UINT64 STDMETHODCALLTYPE required_features(IReflector *self) {
    const DxbcDescription *description = description_of(self);
    UINT64 early_depth = description->global_flags & GLOBAL_EARLY_DEPTH ? D3D_SHADER_REQUIRES_EARLY_DEPTH_STENCIL : 0;
    return (description->features & ~(UINT64)FEATURE_RAW_BUFFERS) | early_depth;
}

static const ID3D11ShaderReflectionVtbl vtable = {
    COM_UNKNOWN_METHODS,
    .GetDesc = describe,
    .GetConstantBufferByIndex = buffer_by_index,
    .GetConstantBufferByName = buffer_by_name,
    .GetResourceBindingDesc = binding_by_index,
    .GetInputParameterDesc = describe_input,
    .GetOutputParameterDesc = describe_output,
    .GetPatchConstantParameterDesc = describe_patch_constant,
    .GetVariableByName = variable_by_name,
    .GetResourceBindingDescByName = binding_by_name,
    .GetMovInstructionCount = mov_count,
    .GetMovcInstructionCount = movc_count,
    .GetConversionInstructionCount = conversion_count,
    .GetBitwiseInstructionCount = bitwise_count,
    .GetGSInputPrimitive = input_primitive,
    .IsSampleFrequencyShader = is_per_sample,
    .GetNumInterfaceSlots = interface_slots,
    .GetMinFeatureLevel = lowest_feature_level,
    .GetThreadGroupSize = group_size,
    .GetRequiresFlags = required_features,
};

static void destroy(ComObject *object) { arena_free(&((Reflector *)object)->arena); }

static const ComClass reflector_class = {
    .vtable = &vtable, .iids = COM_IIDS(&IID_ID3D11ShaderReflection, &IID_ID3D12ShaderReflection), .destroy = destroy};

COM_EXPORT HRESULT WINAPI D3DReflect(const void *data, SIZE_T data_size, REFIID riid, void **reflector) {
    if (!riid || !reflector) return E_INVALIDARG;
    *reflector = NULL;
    Reflector *created = com_create(&reflector_class, sizeof *created, NULL);
    if (!created) return E_OUTOFMEMORY;
    created->is_d3d12 = IsEqualGUID(riid, &IID_ID3D12ShaderReflection);
    DxbcResult parsed = dxbc_describe(&created->arena, (DxbcBytes){data, data_size}, &created->description, NULL);
    HRESULT result = blob_result(parsed, COMPILER_INVALID_CALL);
    if (SUCCEEDED(result) && !com_iid_in(riid, reflector_class.iids)) result = E_INVALIDARG;
    if (SUCCEEDED(result) && !arena_guard(&created->arena, reflector_make_parts, created)) result = E_OUTOFMEMORY;
    if (SUCCEEDED(result))
        *reflector = created;
    else
        com_release(created);
    return result;
}
