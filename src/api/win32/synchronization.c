/* Windows' events, semaphores and clock, for the systems that lack them. */
#include "base/system.h"

#include <stdatomic.h>
#include <windows.h>

enum { NANOSECONDS_PER_MILLISECOND = 1000000, NANOSECONDS_PER_TICK = 100, TICKS_PER_SECOND = 10000000 };

/* An event is a semaphore that counts to one. */
typedef struct {
    Mutex mutex;
    Condition signalled;
    _Atomic unsigned handles;
    LONG count, limit;
    bool manual_reset;
} Waitable;

static bool is_object(HANDLE handle) { return handle && handle != INVALID_HANDLE_VALUE; }

static HANDLE create(LONG count, LONG limit, bool manual_reset) {
    Waitable *waitable = malloc(sizeof *waitable);
    if (waitable) *waitable = (Waitable){.handles = 1, .count = count, .limit = limit, .manual_reset = manual_reset};
    return waitable;
}

HANDLE CreateEventA(SECURITY_ATTRIBUTES *attributes, BOOL manual_reset, BOOL signalled, LPCSTR name) {
    return name ? NULL : create(signalled != 0, 1, manual_reset);
}

HANDLE CreateEventW(SECURITY_ATTRIBUTES *attributes, BOOL manual_reset, BOOL signalled, LPCWSTR name) {
    return name ? NULL : CreateEventA(attributes, manual_reset, signalled, NULL);
}

HANDLE CreateSemaphoreA(SECURITY_ATTRIBUTES *attributes, LONG count, LONG limit, LPCSTR name) {
    return name || count < 0 || count > limit || limit <= 0 ? NULL : create(count, limit, false);
}

BOOL ReleaseSemaphore(HANDLE semaphore, LONG count, LONG *previous) {
    if (!is_object(semaphore) || count <= 0) return FALSE;
    Waitable *waitable = semaphore;
    mutex_lock(&waitable->mutex);
    bool fits = count <= waitable->limit - waitable->count;
    if (fits) {
        if (previous) *previous = waitable->count;
        waitable->count += count;
        condition_wake_all(&waitable->signalled);
    }
    mutex_unlock(&waitable->mutex);
    return fits;
}

BOOL SetEvent(HANDLE event) {
    ReleaseSemaphore(event, 1, NULL);
    return is_object(event);
}

BOOL ResetEvent(HANDLE event) {
    if (!is_object(event)) return FALSE;
    Waitable *waitable = event;
    mutex_lock(&waitable->mutex);
    waitable->count = 0;
    mutex_unlock(&waitable->mutex);
    return TRUE;
}

DWORD WaitForSingleObject(HANDLE handle, DWORD milliseconds) {
    if (!is_object(handle)) return WAIT_FAILED;
    Waitable *waitable = handle;
    uint64_t deadline = system_nanoseconds() + (uint64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
    mutex_lock(&waitable->mutex);
    while (!waitable->count) {
        if (milliseconds == INFINITE)
            condition_wait(&waitable->signalled, &waitable->mutex);
        else if (!condition_wait_until(&waitable->signalled, &waitable->mutex, deadline))
            break;
    }
    bool signalled = waitable->count;
    if (signalled && !waitable->manual_reset) waitable->count--;
    mutex_unlock(&waitable->mutex);
    return signalled ? WAIT_OBJECT_0 : WAIT_TIMEOUT;
}

DWORD WaitForSingleObjectEx(HANDLE handle, DWORD milliseconds, BOOL alertable) {
    return WaitForSingleObject(handle, milliseconds);
}

HANDLE GetCurrentProcess(void) { return INVALID_HANDLE_VALUE; }

BOOL DuplicateHandle(HANDLE from_process, HANDLE handle, HANDLE to_process, HANDLE *copy, DWORD access, BOOL inherit,
                     DWORD options) {
    if (!is_object(handle) || !copy || from_process != GetCurrentProcess() || to_process != from_process) return FALSE;
    if (!(options & DUPLICATE_CLOSE_SOURCE)) ((Waitable *)handle)->handles++;
    *copy = handle;
    return TRUE;
}

BOOL CloseHandle(HANDLE handle) {
    if (!is_object(handle)) return FALSE;
    if (!--((Waitable *)handle)->handles) free(handle);
    return TRUE;
}

BOOL QueryPerformanceCounter(LARGE_INTEGER *count) {
    count->QuadPart = (LONGLONG)(system_nanoseconds() / NANOSECONDS_PER_TICK);
    return TRUE;
}

BOOL QueryPerformanceFrequency(LARGE_INTEGER *frequency) {
    frequency->QuadPart = TICKS_PER_SECOND;
    return TRUE;
}
