/* From a kernel to a routine. */
#include "jit/jit.h"

#include "jit/interpret.h"

#include <stdlib.h>

JitRoutine *jit_compile(Arena *scratch, IrProgram kernel, JitOptions options) {
    (void)options;
    return interpreter_compile(scratch, ir_optimize(scratch, ir_expand(scratch, ir_optimize(scratch, kernel))));
}

void jit_free(JitRoutine *routine) { free(routine); }
