/* The CPU back end's views and samplers, as they are in memory. */
#ifndef WEFT_CPU_VIEW_H
#define WEFT_CPU_VIEW_H

#include "cpu/access/record.h"

typedef struct {
    DeviceView base;
    DerivedCopy *decoded, *paired; /* the texture's, or NULL */
    ViewRecord record;
} CpuView;

typedef struct {
    DeviceSampler base;
    SamplerRecord record;
} CpuSampler;

/* Neither object may move afterwards. A view fails only if it is a USAGE_VIEW and memory runs out. */
bool cpu_view_init(CpuView *view, const DeviceViewDesc *desc);
/* cpu_view_prepare for a descriptor whose key cannot change. */
void cpu_view_prepare_wholly(Worker *director, const DeviceDescriptor *descriptor);
void cpu_sampler_init(CpuSampler *sampler, const DeviceSamplerDesc *desc);

#endif
