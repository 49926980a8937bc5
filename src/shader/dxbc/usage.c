/* Scans IR for what it reads, writes and binds. */
#include "shader/dxbc/usage.h"

#include "shader/dxbc/instruction.h"

_Static_assert((int)IR_SV_COUNT <= (int)IR_MAX_REGISTERS, "system values are indexed like registers");

static void note_constant(BindingUsage *usage, const IrInst *code, const IrInst *inst) {
    const IrInst *index = &code[inst->args[1]];
    uint32_t row = (uint32_t)(inst->imm / 4 + (index->op == IR_CONST ? index->imm : 0));
    if (inst->args[1] && index->op != IR_CONST) usage->indexed = true;
    if (row < DXBC_MAX_ROWS) usage->rows = MAX(usage->rows, row + 1);
}

static void scan(Usage *usage, IoUsage *io, IrProgram program) {
    for (IrValue value = 1; value < program.count; value++) {
        const IrInst *inst = &program.code[value];
        uint8_t component = (uint8_t)(1 << (inst->io.component & 3));
        switch (inst->op) {
        case IR_INPUT:
        case IR_EVALUATE: io->read[inst->io.file][inst->io.index] |= component; break;
        case IR_SYSTEM: io->read[IR_FILE_SYSTEM][inst->io.index] |= component; break;
        case IR_OUTPUT: io->written[inst->io.file][inst->io.index] |= component; break;
        case IR_BINDING: usage->bindings[inst->imm].used = true; break;
        case IR_CONSTANT: note_constant(&usage->bindings[program.code[inst->args[0]].imm], program.code, inst); break;
        case IR_SHARED: usage->shared[inst->imm] = true; break;
        case IR_TABLE: usage->table = true; break;
        default: break;
        }
    }
}

/* The components of an element that either program reads or writes in a file. */
static uint8_t touched(const Usage *usage, const IrElement *element, IrFile file, bool written) {
    bool has_register = element->index != IR_NO_REGISTER;
    uint8_t mask = 0;
    for (const IoUsage *io = usage->programs; io < usage->programs + COUNT_OF(usage->programs); io++) {
        const uint8_t *masks = (written ? io->written : io->read)[has_register ? file : IR_FILE_SYSTEM];
        mask |= masks[has_register ? element->index : element->system_value];
    }
    return mask & element->mask;
}

static void mark(const Usage *usage, IrSignature signature, IrFile file, bool written, bool everything) {
    for (IrElement *element = signature.elements; element < signature.elements + signature.count; element++)
        element->used = everything ? element->mask : touched(usage, element, file, written);
}

Usage dxbc_find_usage(Arena *arena, IrShader *shader) {
    Usage usage = {.bindings = ARENA_NEW(arena, BindingUsage, shader->binding_count),
                   .shared = ARENA_NEW(arena, bool, shader->shared_count)};
    scan(&usage, &usage.programs[0], shader->program);
    scan(&usage, &usage.programs[1], shader->patch_program);
    bool is_hull = shader->stage == STAGE_HULL, passes_through = is_hull && !shader->program.count;
    mark(&usage, shader->inputs, IR_FILE_REGISTER, false, passes_through);
    mark(&usage, shader->outputs, IR_FILE_REGISTER, true, passes_through);
    mark(&usage, shader->patch_constants, IR_FILE_PATCH_CONSTANT, is_hull, false);
    for (uint32_t i = 0; is_hull && i < shader->outputs.count; i++)
        shader->outputs.elements[i].used |= touched(&usage, &shader->outputs.elements[i], IR_FILE_CONTROL_POINT, false);
    return usage;
}
