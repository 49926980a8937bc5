/* Reading and writing the chunks that list a shader's inputs, outputs and patch constants. */
#include "shader/dxbc/signature.h"

#include "shader/dxbc/instruction.h"

#include <strings.h>

/* The longest layout. ISGN, OSGN and PCSG lack the first and the last field, and OSG5 lacks the last. */
typedef struct {
    uint32_t stream, semantic, semantic_index, name, component_type, index;
    uint8_t mask, access_mask, padding[2];
    uint32_t min_precision;
} Record;

enum { MAX_ELEMENTS = DXBC_MAX_STREAMS * IR_MAX_REGISTERS * 4, MAX_SEMANTIC_LENGTH = 2048 };

static const char *const signature_tags[] = {DXBC_INPUT_TAGS, DXBC_OUTPUT_TAGS, DXBC_PATCH_CONSTANT_TAGS};

/* A pixel shader's outputs are stored with no D3D_NAME, and known by their semantics. */
static const struct {
    const char *semantic;
    uint8_t name, system_value;
} pixel_outputs[] = {
    {"SV_Target", DXBC_NAME_TARGET, IR_SV_TARGET},
    {"SV_Depth", DXBC_NAME_DEPTH, IR_SV_DEPTH},
    {"SV_Coverage", DXBC_NAME_COVERAGE, IR_SV_COVERAGE},
    {"SV_DepthGreaterEqual", DXBC_NAME_DEPTH_GREATER_EQUAL, IR_SV_DEPTH_GREATER_EQUAL},
    {"SV_DepthLessEqual", DXBC_NAME_DEPTH_LESS_EQUAL, IR_SV_DEPTH_LESS_EQUAL},
    {"SV_StencilRef", DXBC_NAME_STENCIL_REFERENCE, IR_SV_STENCIL_REFERENCE},
    {"COLOR", DXBC_NAME_TARGET, IR_SV_TARGET},
    {"DEPTH", DXBC_NAME_DEPTH, IR_SV_DEPTH},
};

static size_t record_start(const DxbcChunk *chunk) { return chunk->tag[3] == '1' || chunk->tag[3] == '5' ? 0 : 4; }
static size_t record_size(const DxbcChunk *chunk) {
    return (chunk->tag[3] == '1' ? sizeof(Record) : offsetof(Record, min_precision)) - record_start(chunk);
}

/* STAGE_COUNT if the container has no code. */
static ShaderStage stage_of(const DxbcContainer *container) {
    DxbcBytes code = dxbc_find(container, DXBC_CODE_TAGS).bytes;
    return code.size < 4 ? STAGE_COUNT : dxbc_version(dxbc_word_at(code.data, 0)).stage;
}

static uint32_t pixel_output_name(const char *semantic, ShaderStage stage) {
    for (size_t i = 0; i < COUNT_OF(pixel_outputs); i++) {
        bool is_legacy = pixel_outputs[i].semantic[0] != 'S';
        if ((stage == STAGE_PIXEL || !is_legacy) && !strcasecmp(semantic, pixel_outputs[i].semantic))
            return pixel_outputs[i].name;
    }
    return 0;
}

DxbcSignature dxbc_parse_signature(DxbcJob *job, const DxbcContainer *container, DxbcSignatureKind kind) {
    DxbcChunk chunk = dxbc_find(container, signature_tags[kind]);
    if (!chunk.bytes.data) return (DxbcSignature){0};
    DxbcBytes bytes = dxbc_keep(job->arena, chunk.bytes);
    const void *header = dxbc_span(job, bytes, 0, 2, 4, "a signature");
    uint32_t count = dxbc_word_at(header, 0);
    if (count > MAX_ELEMENTS) dxbc_fail(job, "a signature has %u elements", count);
    size_t size = record_size(&chunk);
    const char *records = dxbc_span(job, bytes, dxbc_word_at(header, 4), count, size, "a signature");
    ShaderStage stage = stage_of(container);
    DxbcElement *elements = ARENA_NEW(job->arena, DxbcElement, count);
    for (uint32_t i = 0; i < count; i++) {
        Record record = {0};
        memcpy((char *)&record + record_start(&chunk), records + i * size, size);
        const char *semantic = dxbc_string(job, bytes, record.semantic, "a semantic");
        if (strnlen(semantic, MAX_SEMANTIC_LENGTH) == MAX_SEMANTIC_LENGTH) dxbc_fail(job, "a semantic is too long");
        if (!record.name && kind == DXBC_OUTPUTS && (stage == STAGE_PIXEL || stage == STAGE_COUNT))
            record.name = pixel_output_name(semantic, stage);
        elements[i] = (DxbcElement){.semantic = semantic,
                                    .stream = record.stream,
                                    .semantic_index = record.semantic_index,
                                    .name = record.name,
                                    .component_type = record.component_type,
                                    .index = record.index,
                                    .mask = record.mask,
                                    .access_mask = record.access_mask,
                                    .min_precision = record.min_precision};
    }
    bool is_output = kind == DXBC_OUTPUTS || (kind == DXBC_PATCH_CONSTANTS && stage != STAGE_DOMAIN);
    return (DxbcSignature){elements, count, .present = true, .is_output = is_output};
}

static IrSystemValue system_value_of(DxbcJob *job, const DxbcElement *element) {
    if (element->name <= IR_SV_SAMPLE_INDEX) return (IrSystemValue)element->name;
    if (element->name == DXBC_NAME_QUAD_INSIDE || element->name == DXBC_NAME_TRIANGLE_INSIDE)
        return IR_SV_INSIDE_FACTOR;
    if (element->name <= DXBC_NAME_LINE_DENSITY) return IR_SV_EDGE_FACTOR;
    for (size_t i = 0; i < COUNT_OF(pixel_outputs); i++)
        if (pixel_outputs[i].name == element->name) return pixel_outputs[i].system_value;
    dxbc_fail(job, "%s is system value %u, which is not supported", element->semantic, element->name);
}

IrSignature dxbc_convert_signature(DxbcJob *job, DxbcSignature signature) {
    IrElement *elements = ARENA_NEW(job->arena, IrElement, signature.count);
    uint8_t taken[DXBC_MAX_STREAMS][IR_MAX_REGISTERS] = {0};
    for (uint32_t i = 0; i < signature.count; i++) {
        const DxbcElement *element = &signature.elements[i];
        bool has_register = element->index != UINT32_MAX;
        if (element->stream >= DXBC_MAX_STREAMS || (has_register && element->index >= IR_MAX_REGISTERS) ||
            !element->mask || element->mask > 15 || element->component_type > IR_SCALAR_FLOAT)
            dxbc_fail(job, "%s has a bad stream, register, mask or type in its signature", element->semantic);
        if (has_register) {
            uint8_t *mask = &taken[element->stream][element->index];
            if (*mask & element->mask) dxbc_fail(job, "%s overlaps another element", element->semantic);
            *mask |= element->mask;
        }
        uint8_t used = element->mask & (signature.is_output ? (uint8_t)~element->access_mask : element->access_mask);
        elements[i] = (IrElement){.semantic = element->semantic,
                                  .semantic_index = element->semantic_index,
                                  .system_value = (uint8_t)system_value_of(job, element),
                                  .scalar = (uint8_t)element->component_type,
                                  .index = has_register ? (uint8_t)element->index : IR_NO_REGISTER,
                                  .mask = element->mask,
                                  .used = used,
                                  .stream = (uint8_t)element->stream,
                                  .min_precision = (uint8_t)element->min_precision};
    }
    return (IrSignature){elements, signature.count};
}

typedef struct {
    DxbcJob job;
    DxbcBytes bytes;
    DxbcSignatureKind kind;
    IrSignature *signature;
} SignatureJob;

static void read_signature(void *state) {
    SignatureJob *work = state;
    DxbcContainer container = dxbc_open_or_fail(&work->job, work->bytes);
    DxbcSignature signature = dxbc_parse_signature(&work->job, &container, work->kind);
    if (!signature.present) dxbc_fail(&work->job, "the container has no %.4s chunk", signature_tags[work->kind]);
    *work->signature = dxbc_convert_signature(&work->job, signature);
}

DxbcResult dxbc_read_signature(Arena *arena, DxbcBytes bytes, DxbcSignatureKind kind, IrSignature *signature,
                               const char **error) {
    SignatureJob work = {{.arena = arena}, bytes, kind, signature};
    return dxbc_run(&work.job, read_signature, error);
}

static uint32_t stored_name(const IrElement *element, IrDomain domain) {
    if (element->system_value <= IR_SV_SAMPLE_INDEX) return element->system_value;
    if (element->system_value > IR_SV_INSIDE_FACTOR) return 0;
    if (domain == IR_DOMAIN_ISOLINE) return element->semantic_index ? DXBC_NAME_LINE_DETAIL : DXBC_NAME_LINE_DENSITY;
    uint32_t edge = domain == IR_DOMAIN_QUAD ? DXBC_NAME_QUAD_EDGE : DXBC_NAME_TRIANGLE_EDGE;
    return edge + (element->system_value == IR_SV_INSIDE_FACTOR);
}

uint32_t dxbc_declared_name(const IrElement *element, IrDomain domain) {
    /* Declarations have a name for each factor, where signatures have one for each kind. */
    static const uint8_t first[] = {11, 15, 17, 20, 21, 22};
    uint32_t name = stored_name(element, domain);
    if (name < DXBC_NAME_QUAD_EDGE) return name;
    return first[name - DXBC_NAME_QUAD_EDGE] + (domain == IR_DOMAIN_ISOLINE ? 0 : element->semantic_index);
}

static const char *tag_for(const IrShader *shader, IrSignature signature, DxbcSignatureKind kind) {
    static const char *const with_precision[] = {"ISG1", "OSG1", "PSG1"};
    for (uint32_t i = 0; i < signature.count; i++)
        if (signature.elements[i].min_precision) return with_precision[kind];
    bool has_streams = kind == DXBC_OUTPUTS && shader->stage == STAGE_GEOMETRY && shader->major >= 5;
    return has_streams ? "OSG5" : signature_tags[kind];
}

DxbcChunk dxbc_write_signature(Arena *arena, const IrShader *shader, DxbcSignatureKind kind) {
    IrSignature signature = (IrSignature[]){shader->inputs, shader->outputs, shader->patch_constants}[kind];
    bool is_output = kind == DXBC_OUTPUTS || (kind == DXBC_PATCH_CONSTANTS && shader->stage == STAGE_HULL);
    DxbcChunk chunk;
    memcpy(chunk.tag, tag_for(shader, signature, kind), sizeof chunk.tag);
    size_t size = record_size(&chunk);
    DxbcBuffer buffer = {.arena = arena};
    dxbc_put(&buffer, (uint32_t[]){signature.count, 8}, 8);
    uint32_t records = dxbc_put(&buffer, NULL, signature.count * size);
    uint32_t *semantics = ARENA_NEW(arena, uint32_t, signature.count);
    for (uint32_t i = 0; i < signature.count; i++) {
        const IrElement *element = &signature.elements[i];
        uint32_t same = 0;
        while (strcmp(signature.elements[same].semantic, element->semantic) != 0) same++;
        semantics[i] = same < i ? semantics[same] : dxbc_put_string(&buffer, element->semantic);
        Record record = {.stream = element->stream,
                         .semantic = semantics[i],
                         .semantic_index = element->semantic_index,
                         .name = stored_name(element, shader->domain),
                         .component_type = MIN(element->scalar, (uint32_t)IR_SCALAR_FLOAT),
                         .index = element->index == IR_NO_REGISTER ? UINT32_MAX : element->index,
                         .mask = element->mask,
                         .access_mask = is_output ? element->used ^ 15 : element->used,
                         .min_precision = element->min_precision};
        dxbc_patch(&buffer, records + i * size, (char *)&record + record_start(&chunk), size);
    }
    dxbc_pad(&buffer);
    chunk.bytes = dxbc_contents(&buffer);
    return chunk;
}
