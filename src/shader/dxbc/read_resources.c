/* Reads the instructions that use views, samplers and shared memory, and checks each against the declaration. */
#include "shader/dxbc/reader.h"

/* Sets of shapes, and of register types. */
enum {
    GATHERED = 1 << IR_SHAPE_2D | 1 << IR_SHAPE_2D_ARRAY | 1 << IR_SHAPE_CUBE | 1 << IR_SHAPE_CUBE_ARRAY,
    CUBES = 1 << IR_SHAPE_CUBE | 1 << IR_SHAPE_CUBE_ARRAY,
    COMPARED = GATHERED | 1 << IR_SHAPE_1D | 1 << IR_SHAPE_1D_ARRAY,
    SAMPLED = COMPARED | 1 << IR_SHAPE_3D,
    MULTISAMPLED = 1 << IR_SHAPE_2D_MS | 1 << IR_SHAPE_2D_MS_ARRAY,
    LOADED = (SAMPLED & ~CUBES) | 1 << IR_SHAPE_BUFFER,
    RAW = 1 << IR_SHAPE_RAW,
    STRUCTURED = 1 << IR_SHAPE_STRUCTURED,
    BUFFERS = 1 << IR_SHAPE_BUFFER | RAW | STRUCTURED,
};
enum { VIEW = 1, UAV = 2, SHARED = 4 };

typedef struct {
    IrValue handle;
    IrShape shape;
    IrScalar scalar;
    uint8_t flags; /* for a read */
} Resource;

IrValue reader_binding(Reader *r, const Operand *operand, IrBindingKind kind, const IrBinding **binding) {
    const char *name = dxbc_registers[operand->type].name;
    uint32_t number = number_table_get(&r->binding_numbers[kind], operand->index[0]), constant;
    if (operand->index_count != 1 + (r->model >= 51) + (kind == IR_BIND_CONSTANTS) || operand->relative[0])
        dxbc_fail(&r->job, "a register of type %s has the wrong indices", name);
    if (!number--) dxbc_fail(&r->job, "%s%u is not declared", name, operand->index[0]);
    const IrBinding *range = &r->bindings.items[number];
    IrValue index = 0;
    if (r->model >= 51) {
        index = ir_isub(r->b, reader_index(r, operand, 1), ir_word(r->b, range->slot));
        if (!operand->relative[1] && ir_is_constant(r->b, index, &constant) && constant >= range->count)
            dxbc_fail(&r->job, "%s%u is outside its range", name, operand->index[1]);
    }
    if (binding) *binding = range;
    return ir_emit(r->b, (IrInst){.op = IR_BINDING, .args = {range->count > 1 ? index : 0}, .imm = number});
}

static _Noreturn void mismatch(Reader *r, const Instruction *instruction, const Operand *operand) {
    dxbc_fail(&r->job, "%s cannot use %s%u as it is declared", dxbc_opcodes[instruction->opcode].name,
              dxbc_registers[operand->type].name, operand->index[0]);
}

static Resource resource_of(Reader *r, const Instruction *instruction, unsigned which, unsigned types,
                            unsigned shapes) {
    const Operand *operand = &instruction->operands[which];
    unsigned type = operand->type == REG_RESOURCE ? VIEW
                    : operand->type == REG_UAV    ? UAV
                    : operand->type == REG_SHARED ? SHARED
                                                  : 0;
    if (!(type & types)) mismatch(r, instruction, operand);
    Resource resource = {.flags = type == VIEW ? 0 : IR_MUTABLE};
    if (type == SHARED) {
        uint32_t number = number_table_get(&r->shared_numbers, operand->index[0]);
        reader_expect_indices(r, operand, 1);
        if (!number--) dxbc_fail(&r->job, "g%u is not declared", operand->index[0]);
        resource.handle = ir_emit(r->b, (IrInst){.op = IR_SHARED, .imm = number});
        resource.shape = r->shared.items[number].stride ? IR_SHAPE_STRUCTURED : IR_SHAPE_RAW;
    } else {
        const IrBinding *binding;
        resource.handle = reader_binding(r, operand, type == VIEW ? IR_BIND_VIEW : IR_BIND_UAV, &binding);
        resource.shape = binding->shape;
        resource.scalar = binding->scalar;
    }
    if (!(shapes >> resource.shape & 1)) mismatch(r, instruction, operand);
    return resource;
}

/* Writes the result from the parts that the swizzle of the resource, operand `which`, names. */
static void store_parts(Reader *r, const Instruction *instruction, unsigned which, const IrValue parts[4]) {
    const uint8_t *swizzle = instruction->operands[which].swizzle;
    IrValue values[4] = {parts[swizzle[0]], parts[swizzle[1]], parts[swizzle[2]], parts[swizzle[3]]};
    reader_store(r, &instruction->operands[0], values, instruction->controls & CONTROL_SATURATE);
}

/* The parts past `count` are zero. */
static void split(Reader *r, IrValue tuple, unsigned count, IrValue parts[4]) {
    for (unsigned i = 0; i < 4; i++) parts[i] = i < count ? ir_component(r->b, tuple, i) : ir_word(r->b, 0);
}

static void store_tuple(Reader *r, const Instruction *instruction, unsigned which, IrValue tuple, unsigned count) {
    IrValue parts[4];
    split(r, tuple, count, parts);
    store_parts(r, instruction, which, parts);
}

static void copy_offsets(const Instruction *instruction, IrShape shape, IrSample *sample) {
    unsigned axes = CUBES >> shape & 1 ? 0 : MULTISAMPLED >> shape & 1 ? 2 : dxbc_shapes[shape].axes;
    memcpy(sample->offset, instruction->offset, axes);
}

static IrValue sample_options(Reader *r, const Instruction *instruction, const SampleInfo *form, IrShape shape) {
    const Operand *extra = &instruction->operands[4 + form->has_offsets];
    IrBuilder *b = r->b;
    IrValue options[4] = {0};
    if (form->compare) options[1] = reader_source(r, extra, 0, 'f');
    if (form->kind == IR_SAMPLE_BIAS || form->kind == IR_SAMPLE_LEVEL)
        options[0] = form->at_level_zero ? ir_word(b, 0) : reader_source(r, extra, 0, 'f');
    for (unsigned i = 0; i < 2; i++) {
        if (form->kind == IR_SAMPLE_GRADIENT)
            options[2 + i] = reader_vector(r, &extra[i], dxbc_shapes[shape].axes, 'f');
        if (form->has_offsets)
            options[2 + i] =
                ir_ibfe(b, ir_word(b, 6), ir_word(b, 0), reader_source(r, &instruction->operands[2], i, 'u'));
    }
    return options[0] || options[1] || options[2] ? ir_tuple(b, options, 4) : 0;
}

void reader_sample(Reader *r, const Instruction *instruction) {
    const SampleInfo *form = dxbc_sample_forms;
    while (form->opcode != instruction->opcode) form++;
    bool is_gather = form->kind == IR_SAMPLE_GATHER, is_query = form->kind == IR_SAMPLE_QUERY_LOD;
    unsigned which = 2u + form->has_offsets;
    unsigned shapes = form->has_offsets ? GATHERED & ~CUBES : is_gather ? GATHERED : form->compare ? COMPARED : SAMPLED;
    Resource view = resource_of(r, instruction, which, VIEW, shapes);
    const Operand *sampler = &instruction->operands[which + 1];
    if (sampler->type != REG_SAMPLER) mismatch(r, instruction, sampler);

    IrInst inst = {.op = IR_SAMPLE, .args = {view.handle, reader_binding(r, sampler, IR_BIND_SAMPLER, NULL)}};
    const ShapeInfo *shape = &dxbc_shapes[view.shape];
    IrValue coordinates[4];
    for (unsigned i = 0; i < shape->coordinates; i++)
        coordinates[i] =
            is_query && i >= shape->axes ? ir_word(r->b, 0) : reader_source(r, &instruction->operands[1], i, 'f');
    inst.args[2] = ir_tuple(r->b, coordinates, shape->coordinates);
    inst.args[3] = sample_options(r, instruction, form, view.shape);
    inst.sample.kind = form->kind;
    inst.sample.compare = form->compare;
    inst.sample.channel = is_gather ? sampler->swizzle[0] : 0;
    if (!form->has_offsets) copy_offsets(instruction, view.shape, &inst.sample);
    IrValue parts[4];
    split(r, ir_emit(r->b, inst), is_query ? 2 : 4, parts);
    if (form->compare && !is_gather) parts[1] = parts[2] = parts[3] = parts[0];
    store_parts(r, instruction, which, parts);
}

void reader_fetch(Reader *r, const Instruction *instruction) {
    const Operand *address = &instruction->operands[1];
    Opcode opcode = instruction->opcode;
    Resource view = resource_of(r, instruction, 2, opcode == OP_LD_UAV_TYPED ? UAV : VIEW,
                                opcode == OP_LD_MS ? MULTISAMPLED : LOADED);
    IrInst inst = {.op = IR_FETCH, .flags = view.flags, .args = {view.handle}};
    inst.args[1] = reader_vector(r, address, dxbc_shapes[view.shape].coordinates, 'u');
    if (opcode == OP_LD_MS) inst.args[2] = reader_source(r, &instruction->operands[3], 0, 'u');
    if (opcode == OP_LD && view.shape != IR_SHAPE_BUFFER) inst.args[2] = reader_source(r, address, 3, 'u');
    if (opcode != OP_LD_UAV_TYPED) copy_offsets(instruction, view.shape, &inst.sample);
    store_tuple(r, instruction, 2, ir_emit(r->b, inst), 4);
}

static void read_texture_size(Reader *r, const Instruction *instruction) {
    Resource view = resource_of(r, instruction, 2, VIEW | UAV, SAMPLED | MULTISAMPLED);
    IrValue mip = reader_source(r, &instruction->operands[1], 0, 'u'), parts[4];
    split(r, ir_emit(r->b, (IrInst){.op = IR_SIZE, .args = {view.handle, mip}}), 4, parts);
    unsigned result = instruction->controls & 3;
    unsigned axes = (CUBES | MULTISAMPLED) >> view.shape & 1 ? 2 : dxbc_shapes[view.shape].axes;
    for (unsigned i = 0; i < 4 && result != RESINFO_UINT; i++) {
        parts[i] = ir_utof(r->b, parts[i]);
        if (result == RESINFO_RECIPROCAL && i < axes) parts[i] = ir_rcp(r->b, parts[i]);
    }
    store_parts(r, instruction, 2, parts);
}

/* 0 for the rasterizer. */
static IrValue multisampled_view(Reader *r, const Instruction *instruction) {
    if (instruction->operands[1].type == REG_RASTERIZER && r->shader->stage == STAGE_PIXEL) return 0;
    return resource_of(r, instruction, 1, VIEW, MULTISAMPLED).handle;
}

void reader_query(Reader *r, const Instruction *instruction) {
    IrBuilder *b = r->b;
    if (instruction->opcode == OP_RESINFO) {
        read_texture_size(r, instruction);
    } else if (instruction->opcode == OP_BUFINFO) {
        IrValue handle = resource_of(r, instruction, 1, VIEW | UAV, BUFFERS).handle;
        IrValue size = ir_component(b, ir_emit(b, (IrInst){.op = IR_SIZE, .args = {handle}}), 0);
        store_parts(r, instruction, 1, (IrValue[]){size, size, size, size});
    } else if (instruction->opcode == OP_SAMPLE_INFO) {
        IrValue count = ir_emit(b, (IrInst){.op = IR_SAMPLE_COUNT, .args = {multisampled_view(r, instruction)}});
        if (!(instruction->controls & SAMPLE_INFO_UINT)) count = ir_utof(b, count);
        store_tuple(r, instruction, 1, ir_tuple(b, &count, 1), 1);
    } else {
        IrInst inst = {.op = IR_SAMPLE_POSITION, .args = {multisampled_view(r, instruction)}};
        inst.args[1] = reader_source(r, &instruction->operands[2], 0, 'u');
        store_tuple(r, instruction, 1, ir_emit(b, inst), 2);
    }
}

/* A READ or a WRITE, with the address that follows the first operand. */
static IrInst addressed(Reader *r, const Instruction *instruction, IrOp op, Resource memory) {
    bool is_structured = memory.shape == IR_SHAPE_STRUCTURED;
    IrInst inst = {.op = (uint8_t)op, .args = {memory.handle}};
    if (is_structured) inst.args[1] = reader_source(r, &instruction->operands[1], 0, 'u');
    inst.args[2] = reader_source(r, &instruction->operands[1 + is_structured], 0, 'u');
    return inst;
}

void reader_read(Reader *r, const Instruction *instruction) {
    unsigned which = instruction->operand_count - 1, words = 1;
    Resource memory =
        resource_of(r, instruction, which, VIEW | UAV | SHARED, instruction->opcode == OP_LD_RAW ? RAW : STRUCTURED);
    for (uint32_t lanes = reader_mask(&instruction->operands[0]); lanes;) {
        unsigned word = instruction->operands[which].swizzle[take_bit(&lanes)];
        words = MAX(words, word + 1);
    }
    IrInst inst = addressed(r, instruction, IR_READ, memory);
    inst.flags = memory.flags;
    inst.imm = words;
    store_tuple(r, instruction, which, ir_emit(r->b, inst), words);
}

void reader_write(Reader *r, const Instruction *instruction) {
    const Operand *value = &instruction->operands[instruction->operand_count - 1];
    if (instruction->opcode == OP_STORE_UAV_TYPED) {
        Resource view = resource_of(r, instruction, 0, UAV, LOADED);
        IrValue address = reader_vector(r, &instruction->operands[1], dxbc_shapes[view.shape].coordinates, 'u');
        IrValue texel = reader_vector(r, value, 4, view.scalar >= IR_SCALAR_FLOAT ? 'f' : 'u');
        ir_emit(r->b, (IrInst){.op = IR_WRITE_TYPED, .args = {view.handle, address, texel}});
        return;
    }
    Resource memory =
        resource_of(r, instruction, 0, UAV | SHARED, instruction->opcode == OP_STORE_RAW ? RAW : STRUCTURED);
    uint32_t mask = instruction->operands[0].mask;
    if (!mask || mask & (mask + 1))
        dxbc_fail(&r->job, "%s has a bad write mask", dxbc_opcodes[instruction->opcode].name);
    IrInst inst = addressed(r, instruction, IR_WRITE, memory);
    inst.imm = (unsigned)__builtin_popcount(mask);
    inst.args[3] = reader_vector(r, value, (unsigned)inst.imm, 'u');
    ir_emit(r->b, inst);
}

static void store_scalar(Reader *r, const Operand *result, IrValue value) {
    reader_store(r, result, (IrValue[]){value, value, value, value}, false);
}

void reader_atomic(Reader *r, const Instruction *instruction) {
    const OpcodeInfo *info = &dxbc_opcodes[instruction->opcode];
    unsigned which = info->operands[0] == 'd';
    const Operand *operands = &instruction->operands[which];
    Resource memory = resource_of(r, instruction, which, UAV | SHARED, LOADED | BUFFERS);
    if (memory.scalar >= IR_SCALAR_FLOAT) mismatch(r, instruction, operands);
    bool compares = info->ir[0] == IR_ATOMIC_COMPARE_EXCHANGE;
    IrInst inst = {.op = IR_ATOMIC, .args = {memory.handle}, .imm = info->ir[0]};
    inst.args[1] = reader_vector(r, &operands[1], dxbc_shapes[memory.shape].coordinates, 'u');
    inst.args[2] = reader_source(r, &operands[2 + compares], 0, 'u');
    if (compares) inst.args[3] = reader_source(r, &operands[2], 0, 'u');
    IrValue old = ir_emit(r->b, inst);
    if (which) store_scalar(r, &instruction->operands[0], old);
}

void reader_counter(Reader *r, const Instruction *instruction) {
    resource_of(r, instruction, 1, UAV, STRUCTURED);
    IrValue counter = reader_binding(r, &instruction->operands[1], IR_BIND_COUNTER, NULL);
    IrInst inst = {.op = IR_COUNTER, .args = {counter}, .imm = instruction->opcode == OP_IMM_ATOMIC_CONSUME};
    store_scalar(r, &instruction->operands[0], ir_emit(r->b, inst));
}
