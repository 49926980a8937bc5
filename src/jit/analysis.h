/* What the JIT works out about a kernel before it lowers it: the shape of the control flow, how each value varies
 * between lanes, and the order in which to compute the values. */
#ifndef WEFT_JIT_ANALYSIS_H
#define WEFT_JIT_ANALYSIS_H

#include "base/util.h"
#include "jit/jit.h"

/* A variation is a set of low bits of the invocation number: lanes of a step that agree in those bits hold the same
 * value. A value without VARIES_IN_TIME is the same in every step, and is computed once, before the first. */
enum { VARIES_IN_QUAD = 3, VARIES_IN_TIME = JIT_MAX_LANES, VARIES_WHOLLY = 2 * JIT_MAX_LANES - 1 };

typedef struct {
    uint8_t varies;
    uint8_t components; /* of a tuple: a bit for each that is used */
    bool divergent;     /* a BREAK or CONTINUE that some lanes take and others do not; a SET that must spare lanes */
    /* A GET whose value is needed only until the variable next changes, or a SET whose operand is: the variable's
     * register can stand for that value. */
    bool aliases;
    uint32_t construct; /* the innermost around it; IF, LOOP and their other parts have their own */
    uint32_t number;    /* of a VARIABLE, among the variables */
    uint32_t uses;
} Node;

typedef uint64_t *VariableSet;

/* An IF or a LOOP. Construct 0 is the whole kernel. */
typedef struct {
    IrValue start, middle, end; /* `middle` is the ELSE, or equals `end` */
    uint32_t parent;
    bool is_loop;
    bool divergent;       /* it has a lane mask of its own */
    bool breaks_apart;    /* a loop with a divergent BREAK */
    bool continues_apart; /* a loop with a divergent CONTINUE */
    bool escaped;         /* an IF that a divergent BREAK or CONTINUE leaves */
    bool masked;          /* it, or one around it, is divergent */
    bool splits_quads;    /* likewise, between the lanes of a quad */
    /* The variables whose values will be read, from its start, its ELSE and its end. */
    VariableSet live_at_start, live_at_middle, live_at_end;
    VariableSet
        zeroed; /* those that are not live at its start, but that a masked SET inside will blend with; or NULL */
} Construct;

typedef struct {
    Arena *arena;
    const IrInst *code;
    uint32_t count, lanes;
    Node *nodes;
    ARRAY(Construct) constructs;
    ARRAY(IrValue) variables;
    uint32_t set_words;
    /* Every variable counts as live everywhere: because a QUAD_SHUFFLE can see those of a lane that is switched off, or
     * because there are too many to follow. */
    bool all_live;
    bool has_barrier;
    IrValue *order; /* the first `hoisted` run once, and the rest in every step */
    uint32_t hoisted, scheduled;
    uint32_t *pressure; /* for each place in the order, the registers that a part's values take just before it */
} Analysis;

Analysis analyze_kernel(Arena *arena, IrProgram kernel, uint32_t lanes);
void schedule_kernel(Analysis *analysis);

/* For each word, how much it probably grows from one lane of a vector to the next, or STRIDE_UNKNOWN. NULL if the
 * kernel has no INVOCATION to start from. */
enum { STRIDE_UNKNOWN = INT32_MIN };
const int32_t *guess_strides(const Analysis *analysis, uint32_t width);

/* The variation of the addresses of a LOAD or a STORE. */
uint8_t address_variation(const Analysis *analysis, const IrInst *inst);

/* The next member of a set from `*number` on, if there is one. The set may be NULL. */
static inline bool next_variable(const Analysis *analysis, const uint64_t *set, uint32_t *number) {
    for (; set && *number < analysis->variables.count; *number = (*number | 63) + 1) {
        uint64_t rest = set[*number / 64] >> *number % 64;
        if (!rest) continue;
        *number += (uint32_t)__builtin_ctzll(rest);
        return true;
    }
    return false;
}

static inline bool is_uniform(const Analysis *analysis, IrValue value) {
    return !(analysis->nodes[value].varies & (analysis->lanes - 1));
}

/* Up to the last that is present. */
static inline unsigned operand_count(const IrInst *inst) {
    return inst->args[3] ? 4 : inst->args[2] ? 3 : inst->args[1] ? 2 : 1;
}

static inline bool is_pure_load(const IrInst *inst) { return inst->op == IR_LOAD && !(inst->flags & IR_MUTABLE); }

#endif
