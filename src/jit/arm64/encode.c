/* Encodes AArch64 instructions, and a routine's entry and exit. */
#include "jit/arm64/arm64.h"

#define ADD 0x8b000000u
#define ADD_IMMEDIATE 0x91000000u
#define SUBTRACT 0xcb000000u
#define SUBTRACT_IMMEDIATE 0xd1000000u
#define MOVE_GENERAL 0xaa0003e0u /* takes its source in Rm */
#define MOVE_WORD 0x2a0003e0u
#define MOVE_VECTOR 0x4ea01c00u /* in both Rn and Rm */
#define ADDRESS_HERE 0x10000000u
#define BRANCH 0x14000000u
#define BRANCH_IF 0x54000000u
#define BRANCH_IF_ZERO 0xb4000000u
#define BRANCH_IF_NOT_ZERO 0xb5000000u
#define NO_OPERATION 0xd503201fu

/* Loads and stores in their form with a scaled offset, by the logarithm of the size. */
static const uint32_t vector_stores[] = {0x3d000000, 0x7d000000, 0xbd000000, 0xfd000000, 0x3d800000};
static const uint32_t general_stores[] = {0x39000000, 0x79000000, 0xb9000000, 0xf9000000};
enum { LOADS = 1 << 22, SCALED = 1 << 24, IMMEDIATE_LIMIT = 1 << 12 };

static const uint64_t preserved = 0xff00 | 0x3ffull << X19 | 1ull << X30;

static uint8_t *put(uint8_t *at, uint32_t opcode, unsigned d, unsigned n, unsigned m) {
    opcode |= (d & 31) | (n & 31) << 5 | (m & 31) << 16;
    memcpy(at, &opcode, sizeof opcode);
    return at + sizeof opcode;
}

static uint8_t *put_constant(uint8_t *at, unsigned reg, uint32_t value) {
    at = put(at, 0xd2800000 | (value & 0xffff) << 5, reg, 0, 0);                   /* movz */
    return value >> 16 ? put(at, 0xf2a00000 | (value >> 16) << 5, reg, 0, 0) : at; /* movk */
}

static unsigned base_of(const Physical *inst) {
    return inst->regs[SLOT_BASE] == IN_POOL ? POOL : inst->regs[SLOT_BASE];
}

/* Displacements are never negative. */
static uint8_t *put_address(uint8_t *at, unsigned result, const Physical *inst) {
    unsigned base = base_of(inst), index = inst->regs[SLOT_INDEX];
    uint32_t displacement = (uint32_t)inst->displacement;
    if (index != NO_REGISTER) {
        at = put(at, ADD, result, base, index);
        if (!displacement) return at;
        base = result;
    }
    if (displacement < IMMEDIATE_LIMIT) return put(at, ADD_IMMEDIATE | displacement << 10, result, base, 0);
    return put(put_constant(at, X17, displacement), ADD, result, base, X17);
}

static uint8_t *put_access(uint8_t *at, uint32_t loads, unsigned shift, unsigned reg, const Physical *inst) {
    uint32_t opcode = (reg < FIRST_GENERAL ? vector_stores : general_stores)[shift] | loads;
    uint32_t displacement = (uint32_t)inst->displacement, unscaled = opcode & ~(uint32_t)SCALED;
    unsigned base = base_of(inst), index = inst->regs[SLOT_INDEX];
    if (index == NO_REGISTER || displacement) {
        if (index != NO_REGISTER) at = put(at, ADD, X16, base, index), base = X16;
        if (displacement % (1u << shift) == 0 && displacement >> shift < IMMEDIATE_LIMIT)
            return put(at, opcode | displacement >> shift << 10, reg, base, 0);
        if (displacement < 256) return put(at, unscaled | displacement << 12, reg, base, 0);
        at = put_constant(at, index = X17, displacement);
    }
    return put(at, unscaled | 0x206800, reg, base, index);
}

/* For the instructions whose address is one register. */
static uint8_t *put_through_base(uint8_t *at, uint32_t opcode, unsigned reg, const Physical *inst) {
    if (inst->regs[SLOT_INDEX] == NO_REGISTER && !inst->displacement) return put(at, opcode, reg, base_of(inst), 0);
    return put(put_address(at, X16, inst), opcode, reg, X16, 0);
}

static uint8_t *put_replicate(uint8_t *at, unsigned shift, const Physical *inst) {
    return put_through_base(at, 0x4d40c000 | shift << 10, inst->regs[SLOT_RESULT], inst);
}

static uint8_t *put_lane_access(uint8_t *at, uint32_t loads, unsigned shift, unsigned lane, const Physical *inst) {
    uint32_t place = 4 * lane | (shift == 3);
    uint32_t opcode = 0x0d000000 | loads | MIN(shift, 2) << 14 | (place & 8) << 27 | (place & 7) << 10;
    return put_through_base(at, opcode, inst->regs[SLOT_A], inst);
}

static uint8_t *put_memory(uint8_t *at, const Physical *inst) {
    unsigned result = inst->regs[SLOT_RESULT], a = inst->regs[SLOT_A], shift = inst->immediate % (1 << LANE_SHIFT);
    switch (inst->op) {
    case OP_LOAD: return put_access(at, LOADS, result < FIRST_GENERAL ? 4 : 3, result, inst);
    case OP_LOAD_WORD:
        return result < FIRST_GENERAL ? put_replicate(at, 2, inst) : put_access(at, LOADS, 2, result, inst);
    case OP_LOAD_NARROW: return put_access(at, LOADS, inst->immediate - 1u, result, inst);
    case NEON_LOAD_LOW: return put_access(at, LOADS, shift, result, inst);
    case NEON_LOAD_REPLICATE: return put_replicate(at, shift, inst);
    case NEON_LOAD_LANE: return put_lane_access(at, LOADS, shift, inst->immediate >> LANE_SHIFT, inst);
    case OP_STORE:
    case OP_STORE_BLOCK: return put_access(at, 0, a < FIRST_GENERAL ? 4 : 3, a, inst);
    default:
        shift = inst->op - (unsigned)OP_STORE_1;
        return inst->immediate ? put_lane_access(at, 0, shift, inst->immediate, inst)
                               : put_access(at, 0, shift, a, inst);
    }
}

/* There is an instruction for each operand that may be overwritten: bsl, bif and bit. */
static uint8_t *put_select(uint8_t *at, const uint8_t *regs) {
    unsigned result = regs[SLOT_RESULT], a = regs[SLOT_A], b = regs[SLOT_B], condition = regs[SLOT_C];
    if (result == condition) return put(at, 0x6e601c00, result, a, b);
    return result == a ? put(at, 0x6ee01c00, result, b, condition) : put(at, 0x6ea01c00, result, a, condition);
}

/* A conditional branch reaches 1 MiB. The word after it is room for arm64_link to go further. */
static uint8_t *put_branch(uint8_t *at, uint32_t opcode) {
    return put(put(at, opcode, 0, 0, 0), NO_OPERATION, 0, 0, 0);
}

static uint8_t *put_custom(uint8_t *at, const Physical *inst) {
    enum { NOT_BELOW = 2 };
    unsigned result = inst->regs[SLOT_RESULT], a = inst->regs[SLOT_A];
    switch (inst->op) {
    case OP_MOVE:
        return result < FIRST_GENERAL ? put(at, MOVE_VECTOR, result, a, a) : put(at, MOVE_GENERAL, result, 0, a);
    case IR_SELECT: return put_select(at, inst->regs);
    case NEON_SUM_TO_GENERAL: return put(put(at, 0x4eb1b800, V31, a, 0), 0x1e260000, result, V31, 0); /* addv, fmov */
    case OP_ADDRESS: return put_address(at, result, inst);
    case OP_ADDRESS_IF:
        at = put(put_address(at, result, inst), 0x7200001f, 0, a, 32u - inst->immediate); /* tst */
        return put(at, 0x9a801000, result, result, FRAME);                                /* csel ne */
    case OP_SCALE:
        at = put(put_constant(at, X17, (uint32_t)inst->displacement), 0x9b007c00, result, a, X17); /* mul */
        return inst->immediate ? put(at, 0xd340fc00, result, result, inst->immediate) : at;        /* lsr */
    case OP_FENCE: return put(at, 0xd5033bbf, 0, 0, 0);                                            /* dmb ish */
    case OP_FINISH: return put_constant(at, X0, 0);
    case OP_CALL: return put(put_address(put(at, MOVE_GENERAL, X16, 0, a), X0, inst), 0xd63f0000, 0, X16, 0); /* blr */
    case OP_SUSPEND: return put(put(at, ADDRESS_HERE, X0, 2, 0), BRANCH, 0, 0, 0); /* two words on */
    case OP_JUMP: return put(at, BRANCH, 0, 0, 0);
    case OP_JUMP_UNLESS_BELOW:
        return put_branch(put(at, 0xeb00001f, 0, a, inst->regs[SLOT_B]), BRANCH_IF | NOT_BELOW); /* cmp */
    case OP_JUMP_IF_NONE:
    case OP_JUMP_IF_ANY:
        at = put(put(at, 0x6ea0a400, V31, a, a), 0x9e660000, X16, V31, 0); /* umaxp, fmov */
        return put_branch(at, (inst->op == OP_JUMP_IF_NONE ? BRANCH_IF_ZERO : BRANCH_IF_NOT_ZERO) | (X16 & 31));
    default: return put_memory(at, inst);
    }
}

uint8_t *arm64_encode(const Target *target, uint8_t *at, const Physical *inst, const uint8_t *code) {
    (void)code;
    const Operation *row = &target->operations[inst->op];
    unsigned result = inst->regs[SLOT_RESULT], a = inst->regs[SLOT_A], b = inst->regs[SLOT_B];
    switch (row->form) {
    case FORM_RAB: return put(at, row->opcode, result, a, b);
    case FORM_RBA: return put(at, row->opcode, result, b, a);
    case FORM_RA: return put(at, row->opcode, result, a, 0);
    case FORM_LEFT: return put(at, row->opcode | (32u + inst->immediate) << 16, result, a, 0);
    case FORM_RIGHT: return put(at, row->opcode | (64u - inst->immediate) << 16, result, a, 0);
    case FORM_LANE: return put(at, row->opcode | (uint32_t)inst->immediate << (19 + row->immediate), result, a, 0);
    default: return put_custom(at, inst);
    }
}

void arm64_link(uint8_t *end, const uint8_t *destination) {
    uint32_t words[2];
    memcpy(words, end - sizeof words, sizeof words);
    int32_t distance = (int32_t)((destination - end) / 4);
    if (words[1] == NO_OPERATION && distance + 2 < 1 << 18 && distance + 2 >= -(1 << 18)) {
        words[0] |= ((uint32_t)(distance + 2) & 0x7ffff) << 5;
    } else {
        /* The opposite condition steps over a branch that reaches further. */
        uint32_t opposite = words[0] >> 24 == BRANCH_IF >> 24 ? 1 : BRANCH_IF_ZERO ^ BRANCH_IF_NOT_ZERO;
        if (words[1] == NO_OPERATION) words[0] = (words[0] ^ opposite) | 2 << 5;
        words[1] = BRANCH | ((uint32_t)(distance + 1) & 0x3ffffff);
    }
    memcpy(end - sizeof words, words, sizeof words);
}

static uint64_t saved_registers(uint64_t used) {
    return (used | 1ull << POOL | 1ull << FRAME | 1ull << X30) & preserved;
}

static uint8_t *adjust_stack(uint8_t *at, uint32_t opcode, uint64_t saved) {
    return put(at, opcode | (uint32_t)align_up(8 * (size_t)__builtin_popcountll(saved), 16) << 10, SP, SP, 0);
}

/* Only the low half of a vector register is the caller's. */
static uint8_t *transfer_saved(uint8_t *at, uint32_t loads, uint64_t saved) {
    Physical slot = {.regs = {[SLOT_BASE] = SP, [SLOT_INDEX] = NO_REGISTER}};
    for (; saved; saved &= saved - 1, slot.displacement += 8)
        at = put_access(at, loads, 3, (unsigned)__builtin_ctzll(saved), &slot);
    return at;
}

uint8_t *arm64_enter(uint8_t *at, uint64_t used, bool resumable, const uint8_t *code) {
    uint64_t saved = saved_registers(used);
    at = transfer_saved(adjust_stack(at, SUBTRACT_IMMEDIATE, saved), 0, saved);
    at = put(put(at, MOVE_GENERAL, FRAME, 0, X3), MOVE_WORD, X2, 0, X2);
    uint32_t distance = (uint32_t)(at - code);
    at = put(put_constant(put(at, ADDRESS_HERE, POOL, 0, 0), X17, distance), SUBTRACT, POOL, POOL, X17);
    return resumable ? put(put(at, BRANCH_IF_ZERO, X0, 2, 0), 0xd61f0000, 0, X0, 0) : at; /* br */
}

uint8_t *arm64_leave(uint8_t *at, uint64_t used) {
    uint64_t saved = saved_registers(used);
    return put(adjust_stack(transfer_saved(at, LOADS, saved), ADD_IMMEDIATE, saved), 0xd65f0000, 0, X30, 0); /* ret */
}
