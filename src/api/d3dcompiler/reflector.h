/* The object behind ID3D11ShaderReflection and ID3D12ShaderReflection, and the parts that it hands out.
 *
 * The two versions of each interface have the same methods, and their structs the same fields but for the end of a
 * binding's description, so one vtable serves both. The parts are not counted: they last as long as the reflector. */
#ifndef WEFT_API_D3DCOMPILER_REFLECTOR_H
#define WEFT_API_D3DCOMPILER_REFLECTOR_H

#include "api/d3dcompiler/blob.h"
#include "shader/dxbc/description.h"

typedef struct {
    ComObject object;
    Arena arena;
    bool is_d3d12; /* by the IID that it was made for */
    DxbcDescription description;
    struct BufferPart *buffers;
    struct TypePart *types; /* by their numbers */
} Reflector;

/* Takes the Reflector, and needs the guard of its arena. */
void reflector_make_parts(void *state);
/* Where there is no such part these give a stand-in, whose methods fail. */
ID3D11ShaderReflectionConstantBuffer *reflector_buffer(const Reflector *reflector, uint32_t index);
ID3D11ShaderReflectionVariable *reflector_variable(const Reflector *reflector, const char *name);

#endif
