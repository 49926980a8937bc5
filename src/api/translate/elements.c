/* Checks an input layout, and finds the element that feeds each input register. */
#include "api/translate/translate.h"

static int fold_case(char letter) { return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter; }

bool translate_same_semantic(const char *a, const char *b) {
    while (*a && fold_case(*a) == fold_case(*b)) a++, b++;
    return !*a && !*b;
}

static UINT find_element(const D3D11_INPUT_ELEMENT_DESC *elements, UINT count, const char *semantic, UINT index) {
    UINT i = 0;
    while (i < count &&
           (elements[i].SemanticIndex != index || !translate_same_semantic(elements[i].SemanticName, semantic)))
        i++;
    return i;
}

static const char *place_elements(Abilities device, const D3D11_INPUT_ELEMENT_DESC *elements, UINT count,
                                  DeviceAttribute *attributes) {
    uint32_t ends[DEVICE_MAX_VERTEX_BUFFERS] = {0}, slots_by_class[2] = {0};
    UINT limit = device.level >= D3D_FEATURE_LEVEL_10_1 ? DEVICE_MAX_VERTEX_BUFFERS : 16;
    if (count > limit || !elements) return "the elements are too many, or NULL";
    for (UINT i = 0; i < count; i++) {
        const D3D11_INPUT_ELEMENT_DESC *element = &elements[i];
        const FormatInfo *format = format_info(element->Format);
        UINT slot = element->InputSlot, class = element->InputSlotClass;
        if (!element->SemanticName) return "an element has no semantic";
        if (find_element(elements, i, element->SemanticName, element->SemanticIndex) < i)
            return "two elements have one semantic";
        if (format->number == NUMBER_TYPELESS || !(translate_format_usage(device, element->Format) & USAGE_VERTEX))
            return "an element's format is not for vertices";
        if (slot >= limit) return "an element's slot is beyond the last";
        if (class > D3D11_INPUT_PER_INSTANCE_DATA || slots_by_class[!class] >> slot & 1 ||
            (class == D3D11_INPUT_PER_VERTEX_DATA && element->InstanceDataStepRate))
            return "a slot holds data either for vertices, with no step rate, or for instances";
        slots_by_class[class] |= 1u << slot;

        uint32_t alignment = MIN(format->bytes, 4u), offset = element->AlignedByteOffset;
        if (offset == D3D11_APPEND_ALIGNED_ELEMENT) offset = (uint32_t)align_up(ends[slot], alignment);
        if (offset % alignment || offset > (UINT)D3D11_REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES - format->bytes)
            return "an element is not aligned, or ends beyond 2048 bytes";
        ends[slot] = offset + format->bytes;
        attributes[i] = (DeviceAttribute){(uint8_t)element->Format, (uint8_t)slot, (uint16_t) class, offset,
                                          element->InstanceDataStepRate};
    }
    return NULL;
}

const char *translate_elements(Abilities device, const D3D11_INPUT_ELEMENT_DESC *elements, UINT count,
                               const IrSignature *inputs, DeviceAttribute *registers, uint32_t *buffer_count) {
    DeviceAttribute attributes[DEVICE_MAX_VERTEX_BUFFERS];
    const char *problem = place_elements(device, elements, count, attributes);
    if (problem) return problem;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const IrElement *input = &inputs->elements[i];
        if (translate_same_semantic(input->semantic, "SV_VertexID") ||
            translate_same_semantic(input->semantic, "SV_InstanceID") || input->index >= IR_MAX_REGISTERS)
            continue;
        UINT element = find_element(elements, count, input->semantic, input->semantic_index);
        if (element == count) return "no element has the semantic of one of the shader's inputs";
        registers[input->index] = attributes[element];
        *buffer_count = MAX(*buffer_count, attributes[element].buffer + 1u);
    }
    return NULL;
}
