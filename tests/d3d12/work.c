/* Direct3D 12's own machinery: indexed tables, ExecuteIndirect and waits between queues. */
#include "support/test.h"

#include <d3d12.h>
#include <d3dcompiler.h>
#include <string.h>

#define OK(call) assert_int_equal(call, S_OK)
#ifdef _WIN32
#define RETURNED(Type, method, self) (*method(self, &(Type){0}))
#else
#define RETURNED(Type, method, self) method(self)
#endif

enum { LANES = 64, VIEWS = 40 };

static struct {
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *list;
    ID3D12Fence *fence;
    ID3D12Resource *input, *output;
    UINT *in, *out;
    void *kept[16];
    size_t kept_count;
} t;

#define KEEP(object) (t.kept[t.kept_count++] = (object))

static ID3D12Resource *mapped_buffer(UINT **words) {
    const D3D12_HEAP_PROPERTIES heap = {D3D12_HEAP_TYPE_CUSTOM, D3D12_CPU_PAGE_PROPERTY_WRITE_BACK,
                                        D3D12_MEMORY_POOL_L0, 0, 0};
    const D3D12_RESOURCE_DESC desc = {D3D12_RESOURCE_DIMENSION_BUFFER,
                                      0,
                                      4096,
                                      1,
                                      1,
                                      1,
                                      DXGI_FORMAT_UNKNOWN,
                                      {1, 0},
                                      D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
                                      D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS};
    ID3D12Resource *buffer;
    OK(ID3D12Device_CreateCommittedResource(t.device, &heap, 0, &desc, 0, NULL, &IID_ID3D12Resource, (void **)&buffer));
    OK(ID3D12Resource_Map(buffer, 0, NULL, (void **)words));
    return buffer;
}

static ID3D12CommandQueue *new_queue(void) {
    ID3D12CommandQueue *queue;
    OK(ID3D12Device_CreateCommandQueue(t.device, &(D3D12_COMMAND_QUEUE_DESC){0}, &IID_ID3D12CommandQueue,
                                       (void **)&queue));
    return KEEP(queue);
}

static int set_up(void **state) {
    (void)state;
    OK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&t.device));
    OK(ID3D12Device_CreateCommandAllocator(t.device, 0, &IID_ID3D12CommandAllocator, (void **)&t.allocator));
    OK(ID3D12Device_CreateCommandList(t.device, 0, 0, t.allocator, NULL, &IID_ID3D12GraphicsCommandList,
                                      (void **)&t.list));
    OK(ID3D12Device_CreateFence(t.device, 0, 0, &IID_ID3D12Fence, (void **)&t.fence));
    KEEP(t.allocator);
    KEEP(t.list);
    KEEP(t.fence);
    t.queue = new_queue();
    t.input = KEEP(mapped_buffer(&t.in));
    t.output = KEEP(mapped_buffer(&t.out));
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    while (t.kept_count) {
        IUnknown *object = t.kept[--t.kept_count];
        IUnknown_Release(object);
    }
    return (int)ID3D12Device_Release(t.device);
}

static void execute(UINT64 signal) {
    OK(ID3D12GraphicsCommandList_Close(t.list));
    ID3D12CommandQueue_ExecuteCommandLists(t.queue, 1, (ID3D12CommandList **)&t.list);
    OK(ID3D12CommandQueue_Signal(t.queue, t.fence, signal));
}

static void await(UINT64 value) {
    HANDLE event = CreateEventA(NULL, FALSE, FALSE, NULL);
    OK(ID3D12Fence_SetEventOnCompletion(t.fence, value, event));
    assert_int_equal(WaitForSingleObject(event, INFINITE), WAIT_OBJECT_0);
    CloseHandle(event);
}

static const D3D12_DESCRIPTOR_RANGE unbounded = {D3D12_DESCRIPTOR_RANGE_TYPE_SRV, UINT32_MAX, 0, 0, 0};
static const D3D12_ROOT_PARAMETER parameters[] = {
    {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV},
    {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE, .DescriptorTable = {1, &unbounded}},
    {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS, .Constants = {0, 0, 2}}};
static const D3D12_ROOT_SIGNATURE_DESC signature_desc = {3, parameters, 0, NULL, 0};

static ID3D12RootSignature *use_shader(const char *source) {
    ID3DBlob *blob, *code;
    ID3D12PipelineState *pipeline;
    D3D12_COMPUTE_PIPELINE_STATE_DESC desc = {0};
    OK(D3D12SerializeRootSignature(&signature_desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, NULL));
    OK(ID3D12Device_CreateRootSignature(t.device, 0, ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob),
                                        &IID_ID3D12RootSignature, (void **)&desc.pRootSignature));
    OK(D3DCompile(source, strlen(source), NULL, NULL, NULL, "main", "cs_5_1", 1 << 20, 0, &code, NULL));
    desc.CS = (D3D12_SHADER_BYTECODE){ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code)};
    OK(ID3D12Device_CreateComputePipelineState(t.device, &desc, &IID_ID3D12PipelineState, (void **)&pipeline));
    ID3D12GraphicsCommandList_SetPipelineState(t.list, pipeline);
    ID3D12GraphicsCommandList_SetComputeRootSignature(t.list, desc.pRootSignature);
    ID3D12GraphicsCommandList_SetComputeRootUnorderedAccessView(t.list, 0,
                                                                ID3D12Resource_GetGPUVirtualAddress(t.output));
    KEEP(blob);
    KEEP(code);
    KEEP(pipeline);
    return KEEP(desc.pRootSignature);
}

/* The views are written after recording. They have two formats, one outlives its buffer, and some indices miss. */
static void each_lane_reads_its_own_descriptor(void **state) {
    (void)state;
    ID3D12DescriptorHeap *heap;
    const D3D12_DESCRIPTOR_HEAP_DESC desc = {D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, VIEWS,
                                             D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE, 0};
    OK(ID3D12Device_CreateDescriptorHeap(t.device, &desc, &IID_ID3D12DescriptorHeap, (void **)&heap));
    KEEP(heap);
    use_shader("Buffer<uint> views[] : register(t0); RWStructuredBuffer<uint> results : register(u0);\n"
               "[numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {\n"
               "results[i] = views[NonUniformResourceIndex(i * 7 % 47)][0]; }");
    ID3D12GraphicsCommandList_SetComputeRootDescriptorTable(
        t.list, 1,
        RETURNED(D3D12_GPU_DESCRIPTOR_HANDLE, ID3D12DescriptorHeap_GetGPUDescriptorHandleForHeapStart, heap));
    ID3D12GraphicsCommandList_Dispatch(t.list, 1, 1, 1);
    UINT *lost_words;
    ID3D12Resource *lost = mapped_buffer(&lost_words);
    lost_words[0] = 99;
    D3D12_CPU_DESCRIPTOR_HANDLE handle =
        RETURNED(D3D12_CPU_DESCRIPTOR_HANDLE, ID3D12DescriptorHeap_GetCPUDescriptorHandleForHeapStart, heap);
    for (UINT i = 0; i < VIEWS; i++, handle.ptr += ID3D12Device_GetDescriptorHandleIncrementSize(t.device, desc.Type)) {
        const D3D12_SHADER_RESOURCE_VIEW_DESC view = {
            i % 2 ? DXGI_FORMAT_R16_UINT : DXGI_FORMAT_R32_UINT, D3D12_SRV_DIMENSION_BUFFER,
            D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING, .Buffer = {i % 2 ? 2 * i : i, 1, 0, 0}};
        t.in[i] = 0x10000 + i;
        ID3D12Device_CreateShaderResourceView(t.device, i ? t.input : lost, &view, handle);
    }
    ID3D12Resource_Release(lost);
    execute(1);
    await(1);
    for (UINT i = 0; i < LANES; i++) {
        UINT view = i * 7 % 47;
        assert_int_equal(t.out[i], !view || view >= VIEWS ? 0 : view % 2 ? view : 0x10000 + view);
    }
}

static void indirect_commands_follow_a_count_that_the_list_writes(void **state) {
    (void)state;
    ID3D12RootSignature *root = use_shader("uint place, value; RWStructuredBuffer<uint> results : register(u0);\n"
                                           "[numthreads(1, 1, 1)] void main() { results[place] = value; }");
    const D3D12_INDIRECT_ARGUMENT_DESC arguments[] = {{D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT, .Constant = {2, 0, 2}},
                                                      {.Type = D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH}};
    const D3D12_COMMAND_SIGNATURE_DESC desc = {20, 2, arguments, 0};
    const UINT words[] = {0, 10, 1, 1, 1, 1, 11, 1, 1, 1, 2, 12, 1, 1, 1, 2};
    ID3D12CommandSignature *signature;
    OK(ID3D12Device_CreateCommandSignature(t.device, &desc, root, &IID_ID3D12CommandSignature, (void **)&signature));
    KEEP(signature);
    memcpy(t.in, words, sizeof words);
    ID3D12GraphicsCommandList_CopyBufferRegion(t.list, t.output, 400, t.input, 60, 4);
    ID3D12GraphicsCommandList_ExecuteIndirect(t.list, signature, 3, t.input, 0, t.output, 400);
    execute(1);
    await(1);
    assert_memory_equal(t.out, ((UINT[]){10, 11, 0}), 12);
}

static void a_queue_waits_for_another_that_waits_for_the_program(void **state) {
    (void)state;
    ID3D12CommandQueue *other = new_queue();
    OK(ID3D12CommandQueue_Wait(other, t.fence, 1));
    OK(ID3D12CommandQueue_Signal(other, t.fence, 2));
    OK(ID3D12CommandQueue_Wait(t.queue, t.fence, 2));
    ID3D12GraphicsCommandList_CopyResource(t.list, t.output, t.input);
    execute(3);
    assert_int_equal(ID3D12Fence_GetCompletedValue(t.fence), 0);
    t.in[5] = 77;
    OK(ID3D12Fence_Signal(t.fence, 1));
    await(3);
    assert_int_equal(t.out[5], 77);
}

static void a_copy_out_of_bounds_fails_the_list(void **state) {
    (void)state;
    ID3D12GraphicsCommandList_CopyBufferRegion(t.list, t.output, 1, t.input, 0, 4096);
    assert_int_equal(ID3D12GraphicsCommandList_Close(t.list), E_INVALIDARG);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_lane_reads_its_own_descriptor), TEST(indirect_commands_follow_a_count_that_the_list_writes),
        TEST(a_queue_waits_for_another_that_waits_for_the_program), TEST(a_copy_out_of_bounds_fails_the_list)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
