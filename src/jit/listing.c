/* Writes kernels, their code, and the map of symbols that Linux's perf reads. */
#include "jit/listing.h"

#include "base/log.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Listing listing_prepare(Arena *arena, IrProgram kernel, JitOptions options) {
    static unsigned serial;
    const char *folder = getenv("WEFT_JIT_DUMP");
    if (!folder || !*folder) return (Listing){0};
    unsigned number = __atomic_fetch_add(&serial, 1, __ATOMIC_RELAXED);
    char *label = arena_print(arena, "%04u-%.100s", number, options.name ? options.name : "kernel");
    for (char *letter = label; *letter; letter++)
        if (!isalnum((unsigned char)*letter)) *letter = '-';
    return (Listing){label, arena_print(arena, "%s/%s", folder, label), ir_print(arena, kernel)};
}

static void write_file(const char *stem, const char *extension, const char *mode, const void *data, size_t size) {
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s.%s", stem, extension);
    FILE *file = fopen(path, mode);
    bool written = file && fwrite(data, 1, size, file) == size;
    if (file) written &= fclose(file) == 0;
    if (!written) log_message("WEFT_JIT_DUMP: cannot write %s: %s", path, strerror(errno));
}

void listing_write(const Listing *listing, const JitRoutine *routine, MachineCode code) {
    if (!listing->label) return;
    size_t size = code.size - code.pool_size;
    write_file(listing->path, "ir", "w", listing->text, strlen(listing->text));
    write_file(listing->path, "bin", "wb", code.bytes + code.pool_size, size);
    char map[32], line[256];
    snprintf(map, sizeof map, "/tmp/perf-%d", (int)getpid());
    int length = snprintf(line, sizeof line, "%" PRIxPTR " %zx %s-x%u\n", (uintptr_t)routine->pages + code.pool_size,
                          size, listing->label, routine->lanes);
    write_file(map, "map", "a", line, (size_t)length);
}
