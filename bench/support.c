/* Memory, text, files and texture sizes, for the scenes and the APIs alike. */
#include "gfx.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void die(const char *format, ...) {
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) die("out of memory");
    return memory;
}

char *print(const char *format, ...) {
    va_list args, again;
    va_start(args, format);
    va_copy(again, args);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    char *text = zeroed(size, 1);
    vsnprintf(text, size, format, again);
    va_end(again);
    va_end(args);
    return text;
}

char *read_file(const char *path, size_t *size) {
    enum { LARGEST = 1 << 18 };
    static char bytes[LARGEST];
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    size_t length = fread(bytes, 1, LARGEST, file);
    if (!feof(file)) die("cannot read all of %s", path);
    fclose(file);
    if (size) *size = length;
    return memcpy(zeroed(length + 1, 1), bytes, length);
}

uint32_t level_count(TextureDesc desc) {
    return desc.mips ? 32 - (uint32_t)__builtin_clz(MAX(desc.width, desc.height)) : 1;
}

Level texture_level(TextureDesc desc, uint32_t number) {
    uint32_t edge = desc.format >= BC1 ? 4 : 1, bytes = desc.format == BC1 ? 8 : desc.format == BC3 ? 16 : 4;
    Level level = {0};
    for (uint32_t i = 0; i <= number; i++) {
        level = (Level){MAX(desc.width >> i, 1), MAX(desc.height >> i, 1), .offset = level.offset + level.size};
        level.pitch = divide_up(level.width, edge) * bytes;
        level.size = divide_up(level.height, edge) * level.pitch;
    }
    return level;
}

uint32_t color_count(PassDesc desc) {
    uint32_t count = 0;
    while (count < MAX_TARGETS && desc.colors[count]) count++;
    return count;
}
