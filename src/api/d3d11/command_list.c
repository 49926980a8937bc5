/* What a deferred context records, and ID3D11CommandList, which the immediate context runs with slots of its own. */
#include "api/d3d11/context.h"

typedef struct RecordedOperation {
    struct RecordedOperation *next;
    Operation *run;
    _Alignas(ARENA_ALIGNMENT) char arguments[];
} RecordedOperation;

typedef struct {
    ComObject object;
    Recording recording;
} CommandList;

void *d3d11_record_memory(Context *context, size_t size) {
    void *memory = arena_take(&context->recording.arena, size);
    context->recording.out_of_memory |= !memory;
    return memory;
}

RecordedObject *d3d11_record_object(Context *context, RecordedObject **list, void *child) {
    RecordedObject *entry = d3d11_record_memory(context, sizeof *entry);
    if (!entry) return NULL;
    *entry = (RecordedObject){.next = *list, .object = child};
    return *list = entry;
}

RecordedObject *d3d11_find_recorded(RecordedObject **list, const void *child) {
    RecordedObject **link = list;
    while (*link && (*link)->object != child) link = &(*link)->next;
    RecordedObject *entry = *link;
    if (!entry) return NULL;
    *link = entry->next;
    entry->next = *list;
    return *list = entry;
}

void *d3d11_record(Context *context, Operation *operation, size_t size) {
    Recording *recording = &context->recording;
    RecordedOperation *entry = d3d11_record_memory(context, sizeof *entry + size);
    if (!entry) return NULL;
    *entry = (RecordedOperation){.run = operation};
    *(recording->last ? &recording->last->next : &recording->first) = entry;
    recording->last = entry;
    return entry->arguments;
}

void d3d11_recording_free(Recording *recording) {
    for (const RecordedObject *entry = recording->held; entry; entry = entry->next) com_drop(entry->object);
    arena_free(&recording->arena);
    *recording = (Recording){0};
}

typedef struct {
    uint16_t offset, size;
    uint32_t dirty;
    char bytes[];
} SlotChange;
_Static_assert(sizeof(ImplicitState) <= UINT16_MAX, "a SlotChange can cover all the slots");

static void change_slots(Context *context, const void *arguments) {
    const SlotChange *change = arguments;
    memcpy((char *)&context->replayed + change->offset, change->bytes, change->size);
    context->queue->dirty |= change->dirty;
}

void d3d11_record_slots(Context *context, const void *field, size_t size, uint32_t dirty) {
    SlotChange *change = d3d11_record(context, change_slots, sizeof *change + size);
    if (!change) return;
    *change =
        (SlotChange){(uint16_t)((const char *)field - (const char *)&context->bindings->slots), (uint16_t)size, dirty};
    memcpy(change->bytes, field, size);
}

static void reset_slots(Context *context, const void *arguments) {
    d3d11_reset_slots(&context->replayed);
    context->queue->dirty = DIRTY_ALL;
}

void d3d11_record_reset(Context *context) { d3d11_record(context, reset_slots, 0); }

static void execute(Context *context, const void *arguments) {
    const Recording *recording = *(const Recording *const *)arguments;
    const ImplicitState *before = context->queue->state;
    context->queue->state = &context->replayed;
    reset_slots(context, NULL);
    for (const RecordedOperation *entry = recording->first; entry; entry = entry->next)
        entry->run(context, entry->arguments);
    context->queue->state = before;
    context->queue->dirty = DIRTY_ALL;
}

void STDMETHODCALLTYPE d3d11_execute_command_list(ID3D11DeviceContext4 *self, ID3D11CommandList *list, BOOL restore) {
    ENTERED Context *context = d3d11_enter(self);
    if (!d3d11_owns(context, list)) return;
    const Recording *recording = &((CommandList *)list)->recording;
    d3d11_keep(context, list);
    d3d11_run(context, execute, &recording, sizeof(const Recording *));
    context->recording.mapped = NULL;
    if (!restore)
        d3d11_clear_bindings(context);
    else if (!context->queue)
        d3d11_record_bindings(context);
}

static UINT STDMETHODCALLTYPE get_flags(ID3D11CommandList *self) { return 0; }
static void destroy(ComObject *object) { d3d11_recording_free(&((CommandList *)object)->recording); }

static const ID3D11CommandListVtbl vtable = {COM_DEVICE_CHILD_METHODS, .GetContextFlags = get_flags};
static const ComClass list_class = {&vtable, COM_IIDS(&IID_ID3D11DeviceChild, &IID_ID3D11CommandList), NULL, destroy};

HRESULT STDMETHODCALLTYPE d3d11_finish_command_list(ID3D11DeviceContext4 *self, BOOL restore,
                                                    ID3D11CommandList **result) {
    Context *context = (Context *)self;
    d3d11_clear_result(result);
    if (context->queue) return DXGI_ERROR_INVALID_CALL;
    d3d11_end_open_queries(context);
    CommandList *list = NULL;
    if (result && !context->recording.out_of_memory)
        list = com_create(&list_class, sizeof *list, &context->device->object);
    if (list) {
        list->recording = context->recording;
        context->recording = (Recording){0};
        *result = (ID3D11CommandList *)list;
    }
    d3d11_recording_free(&context->recording);
    if (restore)
        d3d11_record_bindings(context);
    else
        d3d11_clear_bindings(context);
    return list ? S_OK : result ? E_OUTOFMEMORY : S_FALSE;
}
