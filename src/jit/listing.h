/* With WEFT_JIT_DUMP set to a folder, writes out each kernel and its code for people and for profilers. */
#ifndef WEFT_JIT_LISTING_H
#define WEFT_JIT_LISTING_H

#include "jit/machine.h"

typedef struct {
    const char *label, *path, *text; /* all NULL if nothing is wanted; `path` lacks its extension */
} Listing;

/* All that allocates is done here, before there is a routine that running out of memory would leak. */
Listing listing_prepare(Arena *arena, IrProgram kernel, JitOptions options);
void listing_write(const Listing *listing, const JitRoutine *routine, MachineCode code);

#endif
