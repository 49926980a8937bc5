/* The test window and the screen through Win32. */
#include "dxgi/screen.h"

#include "support/test.h"

#include <windows.h>

static void handle_messages(void) {
    for (MSG message; PeekMessageW(&message, NULL, 0, 0, PM_REMOVE);) DispatchMessageW(&message);
}

void *screen_open_window(int width, int height) {
    RegisterClassW(&(WNDCLASSW){.lpfnWndProc = DefWindowProcW, .lpszClassName = L"Weft"});
    HWND window = CreateWindowW(L"Weft", L"Weft", WS_POPUP | WS_VISIBLE, 0, 0, width, height, NULL, NULL, NULL, NULL);
    assert_non_null(window);
    handle_messages();
    return window;
}

void screen_resize_window(void *window, int width, int height) {
    SetWindowPos(window, NULL, 0, 0, width, height, SWP_NOMOVE | SWP_NOZORDER);
    handle_messages();
}

void screen_close_window(void *window) { DestroyWindow(window); }

uint32_t screen_pixel(void *window, int x, int y) {
    (void)window;
    handle_messages();
    HDC screen = GetDC(NULL);
    COLORREF color = GetPixel(screen, x, y);
    ReleaseDC(NULL, screen);
    return (uint32_t)(GetRValue(color) << 16 | GetGValue(color) << 8 | GetBValue(color));
}
