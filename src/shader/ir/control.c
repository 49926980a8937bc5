/* Control flow in the builder: the scopes that constructs open, and regions, which are loops that never repeat. */
#include "shader/ir/building.h"

static void append(IrBuilder *b, IrOp op, IrValue condition) {
    ir_append(b, &(IrInst){.op = (uint8_t)op, .args = {condition}});
}

static void enter_scope(IrBuilder *b) {
    b->scope = b->closed.count;
    ARRAY_PUSH(b->arena, b->closed, false);
}

static void open_construct(IrBuilder *b, IrConstruct construct, IrValue condition) {
    construct.start = b->count;
    construct.outer_scope = b->scope;
    ARRAY_PUSH(b->arena, b->constructs, construct);
    append(b, construct.kind == IR_IN_IF ? IR_IF : IR_LOOP, condition);
    enter_scope(b);
}

/* The innermost loop, or loop or region; NULL if there is none. */
static IrConstruct *innermost(const IrBuilder *b, bool regions_too) {
    for (unsigned i = b->constructs.count; i--;) {
        IrConstruct *construct = &b->constructs.items[i];
        if (construct->kind == IR_IN_LOOP || (regions_too && construct->kind == IR_IN_REGION)) return construct;
    }
    return NULL;
}

static void jump(IrBuilder *b, IrConstruct *target, IrOp op, IrValue condition) {
    if (ir_equals(b->code, condition, false)) return;
    if (target && target != innermost(b, true)) {
        IrExit *exit = &target->exits[op == IR_CONTINUE];
        exit->last_use = b->count;
        ir_set(b, exit->flag, condition);
        op = IR_BREAK;
    }
    append(b, op, condition);
}

/* After a loop, sends on the invocations that left it for a target further out. */
static void resume_jumps(IrBuilder *b, IrValue loop) {
    const IrConstruct *around = innermost(b, true);
    for (unsigned i = 0; i < b->constructs.count; i++) {
        const IrConstruct *target = &b->constructs.items[i];
        for (unsigned way = 0; way < COUNT_OF(target->exits); way++)
            if (target->exits[way].last_use > loop)
                append(b, way && target == around ? IR_CONTINUE : IR_BREAK, ir_get(b, target->exits[way].flag));
    }
}

void ir_emit_control(IrBuilder *b, const IrInst *inst) {
    if (inst->op == IR_IF || inst->op == IR_LOOP) {
        open_construct(b, (IrConstruct){.kind = inst->op == IR_IF ? IR_IN_IF : IR_IN_LOOP}, inst->args[0]);
        return;
    }
    if (inst->op == IR_BREAK || inst->op == IR_CONTINUE) {
        jump(b, innermost(b, false), inst->op, inst->args[0]);
        return;
    }
    append(b, inst->op, 0);
    if (!b->constructs.count) return; /* unbalanced, which ir_validate reports */
    b->closed.items[b->scope] = true;
    if (inst->op == IR_ELSE) {
        enter_scope(b);
        return;
    }
    IrConstruct closed = b->constructs.items[--b->constructs.count];
    b->scope = closed.outer_scope;
    if (closed.kind != IR_IN_IF) resume_jumps(b, closed.start);
}

void ir_if(IrBuilder *b, IrValue condition) { ir_binary(b, IR_IF, condition, 0); }
void ir_else(IrBuilder *b) { ir_binary(b, IR_ELSE, 0, 0); }
void ir_end_if(IrBuilder *b) { ir_binary(b, IR_END_IF, 0, 0); }
void ir_loop(IrBuilder *b) { ir_binary(b, IR_LOOP, 0, 0); }
void ir_break(IrBuilder *b, IrValue condition) { ir_binary(b, IR_BREAK, condition, 0); }
void ir_continue(IrBuilder *b, IrValue condition) { ir_binary(b, IR_CONTINUE, condition, 0); }
void ir_end_loop(IrBuilder *b) { ir_binary(b, IR_END_LOOP, 0, 0); }

static IrExit new_exit(IrBuilder *b) {
    IrExit exit = {.flag = ir_variable(b, IR_TYPE_BOOL)};
    ir_set(b, exit.flag, ir_bool(b, false));
    return exit;
}

IrRegion ir_region(IrBuilder *b) {
    IrConstruct *around = innermost(b, true);
    if (around && around->kind == IR_IN_LOOP)
        for (unsigned way = 0; way < COUNT_OF(around->exits); way++) around->exits[way] = new_exit(b);
    open_construct(b, (IrConstruct){.kind = IR_IN_REGION, .exits = {new_exit(b)}}, 0);
    return b->constructs.count - 1;
}

void ir_leave(IrBuilder *b, IrRegion region, IrValue condition) {
    jump(b, &b->constructs.items[region], IR_BREAK, condition);
}

void ir_end_region(IrBuilder *b) {
    append(b, IR_BREAK, ir_bool(b, true));
    ir_end_loop(b);
}
