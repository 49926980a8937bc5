/* The geometry half of the pipeline: from a chunk of draws to binned triangles. One worker does all of it for a chunk,
 * a piece at a time, under an arena guard that is left if memory runs out. */
#ifndef WEFT_CPU_GEOMETRY_GEOMETRY_H
#define WEFT_CPU_GEOMETRY_GEOMETRY_H

#include "cpu/pass.h"

/* Arrays of a piece have this many spare items, so that vector code may run past their end. */
enum { SPARE_ITEMS = 2 * JIT_MAX_LANES };

typedef struct {
    Worker *worker;
    Pass *pass;
    const struct Vectorized *vectorized;
    Arena *arena;
    Bin *bins;
    Binner *binner;
    uint32_t chunk;
    const Draw *draw;
    const CpuPipeline *pipeline;
    bool binned; /* has the piece reached any tile? */
    DeviceCounters counters;
} Geometry;

/* Shaded vertices. Only those of the last stage have positions, and their records are in the pass's memory. */
typedef struct {
    uint32_t count;
    uint8_t *records;
    float *positions; /* all x, then all y, z and w */
    size_t pitch;     /* from one of those to the next */
} Vertices;

typedef struct {
    Vertices vertices;
    uint32_t corners, count;
    uint32_t *indices; /* each primitive's leading vertex comes first */
    uint32_t *ids;     /* if the pipeline needs them */
} Primitives;

/* x and y are snapped. The sign of `w` marks a vertex that needs the clipper, and its low bits are then CLIP_ codes. */
typedef struct {
    float x, y, z, w;
} ScreenVertex;

enum { PLANE_NEAR, PLANE_FAR, PLANE_LEFT, PLANE_RIGHT, PLANE_TOP, PLANE_BOTTOM, PLANE_EYE, PLANE_DISTANCE };
enum { CLIP_CODES = 0xffff };
#define CLIP_LEAST_W 0x1p-60f

typedef struct {
    const Primitives *primitives; /* triangles */
    const ScreenVertex *screen;
    /* For what lines and points expand to, which is neither culled nor biased: each screen vertex's record. */
    const uint32_t *records;
    bool back_face;              /* likewise */
    const uint8_t *hidden_edges; /* for each triangle, a bit for each edge that a wireframe leaves out; or NULL */
} Mesh;

/* The vertices to shade. */
typedef struct {
    uint32_t *ids;
    uint32_t count, largest;
} VertexList;

/* False if memory ran out. */
bool geometry_run_chunk(Worker *worker, Pass *pass, uint32_t chunk);
void *geometry_array(Geometry *g, size_t count, size_t item_size);
uint32_t geometry_refill(Geometry *g, Slab *slab, uint32_t size);
/* Room for the last stage's vertices. */
void geometry_vertices(Geometry *g, uint32_t count, Vertices *vertices);
/* Streams out and rasterizes what the last stage made. */
void geometry_finish(Geometry *g, Primitives *primitives, uint32_t stream);

/* `size` bytes of the pass's memory, a multiple of 64, as an offset. */
static inline uint32_t geometry_take(Geometry *g, Slab *slab, uint32_t size) {
    if (slab->end - slab->next < size) return geometry_refill(g, slab, size);
    slab->next += size;
    return slab->next - size;
}

static inline uint32_t record_word(const Geometry *g, const Vertices *vertices, uint32_t vertex, uint32_t place) {
    uint32_t word;
    memcpy(&word, vertices->records + (size_t)vertex * g->pipeline->linkage.stride + 4 * (size_t)place, sizeof word);
    return word;
}

static inline uint32_t record_offset(const Geometry *g, const Vertices *vertices, uint32_t vertex) {
    return (uint32_t)(vertices->records - g->pass->memory) + vertex * g->pipeline->linkage.stride;
}

/* Room for a few more records. */
static inline uint32_t geometry_take_records(Geometry *g, uint32_t count) {
    return geometry_take(g, &g->binner->records, (uint32_t)align_up((size_t)count * g->pipeline->linkage.stride, 64));
}

/* Reads and shades a slice that lies within one instance, or is of whole instances. */
void assemble_primitives(Geometry *g, const Slice *slice, Primitives *primitives);
/* Moves a slice past its own end. */
void assemble_advance(const Draw *draw, Slice *slice);
/* Drops the adjacent vertices, for a pipeline with no geometry shader. */
void assemble_drop_adjacency(Primitives *primitives);

/* Each runs its stage and those after it. */
void tessellation_run(Geometry *g, const Primitives *patches);
void amplify_run(Geometry *g, Primitives *primitives);
void stream_write(Geometry *g, const Primitives *primitives, uint32_t stream);

/* Marks the vertices that a clip or cull distance puts outside. */
void clip_mark_distances(const Geometry *g, const Vertices *vertices, ScreenVertex *screen);
/* Clips and draws one point, line or triangle. */
void clip_primitive(Geometry *g, const Primitives *primitives, uint32_t number);
/* Writes the record at `t` of the way from one record to another in clip space, where w goes from w0 to w1. Flat words
 * are the first one's. */
void clip_mix_records(const Linkage *linkage, uint8_t *to, const uint8_t *from0, const uint8_t *from1, double t,
                      double w0, double w1);

/* Copies a record, with the flat words of its primitive's leading vertex. */
void clip_copy_record(const Linkage *linkage, uint8_t *to, const uint8_t *from, const uint8_t *leading);

/* Draws `count` points or lines from number `first`, none of which needs clipping. */
void expand_primitives(Geometry *g, const Primitives *primitives, const ScreenVertex *screen, uint32_t first,
                       uint32_t count);
/* Draws the edges of one triangle. */
void expand_wireframe(Geometry *g, const Mesh *mesh, uint32_t number, float depth_bias, bool back_face);

/* The one place where a triangle's offset enters a bin. */
uint32_t bin_extend(Geometry *g, uint32_t tile);
static inline void bin_add(Geometry *g, uint32_t tile, uint32_t triangle) {
    uint32_t at = g->bins[tile].end;
    if (at % BIN_BLOCK == 0) at = bin_extend(g, tile);
    *(uint32_t *)(g->pass->memory + at) = g->chunk << BIN_CHUNK_SHIFT | triangle / (uint32_t)sizeof(Triangle);
    g->bins[tile].end = at + 4;
}
/* Bins a triangle to those tiles of a box, whose right and bottom are inclusive, that it may touch. */
void bin_across(Geometry *g, uint32_t first_tile, uint32_t triangle, DeviceRect box);

#endif
