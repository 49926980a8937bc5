/* Respells operations before they are written: Shader Model 5's on bits and halves for Shader Model 4, and divisions
 * by constants as divisions. */
#include "shader/dxbc/writer.h"
#include "shader/ir/building.h"

enum { HALF_INFINITY = 0x7c00, HALF_SIGN = 0x8000, HALF_SHIFT = 13, EXPONENT_GAP = (127 - 15) << 23 };

static bool needs_model_5(IrOp op) {
    return (op >= IR_COUNT_BITS && op <= IR_FIRST_BIT_SIGNED) || op == IR_UBFE || op == IR_IBFE || op == IR_BFI ||
           op == IR_MSAD || op == IR_FTOH || op == IR_HTOF;
}

static IrValue half_to_float(IrBuilder *b, IrValue half) {
    IrValue magnitude = ir_with(b, IR_IAND, half, HALF_SIGN - 1);
    IrValue normal = ir_with(b, IR_IADD, ir_with(b, IR_SHL, magnitude, HALF_SHIFT), EXPONENT_GAP);
    IrValue tiny = ir_fmul(b, ir_itof(b, magnitude), ir_float(b, 0x1p-24f));
    IrValue large =
        ir_select(b, ir_with(b, IR_UGE, magnitude, HALF_INFINITY), ir_with(b, IR_IOR, normal, IR_INFINITY), normal);
    IrValue result = ir_select(b, ir_with(b, IR_ULT, magnitude, 0x400), tiny, large);
    return ir_ior(b, result, ir_with(b, IR_SHL, ir_with(b, IR_IAND, half, HALF_SIGN), 16));
}

/* Rounds toward zero, so a finite value stays finite. */
static IrValue float_to_half(IrBuilder *b, IrValue x) {
    IrValue magnitude = ir_with(b, IR_IAND, x, ~IR_SIGN_BIT);
    IrValue normal = ir_with(b, IR_USHR, ir_with(b, IR_ISUB, magnitude, EXPONENT_GAP), HALF_SHIFT);
    IrValue tiny = ir_ftou(b, ir_fmul(b, magnitude, ir_float(b, 0x1p24f)));
    IrValue finite = ir_select(b, ir_with(b, IR_ULT, magnitude, float_to_bits(0x1p-14f)), tiny,
                               ir_with(b, IR_UMIN, normal, HALF_INFINITY - 1));
    IrValue special =
        ir_select(b, ir_with(b, IR_IEQ, magnitude, IR_INFINITY), ir_word(b, HALF_INFINITY), ir_word(b, HALF_SIGN - 1));
    IrValue result = ir_select(b, ir_with(b, IR_ULT, magnitude, IR_INFINITY), finite, special);
    return ir_ior(b, result, ir_with(b, IR_IAND, ir_with(b, IR_USHR, x, 16), HALF_SIGN));
}

static IrValue reverse_bits(IrBuilder *b, IrValue x) {
    for (uint32_t width = 1; width < 32; width *= 2) {
        uint32_t mask = UINT32_MAX / ((1u << width) + 1);
        IrValue raised = ir_with(b, IR_SHL, ir_with(b, IR_IAND, x, mask), width);
        x = ir_ior(b, raised, ir_with(b, IR_IAND, ir_with(b, IR_USHR, x, width), mask));
    }
    return x;
}

static IrValue lower(IrBuilder *b, IrInst inst, void *context) {
    (void)context;
    switch (inst.op) {
    case IR_HTOF: return half_to_float(b, inst.args[0]);
    case IR_FTOH: return float_to_half(b, inst.args[0]);
    case IR_REVERSE_BITS: return reverse_bits(b, inst.args[0]);
    default: return needs_model_5(inst.op) ? ir_expand_inst(b, &inst) : ir_emit(b, inst);
    }
}

static IrProgram lower_for_model(Writer *w, IrProgram program) {
    for (IrValue value = 1; w->model < 50 && value < program.count; value++) {
        if (!needs_model_5(program.code[value].op)) continue;
        IrBuilder *b = ir_begin(w->job.arena);
        ir_inline(b, program, lower, NULL);
        return ir_finish(b);
    }
    return program;
}

static bool has_constant(const IrInst *code, const IrInst *inst, IrOp op) {
    return inst->op == op && code[inst->args[1]].op == IR_CONST;
}

/* The high word of a product by a factor of 33 bits is ((x - high) >> 1) + high. Gives `high`, or NULL. */
static const IrInst *wide_product(const IrInst *code, const IrInst *sum) {
    if (sum->op != IR_IADD) return NULL;
    const IrInst *high = &code[sum->args[0]], *half = &code[sum->args[1]], *difference = &code[half->args[0]];
    bool matches = has_constant(code, half, IR_USHR) && code[half->args[1]].imm == 1 && difference->op == IR_ISUB &&
                   difference->args[0] == high->args[0] && difference->args[1] == sum->args[0];
    return matches ? high : NULL;
}

/* The builder divides by multiplying, and not every reader of DXBC has the high word of a product. The factor stands
 * for a division if it meets Granlund and Montgomery's bound. */
static bool restore_division(const IrInst *code, IrInst *inst) {
    if (!has_constant(code, inst, IR_USHR)) return false;
    const IrInst *wide = wide_product(code, &code[inst->args[0]]), *product = wide ? wide : &code[inst->args[0]];
    uint64_t shift = code[inst->args[1]].imm + (wide != NULL);
    if (!has_constant(code, product, IR_UMUL_HIGH) || !code[product->args[1]].imm || shift > 31) return false;
    uint64_t factor = code[product->args[1]].imm | (uint64_t)(wide != NULL) << 32, scale = UINT64_C(1) << (32 + shift);
    uint64_t divisor = (scale - 1) / factor + 1;
    if (divisor > UINT32_MAX || factor * divisor - scale > UINT64_C(1) << shift) return false;
    *inst = (IrInst){.op = IR_UDIV, .type = IR_TYPE_WORD, .args = {product->args[0]}, .imm = divisor};
    return true;
}

IrProgram writer_lower(Writer *w, IrProgram program) {
    program = lower_for_model(w, program);
    const IrInst *original = program.code;
    for (IrValue value = 1; value < program.count; value++) {
        IrInst inst = original[value];
        if (!restore_division(original, &inst)) continue;
        if (program.code == original) program.code = arena_copy(w->job.arena, original, program.count * sizeof inst);
        program.code[value] = inst;
    }
    return program;
}
