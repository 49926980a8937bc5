/* A piece of work on bytecode that may be given up at any depth, and the growing buffer that it writes into. */
#ifndef WEFT_SHADER_DXBC_JOB_H
#define WEFT_SHADER_DXBC_JOB_H

#include "base/util.h"
#include "shader/dxbc/dxbc.h"

/* The first member of each job's own state. */
typedef struct {
    Arena *arena;
    const char *error;
} DxbcJob;

/* Runs `work` on the state that starts with `job`, under a guard. `error` may be NULL. */
DxbcResult dxbc_run(DxbcJob *job, void (*work)(void *state), const char **error);
_Noreturn void dxbc_fail(DxbcJob *job, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* Empty when all but the arena is zero. */
typedef struct {
    Arena *arena;
    uint8_t *data;
    size_t size, capacity;
} DxbcBuffer;

void dxbc_reserve(DxbcBuffer *buffer, size_t more);
/* These give the offset of what they add. With no `data`, the bytes are zero. */
uint32_t dxbc_put(DxbcBuffer *buffer, const void *data, size_t size);
uint32_t dxbc_put_string(DxbcBuffer *buffer, const char *text);
/* Pads to a whole word, with the byte that fxc uses. */
void dxbc_pad(DxbcBuffer *buffer);

static inline void dxbc_put_word(DxbcBuffer *buffer, uint32_t word) {
    if (buffer->capacity - buffer->size < sizeof word) dxbc_reserve(buffer, sizeof word);
    memcpy(buffer->data + buffer->size, &word, sizeof word);
    buffer->size += sizeof word;
}

static inline void dxbc_patch(DxbcBuffer *buffer, size_t offset, const void *data, size_t size) {
    memcpy(buffer->data + offset, data, size);
}

static inline DxbcBytes dxbc_contents(const DxbcBuffer *buffer) { return (DxbcBytes){buffer->data, buffer->size}; }

/* Checked reads from a chunk. Each fails the job, naming `what`, if it would pass the end. */
const void *dxbc_span(DxbcJob *job, DxbcBytes chunk, size_t offset, size_t count, size_t size, const char *what);
const char *dxbc_string(DxbcJob *job, DxbcBytes chunk, size_t offset, const char *what);

static inline uint32_t dxbc_word_at(const void *data, size_t offset) {
    uint32_t word;
    memcpy(&word, (const char *)data + offset, sizeof word);
    return word;
}

/* For a chunk whose strings are to be read: a copy with a zero after it, so that every string in it ends. */
DxbcBytes dxbc_keep(Arena *arena, DxbcBytes chunk);

#endif
