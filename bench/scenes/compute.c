/* Compute shaders. Each scene ends by storing a picture of its results. */
#include "scene.h"

enum { LINE = 128, BODIES = 4096, BODY_GROUP = 64, BINS = 256, PHOTO = 2048 };

static Job *jobs[3];

/* blur: a separable Gaussian of 17 taps over 1920x1080, with a line of the picture in shared memory. */
static void blur_setup(Texture *screen) {
    Shader *shader = load_shader("blur");
    Texture *photo = paint_texture((TextureDesc){.width = WIDTH, .height = HEIGHT}, TEXELS_BRICKS);
    Texture *half_done = gfx_texture((TextureDesc){WIDTH, HEIGHT, .use = USE_STORAGE}, NULL);
    jobs[0] = gfx_job(shader, (JobDesc){photo, .image = half_done});
    jobs[1] = gfx_job(shader, (JobDesc){half_done, .image = screen});
}

static void blur_frame(int number) {
    float falloff = -0.04f - (float)number * 0.001f;
    gfx_dispatch(jobs[0], &(Constants){{{1, 0, falloff}}}, divide_up(WIDTH, LINE), HEIGHT);
    gfx_dispatch(jobs[1], &(Constants){{{0, 1, falloff}}}, divide_up(HEIGHT, LINE), WIDTH);
}

/* nbody: one step of 4,096 bodies, every pair, in tiles of shared memory. A pixel shows each body's velocity. */
static void nbody_setup(Texture *screen) {
    static float bodies[2 * BODIES][4];
    for (int i = 0; i < BODIES; i++)
        for (int k = 0; k < 4; k++) bodies[i][k] = k < 3 ? random01() * 2 - 1 : 0.5f + random01();
    Shader *shader = load_shader("nbody");
    Buffer *states[2];
    for (int i = 0; i < 2; i++) states[i] = gfx_buffer(bodies, sizeof bodies, sizeof *bodies);
    for (int i = 0; i < 2; i++)
        jobs[i] = gfx_job(shader, (JobDesc){.image = screen, .buffers = {states[i], states[!i]}});
}

static void nbody_frame(int number) { gfx_dispatch(jobs[number % 2], &(Constants){{{0.01f}}}, BODIES / BODY_GROUP, 1); }

/* histogram: the brightness of 2048x2048 texels, counted with atomics in shared memory and then in a buffer. */
static void histogram_setup(Texture *screen) {
    static const char *const shaders[] = {"bins_clear", "bins_count", "bins_draw"};
    static const uint32_t zeros[BINS];
    JobDesc desc = {paint_texture((TextureDesc){.width = PHOTO, .height = PHOTO}, TEXELS_LAND),
                    screen,
                    {[2] = gfx_buffer(zeros, sizeof zeros, sizeof *zeros)}};
    for (size_t i = 0; i < COUNT_OF(shaders); i++) jobs[i] = gfx_job(load_shader(shaders[i]), desc);
}

static void histogram_frame(int number) {
    Constants k = {{{(float)number}}};
    gfx_dispatch(jobs[0], &k, 1, 1);
    gfx_dispatch(jobs[1], &k, PHOTO / 64, PHOTO / 64);
    gfx_dispatch(jobs[2], &k, 1, BINS);
}

const Scene compute_scenes[] = {
    {"blur", blur_setup, blur_frame, .screen = {.use = USE_STORAGE}},
    {"nbody", nbody_setup, nbody_frame, .screen = {BODY_GROUP, BODIES / BODY_GROUP, .use = USE_STORAGE}},
    {"histogram", histogram_setup, histogram_frame, .screen = {BINS, BINS, .use = USE_STORAGE}},
    {0},
};
