/* The queue: submitted commands, and the timeline. One thread at a time is the director, which reads the commands
 * in order and turns them into tasks for all. */
#ifndef WEFT_CPU_QUEUE_H
#define WEFT_CPU_QUEUE_H

#include "cpu/pass.h"

enum { QUEUE_LENGTH = 256 };

typedef struct {
    const Command *first, *last;
    uint64_t signal;
} Submission;

typedef struct {
    Mutex submitting;
    Submission submissions[QUEUE_LENGTH];
    _Alignas(CACHE_LINE) _Atomic uint64_t submitted;
    _Alignas(CACHE_LINE) _Atomic uint64_t directed;
    _Atomic uint64_t completed;
    atomic_bool has_director, has_guest;

    /* The director's. */
    _Alignas(CACHE_LINE) bool skipping;
    Pass pass;
} Queue;

void queue_submit(Device *device, const Command *first, const Command *last, uint64_t signal);
uint64_t queue_completed(Device *device);
void queue_wait(Device *device, uint64_t value);
/* Directs until the queue is empty or the timeline reaches `until`. False if that is another's job, or nobody's. */
bool queue_direct(Worker *worker, uint64_t until);

#endif
