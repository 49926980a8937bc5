/* Turns a kernel, which is IR with no IR_SHADER_ONLY opcode, into a routine: machine code, or the interpreter for
 * ISA_PORTABLE. Every instruction set gives the same bits. */
#ifndef WEFT_JIT_JIT_H
#define WEFT_JIT_JIT_H

#include "base/system.h"
#include "shader/ir/ir.h"

enum { JIT_MAX_LANES = 64, JIT_FRAME_ALIGNMENT = 64 };

typedef struct JitRoutine JitRoutine;
struct JitRoutine {
    /* Runs invocations 0 to `count` - 1, with `count` (at least 1) rounded up to a multiple of `lanes`. Each step of
     * `lanes` invocations runs in lockstep, and the steps run in order. The caller has called float_mode_enter. */
    void (*run)(const JitRoutine *routine, const void *argument, uint32_t count, void *frame);
    uint32_t lanes;    /* a power of two from 4 to JIT_MAX_LANES, and at least the kernel's largest group */
    size_t frame_size; /* of the caller's scratch memory; with a thread barrier, that much for each step */
    void *pages;       /* that hold the code and this record; NULL for the interpreter */
    size_t size;
};

typedef struct {
    Isa isa;
    uint32_t max_lanes; /* as many lanes as the target allows up to this; 0 leaves it to the JIT */
    const char *name;   /* for profilers and listings */
} JitOptions;

/* Expands, optimises and compiles. `scratch` is under arena_guard, and the routine outlives it. NULL if out of memory.
 * Any number of threads may compile at once. */
JitRoutine *jit_compile(Arena *scratch, IrProgram kernel, JitOptions options);
void jit_free(JitRoutine *routine);

#endif
