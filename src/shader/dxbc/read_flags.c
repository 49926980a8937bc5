/* DXBC keeps a truth value as a word of all ones or zero. A variable that holds nothing else becomes a bool again, so
 * that a back end keeps it as a mask of lanes and need not compare it with zero. */
#include "shader/dxbc/reader.h"

/* Each round follows a chain of variables one step backwards through the program. */
enum { MOST_ROUNDS = 4 };

static bool may_be_other(const IrInst *inst, const bool *other) {
    const IrValue *args = inst->args;
    switch (inst->op) {
    case IR_CONST: return inst->imm && inst->imm != UINT32_MAX;
    case IR_SELECT: return other[args[1]] || other[args[2]];
    case IR_IAND ... IR_IXOR: return other[args[0]] || other[args[1]];
    case IR_INOT:
    case IR_GET: return other[args[0]];
    default: return true;
    }
}

/* Marks the values that may be something other than a truth value. Gives how many variables are left unmarked, or 0 if
 * it does not settle. */
static unsigned mark_others(IrProgram program, bool *other) {
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        unsigned left = 0;
        bool changed = false;
        for (IrValue value = 1; value < program.count; value++) {
            const IrInst *inst = &program.code[value];
            if (inst->op != IR_VARIABLE) other[value] = may_be_other(inst, other);
            left += inst->op == IR_VARIABLE && inst->imm == IR_TYPE_WORD && !other[value];
            if (inst->op != IR_SET || other[inst->args[0]] || !other[inst->args[1]]) continue;
            other[inst->args[0]] = changed = true;
            left -= program.code[inst->args[0]].imm == IR_TYPE_WORD;
        }
        if (!changed || !left) return left;
    }
    return 0;
}

typedef struct {
    IrProgram program;
    const bool *other;
    IrValue next_variable; /* in the old program, where the search for the next starts */
    ARRAY(bool) retyped;   /* by the values of the new one */
} Retyper;

static IrValue declare(IrBuilder *b, IrInst inst, Retyper *retyper) {
    while (retyper->program.code[retyper->next_variable].op != IR_VARIABLE) retyper->next_variable++;
    if (retyper->other[retyper->next_variable++] || inst.imm != IR_TYPE_WORD) return ir_emit(b, inst);
    IrValue variable = ir_variable(b, IR_TYPE_BOOL);
    while (retyper->retyped.count <= variable) ARRAY_PUSH(ir_arena(b), retyper->retyped, false);
    retyper->retyped.items[variable] = true;
    return variable;
}

static IrValue retype(IrBuilder *b, IrInst inst, void *context) {
    Retyper *retyper = context;
    IrValue variable = inst.args[0];
    if (inst.op == IR_VARIABLE) return declare(b, inst, retyper);
    if (variable >= retyper->retyped.count || !retyper->retyped.items[variable]) return ir_emit(b, inst);
    if (inst.op == IR_GET) return reader_truth(b, ir_get(b, variable), UINT32_MAX);
    ir_set(b, variable, ir_ine(b, inst.args[1], ir_word(b, 0)));
    return 0;
}

IrProgram reader_recover_flags(Arena *arena, IrProgram program) {
    bool *other = ARENA_NEW(arena, bool, program.count);
    if (!mark_others(program, other)) return program;
    IrBuilder *b = ir_begin(arena);
    ir_inline(b, program, retype, &(Retyper){.program = program, .other = other});
    return ir_optimize(arena, ir_finish(b));
}
