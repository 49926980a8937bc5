/* Blocks that are written field by field, and the texels that the functional spec's section 19.5 gives for them. */
#include "format/decode.h"

#include "base/util.h"
#include "support/test.h"

typedef struct {
    uint8_t bytes[16];
    unsigned length;
} Block;

static void put(Block *block, unsigned count, uint32_t value) {
    for (unsigned i = 0; i < count; i++, block->length++)
        block->bytes[block->length / 8] |= (uint8_t)((value >> i & 1) << block->length % 8);
}

static void put_each(Block *block, unsigned width, const uint32_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) put(block, width, values[i]);
}
#define PUT(block, width, ...) put_each(block, width, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

typedef union {
    uint32_t words[16];
    uint16_t shorts[16], halves[16][4];
} Texels;

static Texels decode(Format format, const Block *block) {
    Texels texels;
    format_decode(format, block->bytes, 1, (uint8_t *)&texels, 4u * format_info(format_decoded(format))->bytes);
    return texels;
}

static void bc1_has_four_colors_or_three_and_transparency(void **state) {
    (void)state;
    Block four = {0}, three = {0};
    PUT(&four, 16, 0xf800, 0x07ff), PUT(&four, 2, 0, 1, 2, 3);
    assert_memory_equal(decode(FORMAT_BC1_UNORM, &four).words,
                        ((uint32_t[]){0xff0000ff, 0xffffff00, 0xff5555aa, 0xffaaaa55}), 16);
    PUT(&three, 16, 0x0010, 0x8000), PUT(&three, 2, 0, 1, 2, 3);
    assert_memory_equal(decode(FORMAT_BC1_UNORM, &three).words, ((uint32_t[]){0xff840000, 0xff000084, 0xff420042, 0}),
                        16);
}

static void bc2_and_bc3_always_have_four_colors(void **state) {
    (void)state;
    Block explicit = {0}, ramped = {0};
    PUT(&explicit, 32, 0xf3, 0, 0xffff0000, 0xb);
    assert_memory_equal(decode(FORMAT_BC2_UNORM, &explicit).words, ((uint32_t[]){0x33aaaaaa, 0xff555555}), 8);
    PUT(&ramped, 8, 70, 0), PUT(&ramped, 3, 2, 7);
    ramped.length = 64, PUT(&ramped, 32, 0xffff0000, 0xb);
    assert_memory_equal(decode(FORMAT_BC3_UNORM, &ramped).words, ((uint32_t[]){0x3caaaaaa, 0x0a555555}), 8);
}

static void bc4_and_bc5_keep_sixteen_bits(void **state) {
    (void)state;
    Block block = {0};
    PUT(&block, 8, 255, 0), PUT(&block, 3, 0, 1, 2, 7);
    block.length = 64, PUT(&block, 8, 0x80, 0x7f), PUT(&block, 3, 0, 3, 6, 7);
    assert_memory_equal(decode(FORMAT_BC4_UNORM, &block).shorts, ((uint16_t[]){65535, 0, 56173, 9362}), 8);
    Texels pairs = decode(FORMAT_BC5_SNORM, &block);
    const int16_t greens[4] = {-32767, -6553, -32767, 32767};
    for (size_t i = 0; i < 4; i++) assert_int_equal((int16_t)(pairs.words[i] >> 16), greens[i]);
}

static void bc6h_unquantizes_and_applies_differences(void **state) {
    (void)state;
    Block plain = {0}, differences = {0}, reserved = {0};
    put(&plain, 5, 3), PUT(&plain, 10, 0, 1023, 512, 1023, 0, 512), put(&plain, 3, 0), PUT(&plain, 4, 15, 8);
    const uint16_t expected[3][4] = {
        {0, 0x7bff, 0x3e0f, 0x3c00}, {0x7bff, 0, 0x3e0f, 0x3c00}, {0x41df, 0x3a20, 0x3e0f, 0x3c00}};
    assert_memory_equal(decode(FORMAT_BC6H_UF16, &plain).halves, expected, sizeof expected);
    /* Red starts at 2 in eleven bits, and falls by 5. */
    put(&differences, 5, 7), PUT(&differences, 10, 2, 0, 0, 0x1fb, 0, 0), put(&differences, 3, 0),
        put(&differences, 4, 15);
    Texels texels = decode(FORMAT_BC6H_SF16, &differences);
    assert_int_equal(texels.halves[0][0], (2 * 32 + 16) * 31 / 32);
    assert_int_equal(texels.halves[1][0], 0x8000 | (3 * 32 + 16) * 31 / 32);
    PUT(&reserved, 32, 0xfffffff3, UINT32_MAX);
    assert_memory_equal(decode(FORMAT_BC6H_UF16, &reserved).halves, ((uint16_t[]){0, 0, 0, 0x3c00}), 8);
}

static void bc7_partitions_and_rotates(void **state) {
    (void)state;
    /* Mode 1, partition 0: the right half is the second subset, and the last texel its anchor. */
    Block split = {0}, rotated = {0}, reserved = {0};
    put(&split, 2, 2), put(&split, 6, 0), PUT(&split, 6, 0, 63, 0, 0, 0, 0, 0, 63, 0, 0, 0, 0), PUT(&split, 1, 0, 1);
    put(&split, 2, 0), PUT(&split, 3, 7, 0, 7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), put(&split, 2, 3);
    Texels texels = decode(FORMAT_BC7_UNORM, &split);
    assert_memory_equal(texels.words, ((uint32_t[]){0xff000000, 0xff0000fd, 0xff020202, 0xff02ff02}), 16);
    assert_int_equal(texels.words[15], 0xff020002 | ((2 * 37 + 255 * 27 + 32) / 64) << 8);
    /* Mode 5, with green as the scalar. */
    put(&rotated, 6, 32), put(&rotated, 2, 2), PUT(&rotated, 7, 127, 127, 64, 64, 0, 0), PUT(&rotated, 8, 10, 74);
    put(&rotated, 31, 0), put(&rotated, 1, 1);
    assert_int_equal(decode(FORMAT_BC7_UNORM, &rotated).words[0], 0x81001fff);
    PUT(&reserved, 32, 0xffffff00);
    assert_int_equal(decode(FORMAT_BC7_UNORM, &reserved).words[5], 0);
}

static void pairs_share_red_and_blue(void **state) {
    (void)state;
    Block block = {{1, 2, 3, 4}, 32};
    assert_memory_equal(decode(FORMAT_R8G8_B8G8_UNORM, &block).words, ((uint32_t[]){0xff030201, 0xff030401}), 8);
    assert_memory_equal(decode(FORMAT_G8R8_G8B8_UNORM, &block).words, ((uint32_t[]){0xff040102, 0xff040302}), 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bc1_has_four_colors_or_three_and_transparency),
        cmocka_unit_test(bc2_and_bc3_always_have_four_colors),
        cmocka_unit_test(bc4_and_bc5_keep_sixteen_bits),
        cmocka_unit_test(bc6h_unquantizes_and_applies_differences),
        cmocka_unit_test(bc7_partitions_and_rotates),
        cmocka_unit_test(pairs_share_red_and_blue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
