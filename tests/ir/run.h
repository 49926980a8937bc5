/* Small kernels that map four words to four words, and the interpreter to run them on. */
#ifndef WEFT_TESTS_IR_RUN_H
#define WEFT_TESTS_IR_RUN_H

#include "shader/ir/builder.h"
#include "support/test.h"

typedef struct {
    uint32_t in[4], out[4];
} Row;

extern Arena arena;
int free_arena(void **state);

IrValue row_input(IrBuilder *b, unsigned which);
void row_output(IrBuilder *b, unsigned which, IrValue value);
/* Validates the kernel, which has no expanded opcode, and runs it. `count` is a multiple of 16. */
void run_rows(IrProgram kernel, Row *rows, uint32_t count);
void assert_valid(IrProgram program);
unsigned count_op(IrProgram program, IrOp op);
uint32_t next_random(uint64_t *state);

#endif
