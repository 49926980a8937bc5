/* The state that the parts of the preprocessor share. */
#ifndef WEFT_SHADER_HLSL_PREPROCESSOR_H
#define WEFT_SHADER_HLSL_PREPROCESSOR_H

#include "shader/hlsl/token.h"

typedef struct Macro {
    enum { MACRO_OBJECT, MACRO_FUNCTION, MACRO_LINE, MACRO_FILE } kind;
    unsigned parameter_count;
    bool variadic, expanding;
    Tokens body;
} Macro;

/* Tokens that are read before the file's. */
typedef struct {
    const Token *at, *end;
    Macro *macro;
} Expansion;

typedef struct {
    Lexer lexer;
    Source *source;
    unsigned outer_conditions;
} OpenFile;

typedef struct {
    Location location;
    bool taken, in_else, is_active;
} Condition;

typedef struct {
    Compiler *c;
    OpenFile files[LIMIT_INCLUDE_DEPTH + 1];
    unsigned file_count;
    ARRAY(Condition) conditions;
    ARRAY(Expansion) expansions;
    unsigned floor;    /* while a list is expanded by itself, the expansions that lie outside it */
    unsigned isolated; /* how many such lists are under way */
    size_t token_count;
    bool for_text;
    uint8_t order; /* the flag that tokens get for the order of matrices */
    Tokens output;
} Preprocessor;

/* The next token of the files, after any directives. */
Token preprocess_read(Preprocessor *pp);
void preprocess_count(Preprocessor *pp, size_t tokens, Location location);

void macro_define(Preprocessor *pp, Lexer *line);
Token macro_next(Preprocessor *pp); /* with macros expanded */
Tokens macro_expand_list(Preprocessor *pp, const Token *tokens, unsigned count);

bool condition_evaluate(Preprocessor *pp, Lexer *line);

#endif
