/* Numbers for objects. An address or a descriptor handle is a number above an offset, so it is checked and resolved in
 * constant time and with no lock. */
#ifndef WEFT_API_D3D12_REGISTRY_H
#define WEFT_API_D3D12_REGISTRY_H

#include "base/system.h"

#include <stdatomic.h>

enum { REGISTRY_SIZE = 1 << 20 };

/* Numbers are used again, but never with the same generation. Zero names nothing. */
typedef struct {
    uint32_t number, generation;
} Name;

typedef struct {
    _Atomic(void *) object;
    _Atomic uint32_t generation;
    uint32_t next_free;
} RegistrySlot;

typedef struct {
    RegistrySlot *slots;
    Mutex mutex;
    uint32_t used, first_free;
    _Atomic uint64_t removals;
} Registry;

bool registry_init(Registry *registry);
void registry_finish(Registry *registry);
Name registry_add(Registry *registry, void *object); /* zero if it is full */
void registry_remove(Registry *registry, Name name);

static inline uint64_t name_address(Name name) { return (uint64_t)name.number << 32; }

static inline Name registry_name_at(const Registry *registry, uint64_t address) {
    uint32_t number = address >> 32 < REGISTRY_SIZE ? (uint32_t)(address >> 32) : 0;
    return (Name){number, atomic_load_explicit(&registry->slots[number].generation, memory_order_relaxed)};
}

static inline void *registry_find(const Registry *registry, uint64_t address) {
    return address >> 32 < REGISTRY_SIZE ? registry->slots[address >> 32].object : NULL;
}

static inline bool registry_has_lost(const Registry *registry, Name name) {
    return registry->slots[name.number].generation != name.generation;
}

#endif
