/* Copies, updates, resolves and the generation of mips. */
#include "api/d3d11/context.h"

typedef struct {
    ImplicitPlace to, from;
    DeviceExtent extent;
    Format resolve; /* unknown for a copy */
} Copy;

typedef struct {
    ImplicitPlace to;
    DeviceExtent extent;
    DeviceImage image;
} Update;

static void run_copy(Context *context, const void *arguments) {
    const Copy *copy = arguments;
    if (copy->resolve)
        implicit_resolve(context->queue, &copy->to, &copy->from, copy->resolve);
    else
        implicit_copy(context->queue, &copy->to, &copy->from, copy->extent);
}

static void run_update(Context *context, const void *arguments) {
    const Update *update = arguments;
    implicit_update(context->queue, &update->to, update->extent, &update->image);
}

static void run_generate_mips(Context *context, const void *arguments) {
    implicit_generate_mips(context->queue, *(ImplicitView *const *)arguments);
}

static void issue_copy(Context *context, void *to, void *from, const Copy *copy) {
    d3d11_keep(context, to);
    d3d11_keep(context, from);
    d3d11_run(context, run_copy, copy, sizeof *copy);
}

static const FormatInfo *format_of(const ImplicitResource *resource) { return format_info(resource->desc.format); }
static DeviceExtent blocks_at(const ImplicitPlace *place) {
    return implicit_level_blocks(&place->resource->desc, place->level);
}
static bool same_extent(DeviceExtent a, DeviceExtent b) { return !memcmp(&a, &b, sizeof a); }

/* Moves a place to a texel at which a block starts, and checks that `extent` blocks lie beyond it. */
static bool move_place(ImplicitPlace *place, UINT x, UINT y, UINT z, DeviceExtent extent) {
    const FormatInfo *format = format_of(place->resource);
    DeviceExtent size = blocks_at(place);
    place->x = x / format->block_width;
    place->y = y / format->block_height;
    place->z = z;
    return !(x % format->block_width) && !(y % format->block_height) &&
           d3d11_slots_exist(place->x, extent.width, size.width) &&
           d3d11_slots_exist(place->y, extent.height, size.height) && d3d11_slots_exist(z, extent.depth, size.depth);
}

/* False if the box is empty, lies outside the subresource, or cuts a block. NULL is the whole subresource. */
static bool place_box(ImplicitPlace *place, const D3D11_BOX *box, DeviceExtent *extent) {
    if (!box) {
        *extent = blocks_at(place);
        return true;
    }
    const FormatInfo *format = format_of(place->resource);
    DeviceExtent texels = implicit_level_texels(&place->resource->desc, place->level);
    if (box->left >= box->right || box->top >= box->bottom || box->front >= box->back ||
        (box->right % format->block_width && box->right != texels.width) ||
        (box->bottom % format->block_height && box->bottom != texels.height))
        return false;
    *extent = (DeviceExtent){divide_up(box->right - box->left, format->block_width),
                             divide_up(box->bottom - box->top, format->block_height), box->back - box->front};
    return move_place(place, box->left, box->top, box->front, *extent);
}

/* Whether blocks of the first format may be copied to and from texels of the second. */
static bool reinterprets(const FormatInfo *packed, const FormatInfo *plain) {
    if (packed->bytes != plain->bytes) return false;
    if (packed->family == FORMAT_R9G9B9E5_SHAREDEXP) return plain->family == FORMAT_R32_TYPELESS;
    return packed->compressed &&
           (plain->family == FORMAT_R32G32_TYPELESS || plain->family == FORMAT_R16G16B16A16_TYPELESS ||
            plain->family == FORMAT_R32G32B32A32_TYPELESS);
}

static const char *check_pair(const Context *context, const Resource *to, const Resource *from) {
    if (!d3d11_owns(context, to) || !d3d11_owns(context, from)) return "a resource is missing, or is another device's";
    if (to->desc.usage == D3D11_USAGE_IMMUTABLE) return "the destination is immutable";
    if (d3d11_is_buffer(to) != d3d11_is_buffer(from) || to->desc.samples.Count != from->desc.samples.Count)
        return "only one of the resources is a buffer, or their samples differ";
    const FormatInfo *a = format_of(to->implicit), *b = format_of(from->implicit);
    bool reinterpreted = context->device->level >= D3D_FEATURE_LEVEL_10_1 && (reinterprets(a, b) || reinterprets(b, a));
    return a->family == b->family || reinterpreted ? NULL : "the formats cannot be copied to one another";
}

static bool is_indivisible(const Resource *resource) {
    return resource->desc.bind & D3D11_BIND_DEPTH_STENCIL || resource->desc.samples.Count > 1;
}

void STDMETHODCALLTYPE d3d11_copy_region1(ID3D11DeviceContext4 *self, ID3D11Resource *target, UINT target_subresource,
                                          UINT x, UINT y, UINT z, ID3D11Resource *source, UINT source_subresource,
                                          const D3D11_BOX *box, UINT flags) {
    ENTERED Context *context = d3d11_enter(self);
    Resource *to = d3d11_resource(target), *from = d3d11_resource(source);
    Copy copy = {0};
    const char *problem = check_pair(context, to, from);
    if (!problem && (!d3d11_find_subresource(to, target_subresource, &copy.to) ||
                     !d3d11_find_subresource(from, source_subresource, &copy.from) ||
                     !place_box(&copy.from, box, &copy.extent) || !move_place(&copy.to, x, y, z, copy.extent)))
        problem = "the region is empty, or does not lie in whole blocks within both subresources";
    if (!problem && (is_indivisible(to) || is_indivisible(from)) &&
        !(same_extent(copy.extent, blocks_at(&copy.from)) && same_extent(copy.extent, blocks_at(&copy.to))))
        problem = "a depth or multisampled subresource is copied only as a whole";
    if (problem)
        d3d11_reject(context->device, "CopySubresourceRegion", problem);
    else
        issue_copy(context, to, from, &copy);
}

void STDMETHODCALLTYPE d3d11_copy_region(ID3D11DeviceContext4 *self, ID3D11Resource *target, UINT target_subresource,
                                         UINT x, UINT y, UINT z, ID3D11Resource *source, UINT source_subresource,
                                         const D3D11_BOX *box) {
    d3d11_copy_region1(self, target, target_subresource, x, y, z, source, source_subresource, box, 0);
}

static bool same_shape(const Resource *a, const Resource *b) {
    for (UINT level = 0; level < a->desc.levels; level++)
        if (!same_extent(implicit_level_blocks(&a->implicit->desc, level),
                         implicit_level_blocks(&b->implicit->desc, level)))
            return false;
    return a->desc.dimension == b->desc.dimension && a->desc.levels == b->desc.levels &&
           a->desc.layers == b->desc.layers;
}

static void run_copy_whole(Context *context, const void *arguments) {
    ImplicitResource *const *pair = arguments;
    implicit_copy_whole(context->queue, pair[0], pair[1]);
}

void STDMETHODCALLTYPE d3d11_copy_resource(ID3D11DeviceContext4 *self, ID3D11Resource *target, ID3D11Resource *source) {
    ENTERED Context *context = d3d11_enter(self);
    Resource *to = d3d11_resource(target), *from = d3d11_resource(source);
    const char *problem = check_pair(context, to, from);
    if (!problem && (to == from || !same_shape(to, from))) problem = "the resources are the same, or differ in size";
    if (problem) {
        d3d11_reject(context->device, "CopyResource", problem);
        return;
    }
    ImplicitResource *const pair[] = {to->implicit, from->implicit};
    d3d11_keep(context, to);
    d3d11_keep(context, from);
    d3d11_run(context, run_copy_whole, pair, sizeof pair);
}

void STDMETHODCALLTYPE d3d11_copy_counter(ID3D11DeviceContext4 *self, ID3D11Buffer *target, UINT offset,
                                          ID3D11UnorderedAccessView *view) {
    ENTERED Context *context = d3d11_enter(self);
    if (!d3d11_owns(context, target) || !d3d11_owns(context, view)) return;
    Resource *to = d3d11_resource(target);
    Copy copy = {.to.resource = to->implicit, .from.resource = d3d11_implicit_view(view)->counter, .extent = {4, 1, 1}};
    if (copy.from.resource && to->desc.usage != D3D11_USAGE_IMMUTABLE && !(offset % 4) &&
        move_place(&copy.to, offset, 0, 0, copy.extent))
        issue_copy(context, to, view, &copy);
    else
        d3d11_reject(context->device, "CopyStructureCount",
                     "the view has no counter, or the buffer cannot take it there");
}

static bool resolves_as(const Resource *resource, DXGI_FORMAT format) {
    const FormatInfo *info = format_info(resource->desc.format);
    bool castable = info->number == NUMBER_TYPELESS || resource->srgb_views;
    return resource->desc.format == format || (castable && info->family == format_info(format)->family);
}

void STDMETHODCALLTYPE d3d11_resolve(ID3D11DeviceContext4 *self, ID3D11Resource *target, UINT target_subresource,
                                     ID3D11Resource *source, UINT source_subresource, DXGI_FORMAT format) {
    ENTERED Context *context = d3d11_enter(self);
    Resource *to = d3d11_resource(target), *from = d3d11_resource(source);
    Copy copy = {.resolve = (Format)format};
    UINT support = d3d11_format_support(context->device, format);
    if (d3d11_owns(context, to) && d3d11_owns(context, from) && support & D3D11_FORMAT_SUPPORT_MULTISAMPLE_RESOLVE &&
        resolves_as(to, format) && resolves_as(from, format) && to->desc.dimension == from->desc.dimension &&
        to->desc.usage == D3D11_USAGE_DEFAULT && to->desc.samples.Count == 1 && from->desc.samples.Count > 1 &&
        d3d11_find_subresource(to, target_subresource, &copy.to) &&
        d3d11_find_subresource(from, source_subresource, &copy.from) &&
        same_extent(blocks_at(&copy.to), blocks_at(&copy.from)))
        issue_copy(context, to, from, &copy);
    else
        d3d11_reject(context->device, "ResolveSubresource",
                     "it takes a multisampled texture to a default one of the same size and of a format that blends");
}

static bool is_updatable(const Resource *resource) {
    if (resource->desc.usage == D3D11_USAGE_STAGING) return !d3d11_is_buffer(resource);
    return resource->desc.usage == D3D11_USAGE_DEFAULT && resource->desc.samples.Count == 1;
}

/* A recording needs its own copy of the data. */
static bool record_image(Context *context, Update *update) {
    DeviceExtent bytes = update->extent;
    bytes.width *= format_of(update->to.resource)->bytes;
    ImplicitLayout layout = {0, bytes.width, (uint64_t)bytes.width * bytes.height};
    uint8_t *memory = d3d11_record_memory(context, layout.slice_pitch * bytes.depth);
    if (!memory) return false;
    implicit_copy_rows(memory, layout, &update->image, bytes);
    update->image = (DeviceImage){memory, layout.row_pitch, layout.slice_pitch};
    return true;
}

void STDMETHODCALLTYPE d3d11_update1(ID3D11DeviceContext4 *self, ID3D11Resource *target, UINT subresource,
                                     const D3D11_BOX *box, const void *data, UINT row_pitch, UINT slice_pitch,
                                     UINT flags) {
    ENTERED Context *context = d3d11_enter(self);
    Resource *to = d3d11_resource(target);
    Update update = {.image = {data, row_pitch, slice_pitch}};
    if (!data || !d3d11_owns(context, to) || !is_updatable(to) ||
        !d3d11_find_subresource(to, subresource, &update.to) || !place_box(&update.to, box, &update.extent)) {
        d3d11_reject(context->device, "UpdateSubresource",
                     "it takes data for whole blocks within a default resource of one sample, or a staging texture");
        return;
    }
    d3d11_keep(context, to);
    if (context->queue || record_image(context, &update)) d3d11_run(context, run_update, &update, sizeof update);
}

void STDMETHODCALLTYPE d3d11_update(ID3D11DeviceContext4 *self, ID3D11Resource *target, UINT subresource,
                                    const D3D11_BOX *box, const void *data, UINT row_pitch, UINT slice_pitch) {
    d3d11_update1(self, target, subresource, box, data, row_pitch, slice_pitch, 0);
}

void STDMETHODCALLTYPE d3d11_generate_mips(ID3D11DeviceContext4 *self, ID3D11ShaderResourceView *shader_view) {
    ENTERED Context *context = d3d11_enter(self);
    if (!d3d11_owns(context, shader_view)) return;
    View *view = (View *)shader_view;
    UINT support = d3d11_format_support(context->device, view->desc.format);
    if (!(view->resource->desc.misc & D3D11_RESOURCE_MISC_GENERATE_MIPS) ||
        !(support & D3D11_FORMAT_SUPPORT_MIP_AUTOGEN)) {
        d3d11_reject(context->device, "GenerateMips", "the texture's flags or the view's format do not allow it");
    } else if (view->implicit->desc.levels > 1) {
        d3d11_keep(context, view);
        d3d11_run(context, run_generate_mips, &view->implicit, sizeof(ImplicitView *));
    }
}
