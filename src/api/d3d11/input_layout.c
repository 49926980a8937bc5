/* ID3D11InputLayout: which bytes of which vertex buffer feed each input register. */
#include "api/d3d11/objects.h"

static const ID3D11DeviceChildVtbl vtable = {COM_DEVICE_CHILD_METHODS};
static const ComClass layout_class = {.vtable = &vtable,
                                      .iids = COM_IIDS(&IID_ID3D11DeviceChild, &IID_ID3D11InputLayout)};
static const char call[] = "CreateInputLayout";

static HRESULT read_layout(Device11 *device, const D3D11_INPUT_ELEMENT_DESC *elements, UINT count, DxbcBytes bytes,
                           ImplicitInputLayout *layout) {
    Arena arena = {0};
    IrSignature inputs = {0};
    const char *problem = "there is no bytecode";
    DxbcResult read = bytes.data ? dxbc_read_signature(&arena, bytes, DXBC_INPUTS, &inputs, &problem) : DXBC_INVALID;
    if (read == DXBC_OK)
        problem = translate_elements(d3d11_abilities(device), elements, count, &inputs, layout->attributes,
                                     &layout->buffer_count);
    HRESULT status = d3d11_bytecode_status(device, call, read == DXBC_OK && problem ? DXBC_INVALID : read, problem);
    arena_free(&arena);
    return status;
}

HRESULT STDMETHODCALLTYPE d3d11_create_input_layout(ID3D11Device5 *self, const D3D11_INPUT_ELEMENT_DESC *elements,
                                                    UINT count, const void *code, SIZE_T size,
                                                    ID3D11InputLayout **result) {
    Device11 *device = d3d11_device(self);
    ImplicitInputLayout implicit = {0};
    d3d11_clear_result(result);
    HRESULT status = read_layout(device, elements, count, (DxbcBytes){code, size}, &implicit);
    if (FAILED(status)) return status;
    if (!result) return S_FALSE;
    InputLayout *layout = com_create(&layout_class, sizeof *layout, &device->object);
    if (!layout) return E_OUTOFMEMORY;
    layout->implicit = implicit;
    implicit_object_init(&device->queue, &layout->implicit.object, layout);
    return d3d11_deliver(layout, &layout->implicit, result);
}
