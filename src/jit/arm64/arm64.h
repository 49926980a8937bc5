/* What the parts of the NEON target share: its own operations, and how its table describes an encoding. */
#ifndef WEFT_JIT_ARM64_ARM64_H
#define WEFT_JIT_ARM64_ARM64_H

#include "jit/machine.h"

enum {
    NEON_FMIN = OP_FIRST_OF_TARGET,
    NEON_FMAX_NUMBER,
    NEON_FURTHER_FROM_ZERO,
    NEON_NEGATE,
    NEON_SIGNED_SHIFT, /* left, or right by a negative count */
    NEON_WIDE_MULTIPLY_32,
    NEON_WIDE_MULTIPLY_32_HIGH,
    NEON_WIDE_MULTIPLY_16,
    NEON_WIDE_MULTIPLY_16_HIGH,
    NEON_WIDE_SIGNED_16,
    NEON_WIDE_SIGNED_16_HIGH,
    NEON_UNZIP_ODD_16,
    NEON_ADD_PAIRS,
    NEON_NARROW,
    NEON_WIDEN,
    NEON_TO_HALVES,
    NEON_FROM_HALVES,
    NEON_SPREAD_LANE,
    NEON_REPEAT_EVEN,
    NEON_REPEAT_ODD,
    NEON_SUM_TO_GENERAL,
    NEON_LOAD_LOW,       /* these three take the logarithm of the size as their immediate's low bits, */
    NEON_LOAD_REPLICATE, /* and the last has the lane above those */
    NEON_LOAD_LANE,
    NEON_OPERATION_COUNT,
};
enum { LANE_SHIFT = 2 };

/* x16, x17 and v31 are the encoder's own. */
enum {
    X0 = FIRST_GENERAL,
    X1,
    X2,
    X3,
    X16 = X0 + 16,
    X17,
    X19 = X0 + 19,
    POOL = X0 + 27,
    FRAME,
    X29,
    X30,
    SP,
    V31 = 31
};

/* Which operands go in Rd, Rn and Rm: R is the result. */
typedef enum {
    FORM_RAB,
    FORM_RBA,
    FORM_RA,
    FORM_LEFT, /* FORM_RA with an immediate count */
    FORM_RIGHT,
    FORM_LANE,   /* FORM_RA with a lane, of words or, if the table's immediate is 1, of pairs */
    FORM_CUSTOM, /* the encoder has code for it */
} NeonForm;

uint8_t *arm64_encode(const Target *target, uint8_t *at, const Physical *inst, const uint8_t *code);
uint8_t *arm64_enter(uint8_t *at, uint64_t used, bool resumable, const uint8_t *code);
uint8_t *arm64_leave(uint8_t *at, uint64_t used);
void arm64_link(uint8_t *end, const uint8_t *destination);

#endif
