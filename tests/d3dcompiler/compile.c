/* Compiling and preprocessing: results, macros, include handlers and files. */
#include "blobs.h"

#include <stdbool.h>
#include <stdio.h>

static const char plain[] = "float4 main() : SV_Target { return 7; }";

static void gives_bytecode_or_messages(void **state) {
    (void)state;
    static const char wrong[] = "float4 main() : SV_Target {\n  return missing; }";
    static const char doubtful[] = "float2 main(float4 p : P) : SV_Target { return p; }";
    ID3DBlob *code = compile("ps_4_0", plain), *errors;
    assert_memory_equal(ID3D10Blob_GetBufferPointer(code), "DXBC", 4);
    release(code);

    assert_result(D3DCompile(wrong, sizeof wrong - 1, "a.hlsl", NULL, NULL, "main", "ps_4_0", 0, 0, &code, &errors),
                  E_FAIL);
    assert_null(code);
    assert_says(errors, "a.hlsl(2,10): error X3004");
    release(errors);

    assert_ok(D3DCompile(doubtful, sizeof doubtful - 1, NULL, NULL, NULL, "main", "ps_4_0", 0, 0, NULL, &errors));
    assert_says(errors, "warning X3206");
    release(errors);
    assert_result(D3DCompile2(doubtful, sizeof doubtful - 1, NULL, NULL, NULL, "main", "ps_4_0",
                              D3DCOMPILE_WARNINGS_ARE_ERRORS, 0, 0, NULL, 0, &code, NULL),
                  E_FAIL);
}

static void refuses_bad_arguments(void **state) {
    (void)state;
    ID3DBlob *code;
    assert_result(D3DCompile(plain, sizeof plain - 1, NULL, NULL, NULL, "main", "ps_9_9", 0, 0, &code, NULL),
                  INVALID_CALL);
    assert_result(D3DCompile(plain, sizeof plain - 1, NULL, NULL, NULL, "main", NULL, 0, 0, &code, NULL), E_INVALIDARG);
    assert_result(D3DCompile(NULL, 5, NULL, NULL, NULL, "main", "ps_4_0", 0, 0, &code, NULL), E_INVALIDARG);
    assert_result(D3DCompile(NULL, 0, NULL, NULL, NULL, "main", "ps_4_0", 0, 0, &code, NULL), E_FAIL);
    assert_result(D3DPreprocess(NULL, 0, NULL, NULL, NULL, &code, NULL), E_INVALIDARG);
    assert_null(code);
}

typedef struct {
    ID3DInclude interface_;
    int open_files;
} Includes;

static const char outer[] = "#include <inner>\n", inner[] = "#define VALUE BASE + 4";

static HRESULT STDMETHODCALLTYPE open_include(ID3DInclude *self, D3D_INCLUDE_TYPE type, const char *name,
                                              const void *parent, const void **data, UINT *size) {
    bool is_inner = !strcmp(name, "inner");
    if (!is_inner && strcmp(name, "Folder\\outer") != 0) return E_FAIL;
    assert_int_equal(type, is_inner ? D3D_INCLUDE_SYSTEM : D3D_INCLUDE_LOCAL);
    assert_true(parent == (is_inner ? outer : NULL));
    *data = is_inner ? inner : outer;
    *size = (UINT)strlen(*data);
    ((Includes *)self)->open_files++;
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE close_include(ID3DInclude *self, const void *data) {
    assert_true(data == inner || data == outer);
    ((Includes *)self)->open_files--;
    return S_OK;
}

static void takes_macros_and_an_include_handler(void **state) {
    (void)state;
    static const ID3DIncludeVtbl vtable = {open_include, close_include};
    static const char source[] =
        "#include \"Folder\\outer\"\nfloat4 main() : SV_Target { return VALUE; }\n#include \"none\"";
    const D3D_SHADER_MACRO macros[] = {{"BASE", "3"}, {NULL, NULL}};
    size_t size = (size_t)(strrchr(source, '#') - source);
    Includes includes = {{&vtable}, 0};
    ID3DBlob *code, *errors, *expected = compile("ps_4_0", plain);
    assert_ok(D3DCompile(source, size, NULL, macros, &includes.interface_, "main", "ps_4_0", 0, 0, &code, NULL));
    assert_same_bytes(code, expected);
    release(code);
    release(expected);

    assert_ok(D3DPreprocess(source, size, NULL, macros, &includes.interface_, &code, NULL));
    assert_says(code, "3 + 4");
    release(code);

    assert_result(D3DPreprocess(source, sizeof source - 1, NULL, macros, &includes.interface_, &code, &errors), E_FAIL);
    assert_says(errors, "none");
    release(errors);
    assert_int_equal(includes.open_files, 0);
    assert_result(D3DPreprocess(source, size, NULL, macros, NULL, &code, NULL), E_FAIL);
}

static ID3DBlob *blob_of(const char *text) {
    ID3DBlob *blob;
    assert_ok(D3DCreateBlob(strlen(text), &blob));
    memcpy(ID3D10Blob_GetBufferPointer(blob), text, ID3D10Blob_GetBufferSize(blob));
    return blob;
}

static void reads_and_writes_files_by_windows_names(void **state) {
    (void)state;
    ID3DBlob *source = blob_of("#include \".\\COMPILE-test.H\""), *header = blob_of(plain), *code;
    assert_ok(D3DWriteBlobToFile(header, L"compile-test.hlsl", TRUE));
    assert_result(D3DWriteBlobToFile(source, L"Compile-Test.hlsl", FALSE), HRESULT_FROM_WIN32(ERROR_FILE_EXISTS));
    assert_ok(D3DWriteBlobToFile(source, L"Compile-Test.hlsl", TRUE));
    assert_ok(D3DWriteBlobToFile(header, L".\\compile-test.h", TRUE));
    assert_ok(D3DReadFileToBlob(L"compile-test.hlsl", &code));
    assert_same_bytes(code, source);
    release(code);

    ID3DInclude *standard = D3D_COMPILE_STANDARD_FILE_INCLUDE; // NOLINT(performance-no-int-to-ptr)
    ID3DBlob *expected = compile("ps_5_0", plain);
    assert_ok(D3DCompileFromFile(L".\\compile-test.HLSL", NULL, standard, "main", "ps_5_0", 0, 0, &code, NULL));
    assert_same_bytes(code, expected);
    release(code);
    assert_result(D3DCompileFromFile(L"compile-test.hlsl", NULL, NULL, "main", "ps_5_0", 0, 0, &code, NULL), E_FAIL);

    assert_int_equal(remove("compile-test.hlsl") | remove("compile-test.h"), 0);
    assert_result(D3DCompileFromFile(L"compile-test.hlsl", NULL, NULL, "main", "ps_5_0", 0, 0, &code, NULL),
                  HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND));
    assert_result(D3DWriteBlobToFile(source, L"no-such-folder/x", TRUE), HRESULT_FROM_WIN32(ERROR_PATH_NOT_FOUND));
    release(expected);
    release(header);
    release(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_bytecode_or_messages),
        cmocka_unit_test(refuses_bad_arguments),
        cmocka_unit_test(takes_macros_and_an_include_handler),
        cmocka_unit_test(reads_and_writes_files_by_windows_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
