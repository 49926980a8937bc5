/* IDXGIAdapter: the two faces of the CPU renderer. */
#include "api/dxgi/objects.h"

typedef struct {
    ComObject object;
    unsigned index;
    _Atomic UINT64 reservation;
} Adapter;

/* Leads from a tool's wrapper, which forwards what it does not know, to the adapter itself. */
static const GUID own_iid = {0x8c0d5a71, 0x3be4, 0x4f27, {0x9a, 0x16, 0x57, 0x45, 0x46, 0x54, 0x00, 0x01}};

enum { WEFT_ID = 'W' | 'E' << 8 | 'F' << 16 | 'T' << 24 };

/* Programs know WARP by this name and these numbers. */
static const DXGI_ADAPTER_DESC3 identities[ADAPTER_COUNT] = {
    [ADAPTER_DISPLAY] = {L"Weft CPU renderer", .VendorId = WEFT_ID, .DeviceId = 1},
    [ADAPTER_WARP] = {L"Microsoft Basic Render Driver", .VendorId = 0x1414, .DeviceId = 0x8c,
                      .Flags = DXGI_ADAPTER_FLAG3_SOFTWARE},
};

LUID dxgi_adapter_luid(unsigned index) { return (LUID){index + 1, WEFT_ID}; }

static uint64_t memory_budget(void) { return system_memory_size() / 2; }

/* Each version of the description starts with the one before. */
static HRESULT describe(IDXGIAdapter4 *self, void *result, size_t size) {
    if (!result) return E_INVALIDARG;
    unsigned index = ((Adapter *)self)->index;
    DXGI_ADAPTER_DESC3 desc = identities[index];
    desc.SharedSystemMemory = memory_budget();
    /* Programs size their texture pools by this, and some refuse an adapter that has none. */
    if (index == ADAPTER_DISPLAY) desc.DedicatedVideoMemory = memory_budget() / 2;
    desc.AdapterLuid = dxgi_adapter_luid(index);
    memcpy(result, &desc, size);
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE get_desc(IDXGIAdapter4 *self, DXGI_ADAPTER_DESC *desc) {
    return describe(self, desc, sizeof *desc);
}

static HRESULT STDMETHODCALLTYPE get_desc1(IDXGIAdapter4 *self, DXGI_ADAPTER_DESC1 *desc) {
    return describe(self, desc, sizeof *desc);
}

static HRESULT STDMETHODCALLTYPE get_desc2(IDXGIAdapter4 *self, DXGI_ADAPTER_DESC2 *desc) {
    return describe(self, desc, sizeof *desc);
}

static HRESULT STDMETHODCALLTYPE get_desc3(IDXGIAdapter4 *self, DXGI_ADAPTER_DESC3 *desc) {
    return describe(self, desc, sizeof *desc);
}

static HRESULT STDMETHODCALLTYPE enum_outputs(IDXGIAdapter4 *self, UINT index, IDXGIOutput **result) {
    if (!result) return E_INVALIDARG;
    *result = NULL;
    Display display;
    if (((Adapter *)self)->index != ADAPTER_DISPLAY || !display_describe(index, &display)) return DXGI_ERROR_NOT_FOUND;
    *result = (IDXGIOutput *)dxgi_output_create(com_object(self), index);
    return *result ? S_OK : E_OUTOFMEMORY;
}

/* Windows answers for IDXGIDevice and Direct3D 10 alone. */
static HRESULT STDMETHODCALLTYPE check_interface_support(IDXGIAdapter4 *self, REFGUID iid, LARGE_INTEGER *version) {
    if (!iid || !IsEqualGUID(iid, &IID_IDXGIDevice)) return DXGI_ERROR_UNSUPPORTED;
    if (version) version->QuadPart = (LONGLONG)WEFT_VERSION_MAJOR << 48 | (LONGLONG)WEFT_VERSION_MINOR << 32;
    return S_OK;
}

static bool is_segment(UINT node, DXGI_MEMORY_SEGMENT_GROUP group) {
    return !node && (unsigned)group <= DXGI_MEMORY_SEGMENT_GROUP_NON_LOCAL;
}

static HRESULT STDMETHODCALLTYPE query_memory(IDXGIAdapter4 *self, UINT node, DXGI_MEMORY_SEGMENT_GROUP group,
                                              DXGI_QUERY_VIDEO_MEMORY_INFO *info) {
    if (!is_segment(node, group) || !info) return E_INVALIDARG;
    *info = (DXGI_QUERY_VIDEO_MEMORY_INFO){0};
    if (group != DXGI_MEMORY_SEGMENT_GROUP_LOCAL) return S_OK;
    info->Budget = memory_budget();
    info->AvailableForReservation = info->Budget / 2;
    info->CurrentReservation = ((Adapter *)self)->reservation;
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE reserve_memory(IDXGIAdapter4 *self, UINT node, DXGI_MEMORY_SEGMENT_GROUP group,
                                                UINT64 size) {
    DXGI_QUERY_VIDEO_MEMORY_INFO info;
    HRESULT status = query_memory(self, node, group, &info);
    if (FAILED(status)) return status;
    if (size > info.AvailableForReservation) return DXGI_ERROR_INVALID_CALL;
    if (group == DXGI_MEMORY_SEGMENT_GROUP_LOCAL) ((Adapter *)self)->reservation = size;
    return S_OK;
}

/* The event is set once for the first budget, which then never changes. */
static HRESULT STDMETHODCALLTYPE register_budget_event(IDXGIAdapter4 *self, HANDLE event, DWORD *cookie) {
    if (!cookie || !SetEvent(event)) return DXGI_ERROR_INVALID_CALL;
    *cookie = 1;
    return S_OK;
}

static HRESULT STDMETHODCALLTYPE register_protection_event(IDXGIAdapter4 *self, HANDLE event, DWORD *cookie) {
    if (cookie) *cookie = 0;
    return DXGI_ERROR_UNSUPPORTED;
}

static void STDMETHODCALLTYPE unregister(IDXGIAdapter4 *self, DWORD cookie) {}

static const IDXGIAdapter4Vtbl vtable = {
    DXGI_OBJECT_METHODS,
    .EnumOutputs = enum_outputs,
    .GetDesc = get_desc,
    .CheckInterfaceSupport = check_interface_support,
    .GetDesc1 = get_desc1,
    .GetDesc2 = get_desc2,
    .RegisterHardwareContentProtectionTeardownStatusEvent = register_protection_event,
    .UnregisterHardwareContentProtectionTeardownStatus = unregister,
    .QueryVideoMemoryInfo = query_memory,
    .SetVideoMemoryReservation = reserve_memory,
    .RegisterVideoMemoryBudgetChangeNotificationEvent = register_budget_event,
    .UnregisterVideoMemoryBudgetChangeNotification = unregister,
    .GetDesc3 = get_desc3,
};

static const ComClass adapter_class = {
    .vtable = &vtable,
    .iids = COM_IIDS(&IID_IDXGIObject, &IID_IDXGIAdapter, &IID_IDXGIAdapter1, &IID_IDXGIAdapter2, &IID_IDXGIAdapter3,
                     &IID_IDXGIAdapter4, &own_iid),
};

ComObject *dxgi_adapter_create(ComObject *factory, unsigned index) {
    Adapter *adapter = com_create(&adapter_class, sizeof *adapter, factory);
    if (adapter) adapter->index = index;
    return (ComObject *)adapter;
}

ComObject *dxgi_adapter_from(IDXGIAdapter *adapter) {
    void *own;
    return SUCCEEDED(IDXGIAdapter_QueryInterface(adapter, &own_iid, &own)) ? own : NULL;
}
