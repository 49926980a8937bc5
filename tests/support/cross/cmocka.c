/* Runs tests as cmocka does, and prints the same lines. */
#include "cmocka.h"

#include <setjmp.h>

typedef enum { PASSED, FAILED, SKIPPED } Outcome;

static jmp_buf way_out;
static Outcome outcome;

static _Noreturn void end_test(Outcome result) {
    outcome = result;
    longjmp(way_out, 1);
}

void _fail(const char *file, int line) {
    print_error("%s:%d: failure\n", file, line);
    end_test(FAILED);
}

void skip(void) { end_test(SKIPPED); }

void _assert_int_equal(uintmax_t a, uintmax_t b, const char *file, int line) {
    if (a == b) return;
    print_error("%#jx != %#jx\n", a, b);
    _fail(file, line);
}

static Outcome run_step(int (*fixture)(void **), void (*test)(void **), void **state) {
    if (setjmp(way_out)) return outcome;
    if (test) test(state);
    return fixture && fixture(state) ? FAILED : PASSED;
}

static Outcome run_test(const struct CMUnitTest *test, void *state) {
    Outcome result = run_step(test->setup_func, NULL, &state);
    if (result != PASSED) return result;
    result = run_step(NULL, test->test_func, &state);
    return run_step(test->teardown_func, NULL, &state) == FAILED ? FAILED : result;
}

int _cmocka_run_group_tests(const char *name, const struct CMUnitTest *tests, size_t count, int (*setup)(void **),
                            int (*teardown)(void **)) {
    static const char *const labels[] = {[PASSED] = "      OK", [FAILED] = " FAILED ", [SKIPPED] = " SKIPPED"};
    void *state = NULL;
    if (run_step(setup, NULL, &state) != PASSED) {
        print_error("[  ERROR   ] the set-up of %s\n", name);
        return 1;
    }
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        Outcome result = run_test(&tests[i], state ? state : tests[i].initial_state);
        failures += result == FAILED;
        printf("[ %s ] %s\n", labels[result], tests[i].name);
        fflush(stdout);
    }
    return failures + (run_step(teardown, NULL, &state) == FAILED);
}
