/* Events, semaphores and the clock, which libweft supplies where Windows does not. Objects have no names. */
#include <windows.h>

#ifndef WEFT_WIN32_SYNCHAPI_H
#define WEFT_WIN32_SYNCHAPI_H

#define INFINITE 0xffffffffu
#define WAIT_OBJECT_0 0u
#define WAIT_FAILED 0xffffffffu
#define INVALID_HANDLE_VALUE ((HANDLE)(LONG_PTR)-1)
#define DUPLICATE_CLOSE_SOURCE 1u
#define DUPLICATE_SAME_ACCESS 2u

#ifdef __cplusplus
extern "C" {
#endif

WINBASEAPI HANDLE CreateEventA(SECURITY_ATTRIBUTES *attributes, BOOL manual_reset, BOOL signalled, LPCSTR name);
WINBASEAPI HANDLE CreateEventW(SECURITY_ATTRIBUTES *attributes, BOOL manual_reset, BOOL signalled, LPCWSTR name);
WINBASEAPI BOOL SetEvent(HANDLE event);
WINBASEAPI BOOL ResetEvent(HANDLE event);
WINBASEAPI HANDLE CreateSemaphoreA(SECURITY_ATTRIBUTES *attributes, LONG count, LONG limit, LPCSTR name);
WINBASEAPI BOOL ReleaseSemaphore(HANDLE semaphore, LONG count, LONG *previous);
WINBASEAPI DWORD WaitForSingleObject(HANDLE handle, DWORD milliseconds);
WINBASEAPI DWORD WaitForSingleObjectEx(HANDLE handle, DWORD milliseconds, BOOL alertable);
WINBASEAPI HANDLE GetCurrentProcess(void);
WINBASEAPI BOOL DuplicateHandle(HANDLE from_process, HANDLE handle, HANDLE to_process, HANDLE *copy, DWORD access,
                                BOOL inherit, DWORD options);
WINBASEAPI BOOL CloseHandle(HANDLE handle);
WINBASEAPI BOOL QueryPerformanceCounter(LARGE_INTEGER *count);
WINBASEAPI BOOL QueryPerformanceFrequency(LARGE_INTEGER *frequency);

#ifdef __cplusplus
}
#endif

#ifdef UNICODE
#define CreateEvent CreateEventW
#else
#define CreateEvent CreateEventA
#endif

#endif
