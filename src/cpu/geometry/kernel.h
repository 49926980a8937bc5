/* The routines of the vertex, hull, domain and geometry stages: what they are built from, and what they are given. */
#ifndef WEFT_CPU_GEOMETRY_KERNEL_H
#define WEFT_CPU_GEOMETRY_KERNEL_H

#include "cpu/geometry/geometry.h"

/* Lists of items are padded to this many invocations, with values that are safe to use. */
enum { STAGE_LANES = 16 };

typedef struct {
    const IrShader *shader;
    uint8_t routine;
    uint8_t position;        /* the register to write to the positions, or IR_NO_REGISTER */
    uint8_t corners;         /* of an input primitive */
    uint8_t control_points;  /* that the hull shader writes */
    WordSet inputs, outputs; /* the words of the records */
    WordSet patch_words;
    DeviceAttribute attributes[IR_MAX_REGISTERS];
    uint32_t keys[];
} StageRecipe;

typedef struct {
    const uint8_t *data;
    uint32_t stride;
    uint32_t room; /* offsets under this one are in bounds */
} AttributeSource;

/* A geometry shader has room for all its vertices in each invocation. Each is a record and then a word of these. */
enum { EMITTED_STREAM = 3, EMITTED_STARTS_STRIP = 4 };

typedef struct {
    const DeviceDescriptor *descriptors;
    uint32_t count;
    uint32_t base_vertex, first_instance;
    /* A word for each invocation. */
    const uint32_t *items;     /* its vertex, or its primitive or patch */
    const uint32_t *instances; /* its instance, or its control point */
    const float *u, *v;        /* its place in the domain */
    uint32_t *emitted;
    float *positions[4];
    uint8_t *records;
    /* For each primitive or patch. */
    const uint32_t *indices, *ids;
    const uint8_t *inputs, *control_points, *patches;
    AttributeSource attributes[IR_MAX_REGISTERS];
} StageArguments;

void stage_recipe_fill(StageRecipe *recipe, const CpuPipeline *pipeline, ShaderStage stage, unsigned routine);
void stage_kernel_build(IrBuilder *b, const void *recipe);

/* Runs a routine of the piece's draw. */
void stage_run(Geometry *g, ShaderStage stage, unsigned routine, StageArguments *arguments, uint32_t count);
/* The same for one that makes a vertex in each invocation. */
void stage_shade(Geometry *g, ShaderStage stage, unsigned routine, StageArguments *arguments, uint32_t count,
                 Vertices *vertices);
/* Sets up `each` invocations for each of `count` primitives from number `first`. */
void stage_take_primitives(Geometry *g, StageArguments *arguments, const Primitives *primitives, uint32_t first,
                           uint32_t count, uint32_t each);

#endif
