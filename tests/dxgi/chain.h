/* A device with a swap chain, for the tests of presentation. */
#ifndef WEFT_TESTS_DXGI_CHAIN_H
#define WEFT_TESTS_DXGI_CHAIN_H

#include "support/test.h"

#include <d3d11_1.h>
#include <dxgi1_6.h>

typedef struct {
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    IDXGIFactory2 *factory;
    IDXGISwapChain3 *chain;
} Presenter;

/* cmocka fixtures, whose state is a Presenter with no chain yet. Closing checks that nothing is left alive. */
int presenter_open(void **state);
int presenter_close(void **state);

DXGI_SWAP_CHAIN_DESC1 chain_desc(UINT width, UINT height, DXGI_SWAP_EFFECT effect);
/* Replaces the presenter's chain. With no window it is off screen. */
HRESULT chain_create(Presenter *presenter, HWND window, const DXGI_SWAP_CHAIN_DESC1 *desc);
void chain_release(Presenter *presenter);

/* Colours are 0xRRGGBB. Painting gives the top-left quarter of the back buffer one, and the rest another. */
void chain_paint(Presenter *presenter, uint32_t corner, uint32_t rest);
uint32_t chain_corner(Presenter *presenter, UINT buffer); /* of an R8G8B8A8 chain */

#endif
