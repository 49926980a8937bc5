/* Forwards the values of variables to their GETs while rebuilding the program, so that everything downstream folds
 * again. Every SET is kept: ir_drop_dead_code finds those that no GET is left to see. */
#include "shader/ir/passes.h"

typedef struct {
    IrBuilder *b;
    IrOutline outline;
    IrValue *values;
    IrValue *known; /* by variable: its value, which counts only while that is in scope, or 0 */
    bool *again;
} Forwarder;

static bool forward_span(Forwarder *f, IrValue start, IrValue end);

static bool is_known(const Forwarder *f, IrValue value) { return value && ir_is_visible(f->b, value); }

static void forget(Forwarder *f, const IrBlock *block) {
    for (unsigned i = 0; i < block->assigned_count; i++) f->known[block->assigned[i]] = 0;
}

/* A select is worth making only where it is likely to fold: for flags, and between constants. */
static IrValue merge(Forwarder *f, IrValue condition, IrValue yes, IrValue no) {
    if (!is_known(f, yes) || !is_known(f, no)) return 0;
    if (yes == no) return yes;
    bool constants = ir_is_constant(f->b, yes, NULL) && ir_is_constant(f->b, no, NULL);
    return constants || ir_inst(f->b, yes)->type == IR_TYPE_BOOL ? ir_select(f->b, condition, yes, no) : 0;
}

static bool forward_if(Forwarder *f, const IrBlock *block, IrValue condition) {
    uint32_t taken;
    if (ir_is_constant(f->b, condition, &taken)) {
        *f->again = true;
        return taken ? forward_span(f, block->start, block->middle) : forward_span(f, block->middle, block->end);
    }
    /* The values on entry, and then those at the end of the first arm. */
    IrValue *other = ARENA_NEW(ir_arena(f->b), IrValue, block->assigned_count);
    for (unsigned i = 0; i < block->assigned_count; i++) other[i] = f->known[block->assigned[i]];
    ir_if(f->b, condition);
    bool first = forward_span(f, block->start, block->middle);
    for (unsigned i = 0; i < block->assigned_count; i++) {
        IrValue *known = &f->known[block->assigned[i]], entry = other[i];
        other[i] = *known;
        *known = entry;
    }
    if (block->middle != block->end) ir_else(f->b);
    bool second = forward_span(f, block->middle, block->end);
    ir_end_if(f->b);
    for (unsigned i = 0; i < block->assigned_count && first; i++) {
        IrValue *known = &f->known[block->assigned[i]];
        *known = second ? merge(f, condition, other[i], *known) : other[i];
    }
    return first || second;
}

static void forward_loop(Forwarder *f, const IrBlock *block) {
    if (ir_loop_repeats(block)) forget(f, block);
    ir_loop(f->b);
    forward_span(f, block->start, block->end);
    ir_end_loop(f->b);
    forget(f, block);
}

static void forward_set(Forwarder *f, IrValue variable, IrInst set) {
    const IrInst *source = ir_inst(f->b, set.args[1]);
    bool copies_itself = f->known[variable] == set.args[1] && source->op == IR_GET && source->args[0] == set.args[0];
    if (!copies_itself) ir_emit(f->b, set);
    f->known[variable] = set.args[1];
}

/* Rebuilds what lies between two instructions. False if control never reaches the end. */
static bool forward_span(Forwarder *f, IrValue start, IrValue end) {
    for (IrValue value = start + 1; value < end; value++) {
        const IrInst *old = &f->outline.program.code[value];
        if (ir_ignores_scope(old->op)) continue;
        IrInst inst = ir_translate(*old, f->values);
        IrValue *known = &f->known[old->args[0]];
        switch (inst.op) {
        case IR_GET:
            if (!is_known(f, *known)) *known = ir_emit(f->b, inst);
            f->values[value] = *known;
            break;
        case IR_SET: forward_set(f, old->args[0], inst); break;
        case IR_IF:
            if (!forward_if(f, f->outline.blocks[value], inst.args[0])) return false;
            value = f->outline.blocks[value]->end;
            break;
        case IR_LOOP:
            forward_loop(f, f->outline.blocks[value]);
            value = f->outline.blocks[value]->end;
            break;
        case IR_BREAK:
        case IR_CONTINUE:
            ir_emit(f->b, inst);
            if (ir_equals(f->b->code, inst.args[0], true)) return false;
            break;
        default: f->values[value] = ir_emit(f->b, inst);
        }
    }
    return true;
}

IrProgram ir_forward(Arena *arena, IrOutline outline, bool *again) {
    IrProgram program = outline.program;
    Forwarder f = {ir_begin_sized(arena, program.count + 16), outline, ARENA_NEW(arena, IrValue, program.count),
                   ARENA_NEW(arena, IrValue, program.count), again};
    /* These come first, since they outlive a branch that is dropped. */
    for (IrValue value = 1; value < program.count; value++) {
        const IrInst *inst = &program.code[value];
        if (ir_ignores_scope(inst->op)) f.values[value] = ir_emit(f.b, *inst);
        if (inst->op == IR_VARIABLE)
            f.known[value] = ir_emit(f.b, (IrInst){.op = IR_CONST, .type = (uint8_t)inst->imm});
    }
    forward_span(&f, 0, program.count);
    return ir_finish(f.b);
}
