/* The fixed-function tessellator. Rows of points run clockwise, with u to the right and v downward. */
#include "cpu/tessellator.h"

#include "base/util.h"

#include <math.h>

enum {
    ONE = 1 << 16,
    HALF = ONE / 2,
    THIRD = ONE / 3,
    TWO_THIRDS = 2 * THIRD,
    HALF_SLOTS = TESSELLATOR_MAX_FACTOR / 2
};

/* How one factor divides the range from 0 to 1. */
typedef struct {
    uint32_t segments;
    uint32_t slots; /* the segments of a half, as a set of their places at the greatest factor */
    uint32_t at[TESSELLATOR_MAX_FACTOR + 1];
} Ruler;

/* The slot of the segment that appears `order`th as the factor grows: like the marks of a ruler, coarse to fine. */
static uint32_t slot_of(uint32_t order) {
    if (!order) return 0;
    uint32_t epoch = 1u << (31 - __builtin_clz(order));
    return (2 * (order - epoch) + 1) * (HALF_SLOTS / 2 / epoch);
}

static uint32_t reciprocal(uint32_t count) { return (ONE + count / 2) / count; }

/* Points slide from where the last whole factor had them to where the next will, as the newest segment opens. */
static void make_ruler(Ruler *ruler, uint32_t factor, bool odd) {
    uint32_t half = (factor + 1) / 2 + (odd || factor == ONE ? HALF : 0), fraction = half % ONE;
    uint32_t fewer = half / ONE * 2 - odd, segments = fraction ? fewer + 2 : fewer;
    ruler->segments = segments;
    ruler->slots = 0;
    for (uint32_t i = 0; i < segments / 2; i++) ruler->slots |= 1u << slot_of(i);
    uint32_t newest =
        fraction ? (uint32_t)__builtin_popcount(ruler->slots & ((1u << slot_of(fewer / 2)) - 1)) : segments;
    uint32_t long_step = reciprocal(fewer), short_step = reciprocal(segments);
    for (uint32_t i = 0; i <= segments / 2; i++) {
        uint32_t at = ((i - (i > newest)) * long_step * (ONE - fraction) + i * short_step * fraction + HALF) / ONE;
        ruler->at[i] = 2 * i == segments ? HALF : at;
        ruler->at[segments - i] = ONE - ruler->at[i];
    }
}

static bool is_odd(IrSpacing spacing, uint32_t factor) {
    return spacing == IR_SPACING_FRACTIONAL_ODD || (spacing == IR_SPACING_INTEGER && factor / ONE % 2);
}

static void make_edge_ruler(Ruler *ruler, const TessellationKey *key, unsigned edge) {
    make_ruler(ruler, key->edges[edge], is_odd(key->spacing, key->edges[edge]));
}

/* The inside needs a point for the edges to meet, so it has two segments at least. */
static void make_inside_ruler(Ruler *ruler, const TessellationKey *key, unsigned axis) {
    make_ruler(ruler, key->inside[axis], key->inside[axis] > ONE && is_odd(key->spacing, key->inside[axis]));
}

static uint16_t add_point(Tessellation *pattern, uint32_t u, uint32_t v) {
    pattern->u[pattern->point_count] = (float)u / ONE;
    pattern->v[pattern->point_count] = (float)v / ONE;
    return (uint16_t)pattern->point_count++;
}

static void add_triangle(Tessellation *pattern, uint32_t a, uint32_t b, uint32_t c) {
    bool clockwise = pattern->key.primitive != IR_OUTPUT_TRIANGLES_CCW;
    uint16_t *indices = &pattern->indices[pattern->index_count];
    indices[0] = (uint16_t)a, indices[1] = (uint16_t)(clockwise ? b : c), indices[2] = (uint16_t)(clockwise ? c : b);
    pattern->index_count += 3;
}

/* One side of a ring: the points of a ruler, less `inset` at each end. */
typedef struct {
    const Ruler *ruler;
    uint32_t inset;
    uint16_t points[TESSELLATOR_MAX_FACTOR + 1];
} Side;

static uint32_t side_length(const Side *side) { return side->ruler->segments - 2 * side->inset; }

static uint32_t side_slots(const Side *side) {
    uint32_t slots = side->ruler->slots;
    for (uint32_t i = 0; i < side->inset; i++) take_bit(&slots);
    return slots;
}

typedef struct {
    Tessellation *pattern;
    const uint16_t *outer, *inner;
} Seam;

static void advance_outer(Seam *seam) {
    add_triangle(seam->pattern, seam->outer[0], seam->outer[1], seam->inner[0]);
    seam->outer++;
}

static void advance_inner(Seam *seam) {
    add_triangle(seam->pattern, seam->inner[0], seam->outer[0], seam->inner[1]);
    seam->inner++;
}

/* Each segment of either side makes a triangle, in the order of their slots. Where both have a slot, the diagonal
 * points to the nearer corner. */
static void stitch(Tessellation *pattern, const Side *outer, const Side *inner) {
    Seam seam = {pattern, outer->points, inner->points};
    uint32_t outer_slots = side_slots(outer), inner_slots = side_slots(inner);
    for (uint32_t left = outer_slots | inner_slots; left;) {
        uint32_t slot = 1u << take_bit(&left);
        if (inner_slots & slot) advance_inner(&seam);
        if (outer_slots & slot) advance_outer(&seam);
    }
    if (inner->ruler->segments % 2) advance_inner(&seam);
    if (outer->ruler->segments % 2) advance_outer(&seam);
    for (uint32_t left = outer_slots | inner_slots, slot; left; left -= slot) {
        slot = 1u << (31 - __builtin_clz(left));
        if (outer_slots & slot) advance_outer(&seam);
        if (inner_slots & slot) advance_inner(&seam);
    }
}

static void close_ring(Side *sides, unsigned count) {
    for (unsigned i = 0; i < count; i++) sides[i].points[side_length(&sides[i])] = sides[(i + 1) % count].points[0];
}

/* Edges are in the order of their factors: u = 0, v = 0, then w = 0, or u = 1 and v = 1. */
static void add_boundary(Tessellation *pattern, unsigned count, Ruler *rulers, Side *sides) {
    for (unsigned edge = 0; edge < count; edge++) {
        make_edge_ruler(&rulers[edge], &pattern->key, edge);
        sides[edge].ruler = &rulers[edge], sides[edge].inset = 0;
        for (uint32_t i = 0; i < rulers[edge].segments; i++) {
            uint32_t t = rulers[edge].at[i];
            const uint32_t u[4] = {0, t, count == 3 ? ONE - t : ONE, ONE - t}, v[4] = {ONE - t, 0, t, ONE};
            sides[edge].points[i] = add_point(pattern, u[edge], v[edge]);
        }
    }
    close_ring(sides, count);
}

static void add_inner_ring(Tessellation *pattern, const Ruler *ruler, uint32_t inset, Side sides[3]) {
    uint32_t depth = (ruler->at[inset] * TWO_THIRDS + HALF) / ONE, shift = (depth + 1) / 2;
    for (unsigned edge = 0; edge < 3; edge++) {
        sides[edge].ruler = ruler, sides[edge].inset = inset;
        for (uint32_t i = 0; i < side_length(&sides[edge]); i++) {
            uint32_t rising = ruler->at[inset + i] - shift, falling = ONE - ruler->at[inset + i] - shift;
            const uint32_t u[3] = {depth, rising, falling}, v[3] = {falling, depth, ONE - falling - depth};
            sides[edge].points[i] = add_point(pattern, u[edge], v[edge]);
        }
    }
    if (!side_length(sides))
        sides[0].points[0] = sides[1].points[0] = sides[2].points[0] = add_point(pattern, THIRD, THIRD);
    close_ring(sides, 3);
}

static void tessellate_triangle(Tessellation *pattern, bool whole) {
    Ruler edges[3], inside;
    Side rings[2][3], *ring = rings[0];
    add_boundary(pattern, 3, edges, ring);
    make_inside_ruler(&inside, &pattern->key, 0);
    for (uint32_t inset = 1; !whole && 2 * inset <= inside.segments; inset++) {
        Side *outer = ring;
        add_inner_ring(pattern, &inside, inset, ring = rings[inset % 2]);
        for (unsigned edge = 0; edge < 3; edge++) stitch(pattern, &outer[edge], &ring[edge]);
    }
    if (side_length(ring)) add_triangle(pattern, ring[0].points[0], ring[1].points[0], ring[2].points[0]);
}

/* `x` and `y` are twice the cell's distance from the centre. Diagonals point to the nearest corner, and between two
 * corners they turn as a spiral would. */
static void add_cell(Tessellation *pattern, const uint32_t corners[4], int x, int y) {
    bool falls = y != 0 && x * y >= 0;
    add_triangle(pattern, corners[0], corners[1], corners[falls ? 3 : 2]);
    add_triangle(pattern, corners[falls ? 0 : 1], corners[3], corners[2]);
}

static void tessellate_quad(Tessellation *pattern, bool whole) {
    Ruler edges[4], inside[2];
    Side boundary[4];
    add_boundary(pattern, 4, edges, boundary);
    if (whole) {
        add_cell(pattern, (uint32_t[]){1, 2, 0, 3}, 0, 0);
        return;
    }
    for (unsigned axis = 0; axis < 2; axis++) make_inside_ruler(&inside[axis], &pattern->key, axis);
    int first = (int)pattern->point_count, columns = (int)inside[0].segments - 1, rows = (int)inside[1].segments - 1;
    for (int y = 1; y <= rows; y++)
        for (int x = 1; x <= columns; x++) add_point(pattern, inside[0].at[x], inside[1].at[y]);
    const int starts[4] = {(rows - 1) * columns, 0, columns - 1, rows * columns - 1},
              steps[4] = {-columns, 1, columns, -1};
    for (unsigned edge = 0; edge < 4; edge++) {
        Side inner = {.ruler = &inside[1 - edge % 2], .inset = 1};
        for (int i = 0; i <= (int)side_length(&inner); i++)
            inner.points[i] = (uint16_t)(first + starts[edge] + i * steps[edge]);
        stitch(pattern, &boundary[edge], &inner);
    }
    for (int y = 0; y + 1 < rows; y++)
        for (int x = 0; x + 1 < columns; x++) {
            uint32_t top = (uint32_t)(first + y * columns + x), bottom = top + (uint32_t)columns;
            add_cell(pattern, (uint32_t[]){top, top + 1, bottom, bottom + 1}, 2 * x + 2 - columns, 2 * y + 2 - rows);
        }
}

static void tessellate_lines(Tessellation *pattern) {
    Ruler density, detail;
    make_ruler(&density, pattern->key.edges[0], is_odd(IR_SPACING_INTEGER, pattern->key.edges[0]));
    make_edge_ruler(&detail, &pattern->key, 1);
    for (uint32_t line = 0; line < density.segments; line++)
        for (uint32_t i = 0; i <= detail.segments; i++) {
            uint16_t point = add_point(pattern, detail.at[i], density.at[line]);
            if (i > 0) pattern->indices[pattern->index_count++] = point;
            if (i < detail.segments) pattern->indices[pattern->index_count++] = point;
        }
}

/* NaN gives the least factor. */
static uint32_t fixed_factor(float factor, IrSpacing spacing, float limit) {
    float least = spacing == IR_SPACING_FRACTIONAL_EVEN ? 2 : 1;
    float most = TESSELLATOR_MAX_FACTOR - (spacing == IR_SPACING_FRACTIONAL_ODD);
    if (limit > 0 && factor > limit) factor = limit;
    factor = factor > least ? MIN(factor, most) : least;
    return (uint32_t)lrintf((spacing == IR_SPACING_INTEGER ? ceilf(factor) : factor) * ONE);
}

bool tessellate(Tessellation *pattern, const IrShader *hull, const float *edges, const float *inside) {
    /* The compiler rounds factors to powers of two. */
    IrSpacing spacing = hull->spacing == IR_SPACING_POW2 ? IR_SPACING_INTEGER : hull->spacing;
    TessellationKey key = {.domain = hull->domain, .spacing = spacing, .primitive = hull->output_primitive};
    unsigned edge_count = hull->domain == IR_DOMAIN_QUAD ? 4 : hull->domain == IR_DOMAIN_TRIANGLE ? 3 : 2;
    bool whole = true;
    for (unsigned i = 0; i < edge_count; i++) {
        if (!(edges[i] > 0)) return false;
        key.edges[i] =
            fixed_factor(edges[i], edge_count == 2 && i == 0 ? IR_SPACING_INTEGER : spacing, hull->max_factor);
        whole &= key.edges[i] == ONE;
    }
    for (unsigned i = 0; i < edge_count - 2; i++) {
        key.inside[i] = fixed_factor(inside[i], spacing, hull->max_factor);
        whole &= key.inside[i] == ONE;
    }
    for (unsigned i = 0; i < edge_count - 2 && !whole && spacing == IR_SPACING_FRACTIONAL_ODD; i++)
        key.inside[i] = MAX(key.inside[i], ONE + 1);
    if (memcmp(&key, &pattern->key, sizeof key) == 0) return true;

    pattern->key = key;
    pattern->point_count = pattern->index_count = 0;
    switch (edge_count) {
    case 4: tessellate_quad(pattern, whole); break;
    case 3: tessellate_triangle(pattern, whole); break;
    default: tessellate_lines(pattern);
    }
    if (key.primitive != IR_OUTPUT_POINTS) return true;
    for (uint32_t i = 0; i < pattern->point_count; i++) pattern->indices[i] = (uint16_t)i;
    pattern->index_count = pattern->point_count;
    return true;
}
