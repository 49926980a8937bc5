/* Arenas: memory that is allocated piece by piece and freed all at once, and growing arrays inside them. */
#ifndef WEFT_BASE_ARENA_H
#define WEFT_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed Arena is empty and ready. One thread uses it at a time. */
typedef struct Arena {
    char *next, *end;
    struct ArenaBlock *used, *spare;
    struct ArenaGuard *guard;
    size_t size; /* bytes in the used blocks */
} Arena;

enum { ARENA_ALIGNMENT = 16 };

void *arena_take_from_new_block(Arena *arena, size_t size);

/* Uninitialised memory. Out of memory gives NULL, or leaves the innermost arena_guard if there is one. */
static inline void *arena_take(Arena *arena, size_t size) {
    if (size >= (size_t)(arena->end - arena->next)) return arena_take_from_new_block(arena, size);
    void *memory = arena->next;
    arena->next += (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    return memory;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_print(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

/* Runs `work`, inside which no allocation from `arena` returns NULL: running out of memory, or arena_abandon, ends
 * `work` at once and gives false. So `work` may own nothing but memory of the arena. */
bool arena_guard(Arena *arena, void (*work)(void *context), void *context);
_Noreturn void arena_abandon(Arena *arena);

void arena_reset(Arena *arena); /* forgets the allocations and keeps the blocks */
void arena_free(Arena *arena);

/* A growing array, empty when zeroed. Push only under arena_guard; a push may move the items. */
#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        unsigned count, capacity;                                                                                      \
    }
void *arena_grow_array(Arena *arena, void *items, unsigned *capacity, size_t item_size);
#define ARRAY_PUSH(arena, array, ...)                                                                                  \
    do {                                                                                                               \
        __typeof__(*(array).items) pushed_ = __VA_ARGS__;                                                              \
        if ((array).count == (array).capacity)                                                                         \
            (array).items = arena_grow_array(arena, (array).items, &(array).capacity, sizeof pushed_);                 \
        (array).items[(array).count++] = pushed_;                                                                      \
    } while (0)

#endif
