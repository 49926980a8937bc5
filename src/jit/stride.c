/* Guesses which words grow evenly from lane to lane, as the offsets of compute shaders mostly do. Clamps and bounds
 * checks are taken not to bite, so the code that relies on a guess checks it first. */
#include "jit/analysis.h"

enum { LARGEST_STRIDE = 1 << 15 };

static int64_t guess(const Analysis *a, const IrInst *inst, const int32_t *strides, uint32_t width) {
    int64_t x = strides[inst->args[0]], y = strides[inst->args[1]], z = strides[inst->args[2]];
    const IrInst *second = &a->code[inst->args[1]];
    uint32_t constant = (uint32_t)second->imm;
    if (inst->op == IR_INVOCATION) return 1;
    if (inst->op == IR_SELECT) return y ? y : z;
    if (x == STRIDE_UNKNOWN || y == STRIDE_UNKNOWN || z == STRIDE_UNKNOWN) return STRIDE_UNKNOWN;
    switch (inst->op) {
    case IR_IADD:
    case IR_IOR: return x + y;
    case IR_ISUB: return x - y;
    case IR_IMIN:
    case IR_IMAX:
    case IR_UMIN:
    case IR_UMAX: return x ? x : y;
    case IR_GET:
    case IR_ARRAY_GET:
    case IR_LOAD:
    case IR_LANE_IN_GROUP:
    case IR_MEMORY_ATOMIC: return STRIDE_UNKNOWN;
    default: break;
    }
    if (!x && !y && !z) return 0;
    if (second->op != IR_CONST) return STRIDE_UNKNOWN;
    if (inst->op == IR_IMUL) return x * (int32_t)constant;
    if (inst->op == IR_SHL) return x * ((int64_t)1 << constant % 32);
    /* The column and the row of a thread in a group whose rows are whole vectors. */
    if (inst->op == IR_IAND && x == 1 && constant % width == width - 1) return 1;
    if ((inst->op == IR_USHR || inst->op == IR_ISHR) && x == 1 && 1u << constant % 32 >= width) return 0;
    return STRIDE_UNKNOWN;
}

const int32_t *guess_strides(const Analysis *a, uint32_t width) {
    IrValue first = 1;
    while (first < a->count && a->code[first].op != IR_INVOCATION) first++;
    if (first >= a->count) return NULL;
    int32_t *strides = ARENA_NEW(a->arena, int32_t, a->count);
    for (IrValue value = 1; value < a->count; value++) {
        int64_t stride = a->nodes[value].varies & (width - 1) ? guess(a, &a->code[value], strides, width) : 0;
        strides[value] = stride > -LARGEST_STRIDE && stride < LARGEST_STRIDE ? (int32_t)stride : STRIDE_UNKNOWN;
    }
    return strides;
}
