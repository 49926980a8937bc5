/* Hands numbered tasks to threads, without a lock, and lets threads sleep until there is something to do. */
#ifndef WEFT_CPU_POOL_H
#define WEFT_CPU_POOL_H

#include "cpu/device.h"

#include <stdatomic.h>

enum { CACHE_LINE = 64 };

/* To wait for a condition: read the epoch, test the condition, then await that epoch. */
typedef struct {
    _Alignas(CACHE_LINE) atomic_uint epoch;
    atomic_uint sleepers;
    Mutex mutex;
    Condition condition;
} Bell;

static inline unsigned bell_epoch(Bell *bell) { return atomic_load(&bell->epoch); }
/* `soon`: other threads are at work on what will ring it. */
void bell_await(Bell *bell, unsigned epoch, bool soon);
void bell_ring(Bell *bell, bool for_all);

/* The counters only grow, so a thread that is late for one job cannot take a task of the next by mistake. */
typedef struct {
    _Alignas(CACHE_LINE) _Atomic uint64_t taken;
    _Atomic uint64_t offered;
    uint64_t origin; /* the count at which the job's task 0 stands */
    CpuTask *task;
    void *context;
    _Alignas(CACHE_LINE) _Atomic uint64_t finished;
    Bell work;     /* for idle workers */
    Bell progress; /* for the director, and for threads that wait on the timeline */
} Pool;

/* For the director. Tasks start in order. If these do not follow on from the last offer, that is finished first. */
void pool_offer(Pool *pool, Worker *director, CpuTask *task, void *context, uint32_t first, uint32_t count);
void pool_finish(Pool *pool, Worker *director);
/* For any thread. False if no task was waiting. */
bool pool_run_one(Pool *pool, Worker *worker);

#endif
