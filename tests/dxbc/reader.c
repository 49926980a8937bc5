/* The reader: what instructions compute, what it finds out about a shader, and what it refuses. */
#include "assembly.h"

#define F(value) float_to_bits(value)
#define ALL UINT32_MAX

typedef struct {
    const char *code;
    Row row;
} Case;

static void check_cases(const Case *cases, size_t count) {
    for (const Case *test = cases; test < cases + count; test++) {
        IrShader shader = read_valid(assemble_rows(test->code));
        Row rows[16] = {{.in = {test->row.in[0], test->row.in[1], test->row.in[2], test->row.in[3]}}};
        run_shader(&shader, rows, COUNT_OF(rows));
        const uint32_t *out = rows[0].out;
        if (memcmp(out, test->row.out, sizeof test->row.out) != 0)
            fail_msg("%s\ngives %#x %#x %#x %#x", test->code, out[0], out[1], out[2], out[3]);
    }
}

static void computes_as_the_spec_says(void **state) {
    (void)state;
    const Case cases[] = {
        {"mov r0.xyzw, v0.xyzw; mov r0.xyzw, r0.yxwz; mov o0.xyzw, r0.xyzw;", {{1, 2, 3, 4}, {2, 1, 4, 3}}},
        {"mov o0.xy, -|v0.xyxx|; add_sat o0.zw, v0.xxxy, l(0.25);", {{F(0.5f), F(-2)}, {F(-0.5f), F(-2), F(0.75f), 0}}},
        {"dp2 o0.x, v0.xyzw, v0.wzyx; dp3 o0.yz, v0.xyzw, v0.xyzw; dp4 o0.w, v0.xyzw, l(1.0, 2.0, 3.0, 4.0);",
         {{F(1), F(2), F(3), F(4)}, {F(10), F(14), F(14), F(30)}}},
        {"iadd o0.x, v0.x, -v0.y; imad o0.y, -v0.x, v0.y, l(1); imul o0.z, o0.w, -v0.x, v0.y;",
         {{3, 5}, {-2u, -14u, ALL, -15u}}},
        {"umul o0.x, null, v0.x, v0.y; imul o0.y, null, v0.x, v0.y;"
         "udiv o0.z, null, v0.y, v0.z; udiv null, o0.w, v0.x, v0.y;",
         {{ALL, 7, 0}, {6, ALL, ALL, 3}}},
        {"uaddc r0.x, r1.x, v0.x, v0.y; usubb r0.y, r1.y, v0.y, v0.x; mov o0.xy, r0.xyxx; mov o0.zw, r1.xxxy;",
         {{ALL, 2}, {1, 3, 1, 1}}},
        {"swapc r0.xy, r1.xy, v0.xyxx, v0.zzzz, v0.wwww; mov o0.xy, r0.xyxx; mov o0.zw, r1.xxxy;",
         {{0, 1, 5, 6}, {5, 6, 6, 5}}},
        {"lt o0.x, v0.x, v0.y; ne o0.y, v0.z, v0.z; ge o0.z, v0.z, v0.x; ilt o0.w, v0.w, l(0);",
         {{F(1), F(2), 0x7fc00000, ALL}, {ALL, ALL, 0, ALL}}},
        {"ubfe o0.x, l(4), l(4), v0.x; ibfe o0.y, l(4), l(4), v0.x;"
         "bfi o0.z, l(8), l(8), v0.x, v0.y; firstbit_hi o0.w, v0.x;",
         {{0xa5, 0x11111111}, {10, -6u, 0x1111a511, 24}}},
        {"sincos o0.x, null, v0.x; round_ne o0.y, v0.y; round_ni o0.z, -v0.y; ftou o0.w, -v0.y;",
         {{0, F(2.5f)}, {0, F(2), F(-3), 0}}},
        /* 1.5 and -2 as doubles are 0x3ff8... and 0xc000... */
        {"ftod r0.xyzw, v0.xyxx; dadd o0.xy, r0.xyxy, -|r0.zwzw|; dmov_sat o0.zw, r0.xyxy;",
         {{F(1.5f), F(-2)}, {0, 0xbfe00000, 0, 0x3ff00000}}},
        {"itod r0.xyzw, v0.xyxx; dlt o0.yw, r0.xyzw, r0.zwxy;"
         "dmovc r1.xyzw, v0.zwzz, r0.xyzw, r0.zwxy; dtoi o0.xz, r1.xyzw;",
         {{-3u, 8, 0, 1}, {8, ALL, 8, 0}}},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void follows_flow_control(void **state) {
    (void)state;
    static const char choose[] =
        "mov r0.x, l(0); switch v0.x; case l(1); case l(2); iadd r0.x, r0.x, l(1);"
        "default; iadd r0.x, r0.x, l(10); breakc_nz v0.y; iadd r0.x, r0.x, l(100); break;"
        "case l(3); mov o0.y, l(7); ret; case l(4); mov r0.x, l(4); endswitch; mov o0.x, r0.x;";
    static const char count[] =
        "mov r0.xy, l(0); loop; iadd r0.x, r0.x, l(1); uge r1.x, r0.x, v0.x; breakc_nz r1.x;"
        "switch r0.x; case l(2); continue; case l(3); break; default; iadd r0.y, r0.y, r0.x; break;"
        "endswitch; iadd r0.y, r0.y, l(100); endloop; mov o0.xy, r0.xyxx;";
    static const char call[] = "mov r0.x, l(1); call l3; callc_nz v0.x, l3; mov o0.x, r0.x; ret;"
                               "label l1; loop; retc_nz v0.y; iadd r0.x, r0.x, l(1); break; endloop; ret;"
                               "label l3; ishl r0.x, r0.x, l(4); call l1; ret;";
    const Case cases[] = {
        {choose, {{2, 0}, {111}}},
        {choose, {{1, 1}, {11}}},
        {choose, {{9, 0}, {110}}},
        {choose, {{3}, {0, 7}}},
        {choose, {{4}, {4}}},
        {count, {{5}, {5, 305}}},
        {call, {{0, 0}, {0x11}}},
        {call, {{1, 0}, {0x111}}},
        {call, {{1, 1}, {0x100}}},
        {"mov o0.x, l(1); if_z v0.x; mov o0.x, l(2); ret; else; mov o0.y, l(3); endif;"
         "mov o0.z, l(4); ret; mov o0.w, l(5);",
         {{1}, {1, 3, 4, 0}}},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void indexes_registers(void **state) {
    (void)state;
    static const char array[] = "dcl_indexableTemp 2 3 4; mov x2[0].xy, l(1, 2, 0, 0); mov x2[v0.x + 1].y, l(9);"
                                "mov o0.xy, x2[v0.y + 0].xyxx; mov o0.z, x2[2].y;";
    const Case cases[] = {
        {array, {{1, 0}, {1, 2, 9}}},
        {array, {{ALL, 0}, {1, 9, 0}}},
        {array, {{2, 3}, {0, 0, 0}}},
        {"dcl_constantbuffer:1 cb1[8]; mov o0.x, cb1[2].w; mov o0.y, cb1[v0.x + 1].y; mov o0.z, cb1[5000].x;",
         {{3}, {constant_word(11), constant_word(17), 0}}},
        {"customdata:3 1 2 3 4 5 6 7 8; mov o0.xy, icb[v0.x + 0].wzzz; mov o0.z, icb[1].x; mov o0.w, icb[2].x;",
         {{1}, {8, 7, 5, 0}}},
        {"in C 1 x; in C 2 x; out D 1 y; out D 2 y; dcl_indexrange v1.x 2; dcl_indexrange o1.y 2;"
         "mov o0.x, v[v0.y + 1].x; mov o[v0.y + 1].y, l(50);",
         {{10, 1}, {12, 52}}},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void keeps_only_what_is_used(void **state) {
    (void)state;
    IrShader shader = read_valid(assemble("ps_4_0; in A 0 xy; in B 0 zw; in C 1 x; out SV_Target 0 xyzw 13;"
                                          "dcl_constantbuffer cb0[1]; dcl_constantbuffer cb5[1]; dcl_sampler s0;"
                                          "dcl_resource:3 t0 21845; dcl_input_ps:5 v0.zw; dcl_temps 1;"
                                          "sample r0.xyzw, v0.xyxx, t0.xyzw, s0; add o0.yz, v0.xwwx, cb5[2].xxxx;"));
    assert_int_equal(shader.binding_count, 1);
    assert_int_equal(shader.bindings[0].slot, 5);
    assert_int_equal(shader.bindings[0].size, 48);
    const IrElement *inputs = shader.inputs.elements;
    assert_int_equal(inputs[0].used | inputs[2].used, 0);
    assert_int_equal(inputs[1].used, 8);
    assert_int_equal(inputs[1].interpolation, IR_NO_PERSPECTIVE | IR_CENTROID);
    assert_int_equal(shader.outputs.elements[0].used, 6);
    assert_int_equal(shader.outputs.elements[0].system_value, IR_SV_TARGET);
}

static unsigned count_precise(const char *code) {
    IrProgram program = read_valid(assemble(code)).program;
    unsigned count = 0;
    for (IrValue value = 1; value < program.count; value++) count += program.code[value].flags & IR_PRECISE;
    return count;
}

static void is_precise_unless_allowed_to_refactor(void **state) {
    (void)state;
    assert_int_equal(count_precise("vs_4_0; in A 0 xyzw; out B 0 xyzw; mul o0.xyz, v0.xyzw, v0.w;"), 3);
    assert_int_equal(
        count_precise("vs_5_0; in A 0 xyzw; out B 0 xyzw; dcl_globalFlags:1; mul:0x500 o0.xyz, v0.xyzw, v0.w;"), 2);
}

static void turns_masks_back_into_bools(void **state) {
    (void)state;
    IrProgram program = read_valid(assemble_rows("loop; breakc_nz r0.x; iadd r1.x, r1.x, l(1); ieq r2.x, r1.x, v0.x;"
                                                 "ult r2.y, v0.y, r1.x; or r0.x, r2.x, r2.y; endloop; mov o0.x, r1.x;"))
                            .program;
    assert_int_equal(count_op(program, IR_SELECT) + count_op(program, IR_INE) + count_op(program, IR_IOR), 0);
    assert_int_equal(count_op(program, IR_OR), 1);
}

static void reads_inputs_before_a_loop(void **state) {
    (void)state;
    static const char code[] = "loop; iadd r0.x, r0.x, v0.z; loop; breakc_z r0.x; ushr r0.x, r0.x, v0.w; endloop;"
                               "iadd r1.x, r1.x, l(-1); breakc_z r1.x; endloop; mov o0.x, r0.x;";
    IrProgram program = read_valid(assemble_rows(code)).program, start = {program.code, 1};
    while (program.code[start.count].op != IR_LOOP) start.count++;
    assert_true(count_op(start, IR_INPUT) == 2 && count_op(program, IR_INPUT) == 2);
}

/* What each sample declares must survive being written and read again. */
static void check_samples(const IrShader *shaders) {
    const IrShader *hull = &shaders[STAGE_HULL], *geometry = &shaders[STAGE_GEOMETRY], *pixel = &shaders[STAGE_PIXEL];
    assert_true(hull->input_vertices == 4 && hull->output_vertices == 3 && hull->max_factor == 9);
    assert_true(hull->spacing == IR_SPACING_FRACTIONAL_ODD && hull->output_primitive == IR_OUTPUT_TRIANGLES_CCW);
    assert_int_equal(count_op(hull->patch_program, IR_OUTPUT), 4);
    assert_int_equal(count_op(hull->patch_program, IR_INPUT), 4);
    assert_int_equal(hull->inputs.elements[0].used, 15);
    assert_int_equal(shaders[STAGE_DOMAIN].patch_constants.elements[1].used, 2);
    assert_true(geometry->input_vertices == 6 && geometry->instances == 5 && geometry->output_vertices == 6);
    assert_int_equal(geometry->output_primitive, IR_OUTPUT_LINES);
    assert_true(count_op(geometry->program, IR_EMIT) == 2 && count_op(geometry->program, IR_CUT) == 1);
    assert_true(pixel->early_depth && pixel->binding_count == 6 && pixel->bindings[4].samples == 4);
    assert_int_equal(pixel->inputs.elements[1].interpolation, IR_PER_SAMPLE);
    assert_int_equal(pixel->inputs.elements[2].interpolation, IR_FLAT);
    assert_int_equal(count_op(pixel->program, IR_SAMPLE), 5);

    const IrShader *compute = &shaders[STAGE_COMPUTE];
    assert_memory_equal(compute->group_size, ((uint32_t[]){8, 4, 2}), sizeof compute->group_size);
    assert_true(compute->shared_count == 2 && compute->shared[0].size == 128 && compute->shared[0].stride == 8);
    assert_true(compute->binding_count == 5 && compute->bindings[2].coherent &&
                compute->bindings[3].kind == IR_BIND_COUNTER);
    const IrBinding *ranges = shaders[STAGE_COUNT].bindings;
    assert_true(ranges[0].slot == 2 && ranges[0].count == 4 && ranges[0].space == 1 && ranges[0].size == 64);
    assert_true(ranges[2].slot == 10 && ranges[2].count == UINT32_MAX && ranges[2].space == 7);
}

static void reads_and_rewrites_every_stage(void **state) {
    (void)state;
    IrShader shaders[COUNT_OF(sample_shaders)];
    for (size_t i = 0; i < COUNT_OF(shaders); i++) shaders[i] = read_valid(assemble(sample_shaders[i]));
    check_samples(shaders);
    for (size_t i = 0; i < COUNT_OF(shaders); i++) shaders[i] = read_valid(write_valid(&shaders[i]));
    check_samples(shaders);
}

static void assert_refused(const char *code, const char *cause) {
    IrShader shader;
    const char *error;
    if (dxbc_read(&arena, assemble(code), &shader, &error) != DXBC_INVALID) fail_msg("%s\nis accepted", code);
    assert_contains(error, cause);
}

static void refuses_with_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"vs_6_0; ret;", "Shader Model 6.0"},
        {"vs_5_0; dcl_temps 1; mov r1.x, l(0);", "r1 is not declared"},
        {"vs_5_0; dcl_temps 4097;", "dcl_temps"},
        {"vs_5_0; mov o0.x, l(0);", "o0 is not declared"},
        {"vs_5_0; out B 0 x; mov o0.x;", "cut short"},
        {"vs_5_0; out B 0 x; mov o0.x, vThreadID.x;", "vThreadID"},
        {"vs_5_0; out B 0 xy; out C 0 yz;", "C overlaps"},
        {"vs_5_0; discard_z l(0);", "discard is not an instruction of vs_5_0"},
        {"vs_4_1; out B 0 x; rcp o0.x, l(1);", "rcp is not an instruction of vs_4_1"},
        {"vs_5_0; loop; if_z l(0); endloop; endif;", "endloop is outside"},
        {"vs_5_0; if_z l(0); else; else; endif;", "else is outside"},
        {"vs_5_0; loop; call l0; endloop; ret; label l0; break; ret;", "break is outside"},
        {"vs_5_0; loop;", "loop has no end"},
        {"vs_5_0; call l0; ret; label l0; call l0; ret;", "calls itself"},
        {"vs_5_0; call l7;", "no label"},
        {"vs_5_0; nop; dcl_temps 1;", "after the first instruction"},
        {"vs_5_0; dcl_function_body 0;", "class linkage"},
        {"vs_5_0; dcl_constantbuffer cb14[1];", "out of range"},
        {"vs_5_0; dcl_sampler s0; dcl_sampler s0;", "s0 is declared twice"},
        {"vs_5_0; dcl_resource_structured t0 6;", "out of range"},
        {"vs_5_0; dcl_resource_raw t0; dcl_temps 1; ld r0.x, l(0), t0.xxxx;", "ld cannot use t0"},
        {"vs_5_0; dcl_resource_raw t0; store_raw t0.x, l(0), l(0);", "store_raw cannot use t0"},
        {"vs_5_0; dcl_uav_typed:1 u0 21845; atomic_or u0, l(0), l(0);", "atomic_or cannot use u0"},
        {"vs_5_1; dcl_resource_raw t0[2][3] 0; dcl_temps 1; ld_raw r0.x, l(0), t0[4].xxxx;", "outside its range"},
        {"ps_5_0; out SV_Target 8 x 13;", "SV_Target cannot be"},
        {"ps_5_0; mov oDepth, l(0);", "oDepth"},
        {"ps_5_0; sync:1;", "only a compute shader"},
        {"cs_5_0; ret;", "thread group size"},
        {"cs_5_0; dcl_thread_group 33 32 1;", "thread group size"},
        {"cs_5_0; dcl_thread_group 1 1 1; dcl_tgsm_raw g0 32768; dcl_tgsm_raw g1 4;", "out of range"},
        {"gs_4_0; out B 0 xyzw; dcl_inputprimitive:1; dcl_outputtopology:1; dcl_maxout 257;", "vertex count"},
        {"gs_4_0; in A 0 x; dcl_inputprimitive:2; dcl_temps 1; mov r0.x, v[2][0].x;", "vertex 2 of 2"},
        {"ds_5_0; patch SV_TessFactor 0 x 11 3; dcl_tessellator_domain:2;", "SV_TessFactor cannot be"},
        {"hs_5_0; hs_decls; dcl_input_control_point_count:33;", "input control points"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_refused(cases[i][0], cases[i][1]);
}

static const char *nested_ifs(unsigned depth) {
    const char *code = "mov o0.x, l(1);";
    while (depth--) code = arena_print(&arena, "if_nz v0.x; %s endif;", code);
    return arena_print(&arena, "vs_5_0; in A 0 x; out B 0 x; %s", code);
}

static void limits_nesting_and_expansion(void **state) {
    (void)state;
    read_valid(assemble(nested_ifs(DXBC_MAX_NESTING)));
    assert_refused(nested_ifs(IR_MAX_NESTING), "nested too deeply");
    const char *code = "vs_5_0; call l0; ret;";
    for (unsigned i = 0; i < 30; i++)
        code = arena_print(&arena, "%s label l%u; call l%u; call l%u; ret;", code, i, i + 1, i + 1);
    assert_refused(arena_print(&arena, "%s label l30; ret;", code), "too ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computes_as_the_spec_says),
        cmocka_unit_test(follows_flow_control),
        cmocka_unit_test(indexes_registers),
        cmocka_unit_test(keeps_only_what_is_used),
        cmocka_unit_test(is_precise_unless_allowed_to_refactor),
        cmocka_unit_test(turns_masks_back_into_bools),
        cmocka_unit_test(reads_inputs_before_a_loop),
        cmocka_unit_test(reads_and_rewrites_every_stage),
        cmocka_unit_test(refuses_with_the_cause),
        cmocka_unit_test(limits_nesting_and_expansion),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
