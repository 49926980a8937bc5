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
    StateDesc desc;
} StateObject;

typedef struct Query {
    ComObject object;
    ImplicitQuery *implicit;
    D3D11_QUERY_DESC1 desc;
    uint64_t ended;             /* the epoch of its last end; 0 before that, and after a beginning */
    struct Query *next, **link; /* in the immediate context's list of those that are counting */
} Query;

HRESULT d3d11_bytecode_status(const Device11 *device, const char *call, DxbcResult result, const char *error);

#endif
