/* The expressions of #if and #elif. */
#include "shader/hlsl/preprocessor.h"

typedef struct {
    Compiler *c;
    const Token *at;
    unsigned depth;
} Evaluator;

typedef struct {
    int64_t value;
    bool is_unsigned;
} Integer;

static Integer conditional(Evaluator *e, bool live);

static void expect(Evaluator *e, unsigned kind, const char *description) {
    if (e->at->kind != kind) HLSL_FATAL(e->c, e->at->location, ERROR_DIRECTIVE_SYNTAX, description);
    e->at++;
}

static void descend(Evaluator *e) {
    if (++e->depth > LIMIT_NESTING) HLSL_FATAL(e->c, e->at->location, ERROR_LIMIT, "levels of nesting", LIMIT_NESTING);
}

static Integer unary(Evaluator *e, bool live) {
    Token token = *e->at;
    Number number;
    Integer result = {0};
    if (token.kind == TOKEN_END) HLSL_FATAL(e->c, token.location, ERROR_DIRECTIVE_SYNTAX, "an integer");
    e->at++;
    if (token.kind == '(') {
        result = conditional(e, live);
        expect(e, ')', "')'");
    } else if (token.kind == '+' || token.kind == '-' || token.kind == '~' || token.kind == '!') {
        descend(e);
        result = unary(e, live);
        e->depth--;
        if (token.kind == '-') result.value = (int64_t)(0 - (uint64_t)result.value);
        if (token.kind == '~') result.value = ~result.value;
        if (token.kind == '!') result = (Integer){.value = !result.value};
    } else if ((token.kind == TOKEN_NUMBER || token.kind == TOKEN_CHARACTER) && token_number(token, &number) &&
               !number.is_float) {
        result = (Integer){(int64_t)number.integer, number.is_unsigned};
    } else if (token.kind != TOKEN_NAME) {
        HLSL_FATAL(e->c, token.location, ERROR_DIRECTIVE_SYNTAX, "an integer");
    }
    return result;
}

/* An operand that is not `live` is skipped by &&, || or ?:, and may divide by zero. */
static Integer binary(Evaluator *e, unsigned above, bool live) {
    Integer left = unary(e, live);
    while (token_precedence(e->at->kind) > above) {
        Token token = *e->at++;
        bool decided = left.value ? token.kind == TOKEN_LOGICAL_OR : token.kind == TOKEN_LOGICAL_AND;
        Integer right = binary(e, token_precedence(token.kind), live && !decided);
        left.is_unsigned |= right.is_unsigned;
        if (!token_apply(token.kind, left.value, right.value, left.is_unsigned, &left.value) && live)
            HLSL_FATAL(e->c, token.location, ERROR_DIRECTIVE_DIVISION);
    }
    return left;
}

static Integer conditional(Evaluator *e, bool live) {
    descend(e);
    Integer result = binary(e, 0, live);
    if (e->at->kind == '?') {
        e->at++;
        Integer first = conditional(e, live && result.value);
        expect(e, ':', "':'");
        Integer second = conditional(e, live && !result.value);
        result = result.value ? first : second;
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
    bool result = conditional(&evaluator, true).value != 0;
    if (evaluator.at->kind != TOKEN_END) hlsl_report(c, evaluator.at->location, WARNING_DIRECTIVE_TRAILER);
    return result;
}
