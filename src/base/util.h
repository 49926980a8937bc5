/* Arithmetic and macros that every module uses. */
#ifndef WEFT_BASE_UTIL_H
#define WEFT_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* `alignment` is a power of two. */
static inline size_t align_up(size_t size, size_t alignment) { return (size + alignment - 1) & ~(alignment - 1); }
static inline uint32_t divide_up(uint32_t count, uint32_t unit) { return count / unit + (count % unit != 0); }

/* Clears the lowest set bit and returns its number. */
static inline unsigned take_bit(uint32_t *bits) {
    unsigned number = (unsigned)__builtin_ctz(*bits);
    *bits &= *bits - 1;
    return number;
}

static inline uint32_t float_to_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
