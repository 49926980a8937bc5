/* Conversion of the formats that a swap chain may have into the one that is shown. */
#include "present/picture.h"

#include "base/system.h"
#include "base/util.h"
#include "format/convert.h"

enum { HALF_ONE = 0x3c00, HALF_INFINITY = 0x7c00, HALF_TO_FLOAT_SHIFT = 13, HALF_TO_FLOAT_BIAS = 112 << 23 };

typedef void RowConverter(uint8_t *row, uint32_t width);

static void keep_row(uint8_t *row, uint32_t width) { (void)row, (void)width; }

#define SWAP_RED_AND_BLUE(pixel) (((pixel)&0xff00ff00) | ((pixel) >> 16 & 0xff) | ((pixel)&0xff) << 16)

static void convert_rgba8(uint8_t *row, uint32_t width) {
    typedef uint32_t FourPixels __attribute__((vector_size(16), aligned(4), may_alias));
    uint32_t *pixels = (void *)row, x = 0;
    for (; x + 4 <= width; x += 4) *(FourPixels *)(pixels + x) = SWAP_RED_AND_BLUE(*(FourPixels *)(pixels + x));
    for (; x < width; x++) pixels[x] = SWAP_RED_AND_BLUE(pixels[x]);
}

static uint32_t narrow_10_bits(uint32_t bits) { return ((bits & 1023) * 255 + 511) / 1023; }

static void convert_rgb10(uint8_t *row, uint32_t width) {
    uint32_t *pixels = (void *)row;
    for (uint32_t x = 0; x < width; x++)
        pixels[x] =
            narrow_10_bits(pixels[x]) << 16 | narrow_10_bits(pixels[x] >> 10) << 8 | narrow_10_bits(pixels[x] >> 20);
}

/* The extended range puts 0 at 384 and 1 at 894. */
static uint32_t narrow_biased_bits(uint32_t bits) { return (CLAMP(bits & 1023, 384u, 894u) - 384 + 1) / 2; }

static void convert_biased(uint8_t *row, uint32_t width) {
    uint32_t *pixels = (void *)row;
    for (uint32_t x = 0; x < width; x++)
        pixels[x] = narrow_biased_bits(pixels[x]) << 16 | narrow_biased_bits(pixels[x] >> 10) << 8 |
                    narrow_biased_bits(pixels[x] >> 20);
}

static uint8_t srgb_of_half[HALF_ONE + 1];

/* Fills the entries between two that are known. The curve only rises, so most need no evaluation. */
static bool fill_srgb_table(uint32_t low, uint32_t high) {
    if (high - low < 2 || srgb_of_half[low] == srgb_of_half[high]) {
        memset(srgb_of_half + low, srgb_of_half[low], high - low);
        return true;
    }
    /* A denormal half is read as too large a float here, and still far below the first step. */
    uint32_t middle = (low + high) / 2, texel[4];
    const uint32_t values[4] = {(middle << HALF_TO_FLOAT_SHIFT) + HALF_TO_FLOAT_BIAS};
    if (!format_pack_constant(FORMAT_R8G8B8A8_UNORM_SRGB, values, texel)) return false;
    srgb_of_half[middle] = (uint8_t)texel[0];
    return fill_srgb_table(low, middle) && fill_srgb_table(middle, high);
}

static bool prepare_srgb_table(void) {
    static Mutex lock;
    static bool ready;
    mutex_lock(&lock);
    if (!ready) {
        srgb_of_half[HALF_ONE] = 255;
        ready = fill_srgb_table(0, HALF_ONE);
    }
    bool result = ready;
    mutex_unlock(&lock);
    return result;
}

/* NaNs and negative numbers have the bits above infinity's. */
static uint8_t encode_half(uint16_t half) { return half > HALF_INFINITY ? 0 : srgb_of_half[MIN(half, HALF_ONE)]; }

static void convert_half(uint8_t *row, uint32_t width) {
    for (size_t x = 0; x < width; x++) {
        uint16_t halves[4];
        memcpy(halves, row + x * sizeof halves, sizeof halves);
        const uint8_t pixel[4] = {encode_half(halves[2]), encode_half(halves[1]), encode_half(halves[0])};
        memcpy(row + x * sizeof pixel, pixel, sizeof pixel);
    }
}

static RowConverter *const converters[FORMAT_COUNT] = {
    [FORMAT_B8G8R8A8_UNORM] = keep_row,
    [FORMAT_B8G8R8A8_UNORM_SRGB] = keep_row,
    [FORMAT_R8G8B8A8_UNORM] = convert_rgba8,
    [FORMAT_R8G8B8A8_UNORM_SRGB] = convert_rgba8,
    [FORMAT_R10G10B10A2_UNORM] = convert_rgb10,
    [FORMAT_R16G16B16A16_FLOAT] = convert_half,
    [FORMAT_R10G10B10_XR_BIAS_A2_UNORM] = convert_biased,
};

bool picture_format_is_displayable(Format format) { return (unsigned)format < FORMAT_COUNT && converters[format]; }

bool picture_convert(Picture *picture) {
    RowConverter *convert = converters[picture->format];
    if (convert == convert_half && !prepare_srgb_table()) return false;
    for (uint32_t y = 0; y < picture->height; y++) convert(picture->pixels + y * picture->pitch, picture->width);
    picture->format = FORMAT_B8G8R8X8_UNORM;
    return true;
}

void picture_apply_gamma(const Picture *picture, const GammaRamp *ramp) {
    for (uint32_t y = 0; y < picture->height; y++) {
        uint8_t *pixel = picture->pixels + y * picture->pitch;
        for (uint32_t x = 0; x < picture->width; x++, pixel += 4) {
            pixel[0] = ramp->blue[pixel[0]];
            pixel[1] = ramp->green[pixel[1]];
            pixel[2] = ramp->red[pixel[2]];
        }
    }
}
