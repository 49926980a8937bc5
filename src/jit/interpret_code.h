/* What the interpreter runs: the kernel with its tuples taken apart and its values placed in a frame. */
#ifndef WEFT_JIT_INTERPRET_CODE_H
#define WEFT_JIT_INTERPRET_CODE_H

#include "jit/jit.h"

enum { INTERPRETER_LANES = 16, MOST_RESULTS = 4, MOST_OPERANDS = 7 };

/* A word or a bool for each lane, or one pointer. */
typedef union {
    uint32_t lanes[INTERPRETER_LANES];
    char *pointer;
} Cell;

/* Operands are in the order of the opcode's, with two cells for a double and four for any other tuple. One that is
 * absent names cell 0, which holds zeros. An array's cells are neighbours. */
typedef struct {
    uint8_t op;
    uint8_t depth;          /* of the construct that a control opcode belongs to */
    bool is_arithmetic : 1; /* ir_evaluate gives its result */
    bool is_pointer : 1;
    bool unconditional : 1; /* a STORE that has no condition */
    uint32_t results[MOST_RESULTS], operands[MOST_OPERANDS];
    union {
        uint64_t imm; /* of an array's opcodes, its length */
        IrMemory memory;
        struct {
            uint32_t skip; /* where to go when no lane is left: the ELSE or END that comes next at this depth */
            uint32_t back; /* of an END_LOOP: the start of the body */
        };
    };
} Operation;

/* The start of a frame, which the cells follow. Masks have a bit for each lane. */
typedef struct {
    _Alignas(JIT_FRAME_ALIGNMENT) uint32_t next;
    uint32_t first_invocation;
    uint16_t active;
    uint16_t waiting[IR_MAX_NESTING];   /* by depth: the lanes in an IF's other arm, or that have left a loop */
    uint16_t continued[IR_MAX_NESTING]; /* and those that wait for its next round */
    _Alignas(JIT_FRAME_ALIGNMENT) Cell cells[];
} Frame;

typedef struct {
    JitRoutine routine;
    uint32_t body, count;  /* operations before `body` fill the cells that never change */
    uint32_t zeroed_cells; /* the first cells: cell 0, the variables and the arrays */
    bool has_barrier;
    Operation operations[];
} Interpreter;

void interpreter_run(const JitRoutine *routine, const void *argument, uint32_t count, void *frame);

#endif
