/* Messages to stderr. */
#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

void log_message(const char *format, ...) {
    /* One write, so that lines from several threads stay whole. */
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    fprintf(stderr, "weft: %s\n", line);
}
