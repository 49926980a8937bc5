/* The clip volume, clip and cull distances, viewports and scissors (15.4 to 15.8). */
#include "render/drawing.h"

static const float ONES[4] = {1, 1, 1, 1};

/* A band across row `y`, from x = 0 to 8, whose z and value run from one end's to the other's. */
static void draw_band(const Canvas *canvas, double y, double left, double right) {
    const Corner corners[] = {corner(0, y, left, 1, left), corner(8, y, right, 1, right),
                              corner(0, y + 1, left, 1, left), corner(8, y + 1, right, 1, right)};
    canvas_draw(canvas, STRIP, corners, COUNT_OF(corners));
}

static void depth_clip_cuts_at_zero_and_one(void **state) {
    for (BOOL enabled = FALSE; enabled <= TRUE; enabled++) {
        Canvas canvas = canvas_for_sums(*state, 8, 4, 1);
        harness_shader(*state, "ps_5_0", PIXEL_SHADER("float4 v : V", "return 1;"));
        harness_raster_state(*state, (D3D11_RASTERIZER_DESC){TWO_SIDED, .DepthClipEnable = enabled});
        draw_band(&canvas, 0, -0.5, 1.5);
        draw_band(&canvas, 1, 0, 0);
        draw_band(&canvas, 2, 1, 1);
        draw_band(&canvas, 3, 1.5, 2);
        assert_picture(&canvas, enabled ? "..1111..1111111111111111........" : "11111111111111111111111111111111");
    }
}

/* Without the clip, the part behind the eye would come out mirrored above the horizon. */
static void what_lies_behind_the_eye_is_clipped_even_without_depth_clip(void **state) {
    Canvas canvas = canvas_for_sums(*state, 4, 4, 1);
    set_viewport(*state, (D3D11_VIEWPORT){0, 0, 4, 4, 0, 1});
    harness_raster_state(*state, (D3D11_RASTERIZER_DESC){TWO_SIDED});
    const Corner floor_and_ghost[] = {{{-900, -1, 0, 100}, {1}}, {{900, -1, 0, 100}, {1}}, {{0, -1, 0, -100}, {1}},
                                      {{-3, -3, 0, -1}, {2}},    {{3, -3, 0, -1}, {2}},    {{0, 3, 0, -1}, {2}}};
    canvas_draw(&canvas, TRIANGLES, floor_and_ghost, COUNT_OF(floor_and_ghost));
    assert_picture(&canvas, "........11111111");
}

static void a_nan_position_drops_only_its_primitive(void **state) {
    for (int channel = 0; channel < 4; channel++) {
        Canvas canvas = canvas_for_sums(*state, 2, 2, 1);
        Corner corners[6];
        for (int i = 0; i < 6; i++) corners[i] = corner(i % 3 == 1 ? 9 : 0, i % 3 == 2 ? 9 : 0, 0.5, 1, i < 3 ? 1 : 2);
        corners[channel % 3].position[channel] = NAN;
        canvas_draw(&canvas, TRIANGLES, corners, COUNT_OF(corners));
        assert_picture(&canvas, "2222");
    }
}

static void use_distance(Harness *h, const char *source) {
    harness_shader(h, "vs_5_0", source);
    harness_shader(h, "ps_5_0", "float4 main() : SV_Target { return 1; }");
    harness_raster_state(h, (D3D11_RASTERIZER_DESC){TWO_SIDED});
}
#define DISTANCE_SHADER(output, value)                                                                                 \
    "void main(float4 a0 : A0, float4 a1 : A1, out float4 position : SV_Position, out " output ") {"                   \
    "    position = a0; position.z = 0; d = " value "; }"

static void clip_distances_cut_within_a_primitive(void **state) {
    Canvas canvas = canvas_for_sums(*state, 8, 4, 1);
    use_distance(*state, DISTANCE_SHADER("float2 d : SV_ClipDistance", "float2(a1.x, 4 - a1.x)"));
    draw_band(&canvas, 0, -3, 5);
    draw_band(&canvas, 1, 0, 0);
    draw_band(&canvas, 2, 1, NAN);
    draw_band(&canvas, 3, 2, -6);
    assert_picture(&canvas, "...1111."
                            "11111111"
                            "........"
                            "11......");
}

static void clip_distances_cut_between_samples(void **state) {
    Canvas canvas = canvas_for_sums(*state, 2, 1, 4);
    use_distance(*state, DISTANCE_SHADER("float d : SV_ClipDistance", "a1.x"));
    draw_band(&canvas, 0, -0.5, 7.5);
    assert_picture(&canvas, ".1.11111");
}

static void cull_distances_drop_whole_primitives(void **state) {
    Canvas canvas = canvas_for_sums(*state, 8, 4, 1);
    use_distance(*state, DISTANCE_SHADER("float d : SV_CullDistance", "a1.x"));
    draw_band(&canvas, 0, -3, 1);
    draw_band(&canvas, 1, -3, -1);
    draw_band(&canvas, 2, NAN, -1);
    draw_band(&canvas, 3, 0, -1);
    assert_picture(&canvas, "11111111................11111111");
}

static void lines_and_points_are_clipped_too(void **state) {
    Canvas canvas = canvas_for_sums(*state, 8, 2, 1);
    const Corner line[] = {corner(0, 0.5, -0.55, 1, 1), corner(8, 0.5, 1.45, 1, 1)};
    const Corner points[] = {corner(0.5, 1.5, -0.1, 1, 2), corner(1.5, 1.5, 0, 1, 2), corner(2.5, 1.5, 1, 1, 2),
                             corner(3.5, 1.5, 1.1, 1, 2), corner(4.5, 1.5, 0.5, -1, 2)};
    canvas_draw(&canvas, LINES, line, COUNT_OF(line));
    canvas_draw(&canvas, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, points, COUNT_OF(points));
    assert_picture(&canvas, "..1111.."
                            ".22.....");
}

static void the_viewport_and_the_scissor_both_bound_a_draw(void **state) {
    Harness *h = *state;
    Canvas canvas = canvas_for_sums(h, 6, 4, 1);
    set_viewport(h, (D3D11_VIEWPORT){1, -2, 4, 5, 0, 1});
    set_scissor(h, (D3D11_RECT){3, 1, 100, 100});
    canvas_fill(&canvas, 0, ONES);
    harness_raster_state(h, (D3D11_RASTERIZER_DESC){TWO_SIDED, .ScissorEnable = TRUE});
    canvas_fill(&canvas, 0, ONES);
    set_scissor(h, (D3D11_RECT){3, 3, 2, 4});
    canvas_fill(&canvas, 0, ONES);
    assert_picture(&canvas, ".1111."
                            ".1122."
                            ".1122."
                            "......");
}

/* 15.8.1: an index that is out of range means the first. */
static void a_geometry_shader_picks_the_viewport(void **state) {
    Harness *h = *state;
    Canvas canvas = canvas_for_sums(h, 5, 1, 1);
    const D3D11_VIEWPORT viewports[] = {{0, 0, 2, 1, 0, 1}, {3, 0, 2, 1, 0, 1}};
    ID3D11DeviceContext_RSSetViewports(h->context, COUNT_OF(viewports), viewports);
    harness_shader(h, "gs_5_0",
                   "struct In { float4 position : SV_Position; float4 v : V; };"
                   "struct Out { float4 position : SV_Position; float4 v : V; uint view : SV_ViewportArrayIndex; };"
                   "[maxvertexcount(3)] void main(triangle In corners[3], inout TriangleStream<Out> stream) {"
                   "    for (int i = 0; i < 3; i++) {"
                   "        Out made = {corners[i].position, corners[i].v, (uint)corners[i].v.y};"
                   "        stream.Append(made); } }");
    canvas_fill(&canvas, 0, (const float[4]){1, 0});
    canvas_fill(&canvas, 0, (const float[4]){2, 1});
    canvas_fill(&canvas, 0, (const float[4]){4, 99});
    assert_picture(&canvas, "55.22");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(depth_clip_cuts_at_zero_and_one),
        HARNESS_TEST(what_lies_behind_the_eye_is_clipped_even_without_depth_clip),
        HARNESS_TEST(a_nan_position_drops_only_its_primitive),
        HARNESS_TEST(clip_distances_cut_within_a_primitive),
        HARNESS_TEST(clip_distances_cut_between_samples),
        HARNESS_TEST(cull_distances_drop_whole_primitives),
        HARNESS_TEST(lines_and_points_are_clipped_too),
        HARNESS_TEST(the_viewport_and_the_scissor_both_bound_a_draw),
        HARNESS_TEST(a_geometry_shader_picks_the_viewport),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
