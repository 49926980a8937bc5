/* A back end that draws nothing and notes what it is asked. It is as lazy as the interface allows: work is done only
 * when something waits for it. As a draw is done, the first word of its vertex shader's first binding is noted. */
#ifndef WEFT_TESTS_IMPLICIT_RECORDER_H
#define WEFT_TESTS_IMPLICIT_RECORDER_H

#include "device/device.h"

enum { RECORDER_LOG_SIZE = 256, RECORDER_QUEUE_SIZE = 1 << 14 };

typedef struct {
    Device device;
    /* A letter for each of the first commands: Draw, dispatch (X), Clear, Fill, copy (M), Upload, download (L), Query,
     * Predicate, and | for a barrier. */
    char log[RECORDER_LOG_SIZE];
    uint32_t logged, submissions, signals, waits;
    uint32_t objects, pipelines_made;
    uint64_t buffer_bytes, most_buffer_bytes;
    uint32_t draws_done, draws_out_of_step; /* those whose word was not their number */
    uint64_t completed;
    struct {
        const Command *first, *last;
        uint64_t signal;
    } queue[RECORDER_QUEUE_SIZE];
    uint32_t done;
} Recorder;

void recorder_init(Recorder *recorder);

#endif
