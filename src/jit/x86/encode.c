/* Encodes x86-64 instructions, and a routine's entry and exit for the System V and Windows calling conventions. */
#include "jit/x86/x86.h"

typedef struct {
    uint8_t arguments[4];
    uint64_t preserved;
    int32_t shadow; /* bytes at the top of the stack that belong to a callee */
} Convention;

#define ALWAYS_PRESERVED (1ull << RBX | 1ull << RBP | 0xfull << R12)
#ifdef __WIN64
static const Convention convention = {{RCX, RDX, R8, R9}, ALWAYS_PRESERVED | 1ull << RSI | 1ull << RDI | 0xffc0, 32};
#else
static const Convention convention = {{RDI, RSI, RDX, RCX}, ALWAYS_PRESERVED, 0};
#endif

/* What ModRM.rm names: a register, or IN_MEMORY and the address of `inst`. */
typedef struct {
    unsigned reg;
    const Physical *inst;
    const uint8_t *code;
} Operand;

enum { OP_MOV_STORE = 0x89, OP_MOV_LOAD = 0x8b, OP_LEA = 0x8d, TWO_BYTES = 0x0f00, QUADWORD = 1 << 16 };

static inline uint8_t *put8(uint8_t *at, unsigned byte) {
    *at = (uint8_t)byte;
    return at + 1;
}

static inline uint8_t *put32(uint8_t *at, int32_t word) {
    memcpy(at, &word, sizeof word);
    return at + sizeof word;
}

static uint8_t *put_bytes(uint8_t *at, const char *bytes, size_t size) {
    return (uint8_t *)memcpy(at, bytes, size) + size;
}

/* Five bits for a vector, four for a general register and three for a mask; zero for none. */
static inline unsigned number(unsigned physical) {
    return physical & (physical < FIRST_GENERAL ? 31 : physical < PHYSICAL_COUNT ? 15 : 0);
}

/* The high bits of an operand's registers, as REX has them: B in bit 0, X in bit 1. */
static inline unsigned extension_bits(Operand operand) {
    if (operand.reg != IN_MEMORY) return number(operand.reg) >> 3;
    return number(operand.inst->regs[SLOT_BASE]) >> 3 | (number(operand.inst->regs[SLOT_INDEX]) >> 2 & 2);
}

/* A one-byte displacement counts in units of 1 << `scale`. `after` bytes of the instruction follow. */
static inline uint8_t *put_modrm(uint8_t *at, unsigned reg, Operand operand, unsigned scale, unsigned after) {
    reg = (reg & 7) << 3;
    if (operand.reg != IN_MEMORY) return put8(at, 0xc0 | reg | (operand.reg & 7));
    unsigned base = operand.inst->regs[SLOT_BASE], index = operand.inst->regs[SLOT_INDEX];
    int32_t displacement = operand.inst->displacement, units = displacement >> scale;
    if (base == IN_POOL) return put32(put8(at, reg | 5), (int32_t)(operand.code + displacement - (at + 5 + after)));
    bool is_short = units * (1 << scale) == displacement && units == (int8_t)units;
    unsigned mode = !displacement && (base & 7) != (RBP & 7) ? 0 : is_short ? 0x40 : 0x80;
    if (index == NO_REGISTER && (base & 7) != (RSP & 7))
        at = put8(at, mode | reg | (base & 7));
    else
        at = put8(put8(at, mode | reg | 4), (index == NO_REGISTER ? 4 : index & 7) << 3 | (base & 7));
    return mode == 0x80 ? put32(at, displacement) : mode ? put8(at, (unsigned)units) : at;
}

static uint8_t *put_general(uint8_t *at, unsigned opcode, unsigned reg, Operand operand) {
    unsigned rex = (opcode & QUADWORD ? 8 : 0) | (reg & 8) >> 1 | extension_bits(operand);
    if (rex) at = put8(at, 0x40 | rex);
    if (opcode & TWO_BYTES) at = put8(at, 0x0f);
    return put_modrm(put8(at, opcode), reg, operand, 0, 0);
}

static Operand direct(unsigned physical) { return (Operand){.reg = physical}; }

static inline uint8_t *put_vex(uint8_t *at, uint32_t opcode, unsigned reg, unsigned other, Operand operand,
                               unsigned after) {
    unsigned high = (reg & 8) >> 1 | extension_bits(operand), map = opcode >> 10 & 3;
    unsigned tail = (~other & 15) << 3 | (opcode & ONLY_128 ? 0 : 4) | (opcode >> 8 & 3);
    if (map == 1 && !(high & 3) && !(opcode & WIDE))
        at = put8(put8(at, 0xc5), (~high & 4) << 5 | tail);
    else
        at = put8(put8(put8(at, 0xc4), (~high & 7) << 5 | map), (opcode & WIDE ? 0x80 : 0) | tail);
    return put_modrm(put8(at, opcode), reg, operand, 0, after);
}

static inline uint8_t *put_evex(uint8_t *at, uint32_t opcode, unsigned reg, unsigned other, Operand operand,
                                unsigned mask, unsigned after) {
    unsigned high = (reg & 8) >> 1 | extension_bits(operand), size = opcode >> MEMORY_SIZE_SHIFT;
    bool broadcast = operand.reg == IN_MEMORY && operand.inst->broadcast;
    at = put8(put8(at, 0x62), (~high & 7) << 5 | (~reg & 16) | (opcode >> 10 & 3));
    at = put8(at, (opcode & WIDE ? 0x80 : 0) | (~other & 15) << 3 | 4 | (opcode >> 8 & 3));
    at = put8(at, (opcode & ONLY_128 ? 0 : 0x40) | (broadcast ? 0x10 : 0) | (~other & 16) >> 1 | mask);
    return put_modrm(put8(at, opcode), reg, operand, broadcast ? 2 : (unsigned)__builtin_ctz(size | 64), after);
}

/* The slots that each form puts in ModRM.reg, VEX.vvvv and ModRM.rm. */
enum { NOTHING = SLOT_COUNT, ADDRESS };
static const uint8_t form_slots[][3] = {
    [FORM_RAB] = {SLOT_RESULT, SLOT_A, SLOT_B},   [FORM_RBA] = {SLOT_RESULT, SLOT_B, SLOT_A},
    [FORM_RNA] = {SLOT_RESULT, NOTHING, SLOT_A},  [FORM_RNM] = {SLOT_RESULT, NOTHING, ADDRESS},
    [FORM_RAM] = {SLOT_RESULT, SLOT_A, ADDRESS},  [FORM_ANM] = {SLOT_A, NOTHING, ADDRESS},
    [FORM_ANR] = {SLOT_A, NOTHING, SLOT_RESULT},  [FORM_SHIFT] = {NOTHING, SLOT_RESULT, SLOT_A},
    [FORM_FUSED] = {SLOT_RESULT, SLOT_C, SLOT_B},
};

/* Arranges a fused multiply-add as its 132 order has it, and returns how far the opcode is from that order's. */
static inline unsigned arrange_fused(uint8_t *regs) {
    uint8_t result = regs[SLOT_RESULT], a = regs[SLOT_A], b = regs[SLOT_B], c = regs[SLOT_C];
    if (c == result) {
        regs[SLOT_C] = MIN(a, b);
        regs[SLOT_B] = MAX(a, b);
        return 0x20;
    }
    uint8_t factor = a == result ? b : a;
    regs[SLOT_C] = c == IN_MEMORY ? factor : c;
    regs[SLOT_B] = c == IN_MEMORY ? c : factor;
    return c == IN_MEMORY ? 0x10 : 0;
}

/* An instruction of the table, on the operands of `inst`. Its operand c, if it is not fused, is a mask. */
static uint8_t *put_vector(const Target *target, uint8_t *at, unsigned op, const Physical *inst, const uint8_t *code) {
    const Operation *row = &target->operations[op];
    uint8_t regs[SLOT_COUNT + 2] = {[NOTHING] = 0, [ADDRESS] = IN_MEMORY};
    memcpy(regs, inst->regs, SLOT_COUNT);
    uint32_t opcode = row->opcode + (row->form == FORM_FUSED ? arrange_fused(regs) : 0);
    const uint8_t *slots = form_slots[row->form];
    unsigned reg = row->form == FORM_SHIFT ? row->immediate : number(regs[slots[0]]), other = number(regs[slots[1]]);
    unsigned immediate = opcode & OWN_IMMEDIATE ? inst->immediate : row->immediate;
    unsigned after = !!(opcode & (OWN_IMMEDIATE | FIXED_IMMEDIATE));
    Operand operand = {regs[slots[2]], inst, code};
    if (target->bool_bank == BANK_MASK && !(opcode & ONLY_VEX)) {
        unsigned mask = inst->regs[SLOT_C] - (unsigned)K0;
        at = put_evex(at, opcode, reg, other, operand, mask < 8 ? mask : 0, after);
    } else {
        if (op == IR_SELECT) immediate = inst->regs[SLOT_C] << 4u, after = 1;
        at = put_vex(at, opcode, reg, other, operand, after);
    }
    *at = (uint8_t)immediate;
    return at + after;
}

/* A move, load or store of a register that is not a vector. */
static uint8_t *put_transfer(const Target *target, uint8_t *at, const Physical *inst, const uint8_t *code) {
    bool stores = inst->op == OP_STORE;
    unsigned reg = inst->regs[stores ? SLOT_A : SLOT_RESULT];
    Physical transfer = *inst;
    if (!stores && inst->op != OP_MOVE) transfer.regs[SLOT_A] = IN_MEMORY;
    if (reg >= K0) return put_vector(target, at, stores ? X86_MASK_STORE : X86_MASK_MOVE, &transfer, code);
    unsigned opcode = (stores ? OP_MOV_STORE : OP_MOV_LOAD) | (inst->op == OP_LOAD_WORD ? 0 : QUADWORD);
    return put_general(at, opcode, reg, (Operand){stores ? IN_MEMORY : transfer.regs[SLOT_A], inst, code});
}

/* The first lane has shorter instructions than the others. */
static uint8_t *put_piece(const Target *target, uint8_t *at, const Physical *inst) {
    Physical piece = *inst;
    unsigned op = inst->op;
    if (op == OP_STORE_BLOCK && !inst->immediate) op = X86_STORE_FIRST_BLOCK;
    if (op == OP_STORE_4 && !inst->immediate) op = X86_STORE_FIRST_WORD;
    if (op == OP_EXTRACT_PAIR && !inst->immediate) op = X86_EXTRACT_FIRST_PAIR;
    if (op == OP_STORE_8 && inst->immediate) op = X86_STORE_HIGH_8;
    if (op == OP_STORE_1 || op == OP_STORE_2) piece.immediate = (uint8_t)(4 * inst->immediate >> (op - OP_STORE_1));
    return put_vector(target, at, op, &piece, NULL);
}

static uint8_t *put_gather(const Target *target, uint8_t *at, const Physical *inst) {
    uint8_t result = inst->regs[SLOT_RESULT];
    /* Clearing the result ends its dependence on what the register held. */
    at = put_vector(target, at, IR_IXOR, &(Physical){.regs = {result, result, result}}, NULL);
    at = put_vector(target, at, X86_MASK_ALL, &(Physical){.regs = {K7, K0, K0}}, NULL);
    return put_evex(at, target->operations[X86_GATHER].opcode, result, inst->regs[SLOT_INDEX] & 16,
                    (Operand){IN_MEMORY, inst, NULL}, K7 - K0, 0);
}

static uint8_t *shift_right(uint8_t *at, unsigned reg, unsigned count) {
    return put8(put_general(at, QUADWORD | 0xc1, 5, direct(reg)), count);
}

static uint8_t *put_vzeroupper(uint8_t *at) { return put_bytes(at, "\xc5\xf8\x77", 3); }
static uint8_t *put_jump(uint8_t *at) { return put32(put8(at, 0xe9), 0); }
static uint8_t *put_branch(uint8_t *at, unsigned condition) { return put32(put8(put8(at, 0x0f), 0x80 | condition), 0); }

static uint8_t *put_custom(const Target *target, uint8_t *at, const Physical *inst, const uint8_t *code) {
    enum { NOT_BELOW = 3, ZERO = 4, NOT_ZERO = 5 };
    uint8_t result = inst->regs[SLOT_RESULT], a = inst->regs[SLOT_A];
    Operand address = {IN_MEMORY, inst, code};
    switch (inst->op) {
    case OP_ADDRESS: return put_general(at, OP_LEA | QUADWORD, result, address);
    case OP_ADDRESS_IF:
        at = put_general(at, OP_LEA | QUADWORD, result, address);
        at = put32(put_general(at, 0xf7, 0, direct(a)), 1 << inst->immediate);    /* test */
        return put_general(at, TWO_BYTES | QUADWORD | 0x44, result, direct(RBP)); /* cmovz */
    case OP_SCALE:
        at = put32(put_general(at, QUADWORD | 0x69, result, direct(a)), inst->displacement); /* imul */
        return inst->immediate ? shift_right(at, result, inst->immediate) : at;
    case OP_LOW_WORD: return put_general(at, OP_MOV_LOAD, result, direct(a));
    case OP_HIGH_WORD: return shift_right(at, result, 32);
    case X86_GATHER: return put_gather(target, at, inst);
    case OP_FENCE: return put_bytes(at, "\x0f\xae\xf0", 3);
    case OP_FINISH: return put_general(at, 0x33, RAX, direct(RAX)); /* xor */
    case OP_CALL:
        at = put_general(put_vzeroupper(at), OP_MOV_LOAD | QUADWORD, RAX, direct(a));
        at = put_general(at, OP_LEA | QUADWORD, convention.arguments[0], address);
        return put_general(at, 0xff, 2, direct(RAX));
    case OP_SUSPEND: return put_jump(put32(put_bytes(at, "\x48\x8d\x05", 3), 5)); /* lea rax, [what follows the jump] */
    case OP_JUMP: return put_jump(at);
    case OP_JUMP_UNLESS_BELOW:
        return put_branch(put_general(at, QUADWORD | 0x3b, a, (Operand){inst->regs[SLOT_B], inst, code}), NOT_BELOW);
    default:
        at = put_vector(target, at, X86_TEST_LANES, &(Physical){.regs = {a, a}}, NULL);
        return put_branch(at, inst->op == OP_JUMP_IF_NONE ? ZERO : NOT_ZERO);
    }
}

uint8_t *x86_encode(const Target *target, uint8_t *at, const Physical *inst, const uint8_t *code) {
    unsigned op = inst->op;
    if (op >= OP_MOVE) {
        if (op <= OP_STORE && inst->regs[op == OP_STORE ? SLOT_A : SLOT_RESULT] >= FIRST_GENERAL)
            return put_transfer(target, at, inst, code);
        if (op >= OP_STORE_BLOCK && op <= OP_EXTRACT_PAIR) return put_piece(target, at, inst);
        if (target->operations[op].form == FORM_CUSTOM) return put_custom(target, at, inst, code);
    }
    return put_vector(target, at, op, inst, code);
}

void x86_link(uint8_t *end, const uint8_t *destination) { put32(end - 4, (int32_t)(destination - end)); }

static uint64_t saved_registers(uint64_t used) { return (used | 1ull << RBP | 1ull << RSI) & convention.preserved; }

static uint8_t *adjust_stack(uint8_t *at, uint64_t saved, int sign) {
    int32_t vectors = __builtin_popcount((uint32_t)saved), pushed = __builtin_popcountll(saved) - vectors;
    int32_t size = convention.shadow + 16 * vectors + (pushed % 2 ? 0 : 8);
    return size ? put32(put_general(at, QUADWORD | 0x81, 0, direct(RSP)), sign * size) : at; /* add */
}

static uint8_t *transfer_vectors(uint8_t *at, uint32_t vectors, unsigned opcode) {
    Physical slot = {.displacement = convention.shadow, .regs = {[SLOT_BASE] = RSP, [SLOT_INDEX] = NO_REGISTER}};
    for (; vectors; slot.displacement += 16)
        at = put_vex(at, MAP_0F | ONLY_128 | opcode, take_bit(&vectors), 0, (Operand){IN_MEMORY, &slot, NULL}, 0);
    return at;
}

static uint8_t *push_or_pop(uint8_t *at, unsigned opcode, uint64_t saved, unsigned physical) {
    if (!(saved >> physical & 1)) return at;
    return put8(physical >= R8 ? put8(at, 0x41) : at, opcode | (physical & 7));
}

uint8_t *x86_enter(uint8_t *at, uint64_t used, bool resumable, const uint8_t *code) {
    (void)code;
    uint64_t saved = saved_registers(used);
    const uint8_t *arguments = convention.arguments;
    for (unsigned physical = RAX; physical <= R15; physical++) at = push_or_pop(at, 0x50, saved, physical);
    at = transfer_vectors(adjust_stack(at, saved, -1), (uint32_t)saved, 0x11);
    at = put_general(at, OP_MOV_LOAD | QUADWORD, RBP, direct(arguments[3]));
    if (arguments[1] != RSI) at = put_general(at, OP_MOV_LOAD | QUADWORD, RSI, direct(arguments[1]));
    at = put_general(at, OP_MOV_LOAD, RDX, direct(arguments[2]));
    if (!resumable) return at;
    at = put_general(at, QUADWORD | 0x85, arguments[0], direct(arguments[0]));       /* test */
    return put_general(put_bytes(at, "\x74\x02", 2), 0xff, 4, direct(arguments[0])); /* jz over, jmp */
}

uint8_t *x86_leave(uint8_t *at, uint64_t used) {
    uint64_t saved = saved_registers(used);
    at = adjust_stack(transfer_vectors(put_vzeroupper(at), (uint32_t)saved, 0x10), saved, 1);
    for (unsigned physical = R15; physical >= RAX; physical--) at = push_or_pop(at, 0x58, saved, physical);
    return put8(at, 0xc3);
}
