/* Procedural meshes, and the camera. */
#include "scene.h"

#include <stdlib.h>

void set4(float out[4], float x, float y, float z, float w) { memcpy(out, (float[]){x, y, z, w}, 4 * sizeof *out); }

static void normalize(float v[3]) {
    float length = sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) + 1e-30f;
    for (int i = 0; i < 3; i++) v[i] /= length;
}

static void cross(float out[3], const float a[3], const float b[3]) {
    for (int i = 0; i < 3; i++) out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

Constants camera(const float eye[3], const float at[3]) {
    const float near_z = 0.5f, far_z = 400, focal = 1.8f, depth = far_z / (far_z - near_z);
    float axes[3][3] = {[2] = {at[0] - eye[0], at[1] - eye[1], at[2] - eye[2]}};
    normalize(axes[2]);
    cross(axes[0], (const float[]){0, 1, 0}, axes[2]);
    normalize(axes[0]);
    cross(axes[1], axes[2], axes[0]);
    const float scale[4] = {focal * HEIGHT / WIDTH, focal, depth, 1};
    Constants k = {{[5] = {1, 1, 1, 1}, {1, 1, 1, 1}, {eye[0], eye[1], eye[2], 1}}};
    for (int row = 0; row < 4; row++) {
        const float *a = axes[row < 3 ? row : 2], s = scale[row];
        set4(k.c[row], a[0] * s, a[1] * s, a[2] * s, -(a[0] * eye[0] + a[1] * eye[1] + a[2] * eye[2]) * s);
    }
    k.c[2][3] -= near_z * depth;
    return k;
}

static void set3(float out[3], float x, float y, float z) { memcpy(out, (float[]){x, y, z}, 3 * sizeof *out); }

void tower(float u, float v, float p[3]) {
    float radius = 1.02f - powf(1 - v, 12);
    set3(p, radius * cosf(u * TAU), 1 - v, radius * sinf(u * TAU));
}

void plane(float u, float v, float p[3]) { set3(p, u * 2 - 1, 0, 1 - v * 2); }

void knot(float u, float v, float p[3]) {
    float t = u * TAU, a = v * TAU, ring = 2 + cosf(3 * t) + 0.45f * cosf(a);
    set3(p, ring * cosf(2 * t), sinf(3 * t) - 0.45f * sinf(a), ring * sinf(2 * t));
}

void sphere(float u, float v, float p[3]) {
    float latitude = (0.002f + 0.995f * v) * TAU / 2;
    set3(p, sinf(latitude) * cosf(u * TAU), cosf(latitude), sinf(latitude) * sinf(u * TAU));
}

void hills(float u, float v, float p[3]) {
    float height = 7 * sinf(u * 13) * cosf(v * 11) + 2.5f * sinf(u * 41 + v * 17) + 0.7f * cosf(v * 97 - u * 53);
    set3(p, u * 300 - 150, height, 150 - v * 300);
}

Vertex *add_grid(Builder *b, uint32_t columns, uint32_t rows) {
    uint32_t first = b->vertex_count, stride = columns + 1;
    b->vertex_count += stride * (rows + 1);
    Vertex *vertices = realloc(b->vertices, b->vertex_count * sizeof *vertices);
    uint32_t *indices = realloc(b->indices, (b->index_count + 6 * columns * rows) * sizeof *indices);
    if (!vertices || !indices) die("out of memory");
    b->vertices = vertices;
    b->indices = indices;
    const uint32_t corners[6] = {0, 1, stride, 1, stride + 1, stride};
    for (uint32_t y = 0; y < rows; y++)
        for (uint32_t x = 0; x < columns; x++)
            for (int i = 0; i < 6; i++) indices[b->index_count++] = first + y * stride + x + corners[i];
    return vertices + first;
}

Vertex *add_quad(Builder *b, float x, float y, float radius, float angle, uint32_t color) {
    Vertex *v = add_grid(b, 1, 1);
    for (int i = 0; i < 4; i++) {
        float dx = i & 1 ? radius : -radius, dy = i & 2 ? radius : -radius;
        v[i] = (Vertex){{x + dx * cosf(angle) - dy * sinf(angle), y + dx * sinf(angle) + dy * cosf(angle), 0},
                        {x, y, radius},
                        {(float)(i & 1), (float)(i >> 1)},
                        color};
    }
    return v;
}

void add_surface(Builder *b, Surface *surface, uint32_t columns, uint32_t rows, float repeat) {
    Vertex *out = add_grid(b, columns, rows);
    for (uint32_t y = 0; y <= rows; y++) {
        for (uint32_t x = 0; x <= columns; x++, out++) {
            float u = (float)x / (float)columns, v = (float)y / (float)rows, du[3], dv[3];
            *out = (Vertex){.uv = {u * repeat, v * repeat}, .color = rgba(u, v, 1 - u, 1)};
            surface(u, v, out->position);
            surface(u + 1e-3f, v, du);
            surface(u, v + 1e-3f, dv);
            for (int i = 0; i < 3; i++) {
                du[i] -= out->position[i];
                dv[i] -= out->position[i];
            }
            cross(out->normal, du, dv);
            normalize(out->normal);
        }
    }
}

Mesh *build(Builder *b) {
    Mesh *mesh = gfx_mesh(b->vertices, b->vertex_count, b->indices, b->index_count);
    free(b->vertices);
    free(b->indices);
    return mesh;
}

Mesh *surface_mesh(Surface *surface, uint32_t columns, uint32_t rows, float repeat) {
    Builder b = {0};
    add_surface(&b, surface, columns, rows, repeat);
    return build(&b);
}
