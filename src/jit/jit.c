/* Compiles a kernel from start to finish, and runs the steps of one that has barriers. */
#include "jit/interpret.h"
#include "jit/listing.h"
#include "jit/machine.h"

#include <stdlib.h>

/* One step, from its start or from a barrier. Returns where to go on from, or NULL at the end. */
typedef const void *ResumableStep(const void *resume, const void *argument, uint32_t first_invocation, void *frame);

/* It lies in the same pages as its code, after it. */
typedef struct {
    JitRoutine routine;
    ResumableStep *step;
} Compiled;

static void run_with_barriers(const JitRoutine *routine, const void *argument, uint32_t count, void *frames) {
    ResumableStep *run_step = ((const Compiled *)routine)->step;
    for (bool starting = true, unfinished = true; unfinished; starting = false) {
        unfinished = false;
        for (uint32_t step = 0; step < divide_up(count, routine->lanes); step++) {
            char *frame = (char *)frames + step * routine->frame_size;
            const void **resume = (const void **)(void *)(frame + FRAME_RESUME);
            if (starting || *resume)
                *resume = run_step(starting ? NULL : *resume, argument, step * routine->lanes, frame);
            unfinished |= *resume != NULL;
        }
    }
}

/* Four vectors in flight hide the most latency. A very long kernel takes fewer, to spare the instruction cache
 * and the time to compile. */
static uint32_t choose_lanes(const Target *target, IrProgram kernel, uint32_t max_lanes) {
    enum { LONG_KERNEL = 5000, HUGE_KERNEL = 8000, MANY_ARRAY_WORDS = 512 };
    uint32_t least = target->width;
    uint64_t array_words = 0;
    for (const IrInst *inst = kernel.code; inst < kernel.code + kernel.count; inst++) {
        if (inst->op == IR_LOAD || inst->op == IR_STORE) least = MAX(least, (uint32_t)inst->memory.group);
        if (inst->op == IR_LANE_IN_GROUP) least = MAX(least, (uint32_t)inst->imm);
        if (inst->op == IR_ARRAY) array_words += inst->imm;
    }
    uint32_t parts = kernel.count < LONG_KERNEL ? MAX_PARTS : 2;
    if (kernel.count > HUGE_KERNEL || array_words > MANY_ARRAY_WORDS) parts = 1;
    if (max_lanes) parts = MAX_PARTS;
    while (max_lanes && parts * target->width > max_lanes) parts /= 2;
    return MAX(least, parts * target->width);
}

static JitRoutine *install(const Machine *m, MachineCode code, uint32_t lanes) {
    size_t offset = align_up(code.size, _Alignof(Compiled)), size = offset + sizeof(Compiled);
    uint8_t *pages = pages_allocate(size);
    if (!pages) return NULL;
    memcpy(pages, code.bytes, code.size);
    void *entry = pages + code.entry;
    Compiled *compiled = (Compiled *)(void *)(pages + offset);
    compiled->step = (ResumableStep *)entry;
    compiled->routine = (JitRoutine){.run = m->resumable ? run_with_barriers : (__typeof__(&run_with_barriers))entry,
                                     .lanes = lanes,
                                     .frame_size = align_up(m->frame_size, JIT_FRAME_ALIGNMENT),
                                     .pages = pages,
                                     .size = size};
    if (pages_make_executable(pages, size)) return &compiled->routine;
    pages_free(pages, size);
    return NULL;
}

JitRoutine *jit_compile(Arena *scratch, IrProgram kernel, JitOptions options) {
    kernel = ir_expand(scratch, ir_optimize(scratch, kernel));
    static const Target *const targets[ISA_COUNT] = {
        [ISA_NEON] = &neon_target, [ISA_AVX2] = &avx2_target, [ISA_AVX512] = &avx512_target};
    const Target *target = targets[options.isa];
    if (!target) return interpreter_compile(scratch, kernel);
    uint32_t lanes = choose_lanes(target, kernel, options.max_lanes);
    Machine machine;
    machine_begin(&machine, scratch, target, 2 * kernel.count * (lanes / target->width));
    lower_kernel(&machine, kernel, lanes);
    MachineCode code = allocate_registers(&machine);
    Listing listing = listing_prepare(scratch, kernel, options);
    JitRoutine *routine = install(&machine, code, lanes);
    if (routine) listing_write(&listing, routine, code);
    return routine;
}

void jit_free(JitRoutine *routine) {
    if (routine && routine->pages)
        pages_free(routine->pages, routine->size);
    else
        free(routine);
}
