/* What the compiler's tests share. */
#ifndef WEFT_TESTS_D3DCOMPILER_BLOBS_H
#define WEFT_TESTS_D3DCOMPILER_BLOBS_H

#include "support/harness.h"

#include <string.h>

#define INVALID_CALL 0x8876086c
/* The two arguments that the entry points take for a blob. */
#define CONTENTS(blob) ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob)

static inline ID3DBlob *compile(const char *profile, const char *source) {
    ID3DBlob *code, *errors;
    if (FAILED(D3DCompile(source, strlen(source), NULL, NULL, NULL, "main", profile, 0, 0, &code, &errors)))
        fail_msg("%s", (const char *)ID3D10Blob_GetBufferPointer(errors));
    assert_null(errors);
    return code;
}

static inline void release(ID3DBlob *blob) { assert_int_equal(ID3D10Blob_Release(blob), 0); }

/* A blob of text ends with its terminator. */
static inline void assert_says(ID3DBlob *blob, const char *part) {
    assert_non_null(blob);
    const char *text = ID3D10Blob_GetBufferPointer(blob);
    assert_int_equal(strlen(text) + 1, ID3D10Blob_GetBufferSize(blob));
    if (!strstr(text, part)) fail_msg("\"%s\" is not in:\n%s", part, text);
}

static inline void assert_same_bytes(ID3DBlob *a, ID3DBlob *b) {
    assert_int_equal(ID3D10Blob_GetBufferSize(a), ID3D10Blob_GetBufferSize(b));
    assert_memory_equal(ID3D10Blob_GetBufferPointer(a), ID3D10Blob_GetBufferPointer(b), ID3D10Blob_GetBufferSize(a));
}

#endif
