/* Tokens, and the lexer that cuts source text into them. */
#ifndef WEFT_SHADER_HLSL_TOKEN_H
#define WEFT_SHADER_HLSL_TOKEN_H

#include "shader/hlsl/compiler.h"

/* X(NAME, spelling, precedence as a binary operator). Longer spellings come before their prefixes. */
/* clang-format off */
#define HLSL_OPERATORS(X) \
    X(SHIFT_LEFT_ASSIGN, "<<=", 0) X(SHIFT_RIGHT_ASSIGN, ">>=", 0) X(ELLIPSIS, "...", 0) \
    X(ADD_ASSIGN, "+=", 0) X(SUBTRACT_ASSIGN, "-=", 0) X(MULTIPLY_ASSIGN, "*=", 0) X(DIVIDE_ASSIGN, "/=", 0) \
    X(REMAINDER_ASSIGN, "%=", 0) X(AND_ASSIGN, "&=", 0) X(OR_ASSIGN, "|=", 0) X(XOR_ASSIGN, "^=", 0) \
    X(INCREMENT, "++", 0) X(DECREMENT, "--", 0) X(SCOPE, "::", 0) X(PASTE, "##", 0) \
    X(LOGICAL_OR, "||", 1) X(LOGICAL_AND, "&&", 2) X(EQUAL, "==", 6) X(NOT_EQUAL, "!=", 6) \
    X(LESS_EQUAL, "<=", 7) X(GREATER_EQUAL, ">=", 7) X(SHIFT_LEFT, "<<", 8) X(SHIFT_RIGHT, ">>", 8)

/* X(NAME, spelling) */
#define HLSL_KEYWORDS(X) \
    X(BREAK, "break") X(CASE, "case") X(CBUFFER, "cbuffer") X(CLASS, "class") X(COMPILE, "compile") \
    X(CONTINUE, "continue") X(DEFAULT, "default") X(DISCARD, "discard") X(DO, "do") X(ELSE, "else") \
    X(FALSE, "false") X(FOR, "for") X(FXGROUP, "fxgroup") X(IF, "if") X(INTERFACE, "interface") \
    X(MATRIX, "matrix") X(NAMESPACE, "namespace") X(NULL, "NULL") X(PACKOFFSET, "packoffset") X(PASS, "pass") \
    X(REGISTER, "register") X(RETURN, "return") X(SAMPLER_STATE, "sampler_state") X(STRING, "string") \
    X(STRUCT, "struct") X(SWITCH, "switch") X(TBUFFER, "tbuffer") X(TECHNIQUE, "technique") \
    X(TECHNIQUE10, "technique10") X(TECHNIQUE11, "technique11") X(TRUE, "true") X(TYPEDEF, "typedef") \
    X(UNSIGNED, "unsigned") X(VECTOR, "vector") X(VOID, "void") X(WHILE, "while")

/* Keywords too. From CENTROID on they may also name a variable. */
#define HLSL_MODIFIERS(X) \
    X(CONST, "const") X(STATIC, "static") X(UNIFORM, "uniform") X(EXTERN, "extern") X(SHARED, "shared") \
    X(GROUPSHARED, "groupshared") X(VOLATILE, "volatile") X(INLINE, "inline") X(EXPORT, "export") \
    X(IN, "in") X(OUT, "out") X(INOUT, "inout") X(ROW_MAJOR, "row_major") X(COLUMN_MAJOR, "column_major") \
    X(UNORM, "unorm") X(SNORM, "snorm") X(NOINTERPOLATION, "nointerpolation") X(POINT, "point") X(LINE, "line") \
    X(TRIANGLE, "triangle") X(LINEADJ, "lineadj") X(TRIANGLEADJ, "triangleadj") \
    X(CENTROID, "centroid") X(LINEAR, "linear") X(NOPERSPECTIVE, "noperspective") X(SAMPLE, "sample") \
    X(PRECISE, "precise") X(GLOBALLYCOHERENT, "globallycoherent")

/* A punctuator of one character is that character. The lexer gives every word as TOKEN_NAME; the preprocessor's
 * output has keywords. */
typedef enum {
    TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_CHARACTER, TOKEN_INVALID, TOKEN_PARAMETER, TOKEN_PRAGMA,
    TOKEN_BEFORE_OPERATORS = 127,
#define X(NAME, ...) TOKEN_##NAME,
    HLSL_OPERATORS(X)
#undef X
#define X(NAME, ...) KEYWORD_##NAME,
    HLSL_KEYWORDS(X)
    HLSL_MODIFIERS(X)
#undef X
    TOKEN_KIND_COUNT
} TokenKind;
/* clang-format on */

enum {
    TOKEN_STARTS_LINE = 1,
    TOKEN_AFTER_SPACE = 2,
    TOKEN_NO_EXPANSION = 4, /* the name of a macro, met inside its own expansion */
    TOKEN_ROW_MAJOR = 8,    /* the order of matrices that has been asked for here */
    TOKEN_COLUMN_MAJOR = 16,
};

typedef struct {
    Name *name; /* the spelling; NULL for a punctuator */
    Location location;
    uint8_t kind, flags, parameter;
} Token;
typedef ARRAY(Token) Tokens;

typedef struct {
    const char *begin, *at, *end;
    Location start;
    bool starts_line;
} Lexer;

typedef struct {
    bool is_float, is_unsigned, is_long, is_half, has_float_suffix, is_decimal;
    uint32_t integer; /* wrapped */
    double real;
} Number;

void lexer_add_keywords(Compiler *c);
Lexer lexer_start(const char *text, size_t size, Location start);
/* With `in_line`, the end of the line is TOKEN_END. */
Token lexer_next(Compiler *c, Lexer *lexer, bool in_line);
void lexer_skip_line(Compiler *c, Lexer *lexer);
static inline Location lexer_location(const Lexer *lexer) {
    return lexer->start + (Location)(lexer->at - lexer->begin);
}

const char *token_spelling(Compiler *c, Token token);
unsigned token_precedence(unsigned kind);           /* 0 unless it is a binary operator */
bool token_number(Token token, Number *number);     /* of a number or a character; false if it is malformed */
const char *token_string(Compiler *c, Token token); /* without its quotes */

/* All the tokens of the request's source, ending with TOKEN_END. Pragmas are among them only `for_text`. */
Tokens preprocess_source(Compiler *c, bool for_text);
Text preprocess_to_text(Compiler *c, Tokens tokens);

#endif
