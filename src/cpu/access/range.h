/* Bindings that are ranges: what generated code knows of a table of descriptors. */
#ifndef WEFT_CPU_ACCESS_RANGE_H
#define WEFT_CPU_ACCESS_RANGE_H

#include "cpu/access/access.h"

typedef struct {
    DeviceTable base;
    const DeviceDescriptor *entries; /* a null one, and then the table's; each `detail` is an access_key */
} TableRecord;

/* The key of a range stands for those of `keys` that suit its binding. Zero if memory runs out. */
uint32_t range_key(const IrBinding *binding, const uint32_t *keys, uint32_t count);

#endif
