/* Submission, signals, and the memory and objects that wait for them. */
#include "api/implicit/queue.h"

#include <float.h>
#include <stdlib.h>

enum {
    FIRST_SUBMIT_WORK = 16, /* after a signal the back end may be idle, so the first draws go to it soon */
    LAST_SUBMIT_WORK = 256,
    BATCH_BUDGET = 16 << 20,
    POOL_BUDGET = 128 << 20,
    SPARE_BATCHES = 4,
    SLICED_BLOCK_SIZE = 64 << 10, /* a buffer that is renamed often gets blocks of up to this size */
    UPLOAD_BLOCK_SIZE = 256 << 10,
    POOL_USAGE = USAGE_VERTEX | USAGE_INDEX | USAGE_CONSTANTS | USAGE_VIEW | USAGE_INDIRECT,
};

ImplicitBlock *implicit_block_create(Device *device, uint64_t size, uint32_t usage, DeviceMemory memory) {
    ImplicitBlock *block = calloc(1, sizeof *block);
    if (block) block->buffer = device->functions->create_buffer(device, size, usage, memory);
    if (block && block->buffer) return block;
    free(block);
    return NULL;
}

void implicit_block_destroy(Device *device, ImplicitBlock *block) {
    device->functions->destroy_buffer(device, block->buffer);
    free(block);
}

static unsigned size_class(uint64_t size) { return 64 - (unsigned)__builtin_clzll(MAX(size, SLICE_ALIGNMENT) - 1); }

static void empty_pool(ImplicitQueue *queue) {
    for (unsigned i = 0; i < BLOCK_CLASSES; i++)
        while (queue->pool[i]) {
            ImplicitBlock *block = queue->pool[i];
            queue->pool[i] = block->next;
            implicit_block_destroy(queue->device, block);
        }
    queue->pool_bytes = 0;
}

static void recycle_block(ImplicitQueue *queue, ImplicitBlock *block) {
    if (!block->pooled) {
        implicit_block_destroy(queue->device, block);
        return;
    }
    if (queue->pool_bytes > POOL_BUDGET) empty_pool(queue);
    ImplicitBlock **list = &queue->pool[size_class(block->buffer->size)];
    block->next = *list;
    *list = block;
    queue->pool_bytes += block->buffer->size;
}

static ImplicitBlock *take_block(ImplicitQueue *queue, uint64_t size) {
    unsigned class = size_class(size);
    ImplicitBlock *block = queue->pool[class];
    if (block) {
        queue->pool[class] = block->next;
        queue->pool_bytes -= block->buffer->size;
        return block;
    }
    block = implicit_block_create(queue->device, (uint64_t)1 << class, POOL_USAGE, MEMORY_UPLOAD);
    if (block) block->pooled = true;
    return block;
}

static void retire_block(ImplicitQueue *queue, ImplicitBlock *block) {
    block->next = queue->open.blocks;
    queue->open.blocks = block;
    queue->open.block_bytes += block->buffer->size;
}

/* Destroys the objects in the order in which they were retired, which is the reverse of the list's. */
static void destroy_retired(ImplicitQueue *queue, ImplicitObject *list) {
    ImplicitObject *ordered = NULL;
    bool shaders = false;
    while (list) {
        ImplicitObject *object = list;
        ImplicitShader *shader = implicit_as_shader(object);
        if (shader) shaders = shader->dead = true;
        list = object->next;
        object->next = ordered;
        ordered = object;
    }
    if (shaders) pipeline_cache_sweep(&queue->pipelines, queue->device);
    while (ordered) {
        ImplicitObject *object = ordered;
        ordered = object->next;
        object->destroy(queue->device, object);
    }
}

static void empty_batch(ImplicitQueue *queue, ImplicitBatch *batch) {
    destroy_retired(queue, batch->retired);
    while (batch->blocks) {
        ImplicitBlock *block = batch->blocks;
        batch->blocks = block->next;
        recycle_block(queue, block);
    }
    arena_reset(&batch->arena);
    *batch = (ImplicitBatch){.arena = batch->arena};
}

static size_t batch_bytes(const ImplicitBatch *batch) { return batch->arena.size + batch->block_bytes; }

static void keep_spare_batches(ImplicitQueue *queue, unsigned count) {
    ImplicitBatch **link = &queue->spare;
    for (; *link && count; count--) link = &(*link)->next;
    while (*link) {
        ImplicitBatch *batch = *link;
        *link = batch->next;
        arena_free(&batch->arena);
        free(batch);
    }
}

static void collect(ImplicitQueue *queue) {
    queue->completed = queue->device->functions->completed(queue->device);
    queue->barrier = MAX(queue->barrier, queue->completed);
    while (queue->oldest && queue->oldest->signal <= queue->completed) {
        ImplicitBatch *batch = queue->oldest;
        queue->oldest = batch->next;
        queue->bytes_in_flight -= batch_bytes(batch);
        empty_batch(queue, batch);
        /* Commands go to the memory that was used last, which is the likeliest to be in the cache. */
        if (!queue->open.arena.size) {
            Arena warm = batch->arena;
            batch->arena = queue->open.arena;
            queue->open.arena = warm;
        }
        batch->next = queue->spare;
        queue->spare = batch;
    }
    keep_spare_batches(queue, SPARE_BATCHES);
}

static void wait_and_collect(ImplicitQueue *queue, uint64_t value) {
    queue->device->functions->wait(queue->device, value);
    collect(queue);
}

static void send_chain(ImplicitQueue *queue, uint64_t signal) {
    const Command *first = queue->head.next;
    if (first || signal) queue->device->functions->submit(queue->device, first, first ? queue->last : NULL, signal);
    queue->head.next = NULL;
    queue->last = &queue->head;
    queue->work = 0;
}

/* Moves the open batch to the end of those in flight, and opens a spare one. */
static void close_batch(ImplicitQueue *queue) {
    ImplicitBatch *batch = queue->spare ? queue->spare : calloc(1, sizeof *batch);
    if (!batch) {
        wait_and_collect(queue, queue->signalled);
        empty_batch(queue, &queue->open);
        return;
    }
    queue->spare = batch->next;
    Arena arena = batch->arena;
    *batch = queue->open;
    batch->signal = queue->signalled;
    queue->open = (ImplicitBatch){.arena = arena};
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = batch;
    queue->newest = batch;
    queue->bytes_in_flight += batch_bytes(batch);
}

static void signal_now(ImplicitQueue *queue) {
    implicit_predicate(queue, false);
    queue->signalled = queue->epoch++;
    send_chain(queue, queue->signalled);
    queue->retired_bytes = 0;
    queue->open.retired = atomic_exchange(&queue->retired, NULL);
    queue->upload = NULL;
    queue->draw.targets = NULL;
    queue->dirty = DIRTY_ALL;
    queue->submit_work = FIRST_SUBMIT_WORK;
    close_batch(queue);
    collect(queue);
    while (queue->oldest && queue->bytes_in_flight - batch_bytes(queue->newest) >= BATCH_BUDGET)
        wait_and_collect(queue, queue->oldest->signal);
}

static bool over_budget(const ImplicitQueue *queue) {
    size_t retired = atomic_load_explicit(&queue->retired_bytes, memory_order_relaxed);
    return batch_bytes(&queue->open) + retired >= BATCH_BUDGET;
}

void implicit_submit(ImplicitQueue *queue) {
    if (over_budget(queue)) {
        signal_now(queue);
        return;
    }
    send_chain(queue, 0);
    queue->submit_work = MIN(2 * queue->submit_work, (uint32_t)LAST_SUBMIT_WORK);
}

uint64_t implicit_flush(ImplicitQueue *queue) {
    if (batch_bytes(&queue->open) || queue->retired || queue->marked > queue->signalled)
        signal_now(queue);
    else
        collect(queue);
    return queue->signalled;
}

uint64_t implicit_flush_chain(ImplicitQueue *queue, const Command *first, const Command *last) {
    if (!first) return implicit_flush(queue);
    implicit_predicate(queue, false);
    implicit_barrier(queue);
    send_chain(queue, 0);
    queue->device->functions->submit(queue->device, first, last, 0);
    implicit_barrier(queue);
    return implicit_flush(queue);
}

uint64_t implicit_mark(ImplicitQueue *queue) { return queue->marked = queue->epoch; }

bool implicit_poll(ImplicitQueue *queue, uint64_t epoch, bool flush) {
    if (epoch > queue->signalled) {
        if (flush) signal_now(queue);
    } else if (epoch > queue->completed) {
        collect(queue);
    }
    return epoch <= queue->completed;
}

void implicit_wait(ImplicitQueue *queue, uint64_t epoch) {
    if (implicit_poll(queue, epoch, true)) return;
    const ImplicitBatch *batch = queue->oldest;
    while (batch->signal < epoch) batch = batch->next;
    wait_and_collect(queue, batch->signal);
}

void implicit_retire(ImplicitQueue *queue, ImplicitObject *object) {
    if (!object->used) {
        object->destroy(queue->device, object);
        return;
    }
    object->next = queue->retired;
    while (!atomic_compare_exchange_weak(&queue->retired, &object->next, object)) continue;
}

void implicit_retire_resource(ImplicitQueue *queue, ImplicitResource *resource) {
    if (resource->object.used)
        queue->retired_bytes += implicit_layout(&resource->desc, 0, resource->desc.layers).offset;
    implicit_retire(queue, &resource->object);
}

bool implicit_replace_block(ImplicitQueue *queue, ImplicitResource *resource) {
    uint64_t size = resource->block->buffer->size;
    if (resource->block_epoch > queue->signalled && size < SLICED_BLOCK_SIZE) size *= 2;
    if (over_budget(queue)) signal_now(queue);
    ImplicitBlock *block = take_block(queue, size);
    if (!block) return false;
    retire_block(queue, resource->block);
    implicit_resource_place(resource, block, 0);
    resource->block_epoch = queue->epoch;
    return true;
}

DeviceRange implicit_stage(ImplicitQueue *queue, uint64_t size) {
    if (!queue->upload || queue->upload_used + size > queue->upload->buffer->size) {
        queue->upload = take_block(queue, MAX(size, UPLOAD_BLOCK_SIZE));
        queue->upload_used = 0;
        if (!queue->upload) {
            queue->out_of_memory = true;
            return (DeviceRange){0};
        }
        retire_block(queue, queue->upload);
    }
    DeviceRange range = {queue->upload->buffer, queue->upload_used, size};
    queue->upload_used += align_up(size, SLICE_ALIGNMENT);
    return range;
}

void implicit_append(ImplicitQueue *queue, const Command *command, size_t size) {
    Command *copy = implicit_take(queue, size);
    if (copy) implicit_link(queue, memcpy(copy, command, size));
}

void implicit_barrier(ImplicitQueue *queue) {
    implicit_append(queue, &(Command){.kind = COMMAND_BARRIER}, sizeof(Command));
    queue->barrier = queue->epoch++;
    queue->dirty |= DIRTY_ALL & ~(uint32_t)(DIRTY_PIPELINE | DIRTY_DYNAMIC);
}

void implicit_access(ImplicitQueue *queue, ImplicitResource *to, ImplicitAccess access, ImplicitResource *from) {
    if (implicit_conflicts(queue, to, access) || (from && implicit_conflicts(queue, from, ACCESS_READ)))
        implicit_barrier(queue);
    implicit_stamp(queue, to, access);
    if (from) implicit_stamp(queue, from, ACCESS_READ);
    /* A draw looks for hazards only in the blocks that it builds. */
    queue->dirty |= to->users | (from ? from->users : 0);
}

bool implicit_queue_init(ImplicitQueue *queue, Device *device) {
    static const DeviceSamplerDesc sampler = {.min_linear = true,
                                              .mag_linear = true,
                                              .mip_linear = true,
                                              .address = {ADDRESS_CLAMP, ADDRESS_CLAMP, ADDRESS_CLAMP},
                                              .min_lod = -FLT_MAX,
                                              .max_lod = FLT_MAX};
    *queue = (ImplicitQueue){.dirty = DIRTY_ALL,
                             .epoch = 1,
                             .draw.command.kind = COMMAND_DRAW,
                             .submit_work = FIRST_SUBMIT_WORK,
                             .last = &queue->head,
                             .device = device};
    queue->default_sampler = implicit_sampler_create(queue, &sampler);
    return queue->default_sampler;
}

void implicit_queue_finish(ImplicitQueue *queue) {
    if (!queue->default_sampler) return;
    implicit_wait(queue, implicit_flush(queue));
    queue->default_sampler->object.destroy(queue->device, &queue->default_sampler->object);
    keep_spare_batches(queue, 0);
    arena_free(&queue->open.arena);
    empty_pool(queue);
    pipeline_cache_free(&queue->pipelines);
}
