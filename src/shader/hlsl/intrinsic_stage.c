/* Intrinsics that belong to one stage: barriers and atomics, attribute evaluation, and tessellation factors. */
#include "shader/hlsl/intrinsics.h"

void intrinsic_unsupported(Lowering *l, Call *call) {
    hlsl_report(l->c, call->location, ERROR_STAGE_LACKS, call->builtin->name, l->c->request->profile);
    call->result = value_zero(l, call->result.type);
}

void intrinsic_ignored(Lowering *l, Call *call) {
    hlsl_report(l->c, call->location, WARNING_IGNORED, call->builtin->name);
}

void intrinsic_barrier(Lowering *l, Call *call) {
    /* Before Shader Model 5 only a compute shader has UAVs to order. */
    bool is_idle = l->c->model < 50 && l->c->stage != STAGE_COMPUTE && call->builtin->detail == IR_BARRIER_DEVICE_UAV;
    if (!is_idle) ir_emit(l->b, (IrInst){.op = IR_BARRIER, .imm = call->builtin->detail});
}

/* The arguments are the destination, perhaps a comparand, the value, and perhaps where the old value goes. */
void intrinsic_emit_atomic(Lowering *l, Call *call, IrValue handle, IrValue address, Form form) {
    unsigned kind = call->builtin->detail, value = kind == IR_ATOMIC_COMPARE_EXCHANGE ? 2 : 1;
    if (form == FORM_UINT && (kind == IR_ATOMIC_IMIN || kind == IR_ATOMIC_IMAX))
        kind += IR_ATOMIC_UMIN - IR_ATOMIC_IMIN;
    IrValue comparand = value == 2 ? call->arguments[1].parts[0] : 0;
    IrValue old = ir_emit(
        l->b,
        (IrInst){.op = IR_ATOMIC, .args = {handle, address, call->arguments[value].parts[0], comparand}, .imm = kind});
    if (call->count > value + 1) call->arguments[value + 1].parts[0] = old;
}

void intrinsic_atomic(Lowering *l, Call *call) {
    const Place *place = &call->reference;
    Form form = type_form(place->type);
    bool is_whole = place->kind == PLACE_MEMORY || (place->kind == PLACE_TEXEL && place->stride == 1);
    bool is_word =
        form == FORM_INT || form == FORM_UINT || (form == FORM_FLOAT && call->builtin->detail == IR_ATOMIC_EXCHANGE);
    if (is_whole && is_word)
        intrinsic_emit_atomic(l, call, place_handle(l, place), place_address(l, place), form);
    else if (place->kind != PLACE_NOWHERE && !(place->kind == PLACE_CHOICE && lower_require_unrolling(l)))
        hlsl_report(l->c, call->location, ERROR_ATOMIC_TARGET);
}

void intrinsic_evaluate(Lowering *l, Call *call) {
    for (uint32_t i = 0; i < type_count(call->result.type); i++) {
        IrValue part = call->result.parts[i] = call->arguments[0].parts[i];
        IrInst inst = *ir_inst(l->b, part);
        if (inst.op != IR_INPUT) {
            if (!lower_require_unrolling(l)) hlsl_report(l->c, call->location, ERROR_NOT_AN_INPUT, call->builtin->name);
            continue;
        }
        inst = (IrInst){.op = IR_EVALUATE, .io = inst.io};
        for (uint32_t k = 0; call->count > 1 && k < type_count(call->arguments[1].type); k++)
            inst.args[k] = call->arguments[1].parts[k];
        call->result.parts[i] = ir_emit(l->b, inst);
    }
}

static IrValue clamp_factor(Lowering *l, IrValue factor, IrSpacing spacing) {
    IrValue low = ir_float(l->b, spacing == IR_SPACING_FRACTIONAL_EVEN ? 2 : 1),
            high = ir_float(l->b, spacing == IR_SPACING_FRACTIONAL_ODD ? 63 : 64);
    return intrinsic_clamp(l, FORM_FLOAT, (IrValue[]){factor, low, high});
}

static IrValue round_factor(Lowering *l, IrValue factor, IrSpacing spacing) {
    enum { MANTISSA = 0x7fffff };
    IrBuilder *b = l->b;
    factor = clamp_factor(l, factor, spacing);
    if (spacing == IR_SPACING_POW2)
        return ir_iand(b, ir_iadd(b, factor, ir_word(b, MANTISSA)), ir_word(b, ~(uint32_t)MANTISSA));
    return spacing == IR_SPACING_INTEGER ? ir_ceil(b, factor) : factor;
}

void intrinsic_isoline_factors(Lowering *l, Call *call) {
    call->arguments[2].parts[0] = round_factor(l, call->arguments[0].parts[0], l->m->shader.spacing);
    call->arguments[3].parts[0] = round_factor(l, call->arguments[1].parts[0], IR_SPACING_INTEGER);
}

static IrValue reduce_factors(Lowering *l, unsigned reduction, const IrValue *edges, uint32_t count, uint32_t step) {
    static const uint8_t ops[] = {
        [FACTORS_AVERAGE] = IR_FADD, [FACTORS_MAXIMUM] = IR_FMAX, [FACTORS_MINIMUM] = IR_FMIN};
    IrValue result = edges[0];
    for (uint32_t i = 1; i < count; i++)
        result = ir_emit(l->b, (IrInst){.op = ops[reduction], .args = {result, edges[i * step]}});
    return reduction == FACTORS_AVERAGE ? ir_fdiv(l->b, result, ir_float(l->b, (float)count)) : result;
}

/* The arguments are the raw edges and the inside's scale, then the rounded edges, and the inside rounded and not. */
void intrinsic_patch_factors(Lowering *l, Call *call) {
    IrBuilder *b = l->b;
    const Value *arguments = call->arguments;
    IrSpacing spacing = l->m->shader.spacing;
    bool per_axis = call->builtin->detail & FACTORS_PER_AXIS;
    uint32_t count = type_count(arguments[0].type), reduced = per_axis ? 2 : count, step = per_axis ? 2 : 1;
    IrValue edges[4] = {0};
    for (uint32_t i = 0; i < count; i++) {
        edges[i] = clamp_factor(l, arguments[0].parts[i], spacing);
        arguments[2].parts[i] = ir_select(b, ir_flt(b, ir_float(b, 0), arguments[0].parts[i]),
                                          round_factor(l, edges[i], spacing), arguments[0].parts[i]);
    }
    for (uint32_t i = 0; i < type_count(arguments[3].type); i++) {
        /* The edges that run along u are the second and the fourth. */
        const IrValue *first = per_axis ? edges + 1 - i : edges;
        IrValue inside = reduce_factors(l, call->builtin->detail % FACTORS_PER_AXIS, first, reduced, step);
        inside = ir_fmul(b, inside, ir_fsat(b, arguments[1].parts[per_axis ? i : 0]));
        /* Odd spacing has no inner ring below 3, so an inside that small follows the longest edge up to it. */
        if (spacing == IR_SPACING_FRACTIONAL_ODD)
            inside = ir_fmax(b, inside,
                             ir_fmin(b, reduce_factors(l, FACTORS_MAXIMUM, first, reduced, step), ir_float(b, 3)));
        arguments[4].parts[i] = clamp_factor(l, inside, spacing);
        arguments[3].parts[i] = round_factor(l, inside, spacing);
    }
}
