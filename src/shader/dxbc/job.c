/* Giving up a job, growing a buffer, and reading within the bounds of a chunk. */
#include "shader/dxbc/job.h"

#include <stdarg.h>
#include <stdio.h>

DxbcResult dxbc_run(DxbcJob *job, void (*work)(void *state), const char **error) {
    bool finished = arena_guard(job->arena, work, job);
    if (error) *error = finished || job->error ? job->error : "out of memory";
    if (finished) return DXBC_OK;
    return job->error ? DXBC_INVALID : DXBC_OUT_OF_MEMORY;
}

void dxbc_fail(DxbcJob *job, const char *format, ...) {
    char text[256];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    job->error = arena_copy(job->arena, text, strlen(text) + 1);
    arena_abandon(job->arena);
}

void dxbc_reserve(DxbcBuffer *buffer, size_t more) {
    if (buffer->data && more <= buffer->capacity - buffer->size) return;
    if (more > UINT32_MAX - buffer->size) arena_abandon(buffer->arena); /* offsets are words */
    buffer->capacity = MAX(buffer->size + more, 2 * buffer->capacity + 256);
    uint8_t *data = arena_take(buffer->arena, buffer->capacity);
    if (buffer->data) memcpy(data, buffer->data, buffer->size);
    buffer->data = data;
}

uint32_t dxbc_put(DxbcBuffer *buffer, const void *data, size_t size) {
    dxbc_reserve(buffer, size);
    size_t offset = buffer->size;
    if (data)
        memcpy(buffer->data + offset, data, size);
    else
        memset(buffer->data + offset, 0, size);
    buffer->size += size;
    return (uint32_t)offset;
}

uint32_t dxbc_put_string(DxbcBuffer *buffer, const char *text) { return dxbc_put(buffer, text, strlen(text) + 1); }

void dxbc_pad(DxbcBuffer *buffer) { dxbc_put(buffer, "\xab\xab\xab", -buffer->size % 4); }

const void *dxbc_span(DxbcJob *job, DxbcBytes chunk, size_t offset, size_t count, size_t size, const char *what) {
    if (!count || !size) return chunk.data;
    if (offset > chunk.size || count > (chunk.size - offset) / size)
        dxbc_fail(job, "%s runs past the end of its chunk", what);
    return (const char *)chunk.data + offset;
}

const char *dxbc_string(DxbcJob *job, DxbcBytes chunk, size_t offset, const char *what) {
    return dxbc_span(job, chunk, offset, 1, 1, what);
}

DxbcBytes dxbc_keep(Arena *arena, DxbcBytes chunk) {
    char *copy = arena_take(arena, chunk.size + 1);
    memcpy(copy, chunk.data, chunk.size);
    copy[chunk.size] = 0;
    return (DxbcBytes){copy, chunk.size};
}
