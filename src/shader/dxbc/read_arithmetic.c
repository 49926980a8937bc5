/* Reads arithmetic, one component at a time. Every source is read before any result is written. */
#include "shader/dxbc/reader.h"

static bool saturates(const Instruction *instruction) { return instruction->controls & CONTROL_SATURATE; }

static void set_precise(Reader *r, const Instruction *instruction, uint32_t components) {
    ir_set_precise(r->b, !r->may_refactor || instruction->controls >> CONTROL_PRECISE_SHIFT & components);
}

static IrValue is_nonzero(IrBuilder *b, IrValue x) { return ir_ine(b, x, ir_word(b, 0)); }

IrValue reader_truth(IrBuilder *b, IrValue condition, uint32_t if_true) {
    IrValue yes = ir_word(b, if_true);
    return ir_select(b, condition, yes, ir_word(b, 0));
}

static IrValue apply(IrBuilder *b, IrOp op, const IrValue *x) {
    IrValue value = ir_emit(b, (IrInst){.op = (uint8_t)op, .args = {x[0], x[1], x[2], x[3]}});
    return ir_ops[op].result == 'b' ? reader_truth(b, value, UINT32_MAX) : value;
}

/* One lane of result number `which`. */
static IrValue compute(IrBuilder *b, Opcode opcode, unsigned which, const IrValue *x) {
    switch (opcode) {
    case OP_MOV: return x[0];
    case OP_MOVC: return ir_select(b, is_nonzero(b, x[0]), x[1], x[2]);
    case OP_SWAPC: return ir_select(b, is_nonzero(b, x[0]), x[2 - which], x[1 + which]);
    case OP_IMAD:
    case OP_UMAD: return ir_iadd(b, ir_imul(b, x[0], x[1]), x[2]);
    case OP_UADDC: return which ? reader_truth(b, ir_ult(b, ir_iadd(b, x[0], x[1]), x[0]), 1) : ir_iadd(b, x[0], x[1]);
    case OP_USUBB: return which ? reader_truth(b, ir_ult(b, x[0], x[1]), 1) : ir_isub(b, x[0], x[1]);
    default: return apply(b, dxbc_opcodes[opcode].ir[which], x);
    }
}

void reader_lanes(Reader *r, const Instruction *instruction) {
    const char *letters = dxbc_opcodes[instruction->opcode].operands;
    const Operand *operands = instruction->operands;
    unsigned results = letters[1] == 'd' ? 2 : 1;
    IrValue values[2][4];
    for (uint32_t lanes = reader_mask(&operands[0]) | reader_mask(&operands[results - 1]); lanes;) {
        unsigned lane = take_bit(&lanes);
        IrValue sources[4] = {0};
        for (unsigned i = results; letters[i]; i++)
            sources[i - results] = reader_source(r, &operands[i], lane, letters[i]);
        set_precise(r, instruction, 1u << lane);
        for (unsigned which = 0; which < results; which++)
            if (reader_mask(&operands[which]) >> lane & 1)
                values[which][lane] = compute(r->b, instruction->opcode, which, sources);
    }
    for (unsigned which = 0; which < results; which++)
        reader_store(r, &operands[which], values[which], saturates(instruction));
}

void reader_dot(Reader *r, const Instruction *instruction) {
    IrValue sum = 0;
    set_precise(r, instruction, 15);
    for (unsigned lane = 0; lane < instruction->opcode - OP_DP2 + 2; lane++) {
        IrValue x = reader_source(r, &instruction->operands[1], lane, 'f');
        IrValue y = reader_source(r, &instruction->operands[2], lane, 'f');
        sum = lane ? ir_fma(r->b, x, y, sum) : ir_fmul(r->b, x, y);
    }
    reader_store(r, &instruction->operands[0], (IrValue[]){sum, sum, sum, sum}, saturates(instruction));
}

static IrValue make_double(IrBuilder *b, IrValue low, IrValue high) { return ir_tuple(b, (IrValue[]){low, high}, 2); }

/* The first or the second of the two that an instruction can work on. */
static IrValue compute_double(Reader *r, const Instruction *instruction, unsigned which) {
    const OpcodeInfo *info = &dxbc_opcodes[instruction->opcode];
    IrBuilder *b = r->b;
    IrValue x[4] = {0};
    for (unsigned i = 1; info->operands[i]; i++) {
        const Operand *operand = &instruction->operands[i];
        bool is_double = info->operands[i] == 'x';
        x[i - 1] = reader_source(r, operand, is_double ? 2 * which : which, info->operands[i]);
        if (is_double) x[i - 1] = make_double(b, x[i - 1], reader_source(r, operand, 2 * which + 1, 'x'));
    }
    if (instruction->opcode == OP_DMOV) return x[0];
    if (instruction->opcode != OP_DMOVC) return apply(b, info->ir[0], x);
    IrValue words[2];
    for (unsigned i = 0; i < 2; i++)
        words[i] = ir_select(b, is_nonzero(b, x[0]), ir_component(b, x[1], i), ir_component(b, x[2], i));
    return make_double(b, words[0], words[1]);
}

static IrValue saturate_double(IrBuilder *b, IrValue value) {
    IrValue zero = ir_word(b, 0), positive = ir_dmax(b, value, make_double(b, zero, zero));
    return ir_dmin(b, positive, make_double(b, zero, ir_word(b, 0x3ff00000)));
}

void reader_double(Reader *r, const Instruction *instruction) {
    uint32_t mask = reader_mask(&instruction->operands[0]);
    bool gives_doubles = dxbc_opcodes[instruction->opcode].operands[0] == 'D';
    if (gives_doubles ? mask != (mask & 5) * 3 : __builtin_popcount(mask) > 2)
        dxbc_fail(&r->job, "%s has a bad write mask", dxbc_opcodes[instruction->opcode].name);
    IrValue values[4];
    for (unsigned which = 0; mask; which++) {
        unsigned lane = take_bit(&mask);
        values[lane] = compute_double(r, instruction, gives_doubles ? lane / 2 : which);
        if (!gives_doubles) continue;
        IrValue value = saturates(instruction) ? saturate_double(r->b, values[lane]) : values[lane];
        values[lane] = ir_component(r->b, value, 0);
        values[take_bit(&mask)] = ir_component(r->b, value, 1);
    }
    reader_store(r, &instruction->operands[0], values, !gives_doubles && saturates(instruction));
}

void reader_evaluate_input(Reader *r, const Instruction *instruction) {
    const Operand *operands = instruction->operands;
    IrInst inst = {.op = IR_EVALUATE};
    if (instruction->opcode == OP_EVAL_SAMPLE_INDEX) inst.args[0] = reader_source(r, &operands[2], 0, 'u');
    for (unsigned axis = 0; axis < 2 && instruction->opcode == OP_EVAL_SNAPPED; axis++)
        inst.args[axis] = ir_ibfe(r->b, ir_word(r->b, 4), ir_word(r->b, 0), reader_source(r, &operands[2], axis, 'u'));
    IrValue values[4];
    for (uint32_t lanes = reader_mask(&operands[0]); lanes;) {
        unsigned lane = take_bit(&lanes);
        values[lane] = reader_evaluate(r, &operands[1], lane, inst);
    }
    reader_store(r, &operands[0], values, saturates(instruction));
}
