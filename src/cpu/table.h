/* Tables of descriptors, which shaders index. */
#ifndef WEFT_CPU_TABLE_H
#define WEFT_CPU_TABLE_H

#include "cpu/device.h"

DeviceTable *cpu_create_table(Device *device, const DeviceDescriptor *descriptors, uint32_t count, bool samplers);
void cpu_destroy_table(Device *device, DeviceTable *table);
/* cpu_bind for a range: gives its key, and prepares the table's views. That takes constant time, unless a texture has
 * been written since the last call. */
uint32_t cpu_table_bind(Worker *director, const IrBinding *binding, const DeviceDescriptor *slice);

#endif
