/* Clips primitives to the depth range, the guard band, w > 0 and the shader's clip distances (spec 15.4). An edge is
 * always cut from its inner end to its outer, so two triangles that share it get the same new vertex. */
#include "cpu/geometry/geometry.h"

#include "cpu/vectorized.h"

#include <math.h>

/* Each plane adds at most one vertex to a convex polygon, and makes two new ones. */
enum { MAX_PLANES = PLANE_DISTANCE + MAX_DISTANCES, MAX_CORNERS = 32, MAX_NEW = 2 * MAX_PLANES };

typedef struct {
    double position[4];
    const uint8_t *record;
    bool cut_edge; /* the edge to the next corner lies in a clip plane */
} Corner;

typedef struct {
    Corner corners[MAX_CORNERS];
    uint32_t count;
} Polygon;

typedef struct {
    const Linkage *linkage;
    const Viewport *viewport;
    uint32_t new_count;
    _Alignas(float) uint8_t new_records[MAX_NEW][4 * MAX_WORDS];
} Clipper;

static float record_float(const uint8_t *record, uint32_t place) {
    float value;
    memcpy(&value, record + 4 * (size_t)place, sizeof value);
    return value;
}

void clip_mark_distances(const Geometry *g, const Vertices *vertices, ScreenVertex *screen) {
    const Linkage *linkage = &g->pipeline->linkage;
    for (uint32_t vertex = 0; vertex < vertices->count; vertex++) {
        uint32_t codes = 0, w = float_to_bits(screen[vertex].w);
        for (uint32_t i = 0; i < linkage->distance_count; i++)
            codes |= (uint32_t) !(float_from_bits(record_word(g, vertices, vertex, linkage->distances[i])) >= 0)
                     << (PLANE_DISTANCE + i);
        if (codes) screen[vertex].w = float_from_bits((w >> 31 ? w : 1u << 31) | codes);
    }
}

void clip_mix_records(const Linkage *linkage, uint8_t *to, const uint8_t *from0, const uint8_t *from1, double t,
                      double w0, double w1) {
    double on_screen = t * w1 / (w0 + t * (w1 - w0));
    for (uint32_t place = 0; place < linkage->stride / 4; place++) {
        float value = record_float(from0, place), other = record_float(from1, place);
        if (!word_set_has(linkage->flat, place) && value != other)
            value = (float)(value +
                            (word_set_has(linkage->screen_linear, place) ? on_screen : t) * ((double)other - value));
        memcpy(to + 4 * (size_t)place, &value, sizeof value);
    }
}

void clip_copy_record(const Linkage *linkage, uint8_t *to, const uint8_t *from, const uint8_t *leading) {
    for (size_t place = 0; place < linkage->stride / 4; place++)
        memcpy(to + 4 * place, (word_set_has(linkage->flat, (unsigned)place) ? leading : from) + 4 * place, 4);
}

/* The guard band here is a pixel wider than the one that marks vertices, so no unmarked vertex is ever outside. */
static double distance_to(const Clipper *c, const Corner *corner, unsigned plane) {
    const double *p = corner->position;
    if (plane >= PLANE_DISTANCE) return record_float(corner->record, c->linkage->distances[plane - PLANE_DISTANCE]);
    if (plane == PLANE_NEAR) return p[2];
    if (plane == PLANE_FAR) return p[3] - p[2];
    if (plane == PLANE_EYE) return p[3] - CLIP_LEAST_W;
    unsigned axis = plane >= PLANE_TOP;
    double from_centre = p[axis] * c->viewport->scale[axis] + p[3] * ((double)c->viewport->offset[axis] - GUARD_CENTRE);
    return p[3] * (GUARD_RADIUS + 1) + (plane == PLANE_LEFT || plane == PLANE_TOP ? from_centre : -from_centre);
}

static Corner cut(Clipper *c, const Corner *inner, const Corner *outer, double inner_distance, double outer_distance) {
    double t = isinf(inner_distance) ? 1 : inner_distance / (inner_distance - outer_distance);
    uint8_t *record = c->new_records[c->new_count++];
    Corner corner = {.record = record};
    for (int i = 0; i < 4; i++) corner.position[i] = inner->position[i] + t * (outer->position[i] - inner->position[i]);
    clip_mix_records(c->linkage, record, inner->record, outer->record, t, inner->position[3], outer->position[3]);
    return corner;
}

static void clip_to_plane(Clipper *c, Polygon *polygon, unsigned plane, bool closed) {
    double distances[MAX_CORNERS];
    bool any_outside = false;
    for (uint32_t i = 0; i < polygon->count; i++) {
        distances[i] = distance_to(c, &polygon->corners[i], plane);
        any_outside |= !(distances[i] >= 0);
    }
    if (!any_outside) return;
    Polygon in = *polygon;
    polygon->count = 0;
    /* Rounding can leave a polygon a little concave; the limits then drop a sliver of it. */
    for (uint32_t i = 0; i < in.count && polygon->count + 2 <= MAX_CORNERS; i++) {
        uint32_t next = (i + 1) % in.count;
        bool inside = distances[i] >= 0;
        if (inside) polygon->corners[polygon->count++] = in.corners[i];
        if (inside == (distances[next] >= 0) || (!closed && !next) || c->new_count == MAX_NEW) continue;
        uint32_t inner = inside ? i : next, outer = inside ? next : i;
        Corner corner = cut(c, &in.corners[inner], &in.corners[outer], distances[inner], distances[outer]);
        corner.cut_edge = inside || in.corners[i].cut_edge;
        polygon->corners[polygon->count++] = corner;
    }
}

static bool is_discarded(const Clipper *c, const Polygon *polygon) {
    uint32_t never_inside = (1u << c->linkage->distance_count) - 1;
    for (const Corner *corner = polygon->corners; corner != polygon->corners + polygon->count; corner++) {
        if (!isfinite(corner->position[0] + corner->position[1] + corner->position[2] + corner->position[3]))
            return true;
        for (uint32_t i = 0; i < c->linkage->distance_count; i++) {
            double distance = distance_to(c, corner, PLANE_DISTANCE + i);
            if (isnan(distance) && i < c->linkage->clip_count) return true;
            if (distance >= 0) never_inside &= ~(1u << i);
        }
    }
    return never_inside;
}

static void draw_polygon(Geometry *g, const Polygon *polygon, uint32_t corners, const uint8_t *leading, uint32_t id) {
    const Linkage *linkage = &g->pipeline->linkage;
    float positions[4][MAX_CORNERS] = {0};
    uint32_t indices[3 * MAX_CORNERS + 1] = {0, 1}, ids[MAX_CORNERS] = {id};
    uint8_t hidden_edges[MAX_CORNERS], *records = g->pass->memory + geometry_take_records(g, polygon->count);
    Primitives p = {{polygon->count, records, positions[0], MAX_CORNERS}, corners, 1, indices, ids};
    for (size_t i = 0; i < polygon->count; i++) {
        for (int axis = 0; axis < 4; axis++) positions[axis][i] = (float)polygon->corners[i].position[axis];
        clip_copy_record(linkage, records + i * linkage->stride, polygon->corners[i].record, leading);
    }
    ScreenVertex screen[MAX_CORNERS];
    g->vectorized->project(g, &p.vertices, true, screen);
    if (corners < 3) {
        expand_primitives(g, &p, screen, 0, 1);
        return;
    }
    p.count = polygon->count - 2;
    for (uint32_t i = 0; i < p.count; i++) {
        memcpy(indices + 3 * (size_t)i, (uint32_t[]){0, i + 1, i + 2}, 3 * sizeof *indices);
        ids[i] = id;
        hidden_edges[i] = (uint8_t)((i > 0 || polygon->corners[0].cut_edge) | polygon->corners[i + 1].cut_edge << 1 |
                                    (i + 1 < p.count || polygon->corners[i + 2].cut_edge) << 2);
    }
    g->vectorized->bin_triangles(g, &(Mesh){.primitives = &p, .screen = screen, .hidden_edges = hidden_edges});
}

void clip_primitive(Geometry *g, const Primitives *primitives, uint32_t number) {
    const Vertices *vertices = &primitives->vertices;
    Clipper clipper;
    clipper.linkage = &g->pipeline->linkage;
    clipper.viewport = g->draw->viewport;
    clipper.new_count = 0;
    Polygon polygon;
    polygon.count = primitives->corners;
    const uint32_t *indices = primitives->indices + (size_t)number * primitives->corners;
    for (uint32_t i = 0; i < polygon.count; i++) {
        polygon.corners[i] = (Corner){.record = g->pass->memory + record_offset(g, vertices, indices[i])};
        for (size_t axis = 0; axis < 4; axis++)
            polygon.corners[i].position[axis] = vertices->positions[axis * vertices->pitch + indices[i]];
    }
    if (is_discarded(&clipper, &polygon)) return;
    unsigned plane = g->pipeline->base.desc.raster.depth_clip ? PLANE_NEAR : PLANE_LEFT;
    for (; plane < PLANE_DISTANCE + (unsigned)clipper.linkage->clip_count; plane++) {
        clip_to_plane(&clipper, &polygon, plane, primitives->corners == 3);
        if (polygon.count < primitives->corners) return;
    }
    const uint8_t *leading = g->pass->memory + record_offset(g, vertices, indices[0]);
    draw_polygon(g, &polygon, primitives->corners, leading, primitives->ids ? primitives->ids[number] : 0);
}
