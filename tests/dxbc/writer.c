/* The writer: its tokens, the shape of its code, and its limits. */
#include "assembly.h"
#include "shader/ir/evaluate.h"

static IrValue constant(IrBuilder *b, unsigned word) {
    return ir_emit(b, (IrInst){.op = IR_CONSTANT, .args = {ir_emit(b, (IrInst){.op = IR_BINDING})}, .imm = word});
}

static DxbcBytes write_program(IrBuilder *b, uint8_t major) {
    IrShader shader = row_shader(ir_optimize(&arena, ir_finish(b)), major);
    return write_valid(&shader);
}

static void assert_unwritable(IrBuilder *b, uint8_t major, const char *cause) {
    IrShader shader = row_shader(ir_finish(b), major);
    DxbcBytes bytes;
    const char *error;
    assert_int_equal(dxbc_write(&arena, &shader, NULL, &bytes, &error), DXBC_INVALID);
    assert_contains(error, cause);
}

static DxbcDescription describe(DxbcBytes bytes) {
    DxbcDescription description;
    assert_int_equal(dxbc_describe(&arena, bytes, &description, NULL), DXBC_OK);
    return description;
}

/* The words are worked out from the fields of the token format. */
static void encodes_tokens(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    shader_output(b, 1, ir_fsat(b, ir_fsub(b, shader_input(b, 2), constant(b, 7))));
    enum {
        MASK = 2,
        SWIZZLE = 2 | 1 << 2,
        ONE = 2 | 2 << 2,
        V = 1 << 12 | 1 << 20,
        O = 2 << 12 | 1 << 20,
        CB = 8 << 12 | 2 << 20
    };
    /* clang-format off */
    const uint32_t expected[] = {
        106 | 1 << 11 | 1 << 24,                       /* dcl_globalFlags refactoringAllowed */
        89 | 4 << 24, SWIZZLE | 0xe4 << 4 | CB, 0, 2,  /* dcl_constantbuffer cb0[2] */
        95 | 3 << 24, MASK | 4 << 4 | V, 0,            /* dcl_input v0.z */
        101 | 3 << 24, MASK | 15 << 4 | O, 0,          /* dcl_output o0.xyzw */
        0 | 1 << 13 | 9 << 24, MASK | 2 << 4 | O, 0,   /* add_sat o0.y, v0.z, -cb0[1].w */
        ONE | 2 << 4 | V, 0, ONE | 3 << 4 | CB | 1u << 31, 1 | 1 << 6, 0, 1,
        62 | 1 << 24,                                  /* ret */
    };
    /* clang-format on */
    DxbcCode code = describe(write_program(b, 5)).code;
    assert_int_equal(code.start[-2], 1 << 16 | 5 << 4);
    assert_int_equal(code.end - code.start, COUNT_OF(expected));
    assert_memory_equal(code.start, expected, sizeof expected);
}

static DxbcBytes transform(unsigned row_step, unsigned column_step) {
    IrBuilder *b = ir_begin(&arena);
    for (unsigned column = 0; column < 4; column++) {
        IrValue sum = 0;
        for (unsigned row = 0; row < 4; row++) {
            IrValue x = shader_input(b, row),
                    product = ir_fmul(b, x, constant(b, row * row_step + column * column_step));
            sum = row ? ir_fadd(b, sum, product) : product;
        }
        shader_output(b, column, sum);
    }
    return write_program(b, 4);
}

static void multiplies_by_a_matrix_in_four_instructions(void **state) {
    (void)state;
    DxbcBytes by_dots = transform(1, 4), by_rows = transform(4, 1);
    assert_int_equal(describe(by_dots).statistics[STAT_INSTRUCTIONS], 5);
    assert_int_equal(describe(by_dots).statistics[STAT_TEMPS], 0);
    assert_contains(list_code(by_dots), "dp4 o0.w, v0.xyzw, cb0[3].xyzw\nret");
    assert_int_equal(describe(by_rows).statistics[STAT_INSTRUCTIONS], 5);
    assert_int_equal(describe(by_rows).statistics[STAT_TEMPS], 1);
    assert_contains(list_code(by_rows), "mad o0.xyzw, v0.wwww, cb0[3].xyzw, r0.xyzw\nret");
}

static void keeps_precise_arithmetic_apart(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    ir_set_precise(b, true);
    IrValue x = shader_input(b, 0);
    shader_output(b, 2, ir_fadd(b, ir_fmul(b, x, x), x));
    assert_contains(list_code(write_program(b, 5)),
                    "mul [precise(x)] r0.x, v0.x, v0.x\nadd [precise(z)] o0.z, r0.x, v0.x");
    assert_false(describe(write_program(b, 4)).global_flags & GLOBAL_REFACTORING);
}

static void counts_in_a_loop_without_moves(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    IrValue counter = ir_variable(b, IR_TYPE_WORD), limit = shader_input(b, 0);
    ir_loop(b);
    ir_break(b, ir_uge(b, ir_get(b, counter), limit));
    ir_set(b, counter, ir_iadd(b, ir_get(b, counter), ir_word(b, 3)));
    ir_end_loop(b);
    shader_output(b, 0, ir_get(b, counter));
    assert_contains(
        list_code(write_program(b, 4)),
        "mov r0.x, l(0)\nloop\n  uge r0.y, r0.x, v0.x\n  breakc_nz r0.y\n  iadd r0.x, r0.x, l(3)\nendloop\n");
}

static void divides_by_constants_with_udiv(void **state) {
    (void)state;
    static const uint32_t divisors[] = {3, 5, 6, 7, 10, 14, 19, 100, 255, 641, 1000, 65535};
    for (size_t i = 0; i < COUNT_OF(divisors); i++) {
        IrBuilder *b = ir_begin(&arena);
        shader_output(b, 0, ir_udiv(b, shader_input(b, 0), ir_word(b, divisors[i])));
        const char *line = arena_print(&arena, "xyzw\nudiv o0.x, null, v0.x, l(%u)\nret", divisors[i]);
        assert_contains(list_code(write_program(b, 4)), line);
    }
}

static void names_each_system_value_alone(void **state) {
    (void)state;
    IrShader shader = read_valid(assemble("vs_4_0; in A 0 xyzw; out SV_ClipDistance 0 xy 2; out SV_CullDistance 0 z 3;"
                                          "mov o0.xyz, v0.xyzw;"));
    assert_contains(list_code(write_valid(&shader)), "mov o0.xy, v0.xyxx\nmov o0.z, v0.z\n");
}

/* All the values are made first if they are to be live at once. */
static IrBuilder *long_sum(uint32_t length, bool all_live) {
    IrBuilder *b = ir_begin(&arena);
    IrValue x = shader_input(b, 0), sum = x;
    for (uint32_t i = 1; i <= length && all_live; i++) ir_ixor(b, x, ir_word(b, i));
    for (uint32_t i = 1; i <= length; i++) sum = ir_imul(b, sum, ir_ixor(b, all_live ? x : sum, ir_word(b, i)));
    shader_output(b, 0, sum);
    return b;
}

static void allocates_temps_by_liveness(void **state) {
    (void)state;
    assert_int_equal(describe(write_program(long_sum(50000, false), 5)).statistics[STAT_TEMPS], 1);
    assert_int_equal(describe(write_program(long_sum(4000, true), 5)).statistics[STAT_TEMPS], 1000);
    assert_unwritable(long_sum(4 * DXBC_MAX_TEMPS + 1, true), 5, "more than 4096 temporary registers");
}

static void spells_halves_for_model_4(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    shader_output(b, 0, ir_htof(b, shader_input(b, 0)));
    shader_output(b, 1, ir_ftoh(b, shader_input(b, 1)));
    IrShader shader = read_valid(write_program(b, 4));
    enum { HALVES = 1 << 16 };
    Row *rows = ARENA_NEW(&arena, Row, HALVES);
    for (uint32_t i = 0; i < HALVES; i++) rows[i] = (Row){.in = {i * 0x10001, i << 16 | (i % 2 ? 0xfedc : 0)}};
    run_shader(&shader, rows, HALVES);
    for (const Row *row = rows; row < rows + HALVES; row++) {
        /* A NaN may have any payload. */
        if ((row->in[0] & 0x7fff) > 0x7c00)
            assert_true((row->out[0] & INT32_MAX) > 0x7f800000);
        else
            assert_int_equal(row->out[0], ir_evaluate(IR_HTOF, row->in[0], 0, 0));
        if ((row->in[1] & INT32_MAX) > 0x7f800000)
            assert_true((row->out[1] & 0x7fff) > 0x7c00);
        else
            assert_int_equal(row->out[1], ir_evaluate(IR_FTOH, row->in[1], 0, 0));
    }
}

static void refuses_what_the_profile_lacks(void **state) {
    (void)state;
    IrBuilder *b = ir_begin(&arena);
    shader_output(b, 0, ir_ddx_coarse(b, shader_input(b, 0)));
    assert_unwritable(b, 5, "deriv_rtx_coarse is not an instruction of vs_5_0");
    b = ir_begin(&arena);
    shader_output(b, 0, ir_component(b, ir_ftod(b, shader_input(b, 0)), 1));
    assert_unwritable(b, 4, "ftod is not an instruction of vs_4_0");
    assert_int_equal(describe(write_program(b, 5)).features, FEATURE_DOUBLES);
    b = ir_begin(&arena);
    for (unsigned i = 0; i <= DXBC_MAX_NESTING; i++) ir_loop(b);
    for (unsigned i = 0; i <= DXBC_MAX_NESTING; i++) ir_end_loop(b);
    assert_unwritable(b, 5, "nested more than 64 deep");
}

static void lists_declarations_as_fxc_does(void **state) {
    (void)state;
    static const char *const lines[COUNT_OF(sample_shaders)][4] = {
        {"dcl_constantbuffer cb2[9], dynamicIndexed", "dcl_input_sgv v1.x, vertex_id",
         "dcl_output_siv o0.xyzw, position", "dcl_indexableTemp x0[4], 4"},
        {"dcl_tessellator_partitioning partitioning_fractional_odd", "dcl_hs_max_tessfactor l(9.000000)",
         "dcl_input vocp[3][0].y", "dcl_output_siv o2.x, finalTriWeq0EdgeTessFactor"},
        {"dcl_tessellator_domain domain_tri", "dcl_input vDomain.x", "dcl_input vPrim\n",
         "| enable11_1DoubleExtensions"},
        {"dcl_inputprimitive triangleadj", "dcl_input_siv v[6][0].xyzw, position",
         "dcl_stream m0\ndcl_outputtopology linestrip", "dcl_output_siv o1.x, rendertarget_array_index"},
        {"dcl_resource_texture2dms(4) (float,float,float,float) t2", "dcl_sampler s2, mode_comparison",
         "dcl_input_ps_sgv constant v2.x, is_front_face", "dcl_output oDepth\n"},
        {"dcl_uav_structured_glc u0, 8", "dcl_tgsm_structured g0, 8, 16", "sync_g_t\n",
         "ld_structured_indexable(structured_buffer, stride=12)(mixed,mixed,mixed,mixed)"},
        {"dcl_constantbuffer cb0[2:5][4], immediateIndexed, space=1", "t0[10:*], space=7", "cb0[4][3].y",
         "dcl_input_ps linear v0.xy"},
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        IrShader shader = read_valid(assemble(sample_shaders[i]));
        const char *listing = list_code(write_valid(&shader));
        for (size_t j = 0; j < COUNT_OF(lines[i]); j++) assert_contains(listing, lines[i][j]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodes_tokens),
        cmocka_unit_test(multiplies_by_a_matrix_in_four_instructions),
        cmocka_unit_test(keeps_precise_arithmetic_apart),
        cmocka_unit_test(counts_in_a_loop_without_moves),
        cmocka_unit_test(divides_by_constants_with_udiv),
        cmocka_unit_test(names_each_system_value_alone),
        cmocka_unit_test(allocates_temps_by_liveness),
        cmocka_unit_test(spells_halves_for_model_4),
        cmocka_unit_test(refuses_what_the_profile_lacks),
        cmocka_unit_test(lists_declarations_as_fxc_does),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
