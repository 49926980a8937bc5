/* Reading whole files, and finding them by the names that Windows programs use. */
#include "base/file.h"
#include "base/util.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static void *fail_with(int cause) {
    errno = cause;
    return NULL;
}

/* A pipe has no size to ask for, so the room is doubled until a read falls short. */
static char *read_to_end(Arena *arena, FILE *file, size_t room, size_t *size) {
    char *text = NULL;
    for (*size = 0; room <= INT32_MAX; room *= 2) {
        char *larger = arena_take(arena, room);
        if (!larger) return fail_with(ENOMEM);
        if (text) memcpy(larger, text, *size);
        text = larger;
        *size += fread(text + *size, 1, room - *size, file);
        if (*size == room) continue;
        text[*size] = 0;
        return ferror(file) ? NULL : text;
    }
    return fail_with(EFBIG);
}

char *file_read(Arena *arena, const char *path, size_t *size) {
    struct stat status;
    if (stat(path, &status)) return NULL;
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    /* Leaving a guard now would leak the file. */
    struct ArenaGuard *guard = arena->guard;
    arena->guard = NULL;
    char *text = read_to_end(arena, file, MAX((size_t)status.st_size + 1, 4096u), size);
    arena->guard = guard;
    int cause = errno;
    fclose(file);
    errno = cause;
    return text;
}

size_t path_folder_length(const char *path) {
    size_t length = strlen(path);
    while (length && path[length - 1] != '/' && path[length - 1] != '\\') length--;
    return length;
}

char *path_with_slashes(Arena *arena, const char *path) {
    char *copy = arena_copy(arena, path, strlen(path) + 1);
    for (char *separator = copy; separator && (separator = strchr(separator, '\\'));) *separator = '/';
    return copy;
}

static bool is_file(const char *path) {
    struct stat status;
    return !stat(path, &status) && !S_ISDIR(status.st_mode);
}

#ifdef _WIN32
#include <windows.h>

static bool is_absolute(const char *name) { return name[0] == '/' || name[0] == '\\' || (name[0] && name[1] == ':'); }
static void respell(char *path) { (void)path; }

char *path_from_wide(Arena *arena, const wchar_t *path) {
    int size = WideCharToMultiByte(CP_ACP, 0, path, -1, NULL, 0, NULL, NULL);
    char *narrow = arena_zeroed(arena, (size_t)size + 1, 1);
    if (!narrow) return fail_with(ENOMEM);
    WideCharToMultiByte(CP_ACP, 0, path, -1, narrow, size, NULL, NULL);
    return narrow;
}
#else
#include <dirent.h>
#include <strings.h>

static bool is_absolute(const char *name) { return name[0] == '/' || name[0] == '\\'; }

/* `name` ends the path. Of several entries that differ only in case, the first in byte order is taken. */
static void match_case(char *path, char *name) {
    struct stat status;
    if (!stat(path, &status)) return;
    char first = *name;
    *name = 0;
    DIR *folder = opendir(name == path ? "." : path);
    *name = first;
    if (!folder) return;
    bool found = false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcasecmp(entry->d_name, name) != 0 || (found && strcmp(entry->d_name, name) > 0)) continue;
        memcpy(name, entry->d_name, strlen(name));
        found = true;
    }
    closedir(folder);
}

static void respell(char *path) {
    for (char *name = path;; name++) {
        char *end = name + strcspn(name, "/\\");
        bool is_last = !*end;
        *end = 0;
        if (end > name) match_case(path, name);
        if (is_last) return;
        *end = '/';
        name = end;
    }
}

/* UTF-8, whatever the locale. */
char *path_from_wide(Arena *arena, const wchar_t *path) {
    size_t length = 0;
    while (path[length]) length++;
    char *narrow = arena_zeroed(arena, length + 1, 4), *next = narrow;
    if (!narrow) return fail_with(ENOMEM);
    for (; *path; path++) {
        uint32_t code = (uint32_t)*path;
        unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        *next++ = (char)(more ? 0xff80u >> more | code >> 6 * more : code);
        while (more--) *next++ = (char)(0x80 | (code >> 6 * more & 63));
    }
    return narrow;
}
#endif

char *file_find(Arena *arena, const char *folder, size_t folder_length, const char *name) {
    if (is_absolute(name)) folder_length = 0;
    bool needs_separator = folder_length && !is_absolute(folder + folder_length - 1);
    char *path = arena_print(arena, "%.*s%s%s", (int)folder_length, folder, needs_separator ? "/" : "", name);
    if (!path) return fail_with(ENOMEM);
    if (is_file(path)) return path;
    respell(path);
    return is_file(path) ? path : fail_with(ENOENT);
}
