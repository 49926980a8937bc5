/* The bytes and interfaces that a program attaches to an object, each under a GUID. */
#include "api/com/object.h"

#include <stdlib.h>
#include <string.h>

typedef struct PrivateData {
    struct PrivateData *next;
    GUID guid;
    IUnknown *unknown; /* if not NULL, the entry holds a reference, and `bytes` are this pointer */
    UINT size;
    char bytes[];
} PrivateData;

/* Private data is for debug names and tools, far from any hot path: one lock keeps every object smaller. */
static Mutex lock;

static PrivateData **find(ComObject *object, REFGUID guid) {
    PrivateData **link = &object->private_data;
    while (*link && !IsEqualGUID(&(*link)->guid, guid)) link = &(*link)->next;
    return link;
}

static void free_entry(PrivateData *entry) {
    if (entry->unknown) IUnknown_Release(entry->unknown);
    free(entry);
}

/* Returns whether there was an entry before. */
static bool replace(ComObject *object, REFGUID guid, PrivateData *entry) {
    mutex_lock(&lock);
    PrivateData **link = find(object, guid), *old = *link;
    if (old) *link = old->next;
    if (entry) {
        entry->next = *link;
        *link = entry;
    }
    mutex_unlock(&lock);
    if (!old) return false;
    free_entry(old);
    return true;
}

static HRESULT store(ComObject *object, REFGUID guid, UINT size, const void *data, IUnknown *unknown) {
    if (!guid) return E_INVALIDARG;
    if (!data) return replace(object, guid, NULL) ? S_OK : S_FALSE;
    PrivateData *entry = malloc(sizeof *entry + size);
    if (!entry) return E_OUTOFMEMORY;
    *entry = (PrivateData){.guid = *guid, .unknown = unknown, .size = size};
    memcpy(entry->bytes, data, size);
    if (unknown) IUnknown_AddRef(unknown);
    replace(object, guid, entry);
    return S_OK;
}

HRESULT STDMETHODCALLTYPE com_set_private_data(void *self, REFGUID guid, UINT size, const void *data) {
    return store(com_object(self), guid, size, data, NULL);
}

HRESULT STDMETHODCALLTYPE com_set_private_interface(void *self, REFGUID guid, const IUnknown *unknown) {
    return store(com_object(self), guid, sizeof(void *), &unknown, (IUnknown *)unknown);
}

static HRESULT load(const PrivateData *entry, UINT *size, void *data) {
    UINT room = *size;
    *size = entry ? entry->size : 0;
    if (!entry) return DXGI_ERROR_NOT_FOUND;
    if (!data) return S_OK;
    if (room < entry->size) return DXGI_ERROR_MORE_DATA;
    memcpy(data, entry->bytes, entry->size);
    if (entry->unknown) IUnknown_AddRef(entry->unknown);
    return S_OK;
}

HRESULT STDMETHODCALLTYPE com_get_private_data(void *self, REFGUID guid, UINT *size, void *data) {
    if (!guid || !size) return E_INVALIDARG;
    mutex_lock(&lock);
    HRESULT status = load(*find(com_object(self), guid), size, data);
    mutex_unlock(&lock);
    return status;
}

void com_free_private_data(ComObject *object) {
    while (object->private_data) {
        PrivateData *entry = object->private_data;
        object->private_data = entry->next;
        free_entry(entry);
    }
}
