/* The test window through SDL 2, and the screen through its X11 connection. */
#include "dxgi/screen.h"

#include "support/test.h"

#include <SDL.h>
#include <SDL_syswm.h>
#include <X11/Xutil.h>

void *screen_open_window(int width, int height) {
    assert_int_equal(SDL_Init(SDL_INIT_VIDEO), 0);
    SDL_Window *window = SDL_CreateWindow("Weft", 0, 0, width, height, SDL_WINDOW_BORDERLESS);
    assert_non_null(window);
    SDL_PumpEvents();
    return window;
}

void screen_resize_window(void *window, int width, int height) {
    SDL_SetWindowSize(window, width, height);
    SDL_PumpEvents();
}

void screen_close_window(void *window) {
    SDL_DestroyWindow(window);
    SDL_Quit();
}

uint32_t screen_pixel(void *window, int x, int y) {
    SDL_SysWMinfo info;
    SDL_VERSION(&info.version);
    assert_true(SDL_GetWindowWMInfo(window, &info));
    Display *display = info.info.x11.display;
    XImage *image = XGetImage(display, DefaultRootWindow(display), x, y, 1, 1, AllPlanes, ZPixmap);
    assert_non_null(image);
    uint32_t pixel = XGetPixel(image, 0, 0) & 0xffffff;
    XDestroyImage(image);
    return pixel;
}
