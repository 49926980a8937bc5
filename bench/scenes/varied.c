/* Workloads unlike the classic nine, in triangle shape, blending and discard, target format, texture size, shader
 * length, number of passes and size of frame. */
#include "scene.h"

static Step step, second;

static float random_between(float low, float high) { return low + (high - low) * random01(); }

/* foliage: 12,000 alpha-tested cards of grass in no depth order, lit on both sides. Discard, with depth writes. */
static void foliage_setup(Texture *screen) {
    Builder b = {0};
    for (int i = 0; i < 12000; i++) {
        float x = random_between(-25, 25), z = random_between(-2, 45), angle = random01() * TAU, tone = random01();
        Vertex *v = add_quad(&b, 0, 0, 0.5f, 0, rgba(0.7f + 0.3f * tone, 1, 1 - 0.4f * tone, 1));
        for (Vertex *end = v + 4; v < end; v++) {
            float across = v->position[0], up = 0.5f - v->position[1];
            memcpy(v->position, (float[]){x + across * cosf(angle), up, z + across * sinf(angle)}, sizeof v->position);
        }
    }
    step = make_step(with_depth(screen), "foliage", TWO_SIDED, build(&b),
                     make_material(make_texture(256, TEXELS_LEAVES), NULL));
}

static void foliage_frame(int number) {
    Constants k = camera((const float[]){(float)number * 0.01f, 4, -5}, (const float[]){0, 0, 7});
    k.c[4][3] = (float)number * 0.1f;
    run_step(&step, &k);
}

/* smoke: 500 particles of 120 to 360 pixels, added into RGBA16F, then tone mapped. Fourteen layers of magnified
 * blending. */
static void smoke_setup(Texture *screen) {
    Texture *hdr = make_target(WIDTH, HEIGHT, RGBA16F);
    Builder b = {0};
    for (int i = 0; i < 500; i++) {
        float x = random01() * WIDTH, y = random01() * HEIGHT, radius = random_between(60, 180), heat = random01();
        add_quad(&b, x, y, radius, random01() * TAU, rgba(1, 0.3f + 0.6f * heat, 0.8f - 0.7f * heat, 0.25f));
    }
    step = make_step((PassDesc){.colors = {hdr}}, "sprites", (State){.blend = BLEND_ADD}, build(&b),
                     make_material(make_texture(64, TEXELS_DISC), NULL));
    second = make_filter(screen, "tone", make_material(hdr, NULL));
}

static void smoke_frame(int number) {
    Constants k = {{[4] = {(float)number * 0.001f}}};
    run_step(&step, &k);
    run_step(&second, &k);
}

/* hair: 12,000 strands of six segments, each about a pixel wide and sixty long, at every angle. Slivers. */
static void hair_setup(Texture *screen) {
    Builder b = {0};
    for (int strand = 0; strand < 12000; strand++) {
        float root[3], u = random01(), v = random01(), curl = random_between(-0.5f, 0.5f);
        sphere(u, v, root);
        Vertex *out = add_grid(&b, 1, 6);
        for (int i = 0; i < 14; i++) {
            float t = (float)(i >> 1) / 6, side = i & 1 ? 0.0035f : -0.0035f, reach = 1 + 1.8f * t, bend = curl * t * t;
            out[i] = (Vertex){{root[0] * reach + root[1] * (side + bend),
                               root[1] * reach - root[0] * (side + bend) - 0.4f * t * t, root[2] * reach},
                              {root[0], root[1], root[2]},
                              {0},
                              rgba(0.6f + 0.3f * t, 0.45f + 0.3f * t + 0.1f * curl, 0.3f + 0.2f * t, 1)};
        }
    }
    step = make_step(with_depth(screen), "shiny", TWO_SIDED, build(&b), NULL);
}

static void hair_frame(int number) {
    Constants k = camera((const float[]){(float)number * 0.01f, 0.5f, -6}, (const float[]){0, -0.2f, 0});
    run_step(&step, &k);
}

/* terrain: hills seen from just above them, under a 4096x4096 sRGB map with a detail texture, into an sRGB target.
 * Texture cache misses, grazing angles and clipping. */
static void terrain_setup(Texture *screen) {
    Texture *map = paint_texture((TextureDesc){4096, 4096, SRGBA8, .mips = true}, TEXELS_LAND);
    step = make_step(with_depth(screen), "terrain", SOLID, surface_mesh(hills, 256, 256, 1),
                     make_material(map, make_texture(256, TEXELS_BUMPS)));
}

static void terrain_frame(int number) {
    Constants k = camera((const float[]){-90 + (float)number * 0.1f, 22, -110}, (const float[]){-30, -12, -30});
    run_step(&step, &k);
}

/* bloom: a bright scene in R11G11B10, halved five times, doubled back up, and mixed in. Eleven passes, most small. */
enum { BLOOM_LEVELS = 5 };
static Step halvings[BLOOM_LEVELS], doublings[BLOOM_LEVELS - 1];

static void bloom_setup(Texture *screen) {
    Texture *levels[BLOOM_LEVELS + 1];
    for (uint32_t i = 0; i <= BLOOM_LEVELS; i++)
        levels[i] = make_target((uint32_t)WIDTH >> i, (uint32_t)HEIGHT >> i, RG11B10F);
    step = make_step(with_depth(levels[0]), "shiny", SOLID, surface_mesh(knot, 256, 24, 1), NULL);
    for (uint32_t i = 0; i < BLOOM_LEVELS; i++)
        halvings[i] = make_filter(levels[i + 1], "halve", make_material(levels[i], NULL));
    Texture *blurred = levels[BLOOM_LEVELS];
    for (uint32_t i = BLOOM_LEVELS - 1; i; i--) {
        Texture *larger = make_target((uint32_t)WIDTH >> i, (uint32_t)HEIGHT >> i, RG11B10F);
        doublings[i - 1] = make_filter(larger, "double", make_material(blurred, levels[i]));
        blurred = larger;
    }
    second = make_filter(screen, "glow", make_material(levels[0], blurred));
}

static Constants texel_size(int level) {
    return (Constants){{{1 / (float)(WIDTH >> level), 1 / (float)(HEIGHT >> level)}}};
}

static void bloom_frame(int number) {
    Constants k = camera((const float[]){(float)number * 0.02f, 5.5f, -4.5f}, (const float[]){0, -0.6f, 0});
    set4(k.c[6], 6, 4, 5, 1);
    run_step(&step, &k);
    for (int i = 0; i < BLOOM_LEVELS; i++) {
        k = texel_size(i);
        run_step(&halvings[i], &k);
    }
    for (int i = BLOOM_LEVELS - 1; i; i--) {
        k = texel_size(i + 1);
        run_step(&doublings[i - 1], &k);
    }
    run_step(&second, &k);
}

/* lights: 81 spheres on a floor, drawn front to back under 24 point and spot lights. A long shader that branches on
 * the material, which is uniform, and on each light's reach, which is not. */
static void lights_setup(Texture *screen) {
    step = make_step(with_depth(screen), "lights", SOLID, surface_mesh(sphere, 32, 16, 2),
                     make_material(make_texture(256, TEXELS_BRICKS), NULL));
    second = step;
    second.mesh = surface_mesh(plane, 4, 4, 12);
}

static void lights_frame(int number) {
    Constants k = camera((const float[]){0, 11, -19}, (const float[]){0, -2, -3});
    gfx_begin(step.pass);
    for (int i = 0; i < 81; i++) {
        int row = i / 9;
        set4(k.c[4], (float)(i % 9) * 3 - 12, 1, (float)row * 3 - 12, (float)number * 0.01f);
        set4(k.c[6], 0.5f + 0.1f * (float)(i % 6), 0.5f + 0.1f * (float)(i % 5), 0.7f, (float)(i % 4));
        draw_step(&step, &k);
    }
    set4(k.c[4], 0, 0, 0, k.c[4][3]);
    set4(k.c[5], 30, 1, 30, 0);
    set4(k.c[6], 1, 1, 1, 0);
    draw_step(&second, &k);
    gfx_end(step.pass);
}

/* text: 24 translucent windows, each a panel and 1,000 glyphs of 8 by 16 pixels, unscaled. A user interface. */
static void place_rectangle(Vertex *v, const float pixels[4], const float uv[4]) {
    for (int i = 0; i < 4; i++) {
        for (int axis = 0; axis < 2; axis++) {
            float far_side = (float)(i >> axis & 1);
            v[i].position[axis] = pixels[axis] + far_side * pixels[2 + axis];
            v[i].uv[axis] = uv[axis] + far_side * uv[2 + axis];
        }
    }
}

static void text_setup(Texture *screen) {
    Builder panel = {0}, page = {0};
    place_rectangle(add_quad(&panel, 0, 0, 0, 0, rgba(0.2f, 0.22f, 0.3f, 0.9f)), (float[]){0, 0, 416, 336},
                    (float[4]){0});
    for (int i = 0; i < 1000; i++) {
        int glyph = (int)(random01() * 256), line = i / 50;
        place_rectangle(add_quad(&page, 0, 0, 0, 0, rgba(1, 1, line % 3 ? 1 : 0.4f, 1)),
                        (float[]){(float)(8 + i % 50 * 8), (float)(8 + line * 16), 8, 16},
                        (float[]){(float)(glyph & 15) / 16, (float)(glyph >> 4) / 16, 1 / 16.0f, 1 / 16.0f});
    }
    const State blended = {.blend = BLEND_ALPHA};
    Material *font = make_material(paint_texture((TextureDesc){.width = 128, .height = 256}, TEXELS_GLYPHS), NULL);
    step = make_step((PassDesc){.colors = {screen}}, "glyphs", blended, build(&page), font);
    second = (Step){step.pass, gfx_pipeline(load_shader("panel"), step.pass, blended), build(&panel), NULL};
}

static void text_frame(int number) {
    gfx_begin(step.pass);
    for (int i = 0; i < 24; i++) {
        Constants k = {{[4] = {(float)((i * 389 + number) % 1500), (float)(i * 233 % 740)}}};
        draw_step(&second, &k);
        draw_step(&step, &k);
    }
    gfx_end(step.pass);
}

/* tiny: a 64x64 frame of four small draws, as test suites make by the thousand. The fixed cost of a frame. */
static void tiny_setup(Texture *screen) {
    step = make_step((PassDesc){.colors = {screen}, .depth = make_target(64, 64, DEPTH32F)}, "city", SOLID,
                     surface_mesh(sphere, 8, 4, 0.25f), make_material(make_texture(64, TEXELS_BRICKS), NULL));
}

static void tiny_frame(int number) {
    Constants k = camera((const float[]){(float)number * 0.001f, 1, -4}, (const float[]){0, 0, 0});
    set4(k.c[5], 1.8f, 1, 1, 0);
    gfx_begin(step.pass);
    for (int i = 0; i < 4; i++) {
        set4(k.c[4], (float)(i & 1) * 2.4f - 1.2f, (float)(i >> 1) * 1.4f - 0.7f, (float)i * 0.2f, 0);
        draw_step(&step, &k);
    }
    gfx_end(step.pass);
}

/* uhd: 3840x2160, with twelve textured planets and then a sky behind them. Large triangles and memory bandwidth. */
static void uhd_setup(Texture *screen) {
    step = make_step((PassDesc){.colors = {screen}, .depth = make_target(2 * WIDTH, 2 * HEIGHT, DEPTH32F)}, "city",
                     SOLID, surface_mesh(sphere, 48, 24, 1), make_material(make_texture(1024, TEXELS_LAND), NULL));
    second = step;
    second.pipeline = gfx_pipeline(load_shader("sky"), step.pass, (State){.depth_test = true});
}

static void uhd_frame(int number) {
    Constants k = camera((const float[]){(float)number * 0.01f, 3, -14}, (const float[]){0, 0, 0});
    gfx_begin(step.pass);
    for (int i = 0; i < 12; i++) {
        float angle = (float)i * 2.4f, radius = 1.4f + (float)(i % 4) * 0.5f;
        set4(k.c[4], cosf(angle) * (float)i, sinf(angle) * (float)i * 0.55f, (float)(i % 3) * 2, 0);
        set4(k.c[5], radius, radius, radius, 0);
        draw_step(&step, &k);
    }
    set4(k.c[4], 0, 0, 0, 0);
    set4(k.c[5], 300, 300, 300, 0);
    draw_step(&second, &k);
    gfx_end(step.pass);
}

const Scene varied_scenes[] = {
    {"foliage", foliage_setup, .frame = foliage_frame},
    {"smoke", smoke_setup, .frame = smoke_frame},
    {"hair", hair_setup, .frame = hair_frame},
    {"terrain", terrain_setup, terrain_frame, .screen = {.format = SRGBA8}},
    {"bloom", bloom_setup, .frame = bloom_frame},
    {"lights", lights_setup, .frame = lights_frame},
    {"text", text_setup, .frame = text_frame},
    {"tiny", tiny_setup, tiny_frame, .screen = {.width = 64, .height = 64}, .frames = 1000},
    {"uhd", uhd_setup, uhd_frame, .screen = {.width = 2 * WIDTH, .height = 2 * HEIGHT}},
    {0},
};
