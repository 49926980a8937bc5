/* Replaces a small IF by its arms, run one after the other, with the condition folded into each SET, BREAK, CONTINUE
 * and DISCARD. An IF whose first arm is empty is turned round. */
#include "shader/ir/passes.h"

/* In simple operations: about what testing a mask and mispredicting now and then costs. */
enum { BUDGET = 12, NEVER = BUDGET + 1 };

typedef struct {
    IrBuilder *b;
    IrOutline outline;
    IrCopy copy;
    uint8_t *costs; /* by IF */
} Flattener;

static unsigned inst_cost(const IrInst *inst) {
    switch (inst->op) {
    case IR_CONST:
    case IR_TUPLE ... IR_SET:
    case IR_ELSE:
    case IR_BINDING:
    case IR_ARGUMENT: return 0;
    case IR_BREAK:
    case IR_CONTINUE:
    case IR_DISCARD:
    case IR_INVOCATION ... IR_BYTE_SHUFFLE: return 1;
    case IR_CONSTANT: return inst->args[1] ? NEVER : 0;
    case IR_INPUT: return inst->args[0] ? NEVER : 1;
    case IR_LOAD:
        return inst->args[1] || inst->flags & IR_MUTABLE ? NEVER : inst->memory.addressing != IR_ADDRESS_PLAIN;
    case IR_FSQRT:
    case IR_FDIV:
    case IR_RCP: return 4;
    case IR_RSQ ... IR_FTOU:
    case IR_COUNT_BITS ... IR_FIRST_BIT_SIGNED: return 8;
    case IR_UDIV:
    case IR_UREM:
    case IR_POINTER_ADD: return NEVER;
    default: return inst->op >= IR_FNEG && !ir_is_double_op(inst->op) ? 1 : NEVER;
    }
}

/* The blocks inside have been costed already. */
static unsigned block_cost(const Flattener *f, const IrBlock *block) {
    const IrInst *code = f->outline.program.code;
    /* A test of ANY is there for the sake of the branch. */
    IrValue condition = code[block->start].args[0];
    if (code[code[condition].op == IR_NOT ? code[condition].args[0] : condition].op == IR_ANY) return NEVER;
    unsigned cost = 0;
    for (IrValue value = block->start + 1; value < block->end && cost < NEVER; value++) {
        cost += code[value].op == IR_IF ? f->costs[value] + 1u : inst_cost(&code[value]);
        if (code[value].op == IR_IF) value = f->outline.blocks[value]->end;
    }
    return MIN(cost, (unsigned)NEVER);
}

static bool starts_empty(const IrBlock *block) { return block->middle == block->start + 1; }

static void copy_span(Flattener *f, IrValue start, IrValue end, IrValue predicate);

static void copy_if(Flattener *f, const IrBlock *block, IrValue condition, IrValue predicate) {
    IrBuilder *b = f->b;
    if (f->costs[block->start] < NEVER) {
        copy_span(f, block->start, block->middle, ir_and(b, predicate, condition));
        copy_span(f, block->middle, block->end, ir_and(b, predicate, ir_not(b, condition)));
        return;
    }
    ir_if(b, starts_empty(block) ? ir_not(b, condition) : condition);
    copy_span(f, block->start, block->middle, predicate);
    if (!starts_empty(block)) ir_else(b);
    copy_span(f, block->middle, block->end, predicate);
    ir_end_if(b);
}

/* `predicate` is the constant true outside the blocks that are being flattened. */
static void copy_span(Flattener *f, IrValue start, IrValue end, IrValue predicate) {
    IrBuilder *b = f->b;
    for (IrValue value = start + 1; value < end; value++) {
        IrInst inst = ir_translate(f->outline.program.code[value], f->copy.values);
        if (inst.op == IR_IF) {
            copy_if(f, f->outline.blocks[value], inst.args[0], predicate);
            value = f->outline.blocks[value]->end;
        } else if (inst.op == IR_SET && !ir_equals(b->code, predicate, true)) {
            ir_set(b, inst.args[0], ir_select(b, predicate, inst.args[1], ir_get(b, inst.args[0])));
        } else if (inst.op == IR_BREAK || inst.op == IR_CONTINUE || inst.op == IR_DISCARD) {
            ir_binary(b, inst.op, ir_and(b, predicate, inst.args[0]), 0);
        } else {
            ir_copy(&f->copy, value);
        }
    }
}

bool ir_flatten(Arena *arena, IrOutline outline, IrProgram *result) {
    if (!outline.blocks) return false;
    IrProgram program = outline.program;
    Flattener f = {.outline = outline, .costs = ARENA_NEW(arena, uint8_t, program.count)};
    bool any = false;
    for (IrValue value = program.count - 1; value; value--) {
        if (program.code[value].op != IR_IF) continue;
        f.costs[value] = (uint8_t)block_cost(&f, outline.blocks[value]);
        any |= f.costs[value] < NEVER || starts_empty(outline.blocks[value]);
    }
    if (!any) return false;
    f.copy = ir_copy_begin(arena, program, 16);
    f.b = f.copy.b;
    copy_span(&f, 0, program.count, ir_bool(f.b, true));
    *result = ir_finish(f.b);
    return true;
}
