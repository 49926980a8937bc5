/* Messages in fxc's form, each with its source line and a caret, and suggestions for misspelt names. */
#include "shader/hlsl/compiler.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

enum { QUOTED_BEFORE = 100, QUOTED_AFTER = 60, LONGEST_MESSAGE = 1024, LONGEST_SUGGESTION = 48 };

static void append_string(Compiler *c, const char *text) { hlsl_append(c, &c->messages, text, strlen(text)); }

static void quote_line(Compiler *c, Position position) {
    const char *caret = position.line_text + position.column - 1;
    const char *begin = caret - MIN(position.column - 1, (uint32_t)QUOTED_BEFORE), *end = caret;
    while (end < position.file_end && end < caret + QUOTED_AFTER && *end != '\n' && *end != '\r') end++;
    hlsl_append(c, &c->messages, begin, (size_t)(end - begin));
    append_string(c, "\n");
    for (const char *at = begin; at < caret; at++)
        if ((*at & 0xc0) != 0x80) append_string(c, *at == '\t' ? "\t" : " ");
    append_string(c, "^\n");
}

/* Inlining and unrolling meet the same line many times. */
static bool is_new(Compiler *c, Location location, unsigned code) {
    uint64_t key = (uint64_t)location << 32 | code;
    for (unsigned i = 0; i < c->reported.count; i++)
        if (c->reported.items[i] == key) return false;
    ARRAY_PUSH(c->arena, c->reported, key);
    return true;
}

void hlsl_report(Compiler *c, Location location, unsigned code, const char *format, ...) {
    bool error = !(code & WARNING);
    if (!error) {
        error = c->request->flags & HLSL_WARNINGS_ARE_ERRORS;
        for (unsigned i = 0; i < c->warning_rules.count; i++) {
            if (c->warning_rules.items[i].code != (code & MESSAGE_NUMBER)) continue;
            if (!c->warning_rules.items[i].as_error) return;
            error = true;
        }
    }
    if ((!error && c->reported.count >= LIMIT_MESSAGES) || !is_new(c, location, code)) return;

    char text[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    Position position = location ? hlsl_position(c, location) : (Position){0};
    if (location)
        append_string(c, arena_print(c->arena, "%s(%u,%u): ", position.file_name, position.line, position.column));
    append_string(c, arena_print(c->arena, "%s X%04u: %s\n", error ? "error" : "warning", code & MESSAGE_NUMBER, text));
    if (location) quote_line(c, position);
    if (error && !c->error_count) c->first_error = code;
    if (error && ++c->error_count == LIMIT_MESSAGES) hlsl_stop(c);
}

void hlsl_stop(Compiler *c) {
    c->stopped = true;
    arena_abandon(c->arena);
}

/* Edits, where swapping two neighbours is one and a change of case is none. */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t table[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = table[i - 1][j - 1] + (tolower((uint8_t)a[i - 1]) != tolower((uint8_t)b[j - 1]));
                best = MIN(best, MIN(table[i - 1][j], table[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, table[i - 2][j - 2] + 1);
            table[i][j] = (uint8_t)best;
        }
    }
    return table[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *name) {
    size_t wanted_length = strlen(suggestion->wanted), length = strlen(name), allowed = MIN(wanted_length / 3, 2u);
    if (MAX(length, wanted_length) > LONGEST_SUGGESTION || length > wanted_length + allowed ||
        wanted_length > length + allowed || !strcmp(name, suggestion->wanted))
        return;
    unsigned distance = edit_distance(suggestion->wanted, wanted_length, name, length);
    if (distance > allowed || (suggestion->best && distance >= suggestion->distance)) return;
    suggestion->best = name;
    suggestion->distance = distance;
}

const char *suggestion_text(Compiler *c, const Suggestion *suggestion) {
    return suggestion->best ? arena_print(c->arena, "; did you mean '%s'?", suggestion->best) : "";
}
