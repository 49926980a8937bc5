/* Whole files. After a failure, errno gives the cause. */
#ifndef WEFT_BASE_FILE_H
#define WEFT_BASE_FILE_H

#include "base/arena.h"

/* The bytes of a file, with a zero after them. NULL on failure, which is also what 2 GiB or more gives. */
char *file_read(Arena *arena, const char *path, size_t *size);
/* The path of the file that a Windows program means by `name`, which may have backslashes and the wrong letter case.
 * A relative name starts from the first `folder_length` bytes of `folder`. NULL if there is no such file. */
char *file_find(Arena *arena, const char *folder, size_t folder_length, const char *name);
/* How many bytes of a path are its folder, with the last separator. */
size_t path_folder_length(const char *path);
/* A copy with slashes for backslashes, for a file that is to be written. */
char *path_with_slashes(Arena *arena, const char *path);
/* A wide path in the encoding that the other functions take. */
char *path_from_wide(Arena *arena, const wchar_t *path);
/* Writes the file whole, or leaves what was there. */
bool file_replace(const char *path, const void *data, size_t size);
/* Makes the folder, and any above it that are missing. */
bool folder_create(const char *path);

#endif
