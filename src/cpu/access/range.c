/* Accesses through an index into a range. The code loops over the distinct indices among the lanes, and in each turn
 * branches to a copy of the access that is specialised on the key of that descriptor. Where a table holds one kind of
 * texture and a vector's lanes agree, that is one turn and one copy. */
#include "cpu/access/range.h"

#include "base/system.h"
#include "cpu/access/bound.h"

#include <stdlib.h>

/* Sets are few and small, so they are kept for good, and a number can stand for one in any routine's recipe. */
typedef struct KeySet {
    const struct KeySet *next;
    uint32_t number, count, keys[];
} KeySet;

static Mutex sets_mutex;
static const KeySet *sets;

static bool is_usable(const IrBinding *binding, uint32_t key) {
    ViewKey view = {.bits = key};
    if (binding->kind == IR_BIND_SAMPLER) return true;
    if (binding->kind == IR_BIND_CONSTANTS || binding->kind == IR_BIND_COUNTER) return key == ACCESS_PRESENT;
    if (binding->kind == IR_BIND_UAV && view.format &&
        (view.paired || !(cpu_format_usage(NULL, view.format) & USAGE_UAV)))
        return false;
    IrBinding any_stride = *binding;
    any_stride.size = 1;
    return access_suits(&any_stride, view);
}

uint32_t range_key(const IrBinding *binding, const uint32_t *keys, uint32_t count) {
    KeySet *set = calloc(1, sizeof *set + count * sizeof *keys);
    if (!set) return 0;
    for (uint32_t i = 0; i < count; i++)
        if (is_usable(binding, keys[i])) set->keys[set->count++] = keys[i];
    mutex_lock(&sets_mutex);
    const KeySet *known = sets;
    while (known && (known->count != set->count || memcmp(known->keys, set->keys, set->count * sizeof *keys) != 0))
        known = known->next;
    if (known) {
        free(set);
    } else {
        set->next = sets;
        set->number = sets ? sets->number + 1 : 1;
        known = sets = set;
    }
    mutex_unlock(&sets_mutex);
    return known->number;
}

static const KeySet *find_set(uint32_t number) {
    mutex_lock(&sets_mutex);
    const KeySet *set = sets;
    while (set && set->number != number) set = set->next;
    mutex_unlock(&sets_mutex);
    return set;
}

typedef struct {
    IrBuilder *b;
    const AccessContext *context;
    IrInst inst;
    Bound bounds[2]; /* the resource, and a sampler */
    IrValue results[4];
    unsigned result_count;
} Access;

static void resolve(Access *a, unsigned which);

static void perform(Access *a) {
    IrValue value = access_perform(a->context, &a->bounds[0], &a->bounds[1], a->inst);
    for (unsigned i = 0; i < a->result_count; i++) {
        IrValue part = ir_ops[a->inst.op].result == 't' ? ir_component(a->b, value, i) : value;
        if (part) ir_set(a->b, a->results[i], part);
    }
}

/* `index` is uniform. */
static void branch_on_key(Access *a, unsigned which, uint32_t binding, IrValue index) {
    IrBuilder *b = a->b;
    const KeySet *set = find_set(a->context->keys[binding]);
    IrValue slices = a->context->descriptors;
    size_t slice = binding * sizeof(DeviceDescriptor);
    IrValue table = ir_load_pointer(b, slices, slice + offsetof(DeviceDescriptor, address));
    IrValue inside = ir_ult(b, index, ir_load_word(b, slices, slice + offsetof(DeviceDescriptor, size)));
    IrValue first = ir_iadd(b, ir_load_word(b, slices, slice + offsetof(DeviceDescriptor, detail)), ir_word(b, 1));
    IrValue offset = ir_imul(b, or_zero(b, inside, ir_iadd(b, first, index)), ir_word(b, sizeof(DeviceDescriptor)));
    IrValue entry = ir_pointer_add(b, ir_load_pointer(b, table, offsetof(TableRecord, entries)), offset);
    IrValue key = ir_load_word(b, entry, offsetof(DeviceDescriptor, detail));
    const IrBinding *declared = &a->context->shader->bindings[binding];
    for (uint32_t i = 0; i < set->count; i++) {
        ir_if(b, ir_ieq(b, key, ir_word(b, set->keys[i])));
        /* As a mutable load it stays inside the branch, and so does all that is read through it. */
        IrInst address = {.op = IR_LOAD_POINTER, .flags = IR_MUTABLE, .args = {entry}};
        a->bounds[which] = (Bound){.b = b,
                                   .declared = *declared,
                                   .key = declared->kind == IR_BIND_CONSTANTS ? ACCESS_SHORT_CONSTANTS : set->keys[i],
                                   .address = ir_emit(b, address),
                                   .size = ir_load_word(b, entry, offsetof(DeviceDescriptor, size)),
                                   .alive = a->context->alive};
        resolve(a, which + 1);
        ir_end_if(b);
    }
}

static void resolve(Access *a, unsigned which) {
    IrBuilder *b = a->b;
    if (which > (a->inst.op == IR_SAMPLE)) {
        perform(a);
        return;
    }
    IrValue handle = a->inst.args[which];
    if (!range_is_handle(b, handle)) {
        a->bounds[which] = access_find(b, a->context, handle);
        resolve(a, which + 1);
        return;
    }
    uint32_t binding = 0;
    ir_is_constant(b, ir_component(b, handle, 0), &binding);
    if (!a->context->keys[binding]) return;
    IrValue index = ir_component(b, handle, 1);
    ir_loop(b);
    IrValue chosen = ir_emit(b, (IrInst){.op = IR_GREATEST, .args = {index}}), served = ir_ieq(b, index, chosen);
    /* A read needs no mask: each lane's last turn is its own. */
    bool writes = ir_ops[a->inst.op].traits & IR_EFFECT;
    for (unsigned i = 0; i < a->result_count; i++) ir_set(b, a->results[i], ir_word(b, 0));
    if (writes) ir_if(b, served);
    branch_on_key(a, which, binding, chosen);
    if (writes) ir_end_if(b);
    ir_break(b, served);
    ir_end_loop(b);
}

IrValue range_lower(IrBuilder *b, const AccessContext *context, IrInst inst) {
    char result = ir_ops[inst.op].result;
    Access a = {b, context, inst, .result_count = result == 't' ? 4 : result == 'w'};
    if (inst.op == IR_READ) a.result_count = (unsigned)inst.imm;
    for (unsigned i = 0; i < a.result_count; i++) a.results[i] = ir_variable(b, IR_TYPE_WORD);
    resolve(&a, 0);
    IrValue values[4] = {0};
    for (unsigned i = 0; i < a.result_count; i++) values[i] = ir_get(b, a.results[i]);
    return result == 't' ? ir_tuple(b, values, a.result_count) : values[0];
}
