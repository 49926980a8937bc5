/* The expressions of #if and #elif. As in fxc, all their arithmetic is unsigned and of 32 bits. */
#include "shader/hlsl/preprocessor.h"

typedef struct {
    Compiler *c;
    const Token *at;
    unsigned depth;
} Evaluator;

static uint32_t conditional(Evaluator *e, bool live);

static void expect(Evaluator *e, unsigned kind, const char *description) {
    if (e->at->kind != kind) HLSL_FATAL(e->c, e->at->location, ERROR_DIRECTIVE_SYNTAX, description);
    e->at++;
}

static void descend(Evaluator *e) {
    if (++e->depth > LIMIT_NESTING) HLSL_FATAL(e->c, e->at->location, ERROR_LIMIT, "levels of nesting", LIMIT_NESTING);
}

static uint32_t unary(Evaluator *e, bool live) {
    Token token = *e->at;
    Number number;
    uint32_t result = 0;
    if (token.kind == TOKEN_END) HLSL_FATAL(e->c, token.location, ERROR_DIRECTIVE_SYNTAX, "an integer");
    e->at++;
    if (token.kind == '(') {
        result = conditional(e, live);
        expect(e, ')', "')'");
    } else if (token.kind == '+' || token.kind == '-' || token.kind == '~' || token.kind == '!') {
        descend(e);
        result = unary(e, live);
        e->depth--;
        if (token.kind == '-') result = -result;
        if (token.kind == '~') result = ~result;
        if (token.kind == '!') result = !result;
    } else if ((token.kind == TOKEN_NUMBER || token.kind == TOKEN_CHARACTER) && token_number(token, &number) &&
               !number.is_float) {
        result = number.integer;
    } else if (token.kind != TOKEN_NAME) {
        HLSL_FATAL(e->c, token.location, ERROR_DIRECTIVE_SYNTAX, "an integer");
    }
    return result;
}

static uint32_t apply(unsigned operator_kind, uint32_t a, uint32_t b) {
    switch (operator_kind) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return a / b;
    case '%': return a % b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '<': return a < b;
    case '>': return a > b;
    case TOKEN_LESS_EQUAL: return a <= b;
    case TOKEN_GREATER_EQUAL: return a >= b;
    case TOKEN_EQUAL: return a == b;
    case TOKEN_NOT_EQUAL: return a != b;
    case TOKEN_LOGICAL_AND: return a && b;
    case TOKEN_LOGICAL_OR: return a || b;
    case TOKEN_SHIFT_LEFT: return a << (b & 31);
    default: return a >> (b & 31);
    }
}

/* An operand that is not `live` is skipped by &&, || or ?:, and may divide by zero. */
static uint32_t binary(Evaluator *e, unsigned above, bool live) {
    uint32_t left = unary(e, live);
    while (token_precedence(e->at->kind) > above) {
        Token token = *e->at++;
        bool decided = left ? token.kind == TOKEN_LOGICAL_OR : token.kind == TOKEN_LOGICAL_AND;
        uint32_t right = binary(e, token_precedence(token.kind), live && !decided);
        if (right || (token.kind != '/' && token.kind != '%'))
            left = apply(token.kind, left, right);
        else if (live)
            HLSL_FATAL(e->c, token.location, ERROR_DIRECTIVE_DIVISION);
    }
    return left;
}

static uint32_t conditional(Evaluator *e, bool live) {
    descend(e);
    uint32_t result = binary(e, 0, live);
    if (e->at->kind == '?') {
        e->at++;
        uint32_t first = conditional(e, live && result);
        expect(e, ':', "':'");
        uint32_t second = conditional(e, live && !result);
        result = result ? first : second;
    }
    e->depth--;
    return result;
}

static Token read_defined(Compiler *c, Lexer *line) {
    Token token = lexer_next(c, line, true);
    bool bracketed = token.kind == '(';
    if (bracketed) token = lexer_next(c, line, true);
    if (token.kind != TOKEN_NAME || (bracketed && lexer_next(c, line, true).kind != ')'))
        HLSL_FATAL(c, token.location, ERROR_DIRECTIVE_SYNTAX, "the name of a macro");
    return (Token){
        .kind = TOKEN_NUMBER, .name = hlsl_name_of(c, token.name->macro ? "1" : "0"), .location = token.location};
}

bool condition_evaluate(Preprocessor *pp, Lexer *line) {
    Compiler *c = pp->c;
    Tokens tokens = {0};
    Token token;
    while ((token = lexer_next(c, line, true)).kind != TOKEN_END) {
        if (token.kind == TOKEN_NAME && !strcmp(token.name->text, "defined")) token = read_defined(c, line);
        preprocess_count(pp, 1, token.location);
        ARRAY_PUSH(c->arena, tokens, token);
    }
    tokens = macro_expand_list(pp, tokens.items, tokens.count);
    ARRAY_PUSH(c->arena, tokens, token);
    Evaluator evaluator = {.c = c, .at = tokens.items};
    bool result = conditional(&evaluator, true) != 0;
    if (evaluator.at->kind != TOKEN_END) hlsl_report(c, evaluator.at->location, WARNING_DIRECTIVE_TRAILER);
    return result;
}
