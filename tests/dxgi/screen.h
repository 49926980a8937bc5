/* A real window without a frame at the screen's top-left corner, and what the screen shows. */
#ifndef WEFT_TESTS_DXGI_SCREEN_H
#define WEFT_TESTS_DXGI_SCREEN_H

#include <stdint.h>

void *screen_open_window(int width, int height);
void screen_resize_window(void *window, int width, int height);
void screen_close_window(void *window);
/* 0xRRGGBB, read from the display and not from the window's own memory. */
uint32_t screen_pixel(void *window, int x, int y);

#endif
