/* The device's small children, as a context sees them. */
#ifndef WEFT_API_D3D11_OBJECTS_H
#define WEFT_API_D3D11_OBJECTS_H

#include "api/d3d11/device.h"
#include "shader/dxbc/dxbc.h"

typedef struct {
    ComObject object;
    ImplicitShader *implicit;
} Shader;

typedef struct {
    ComObject object;
    ImplicitInputLayout implicit;
} InputLayout;

/* A sampler, rasterizer, depth-stencil or blend state. Equal descriptions give one object. */
typedef struct StateObject {
    ComObject object;
    union {
        ImplicitSampler *sampler;
        ImplicitRasterState raster;
        ImplicitDepthState depth;
        ImplicitBlendState blend;
    };
    StateKind kind;
    uint32_t bucket;
    struct StateObject *next;
    union StateDesc {
        D3D11_SAMPLER_DESC sampler;
        D3D11_RASTERIZER_DESC2 raster;
        D3D11_DEPTH_STENCIL_DESC depth;
        D3D11_BLEND_DESC1 blend;
    } desc;
} StateObject;

typedef struct Query {
    ComObject object;
    ImplicitQuery *implicit;
    D3D11_QUERY_DESC1 desc;
    uint64_t ended;             /* the epoch of its last end; 0 before that, and after a beginning */
    struct Query *next, **link; /* in the immediate context's list of those that are counting */
} Query;

typedef struct {
    const D3D11_SO_DECLARATION_ENTRY *entries;
    const UINT *strides;
    UINT entry_count, stride_count, rasterized_stream;
} StreamDeclaration;

/* Says what is wrong with a declaration, or gives NULL after filling in `output`. Each entry gives one in `entries`. */
const char *d3d11_translate_streams(const StreamDeclaration *declaration, const IrSignature *signature,
                                    D3D_FEATURE_LEVEL level, DeviceStreamEntry *entries, DeviceStreamOutput *output);
bool d3d11_same_semantic(const char *a, const char *b);
HRESULT d3d11_bytecode_status(const Device11 *device, const char *call, DxbcResult result, const char *error);

#endif
