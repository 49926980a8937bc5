/* What the builder merges and simplifies, the bounds that it relies on, and what the validator and printer say. */
#include "ir/run.h"
#include "shader/ir/building.h"

#include <fenv.h>

static void equal_values_merge_only_in_scope(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue x = row_input(b, 0), y = row_input(b, 1), outer = ir_iadd(b, x, y);
    ir_if(b, ir_ieq(b, x, y));
    assert_int_equal(ir_iadd(b, y, x), outer);
    IrValue inner = ir_imul(b, x, y), constant = ir_word(b, 77);
    ir_else(b);
    assert_int_not_equal(ir_imul(b, x, y), inner);
    ir_end_if(b);
    assert_int_equal(ir_word(b, 77), constant);
    for (uint32_t i = 0; i < 5000; i++) ir_word(b, i);
    assert_int_equal(ir_iadd(b, x, y), outer);
    IrMemory word = {.size = 4};
    IrValue first = ir_load(b, ir_argument(b), x, word, IR_MUTABLE);
    assert_int_not_equal(ir_load(b, ir_argument(b), x, word, IR_MUTABLE), first);
    assert_valid(ir_finish(b));
}

static void inexact_rules_spare_precise_code(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue x = row_input(b, 0), one = ir_float(b, 1), zero = ir_float(b, 0), three = ir_float(b, 3);
    assert_int_equal(ir_fmul(b, one, x), x);
    assert_int_equal(ir_fdiv(b, x, three), ir_fmul(b, x, ir_float(b, 1.0f / 3)));
    assert_false(ir_is_constant(b, ir_fmul(b, x, zero), NULL));
    assert_false(ir_is_constant(b, ir_fsub(b, x, x), NULL));
    ir_set_precise(b, true);
    assert_int_not_equal(ir_fmul(b, x, one), x);
    assert_int_not_equal(ir_fadd(b, x, zero), x);
    IrValue quotient = ir_fdiv(b, x, three);
    assert_int_equal(ir_inst(b, quotient)->op, IR_FDIV);
}

static void masks_become_bools(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue x = row_input(b, 0), y = row_input(b, 1), zero = ir_word(b, 0), ones = ir_word(b, ~0u);
    IrValue less = ir_flt(b, x, y), same = ir_ieq(b, x, y), mask = ir_select(b, less, ones, zero);
    assert_int_equal(ir_ine(b, mask, zero), less);
    assert_int_equal(ir_ine(b, ir_inot(b, mask), zero), ir_not(b, less));
    assert_int_equal(ir_iand(b, mask, x), ir_select(b, less, x, zero));
    assert_int_equal(ir_ine(b, ir_ior(b, mask, ir_select(b, same, ones, zero)), zero), ir_or(b, less, same));
}

static void folding_ignores_the_callers_mode(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue one = ir_word(b, IR_ONE), tiny = ir_float(b, 0x1p-100f), small = ir_float(b, 0x1p-30f);
    fesetround(FE_UPWARD);
    IrValue sum = ir_fadd(b, one, tiny), product = ir_fmul(b, tiny, small),
            equal = ir_with(b, IR_FEQ, ir_word(b, 1), 0);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_UPWARD);
    assert_int_equal(sum, one);
    assert_int_equal(product, ir_word(b, 0));
    assert_int_equal(equal, ir_bool(b, true));
}

static void division_by_a_constant_is_exact(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (uint32_t round = 0; round < 1500; round++) {
        uint32_t divisor = round < 300 ? round + 1 : (next_random(&seed) >> round % 31) | 1;
        Row rows[16];
        for (uint32_t i = 0; i < COUNT_OF(rows); i++)
            rows[i].in[0] = (i < 4 ? UINT32_MAX : next_random(&seed)) / divisor * divisor - i % 2;
        rows[2].in[0] = UINT32_MAX;
        arena_reset(&arena);
        IrBuilder *b = ir_begin(&arena);
        row_output(b, 0, ir_with(b, IR_UDIV, row_input(b, 0), divisor));
        assert_int_equal(count_op(ir_finish(b), IR_UDIV), 0);
        run_rows(ir_finish(b), rows, COUNT_OF(rows));
        for (unsigned i = 0; i < COUNT_OF(rows); i++) assert_int_equal(rows[i].out[0], rows[i].in[0] / divisor);
    }
}

static void a_unorm_needs_no_saturation(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue byte = ir_utof(b, ir_with(b, IR_USHR, row_input(b, 0), 24));
    IrValue unorm = ir_fmul(b, byte, ir_float(b, 1.0f / 255)), larger = ir_fmul(b, byte, ir_float(b, 1.0f / 254));
    assert_int_equal(ir_fsat(b, unorm), unorm);
    assert_int_not_equal(ir_fsat(b, larger), larger);
    row_output(b, 0, ir_canonical(b, ir_fmin(b, row_input(b, 1), unorm)));
    IrProgram kernel = ir_optimize(&arena, ir_expand(&arena, ir_finish(b)));
    assert_int_equal(count_op(kernel, IR_LESSER), 1);
    assert_int_equal(count_op(kernel, IR_SELECT) + count_op(kernel, IR_FMA), 0);
}

static IrValue random_float(IrBuilder *b, uint64_t *seed, unsigned depth) {
    static const IrOp ops[] = {IR_FNEG, IR_FABS, IR_FSAT, IR_FSQRT, IR_CEIL, IR_ROUND,  IR_FADD,   IR_FSUB,
                               IR_FMUL, IR_FMUL, IR_FMIN, IR_FMAX,  IR_FMA,  IR_LESSER, IR_GREATER};
    static const float constants[] = {0, -0.0f, 0.3f, 1, 1.9f, -2, 1e-30f, 3e38f, __builtin_inff(), __builtin_nanf("")};
    uint32_t choice = next_random(seed), detail = next_random(seed);
    if (depth && choice % 8) {
        IrInst inst = {.op = (uint8_t)ops[detail % COUNT_OF(ops)]};
        for (unsigned i = 0; ir_ops[inst.op].operands[i]; i++) inst.args[i] = random_float(b, seed, depth - 1);
        return ir_emit(b, inst);
    }
    IrValue input = row_input(b, detail % 4);
    switch (choice / 8 % 3) {
    case 0: return ir_float(b, constants[detail % COUNT_OF(constants)]);
    case 1: return ir_itof(b, ir_with(b, IR_USHR, input, detail / 4));
    default: return input;
    }
}

static void float_ranges_hold(void **state) {
    (void)state;
    static const uint32_t edges[] = {0,           IR_SIGN_BIT, UINT32_MAX, INT32_MAX,
                                     IR_INFINITY, 0xff800000,  0x7f7fffff, IR_ONE};
    unsigned bounded = 0;
    for (uint64_t number = 0; number < 6000; number++) {
        arena_reset(&arena);
        uint64_t seed = number;
        IrBuilder *b = ir_begin(&arena);
        IrValue value = random_float(b, &seed, 1 + (unsigned)number % 3);
        IrFloatRange range = ir_float_range(b, value);
        row_output(b, 0, value);
        Row rows[64];
        for (unsigned i = 0; i < 4 * COUNT_OF(rows); i++) {
            uint32_t word = next_random(&seed);
            rows[i / 4].in[i % 4] = word % 2 ? edges[word / 2 % COUNT_OF(edges)] : word;
        }
        run_rows(ir_expand(&arena, ir_finish(b)), rows, COUNT_OF(rows));
        bounded += range.magnitude <= IR_INFINITY;
        for (unsigned i = 0; i < COUNT_OF(rows); i++) {
            uint32_t magnitude = rows[i].out[0] & ~IR_SIGN_BIT;
            bool negative = rows[i].out[0] >> 31 && magnitude <= IR_INFINITY;
            if (magnitude > range.magnitude || (negative && !range.negative))
                fail_msg("%#x is outside the range of\n%s", rows[i].out[0], ir_print(&arena, ir_finish(b)));
        }
    }
    assert_true(bounded > 1000);
}

static void the_validator_names_the_fault(void **state) {
    (void)state;
    const IrInst word = {.op = IR_CONST, .type = IR_TYPE_WORD}, truth = {.op = IR_CONST, .type = IR_TYPE_BOOL};
    const struct {
        const char *fault;
        IrInst code[6];
    } cases[] = {
        {"%2 (if): an operand has the wrong type", {{0}, word, {.op = IR_IF, .args = {1}}}},
        {"%1 (if): an operand is missing", {{0}, {.op = IR_IF}}},
        {"%1 (if): an operand is used before it is made", {{0}, {.op = IR_IF, .args = {2}}, truth}},
        {"%2 (break): not in a loop", {{0}, truth, {.op = IR_BREAK, .args = {1}}}},
        {"%1: the construct is never closed", {{0}, {.op = IR_LOOP}}},
        {"%2 (end_if): does not match the construct that is open", {{0}, {.op = IR_LOOP}, {.op = IR_END_IF}}},
        {"%4 (fneg): an operand is out of scope",
         {{0},
          {.op = IR_LOOP},
          {.op = IR_INVOCATION, .type = IR_TYPE_WORD},
          {.op = IR_END_LOOP},
          {.op = IR_FNEG, .type = IR_TYPE_WORD, .args = {2}}}},
    };
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        const char *fault = ir_validate(&arena, (IrProgram){(IrInst *)cases[i].code, COUNT_OF(cases[i].code)});
        assert_non_null(fault);
        assert_string_equal(fault, cases[i].fault);
    }
    IrBuilder *b = ir_begin(&arena);
    for (unsigned i = 0; i <= IR_MAX_NESTING; i++) ir_loop(b);
    assert_string_equal(ir_validate(&arena, ir_finish(b)), "%129 (loop): control flow is nested too deeply");
}

static void the_printer_indents(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue x = ir_emit(b, (IrInst){.op = IR_INPUT, .io = {.index = 3, .component = 1}});
    ir_if(b, ir_flt(b, x, ir_float(b, 0.5f)));
    ir_set_precise(b, true);
    ir_fmul(b, x, x);
    ir_end_if(b);
    assert_string_equal(ir_print(&arena, ir_finish(b)), "%1 = input register[3].y\n"
                                                        "%2 = const 0x3f000000 (0.5)\n"
                                                        "%3 = flt %1, %2\n"
                                                        "if %3\n"
                                                        "  %5 = fmul %1, %1 precise\n"
                                                        "end_if\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_values_merge_only_in_scope),
        cmocka_unit_test(inexact_rules_spare_precise_code),
        cmocka_unit_test(masks_become_bools),
        cmocka_unit_test(folding_ignores_the_callers_mode),
        cmocka_unit_test(division_by_a_constant_is_exact),
        cmocka_unit_test(a_unorm_needs_no_saturation),
        cmocka_unit_test(float_ranges_hold),
        cmocka_unit_test(the_validator_names_the_fault),
        cmocka_unit_test(the_printer_indents),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
