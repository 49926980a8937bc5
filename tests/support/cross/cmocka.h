/* The part of cmocka's interface that the tests use, for the targets that it is not packaged for. */
#ifndef WEFT_TESTS_SUPPORT_CROSS_CMOCKA_H
#define WEFT_TESTS_SUPPORT_CROSS_CMOCKA_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **state);
    int (*setup_func)(void **state), (*teardown_func)(void **state);
    void *initial_state;
};

#define cmocka_unit_test_prestate_setup_teardown(test, setup, teardown, state)                                         \
    { #test, test, setup, teardown, state }
#define cmocka_unit_test_setup_teardown(test, setup, teardown)                                                         \
    { #test, test, setup, teardown, NULL }
#define cmocka_unit_test_prestate(test, state)                                                                         \
    { #test, test, NULL, NULL, state }
#define cmocka_unit_test_setup(test, setup)                                                                            \
    { #test, test, setup, NULL, NULL }
#define cmocka_unit_test_teardown(test, teardown)                                                                      \
    { #test, test, NULL, teardown, NULL }
#define cmocka_unit_test(test)                                                                                         \
    { #test, test, NULL, NULL, NULL }

int _cmocka_run_group_tests(const char *name, const struct CMUnitTest *tests, size_t count, int (*setup)(void **),
                            int (*teardown)(void **));
#define cmocka_run_group_tests_name(name, tests, setup, teardown)                                                      \
    _cmocka_run_group_tests(name, tests, sizeof(tests) / sizeof *(tests), setup, teardown)
#define cmocka_run_group_tests(tests, setup, teardown) cmocka_run_group_tests_name(#tests, tests, setup, teardown)

_Noreturn void _fail(const char *file, int line);
_Noreturn void skip(void);
void _assert_int_equal(uintmax_t a, uintmax_t b, const char *file, int line);

#define test_malloc malloc
#define test_calloc calloc
#define test_realloc realloc
#define test_free free
#define print_message(...) printf(__VA_ARGS__)
#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define fail() _fail(__FILE__, __LINE__)
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), fail())
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("%s", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true((uintptr_t)(pointer) != 0)
#define assert_null(pointer) assert_true((uintptr_t)(pointer) == 0)
#define assert_int_equal(a, b) _assert_int_equal((uintmax_t)(a), (uintmax_t)(b), __FILE__, __LINE__)
#define assert_int_not_equal(a, b) assert_true((uintmax_t)(a) != (uintmax_t)(b))
#define assert_ptr_equal(a, b) assert_int_equal((uintptr_t)(a), (uintptr_t)(b))
#define assert_ptr_not_equal(a, b) assert_int_not_equal((uintptr_t)(a), (uintptr_t)(b))
#define assert_float_equal(a, b, margin) assert_true(fabsf((float)(a) - (float)(b)) <= (float)(margin))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_string_not_equal(a, b) assert_true(strcmp(a, b) != 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define assert_memory_not_equal(a, b, size) assert_true(memcmp(a, b, size) != 0)
#define assert_in_range(value, low, high)                                                                              \
    assert_true((uintmax_t)(value) - (uintmax_t)(low) <= (uintmax_t)(high) - (uintmax_t)(low))

#endif
