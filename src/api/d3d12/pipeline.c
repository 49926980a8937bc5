/* ID3D12PipelineState. */
#include "api/d3d12/pipeline.h"

#include "base/log.h"
#include "shader/dxbc/container.h"

#include <stdlib.h>

static void dispose(Device *backend, void *thing) {
    Pipeline *pipeline = thing;
    for (Fitted *fitted; (fitted = pipeline->fitted); free(fitted)) {
        pipeline->fitted = fitted->next;
        if (fitted->pipeline) backend->functions->destroy_pipeline(backend, fitted->pipeline);
    }
    for (size_t i = 0; i < STAGE_COUNT; i++)
        if (pipeline->desc.shaders[i]) backend->functions->destroy_shader(backend, pipeline->desc.shaders[i]);
    arena_free(&pipeline->arena);
    free(pipeline);
}

static const Fitted *find_fitted(const Pipeline *pipeline, const DrawSetting *setting) {
    const Fitted *fitted = pipeline->fitted;
    while (fitted && memcmp(&fitted->setting, setting, sizeof *setting) != 0) fitted = fitted->next;
    return fitted;
}

static const Fitted *add_fitted(Device *backend, Pipeline *pipeline, const DrawSetting *setting) {
    Fitted *fitted = malloc(sizeof *fitted);
    if (!fitted) return NULL;
    *fitted = (Fitted){pipeline->fitted, *setting, NULL};
    DevicePipelineDesc desc = pipeline->desc;
    DrawSetting used = *setting;
    memset(used.formats + pipeline->target_count, 0, DEVICE_MAX_TARGETS - pipeline->target_count);
    if ((desc.shaders[STAGE_COMPUTE] || translate_fit_pipeline(&desc, &used)) &&
        !(fitted->pipeline = backend->functions->create_pipeline(backend, &desc))) {
        free(fitted);
        return NULL;
    }
    pipeline->fitted = fitted;
    return fitted;
}

const Fitted *d3d12_fit(Device12 *device, Pipeline *pipeline, const DrawSetting *setting) {
    const Fitted *fitted = find_fitted(pipeline, setting);
    if (fitted) return fitted;
    mutex_lock(&device->mutex);
    if (!(fitted = find_fitted(pipeline, setting))) fitted = add_fitted(device->backend, pipeline, setting);
    mutex_unlock(&device->mutex);
    return fitted;
}

static HRESULT STDMETHODCALLTYPE get_cached_blob(ID3D12PipelineState *self, ID3DBlob **blob) {
    return com_not_implemented_for("ID3D12PipelineState::GetCachedBlob", blob);
}

static void destroy(ComObject *object) {
    PipelineState *state = (PipelineState *)object;
    scheduler_retire(d3d12_device_of(object), dispose, state->pipeline);
    com_drop((ComObject *)state->signature);
}

static const ID3D12PipelineStateVtbl vtable = {D3D12_CHILD_METHODS, .GetCachedBlob = get_cached_blob};
const ComClass d3d12_pipeline_class = {
    .vtable = &vtable, .iids = D3D12_PAGEABLE_IIDS(&IID_ID3D12PipelineState), .destroy = destroy};

typedef struct {
    Device12 *device;
    const D3D12_GRAPHICS_PIPELINE_STATE_DESC *desc;
    DxbcBytes code[STAGE_COUNT];
    const RootSignature12 *signature;
    Pipeline *pipeline;
    const char *problem;
} Making;

static bool has_chunk(DxbcBytes code, const char *tag) {
    DxbcContainer container;
    return code.data && !dxbc_open(code, &container) && dxbc_find(&container, tag).bytes.data;
}

static const char *read_stage(Making *m, ShaderStage stage) {
    Pipeline *pipeline = m->pipeline;
    StagePlan *plan = &pipeline->stages[stage];
    const char *problem = NULL;
    DxbcResult result = dxbc_read(&pipeline->arena, m->code[stage], &plan->shader, &problem);
    if (result == DXBC_OUT_OF_MEMORY) arena_abandon(&pipeline->arena);
    if (result != DXBC_OK) return problem;
    if (plan->shader.stage != stage) return "a shader is for another stage";
    d3d12_split_ranges(&pipeline->arena, &plan->shader);
    if ((problem = d3d12_plan_bindings(&pipeline->arena, plan, m->signature))) return problem;
    for (uint32_t i = 0; i < plan->shader.binding_count; i++)
        pipeline->has_effects |=
            plan->shader.bindings[i].kind == IR_BIND_UAV || plan->shader.bindings[i].kind == IR_BIND_COUNTER;
    pipeline->stage_mask |= 1u << stage;
    pipeline->signature = m->signature;
    pipeline->reads_root |= plan->parameters != 0;
    pipeline->desc.shaders[stage] = m->device->backend->functions->create_shader(m->device->backend, &plan->shader);
    if (!pipeline->desc.shaders[stage]) arena_abandon(&pipeline->arena);
    return NULL;
}

static bool has_second_source(DeviceTargetState t) {
    return MAX(MAX(t.color.source, t.color.target), MAX(t.alpha.source, t.alpha.target)) >= BLEND_SECOND_COLOR;
}

static const char *read_states(const D3D12_GRAPHICS_PIPELINE_STATE_DESC *given, DevicePipelineDesc *desc) {
    const D3D12_RASTERIZER_DESC *r = &given->RasterizerState;
    const D3D11_RASTERIZER_DESC2 raster = {(D3D11_FILL_MODE)r->FillMode,
                                           (D3D11_CULL_MODE)r->CullMode,
                                           r->FrontCounterClockwise,
                                           r->DepthBias,
                                           r->DepthBiasClamp,
                                           r->SlopeScaledDepthBias,
                                           r->DepthClipEnable,
                                           TRUE,
                                           r->MultisampleEnable,
                                           r->AntialiasedLineEnable,
                                           r->ForcedSampleCount,
                                           (UINT)r->ConservativeRaster};
    D3D11_BLEND_DESC1 blend;
    D3D11_DEPTH_STENCIL_DESC depth;
    memcpy(&blend, &given->BlendState, sizeof blend);
    memcpy(&depth, &given->DepthStencilState, sizeof depth);
    StateDesc states[3];
    const char *problem = translate_normalize_raster(&raster, D3D_FEATURE_LEVEL_11_1, &states[0]);
    if (!problem) problem = translate_normalize_depth(&depth, D3D_FEATURE_LEVEL_11_1, &states[1]);
    if (!problem) problem = translate_normalize_blend(&blend, D3D_FEATURE_LEVEL_11_1, &states[2]);
    if (problem) return problem;
    desc->raster = translate_raster(&states[0].raster);
    desc->depth = translate_depth(&states[1].depth);
    for (UINT i = 0; i < DEVICE_MAX_TARGETS; i++) {
        desc->targets[i] = translate_blend(&states[2].blend.RenderTarget[i]);
        if (i && (blend.IndependentBlendEnable || i < given->NumRenderTargets) && desc->targets[i].blend &&
            (has_second_source(desc->targets[0]) || has_second_source(desc->targets[i])))
            return "with two sources, only the first target can blend";
        if (i >= given->NumRenderTargets && given->RTVFormats[i])
            return "a render target beyond the count has a format";
    }
    desc->alpha_to_coverage = blend.AlphaToCoverageEnable;
    desc->sample_mask = given->SampleMask;
    desc->strip_cut = !given->IBStripCutValue                                               ? CUT_NEVER
                      : given->IBStripCutValue == D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_0xFFFF ? CUT_16_ONES
                                                                                            : CUT_32_ONES;
    return given->NumRenderTargets > DEVICE_MAX_TARGETS ? "there are more than 8 render targets" : NULL;
}

static const char *read_streams(Making *m) {
    const D3D12_STREAM_OUTPUT_DESC *given = &m->desc->StreamOutput;
    Pipeline *pipeline = m->pipeline;
    if (!(m->signature->desc.flags & D3D12_ROOT_SIGNATURE_FLAG_ALLOW_STREAM_OUTPUT))
        return "the root signature does not allow stream output";
    if (given->NumEntries > D3D12_SO_STREAM_COUNT * D3D12_SO_OUTPUT_COMPONENT_COUNT)
        return "there are too many entries for stream output";
    ShaderStage last = m->code[STAGE_GEOMETRY].data ? STAGE_GEOMETRY
                       : m->code[STAGE_DOMAIN].data ? STAGE_DOMAIN
                                                    : STAGE_VERTEX;
    const StreamDeclaration declaration = {(const void *)given->pSODeclaration, given->pBufferStrides,
                                           given->NumEntries, given->NumStrides, given->RasterizedStream};
    DeviceStreamOutput *output = ARENA_NEW(&pipeline->arena, DeviceStreamOutput, 1);
    pipeline->desc.stream_output = output;
    pipeline->has_effects = true;
    return translate_streams(&declaration, &pipeline->stages[last].shader.outputs, D3D_FEATURE_LEVEL_11_1,
                             ARENA_NEW(&pipeline->arena, DeviceStreamEntry, given->NumEntries), output);
}

static const char *read_graphics(Making *m) {
    Pipeline *pipeline = m->pipeline;
    const D3D12_INPUT_LAYOUT_DESC *layout = &m->desc->InputLayout;
    if (!m->code[STAGE_VERTEX].data) return "there is neither a vertex shader nor a compute shader";
    bool hull = m->code[STAGE_HULL].data,
         patches = m->desc->PrimitiveTopologyType == D3D12_PRIMITIVE_TOPOLOGY_TYPE_PATCH;
    if (hull == !m->code[STAGE_DOMAIN].data || (hull && !patches) ||
        (patches && !hull && !m->code[STAGE_GEOMETRY].data))
        return "a hull shader, a domain shader and patches go together";
    pipeline->target_count = m->desc->NumRenderTargets;
    pipeline->desc.samples = (uint8_t)CLAMP(m->desc->SampleDesc.Count, 1, 8);
    const char *problem = read_states(m->desc, &pipeline->desc);
    static const D3D11_INPUT_ELEMENT_DESC none;
    if (!problem)
        problem = translate_elements(d3d12_abilities(m->device),
                                     layout->NumElements ? (const void *)layout->pInputElementDescs : &none,
                                     layout->NumElements, &pipeline->stages[STAGE_VERTEX].shader.inputs,
                                     pipeline->desc.attributes, &pipeline->buffer_count);
    return problem || !m->desc->StreamOutput.NumEntries ? problem : read_streams(m);
}

static void make(void *context) {
    Making *m = context;
    for (ShaderStage stage = 0; !m->problem && stage < STAGE_COUNT; stage++)
        if (m->code[stage].data) m->problem = read_stage(m, stage);
    if (m->problem) return;
    if (!m->code[STAGE_COMPUTE].data)
        m->problem = read_graphics(m);
    else if (m->pipeline->stage_mask != 1u << STAGE_COMPUTE)
        m->problem = "a compute shader goes with no other";
}

/* With a public reference: the one that was given, or else the first that a shader carries. */
static RootSignature12 *find_signature(const Making *m) {
    void *signature = NULL;
    if (m->desc->pRootSignature)
        return d3d12_owns(m->device, m->desc->pRootSignature, &d3d12_root_signature_class)
                   ? com_share(m->desc->pRootSignature)
                   : NULL;
    for (size_t i = 0; !signature && i < STAGE_COUNT; i++)
        if (has_chunk(m->code[i], "RTS0"))
            d3d12_create_root_signature((ID3D12Device4 *)m->device, 0, m->code[i].data, m->code[i].size,
                                        &IID_ID3D12RootSignature, &signature);
    return signature;
}

static HRESULT fill(PipelineState *state, Making *m, void **result) {
    static const char call[] = "Creating a pipeline state";
    for (size_t i = 0; i < STAGE_COUNT; i++)
        if (has_chunk(m->code[i], "DXIL")) {
            log_message(
                "%s: a shader is DXIL (Shader Model 6), which is not supported; compile it for Shader Model 5.1", call);
            return E_INVALIDARG;
        }
    if (!(m->signature = state->signature = find_signature(m)))
        return d3d12_reject(m->device, call, "there is no root signature");
    com_hold(&state->signature->object);
    com_release(state->signature);
    if (!(m->pipeline = state->pipeline = calloc(1, sizeof *state->pipeline)) ||
        !arena_guard(&m->pipeline->arena, make, m))
        return E_OUTOFMEMORY;
    return d3d12_may_create(m->device, call, m->problem, result);
}

HRESULT d3d12_make_pipeline(Device12 *device, const PipelineRequest *request, REFIID iid, void **result) {
    const D3D12_GRAPHICS_PIPELINE_STATE_DESC *g = &request->graphics;
    const D3D12_SHADER_BYTECODE code[STAGE_COUNT] = {g->VS, g->HS, g->DS, g->GS, g->PS, request->compute};
    Making m = {.device = device, .desc = g};
    for (size_t i = 0; i < STAGE_COUNT; i++)
        if (code[i].BytecodeLength) m.code[i] = (DxbcBytes){code[i].pShaderBytecode, code[i].BytecodeLength};
    if (result) *result = NULL;
    PipelineState *state = com_create(&d3d12_pipeline_class, sizeof *state, &device->object);
    if (!state) return E_OUTOFMEMORY;
    HRESULT status = fill(state, &m, result);
    if (status == S_OK) return com_return(state, iid, result);
    com_release(state);
    return status;
}

HRESULT STDMETHODCALLTYPE d3d12_create_graphics_pipeline_state(ID3D12Device4 *self,
                                                               const D3D12_GRAPHICS_PIPELINE_STATE_DESC *desc,
                                                               REFIID iid, void **result) {
    PipelineRequest request = {0};
    if (desc) request.graphics = *desc;
    return d3d12_make_pipeline((Device12 *)self, &request, iid, result);
}

HRESULT STDMETHODCALLTYPE d3d12_create_compute_pipeline_state(ID3D12Device4 *self,
                                                              const D3D12_COMPUTE_PIPELINE_STATE_DESC *desc, REFIID iid,
                                                              void **result) {
    PipelineRequest request = {0};
    if (desc) request = (PipelineRequest){.graphics.pRootSignature = desc->pRootSignature, .compute = desc->CS};
    return d3d12_make_pipeline((Device12 *)self, &request, iid, result);
}
