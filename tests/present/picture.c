/* The conversion of swap-chain formats for display. */
#include "present/picture.h"

#include "support/test.h"

#include <math.h>

enum { COLOR_BITS = 0xffffff };

static void convert_row(void *pixels, uint32_t width, Format format) {
    Picture picture = {pixels, (size_t)width * format_info(format)->bytes, width, 1, format};
    assert_true(picture_convert(&picture));
    assert_int_equal(picture.format, FORMAT_B8G8R8X8_UNORM);
}

static void red_and_blue_swap_at_every_width(void **state) {
    (void)state;
    for (uint32_t width = 1; width < 10; width++) {
        uint32_t pixels[10];
        for (uint32_t x = 0; x < 10; x++) pixels[x] = 0x00302010 + x;
        convert_row(pixels, width, FORMAT_R8G8B8A8_UNORM);
        for (uint32_t x = 0; x < 10; x++) assert_int_equal(pixels[x], x < width ? 0x102030 + (x << 16) : 0x302010 + x);
    }
}

static void ten_bits_round_to_nearest(void **state) {
    (void)state;
    uint32_t pixels[1024];
    for (uint32_t i = 0; i < 1024; i++) pixels[i] = i | (1023 - i) << 20;
    convert_row(pixels, 1024, FORMAT_R10G10B10A2_UNORM);
    for (uint32_t i = 0; i < 1024; i++)
        assert_int_equal(pixels[i] & COLOR_BITS, lround(i * 255.0 / 1023) << 16 | lround((1023 - i) * 255.0 / 1023));
}

static double expected_srgb(uint32_t half) {
    if (half > 0x7c00) return 0;
    int exponent = (int)(half >> 10);
    double linear = fmin(exponent ? ldexp(1024 + (half & 1023), exponent - 25) : ldexp(half, -24), 1);
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}

static void every_half_is_encoded_as_srgb(void **state) {
    (void)state;
    static union {
        uint64_t wide[65536];
        uint32_t narrow[65536];
    } pixels;
    for (uint32_t half = 0; half < 65536; half++) pixels.wide[half] = half;
    convert_row(&pixels, 65536, FORMAT_R16G16B16A16_FLOAT);
    for (uint32_t half = 0; half < 65536; half++) {
        assert_int_equal(pixels.narrow[half] & 0xffff, 0);
        assert_true(fabs((pixels.narrow[half] >> 16 & 0xff) - expected_srgb(half)) <= 0.6); /* spec 3.2.3.8 */
    }
}

static void gamma_maps_each_channel(void **state) {
    (void)state;
    uint32_t pixel = 0x010203;
    const GammaRamp ramp = {.red[1] = 0x40, .green[2] = 0x50, .blue[3] = 0x60};
    picture_apply_gamma(&(Picture){(uint8_t *)&pixel, 4, 1, 1, FORMAT_B8G8R8X8_UNORM}, &ramp);
    assert_int_equal(pixel, 0x405060);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(red_and_blue_swap_at_every_width),
        cmocka_unit_test(ten_bits_round_to_nearest),
        cmocka_unit_test(every_half_is_encoded_as_srgb),
        cmocka_unit_test(gamma_maps_each_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
