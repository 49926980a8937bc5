/* Checks a stream-output declaration against a shader's outputs, and turns its semantics into registers. */
#include "api/translate/translate.h"

typedef struct {
    uint32_t bytes, entries;
    uint8_t stream;
    bool has_data;
} BufferUse;

static const IrElement *find_output(const IrSignature *signature, const D3D11_SO_DECLARATION_ENTRY *entry) {
    for (uint32_t i = 0; i < signature->count; i++) {
        const IrElement *element = &signature->elements[i];
        if (element->stream == entry->Stream && element->semantic_index == entry->SemanticIndex &&
            element->index < IR_MAX_REGISTERS && element->mask &&
            translate_same_semantic(element->semantic, entry->SemanticName))
            return element;
    }
    return NULL;
}

static const char *translate_entry(const D3D11_SO_DECLARATION_ENTRY *entry, const IrSignature *signature,
                                   uint8_t taken[DEVICE_MAX_STREAMS][IR_MAX_REGISTERS], DeviceStreamEntry *result) {
    if (entry->Stream >= DEVICE_MAX_STREAMS || entry->OutputSlot >= DEVICE_MAX_STREAMS || !entry->ComponentCount)
        return "an entry has no components, or names a stream or buffer beyond the last";
    *result = (DeviceStreamEntry){(uint8_t)entry->Stream, entry->OutputSlot, IR_NO_REGISTER, 0, entry->ComponentCount};
    if (!entry->SemanticName)
        return entry->SemanticIndex || entry->StartComponent ? "a gap has a semantic index or a first component" : NULL;
    const IrElement *element = find_output(signature, entry);
    if (!element) return "the shader has no output with an entry's semantic";
    if (entry->StartComponent + entry->ComponentCount > __builtin_popcount(element->mask))
        return "an entry has components that its output lacks";
    result->index = element->index;
    result->first_component = (uint8_t)(__builtin_ctz(element->mask) + entry->StartComponent);
    uint8_t mask = (uint8_t)(((1u << result->count) - 1) << result->first_component);
    if (mask & ~element->mask || taken[entry->Stream][element->index] & mask) return "a component is declared twice";
    taken[entry->Stream][element->index] |= mask;
    return NULL;
}

static const char *settle_strides(const StreamDeclaration *declaration, const BufferUse buffers[DEVICE_MAX_STREAMS],
                                  D3D_FEATURE_LEVEL level, DeviceStreamOutput *output) {
    unsigned used = 0, most_entries = 0;
    for (unsigned i = 0; i < DEVICE_MAX_STREAMS; i++) {
        if (!buffers[i].entries) continue;
        if (!buffers[i].has_data) return "a buffer gets nothing but gaps";
        if (declaration->stride_count && i >= declaration->stride_count) return "a buffer has no stride";
        uint32_t stride = declaration->stride_count ? declaration->strides[i] : buffers[i].bytes;
        if (stride < buffers[i].bytes || stride % 4 || stride > D3D11_SO_BUFFER_MAX_STRIDE_IN_BYTES)
            return "a stride is too short for its entries, too long, or not a multiple of 4";
        output->strides[i] = stride;
        used |= 1u << i;
        most_entries = MAX(most_entries, buffers[i].entries);
    }
    if (level < D3D_FEATURE_LEVEL_11_0 && (declaration->stride_count > 1 || (used > 1 && most_entries > 1)))
        return "before feature level 11_0 there is one stride, and several buffers take one entry each";
    return NULL;
}

const char *translate_streams(const StreamDeclaration *declaration, const IrSignature *signature,
                              D3D_FEATURE_LEVEL level, DeviceStreamEntry *entries, DeviceStreamOutput *output) {
    UINT rasterized = declaration->rasterized_stream;
    if (level < D3D_FEATURE_LEVEL_10_0) return "stream output needs feature level 10_0";
    if (!declaration->entries || !declaration->entry_count || (declaration->stride_count && !declaration->strides) ||
        declaration->stride_count > DEVICE_MAX_STREAMS)
        return "the entries or strides do not match their count";
    if (level < D3D_FEATURE_LEVEL_11_0
            ? rasterized != 0
            : rasterized >= DEVICE_MAX_STREAMS && rasterized != D3D11_SO_NO_RASTERIZED_STREAM)
        return "that stream cannot be rasterized";

    uint8_t taken[DEVICE_MAX_STREAMS][IR_MAX_REGISTERS] = {0};
    BufferUse buffers[DEVICE_MAX_STREAMS] = {0};
    for (UINT i = 0; i < declaration->entry_count; i++) {
        const char *problem = translate_entry(&declaration->entries[i], signature, taken, &entries[i]);
        if (problem) return problem;
        BufferUse *buffer = &buffers[entries[i].buffer];
        if (buffer->entries && buffer->stream != entries[i].stream) return "two streams write to one buffer";
        buffer->stream = entries[i].stream;
        buffer->bytes += 4u * entries[i].count;
        buffer->entries++;
        buffer->has_data |= entries[i].index != IR_NO_REGISTER;
    }
    *output = (DeviceStreamOutput){
        .entries = entries, .entry_count = declaration->entry_count, .rasterized_stream = rasterized};
    return settle_strides(declaration, buffers, level, output);
}
