/* Checks a shader's declarations and signatures against the rules of its stage, which back ends rely on. */
#include "shader/dxbc/reader.h"

enum { MAX_CONTROL_POINTS = 32, MAX_GEOMETRY_INSTANCES = 32, MAX_GEOMETRY_WORDS = 1024 };
enum { MAX_TARGETS = 8, MAX_DISTANCES = 8, MAX_GROUP_DEPTH = 64 };

static void require(Reader *r, bool holds, const char *what) {
    if (!holds) dxbc_fail(&r->job, "the shader's %s is missing or out of range", what);
}

static void check_geometry(Reader *r) {
    const IrShader *shader = r->shader;
    uint32_t words[DXBC_MAX_STREAMS] = {0};
    require(r, shader->input_vertices, "input primitive");
    require(r, shader->output_primitive || !shader->outputs.count, "output topology");
    require(r, shader->instances - 1 < MAX_GEOMETRY_INSTANCES, "instance count");
    require(r, shader->output_vertices <= MAX_GEOMETRY_WORDS, "vertex count");
    for (uint32_t i = 0; i < shader->outputs.count; i++) {
        const IrElement *element = &shader->outputs.elements[i];
        words[element->stream] += (uint32_t)__builtin_popcount(element->mask);
        require(r, words[element->stream] * shader->output_vertices <= MAX_GEOMETRY_WORDS, "vertex count");
    }
    if (!shader->output_primitive) r->shader->output_primitive = IR_OUTPUT_POINTS;
}

static void check_tessellation(Reader *r) {
    const IrShader *shader = r->shader;
    require(r, shader->input_vertices <= MAX_CONTROL_POINTS, "number of input control points");
    require(r, shader->domain >= IR_DOMAIN_ISOLINE && shader->domain <= IR_DOMAIN_QUAD, "domain");
    if (shader->stage == STAGE_DOMAIN) return;
    require(r, shader->input_vertices, "number of input control points");
    require(r, shader->output_vertices <= MAX_CONTROL_POINTS, "number of output control points");
    require(r, shader->spacing >= IR_SPACING_INTEGER && shader->spacing <= IR_SPACING_FRACTIONAL_EVEN, "partitioning");
    require(r, shader->max_factor >= 1 && shader->max_factor <= 64, "largest tessellation factor");
    bool makes_triangles =
        shader->output_primitive == IR_OUTPUT_TRIANGLES_CW || shader->output_primitive == IR_OUTPUT_TRIANGLES_CCW;
    bool suits_domain =
        shader->domain == IR_DOMAIN_ISOLINE ? shader->output_primitive == IR_OUTPUT_LINES : makes_triangles;
    require(r, shader->output_primitive == IR_OUTPUT_POINTS || suits_domain, "output primitive");
}

static void check_compute(Reader *r) {
    const uint32_t *size = r->shader->group_size;
    uint32_t threads = r->model >= 50 ? 1024 : 768;
    require(r,
            size[0] - 1 < threads && size[1] - 1 < threads && size[2] - 1 < MAX_GROUP_DEPTH &&
                size[0] * size[1] * size[2] <= threads,
            "thread group size");
}

void reader_check_stage(Reader *r) {
    ShaderStage stage = r->shader->stage;
    if (stage == STAGE_GEOMETRY) check_geometry(r);
    if (1 << stage & IN_TESSELLATION) check_tessellation(r);
    if (stage == STAGE_COMPUTE) check_compute(r);
}

static bool is_legal(const IrShader *shader, const IrElement *element, DxbcSignatureKind kind) {
    static const uint8_t edges[] = {0, 2, 3, 4}, insides[] = {0, 0, 1, 2};
    IrSystemValue value = element->system_value;
    bool has_register = element->index != IR_NO_REGISTER, is_single = !(element->mask & (element->mask - 1));
    if (element->stream && (kind != DXBC_OUTPUTS || shader->stage != STAGE_GEOMETRY)) return false;
    if (kind == DXBC_OUTPUTS && shader->stage == STAGE_PIXEL)
        return value == IR_SV_TARGET ? element->index < MAX_TARGETS : value > IR_SV_TARGET && !has_register;
    if (!has_register) return kind == DXBC_INPUTS && (value == IR_SV_PRIMITIVE_ID || value == IR_SV_COVERAGE);
    if (value == IR_SV_EDGE_FACTOR || value == IR_SV_INSIDE_FACTOR)
        return kind == DXBC_PATCH_CONSTANTS && is_single &&
               element->semantic_index < (value == IR_SV_EDGE_FACTOR ? edges : insides)[shader->domain];
    return value < IR_SV_TARGET_LAYER || (value < IR_SV_TARGET && is_single);
}

/* Also notes in `masks` which components there are. */
static void check_signature(Reader *r, IrSignature signature, DxbcSignatureKind kind, uint8_t *masks) {
    int distances[DXBC_MAX_STREAMS] = {0};
    for (const IrElement *element = signature.elements; element < signature.elements + signature.count; element++) {
        if (!is_legal(r->shader, element, kind))
            dxbc_fail(&r->job, "%s cannot be where its signature puts it", element->semantic);
        if (element->system_value == IR_SV_CLIP_DISTANCE || element->system_value == IR_SV_CULL_DISTANCE)
            distances[element->stream] += __builtin_popcount(element->mask);
        require(r, distances[element->stream] <= MAX_DISTANCES, "number of clip and cull distances");
        if (element->index != IR_NO_REGISTER)
            masks[element->index] |= element->mask;
        else if (kind == DXBC_OUTPUTS)
            r->outputs[IR_FILE_SYSTEM][element->system_value] = 1;
    }
}

void reader_check_signatures(Reader *r) {
    const IrShader *shader = r->shader;
    check_signature(r, shader->inputs, DXBC_INPUTS, r->inputs[IR_FILE_REGISTER]);
    check_signature(r, shader->outputs, DXBC_OUTPUTS, r->outputs[IR_FILE_REGISTER]);
    check_signature(r, shader->patch_constants, DXBC_PATCH_CONSTANTS, r->inputs[IR_FILE_PATCH_CONSTANT]);
    memcpy(r->outputs[IR_FILE_PATCH_CONSTANT], r->inputs[IR_FILE_PATCH_CONSTANT], IR_MAX_REGISTERS);
    memcpy(r->inputs[IR_FILE_CONTROL_POINT], r->outputs[IR_FILE_REGISTER], IR_MAX_REGISTERS);
}
