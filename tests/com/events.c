/* Events and semaphores. On Windows these are the system's own, which shows that the expectations are right. */
#include "support/test.h"

#include <windows.h>

static void automatic_event_lets_one_wait_through(void **state) {
    (void)state;
    HANDLE event = CreateEvent(NULL, FALSE, FALSE, NULL);
    assert_int_equal(WaitForSingleObject(event, 1), WAIT_TIMEOUT);
    assert_true(SetEvent(event));
    assert_true(SetEvent(event));
    assert_int_equal(WaitForSingleObject(event, INFINITE), WAIT_OBJECT_0);
    assert_int_equal(WaitForSingleObject(event, 0), WAIT_TIMEOUT);
    assert_true(CloseHandle(event));
}

static void manual_event_stays_set(void **state) {
    (void)state;
    HANDLE event = CreateEventW(NULL, TRUE, TRUE, NULL);
    assert_int_equal(WaitForSingleObject(event, 0), WAIT_OBJECT_0);
    assert_int_equal(WaitForSingleObjectEx(event, 0, FALSE), WAIT_OBJECT_0);
    assert_true(ResetEvent(event));
    assert_int_equal(WaitForSingleObject(event, 0), WAIT_TIMEOUT);
    assert_true(CloseHandle(event));
}

static void semaphore_counts_to_its_limit_and_outlives_a_handle(void **state) {
    (void)state;
    HANDLE first = CreateSemaphoreA(NULL, 1, 3, NULL), second, process = GetCurrentProcess();
    assert_true(DuplicateHandle(process, first, process, &second, 0, FALSE, DUPLICATE_SAME_ACCESS));
    assert_true(CloseHandle(first));
    LONG before;
    assert_false(ReleaseSemaphore(second, 3, NULL));
    assert_true(ReleaseSemaphore(second, 2, &before));
    assert_int_equal(before, 1);
    for (unsigned i = 0; i < 4; i++)
        assert_int_equal(WaitForSingleObject(second, 0), i < 3 ? WAIT_OBJECT_0 : WAIT_TIMEOUT);
    assert_true(CloseHandle(second));
}

static void null_is_no_handle(void **state) {
    (void)state;
    assert_false(SetEvent(NULL));
    assert_false(CloseHandle(NULL));
    assert_int_equal(WaitForSingleObject(NULL, 0), WAIT_FAILED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(automatic_event_lets_one_wait_through),
        cmocka_unit_test(manual_event_stays_set),
        cmocka_unit_test(semaphore_counts_to_its_limit_and_outlives_a_handle),
        cmocka_unit_test(null_is_no_handle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
