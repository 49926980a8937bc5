/* Prepares a kernel for the interpreter. Values share cells once they are dead, which keeps the frame in cache. */
#include "jit/interpret.h"
#include "jit/interpret_code.h"
#include "shader/ir/evaluate.h"

#include <stdlib.h>

typedef struct {
    uint32_t cells[MOST_RESULTS];
    uint32_t last_use; /* the last instruction during which its cells must be kept */
    IrValue next_to_die;
} Value;

typedef struct {
    Arena *arena;
    IrProgram kernel;
    Value *values;
    IrValue *dying; /* by instruction: a list of the values whose last use it is */
    ARRAY(uint32_t) free_cells;
    uint32_t cell_count;
    Interpreter *out;
    uint32_t depth, loops[IR_MAX_NESTING + 1];                         /* by depth: the innermost loop's depth */
    uint32_t starts[IR_MAX_NESTING + 1], skipping[IR_MAX_NESTING + 1]; /* the latter lists operations by `skip` */
} Preparation;

static bool is_invariant(IrOp op) { return op == IR_CONST || op == IR_ARGUMENT || op == IR_LANE_IN_GROUP; }

/* A value that was made outside a loop is needed until that loop ends. Walking backwards, `ends` holds the ends of the
 * loops that are open, by the start of each. */
static void find_last_uses(Preparation *p) {
    const IrInst *code = p->kernel.code;
    uint32_t count = p->kernel.count, open = 0, starts[IR_MAX_NESTING], ends[IR_MAX_NESTING];
    uint32_t *start_of = ARENA_NEW(p->arena, uint32_t, count);
    for (IrValue i = 1; i < count; i++) {
        if (code[i].op == IR_LOOP) starts[open++] = i;
        if (code[i].op == IR_END_LOOP) start_of[i] = starts[--open];
    }
    for (IrValue i = count - 1; i; i--) {
        if (code[i].op == IR_END_LOOP) {
            starts[open] = start_of[i];
            ends[open++] = i;
        }
        open -= code[i].op == IR_LOOP;
        uint32_t use = p->values[i].last_use = MAX(p->values[i].last_use, i);
        if (code[i].op != IR_TUPLE && code[i].op != IR_COMPONENT) use = i; /* those two only rename cells */
        for (unsigned k = 0; k < COUNT_OF(code[i].args); k++) {
            IrValue operand = code[i].args[k];
            uint32_t until = use;
            for (unsigned loop = open; operand && loop && starts[loop - 1] > operand; loop--)
                until = MAX(until, ends[loop - 1]);
            p->values[operand].last_use = MAX(p->values[operand].last_use, until);
        }
    }
}

static unsigned result_cells(const IrInst *inst) {
    if (inst->type != IR_TYPE_TUPLE) return inst->type != IR_TYPE_VOID;
    return inst->op == IR_LOAD ? divide_up(inst->memory.size, 4) : 2;
}

static void link_control(Preparation *p, Operation *operation) {
    Operation *operations = p->out->operations;
    uint32_t here = (uint32_t)(operation - operations);
    IrOp op = operation->op;
    if (op == IR_IF || op == IR_LOOP) {
        p->depth++;
        p->loops[p->depth] = op == IR_LOOP ? p->depth : p->loops[p->depth - 1];
        p->starts[p->depth] = here;
    }
    operation->depth = (uint8_t)((op == IR_BREAK || op == IR_CONTINUE ? p->loops[p->depth] : p->depth) - 1);
    if (op == IR_ELSE || op == IR_END_IF || op == IR_END_LOOP) {
        for (uint32_t *list = &p->skipping[p->depth]; *list;) {
            Operation *earlier = &operations[*list - 1];
            *list = earlier->skip;
            earlier->skip = here;
        }
        operation->back = p->starts[p->depth] + 1;
        p->depth -= op != IR_ELSE;
    }
    operation->skip = p->skipping[p->depth];
    p->skipping[p->depth] = here + 1;
}

static void add_operation(Preparation *p, IrValue value) {
    const IrInst *inst = &p->kernel.code[value];
    Operation *operation = &p->out->operations[p->out->count++];
    *operation = (Operation){
        .op = inst->op, .is_pointer = inst->type == IR_TYPE_POINTER, .unconditional = !inst->args[3], .imm = inst->imm};
    operation->is_arithmetic =
        inst->op >= IR_FNEG && inst->op != IR_ANY && !operation->is_pointer && !ir_is_double_op(inst->op);
    uint32_t *operand = operation->operands;
    for (unsigned i = 0; ir_ops[inst->op].operands[i]; i++) {
        unsigned cells = ir_ops[inst->op].operands[i] != 't' ? 1 : ir_is_double_op(inst->op) ? 2 : MOST_RESULTS;
        for (unsigned k = 0; k < cells; k++) *operand++ = p->values[inst->args[i]].cells[k];
    }
    for (unsigned i = 0; i < result_cells(inst); i++)
        operation->results[i] = p->values[value].cells[i] =
            p->free_cells.count ? p->free_cells.items[--p->free_cells.count] : p->cell_count++;
    if (inst->op == IR_ARRAY_GET || inst->op == IR_ARRAY_SET) operation->imm = p->kernel.code[inst->args[0]].imm;
    if (inst->op >= IR_IF && inst->op <= IR_END_LOOP) link_control(p, operation);
    if (inst->op == IR_BARRIER && inst->imm & IR_BARRIER_THREADS) p->out->has_barrier = true;
}

static void place_in_body(Preparation *p, IrValue value) {
    const IrInst *inst = &p->kernel.code[value];
    Value *placed = &p->values[value];
    if (inst->op == IR_TUPLE) {
        for (unsigned i = 0; i < MOST_RESULTS; i++) placed->cells[i] = p->values[inst->args[i]].cells[0];
    } else if (inst->op == IR_COMPONENT) {
        placed->cells[0] = p->values[inst->args[0]].cells[inst->imm];
    } else if (inst->op != IR_NOP && inst->type != IR_TYPE_HANDLE && !is_invariant(inst->op)) {
        add_operation(p, value);
        placed->next_to_die = p->dying[placed->last_use];
        p->dying[placed->last_use] = value;
    }
    /* Only now, so that no result shares a cell with an operand. */
    for (IrValue dead = p->dying[value]; dead; dead = p->values[dead].next_to_die)
        for (unsigned i = 0; i < result_cells(&p->kernel.code[dead]); i++)
            ARRAY_PUSH(p->arena, p->free_cells, p->values[dead].cells[i]);
}

JitRoutine *interpreter_compile(Arena *scratch, IrProgram kernel) {
    Preparation p = {.arena = scratch,
                     .kernel = kernel,
                     .values = ARENA_NEW(scratch, Value, kernel.count),
                     .dying = ARENA_NEW(scratch, IrValue, kernel.count),
                     .cell_count = 1,
                     .out = arena_zeroed(scratch, 1, sizeof(Interpreter) + kernel.count * sizeof(Operation))};
    find_last_uses(&p);
    for (IrValue value = 1; value < kernel.count; value++) {
        const IrInst *inst = &kernel.code[value];
        if (inst->type != IR_TYPE_HANDLE) continue;
        p.values[value].cells[0] = p.cell_count;
        p.cell_count += inst->op == IR_ARRAY ? (uint32_t)inst->imm : 1;
    }
    p.out->zeroed_cells = p.cell_count;
    for (IrValue value = 1; value < kernel.count; value++)
        if (is_invariant(kernel.code[value].op)) add_operation(&p, value);
    p.out->body = p.out->count;
    for (IrValue value = 1; value < kernel.count; value++) place_in_body(&p, value);

    p.out->routine = (JitRoutine){
        .run = interpreter_run, .lanes = INTERPRETER_LANES, .frame_size = sizeof(Frame) + p.cell_count * sizeof(Cell)};
    size_t size = sizeof(Interpreter) + p.out->count * sizeof(Operation);
    void *routine = malloc(size);
    return routine ? memcpy(routine, p.out, size) : NULL;
}
