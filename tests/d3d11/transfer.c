/* Copies, updates, maps and clears. */
#include "support/harness.h"

#include <string.h>

enum { SIDE = 8, TEXELS = SIDE * SIDE, READ_WRITE = D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE };

static uint32_t next_random(uint32_t *seed, uint32_t limit) {
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % limit;
}

static D3D11_BOX random_box(uint32_t *seed) {
    UINT left = next_random(seed, SIDE), top = next_random(seed, SIDE);
    UINT right = left + 1 + next_random(seed, SIDE - left), bottom = top + 1 + next_random(seed, SIDE - top);
    return (D3D11_BOX){left, top, 0, right, bottom, 1};
}

static void move_box(uint16_t *to, UINT x, UINT y, const uint16_t *from, D3D11_BOX box) {
    uint16_t before[TEXELS];
    memcpy(before, from, sizeof before);
    for (UINT row = box.top; row < box.bottom; row++)
        memcpy(&to[(y + row - box.top) * SIDE + x], &before[row * SIDE + box.left],
               (box.right - box.left) * sizeof *to);
}

/* Level 1 of layer 1, in two default and two staging textures. A texture may be copied onto itself. */
static void random_copies_and_updates_match_a_model(void **state) {
    enum { TEXTURES = 4, SUBRESOURCE = 3 };
    Harness *h = *state;
    void *textures[TEXTURES];
    uint16_t model[TEXTURES][TEXELS] = {0};
    uint32_t seed = 1;
    for (UINT i = 0; i < TEXTURES; i++)
        textures[i] = harness_texture(h,
                                      (D3D11_TEXTURE2D_DESC){2 * SIDE + 1, 2 * SIDE, 2, 2, DXGI_FORMAT_R16_UINT,
                                                             .Usage = i % 2 ? D3D11_USAGE_STAGING : D3D11_USAGE_DEFAULT,
                                                             .CPUAccessFlags = i % 2 ? READ_WRITE : 0},
                                      NULL);
    for (int step = 1; step <= 400; step++) {
        UINT to = next_random(&seed, TEXTURES), from = next_random(&seed, TEXTURES + 2);
        D3D11_BOX box = random_box(&seed);
        if (from < TEXTURES) {
            UINT x = next_random(&seed, SIDE - (box.right - box.left) + 1);
            UINT y = next_random(&seed, SIDE - (box.bottom - box.top) + 1);
            ID3D11DeviceContext_CopySubresourceRegion(h->context, textures[to], SUBRESOURCE, x, y, 0, textures[from],
                                                      SUBRESOURCE, &box);
            move_box(model[to], x, y, model[from], box);
        } else {
            uint16_t data[TEXELS];
            for (size_t i = 0; i < TEXELS; i++) data[i] = (uint16_t)next_random(&seed, 1 << 16);
            ID3D11DeviceContext_UpdateSubresource(h->context, textures[to], SUBRESOURCE, &box,
                                                  &data[box.top * SIDE + box.left], SIDE * sizeof *data, 0);
            move_box(model[to], box.left, box.top, data, box);
        }
        if (step % 20 == 0)
            assert_memory_equal(harness_read(h, textures[to], SUBRESOURCE), model[to], sizeof model[to]);
    }
}

static void bad_copies_are_dropped(void **state) {
    Harness *h = *state;
    const uint32_t ones[4] = {1, 1, 1, 1}, zeros[4] = {0};
    void *from = harness_texture(h, (D3D11_TEXTURE2D_DESC){2, 2, .Format = DXGI_FORMAT_R32_UINT}, ones);
    void *to = harness_texture(h, (D3D11_TEXTURE2D_DESC){2, 2, .Format = DXGI_FORMAT_R32_FLOAT}, NULL);
    void *other = harness_texture(h, (D3D11_TEXTURE2D_DESC){2, 2, .Format = DXGI_FORMAT_R16G16_UINT}, ones);
    ID3D11DeviceContext_CopyResource(h->context, to, other);
    ID3D11DeviceContext_CopyResource(h->context, to, NULL);
    ID3D11DeviceContext_CopySubresourceRegion(h->context, to, 0, 1, 0, 0, from, 0, NULL);
    ID3D11DeviceContext_CopySubresourceRegion(h->context, to, 0, ~0u, 0, 0, from, 0, NULL);
    ID3D11DeviceContext_CopySubresourceRegion(h->context, to, 0, 0, 0, 0, from, 1, NULL);
    ID3D11DeviceContext_CopySubresourceRegion(h->context, to, 0, 0, 0, 0, from, 0, (&(D3D11_BOX){1, 0, 0, 3, 1, 1}));
    ID3D11DeviceContext_UpdateSubresource(h->context, to, 0, (&(D3D11_BOX){0, 0, 0, 1, 1, 2}), ones, 4, 4);
    ID3D11DeviceContext_ResolveSubresource(h->context, to, 0, from, 0, DXGI_FORMAT_R32_FLOAT);
    assert_memory_equal(harness_read(h, to, 0), zeros, sizeof zeros);
    ID3D11DeviceContext_CopyResource(h->context, to, from);
    assert_memory_equal(harness_read(h, to, 0), ones, sizeof ones);
}

static void blocks_are_copied_to_texels_of_their_size(void **state) {
    Harness *h = *state;
    const uint32_t words[] = {1, 2, 3, 4}, expected[] = {3, 4, 0, 0};
    void *packed = harness_texture(h, (D3D11_TEXTURE2D_DESC){8, 4, .Format = DXGI_FORMAT_BC1_UNORM}, words);
    void *plain = harness_texture(h, (D3D11_TEXTURE2D_DESC){2, 1, .Format = DXGI_FORMAT_R32G32_UINT}, NULL);
    ID3D11DeviceContext_CopySubresourceRegion(h->context, plain, 0, 0, 0, 0, packed, 0,
                                              (&(D3D11_BOX){4, 0, 0, 8, 4, 1}));
    assert_memory_equal(harness_read(h, plain, 0), expected, sizeof expected);
}

static void write_mapped(Harness *h, void *resource, D3D11_MAP type, size_t index, uint32_t value) {
    D3D11_MAPPED_SUBRESOURCE mapped;
    assert_ok(ID3D11DeviceContext_Map(h->context, resource, 0, type, 0, &mapped));
    ((uint32_t *)mapped.pData)[index] = value;
    ID3D11DeviceContext_Unmap(h->context, resource, 0);
}

static void a_discard_leaves_earlier_work_its_data(void **state) {
    enum { STEPS = 300 };
    Harness *h = *state;
    void *buffer = harness_buffer(
        h,
        (D3D11_BUFFER_DESC){8, D3D11_USAGE_DYNAMIC, D3D11_BIND_VERTEX_BUFFER, .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE},
        NULL);
    void *texture = harness_texture(
        h,
        (D3D11_TEXTURE2D_DESC){1, 1, .Format = DXGI_FORMAT_R32_UINT, .Usage = D3D11_USAGE_DYNAMIC,
                               .BindFlags = D3D11_BIND_SHADER_RESOURCE, .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE},
        NULL);
    void *pairs = harness_buffer(h, (D3D11_BUFFER_DESC){.ByteWidth = 8 * STEPS}, NULL);
    void *row = harness_texture(h, (D3D11_TEXTURE2D_DESC){STEPS, 1, .Format = DXGI_FORMAT_R32_UINT}, NULL);
    for (UINT i = 0; i < STEPS; i++) {
        write_mapped(h, buffer, D3D11_MAP_WRITE_DISCARD, 0, 2 * i);
        write_mapped(h, buffer, D3D11_MAP_WRITE_NO_OVERWRITE, 1, 2 * i + 1);
        write_mapped(h, texture, D3D11_MAP_WRITE_DISCARD, 0, i);
        ID3D11DeviceContext_CopySubresourceRegion(h->context, pairs, 0, 8 * i, 0, 0, buffer, 0, NULL);
        ID3D11DeviceContext_CopySubresourceRegion(h->context, row, 0, i, 0, 0, texture, 0, NULL);
    }
    const uint32_t *words = harness_read(h, pairs, 0), *texels = harness_read(h, row, 0);
    for (UINT i = 0; i < 2 * STEPS; i++) assert_int_equal(words[i], i);
    for (UINT i = 0; i < STEPS; i++) assert_int_equal(texels[i], i);
}

static void writing_a_staging_buffer_waits_for_its_readers(void **state) {
    Harness *h = *state;
    D3D11_MAPPED_SUBRESOURCE mapped;
    void *staging =
        harness_buffer(h, (D3D11_BUFFER_DESC){4, D3D11_USAGE_STAGING, .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE}, NULL);
    void *buffer = harness_buffer(h, (D3D11_BUFFER_DESC){.ByteWidth = 4}, NULL);
    write_mapped(h, staging, D3D11_MAP_WRITE, 0, 5);
    ID3D11DeviceContext_CopyResource(h->context, buffer, staging);
    write_mapped(h, staging, D3D11_MAP_WRITE, 0, 6);
    assert_int_equal(*(const uint32_t *)harness_read(h, buffer, 0), 5);
    assert_result(ID3D11DeviceContext_Map(h->context, staging, 0, D3D11_MAP_READ, 0, &mapped), E_INVALIDARG);
    assert_result(ID3D11DeviceContext_Map(h->context, staging, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped), E_INVALIDARG);
    assert_result(ID3D11DeviceContext_Map(h->context, buffer, 0, D3D11_MAP_WRITE, 0, &mapped), E_INVALIDARG);
}

static void clears_convert_as_the_format_says(void **state) {
    static const struct {
        DXGI_FORMAT format;
        float color[4];
        uint32_t texel;
    } cases[] = {
        {DXGI_FORMAT_B8G8R8A8_UNORM, {1, 0.2f, -1, 2}, 0xffff3300},
        {DXGI_FORMAT_R8G8B8A8_SNORM, {0.999f, -1, 0, 0}, 0x0000817f},
        {DXGI_FORMAT_R8G8B8A8_UINT, {7.9f, 300, -4, 1}, 0x0100ff07},
        {DXGI_FORMAT_R16G16_SINT, {-2, 1e20f, 0, 0}, 0x7ffffffe},
        {DXGI_FORMAT_R16G16_FLOAT, {1, -2, 0, 0}, 0xc0003c00},
    };
    Harness *h = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        void *target = harness_target(h, 1, 1, cases[i].format, 1);
        ID3D11DeviceContext_ClearRenderTargetView(h->context, h->target_view, cases[i].color);
        assert_int_equal(*(const uint32_t *)harness_read(h, target, 0), cases[i].texel);
    }
}

static void depth_and_stencil_are_cleared_apart(void **state) {
    Harness *h = *state;
    void *depth = harness_depth(h, 1, 1, DXGI_FORMAT_D24_UNORM_S8_UINT, 1);
    ID3D11DeviceContext_ClearDepthStencilView(h->context, h->depth_view, D3D11_CLEAR_STENCIL, 0, 0x5a);
    assert_int_equal(*(const uint32_t *)harness_read(h, depth, 0), 0x5affffff);
    ID3D11DeviceContext_ClearDepthStencilView(h->context, h->depth_view, D3D11_CLEAR_DEPTH, -3, 1);
    assert_int_equal(*(const uint32_t *)harness_read(h, depth, 0), 0x5a000000);
}

static void clears_keep_to_their_view_and_rectangles(void **state) {
    Harness *h = *state;
    const uint8_t texels[] = {255, 0, 0, 0, 255, 255}, bytes[] = {0, 0, 0x34, 2, 0x34, 2, 0, 0};
    const D3D11_RECT rects[] = {{-5, -5, 1, 1}, {1, 1, 9, 9}};
    void *target = harness_target(h, 3, 2, DXGI_FORMAT_R8_UNORM, 1);
    ID3D11DeviceContext1_ClearView((ID3D11DeviceContext1 *)h->context, (ID3D11View *)h->target_view, ((float[4]){1}),
                                   rects, 2);
    assert_memory_equal(harness_read(h, target, 0), texels, sizeof texels);

    void *buffer = harness_buffer(h, (D3D11_BUFFER_DESC){8, .BindFlags = D3D11_BIND_UNORDERED_ACCESS}, NULL);
    const D3D11_UNORDERED_ACCESS_VIEW_DESC desc = {DXGI_FORMAT_R8G8_UNORM, D3D11_UAV_DIMENSION_BUFFER,
                                                   .Buffer = {1, 2, 0}};
    ID3D11UnorderedAccessView *view = NULL;
    assert_ok(ID3D11Device_CreateUnorderedAccessView(h->device, buffer, &desc, &view));
    ID3D11DeviceContext_ClearUnorderedAccessViewUint(h->context, harness_own(h, view), ((UINT[]){0x1234, 2, 3, 4}));
    assert_memory_equal(harness_read(h, buffer, 0), bytes, sizeof bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(random_copies_and_updates_match_a_model),
        HARNESS_TEST(bad_copies_are_dropped),
        HARNESS_TEST(blocks_are_copied_to_texels_of_their_size),
        HARNESS_TEST(a_discard_leaves_earlier_work_its_data),
        HARNESS_TEST(writing_a_staging_buffer_waits_for_its_readers),
        HARNESS_TEST(clears_convert_as_the_format_says),
        HARNESS_TEST(depth_and_stencil_are_cleared_apart),
        HARNESS_TEST(clears_keep_to_their_view_and_rectangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
