/* Intrinsic functions and the methods of objects. A row of their tables gives both the types and the code. */
#ifndef WEFT_SHADER_HLSL_BUILTIN_H
#define WEFT_SHADER_HLSL_BUILTIN_H

#include "shader/hlsl/type.h"
#include "shader/ir/builder.h"

/* How the common scalar type of a built-in's arguments is adjusted. */
typedef enum {
    TAKES_FLOATS,
    TAKES_REALS, /* doubles too */
    TAKES_NUMBERS,
    TAKES_INTEGERS,
    TAKES_UINTS,
    TAKES_WORDS, /* any 32 bits, unconverted */
    TAKES_BOOLS,
    TAKES_DOUBLES,
    TAKES_ANY,
} Takes;

typedef struct Lowering Lowering;
typedef struct Call Call;

/* A signature is the result's letter, a colon, and a letter for each parameter. After | they are optional, > marks an
 * output and & a place. Rows of one name are neighbours, and the first that fits is taken.
 *
 *   a        the arguments' common type        v        the same, as a vector     m  the same, a square matrix
 *   1 2 3 4  so many of the common scalar      t        the transpose of `a`      x  as mul() has it
 *   b i u f d   the common shape, of bool, int, uint, float or double             -  void
 *   B I U F     one bool, int, uint or float   J P      int2, float2              K Q  int4, float4
 *   S C      a sampler, a comparison sampler   s        as 1, from a vector too   V  uint1
 *   *        any arguments at all
 * and, of the object or the place:
 *   L        its size
 *   e        its element                       G        four of its scalar        D  a uint for each dimension
 *   c l      coordinates to sample, to load    g        a gradient                o  an offset; a cube takes none */
typedef struct Builtin {
    const char *name, *signature;
    uint8_t takes;
    uint8_t model;   /* the first that has it, or 0 */
    uint16_t detail; /* for the function; with no function, the IrOp that makes each component */
    /* Makes one component from those of the arguments, and leaves those of outputs in their places. */
    IrValue (*each)(Lowering *l, Form form, IrValue *x);
    void (*whole)(Lowering *l, Call *call);
    uint16_t objects, shapes; /* of a method: a bit for each ObjectKind and IrShape that has it */
} Builtin;

/* Each ends with a NULL name. */
extern const Builtin builtin_intrinsics[], builtin_methods[];

#endif
