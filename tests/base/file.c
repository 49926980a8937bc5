/* Writing whole files, under the folder that the test runs in. */
#include "base/file.h"

#include "support/test.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void assert_contents(const char *path, const char *expected) {
    char text[16] = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_true(fread(text, 1, sizeof text - 1, file) < sizeof text - 1);
    fclose(file);
    assert_string_equal(text, expected);
}

static void files_are_replaced_and_leave_nothing_beside_them(void **state) {
    (void)state;
    assert_true(folder_create("file-test/inner"));
    assert_true(folder_create("file-test/inner"));
    assert_true(file_replace("file-test/inner/name", "the first", 9));
    assert_true(file_replace("file-test/inner/name", "next", 4));
    assert_contents("file-test/inner/name", "next");
    assert_false(folder_create("file-test/inner/name/below"));
    assert_false(file_replace("file-test/inner", "x", 1));
    assert_int_equal(remove("file-test/inner/name"), 0);
    assert_int_equal(rmdir("file-test/inner"), 0);
    assert_int_equal(rmdir("file-test"), 0);
}

static void a_failure_names_its_cause(void **state) {
    (void)state;
    assert_false(file_replace("no-such-folder/name", "x", 1));
    assert_int_equal(errno, ENOENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_replaced_and_leave_nothing_beside_them),
        cmocka_unit_test(a_failure_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
