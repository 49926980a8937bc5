/* The device interface: shaders and immutable pipelines. The state structs have no padding, so they can be hashed. */
#ifndef WEFT_DEVICE_PIPELINE_H
#define WEFT_DEVICE_PIPELINE_H

#include "device/resource.h"

enum {
    DEVICE_MAX_TARGETS = 8,
    DEVICE_MAX_VERTEX_BUFFERS = 32,
    DEVICE_MAX_VIEWPORTS = 16,
    DEVICE_MAX_STREAMS = 4,
};

typedef struct {
    const IrShader *ir; /* the creator's, which keeps it for as long as this lives */
} DeviceShader;

/* Feeds one input register of the vertex shader. */
typedef struct {
    uint8_t format; /* FORMAT_UNKNOWN: the register reads zero */
    uint8_t buffer;
    uint16_t per_instance;
    uint32_t offset;
    uint32_t step; /* instances that share an element; 0 is all of them */
} DeviceAttribute;

typedef enum {
    TOPOLOGY_POINTS = 1,
    TOPOLOGY_LINES,
    TOPOLOGY_LINE_STRIP,
    TOPOLOGY_TRIANGLES,
    TOPOLOGY_TRIANGLE_STRIP,
    TOPOLOGY_LINES_ADJACENT = 10,
    TOPOLOGY_LINE_STRIP_ADJACENT,
    TOPOLOGY_TRIANGLES_ADJACENT,
    TOPOLOGY_TRIANGLE_STRIP_ADJACENT,
    TOPOLOGY_PATCHES = 32, /* plus the number of control points */
} DeviceTopology;

/* The index that cuts a strip. */
typedef enum { CUT_ALL_ONES, CUT_NEVER, CUT_16_ONES, CUT_32_ONES } DeviceStripCut;

typedef enum { CULL_NONE = 1, CULL_FRONT, CULL_BACK } DeviceCull;

typedef struct {
    uint8_t cull; /* DeviceCull */
    bool wireframe, front_counter_clockwise, depth_clip;
    bool quad_lines; /* Direct3D's MultisampleEnable */
    bool antialiased_lines;
    bool discard;           /* nothing is rasterized */
    uint8_t forced_samples; /* or 0 */
    int32_t depth_bias;
    float depth_bias_clamp, slope_scaled_depth_bias;
} DeviceRasterState;

typedef enum {
    STENCIL_KEEP = 1,
    STENCIL_ZERO,
    STENCIL_REPLACE,
    STENCIL_INCREMENT_CLAMP,
    STENCIL_DECREMENT_CLAMP,
    STENCIL_INVERT,
    STENCIL_INCREMENT,
    STENCIL_DECREMENT
} DeviceStencilOp;

typedef struct {
    uint8_t fail, depth_fail, pass, compare;
} DeviceStencilFace;

/* For a read-only depth view, the front end switches the writes off here. */
typedef struct {
    bool depth_test, depth_write, stencil_test;
    uint8_t depth_compare, stencil_read_mask, stencil_write_mask;
    DeviceStencilFace front, back;
} DeviceDepthState;

typedef enum {
    BLEND_ZERO = 1,
    BLEND_ONE,
    BLEND_SOURCE_COLOR,
    BLEND_INVERSE_SOURCE_COLOR,
    BLEND_SOURCE_ALPHA,
    BLEND_INVERSE_SOURCE_ALPHA,
    BLEND_TARGET_ALPHA,
    BLEND_INVERSE_TARGET_ALPHA,
    BLEND_TARGET_COLOR,
    BLEND_INVERSE_TARGET_COLOR,
    BLEND_SOURCE_ALPHA_SATURATED,
    BLEND_CONSTANT = 14,
    BLEND_INVERSE_CONSTANT,
    BLEND_SECOND_COLOR,
    BLEND_INVERSE_SECOND_COLOR,
    BLEND_SECOND_ALPHA,
    BLEND_INVERSE_SECOND_ALPHA
} DeviceBlendFactor;

typedef enum { BLEND_ADD = 1, BLEND_SUBTRACT, BLEND_REVERSE_SUBTRACT, BLEND_MIN, BLEND_MAX } DeviceBlendOp;

typedef struct {
    uint8_t source, target, op;
} DeviceBlendEquation;

typedef struct {
    uint8_t format; /* FORMAT_UNKNOWN if no target is bound */
    uint8_t write_mask;
    bool blend, logic;
    uint8_t logic_table; /* bit 2 * source + target of this is the result for those two bits */
    DeviceBlendEquation color, alpha;
} DeviceTargetState;

/* Copies `count` components of an output register to a stream-output buffer; IR_NO_REGISTER leaves a gap. */
typedef struct {
    uint8_t stream, buffer, index, first_component, count;
} DeviceStreamEntry;

typedef struct {
    const DeviceStreamEntry *entries;
    uint32_t entry_count;
    uint32_t strides[DEVICE_MAX_STREAMS];
    uint32_t rasterized_stream; /* DEVICE_MAX_STREAMS or more is none */
} DeviceStreamOutput;

/* Stages are linked by register. The shaders and `stream_output` must outlive the pipeline. */
typedef struct {
    DeviceShader *shaders[STAGE_COUNT];      /* a compute pipeline has that shader and nothing else */
    const DeviceStreamOutput *stream_output; /* of the last stage before the rasterizer, or NULL */
    DeviceAttribute attributes[IR_MAX_REGISTERS];
    DeviceRasterState raster;
    uint32_t sample_mask;
    DeviceTargetState targets[DEVICE_MAX_TARGETS];
    DeviceDepthState depth;
    uint8_t depth_format, samples, topology;
    bool alpha_to_coverage;
    uint8_t strip_cut; /* DeviceStripCut */
    uint8_t reserved;
} DevicePipelineDesc;

typedef struct {
    DevicePipelineDesc desc;
} DevicePipeline;

#endif
