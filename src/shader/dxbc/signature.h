/* Signature chunks, in their three layouts, and the names that DXBC gives to system values. */
#ifndef WEFT_SHADER_DXBC_SIGNATURE_H
#define WEFT_SHADER_DXBC_SIGNATURE_H

#include "shader/dxbc/container.h"

/* An element as reflection shows it. */
typedef struct {
    const char *semantic;
    uint32_t stream, semantic_index;
    uint32_t name; /* D3D_NAME */
    uint32_t component_type, index;
    uint8_t mask, access_mask; /* the second: of an input, what is read; of an output, what is never written */
    uint32_t min_precision;
} DxbcElement;

typedef struct {
    DxbcElement *elements;
    uint32_t count;
    bool present, is_output;
} DxbcSignature;

/* D3D_NAME's numbers, where they are not IrSystemValue's. */
enum {
    DXBC_NAME_QUAD_EDGE = 11,
    DXBC_NAME_QUAD_INSIDE,
    DXBC_NAME_TRIANGLE_EDGE,
    DXBC_NAME_TRIANGLE_INSIDE,
    DXBC_NAME_LINE_DETAIL,
    DXBC_NAME_LINE_DENSITY,
    DXBC_NAME_TARGET = 64,
    DXBC_NAME_DEPTH,
    DXBC_NAME_COVERAGE,
    DXBC_NAME_DEPTH_GREATER_EQUAL,
    DXBC_NAME_DEPTH_LESS_EQUAL,
    DXBC_NAME_STENCIL_REFERENCE,
};

DxbcSignature dxbc_parse_signature(DxbcJob *job, const DxbcContainer *container, DxbcSignatureKind kind);
/* Checks the registers, masks and streams too. */
IrSignature dxbc_convert_signature(DxbcJob *job, DxbcSignature signature);
/* The elements' `used` masks must be up to date. */
DxbcChunk dxbc_write_signature(Arena *arena, const IrShader *shader, DxbcSignatureKind kind);
/* What a dcl_input_siv or dcl_output_siv calls the element. */
uint32_t dxbc_declared_name(const IrElement *element, IrDomain domain);

#endif
