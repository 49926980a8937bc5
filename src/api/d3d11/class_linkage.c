/* ID3D11ClassLinkage. Effect frameworks make one for every shader; shaders that have interfaces are not supported. */
#include "api/d3d11/device.h"

static HRESULT STDMETHODCALLTYPE get_instance(ID3D11ClassLinkage *self, LPCSTR name, UINT index,
                                              ID3D11ClassInstance **result) {
    return com_not_implemented_for("ID3D11ClassLinkage::GetClassInstance", result);
}

static HRESULT STDMETHODCALLTYPE create_instance(ID3D11ClassLinkage *self, LPCSTR type, UINT buffer, UINT vector,
                                                 UINT texture, UINT sampler, ID3D11ClassInstance **result) {
    return com_not_implemented_for("ID3D11ClassLinkage::CreateClassInstance", result);
}

static const ID3D11ClassLinkageVtbl vtable = {COM_DEVICE_CHILD_METHODS, .GetClassInstance = get_instance,
                                              .CreateClassInstance = create_instance};
static const ComClass linkage_class = {.vtable = &vtable,
                                       .iids = COM_IIDS(&IID_ID3D11DeviceChild, &IID_ID3D11ClassLinkage)};

HRESULT STDMETHODCALLTYPE d3d11_create_class_linkage(ID3D11Device5 *self, ID3D11ClassLinkage **result) {
    if (!result) return E_INVALIDARG;
    *result = com_create(&linkage_class, sizeof(ComObject), &d3d11_device(self)->object);
    return *result ? S_OK : E_OUTOFMEMORY;
}
