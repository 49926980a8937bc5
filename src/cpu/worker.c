/* A worker's memory, and running tasks and routines on it. */
#include "cpu/worker.h"

enum { SCRATCH_GRAIN = 64 << 10 };

void cpu_device_lose(CpuDevice *device, DeviceStatus status) {
    DeviceStatus healthy = DEVICE_OK;
    atomic_compare_exchange_strong(&device->status, &healthy, status);
}

void *scratch_reserve(Worker *worker, Scratch *scratch, size_t size) {
    if (size <= scratch->size && scratch->bytes) return scratch->bytes;
    if (scratch->bytes) pages_free(scratch->bytes, scratch->size);
    size = align_up(size + 1, SCRATCH_GRAIN);
    *scratch = (Scratch){pages_allocate(size), size};
    if (!scratch->bytes) cpu_device_lose(worker->device, DEVICE_OUT_OF_MEMORY);
    return scratch->bytes;
}

CpuDevice *worker_device(Worker *worker) { return worker->device; }
DeviceCounters *worker_counters(Worker *worker) { return &worker->counters; }
void *worker_scratch(Worker *worker, size_t size) { return scratch_reserve(worker, &worker->scratch, size); }
RoutineCache *cpu_device_routines(CpuDevice *device) { return &device->routines; }

static void run(Worker *worker, const JitRoutine *routine, const void *argument, uint32_t count, size_t frame_count) {
    void *frames = scratch_reserve(worker, &worker->frame, frame_count * routine->frame_size);
    uint32_t calls = atomic_load_explicit(&worker->calls, memory_order_relaxed);
    atomic_store_explicit(&worker->calls, calls + 1, memory_order_relaxed);
    if (frames) routine->run(routine, argument, count, frames);
    atomic_store_explicit(&worker->calls, calls + 2, memory_order_relaxed);
}

void worker_run(Worker *worker, const JitRoutine *routine, const void *argument, uint32_t count) {
    run(worker, routine, argument, count, 1);
}

void worker_run_group(Worker *worker, const JitRoutine *routine, const void *argument, uint32_t count) {
    run(worker, routine, argument, count, divide_up(count, routine->lanes));
}

void cpu_parallel(Worker *director, uint32_t count, CpuTask *task, void *context) {
    Pool *pool = &director->device->pool;
    pool_offer(pool, director, task, context, 0, count);
    pool_finish(pool, director);
}
