/* The allocator's forward pass, within basic blocks: gives each instruction its registers, and encodes it. */
#include "jit/allocator.h"

/* Loads are as scarce as arithmetic, so an operand that could stay in memory is loaded once instead if it is needed
 * again within SOON instructions, and there is a register that is not needed for IDLE times as long. */
enum { SOON = 40, IDLE = 4 };

static void make_room(Allocator *a, size_t wanted) {
    size_t size = allocator_offset(a), capacity = 2 * size + wanted + MAX_ENCODING;
    uint8_t *code = arena_take(a->machine->arena, capacity + MAX_ENCODING);
    if (size) memcpy(code, a->code, size);
    a->code = code;
    a->at = code + size;
    a->limit = code + capacity;
}

void allocator_encode(Allocator *a, const Physical *inst) {
    a->at = a->target->encode(a->target, a->at, inst, a->code);
    if (a->at >= a->limit) make_room(a, 0);
}

void allocator_give_home(Allocator *a, Reg reg) {
    Virtual *v = &a->regs[reg];
    if (v->home_base != NO_REGISTER) return;
    __typeof__(&a->free_slots[0]) slots = &a->free_slots[v->bank];
    if (!slots->count) {
        int32_t vector_size = 4 * (int32_t)a->target->width, start = machine_reserve(a->machine, (size_t)vector_size);
        for (int32_t offset = 0; offset < vector_size; offset += v->bank == BANK_VECTOR ? vector_size : 8)
            ARRAY_PUSH(a->machine->arena, *slots, start + offset);
    }
    v->home_base = a->target->frame;
    v->home = slots->items[--slots->count];
}

static void address_home(Physical *inst, const Virtual *v) {
    inst->regs[SLOT_BASE] = v->home_base;
    inst->regs[SLOT_INDEX] = NO_REGISTER;
    inst->displacement = v->home;
}

void allocator_store(Allocator *a, Reg reg, unsigned physical) {
    allocator_give_home(a, reg);
    Physical store = {.op = OP_STORE, .regs[SLOT_A] = (uint8_t)physical};
    address_home(&store, &a->regs[reg]);
    allocator_encode(a, &store);
}

void allocator_load(Allocator *a, Reg reg, unsigned physical) {
    const Virtual *v = &a->regs[reg];
    /* It has no value on any path to here. */
    if (v->home_base == NO_REGISTER) return;
    Physical load = {.op = v->home_is_word ? OP_LOAD_WORD : OP_LOAD, .regs[SLOT_RESULT] = (uint8_t)physical};
    address_home(&load, v);
    allocator_encode(a, &load);
}

void allocator_copy(Allocator *a, unsigned to, unsigned from) {
    allocator_encode(a, &(Physical){.op = OP_MOVE, .regs = {(uint8_t)to, (uint8_t)from}});
}

void allocator_release(Allocator *a, unsigned physical) {
    a->regs[a->state.holder[physical]].physical = EVICTED;
    a->state.occupied &= ~register_bit(physical);
    a->state.dirty &= ~register_bit(physical);
}

void allocator_evict(Allocator *a, unsigned physical) {
    Reg reg = a->state.holder[physical];
    if ((a->state.dirty & register_bit(physical)) && a->regs[reg].next_use >= a->position)
        allocator_store(a, reg, physical);
    allocator_release(a, physical);
}

static inline void occupy(Allocator *a, unsigned physical, Reg reg, bool dirty) {
    a->regs[reg].physical = (uint8_t)physical;
    a->state.holder[physical] = reg;
    a->state.occupied |= register_bit(physical);
    a->state.dirty |= (uint64_t)dirty << physical;
    a->used |= register_bit(physical);
}

/* The register whose next use is furthest. One that needs no store counts as further than it is. */
static unsigned furthest_register(const Allocator *a, uint64_t candidates) {
    uint64_t best = 0;
    while (candidates) {
        unsigned physical = take_register(&candidates);
        uint64_t distance = a->regs[a->state.holder[physical]].next_use - a->position;
        distance <<= a->state.dirty >> physical & 1 ? 0 : 2;
        best = MAX(best, distance * PHYSICAL_COUNT + physical);
    }
    return best % PHYSICAL_COUNT;
}

static inline unsigned find_register(Allocator *a, Bank bank, uint64_t locked) {
    uint64_t candidates = a->allocatable[bank] & ~locked, free = candidates & ~a->state.occupied;
    if (free) return take_register(&free);
    unsigned physical = furthest_register(a, candidates);
    allocator_evict(a, physical);
    return physical;
}

unsigned allocator_fetch(Allocator *a, Reg reg, uint64_t locked) {
    unsigned physical = find_register(a, a->regs[reg].bank, locked);
    allocator_load(a, reg, physical);
    occupy(a, physical, reg, false);
    return physical;
}

/* A variable keeps its home, since jumps that are already encoded count on it. */
static inline void free_home(Allocator *a, const Virtual *v) {
    if (v->kind == KIND_VALUE && v->home_base != NO_REGISTER)
        ARRAY_PUSH(a->machine->arena, a->free_slots[v->bank], v->home);
}

static void place_move(Allocator *a, const Instruction *inst, const uint32_t *next) {
    Reg to = inst->regs[SLOT_RESULT], from = inst->regs[SLOT_A];
    Virtual *source = &a->regs[from], *result = &a->regs[to];
    unsigned origin = source->physical, physical = result->physical;
    bool pinned = to < REG_ARGUMENT, dies = next[SLOT_A] == NEVER_USED;
    if (!pinned && physical != EVICTED) allocator_release(a, physical);
    if (dies && origin != EVICTED) {
        allocator_release(a, origin);
        if (!pinned) physical = origin;
    } else if (physical == EVICTED) {
        physical = find_register(a, result->bank, origin == EVICTED ? 0 : register_bit(origin));
    }
    if (origin == EVICTED)
        allocator_load(a, from, physical);
    else if (origin != physical)
        allocator_copy(a, physical, origin);
    source->next_use = next[SLOT_A];
    if (dies) free_home(a, source);
    if (pinned) return;
    occupy(a, physical, to, true);
    result->next_use = next[SLOT_RESULT];
}

/* An instruction while it is being given registers. */
typedef struct {
    const Reg *regs;
    const uint32_t *next;
    unsigned traits;
    unsigned absent; /* a bit for each slot whose operand is not yet in a register */
    uint64_t locked;
    Physical out;
} Placing;

static bool dies_here(const Placing *p, unsigned slot) {
    /* Only the last slot that names a register has its true next use. */
    for (unsigned later = SLOT_C; later > slot; later--)
        if (p->regs[later] == p->regs[slot]) return p->next[later] == NEVER_USED;
    return p->next[slot] == NEVER_USED;
}

/* The operand to overwrite: best one that dies, and else one that has to be loaded anyway. */
static unsigned choose_tied(const Allocator *a, const Placing *p) {
    unsigned best = 0, best_score = 0;
    for (unsigned slot = SLOT_C; slot >= SLOT_A; slot--) {
        if (!(p->traits >> (slot - SLOT_A) & TRAIT_TIED_A)) continue;
        unsigned score = p->absent >> slot & 1 ? 2u + a->regs[p->regs[slot]].home_is_word : dies_here(p, slot) ? 4 : 1;
        if (score > best_score) best = slot, best_score = score;
    }
    return best;
}

static bool may_stay_in_memory(const Allocator *a, const Placing *p, unsigned slot, uint32_t next) {
    const Virtual *v = &a->regs[p->regs[slot]];
    if (v->home_base == NO_REGISTER || (v->home_is_word && !(p->traits & TRAIT_BROADCASTS))) return false;
    uint32_t distance = next - a->position;
    if (next == NEVER_USED || distance > SOON) return true;
    uint64_t free = a->allocatable[v->bank] & ~a->state.occupied;
    if (free) return !(free & (free - 1));
    unsigned victim = furthest_register(a, a->allocatable[v->bank] & ~p->locked);
    return a->regs[a->state.holder[victim]].next_use - a->position < IDLE * distance;
}

/* Leaves one absent operand in memory, if the operation can read it there. */
static void choose_memory_operand(Allocator *a, Placing *p) {
    unsigned able = p->traits / TRAIT_MEMORY_A % 8 << SLOT_A;
    if ((p->traits & TRAIT_COMMUTES) && able == 1 << SLOT_B) able |= 1 << SLOT_A;
    for (uint32_t slots = able & p->absent; slots;) {
        unsigned slot = take_bit(&slots);
        if (!may_stay_in_memory(a, p, slot, p->next[slot])) continue;
        const Virtual *v = &a->regs[p->regs[slot]];
        p->absent &= ~(1u << slot);
        p->out.regs[slot] = IN_MEMORY;
        p->out.broadcast = v->home_is_word;
        address_home(&p->out, v);
        return;
    }
}

static void fetch_operands(Allocator *a, Placing *p) {
    choose_memory_operand(a, p);
    for (uint32_t slots = p->absent; slots;) {
        unsigned slot = take_bit(&slots), physical = a->regs[p->regs[slot]].physical;
        if (physical == EVICTED) physical = allocator_fetch(a, p->regs[slot], p->locked);
        p->out.regs[slot] = (uint8_t)physical;
        p->locked |= register_bit(physical);
    }
    if (p->out.regs[SLOT_A] == IN_MEMORY && !(p->traits & TRAIT_MEMORY_A)) {
        p->out.regs[SLOT_A] = p->out.regs[SLOT_B];
        p->out.regs[SLOT_B] = IN_MEMORY;
    }
}

/* Puts the tied operand in the register that the result will take. */
static unsigned prepare_tied(Allocator *a, Placing *p, unsigned slot) {
    Reg reg = p->regs[slot];
    unsigned origin = a->regs[reg].physical;
    if (origin != EVICTED && dies_here(p, slot)) return p->out.regs[slot] = (uint8_t)origin;
    unsigned physical = find_register(a, a->regs[reg].bank, p->locked);
    if (origin == EVICTED)
        allocator_load(a, reg, physical);
    else
        allocator_copy(a, physical, origin);
    return p->out.regs[slot] = (uint8_t)physical;
}

/* Returns the register of the result if it is tied, and NO_REGISTER otherwise. */
static unsigned prepare_operands(Allocator *a, Placing *p) {
#pragma GCC unroll SLOT_COUNT
    for (unsigned slot = SLOT_A; slot < SLOT_COUNT; slot++) {
        unsigned physical = p->out.regs[slot];
        p->absent |= physical / EVICTED << slot;
        if (physical < PHYSICAL_COUNT) p->locked |= register_bit(physical);
    }
    unsigned tied = p->traits & (TRAIT_TIED_A | TRAIT_TIED_C) ? choose_tied(a, p) : 0;
    p->absent &= ~(1u << tied);
    if (p->absent) fetch_operands(a, p);
    return tied ? prepare_tied(a, p, tied) : NO_REGISTER;
}

/* Returns the slots whose registers die and have a home to free. */
ALWAYS_INLINE unsigned retire_operands(Allocator *a, const Instruction *inst, const uint32_t *next) {
    Virtual *regs = a->regs;
    unsigned homed = 0;
#pragma GCC unroll SLOT_COUNT
    for (unsigned slot = SLOT_A; slot < SLOT_COUNT; slot++) {
        Virtual *v = &regs[inst->regs[slot]];
        v->next_use = next[slot];
        if (next[slot] != NEVER_USED) continue;
        if (v->home_base != NO_REGISTER) homed |= 1u << slot;
        if (v->physical != EVICTED) allocator_release(a, v->physical);
    }
    return homed;
}

static void evict_all(Allocator *a) {
    for (uint64_t occupied = a->state.occupied; occupied;) allocator_evict(a, take_register(&occupied));
}

static void place(Allocator *a, const Instruction *inst, const uint32_t *next) {
    Placing p = {inst->regs, next, a->target->operations[inst->op].traits,
                 .out = {.op = inst->op, .immediate = inst->immediate, .displacement = inst->displacement}};
    unsigned states = 0, physical = NO_REGISTER;
#pragma GCC unroll SLOT_COUNT
    for (unsigned slot = SLOT_A; slot < SLOT_COUNT; slot++)
        states |= p.out.regs[slot] = a->regs[inst->regs[slot]].physical;
    if ((states & EVICTED) || (p.traits & (TRAIT_TIED_A | TRAIT_TIED_C | TRAIT_EARLY)))
        physical = prepare_operands(a, &p);
    uint32_t homed = retire_operands(a, inst, next);
    Reg result = inst->regs[SLOT_RESULT];
    if (result) {
        if (physical == NO_REGISTER)
            physical = find_register(a, a->regs[result].bank, p.traits & TRAIT_EARLY ? p.locked : 0);
        occupy(a, physical, result, true);
        a->regs[result].next_use = next[SLOT_RESULT];
        p.out.regs[SLOT_RESULT] = (uint8_t)physical;
    } else if (inst->op == OP_CALL || inst->op == OP_SUSPEND) {
        evict_all(a);
    }
    allocator_encode(a, &p.out);
    while (homed) free_home(a, &a->regs[inst->regs[take_bit(&homed)]]);
}

static void place_any(Allocator *a, const Instruction *inst, const uint32_t *next) {
    uint32_t number = (uint32_t)inst->displacement;
    switch (inst->op) {
    case IR_NOP: break;
    case OP_MOVE: place_move(a, inst, next); break;
    case OP_LABEL: allocator_label(a, number); break;
    case OP_LOOP: allocator_enter_loop(a, number); break;
    case OP_REPEAT: allocator_repeat_loop(a, number); break;
    default:
        place(a, inst, next);
        if (inst->op < OP_SUSPEND || inst->op > OP_JUMP_UNLESS_BELOW) break;
        allocator_jumped(a, number);
        a->unreachable |= inst->op == OP_JUMP;
    }
}

MachineCode allocate_registers(Machine *m) {
    const Target *target = m->target;
    NextUses *uses = find_next_uses(m);
    Allocator a = {.machine = m, .target = target, .regs = m->regs.items};
    a.pending = ARENA_NEW(m->arena, Edge *, m->label_count);
    a.heads = ARENA_NEW(m->arena, LoopHead, m->loops.count);
    for (unsigned i = 0; i < m->pinned_count; i++) a.used |= register_bit(target->pinnable[i]);
    for (unsigned bank = 0; bank < BANK_COUNT; bank++) a.allocatable[bank] = target->allocatable[bank] & ~a.used;
    occupy(&a, target->argument, REG_ARGUMENT, true);
    occupy(&a, target->invocations, REG_INVOCATIONS, true);

    size_t pool_size = m->pool.count * sizeof *m->pool.items;
    make_room(&a, pool_size + 8 * (size_t)m->code.count);
    if (pool_size) memcpy(a.code, m->pool.items, pool_size);
    a.at += pool_size;
    for (a.position = 1; a.position <= m->code.count; a.position++)
        place_any(&a, &m->code.items[a.position - 1], uses[a.position - 1]);

    /* Only now is it known which registers the entry must save. */
    a.at = target->leave(a.at, a.used);
    if (a.limit - a.at < 2 * MAX_ENCODING) make_room(&a, 2 * MAX_ENCODING);
    size_t entry = allocator_offset(&a);
    a.at = target->enter(a.at, a.used, m->resumable, a.code);
    allocator_jump_to(&a, (uint32_t)pool_size);
    allocator_emit_detours(&a);
    return (MachineCode){a.code, allocator_offset(&a), pool_size, entry};
}
