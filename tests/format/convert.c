/* Conversion of texels, against the arithmetic of the functional spec's section 3.2. */
#include "format/convert.h"

#include "support/test.h"

#include <math.h>

static uint32_t pack(Format format, float r, float g, float b, float a) {
    uint32_t values[4] = {float_to_bits(r), float_to_bits(g), float_to_bits(b), float_to_bits(a)}, words[4];
    assert_true(format_pack_constant(format, values, words));
    return words[0];
}

static uint32_t pack_red(Format format, float red) { return pack(format, red, 0, 0, 0); }

static uint32_t unpack_bits(Format format, uint32_t word, unsigned channel) {
    uint32_t values[4];
    assert_true(format_unpack_constant(format, (uint32_t[4]){word}, values));
    return values[channel];
}

static float unpack(Format format, uint32_t word, unsigned channel) {
    return float_from_bits(unpack_bits(format, word, channel));
}

static void every_channel_lies_within_its_texel(void **state) {
    (void)state;
    for (unsigned format = 0; format < 256; format++) {
        const FormatInfo *info = format_info(format);
        assert_int_equal(format_info(info->family)->bytes, info->bytes);
        for (unsigned i = 0; i < 4 && info->block_width == 1; i++)
            assert_true(info->channels[i].shift + info->channels[i].bits <= 8 * info->bytes);
    }
    assert_null(format_info(FORMAT_COUNT)->name);
}

static void normalized_numbers_are_exact_quotients_and_come_back(void **state) {
    (void)state;
    const struct {
        Format format;
        unsigned channel;
    } cases[] = {{FORMAT_R8G8B8A8_UNORM, 0}, {FORMAT_B8G8R8A8_UNORM, 0},    {FORMAT_A8_UNORM, 3},
                 {FORMAT_R16G16_UNORM, 1},   {FORMAT_R10G10B10A2_UNORM, 1}, {FORMAT_R10G10B10A2_UNORM, 3},
                 {FORMAT_B5G6R5_UNORM, 0},   {FORMAT_B5G6R5_UNORM, 1},      {FORMAT_B5G5R5A1_UNORM, 3},
                 {FORMAT_B4G4R4A4_UNORM, 1}, {FORMAT_D24_UNORM_S8_UINT, 0}, {FORMAT_R8G8_SNORM, 1},
                 {FORMAT_R16_SNORM, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const FormatInfo *info = format_info(cases[i].format);
        FormatChannel channel = info->channels[cases[i].channel];
        bool is_signed = info->number == NUMBER_SNORM;
        int most = (1 << (channel.bits - is_signed)) - 1, step = most / 1500 + 1;
        for (int code = most; code >= (is_signed ? -most : 0); code -= step) {
            uint32_t word = ((uint32_t)code & ((1u << channel.bits) - 1)) << channel.shift;
            float values[4] = {0};
            values[cases[i].channel] = unpack(cases[i].format, word, cases[i].channel);
            assert_int_equal(float_to_bits(values[cases[i].channel]), float_to_bits((float)code / (float)most));
            assert_int_equal(pack(cases[i].format, values[0], values[1], values[2], values[3]), word);
        }
    }
}

static void normalized_numbers_clamp_and_round(void **state) {
    (void)state;
    assert_int_equal(pack(FORMAT_R8G8B8A8_UNORM, NAN, INFINITY, -1, 0.5f), 0x8000ff00);
    assert_int_equal(pack(FORMAT_B8G8R8A8_UNORM, 1, 0.4f / 255, 0.6f / 255, NAN), 0x00ff0001);
    assert_int_equal(pack(FORMAT_R8G8B8A8_SNORM, NAN, -INFINITY, 2, -0.25f), 0xe07f8100);
    assert_int_equal(pack_red(FORMAT_R8_SNORM, 0.999f), 127);
    assert_true(unpack(FORMAT_R8_SNORM, 0x80, 0) == -1);
}

static double ideal_srgb_code(double linear) {
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}

static void srgb_is_within_its_tolerance(void **state) {
    (void)state;
    for (uint32_t code = 0; code < 256; code++) {
        float linear = unpack(FORMAT_R8G8B8A8_UNORM_SRGB, code, 0);
        assert_true(fabs(ideal_srgb_code(linear) - code) < 0.02);
        assert_int_equal(pack_red(FORMAT_R8G8B8A8_UNORM_SRGB, linear), code);
    }
    for (int i = 0; i <= 3000; i++) {
        float linear = (float)(i * i) / (3000 * 3000);
        assert_true(fabs(pack_red(FORMAT_R8G8B8A8_UNORM_SRGB, linear) - ideal_srgb_code(linear)) < 0.52);
    }
    assert_int_equal(unpack_bits(FORMAT_R8G8B8A8_UNORM_SRGB, 0, 0), 0);
    assert_int_equal(unpack_bits(FORMAT_R8G8B8A8_UNORM_SRGB, 255, 0), float_to_bits(1));
    assert_int_equal(pack(FORMAT_B8G8R8A8_UNORM_SRGB, 7, NAN, -1, 0.2f), 0x33ff0000);
}

static void srgb_in_fixed_point_rises_from_zero_to_one(void **state) {
    (void)state;
    uint16_t table[256];
    assert_true(format_linear_table(table));
    for (unsigned code = 1; code < 256; code++)
        assert_true(table[code] > table[code - 1] &&
                    fabs(ideal_srgb_code((double)table[code] / FORMAT_LINEAR_ONE) - code) < 0.13);
    assert_int_equal(table[0], 0);
    assert_int_equal(table[255], FORMAT_LINEAR_ONE);
}

static void every_small_float_has_its_value(void **state) {
    (void)state;
    for (unsigned channel = 0; channel < 3; channel++) {
        FormatChannel field = format_info(FORMAT_R11G11B10_FLOAT)->channels[channel];
        for (uint32_t bits = 0, unit = 1u << (field.bits - 5); bits < 32 * unit; bits++) {
            uint32_t others = ~((32 * unit - 1) << field.shift), exponent = bits / unit;
            float value = unpack(FORMAT_R11G11B10_FLOAT, bits << field.shift | others, channel);
            float fraction = (float)(bits % unit) / (float)unit;
            if (exponent == 31)
                assert_true(fraction > 0 ? isnan(value) : value == INFINITY);
            else
                assert_int_equal(float_to_bits(value), float_to_bits(exponent ? ldexpf(1 + fraction, (int)exponent - 15)
                                                                              : ldexpf(fraction, -14)));
        }
    }
}

static void small_floats_round_toward_zero(void **state) {
    (void)state;
    assert_int_equal(pack(FORMAT_R16G16_FLOAT, 1 + 0x1.fp-11f, -1e9f, 0, 0), 0xfbff3c00);
    assert_int_equal(pack(FORMAT_R16G16_FLOAT, -NAN, 0x1p-24f, 0, 0), 0x00017e00);
    assert_int_equal(pack(FORMAT_R11G11B10_FLOAT, 1.02f, -3, 1e9f, 0), 0x3c1 | 0x3dfu << 22);
    assert_int_equal(pack(FORMAT_R11G11B10_FLOAT, INFINITY, -NAN, -INFINITY, 0), 0x7c0 | 0x7e0 << 11);
    assert_int_equal(pack_red(FORMAT_R32_FLOAT, -NAN), 0x7fc00000);
    assert_true(unpack(FORMAT_R11G11B10_FLOAT, 1 << 11, 1) == 0x1p-20f);
    assert_true(unpack(FORMAT_R11G11B10_FLOAT, 0x1f0u << 22, 2) == 1.5f);
    assert_true(unpack(FORMAT_R16G16_FLOAT, 0xc1000000, 1) == -2.5f);
}

static void shared_exponents_follow_the_worked_example(void **state) {
    (void)state;
    assert_true(unpack(FORMAT_R9G9B9E5_SHAREDEXP, 0x999320c8, 0) == 6.25f);
    assert_true(unpack(FORMAT_R9G9B9E5_SHAREDEXP, 0x999320c8, 2) == 3.125f);
    assert_int_equal(pack(FORMAT_R9G9B9E5_SHAREDEXP, 6.25f, 12.5f, 3.125f, 1), 0x999320c8);
    assert_int_equal(pack(FORMAT_R9G9B9E5_SHAREDEXP, INFINITY, NAN, -1, 1), 0xf80001ff);
    assert_int_equal(pack_red(FORMAT_R9G9B9E5_SHAREDEXP, 0.9999f), 16u << 27 | 256);
}

static void integers_clamp_and_extend(void **state) {
    (void)state;
    uint32_t words[4];
    assert_true(format_pack_constant(FORMAT_R8G8B8A8_SINT, (uint32_t[]){200, -200u, -5u, 5}, words));
    assert_int_equal(words[0], 0x05fb807f);
    assert_true(format_pack_constant(FORMAT_R10G10B10A2_UINT, (uint32_t[]){UINT32_MAX, 0, 1, 9}, words));
    assert_int_equal(words[0], 0xc01003ff);
    assert_true(format_pack_constant(FORMAT_D32_FLOAT_S8X24_UINT, (uint32_t[4]){float_to_bits(0.5f), 7}, words));
    assert_memory_equal(words, ((uint32_t[]){float_to_bits(0.5f), 7}), 8);
    assert_int_equal(unpack_bits(FORMAT_R16G16_SINT, 0x80000000, 1), 0xffff8000);
    assert_int_equal(unpack_bits(FORMAT_X24_TYPELESS_G8_UINT, 0x42ffffff, 1), 0x42);
}

static void missing_channels_have_defaults(void **state) {
    (void)state;
    assert_int_equal(unpack_bits(FORMAT_R8_UINT, 9, 3), 1);
    assert_int_equal(unpack_bits(FORMAT_R8_UINT, 9, 2), 0);
    assert_int_equal(unpack_bits(FORMAT_B8G8R8X8_UNORM, 0, 3), float_to_bits(1));
    assert_int_equal(unpack_bits(FORMAT_A8_UNORM, 255, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_channel_lies_within_its_texel),
        cmocka_unit_test(normalized_numbers_are_exact_quotients_and_come_back),
        cmocka_unit_test(normalized_numbers_clamp_and_round),
        cmocka_unit_test(srgb_is_within_its_tolerance),
        cmocka_unit_test(srgb_in_fixed_point_rises_from_zero_to_one),
        cmocka_unit_test(every_small_float_has_its_value),
        cmocka_unit_test(small_floats_round_toward_zero),
        cmocka_unit_test(shared_exponents_follow_the_worked_example),
        cmocka_unit_test(integers_clamp_and_extend),
        cmocka_unit_test(missing_channels_have_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
