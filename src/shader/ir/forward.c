/* Forwards the values of variables to their GETs while rebuilding the program, so that everything downstream folds
 * again. Every SET is kept: ir_drop_dead_code finds those that no GET is left to see. */
#include "shader/ir/passes.h"

typedef struct {
    IrBuilder *b;
    IrOutline outline;
    IrCopy copy;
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

static void forward_set(Forwarder *f, IrValue *known, IrValue variable, IrValue value) {
    const IrInst *source = ir_inst(f->b, value);
    bool copies_itself = *known == value && source->op == IR_GET && source->args[0] == variable;
    if (!copies_itself) ir_set(f->b, variable, value);
    *known = value;
}

/* Rebuilds what lies between two instructions. False if control never reaches the end. */
static bool forward_span(Forwarder *f, IrValue start, IrValue end) {
    for (IrValue value = start + 1; value < end; value++) {
        const IrInst *old = &f->outline.program.code[value];
        if (ir_ignores_scope(old->op)) continue;
        IrValue *known = &f->known[old->args[0]], first = f->copy.values[old->args[0]];
        switch (old->op) {
        case IR_GET:
            if (is_known(f, *known))
                ir_replace(&f->copy, value, *known);
            else
                ir_copy(&f->copy, value);
            *known = f->copy.values[value];
            break;
        case IR_SET: forward_set(f, known, first, f->copy.values[old->args[1]]); break;
        case IR_IF:
            if (!forward_if(f, f->outline.blocks[value], first)) return false;
            value = f->outline.blocks[value]->end;
            break;
        case IR_LOOP:
            forward_loop(f, f->outline.blocks[value]);
            value = f->outline.blocks[value]->end;
            break;
        case IR_BREAK:
        case IR_CONTINUE:
            ir_copy(&f->copy, value);
            if (ir_equals(f->b->code, first, true)) return false;
            break;
        default: ir_copy(&f->copy, value);
        }
    }
    return true;
}

IrProgram ir_forward(Arena *arena, IrOutline outline, bool *again) {
    IrProgram program = outline.program;
    IrCopy copy = ir_copy_begin(arena, program, 16);
    Forwarder f = {copy.b, outline, copy, ARENA_NEW(arena, IrValue, program.count), again};
    /* These come first, since they outlive a branch that is dropped. */
    for (IrValue value = 1; value < program.count; value++)
        if (ir_ignores_scope(program.code[value].op)) ir_copy(&f.copy, value);
    IrValue zero = ir_word(f.b, 0), no = ir_bool(f.b, false);
    for (IrValue value = 1; value < program.count; value++)
        if (program.code[value].op == IR_VARIABLE) f.known[value] = program.code[value].imm == IR_TYPE_BOOL ? no : zero;
    forward_span(&f, 0, program.count);
    return ir_finish(f.b);
}
