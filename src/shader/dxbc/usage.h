/* Which registers, system values and resources a shader's code touches. */
#ifndef WEFT_SHADER_DXBC_USAGE_H
#define WEFT_SHADER_DXBC_USAGE_H

#include "shader/dxbc/dxbc.h"

/* Masks of components, by IrFile, and then by register or system value. */
typedef struct {
    uint8_t read[IR_FILE_SYSTEM + 1][IR_MAX_REGISTERS], written[IR_FILE_SYSTEM + 1][IR_MAX_REGISTERS];
} IoUsage;

typedef struct {
    bool used;
    bool indexed;  /* a constant buffer's row is chosen at run time */
    uint32_t rows; /* of a constant buffer: how many reach to the last that is named outright */
} BindingUsage;

typedef struct {
    IoUsage programs[2]; /* the main one, and the patch program */
    BindingUsage *bindings;
    bool *shared, table;
} Usage;

/* Also sets `used` in every element of the shader's signatures. Needs arena_guard. */
Usage dxbc_find_usage(Arena *arena, IrShader *shader);

#endif
