/* WEFT_CAPTURE: presented frames as PNG files. */
#include "present/picture.h"

#include "base/file.h"
#include "base/log.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#define STBIW_ASSERT(condition) ((void)0)
#include <stb_image_write.h>

enum { CHANNELS = 3, LONGEST_PATH = 4096 };

const char *capture_folder(void) {
    const char *folder = getenv("WEFT_CAPTURE");
    return folder && *folder ? folder : NULL;
}

static uint8_t *encode(const Picture *picture, int *size) {
    uint8_t *packed = malloc((size_t)picture->width * picture->height * CHANNELS), *to = packed;
    if (!packed) return NULL;
    for (uint32_t y = 0; y < picture->height; y++) {
        const uint8_t *from = picture->pixels + y * picture->pitch;
        for (uint32_t x = 0; x < picture->width; x++, from += 4) {
            *to++ = from[2];
            *to++ = from[1];
            *to++ = from[0];
        }
    }
    uint8_t *png = stbi_write_png_to_mem(packed, 0, (int)picture->width, (int)picture->height, CHANNELS, size);
    free(packed);
    return png;
}

void capture_write(const char *folder, const Picture *picture) {
    static _Atomic unsigned frames;
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    char path[LONGEST_PATH];
    snprintf(path, sizeof path, "%s/frame-%06u.png", folder, ++frames);
    int size;
    uint8_t *png = encode(picture, &size);
    bool written = png && folder_create(folder) && file_replace(path, png, (size_t)size);
    if (!written && !atomic_flag_test_and_set(&reported))
        log_message("WEFT_CAPTURE: cannot write %s: %s", path, strerror(errno));
    free(png);
}
