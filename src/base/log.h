/* Messages to stderr, each one line that starts with "weft: ". */
#ifndef WEFT_BASE_LOG_H
#define WEFT_BASE_LOG_H

void log_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
