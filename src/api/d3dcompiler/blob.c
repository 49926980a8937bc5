/* ID3DBlob, and reading and writing blobs as files. */
#include "api/d3dcompiler/blob.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>

typedef struct {
    ComObject object;
    size_t size;
    _Alignas(16) char bytes[];
} Blob;

static void *STDMETHODCALLTYPE get_pointer(ID3DBlob *self) { return ((Blob *)self)->bytes; }
static SIZE_T STDMETHODCALLTYPE get_size(ID3DBlob *self) { return ((Blob *)self)->size; }

static const ID3D10BlobVtbl vtable = {COM_UNKNOWN_METHODS, .GetBufferPointer = get_pointer, .GetBufferSize = get_size};
static const ComClass blob_class = {.vtable = &vtable, .iids = COM_IIDS(&IID_ID3D10Blob)};

HRESULT blob_create(const void *data, size_t size, ID3DBlob **blob) {
    Blob *created = size < SIZE_MAX / 2 ? com_create(&blob_class, sizeof *created + size, NULL) : NULL;
    if (!created) return E_OUTOFMEMORY;
    created->size = size;
    if (data) memcpy(created->bytes, data, size);
    *blob = (ID3DBlob *)created;
    return S_OK;
}

COM_EXPORT HRESULT WINAPI D3DCreateBlob(SIZE_T data_size, ID3DBlob **blob) {
    return blob ? blob_create(NULL, data_size, blob) : COMPILER_INVALID_CALL;
}

/* `missing` is the Win32 error for a name that leads nowhere. */
static HRESULT result_of_errno(DWORD missing) {
    switch (errno) {
    case ENOMEM:
    case EFBIG: return E_OUTOFMEMORY;
    case ENOENT:
    case ENOTDIR: return HRESULT_FROM_WIN32(missing);
    case EACCES:
    case EISDIR:
    case EROFS: return E_ACCESSDENIED;
    case ENOSPC: return HRESULT_FROM_WIN32(ERROR_DISK_FULL);
    default: return E_FAIL;
    }
}

HRESULT blob_read_file(Arena *arena, const WCHAR *name, const char **path, DxbcBytes *contents) {
    if (!name) return E_INVALIDARG;
    const char *narrow = path_from_wide(arena, name);
    *path = narrow ? file_find(arena, "", 0, narrow) : NULL;
    contents->data = *path ? file_read(arena, *path, &contents->size) : NULL;
    return contents->data ? S_OK : result_of_errno(ERROR_FILE_NOT_FOUND);
}

COM_EXPORT HRESULT WINAPI D3DReadFileToBlob(const WCHAR *filename, ID3DBlob **contents) {
    Arena arena = {0};
    const char *path;
    DxbcBytes bytes;
    HRESULT result = blob_read_file(&arena, filename, &path, &bytes);
    if (SUCCEEDED(result)) result = contents ? blob_create(bytes.data, bytes.size, contents) : E_INVALIDARG;
    arena_free(&arena);
    return result;
}

static HRESULT write_file(Arena *arena, ID3DBlob *blob, const WCHAR *name, bool overwrite) {
    const char *narrow = path_from_wide(arena, name), *path = narrow ? path_with_slashes(arena, narrow) : NULL;
    if (!path) return E_OUTOFMEMORY;
    const char *existing = file_find(arena, "", 0, path);
    if (existing && !overwrite) return HRESULT_FROM_WIN32(ERROR_FILE_EXISTS);
    bool written =
        file_replace(existing ? existing : path, ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob));
    return written ? S_OK : result_of_errno(ERROR_PATH_NOT_FOUND);
}

COM_EXPORT HRESULT WINAPI D3DWriteBlobToFile(ID3DBlob *blob, const WCHAR *filename, BOOL overwrite) {
    if (!blob || !filename) return E_INVALIDARG;
    Arena arena = {0};
    HRESULT result = write_file(&arena, blob, filename, overwrite);
    arena_free(&arena);
    return result;
}
