/* IDXGIOutput: a display, its modes and its gamma curve. */
#include "api/dxgi/objects.h"

#include "base/util.h"

#include <stdlib.h>

enum { GAMMA_POINTS = 256, NANOSECONDS_PER_SECOND = 1000000000 };

static bool describe_display(IDXGIOutput6 *self, Display *display) {
    return display_describe(((Output *)self)->display, display);
}

static HRESULT STDMETHODCALLTYPE get_desc1(IDXGIOutput6 *self, DXGI_OUTPUT_DESC1 *desc) {
    if (!desc) return E_INVALIDARG;
    Display display = {0};
    bool attached = describe_display(self, &display);
    const ScreenRect *bounds = &display.bounds;
    /* The primaries, white point and brightness of sRGB. */
    *desc = (DXGI_OUTPUT_DESC1){.DesktopCoordinates = {bounds->left, bounds->top, bounds->right, bounds->bottom},
                                .AttachedToDesktop = attached,
                                .Rotation = DXGI_MODE_ROTATION_IDENTITY,
                                .Monitor = display.handle,
                                .BitsPerColor = 8,
                                .ColorSpace = DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709,
                                .RedPrimary = {0.64f, 0.33f},
                                .GreenPrimary = {0.30f, 0.60f},
                                .BluePrimary = {0.15f, 0.06f},
                                .WhitePoint = {0.3127f, 0.3290f},
                                .MaxLuminance = 80,
                                .MaxFullFrameLuminance = 80};
    memcpy(desc->DeviceName, display.name, sizeof desc->DeviceName);
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE get_desc(IDXGIOutput6 *self, DXGI_OUTPUT_DESC *desc) {
    if (!desc) return E_INVALIDARG;
    DXGI_OUTPUT_DESC1 wide;
    get_desc1(self, &wide);
    memcpy(desc, &wide, sizeof *desc);
    return S_OK;
}

static int compare_numbers(uint32_t a, uint32_t b) { return (a > b) - (a < b); }

static int compare_modes(const void *first, const void *second) {
    const DisplayMode *a = first, *b = second;
    if (a->width != b->width) return compare_numbers(a->width, b->width);
    return a->height != b->height ? compare_numbers(a->height, b->height) : compare_numbers(a->rate, b->rate);
}

static unsigned list_sorted_modes(const Display *display, DisplayMode modes[DISPLAY_MAX_MODES]) {
    unsigned listed = display_list_modes(display, modes), count = 0;
    qsort(modes, listed, sizeof *modes, compare_modes);
    for (unsigned i = 0; i < listed; i++)
        if (!count || compare_modes(&modes[i], &modes[count - 1])) modes[count++] = modes[i];
    return count;
}

/* `size` is that of DXGI_MODE_DESC or of DXGI_MODE_DESC1, which starts with it. */
static void write_mode(void *result, size_t size, DisplayMode mode, DXGI_FORMAT format) {
    const DXGI_MODE_DESC1 desc = {.Width = mode.width,
                                  .Height = mode.height,
                                  .RefreshRate = {mode.rate, 1},
                                  .Format = format,
                                  .ScanlineOrdering = DXGI_MODE_SCANLINE_ORDER_PROGRESSIVE};
    memcpy(result, &desc, size);
}

static HRESULT list_modes(IDXGIOutput6 *self, DXGI_FORMAT format, UINT *count, void *results, size_t size) {
    if (!count) return DXGI_ERROR_INVALID_CALL;
    Display display;
    DisplayMode modes[DISPLAY_MAX_MODES];
    if (!describe_display(self, &display)) return DXGI_ERROR_NOT_CURRENTLY_AVAILABLE;
    unsigned found = picture_format_is_displayable((Format)format) ? list_sorted_modes(&display, modes) : 0;
    for (unsigned i = 0; results && i < MIN(found, *count); i++)
        write_mode((char *)results + i * size, size, modes[i], format);
    if (results && *count < found) return DXGI_ERROR_MORE_DATA;
    *count = found;
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE get_mode_list(IDXGIOutput6 *self, DXGI_FORMAT format, UINT flags, UINT *count,
                                               DXGI_MODE_DESC *modes) {
    return list_modes(self, format, count, modes, sizeof *modes);
}

static HRESULT STDMETHODCALLTYPE get_mode_list1(IDXGIOutput6 *self, DXGI_FORMAT format, UINT flags, UINT *count,
                                                DXGI_MODE_DESC1 *modes) {
    return list_modes(self, format, count, modes, sizeof *modes);
}

static uint64_t distance(uint32_t a, uint32_t b) { return a > b ? a - b : b - a; }

DisplayMode dxgi_closest_mode(const Display *display, const DXGI_MODE_DESC *wanted) {
    const DXGI_RATIONAL *rate = &wanted->RefreshRate;
    DisplayMode goal = display->mode, best = goal, modes[DISPLAY_MAX_MODES];
    if (wanted->Width && wanted->Height) goal = (DisplayMode){wanted->Width, wanted->Height, goal.rate};
    if (rate->Numerator && rate->Denominator)
        goal.rate = (uint32_t)(((uint64_t)rate->Numerator + rate->Denominator / 2) / rate->Denominator);
    uint64_t least = UINT64_MAX;
    for (unsigned i = 0, count = list_sorted_modes(display, modes); i < count; i++) {
        uint64_t size_error = distance(modes[i].width, goal.width) + distance(modes[i].height, goal.height);
        uint64_t error = size_error << 16 | MIN(distance(modes[i].rate, goal.rate), UINT16_MAX);
        if (error >= least) continue;
        least = error;
        best = modes[i];
    }
    return best;
}

static HRESULT match_mode(IDXGIOutput6 *self, const DXGI_MODE_DESC *wanted, void *result, size_t size,
                          IUnknown *device) {
    if (!wanted || !result || !wanted->Width != !wanted->Height || (!wanted->Format && !device))
        return DXGI_ERROR_INVALID_CALL;
    DXGI_FORMAT format = wanted->Format ? wanted->Format : DXGI_FORMAT_R8G8B8A8_UNORM;
    if (!picture_format_is_displayable((Format)format)) return DXGI_ERROR_NOT_FOUND;
    Display display;
    if (!describe_display(self, &display)) return DXGI_ERROR_NOT_CURRENTLY_AVAILABLE;
    write_mode(result, size, dxgi_closest_mode(&display, wanted), format);
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE find_mode(IDXGIOutput6 *self, const DXGI_MODE_DESC *wanted, DXGI_MODE_DESC *result,
                                           IUnknown *device) {
    return match_mode(self, wanted, result, sizeof *result, device);
}

static HRESULT STDMETHODCALLTYPE find_mode1(IDXGIOutput6 *self, const DXGI_MODE_DESC1 *wanted, DXGI_MODE_DESC1 *result,
                                            IUnknown *device) {
    DXGI_MODE_DESC narrow;
    return match_mode(self, wanted ? memcpy(&narrow, wanted, sizeof narrow) : NULL, result, sizeof *result, device);
}

uint64_t dxgi_refresh_period(unsigned index) {
    Display display;
    return NANOSECONDS_PER_SECOND / (display_describe(index, &display) ? display.mode.rate : DISPLAY_USUAL_RATE);
}

/* Neither GDI nor SDL tells when the blank comes, so a clock of the display's rate stands in for it. */
static HRESULT STDMETHODCALLTYPE wait_for_vblank(IDXGIOutput6 *self) {
    uint64_t period = dxgi_refresh_period(((Output *)self)->display);
    system_sleep_until((system_nanoseconds() / period + 1) * period);
    return S_OK;
}

/* As since Windows 10, the compositor keeps the display, and ownership changes nothing. */
static HRESULT STDMETHODCALLTYPE take_ownership(IDXGIOutput6 *self, IUnknown *device, BOOL exclusive) {
    return device ? S_OK : DXGI_ERROR_INVALID_CALL;
}

static void STDMETHODCALLTYPE release_ownership(IDXGIOutput6 *self) {}

static HRESULT STDMETHODCALLTYPE get_gamma_capabilities(IDXGIOutput6 *self, DXGI_GAMMA_CONTROL_CAPABILITIES *result) {
    if (!result || !((Output *)self)->fullscreen) return DXGI_ERROR_INVALID_CALL;
    *result = (DXGI_GAMMA_CONTROL_CAPABILITIES){.MaxConvertedValue = 1, .NumGammaControlPoints = GAMMA_POINTS};
    for (unsigned i = 0; i < GAMMA_POINTS; i++) result->ControlPointPositions[i] = (float)i / (GAMMA_POINTS - 1);
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE set_gamma(IDXGIOutput6 *self, const DXGI_GAMMA_CONTROL *gamma) {
    Output *output = (Output *)self;
    if (!gamma || !output->fullscreen) return DXGI_ERROR_INVALID_CALL;
    for (unsigned i = 0; i < GAMMA_POINTS; i++) {
        output->ramp.red[i] = picture_level(gamma->GammaCurve[i].Red);
        output->ramp.green[i] = picture_level(gamma->GammaCurve[i].Green);
        output->ramp.blue[i] = picture_level(gamma->GammaCurve[i].Blue);
    }
    if (!output->gamma && !(output->gamma = malloc(sizeof *gamma))) return E_OUTOFMEMORY;
    *output->gamma = *gamma;
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE get_gamma(IDXGIOutput6 *self, DXGI_GAMMA_CONTROL *gamma) {
    Output *output = (Output *)self;
    if (!gamma || !output->fullscreen || !output->gamma) return DXGI_ERROR_INVALID_CALL;
    *gamma = *output->gamma;
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE access_surface(IDXGIOutput6 *self, IDXGISurface *surface) {
    return com_not_implemented("Access to an output's surface");
}

static HRESULT STDMETHODCALLTYPE access_surface1(IDXGIOutput6 *self, IDXGIResource *resource) {
    return access_surface(self, NULL);
}

static HRESULT STDMETHODCALLTYPE get_frame_statistics(IDXGIOutput6 *self, DXGI_FRAME_STATISTICS *statistics) {
    if (statistics) *statistics = (DXGI_FRAME_STATISTICS){0};
    return com_not_implemented("IDXGIOutput::GetFrameStatistics");
}

static HRESULT STDMETHODCALLTYPE duplicate(IDXGIOutput6 *self, IUnknown *device, IDXGIOutputDuplication **result) {
    if (result) *result = NULL;
    return DXGI_ERROR_UNSUPPORTED;
}

static HRESULT STDMETHODCALLTYPE duplicate1(IDXGIOutput6 *self, IUnknown *device, UINT flags, UINT format_count,
                                            const DXGI_FORMAT *formats, IDXGIOutputDuplication **result) {
    return duplicate(self, device, result);
}

static BOOL STDMETHODCALLTYPE supports_overlays(IDXGIOutput6 *self) { return FALSE; }

static HRESULT STDMETHODCALLTYPE report_no_support(IDXGIOutput6 *self, UINT *flags) {
    if (!flags) return DXGI_ERROR_INVALID_CALL;
    *flags = 0;
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE check_overlay(IDXGIOutput6 *self, DXGI_FORMAT format, IUnknown *device, UINT *flags) {
    return report_no_support(self, flags);
}

static HRESULT STDMETHODCALLTYPE check_overlay_color_space(IDXGIOutput6 *self, DXGI_FORMAT format,
                                                           DXGI_COLOR_SPACE_TYPE space, IUnknown *device, UINT *flags) {
    return report_no_support(self, flags);
}

static const IDXGIOutput6Vtbl vtable = {
    DXGI_OBJECT_METHODS,
    .GetDesc = get_desc,
    .GetDisplayModeList = get_mode_list,
    .FindClosestMatchingMode = find_mode,
    .WaitForVBlank = wait_for_vblank,
    .TakeOwnership = take_ownership,
    .ReleaseOwnership = release_ownership,
    .GetGammaControlCapabilities = get_gamma_capabilities,
    .SetGammaControl = set_gamma,
    .GetGammaControl = get_gamma,
    .SetDisplaySurface = access_surface,
    .GetDisplaySurfaceData = access_surface,
    .GetFrameStatistics = get_frame_statistics,
    .GetDisplayModeList1 = get_mode_list1,
    .FindClosestMatchingMode1 = find_mode1,
    .GetDisplaySurfaceData1 = access_surface1,
    .DuplicateOutput = duplicate,
    .SupportsOverlays = supports_overlays,
    .CheckOverlaySupport = check_overlay,
    .CheckOverlayColorSpaceSupport = check_overlay_color_space,
    .DuplicateOutput1 = duplicate1,
    .GetDesc1 = get_desc1,
    .CheckHardwareCompositionSupport = report_no_support,
};

static void destroy(ComObject *object) { free(((Output *)object)->gamma); }

static const ComClass output_class = {
    .vtable = &vtable,
    .iids = COM_IIDS(&IID_IDXGIObject, &IID_IDXGIOutput, &IID_IDXGIOutput1, &IID_IDXGIOutput2, &IID_IDXGIOutput3,
                     &IID_IDXGIOutput4, &IID_IDXGIOutput5, &IID_IDXGIOutput6),
    .destroy = destroy,
};

ComObject *dxgi_output_create(ComObject *adapter, unsigned display) {
    Output *output = com_create(&output_class, sizeof *output, adapter);
    if (output) output->display = display;
    return (ComObject *)output;
}

Output *dxgi_output_from(IDXGIOutput *output) { return com_is(output, &output_class) ? (Output *)output : NULL; }
