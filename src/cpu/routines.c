/* Compiles each routine once, and finds it again by its key. */
#include "cpu/worker.h"

#include <stdlib.h>

typedef struct CachedRoutine {
    struct CachedRoutine *next;
    Mutex compiling;
    _Atomic(JitRoutine *) routine;
    void (*build)(IrBuilder *b, const void *context);
    size_t key_size;
    uint8_t key[];
} CachedRoutine;

typedef struct {
    Worker *worker;
    const RoutineRequest *request;
    JitRoutine *routine;
} Compilation;

static void compile(void *context) {
    Compilation *c = context;
    Arena *arena = &c->worker->compiler;
    IrBuilder *b = ir_begin(arena);
    c->request->build(b, c->request->context);
    JitOptions options = {.isa = c->worker->device->isa, .max_lanes = c->request->max_lanes, .name = c->request->name};
    c->routine = jit_compile(arena, watchdog_guard(c->worker->device, arena, ir_finish(b)), options);
}

static CachedRoutine *find(RoutineCache *cache, const RoutineRequest *request) {
    CachedRoutine *entry = atomic_load(&cache->first);
    while (entry && (entry->build != request->build || entry->key_size != request->key_size ||
                     memcmp(entry->key, request->key, entry->key_size) != 0))
        entry = entry->next;
    return entry;
}

static CachedRoutine *add(RoutineCache *cache, const RoutineRequest *request) {
    mutex_lock(&cache->mutex);
    CachedRoutine *entry = find(cache, request);
    if (!entry) {
        entry = calloc(1, sizeof *entry + request->key_size);
        if (entry) {
            entry->next = atomic_load(&cache->first);
            entry->build = request->build;
            entry->key_size = request->key_size;
            memcpy(entry->key, request->key, request->key_size);
            atomic_store(&cache->first, entry);
        }
    }
    mutex_unlock(&cache->mutex);
    return entry;
}

static const JitRoutine *compile_once(CachedRoutine *entry, Worker *worker, const RoutineRequest *request) {
    mutex_lock(&entry->compiling);
    Compilation c = {worker, request, atomic_load(&entry->routine)};
    if (!c.routine) {
        arena_guard(&worker->compiler, compile, &c);
        arena_reset(&worker->compiler);
        atomic_store(&entry->routine, c.routine);
    }
    mutex_unlock(&entry->compiling);
    return c.routine;
}

const JitRoutine *routine_cache_get(RoutineCache *cache, Worker *worker, const RoutineRequest *request) {
    CachedRoutine *entry = find(cache, request);
    if (!entry) entry = add(cache, request);
    const JitRoutine *routine = entry ? atomic_load(&entry->routine) : NULL;
    if (entry && !routine) routine = compile_once(entry, worker, request);
    if (!routine) cpu_device_lose(worker->device, DEVICE_OUT_OF_MEMORY);
    return routine;
}

void routine_cache_free(RoutineCache *cache) {
    for (CachedRoutine *entry = atomic_exchange(&cache->first, NULL), *next; entry; entry = next) {
        next = entry->next;
        if (entry->routine) jit_free(entry->routine);
        free(entry);
    }
}
