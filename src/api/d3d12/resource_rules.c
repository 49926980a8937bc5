/* The rules that a resource's description, and its place in a heap, must keep. */
#include "api/d3d12/resource.h"

enum { ATTACHMENT = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET | D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL };

static const char *check_buffer(const D3D12_RESOURCE_DESC *desc) {
    if (desc->Height != 1 || desc->DepthOrArraySize != 1 || desc->MipLevels != 1 || desc->Format ||
        desc->SampleDesc.Count != 1 || desc->SampleDesc.Quality || desc->Layout != D3D12_TEXTURE_LAYOUT_ROW_MAJOR)
        return "a buffer is one row-major row, with no format";
    if (desc->Alignment && desc->Alignment != D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT)
        return "a buffer's alignment is 64 KiB";
    return desc->Flags & (D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL | D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS)
               ? "a flag does not apply to buffers"
               : NULL;
}

static const char *check_size(D3D12_RESOURCE_DESC *desc) {
    const FormatInfo *format = format_info(desc->Format);
    uint64_t longest = MAX(MAX(desc->Width, desc->Height), d3d12_depth(desc));
    uint64_t limit = desc->Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE3D ? D3D12_REQ_TEXTURE3D_U_V_OR_W_DIMENSION
                                                                           : D3D12_REQ_TEXTURE2D_U_OR_V_DIMENSION;
    if (longest > limit || d3d12_layers(desc) > D3D12_REQ_TEXTURE2D_ARRAY_AXIS_DIMENSION ||
        desc->MipLevels > D3D12_REQ_MIP_LEVELS ||
        (desc->Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE1D && desc->Height != 1))
        return "the texture is too large";
    if (desc->Width % format->block_width || desc->Height % format->block_height)
        return "the size is not a multiple of the format's block";
    if (!desc->MipLevels) desc->MipLevels = (UINT16)(64 - __builtin_clzll(longest));
    return NULL;
}

static const char *check_format(Abilities device, const D3D12_RESOURCE_DESC *desc) {
    UINT shape = (UINT)D3D12_FORMAT_SUPPORT1_TEXTURE1D << (desc->Dimension - D3D12_RESOURCE_DIMENSION_TEXTURE1D);
    if (!(translate_format_support(device, desc->Format) & shape)) return "this kind of texture cannot have the format";
    uint32_t usage = translate_format_usage(device, format_info(desc->Format)->family);
    uint32_t needed = (desc->Flags & D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET ? USAGE_TARGET : 0u) |
                      (desc->Flags & D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL ? USAGE_DEPTH : 0u) |
                      (desc->Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS ? USAGE_UAV : 0u);
    if (needed & ~usage || (needed & USAGE_DEPTH && needed != USAGE_DEPTH))
        return "the format does not allow the flags";
    if (!translate_quality_levels(device, desc->Format, desc->SampleDesc.Count) ||
        (desc->SampleDesc.Quality && desc->SampleDesc.Quality != DXGI_STANDARD_MULTISAMPLE_QUALITY_PATTERN))
        return "the format does not have that number of samples or that quality";
    if (desc->SampleDesc.Count > 1 && (desc->Dimension != D3D12_RESOURCE_DIMENSION_TEXTURE2D || desc->MipLevels != 1 ||
                                       !(desc->Flags & ATTACHMENT) || needed & USAGE_UAV))
        return "a multisampled texture is a 2D target with one level and no UAV";
    return NULL;
}

const char *d3d12_check_resource(const Device12 *device, D3D12_RESOURCE_DESC *desc) {
    if (!desc->Width || !desc->Height || !desc->DepthOrArraySize) return "a size is 0";
    if (desc->Dimension == D3D12_RESOURCE_DIMENSION_BUFFER) return check_buffer(desc);
    if (!desc->Dimension || (UINT)desc->Dimension > D3D12_RESOURCE_DIMENSION_TEXTURE3D)
        return "the dimension is unknown";
    if (!format_info(desc->Format)->name || !desc->Format) return "the format is unknown";
    if (desc->Alignment && desc->Alignment != D3D12_SMALL_RESOURCE_PLACEMENT_ALIGNMENT &&
        desc->Alignment != D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT &&
        desc->Alignment != D3D12_DEFAULT_MSAA_RESOURCE_PLACEMENT_ALIGNMENT)
        return "the alignment is not 4 KiB, 64 KiB or 4 MiB";
    const char *problem = check_size(desc);
    return problem ? problem : check_format(d3d12_abilities(device), desc);
}

static const char *check_state(const D3D12_RESOURCE_DESC *desc, D3D12_HEAP_TYPE heap, UINT state) {
    enum {
        WRITES = D3D12_RESOURCE_STATE_RENDER_TARGET | D3D12_RESOURCE_STATE_UNORDERED_ACCESS |
                 D3D12_RESOURCE_STATE_DEPTH_WRITE | D3D12_RESOURCE_STATE_STREAM_OUT | D3D12_RESOURCE_STATE_COPY_DEST |
                 D3D12_RESOURCE_STATE_RESOLVE_DEST
    };
    if (state & WRITES && state & (state - 1)) return "a state that writes cannot be combined with another";
    if (state == D3D12_RESOURCE_STATE_RENDER_TARGET && !(desc->Flags & D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET))
        return "the resource cannot be a render target";
    if ((heap == D3D12_HEAP_TYPE_UPLOAD && state & WRITES) ||
        (heap == D3D12_HEAP_TYPE_READBACK &&
         state & ~(UINT)(D3D12_RESOURCE_STATE_COPY_DEST | D3D12_RESOURCE_STATE_RESOLVE_DEST)))
        return "the state does not suit the heap";
    return NULL;
}

const char *d3d12_check_placement(const D3D12_RESOURCE_DESC *desc, const D3D12_HEAP_PROPERTIES *heap,
                                  D3D12_HEAP_FLAGS flags, D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE *clear) {
    bool buffer = desc->Dimension == D3D12_RESOURCE_DIMENSION_BUFFER;
    UINT denial = buffer                     ? D3D12_HEAP_FLAG_DENY_BUFFERS
                  : desc->Flags & ATTACHMENT ? D3D12_HEAP_FLAG_DENY_RT_DS_TEXTURES
                                             : D3D12_HEAP_FLAG_DENY_NON_RT_DS_TEXTURES;
    if (flags & denial) return "the heap denies this kind of resource";
    if (buffer && clear) return "a buffer has no clear value";
    if (!buffer && desc->Layout != D3D12_TEXTURE_LAYOUT_UNKNOWN) return "a texture's layout must be left unknown";
    if ((heap->Type == D3D12_HEAP_TYPE_UPLOAD || heap->Type == D3D12_HEAP_TYPE_READBACK) &&
        (!buffer || desc->Flags & (ATTACHMENT | D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS)))
        return "upload and read-back heaps take only buffers that shaders do not write";
    return check_state(desc, heap->Type, state);
}
