/* What the IR's tests share. */
#include "ir/run.h"

#include "jit/interpret.h"

#include <stdlib.h>

Arena arena;

int free_arena(void **state) {
    (void)state;
    arena_free(&arena);
    return 0;
}

static IrMemory row_word(size_t offset, unsigned which) {
    return (IrMemory){(uint32_t)offset + 4 * which, sizeof(Row), 4, IR_ADDRESS_ITEM, 1};
}

IrValue row_input(IrBuilder *b, unsigned which) {
    return ir_component(b, ir_load(b, ir_argument(b), 0, row_word(offsetof(Row, in), which), 0), 0);
}

void row_output(IrBuilder *b, unsigned which, IrValue value) {
    if (ir_inst(b, value)->type == IR_TYPE_BOOL) value = ir_select(b, value, ir_word(b, 1), ir_word(b, 0));
    ir_store(b, ir_argument(b), 0, ir_tuple(b, &value, 1), 0, row_word(offsetof(Row, out), which), 0);
}

void assert_valid(IrProgram program) {
    const char *problem = ir_validate(&arena, program);
    if (problem) fail_msg("%s in\n%s", problem, ir_print(&arena, program));
}

void run_rows(IrProgram kernel, Row *rows, uint32_t count) {
    assert_valid(kernel);
    JitRoutine *routine = interpreter_compile(&arena, kernel);
    assert_non_null(routine);
    size_t size = routine->frame_size * (count_op(kernel, IR_BARRIER) ? count / routine->lanes : 1);
    void *frame = pages_allocate(size);
    assert_non_null(frame);
    uint64_t mode = float_mode_enter();
    routine->run(routine, rows, count, frame);
    float_mode_restore(mode);
    pages_free(frame, size);
    free(routine);
}

unsigned count_op(IrProgram program, IrOp op) {
    unsigned count = 0;
    for (IrValue value = 1; value < program.count; value++) count += program.code[value].op == op;
    return count;
}

uint32_t next_random(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*state ^ *state >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}
