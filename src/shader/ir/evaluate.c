/* The opcodes that are too long to evaluate in line: halves, byte shuffles, doubles and atomics. */
#include "shader/ir/evaluate.h"

#include <fenv.h>
#include <math.h>

enum { HALF_REBIAS = (127 - 15) << 23, HALF_INFINITY = 0x7c00, HALF_QUIET_NAN = 0x7e00, HALF_SMALLEST_NORMAL = 0x400 };

uint32_t ir_float_to_half(uint32_t bits) {
    uint32_t sign = bits >> 16 & 0x8000, magnitude = bits & ~IR_SIGN_BIT;
    if (magnitude > IR_INFINITY) return sign | HALF_QUIET_NAN | (magnitude >> 13 & 0x3ff);
    if (magnitude == IR_INFINITY) return sign | HALF_INFINITY;
    if (magnitude < float_to_bits(0x1p-14f)) return sign | (uint32_t)(float_from_bits(magnitude) * 0x1p24f);
    return sign | MIN((magnitude - HALF_REBIAS) >> 13, HALF_INFINITY - 1u);
}

uint32_t ir_half_to_float(uint32_t bits) {
    uint32_t sign = (bits & 0x8000) << 16, magnitude = bits & 0x7fff;
    if (magnitude > HALF_INFINITY) return sign | IR_QUIET_NAN | magnitude << 13;
    if (magnitude == HALF_INFINITY) return sign | IR_INFINITY;
    if (magnitude < HALF_SMALLEST_NORMAL) return sign | float_to_bits((float)magnitude * 0x1p-24f);
    return sign | ((magnitude << 13) + HALF_REBIAS);
}

uint32_t ir_shuffle_bytes(uint32_t word, uint32_t pattern) {
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t source = pattern >> shift;
        if (!(source & 0x80)) result |= (word >> 8 * (source & 3) & 0xff) << shift;
    }
    return result;
}

static double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint64_t double_result(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT64_C(0x7ff8) << 48 : bits;
}

/* Not in line, so that the compiler keeps the arithmetic between the changes of mode. */
static __attribute__((noinline)) uint64_t evaluate_double(IrOp op, uint64_t x_bits, uint64_t y_bits, uint64_t z_bits) {
    double x = double_from_bits(x_bits), y = double_from_bits(y_bits);
    switch (op) {
    case IR_DTOF: return isnan(x) ? IR_QUIET_NAN : ir_flush(float_to_bits((float)x));
    case IR_DTOI: return isnan(x) ? 0 : (uint32_t)(int32_t)CLAMP(x, INT32_MIN, INT32_MAX);
    case IR_DTOU: return isnan(x) ? 0 : (uint32_t)CLAMP(x, 0, UINT32_MAX);
    case IR_FTOD: return double_result(float_from_bits(ir_flush((uint32_t)x_bits)));
    case IR_ITOD: return double_result((int32_t)x_bits);
    case IR_UTOD: return double_result((uint32_t)x_bits);
    case IR_DADD: return double_result(x + y);
    case IR_DMUL: return double_result(x * y);
    case IR_DDIV: return double_result(x / y);
    case IR_DMIN: return double_result(x < y || isnan(y) ? x : y);
    case IR_DMAX: return double_result(x >= y || isnan(y) ? x : y);
    case IR_DEQ: return x == y;
    case IR_DNE: return x != y;
    case IR_DLT: return x < y;
    case IR_DGE: return x >= y;
    default: return double_result(fma(x, y, double_from_bits(z_bits)));
    }
}

void ir_evaluate_doubles(IrOp op, uint64_t *results, const uint64_t *x, const uint64_t *y, const uint64_t *z,
                         unsigned count) {
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV); /* doubles keep their denormals */
    for (unsigned i = 0; i < count; i++) results[i] = evaluate_double(op, x[i], y[i], z[i]);
    fesetenv(&mode);
}

uint32_t ir_evaluate_atomic(IrAtomic operation, void *address, uint32_t value, uint32_t comparand) {
    uint32_t *word = address;
    if (operation == IR_ATOMIC_ADD) return __atomic_fetch_add(word, value, __ATOMIC_SEQ_CST);
    uint32_t old = __atomic_load_n(word, __ATOMIC_SEQ_CST), next;
    do {
        next = ir_atomic_result(operation, old, value, comparand);
    } while (next != old && !__atomic_compare_exchange_n(word, &old, next, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    return old;
}
