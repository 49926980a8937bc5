/* Source files, positions in them, and the table of names. */
#include "shader/hlsl/compiler.h"

enum { FIRST_BUCKETS = 512 };

static void grow_names(Compiler *c) {
    uint32_t count = c->bucket_count ? 4 * c->bucket_count : FIRST_BUCKETS;
    Name **buckets = ARENA_NEW(c->arena, Name *, count);
    for (uint32_t i = 0; i < c->bucket_count; i++) {
        for (Name *name = c->buckets[i], *next; name; name = next) {
            next = name->next;
            name->next = buckets[name->hash & (count - 1)];
            buckets[name->hash & (count - 1)] = name;
        }
    }
    c->buckets = buckets;
    c->bucket_count = count;
}

Name *hlsl_name(Compiler *c, const char *text, size_t length) {
    if (c->name_count == c->bucket_count) grow_names(c);
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++) hash = (hash + (uint8_t)text[i]) * 0x9e3779b1u;
    hash ^= hash >> 15;
    Name **bucket = &c->buckets[hash & (c->bucket_count - 1)];
    for (Name *name = *bucket; name; name = name->next)
        if (name->hash == hash && name->length == length && !memcmp(name->text, text, length)) return name;
    Name *name = arena_take(c->arena, sizeof *name + length + 1);
    *name = (Name){.next = *bucket, .hash = hash, .length = (uint32_t)length};
    memcpy(name->text, text, length);
    name->text[length] = 0;
    c->name_count++;
    return *bucket = name;
}

/* Leaves a terminator after the text. */
void hlsl_append(Compiler *c, Text *text, const char *bytes, size_t length) {
    while (text->capacity - text->count <= length)
        text->items = arena_grow_array(c->arena, text->items, &text->capacity, 1);
    memcpy(text->items + text->count, bytes, length);
    text->count += (unsigned)length;
    text->items[text->count] = 0;
}

static bool starts_with(const HlslFile *file, const char *mark) {
    return file->size >= strlen(mark) && !memcmp(file->text, mark, strlen(mark));
}

static bool is_utf16(const HlslFile *file) {
    if (starts_with(file, "\xff\xfe") || starts_with(file, "\xfe\xff")) return true;
    const char *text = file->text;
    return file->size >= 4 && !text[0] != !text[1] && !text[0] == !text[2] && !text[1] == !text[3];
}

Source *hlsl_add_source(Compiler *c, const HlslFile *file, Location cause) {
    const Source *last = c->sources.count ? c->sources.items[c->sources.count - 1] : NULL;
    Location start = last ? last->start + last->size + 1 : 1;
    if (file->size > LIMIT_SOURCE_BYTES || start + file->size > LIMIT_SOURCE_BYTES)
        HLSL_FATAL(c, cause, ERROR_LIMIT, "bytes of source", LIMIT_SOURCE_BYTES);
    if (is_utf16(file)) HLSL_FATAL(c, cause, ERROR_UTF16, file->name ? file->name : "the source");
    uint32_t skipped = starts_with(file, "\xef\xbb\xbf") ? 3 : 0;
    Source *source = ARENA_NEW(c->arena, Source, 1);
    *source = (Source){.file = file, .text = file->size ? file->text + skipped : "", .start = start};
    /* Programs often count the terminator in the size. */
    source->size = (uint32_t)strnlen(source->text, file->size - skipped);
    ARRAY_PUSH(c->arena, c->sources, source);
    size_t end = skipped + source->size;
    while (end < file->size && !file->text[end]) end++;
    if (end < file->size) hlsl_report(c, start + source->size, WARNING_NUL);
    return source;
}

static Source *source_at(const Compiler *c, Location location) {
    unsigned low = 0, high = c->sources.count;
    while (high - low > 1) {
        unsigned middle = (low + high) / 2;
        *(c->sources.items[middle]->start <= location ? &low : &high) = middle;
    }
    return c->sources.items[low];
}

unsigned hlsl_last_at_most(const void *items, size_t item_size, unsigned count, uint32_t key) {
    unsigned low = 0, high = count;
    while (high - low > 1) {
        unsigned middle = (low + high) / 2;
        uint32_t word;
        memcpy(&word, (const char *)items + middle * item_size, sizeof word);
        *(word <= key ? &low : &high) = middle;
    }
    return low;
}

static uint32_t line_index(Compiler *c, Source *source, Location location) {
    if (!source->line_starts.count) {
        ARRAY_PUSH(c->arena, source->line_starts, 0);
        for (uint32_t i = 0; i < source->size; i++) {
            bool lone_return = source->text[i] == '\r' && (i + 1 == source->size || source->text[i + 1] != '\n');
            if (source->text[i] == '\n' || lone_return) ARRAY_PUSH(c->arena, source->line_starts, i + 1);
        }
    }
    return hlsl_last_at_most(source->line_starts.items, sizeof(uint32_t), source->line_starts.count,
                             location - source->start);
}

Position hlsl_position(Compiler *c, Location location) {
    Source *source = source_at(c, location);
    uint32_t index = line_index(c, source, location), line_start = source->line_starts.items[index];
    Position position = {.file_name = source->file->name ? source->file->name : "memory",
                         .line = index + 1,
                         .column = location - source->start - line_start + 1,
                         .line_text = source->text + line_start,
                         .file_end = source->text + source->size};
    if (source->marks.count && source->marks.items[0].location < location) {
        const LineMark *mark =
            &source->marks
                 .items[hlsl_last_at_most(source->marks.items, sizeof *mark, source->marks.count, location - 1)];
        position.file_name = mark->file_name;
        position.line = mark->line + index - line_index(c, source, mark->location) - 1;
    }
    return position;
}
