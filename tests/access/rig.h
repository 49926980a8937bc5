/* A CPU device for a test, which runs commands, and compute shaders that the test writes in IR. */
#ifndef WEFT_TESTS_ACCESS_RIG_H
#define WEFT_TESTS_ACCESS_RIG_H

#include "device/device.h"
#include "shader/ir/builder.h"
#include "support/test.h"

/* It owns all that its functions return. */
typedef struct {
    Device *device;
    Arena arena;
    uint64_t signal, random;
    struct Made *made;
} Rig;

int rig_open(void **state);
int rig_close(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_open, rig_close)

uint32_t rig_random(Rig *rig, uint32_t limit);

/* `data` may be NULL. */
DeviceBuffer *rig_buffer(Rig *rig, const void *data, size_t size);
/* Zeros in `desc` mean one, and two dimensions. `data` is NULL, or has each level of each layer with no gaps. */
DeviceTexture *rig_texture(Rig *rig, DeviceTextureDesc desc, const void *data);
/* Zeros in `desc` mean the texture's format, a shader's view, and all the levels and layers that are left. */
DeviceView *rig_view(Rig *rig, DeviceViewDesc desc);
/* Zero address modes mean clamping, and a zero `max_lod` no limit. */
DeviceDescriptor rig_sampler(Rig *rig, DeviceSamplerDesc desc);

/* Runs a command to its end. */
void rig_submit(Rig *rig, Command *command);
/* The blocks of one level of one layer, with no gaps. */
const void *rig_download(Rig *rig, DeviceTexture *texture, uint32_t level, uint32_t layer);

enum { RIG_BINDINGS = 2, RIG_INPUTS = 16 };

typedef union {
    float f[RIG_INPUTS];
    uint32_t u[RIG_INPUTS];
} RigInput;

typedef union {
    float f[4];
    uint32_t u[4];
} RigOutput;

typedef struct {
    /* Gives a tuple of four words. */
    IrValue (*write)(IrBuilder *b, const IrValue handles[RIG_BINDINGS], const IrValue inputs[RIG_INPUTS],
                     const void *context);
    const void *context;
    IrBinding bindings[RIG_BINDINGS];
    DeviceDescriptor descriptors[RIG_BINDINGS];
    uint32_t group_size[3], groups[3]; /* zeros: a thread for each input */
    IrSharedBlock shared;
} RigShader;

/* Thread n, counted through the groups and within each, takes input n, or zeros if `inputs` is NULL, to output n. */
const RigOutput *rig_run(Rig *rig, RigShader shader, const RigInput *inputs, uint32_t count);

/* Samples at the first four inputs. The rest are the level or bias, the reference, and two gradients of three, or two
 * offsets of a gather if `offset_inputs`. */
enum { INPUT_LEVEL = 4, INPUT_REFERENCE, INPUT_DX, INPUT_DY = INPUT_DX + 3 };
typedef struct {
    IrSample sample;
    bool offset_inputs;
} RigSample;
const RigOutput *rig_sample(Rig *rig, const DeviceView *view, DeviceDescriptor sampler, RigSample how,
                            const RigInput *inputs, uint32_t count);

void assert_near(const float *values, const double *expected, unsigned count, double tolerance);
#define assert_color(output, tolerance, ...) assert_near((output).f, (double[4]){__VA_ARGS__}, 4, tolerance)
#define assert_words(output, ...) assert_memory_equal((output).u, ((uint32_t[4]){__VA_ARGS__}), 16)

#endif
