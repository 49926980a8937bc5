/* Shaders for tests: a small assembler, and a way to run a vertex shader's program on rows of four words. */
#ifndef WEFT_TESTS_DXBC_ASSEMBLY_H
#define WEFT_TESTS_DXBC_ASSEMBLY_H

#include "ir/run.h"
#include "shader/dxbc/description.h"

/* Statements end with semicolons, and the first is the profile. Beside fxc's syntax for operands:
 *
 *     in A 0 xyzw 3;         an element of a signature: `in`, `out` or `patch`, the semantic, the register or -, the
 *                            mask, and optionally its IrSystemValue and its semantic index
 *     dcl_resource:3 t0 21845;   a number after a colon is the opcode's controls; a bare number is a plain word
 *     if_nz, mov_sat         the usual suffixes */
DxbcBytes assemble(const char *text);
/* A vs_5_0 with A in v0, B in o0 and eight temps, whose code is `body`. */
DxbcBytes assemble_rows(const char *body);

IrShader read_valid(DxbcBytes bytes);
DxbcBytes write_valid(const IrShader *shader);
const char *list_code(DxbcBytes bytes);
void assert_contains(const char *text, const char *part);

/* A vertex shader with v0 and o0. Word `i` of any constant buffer is `constant_word(i)`. */
IrShader row_shader(IrProgram program, uint8_t major);
IrValue shader_input(IrBuilder *b, unsigned component);
void shader_output(IrBuilder *b, unsigned component, IrValue value);
static inline uint32_t constant_word(uint32_t index) { return 3 * index + 100; }
void run_shader(const IrShader *shader, Row *rows, uint32_t count);

/* One of each stage, and one of Shader Model 5.1. Between them they use every family of instructions. */
extern const char *const sample_shaders[7];

#endif
