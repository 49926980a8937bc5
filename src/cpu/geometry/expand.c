/* Turns points and lines into triangles that cover exactly the samples that the spec gives them (3.4.3 to 3.4.6). */
#include "cpu/geometry/geometry.h"

#include "cpu/vectorized.h"

#include <math.h>
#include <stdlib.h>

enum { BATCH = 64, GATHER_READS_PAST = 3 };
static const float QUAD_LINE_RADIUS = 0.7f, SUBPIXEL = 1.0f / 256;

typedef struct {
    ScreenVertex at;
    uint32_t record;
} End;

typedef struct {
    Geometry *g;
    bool back_face;
    uint32_t vertex_count, triangle_count;
    ScreenVertex screen[4 * BATCH];
    uint32_t records[4 * BATCH + GATHER_READS_PAST];
    uint32_t indices[6 * BATCH + GATHER_READS_PAST];
    uint32_t ids[2 * BATCH];
} Batch;

static void begin(Batch *batch, Geometry *g, bool back_face) {
    batch->g = g;
    batch->back_face = back_face;
    batch->vertex_count = batch->triangle_count = 0;
}

static void flush(Batch *batch) {
    Primitives triangles = {.corners = 3, .count = batch->triangle_count, .indices = batch->indices, .ids = batch->ids};
    Mesh mesh = {
        .primitives = &triangles, .screen = batch->screen, .records = batch->records, .back_face = batch->back_face};
    batch->g->vectorized->bin_triangles(batch->g, &mesh);
    batch->vertex_count = batch->triangle_count = 0;
}

static void add_corner(Batch *batch, End end, float dx, float dy) {
    batch->records[batch->vertex_count] = end.record;
    batch->screen[batch->vertex_count++] = (ScreenVertex){end.at.x + dx, end.at.y + dy, end.at.z, end.at.w};
}

/* Of the last three corners, the earliest leading. */
static void add_triangle(Batch *batch, uint32_t id) {
    for (uint32_t i = 0; i < 3; i++) batch->indices[3 * batch->triangle_count + i] = batch->vertex_count - 3 + i;
    batch->ids[batch->triangle_count++] = id;
}

/* The parallelogram that reaches (dx, dy) to either side of a line. Both triangles lead with its start. */
static void add_band(Batch *batch, End start, End end, float dx, float dy, uint32_t id) {
    add_corner(batch, start, -dx, -dy);
    add_corner(batch, start, dx, dy);
    add_corner(batch, end, -dx, -dy);
    add_triangle(batch, id);
    add_corner(batch, end, dx, dy);
    add_triangle(batch, id);
}

static int32_t subpixels(float snapped) { return (int32_t)(snapped / SUBPIXEL); }

/* A pixel owns its right and bottom borders. */
static int32_t pixel_holding(int32_t at) { return (at - 1) >> 8; }

static void add_point(Batch *batch, End point, uint32_t id) {
    if (batch->g->pipeline->pixel.samples > 1) {
        End top = point, bottom = point;
        top.at.y -= 0.5f;
        bottom.at.y += 0.5f;
        add_band(batch, top, bottom, 0.5f, 0, id);
        return;
    }
    /* The square holds one pixel's centre, and so does this triangle. */
    point.at.x = (float)pixel_holding(subpixels(point.at.x));
    point.at.y = (float)pixel_holding(subpixels(point.at.y));
    add_corner(batch, point, 0, 0);
    add_corner(batch, point, 1.25f, 0);
    add_corner(batch, point, 0, 1.25f);
    add_triangle(batch, id);
}

/* Adding this leaves a double whose last bit is worth a subpixel. */
static float snap(double coordinate) { return (float)(coordinate + 0x1.8p44 - 0x1.8p44); }

/* The diamond-exit rule. Along its major axis a line crosses one diamond in each column of pixels. This gives the
 * boundary between the columns whose diamonds the line has left by this point, and the rest. */
static float exit_boundary(ScreenVertex at, bool x_major, bool forward) {
    enum { HALF = 128 };
    int32_t x = subpixels(at.x), y = subpixels(at.y), column = pixel_holding(x), row = pixel_holding(y);
    int32_t dx = x - (2 * column + 1) * HALF, dy = y - (2 * row + 1) * HALF;
    /* A diamond owns its lower edges and bottom corner, and for a y-major line its right corner. */
    int32_t reach = HALF + ((dy > 0) | (!x_major & (dx == HALF))), along = (x_major ? dx : dy) * (forward ? 1 : -1);
    bool left_behind = (abs(dx) + abs(dy) >= reach) & (along > 0);
    return (float)((x_major ? column : row) + (left_behind == forward));
}

/* Slides an end along the line, if need be, until the pixel centres on its far side are those past `boundary`. */
static End slide(Geometry *g, End from, End to, bool is_start, bool x_major, float boundary) {
    End end = is_start ? from : to;
    float major = x_major ? end.at.x : end.at.y, wanted = CLAMP(major, boundary - 0.5f + SUBPIXEL, boundary + 0.5f);
    if (wanted == major) return end;
    double t = x_major ? (double)(wanted - from.at.x) / (to.at.x - from.at.x)
                       : (double)(wanted - from.at.y) / (to.at.y - from.at.y);
    end.at.x = snap(from.at.x + t * (to.at.x - from.at.x));
    end.at.y = snap(from.at.y + t * (to.at.y - from.at.y));
    end.at.z = (float)(from.at.z + t * (to.at.z - from.at.z));
    double weight = to.at.w + t * (from.at.w - to.at.w);
    if (!(weight > 0)) return end; /* past the vanishing point of a line shorter than a pixel */
    end.at.w = (float)(from.at.w * (to.at.w / weight));
    end.record = geometry_take_records(g, 1);
    uint8_t *memory = g->pass->memory;
    clip_mix_records(&g->pipeline->linkage, memory + end.record, memory + from.record, memory + to.record,
                     t * from.at.w / weight, from.at.w, to.at.w);
    return end;
}

static void add_line(Batch *batch, End from, End to, uint32_t id) {
    float dx = to.at.x - from.at.x, dy = to.at.y - from.at.y;
    if (dx == 0 && dy == 0) return;
    if (batch->g->pipeline->base.desc.raster.quad_lines) {
        float scale = QUAD_LINE_RADIUS / sqrtf(dx * dx + dy * dy);
        add_band(batch, from, to, snap(-dy * scale), snap(dx * scale), id);
        return;
    }
    bool x_major = fabsf(dx) >= fabsf(dy), forward = (x_major ? dx : dy) > 0;
    float first = exit_boundary(from.at, x_major, forward), last = exit_boundary(to.at, x_major, forward);
    if (forward ? first >= last : first <= last) return;
    End start = slide(batch->g, from, to, true, x_major, first), end = slide(batch->g, from, to, false, x_major, last);
    add_band(batch, start, end, x_major ? 0 : 0.5f, x_major ? 0.5f : 0, id);
}

static End end_of(const Geometry *g, const Primitives *primitives, const ScreenVertex *screen, size_t corner) {
    uint32_t vertex = primitives->indices[corner];
    return (End){screen[vertex], record_offset(g, &primitives->vertices, vertex)};
}

void expand_primitives(Geometry *g, const Primitives *primitives, const ScreenVertex *screen, uint32_t first,
                       uint32_t count) {
    Batch batch;
    begin(&batch, g, false);
    for (size_t i = first; i < first + count; i++) {
        uint32_t id = primitives->ids ? primitives->ids[i] : 0;
        if (primitives->corners == 1)
            add_point(&batch, end_of(g, primitives, screen, i), id);
        else
            add_line(&batch, end_of(g, primitives, screen, 2 * i), end_of(g, primitives, screen, 2 * i + 1), id);
        if (batch.vertex_count + 4 > COUNT_OF(batch.screen) || batch.triangle_count + 2 > COUNT_OF(batch.ids))
            flush(&batch);
    }
    flush(&batch);
}

void expand_wireframe(Geometry *g, const Mesh *mesh, uint32_t number, float depth_bias, bool back_face) {
    const Linkage *linkage = &g->pipeline->linkage;
    Batch batch;
    begin(&batch, g, back_face);
    End ends[3];
    for (size_t i = 0; i < 3; i++) {
        ends[i] = end_of(g, mesh->primitives, mesh->screen, 3 * (size_t)number + i);
        ends[i].at.z += depth_bias;
        if (!i || !word_set_size(linkage->flat)) continue;
        uint32_t own = geometry_take_records(g, 1);
        clip_copy_record(linkage, g->pass->memory + own, g->pass->memory + ends[i].record,
                         g->pass->memory + ends[0].record);
        ends[i].record = own;
    }
    for (unsigned i = 0; i < 3; i++)
        if (!mesh->hidden_edges || !(mesh->hidden_edges[number] >> i & 1))
            add_line(&batch, ends[i], ends[(i + 1) % 3], mesh->primitives->ids ? mesh->primitives->ids[number] : 0);
    flush(&batch);
}
