/* Scopes and the lookup of names, and the parser's small steps. */
#include "shader/hlsl/parser.h"

void parser_unexpected(Parser *p) {
    if (p->at->kind == TOKEN_END) HLSL_FATAL(p->c, p->at->location, ERROR_UNEXPECTED_END);
    if (p->at->kind == TOKEN_INVALID)
        HLSL_FATAL(p->c, p->at->location, ERROR_ILLEGAL_CHARACTER, (uint8_t)p->at->name->text[0]);
    HLSL_FATAL(p->c, p->at->location, ERROR_SYNTAX, token_spelling(p->c, *p->at));
}

void parser_expect(Parser *p, unsigned kind) {
    if (parser_accept(p, kind)) return;
    if (p->at->kind == TOKEN_END || p->at->kind == TOKEN_INVALID) parser_unexpected(p);
    HLSL_FATAL(p->c, p->at->location, ERROR_EXPECTED, token_spelling(p->c, *p->at),
               token_spelling(p->c, (Token){.kind = (uint8_t)kind}));
}

Token parser_expect_name(Parser *p) {
    if (!token_is_name(p->at)) parser_unexpected(p);
    return *p->at++;
}

void parser_descend(Parser *p) {
    if (++p->nesting > LIMIT_NESTING)
        HLSL_FATAL(p->c, p->at->location, ERROR_LIMIT, "levels of nesting", LIMIT_NESTING);
}

void parser_skip_brackets(Parser *p) {
    unsigned open = p->at->kind, close = open == '(' ? ')' : '}', depth = 0;
    if (open != '(' && open != '{') parser_unexpected(p);
    do {
        if (p->at->kind == TOKEN_END) parser_unexpected(p);
        depth += p->at->kind == open;
        depth -= p->at++->kind == close;
    } while (depth);
}

void scope_enter(Parser *p) { p->depth++; }

void scope_leave(Parser *p) {
    while (p->symbols.count && p->symbols.items[p->symbols.count - 1]->depth == p->depth) {
        Symbol *symbol = p->symbols.items[--p->symbols.count];
        symbol->name->symbol = symbol->shadowed;
    }
    p->depth--;
}

void scope_enter_namespace(Parser *p, Name *qualified, const Type *type) {
    p->space = arena_copy(p->c->arena, &(Namespace){qualified, type, p->space}, sizeof(Namespace));
}

static Name *join(Compiler *c, const Name *outer, const Name *inner) {
    enum { LONGEST = 1024 };
    char text[LONGEST + 2];
    if (outer->length + inner->length > LONGEST)
        HLSL_FATAL(c, 0, ERROR_LIMIT, "characters in a qualified name", LONGEST);
    memcpy(text, outer->text, outer->length);
    text[outer->length] = text[outer->length + 1] = ':';
    memcpy(text + outer->length + 2, inner->text, inner->length);
    return hlsl_name(c, text, outer->length + 2 + inner->length);
}

Name *scope_qualify(Parser *p, Name *name) { return p->space && !p->depth ? join(p->c, p->space->name, name) : name; }

/* Numeric types are declared in the global scope, and the names of objects are reserved everywhere. */
static bool is_reserved(Parser *p, Name *name) {
    const Type *type = type_builtin(p->c, name);
    if (!type) return false;
    if (type_is_object(type, OBJECT_CONSTANT_BUFFER)) return true;
    if (type->object)
        return !strcmp(name->text, "String") || (name->text[0] >= 'a' && !strcmp(name->text, type->object->name));
    return !p->depth && (!strcmp(name->text, "dword") || !strcmp(name->text, type_name(p->c, type)));
}

Symbol *scope_declare(Parser *p, Name *qualified, Location location, Symbol symbol) {
    const Symbol *earlier = qualified->symbol;
    bool clashes = earlier && earlier->depth == p->depth && !earlier->type == !symbol.type;
    if (clashes && earlier->variable && symbol.variable &&
        (earlier->variable->is_loop_counter || symbol.variable->is_loop_counter))
        hlsl_report(p->c, location, WARNING_LOOP_VARIABLE, qualified->text);
    else if (clashes || is_reserved(p, qualified))
        hlsl_report(p->c, location, ERROR_REDEFINITION, qualified->text);
    symbol.name = qualified;
    symbol.shadowed = qualified->symbol;
    symbol.depth = p->depth;
    qualified->symbol = arena_copy(p->c->arena, &symbol, sizeof symbol);
    ARRAY_PUSH(p->c->arena, p->symbols, qualified->symbol);
    return qualified->symbol;
}

static Symbol *first_symbol(const Name *name, bool function) {
    Symbol *symbol = name->symbol;
    while (symbol && function && !symbol->function) symbol = symbol->shadowed;
    return symbol;
}

static Symbol *find(Parser *p, Name *name, bool function) {
    if (name->text[0] == ':') {
        Symbol *symbol = first_symbol(hlsl_name_of(p->c, name->text + 2), function);
        while (symbol && symbol->depth) symbol = symbol->shadowed;
        return symbol;
    }
    Symbol *plain = first_symbol(name, function), *symbol;
    if (plain && plain->depth) return plain;
    for (const Namespace *space = p->space; space; space = space->outer) {
        if ((symbol = first_symbol(join(p->c, space->name, name), function))) return symbol;
        for (const Type *base = space->type ? space->type->base : NULL; base; base = base->base)
            if ((symbol = first_symbol(join(p->c, base->name, name), function))) return symbol;
    }
    return plain;
}

Symbol *scope_find(Parser *p, Name *name) { return find(p, name, false); }

Function *scope_find_functions(Parser *p, Name *name) {
    const Symbol *symbol = find(p, name, true);
    return symbol ? symbol->function : NULL;
}

const Type *scope_find_type(Parser *p, Name *name) {
    const Symbol *symbol = scope_find(p, name);
    return symbol ? symbol->type : type_builtin(p->c, name);
}

void scope_suggest(Parser *p, Suggestion *suggestion) {
    enum { NEAREST = 4096 };
    for (unsigned i = p->symbols.count; i-- && p->symbols.count - i <= NEAREST;)
        suggestion_offer(suggestion, p->symbols.items[i]->name->text);
}

Function *program_find_functions(const Name *name) {
    const Symbol *symbol = first_symbol(name, true);
    return symbol ? symbol->function : NULL;
}

Function *program_find_methods(Compiler *c, const Type *type, const Name *name) {
    Function *function = NULL;
    for (; type && type->name && !function; type = type->base)
        function = program_find_functions(join(c, type->name, name));
    return function;
}
