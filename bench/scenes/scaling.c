/* Scenes for start-up time, and pairs of which one is ten times the other, for how time and memory grow. */
#include "scene.h"

static Step step;

static void triangle_setup(Texture *screen) { step = make_filter(screen, "gradient", NULL); }
static void triangle_frame(int number) { run_step(&step, &(Constants){{{(float)number}}}); }

/* Fills the first rows of a fixed grid, so that every object costs the same however many there are. */
static void draw_rows(int number, int columns, int rows, float spacing, float size) {
    Constants k = camera((const float[]){(float)number * 0.01f, 100, -1}, (const float[]){0, 0, 0});
    set4(k.c[5], size, size, size, 0);
    gfx_begin(step.pass);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            set4(k.c[4], ((float)column - (float)columns / 2 + 0.5f) * spacing, 0, (float)row * spacing - 46, 0);
            draw_step(&step, &k);
        }
    }
    gfx_end(step.pass);
}

static void triangles_setup(Texture *screen) {
    step = make_step(with_depth(screen), "shiny", SOLID, surface_mesh(knot, 1000, 100, 1), NULL);
}

static void triangles_2m_frame(int number) { draw_rows(number, 10, 1, 10, 1.4f); }
static void triangles_20m_frame(int number) { draw_rows(number, 10, 10, 10, 1.4f); }

static void draws_setup(Texture *screen) {
    step = make_step(with_depth(screen), "shiny", SOLID, surface_mesh(tower, 3, 2, 1), NULL);
}

static void draws_20k_frame(int number) { draw_rows(number, 500, 40, 0.24f, 0.14f); }
static void draws_200k_frame(int number) { draw_rows(number, 500, 400, 0.24f, 0.14f); }

const Scene scaling_scenes[] = {
    {"triangle", triangle_setup, triangle_frame, .screen = {.width = 64, .height = 64}},
    {"triangles-2m", triangles_setup, .frame = triangles_2m_frame},
    {"triangles-20m", triangles_setup, .frame = triangles_20m_frame},
    {"draws-20k", draws_setup, .frame = draws_20k_frame},
    {"draws-200k", draws_setup, .frame = draws_200k_frame},
    {0},
};
