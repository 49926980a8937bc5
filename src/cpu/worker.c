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

void worker_run(Worker *worker, const JitRoutine *routine, const void *argument, uint32_t count) {
    void *frame = scratch_reserve(worker, &worker->frame, routine->frame_size);
    if (frame) routine->run(routine, argument, count, frame);
}

void worker_run_group(Worker *worker, const JitRoutine *routine, const void *argument, uint32_t count) {
    void *frames = scratch_reserve(worker, &worker->frame, routine->frame_size * divide_up(count, routine->lanes));
    if (frames) routine->run(routine, argument, count, frames);
}

void cpu_parallel(Worker *director, uint32_t count, CpuTask *task, void *context) {
    Pool *pool = &director->device->pool;
    pool_offer(pool, director, task, context, 0, count);
    pool_finish(pool, director);
}
