/* Building machine code: registers, the constant pool, the frame, and logic on bools that never computes a NOT. */
#include "jit/machine.h"

/* Every address in the frame must fit a 32-bit displacement. */
enum { MAX_FRAME_SIZE = 1 << 30 };

void machine_begin(Machine *m, Arena *arena, const Target *target, uint32_t expected_length) {
    *m = (Machine){.arena = arena, .target = target, .frame_size = FRAME_HEADER_SIZE};
    m->code.capacity = m->regs.capacity = expected_length + REG_FIRST_FREE;
    m->code.items = arena_take(arena, m->code.capacity * sizeof *m->code.items);
    m->regs.items = arena_take(arena, m->regs.capacity * sizeof *m->regs.items);
    while (m->regs.count < REG_FIRST_FREE) machine_register(m, BANK_GENERAL, KIND_VALUE);
    m->regs.items[REG_NONE].physical = NO_REGISTER;
    m->regs.items[REG_FRAME].physical = target->frame;
}

void machine_grow(Machine *m) {
    if (m->code.count == m->code.capacity)
        m->code.items = arena_grow_array(m->arena, m->code.items, &m->code.capacity, sizeof *m->code.items);
    if (m->regs.count == m->regs.capacity)
        m->regs.items = arena_grow_array(m->arena, m->regs.items, &m->regs.capacity, sizeof *m->regs.items);
}

Reg machine_operate(Machine *m, unsigned op, Reg a, Reg b, Reg c, unsigned immediate) {
    if (!machine_has(m, op)) return m->target->expand(m, op, a, b, immediate);
    return machine_compute(m, (Instruction){(uint16_t)op, (uint8_t)immediate, 0, {0, a, b, c}});
}

Reg machine_load(Machine *m, unsigned op, Bank bank, Address address) {
    Instruction inst = machine_access(op, 0, address, 0);
    inst.regs[SLOT_RESULT] = machine_register(m, bank, KIND_VALUE);
    machine_emit(m, inst);
    return inst.regs[SLOT_RESULT];
}

void machine_move(Machine *m, Reg to, Reg from) {
    from = machine_upright(m, from);
    if (to != from) machine_emit(m, (Instruction){.op = OP_MOVE, .regs = {to, from}});
}

static Reg bare(Reg reg) { return reg & ~(Reg)REG_INVERTED; }

Reg machine_and(Machine *m, Reg a, Reg b) {
    if (a & b & REG_INVERTED) return machine_binary(m, IR_OR, bare(a), bare(b)) | REG_INVERTED;
    if (a & REG_INVERTED) return machine_binary(m, OP_AND_NOT, bare(a), b);
    if (b & REG_INVERTED) return machine_binary(m, OP_AND_NOT, bare(b), a);
    return machine_binary(m, IR_AND, a, b);
}

Reg machine_xor(Machine *m, Reg a, Reg b) {
    return machine_binary(m, IR_XOR, bare(a), bare(b)) | ((a ^ b) & REG_INVERTED);
}

Reg machine_upright(Machine *m, Reg a) {
    return a & REG_INVERTED ? machine_binary(m, IR_XOR, bare(a), machine_bool(m, true)) : a;
}

static const uint8_t *pool_bytes(const Machine *m, Reg reg) {
    return (const uint8_t *)m->pool.items + m->regs.items[reg].home;
}

static bool is_splat_of(const Machine *m, Reg reg, uint32_t word) {
    if (m->regs.items[reg].home_base != IN_POOL) return false;
    for (unsigned lane = 0; lane < m->target->width; lane++)
        if (memcmp(pool_bytes(m, reg) + 4 * lane, &word, 4) != 0) return false;
    return true;
}

Reg machine_select(Machine *m, Reg condition, Reg a, Reg b) {
    if (condition & REG_INVERTED) return machine_select(m, bare(condition), b, a);
    if (((a | b) & REG_INVERTED) || m->regs.items[a].bank == BANK_MASK) {
        Reg chosen = machine_and(m, condition, a);
        return machine_or(m, chosen, machine_and(m, condition | REG_INVERTED, b));
    }
    if (m->target->bool_bank == BANK_VECTOR) {
        if (is_splat_of(m, b, 0)) return machine_binary(m, IR_AND, condition, a);
        if (is_splat_of(m, a, 0)) return machine_binary(m, OP_AND_NOT, condition, b);
        if (is_splat_of(m, a, UINT32_MAX)) return machine_binary(m, IR_OR, condition, b);
    }
    return machine_operate(m, IR_SELECT, a, b, condition, 0);
}

static void grow_pool_table(Machine *m) {
    uint32_t size = MAX(2 * m->pool_table_size, 256);
    PoolEntry *table = ARENA_NEW(m->arena, PoolEntry, size);
    for (uint32_t i = 0; i < m->pool_table_size; i++) {
        if (!m->pool_table[i].reg) continue;
        uint32_t slot = m->pool_table[i].hash;
        while (table[slot & (size - 1)].reg) slot++;
        table[slot & (size - 1)] = m->pool_table[i];
    }
    m->pool_table = table;
    m->pool_table_size = size;
}

/* The pool grows by whole vectors, which keeps them aligned. Scalars and words share one, eight bytes to each. */
static uint32_t pool_room(Machine *m, size_t size) {
    uint32_t vector_size = 4 * m->target->width, offset = m->pool_word_gap;
    if (size == vector_size || offset % vector_size == 0) {
        offset = m->pool.count * 8;
        for (uint32_t i = 0; i < vector_size / 8; i++) ARRAY_PUSH(m->arena, m->pool, 0);
    }
    if (size != vector_size) m->pool_word_gap = offset + 8;
    return offset;
}

static Reg pool_constant(Machine *m, Bank bank, const void *data, size_t size) {
    if (2 * m->pool_entries >= m->pool_table_size) grow_pool_table(m);
    uint32_t hash = 0;
    for (size_t i = 0; i < size; i += 4) {
        uint32_t word;
        memcpy(&word, (const char *)data + i, 4);
        hash = (hash + word) * 0x9e3779b1u;
        hash ^= hash >> 15;
    }
    for (uint32_t slot = hash;; slot++) {
        PoolEntry *entry = &m->pool_table[slot & (m->pool_table_size - 1)];
        const Virtual *known = &m->regs.items[entry->reg];
        if (entry->reg) {
            bool alike = entry->hash == hash && known->bank == bank && known->home_is_word == (size == 4);
            if (alike && !memcmp(pool_bytes(m, entry->reg), data, size)) return entry->reg;
            continue;
        }
        *entry = (PoolEntry){hash, machine_register(m, bank, KIND_CONSTANT)};
        m->pool_entries++;
        Virtual *made = &m->regs.items[entry->reg];
        made->home_base = IN_POOL;
        made->home_is_word = size == 4;
        made->home = (int32_t)pool_room(m, size);
        memcpy((uint8_t *)m->pool.items + made->home, data, size);
        return entry->reg;
    }
}

Reg machine_vector(Machine *m, const uint32_t *words) {
    return pool_constant(m, BANK_VECTOR, words, 4 * m->target->width);
}

Reg machine_splat(Machine *m, uint32_t word) {
    if (m->target->broadcasts) return pool_constant(m, BANK_VECTOR, &word, sizeof word);
    uint32_t words[MAX_WIDTH];
    for (unsigned lane = 0; lane < MAX_WIDTH; lane++) words[lane] = word;
    return machine_vector(m, words);
}

Reg machine_scalar(Machine *m, Bank bank, uint64_t bits) { return pool_constant(m, bank, &bits, sizeof bits); }

Reg machine_bool(Machine *m, bool value) {
    uint32_t bits = value ? UINT32_MAX : 0;
    return m->target->bool_bank == BANK_MASK ? machine_scalar(m, BANK_MASK, bits) : machine_splat(m, bits);
}

Reg machine_word_at(Machine *m, Reg base, int32_t displacement) {
    Reg reg = machine_register(m, BANK_VECTOR, KIND_CONSTANT);
    Virtual *made = &m->regs.items[reg];
    made->home_base = m->regs.items[base].physical;
    made->home_is_word = true;
    made->home = displacement;
    return reg;
}

int32_t machine_reserve(Machine *m, size_t size) {
    size_t offset = m->frame_size;
    m->frame_size = align_up(offset + size, 4 * m->target->width);
    if (m->frame_size > MAX_FRAME_SIZE) arena_abandon(m->arena);
    return (int32_t)offset;
}

Reg machine_pin(Machine *m, Reg pointer) {
    Reg pinned = REG_FIRST_PINNED + m->pinned_count;
    m->regs.items[pinned].physical = m->target->pinnable[m->pinned_count++];
    machine_move(m, pinned, pointer);
    return pinned;
}
