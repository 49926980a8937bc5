/* What the intrinsic functions compute, against the C library and arithmetic. */
#include "hlsl/run.h"

#include <math.h>

static void assert_expression(Harness *h, const char *expression, const double *expected) {
    char program[512];
    snprintf(program, sizeof program, "float4 test() { float4 a, b; uint2 u; return %s; }", expression);
    assert_gives(h, program, expected, 1e-4);
}

static void functions_agree_with_the_c_library(void **state) {
    static const struct {
        const char *name;
        double (*function)(double);
        double offset;
    } cases[] = {{"acos", acos, -0.8}, {"asin", asin, -0.8}, {"atan", atan, -2.1},   {"cos", cos, -1},
                 {"cosh", cosh, -1},   {"sin", sin, -1},     {"sinh", sinh, -1},     {"tan", tan, -1},
                 {"tanh", tanh, -1},   {"exp", exp, -1},     {"exp2", exp2, -1},     {"log", log, 0},
                 {"log2", log2, 0},    {"log10", log10, 0},  {"sqrt", sqrt, 0},      {"ceil", ceil, -1},
                 {"floor", floor, -1}, {"round", rint, -1},  {"trunc", trunc, -1.5}, {"abs", fabs, -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char expression[64];
        double expected[4];
        snprintf(expression, sizeof expression, "%s(v * 0.4 + %g)", cases[i].name, cases[i].offset);
        for (unsigned k = 0; k < 4; k++) expected[k] = cases[i].function((k + 1) * 0.4 + cases[i].offset);
        assert_expression(*state, expression, expected);
    }
}

static void others_agree_with_arithmetic(void **state) {
    static const struct {
        const char *expression;
        double expected[4];
    } cases[] = {
        {"atan2(v.xxxx * float4(1, 1, -1, -1), float4(1, -1, -1, 0))",
         {M_PI / 4, 3 * M_PI / 4, -3 * M_PI / 4, -M_PI / 2}},
        {"float4(pow(-v.y, 5), pow(v.w, 0.5), pow(v.w, v.z / 2), pow(v.y, -2))", {-32, 2, 8, 0.25}},
        {"float4(degrees(v.x), radians(v.x * 90), rcp(v.w), rsqrt(v.w))", {180 / M_PI, M_PI / 2, 0.25, 0.5}},
        {"float4(lerp(v.y, v.w, 0.25), smoothstep(1, 5, v.y), step(v.yz, 2))", {2.5, 0.15625, 1, 0}},
        {"float4(fmod(-7, v.z), frac(-v.x / 4), ldexp(v.z, v.y), mad(v.y, v.z, v.w))", {-1, 0.75, 12, 10}},
        {"float4(modf(-v.z / 2, a.x), a.x, frexp(v.z * 4, b.x), b.x)", {-0.5, -1, 0.75, 4}},
        {"(sincos(v.xx - 1, a.xy, b.xy), float4(a.xy, b.xy))", {0, 0, 1, 1}},
        {"clamp(v, 1.5, 3.5) + saturate(v - 2.5) + sign(v - 2)", {0.5, 2, 4.5, 5.5}},
        {"float4(min(-(int)v.x, 1), min(-(uint)v.x, 1u), max(v.x, v.y), abs(-(int)v.z))", {-1, 1, 2, 3}},
        {"(a = asfloat(uint4(0x7f800000, 0x7fc00000, 0, 0xff800000) * (uint)v.x), isfinite(a) + 2 * isinf(a) + 4 * isnan(a))",
         {2, 4, 1, 2}},
        {"float4(any(v > 3), all(v > 1), all(v), any(v - v))", {1, 0, 1, 0}},
        {"float4(dot(v, v), length(v.zw), distance(v.xy, v.zw + float2(1, 2)), normalize(v.zw).x)", {30, 5, 5, 0.6}},
        {"float4(cross(v.xyz, v.wzy), determinant(float3x3(2, 0, 1, v.xzy, 1, 1, v.w)))", {-5, 10, -5, 18}},
        {"float4(reflect(v.xy, float2(0, 1)), faceforward(v.zw, v.xy, v.xy))", {1, -2, -3, -4}},
        {"float4(refract(float2(0.6, -0.8), v.xx * float2(0, 1), 4.0 / 3), refract(float2(0.8, -0.6), float2(0, 1), v.y))",
         {0.8, -0.6, 0, 0}},
        {"float4(mul(v.xy, float2x2(v)), mul(float2x2(v), v.xy))", {7, 10, 5, 11}},
        {"float4(mul(transpose(float2x2(v)), mul(2, float2x2(v))))", {20, 28, 28, 40}},
        {"lit(v.y, v.z, v.y) + dst(v, v.wzyx)", {2, 8, 12, 2}},
        {"D3DCOLORtoUBYTE4(v / 5)", {153, 102, 51, 204}},
        {"float4(countbits((uint)v.z), firstbithigh((uint)v.w * 5), firstbitlow((int)v.w), reversebits((uint)v.x) >> 30)",
         {2, 4, 2, 2}},
        {"float4(firstbithigh(-(int)v.w), firstbithigh((int)v.x - 1), f32tof16(v.x), f16tof32(0x4000 * v.x))",
         {1, -1, 0x3c00, 2}},
        {"(asuint((double)v.x, u.x, u.y), float4(u.x, u.y >> 20, asdouble(u.x, u.y + 0x100000), fma((double)v.y, 3, 1)))",
         {0, 0x3ff, 2, 7}},
        {"msad4(0x0201 * v.x, uint2(0x04030201, 0x08070605), v)", {1, 4, 7, 10}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_expression(*state, cases[i].expression, cases[i].expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {HARNESS_TEST(functions_agree_with_the_c_library),
                                       HARNESS_TEST(others_agree_with_arithmetic)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
