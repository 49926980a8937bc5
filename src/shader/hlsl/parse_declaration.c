/* The grammar of declarations: variables, attributes, constant buffers and namespaces. */
#include "shader/hlsl/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static uint32_t parse_subscript(Parser *p) {
    uint32_t value = 0;
    if (!parser_accept(p, '[')) return 0;
    parse_constant(p, parse_expression(p), &value);
    parser_expect(p, ']');
    return value;
}

/* The number that `text` is, or UINT32_MAX. */
static uint32_t read_decimal(const char *text) {
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    return *end || value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
}

static bool is_space(const Token *token) { return token_is_name(token) && !strncasecmp(token->name->text, "space", 5); }

static bool is_profile(const char *text) {
    static const char *const models[] = {"",     "_1_1", "_1_2", "_1_3", "_1_4", "_2_0", "_2_a",
                                         "_2_b", "_2_x", "_3_0", "_4_0", "_4_1", "_5_0", "_5_1"};
    if (!strchr("vpghdc", text[0]) || text[1] != 's') return false;
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (!strcmp(text + 2, models[i])) return true;
    return false;
}

static Reservation parse_register(Parser *p) {
    parser_expect(p, '(');
    Token name = parser_expect_name(p);
    uint32_t subscript = parse_subscript(p);
    Reservation reservation = {.location = name.location};
    if (p->at->kind == ',' && !is_space(p->at + 1)) {
        reservation.profile = name.name->text;
        if (!is_profile(reservation.profile)) hlsl_report(p->c, name.location, ERROR_REGISTER, name.name->text);
        if (subscript) reservation.profile = arena_print(p->c->arena, "%s[%u]", reservation.profile, subscript);
        p->at++;
        name = parser_expect_name(p);
        subscript = parse_subscript(p);
    }
    const char *digits = name.name->text + 1;
    reservation.letter = (char)tolower(name.name->text[0]);
    reservation.slot = reservation.letter == 'b' ? read_decimal(digits) : (uint32_t)strtoul(digits, NULL, 10);
    if (reservation.slot != UINT32_MAX) reservation.slot += subscript;
    if (reservation.letter != 'b' && *digits && !isdigit(*digits))
        hlsl_report(p->c, name.location, ERROR_REGISTER, name.name->text);
    if (parser_accept(p, ',')) {
        if (!is_space(p->at)) parser_unexpected(p);
        reservation.space = read_decimal(p->at->name->text + 5);
        if (reservation.space == UINT32_MAX)
            hlsl_report(p->c, p->at->location, ERROR_REGISTER, p->at->name->text);
        else if (p->c->model < 51 && reservation.space)
            hlsl_report(p->c, p->at->location, ERROR_NEEDS_MODEL, "a register space", 5, 1);
        p->at++;
    }
    parser_expect(p, ')');
    return reservation;
}

static uint32_t parse_packoffset(Parser *p) {
    static const char components[] = "xyzwrgba";
    parser_expect(p, '(');
    Token name = parser_expect_name(p);
    uint32_t index = read_decimal(name.name->text + 1), component = 0;
    if (tolower(name.name->text[0]) != 'c' || index >= LIMIT_ARRAY_LENGTH)
        hlsl_report(p->c, name.location, ERROR_REGISTER, name.name->text);
    if (parser_accept(p, '.')) {
        name = parser_expect_name(p);
        const char *found = strchr(components, name.name->text[0]);
        if (!found || name.name->length != 1)
            hlsl_report(p->c, name.location, ERROR_REGISTER, name.name->text);
        else
            component = (uint32_t)(found - components) % 4;
    }
    parser_expect(p, ')');
    return index % LIMIT_ARRAY_LENGTH * 4 + component;
}

void parse_annotations(Parser *p, Variable *variable) {
    while (parser_accept(p, ':')) {
        if (parser_accept(p, KEYWORD_REGISTER)) {
            if (variable->reservations.count == LIMIT_PARAMETERS)
                HLSL_FATAL(p->c, p->at->location, ERROR_LIMIT, "registers", LIMIT_PARAMETERS);
            ARRAY_PUSH(p->c->arena, variable->reservations, parse_register(p));
        } else if (parser_accept(p, KEYWORD_PACKOFFSET)) {
            variable->has_packoffset = true;
            variable->offset = parse_packoffset(p);
        } else {
            if (!p->at->name || (p->at->kind != TOKEN_NAME && p->at->kind < KEYWORD_BREAK)) parser_unexpected(p);
            variable->semantic = p->at++->name;
        }
    }
    parse_effect_annotations(p);
}

static void parse_initializer_list(Parser *p, Expressions *parts) {
    parser_descend(p);
    while (p->at->kind != '}') {
        if (parser_accept(p, '{'))
            parse_initializer_list(p, parts);
        else
            ARRAY_PUSH(p->c->arena, *parts, parse_assignment(p));
        if (!parser_accept(p, ',')) break;
    }
    parser_expect(p, '}');
    p->nesting--;
}

static bool is_unsized(const Type *type) { return type->kind == TYPE_ARRAY && !type->length; }

void parse_initializer(Parser *p, Variable *variable) {
    Location location = p->at->location;
    if (!parser_accept(p, '{')) {
        Expression *value = parse_assignment(p);
        if (is_unsized(variable->type) && value->type->kind == TYPE_ARRAY)
            variable->type = type_array(p->c, variable->type->element, value->type->length, location);
        if (!is_unsized(variable->type)) variable->initializer = expression_convert(p, value, variable->type);
        return;
    }
    Expressions parts = {0};
    parse_initializer_list(p, &parts);
    if (is_unsized(variable->type)) {
        uint64_t count = 0;
        for (unsigned i = 0; i < parts.count; i++) count += type_count(parts.items[i]->type);
        count /= MAX(type_count(variable->type->element), 1u);
        if (count > LIMIT_ARRAY_LENGTH) hlsl_report(p->c, location, ERROR_ARRAY_LENGTH, LIMIT_ARRAY_LENGTH);
        variable->type = type_array(p->c, variable->type->element,
                                    (uint32_t)CLAMP(count, 1u, (uint64_t)LIMIT_ARRAY_LENGTH), location);
    }
    /* fxc drops a uniform's initial value if an effect's object stands in it for a number. */
    for (unsigned i = 0; variable->storage == STORAGE_UNIFORM && !variable->type->has_objects && i < parts.count; i++)
        if (parts.items[i]->kind == EXPRESSION_OPAQUE) return;
    variable->initializer = expression_compose(p, variable->type, parts, location);
}

/* Outside the global scope a ConstantBuffer<> is a read-only copy of its contents. */
Variable *parse_declarator(Parser *p, const Specifiers *specifiers, StorageClass storage) {
    Token name = parser_expect_name(p);
    Specifiers own = *specifiers;
    if (storage != STORAGE_UNIFORM && type_is_object(own.type, OBJECT_CONSTANT_BUFFER)) {
        own.type = own.type->element;
        own.modifiers |= MODIFIER_CONST;
    }
    if (own.type->kind == TYPE_ARRAY && own.type->object && !(own.modifiers & MODIFIER_OUT))
        own.modifiers |= MODIFIER_CONST;
    Variable *variable = ARENA_NEW(p->c->arena, Variable, 1);
    *variable = (Variable){.name = scope_qualify(p, name.name),
                           .location = name.location,
                           .modifiers = own.modifiers,
                           .storage = (uint8_t)storage};
    variable->type = parse_declared_type(p, &own, storage != STORAGE_PARAMETER);
    parse_annotations(p, variable);
    if (variable->has_packoffset && (!p->buffer || p->depth)) hlsl_report(p->c, name.location, ERROR_PACKOFFSET_PLACE);
    if (variable->type->kind == TYPE_VOID) {
        hlsl_report(p->c, name.location, ERROR_VARIABLE_TYPE, name.name->text, "void");
        variable->type = &type_error;
    }
    return variable;
}

static ConstantBuffer *add_buffer(Parser *p, ConstantBuffer buffer) {
    ARRAY_PUSH(p->c->arena, p->program->buffers, arena_copy(p->c->arena, &buffer, sizeof buffer));
    return p->program->buffers.items[p->program->buffers.count - 1];
}

static StorageClass storage_class(Parser *p, const Specifiers *specifiers) {
    uint32_t modifiers = specifiers->modifiers;
    uint32_t allowed = MODIFIERS_OF_TYPE | MODIFIERS_INTERPOLATION | MODIFIER_STATIC | MODIFIER_PRECISE |
                       MODIFIER_VOLATILE | MODIFIER_GLOBALLYCOHERENT;
    if (!p->depth)
        allowed |= modifiers & (MODIFIER_STATIC | MODIFIER_GROUPSHARED)
                       ? MODIFIER_GROUPSHARED
                       : MODIFIER_UNIFORM | MODIFIER_EXTERN | MODIFIER_SHARED;
    parse_check_modifiers(p, specifiers, allowed, p->depth ? "a local variable" : "this global variable");
    if (modifiers & MODIFIER_GROUPSHARED & allowed) return STORAGE_SHARED;
    if (modifiers & MODIFIER_STATIC) return STORAGE_STATIC;
    return p->depth ? STORAGE_LOCAL : STORAGE_UNIFORM;
}

static void check_variable(Parser *p, Variable *variable, bool has_state) {
    Compiler *c = p->c;
    const Type *type = variable->type;
    const char *name = variable->name->text;
    bool is_range = variable->storage == STORAGE_UNIFORM && type_is_resource(type_innermost(type));
    if (is_unsized(type) && !(is_range && (c->model >= 51 || has_state))) {
        hlsl_report(c, variable->location, ERROR_UNSIZED_ARRAY);
        variable->type = &type_error;
    }
    if (variable->storage == STORAGE_LOCAL && variable->modifiers & MODIFIER_CONST && !variable->initializer &&
        type->has_numbers)
        hlsl_report(c, variable->location, ERROR_MISSING_INITIALIZER, name);
    const Type *innermost = type_innermost(type);
    if (variable->storage == STORAGE_UNIFORM && !p->buffer && type_is_numeric(innermost) &&
        innermost->scalar == SCALAR_HALF && !(c->request->flags & HLSL_BACKWARDS_COMPATIBLE))
        hlsl_report(c, variable->location, ERROR_HALF_UNIFORM, name);
    if (p->depth && variable->semantic) hlsl_report(c, variable->location, ERROR_LOCAL_SEMANTIC, name);
    if (type->has_objects &&
        (variable->storage == STORAGE_SHARED || (variable->storage == STORAGE_STATIC && type->has_numbers)))
        hlsl_report(c, variable->location, ERROR_VARIABLE_TYPE, name, type_name(c, type));
}

/* The definition of a static member gives its value to the declaration in the struct. */
static Variable *declared_member(const Parser *p, const Variable *variable) {
    const Symbol *symbol = variable->name->symbol;
    bool qualified = !p->depth && !p->open_structs && strchr(variable->name->text, ':');
    if (!qualified || !symbol || !symbol->variable || symbol->variable->storage != STORAGE_STATIC) return NULL;
    return !symbol->variable->initializer && type_equal(symbol->variable->type, variable->type) ? symbol->variable
                                                                                                : NULL;
}

static void declare_variable(Parser *p, Variable *variable, Statement ***tail) {
    Compiler *c = p->c;
    Variable *member = declared_member(p, variable);
    if (member) {
        member->initializer = variable->initializer;
        return;
    }
    scope_declare(p, variable->name, variable->location, (Symbol){.variable = variable});
    if (variable->storage == STORAGE_LOCAL) {
        **tail = arena_copy(
            c->arena, &(Statement){.kind = STATEMENT_DECLARE, .location = variable->location, .variable = variable},
            sizeof(Statement));
        *tail = &(**tail)->next;
        return;
    }
    ARRAY_PUSH(c->arena, p->program->globals, variable);
    if (variable->storage != STORAGE_UNIFORM) return;
    variable->buffer = p->buffer ? p->buffer : p->global_buffer;
    ARRAY_PUSH(c->arena, variable->buffer->members, variable);
}

void parse_variables(Parser *p, const Specifiers *specifiers, Statement ***tail) {
    StorageClass storage = storage_class(p, specifiers);
    do {
        Variable *variable = parse_declarator(p, specifiers, storage);
        variable->is_loop_counter = specifiers->in_for;
        bool has_state = parse_effect_states(p, variable->type);
        if (!has_state && parser_accept(p, '=')) parse_initializer(p, variable);
        check_variable(p, variable, has_state);
        declare_variable(p, variable, tail);
    } while (parser_accept(p, ','));
    parser_expect(p, ';');
}

void parse_typedef(Parser *p) {
    parser_expect(p, KEYWORD_TYPEDEF);
    Specifiers specifiers = parse_specifiers(p);
    parse_check_modifiers(p, &specifiers, MODIFIERS_OF_TYPE | MODIFIER_PRECISE, "a typedef");
    do {
        Token name = parser_expect_name(p);
        const Type *type = parse_declared_type(p, &specifiers, false);
        if (type->name == scope_qualify(p, name.name) && specifiers.defines_type) continue;
        if (type_is_numeric(type)) {
            /* Reflection calls it by this name. */
            Type *named = type_copy(p->c, type);
            named->name = name.name;
            type = named;
        }
        scope_declare(p, scope_qualify(p, name.name), name.location,
                      (Symbol){.type = type, .is_const = specifiers.modifiers & MODIFIER_CONST});
    } while (parser_accept(p, ','));
    parser_expect(p, ';');
}

const Attribute *attribute_find(const Attributes *attributes, const char *name) {
    for (unsigned i = 0; i < attributes->count; i++)
        if (!strcmp(attributes->items[i].name->text, name)) return &attributes->items[i];
    return NULL;
}

Attributes parse_attributes(Parser *p) {
    Attributes attributes = {0};
    while (parser_accept(p, '[')) {
        Token name = parser_expect_name(p);
        Attribute attribute = {.name = name.name, .location = name.location};
        if (parser_accept(p, '(')) {
            if (p->at->kind == ')') parser_unexpected(p);
            attribute.arguments = parse_arguments(p);
        }
        parser_expect(p, ']');
        if (attribute_find(&attributes, name.name->text))
            hlsl_report(p->c, name.location, ERROR_DUPLICATE_ATTRIBUTE, name.name->text);
        if (attributes.count == LIMIT_PARAMETERS)
            HLSL_FATAL(p->c, name.location, ERROR_LIMIT, "attributes", LIMIT_PARAMETERS);
        ARRAY_PUSH(p->c->arena, attributes, attribute);
    }
    return attributes;
}

static void parse_global(Parser *p);

static void parse_braced_globals(Parser *p) {
    parser_descend(p);
    parser_expect(p, '{');
    while (!parser_accept(p, '}')) parse_global(p);
    p->nesting--;
}

static void parse_buffer(Parser *p) {
    bool is_texture = p->at++->kind == KEYWORD_TBUFFER;
    Token name = parser_expect_name(p);
    Variable annotated = {0};
    parse_annotations(p, &annotated);
    ConstantBuffer *outer = p->buffer;
    p->buffer = add_buffer(p, (ConstantBuffer){.name = name.name,
                                               .location = name.location,
                                               .is_texture = is_texture,
                                               .reservations = annotated.reservations});
    parse_braced_globals(p);
    p->buffer = outer;
}

static bool starts_buffer(const Token *at) { return at->kind == KEYWORD_CBUFFER || at->kind == KEYWORD_TBUFFER; }

/* `shared` and `single` matter only to effects. */
static bool is_buffer_prefix(Parser *p) {
    bool single = p->at->kind == TOKEN_NAME && !strcmp(p->at->name->text, "single") && !scope_find_type(p, p->at->name);
    return (single || p->at->kind == KEYWORD_SHARED) && starts_buffer(p->at + 1);
}

static void parse_global(Parser *p) {
    if (parser_accept(p, ';') || parse_effect_group(p)) return;
    if (is_buffer_prefix(p)) p->at++;
    if (starts_buffer(p->at)) {
        parse_buffer(p);
    } else if (p->at->kind == KEYWORD_TYPEDEF) {
        parse_typedef(p);
    } else if (parser_accept(p, KEYWORD_NAMESPACE)) {
        scope_enter_namespace(p, scope_qualify(p, parser_expect_name(p).name), NULL);
        parse_braced_globals(p);
        p->space = p->space->outer;
    } else {
        Attributes attributes = parse_attributes(p);
        Specifiers specifiers = parse_specifiers(p);
        if (token_is_name(p->at) && p->at[1].kind == '(')
            parse_function(p, &specifiers, attributes);
        else if (attributes.count)
            HLSL_FATAL(p->c, attributes.items[0].location, ERROR_SYNTAX, "[");
        else if (!specifiers.defines_type || !specifiers.type->name || !parser_accept(p, ';'))
            parse_variables(p, &specifiers, NULL);
    }
}

void parse_program(Compiler *c, Program *program, Tokens tokens) {
    Parser p = {.c = c, .program = program, .tokens = tokens.items, .at = tokens.items};
    p.global_buffer = add_buffer(&p, (ConstantBuffer){.name = hlsl_name_of(c, "$Globals"), .is_implicit = true});
    add_buffer(&p, (ConstantBuffer){.name = hlsl_name_of(c, "$Params"), .is_implicit = true});
    while (p.at->kind != TOKEN_END) parse_global(&p);
}
