/* The interpreter: the portable way to run a kernel, and the oracle that the JITs are tested against. */
#ifndef WEFT_JIT_INTERPRET_H
#define WEFT_JIT_INTERPRET_H

#include "jit/jit.h"

/* `kernel` has been through ir_expand. The routine is one block from malloc, or NULL if there is no memory. */
JitRoutine *interpreter_compile(Arena *scratch, IrProgram kernel);

#endif
