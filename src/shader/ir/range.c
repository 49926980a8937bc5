/* Bounds on a value, from a look at the few instructions behind it. They hold in every lane, active or not, and
 * whether or not multiplies are later fused into adds. */
#include "shader/ir/building.h"

enum { DEPTH = 5, MAY_BE_NAN = INT32_MAX, EXPONENT_UNIT = 1 << 23 };

static uint32_t fill_low_bits(uint32_t bound) { return bound ? UINT32_MAX >> __builtin_clz(bound) : 0; }
static uint32_t unless_wrapped(uint64_t bound) { return (uint32_t)MIN(bound, UINT32_MAX); }

static uint32_t upper_bound(const IrBuilder *b, IrValue value, unsigned depth) {
    const IrInst *inst = &b->code[value];
    switch (inst->op) {
    case IR_CONST: return (uint32_t)inst->imm;
    case IR_LANE_IN_GROUP: return (uint32_t)inst->imm - 1;
    case IR_FTOH: return UINT16_MAX;
    case IR_COUNT_BITS: return 32;
    case IR_BYTE_SHUFFLE: return ir_shuffle_bytes(UINT32_MAX, (uint32_t)inst->imm);
    case IR_COMPONENT: {
        const IrInst *load = &b->code[inst->args[0]];
        return load->op == IR_LOAD && load->memory.size < 4 ? (1u << 8 * load->memory.size) - 1 : UINT32_MAX;
    }
    case IR_SELECT:
    case IR_IADD:
    case IR_IMUL:
    case IR_IMIN ... IR_USHR: break;
    default: return UINT32_MAX;
    }
    if (!depth--) return UINT32_MAX;
    const IrValue *args = inst->args + (inst->op == IR_SELECT);
    uint32_t x = upper_bound(b, args[0], depth), y = upper_bound(b, args[1], depth);
    switch (inst->op) {
    case IR_IADD: return unless_wrapped((uint64_t)x + y);
    case IR_IMUL: return unless_wrapped((uint64_t)x * y);
    case IR_UMIN:
    case IR_IAND: return MIN(x, y);
    case IR_IMIN: return (x | y) <= INT32_MAX ? MIN(x, y) : MAX(x, y);
    case IR_IMAX: return MIN(x, y) <= INT32_MAX ? MIN(MAX(x, y), (uint32_t)INT32_MAX) : MAX(x, y);
    case IR_IOR:
    case IR_IXOR: return fill_low_bits(x | y);
    case IR_SHL: return unless_wrapped((uint64_t)x << MIN(y, 31u));
    case IR_USHR: return b->code[args[1]].op == IR_CONST ? x >> (y & 31) : x;
    default: return MAX(x, y);
    }
}

uint32_t ir_upper_bound(const IrBuilder *b, IrValue value) { return upper_bound(b, value, DEPTH); }

/* The next two bound what rounding to nearest gives. They work on bits, so no floating-point mode matters. */
static uint32_t converted_bound(uint32_t integer) {
    if (!integer) return 0;
    unsigned zeros = (unsigned)__builtin_clz(integer);
    return (157 - zeros) * EXPONENT_UNIT + divide_up(integer << zeros, 256);
}

static uint32_t product_bound(uint32_t x, uint32_t y) {
    if (x >= IR_INFINITY || y >= IR_INFINITY) return MAY_BE_NAN;
    uint64_t product = (uint64_t)(x % EXPONENT_UNIT + EXPONENT_UNIT) * (y % EXPONENT_UNIT + EXPONENT_UNIT);
    unsigned carry = (unsigned)(product >> 47);
    int64_t exponent = (int64_t)(x / EXPONENT_UNIT + y / EXPONENT_UNIT + carry) - 128;
    int64_t bits = exponent * EXPONENT_UNIT + (int64_t)(((product >> (22 + carry)) + 1) >> 1);
    return (uint32_t)CLAMP(bits, EXPONENT_UNIT, (int64_t)IR_INFINITY);
}

static IrFloatRange sum_range(IrFloatRange x, IrFloatRange y, bool subtracts) {
    uint32_t larger = MAX(x.magnitude, y.magnitude);
    return (IrFloatRange){larger >= IR_INFINITY ? MAY_BE_NAN : MIN(larger + 2 * EXPONENT_UNIT, IR_INFINITY),
                          x.negative || y.negative || subtracts};
}

static IrFloatRange either(IrFloatRange x, IrFloatRange y) {
    return (IrFloatRange){MAX(x.magnitude, y.magnitude), x.negative || y.negative};
}

static IrFloatRange extreme_range(IrOp op, IrFloatRange x, IrFloatRange y) {
    /* Only the second operand of LESSER and GREATER hands on its NaN; FMIN and FMAX need two. */
    bool x_is_number = x.magnitude <= IR_INFINITY, y_is_number = y.magnitude <= IR_INFINITY;
    IrFloatRange range = either(x, y);
    if (!y_is_number && !(x_is_number && (op == IR_FMIN || op == IR_FMAX))) return range;
    range.magnitude = MIN(range.magnitude, IR_INFINITY);
    if ((op == IR_FMIN || op == IR_LESSER) && !range.negative) range.magnitude = MIN(x.magnitude, y.magnitude);
    if (op == IR_GREATER && !y.negative) range.negative = false;
    return range;
}

static IrFloatRange float_range(const IrBuilder *b, IrValue value, unsigned depth) {
    const IrFloatRange unknown = {MAY_BE_NAN, true};
    const IrInst *inst = &b->code[value];
    uint32_t bits = (uint32_t)inst->imm;
    switch (inst->op) {
    case IR_CONST: return ir_flush(bits) == bits ? (IrFloatRange){bits & ~IR_SIGN_BIT, bits >> 31} : unknown;
    case IR_FSAT: return (IrFloatRange){IR_ONE, false};
    case IR_ITOF:
    case IR_UTOF:
        bits = ir_upper_bound(b, inst->args[0]);
        return (IrFloatRange){converted_bound(bits), inst->op == IR_ITOF && bits > INT32_MAX};
    case IR_FNEG:
    case IR_FABS:
    case IR_FSQRT ... IR_ROUND:
    case IR_FADD ... IR_FMUL:
    case IR_FMIN ... IR_GREATER:
    case IR_FMA:
    case IR_SELECT: break;
    default: return unknown;
    }
    if (!depth--) return unknown;
    const IrValue *args = inst->args + (inst->op == IR_SELECT);
    IrFloatRange x = float_range(b, args[0], depth);
    if (x.magnitude > IR_INFINITY && (inst->op < IR_FMIN || inst->op > IR_GREATER)) return unknown;
    IrFloatRange y = args[1] ? float_range(b, args[1], depth) : x;
    IrFloatRange product = {product_bound(x.magnitude, y.magnitude), x.negative || y.negative};
    switch (inst->op) {
    case IR_FNEG:
    case IR_FABS: return (IrFloatRange){x.magnitude, inst->op == IR_FNEG};
    case IR_FSQRT: return x.negative ? unknown : (IrFloatRange){MAX(x.magnitude, IR_ONE), false};
    case IR_FLOOR ... IR_ROUND:
        return (IrFloatRange){CLAMP((uint32_t)align_up(x.magnitude, EXPONENT_UNIT), IR_ONE, IR_INFINITY), x.negative};
    case IR_FADD:
    case IR_FSUB: return sum_range(x, y, inst->op == IR_FSUB);
    case IR_FMUL: return product;
    case IR_FMA: return sum_range(product, float_range(b, args[2], depth), false);
    case IR_SELECT: return either(x, y);
    default: return extreme_range(inst->op, x, y);
    }
}

IrFloatRange ir_float_range(const IrBuilder *b, IrValue value) { return float_range(b, value, DEPTH); }
