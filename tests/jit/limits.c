/* Kernels at the edges of what the IR allows, on the interpreter and every JIT, against results worked out in C. */
#include "jit/jit.h"
#include "shader/ir/builder.h"
#include "support/test.h"

enum { COUNT = JIT_MAX_LANES, CHAIN = 40, BIG_ARRAY = 16384, BRANCHES = 4000 };
static const uint32_t FAR = 0xfff00000;

typedef struct {
    const uint32_t *memory;
    uint32_t results[COUNT];
} Argument;

typedef struct {
    IrValue (*build)(IrBuilder *b);
    uint32_t (*expected)(uint32_t invocation);
    const uint32_t *memory;
    Arena arena;
    Isa isa;
    JitRoutine *routine;
} Trial;

static void compile(void *context) {
    Trial *trial = context;
    IrBuilder *b = ir_begin(&trial->arena);
    IrValue result = trial->build(b);
    IrMemory list = {offsetof(Argument, results), 4, 4, IR_ADDRESS_ITEM, 1};
    ir_store(b, ir_argument(b), 0, ir_tuple(b, &result, 1), 0, list, 0);
    trial->routine = jit_compile(&trial->arena, ir_finish(b), (JitOptions){.isa = trial->isa});
}

static void check(Trial trial) {
    for (trial.isa = 0; trial.isa < ISA_COUNT; trial.isa++) {
        if (!isa_is_available(trial.isa)) continue;
        assert_true(arena_guard(&trial.arena, compile, &trial));
        arena_free(&trial.arena);
        Argument argument = {.memory = trial.memory};
        void *frame = pages_allocate(trial.routine->frame_size);
        uint64_t mode = float_mode_enter();
        trial.routine->run(trial.routine, &argument, COUNT, frame);
        float_mode_restore(mode);
        pages_free(frame, trial.routine->frame_size);
        jit_free(trial.routine);
        for (uint32_t i = 0; i < COUNT; i++) assert_int_equal(argument.results[i], trial.expected(i));
    }
}

static void add_to(IrBuilder *b, IrValue variable, IrValue word) {
    ir_set(b, variable, ir_iadd(b, ir_get(b, variable), word));
}

static IrValue build_far_loads(IrBuilder *b) {
    IrValue memory = ir_load_pointer(b, ir_argument(b), offsetof(Argument, memory)), sum = ir_word(b, 0);
    IrValue near = ir_shl(b, ir_invocation(b), ir_word(b, 4)), far = ir_iadd(b, near, ir_word(b, FAR));
    for (uint8_t size = 4; size <= 16; size += 4) {
        IrValue by_operand = ir_load(b, memory, far, (IrMemory){.size = size}, 0);
        IrValue by_constant = ir_load(b, memory, near, (IrMemory){.offset = FAR, .size = size}, 0);
        for (unsigned i = 0; i < size / 4u; i++)
            sum = ir_iadd(b, sum, ir_iadd(b, ir_component(b, by_operand, i), ir_component(b, by_constant, i)));
    }
    return sum;
}

/* Word k of an item is 4 i + k, and 4 - k of the sizes include it. */
static uint32_t expect_far_loads(uint32_t i) { return 2 * (10 * 4 * i + 3 * 1 + 2 * 2 + 1 * 3); }

static void offsets_are_unsigned(void **state) {
    (void)state;
    size_t size = (size_t)FAR + 16 * COUNT;
    uint32_t *memory = pages_allocate(size);
    assert_non_null(memory);
    for (uint32_t i = 0; i < 4 * COUNT; i++) memory[FAR / 4 + i] = i;
    check((Trial){build_far_loads, expect_far_loads, .memory = memory});
    pages_free(memory, size);
}

/* Each loop runs once; the lanes below its depth leave it at once. */
static IrValue build_deep_loops(IrBuilder *b) {
    IrValue entered = ir_variable(b, IR_TYPE_WORD), reach = ir_imul(b, ir_invocation(b), ir_word(b, 3));
    for (uint32_t depth = 0; depth < IR_MAX_NESTING; depth++) {
        ir_loop(b);
        ir_break(b, ir_uge(b, ir_word(b, depth), reach));
        add_to(b, entered, ir_word(b, 1));
    }
    for (uint32_t depth = 0; depth < IR_MAX_NESTING; depth++) {
        ir_break(b, ir_ine(b, ir_get(b, entered), ir_word(b, 1000)));
        ir_end_loop(b);
    }
    return ir_get(b, entered);
}

static uint32_t expect_deep_loops(uint32_t i) { return MIN(3 * i, IR_MAX_NESTING); }

static void loops_nest_to_the_limit(void **state) {
    (void)state, check((Trial){build_deep_loops, .expected = expect_deep_loops});
}

/* The invocation number reaches one more variable in each round, as its variation does in each pass of the analysis. */
static IrValue build_chain(IrBuilder *b) {
    IrValue links[CHAIN], round = ir_variable(b, IR_TYPE_WORD);
    for (unsigned i = 0; i < CHAIN; i++) links[i] = ir_variable(b, IR_TYPE_WORD);
    ir_loop(b);
    ir_break(b, ir_ieq(b, ir_get(b, round), ir_word(b, CHAIN)));
    for (unsigned i = 0; i + 1 < CHAIN; i++) ir_set(b, links[i], ir_iadd(b, ir_get(b, links[i + 1]), ir_word(b, 1)));
    ir_set(b, links[CHAIN - 1], ir_invocation(b));
    add_to(b, round, ir_word(b, 1));
    ir_end_loop(b);
    return ir_get(b, links[0]);
}

static uint32_t expect_chain(uint32_t i) { return i + CHAIN - 1; }

static void variation_spreads_along_a_long_chain(void **state) {
    (void)state, check((Trial){build_chain, .expected = expect_chain});
}

/* Reads what it wrote, an element that only the step before wrote, and one past the end. */
static IrValue build_big_array(IrBuilder *b) {
    IrValue array = ir_array(b, BIG_ARRAY), invocation = ir_invocation(b), sum = ir_word(b, 0);
    IrValue index = ir_isub(b, ir_word(b, BIG_ARRAY - 1), invocation),
            beyond = ir_iadd(b, invocation, ir_word(b, BIG_ARRAY));
    ir_array_set(b, array, index, ir_iadd(b, invocation, ir_word(b, 7)));
    ir_array_set(b, array, beyond, ir_word(b, 1000));
    for (uint32_t back = 0; back <= 32; back += 4)
        sum = ir_iadd(b, sum, ir_array_get(b, array, ir_iadd(b, index, ir_word(b, back))));
    return ir_iadd(b, sum, ir_array_get(b, array, beyond));
}

static uint32_t expect_big_array(uint32_t i) { return i + 7; }

static void a_big_array_starts_as_zero_in_every_step(void **state) {
    (void)state, check((Trial){build_big_array, .expected = expect_big_array});
}

/* A variable for each branch: more than the analysis follows. The load keeps the branch from being flattened. */
static IrValue build_many_branches(IrBuilder *b) {
    IrValue sum = ir_word(b, 0), memory = ir_load_pointer(b, ir_argument(b), offsetof(Argument, memory));
    for (uint32_t i = 0; i < BRANCHES; i++) {
        IrValue variable = ir_variable(b, IR_TYPE_WORD);
        ir_if(b, ir_ult(b, ir_word(b, i % COUNT), ir_invocation(b)));
        ir_set(b, variable, ir_component(b, ir_load(b, memory, 0, (IrMemory){.size = 4}, IR_MUTABLE), 0));
        ir_end_if(b);
        sum = ir_iadd(b, sum, ir_get(b, variable));
    }
    return sum;
}

static uint32_t expect_many_branches(uint32_t i) { return 3 * (BRANCHES / COUNT * i + MIN(i, BRANCHES % COUNT)); }

static void thousands_of_variables_and_branches(void **state) {
    (void)state;
    check((Trial){build_many_branches, expect_many_branches, .memory = &(const uint32_t){3}});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_are_unsigned),
        cmocka_unit_test(loops_nest_to_the_limit),
        cmocka_unit_test(variation_spreads_along_a_long_chain),
        cmocka_unit_test(thousands_of_variables_and_branches),
        cmocka_unit_test(a_big_array_starts_as_zero_in_every_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
