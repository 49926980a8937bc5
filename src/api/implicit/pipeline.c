/* Finds the pipeline for what the slots hold. A small table keyed by serials answers most changes of state; behind it
 * pipelines are kept by their contents, so that a program may remake its state objects at no cost. */
#include "api/implicit/pipeline.h"

#include "base/util.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { RECENT_COUNT = 512, FIRST_BUCKET_COUNT = 64 };

typedef struct {
    uint32_t shaders[STAGE_COMPUTE], layout, raster, depth, blend, sample_mask;
    uint8_t formats[DEVICE_MAX_TARGETS], depth_format, samples, topology;
    uint8_t read_only; /* 1 for depth, 2 for stencil */
} PipelineKey;

typedef struct RecentPipeline {
    PipelineKey key;
    DevicePipeline *pipeline;
} RecentPipeline;

typedef struct CachedPipeline {
    struct CachedPipeline *next;
    uint64_t hash;
    ImplicitShader *shaders[STAGE_COMPUTE];
    DevicePipeline *pipeline;
    DevicePipelineDesc desc;
} CachedPipeline;

static const ImplicitRasterState default_raster = {.state = {.cull = CULL_BACK, .depth_clip = true}};
static const DeviceDepthState default_depth = {.depth_test = true, .depth_write = true, .depth_compare = COMPARE_LESS};

static uint32_t serial_of(const void *object) { return object ? ((const ImplicitObject *)object)->serial : 0; }

static uint8_t key_target(PipelineKey *key, const ImplicitView *view) {
    if (!view || !view->view) return FORMAT_UNKNOWN;
    key->samples = view->resource->desc.samples;
    return (uint8_t)view->desc.format;
}

static PipelineKey make_key(const ImplicitState *state) {
    PipelineKey key = {.layout = serial_of(state->layout),
                       .raster = serial_of(state->raster),
                       .depth = serial_of(state->depth),
                       .blend = serial_of(state->blend),
                       .sample_mask = state->sample_mask,
                       .samples = 1,
                       .topology = (uint8_t)MIN(state->topology, (uint32_t)UINT8_MAX)};
    for (unsigned i = 0; i < STAGE_COMPUTE; i++) key.shaders[i] = serial_of(state->stages[i].shader);
    for (unsigned i = 0; i < DEVICE_MAX_TARGETS; i++) key.formats[i] = key_target(&key, state->targets[i]);
    const ImplicitView *depth = state->depth_target;
    key.depth_format = key_target(&key, depth);
    if (depth) key.read_only = (uint8_t)(depth->read_only_depth | depth->read_only_stencil << 1);
    return key;
}

/* 0 for a number that is no topology. */
static uint32_t primitive_vertices(uint32_t topology) {
    static const uint8_t counts[] = {
        [TOPOLOGY_POINTS] = 1,
        [TOPOLOGY_LINES] = 2,
        [TOPOLOGY_LINE_STRIP] = 2,
        [TOPOLOGY_TRIANGLES] = 3,
        [TOPOLOGY_TRIANGLE_STRIP] = 3,
        [TOPOLOGY_LINES_ADJACENT] = 4,
        [TOPOLOGY_LINE_STRIP_ADJACENT] = 4,
        [TOPOLOGY_TRIANGLES_ADJACENT] = 6,
        [TOPOLOGY_TRIANGLE_STRIP_ADJACENT] = 6,
    };
    if (topology > TOPOLOGY_PATCHES && topology <= 2 * TOPOLOGY_PATCHES) return topology - TOPOLOGY_PATCHES;
    return topology < COUNT_OF(counts) ? counts[topology] : 0;
}

static const IrShader *stage_ir(const ImplicitState *state, ShaderStage stage) {
    return state->stages[stage].shader ? state->stages[stage].shader->ir : NULL;
}

static bool stages_fit(const ImplicitState *state) {
    const IrShader *hull = stage_ir(state, STAGE_HULL), *domain = stage_ir(state, STAGE_DOMAIN);
    const IrShader *geometry = stage_ir(state, STAGE_GEOMETRY);
    uint32_t vertices = primitive_vertices(state->topology);
    bool patches = state->topology > TOPOLOGY_PATCHES;
    if (!stage_ir(state, STAGE_VERTEX) || !vertices || !hull != !domain) return false;
    if (hull) {
        if (!patches || hull->input_vertices != vertices || hull->domain != domain->domain ||
            hull->output_vertices != domain->input_vertices)
            return false;
        vertices = MIN(hull->output_primitive, (uint8_t)IR_OUTPUT_TRIANGLES_CW);
    } else if (patches && !state->stages[STAGE_GEOMETRY].shader) {
        return false;
    }
    return !geometry || geometry->input_vertices == vertices;
}

static DeviceTargetState describe_target(const ImplicitBlendState *blend, unsigned index, uint8_t format) {
    if (!format) return (DeviceTargetState){0};
    DeviceTargetState target = blend ? blend->targets[index] : (DeviceTargetState){.write_mask = 15};
    uint8_t number = format_info(format)->number;
    target.format = format;
    target.blend &= number != NUMBER_UINT && number != NUMBER_SINT;
    target.logic &= number != NUMBER_FLOAT && number != NUMBER_SRGB;
    if (!target.blend) target.color = target.alpha = (DeviceBlendEquation){BLEND_ONE, BLEND_ZERO, BLEND_ADD};
    return target;
}

/* What can have no effect is zeroed, so that equal pipelines have equal bytes. */
static DeviceDepthState describe_depth(const ImplicitDepthState *bound, const PipelineKey *key) {
    const FormatInfo *format = format_info(key->depth_format);
    DeviceDepthState depth = bound ? bound->state : default_depth;
    if (!format->stencil || !depth.stencil_test)
        depth = (DeviceDepthState){
            .depth_test = depth.depth_test, .depth_write = depth.depth_write, .depth_compare = depth.depth_compare};
    if (!format->depth || !depth.depth_test) {
        depth.depth_test = depth.depth_write = false;
        depth.depth_compare = COMPARE_ALWAYS;
    }
    if (key->read_only & 1) depth.depth_write = false;
    if (key->read_only & 2) depth.stencil_write_mask = 0;
    return depth;
}

static void describe(DevicePipelineDesc *desc, const ImplicitState *state, const PipelineKey *key) {
    const ImplicitShader *geometry = state->stages[STAGE_GEOMETRY].shader;
    memset(desc, 0, sizeof *desc);
    for (unsigned i = 0; i < STAGE_COMPUTE; i++)
        if (state->stages[i].shader) desc->shaders[i] = state->stages[i].shader->shader;
    if (geometry) desc->stream_output = geometry->stream_output;
    if (state->layout) memcpy(desc->attributes, state->layout->attributes, sizeof desc->attributes);
    desc->raster = (state->raster ? state->raster : &default_raster)->state;
    desc->raster.discard |= desc->stream_output && desc->stream_output->rasterized_stream >= DEVICE_MAX_STREAMS;
    desc->sample_mask = key->sample_mask;
    for (unsigned i = 0; i < DEVICE_MAX_TARGETS; i++)
        desc->targets[i] = describe_target(state->blend, i, key->formats[i]);
    desc->depth = describe_depth(state->depth, key);
    desc->depth_format = key->depth_format;
    desc->samples = key->samples;
    desc->topology = key->topology;
    desc->alpha_to_coverage = state->blend && state->blend->alpha_to_coverage;
}

static void insert(CachedPipeline **buckets, uint32_t bucket_count, CachedPipeline *entry) {
    CachedPipeline **bucket = &buckets[entry->hash & (bucket_count - 1)];
    entry->next = *bucket;
    *bucket = entry;
}

static bool grow(PipelineCache *cache) {
    uint32_t count = MAX(2 * cache->bucket_count, (uint32_t)FIRST_BUCKET_COUNT);
    CachedPipeline **buckets = calloc(count, sizeof(CachedPipeline *));
    if (!buckets) return false;
    for (uint32_t i = 0; i < cache->bucket_count; i++)
        for (CachedPipeline *entry = cache->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            insert(buckets, count, entry);
        }
    free(cache->buckets);
    cache->buckets = buckets;
    cache->bucket_count = count;
    return true;
}

static DevicePipeline *find_or_create(PipelineCache *cache, Device *device, const ImplicitState *state,
                                      const DevicePipelineDesc *desc) {
    if (cache->count == cache->bucket_count && !grow(cache)) return NULL;
    uint64_t hash = XXH3_64bits(desc, sizeof *desc);
    for (CachedPipeline *entry = cache->buckets[hash & (cache->bucket_count - 1)]; entry; entry = entry->next)
        if (entry->hash == hash && !memcmp((const char *)&entry->desc, (const char *)desc, sizeof *desc))
            return entry->pipeline;
    CachedPipeline *entry = malloc(sizeof *entry);
    DevicePipeline *pipeline = entry ? device->functions->create_pipeline(device, desc) : NULL;
    if (!pipeline) {
        free(entry);
        return NULL;
    }
    *entry = (CachedPipeline){.hash = hash, .pipeline = pipeline};
    memcpy(&entry->desc, desc, sizeof *desc);
    for (unsigned i = 0; i < STAGE_COMPUTE; i++) {
        entry->shaders[i] = state->stages[i].shader;
        if (entry->shaders[i]) entry->shaders[i]->object.used = true;
    }
    insert(cache->buckets, cache->bucket_count, entry);
    cache->count++;
    return pipeline;
}

bool pipeline_cache_find(PipelineCache *cache, Device *device, const ImplicitState *state, DevicePipeline **pipeline) {
    *pipeline = NULL;
    if (!cache->recent) cache->recent = calloc(RECENT_COUNT, sizeof *cache->recent);
    if (!cache->recent) return false;
    PipelineKey key = make_key(state);
    RecentPipeline *recent = &cache->recent[XXH3_64bits(&key, sizeof key) % RECENT_COUNT];
    if (memcmp(&recent->key, &key, sizeof key) != 0) {
        if (!stages_fit(state)) return true;
        DevicePipelineDesc desc;
        describe(&desc, state, &key);
        DevicePipeline *found = find_or_create(cache, device, state, &desc);
        if (!found) return false;
        *recent = (RecentPipeline){key, found};
    }
    *pipeline = recent->pipeline;
    return true;
}

static bool has_dead_shader(const CachedPipeline *entry) {
    for (unsigned i = 0; i < STAGE_COMPUTE; i++)
        if (entry->shaders[i] && entry->shaders[i]->dead) return true;
    return false;
}

void pipeline_cache_sweep(PipelineCache *cache, Device *device) {
    if (cache->recent) memset(cache->recent, 0, RECENT_COUNT * sizeof *cache->recent);
    for (uint32_t i = 0; i < cache->bucket_count; i++)
        for (CachedPipeline **link = &cache->buckets[i]; *link;) {
            CachedPipeline *entry = *link;
            if (!has_dead_shader(entry)) {
                link = &entry->next;
                continue;
            }
            *link = entry->next;
            device->functions->destroy_pipeline(device, entry->pipeline);
            free(entry);
            cache->count--;
        }
}

void pipeline_cache_free(PipelineCache *cache) {
    free(cache->recent);
    free(cache->buckets);
}
