/* The task counters, and sleeping. */
#include "cpu/pool.h"

/* Waking a thread can take longer than the last task of a stage does, so a thread polls before it sleeps. */
enum { IDLE_NANOSECONDS = 60000, BUSY_NANOSECONDS = 500000, POLLS_PER_CLOCK = 32 };

static bool rang_within(Bell *bell, unsigned epoch, uint64_t nanoseconds) {
    uint64_t deadline = system_nanoseconds() + nanoseconds;
    do {
        for (int i = 0; i < POLLS_PER_CLOCK; i++) {
            if (bell_epoch(bell) != epoch) return true;
#ifdef __x86_64__
            __builtin_ia32_pause();
#endif
        }
    } while (system_nanoseconds() < deadline);
    return false;
}

void bell_await(Bell *bell, unsigned epoch, bool soon) {
    if (rang_within(bell, epoch, soon ? BUSY_NANOSECONDS : IDLE_NANOSECONDS)) return;
    mutex_lock(&bell->mutex);
    atomic_fetch_add(&bell->sleepers, 1);
    while (bell_epoch(bell) == epoch) condition_wait(&bell->condition, &bell->mutex);
    atomic_fetch_sub(&bell->sleepers, 1);
    mutex_unlock(&bell->mutex);
}

void bell_ring(Bell *bell, bool for_all) {
    atomic_fetch_add(&bell->epoch, 1);
    if (!atomic_load(&bell->sleepers)) return;
    /* A sleeper that has not seen the new epoch holds the mutex until it is inside condition_wait. */
    mutex_lock(&bell->mutex);
    mutex_unlock(&bell->mutex);
    (for_all ? condition_wake_all : condition_wake_one)(&bell->condition);
}

bool pool_run_one(Pool *pool, Worker *worker) {
    uint64_t ticket = atomic_load(&pool->taken);
    do {
        if (ticket >= atomic_load(&pool->offered)) return false;
    } while (!atomic_compare_exchange_weak(&pool->taken, &ticket, ticket + 1));
    pool->task(worker, pool->context, (uint32_t)(ticket - pool->origin));
    if (atomic_fetch_add(&pool->finished, 1) + 1 == atomic_load(&pool->offered)) bell_ring(&pool->progress, true);
    return true;
}

void pool_finish(Pool *pool, Worker *director) {
    while (pool_run_one(pool, director)) {
    }
    for (;;) {
        unsigned epoch = bell_epoch(&pool->progress);
        if (atomic_load(&pool->finished) == atomic_load(&pool->offered)) return;
        bell_await(&pool->progress, epoch, true);
    }
}

void pool_offer(Pool *pool, Worker *director, CpuTask *task, void *context, uint32_t first, uint32_t count) {
    uint64_t offered = atomic_load(&pool->offered);
    if (task != pool->task || context != pool->context || pool->origin + first != offered) {
        pool_finish(pool, director);
        pool->task = task;
        pool->context = context;
        pool->origin = offered - first;
    }
    atomic_store(&pool->offered, offered + count);
    /* The director will come to one task itself. */
    uint64_t waiting = offered + count - atomic_load(&pool->taken);
    if (waiting < 2) return;
    bell_ring(&pool->work, count > 2);
    bell_ring(&pool->progress, true);
}
