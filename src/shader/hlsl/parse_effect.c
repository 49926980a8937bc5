/* What only an effect has a use for: techniques, state blocks and annotations. They are passed over. */
#include "shader/hlsl/parser.h"

#include <strings.h>

void parse_effect_annotations(Parser *p) {
    if (!parser_accept(p, '<')) return;
    while (!parser_accept(p, '>')) {
        while (!parser_accept(p, ';')) {
            if (p->at->kind == TOKEN_END) parser_unexpected(p);
            p->at++;
        }
    }
}

static bool is_caseless(const Token *token, const char *word) {
    return token->kind == TOKEN_NAME && !strcasecmp(token->name->text, word);
}

bool parse_effect_group(Parser *p) {
    unsigned kind = p->at->kind;
    bool spelt_otherwise = is_caseless(p->at, "technique") && !scope_find(p, p->at->name);
    if (kind != KEYWORD_FXGROUP && (kind < KEYWORD_TECHNIQUE || kind > KEYWORD_TECHNIQUE11) && !spelt_otherwise)
        return false;
    p->at++;
    if (token_is_name(p->at) || kind == KEYWORD_FXGROUP) parser_expect_name(p);
    parse_effect_annotations(p);
    if (p->at->kind != '{') parser_unexpected(p);
    parser_skip_brackets(p);
    return true;
}

bool parse_effect_state(Parser *p) {
    if (p->at->kind != '{') return false;
    parser_skip_brackets(p);
    return true;
}

Expression *parse_effect_value(Parser *p) {
    Token token = *p->at;
    if (parser_accept(p, KEYWORD_SAMPLER_STATE)) {
        if (!parse_effect_state(p)) parser_unexpected(p);
    } else if (parser_accept(p, KEYWORD_COMPILE)) {
        parser_expect_name(p);
        parser_expect_name(p);
        parser_skip_brackets(p);
    } else if (p->at[1].kind == '(' &&
               (is_caseless(p->at, "CompileShader") || is_caseless(p->at, "ConstructGSWithSO")) &&
               !scope_find(p, token.name)) {
        p->at++;
        parser_skip_brackets(p);
    } else if (!parser_accept(p, KEYWORD_NULL)) {
        return NULL;
    }
    return expression_new(p, EXPRESSION_OPAQUE, &type_null, token.location, NULL, NULL);
}
