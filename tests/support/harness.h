/* A Direct3D 11 device for a test, with short ways to make, draw and read back things. Any failure fails the test.
 *
 *     static void fills_the_target(void **state) {
 *         Harness *h = *state;
 *         ID3D11Texture2D *target = harness_target(h, 8, 8, DXGI_FORMAT_R8G8B8A8_UNORM, 1);
 *         harness_shader(h, "ps_5_0", "float4 main() : SV_Target { return float4(1, 0, 0, 1); }");
 *         harness_cover(h);
 *         assert_int_equal(((const uint32_t *)harness_read(h, target, 0))[0], 0xff0000ff);
 *     }
 *     const struct CMUnitTest tests[] = {HARNESS_TEST(fills_the_target)};
 */
#ifndef WEFT_TESTS_SUPPORT_HARNESS_H
#define WEFT_TESTS_SUPPORT_HARNESS_H

#include "support/test.h"

#include <d3d11_4.h>
#include <d3dcompiler.h>

/* It owns all that its functions return. Closing it checks that nothing else still holds the device. */
typedef struct {
    ID3D11Device *device; /* of feature level 11_1 */
    ID3D11DeviceContext *context;
    ID3D11RenderTargetView *target_view; /* these two are the last that were made and bound */
    ID3D11DepthStencilView *depth_view;
    ID3DBlob *vertex_code; /* of the last vertex shader */
    ID3D11VertexShader *cover_shader;
    struct Owned *owned;
} Harness;

int harness_open(void **state);
int harness_close(void **state);
#define HARNESS_TEST(test) cmocka_unit_test_setup_teardown(test, harness_open, harness_close)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define assert_ok(call) assert_int_equal((uint32_t)(call), S_OK)
#define assert_result(call, expected) assert_int_equal((uint32_t)(call), (uint32_t)(expected))

/* Hands over a reference to a COM object, and returns the object. */
void *harness_own(Harness *h, void *object);

/* The entry point is `main`. */
ID3DBlob *harness_compile(Harness *h, const char *profile, const char *source);
/* Compiles, makes and binds a shader of any stage. */
void *harness_shader(Harness *h, const char *profile, const char *source);

/* `data` may be NULL. */
ID3D11Buffer *harness_buffer(Harness *h, D3D11_BUFFER_DESC desc, const void *data);
/* Zero levels, layers or samples mean one. `data` is NULL, or has every subresource, one after another with no gaps. */
ID3D11Texture2D *harness_texture(Harness *h, D3D11_TEXTURE2D_DESC desc, const void *data);
/* Each of these makes a view of the whole resource. */
ID3D11ShaderResourceView *harness_shader_view(Harness *h, void *resource);
ID3D11RenderTargetView *harness_target_view(Harness *h, void *resource);
ID3D11UnorderedAccessView *harness_unordered_view(Harness *h, void *resource);

/* Binds a new target of zeros, which shaders can read too, with no depth, and a viewport that covers it. */
ID3D11Texture2D *harness_target(Harness *h, UINT width, UINT height, DXGI_FORMAT format, UINT samples);
/* Binds a new depth texture, cleared to 1 and 0, beside the target. */
ID3D11Texture2D *harness_depth(Harness *h, UINT width, UINT height, DXGI_FORMAT format, UINT samples);

/* Each of these makes its object and binds it. Constants go to that slot of every stage, and a sampler to the pixel
 * stage. A device starts with Direct3D's default states: it culls triangles that are counter-clockwise on screen. */
ID3D11Buffer *harness_constants(Harness *h, UINT slot, const void *data, UINT size);
void harness_sampler(Harness *h, UINT slot, D3D11_SAMPLER_DESC desc);
void harness_raster_state(Harness *h, D3D11_RASTERIZER_DESC desc);
void harness_depth_state(Harness *h, D3D11_DEPTH_STENCIL_DESC desc, UINT stencil_reference);
void harness_blend_state(Harness *h, D3D11_RENDER_TARGET_BLEND_DESC desc);

/* Draws with the last vertex shader, whose inputs are `float4 a0 : A0`, `A1` and so on, `attributes` to a vertex. */
void harness_draw(Harness *h, D3D11_PRIMITIVE_TOPOLOGY topology, const float *vertices, UINT attributes, UINT count);
/* Covers the viewport at depth 0, by a vertex shader of its own that gives `SV_Position` and then `float2 uv : UV`. */
void harness_cover(Harness *h);

/* The bytes of a buffer, or of a subresource of a 2D texture of one sample, with no gaps between rows. */
const void *harness_read(Harness *h, void *resource, UINT subresource);

#endif
