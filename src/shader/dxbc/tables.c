/* What DXBC's opcodes, registers, resource dimensions and versions mean. */
#include "shader/dxbc/instruction.h"

#define DESCRIBE(number, NAME, name, operands, model, stages, statistic, family, first, second)                        \
    [number] = {name, operands, model, IN_##stages, STAT_##statistic, FAMILY_##family, {IR_##first, IR_##second}},
const OpcodeInfo dxbc_opcodes[OP_COUNT] = {DXBC_OPCODES(DESCRIBE)};

const RegisterInfo dxbc_registers[REG_COUNT] = {
    [REG_TEMP] = {.name = "r"},
    [REG_INPUT] = {.name = "v"},
    [REG_OUTPUT] = {.name = "o"},
    [REG_ARRAY] = {.name = "x"},
    [REG_IMMEDIATE] = {.name = "l"},
    [REG_IMMEDIATE64] = {.name = "d"},
    [REG_SAMPLER] = {.name = "s"},
    [REG_RESOURCE] = {.name = "t"},
    [REG_CONSTANTS] = {.name = "cb"},
    [REG_TABLE] = {.name = "icb"},
    [REG_LABEL] = {.name = "l"},
    [REG_PRIMITIVE_ID] = {"vPrim", IR_SV_PRIMITIVE_ID, IN_TESSELLATION | IN_GEOMETRY | IN_PIXEL, 1, false},
    [REG_DEPTH] = {"oDepth", IR_SV_DEPTH, IN_PIXEL, 1, true},
    [REG_NULL] = {.name = "null"},
    [REG_RASTERIZER] = {.name = "rasterizer"},
    [REG_OUTPUT_COVERAGE] = {"oMask", IR_SV_COVERAGE, IN_PIXEL, 1, true},
    [REG_STREAM] = {.name = "m"},
    [REG_FUNCTION_BODY] = {.name = "fb"},
    [REG_FUNCTION_TABLE] = {.name = "ft"},
    [REG_INTERFACE] = {.name = "fp"},
    [REG_FUNCTION_INPUT] = {.name = "fi"},
    [REG_FUNCTION_OUTPUT] = {.name = "fo"},
    [REG_CONTROL_POINT_ID] = {"vOutputControlPointID", IR_SV_CONTROL_POINT_ID, IN_HULL, 1, false},
    [REG_FORK_INSTANCE] = {.name = "vForkInstanceID"},
    [REG_JOIN_INSTANCE] = {.name = "vJoinInstanceID"},
    [REG_INPUT_POINT] = {.name = "vicp"},
    [REG_OUTPUT_POINT] = {.name = "vocp"},
    [REG_PATCH_CONSTANT] = {.name = "vpc"},
    [REG_DOMAIN_LOCATION] = {"vDomain", IR_SV_DOMAIN_LOCATION, IN_DOMAIN, 3, false},
    [REG_THIS] = {.name = "this"},
    [REG_UAV] = {.name = "u"},
    [REG_SHARED] = {.name = "g"},
    [REG_THREAD_ID] = {"vThreadID", IR_SV_THREAD_ID, IN_COMPUTE, 3, false},
    [REG_GROUP_ID] = {"vThreadGroupID", IR_SV_GROUP_ID, IN_COMPUTE, 3, false},
    [REG_THREAD_IN_GROUP] = {"vThreadIDInGroup", IR_SV_THREAD_IN_GROUP, IN_COMPUTE, 3, false},
    [REG_INPUT_COVERAGE] = {"vCoverage", IR_SV_COVERAGE, IN_PIXEL, 1, false},
    [REG_THREAD_INDEX] = {"vThreadIDInGroupFlattened", IR_SV_THREAD_INDEX_IN_GROUP, IN_COMPUTE, 1, false},
    [REG_GEOMETRY_INSTANCE] = {"vGSInstanceID", IR_SV_GEOMETRY_INSTANCE, IN_GEOMETRY, 1, false},
    [REG_DEPTH_GREATER_EQUAL] = {"oDepthGE", IR_SV_DEPTH_GREATER_EQUAL, IN_PIXEL, 1, true},
    [REG_DEPTH_LESS_EQUAL] = {"oDepthLE", IR_SV_DEPTH_LESS_EQUAL, IN_PIXEL, 1, true},
    [REG_CYCLE_COUNTER] = {.name = "vCycleCounter"},
    [REG_STENCIL_REFERENCE] = {"oStencilRef", IR_SV_STENCIL_REFERENCE, IN_PIXEL, 1, true},
    [REG_INNER_COVERAGE] = {.name = "vInnerCoverage"},
};

RegisterType dxbc_system_register(IrSystemValue value, bool is_output) {
    for (RegisterType type = 0; value && type < REG_COUNT; type++)
        if (dxbc_registers[type].system_value == value && dxbc_registers[type].is_output == is_output) return type;
    return REG_NULL;
}

RegisterType dxbc_resource_register(ReflectResourceKind kind) {
    if (kind == REFLECT_CBUFFER) return REG_CONSTANTS;
    if (kind == REFLECT_SAMPLER) return REG_SAMPLER;
    return kind <= REFLECT_TEXTURE || kind == REFLECT_STRUCTURED || kind == REFLECT_RAW ? REG_RESOURCE : REG_UAV;
}

const ShapeInfo dxbc_shapes[] = {
    [IR_SHAPE_NONE] = {"unknown", 0, 0, 0, 0},
    [IR_SHAPE_BUFFER] = {"buffer", 1, 1, 1, 0},
    [IR_SHAPE_RAW] = {"raw_buffer", 11, 1, 1, 0},
    [IR_SHAPE_STRUCTURED] = {"structured_buffer", 12, 1, 2, 0},
    [IR_SHAPE_1D] = {"texture1d", 2, 2, 1, 1},
    [IR_SHAPE_1D_ARRAY] = {"texture1darray", 7, 3, 2, 1},
    [IR_SHAPE_2D] = {"texture2d", 3, 4, 2, 2},
    [IR_SHAPE_2D_ARRAY] = {"texture2darray", 8, 5, 3, 2},
    [IR_SHAPE_2D_MS] = {"texture2dms", 4, 6, 2, 0},
    [IR_SHAPE_2D_MS_ARRAY] = {"texture2dmsarray", 9, 7, 3, 0},
    [IR_SHAPE_3D] = {"texture3d", 5, 8, 3, 3},
    [IR_SHAPE_CUBE] = {"texturecube", 6, 9, 3, 3},
    [IR_SHAPE_CUBE_ARRAY] = {"texturecubearray", 10, 10, 4, 3},
};

IrShape dxbc_shape_of(uint32_t dimension) {
    for (IrShape shape = 0; shape < COUNT_OF(dxbc_shapes); shape++)
        if (dxbc_shapes[shape].dimension == dimension) return shape;
    return IR_SHAPE_NONE;
}

uint32_t dxbc_view_dimension(const IrBinding *binding) { return dxbc_shapes[binding->shape].view_dimension; }

/* D3D_RESOURCE_RETURN_TYPE */
static const uint8_t return_types[] = {
    [IR_SCALAR_UNKNOWN] = 6, [IR_SCALAR_UINT] = 4,  [IR_SCALAR_INT] = 3,    [IR_SCALAR_FLOAT] = 5,
    [IR_SCALAR_UNORM] = 1,   [IR_SCALAR_SNORM] = 2, [IR_SCALAR_DOUBLE] = 7,
};

uint32_t dxbc_return_type(const IrBinding *binding) {
    if (binding->kind == IR_BIND_CONSTANTS || binding->kind == IR_BIND_SAMPLER) return 0;
    bool is_typed = binding->shape != IR_SHAPE_RAW && binding->shape != IR_SHAPE_STRUCTURED;
    return return_types[is_typed ? binding->scalar : IR_SCALAR_UNKNOWN];
}

IrScalar dxbc_scalar_of(uint32_t return_type) {
    for (IrScalar scalar = 0; scalar < COUNT_OF(return_types); scalar++)
        if (return_types[scalar] == return_type) return scalar;
    return IR_SCALAR_UNKNOWN;
}

const uint8_t dxbc_interpolations[] = {
    0,
    IR_FLAT,
    0,
    IR_CENTROID,
    IR_NO_PERSPECTIVE,
    IR_NO_PERSPECTIVE | IR_CENTROID,
    IR_PER_SAMPLE,
    IR_NO_PERSPECTIVE | IR_PER_SAMPLE,
};

const SampleInfo dxbc_sample_forms[] = {
    {.opcode = OP_SAMPLE, .kind = IR_SAMPLE_IMPLICIT},
    {.opcode = OP_SAMPLE_L, .kind = IR_SAMPLE_LEVEL},
    {.opcode = OP_SAMPLE_B, .kind = IR_SAMPLE_BIAS},
    {.opcode = OP_SAMPLE_D, .kind = IR_SAMPLE_GRADIENT},
    {.opcode = OP_SAMPLE_C, .kind = IR_SAMPLE_IMPLICIT, .compare = true},
    {.opcode = OP_SAMPLE_C_LZ, .kind = IR_SAMPLE_LEVEL, .compare = true, .at_level_zero = true},
    {.opcode = OP_LOD, .kind = IR_SAMPLE_QUERY_LOD},
    {.opcode = OP_GATHER4, .kind = IR_SAMPLE_GATHER},
    {.opcode = OP_GATHER4_C, .kind = IR_SAMPLE_GATHER, .compare = true},
    {.opcode = OP_GATHER4_PO, .kind = IR_SAMPLE_GATHER, .has_offsets = true},
    {.opcode = OP_GATHER4_PO_C, .kind = IR_SAMPLE_GATHER, .compare = true, .has_offsets = true},
};

static const struct {
    uint8_t type;
    char prefix[3];
} stages[STAGE_COUNT] = {
    [STAGE_PIXEL] = {0, "ps"}, [STAGE_VERTEX] = {1, "vs"}, [STAGE_GEOMETRY] = {2, "gs"},
    [STAGE_HULL] = {3, "hs"},  [STAGE_DOMAIN] = {4, "ds"}, [STAGE_COMPUTE] = {5, "cs"},
};

DxbcVersion dxbc_version(uint32_t token) {
    ShaderStage stage = 0;
    while (stage < STAGE_COUNT && stages[stage].type != token >> 16) stage++;
    return (DxbcVersion){stage, token >> 4 & 15, token & 15};
}

uint32_t dxbc_version_token(DxbcVersion version) {
    return (uint32_t)(stages[version.stage].type << 16 | version.major << 4 | version.minor);
}

const char *dxbc_stage_prefix(ShaderStage stage) { return stages[stage].prefix; }
