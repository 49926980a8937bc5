/* ID3D11Buffer and the three kinds of texture. */
#include "api/d3d11/resource.h"

#include <stdlib.h>

static void STDMETHODCALLTYPE get_type(void *self, D3D11_RESOURCE_DIMENSION *dimension) {
    if (dimension) *dimension = d3d11_resource(self)->desc.dimension;
}

static void STDMETHODCALLTYPE set_priority(void *self, UINT priority) {
    d3d11_resource(self)->dxgi.eviction_priority = priority;
}

static UINT STDMETHODCALLTYPE get_priority(void *self) { return d3d11_resource(self)->dxgi.eviction_priority; }

static void STDMETHODCALLTYPE get_buffer_desc(ID3D11Buffer *self, D3D11_BUFFER_DESC *result) {
    const ResourceDesc *d = &d3d11_resource(self)->desc;
    if (result) *result = (D3D11_BUFFER_DESC){d->width, d->usage, d->bind, d->cpu_access, d->misc, d->stride};
}

static void STDMETHODCALLTYPE get_1d_desc(ID3D11Texture1D *self, D3D11_TEXTURE1D_DESC *result) {
    const ResourceDesc *d = &d3d11_resource(self)->desc;
    if (result)
        *result = (D3D11_TEXTURE1D_DESC){d->width, d->levels, d->layers,     d->format,
                                         d->usage, d->bind,   d->cpu_access, d->misc};
}

static void STDMETHODCALLTYPE get_2d_desc(ID3D11Texture2D1 *self, D3D11_TEXTURE2D_DESC *result) {
    const ResourceDesc *d = &d3d11_resource(self)->desc;
    if (result)
        *result = (D3D11_TEXTURE2D_DESC){d->width,   d->height, d->levels, d->layers,     d->format,
                                         d->samples, d->usage,  d->bind,   d->cpu_access, d->misc};
}

static void STDMETHODCALLTYPE get_3d_desc(ID3D11Texture3D1 *self, D3D11_TEXTURE3D_DESC *result) {
    const ResourceDesc *d = &d3d11_resource(self)->desc;
    if (result)
        *result = (D3D11_TEXTURE3D_DESC){d->width, d->height, d->depth,      d->levels, d->format,
                                         d->usage, d->bind,   d->cpu_access, d->misc};
}

/* Each newer description is the older one and a layout. */
static void STDMETHODCALLTYPE get_2d_desc1(ID3D11Texture2D1 *self, D3D11_TEXTURE2D_DESC1 *result) {
    get_2d_desc(self, (D3D11_TEXTURE2D_DESC *)result);
    if (result) result->TextureLayout = D3D11_TEXTURE_LAYOUT_UNDEFINED;
}

static void STDMETHODCALLTYPE get_3d_desc1(ID3D11Texture3D1 *self, D3D11_TEXTURE3D_DESC1 *result) {
    get_3d_desc(self, (D3D11_TEXTURE3D_DESC *)result);
    if (result) result->TextureLayout = D3D11_TEXTURE_LAYOUT_UNDEFINED;
}

static void *find_facet(ComObject *object, REFIID iid) {
    return dxgi_resource_find_facet(&d3d11_resource(object)->dxgi, iid);
}

static void destroy(ComObject *object) {
    Resource *resource = d3d11_resource(object);
    ImplicitQueue *queue = &d3d11_device_of(object)->queue;
    if (resource->implicit) implicit_retire_resource(queue, resource->implicit);
    if (resource->filled) implicit_retire_resource(queue, resource->filled);
}

#define RESOURCE_METHODS                                                                                               \
    COM_DEVICE_CHILD_METHODS, .GetType = COM_SHARED(get_type), .SetEvictionPriority = COM_SHARED(set_priority),        \
                              .GetEvictionPriority = COM_SHARED(get_priority)
#define RESOURCE_CLASS(vtable, ...)                                                                                    \
    { &(vtable), COM_IIDS(&IID_ID3D11DeviceChild, &IID_ID3D11Resource, __VA_ARGS__), find_facet, destroy }

static const ID3D11BufferVtbl buffer_vtable = {RESOURCE_METHODS, .GetDesc = get_buffer_desc};
static const ID3D11Texture1DVtbl line_vtable = {RESOURCE_METHODS, .GetDesc = get_1d_desc};
static const ID3D11Texture2D1Vtbl plane_vtable = {RESOURCE_METHODS, .GetDesc = get_2d_desc, .GetDesc1 = get_2d_desc1};
static const ID3D11Texture3D1Vtbl volume_vtable = {RESOURCE_METHODS, .GetDesc = get_3d_desc, .GetDesc1 = get_3d_desc1};

static const ComClass classes[] = {
    [D3D11_RESOURCE_DIMENSION_BUFFER] = RESOURCE_CLASS(buffer_vtable, &IID_ID3D11Buffer),
    [D3D11_RESOURCE_DIMENSION_TEXTURE1D] = RESOURCE_CLASS(line_vtable, &IID_ID3D11Texture1D),
    [D3D11_RESOURCE_DIMENSION_TEXTURE2D] = RESOURCE_CLASS(plane_vtable, &IID_ID3D11Texture2D, &IID_ID3D11Texture2D1),
    [D3D11_RESOURCE_DIMENSION_TEXTURE3D] = RESOURCE_CLASS(volume_vtable, &IID_ID3D11Texture3D, &IID_ID3D11Texture3D1),
};

static const struct {
    UINT bind;
    uint32_t usage;
    DXGI_USAGE dxgi;
} binds[] = {
    {D3D11_BIND_VERTEX_BUFFER, USAGE_VERTEX, 0},
    {D3D11_BIND_INDEX_BUFFER, USAGE_INDEX, 0},
    {D3D11_BIND_CONSTANT_BUFFER, USAGE_CONSTANTS, 0},
    {D3D11_BIND_SHADER_RESOURCE, USAGE_VIEW, DXGI_USAGE_SHADER_INPUT},
    {D3D11_BIND_STREAM_OUTPUT, USAGE_STREAM_OUTPUT, 0},
    {D3D11_BIND_RENDER_TARGET, USAGE_TARGET, DXGI_USAGE_RENDER_TARGET_OUTPUT},
    {D3D11_BIND_DEPTH_STENCIL, USAGE_DEPTH, 0},
    {D3D11_BIND_UNORDERED_ACCESS, USAGE_UAV, DXGI_USAGE_UNORDERED_ACCESS},
};

static uint8_t map_types(const ResourceDesc *desc) {
    bool reads = desc->cpu_access & D3D11_CPU_ACCESS_READ, writes = desc->cpu_access & D3D11_CPU_ACCESS_WRITE;
    bool buffer = desc->dimension == D3D11_RESOURCE_DIMENSION_BUFFER;
    if (desc->usage == D3D11_USAGE_DYNAMIC)
        return (uint8_t)(1 << D3D11_MAP_WRITE_DISCARD | buffer << D3D11_MAP_WRITE_NO_OVERWRITE);
    return (uint8_t)(reads << D3D11_MAP_READ | writes << D3D11_MAP_WRITE | (reads && writes) << D3D11_MAP_READ_WRITE);
}

static ImplicitResource *create_storage(ImplicitQueue *queue, const ResourceDesc *desc, uint32_t usage,
                                        const D3D11_SUBRESOURCE_DATA *data) {
    DeviceMemory memory = desc->cpu_access & D3D11_CPU_ACCESS_READ ? MEMORY_READBACK
                          : desc->cpu_access                       ? MEMORY_UPLOAD
                                                                   : MEMORY_DEVICE;
    if (desc->dimension == D3D11_RESOURCE_DIMENSION_BUFFER)
        return implicit_buffer_create(queue, desc->width, usage, memory, data ? data->pSysMem : NULL);

    size_t count = (size_t)desc->levels * desc->layers;
    DeviceImage *images = data ? malloc(count * sizeof *images) : NULL;
    if (data && !images) return NULL;
    for (size_t i = 0; data && i < count; i++)
        images[i] = (DeviceImage){data[i].pSysMem, data[i].SysMemPitch, data[i].SysMemSlicePitch};
    const DeviceTextureDesc texture = {.format = (Format)desc->format,
                                       .dimensions = (uint8_t)(desc->dimension - D3D11_RESOURCE_DIMENSION_BUFFER),
                                       .levels = (uint8_t)desc->levels,
                                       .samples = (uint8_t)desc->samples.Count,
                                       .width = desc->width,
                                       .height = desc->height,
                                       .depth = desc->depth,
                                       .layers = desc->layers,
                                       .usage = usage};
    ImplicitResource *storage = implicit_texture_create(queue, &texture, memory, images);
    free(images);
    return storage;
}

static void describe_to_dxgi(Resource *resource) {
    const ResourceDesc *desc = &resource->desc;
    resource->dxgi.levels = desc->levels;
    resource->dxgi.layers = desc->layers;
    resource->dxgi.depth = desc->dimension == D3D11_RESOURCE_DIMENSION_TEXTURE3D ? desc->depth : 0;
    resource->dxgi.surface = (DXGI_SURFACE_DESC){desc->width, desc->height, desc->format, desc->samples};
    resource->dxgi.texture = resource->implicit->texture;
    resource->dxgi.gdi_compatible = desc->misc & D3D11_RESOURCE_MISC_GDI_COMPATIBLE;
}

static HRESULT create_resource(ID3D11Device5 *self, ResourceDesc *desc, const D3D11_SUBRESOURCE_DATA *data,
                               void *result) {
    Device11 *device = d3d11_device(self);
    d3d11_clear_result(result);
    const char *problem = desc ? d3d11_check_resource(device, desc, data) : "there is no description";
    if (problem) return d3d11_reject(device, "Creating a resource", problem);
    if (desc->misc & D3D11_SHARING) {
        com_not_implemented("Sharing a resource");
        return E_OUTOFMEMORY; /* the answer that is documented for a device that cannot share */
    }
    if (!result) return S_FALSE;
    Resource *resource = com_create(&classes[desc->dimension], sizeof *resource, &device->object);
    if (!resource) return E_OUTOFMEMORY;
    resource->desc = *desc;
    resource->map_types = map_types(desc);
    dxgi_resource_init(&resource->dxgi, &resource->object, &device->dxgi);

    uint32_t usage =
        desc->misc & D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS && desc->usage != D3D11_USAGE_STAGING ? USAGE_INDIRECT : 0;
    for (size_t i = 0; i < COUNT_OF(binds); i++)
        if (desc->bind & binds[i].bind) {
            usage |= binds[i].usage;
            resource->dxgi.usage |= binds[i].dxgi;
        }
    if (usage & USAGE_STREAM_OUTPUT)
        resource->filled =
            implicit_buffer_create(&device->queue, sizeof(uint32_t), USAGE_STREAM_OUTPUT, MEMORY_DEVICE, NULL);
    if (resource->filled || !(usage & USAGE_STREAM_OUTPUT))
        resource->implicit = create_storage(&device->queue, desc, usage, data);
    if (resource->implicit) describe_to_dxgi(resource);
    return d3d11_deliver(resource, resource->implicit, result);
}

/* `from` is any of Direct3D's descriptions, or NULL. */
#define WIDENED(from, kind, ...)                                                                                       \
    ((from) ? &(ResourceDesc){.dimension = D3D11_RESOURCE_DIMENSION_##kind,                                            \
                              .usage = (from)->Usage,                                                                  \
                              .bind = (from)->BindFlags,                                                               \
                              .cpu_access = (from)->CPUAccessFlags,                                                    \
                              .misc = (from)->MiscFlags,                                                               \
                              __VA_ARGS__}                                                                             \
            : NULL)

HRESULT STDMETHODCALLTYPE d3d11_create_buffer(ID3D11Device5 *self, const D3D11_BUFFER_DESC *desc,
                                              const D3D11_SUBRESOURCE_DATA *data, ID3D11Buffer **result) {
    return create_resource(self,
                           WIDENED(desc, BUFFER, .width = desc->ByteWidth, .height = 1, .depth = 1, .levels = 1,
                                   .layers = 1, .samples.Count = 1, .stride = desc->StructureByteStride),
                           data, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_texture_1d(ID3D11Device5 *self, const D3D11_TEXTURE1D_DESC *desc,
                                                  const D3D11_SUBRESOURCE_DATA *data, ID3D11Texture1D **result) {
    return create_resource(self,
                           WIDENED(desc, TEXTURE1D, .width = desc->Width, .height = 1, .depth = 1,
                                   .levels = desc->MipLevels, .layers = desc->ArraySize, .format = desc->Format,
                                   .samples.Count = 1),
                           data, result);
}

static HRESULT create_2d(ID3D11Device5 *self, const D3D11_TEXTURE2D_DESC *desc, D3D11_TEXTURE_LAYOUT layout,
                         const D3D11_SUBRESOURCE_DATA *data, void *result) {
    return create_resource(self,
                           WIDENED(desc, TEXTURE2D, .width = desc->Width, .height = desc->Height, .depth = 1,
                                   .levels = desc->MipLevels, .layers = desc->ArraySize, .format = desc->Format,
                                   .samples = desc->SampleDesc, .layout = layout),
                           data, result);
}

static HRESULT create_3d(ID3D11Device5 *self, const D3D11_TEXTURE3D_DESC *desc, D3D11_TEXTURE_LAYOUT layout,
                         const D3D11_SUBRESOURCE_DATA *data, void *result) {
    return create_resource(self,
                           WIDENED(desc, TEXTURE3D, .width = desc->Width, .height = desc->Height, .depth = desc->Depth,
                                   .levels = desc->MipLevels, .layers = 1, .format = desc->Format, .samples.Count = 1,
                                   .layout = layout),
                           data, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_texture_2d(ID3D11Device5 *self, const D3D11_TEXTURE2D_DESC *desc,
                                                  const D3D11_SUBRESOURCE_DATA *data, ID3D11Texture2D **result) {
    return create_2d(self, desc, D3D11_TEXTURE_LAYOUT_UNDEFINED, data, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_texture_2d1(ID3D11Device5 *self, const D3D11_TEXTURE2D_DESC1 *desc,
                                                   const D3D11_SUBRESOURCE_DATA *data, ID3D11Texture2D1 **result) {
    return create_2d(self, (const D3D11_TEXTURE2D_DESC *)desc, desc ? desc->TextureLayout : 0, data, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_texture_3d(ID3D11Device5 *self, const D3D11_TEXTURE3D_DESC *desc,
                                                  const D3D11_SUBRESOURCE_DATA *data, ID3D11Texture3D **result) {
    return create_3d(self, desc, D3D11_TEXTURE_LAYOUT_UNDEFINED, data, result);
}

HRESULT STDMETHODCALLTYPE d3d11_create_texture_3d1(ID3D11Device5 *self, const D3D11_TEXTURE3D_DESC1 *desc,
                                                   const D3D11_SUBRESOURCE_DATA *data, ID3D11Texture3D1 **result) {
    return create_3d(self, (const D3D11_TEXTURE3D_DESC *)desc, desc ? desc->TextureLayout : 0, data, result);
}

HRESULT d3d11_create_dxgi_texture(DxgiDevice *device, const DxgiTextureDesc *desc, DxgiResource **result) {
    const DXGI_SURFACE_DESC *surface = &desc->surface;
    D3D11_TEXTURE2D_DESC texture = {.Width = surface->Width,
                                    .Height = surface->Height,
                                    .MipLevels = 1,
                                    .ArraySize = 1,
                                    .Format = surface->Format,
                                    .SampleDesc = surface->SampleDesc,
                                    .MiscFlags = desc->gdi_compatible ? D3D11_RESOURCE_MISC_GDI_COMPATIBLE : 0};
    for (size_t i = 0; i < COUNT_OF(binds); i++)
        if (desc->usage & binds[i].dxgi) texture.BindFlags |= binds[i].bind;
    UINT access = desc->usage & DXGI_CPU_ACCESS_FIELD;
    if (access) {
        texture.Usage = access == DXGI_CPU_ACCESS_DYNAMIC ? D3D11_USAGE_DYNAMIC : D3D11_USAGE_STAGING;
        texture.CPUAccessFlags =
            D3D11_CPU_ACCESS_WRITE | (access == DXGI_CPU_ACCESS_DYNAMIC ? 0 : D3D11_CPU_ACCESS_READ);
    }
    ID3D11Device5 *owner = (ID3D11Device5 *)CONTAINER_OF(device, Device11, dxgi);
    if (desc->srgb_views &&
        !(d3d11_format_support(d3d11_device(owner), surface->Format) & D3D11_FORMAT_SUPPORT_DISPLAY))
        return d3d11_reject(d3d11_device(owner), "Creating a swap chain",
                            "the feature level cannot display the format");
    Resource *resource = NULL;
    HRESULT status = create_2d(owner, &texture, D3D11_TEXTURE_LAYOUT_UNDEFINED, NULL, &resource);
    if (FAILED(status)) return status;
    resource->srgb_views = desc->srgb_views;

    *result = &resource->dxgi;
    return S_OK;
}
