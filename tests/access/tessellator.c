/* The tessellator's patterns, against the rules of the functional spec's section 11.7. */
#include "cpu/tessellator.h"

#include "rig.h"

#include <math.h>

static Tessellation pattern;

static bool run(IrDomain domain, IrSpacing spacing, IrOutputPrimitive primitive, const float factors[6]) {
    IrShader hull = {.domain = (uint8_t)domain, .spacing = (uint8_t)spacing, .output_primitive = (uint8_t)primitive};
    return tessellate(&pattern, &hull, factors, factors + 4);
}

static uint32_t segments(IrSpacing spacing, float factor) {
    if (spacing == IR_SPACING_FRACTIONAL_ODD) return (uint32_t)ceilf(CLAMP(factor, 1, 63)) | 1;
    uint32_t whole = (uint32_t)ceilf(CLAMP(factor, 1, 64));
    return spacing == IR_SPACING_FRACTIONAL_EVEN ? whole + whole % 2 : whole;
}

static bool has_point(float u, float v) {
    for (uint32_t i = 0; i < pattern.point_count; i++)
        if (pattern.u[i] == u && pattern.v[i] == v) return true;
    return false;
}

/* If each triangle's sides are met by others', the signed areas add up to the domain's exactly. */
static void check_cover(double area, uint32_t boundary_points) {
    double sum = 0;
    for (const uint16_t *t = pattern.indices; t < pattern.indices + pattern.index_count; t += 3) {
        const float *u = pattern.u, *v = pattern.v;
        double part =
            ((double)(u[t[1]] - u[t[0]]) * (v[t[2]] - v[t[0]]) - (double)(u[t[2]] - u[t[0]]) * (v[t[1]] - v[t[0]])) / 2;
        assert_true(part * area > -1e-5);
        sum += part;
    }
    assert_true(sum == area);
    assert_int_equal(pattern.index_count / 3, 2 * pattern.point_count - boundary_points - 2);
}

static void triangles_cover_the_domain_and_edges_are_symmetric(void **state) {
    for (unsigned round = 0; round < 600; round++) {
        bool quad = round % 2, clockwise = round / 2 % 2;
        IrSpacing spacing = 1 + round / 4 % 4;
        float factors[6];
        uint32_t boundary = 0;
        for (unsigned i = 0; i < 6; i++) factors[i] = (float)(1 + rig_random(*state, round % 5 ? 50 : 560)) / 8;
        for (unsigned i = 0; i < 3u + quad; i++) boundary += segments(spacing, factors[i]);
        assert_true(run(quad ? IR_DOMAIN_QUAD : IR_DOMAIN_TRIANGLE, spacing,
                        clockwise ? IR_OUTPUT_TRIANGLES_CW : IR_OUTPUT_TRIANGLES_CCW, factors));
        check_cover((quad ? 1 : 0.5) * (clockwise ? 1 : -1), boundary);
        for (uint32_t i = 0; i < boundary; i++)
            if (pattern.v[i] == 0) assert_true(has_point(1 - pattern.u[i], 0));
    }
}

static void the_greatest_factors_fill_the_arrays(void **state) {
    (void)state;
    assert_true(
        run(IR_DOMAIN_QUAD, IR_SPACING_INTEGER, IR_OUTPUT_TRIANGLES_CW, (float[]){64, 99, INFINITY, 64, 64, 1e9f}));
    assert_int_equal(pattern.point_count, TESSELLATOR_MAX_POINTS);
    assert_int_equal(pattern.index_count, TESSELLATOR_MAX_INDICES);
}

/* Half way from two segments to four, the new points are half way from the middle to the quarters. */
static void fractional_points_slide(void **state) {
    (void)state;
    assert_true(run(IR_DOMAIN_ISOLINE, IR_SPACING_FRACTIONAL_EVEN, IR_OUTPUT_LINES, (float[6]){1.2f, 3}));
    assert_int_equal(pattern.point_count, 10);
    assert_int_equal(pattern.index_count, 16);
    assert_near(pattern.u, (double[]){0, 0.375, 0.5, 0.625, 1, 0}, 6, 0);
    assert_near(pattern.v + 4, (double[]){0, 0.5}, 2, 0);
    assert_memory_equal(pattern.indices + 6, ((uint16_t[]){3, 4, 5, 6}), 8);
}

static void only_an_edge_culls(void **state) {
    (void)state;
    assert_false(run(IR_DOMAIN_TRIANGLE, IR_SPACING_INTEGER, IR_OUTPUT_POINTS, (float[6]){1, 1, 0, 1, 1}));
    assert_false(run(IR_DOMAIN_QUAD, IR_SPACING_INTEGER, IR_OUTPUT_POINTS, (float[6]){1, 1, 1, NAN, 1, 1}));
    assert_true(run(IR_DOMAIN_TRIANGLE, IR_SPACING_INTEGER, IR_OUTPUT_POINTS, (float[6]){1, 1, 1, 0, NAN}));
    assert_int_equal(pattern.index_count, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(triangles_cover_the_domain_and_edges_are_symmetric),
        cmocka_unit_test(the_greatest_factors_fill_the_arrays),
        cmocka_unit_test(fractional_points_slide),
        cmocka_unit_test(only_an_edge_culls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
