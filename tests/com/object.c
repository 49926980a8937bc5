/* What all objects share, seen through a DXGI factory: IUnknown, parents and private data. */
#include "support/test.h"

#include <dxgi1_6.h>

static const GUID key = {1, 2, 3, {4}}, other_key = {5, 6, 7, {8}};

static IDXGIFactory *create_factory(void) {
    void *factory;
    assert_int_equal(CreateDXGIFactory1(&IID_IDXGIFactory, &factory), S_OK);
    return factory;
}

static ULONG count_references(IDXGIFactory *factory) {
    IDXGIFactory_AddRef(factory);
    return IDXGIFactory_Release(factory);
}

static void interfaces_share_one_identity_and_count(void **state) {
    (void)state;
    IDXGIFactory *factory = create_factory();
    void *unknown, *newest, *missing = factory;
    assert_int_equal(IDXGIFactory_QueryInterface(factory, &IID_IUnknown, &unknown), S_OK);
    assert_int_equal(IDXGIFactory_QueryInterface(factory, &IID_IDXGIFactory7, &newest), S_OK);
    assert_ptr_equal(unknown, newest);
    assert_int_equal(IDXGIFactory_QueryInterface(factory, &IID_IDXGIDevice, &missing), E_NOINTERFACE);
    assert_null(missing);
    assert_int_equal(IDXGIFactory_QueryInterface(factory, &IID_IUnknown, NULL), E_POINTER);
    for (ULONG left = 3; left--;) assert_int_equal(IDXGIFactory_Release(factory), left);
}

static void child_keeps_its_parent(void **state) {
    (void)state;
    IDXGIFactory *factory = create_factory();
    IDXGIAdapter *adapter;
    void *parent;
    assert_int_equal(IDXGIFactory_EnumAdapters(factory, 0, &adapter), S_OK);
    assert_int_equal(IDXGIFactory_Release(factory), 1);
    assert_int_equal(IDXGIAdapter_GetParent(adapter, &IID_IDXGIFactory, &parent), S_OK);
    assert_ptr_equal(parent, factory);
    assert_int_equal(IDXGIAdapter_Release(adapter), 0);
    assert_int_equal(IDXGIFactory_Release(factory), 0);
}

static void private_bytes_are_kept_by_key(void **state) {
    (void)state;
    IDXGIFactory *factory = create_factory();
    char text[8];
    UINT size = 2;
    assert_int_equal(IDXGIFactory_SetPrivateData(factory, &key, 2, "a"), S_OK);
    assert_int_equal(IDXGIFactory_SetPrivateData(factory, &other_key, 2, "b"), S_OK);
    assert_int_equal(IDXGIFactory_SetPrivateData(factory, &key, 5, "weft"), S_OK);
    assert_int_equal(IDXGIFactory_GetPrivateData(factory, &key, &size, text), DXGI_ERROR_MORE_DATA);
    assert_int_equal(size, 5);
    assert_int_equal(IDXGIFactory_GetPrivateData(factory, &key, &size, text), S_OK);
    assert_string_equal(text, "weft");
    assert_int_equal(IDXGIFactory_SetPrivateData(factory, &key, 0, NULL), S_OK);
    assert_int_equal(IDXGIFactory_SetPrivateData(factory, &key, 0, NULL), S_FALSE);
    assert_int_equal(IDXGIFactory_GetPrivateData(factory, &other_key, &size, text), S_OK);
    assert_string_equal(text, "b");
    assert_int_equal(IDXGIFactory_GetPrivateData(factory, &key, &size, text), DXGI_ERROR_NOT_FOUND);
    assert_int_equal(size, 0);
    assert_int_equal(IDXGIFactory_GetPrivateData(factory, &key, NULL, text), E_INVALIDARG);
    assert_int_equal(IDXGIFactory_Release(factory), 0);
}

static void private_interfaces_are_counted(void **state) {
    (void)state;
    IDXGIFactory *factory = create_factory(), *guest = create_factory(), *found;
    UINT size = sizeof found;
    assert_int_equal(IDXGIFactory_SetPrivateDataInterface(factory, &key, (IUnknown *)guest), S_OK);
    assert_int_equal(IDXGIFactory_SetPrivateDataInterface(factory, &key, (IUnknown *)guest), S_OK);
    assert_int_equal(count_references(guest), 2);
    assert_int_equal(IDXGIFactory_GetPrivateData(factory, &key, &size, &found), S_OK);
    assert_ptr_equal(found, guest);
    assert_int_equal(IDXGIFactory_Release(found), 2);
    assert_int_equal(IDXGIFactory_Release(factory), 0);
    assert_int_equal(IDXGIFactory_Release(guest), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interfaces_share_one_identity_and_count),
        cmocka_unit_test(child_keeps_its_parent),
        cmocka_unit_test(private_bytes_are_kept_by_key),
        cmocka_unit_test(private_interfaces_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
