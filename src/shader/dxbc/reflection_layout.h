/* The records of the RDEF chunk. Names and other records are referred to by their offsets in the chunk. */
#ifndef WEFT_SHADER_DXBC_REFLECTION_LAYOUT_H
#define WEFT_SHADER_DXBC_REFLECTION_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t buffer_count, buffers, resource_count, resources;
    uint8_t minor, major;
    uint16_t stage;
    uint32_t flags, creator;
    /* From Shader Model 5.0 on: */
    uint32_t magic, header_size, buffer_size, resource_size, variable_size, type_size, member_size, interface_slots;
} RdefHeader;

typedef struct {
    uint32_t name, kind, return_type, dimension, samples, slot, count, flags;
    uint32_t space, id; /* from 5.1 on */
} RdefResource;

typedef struct {
    uint32_t name, variable_count, variables, size, flags, kind;
} RdefBuffer;

typedef struct {
    uint32_t name, offset, size, flags, type, default_value;
    uint32_t texture_start, texture_count, sampler_start, sampler_count; /* from 5.0 on */
} RdefVariable;

typedef struct {
    uint16_t type_class, scalar, rows, columns, elements, member_count;
    uint32_t members;
    uint32_t subtype, base_class, interface_count, interfaces, name; /* from 5.0 on */
} RdefType;

typedef struct {
    uint32_t name, type, offset;
} RdefMember;

/* A header with the sizes that records have in a shader model, 40 to 51. */
static inline RdefHeader rdef_sizes(unsigned model) {
    return (RdefHeader){.header_size = model >= 50 ? sizeof(RdefHeader) : offsetof(RdefHeader, magic),
                        .buffer_size = sizeof(RdefBuffer),
                        .resource_size = model >= 51 ? sizeof(RdefResource) : offsetof(RdefResource, space),
                        .variable_size = model >= 50 ? sizeof(RdefVariable) : offsetof(RdefVariable, texture_start),
                        .type_size = model >= 50 ? sizeof(RdefType) : offsetof(RdefType, subtype),
                        .member_size = sizeof(RdefMember)};
}

#endif
