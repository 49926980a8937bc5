/* Buffers, textures, views and samplers of the CPU back end. Textures are rows of blocks, with one plane a sample. */
#ifndef WEFT_CPU_RESOURCE_H
#define WEFT_CPU_RESOURCE_H

#include "device/device.h"

enum {
    CPU_MAX_LEVELS = 15,
    CPU_PADDING = 64, /* bytes that can be read past the end of any buffer or texture */
};

typedef struct {
    uint8_t *data;
    uint32_t width, height, depth; /* in blocks */
    size_t row_pitch;
    size_t sample_pitch; /* from one sample's plane to the next */
    size_t slice_pitch;  /* from one layer, or one slice of a volume, to the next */
} CpuLevel;

typedef struct {
    DeviceTexture base;
    CpuLevel levels[CPU_MAX_LEVELS];
} CpuTexture;

static inline CpuTexture *cpu_texture(DeviceTexture *texture) { return (CpuTexture *)texture; }

uint32_t cpu_format_usage(Device *device, Format format);
DeviceBuffer *cpu_create_buffer(Device *device, uint64_t size, uint32_t usage, DeviceMemory memory);
void cpu_destroy_buffer(Device *device, DeviceBuffer *buffer);
DeviceTexture *cpu_create_texture(Device *device, const DeviceTextureDesc *desc, const DeviceImage *images);
void cpu_destroy_texture(Device *device, DeviceTexture *texture);
DeviceView *cpu_create_view(Device *device, const DeviceViewDesc *desc);
void cpu_destroy_view(Device *device, DeviceView *view);
DeviceSampler *cpu_create_sampler(Device *device, const DeviceSamplerDesc *desc);
void cpu_destroy_sampler(Device *device, DeviceSampler *sampler);

/* Whoever writes a texture's levels says so afterwards, on one thread. */
void cpu_texture_written(CpuTexture *texture);
/* Brings up to date whatever a shader reads through a texture view's descriptor besides the levels themselves. It is
 * cheap if nothing was written. Called before a draw or dispatch, on the thread that directs the queue. */
void cpu_view_prepare(Device *device, const DeviceDescriptor *descriptor);

#endif
