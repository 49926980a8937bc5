/* The search for an #included file. */
#include "api/d3dcompiler/file_includes.h"

#include "base/file.h"

#include <string.h>

static const char *find_beside(Arena *arena, const char *neighbour, const char *name) {
    return neighbour ? file_find(arena, neighbour, path_folder_length(neighbour), name) : NULL;
}

static bool open_file(void *context, const char *name, bool system, const HlslFile *parent, HlslFile *file) {
    const FileIncludes *search = context;
    Arena *arena = search->arena;
    (void)system;
    const char *path = find_beside(arena, search->source_first ? search->source : parent->name, name);
    if (!path) path = find_beside(arena, search->source_first ? parent->name : search->source, name);
    for (size_t i = 0; !path && i < search->folder_count; i++)
        path = file_find(arena, search->folders[i], strlen(search->folders[i]), name);
    if (!path) path = find_beside(arena, "", name);
    if (!path) return false;
    file->name = path;
    file->text = file_read(arena, path, &file->size);
    return file->text;
}

HlslIncludes file_includes(FileIncludes *search) { return (HlslIncludes){.open = open_file, .context = search}; }
