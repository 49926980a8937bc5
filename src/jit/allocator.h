/* The register allocator's state. It makes one pass backwards, to find each operand's next use, and one forwards, which
 * evicts the register that is needed latest and encodes as it goes. */
#ifndef WEFT_JIT_ALLOCATOR_H
#define WEFT_JIT_ALLOCATOR_H

#include "jit/machine.h"

enum { NEVER_USED = 0, ALWAYS_USED = INT32_MAX };

/* For each operand of an instruction, the position of the next that needs its register; ALWAYS_USED if
 * the operand is absent or pinned. */
typedef uint32_t NextUses[SLOT_COUNT];

/* Also turns instructions whose results are unused into IR_NOP, and fills in the loops. */
NextUses *find_next_uses(Machine *m);

/* A live register that is in no physical one, or in one that is not dirty, has its value at its home. */
typedef struct {
    uint64_t occupied, dirty;
    Reg holder[PHYSICAL_COUNT];
} RegisterState;

typedef struct Edge {
    struct Edge *next;
    RegisterState from;
    const RegisterState *to;
    uint32_t jump_end, destination; /* offsets in the code */
} Edge;

typedef struct {
    RegisterState state;
    uint32_t start;
} LoopHead;

typedef struct {
    Machine *machine;
    const Target *target;
    Virtual *regs;
    uint64_t allocatable[BANK_COUNT], used;
    uint32_t position;
    RegisterState state;
    bool unreachable;
    ARRAY(int32_t) free_slots[BANK_COUNT];
    Edge **pending;  /* for each label, the jumps to it */
    Edge *detours;   /* jumps that must move registers on their way */
    LoopHead *heads; /* for each loop */
    uint8_t *code, *at, *limit;
} Allocator;

static inline uint64_t register_bit(unsigned physical) { return 1ull << physical; }

static inline unsigned take_register(uint64_t *set) {
    unsigned physical = (unsigned)__builtin_ctzll(*set);
    *set &= *set - 1;
    return physical;
}

static inline uint32_t allocator_offset(const Allocator *a) { return (uint32_t)(a->at - a->code); }

void allocator_encode(Allocator *a, const Physical *inst);
void allocator_give_home(Allocator *a, Reg reg);
void allocator_store(Allocator *a, Reg reg, unsigned physical);
void allocator_load(Allocator *a, Reg reg, unsigned physical);
void allocator_copy(Allocator *a, unsigned to, unsigned from);
void allocator_release(Allocator *a, unsigned physical);
void allocator_evict(Allocator *a, unsigned physical); /* stores it first, if it is dirty and live */
unsigned allocator_fetch(Allocator *a, Reg reg, uint64_t locked);

/* Control flow. allocator_jumped follows the encoding of a jump. */
void allocator_jumped(Allocator *a, uint32_t label);
void allocator_label(Allocator *a, uint32_t label);
void allocator_enter_loop(Allocator *a, uint32_t loop);
void allocator_repeat_loop(Allocator *a, uint32_t loop);
void allocator_emit_detours(Allocator *a);
void allocator_jump_to(Allocator *a, uint32_t offset);

#endif
