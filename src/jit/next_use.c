/* The allocator's backward pass: next uses, dead code, and what each loop uses from outside. */
#include "jit/allocator.h"

/* In Virtual.next_use: what comes next overwrites it. */
static const uint32_t OVERWRITTEN = 1u << 31;

typedef struct {
    Machine *machine;
    Virtual *regs;
    uint32_t position, block_end;
    Loop *loop;
    Loop *loops[IR_MAX_NESTING + 2]; /* the open ones, after one that stands for the code outside them all */
    unsigned depth;
} Walk;

/* The innermost open loop that a register was made in. */
static unsigned owner_depth(const Walk *w, Reg reg) {
    unsigned depth = w->depth;
    while (reg < w->loops[depth]->first_reg) depth--;
    return depth;
}

/* A register from outside a loop is needed until the loop ends. */
static uint32_t next_use_of(const Walk *w, Reg reg) {
    uint32_t next = w->regs[reg].next_use;
    if (next & OVERWRITTEN) return next - OVERWRITTEN < w->block_end ? NEVER_USED : next - OVERWRITTEN;
    if (next != NEVER_USED) return next;
    if (w->regs[reg].kind == KIND_CONSTANT) return w->loop->end;
    unsigned depth = owner_depth(w, reg);
    return depth < w->depth ? w->loops[depth + 1]->end : NEVER_USED;
}

static void list_candidate(Walk *w, Reg reg) {
    Loop *loop = w->loop;
    Virtual *v = &w->regs[reg];
    uint32_t index = v->candidate;
    if (index >= loop->candidates.count || loop->candidates.items[index].reg != reg) {
        v->candidate = index = loop->candidates.count;
        ARRAY_PUSH(w->machine->arena, loop->candidates, (LoopCandidate){.reg = reg});
    }
    loop->candidates.items[index].uses++;
    loop->candidates.items[index].first_use = w->position;
}

static inline void count_live(Loop *owner, Virtual *v) {
    v->live = true;
    unsigned live = ++owner->live[v->bank];
    owner->peak[v->bank] = MAX(owner->peak[v->bank], live);
}

/* The common case, which has none of the troubles of loops and of several writes. */
static inline bool is_local_value(const Walk *w, Reg reg) {
    return reg >= w->loop->first_reg && w->regs[reg].kind == KIND_VALUE;
}

static uint32_t note_other_use(Walk *w, Reg reg) {
    Virtual *v = &w->regs[reg];
    uint32_t next = next_use_of(w, reg);
    v->next_use = w->position;
    if (reg < w->loop->first_reg || v->kind == KIND_CONSTANT) list_candidate(w, reg);
    if (!v->live && v->kind != KIND_CONSTANT) count_live(w->loops[owner_depth(w, reg)], v);
    return next;
}

/* Both of these return the next use. */
ALWAYS_INLINE uint32_t note_use(Walk *w, Reg reg) {
    if (reg < REG_ARGUMENT) return ALWAYS_USED;
    if (!is_local_value(w, reg)) return note_other_use(w, reg);
    Virtual *v = &w->regs[reg];
    uint32_t next = v->next_use;
    v->next_use = w->position;
    if (next == NEVER_USED) count_live(w->loop, v);
    return next;
}

ALWAYS_INLINE uint32_t note_write(Walk *w, Reg reg) {
    if (reg < REG_ARGUMENT) return ALWAYS_USED;
    Virtual *v = &w->regs[reg];
    uint32_t next = is_local_value(w, reg) ? v->next_use : next_use_of(w, reg);
    if (next == NEVER_USED) return next;
    v->next_use = w->position | OVERWRITTEN;
    if (reg < w->loop->first_reg) {
        list_candidate(w, reg);
    } else {
        w->loop->live[v->bank] -= v->live;
        v->live = false;
    }
    return next;
}

static void pass_boundary(Walk *w, const Instruction *inst) {
    w->block_end = w->position;
    if (inst->op == OP_REPEAT) {
        w->loop = w->loops[++w->depth] = &w->machine->loops.items[inst->displacement];
        w->loop->end = w->position;
    } else if (inst->op == OP_LOOP) {
        const Loop *inner = w->loops[w->depth--];
        Loop *outer = w->loop = w->loops[w->depth];
        for (unsigned bank = 0; bank < BANK_COUNT; bank++)
            outer->peak[bank] = MAX(outer->peak[bank], outer->live[bank] + inner->peak[bank]);
    }
}

NextUses *find_next_uses(Machine *m) {
    NextUses *uses = arena_take(m->arena, m->code.count * sizeof *uses);
    Loop outside = {0};
    Walk w = {
        .machine = m, .regs = m->regs.items, .block_end = m->code.count + 1, .loop = &outside, .loops = {&outside}};
    /* Positions count from 1. */
    for (w.position = m->code.count; w.position; w.position--) {
        Instruction *inst = &m->code.items[w.position - 1];
        uint32_t *next = uses[w.position - 1];
        if (inst->op >= OP_LABEL && inst->op <= OP_REPEAT) pass_boundary(&w, inst);
        next[SLOT_RESULT] = note_write(&w, inst->regs[SLOT_RESULT]);
        if (next[SLOT_RESULT] == NEVER_USED) {
            inst->op = IR_NOP;
            continue;
        }
        /* Of two operands that are one register, the earlier slot is seen last here, and first by the allocator. */
#pragma GCC unroll SLOT_COUNT
        for (unsigned slot = SLOT_COUNT - 1; slot > SLOT_RESULT; slot--) next[slot] = note_use(&w, inst->regs[slot]);
    }
    return uses;
}
