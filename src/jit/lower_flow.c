/* Lowers control flow and variables. A uniform construct is plain jumps. A divergent one has a mask of running lanes,
 * and jumps over code whenever the mask is empty, so no code ever runs without a lane. */
#include "jit/lower.h"

static void emit_control(Machine *m, unsigned op, uint32_t number, Reg operand) {
    machine_emit(m, (Instruction){(uint16_t)op, 0, (int32_t)number, {0, operand}});
}

uint32_t begin_loop(Machine *m) {
    ARRAY_PUSH(m->arena, m->loops, (Loop){.first_reg = m->regs.count});
    emit_control(m, OP_LOOP, m->loops.count - 1, 0);
    return m->loops.count - 1;
}

/* Made at the first touch, which tells the allocator that it is not live in the loops that have begun. */
static Reg variable_register(Lowering *l, IrValue variable, unsigned part) {
    Reg *reg = &l->values[variable].parts[part & part_mask(l, variable)];
    Bank bank = l->code[variable].imm == IR_TYPE_BOOL ? l->machine->target->bool_bank : BANK_VECTOR;
    if (!*reg) *reg = machine_register(l->machine, bank, KIND_VARIABLE);
    return *reg;
}

void zero_variables(Lowering *l, const uint64_t *set) {
    Machine *m = l->machine;
    for (uint32_t number = 0; next_variable(l->analysis, set, &number); number++) {
        IrValue variable = l->analysis->variables.items[number];
        Reg zero = l->code[variable].imm == IR_TYPE_BOOL ? machine_bool(m, false) : machine_splat(m, 0);
        for (unsigned part = 0; part < l->part_count; part++)
            if ((part & part_mask(l, variable)) == part) machine_move(m, variable_register(l, variable, part), zero);
    }
}

Reg lower_get(Lowering *l, IrValue value, unsigned part) {
    Machine *m = l->machine;
    Reg variable = variable_register(l, l->code[value].args[0], part);
    if (l->analysis->nodes[value].aliases) return variable;
    Reg copy = machine_register(m, m->regs.items[variable].bank, KIND_VALUE);
    machine_move(m, copy, variable);
    return copy;
}

void lower_set(Lowering *l, IrValue value, unsigned part) {
    const IrInst *inst = &l->code[value];
    Reg source = lowered(l, inst->args[1], part), variable = variable_register(l, inst->args[0], part);
    if (l->analysis->nodes[value].divergent)
        source = machine_select(l->machine, l->level->active.parts[part], source, variable);
    machine_move(l->machine, variable, source);
    if (l->analysis->nodes[value].aliases) l->values[inst->args[1]].parts[part] = variable;
}

Reg lanes_where(Lowering *l, IrValue condition, unsigned part) {
    Reg active = l->level->active.parts[part];
    const IrInst *inst = &l->code[condition];
    if (!condition || (inst->op == IR_CONST && inst->imm)) return active;
    Reg holds = lowered(l, condition, part);
    return active ? machine_and(l->machine, active, holds) : holds;
}

/* A bool that is true in some lane if one of these is. */
static Reg reduce(Lowering *l, const LaneMask *mask) {
    Reg result = mask->parts[0];
    for (unsigned part = 1; part < l->part_count; part++)
        if (mask->parts[part] != mask->parts[part - 1]) result = machine_or(l->machine, result, mask->parts[part]);
    return machine_upright(l->machine, result);
}

Reg lower_any(Lowering *l, IrValue value) {
    Machine *m = l->machine;
    IrValue operand = l->code[value].args[0];
    if (is_uniform(l->analysis, operand)) return lowered(l, operand, 0);
    LaneMask mask = {0};
    for (unsigned part = 0; part < l->part_count; part++) mask.parts[part] = lanes_where(l, operand, part);
    l->values[value].reduced = reduce(l, &mask);
    Reg bits = machine_unary(m, OP_SPLAT, machine_unary(m, OP_MASK_BITS, l->values[value].reduced));
    return machine_binary(m, IR_IEQ, bits, machine_splat(m, 0)) ^ REG_INVERTED;
}

Reg lower_greatest(Lowering *l, IrValue operand) {
    Machine *m = l->machine;
    if (is_uniform(l->analysis, operand)) return lowered(l, operand, 0);
    Reg all = REG_NONE;
    for (unsigned part = 0; part < l->part_count; part++) {
        Reg words = lowered(l, operand, part), active = lanes_where(l, 0, part);
        if (active) words = machine_select(m, active, words, machine_splat(m, 0));
        all = all ? machine_binary(m, IR_UMAX, all, words) : words;
    }
    Reg first = all;
    for (unsigned block = 1; block < l->width / 4; block++)
        first = machine_binary(m, IR_UMAX, first, machine_with(m, OP_BLOCK, all, block));
    first = machine_binary(m, IR_UMAX, first, machine_with(m, IR_QUAD_SHUFFLE, first, 0x4e));
    first = machine_binary(m, IR_UMAX, first, machine_with(m, IR_QUAD_SHUFFLE, first, 0xb1));
    return machine_unary(m, OP_SPLAT, machine_unary(m, OP_EXTRACT, first));
}

/* Jumps if a uniform condition equals `wanted`. */
static void jump_when(Lowering *l, IrValue condition, bool wanted, uint32_t label) {
    for (; l->code[condition].op == IR_NOT; condition = l->code[condition].args[0]) wanted = !wanted;
    const IrInst *inst = &l->code[condition];
    if (inst->op == IR_CONST) {
        if (inst->imm == wanted) emit_control(l->machine, OP_JUMP, label, 0);
        return;
    }
    Reg reg = inst->op == IR_ANY ? l->values[condition].reduced : REG_NONE;
    if (!reg) reg = lowered(l, condition, 0);
    bool if_any = wanted != !!(reg & REG_INVERTED);
    emit_control(l->machine, if_any ? OP_JUMP_IF_ANY : OP_JUMP_IF_NONE, label, reg & ~(Reg)REG_INVERTED);
}

static void jump_if_empty(Lowering *l, const LaneMask *mask, uint32_t label) {
    emit_control(l->machine, OP_JUMP_IF_NONE, label, reduce(l, mask));
}

/* A register of its own, since a BREAK may change it and a SET may change what it came from. */
static Reg new_mask(Machine *m, Reg lanes) {
    Reg mask = machine_register(m, m->target->bool_bank, KIND_VARIABLE);
    machine_move(m, mask, lanes ? lanes : machine_bool(m, true));
    return mask;
}

static Level *open_level(Lowering *l, IrValue value) {
    const Construct *construct = &l->analysis->constructs.items[l->analysis->nodes[value].construct];
    if (construct->divergent) zero_variables(l, construct->zeroed);
    Level *level = l->level + 1;
    *level = (Level){.construct = construct, .active = l->level->active, .scope = open_scope(l)};
    level->middle_label = l->machine->label_count++;
    level->end_label = l->machine->label_count++;
    return level;
}

static void lower_if(Lowering *l, IrValue value) {
    Machine *m = l->machine;
    IrValue condition = l->code[value].args[0];
    Level *level = open_level(l, value);
    const Construct *construct = level->construct;
    for (unsigned part = 0; part < l->part_count && construct->divergent; part++) {
        if (construct->middle != construct->end) {
            Reg outer = l->level->active.parts[part], fails = lowered(l, condition, part) ^ REG_INVERTED;
            level->waiting.parts[part] = new_mask(m, outer ? machine_and(m, outer, fails) : fails);
        }
        level->active.parts[part] = new_mask(m, lanes_where(l, condition, part));
    }
    if (construct->divergent)
        jump_if_empty(l, &level->active, level->middle_label);
    else
        jump_when(l, condition, false, level->middle_label);
    l->level = level;
}

static void lower_else(Lowering *l) {
    Level *level = l->level;
    if (!level->construct->divergent) emit_control(l->machine, OP_JUMP, level->end_label, 0);
    emit_control(l->machine, OP_LABEL, level->middle_label, 0);
    level->middle_label = level->end_label;
    l->open_scopes.items[level->scope] = false;
    level->scope = open_scope(l);
    if (!level->construct->divergent) return;
    level->active = level->waiting;
    jump_if_empty(l, &level->active, level->end_label);
}

/* After lanes have left: goes on to the next place where some may be waiting, if none is still here. */
static void skip_if_deserted(Lowering *l) {
    const Level *owner = l->level;
    while (!owner->construct->divergent) owner--;
    bool leaves_loop = owner->construct->is_loop && !owner->construct->continues_apart;
    jump_if_empty(l, &owner->active, leaves_loop ? owner->end_label : owner->middle_label);
}

static void lower_end_if(Lowering *l) {
    const Level *level = l->level--;
    l->open_scopes.items[level->scope] = false;
    emit_control(l->machine, OP_LABEL, level->middle_label, 0);
    if (level->construct->divergent && level->construct->escaped) skip_if_deserted(l);
}

static void lower_loop(Lowering *l, IrValue value) {
    Machine *m = l->machine;
    Level *level = open_level(l, value);
    const Construct *construct = level->construct;
    for (unsigned part = 0; part < l->part_count && construct->divergent; part++)
        level->waiting.parts[part] = level->active.parts[part] = new_mask(m, level->active.parts[part]);
    level->loop = begin_loop(m);
    for (unsigned part = 0; part < l->part_count && construct->continues_apart; part++)
        level->active.parts[part] = new_mask(m, level->waiting.parts[part]);
    l->level = level;
}

static void lower_end_loop(Lowering *l) {
    const Level *level = l->level--;
    l->open_scopes.items[level->scope] = false;
    emit_control(l->machine, OP_LABEL, level->middle_label, 0);
    if (level->construct->continues_apart) jump_if_empty(l, &level->waiting, level->end_label);
    emit_control(l->machine, OP_REPEAT, level->loop, 0);
    emit_control(l->machine, OP_LABEL, level->end_label, 0);
}

static void remove_lanes(Machine *m, Reg mask, Reg lanes) {
    machine_move(m, mask, machine_and(m, mask, lanes ^ REG_INVERTED));
}

static void lower_exit(Lowering *l, IrValue value) {
    Machine *m = l->machine;
    const IrInst *inst = &l->code[value];
    const Level *loop = l->level;
    while (!loop->construct->is_loop) loop--;
    if (!l->analysis->nodes[value].divergent) {
        jump_when(l, inst->args[0], true, inst->op == IR_BREAK ? loop->end_label : loop->middle_label);
        return;
    }
    bool leaves_waiting = inst->op == IR_BREAK && loop->construct->continues_apart;
    for (unsigned part = 0; part < l->part_count; part++) {
        Reg innermost = l->level->active.parts[part];
        bool only_mask = innermost == loop->active.parts[part] && !leaves_waiting;
        Reg leaving = only_mask ? lowered(l, inst->args[0], part) : lanes_where(l, inst->args[0], part);
        if (leaves_waiting) remove_lanes(m, loop->waiting.parts[part], leaving);
        /* From the outside in, since `leaving` may be the innermost mask itself. */
        for (const Level *level = loop; level <= l->level; level++)
            if (level->construct->divergent) remove_lanes(m, level->active.parts[part], leaving);
    }
    skip_if_deserted(l);
}

static void open_way(Lowering *l) { l->turn = l->level->scope = open_scope(l); }

Fork fork_on_any(Lowering *l, Reg condition) {
    Fork fork = {l->machine->label_count++, l->turn, l->level->scope};
    emit_control(l->machine, OP_JUMP_IF_NONE, fork.label, machine_upright(l->machine, condition));
    open_way(l);
    return fork;
}

void fork_other_way(Lowering *l, Fork *fork) {
    uint32_t join = l->machine->label_count++;
    emit_control(l->machine, OP_JUMP, join, 0);
    emit_control(l->machine, OP_LABEL, fork->label, 0);
    fork->label = join;
    l->open_scopes.items[l->turn] = false;
    open_way(l);
}

void fork_join(Lowering *l, const Fork *fork) {
    emit_control(l->machine, OP_LABEL, fork->label, 0);
    l->open_scopes.items[l->turn] = false;
    l->turn = fork->turn;
    l->level->scope = fork->scope;
}

static void lower_barrier(Lowering *l, const IrInst *inst) {
    /* A group runs on one thread, so only what other groups see needs ordering. */
    if (inst->imm & IR_BARRIER_DEVICE_UAV) emit_control(l->machine, OP_FENCE, 0, 0);
    if (inst->imm & IR_BARRIER_THREADS) emit_control(l->machine, OP_SUSPEND, l->levels[0].end_label, 0);
}

void lower_control(Lowering *l, IrValue value) {
    switch (l->code[value].op) {
    case IR_IF: lower_if(l, value); break;
    case IR_ELSE: lower_else(l); break;
    case IR_END_IF: lower_end_if(l); break;
    case IR_LOOP: lower_loop(l, value); break;
    case IR_END_LOOP: lower_end_loop(l); break;
    case IR_BARRIER: lower_barrier(l, &l->code[value]); break;
    default: lower_exit(l, value);
    }
}
