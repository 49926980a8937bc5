/* One scene for each of the pipeline's further stages and features. */
#include "scene.h"

static Step step, second;
static Material *materials[CITY_MATERIALS];

static Constants above_hills(int number) {
    return camera((const float[]){-60 + (float)number * 0.1f, 45, -150}, (const float[]){0, -25, -40});
}

static Constants above_knot(int number) {
    return camera((const float[]){(float)number * 0.02f, 5.5f, -4.5f}, (const float[]){0, -0.6f, 0});
}

static void hills_frame(int number) {
    Constants k = above_hills(number);
    run_step(&step, &k);
}

static void knot_frame(int number) {
    Constants k = above_knot(number);
    run_step(&step, &k);
}

static State depth_tested(Topology topology) {
    return (State){.depth_test = true, .depth_write = true, .topology = topology};
}

/* A grid, with the two triangles of each cell replaced by some of their six corners. */
static Builder cells(Surface *surface, uint32_t columns, uint32_t rows, const uint32_t *corners, uint32_t count) {
    Builder b = {0};
    add_surface(&b, surface, columns, rows, 1);
    for (uint32_t cell = 0; cell < columns * rows; cell++)
        for (uint32_t i = 0; i < count; i++) b.indices[cell * count + i] = b.indices[cell * 6 + corners[i]];
    b.index_count = columns * rows * count;
    return b;
}

/* tessellation: 1,024 patches of waves, divided by their distance from the eye. Each row is a draw, since Mesa draws
 * wrongly when one makes more than 65,536 vertices. */
enum { PATCHES_ACROSS = 32 };
static Mesh *patch_rows[PATCHES_ACROSS];

static void tessellation_setup(Texture *screen) {
    Builder b = cells(hills, PATCHES_ACROSS, PATCHES_ACROSS, (const uint32_t[]){0, 1, 2, 4}, 4);
    for (size_t row = 0; row < PATCHES_ACROSS; row++)
        patch_rows[row] =
            gfx_mesh(b.vertices, b.vertex_count, b.indices + row * 4 * PATCHES_ACROSS, 4 * PATCHES_ACROSS);
    step = make_step(with_depth(screen), "waves", depth_tested(DRAW_PATCHES), NULL, NULL);
}

static void tessellation_frame(int number) {
    Constants k = above_hills(number);
    gfx_begin(step.pass);
    for (int row = 0; row < PATCHES_ACROSS; row++) gfx_draw(step.pipeline, NULL, patch_rows[row], &k, 1);
    gfx_end(step.pass);
}

/* geometry: 65,536 points, each of which a geometry shader makes into a textured quad of a few pixels. */
static void geometry_setup(Texture *screen) {
    Builder b = cells(knot, 1024, 64, (const uint32_t[]){0}, 1);
    step = make_step(with_depth(screen), "billboards", depth_tested(DRAW_POINTS), build(&b),
                     make_material(make_texture(32, TEXELS_DISC), NULL));
}

/* lines: a wire model of 131,072 segments, with depth. */
static void lines_setup(Texture *screen) {
    Builder b = cells(hills, 256, 256, (const uint32_t[]){0, 1, 0, 2}, 4);
    step = make_step(with_depth(screen), "wire", depth_tested(DRAW_LINES), build(&b), NULL);
}

/* instancing: one draw of 20,000 rocks of 48 triangles, which the vertex shader places and turns. */
static void instancing_setup(Texture *screen) {
    step = make_step(with_depth(screen), "rocks", SOLID, surface_mesh(sphere, 6, 4, 1), NULL);
}

static void instancing_frame(int number) {
    Constants k = above_hills(number);
    gfx_begin(step.pass);
    gfx_draw(step.pipeline, NULL, step.mesh, &k, 20000);
    gfx_end(step.pass);
}

static void city_frame(int number) { draw_city(&step, materials, number); }

/* compressed: the city with a BC1 color map and a BC3 bump map on every material. */
static void compressed_setup(Texture *screen) {
    city_meshes();
    for (int i = 0; i < CITY_MATERIALS; i++) {
        Texture *albedo = paint_texture((TextureDesc){512, 512, BC1, .mips = true}, TEXELS_BRICKS);
        materials[i] = make_material(albedo, paint_texture((TextureDesc){256, 256, BC3, .mips = true}, TEXELS_BUMPS));
    }
    step = make_step(with_depth(screen), "bumped", SOLID, NULL, NULL);
}

static void floor_frame(int number) {
    Constants k = camera((const float[]){(float)number * 0.02f, 5, -60}, (const float[]){4, 0, -46});
    set4(k.c[5], 150, 1, 150, 0);
    run_step(&step, &k);
}

/* anisotropic: a floor out to the horizon, filtered at 16x. */
static void anisotropic_setup(Texture *screen) {
    Texture *bricks = paint_texture((TextureDesc){1024, 1024, .mips = true, .anisotropy = 16}, TEXELS_BRICKS);
    step = make_step(with_depth(screen), "city", SOLID, surface_mesh(plane, 16, 16, 24), make_material(bricks, NULL));
}

/* deferred: the city into four targets of three formats, and a pass that lights them. */
static void deferred_setup(Texture *screen) {
    static const Format formats[MAX_TARGETS] = {RGBA8, RGB10A2, RGBA16F, RGBA8};
    PassDesc pass = with_depth(NULL);
    MaterialDesc layers = {0};
    for (int i = 0; i < MAX_TARGETS; i++) layers.textures[i] = pass.colors[i] = make_target(WIDTH, HEIGHT, formats[i]);
    city_meshes();
    for (int i = 0; i < CITY_MATERIALS; i++) materials[i] = make_material(make_texture(512, TEXELS_BRICKS), NULL);
    step = make_step(pass, "layers", SOLID, NULL, NULL);
    second = make_filter(screen, "relight", gfx_material(layers));
}

static void deferred_frame(int number) {
    Constants k = city_camera(number);
    draw_city(&step, materials, number);
    run_step(&second, &k);
}

/* uploads: a new 1920x1080 picture from the program in every frame, drawn once. Video and emulators. */
static Texture *changing;
static uint32_t *picture;

static void uploads_setup(Texture *screen) {
    picture = paint_texels(WIDTH, HEIGHT + MAX_FRAMES, TEXELS_BRICKS);
    changing = gfx_texture((TextureDesc){WIDTH, HEIGHT, .use = USE_UPDATED}, NULL);
    step = make_filter(screen, "copy", make_material(changing, NULL));
}

static void uploads_frame(int number) {
    gfx_update(changing, picture + number * WIDTH);
    run_step(&step, &(Constants){0});
}

/* mips: a 2048x2048 target is drawn to, given mips, and laid on a floor. */
static void mips_setup(Texture *screen) {
    changing = gfx_texture((TextureDesc){2048, 2048, .use = USE_TARGET, .mips = true}, NULL);
    second = make_step((PassDesc){.colors = {changing}}, "shiny", (State){.cull = true}, surface_mesh(knot, 128, 16, 1),
                       NULL);
    step = make_step((PassDesc){.colors = {screen}}, "city", (State){0}, surface_mesh(plane, 16, 16, 40),
                     make_material(changing, NULL));
}

static void mips_frame(int number) {
    Constants k = above_knot(number);
    run_step(&second, &k);
    gfx_generate_mips(changing);
    floor_frame(number);
}

const Scene feature_scenes[] = {
    {"tessellation", tessellation_setup, .frame = tessellation_frame},
    {"geometry", geometry_setup, .frame = knot_frame},
    {"lines", lines_setup, .frame = hills_frame},
    {"instancing", instancing_setup, .frame = instancing_frame},
    {"compressed", compressed_setup, .frame = city_frame},
    {"anisotropic", anisotropic_setup, .frame = floor_frame},
    {"deferred", deferred_setup, .frame = deferred_frame},
    {"uploads", uploads_setup, .frame = uploads_frame},
    {"mips", mips_setup, .frame = mips_frame},
    {0},
};
