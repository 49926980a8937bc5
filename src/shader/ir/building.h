/* The builder's state, and what its parts and the passes call in one another. */
#ifndef WEFT_SHADER_IR_BUILDING_H
#define WEFT_SHADER_IR_BUILDING_H

#include "shader/ir/builder.h"
#include "shader/ir/evaluate.h"

/* A way out of a loop or region, for jumps that must first break out of the loops inside it. */
typedef struct {
    IrValue flag;     /* a variable, true in the invocations that are on their way */
    IrValue last_use; /* where the latest such jump was written */
} IrExit;

typedef struct {
    enum { IR_IN_IF, IR_IN_LOOP, IR_IN_REGION } kind;
    IrValue start;
    uint32_t outer_scope;
    IrExit exits[2]; /* by BREAK and by CONTINUE */
} IrConstruct;

struct IrBuilder {
    Arena *arena;
    IrInst *code;
    uint32_t *scopes; /* of each instruction; scope 0 is the whole program */
    uint32_t count, capacity;
    IrValue *table; /* the reusable values, by hash; it has twice `capacity` slots */
    uint32_t scope;
    ARRAY(bool) closed; /* by scope */
    ARRAY(IrConstruct) constructs;
    bool precise;
};

IrBuilder *ir_begin_sized(Arena *arena, uint32_t instructions);
IrType ir_result_type(const IrInst *code, const IrInst *inst);
/* Adds an instruction as it is. */
IrValue ir_append(IrBuilder *b, const IrInst *inst);
void ir_emit_control(IrBuilder *b, const IrInst *inst);
/* These give a value that equals the instruction, or 0. ir_simplify may also reorder the operands. */
IrValue ir_fold(IrBuilder *b, const IrInst *inst);
IrValue ir_simplify(IrBuilder *b, IrInst *inst);
IrValue ir_expand_inst(IrBuilder *b, const IrInst *inst);

/* A program that is being copied into a builder, instruction by instruction. The builder has already tried its rules on
 * each, so they are tried again only just downstream of a change. */
typedef struct {
    IrBuilder *b;
    const IrInst *code;
    IrValue *values;
    uint8_t *changes; /* IR_REPLACED, IR_NEW_OPERAND or 0 */
} IrCopy;
enum { IR_NEW_OPERAND = 1, IR_REPLACED = 2 };

IrCopy ir_copy_begin(Arena *arena, IrProgram program, uint32_t room);
void ir_copy(IrCopy *copy, IrValue old);
static inline void ir_replace(IrCopy *copy, IrValue old, IrValue value) {
    copy->values[old] = value;
    copy->changes[old] = IR_REPLACED;
}

/* What a short look at the instructions behind a value proves about it. */
typedef struct {
    uint32_t magnitude; /* the most that its low 31 bits can be: above IR_INFINITY, it may be NaN */
    bool negative;      /* the sign bit may be set */
} IrFloatRange;
IrFloatRange ir_float_range(const IrBuilder *b, IrValue value);
uint32_t ir_upper_bound(const IrBuilder *b, IrValue value); /* as an unsigned integer */

static inline bool ir_is_visible(const IrBuilder *b, IrValue value) { return !b->closed.items[b->scopes[value]]; }
static inline bool ir_is_control(IrOp op) { return op >= IR_IF && op <= IR_END_LOOP; }
static inline bool ir_ignores_scope(IrOp op) {
    return op == IR_CONST || op == IR_VARIABLE || op == IR_ARRAY || op == IR_ARGUMENT;
}
static inline bool ir_equals(const IrInst *code, IrValue value, uint32_t bits) {
    return code[value].op == IR_CONST && code[value].imm == bits;
}
static inline IrValue ir_binary(IrBuilder *b, IrOp op, IrValue x, IrValue y) {
    return ir_emit(b, (IrInst){.op = (uint8_t)op, .args = {x, y}});
}
/* An operation whose second operand is a constant word. */
static inline IrValue ir_with(IrBuilder *b, IrOp op, IrValue x, uint32_t bits) {
    return ir_binary(b, op, x, ir_word(b, bits));
}
static inline void ir_translate_to(IrInst *to, const IrInst *from, const IrValue *values) {
    IrValue x = values[from->args[0]], y = values[from->args[1]], z = values[from->args[2]], w = values[from->args[3]];
    *to = *from;
    memcpy(to->args, (IrValue[]){x, y, z, w}, sizeof to->args);
}
static inline IrInst ir_translate(IrInst inst, const IrValue *values) {
    ir_translate_to(&inst, &inst, values);
    return inst;
}

#endif
