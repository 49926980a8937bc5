/* Moving a vector's worth of lanes between registers and memory, whatever the pattern of their addresses. */
#ifndef WEFT_JIT_LOWER_MEMORY_H
#define WEFT_JIT_LOWER_MEMORY_H

#include "jit/lower.h"

/* The addresses of one part. Each is `start`, plus its offset, plus what `memory` adds for the lane. */
typedef struct {
    Address start;
    IrMemory memory;
    unsigned varies, first_lane;
    unsigned run;   /* this many neighbouring lanes have neighbouring words; 0 if they do not */
    IrValue offset; /* the offsets are a value, or a register, or absent */
    Reg offsets;
    Scalars *scalars; /* of that register */
} Access;

Access access_of(Lowering *l, IrValue value, unsigned part);
/* `lane` counts within the part. */
Address lane_address(Lowering *l, const Access *access, unsigned lane);
/* If the offsets are probably evenly spaced: gives the access that they would make, and returns a bool that is true in
 * any lane that proves otherwise. If not, REG_NONE. */
Reg suppose_regular(Lowering *l, const Access *access, Access *regular);
/* A lane of a word, in a general register; `lane` counts within the step. */
Reg lowered_scalar(Lowering *l, IrValue value, unsigned lane);

/* The word at `skip` bytes into each lane's memory. */
Reg load_words(Lowering *l, const Access *access, unsigned skip);
/* `mask` may be absent. Private memory may be read and written back where the mask is false. */
void store_words(Lowering *l, const Access *access, const Reg *words, unsigned varies, Reg mask, bool is_private);

static inline Address address_plus(Address address, unsigned bytes) {
    address.displacement += (int32_t)bytes;
    return address;
}

#endif
