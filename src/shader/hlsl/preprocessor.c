/* Directives and included files. */
#include "shader/hlsl/preprocessor.h"

#include <strings.h>

static OpenFile *current_file(Preprocessor *pp) { return &pp->files[pp->file_count - 1]; }
static bool is_word(Token token, const char *word) {
    return token.kind == TOKEN_NAME && !strcmp(token.name->text, word);
}

void preprocess_count(Preprocessor *pp, size_t tokens, Location location) {
    pp->token_count += tokens;
    if (pp->token_count > LIMIT_TOKENS)
        HLSL_FATAL(pp->c, location, ERROR_LIMIT, "tokens, with macros expanded", LIMIT_TOKENS);
}

static void enter_file(Preprocessor *pp, const HlslFile *file, Location cause) {
    Source *source = hlsl_add_source(pp->c, file, cause);
    pp->files[pp->file_count++] =
        (OpenFile){lexer_start(source->text, source->size, source->start), source, pp->conditions.count};
}

static const char *rest_of_line(Compiler *c, Lexer *line) {
    while (line->at < line->end && (*line->at == ' ' || *line->at == '\t')) line->at++;
    const char *begin = line->at;
    lexer_skip_line(c, line);
    return hlsl_name(c, begin, (size_t)(line->at - begin))->text;
}

/* A backslash in the name of a file escapes nothing, so the name is not read as a token. */
static const char *read_file_name(Compiler *c, const char *text, bool *system) {
    *system = *text == '<';
    const char *end = *text == '"' || *system ? strchr(text + 1, *system ? '>' : '"') : NULL;
    return end ? hlsl_name(c, text + 1, (size_t)(end - text - 1))->text : NULL;
}

static Tokens expand_line(Preprocessor *pp, Lexer *line) {
    Tokens tokens = {0};
    for (Token token; (token = lexer_next(pp->c, line, true)).kind != TOKEN_END;) {
        preprocess_count(pp, 1, token.location);
        ARRAY_PUSH(pp->c->arena, tokens, token);
    }
    return macro_expand_list(pp, tokens.items, tokens.count);
}

static const char *read_included_name(Preprocessor *pp, Lexer *line, bool *system) {
    Lexer literal = *line;
    const char *name = read_file_name(pp->c, rest_of_line(pp->c, &literal), system);
    if (name) return name;
    Tokens tokens = expand_line(pp, line);
    Text text = {0};
    for (unsigned i = 0; i < tokens.count; i++) {
        const char *spelling = token_spelling(pp->c, tokens.items[i]);
        preprocess_count(pp, strlen(spelling), tokens.items[i].location);
        hlsl_append(pp->c, &text, spelling, strlen(spelling));
    }
    return text.count ? read_file_name(pp->c, text.items, system) : NULL;
}

/* #pragma once is remembered as a macro whose name no program can spell. */
static Name *once_marker(Compiler *c, const HlslFile *file) {
    return hlsl_name_of(c, arena_print(c->arena, "#once %s", file->name ? file->name : ""));
}

static void run_include(Preprocessor *pp, Lexer *line, Location location) {
    Compiler *c = pp->c;
    const HlslIncludes *includes = &c->request->includes;
    bool system;
    const char *name = read_included_name(pp, line, &system);
    if (!name) HLSL_FATAL(c, location, ERROR_DIRECTIVE_SYNTAX, "the name of a file");
    if (!includes->open) HLSL_FATAL(c, location, ERROR_NO_INCLUDES, name);
    if (pp->file_count > LIMIT_INCLUDE_DEPTH) HLSL_FATAL(c, location, ERROR_INCLUDE_DEPTH, name, LIMIT_INCLUDE_DEPTH);
    if (c->opened.count == LIMIT_INCLUDES) HLSL_FATAL(c, location, ERROR_LIMIT, "included files", LIMIT_INCLUDES);
    HlslFile *file = ARENA_NEW(c->arena, HlslFile, 1);
    file->name = name;
    /* Listed first, so that running out of memory cannot lose an open file. */
    ARRAY_PUSH(c->arena, c->opened, file);
    c->opened.count--;
    if (!includes->open(includes->context, name, system, current_file(pp)->source->file, file))
        HLSL_FATAL(c, location, ERROR_NO_FILE, name);
    c->opened.count++;
    if (!once_marker(c, file)->macro) enter_file(pp, file, location);
}

static void run_define(Preprocessor *pp, Lexer *line, Location location) {
    (void)location;
    macro_define(pp, line);
}

static Name *read_macro_name(Compiler *c, Lexer *line, Location location) {
    Token token = lexer_next(c, line, true);
    if (token.kind != TOKEN_NAME) HLSL_FATAL(c, location, ERROR_DIRECTIVE_SYNTAX, "the name of a macro");
    return token.name;
}

static void run_undef(Preprocessor *pp, Lexer *line, Location location) {
    read_macro_name(pp->c, line, location)->macro = NULL;
}

static void run_error(Preprocessor *pp, Lexer *line, Location location) {
    HLSL_FATAL(pp->c, location, ERROR_DIRECTIVE, rest_of_line(pp->c, line));
}

static void run_line(Preprocessor *pp, Lexer *line, Location location) {
    Compiler *c = pp->c;
    Tokens tokens = expand_line(pp, line);
    Number number;
    if (!tokens.count || tokens.items[0].kind != TOKEN_NUMBER || !token_number(tokens.items[0], &number) ||
        number.is_float)
        HLSL_FATAL(c, location, ERROR_DIRECTIVE_SYNTAX, "a line number");
    bool named = tokens.count > 1 && tokens.items[1].kind == TOKEN_STRING;
    const char *name = named ? token_string(c, tokens.items[1]) : hlsl_position(c, location).file_name;
    ARRAY_PUSH(c->arena, current_file(pp)->source->marks, (LineMark){lexer_location(line), number.integer, name});
}

static void add_warning_rule(Compiler *c, WarningRule rule) {
    enum { CODES = 10000 };
    for (unsigned i = 0; i < c->warning_rules.count; i++)
        if (c->warning_rules.items[i].code == rule.code) return;
    if (rule.code < CODES) ARRAY_PUSH(c->arena, c->warning_rules, rule);
}

static void run_warning_pragma(Compiler *c, Lexer *line) {
    Token action = {0};
    Number number;
    for (Token token; (token = lexer_next(c, line, true)).kind != TOKEN_END;) {
        if (token.kind == TOKEN_NAME) action = token;
        if (token.kind == TOKEN_NUMBER && token_number(token, &number) &&
            (is_word(action, "disable") || is_word(action, "error")))
            add_warning_rule(c, (WarningRule){number.integer, is_word(action, "error")});
    }
}

static void run_pragma(Preprocessor *pp, Lexer *line, Location location) {
    Compiler *c = pp->c;
    Lexer whole = *line;
    Token token = lexer_next(c, line, true);
    if (is_word(token, "once")) {
        once_marker(c, current_file(pp)->source->file)->macro = ARENA_NEW(c->arena, Macro, 1);
    } else if (pp->for_text) {
        Name *text = hlsl_name_of(c, arena_print(c->arena, "#pragma %s", rest_of_line(c, &whole)));
        ARRAY_PUSH(c->arena, pp->output, (Token){.kind = TOKEN_PRAGMA, .name = text, .location = location});
    } else if (is_word(token, "warning")) {
        run_warning_pragma(c, line);
    } else if (is_word(token, "pack_matrix")) {
        if (lexer_next(c, line, true).kind != '(' || (token = lexer_next(c, line, true)).kind != TOKEN_NAME) return;
        if (!strcasecmp(token.name->text, "row_major")) pp->order = TOKEN_ROW_MAJOR;
        if (!strcasecmp(token.name->text, "column_major")) pp->order = TOKEN_COLUMN_MAJOR;
    }
}

/* Runs an #elif, #else or #endif. True if the lines after it are compiled. */
static bool continue_condition(Preprocessor *pp, Lexer *line, Token directive) {
    Compiler *c = pp->c;
    if (pp->conditions.count == current_file(pp)->outer_conditions) {
        hlsl_report(c, directive.location, c->leniency | ERROR_NO_IF, directive.name->text);
        return true;
    }
    Condition *condition = &pp->conditions.items[pp->conditions.count - 1];
    if (is_word(directive, "endif")) {
        pp->conditions.count--;
        return true;
    }
    if (condition->in_else) {
        hlsl_report(c, directive.location, c->leniency | ERROR_AFTER_ELSE, directive.name->text);
        return condition->is_active;
    }
    condition->in_else = is_word(directive, "else");
    condition->is_active = !condition->taken && (condition->in_else || condition_evaluate(pp, line));
    condition->taken |= condition->is_active;
    return condition->is_active;
}

static bool opens_condition(Token token) {
    return is_word(token, "if") || is_word(token, "ifdef") || is_word(token, "ifndef");
}
static bool continues_condition(Token token) {
    return is_word(token, "elif") || is_word(token, "else") || is_word(token, "endif");
}

static void skip_group(Preprocessor *pp, Lexer *lexer) {
    for (unsigned depth = 0;;) {
        lexer_skip_line(pp->c, lexer);
        Token token = lexer_next(pp->c, lexer, false);
        if (token.kind == TOKEN_END) return;
        if (token.kind != '#') continue;
        token = lexer_next(pp->c, lexer, true);
        if (opens_condition(token))
            depth++;
        else if (depth)
            depth -= is_word(token, "endif");
        else if (continues_condition(token) && continue_condition(pp, lexer, token))
            return;
    }
}

static void begin_condition(Preprocessor *pp, Lexer *line, Token directive) {
    bool taken = is_word(directive, "if")
                     ? condition_evaluate(pp, line)
                     : !read_macro_name(pp->c, line, directive.location)->macro == is_word(directive, "ifndef");
    ARRAY_PUSH(pp->c->arena, pp->conditions, (Condition){.location = directive.location, .taken = taken});
    if (!taken) skip_group(pp, line);
}

static void run_directive(Preprocessor *pp, Lexer *line) {
    static const struct {
        const char *name;
        void (*run)(Preprocessor *pp, Lexer *line, Location location);
    } directives[] = {{"define", run_define}, {"include", run_include}, {"pragma", run_pragma},
                      {"undef", run_undef},   {"line", run_line},       {"error", run_error}};
    Token token = lexer_next(pp->c, line, true);
    size_t i = 0;
    while (i < COUNT_OF(directives) && !is_word(token, directives[i].name)) i++;
    if (i < COUNT_OF(directives)) {
        directives[i].run(pp, line, token.location);
    } else if (opens_condition(token)) {
        begin_condition(pp, line, token);
    } else if (continues_condition(token)) {
        if (!continue_condition(pp, line, token)) skip_group(pp, line);
    } else if (token.kind != TOKEN_END) {
        hlsl_report(pp->c, token.location, pp->c->leniency | ERROR_UNKNOWN_DIRECTIVE, token_spelling(pp->c, token));
    }
    lexer_skip_line(pp->c, line);
}

Token preprocess_read(Preprocessor *pp) {
    for (;;) {
        OpenFile *file = current_file(pp);
        Token token = lexer_next(pp->c, &file->lexer, false);
        if (token.kind == '#' && token.flags & TOKEN_STARTS_LINE) {
            run_directive(pp, &file->lexer);
            continue;
        }
        if (token.kind != TOKEN_END) {
            preprocess_count(pp, 1, token.location);
            return token;
        }
        while (pp->conditions.count > file->outer_conditions)
            hlsl_report(pp->c, pp->conditions.items[--pp->conditions.count].location, pp->c->leniency | ERROR_NO_ENDIF);
        if (pp->file_count == 1) return token;
        pp->file_count--;
    }
}

static void predefine(Preprocessor *pp, const char *name, const char *value) {
    HlslFile *file = ARENA_NEW(pp->c->arena, HlslFile, 1);
    file->name = "<definitions>";
    file->text = arena_print(pp->c->arena, "%s %s", name, value ? value : "");
    file->size = strlen(file->text);
    const Source *source = hlsl_add_source(pp->c, file, 0);
    Lexer line = lexer_start(source->text, source->size, source->start);
    macro_define(pp, &line);
}

/* Makes one name of `a :: b`, as the lexer does of `a::b`. */
static void join_qualifier(Preprocessor *pp, Token *token) {
    Tokens *output = &pp->output;
    if (output->count < 2 || output->items[output->count - 1].kind != TOKEN_SCOPE) return;
    const Token *before = &output->items[--output->count - 1];
    output->count -= before->kind == TOKEN_NAME;
    const char *text =
        arena_print(pp->c->arena, "%s::%s", before->kind == TOKEN_NAME ? before->name->text : "", token->name->text);
    preprocess_count(pp, strlen(text), token->location);
    token->name = hlsl_name_of(pp->c, text);
}

Tokens preprocess_source(Compiler *c, bool for_text) {
    Macro line_macro = {.kind = MACRO_LINE}, file_macro = {.kind = MACRO_FILE};
    Preprocessor pp = {.c = c, .for_text = for_text, .order = c->request->flags & HLSL_ROW_MAJOR ? TOKEN_ROW_MAJOR : 0};
    if (!for_text) lexer_add_keywords(c);
    hlsl_name_of(c, "__LINE__")->macro = arena_copy(c->arena, &line_macro, sizeof line_macro);
    hlsl_name_of(c, "__FILE__")->macro = arena_copy(c->arena, &file_macro, sizeof file_macro);
    for (const HlslMacro *macro = c->request->macros; macro && macro->name; macro++)
        predefine(&pp, macro->name, macro->value);
    enter_file(&pp, &c->request->source, 0);
    pp.output.capacity = pp.files[0].source->size / 6 + 16;
    pp.output.items = arena_take(c->arena, pp.output.capacity * sizeof(Token));
    for (;;) {
        Token token = macro_next(&pp);
        if (token.kind == TOKEN_NAME && !for_text) join_qualifier(&pp, &token);
        if (token.kind == TOKEN_NAME && token.name->keyword) token.kind = token.name->keyword;
        token.flags |= pp.order;
        ARRAY_PUSH(c->arena, pp.output, token);
        if (token.kind == TOKEN_END) return pp.output;
    }
}

Text preprocess_to_text(Compiler *c, Tokens tokens) {
    enum { MOST_BLANK_LINES = 8 };
    Text text = {0};
    Position at = {0};
    bool line_is_empty = true;
    for (const Token *token = tokens.items; token->kind != TOKEN_END; token++) {
        Position position = hlsl_position(c, token->location);
        if (position.file_name != at.file_name || position.line - at.line > MOST_BLANK_LINES) {
            const char *mark = arena_print(c->arena, "%s#line %u \"%s\"\n", line_is_empty ? "" : "\n", position.line,
                                           position.file_name);
            hlsl_append(c, &text, mark, strlen(mark));
            at = position;
            line_is_empty = true;
        }
        for (; at.line < position.line; at.line++, line_is_empty = true) hlsl_append(c, &text, "\n", 1);
        if (!line_is_empty) hlsl_append(c, &text, " ", 1);
        const char *spelling = token_spelling(c, *token);
        hlsl_append(c, &text, spelling, strlen(spelling));
        line_is_empty = false;
        if (text.count > LIMIT_SOURCE_BYTES)
            HLSL_FATAL(c, token->location, ERROR_LIMIT, "bytes of source", LIMIT_SOURCE_BYTES);
    }
    hlsl_append(c, &text, "\n", 1);
    return text;
}
