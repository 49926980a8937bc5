/* The table of intrinsic functions. */
#include "shader/hlsl/intrinsics.h"

/* clang-format off */
#define OP(name, signature, takes, op) {name, signature, TAKES_##takes, .detail = IR_##op}
#define EACH(name, signature, takes, function) {name, signature, TAKES_##takes, .each = intrinsic_##function}
#define WHOLE(name, signature, takes, function, ...) \
    {name, signature, TAKES_##takes, .whole = intrinsic_##function, __VA_ARGS__}
#define BARRIERS(name, flags) \
    WHOLE(name, "-:", ANY, barrier, .detail = (flags)), \
    WHOLE(name "WithGroupSync", "-:", ANY, barrier, .detail = (flags) | IR_BARRIER_THREADS)
#define ATOMIC(name, signature, kind) WHOLE("Interlocked" name, signature, ANY, atomic, .detail = IR_ATOMIC_##kind, .model = 50)
#define FACTORS(name, signature, flags) \
    WHOLE("Process" name "TessFactorsAvg", signature, FLOATS, patch_factors, .detail = (flags) | FACTORS_AVERAGE), \
    WHOLE("Process" name "TessFactorsMax", signature, FLOATS, patch_factors, .detail = (flags) | FACTORS_MAXIMUM), \
    WHOLE("Process" name "TessFactorsMin", signature, FLOATS, patch_factors, .detail = (flags) | FACTORS_MINIMUM)
#define COMBINED(name, signature, shape, kind) \
    WHOLE(name, signature, FLOATS, combined_sample, .detail = IR_SHAPE_##shape << COMBINED_SHAPE_SHIFT | COMBINED_##kind)
#define TEXTURES(name, at, shape) \
    COMBINED(name, "Q:S" at, shape, PLAIN), COMBINED(name, "Q:S" at at at, shape, PLAIN), \
    COMBINED(name "grad", "Q:S" at at at, shape, PLAIN), COMBINED(name "bias", "Q:S4", shape, BIAS), \
    COMBINED(name "lod", "Q:S4", shape, LEVEL), COMBINED(name "proj", "Q:S4", shape, PROJECT)

const Builtin builtin_intrinsics[] = {
    EACH("abs", "a:a", NUMBERS, abs),
    EACH("acos", "a:a", FLOATS, acos),
    WHOLE("all", "B:a", BOOLS, reduce, .detail = IR_AND),
    WHOLE("any", "B:a", BOOLS, reduce, .detail = IR_OR),
    EACH("asdouble", "d:aa", UINTS, join_double),
    OP("asfloat", "f:a", WORDS, NOP),
    EACH("asin", "a:a", FLOATS, asin),
    OP("asint", "i:a", WORDS, NOP),
    OP("asuint", "u:a", WORDS, NOP),
    EACH("asuint", "-:a>u>u", DOUBLES, split_double),
    EACH("atan", "a:a", FLOATS, atan),
    EACH("atan2", "a:aa", FLOATS, atan2),
    OP("ceil", "a:a", FLOATS, CEIL),
    EACH("clamp", "a:aaa", NUMBERS, clamp),
    EACH("clip", "-:a", FLOATS, clip),
    OP("cos", "a:a", FLOATS, COS),
    EACH("cosh", "a:a", FLOATS, cosh),
    OP("countbits", "u:a", INTEGERS, COUNT_BITS),
    WHOLE("cross", "3:33", FLOATS, cross),
    OP("ddx", "a:a", FLOATS, DDX_COARSE),
    OP("ddy", "a:a", FLOATS, DDY_COARSE),
    {"ddx_coarse", "a:a", .model = 50, .detail = IR_DDX_COARSE},
    {"ddy_coarse", "a:a", .model = 50, .detail = IR_DDY_COARSE},
    {"ddx_fine", "a:a", .model = 50, .detail = IR_DDX_FINE},
    {"ddy_fine", "a:a", .model = 50, .detail = IR_DDY_FINE},
    EACH("degrees", "a:a", FLOATS, degrees),
    WHOLE("determinant", "s:m", FLOATS, determinant),
    WHOLE("distance", "s:vv", FLOATS, distance),
    WHOLE("dot", "s:vv", NUMBERS, dot),
    WHOLE("dst", "4:44", NUMBERS, dst),
    EACH("exp", "a:a", FLOATS, exp),
    OP("exp2", "a:a", FLOATS, EXP2),
    OP("f16tof32", "f:a", UINTS, HTOF),
    OP("f32tof16", "u:a", FLOATS, FTOH),
    WHOLE("faceforward", "v:vvv", FLOATS, faceforward),
    EACH("firstbithigh", "a:a", INTEGERS, first_bit_high),
    OP("firstbitlow", "a:a", INTEGERS, FIRST_BIT_LOW),
    OP("floor", "a:a", FLOATS, FLOOR),
    OP("fma", "a:aaa", DOUBLES, DFMA),
    EACH("fmod", "a:aa", FLOATS, fmod),
    OP("frac", "a:a", FLOATS, FRACT),
    EACH("frexp", "a:a>a", FLOATS, frexp),
    EACH("fwidth", "a:a", FLOATS, fwidth),
    EACH("isfinite", "b:a", FLOATS, isfinite),
    EACH("isinf", "b:a", FLOATS, isinf),
    EACH("isnan", "b:a", FLOATS, isnan),
    EACH("ldexp", "a:aa", FLOATS, ldexp),
    WHOLE("length", "s:v", FLOATS, length),
    EACH("lerp", "a:aaa", FLOATS, lerp),
    WHOLE("lit", "4:111", FLOATS, lit),
    EACH("log", "a:a", FLOATS, log),
    EACH("log10", "a:a", FLOATS, log10),
    OP("log2", "a:a", FLOATS, LOG2),
    EACH("mad", "a:aaa", NUMBERS, mad),
    EACH("max", "a:aa", NUMBERS, max),
    EACH("min", "a:aa", NUMBERS, min),
    EACH("modf", "a:a>a", FLOATS, modf),
    WHOLE("msad4", "4:s24", UINTS, msad, .model = 50),
    WHOLE("mul", "x:xx", NUMBERS, mul),
    WHOLE("noise", "F:v", FLOATS, unsupported),
    WHOLE("normalize", "v:v", FLOATS, normalize),
    EACH("pow", "a:aa", FLOATS, pow),
    EACH("radians", "a:a", FLOATS, radians),
    EACH("rcp", "a:a", REALS, rcp),
    WHOLE("reflect", "v:vv", FLOATS, reflect),
    WHOLE("refract", "v:vvs", FLOATS, refract),
    OP("reversebits", "a:a", INTEGERS, REVERSE_BITS),
    OP("round", "a:a", FLOATS, ROUND),
    OP("rsqrt", "a:a", FLOATS, RSQ),
    EACH("saturate", "a:a", REALS, saturate),
    EACH("sign", "i:a", NUMBERS, sign),
    OP("sin", "a:a", FLOATS, SIN),
    EACH("sincos", "-:a>a>a", FLOATS, sincos),
    EACH("sinh", "a:a", FLOATS, sinh),
    EACH("smoothstep", "a:aaa", FLOATS, smoothstep),
    OP("sqrt", "a:a", FLOATS, FSQRT),
    EACH("step", "a:aa", FLOATS, step),
    EACH("tan", "a:a", FLOATS, tan),
    EACH("tanh", "a:a", FLOATS, tanh),
    WHOLE("transpose", "t:a", ANY, transpose),
    OP("trunc", "a:a", FLOATS, TRUNC),
    WHOLE("D3DCOLORtoUBYTE4", "K:4", FLOATS, color_to_bytes),
    EACH("CheckAccessFullyMapped", "b:a", UINTS, mapped),
    WHOLE("printf", "-:*", ANY, ignored), WHOLE("errorf", "-:*", ANY, ignored), WHOLE("abort", "-:", ANY, ignored),
    OP("NonUniformResourceIndex", "a:a", ANY, NOP),

    TEXTURES("tex1D", "s", 1D), TEXTURES("tex2D", "2", 2D), TEXTURES("tex3D", "3", 3D), TEXTURES("texCUBE", "3", CUBE),

    WHOLE("EvaluateAttributeCentroid", "a:a", ANY, evaluate, .model = 50),
    WHOLE("EvaluateAttributeAtCentroid", "a:a", ANY, evaluate, .model = 50),
    WHOLE("EvaluateAttributeAtSample", "a:aU", ANY, evaluate, .model = 50),
    WHOLE("EvaluateAttributeSnapped", "a:aJ", ANY, evaluate, .model = 50),
    WHOLE("GetRenderTargetSampleCount", "V:", ANY, sample_count, .model = 41),
    WHOLE("GetRenderTargetSamplePosition", "P:I", ANY, sample_position, .model = 41),

    BARRIERS("GroupMemoryBarrier", IR_BARRIER_SHARED),
    BARRIERS("DeviceMemoryBarrier", IR_BARRIER_DEVICE_UAV),
    BARRIERS("AllMemoryBarrier", IR_BARRIER_SHARED | IR_BARRIER_DEVICE_UAV),
    ATOMIC("Add", "-:&ee|>e", ADD), ATOMIC("And", "-:&ee|>e", AND), ATOMIC("Or", "-:&ee|>e", OR),
    ATOMIC("Xor", "-:&ee|>e", XOR), ATOMIC("Min", "-:&ee|>e", IMIN), ATOMIC("Max", "-:&ee|>e", IMAX),
    ATOMIC("Exchange", "-:&ee>e", EXCHANGE), ATOMIC("CompareStore", "-:&eee", COMPARE_EXCHANGE),
    ATOMIC("CompareExchange", "-:&eee>e", COMPARE_EXCHANGE),

    WHOLE("ProcessIsolineTessFactors", "-:ss>s>s", FLOATS, isoline_factors),
    FACTORS("Tri", "-:3s>3>s>s", 0), FACTORS("Quad", "-:4s>4>2>2", 0), FACTORS("2DQuad", "-:42>4>2>2", FACTORS_PER_AXIS),
    {0},
};
/* clang-format on */
