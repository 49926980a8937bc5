/* The rules that the description of a buffer or texture must keep. */
#include "api/d3d11/resource.h"

enum {
    OUTPUT_BINDS =
        D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_RENDER_TARGET | D3D11_BIND_DEPTH_STENCIL | D3D11_BIND_UNORDERED_ACCESS,
    SHADER_BINDS = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS,
    TEXTURE_BINDS = SHADER_BINDS | D3D11_BIND_RENDER_TARGET | D3D11_BIND_DEPTH_STENCIL,
    BUFFER_BINDS = SHADER_BINDS | D3D11_BIND_VERTEX_BUFFER | D3D11_BIND_INDEX_BUFFER | D3D11_BIND_CONSTANT_BUFFER |
                   D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_RENDER_TARGET,
    COMMON_MISC = D3D11_SHARING | D3D11_RESOURCE_MISC_SHARED_NTHANDLE,
    VIEW_MISC = D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS | D3D11_RESOURCE_MISC_BUFFER_STRUCTURED,
    BUFFER_MISC = COMMON_MISC | VIEW_MISC | D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS,
    TEXTURE_MISC = COMMON_MISC | D3D11_RESOURCE_MISC_GENERATE_MIPS | D3D11_RESOURCE_MISC_TEXTURECUBE |
                   D3D11_RESOURCE_MISC_RESOURCE_CLAMP | D3D11_RESOURCE_MISC_GDI_COMPATIBLE,
    CPU_ACCESS = D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE,
};

static bool only(UINT bits, UINT allowed) { return !(bits & ~allowed); }
static bool all(UINT bits, UINT wanted) { return (bits & wanted) == wanted; }

static const char *check_usage(D3D_FEATURE_LEVEL level, const ResourceDesc *desc, bool has_data) {
    switch (desc->usage) {
    case D3D11_USAGE_DEFAULT:
        if (!desc->cpu_access) return NULL;
        if (desc->dimension == D3D11_RESOURCE_DIMENSION_BUFFER && level >= D3D_FEATURE_LEVEL_11_0 && desc->bind &&
            only(desc->bind, SHADER_BINDS))
            return NULL;
        return "the CPU can reach a default resource only if it is a buffer for shaders alone";
    case D3D11_USAGE_IMMUTABLE:
        if (!has_data) return "an immutable resource needs initial data";
        if (desc->cpu_access) return "the CPU cannot reach an immutable resource";
        break;
    case D3D11_USAGE_DYNAMIC:
        if (desc->cpu_access != D3D11_CPU_ACCESS_WRITE)
            return "a dynamic resource needs CPU write access, and no other";
        if (desc->levels != 1 || desc->layers != 1) return "a dynamic resource has one subresource";
        break;
    case D3D11_USAGE_STAGING:
        if (!desc->cpu_access) return "a staging resource needs CPU access";
        return desc->bind ? "a staging resource cannot be bound" : NULL;
    default: return "the usage is unknown";
    }
    return desc->bind && !(desc->bind & OUTPUT_BINDS) ? NULL : "an immutable or dynamic resource must be an input only";
}

static const char *check_buffer(D3D_FEATURE_LEVEL level, ResourceDesc *desc) {
    if (!desc->width) return "the size is 0";
    if (!only(desc->bind, BUFFER_BINDS) || !only(desc->misc, BUFFER_MISC)) return "a flag does not apply to buffers";
    if (level < D3D_FEATURE_LEVEL_10_0 && desc->bind & (OUTPUT_BINDS | D3D11_BIND_SHADER_RESOURCE))
        return "these bind flags need feature level 10_0";
    if (desc->bind & D3D11_BIND_CONSTANT_BUFFER && (desc->bind != D3D11_BIND_CONSTANT_BUFFER || desc->width % 16))
        return "a constant buffer has no other bind flag, and its size is a multiple of 16";
    if (all(desc->misc, VIEW_MISC)) return "a buffer cannot be both raw and structured";
    if (desc->misc & D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS && !(desc->bind & SHADER_BINDS))
        return "raw views need a shader-resource or unordered-access bind flag";
    if (!(desc->misc & D3D11_RESOURCE_MISC_BUFFER_STRUCTURED)) {
        desc->stride = 0;
        return NULL;
    }
    if (!desc->stride || desc->stride % 4 || desc->stride > D3D11_REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES ||
        desc->stride > desc->width)
        return "a structure's size is a multiple of 4, up to 2048 and the buffer's size";
    if (!only(desc->bind, SHADER_BINDS) || desc->misc & D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS)
        return "a structured buffer is for shaders alone";
    return NULL;
}

static const char *check_size(D3D_FEATURE_LEVEL level, ResourceDesc *desc) {
    UINT plane = level >= D3D_FEATURE_LEVEL_11_0   ? 16384
                 : level >= D3D_FEATURE_LEVEL_10_0 ? 8192
                 : level >= D3D_FEATURE_LEVEL_9_3  ? 4096
                                                   : 2048;
    UINT volume = level >= D3D_FEATURE_LEVEL_10_0 ? 2048 : 256, layers = level >= D3D_FEATURE_LEVEL_11_0 ? 2048 : 512;
    UINT longest = MAX(MAX(desc->width, desc->height), desc->depth);
    if (!desc->width || !desc->height || !desc->depth || !desc->layers) return "a size is 0";
    if (longest > (desc->dimension == D3D11_RESOURCE_DIMENSION_TEXTURE3D ? volume : plane) || desc->layers > layers)
        return "the texture is larger than the feature level allows";
    UINT levels = 32 - (UINT)__builtin_clz(longest);
    if (desc->levels > levels) return "there are more mip levels than the size allows";
    if (!desc->levels) desc->levels = levels;
    const FormatInfo *format = format_info(desc->format);
    if (desc->usage != D3D11_USAGE_STAGING &&
        (desc->width % format->block_width || desc->height % format->block_height))
        return "the size is not a multiple of the format's block";
    return NULL;
}

static const char *check_format(Device11 *device, const ResourceDesc *desc) {
    static const struct {
        UINT bind;
        uint32_t usage;
    } needs[] = {{D3D11_BIND_SHADER_RESOURCE, USAGE_VIEW},
                 {D3D11_BIND_RENDER_TARGET, USAGE_TARGET},
                 {D3D11_BIND_DEPTH_STENCIL, USAGE_DEPTH},
                 {D3D11_BIND_UNORDERED_ACCESS, USAGE_UAV}};
    static const UINT shapes[] = {[D3D11_RESOURCE_DIMENSION_TEXTURE1D] = D3D11_FORMAT_SUPPORT_TEXTURE1D,
                                  [D3D11_RESOURCE_DIMENSION_TEXTURE2D] = D3D11_FORMAT_SUPPORT_TEXTURE2D,
                                  [D3D11_RESOURCE_DIMENSION_TEXTURE3D] = D3D11_FORMAT_SUPPORT_TEXTURE3D};
    UINT support = d3d11_format_support(device, desc->format);
    if (!(support & shapes[desc->dimension])) return "this kind of texture cannot have the format";
    const FormatInfo *format = format_info(desc->format);
    uint32_t usage = d3d11_format_usage(device, desc->format);
    /* The flags of an output are checked against the whole family: a back buffer's views may have another format. */
    if (!format->depth) usage |= d3d11_format_usage(device, format->family) & (USAGE_TARGET | USAGE_UAV);
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (desc->bind & needs[i].bind && !(usage & needs[i].usage)) return "the format does not allow the bind flags";
    return NULL;
}

static const char *check_samples(Device11 *device, const ResourceDesc *desc, bool has_data) {
    UINT count = desc->samples.Count, quality = desc->samples.Quality;
    UINT levels = d3d11_quality_levels(device, desc->format, count);
    if (!levels || (quality >= levels && quality != (UINT)D3D11_STANDARD_MULTISAMPLE_PATTERN))
        return "the format does not have that number of samples or that quality";
    if (count == 1) return NULL;
    if (desc->levels != 1 || desc->usage != D3D11_USAGE_DEFAULT || has_data ||
        desc->bind & D3D11_BIND_UNORDERED_ACCESS || desc->misc & D3D11_RESOURCE_MISC_TEXTURECUBE)
        return "a multisampled texture has default usage, one level, no initial data and no UAV, and is no cube";
    return NULL;
}

static const char *check_texture_flags(D3D_FEATURE_LEVEL level, const ResourceDesc *desc) {
    bool plane = desc->dimension == D3D11_RESOURCE_DIMENSION_TEXTURE2D;
    if (!only(desc->bind, TEXTURE_BINDS) || !only(desc->misc, TEXTURE_MISC)) return "a flag does not apply to textures";
    if (desc->layout != D3D11_TEXTURE_LAYOUT_UNDEFINED) return "the layout must be left undefined";
    if (desc->bind & D3D11_BIND_DEPTH_STENCIL &&
        (desc->bind & (D3D11_BIND_RENDER_TARGET | D3D11_BIND_UNORDERED_ACCESS) ||
         desc->dimension == D3D11_RESOURCE_DIMENSION_TEXTURE3D))
        return "a depth texture is not a volume, a render target or a UAV";
    if (desc->misc & D3D11_RESOURCE_MISC_TEXTURECUBE && (!plane || desc->width != desc->height || desc->layers < 6 ||
                                                         (level < D3D_FEATURE_LEVEL_10_1 && desc->layers != 6)))
        return "a cube is square and has six layers, or more from feature level 10_1";
    if (desc->misc & D3D11_RESOURCE_MISC_GENERATE_MIPS &&
        !all(desc->bind, D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE))
        return "to generate mips a texture must be a render target and a shader resource";
    if (desc->misc & D3D11_RESOURCE_MISC_GDI_COMPATIBLE &&
        (!plane || desc->usage != D3D11_USAGE_DEFAULT || desc->samples.Count != 1 ||
         format_info(desc->format)->family != FORMAT_B8G8R8A8_TYPELESS))
        return "a texture for GDI is a default 2D texture of B8G8R8A8 with one sample";
    return NULL;
}

const char *d3d11_check_resource(Device11 *device, ResourceDesc *desc, const D3D11_SUBRESOURCE_DATA *data) {
    D3D_FEATURE_LEVEL level = device->level;
    const char *problem = NULL;
    if (!only(desc->cpu_access, CPU_ACCESS)) return "a CPU access flag is unknown";
    if (all(desc->misc, D3D11_SHARING) || (desc->misc & COMMON_MISC) == D3D11_RESOURCE_MISC_SHARED_NTHANDLE)
        return "the sharing flags contradict one another";
    if (desc->misc & D3D11_SHARING && level < D3D_FEATURE_LEVEL_10_0) return "sharing needs feature level 10_0";
    if (desc->dimension == D3D11_RESOURCE_DIMENSION_BUFFER) {
        problem = check_buffer(level, desc);
    } else {
        problem = check_format(device, desc);
        if (!problem) problem = check_size(level, desc);
        if (!problem) problem = check_samples(device, desc, data);
        if (!problem) problem = check_texture_flags(level, desc);
    }
    if (!problem) problem = check_usage(level, desc, data);
    for (UINT i = 0; !problem && data && i < desc->levels * desc->layers; i++)
        if (!data[i].pSysMem) problem = "a subresource's initial data is NULL";
    return problem;
}
