/* Averages the samples of texels. */
#include "cpu/access/bound.h"
#include "cpu/transfer.h"
#include "format/convert.h"

typedef uint16_t BytePairs __attribute__((vector_size(16)));

ALWAYS_INLINE void average_run(uint32_t samples, uint8_t *to, const uint8_t *from, size_t sample_pitch, size_t size) {
    BytePairs even = (BytePairs){0} + (uint16_t)(samples / 2), odd = even;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < samples; i++) {
        BytePairs pairs = {0};
        memcpy(&pairs, from + i * sample_pitch, size);
        even += pairs & 0xff;
        odd += pairs >> 8;
    }
    BytePairs mean = even / (uint16_t)samples | odd / (uint16_t)samples << 8;
    memcpy(to, &mean, size);
}

ALWAYS_INLINE void average_bytes(uint32_t samples, uint8_t *to, const uint8_t *from, size_t sample_pitch, size_t size) {
    size_t done = 0;
    for (; done + sizeof(BytePairs) <= size; done += sizeof(BytePairs))
        average_run(samples, to + done, from + done, sample_pitch, sizeof(BytePairs));
    if (done < size) average_run(samples, to + done, from + done, sample_pitch, size - done);
}

typedef struct {

    uint32_t format, samples;
} ResolveKey;

typedef struct {
    uint8_t *to;
    const uint8_t *from;
    uint32_t sample_pitch, last;
} ResolveArgument;

/* Pairwise, so that equal samples give their value exactly. */
static void sum_samples(IrBuilder *b, Format format, IrValue offset, uint32_t first, uint32_t count, IrValue sum[4]) {
    IrValue argument = ir_argument(b), other[4];
    if (count == 1) {
        IrValue plane =
            ir_imul(b, ir_word(b, first), ir_load_word(b, argument, offsetof(ResolveArgument, sample_pitch)));
        IrValue from = ir_pointer_add(b, ir_load_pointer(b, argument, offsetof(ResolveArgument, from)), plane);
        load_words(b, from, offset, format_info(format)->bytes, 0, other);
        format_unpack(b, format, other, sum);
        return;
    }
    sum_samples(b, format, offset, first, count / 2, sum);
    sum_samples(b, format, offset, first + count / 2, count / 2, other);
    for (unsigned i = 0; i < 4; i++) sum[i] = ir_fadd(b, sum[i], other[i]);
}

/* Lanes past the end do the last texel again. */
static void build_resolve(IrBuilder *b, const void *context) {
    const ResolveKey *key = context;
    uint8_t size = format_info(key->format)->bytes;
    ir_set_precise(b, true);
    IrValue argument = ir_argument(b), values[4], words[4];
    IrValue index = ir_umin(b, ir_invocation(b), ir_load_word(b, argument, offsetof(ResolveArgument, last)));
    IrValue offset = ir_imul(b, index, ir_word(b, size));
    sum_samples(b, key->format, offset, 0, key->samples, values);
    for (unsigned i = 0; i < 4; i++) values[i] = ir_fmul(b, values[i], ir_float(b, 1 / (float)key->samples));
    format_pack(b, key->format, values, words);
    ir_store(b, ir_load_pointer(b, argument, offsetof(ResolveArgument, to)), offset,
             ir_tuple(b, words, divide_up(size, 4)), 0, (IrMemory){.size = size}, 0);
}

void transfer_resolve_texels(Worker *worker, Format format, uint32_t samples, uint8_t *to, const uint8_t *from,
                             size_t sample_pitch, uint32_t count) {
    const FormatInfo *info = format_info(format);
    size_t size = (size_t)count * info->bytes;
    if (samples == 1 || !count || format_is_integer(info) || info->depth || info->number == NUMBER_TYPELESS) {
        memcpy(to, from, size);
    } else if (info->number == NUMBER_UNORM && format_has_byte_colors(info)) {
        switch (samples) {
        case 2: average_bytes(2, to, from, sample_pitch, size); break;
        case 4: average_bytes(4, to, from, sample_pitch, size); break;
        default: average_bytes(8, to, from, sample_pitch, size);
        }
    } else {
        ResolveKey key = {format, samples};
        RoutineRequest request = {&key, sizeof key, build_resolve, &key, .name = "resolve"};
        const JitRoutine *routine = routine_cache_get(cpu_device_routines(worker_device(worker)), worker, &request);
        if (routine)
            worker_run(worker, routine, &(ResolveArgument){to, from, (uint32_t)sample_pitch, count - 1}, count);
    }
}
