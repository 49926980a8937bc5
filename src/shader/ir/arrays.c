/* Turns an array whose every index is a constant into a variable for each element that is used. */
#include "shader/ir/passes.h"

enum { LARGEST_SPLIT = 4 * 4096 }; /* words: all of a shader's temporary registers */

typedef struct {
    IrValue *elements;
    bool indexed;
} Array;

bool ir_split_arrays(Arena *arena, IrOutline outline, IrProgram *result) {
    IrProgram program = outline.program;
    Array *arrays = NULL;
    unsigned splittable = 0;
    for (IrValue value = 1; value < program.count; value++) {
        const IrInst *inst = &program.code[value];
        if (inst->op == IR_ARRAY) {
            if (!arrays) arrays = ARENA_NEW(arena, Array, program.count);
            arrays[value].indexed = inst->imm > LARGEST_SPLIT;
            splittable += !arrays[value].indexed;
        } else if (arrays && (inst->op == IR_ARRAY_GET || inst->op == IR_ARRAY_SET) &&
                   program.code[inst->args[1]].op != IR_CONST) {
            splittable -= !arrays[inst->args[0]].indexed;
            arrays[inst->args[0]].indexed = true;
        }
    }
    if (!splittable) return false;

    IrCopy copy = ir_copy_begin(arena, program, 16);
    for (IrValue value = 1; value < program.count; value++) {
        const IrInst *inst = &program.code[value];
        Array *array = &arrays[inst->args[0]];
        if ((inst->op != IR_ARRAY_GET && inst->op != IR_ARRAY_SET) || array->indexed) {
            ir_copy(&copy, value);
            continue;
        }
        /* The builder has dropped the accesses that are out of bounds. */
        if (!array->elements) array->elements = ARENA_NEW(arena, IrValue, program.code[inst->args[0]].imm);
        IrValue *element = &array->elements[program.code[inst->args[1]].imm];
        if (!*element) *element = ir_variable(copy.b, IR_TYPE_WORD);
        ir_replace(&copy, value,
                   ir_binary(copy.b, inst->op == IR_ARRAY_GET ? IR_GET : IR_SET, *element, copy.values[inst->args[2]]));
    }
    *result = ir_finish(copy.b);
    return true;
}
