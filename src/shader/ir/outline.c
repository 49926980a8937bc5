/* Finds each construct's extent, how control leaves it, and which variables it sets. */
#include "shader/ir/passes.h"

typedef struct {
    Arena *arena;
    const IrInst *code;
    IrBlock **blocks;
    ARRAY(IrBlock *) open;
    ARRAY(IrValue) assigned; /* a stack, of which each open block owns what lies above its `assigned_count` */
    IrValue *listed_in;      /* for each variable, the last block that listed it */
    bool reachable;
} Outliner;

static void list_assigned(Outliner *o, IrBlock *block) {
    unsigned first = block->assigned_count, count = first;
    for (unsigned i = first; i < o->assigned.count; i++) {
        IrValue variable = o->assigned.items[i];
        if (o->listed_in[variable] != block->start) o->assigned.items[count++] = variable;
        o->listed_in[variable] = block->start;
    }
    o->assigned.count = count;
    block->assigned_count = count - first;
    if (count > first)
        block->assigned = arena_copy(o->arena, &o->assigned.items[first], (count - first) * sizeof(IrValue));
}

static void close_block(Outliner *o, IrValue end) {
    IrBlock *block = o->blocks[end] = o->open.items[--o->open.count], *outer = o->open.items[o->open.count - 1];
    bool has_else = block->middle;
    block->end = end;
    block->finishes[1] = true;
    block->finishes[has_else] = o->reachable;
    if (!has_else) block->middle = end;
    list_assigned(o, block);
    outer->height = MAX(outer->height, block->height + 1);
    o->reachable = outer->finishes[1];
    if (o->code[end].op == IR_END_LOOP) return;
    o->reachable &= block->finishes[0] || block->finishes[1];
    outer->breaks[outer->middle != 0] += block->breaks[0] + block->breaks[1];
    outer->continues |= block->continues;
}

static void visit(Outliner *o, IrValue value) {
    const IrInst *inst = &o->code[value];
    IrBlock *block = o->open.items[o->open.count - 1];
    switch (inst->op) {
    case IR_SET: ARRAY_PUSH(o->arena, o->assigned, inst->args[0]); break;
    case IR_IF:
    case IR_LOOP:
        block->finishes[1] = o->reachable; /* kept here until the inner block closes */
        block = o->blocks[value] = ARENA_NEW(o->arena, IrBlock, 1);
        *block = (IrBlock){.start = value, .assigned_count = o->assigned.count};
        ARRAY_PUSH(o->arena, o->open, block);
        o->reachable = true;
        break;
    case IR_ELSE:
        o->blocks[value] = block;
        block->middle = value;
        block->finishes[0] = o->reachable;
        o->reachable = true;
        break;
    case IR_BREAK:
    case IR_CONTINUE:
        block->breaks[block->middle != 0] += inst->op == IR_BREAK;
        block->continues |= inst->op == IR_CONTINUE;
        if (ir_equals(o->code, inst->args[0], true)) o->reachable = false;
        break;
    case IR_END_IF:
    case IR_END_LOOP: close_block(o, value); break;
    default: break;
    }
}

IrOutline ir_outline(Arena *arena, IrProgram program) {
    IrValue first = 1;
    while (first < program.count && !ir_is_control(program.code[first].op)) first++;
    if (first == program.count) return (IrOutline){program, NULL};
    Outliner o = {.arena = arena,
                  .code = program.code,
                  .blocks = ARENA_NEW(arena, IrBlock *, program.count),
                  .listed_in = ARENA_NEW(arena, IrValue, program.count),
                  .reachable = true};
    ARRAY_PUSH(arena, o.open, ARENA_NEW(arena, IrBlock, 1));
    for (IrValue value = first; value < program.count; value++) visit(&o, value);
    return (IrOutline){program, o.blocks};
}
