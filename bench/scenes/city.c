/* The city that several scenes draw, each in its own way. */
#include "scene.h"

static Mesh *towers, *ground;

void city_meshes(void) {
    towers = surface_mesh(tower, 18, 8, 3);
    ground = surface_mesh(plane, 16, 16, 30);
}

Constants city_camera(int number) {
    float angle = 0.9f + (float)number * 0.002f;
    return camera((const float[]){66 * cosf(angle), 17, 66 * sinf(angle)}, (const float[]){0, -6, 0});
}

void draw_city(const Step *step, Material *const *materials, int number) {
    Constants k = city_camera(number);
    gfx_begin(step->pass);
    set4(k.c[5], 90, 1, 90, 0);
    set4(k.c[6], 0.6f, 0.7f, 0.6f, 1);
    gfx_draw(step->pipeline, materials ? materials[0] : NULL, ground, &k, 1);
    for (int i = 0; i < 900; i++) {
        int cell = i * 397 % 900, row = cell / 30;
        set4(k.c[4], (float)(cell % 30) * 4 - 58, 0, (float)row * 4 - 58, 0);
        set4(k.c[5], 1.4f, (float)(3 + cell * 7 % 11), 1.4f, 0);
        set4(k.c[6], 0.6f + 0.1f * (float)(i % 5), 0.7f + 0.1f * (float)(i % 4), 0.8f + 0.1f * (float)(i % 3), 1);
        gfx_draw(step->pipeline, materials ? materials[i * CITY_MATERIALS / 900] : NULL, towers, &k, 1);
    }
    gfx_end(step->pass);
}
