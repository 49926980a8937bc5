/* The scheduler. Whoever calls in moves things along; the monitor thread does so while an event or a queue depends on
 * the timeline. It spends that time in the back end's wait, so it works in the place of the program's sleeping thread.
 */
#include "api/d3d12/list.h"

#include <stdlib.h>

typedef struct Waiter {
    struct Waiter *next;
    HANDLE event;
    bool *done; /* if there is no event */
    uint32_t count, missing;
    struct {
        Fence12 *fence; /* held; NULL once it has reached the value */
        uint64_t value;
    } conditions[];
} Waiter;

typedef struct Retired {
    struct Retired *next;
    uint64_t due;
    Disposal *dispose;
    void *thing;
} Retired;

static void push(Steps *steps, Step *step) {
    step->next = NULL;
    *(steps->first ? &steps->last->next : &steps->first) = step;
    steps->last = step;
}

static void free_step(Step *step) {
    com_drop((ComObject *)step->fence);
    free(step);
}

static void submit(Device12 *device, const Command *first, const Command *last) {
    device->scheduler.due = device->scheduler.signalled + 1;
    if (first) device->backend->functions->submit(device->backend, first, last, 0);
}

/* A signal ends the render pass, so none is given where an earlier one will do. */
static uint64_t signal_for(Device12 *device, uint64_t due) {
    Scheduler *s = &device->scheduler;
    if (due > s->signalled) device->backend->functions->submit(device->backend, NULL, NULL, ++s->signalled);
    return due;
}

static uint64_t completed(const Device12 *device) { return device->backend->functions->completed(device->backend); }

static void free_waiter(Waiter *waiter) {
    for (uint32_t i = 0; i < waiter->count; i++) com_drop((ComObject *)waiter->conditions[i].fence);
    free(waiter);
}

static void wake_waiters(Scheduler *s) {
    for (Waiter **link = &s->waiters, *waiter; (waiter = *link);) {
        for (uint32_t i = 0; i < waiter->count && waiter->missing; i++) {
            Fence12 *fence = waiter->conditions[i].fence;
            if (!fence || fence->value < waiter->conditions[i].value) continue;
            waiter->conditions[i].fence = NULL;
            waiter->missing--;
            com_drop(&fence->object);
        }
        if (waiter->missing) {
            link = &waiter->next;
            continue;
        }
        *link = waiter->next;
        if (waiter->event) {
            SetEvent(waiter->event);
        } else {
            *waiter->done = true;
            condition_wake_all(&s->changed);
        }
        free_waiter(waiter);
    }
}

/* The back end runs work in order, so a signal that it already has is as good as reached. */
static bool passes_wait(const Scheduler *s, Queue12 *queue, const Step *wait) {
    if (wait->fence->value >= wait->value) return true;
    for (const Step *signal = s->signals.first; signal; signal = signal->next)
        if (signal->fence == wait->fence && signal->value >= wait->value) {
            queue->due = MAX(queue->due, signal->due);
            return true;
        }
    return false;
}

static void submit_segment(Device12 *device, Queue12 *queue, const Segment *segment) {
    device->scheduler.segments++;
    d3d12_read_tables(device, segment->patches);
    if (FAILED(device->removed)) return;
    submit(device, segment->first, segment->last);
    queue->due = segment->recording->due = device->scheduler.due;
}

/* False if the queue must stay at this step. */
static bool run_work(Device12 *device, Queue12 *queue, Step *step) {
    for (; step->segment; step->segment = step->segment->next, step->kind = STEP_WORK) {
        if (step->kind == STEP_WORK) {
            submit_segment(device, queue, step->segment);
            if (!step->segment->indirect) continue;
            step->kind = STEP_INDIRECT;
            step->due = signal_for(device, queue->due);
        }
        if (completed(device) < step->due) return false;
        Recording *recording = NULL;
        const Segment *expanded = d3d12_expand_indirect(device, step->segment->indirect, &recording);
        if (expanded) submit_segment(device, queue, expanded);
        if (recording) scheduler_retire_locked(device, d3d12_dispose_recording, recording);
    }
    return true;
}

static void add_signal(Steps *signals, Step *step) {
    if (!signals->first || signals->last->due <= step->due) {
        push(signals, step);
        return;
    }
    Step **link = &signals->first;
    while ((*link)->due <= step->due) link = &(*link)->next;
    step->next = *link;
    *link = step;
}

static bool run_step(Device12 *device, Queue12 *queue) {
    Step *step = queue->steps.first;
    if (step->kind == STEP_WAIT ? !passes_wait(&device->scheduler, queue, step) : !run_work(device, queue, step))
        return false;
    queue->steps.first = step->next;
    if (step->kind != STEP_SIGNAL) {
        free_step(step);
        return true;
    }
    step->due = signal_for(device, queue->due);
    add_signal(&device->scheduler.signals, step);
    return true;
}

static void run_queues(Device12 *device) {
    Scheduler *s = &device->scheduler;
    for (Queue12 **link = &s->blocked, *queue; (queue = *link);) {
        if (!run_step(device, queue)) {
            link = &queue->next_blocked;
            continue;
        }
        if (!queue->steps.first) {
            *link = queue->next_blocked;
            com_drop(&queue->object);
        }
        link = &s->blocked;
    }
}

/* The earliest value of the timeline that something depends on, or 0. */
static uint64_t next_due(const Scheduler *s, bool watched) {
    uint64_t due = watched && s->signals.first ? MAX(s->signals.first->due, 1) : 0;
    for (const Queue12 *queue = s->blocked; queue; queue = queue->next_blocked)
        if (queue->steps.first->kind == STEP_INDIRECT && (!due || queue->steps.first->due < due))
            due = queue->steps.first->due;
    return MIN(due, s->signalled);
}

static bool has_event(const Scheduler *s) {
    const Waiter *waiter = s->waiters;
    while (waiter && !waiter->event) waiter = waiter->next;
    return waiter;
}

static void advance(Device12 *device) {
    Scheduler *s = &device->scheduler;
    run_queues(device);
    uint64_t reached = completed(device);
    for (Step *step; (step = s->signals.first) && step->due <= reached;) {
        s->signals.first = step->next;
        step->fence->value = step->value;
        wake_waiters(s);
        free_step(step);
    }
    for (Retired *retired; (retired = s->retired) && retired->due <= reached;) {
        s->retired = retired->next;
        retired->dispose(device->backend, retired->thing);
        free(retired);
    }
    if (s->draining || next_due(s, s->waiters)) condition_wake_all(&s->changed);
}

/* Under the lock: helps the back end as far as `due`, or with none sleeps until there is news. */
static void pass_time(Device12 *device, uint64_t due) {
    Scheduler *s = &device->scheduler;
    if (!due) {
        condition_wait(&s->changed, &s->mutex);
        return;
    }
    mutex_unlock(&s->mutex);
    device->backend->functions->wait(device->backend, due);
    mutex_lock(&s->mutex);
    advance(device);
}

static void monitor(void *context) {
    Device12 *device = context;
    Scheduler *s = &device->scheduler;
    mutex_lock(&s->mutex);
    while (!s->closing) pass_time(device, next_due(s, has_event(s)));
    mutex_unlock(&s->mutex);
}

bool scheduler_start(Device12 *device) { return (device->scheduler.monitor = thread_start(monitor, device)); }

void scheduler_finish(Device12 *device) {
    Scheduler *s = &device->scheduler;
    mutex_lock(&s->mutex);
    s->closing = true;
    for (Queue12 *queue; (queue = s->blocked); com_drop(&queue->object)) {
        s->blocked = queue->next_blocked;
        for (Step *step; (step = queue->steps.first); free_step(step)) queue->steps.first = step->next;
    }
    condition_wake_all(&s->changed);
    if (s->due) pass_time(device, signal_for(device, s->due));
    mutex_unlock(&s->mutex);
    if (s->monitor) thread_join(s->monitor);
    for (Waiter *waiter; (waiter = s->waiters); free_waiter(waiter)) s->waiters = waiter->next;
}

bool scheduler_add(Queue12 *queue, Step step) {
    Device12 *device = d3d12_device_of(queue);
    Scheduler *s = &device->scheduler;
    Step *copy = malloc(sizeof *copy);
    if (!copy) return false;
    *copy = step;
    com_hold((ComObject *)step.fence);
    mutex_lock(&s->mutex);
    if (!queue->steps.first) {
        com_hold(&queue->object);
        queue->next_blocked = s->blocked;
        s->blocked = queue;
    }
    push(&queue->steps, copy);
    advance(device);
    mutex_unlock(&s->mutex);
    return true;
}

bool scheduler_watch(Device12 *device, Fence12 *const *fences, const uint64_t *values, uint32_t count, bool any,
                     HANDLE event) {
    Scheduler *s = &device->scheduler;
    bool done = false;
    Waiter *waiter = malloc(sizeof *waiter + count * sizeof *waiter->conditions);
    if (!waiter) return false;
    *waiter = (Waiter){NULL, event, event ? NULL : &done, count, any ? 1 : count};
    for (uint32_t i = 0; i < count; i++) {
        com_hold(&fences[i]->object);
        waiter->conditions[i].fence = fences[i];
        waiter->conditions[i].value = values[i];
    }
    mutex_lock(&s->mutex);
    advance(device);
    waiter->next = s->waiters;
    s->waiters = waiter;
    wake_waiters(s);
    if (event && next_due(s, has_event(s))) condition_wake_all(&s->changed);
    while (!event && !done) pass_time(device, next_due(s, true));
    mutex_unlock(&s->mutex);
    return true; // NOLINT(clang-analyzer-core.StackAddressEscape): a waiter that is done is off the list
}

uint64_t scheduler_get_fence(Fence12 *fence) {
    Device12 *device = d3d12_device_of(fence);
    mutex_lock(&device->scheduler.mutex);
    advance(device);
    uint64_t value = fence->value;
    mutex_unlock(&device->scheduler.mutex);
    return value;
}

void scheduler_set_fence(Fence12 *fence, uint64_t value) {
    Device12 *device = d3d12_device_of(fence);
    mutex_lock(&device->scheduler.mutex);
    advance(device);
    fence->value = value;
    wake_waiters(&device->scheduler);
    advance(device);
    mutex_unlock(&device->scheduler.mutex);
}

uint64_t scheduler_run(Device12 *device, Queue12 *queue, const Command *first, const Command *last) {
    static const Command barrier = {NULL, COMMAND_BARRIER};
    Scheduler *s = &device->scheduler;
    mutex_lock(&s->mutex);
    s->draining++;
    while (queue && queue->steps.first) pass_time(device, next_due(s, false));
    s->draining--;
    if (first) {
        submit(device, &barrier, &barrier);
        submit(device, first, last);
    }
    uint64_t due = signal_for(device, s->due);
    mutex_unlock(&s->mutex);
    return due;
}

void scheduler_await(Device12 *device, const uint64_t *due) {
    mutex_lock(&device->scheduler.mutex);
    if (completed(device) < *due) pass_time(device, signal_for(device, *due));
    mutex_unlock(&device->scheduler.mutex);
}

static bool defer(Scheduler *s, Disposal *dispose, void *thing) {
    Retired *retired = malloc(sizeof *retired);
    if (!retired) return false;
    *retired = (Retired){NULL, s->due, dispose, thing};
    *(s->retired ? &s->last_retired->next : &s->retired) = retired;
    s->last_retired = retired;
    return true;
}

void scheduler_retire_locked(Device12 *device, Disposal *dispose, void *thing) {
    submit(device, NULL, NULL);
    if (defer(&device->scheduler, dispose, thing)) return;
    d3d12_remove(device, DXGI_ERROR_DRIVER_INTERNAL_ERROR, "memory ran out");
    device->backend->functions->wait(device->backend, signal_for(device, device->scheduler.due));
    dispose(device->backend, thing);
}

void scheduler_retire(Device12 *device, Disposal *dispose, void *thing) {
    Scheduler *s = &device->scheduler;
    if (!thing) return;
    mutex_lock(&s->mutex);
    uint64_t due = s->due;
    bool deferred = completed(device) < due && defer(s, dispose, thing);
    mutex_unlock(&s->mutex);
    if (deferred) return;
    scheduler_await(device, &due);
    dispose(device->backend, thing);
}
