/* Puts triangles in the bins of the tiles that they touch. */
#include "cpu/geometry/geometry.h"

uint32_t bin_extend(Geometry *g, uint32_t tile) {
    Bin *bin = &g->bins[tile];
    uint32_t block = geometry_take(g, &g->binner->blocks, BIN_BLOCK);
    *(bin->end ? (uint32_t *)(g->pass->memory + bin->end - BIN_BLOCK) : &bin->first) = block;
    /* The count only steers the scheduling, so it does no harm if two workers add to it at once. */
    uint8_t blocks = atomic_load_explicit(&g->pass->touched[tile], memory_order_relaxed);
    if (blocks < UINT8_MAX) atomic_store_explicit(&g->pass->touched[tile], (uint8_t)(blocks + 1), memory_order_relaxed);
    if (!blocks) atomic_fetch_add(&g->pass->touched_count, 1);
    return block + 4;
}

/* Narrows a row of tiles to those that reach the inner side of an edge. The arithmetic is exact but for the division,
 * and a tile's corners lie outside its samples by far more than that rounding. */
static void trim_row(double x, double y, double dx, double dy, int32_t row, int32_t *left, int32_t *right) {
    double inside = dx * ((row + (dx > 0)) * TILE_SIZE - y); /* at the edge's own x, in the row's best corner */
    if (dy == 0) {
        if (inside < 0) *right = -1;
        return;
    }
    double crossing = (x + inside / dy) / TILE_SIZE;
    if (dy > 0 && crossing < *right) *right = crossing < 0 ? -1 : (int32_t)crossing;
    if (dy < 0 && crossing > *left) *left = crossing >= *right + 1 ? INT32_MAX : (int32_t)crossing;
}

void bin_across(Geometry *g, uint32_t first_tile, uint32_t triangle, DeviceRect box) {
    const Triangle *t = (const Triangle *)(g->pass->memory + triangle);
    bool large = box.right > box.left && box.bottom > box.top && box.right - box.left + box.bottom - box.top > 2;
    for (int32_t row = box.top; row <= box.bottom; row++) {
        int32_t left = box.left, right = box.right;
        if (large) {
            double sign = t->area > 0 ? 1 : -1;
            trim_row(t->x, t->y, sign * t->dx1, sign * t->dy1, row, &left, &right);
            trim_row(t->x + t->dx1, t->y + t->dy1, sign * (t->dx2 - t->dx1), sign * (t->dy2 - t->dy1), row, &left,
                     &right);
            trim_row(t->x, t->y, -sign * t->dx2, -sign * t->dy2, row, &left, &right);
        }
        uint32_t start = first_tile + (uint32_t)row * g->pass->tiles_across;
        for (int32_t column = left; column <= right; column++) bin_add(g, start + (uint32_t)column, triangle);
    }
}
