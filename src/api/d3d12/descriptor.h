/* Descriptors and their heaps. */
#ifndef WEFT_API_D3D12_DESCRIPTOR_H
#define WEFT_API_D3D12_DESCRIPTOR_H

#include "api/d3d12/resource.h"

enum { DESCRIPTOR_TARGET = IR_BIND_COUNTER + 1, DESCRIPTOR_DEPTH, DESCRIPTOR_INCREMENT = 32 };

/* It holds no reference. One that has outlived its resource is found out by the name, and acts as null. */
typedef struct {
    DeviceDescriptor bound;
    DeviceView *view; /* of a texture */
    Name owner;
    uint64_t counter; /* the back end's address of it, or 0 */
    Name counter_owner;
    uint8_t kind;      /* an IrBindingKind, or one of the two above */
    uint8_t read_only; /* of a depth view */
} Descriptor;

typedef struct {
    ComObject object;
    D3D12_DESCRIPTOR_HEAP_DESC desc;
    Name name;
    Descriptor *descriptors;

    /* Shaders index a table, which is made anew when work is submitted after a change. */
    Mutex mutex;
    uint32_t written; /* none past this ever was */
    bool changed, has_counters;
    DeviceTable *table; /* the counters follow the rest */
    uint32_t tabled;
    uint64_t removals, checked;
} DescriptorHeap;

/* NULL for a handle that is in no heap. */
static inline DescriptorHeap *d3d12_heap_of(const Device12 *device, uint64_t handle, uint32_t *index) {
    DescriptorHeap *heap = registry_find(&device->descriptor_heaps, handle);
    *index = (uint32_t)handle / DESCRIPTOR_INCREMENT;
    return heap && *index < heap->desc.NumDescriptors ? heap : NULL;
}

/* All zeros unless the handle leads to a living descriptor of that kind. */
Descriptor d3d12_descriptor(const Device12 *device, uint64_t handle, uint8_t kind);
void d3d12_write_descriptors(Device12 *device, uint64_t handle, const Descriptor *descriptors, uint32_t count);
/* What a binding is given, whose first descriptor is `offset` past a handle. For the scheduler. */
DeviceDescriptor d3d12_bind_table(Device12 *device, const IrBinding *binding, uint64_t handle, uint32_t offset);

/* The device keeps one sampler for each description. Null, with `*problem` set or for want of memory, if there is none.
 */
DeviceDescriptor d3d12_sampler(Device12 *device, const D3D12_SAMPLER_DESC *desc, const char **problem);
void d3d12_free_samplers(Device12 *device);

#endif
