/* Seeded random kernels whose output does not depend on how many lanes run together. */
#ifndef WEFT_TESTS_JIT_RANDOM_KERNEL_H
#define WEFT_TESTS_JIT_RANDOM_KERNEL_H

#include "shader/ir/ir.h"

enum {
    KERNEL_INVOCATIONS = 128,
    KERNEL_INPUT_WORDS = 2048,
    KERNEL_REGIONS = 48,
    KERNEL_REGION_WORDS = KERNEL_INVOCATIONS * 5 + 4,
    KERNEL_TABLES = 10,
};

/* All that a kernel reads and writes. It is the kernel's argument. */
typedef struct {
    const uint32_t *tables[KERNEL_TABLES]; /* each points into `input` */
    const uint32_t *links;                 /* points to `offsets` */
    uint32_t input[KERNEL_INPUT_WORDS];
    uint32_t offsets[KERNEL_INPUT_WORDS];                  /* each a multiple of 4, in the first half of either */
    uint32_t regions[KERNEL_REGIONS][KERNEL_REGION_WORDS]; /* one for each store */
} KernelMemory;

void kernel_memory_fill(KernelMemory *memory, uint32_t seed);
IrProgram random_kernel(Arena *arena, uint32_t seed, unsigned statements);

#endif
