/* Loads, stores, sizes and atomics, in bounds and out of them; and the threads and groups of compute shaders. */
#include "rig.h"

/* One instruction on the first binding. Its operands are inputs, or tuples of four; 0 is none. */
typedef struct {
    IrInst inst;
    uint8_t operands[3];
} Access;
enum { WORD = 0x10, TUPLE = 0x20 };

static IrValue four_words(IrBuilder *b, IrValue x, IrValue y, IrValue z, IrValue w) {
    return ir_tuple(b, (IrValue[]){x, y, z, w}, 4);
}

static IrValue write_access(IrBuilder *b, const IrValue *handles, const IrValue *inputs, const void *context) {
    const Access *access = context;
    IrInst inst = access->inst;
    inst.args[0] = handles[0];
    for (unsigned i = 0; i < 3; i++) {
        const IrValue *first = &inputs[access->operands[i] % 16];
        if (access->operands[i]) inst.args[1 + i] = access->operands[i] & TUPLE ? ir_tuple(b, first, 4) : *first;
    }
    IrValue value = ir_emit(b, inst), zero = ir_word(b, 0);
    if (ir_ops[inst.op].result == 't') return value;
    return four_words(b, ir_ops[inst.op].result == 'w' ? value : zero, zero, zero, zero);
}

static const RigOutput *run(Rig *rig, IrBinding binding, DeviceDescriptor descriptor, Access access,
                            const RigInput *inputs, uint32_t count) {
    RigShader shader = {write_access, &access, {binding}, {descriptor}, {1, 1, 1}, .groups = {count, 1, 1}};
    return rig_run(rig, shader, inputs, count);
}

static const RigOutput *run_on(Rig *rig, const DeviceView *view, Access access, const RigInput *inputs,
                               uint32_t count) {
    IrBinding binding = {.kind = view->desc.usage == USAGE_UAV ? IR_BIND_UAV : IR_BIND_VIEW,
                         .shape = (uint8_t)view->desc.shape};
    return run(rig, binding, view->descriptor, access, inputs, count);
}

static const uint32_t COUNTING[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

/* The first `size` bytes of a longer buffer. */
static DeviceDescriptor part_of(const DeviceBuffer *buffer, uint32_t size, Format format) {
    return (DeviceDescriptor){buffer->address, size, format};
}

static void constants_past_the_buffer_are_zero(void **state) {
    DeviceDescriptor two_rows = part_of(rig_buffer(*state, COUNTING, sizeof COUNTING), 32, 0);
    IrBinding binding = {.kind = IR_BIND_CONSTANTS, .size = 48};
    const RigInput rows[] = {{.u = {0}}, {.u = {-1u}}, {.u = {1}}, {.u = {1u << 28}}};
    const RigOutput *outputs = run(*state, binding, two_rows, (Access){{IR_CONSTANT, .imm = 6}, {WORD}}, rows, 4);
    for (unsigned i = 0; i < 4; i++) assert_words(outputs[i], (uint32_t[]){7, 3, 0, 0}[i]);
    assert_words(*run(*state, binding, two_rows, (Access){.inst = {IR_CONSTANT, .imm = 7}}, NULL, 1), 8);
    assert_words(*run(*state, binding, two_rows, (Access){.inst = {IR_CONSTANT, .imm = 8}}, NULL, 1), 0);
}

static void raw_buffers_are_bounded_word_by_word(void **state) {
    DeviceBuffer *buffer = rig_buffer(*state, COUNTING, sizeof COUNTING);
    IrBinding binding = {.kind = IR_BIND_UAV, .shape = IR_SHAPE_RAW};
    const RigInput inputs[] = {{.u = {0, 20, 21, 22, 23}}, {.u = {24, 30, 31, 32, 33}}, {.u = {-4u, 40, 41, 42, 43}}};
    const RigOutput *outputs =
        run(*state, binding, part_of(buffer, 32, 0), (Access){{IR_READ, .imm = 4}, {0, WORD}}, inputs, 3);
    assert_words(outputs[0], 1, 2, 3, 4);
    assert_words(outputs[1], 7, 8, 0, 0);
    assert_words(outputs[2], 0);
    run(*state, binding, part_of(buffer, 32, 0), (Access){{IR_WRITE, .imm = 3}, {0, WORD, TUPLE + 1}}, inputs, 3);
    assert_memory_equal(buffer->mapped, ((uint32_t[]){20, 21, 22, 4, 5, 6, 30, 31, 9, 10}), 40);
}

static void structures_are_bounded_as_wholes(void **state) {
    DeviceBuffer *buffer = rig_buffer(*state, COUNTING, sizeof COUNTING);
    IrBinding binding = {.kind = IR_BIND_UAV, .shape = IR_SHAPE_STRUCTURED, .size = 16};
    const RigInput inputs[] = {{.u = {1, 0, 20, 21, 22, 23}}, {.u = {2, 0, 30}}, {.u = {1u << 28, 0, 40}}};
    const RigOutput *outputs =
        run(*state, binding, part_of(buffer, 32, 0), (Access){{IR_READ, .imm = 4}, {WORD, WORD + 1}}, inputs, 3);
    assert_words(outputs[0], 5, 6, 7, 8);
    assert_words(outputs[1], 0);
    assert_words(outputs[2], 0);
    run(*state, binding, part_of(buffer, 32, 0), (Access){{IR_WRITE, .imm = 2}, {WORD, WORD + 1, TUPLE + 2}}, inputs,
        3);
    assert_memory_equal(buffer->mapped, ((uint32_t[]){1, 2, 3, 4, 20, 21, 7, 8, 9}), 36);
    assert_words(*run(*state, binding, part_of(buffer, 32, 0), (Access){.inst = {.op = IR_SIZE}}, NULL, 1), 2, 2, 2, 2);
}

static void typed_buffers_convert(void **state) {
    DeviceBuffer *buffer = rig_buffer(*state, (uint8_t[]){1, 2, 3, 0xfc, 5, 6}, 6);
    IrBinding binding = {.kind = IR_BIND_UAV, .shape = IR_SHAPE_BUFFER};
    DeviceDescriptor two = part_of(buffer, 4, FORMAT_R8G8_SINT);
    const RigInput inputs[] = {{.u = {1, 300, 9}}, {.u = {2, 7, 7}}};
    const RigOutput *outputs = run(*state, binding, two, (Access){{.op = IR_FETCH}, {TUPLE}}, inputs, 2);
    assert_words(outputs[0], 3, -4u, 0, 1);
    assert_words(outputs[1], 0, 0, 0, 1);
    run(*state, binding, two, (Access){{.op = IR_WRITE_TYPED}, {TUPLE, TUPLE + 1}}, inputs, 2);
    assert_memory_equal(buffer->mapped, ((uint8_t[]){1, 2, 127, 9, 5, 6}), 6);
}

static void textures_are_fetched_and_measured_through_their_view(void **state) {
    uint8_t texels[3 * (32 + 8 + 2)];
    for (size_t i = 0; i < sizeof texels; i++) texels[i] = (uint8_t)i;
    DeviceTexture *texture = rig_texture(
        *state, (DeviceTextureDesc){FORMAT_R8_UINT, .levels = 3, .width = 8, .height = 4, .layers = 3}, texels);
    DeviceView *view =
        rig_view(*state, (DeviceViewDesc){texture, .shape = IR_SHAPE_2D_ARRAY, .first_level = 1, .first_layer = 1});
    const RigInput inputs[] = {{.u = {4, 1, 0, 0}}, {.u = {2, 0, 1, 1}}, {.u = {1, 0, 0, 2}},
                               {.u = {0, 0, 0, 0}}, {.u = {1, 1, 0, 1}}, {.u = {1, 0, 2, 0}}};
    const RigOutput *outputs =
        run_on(*state, view, (Access){{IR_FETCH, .sample.offset = {-1}}, {TUPLE, WORD + 3}}, inputs, 6);
    for (unsigned i = 0; i < 6; i++) assert_words(outputs[i], (uint32_t[6]){42 + 32 + 7, 84 + 40 + 1}[i], 0, 0, 1);
    outputs = run_on(*state, view, (Access){{.op = IR_SIZE}, {WORD + 3}}, inputs, 3);
    assert_words(outputs[0], 4, 2, 2, 2);
    assert_words(outputs[1], 2, 1, 2, 2);
    assert_words(outputs[2], 0, 0, 0, 2);
}

static void a_volume_is_written_through_a_range_of_slices(void **state) {
    DeviceTexture *texture =
        rig_texture(*state, (DeviceTextureDesc){FORMAT_R16_FLOAT, 3, .width = 2, .depth = 3, .usage = USAGE_UAV}, NULL);
    DeviceView *view =
        rig_view(*state, (DeviceViewDesc){texture, USAGE_UAV, .shape = IR_SHAPE_3D, .first_layer = 1, .layers = 1});
    const RigInput inputs[] = {
        {.u = {1, 0, 0, float_to_bits(2)}}, {.u = {0, 0, 1, float_to_bits(3)}}, {.u = {2, 0, 0, float_to_bits(4)}}};
    run_on(*state, view, (Access){{.op = IR_WRITE_TYPED}, {TUPLE, TUPLE + 3}}, inputs, 3);
    assert_memory_equal(rig_download(*state, texture, 0, 0), ((uint16_t[6]){[3] = 0x4000}), 12);
}

static void multisampled_views_give_their_count_and_positions(void **state) {
    DeviceTexture *texture = rig_texture(*state, (DeviceTextureDesc){FORMAT_R8_UNORM, .samples = 4, .width = 2}, NULL);
    DeviceView *view = rig_view(*state, (DeviceViewDesc){texture, .shape = IR_SHAPE_2D_MS});
    assert_words(*run_on(*state, view, (Access){.inst = {.op = IR_SAMPLE_COUNT}}, NULL, 1), 4);
    const RigOutput *outputs =
        run_on(*state, view, (Access){{.op = IR_SAMPLE_POSITION}, {WORD}}, (RigInput[]){{.u = {1}}, {.u = {4}}}, 2);
    assert_color(outputs[0], 0, 6 / 16.0, -2 / 16.0);
    assert_words(outputs[1], 0);
}

static void assert_each_once(const RigOutput *outputs, uint32_t count, uint32_t first) {
    bool seen[4096] = {0};
    for (uint32_t i = 0; i < count; i++) {
        assert_in_range(outputs[i].u[0], first, first + count - 1);
        assert_false(seen[outputs[i].u[0]]);
        seen[outputs[i].u[0]] = true;
    }
}

static void atomics_and_counters_lose_nothing(void **state) {
    Rig *rig = *state;
    enum { COUNT = 3001 };
    DeviceBuffer *buffer = rig_buffer(rig, NULL, 8);
    RigInput *inputs = ARENA_NEW(&rig->arena, RigInput, COUNT + 1);
    for (uint32_t i = 0; i <= COUNT; i++) inputs[i] = (RigInput){.u = {i < COUNT ? 0 : 4, 0, 1}};
    assert_each_once(run(rig, (IrBinding){.kind = IR_BIND_UAV, .shape = IR_SHAPE_RAW}, part_of(buffer, 4, 0),
                         (Access){{IR_ATOMIC, .imm = IR_ATOMIC_ADD}, {TUPLE, WORD + 2}}, inputs, COUNT + 1),
                     COUNT, 0);
    assert_memory_equal(buffer->mapped, ((uint32_t[]){COUNT, 0}), 8);
    assert_each_once(run(rig, (IrBinding){.kind = IR_BIND_COUNTER}, part_of(buffer, 4, 0),
                         (Access){.inst = {IR_COUNTER, .imm = 1}}, NULL, 1000),
                     1000, COUNT - 1000);
}

static IrValue system_value(IrBuilder *b, IrSystemValue which, uint8_t component) {
    return ir_emit(b, (IrInst){.op = IR_SYSTEM, .io = {.index = (uint8_t)which, .component = component}});
}

static IrValue write_thread_id(IrBuilder *b, const IrValue *handles, const IrValue *inputs, const void *context) {
    (void)handles, (void)inputs, (void)context;
    return four_words(b, system_value(b, IR_SV_THREAD_ID, 0), system_value(b, IR_SV_THREAD_ID, 1),
                      system_value(b, IR_SV_THREAD_ID, 2), system_value(b, IR_SV_THREAD_IN_GROUP, 1));
}

static void threads_know_their_places(void **state) {
    const uint32_t sizes[][3] = {{1, 1, 1}, {3, 5, 2}, {1, 7, 1}, {8, 8, 1}, {31, 3, 11}, {1, 1, 64}};
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        const uint32_t *size = sizes[k], threads = size[0] * size[1] * size[2];
        RigShader shader = {write_thread_id, .group_size = {size[0], size[1], size[2]}, .groups = {11, 3, 2}};
        const RigOutput *outputs = rig_run(*state, shader, NULL, 66 * threads);
        for (uint32_t i = 0; i < 66 * threads; i++) {
            uint32_t group = i / threads, y = i / size[0] % size[1];
            assert_words(outputs[i], group % 11 * size[0] + i % size[0], group / 11 % 3 * size[1] + y,
                         group / 33 * size[2] + i % threads / (size[0] * size[1]), y);
        }
    }
}

/* Each thread shares its place, and after a barrier reads that of the thread at the other end of the group. */
static IrValue write_reversal(IrBuilder *b, const IrValue *handles, const IrValue *inputs, const void *context) {
    (void)handles, (void)inputs;
    IrValue block = ir_emit(b, (IrInst){.op = IR_SHARED}), zero = ir_word(b, 0),
            place = system_value(b, IR_SV_THREAD_ID, 0);
    IrValue index = system_value(b, IR_SV_THREAD_INDEX_IN_GROUP, 0),
            other = ir_isub(b, ir_word(b, *(const uint32_t *)context - 1), index);
    ir_emit(b, (IrInst){.op = IR_WRITE, .args = {block, index, zero, ir_tuple(b, &place, 1)}, .imm = 1});
    ir_emit(b, (IrInst){.op = IR_BARRIER, .imm = IR_BARRIER_THREADS | IR_BARRIER_SHARED});
    IrValue read = ir_emit(b, (IrInst){.op = IR_READ, .flags = IR_MUTABLE, .args = {block, other, zero}, .imm = 1});
    return four_words(b, ir_component(b, read, 0), place, zero, zero);
}

static void a_barrier_waits_for_the_whole_group(void **state) {
    const uint32_t sizes[] = {5, 100, 1024};
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        uint32_t size = sizes[k];
        RigShader shader = {write_reversal, &size, .group_size = {size, 1, 1}, .groups = {9, 1, 1},
                            .shared = {4 * size, 4}};
        const RigOutput *outputs = rig_run(*state, shader, NULL, 9 * size);
        for (uint32_t i = 0; i < 9 * size; i++) assert_words(outputs[i], i / size * size + size - 1 - i % size, i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(constants_past_the_buffer_are_zero),
        RIG_TEST(raw_buffers_are_bounded_word_by_word),
        RIG_TEST(structures_are_bounded_as_wholes),
        RIG_TEST(typed_buffers_convert),
        RIG_TEST(textures_are_fetched_and_measured_through_their_view),
        RIG_TEST(a_volume_is_written_through_a_range_of_slices),
        RIG_TEST(multisampled_views_give_their_count_and_positions),
        RIG_TEST(atomics_and_counters_lose_nothing),
        RIG_TEST(threads_know_their_places),
        RIG_TEST(a_barrier_waits_for_the_whole_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
