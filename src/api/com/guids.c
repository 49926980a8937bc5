/* Defines every GUID that the SDK headers declare. */
#define INITGUID
#include <d3d11_4.h>
#include <d3d12.h>
#include <d3d9.h>
#include <d3dcompiler.h>
#include <dxgi1_6.h>
#include <dxgidebug.h>
