/* The allocator's backward pass: next uses, dead code, and what each loop uses from outside. */
#include "jit/allocator.h"

/* In Virtual.next_use: what comes next overwrites it. */
static const uint32_t OVERWRITTEN = 1u << 31;

typedef struct {
    Machine *machine;
    Virtual *regs;
    uint32_t position, block_end;
    Loop *loops[IR_MAX_NESTING + 2]; /* the open ones, after one that stands for the code outside them all */
    unsigned depth;
} Walk;

/* The innermost open loop that a register was made in. */
static unsigned owner_depth(const Walk *w, Reg reg) {
    unsigned depth = w->depth;
    while (reg < w->loops[depth]->first_reg) depth--;
    return depth;
}

/* The next use of a register that has no plain one ahead. One from outside a loop is needed until the loop ends. */
static uint32_t unusual_next_use(const Walk *w, Reg reg) {
    uint32_t next = w->regs[reg].next_use & ~OVERWRITTEN;
    if (next != NEVER_USED) return next < w->block_end ? NEVER_USED : next;
    if (w->regs[reg].kind == KIND_CONSTANT) return w->loops[w->depth]->end;
    unsigned depth = owner_depth(w, reg);
    return depth < w->depth ? w->loops[depth + 1]->end : NEVER_USED;
}

static inline uint32_t next_use_of(const Walk *w, Reg reg) {
    uint32_t next = w->regs[reg].next_use;
    return next - 1 < OVERWRITTEN - 1 ? next : unusual_next_use(w, reg);
}

static void list_candidate(Walk *w, Reg reg) {
    Loop *loop = w->loops[w->depth];
    Virtual *v = &w->regs[reg];
    uint32_t index = v->candidate;
    if (index >= loop->candidates.count || loop->candidates.items[index].reg != reg) {
        v->candidate = index = loop->candidates.count;
        ARRAY_PUSH(w->machine->arena, loop->candidates, (LoopCandidate){.reg = reg});
    }
    loop->candidates.items[index].uses++;
    loop->candidates.items[index].first_use = w->position;
}

static inline void note_use(Walk *w, Reg reg) {
    Virtual *v = &w->regs[reg];
    v->next_use = w->position;
    if (reg < w->loops[w->depth]->first_reg || v->kind == KIND_CONSTANT) list_candidate(w, reg);
    if (v->live || v->kind == KIND_CONSTANT) return;
    v->live = true;
    Loop *owner = w->loops[owner_depth(w, reg)];
    unsigned live = ++owner->live[v->bank];
    owner->peak[v->bank] = MAX(owner->peak[v->bank], live);
}

static inline void note_write(Walk *w, Reg reg) {
    Virtual *v = &w->regs[reg];
    Loop *loop = w->loops[w->depth];
    v->next_use = w->position | OVERWRITTEN;
    if (reg < loop->first_reg) {
        list_candidate(w, reg);
    } else if (v->live) {
        v->live = false;
        loop->live[v->bank]--;
    }
}

static void pass_boundary(Walk *w, const Instruction *inst) {
    w->block_end = w->position;
    if (inst->op == OP_REPEAT) {
        Loop *loop = w->loops[++w->depth] = &w->machine->loops.items[inst->displacement];
        loop->end = w->position;
    } else if (inst->op == OP_LOOP) {
        const Loop *inner = w->loops[w->depth--];
        Loop *outer = w->loops[w->depth];
        for (unsigned bank = 0; bank < BANK_COUNT; bank++)
            outer->peak[bank] = MAX(outer->peak[bank], outer->live[bank] + inner->peak[bank]);
    }
}

NextUses *find_next_uses(Machine *m) {
    NextUses *uses = arena_take(m->arena, m->code.count * sizeof *uses);
    Loop outside = {0};
    Walk w = {.machine = m, .regs = m->regs.items, .block_end = m->code.count + 1, .loops = {&outside}};
    /* Positions count from 1. */
    for (w.position = m->code.count; w.position; w.position--) {
        Instruction *inst = &m->code.items[w.position - 1];
        uint32_t *next = uses[w.position - 1];
        if (inst->op >= OP_LABEL && inst->op <= OP_REPEAT) pass_boundary(&w, inst);
        Reg result = inst->regs[SLOT_RESULT];
        if (result >= REG_ARGUMENT) {
            next[SLOT_RESULT] = next_use_of(&w, result);
            if (next[SLOT_RESULT] == NEVER_USED) {
                inst->op = IR_NOP;
                continue;
            }
            note_write(&w, result);
        }
        /* Of two operands that are one register, the earlier slot is seen last here, and first by the allocator. */
        for (unsigned slot = SLOT_COUNT - 1; slot > SLOT_RESULT; slot--) {
            Reg reg = inst->regs[slot];
            if (reg < REG_ARGUMENT) continue;
            next[slot] = next_use_of(&w, reg);
            note_use(&w, reg);
        }
    }
    for (Reg reg = REG_ARGUMENT; reg < REG_FIRST_FREE; reg++) w.regs[reg].next_use &= ~OVERWRITTEN;
    return uses;
}
