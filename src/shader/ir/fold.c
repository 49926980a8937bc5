/* Constant folding, which gives the bits that running the instruction would. */
#include "base/system.h"
#include "shader/ir/building.h"

static bool constant_operand(const IrBuilder *b, IrValue value, uint64_t *bits) {
    const IrInst *inst = &b->code[value];
    uint32_t low = 0, high = 0;
    bool constant = inst->op == IR_TUPLE
                        ? ir_is_constant(b, inst->args[0], &low) && ir_is_constant(b, inst->args[1], &high)
                        : !value || ir_is_constant(b, value, &low);
    *bits = (uint64_t)high << 32 | low;
    return constant;
}

static bool rounds(IrOp op) {
    return (op >= IR_FSAT && op <= IR_HTOF) || (op >= IR_FADD && op <= IR_FGE) || op == IR_FMA;
}

static bool computes_nan(IrOp op) {
    return (op >= IR_FSQRT && op <= IR_ROUND) || (op >= IR_FADD && op <= IR_FDIV) || op == IR_FMA;
}

static uint32_t evaluate_words(IrOp op, const uint64_t *operands) {
    uint64_t mode = rounds(op) ? float_mode_enter() : 0;
    /* Volatile, so that the arithmetic stays between the changes of mode. */
    volatile uint32_t x = (uint32_t)operands[0], y = (uint32_t)operands[1];
    volatile uint32_t result = ir_evaluate(op, x, y, (uint32_t)operands[2]);
    if (rounds(op)) float_mode_restore(mode);
    return computes_nan(op) && (result & ~IR_SIGN_BIT) > IR_INFINITY ? IR_QUIET_NAN : result;
}

IrValue ir_fold(IrBuilder *b, const IrInst *inst) {
    uint64_t operands[4], result;
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
        if (!constant_operand(b, inst->args[i], &operands[i])) return 0;
    /* Every step of the expansion folds, so its kernel-only opcodes never reach a shader. */
    if (ir_ops[inst->op].traits & IR_EXPANDED) return ir_expand_inst(b, inst);

    if (inst->op == IR_QUAD_SHUFFLE)
        result = operands[0];
    else if (inst->op == IR_BYTE_SHUFFLE)
        result = ir_shuffle_bytes((uint32_t)operands[0], (uint32_t)inst->imm);
    else if (ir_is_double_op(inst->op))
        ir_evaluate_doubles(inst->op, &result, &operands[0], &operands[1], &operands[2], 1);
    else if (inst->op >= IR_FNEG)
        result = evaluate_words(inst->op, operands);
    else
        return 0;

    if (inst->type == IR_TYPE_BOOL) return ir_bool(b, result);
    IrValue low = ir_word(b, (uint32_t)result);
    return inst->type == IR_TYPE_TUPLE ? ir_with(b, IR_TUPLE, low, (uint32_t)(result >> 32)) : low;
}
