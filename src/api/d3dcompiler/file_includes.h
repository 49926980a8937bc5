/* Finds #included files on disk, for D3D_COMPILE_STANDARD_FILE_INCLUDE and for weft-fxc. */
#ifndef WEFT_API_D3DCOMPILER_FILE_INCLUDES_H
#define WEFT_API_D3DCOMPILER_FILE_INCLUDES_H

#include "shader/hlsl/hlsl.h"

/* A name is looked for beside the file that includes it, beside `source`, in `folders`, and in the current folder. */
typedef struct {
    Arena *arena;
    const char *source; /* may be NULL */
    bool source_first;  /* the first two places change order */
    const char *const *folders;
    size_t folder_count;
} FileIncludes;

HlslIncludes file_includes(FileIncludes *search);

#endif
