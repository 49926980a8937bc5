/* The built-in types by name. A name is looked up when a program first uses it, so there is nothing to set up. */
#include "shader/dxbc/reflection.h"
#include "shader/hlsl/type.h"

#include <strings.h>

const ScalarInfo type_scalars[SCALAR_COUNT] = {
    [SCALAR_BOOL] = {"bool", FORM_BOOL, REFLECT_BOOL, 0},
    [SCALAR_LITERAL_INT] = {"int", FORM_INT, REFLECT_INT, 0},
    [SCALAR_MIN12INT] = {"min12int", FORM_INT, REFLECT_MIN12INT, 4},
    [SCALAR_MIN16INT] = {"min16int", FORM_INT, REFLECT_MIN16INT, 4},
    [SCALAR_MIN16UINT] = {"min16uint", FORM_UINT, REFLECT_MIN16UINT, 5},
    [SCALAR_INT] = {"int", FORM_INT, REFLECT_INT, 0},
    [SCALAR_UINT] = {"uint", FORM_UINT, REFLECT_UINT, 0},
    [SCALAR_LITERAL_FLOAT] = {"float", FORM_FLOAT, REFLECT_FLOAT, 0},
    [SCALAR_MIN10FLOAT] = {"min10float", FORM_FLOAT, REFLECT_MIN10FLOAT, 2},
    [SCALAR_MIN16FLOAT] = {"min16float", FORM_FLOAT, REFLECT_MIN16FLOAT, 1},
    [SCALAR_HALF] = {"half", FORM_FLOAT, REFLECT_FLOAT, 0},
    [SCALAR_FLOAT] = {"float", FORM_FLOAT, REFLECT_FLOAT, 0},
    [SCALAR_DOUBLE] = {"double", FORM_DOUBLE, REFLECT_DOUBLE, 0},
};

const ShapeInfo type_shapes[IR_SHAPE_CUBE_ARRAY + 1] = {
    [IR_SHAPE_BUFFER] = {.dimensions = 1},
    [IR_SHAPE_RAW] = {.dimensions = 1},
    [IR_SHAPE_STRUCTURED] = {.dimensions = 1},
    [IR_SHAPE_1D] = {.dimensions = 1, .has_mips = true},
    [IR_SHAPE_1D_ARRAY] = {.dimensions = 1, .arrayed = true, .has_mips = true},
    [IR_SHAPE_2D] = {.dimensions = 2, .has_mips = true},
    [IR_SHAPE_2D_ARRAY] = {.dimensions = 2, .arrayed = true, .has_mips = true},
    [IR_SHAPE_2D_MS] = {.dimensions = 2, .multisampled = true},
    [IR_SHAPE_2D_MS_ARRAY] = {.dimensions = 2, .arrayed = true, .multisampled = true},
    [IR_SHAPE_3D] = {.dimensions = 3, .has_mips = true},
    [IR_SHAPE_CUBE] = {.dimensions = 3, .has_mips = true},
    [IR_SHAPE_CUBE_ARRAY] = {.dimensions = 3, .arrayed = true, .has_mips = true},
};

/* clang-format off */
#define VIEWS(name, shape) \
    {name, OBJECT_TEXTURE, shape, 40, false}, \
    {"RW" name, OBJECT_UAV, shape, (shape) == IR_SHAPE_RAW || (shape) == IR_SHAPE_STRUCTURED ? 40 : 50, false}, \
    {"RasterizerOrdered" name, OBJECT_UAV, shape, 50, true}
#define PLAIN(name, kind) {name, kind, IR_SHAPE_NONE, 40, false}
static const ObjectInfo objects[] = {
    VIEWS("Texture2D", IR_SHAPE_2D), VIEWS("Texture2DArray", IR_SHAPE_2D_ARRAY), VIEWS("Texture3D", IR_SHAPE_3D),
    VIEWS("Texture1D", IR_SHAPE_1D), VIEWS("Texture1DArray", IR_SHAPE_1D_ARRAY), VIEWS("Buffer", IR_SHAPE_BUFFER),
    VIEWS("ByteAddressBuffer", IR_SHAPE_RAW), VIEWS("StructuredBuffer", IR_SHAPE_STRUCTURED),
    {"Texture2DMS", OBJECT_TEXTURE, IR_SHAPE_2D_MS, 40, false},
    {"Texture2DMSArray", OBJECT_TEXTURE, IR_SHAPE_2D_MS_ARRAY, 40, false},
    {"TextureCube", OBJECT_TEXTURE, IR_SHAPE_CUBE, 40, false},
    {"TextureCubeArray", OBJECT_TEXTURE, IR_SHAPE_CUBE_ARRAY, 41, false},
    {"texture1D", OBJECT_TEXTURE, IR_SHAPE_1D, 40, false},
    {"texture2D", OBJECT_TEXTURE, IR_SHAPE_2D, 40, false},
    {"texture3D", OBJECT_TEXTURE, IR_SHAPE_3D, 40, false},
    {"textureCUBE", OBJECT_TEXTURE, IR_SHAPE_CUBE, 40, false},
    {"AppendStructuredBuffer", OBJECT_APPEND, IR_SHAPE_STRUCTURED, 50, false},
    {"ConsumeStructuredBuffer", OBJECT_CONSUME, IR_SHAPE_STRUCTURED, 50, false},
    PLAIN("SamplerState", OBJECT_SAMPLER), PLAIN("sampler", OBJECT_SAMPLER),
    {"sampler1D", OBJECT_SAMPLER, IR_SHAPE_1D, 40, false},
    {"sampler2D", OBJECT_SAMPLER, IR_SHAPE_2D, 40, false},
    {"sampler3D", OBJECT_SAMPLER, IR_SHAPE_3D, 40, false},
    {"samplerCUBE", OBJECT_SAMPLER, IR_SHAPE_CUBE, 40, false},
    PLAIN("SamplerComparisonState", OBJECT_COMPARISON_SAMPLER),
    {"ConstantBuffer", OBJECT_CONSTANT_BUFFER, IR_SHAPE_NONE, 51, false},
    {"TextureBuffer", OBJECT_CONSTANT_BUFFER, IR_SHAPE_BUFFER, 51, false},
    {"PointStream", OBJECT_STREAM, IR_OUTPUT_POINTS, 40, false},
    {"LineStream", OBJECT_STREAM, IR_OUTPUT_LINES, 40, false},
    {"TriangleStream", OBJECT_STREAM, IR_OUTPUT_TRIANGLES_CW, 40, false},
    PLAIN("InputPatch", OBJECT_INPUT_PATCH), PLAIN("OutputPatch", OBJECT_OUTPUT_PATCH),
    PLAIN("BlendState", OBJECT_EFFECT), PLAIN("DepthStencilState", OBJECT_EFFECT),
    PLAIN("RasterizerState", OBJECT_EFFECT), PLAIN("DepthStencilView", OBJECT_EFFECT),
    PLAIN("RenderTargetView", OBJECT_EFFECT), PLAIN("GeometryShader", OBJECT_EFFECT),
    PLAIN("HullShader", OBJECT_EFFECT), PLAIN("DomainShader", OBJECT_EFFECT), PLAIN("ComputeShader", OBJECT_EFFECT),
};
/* These may be written in any case. */
static const ObjectInfo caseless_objects[] = {
    PLAIN("string", OBJECT_STRING), PLAIN("texture", OBJECT_EFFECT),
    PLAIN("PixelShader", OBJECT_EFFECT), PLAIN("VertexShader", OBJECT_EFFECT),
};
/* clang-format on */

static unsigned dimension(char digit) { return digit >= '1' && digit <= '4' ? (unsigned)(digit - '0') : 0; }

static const Type *with_suffix(Compiler *c, Scalar scalar, const char *suffix) {
    if (!*suffix) return type_scalar(c, scalar);
    if (!dimension(suffix[0])) return NULL;
    if (!suffix[1]) return type_numeric(c, TYPE_VECTOR, scalar, 1, dimension(suffix[0]));
    if (suffix[1] != 'x' || !dimension(suffix[2]) || suffix[3]) return NULL;
    return type_numeric(c, TYPE_MATRIX, scalar, dimension(suffix[0]), dimension(suffix[2]));
}

static const Type *find_builtin(Compiler *c, const char *text) {
    for (Scalar scalar = SCALAR_COUNT; scalar--;) {
        const char *name = type_scalars[scalar].name;
        if (*name == *text && !strncmp(text, name, strlen(name))) return with_suffix(c, scalar, text + strlen(name));
    }
    if (*text == 'd' && !strncmp(text, "dword", 5)) return with_suffix(c, SCALAR_UINT, text + 5);
    for (const ObjectInfo *object = objects; object < objects + COUNT_OF(objects); object++) {
        if (*object->name != *text || strcmp(object->name, text) != 0) continue;
        return object->kind == OBJECT_CONSTANT_BUFFER && c->model < object->model ? NULL
                                                                                  : type_object(c, object, NULL, 0);
    }
    for (const ObjectInfo *object = caseless_objects; object < caseless_objects + COUNT_OF(caseless_objects); object++)
        if ((*object->name | 32) == (*text | 32) && !strcasecmp(object->name, text))
            return type_object(c, object, NULL, 0);
    switch (*text | 32) {
    case 'd': return strcasecmp(text, "dword") ? NULL : type_scalar(c, SCALAR_UINT);
    case 'f': return strcasecmp(text, "float") ? NULL : type_scalar(c, SCALAR_FLOAT);
    case 'v': return strcasecmp(text, "vector") ? NULL : type_vector(c, SCALAR_FLOAT, 4);
    case 'm': return strcasecmp(text, "matrix") ? NULL : type_numeric(c, TYPE_MATRIX, SCALAR_FLOAT, 4, 4);
    default: return NULL;
    }
}

const Type *type_builtin(Compiler *c, Name *name) {
    if (!name->builtin_type_sought) name->builtin_type = find_builtin(c, name->text);
    name->builtin_type_sought = true;
    return name->builtin_type;
}

void type_suggest(Suggestion *suggestion) {
    static const char *const common[] = {"float2", "float3", "float4", "float3x3", "float4x4"};
    for (size_t i = 0; i < COUNT_OF(common); i++) suggestion_offer(suggestion, common[i]);
    for (size_t i = 0; i < COUNT_OF(type_scalars); i++) suggestion_offer(suggestion, type_scalars[i].name);
    for (size_t i = 0; i < COUNT_OF(objects); i++) suggestion_offer(suggestion, objects[i].name);
}

static const char *array_name(Compiler *c, const Type *type) {
    const char *name = type_name(c, type_innermost(type));
    for (; type->kind == TYPE_ARRAY; type = type->element) name = arena_print(c->arena, "%s[%u]", name, type->length);
    return name;
}

const char *type_name(Compiler *c, const Type *type) {
    const char *scalar = type_scalars[type->scalar].name;
    if (type->object && !type->element) return type->object->name;
    if (type->object) return arena_print(c->arena, "%s<%s>", type->object->name, type_name(c, type->element));
    switch (type->kind) {
    case TYPE_SCALAR: return scalar;
    case TYPE_VECTOR: return arena_print(c->arena, "%s%u", scalar, type->columns);
    case TYPE_MATRIX: return arena_print(c->arena, "%s%ux%u", scalar, type->rows, type->columns);
    case TYPE_ARRAY: return array_name(c, type);
    case TYPE_VOID: return "void";
    case TYPE_NULL: return "NULL";
    default: return type->name ? type->name->text : "<unnamed>";
    }
}
