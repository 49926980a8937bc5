/* The slots of an implicit API. A front end writes them, keeps what they hold alive, and sets the queue's dirty bits.
 */
#ifndef WEFT_API_IMPLICIT_STATE_H
#define WEFT_API_IMPLICIT_STATE_H

#include "api/implicit/objects.h"

enum { SLOTS_CONSTANTS = 14, SLOTS_SAMPLERS = 16, SLOTS_VIEWS = 128, SLOTS_UAVS = 64 };

/* Each bit stands for one block that a command points at. */
enum {
    DIRTY_CONSTANTS = 1 << 0,          /* shifted by the stage: only its constant buffers have changed */
    DIRTY_BINDINGS = 1 << STAGE_COUNT, /* shifted by the stage */
    DIRTY_PIPELINE = 1 << 2 * STAGE_COUNT,
    DIRTY_TARGETS = DIRTY_PIPELINE << 1,
    DIRTY_DYNAMIC = DIRTY_PIPELINE << 2,
    DIRTY_INPUT = DIRTY_PIPELINE << 3,
    DIRTY_STREAMS = DIRTY_PIPELINE << 4,
    DIRTY_PREDICATE = DIRTY_PIPELINE << 5,
    DIRTY_ALL = (DIRTY_PREDICATE << 1) - 1,

    DIRTY_GRAPHICS_BINDINGS = (DIRTY_BINDINGS << STAGE_COMPUTE) - DIRTY_BINDINGS,
    DIRTY_COMPUTE = (DIRTY_CONSTANTS | DIRTY_BINDINGS) << STAGE_COMPUTE,
};

static inline uint32_t dirty_constants(ShaderStage stage) { return (uint32_t)DIRTY_CONSTANTS << stage; }
static inline uint32_t dirty_bindings(ShaderStage stage) { return (uint32_t)DIRTY_BINDINGS << stage; }

typedef struct {
    ImplicitResource *buffer;
    uint32_t first, count; /* of 16 bytes */
} ImplicitConstants;

typedef struct {
    ImplicitShader *shader;
    ImplicitConstants constants[SLOTS_CONSTANTS];
    ImplicitSampler *samplers[SLOTS_SAMPLERS];
    ImplicitView *views[SLOTS_VIEWS];
} ImplicitStage;

typedef struct {
    ImplicitResource *buffer;
    uint32_t offset, stride; /* an index's stride is 2 or 4; with any other, there are no indices */
} ImplicitVertexBuffer;

typedef struct {
    ImplicitResource *buffer, *filled;
} ImplicitStreamTarget;

typedef struct {
    float x, y, width, height, min_depth, max_depth;
} ImplicitViewport;

/* A NULL state object or sampler means Direct3D 11's default. */
typedef struct {
    ImplicitInputLayout *layout;
    ImplicitRasterState *raster;
    ImplicitDepthState *depth;
    ImplicitBlendState *blend;
    uint32_t topology, sample_mask, stencil_reference;
    float blend_constant[4];
    ImplicitQuery *predicate;
    uint32_t skip_if;

    ImplicitView *targets[DEVICE_MAX_TARGETS], *depth_target; /* all with one number of samples */
    ImplicitVertexBuffer indices, vertices[DEVICE_MAX_VERTEX_BUFFERS];
    ImplicitStreamTarget streams[DEVICE_MAX_STREAMS];
    uint32_t viewport_count;
    ImplicitViewport viewports[DEVICE_MAX_VIEWPORTS];
    uint32_t scissor_count;
    DeviceRect scissors[DEVICE_MAX_VIEWPORTS];

    ImplicitStage stages[STAGE_COUNT];
    ImplicitView *uavs[2][SLOTS_UAVS]; /* those that the graphics stages share, and the compute stage's */
} ImplicitState;

#endif
