/* Hands out and takes back the numbers of objects. */
#include "api/d3d12/registry.h"

#include <stdlib.h>

bool registry_init(Registry *registry) {
    registry->slots = calloc(REGISTRY_SIZE, sizeof *registry->slots);
    return registry->slots;
}

void registry_finish(Registry *registry) { free(registry->slots); }

Name registry_add(Registry *registry, void *object) {
    mutex_lock(&registry->mutex);
    uint32_t number = registry->first_free;
    if (number)
        registry->first_free = registry->slots[number].next_free;
    else if (registry->used + 1 < REGISTRY_SIZE)
        number = ++registry->used;
    if (number) registry->slots[number].object = object;
    mutex_unlock(&registry->mutex);
    return (Name){number, registry->slots[number].generation};
}

void registry_remove(Registry *registry, Name name) {
    if (!name.number) return;
    RegistrySlot *slot = &registry->slots[name.number];
    mutex_lock(&registry->mutex);
    slot->object = NULL;
    slot->generation++;
    slot->next_free = registry->first_free;
    registry->first_free = name.number;
    registry->removals++;
    mutex_unlock(&registry->mutex);
}
