/* Constant, raw and structured buffers, and group-shared memory. A load that starts within a buffer may run past its
 * end, into the padding; what it finds there is masked. */
#include "cpu/access/bound.h"

enum { ROW_SIZE = 16 };

IrValue buffer_constant(const Bound *buffer, IrValue row, uint32_t word) {
    IrBuilder *b = buffer->b;
    if (!row && buffer->key == ACCESS_WHOLE_CONSTANTS && word < buffer->declared.size / 4)
        return ir_load_word(b, buffer->address, 4 * (size_t)word);
    /* The whole row is loaded, so that its four words share one gather. */
    IrValue index = row ? ir_iadd(b, row, ir_word(b, word / 4)) : ir_word(b, word / 4), words[4];
    IrValue inside = ir_ult(b, index, ir_udiv(b, buffer->size, ir_word(b, ROW_SIZE)));
    load_words(b, buffer->address, or_zero(b, inside, ir_imul(b, index, ir_word(b, ROW_SIZE))), ROW_SIZE, 0, words);
    return or_zero(b, inside, words[word % 4]);
}

IrValue buffer_size(const Bound *buffer) {
    uint32_t unit = 1;
    if (buffer->declared.shape == IR_SHAPE_STRUCTURED) unit = buffer->declared.size;
    if (buffer->declared.shape == IR_SHAPE_BUFFER) unit = format_info(view_key(buffer).format)->bytes;
    return ir_udiv(buffer->b, buffer->size, ir_word(buffer->b, unit));
}

/* Word i of an access is in bounds if `inside` holds and `room` is over 4 i + 3. */
typedef struct {
    IrValue offset, inside, room;
} Span;

static Span locate(const Bound *buffer, IrValue element, IrValue byte) {
    IrBuilder *b = buffer->b;
    bool structured = buffer->declared.shape == IR_SHAPE_STRUCTURED && element;
    IrValue limit = structured ? ir_word(b, buffer->declared.size) : buffer->size;
    IrValue start = ir_umin(b, ir_iand(b, byte, ir_word(b, ~3u)), limit);
    Span span = {start, ir_bool(b, true), ir_isub(b, limit, start)};
    if (!structured) return span;
    span.inside = ir_ult(b, element, buffer_size(buffer));
    span.offset = or_zero(b, span.inside, ir_iadd(b, ir_imul(b, element, limit), start));
    return span;
}

static IrValue holds_word(IrBuilder *b, Span span, uint32_t word) {
    return ir_and(b, span.inside, ir_ult(b, ir_word(b, 4 * word + 3), span.room));
}

Location buffer_locate_word(const Bound *buffer, IrValue address) {
    IrBuilder *b = buffer->b;
    IrValue first = ir_component(b, address, 0);
    Span span = buffer->declared.shape == IR_SHAPE_STRUCTURED ? locate(buffer, first, ir_component(b, address, 1))
                                                              : locate(buffer, 0, first);
    return (Location){buffer->address, span.offset, holds_word(b, span, 0)};
}

IrValue buffer_read(const Bound *buffer, IrInst inst) {
    IrBuilder *b = buffer->b;
    uint32_t count = (uint32_t)inst.imm;
    Span span = locate(buffer, inst.args[1], inst.args[2]);
    IrValue words[4];
    load_words(b, buffer->address, span.offset, 4 * count, inst.flags & IR_MUTABLE, words);
    /* What lies outside a shared block is undefined, and need not be masked. */
    for (uint32_t i = 0; i < count && !buffer->shared; i++) words[i] = or_zero(b, holds_word(b, span, i), words[i]);
    return ir_tuple(b, words, count);
}

void buffer_write(const Bound *buffer, IrInst inst) {
    IrBuilder *b = buffer->b;
    uint32_t count = (uint32_t)inst.imm;
    Span span = locate(buffer, inst.args[1], inst.args[2]);
    IrValue words[4], whole = holds_word(b, span, count - 1);
    for (uint32_t i = 0; i < count; i++) words[i] = ir_component(b, inst.args[3], i);
    ir_store(b, buffer->address, span.offset, ir_tuple(b, words, count), writing(buffer, whole),
             (IrMemory){.size = (uint8_t)(4 * count)}, 0);
    /* Only of a raw buffer must the part that fits be written. */
    if (count == 1 || buffer->shared || buffer->declared.shape != IR_SHAPE_RAW) return;
    ir_if(b, ir_not(b, whole));
    for (uint32_t i = 0; i + 1 < count; i++)
        ir_store(b, buffer->address, span.offset, ir_tuple(b, &words[i], 1), writing(buffer, holds_word(b, span, i)),
                 (IrMemory){.offset = 4 * i, .size = 4}, 0);
    ir_end_if(b);
}
