/* The shape that each pass leaves. meaning.c checks that the results are right. */
#include "ir/run.h"

static IrProgram optimized(IrBuilder *b) {
    assert_valid(ir_finish(b));
    IrProgram program = ir_optimize(&arena, ir_finish(b));
    assert_valid(program);
    return program;
}

static IrValue input_is_zero(IrBuilder *b, unsigned which) { return ir_ieq(b, row_input(b, which), ir_word(b, 0)); }

static void add_to(IrBuilder *b, IrValue variable, IrValue amount) {
    ir_set(b, variable, ir_iadd(b, ir_get(b, variable), amount));
}

static void a_small_branch_becomes_a_select(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue variable = ir_variable(b, IR_TYPE_WORD);
    ir_if(b, input_is_zero(b, 0));
    ir_set(b, variable, row_input(b, 1));
    ir_else(b);
    ir_set(b, variable, ir_fneg(b, row_input(b, 2)));
    ir_end_if(b);
    row_output(b, 0, ir_get(b, variable));
    IrProgram program = optimized(b);
    assert_int_equal(count_op(program, IR_IF) + count_op(program, IR_VARIABLE), 0);
    assert_int_equal(count_op(program, IR_SELECT), 1);
}

static void a_costly_branch_stays_and_a_constant_one_goes(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue variable = ir_variable(b, IR_TYPE_WORD);
    ir_if(b, ir_ine(b, ir_get(b, variable), ir_word(b, 0)));
    row_output(b, 1, ir_word(b, 1));
    ir_end_if(b);
    ir_if(b, input_is_zero(b, 0));
    ir_else(b);
    ir_set(b, variable, ir_sin(b, ir_exp2(b, row_input(b, 1))));
    ir_end_if(b);
    row_output(b, 0, ir_get(b, variable));
    IrProgram program = optimized(b);
    assert_int_equal(count_op(program, IR_IF), 1);
    assert_int_equal(count_op(program, IR_ELSE), 0);
    assert_int_equal(count_op(program, IR_STORE), 1);
}

static void a_loop_keeps_only_the_variables_that_it_carries(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue step = ir_variable(b, IR_TYPE_WORD), sum = ir_variable(b, IR_TYPE_WORD);
    IrValue unread = ir_variable(b, IR_TYPE_WORD), temporary = ir_variable(b, IR_TYPE_WORD);
    ir_set(b, step, row_input(b, 0));
    ir_loop(b);
    ir_set(b, temporary, ir_imul(b, ir_get(b, sum), ir_get(b, step)));
    ir_if(b, ir_uge(b, ir_get(b, temporary), row_input(b, 1)));
    ir_break(b, ir_bool(b, true));
    ir_end_if(b);
    add_to(b, sum, ir_get(b, step));
    add_to(b, unread, ir_word(b, 1));
    ir_end_loop(b);
    row_output(b, 0, ir_get(b, sum));
    IrProgram program = optimized(b);
    assert_int_equal(count_op(program, IR_VARIABLE), 1);
    assert_int_equal(count_op(program, IR_SET), 1);
    assert_int_equal(count_op(program, IR_IF), 0);
}

static void a_reused_register_becomes_two_variables(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue counter = ir_variable(b, IR_TYPE_WORD);
    for (unsigned i = 0; i < 2; i++) {
        ir_set(b, counter, row_input(b, i));
        ir_loop(b);
        ir_break(b, ir_uge(b, ir_get(b, counter), ir_word(b, 100)));
        add_to(b, counter, ir_word(b, 7));
        ir_end_loop(b);
        row_output(b, i, ir_get(b, counter));
    }
    assert_int_equal(count_op(optimized(b), IR_VARIABLE), 2);
}

static void early_returns_leave_no_loop(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue result = ir_variable(b, IR_TYPE_WORD);
    IrRegion function = ir_region(b);
    for (unsigned i = 0; i < 2; i++) {
        ir_region(b);
        ir_if(b, input_is_zero(b, i));
        ir_set(b, result, ir_word(b, 5 + i));
        ir_leave(b, function, ir_bool(b, true));
        ir_end_if(b);
        ir_end_region(b);
    }
    ir_set(b, result, row_input(b, 3));
    ir_end_region(b);
    row_output(b, 0, ir_get(b, result));
    IrProgram program = optimized(b);
    assert_int_equal(count_op(program, IR_LOOP) + count_op(program, IR_IF) + count_op(program, IR_VARIABLE), 0);
}

static void a_discard_takes_its_branchs_condition(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    ir_if(b, ir_flt(b, ir_emit(b, (IrInst){.op = IR_INPUT}), ir_word(b, 0)));
    ir_emit(b, (IrInst){.op = IR_DISCARD, .args = {ir_bool(b, true)}});
    ir_end_if(b);
    IrProgram program = optimized(b);
    assert_int_equal(count_op(program, IR_IF), 0);
    assert_int_equal(program.code[program.code[program.count - 1].args[0]].op, IR_FLT);
}

static void only_indexed_arrays_remain(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue index = ir_variable(b, IR_TYPE_WORD);
    ir_set(b, index, ir_word(b, 2));
    for (unsigned i = 0; i < 2; i++) {
        IrValue array = ir_array(b, 4);
        ir_array_set(b, array, ir_get(b, index), row_input(b, 0));
        row_output(b, i, ir_array_get(b, array, i ? row_input(b, 1) : ir_word(b, 2)));
    }
    IrProgram program = optimized(b);
    assert_int_equal(count_op(program, IR_ARRAY), 1);
    assert_int_equal(count_op(program, IR_VARIABLE), 0);
}

/* Each invocation reads what one in another step wrote before the barrier. */
static void a_barrier_orders_the_steps(void **state) {
    (void)state;
    enum { COUNT = 64 };
    IrBuilder *b = ir_begin(&arena);
    IrValue mine = ir_imul(b, row_input(b, 0), ir_word(b, 3));
    IrValue opposite = ir_imul(b, ir_isub(b, ir_word(b, COUNT - 1), ir_invocation(b)), ir_word(b, sizeof(Row)));
    IrMemory first_output = {.offset = offsetof(Row, out), .size = 4};
    row_output(b, 0, mine);
    ir_emit(b, (IrInst){.op = IR_BARRIER, .imm = IR_BARRIER_THREADS});
    IrValue theirs = ir_component(b, ir_load(b, ir_argument(b), opposite, first_output, IR_MUTABLE), 0);
    row_output(b, 1, ir_isub(b, theirs, mine));
    Row rows[COUNT] = {0};
    for (uint32_t i = 0; i < COUNT; i++) rows[i].in[0] = i;
    run_rows(optimized(b), rows, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) assert_int_equal(rows[i].out[1], 3 * (COUNT - 1 - 2 * i));
}

/* Memory stands in for time, which a test cannot measure reliably. */
static size_t memory_to_optimize(unsigned length) {
    arena_free(&arena);
    IrBuilder *b = ir_begin(&arena);
    IrValue *variables = ARENA_NEW(&arena, IrValue, length), sum = ir_word(b, 0);
    ir_loop(b);
    for (unsigned i = 0; i < length; i++) {
        variables[i] = ir_variable(b, IR_TYPE_WORD);
        add_to(b, variables[i], row_input(b, 0));
        ir_break(b, ir_ieq(b, ir_get(b, variables[i]), ir_word(b, i)));
    }
    ir_end_loop(b);
    for (unsigned i = 0; i < length; i++) sum = ir_iadd(b, sum, ir_get(b, variables[i]));
    row_output(b, 0, sum);
    assert_int_equal(count_op(optimized(b), IR_BREAK), length);
    return arena.size;
}

static void many_breaks_and_variables_cost_their_sum(void **state) {
    (void)state;
    assert_true(memory_to_optimize(16000) < 20 * memory_to_optimize(1000));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_branch_becomes_a_select),
        cmocka_unit_test(a_costly_branch_stays_and_a_constant_one_goes),
        cmocka_unit_test(a_loop_keeps_only_the_variables_that_it_carries),
        cmocka_unit_test(a_reused_register_becomes_two_variables),
        cmocka_unit_test(early_returns_leave_no_loop),
        cmocka_unit_test(a_discard_takes_its_branchs_condition),
        cmocka_unit_test(only_indexed_arrays_remain),
        cmocka_unit_test(a_barrier_orders_the_steps),
        cmocka_unit_test(many_breaks_and_variables_cost_their_sum),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
