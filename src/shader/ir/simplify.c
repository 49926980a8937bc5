/* Algebraic rules, applied as each instruction is built. They are exact, but for what Direct3D allows in code that is
 * not precise: dropping an operation that could only flush a denormal or change the sign of a zero, and dividing by a
 * constant through its reciprocal. No rule makes a kernel-only opcode out of one that is not. */
#include "shader/ir/building.h"

/* What ir_simplify gives for an effect that does nothing. */
enum { DROPPED = 1 };

/* An instruction with copies of its first operands, since building may move the code. */
typedef struct {
    IrOp op;
    uint8_t flags;
    IrValue x, y, z;
    IrInst left, right;
    bool constant; /* y is a constant, whose bits are k */
    uint32_t k;
} Match;

static bool is_power_of_two(uint32_t k) { return k && !(k & (k - 1)); }

static IrValue rebuild(IrBuilder *b, const Match *m, IrOp op, IrValue x, IrValue y) {
    return ir_emit(b, (IrInst){.op = (uint8_t)op, .flags = m->flags, .args = {x, y}});
}

static bool chooses_constants(const IrBuilder *b, const IrInst *inst) {
    return inst->op == IR_SELECT && b->code[inst->args[1]].op == IR_CONST && b->code[inst->args[2]].op == IR_CONST;
}

/* DXBC's truth values are all ones or zero. Gives the bool that such a word stands for, or 0. */
static IrValue mask_condition(IrBuilder *b, const IrInst *inst) {
    if (inst->op != IR_SELECT) return 0;
    if (ir_equals(b->code, inst->args[1], UINT32_MAX) && ir_equals(b->code, inst->args[2], 0)) return inst->args[0];
    if (ir_equals(b->code, inst->args[1], 0) && ir_equals(b->code, inst->args[2], UINT32_MAX))
        return ir_not(b, inst->args[0]);
    return 0;
}

static IrValue simplify_float_unary(IrBuilder *b, const Match *m) {
    IrOp inner = m->left.op;
    switch (m->op) {
    case IR_FNEG: return inner == IR_FNEG ? m->left.args[0] : 0;
    case IR_FABS: return inner == IR_FNEG || inner == IR_FABS ? ir_fabs(b, m->left.args[0]) : 0;
    case IR_FSAT: {
        IrFloatRange range = ir_float_range(b, m->x);
        return range.magnitude <= IR_ONE && !range.negative ? m->x : 0;
    }
    default: return (inner >= IR_FLOOR && inner <= IR_ROUND) || inner == IR_ITOF || inner == IR_UTOF ? m->x : 0;
    }
}

static IrValue simplify_float_sum(IrBuilder *b, const Match *m) {
    if (m->constant && !(m->k << 1) && !m->flags) return m->x;
    if (m->right.op == IR_FNEG || (m->constant && m->op == IR_FSUB))
        return rebuild(b, m, m->op == IR_FADD ? IR_FSUB : IR_FADD, m->x, ir_fneg(b, m->y));
    if (m->left.op == IR_FNEG && m->op == IR_FADD) return rebuild(b, m, IR_FSUB, m->y, m->left.args[0]);
    return 0;
}

static IrValue simplify_float_product(IrBuilder *b, const Match *m) {
    uint32_t magnitude = m->k & ~IR_SIGN_BIT;
    if (m->left.op == IR_FNEG && (m->constant || m->right.op == IR_FNEG))
        return rebuild(b, m, m->op, m->left.args[0], ir_fneg(b, m->y));
    if (!m->constant || m->flags) return 0;
    if (magnitude == IR_ONE) return m->k == IR_ONE ? m->x : ir_fneg(b, m->x);
    if (m->op == IR_FDIV && magnitude >= float_to_bits(0x1p-125f) && magnitude <= float_to_bits(0x1p125f))
        return ir_fmul(b, m->x, ir_fdiv(b, ir_float(b, 1), m->y));
    return 0;
}

/* What is left of an FMA is precise, since it must not fuse with its neighbours where the FMA would not have. */
static IrValue simplify_fma(IrBuilder *b, const Match *m) {
    if (m->constant && m->k == IR_ONE)
        return ir_emit(b, (IrInst){.op = IR_FADD, .flags = IR_PRECISE, .args = {m->x, m->z}});
    if (!m->flags && ir_equals(b->code, m->z, 0))
        return ir_emit(b, (IrInst){.op = IR_FMUL, .flags = IR_PRECISE, .args = {m->x, m->y}});
    if (m->left.op != IR_FNEG || !(m->constant || m->right.op == IR_FNEG)) return 0;
    return ir_emit(b, (IrInst){.op = IR_FMA, .flags = m->flags, .args = {m->left.args[0], ir_fneg(b, m->y), m->z}});
}

/* Granlund and Montgomery's multiplication by a reciprocal that is rounded up. */
static IrValue divide_by_constant(IrBuilder *b, IrValue x, uint32_t divisor) {
    if (!divisor) return ir_word(b, UINT32_MAX);
    unsigned shift = 31 - (unsigned)__builtin_clz(divisor);
    if (is_power_of_two(divisor)) return ir_with(b, IR_USHR, x, shift);
    uint64_t scale = UINT64_C(1) << (32 + shift), factor = scale / divisor + 1;
    if (factor * divisor - scale <= 1u << shift)
        return ir_with(b, IR_USHR, ir_with(b, IR_UMUL_HIGH, x, (uint32_t)factor), shift);
    /* The factor needs 33 bits: its top one is added back without overflowing. */
    factor = 2 * (scale / divisor) + 2 * (scale % divisor) / divisor + 1;
    IrValue high = ir_with(b, IR_UMUL_HIGH, x, (uint32_t)factor);
    return ir_with(b, IR_USHR, ir_iadd(b, ir_with(b, IR_USHR, ir_isub(b, x, high), 1), high), shift);
}

static IrValue simplify_shift(IrBuilder *b, const Match *m) {
    uint32_t inner;
    if (m->k > 31) return ir_with(b, m->op, m->x, m->k & 31);
    if (!m->k) return m->x;
    if (m->left.op == m->op && ir_is_constant(b, m->left.args[1], &inner) && inner + m->k < 32)
        return ir_with(b, m->op, m->left.args[0], inner + m->k);
    return 0;
}

static IrValue simplify_by_bound(IrBuilder *b, const Match *m) {
    uint32_t bound = ir_upper_bound(b, m->x), k = m->k;
    switch (m->op) {
    case IR_IAND: return bound <= (k & ~(k + 1)) ? m->x : 0; /* the mask's low run of ones covers the value */
    case IR_IMIN: return bound <= k && k <= INT32_MAX ? m->x : 0;
    case IR_IMAX: return bound <= INT32_MAX && (int32_t)k <= 0 ? m->x : 0;
    case IR_UMIN: return bound <= k ? m->x : 0;
    default: return bound < k || !k ? ir_bool(b, (m->op == IR_ULT) == (k != 0)) : 0;
    }
}

static IrValue simplify_with_constant(IrBuilder *b, const Match *m) {
    uint32_t k = m->k;
    bool associates = m->op == IR_IADD || m->op == IR_IMUL || (m->op >= IR_IMIN && m->op <= IR_IXOR);
    if (associates && m->left.op == m->op && ir_is_constant(b, m->left.args[1], NULL))
        return ir_binary(b, m->op, m->left.args[0], ir_binary(b, m->op, m->left.args[1], m->y));
    switch (m->op) {
    case IR_ISUB: return ir_with(b, IR_IADD, m->x, -k);
    case IR_IMUL: return !k ? m->y : is_power_of_two(k) ? ir_with(b, IR_SHL, m->x, (uint32_t)__builtin_ctz(k)) : 0;
    case IR_UDIV: return divide_by_constant(b, m->x, k);
    case IR_UREM: return is_power_of_two(k) ? ir_with(b, IR_IAND, m->x, k - 1) : 0;
    case IR_IOR: return k == UINT32_MAX ? m->y : !k ? m->x : 0;
    case IR_IADD:
    case IR_IXOR:
    case IR_UMAX:
    case IR_ADD16:
    case IR_SUB16:
    case IR_POINTER_ADD: return k ? 0 : m->x;
    case IR_MUL16 ... IR_DOT16: return k ? 0 : m->y;
    case IR_SHL ... IR_ISHR: return simplify_shift(b, m);
    case IR_IAND:
    case IR_UMIN: return k ? simplify_by_bound(b, m) : m->y;
    case IR_IMIN:
    case IR_IMAX:
    case IR_ULT:
    case IR_UGE: return simplify_by_bound(b, m);
    case IR_AND: return k ? m->x : m->y;
    case IR_OR: return k ? m->y : m->x;
    case IR_XOR: return k ? ir_not(b, m->x) : m->x;
    default: return 0;
    }
}

static IrValue simplify_with_itself(IrBuilder *b, const Match *m) {
    switch (m->op) {
    case IR_IMIN ... IR_IOR:
    case IR_AND:
    case IR_OR: return m->x;
    case IR_ISUB:
    case IR_IXOR:
    case IR_SUB16: return ir_word(b, 0);
    case IR_IEQ ... IR_UGE:
    case IR_XOR: return ir_bool(b, ir_evaluate(m->op, 0, 0, 0));
    default: return 0;
    }
}

static IrValue simplify_masks(IrBuilder *b, const Match *m) {
    IrValue left = mask_condition(b, &m->left), right = mask_condition(b, &m->right);
    if (left && right) {
        IrValue condition = ir_binary(b, (IrOp)(m->op - IR_IAND + IR_AND), left, right);
        return ir_select(b, condition, ir_word(b, UINT32_MAX), ir_word(b, 0));
    }
    if ((!left && !right) || m->op != IR_IAND) return 0;
    return ir_select(b, left ? left : right, left ? m->y : m->x, ir_word(b, 0));
}

static IrValue simplify_integer(IrBuilder *b, const Match *m) {
    if (m->constant) return simplify_with_constant(b, m);
    if (m->x == m->y) return simplify_with_itself(b, m);
    if (m->op >= IR_IAND && m->op <= IR_IXOR) return simplify_masks(b, m);
    if (m->op == IR_IADD && m->right.op == IR_INEG) return ir_isub(b, m->x, m->right.args[0]);
    if (m->op == IR_IADD && m->left.op == IR_INEG) return ir_isub(b, m->y, m->left.args[0]);
    bool opposite =
        (m->left.op == IR_NOT && m->left.args[0] == m->y) || (m->right.op == IR_NOT && m->right.args[0] == m->x);
    return opposite ? ir_bool(b, m->op != IR_AND) : 0;
}

static IrValue simplify_select(IrBuilder *b, const Match *m) {
    IrValue condition = m->x, yes = m->y, no = m->z;
    IrInst other = b->code[no];
    if (m->left.op == IR_CONST) return m->left.imm ? yes : no;
    if (yes == no) return yes;
    if (m->left.op == IR_NOT) return ir_select(b, m->left.args[0], no, yes);
    if (m->right.op == IR_SELECT && m->right.args[0] == condition) return ir_select(b, condition, m->right.args[1], no);
    if (other.op == IR_SELECT && other.args[0] == condition) return ir_select(b, condition, yes, other.args[2]);
    if (other.type != IR_TYPE_BOOL) return 0;
    if (m->constant) return m->k ? ir_or(b, condition, no) : ir_and(b, ir_not(b, condition), no);
    if (other.op == IR_CONST) return other.imm ? ir_or(b, ir_not(b, condition), yes) : ir_and(b, condition, yes);
    return 0;
}

/* A comparison stays under its NOT, so that selects and branches on the two senses see the one condition. */
static IrValue simplify_not(const Match *m) { return m->left.op == IR_NOT ? m->left.args[0] : 0; }

static IrValue simplify_arithmetic(IrBuilder *b, const IrInst *inst) {
    Match m = {inst->op,
               inst->flags,
               inst->args[0],
               inst->args[1],
               inst->args[2],
               b->code[inst->args[0]],
               b->code[inst->args[1]],
               false,
               0};
    m.constant = ir_is_constant(b, m.y, &m.k);
    bool per_lane = !ir_is_double_op(m.op) && (m.op < IR_DDX_COARSE || m.op > IR_DDY_FINE);
    if (chooses_constants(b, &m.left) && (!m.y || m.constant) && !m.z && per_lane) {
        /* Not for a float product, which must stay free to fuse whether or not its operand is known. */
        if (m.op != IR_FMUL && m.op != IR_FDIV)
            return ir_select(b, m.left.args[0], rebuild(b, &m, m.op, m.left.args[1], m.y),
                             rebuild(b, &m, m.op, m.left.args[2], m.y));
    }
    switch (m.op) {
    case IR_FNEG ... IR_FSAT:
    case IR_FLOOR ... IR_ROUND: return simplify_float_unary(b, &m);
    case IR_INEG:
    case IR_INOT: return m.left.op == m.op ? m.left.args[0] : 0;
    case IR_NOT: return simplify_not(&m);
    case IR_FADD:
    case IR_FSUB: return simplify_float_sum(b, &m);
    case IR_FMUL:
    case IR_FDIV: return simplify_float_product(b, &m);
    case IR_FMA: return simplify_fma(b, &m);
    case IR_IADD ... IR_POINTER_ADD: return simplify_integer(b, &m);
    case IR_SELECT: return simplify_select(b, &m);
    default: return 0;
    }
}

/* Constants go second. Other operands go by age, so that equal values meet; but not those of a float add, whose order
 * says which product ir_expand fuses. */
static void order_operands(const IrBuilder *b, IrInst *inst) {
    IrValue x = inst->args[0], y = inst->args[1];
    if (b->code[y].op == IR_CONST) return;
    if (b->code[x].op == IR_CONST || (x > y && inst->op != IR_FADD)) {
        inst->args[0] = y;
        inst->args[1] = x;
    }
}

/* Folds a constant operand into the address. A store's condition is dropped where it always holds. */
static IrValue simplify_access(const IrBuilder *b, IrInst *inst) {
    uint32_t offset;
    if (ir_is_constant(b, inst->args[1], &offset) && (uint64_t)offset + inst->memory.offset <= INT32_MAX) {
        inst->memory.offset += offset;
        inst->args[1] = 0;
    }
    if (ir_equals(b->code, inst->args[3], true)) inst->args[3] = 0;
    return ir_equals(b->code, inst->args[3], false) ? DROPPED : 0;
}

static bool is_out_of_bounds(const IrBuilder *b, const IrInst *inst) {
    uint32_t index;
    return ir_is_constant(b, inst->args[1], &index) && index >= b->code[inst->args[0]].imm;
}

IrValue ir_simplify(IrBuilder *b, IrInst *inst) {
    if (ir_ops[inst->op].traits & IR_COMMUTES) order_operands(b, inst);
    if (inst->op >= IR_FNEG) return simplify_arithmetic(b, inst);
    const IrInst *first = &b->code[inst->args[0]];
    switch (inst->op) {
    case IR_COMPONENT: return first->op == IR_TUPLE ? first->args[inst->imm] : 0;
    case IR_ARRAY_GET: return is_out_of_bounds(b, inst) ? ir_word(b, 0) : 0;
    case IR_ARRAY_SET: return is_out_of_bounds(b, inst) ? DROPPED : 0;
    case IR_DISCARD: return ir_equals(b->code, inst->args[0], false) ? DROPPED : 0;
    case IR_QUAD_SHUFFLE: return inst->imm == 0xe4 ? inst->args[0] : 0;
    case IR_BYTE_SHUFFLE: return inst->imm == 0x03020100 ? inst->args[0] : 0;
    case IR_LOAD:
    case IR_STORE: return simplify_access(b, inst);
    default: return 0;
    }
}
