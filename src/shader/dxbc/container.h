/* The DXBC container: a checksum and a list of tagged chunks. */
#ifndef WEFT_SHADER_DXBC_CONTAINER_H
#define WEFT_SHADER_DXBC_CONTAINER_H

#include "shader/dxbc/job.h"

typedef struct {
    char tag[4];
    DxbcBytes bytes;
} DxbcChunk;

typedef struct {
    const uint8_t *data;
    uint32_t size, chunk_count;
} DxbcContainer;

enum { DXBC_HEADER_SIZE = 32 };

/* Checks the header, the checksum and the bounds of every chunk. Gives NULL, or what is wrong. */
const char *dxbc_open(DxbcBytes bytes, DxbcContainer *container);
/* The same within a job. */
DxbcContainer dxbc_open_or_fail(DxbcJob *job, DxbcBytes bytes);
DxbcChunk dxbc_chunk(const DxbcContainer *container, uint32_t index);
/* `tags` is a run of four-letter tags, such as DXBC_CODE_TAGS. */
bool dxbc_has_tag(const DxbcChunk *chunk, const char *tags);
/* The first chunk with one of the tags; its data is NULL if there is none. */
DxbcChunk dxbc_find(const DxbcContainer *container, const char *tags);

#define DXBC_CODE_TAGS "SHEXSHDR"
#define DXBC_INPUT_TAGS "ISGNISG1"
#define DXBC_OUTPUT_TAGS "OSGNOSG5OSG1"
#define DXBC_PATCH_CONSTANT_TAGS "PCSGPSG1"

size_t dxbc_packed_size(const DxbcChunk *chunks, size_t count);
/* Fills dxbc_packed_size bytes, which must be under 4 GiB. */
void dxbc_pack(void *container, const DxbcChunk *chunks, size_t count);
/* Stores the checksum of a container whose other bytes are final. */
void dxbc_sign(void *container, size_t size);

#endif
