/* What the parts of the CPU back end share: the threads, their scratch memory, and compiled routines. */
#ifndef WEFT_CPU_DEVICE_H
#define WEFT_CPU_DEVICE_H

#include "device/device.h"
#include "jit/jit.h"
#include "shader/ir/builder.h"

typedef struct CpuDevice CpuDevice;
/* One thread's seat in the device. Whoever holds it has called float_mode_enter. */
typedef struct Worker Worker;

/* Runs task 0 to `count` - 1 on every core, and returns when all are done. Only the thread that directs the queue
 * calls it, with its own seat. */
typedef void CpuTask(Worker *worker, void *context, uint32_t index);
void cpu_parallel(Worker *director, uint32_t count, CpuTask *task, void *context);

CpuDevice *worker_device(Worker *worker);
DeviceCounters *worker_counters(Worker *worker); /* its own share of the queue's counters */
/* The worker's own memory, 64-byte aligned and good until the next call. NULL, with the device lost, if there is none.
 */
void *worker_scratch(Worker *worker, size_t size);
/* Runs a routine, with a frame for it. */
void worker_run(Worker *worker, const JitRoutine *routine, const void *argument, uint32_t count);
/* The same for one that may have thread barriers, with a frame for each step. */
void worker_run_group(Worker *worker, const JitRoutine *routine, const void *argument, uint32_t count);

/* A set of routines, each found by a key of any bytes. A zeroed one is empty. */
typedef struct {
    Mutex mutex;
    _Atomic(struct CachedRoutine *) first;
} RoutineCache;

typedef struct {
    const void *key;
    size_t key_size;
    void (*build)(IrBuilder *b, const void *context); /* writes the kernel; all that it depends on is in the key */
    const void *context;
    const char *name;
    uint32_t max_lanes;
} RoutineRequest;

/* Finds the routine without a lock, or compiles it on this thread. NULL, with the device lost, if memory runs out. */
const JitRoutine *routine_cache_get(RoutineCache *cache, Worker *worker, const RoutineRequest *request);
void routine_cache_free(RoutineCache *cache);
RoutineCache *cpu_device_routines(CpuDevice *device); /* for routines that belong to no shader */

/* What a shader's code does that bears on how draws may be run. */
typedef struct {
    bool discards, has_effects, takes_derivatives, takes_centroid, runs_per_sample;
    uint32_t system_inputs, system_outputs; /* a bit for each IrSystemValue; the outputs are those with no register */
    uint32_t target_outputs;                /* a bit for each register */
} ShaderTraits;

typedef struct {
    DeviceShader base;
    ShaderTraits traits;
    RoutineCache routines;
} CpuShader;

/* Writes the access_key of each of the shader's bindings, and prepares the views. For the directing thread. */
void cpu_bind(Worker *director, const IrShader *shader, const DeviceDescriptor *descriptors, uint32_t *keys);

#endif
