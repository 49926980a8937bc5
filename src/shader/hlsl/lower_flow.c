/* Blocks, and the targets of jumps. */
#include "shader/hlsl/lower.h"

void flow_enter_block(Lowering *l) {
    if (++l->open_blocks > LIMIT_FLOW_NESTING)
        HLSL_FATAL(l->c, l->location, ERROR_LIMIT, "levels of flow control", LIMIT_FLOW_NESTING);
    ARRAY_PUSH(l->c->arena, l->blocks, (Block){.outer = l->block, .is_open = true});
    l->block = l->blocks.count - 1;
}

void flow_leave_block(Lowering *l) {
    l->open_blocks--;
    l->blocks.items[l->block].is_open = false;
    l->block = l->blocks.items[l->block].outer;
}

void flow_push_target(Lowering *l, Target *target, StatementKind kind, bool is_needed) {
    *target = (Target){.outer = l->targets, .kind = (uint8_t)kind, .is_needed = is_needed, .flow_depth = l->flow_depth};
    l->targets = target;
}

void flow_pop_target(Lowering *l) {
    Target *target = l->targets;
    l->targets = target->outer;
    if (target->is_open || l->jump == target) l->jump = NULL;
    if (!target->is_open) return;
    ir_end_region(l->b);
    flow_leave_block(l);
}

/* Regions must nest, so any outer one that may yet be wanted at this depth is opened first. */
static void open_target(Lowering *l, Target *target, bool is_wanted) {
    if (target->is_loop || target->is_open || target->flow_depth != l->flow_depth) return;
    if (target->kind != STATEMENT_RETURN) open_target(l, target->outer, target->outer->is_needed);
    if (!is_wanted) return;
    target->is_open = true;
    target->region = ir_region(l->b);
    flow_enter_block(l);
}

static Target *find_target(const Lowering *l, unsigned kind) {
    Target *target = l->targets;
    while (target->kind != kind) target = target->outer;
    return target;
}

void flow_prepare_jumps(Lowering *l, unsigned jumps) {
    while (jumps) open_target(l, find_target(l, take_bit(&jumps)), true);
}

void flow_jump(Lowering *l, StatementKind kind, IrValue condition) {
    Target *target = find_target(l, kind);
    uint32_t always = 0;
    if (!ir_is_constant(l->b, condition, &always))
        open_target(l, target, true);
    else if (!always)
        return;
    if (target->is_loop)
        ir_break(l->b, condition);
    else if (target->is_open)
        ir_leave(l->b, target->region, condition);
    if (always) l->jump = target;
}
