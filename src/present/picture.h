/* A frame in the host's memory, on its way to a window or a file. */
#ifndef WEFT_PRESENT_PICTURE_H
#define WEFT_PRESENT_PICTURE_H

#include "format/format.h"

#include <stddef.h>

typedef struct {
    uint8_t *pixels;
    size_t pitch;
    uint32_t width, height;
    Format format;
} Picture;

typedef struct {
    uint8_t red[256], green[256], blue[256];
} GammaRamp;

/* The byte for a value from 0 to 1. */
static inline uint8_t picture_level(float value) {
    return value > 0 ? (uint8_t)(value < 1 ? value * 255 + 0.5f : 255) : 0;
}

bool picture_format_is_displayable(Format format);
/* Turns a displayable format, in place, into FORMAT_B8G8R8X8_UNORM, which the functions that show or save a picture
 * take. Floats are linear light, and are clamped and encoded as sRGB. False if out of memory. */
bool picture_convert(Picture *picture);
void picture_apply_gamma(const Picture *picture, const GammaRamp *ramp);

/* WEFT_CAPTURE, or NULL. */
const char *capture_folder(void);
/* Writes the process's next frame into `folder`, whole or not at all. The first failure is logged. */
void capture_write(const char *folder, const Picture *picture);

#endif
