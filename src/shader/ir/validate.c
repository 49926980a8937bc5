/* Checks that a program is well formed: operands, types, scopes and nesting. */
#include "shader/ir/building.h"

typedef struct {
    const IrInst *code;
    IrValue *scopes; /* for each value, the IF, ELSE or LOOP that it was made under, or 0 */
    bool *closed;    /* for each of those */
    IrValue open[IR_MAX_NESTING + 1];
    unsigned depth, loops;
} Validator;

static bool type_matches(char letter, IrType type) {
    switch (letter | 0x20) {
    case 'w': return type == IR_TYPE_WORD;
    case 'b': return type == IR_TYPE_BOOL;
    case 'p': return type == IR_TYPE_POINTER;
    case 't': return type == IR_TYPE_TUPLE;
    case 'h': return type == IR_TYPE_HANDLE;
    case '*': return type == IR_TYPE_WORD || type == IR_TYPE_BOOL;
    default: return type != IR_TYPE_VOID;
    }
}

static const char *check_operands(const Validator *v, IrValue value) {
    const IrInst *inst = &v->code[value];
    const char *letters = ir_ops[inst->op].operands;
    for (unsigned i = 0; i < COUNT_OF(inst->args); i++) {
        IrValue operand = inst->args[i];
        char letter = *letters;
        if (letter) letters++;
        if (!operand && (letter == '*' || letter >= 'a')) return "an operand is missing";
        if (!operand) continue;
        if (!letter) return "too many operands";
        if (operand >= value) return "an operand is used before it is made";
        if (!type_matches(letter, v->code[operand].type)) return "an operand has the wrong type";
        if (v->closed[v->scopes[operand]]) return "an operand is out of scope";
    }
    return inst->type == ir_result_type(v->code, inst) ? NULL : "the result has the wrong type";
}

/* A TUPLE must hold this many words. Other tuples are taken on trust. */
static bool holds_words(const IrInst *code, IrValue tuple, unsigned count) {
    for (unsigned i = 0; i < count && code[tuple].op == IR_TUPLE; i++)
        if (code[code[tuple].args[i]].type != IR_TYPE_WORD) return false;
    return true;
}

static const char *check_memory(const IrInst *code, const IrInst *inst) {
    IrMemory memory = inst->memory;
    if (memory.size != 1 && memory.size != 2 && (!memory.size || memory.size % 4 || memory.size > 16))
        return "the size is not 1, 2, 4, 8, 12 or 16";
    if (memory.addressing > IR_ADDRESS_SPAN) return "the addressing is unknown";
    if (memory.addressing != IR_ADDRESS_PLAIN && memory.group != 1 && memory.group != 4 && memory.group != 16)
        return "the group is not 1, 4 or 16";
    if (memory.addressing == IR_ADDRESS_ITEM && inst->args[1]) return "an item's address takes no operand";
    return holds_words(code, inst->args[2], divide_up(memory.size, 4)) ? NULL : "too few words to store";
}

static const char *check_opcode(const IrInst *code, const IrInst *inst) {
    const IrInst *first = &code[inst->args[0]], *second = &code[inst->args[1]];
    for (unsigned i = 0; i < COUNT_OF(inst->args) && ir_is_double_op(inst->op); i++)
        if (!holds_words(code, inst->args[i], 2)) return "a double is not two words";
    switch (inst->op) {
    case IR_CONST:
        if (inst->type == IR_TYPE_POINTER) return NULL;
        if (!type_matches('*', inst->type)) return "a constant is a word, a bool or a pointer";
        return inst->imm <= (inst->type == IR_TYPE_BOOL ? 1 : UINT32_MAX) ? NULL : "the constant is too large";
    case IR_COMPONENT: return inst->imm < 4 ? NULL : "a tuple has four components";
    case IR_VARIABLE: return inst->imm == IR_TYPE_WORD || inst->imm == IR_TYPE_BOOL ? NULL : "not a word or a bool";
    case IR_GET:
    case IR_SET:
        if (first->op != IR_VARIABLE) return "not a variable";
        return inst->op == IR_GET || first->imm == second->type ? NULL : "the variable holds another type";
    case IR_ARRAY_GET:
    case IR_ARRAY_SET: return first->op == IR_ARRAY ? NULL : "not an array";
    case IR_SELECT: return second->type == code[inst->args[2]].type ? NULL : "the choices differ in type";
    case IR_LANE_IN_GROUP: return inst->imm == 4 || inst->imm == 16 ? NULL : "the group is not 4 or 16";
    case IR_LOAD:
    case IR_STORE: return check_memory(code, inst);
    default: return NULL;
    }
}

static const char *check_nesting(Validator *v, IrValue value) {
    IrOp op = v->code[value].op, around = v->code[v->open[v->depth]].op;
    if ((op == IR_BREAK || op == IR_CONTINUE) && !v->loops) return "not in a loop";
    if (op == IR_ELSE || op == IR_END_IF || op == IR_END_LOOP) {
        bool matches = op == IR_END_LOOP ? around == IR_LOOP : around == IR_IF || (around == IR_ELSE && op != IR_ELSE);
        if (!matches) return "does not match the construct that is open";
        v->closed[v->open[v->depth--]] = true;
        v->loops -= op == IR_END_LOOP;
    }
    if (op == IR_IF || op == IR_ELSE || op == IR_LOOP) {
        if (v->depth == IR_MAX_NESTING) return "control flow is nested too deeply";
        v->open[++v->depth] = value;
        v->loops += op == IR_LOOP;
    }
    v->scopes[value] = ir_ignores_scope(op) ? 0 : v->open[v->depth];
    return NULL;
}

const char *ir_validate(Arena *arena, IrProgram program) {
    if (!program.count) return NULL;
    if (program.code[0].op != IR_NOP) return "instruction 0 is not a nop";
    Validator v = {.code = program.code,
                   .scopes = ARENA_NEW(arena, IrValue, program.count),
                   .closed = ARENA_NEW(arena, bool, program.count)};
    for (IrValue value = 1; value < program.count; value++) {
        const IrInst *inst = &program.code[value];
        if (inst->op >= IR_OP_COUNT) return arena_print(arena, "%%%u: unknown opcode %u", value, inst->op);
        const char *problem = check_operands(&v, value);
        if (!problem) problem = check_opcode(program.code, inst);
        if (!problem) problem = check_nesting(&v, value);
        if (problem) return arena_print(arena, "%%%u (%s): %s", value, ir_ops[inst->op].name, problem);
    }
    return v.depth ? arena_print(arena, "%%%u: the construct is never closed", v.open[v.depth]) : NULL;
}
