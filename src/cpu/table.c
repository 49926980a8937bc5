/* Tables of descriptors, and the kinds of descriptor that each holds. */
#include "cpu/table.h"

#include "cpu/access/range.h"
#include "cpu/derived.h"
#include "cpu/view.h"
#include "cpu/worker.h"

#include <stdlib.h>

typedef struct {
    TableRecord record;
    bool samplers;
    uint32_t *keys, key_count; /* each once, in order */
    /* The director's. */
    uint32_t range_keys[IR_BIND_COUNTER + 1][IR_SHAPE_CUBE_ARRAY + 1]; /* zero until they are needed */
    uint64_t prepared_at;
} CpuTable;

static void note_key(CpuTable *table, uint32_t key) {
    uint32_t place = 0;
    while (place < table->key_count && table->keys[place] < key) place++;
    if (place < table->key_count && table->keys[place] == key) return;
    memmove(table->keys + place + 1, table->keys + place, (table->key_count++ - place) * sizeof key);
    table->keys[place] = key;
}

DeviceTable *cpu_create_table(Device *device, const DeviceDescriptor *descriptors, uint32_t count, bool samplers) {
    (void)device;
    CpuTable *table = malloc(sizeof *table + ((size_t)count + 1) * (sizeof *descriptors + sizeof *table->keys));
    if (!table) return NULL;
    DeviceDescriptor *entries = (DeviceDescriptor *)(table + 1);
    *table = (CpuTable){{{count}, entries}, samplers, .keys = (uint32_t *)(entries + count + 1)};
    entries[0] = (DeviceDescriptor){0};
    for (uint32_t i = 0; i < count; i++) {
        DeviceDescriptor *entry = &entries[i + 1];
        *entry = descriptors[i];
        entry->detail = access_key(&(IrBinding){.kind = IR_BIND_VIEW}, entry);
        if (entry->detail && entry->detail != entries[i].detail) note_key(table, entry->detail);
    }
    return &table->record.base;
}

void cpu_destroy_table(Device *device, DeviceTable *table) {
    (void)device;
    free(table);
}

static void prepare_views(Worker *director, CpuTable *table) {
    uint64_t staleness = derived_staleness();
    if (table->prepared_at == staleness) return;
    for (uint32_t i = 1; i <= table->record.base.count; i++)
        cpu_view_prepare_wholly(director, &table->record.entries[i]);
    table->prepared_at = staleness;
}

uint32_t cpu_table_bind(Worker *director, const IrBinding *binding, const DeviceDescriptor *slice) {
    CpuTable *table = CONTAINER_OF((uintptr_t)slice->address, CpuTable, record); // NOLINT(performance-no-int-to-ptr)
    if (!slice->address || table->samplers != (binding->kind == IR_BIND_SAMPLER)) return 0;
    uint32_t *key = &table->range_keys[binding->kind][binding->shape];
    if (!*key) *key = range_key(binding, table->keys, table->key_count);
    if (!*key) cpu_device_lose(director->device, DEVICE_OUT_OF_MEMORY);
    if (binding->shape < IR_SHAPE_1D || binding->kind == IR_BIND_COUNTER) return *key;
    pass_reads_anything(director, &director->device->queue.pass);
    if (binding->kind == IR_BIND_VIEW) prepare_views(director, table);
    return *key;
}
