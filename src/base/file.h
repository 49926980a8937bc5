/* Whole files. After a failure, errno gives the cause. */
#ifndef WEFT_BASE_FILE_H
#define WEFT_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Writes the file whole, or leaves what was there. */
bool file_replace(const char *path, const void *data, size_t size);
/* Makes the folder, and any above it that are missing. */
bool folder_create(const char *path);

#endif
