/* A swap chain's dealings with its window and its output: full screen, display modes and Alt+Enter.
 * Changing a window sends it messages, and the program's handlers call back into the swap chain from there. */
#include "api/dxgi/swap_chain.h"

#include "base/util.h"

static void restore_mode(SwapChain *chain, const Output *output) {
    Display display;
    if (chain->controls_mode && display_describe(output->display, &display)) display_set_mode(&display, NULL);
    chain->controls_mode = false;
}

static bool cover_output(SwapChain *chain, const Output *output, const DXGI_MODE_DESC *wanted) {
    Display display;
    if (!window_is_usable(chain->window) || !display_describe(output->display, &display)) return false;
    if (chain->desc.Flags & DXGI_SWAP_CHAIN_FLAG_ALLOW_MODE_SWITCH) {
        DisplayMode mode = dxgi_closest_mode(&display, wanted);
        if (memcmp(&mode, &display.mode, sizeof mode) != 0) {
            if (!display_set_mode(&display, &mode)) return false;
            display_describe(output->display, &display);
        }
        chain->controls_mode = true;
    }
    window_enter_fullscreen(chain->window, &display, &chain->placement);
    return true;
}

static void release_output(SwapChain *chain, Output *output) {
    restore_mode(chain, output);
    output->fullscreen = false;
    com_release(output);
}

static void leave(SwapChain *chain) {
    release_output(chain, atomic_exchange(&chain->target, NULL));
    window_leave_fullscreen(chain->window, &chain->placement);
}

/* Takes over a reference to the output. */
static HRESULT enter(SwapChain *chain, Output *output) {
    Output *before = atomic_exchange(&chain->target, output);
    if (before) release_output(chain, before);
    output->fullscreen = true;
    DXGI_MODE_DESC mode = {chain->desc.Width, chain->desc.Height, .RefreshRate = chain->fullscreen_desc.RefreshRate};
    if (!mode.Width || !mode.Height) window_get_size(chain->window, &mode.Width, &mode.Height);
    if (cover_output(chain, output, &mode)) return S_OK;
    release_output(chain, atomic_exchange(&chain->target, NULL));
    if (chain->placement.fullscreen) window_leave_fullscreen(chain->window, &chain->placement);
    return DXGI_ERROR_NOT_CURRENTLY_AVAILABLE;
}

static HRESULT change_state(SwapChain *chain, bool fullscreen, Output *output) {
    if (!fullscreen) {
        leave(chain);
        return S_OK;
    }
    if (output) return enter(chain, com_share(output));
    output = (Output *)dxgi_output_create(chain->adapter, window_display(chain->window));
    return output ? enter(chain, output) : E_OUTOFMEMORY;
}

HRESULT STDMETHODCALLTYPE swap_chain_set_fullscreen(IDXGISwapChain4 *self, BOOL fullscreen, IDXGIOutput *target) {
    SwapChain *chain = (SwapChain *)self;
    Output *output = dxgi_output_from(target), *present = chain->target;
    if (target && (!fullscreen || !output)) return DXGI_ERROR_INVALID_CALL;
    if (!fullscreen == !present && (!output || output == present)) return S_OK;
    if (atomic_exchange(&chain->in_transition, true)) return DXGI_STATUS_MODE_CHANGE_IN_PROGRESS;
    HRESULT status = fullscreen || chain->target ? change_state(chain, fullscreen, output) : S_OK;
    chain->in_transition = false;
    return status;
}

void swap_chain_yield_display(SwapChain *chain) {
    if (chain->target && !chain->in_transition && window_lost_display(chain->window, &chain->placement))
        swap_chain_set_fullscreen((IDXGISwapChain4 *)chain, FALSE, NULL);
}

HRESULT STDMETHODCALLTYPE swap_chain_get_fullscreen(IDXGISwapChain4 *self, BOOL *fullscreen, IDXGIOutput **target) {
    SwapChain *chain = (SwapChain *)self;
    swap_chain_yield_display(chain);
    Output *output = chain->target;
    if (fullscreen) *fullscreen = output != NULL;
    if (target) *target = com_share(output);
    return S_OK;
}

HRESULT STDMETHODCALLTYPE swap_chain_resize_target(IDXGISwapChain4 *self, const DXGI_MODE_DESC *mode) {
    SwapChain *chain = (SwapChain *)self;
    if (!mode || mode->Width > INT16_MAX || mode->Height > INT16_MAX) return DXGI_ERROR_INVALID_CALL;
    if (!chain->target) {
        window_set_size(chain->window, mode->Width, mode->Height);
        return S_OK;
    }
    if (atomic_exchange(&chain->in_transition, true)) return DXGI_STATUS_MODE_CHANGE_IN_PROGRESS;
    bool covered = chain->target && cover_output(chain, chain->target, mode);
    chain->in_transition = false;
    return covered ? S_OK : DXGI_ERROR_NOT_CURRENTLY_AVAILABLE;
}

HRESULT STDMETHODCALLTYPE swap_chain_get_output(IDXGISwapChain4 *self, IDXGIOutput **result) {
    SwapChain *chain = (SwapChain *)self;
    if (!result) return E_INVALIDARG;
    *result = com_share(chain->target);
    if (!*result) *result = (IDXGIOutput *)dxgi_output_create(chain->adapter, window_display(chain->window));
    return *result ? S_OK : E_OUTOFMEMORY;
}

static bool claim_alt_enter(WindowWatch *watch) {
    SwapChain *chain = CONTAINER_OF(watch, SwapChain, watch);
    UINT flags = dxgi_factory_window_flags(chain->object.parent, chain->window);
    return !(flags & (DXGI_MWA_NO_WINDOW_CHANGES | DXGI_MWA_NO_ALT_ENTER)) && com_try_add_ref(&chain->object);
}

static void toggle(WindowWatch *watch) {
    SwapChain *chain = CONTAINER_OF(watch, SwapChain, watch);
    swap_chain_set_fullscreen((IDXGISwapChain4 *)chain, !chain->target, NULL);
    com_release(chain);
}

void swap_chain_watch_keys(SwapChain *chain) {
    chain->watch = (WindowWatch){.window = chain->window, .claim = claim_alt_enter, .toggle = toggle};
    window_watch(&chain->watch);
}
