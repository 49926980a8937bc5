/* Every instruction set and number of threads gives the same bytes, on scenes that use every stage. Given a path, the
 * program writes those bytes there instead, so that builds for different processors can be compared. */
#include "render/drawing.h"

#include <stdio.h>

enum { PIXELS = LARGE_WIDTH * LARGE_HEIGHT };

typedef struct {
    const void *bytes;
    size_t size;
} Output;

static Output finish(Canvas *canvas) {
    canvas_read(canvas);
    return (Output){canvas->read, sizeof *canvas->read * PIXELS * canvas->samples};
}

static void draw_random(const Canvas *canvas, D3D11_PRIMITIVE_TOPOLOGY topology, size_t count, double reach) {
    static Corner corners[6000];
    uint64_t seed = count;
    random_corners(&seed, corners, count, reach);
    canvas_draw(canvas, topology, corners, count);
}

static void blend_by_alpha(Harness *h) {
    harness_blend_state(h, (D3D11_RENDER_TARGET_BLEND_DESC){TRUE, D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA,
                                                            D3D11_BLEND_OP_ADD, D3D11_BLEND_DEST_ALPHA, D3D11_BLEND_ONE,
                                                            D3D11_BLEND_OP_SUBTRACT, 15});
}

static Output textured(Harness *h, DXGI_FORMAT format, UINT samples) {
    Canvas canvas = canvas_open(h, LARGE_WIDTH, LARGE_HEIGHT, format, samples);
    canvas_add_depth(&canvas, samples > 1 ? DXGI_FORMAT_D24_UNORM_S8_UINT : DXGI_FORMAT_D32_FLOAT);
    bind_noise(h, 0, DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_FILTER_MIN_MAG_MIP_LINEAR);
    bind_noise(h, 1, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, D3D11_FILTER_ANISOTROPIC);
    bind_noise(h, 2, DXGI_FORMAT_BC3_UNORM, D3D11_FILTER_MIN_MAG_LINEAR_MIP_POINT);
    harness_shader(
        h, "ps_5_0",
        "Texture2D a : register(t0); Texture2D b : register(t1); Texture2D c : register(t2);"
        "SamplerState p : register(s0); SamplerState q : register(s1); SamplerState r : register(s2);" PIXEL_SHADER(
            "centroid float4 v : V",
            "float4 color = a.Sample(p, v.xy * 4) * b.Sample(q, v.zw) + 0.3 * c.SampleBias(r, v.yz, 0.4);"
            "return color * pow(abs(dot(normalize(v.xyz), float3(0.36, 0.8, 0.48))), 3.7);"));
    draw_random(&canvas, TRIANGLES, 30, 300);
    draw_random(&canvas, TRIANGLES, 6000, 5);
    blend_by_alpha(h);
    draw_random(&canvas, TRIANGLES, 300, 40);
    draw_random(&canvas, LINES, 120, 90);
    draw_random(&canvas, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, 201, 9);
    return finish(&canvas);
}

static Output floats(Harness *h) { return textured(h, FLOATS, 1); }
static Output bytes(Harness *h) { return textured(h, DXGI_FORMAT_R8G8B8A8_UNORM, 1); }
static Output multisampled(Harness *h) { return textured(h, DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, 4); }

/* Divergent loops, and results that are infinite, denormal or NaN. */
static Output arithmetic(Harness *h) {
    Canvas canvas = canvas_open(h, LARGE_WIDTH, LARGE_HEIGHT, FLOATS, 1);
    harness_shader(
        h, "ps_5_0",
        PIXEL_SHADER(
            "float4 v : V",
            "float2 z = 0, c = v.xy * 3 - 2; uint steps = 0;"
            "for (; steps < 20 && dot(z, z) < 4; steps++) z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;"
            "if (steps == 3) discard;"
            "return float4(sin(z.x * 40) * cos(z.y) + atan2(z.x, z.y), log2(z.x) + sqrt(z.y), exp2(z.x * 90) * 1e-9,"
            "              f16tof32(f32tof16(z.y / z.x)) + (uint(z.x * 1e9) * 7919 / (steps - 1) % 13) + ddy(v.z));"));
    draw_random(&canvas, TRIANGLES, 45, 250);
    return finish(&canvas);
}

#define CORNER "struct Corner { float4 position : SV_Position; float4 v : V; };"
#define FACTORS "struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };"

static Output tessellated(Harness *h) {
    Canvas canvas = canvas_open(h, LARGE_WIDTH, LARGE_HEIGHT, FLOATS, 1);
    canvas_add_depth(&canvas, DXGI_FORMAT_D16_UNORM);
    harness_shader(
        h, "hs_5_0",
        CORNER FACTORS
        "Factors divide(InputPatch<Corner, 3> patch) {"
        "    Factors f = {1 + 9 * patch[0].v.x, 1 + 9 * patch[1].v.x, 1 + 9 * patch[2].v.x, 1 + 9 * patch[0].v.y};"
        "    return f; }"
        "[domain(\"tri\")] [partitioning(\"fractional_odd\")] [outputtopology(\"triangle_cw\")]"
        "[outputcontrolpoints(3)] [patchconstantfunc(\"divide\")]"
        "Corner main(InputPatch<Corner, 3> patch, uint i : SV_OutputControlPointID) {"
        "    Corner c = patch[i]; c.v = sqrt(c.v); return c; }");
    harness_shader(
        h, "ds_5_0",
        CORNER FACTORS
        "[domain(\"tri\")] Corner main(Factors f, float3 at : SV_DomainLocation, const OutputPatch<Corner, 3> p) {"
        "    Corner c = {p[0].position * at.x + p[1].position * at.y + p[2].position * at.z,"
        "                p[0].v * at.x + p[1].v * at.y + p[2].v * at.z};"
        "    c.position.xy += 0.05 * sin(c.v.xy * 20); return c; }");
    draw_random(&canvas, D3D11_PRIMITIVE_TOPOLOGY_3_CONTROL_POINT_PATCHLIST, 300, 70);
    harness_shader(h, "gs_5_0",
                   CORNER "[maxvertexcount(6)] void main(triangle Corner c[3], inout TriangleStream<Corner> stream) {"
                          "    for (int copy = 0; copy < int(c[0].v.z * 2.9); copy++) {"
                          "        for (int i = 0; i < 3; i++) {"
                          "            Corner made = {lerp(c[i].position, c[(i + 1) % 3].position, 0.3), c[i].v.wzyx};"
                          "            made.position.x += 0.1 * copy; stream.Append(made); }"
                          "        stream.RestartStrip(); } }");
    blend_by_alpha(h);
    draw_random(&canvas, D3D11_PRIMITIVE_TOPOLOGY_3_CONTROL_POINT_PATCHLIST, 90, 80);
    return finish(&canvas);
}

static Output streamed(Harness *h) {
    enum { COUNT = 3000, SIZE = 2 * COUNT * sizeof(Corner) };
    Canvas canvas = canvas_open(h, 1, 1, FLOATS, 1);
    ID3DBlob *code =
        harness_compile(h, "gs_5_0",
                        CORNER "[maxvertexcount(2)] void main(point Corner c[1], inout PointStream<Corner> stream) {"
                               "    for (Corner made = c[0]; made.v.x < 1; made.v += 0.6) stream.Append(made); }");
    const D3D11_SO_DECLARATION_ENTRY entries[] = {{0, "SV_Position", 0, 0, 4, 0}, {0, "V", 0, 0, 4, 0}};
    ID3D11GeometryShader *shader = NULL;
    assert_ok(ID3D11Device_CreateGeometryShaderWithStreamOutput(
        h->device, ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code), entries, COUNT_OF(entries), NULL,
        0, D3D11_SO_NO_RASTERIZED_STREAM, NULL, &shader));
    ID3D11DeviceContext_GSSetShader(h->context, harness_own(h, shader), NULL, 0);
    ID3D11Buffer *buffer = harness_buffer(h, (D3D11_BUFFER_DESC){SIZE, .BindFlags = D3D11_BIND_STREAM_OUTPUT}, NULL);
    ID3D11DeviceContext_SOSetTargets(h->context, 1, &buffer, (const UINT[]){0});
    draw_random(&canvas, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, COUNT, 9);
    return (Output){harness_read(h, buffer, 0), SIZE};
}

static Output computed(Harness *h) {
    enum { GROUPS = 40, SIZE = GROUPS * 100 * 16 };
    ID3D11DeviceContext_ClearState(h->context);
    ID3D11Buffer *buffer = harness_buffer(h,
                                          (D3D11_BUFFER_DESC){SIZE, .BindFlags = D3D11_BIND_UNORDERED_ACCESS,
                                                              .MiscFlags = D3D11_RESOURCE_MISC_BUFFER_STRUCTURED,
                                                              .StructureByteStride = 16},
                                          NULL);
    ID3D11UnorderedAccessView *view = harness_unordered_view(h, buffer);
    ID3D11DeviceContext_CSSetUnorderedAccessViews(h->context, 0, 1, &view, NULL);
    harness_shader(
        h, "cs_5_0",
        "RWStructuredBuffer<uint4> results; groupshared float values[100]; groupshared uint total;"
        "[numthreads(100, 1, 1)] void main(uint id : SV_DispatchThreadID, uint local : SV_GroupIndex) {"
        "    values[local] = sin(id * 0.37) * exp(id * 0.001); if (local == 0) total = 0;"
        "    GroupMemoryBarrierWithGroupSync();"
        "    float sum = 0; for (uint i = 0; i < local % 7; i++) sum += values[(local * 3 + i) % 100] * rsqrt(i + 2.0);"
        "    InterlockedAdd(total, asuint(sum) >> 9);"
        "    GroupMemoryBarrierWithGroupSync();"
        "    uint low, high; asuint((double)sum / (double)(id + 3.0), low, high);"
        "    results[id] = uint4(asuint(sum), total, low, high); }");
    ID3D11DeviceContext_Dispatch(h->context, GROUPS, 1, 1);
    return (Output){harness_read(h, buffer, 0), SIZE};
}

static const struct {
    const char *name;
    Output (*draw)(Harness *h);
} SCENES[] = {
    {"floats", floats},           {"bytes", bytes},       {"multisampled", multisampled}, {"arithmetic", arithmetic},
    {"tessellated", tessellated}, {"streamed", streamed}, {"computed", computed}};

/* The settings are read when a device is made. NULL if the processor lacks the instruction set. */
static Harness *open_with(const char *isa, int threads) {
    static char settings[2][32];
    snprintf(settings[0], sizeof settings[0], "WEFT_ISA=%s", isa);
    snprintf(settings[1], sizeof settings[1], "WEFT_THREADS=%d", threads);
    assert_int_equal(putenv(settings[0]) | putenv(settings[1]), 0);
    void *harness;
    if (harness_open(&harness) == 0) return harness;
    free(harness);
    return NULL;
}

static void close_harness(void *harness) { assert_int_equal(harness_close(&harness), 0); }

static void every_instruction_set_and_thread_count_agrees(void **state) {
    (void)state;
    static const char *const isas[] = {"portable", "neon", "avx2", "avx512"};
    static const int thread_counts[] = {1, 2, 7};
    Harness *first = open_with("portable", 1);
    assert_non_null(first);
    Output expected[COUNT_OF(SCENES)];
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        expected[i] = SCENES[i].draw(first);
        assert_varied(expected[i].bytes, expected[i].size);
    }
    unsigned compared = 0;
    for (size_t setting = 1; setting < COUNT_OF(isas) * COUNT_OF(thread_counts); setting++) {
        const char *isa = isas[setting / COUNT_OF(thread_counts)];
        int threads = thread_counts[setting % COUNT_OF(thread_counts)];
        Harness *h = open_with(isa, threads);
        if (!h) continue;
        for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
            char what[64];
            snprintf(what, sizeof what, "%s on %s with %d threads", SCENES[i].name, isa, threads);
            assert_same_bytes(SCENES[i].draw(h).bytes, expected[i].bytes, expected[i].size, what);
        }
        close_harness(h);
        compared++;
    }
    close_harness(first);
    assert_true(compared >= 2 && compared % COUNT_OF(thread_counts) == 2);
}

static const char *path;

static void the_bytes_are_written(void **state) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        Output output = SCENES[i].draw(*state);
        assert_int_equal(fwrite(output.bytes, 1, output.size, file), output.size);
    }
    assert_int_equal(fclose(file), 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest comparing[] = {cmocka_unit_test(every_instruction_set_and_thread_count_agrees)};
    const struct CMUnitTest writing[] = {HARNESS_TEST(the_bytes_are_written)};
    path = argv[argc > 1];
    return argc > 1 ? cmocka_run_group_tests(writing, NULL, NULL) : cmocka_run_group_tests(comparing, NULL, NULL);
}
