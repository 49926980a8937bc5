/* Displays and their modes on Windows. */
#include "present/window.h"

#include <windows.h>

enum { BITS_PER_PIXEL = 32 };

typedef struct {
    unsigned to_skip;
    HMONITOR found;
} Search;

static HMONITOR main_monitor(void) { return MonitorFromPoint((POINT){0, 0}, MONITOR_DEFAULTTOPRIMARY); }

static BOOL CALLBACK visit_monitor(HMONITOR monitor, HDC context, RECT *rect, LPARAM argument) {
    (void)context, (void)rect;
    Search *search = (Search *)argument;
    if (monitor == main_monitor() || search->to_skip--) return TRUE;
    search->found = monitor;
    return FALSE;
}

static HMONITOR find_monitor(unsigned index) {
    if (!index) return main_monitor();
    Search search = {.to_skip = index - 1};
    EnumDisplayMonitors(NULL, NULL, visit_monitor, (LPARAM)&search);
    return search.found;
}

/* A rate of 0 or 1 stands for the hardware's default. */
static DisplayMode to_mode(const DEVMODEW *settings) {
    DWORD rate = settings->dmDisplayFrequency;
    return (DisplayMode){settings->dmPelsWidth, settings->dmPelsHeight, rate > 1 ? rate : DISPLAY_USUAL_RATE};
}

bool display_describe(unsigned index, Display *display) {
    HMONITOR monitor = find_monitor(index);
    MONITORINFOEXW info = {.cbSize = sizeof info};
    DEVMODEW settings = {.dmSize = sizeof settings};
    if (!monitor || !GetMonitorInfoW(monitor, (MONITORINFO *)&info) ||
        !EnumDisplaySettingsW(info.szDevice, ENUM_CURRENT_SETTINGS, &settings))
        return false;
    const RECT *rect = &info.rcMonitor;
    *display = (Display){monitor, .bounds = {rect->left, rect->top, rect->right, rect->bottom}, to_mode(&settings)};
    memcpy(display->name, info.szDevice, sizeof display->name);
    return true;
}

unsigned display_list_modes(const Display *display, DisplayMode modes[DISPLAY_MAX_MODES]) {
    unsigned count = 0;
    modes[count++] = display->mode;
    DEVMODEW settings = {.dmSize = sizeof settings};
    for (DWORD i = 0; count < DISPLAY_MAX_MODES && EnumDisplaySettingsW(display->name, i, &settings); i++)
        if (settings.dmBitsPerPel == BITS_PER_PIXEL && settings.dmDisplayFixedOutput == DMDFO_DEFAULT)
            modes[count++] = to_mode(&settings);
    return count;
}

bool display_set_mode(const Display *display, const DisplayMode *mode) {
    if (!mode) return ChangeDisplaySettingsExW(display->name, NULL, NULL, 0, NULL) == DISP_CHANGE_SUCCESSFUL;
    DEVMODEW settings = {.dmSize = sizeof settings,
                         .dmFields = DM_PELSWIDTH | DM_PELSHEIGHT | DM_DISPLAYFREQUENCY,
                         .dmPelsWidth = mode->width,
                         .dmPelsHeight = mode->height,
                         .dmDisplayFrequency = mode->rate};
    return ChangeDisplaySettingsExW(display->name, &settings, NULL, CDS_FULLSCREEN, NULL) == DISP_CHANGE_SUCCESSFUL;
}

unsigned window_display(void *window) {
    HMONITOR nearest = MonitorFromWindow(window, MONITOR_DEFAULTTONEAREST), monitor;
    for (unsigned index = 0; (monitor = find_monitor(index)); index++)
        if (monitor == nearest) return index;
    return 0;
}
