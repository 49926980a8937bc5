/* Map and Unmap. */
#include "api/d3d11/context.h"

typedef struct {
    ImplicitResource *resource;
    const void *data;
} DeferredWrite;

static void run_deferred_write(Context *context, const void *arguments) {
    const DeferredWrite *write = arguments;
    ImplicitResource *resource = write->resource;
    if (!implicit_discard(context->queue, resource)) {
        context->queue->out_of_memory = true;
        return;
    }
    memcpy(resource->mapped, write->data, resource->size);
    if (resource->texture) implicit_upload(context->queue, resource);
}

/* The program writes to the recording's memory. Whatever it adds later without overwriting is harmless to the draws
 * before, so one copy at the place of the discard serves. */
static HRESULT map_deferred(Context *context, Resource *resource, D3D11_MAP type, uint8_t **memory) {
    RecordedObject **mapped = &context->recording.mapped;
    if (type == D3D11_MAP_WRITE_NO_OVERWRITE) {
        const RecordedObject *entry = d3d11_find_recorded(mapped, resource);
        if (entry) *memory = entry->data;
        return entry ? S_OK : D3D11_ERROR_DEFERRED_CONTEXT_MAP_WITHOUT_INITIAL_DISCARD;
    }
    if (type != D3D11_MAP_WRITE_DISCARD) return d3d11_reject(context->device, "Map", "a deferred context cannot wait");
    *memory = d3d11_record_memory(context, resource->implicit->size);
    RecordedObject *entry = *memory ? d3d11_record_object(context, mapped, resource) : NULL;
    if (!entry) return E_OUTOFMEMORY;
    entry->data = *memory;
    d3d11_keep(context, resource);
    d3d11_run(context, run_deferred_write, &(DeferredWrite){resource->implicit, *memory}, sizeof(DeferredWrite));
    return S_OK;
}

static HRESULT map_immediate(Device11 *device, Resource *resource, D3D11_MAP type, UINT flags, uint8_t **memory) {
    ImplicitQueue *queue = &device->queue;
    ImplicitResource *implicit = resource->implicit;
    if (type == D3D11_MAP_WRITE_DISCARD) {
        if (!implicit_discard(queue, implicit)) return E_OUTOFMEMORY;
        resource->upload_pending = implicit->texture;
    } else if (type != D3D11_MAP_WRITE_NO_OVERWRITE) {
        uint64_t epoch = type == D3D11_MAP_READ ? implicit->written : implicit_last_use(implicit);
        if (flags && !implicit_poll(queue, epoch, true)) return DXGI_ERROR_WAS_STILL_DRAWING;
        implicit_wait(queue, epoch);
        if (FAILED(d3d11_device_status(device))) return DXGI_ERROR_DEVICE_REMOVED;
    }
    *memory = implicit->mapped;
    return S_OK;
}

static __attribute__((noinline)) HRESULT map_any(void *self, Resource *resource, UINT subresource, D3D11_MAP type,
                                                 UINT flags, D3D11_MAPPED_SUBRESOURCE *result) {
    ENTERED Context *context = d3d11_enter(self);
    ImplicitPlace place;
    if (result) result->pData = NULL;
    if (!d3d11_owns(context, resource) || !d3d11_find_subresource(resource, subresource, &place))
        return d3d11_reject(context->device, "Map", "the device has no such resource or subresource");
    if ((UINT)type > D3D11_MAP_WRITE_NO_OVERWRITE || !(resource->map_types >> type & 1))
        return d3d11_reject(context->device, "Map",
                            "the resource's usage and CPU access do not allow this kind of map");
    if (flags & ~(type >= D3D11_MAP_WRITE_DISCARD ? 0 : (UINT)D3D11_MAP_FLAG_DO_NOT_WAIT))
        return d3d11_reject(context->device, "Map", "the flags do not suit this kind of map");
    uint8_t *memory = NULL;
    HRESULT status = context->queue ? map_immediate(context->device, resource, type, flags, &memory)
                                    : map_deferred(context, resource, type, &memory);
    if (FAILED(status) || !result) return status;
    ImplicitLayout layout = {0, resource->desc.width, resource->desc.width};
    if (!d3d11_is_buffer(resource)) layout = implicit_layout(&resource->implicit->desc, place.level, place.layer);
    *result = (D3D11_MAPPED_SUBRESOURCE){memory + layout.offset, (UINT)layout.row_pitch, (UINT)layout.slice_pitch};
    return S_OK;
}

/* Many programs discard a buffer before every draw. */
HRESULT STDMETHODCALLTYPE d3d11_map(ID3D11DeviceContext4 *self, ID3D11Resource *mapped, UINT subresource,
                                    D3D11_MAP type, UINT flags, D3D11_MAPPED_SUBRESOURCE *result) {
    Context *context = (Context *)self;
    Resource *resource = d3d11_resource(mapped);
    bool plain = type == D3D11_MAP_WRITE_DISCARD && !subresource && !flags && result && context->queue &&
                 !atomic_load_explicit(&context->protected, memory_order_relaxed) && d3d11_owns(context, resource) &&
                 resource->map_types >> D3D11_MAP_WRITE_NO_OVERWRITE;
    if (!plain || !implicit_discard(context->queue, resource->implicit))
        return map_any(self, resource, subresource, type, flags, result);
    *result = (D3D11_MAPPED_SUBRESOURCE){resource->implicit->mapped, resource->desc.width, resource->desc.width};
    return S_OK;
}

void STDMETHODCALLTYPE d3d11_unmap(ID3D11DeviceContext4 *self, ID3D11Resource *mapped, UINT subresource) {
    Resource *resource = d3d11_resource(mapped);
    if (!resource || !((Context *)self)->queue || !resource->implicit->texture) return;
    ENTERED Context *context = d3d11_enter(self);
    if (!resource->upload_pending || !d3d11_owns(context, resource)) return;
    resource->upload_pending = false;
    implicit_upload(context->queue, resource->implicit);
}
