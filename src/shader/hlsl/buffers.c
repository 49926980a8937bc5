/* The layout of constant buffers: packing, packoffset and register(c), and initial values. */
#include "shader/hlsl/module.h"

static uint32_t words_of(const Variable *variable) {
    return variable->type->has_numbers ? variable->type->size[LAYOUT_CONSTANTS] : 0;
}

static bool is_placed(const Variable *variable) {
    for (unsigned i = 0; i < variable->reservations.count; i++)
        if (strchr("stu", variable->reservations.items[i].letter)) return true;
    return variable->has_packoffset;
}

static void check_packoffsets(Compiler *c, const ConstantBuffer *buffer) {
    bool any_packed = false;
    for (unsigned i = 0; i < buffer->members.count; i++) any_packed |= is_placed(buffer->members.items[i]);
    for (unsigned i = 0; any_packed && i < buffer->members.count; i++) {
        const Variable *member = buffer->members.items[i];
        const Type *type = member->type;
        bool must_start_register = type->kind > TYPE_VECTOR && type->has_numbers;
        if (!is_placed(member))
            hlsl_report(c, member->location, ERROR_PACKOFFSET_MIXED, member->name->text);
        else if (member->offset % 4 &&
                 (must_start_register || type_align(type, LAYOUT_CONSTANTS, member->offset) != member->offset))
            hlsl_report(c, member->location, ERROR_PACKOFFSET_ALIGNMENT, member->name->text);
    }
}

static void evaluate_default(Module *m, Variable *variable) {
    if (!variable->initializer || !variable->type->has_numbers) return;
    const Type *type = variable->initializer->type;
    Expression cast = {
        .kind = EXPRESSION_CAST, .type = variable->type, .left = variable->initializer, .location = variable->location};
    uint32_t *words = ARENA_NEW(m->c->arena, uint32_t, MAX(words_of(variable), type->size[LAYOUT_CONSTANTS]));
    if (lower_constant(m->c, m->program, &cast, words))
        variable->default_words = words;
    else
        hlsl_report(m->c, variable->location, ERROR_DEFAULT_VALUE, variable->name->text);
}

/* Members with a place of their own come first, and the rest follow the last of them. */
static void lay_out(Module *m, ConstantBuffer *buffer, bool takes_registers) {
    if (!buffer->is_implicit) check_packoffsets(m->c, buffer);
    for (unsigned i = 0; i < buffer->members.count; i++) {
        Variable *member = buffer->members.items[i];
        const Reservation *reservation =
            takes_registers && words_of(member) ? registers_find(m->c, &member->reservations, 'c') : NULL;
        if (reservation) {
            member->has_packoffset = true;
            member->offset = 4 * MIN(reservation->slot, (uint32_t)LIMIT_ARRAY_LENGTH);
        }
        if (member->has_packoffset && words_of(member))
            buffer->words = MAX(buffer->words, member->offset + words_of(member));
        evaluate_default(m, member);
    }
    for (unsigned i = 0; i < buffer->members.count; i++) {
        Variable *member = buffer->members.items[i];
        if (member->has_packoffset || !words_of(member)) continue;
        member->offset = type_align(member->type, LAYOUT_CONSTANTS, buffer->words);
        buffer->words = member->offset + words_of(member);
        if (buffer->words > 4 * LIMIT_COMPONENTS)
            HLSL_FATAL(m->c, member->location, ERROR_LIMIT, "components in one buffer", LIMIT_COMPONENTS);
    }
}

void buffers_lay_out(Module *m) {
    for (unsigned i = 0; i < m->program->buffers.count; i++)
        lay_out(m, m->program->buffers.items[i], i == BUFFER_GLOBALS);
}

void buffers_find_uses(Module *m, ConstantBuffer *buffer, const uint8_t *read_words) {
    uint8_t *taken = ARENA_NEW(m->c->arena, uint8_t, buffer->words + 1);
    for (unsigned i = 0; i < buffer->members.count; i++) {
        Variable *member = buffer->members.items[i];
        if (!words_of(member)) continue;
        if (read_words) member->is_used = memchr(read_words + member->offset, true, words_of(member));
        if (!member->has_packoffset) continue;
        if (memchr(taken + member->offset, true, words_of(member)))
            hlsl_report(m->c, member->location, ERROR_OVERLAP, member->name->text);
        memset(taken + member->offset, true, words_of(member));
    }
}
