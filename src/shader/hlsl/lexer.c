/* Cuts text into tokens. Comments and strings may hold any bytes, so their encoding does not matter. */
#include "shader/hlsl/token.h"

#include <stdio.h>
#include <stdlib.h>

#define SPELL_OPERATOR(NAME, spelling, precedence) [TOKEN_##NAME] = (spelling),
#define SPELL_KEYWORD(NAME, spelling) [KEYWORD_##NAME] = (spelling),
static const char *const spellings[TOKEN_KIND_COUNT] = {HLSL_OPERATORS(SPELL_OPERATOR) HLSL_KEYWORDS(SPELL_KEYWORD)
                                                            HLSL_MODIFIERS(SPELL_KEYWORD)};

#define RANK_OPERATOR(NAME, spelling, precedence) [TOKEN_##NAME] = (precedence),
static const uint8_t precedences[TOKEN_KIND_COUNT] = {['|'] = 3,
                                                      ['^'] = 4,
                                                      ['&'] = 5,
                                                      ['<'] = 7,
                                                      ['>'] = 7,
                                                      ['+'] = 9,
                                                      ['-'] = 9,
                                                      ['*'] = 10,
                                                      ['/'] = 10,
                                                      ['%'] = 10,
                                                      HLSL_OPERATORS(RANK_OPERATOR)};

unsigned token_precedence(unsigned kind) { return precedences[kind]; }

void lexer_add_keywords(Compiler *c) {
    for (unsigned kind = KEYWORD_BREAK; kind < TOKEN_KIND_COUNT; kind++)
        hlsl_name_of(c, spellings[kind])->keyword = (uint8_t)kind;
}

Lexer lexer_start(const char *text, size_t size, Location start) {
    return (Lexer){.begin = text, .at = text, .end = text + size, .start = start, .starts_line = true};
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_'; }
static bool is_newline(char c) { return c == '\n' || c == '\r'; }
static char peek(const Lexer *lexer, const char *at) { return at < lexer->end ? *at : '\0'; }

/* Where the next line starts, if `at` is a backslash that joins it to this one. */
static const char *after_splice(const Lexer *lexer, const char *at) {
    if (*at != '\\' || !is_newline(peek(lexer, at + 1))) return NULL;
    return at + (at[1] == '\r' && peek(lexer, at + 2) == '\n' ? 3 : 2);
}

static const char *after_line_comment(const Lexer *lexer, const char *at) {
    while (at < lexer->end && !is_newline(*at)) {
        /* A Shift-JIS character may end in the byte of a backslash. */
        const char *next_line = *at == '\\' && (uint8_t)at[-1] < 0x80 ? after_splice(lexer, at) : NULL;
        at = next_line ? next_line : at + 1;
    }
    return at;
}

static const char *after_block_comment(Compiler *c, Lexer *lexer, const char *start) {
    for (const char *at = start + 2; (at = memchr(at, '*', (size_t)(lexer->end - at))); at++)
        if (peek(lexer, at + 1) == '/') return at + 2;
    lexer->at = start;
    hlsl_report(c, lexer_location(lexer), c->leniency | ERROR_OPEN_COMMENT);
    return lexer->end;
}

static void skip_space(Compiler *c, Lexer *lexer, bool in_line) {
    enum { DOS_END_OF_FILE = 26 };
    const char *at = lexer->at;
    while (at < lexer->end) {
        if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v' || *at == DOS_END_OF_FILE)
            at++;
        else if (is_newline(*at) && !in_line)
            at++, lexer->starts_line = true;
        else if (*at == '/' && peek(lexer, at + 1) == '/')
            at = after_line_comment(lexer, at);
        else if (*at == '/' && peek(lexer, at + 1) == '*')
            at = after_block_comment(c, lexer, at);
        else if (after_splice(lexer, at))
            at = after_splice(lexer, at);
        else
            break;
    }
    lexer->at = at;
}

static bool starts_name(const Lexer *lexer, const char *at) {
    return is_letter(peek(lexer, at)) ||
           (peek(lexer, at) == ':' && peek(lexer, at + 1) == ':' && is_letter(peek(lexer, at + 2)));
}

/* As in fxc, a qualified name is one token, which a macro may be named by. */
static const char *after_name(const Lexer *lexer, const char *at) {
    while (starts_name(lexer, at)) {
        if (*at == ':') at += 2;
        while (at < lexer->end && (is_letter(*at) || is_digit(*at))) at++;
    }
    return at;
}

static const char *after_number(const Lexer *lexer, const char *at) {
    bool hexadecimal = *at == '0' && (peek(lexer, at + 1) | 32) == 'x';
    while (is_digit(peek(lexer, at))) at++;
    /* The point of 1.xxx belongs to a swizzle. */
    if (peek(lexer, at) == '.' && !(peek(lexer, at + 1) && strchr("xyzwrgba", at[1]))) at++;
    if (at[-1] == '.' && lexer->end - at >= 4 && !memcmp(at, "#INF", 4)) at += 4;
    for (; at < lexer->end; at++) {
        bool exponent_sign = (*at == '+' || *at == '-') && (at[-1] | 32) == 'e' && !hexadecimal;
        if (!is_digit(*at) && !is_letter(*at) && !exponent_sign) break;
    }
    return at;
}

/* NULL if the line ends first. */
static const char *after_quoted(const Lexer *lexer, const char *at) {
    for (char quote = *at++; at < lexer->end && !is_newline(*at); at++) {
        if (*at == quote) return at + 1;
        if (after_splice(lexer, at))
            at = after_splice(lexer, at) - 1;
        else if (*at == '\\' && at + 1 < lexer->end)
            at++;
    }
    return NULL;
}

static uint8_t cut_punctuator(Lexer *lexer) {
    const char *at = lexer->at++;
    char second = peek(lexer, at + 1);
    if (second != *at && second != '=') return (uint8_t)*at;
    for (unsigned kind = TOKEN_BEFORE_OPERATORS + 1; kind < KEYWORD_BREAK; kind++) {
        const char *spelling = spellings[kind];
        if (spelling[0] != *at || spelling[1] != second || (spelling[2] && spelling[2] != peek(lexer, at + 2)))
            continue;
        lexer->at = at + strlen(spelling);
        return (uint8_t)kind;
    }
    return (uint8_t)*at;
}

Token lexer_next(Compiler *c, Lexer *lexer, bool in_line) {
    const char *before = lexer->at;
    skip_space(c, lexer, in_line);
    const char *at = lexer->at, *end;
    Token token = {.location = lexer_location(lexer),
                   .flags = (lexer->starts_line ? TOKEN_STARTS_LINE : 0) | (at != before ? TOKEN_AFTER_SPACE : 0)};
    if (at == lexer->end || is_newline(*at)) return token;
    lexer->starts_line = false;
    if (starts_name(lexer, at)) {
        token.kind = TOKEN_NAME;
        end = after_name(lexer, at);
    } else if (is_digit(*at) || (*at == '.' && is_digit(peek(lexer, at + 1)))) {
        token.kind = TOKEN_NUMBER;
        end = after_number(lexer, at);
    } else if ((*at == '"' || *at == '\'') && (end = after_quoted(lexer, at))) {
        token.kind = *at == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    } else if (*at > ' ' && *at <= '~') {
        token.kind = cut_punctuator(lexer);
        return token;
    } else {
        token.kind = TOKEN_INVALID;
        for (end = at + 1; (uint8_t)peek(lexer, end) >= 0x80;) end++;
    }
    token.name = hlsl_name(c, at, (size_t)(end - at));
    lexer->at = end;
    return token;
}

void lexer_skip_line(Compiler *c, Lexer *lexer) {
    for (skip_space(c, lexer, true); lexer->at < lexer->end && !is_newline(*lexer->at); skip_space(c, lexer, true)) {
        const char *after = *lexer->at == '"' ? after_quoted(lexer, lexer->at) : NULL;
        lexer->at = after ? after : lexer->at + 1;
    }
}

const char *token_spelling(Compiler *c, Token token) {
    if (token.name) return token.name->text;
    if (token.kind == TOKEN_END) return "";
    return spellings[token.kind] ? spellings[token.kind] : hlsl_name(c, (const char *)&token.kind, 1)->text;
}

const char *token_string(Compiler *c, Token token) {
    return hlsl_name(c, token.name->text + 1, token.name->length - 2)->text;
}

/* strtod reads the point of the caller's locale, so it is given digits and an exponent alone. */
static const char *read_real(const char *at, double *value) {
    enum { DIGITS = 40, LARGEST_EXPONENT = 100000000 };
    char text[DIGITS + 24] = "0";
    size_t length = 1;
    long exponent = 0;
    for (bool fraction = false; is_digit(*at) || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
        } else if (length == DIGITS) {
            exponent += !fraction;
        } else {
            if (length > 1 || *at != '0') text[length++] = *at;
            exponent -= fraction;
        }
    }
    if ((*at | 32) == 'e' && is_digit(at[at[1] == '+' || at[1] == '-' ? 2 : 1])) {
        char *end;
        long written = strtol(at + 1, &end, 10);
        exponent += CLAMP(written, -LARGEST_EXPONENT, LARGEST_EXPONENT);
        at = end;
    }
    if (!strncmp(at, "#INF", 4)) exponent = LARGEST_EXPONENT, at += 4;
    snprintf(text + length, sizeof text - length, "e%ld", exponent);
    *value = strtod(text, NULL);
    return at;
}

static bool read_character(const char *text, Number *number) {
    static const char escapes[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    const char *escape = strchr(escapes, text[2]);
    if (text[1] != '\\')
        number->integer = (uint8_t)text[1];
    else if (is_digit(text[2]))
        number->integer = (uint32_t)strtoul(text + 2, NULL, 8);
    else if (text[2] == 'x')
        number->integer = (uint32_t)strtoul(text + 3, NULL, 16);
    else
        number->integer = (uint8_t)(escape ? meanings[escape - escapes] : text[2]);
    return text[1] == '\\' || text[2] == '\'';
}

static unsigned digit_value(char c) {
    return is_digit(c) ? (unsigned)(c - '0') : is_letter(c) ? (unsigned)((c | 32) - 'a' + 10) : UINT32_MAX;
}

bool token_number(Token token, Number *number) {
    *number = (Number){0};
    const char *text = token.name->text, *at = text;
    if (token.kind == TOKEN_CHARACTER) return read_character(text, number);
    while (is_digit(*at)) at++;
    number->is_float = *at == '.' || (*at | 32) == 'e' || (*at | 32) == 'f' || (*at | 32) == 'h';
    if (number->is_float) {
        at = read_real(text, &number->real);
        number->is_half = (*at | 32) == 'h';
        number->is_long = (*at | 32) == 'l';
        number->has_float_suffix = (*at | 32) == 'f';
        return !at[number->is_half || number->is_long || number->has_float_suffix];
    }
    number->is_decimal = *text != '0';
    unsigned base = number->is_decimal ? 10 : (text[1] | 32) == 'x' ? 16 : 8;
    const char *end = text + (base == 16 ? 2 : 0);
    for (; digit_value(*end) < base; end++) number->integer = number->integer * base + digit_value(*end);
    for (; (*end | 32) == 'u' || (*end | 32) == 'l'; end++)
        *((*end | 32) == 'u' ? &number->is_unsigned : &number->is_long) = true;
    return !*end;
}
