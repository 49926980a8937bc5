/* The blocks behind an arena, and the way out of work that runs short of memory. */
#include "base/arena.h"

#include "base/util.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_BLOCK = 16 << 10, LARGEST_BLOCK = 1 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) char bytes[];
} ArenaBlock;

typedef struct ArenaGuard {
    jmp_buf exit;
} ArenaGuard;

void arena_abandon(Arena *arena) { longjmp(arena->guard->exit, 1); }

static void *out_of_memory(Arena *arena) {
    if (arena->guard) arena_abandon(arena);
    return NULL;
}

bool arena_guard(Arena *arena, void (*work)(void *context), void *context) {
    ArenaGuard guard, *const outer = arena->guard;
    arena->guard = &guard;
    if (setjmp(guard.exit)) {
        arena->guard = outer;
        return false;
    }
    work(context);
    arena->guard = outer;
    return true;
}

static ArenaBlock *obtain_block(Arena *arena, size_t size) {
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->next;
        if (block->size >= size) return block;
        free(block);
    }
    size = MAX(size, CLAMP(arena->size, (size_t)SMALLEST_BLOCK, (size_t)LARGEST_BLOCK));
    ArenaBlock *block = malloc(sizeof *block + size);
    if (block) block->size = size;
    return block;
}

void *arena_take_from_new_block(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 2) return out_of_memory(arena);
    size = align_up(size, ARENA_ALIGNMENT);
    ArenaBlock *block = obtain_block(arena, size);
    if (!block) return out_of_memory(arena);
    block->next = arena->used;
    arena->used = block;
    arena->size += block->size;
    arena->next = block->bytes + size;
    arena->end = block->bytes + block->size;
    return block->bytes;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return out_of_memory(arena);
    void *memory = arena_take(arena, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *memory = arena_take(arena, size);
    return memory && size ? memcpy(memory, data, size) : memory;
}

char *arena_print(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = arena_take(arena, size);
    if (!text) return NULL;
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void *arena_grow_array(Arena *arena, void *items, unsigned *capacity, size_t item_size) {
    if (*capacity > UINT_MAX / 2) arena_abandon(arena);
    unsigned grown = MAX(2 * *capacity, 8u);
    void *memory = arena_take(arena, grown * item_size);
    if (!memory) arena_abandon(arena);
    if (items) memcpy(memory, items, *capacity * item_size);
    *capacity = grown;
    return memory;
}

void arena_reset(Arena *arena) {
    while (arena->used) {
        ArenaBlock *block = arena->used;
        arena->used = block->next;
        block->next = arena->spare;
        arena->spare = block;
    }
    arena->next = arena->end = NULL;
    arena->size = 0;
}

void arena_free(Arena *arena) {
    arena_reset(arena);
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->next;
        free(block);
    }
}
