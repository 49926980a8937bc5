/* A shader: its IR, with what it reads, writes and binds. Bytecode readers make it, and back ends take it. */
#ifndef WEFT_SHADER_IR_SHADER_H
#define WEFT_SHADER_IR_SHADER_H

#include "shader/ir/ir.h"

typedef enum {
    STAGE_VERTEX,
    STAGE_HULL,
    STAGE_DOMAIN,
    STAGE_GEOMETRY,
    STAGE_PIXEL,
    STAGE_COMPUTE,
    STAGE_COUNT
} ShaderStage;

enum { IR_MAX_REGISTERS = 32 };

/* Up to IR_SV_SAMPLE_INDEX these have D3D_NAME's numbers. An input that is listed in a signature with a register is
 * read by INPUT, system value or not; a front face is all ones or zero. The others are read by SYSTEM. */
typedef enum {
    IR_SV_NONE,
    IR_SV_POSITION,
    IR_SV_CLIP_DISTANCE,
    IR_SV_CULL_DISTANCE,
    IR_SV_TARGET_LAYER,
    IR_SV_VIEWPORT,
    IR_SV_VERTEX_ID,
    IR_SV_PRIMITIVE_ID,
    IR_SV_INSTANCE_ID,
    IR_SV_FRONT_FACE,
    IR_SV_SAMPLE_INDEX,
    IR_SV_EDGE_FACTOR, /* semantic_index says which; an isoline's density is 0 and its detail is 1 */
    IR_SV_INSIDE_FACTOR,
    IR_SV_TARGET,
    IR_SV_DEPTH,
    IR_SV_DEPTH_GREATER_EQUAL,
    IR_SV_DEPTH_LESS_EQUAL,
    IR_SV_COVERAGE,
    IR_SV_STENCIL_REFERENCE,
    IR_SV_CONTROL_POINT_ID,
    IR_SV_DOMAIN_LOCATION,
    IR_SV_GEOMETRY_INSTANCE,
    IR_SV_THREAD_ID,
    IR_SV_GROUP_ID,
    IR_SV_THREAD_IN_GROUP,
    IR_SV_THREAD_INDEX_IN_GROUP,
    IR_SV_COUNT
} IrSystemValue;

typedef enum {
    IR_SCALAR_UNKNOWN,
    IR_SCALAR_UINT,
    IR_SCALAR_INT,
    IR_SCALAR_FLOAT,
    IR_SCALAR_UNORM,
    IR_SCALAR_SNORM,
    IR_SCALAR_DOUBLE
} IrScalar;

/* A pixel shader input's interpolation; zero is perspective-correct at the pixel's centre. */
enum { IR_FLAT = 1, IR_NO_PERSPECTIVE = 2, IR_CENTROID = 4, IR_PER_SAMPLE = 8 };
enum { IR_NO_REGISTER = 255 };

typedef struct {
    const char *semantic;
    uint32_t semantic_index;
    uint8_t system_value; /* IrSystemValue */
    uint8_t scalar;       /* IrScalar */
    uint8_t index;        /* the register, or IR_NO_REGISTER */
    uint8_t mask;         /* its components in that register */
    uint8_t used;         /* those that the code reads or writes */
    uint8_t interpolation, stream, min_precision;
} IrElement;

typedef struct {
    IrElement *elements;
    uint32_t count;
} IrSignature;

typedef enum { IR_BIND_CONSTANTS, IR_BIND_VIEW, IR_BIND_UAV, IR_BIND_SAMPLER, IR_BIND_COUNTER } IrBindingKind;

typedef enum {
    IR_SHAPE_NONE,
    IR_SHAPE_BUFFER,
    IR_SHAPE_RAW,
    IR_SHAPE_STRUCTURED,
    IR_SHAPE_1D,
    IR_SHAPE_1D_ARRAY,
    IR_SHAPE_2D,
    IR_SHAPE_2D_ARRAY,
    IR_SHAPE_2D_MS,
    IR_SHAPE_2D_MS_ARRAY,
    IR_SHAPE_3D,
    IR_SHAPE_CUBE,
    IR_SHAPE_CUBE_ARRAY,
} IrShape;

/* A UAV's counter is a binding of its own, with the UAV's slot; COUNTER takes that one. */
typedef struct {
    uint8_t kind, shape, scalar; /* IrBindingKind, IrShape, IrScalar */
    uint8_t samples;             /* as declared, or 0 */
    bool comparison, coherent;
    bool ordered; /* by the rasterizer; such a UAV is written to bytecode, and not read from it */
    uint32_t space, slot;
    uint32_t count; /* 1 unless it is a range; UINT32_MAX if that is unbounded */
    uint32_t size;  /* bytes: of a constant buffer as declared, or of a structure */
} IrBinding;

typedef struct {
    uint32_t size, stride; /* bytes; a raw block has no stride */
} IrSharedBlock;

typedef enum { IR_DOMAIN_ISOLINE = 1, IR_DOMAIN_TRIANGLE, IR_DOMAIN_QUAD } IrDomain;
typedef enum {
    IR_SPACING_INTEGER = 1,
    IR_SPACING_POW2,
    IR_SPACING_FRACTIONAL_ODD,
    IR_SPACING_FRACTIONAL_EVEN
} IrSpacing;
typedef enum {
    IR_OUTPUT_POINTS = 1,
    IR_OUTPUT_LINES,
    IR_OUTPUT_TRIANGLES_CW,
    IR_OUTPUT_TRIANGLES_CCW
} IrOutputPrimitive;

typedef struct {
    ShaderStage stage;
    uint8_t major, minor; /* the shader model */
    /* A hull shader's `program` runs once for each output control point, and is empty (count 0) if the inputs pass
     * through. Its `patch_program` then runs once for the patch. */
    IrProgram program, patch_program;
    IrSignature inputs, outputs, patch_constants;
    IrBinding *bindings;
    uint32_t binding_count;
    uint32_t *table; /* the immediate constant buffer */
    uint32_t table_words;

    bool early_depth; /* pixel */

    uint32_t input_vertices;  /* geometry: 1, 2, 3, 4 or 6; hull and domain: control points */
    uint32_t output_vertices; /* geometry: at most; hull: control points */
    uint32_t instances;       /* geometry */
    uint8_t output_primitive; /* geometry (as strips) and hull: IrOutputPrimitive */
    uint8_t domain, spacing;  /* IrDomain, IrSpacing */
    float max_factor;

    uint32_t group_size[3]; /* compute */
    IrSharedBlock *shared;
    uint32_t shared_count;
} IrShader;

#endif
