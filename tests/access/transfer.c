/* Clears, copies, resolves and the making of levels. */
#include "cpu/resource.h"
#include "rig.h"

static void a_clear_keeps_to_its_rectangle_and_its_mask(void **state) {
    uint32_t texels[2][3][20];
    memset(texels, 0x11, sizeof texels);
    DeviceTexture *texture = rig_texture(
        *state,
        (DeviceTextureDesc){FORMAT_D24_UNORM_S8_UINT, .width = 20, .height = 3, .layers = 2, .usage = USAGE_DEPTH},
        texels);
    ClearCommand clear = {
        {.kind = COMMAND_CLEAR},
        rig_view(*state, (DeviceViewDesc){texture, USAGE_DEPTH, .shape = IR_SHAPE_2D_ARRAY, .first_layer = 1}),
        {2, 1, 19, 2},
        {0xabcdef12},
        {0xff000000}};
    rig_submit(*state, &clear.command);
    for (unsigned x = 2; x < 19; x++) texels[1][1][x] = 0xab111111;
    for (uint32_t layer = 0; layer < 2; layer++)
        assert_memory_equal(rig_download(*state, texture, 0, layer), texels[layer], sizeof texels[0]);
}

static void large_buffers_are_filled_and_copied_whole(void **state) {
    enum { SIZE = 1000008 };
    DeviceBuffer *first = rig_buffer(*state, NULL, SIZE), *second = rig_buffer(*state, NULL, SIZE);
    FillBufferCommand fill = {{.kind = COMMAND_FILL_BUFFER}, {first, 8, SIZE - 16}, {0x04030201, 0x08070605}, 8};
    CopyBufferCommand across = {{.kind = COMMAND_COPY_BUFFER}, {second, 0, SIZE}, {first, 0, SIZE}};
    CopyBufferCommand within = {{.kind = COMMAND_COPY_BUFFER}, {second, 3, SIZE - 3}, {second, 0, SIZE - 3}};
    rig_submit(*state, &fill.command), rig_submit(*state, &across.command), rig_submit(*state, &within.command);
    for (unsigned i = 0; i < SIZE; i++)
        if (second->mapped[i] != (i >= 11 && i < SIZE - 5 ? (i - 3) % 8 + 1 : 0)) fail_msg("byte %u", i);
}

static void a_box_is_copied_between_volumes(void **state) {
    uint8_t texels[64];
    for (uint8_t i = 0; i < 64; i++) texels[i] = i;
    DeviceTextureDesc desc = {FORMAT_R8_UINT, 3, .width = 4, .height = 4, .depth = 4};
    DeviceTexture *from = rig_texture(*state, desc, texels);
    desc.levels = 2;
    CopyTextureCommand copy = {{.kind = COMMAND_COPY_TEXTURE},
                               {rig_texture(*state, desc, NULL), 1, .x = 1},
                               {from, 0, 0, 3, 1, 2, PLANE_ALL},
                               .extent = {1, 2, 2}};
    rig_submit(*state, &copy.command);
    assert_memory_equal(rig_download(*state, copy.to.texture, 1, 0), ((uint8_t[]){0, 39, 0, 43, 0, 55, 0, 59}), 8);
}

/* The first sample of each of 13 texels is `first`, and the others are `rest`. */
static void check_resolve(Rig *rig, Format format, uint8_t samples, uint32_t first, uint32_t rest, uint32_t expected) {
    DeviceTextureDesc desc = {format, .width = 13, .usage = USAGE_TARGET};
    DeviceTexture *to = rig_texture(rig, desc, NULL);
    desc.samples = samples;
    DeviceTexture *from = rig_texture(rig, desc, NULL);
    const CpuLevel *level = cpu_texture(from)->levels;
    for (size_t i = 0; i < 13u * samples; i++)
        memcpy(level->data + i / 13 * level->sample_pitch + i % 13 * 4, i < 13 ? &first : &rest, 4);
    CopyTextureCommand resolve = {{.kind = COMMAND_RESOLVE}, {.texture = to}, {.texture = from}, {13, 1, 1}, format};
    rig_submit(rig, &resolve.command);
    const uint32_t *texels = rig_download(rig, to, 0, 0);
    for (unsigned i = 0; i < 13; i++) assert_int_equal(texels[i], expected);
}

static void a_resolve_averages_in_linear_light(void **state) {
    check_resolve(*state, FORMAT_R8G8B8A8_UNORM, 2, 0xff00ff10, 0xff640020, 0xff328018);
    check_resolve(*state, FORMAT_R8G8B8A8_UNORM, 4, 0xff00ff10, 0xff640020, 0xff4b401c);
    check_resolve(*state, FORMAT_R8G8B8A8_UNORM, 8, 0xff00ff10, 0xff600020, 0xff54201e);
    check_resolve(*state, FORMAT_R8G8B8A8_UNORM_SRGB, 4, 0xff00ff10, 0x00000010, 0x40008910);
    check_resolve(*state, FORMAT_R32_FLOAT, 8, float_to_bits(9), float_to_bits(1), float_to_bits(2));
}

static DeviceTexture *with_mips(Rig *rig, DeviceTextureDesc desc, IrShape shape, const void *data) {
    DeviceTexture *texture = rig_texture(rig, desc, data);
    GenerateMipsCommand command = {{.kind = COMMAND_GENERATE_MIPS},
                                   rig_view(rig, (DeviceViewDesc){texture, .shape = shape})};
    rig_submit(rig, &command.command);
    return texture;
}

static void levels_are_averages(void **state) {
    const float layers[2][11] = {{0}, {1, 3, 10, 20, 5, 7, 30, 40}}, volume[9] = {1, 2, 3, 4, 5, 6, 7, 12};
    DeviceTexture *texture =
        with_mips(*state, (DeviceTextureDesc){FORMAT_R32_FLOAT, .levels = 3, .width = 4, .height = 2, .layers = 2},
                  IR_SHAPE_2D_ARRAY, layers);
    assert_near(rig_download(*state, texture, 1, 1), (double[]){4, 25}, 2, 0);
    assert_near(rig_download(*state, texture, 2, 1), (double[]){14.5}, 1, 0);
    assert_near(rig_download(*state, texture, 2, 0), (double[]){0}, 1, 0);
    texture =
        with_mips(*state, (DeviceTextureDesc){FORMAT_R32_FLOAT, 3, .levels = 2, .width = 2, .height = 2, .depth = 2},
                  IR_SHAPE_3D, volume);
    assert_near(rig_download(*state, texture, 1, 0), (double[]){5}, 1, 0);
    texture = with_mips(*state, (DeviceTextureDesc){FORMAT_R8G8B8A8_UNORM_SRGB, .levels = 2, .width = 2, .height = 2},
                        IR_SHAPE_2D, (uint32_t[5]){0xff0000ff});
    assert_int_equal(*(const uint32_t *)rig_download(*state, texture, 1, 0), 0x40000089);
}

static void a_texture_past_the_limit_is_refused(void **state) {
    Device *device = ((Rig *)*state)->device;
    DeviceTextureDesc desc = {FORMAT_R32G32B32A32_FLOAT, 2, 1, 1, 16384, 16384, 1, 1, USAGE_VIEW};
    assert_null(device->functions->create_texture(device, &desc, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_clear_keeps_to_its_rectangle_and_its_mask),
        RIG_TEST(large_buffers_are_filled_and_copied_whole),
        RIG_TEST(a_box_is_copied_between_volumes),
        RIG_TEST(a_resolve_averages_in_linear_light),
        RIG_TEST(levels_are_averages),
        RIG_TEST(a_texture_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
