/* The opcode table as data. */
#include "shader/ir/ir.h"

#define IR_DESCRIBE(NAME, name, result, operands, traits) [IR_##NAME] = {#name, operands, result, traits},
const IrOpInfo ir_ops[IR_OP_COUNT] = {IR_OPS(IR_DESCRIBE)};
