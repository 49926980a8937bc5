/* The cache that turns slots into the back end's pipelines. */
#ifndef WEFT_API_IMPLICIT_PIPELINE_H
#define WEFT_API_IMPLICIT_PIPELINE_H

#include "api/implicit/state.h"

/* A zeroed one is empty. */
typedef struct {
    struct RecentPipeline *recent;   /* found by the serials of the objects in the slots */
    struct CachedPipeline **buckets; /* found by what those objects hold */
    uint32_t bucket_count, count;
} PipelineCache;

/* Sets `pipeline` to NULL if the stages don't fit one another or the topology. False if memory runs out. */
bool pipeline_cache_find(PipelineCache *cache, Device *device, const ImplicitState *state, DevicePipeline **pipeline);
/* Destroys the pipelines that have a dead shader. */
void pipeline_cache_sweep(PipelineCache *cache, Device *device);
/* Once every shader has been swept away. */
void pipeline_cache_free(PipelineCache *cache);

#endif
