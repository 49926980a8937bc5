/* Clears, fills and copies. */
#include "cpu/transfer.h"

#include "cpu/mips.h"
#include "cpu/storage.h"

/* Rows of bytes, in planes that are the samples of each slice. */
typedef struct {
    uint8_t *data;
    size_t row_pitch, plane_pitch;
    size_t texel_pitch; /* for copies of depth or stencil alone */
} Region;

typedef struct {
    Region to, from;
    size_t row_bytes;
    uint32_t rows;
    Format format;    /* of a resolve */
    uint32_t samples; /* likewise */
} Copy;

static uint8_t *row_of(const Region *region, uint32_t rows, uint32_t index) {
    return region->data + index / rows * region->plane_pitch + index % rows * region->row_pitch;
}

static size_t block_bytes(const DevicePlace *place) { return format_info(place->texture->desc.format)->bytes; }

static Region region_at(const DevicePlace *place) {
    const CpuLevel *level = &cpu_texture(place->texture)->levels[place->level];
    return (Region){cpu_level_row(level, place->layer + place->z, place->y) + place->x * block_bytes(place),
                    level->row_pitch, level->sample_pitch, block_bytes(place)};
}

static uint8_t *bytes_of(DeviceRange range) { return range.buffer->mapped + range.offset; }

static void copy_rows(Worker *worker, const void *context, uint32_t first, uint32_t end) {
    (void)worker;
    const Copy *copy = context;
    for (uint32_t i = first; i < end; i++)
        memmove(row_of(&copy->to, copy->rows, i), row_of(&copy->from, copy->rows, i), copy->row_bytes);
}

static void resolve_rows(Worker *worker, const void *context, uint32_t first, uint32_t end) {
    const Copy *copy = context;
    uint32_t count = (uint32_t)(copy->row_bytes / format_info(copy->format)->bytes);
    for (uint32_t i = first; i < end; i++)
        transfer_resolve_texels(worker, copy->format, copy->samples, row_of(&copy->to, copy->rows, i),
                                row_of(&copy->from, copy->rows, i), copy->from.plane_pitch, count);
}

/* Narrows a region to the place's depth or stencil, and gives the bytes of that in a texel. */
static size_t select_plane(Region *region, const DevicePlace *place) {
    size_t depth_bytes = block_bytes(place) == 4 ? 3 : 4;
    if (place->plane == PLANE_STENCIL) region->data += depth_bytes;
    return place->plane == PLANE_DEPTH ? depth_bytes : place->plane == PLANE_STENCIL ? 1 : block_bytes(place);
}

/* Each texel gets `size` bytes, and then zeros up to `padded_size`. */
static void copy_plane(const Copy *copy, DeviceExtent extent, size_t size, size_t padded_size) {
    for (uint32_t i = 0; i < extent.height * extent.depth * MAX(copy->samples, 1); i++) {
        uint8_t *to = row_of(&copy->to, copy->rows, i), *from = row_of(&copy->from, copy->rows, i);
        for (size_t x = 0; x < extent.width; x++, to += copy->to.texel_pitch, from += copy->from.texel_pitch) {
            memmove(to, from, size);
            memset(to + size, 0, padded_size - size);
        }
    }
}

static void copy_texture(Worker *director, const CopyTextureCommand *command) {
    DeviceExtent extent = command->extent;
    Copy copy = {region_at(&command->to), region_at(&command->from), extent.width * block_bytes(&command->to),
                 extent.height,           command->format,           command->from.texture->desc.samples};
    size_t to_size = select_plane(&copy.to, &command->to), from_size = select_plane(&copy.from, &command->from);
    if (command->to.plane || command->from.plane)
        copy_plane(&copy, extent, MIN(to_size, from_size), to_size);
    else if (command->command.kind == COMMAND_RESOLVE)
        storage_for_rows(director, extent.height, copy.row_bytes * copy.samples, resolve_rows, &copy);
    else
        storage_for_rows(director, extent.height * extent.depth * copy.samples, copy.row_bytes, copy_rows, &copy);
    cpu_place_written(&command->to, extent);
}

static void copy_with_buffer(Worker *director, const TransferCommand *command) {
    DeviceExtent extent = command->extent;
    bool upload = command->command.kind == COMMAND_UPLOAD;
    Region texture = region_at(&command->place),
           buffer = {bytes_of(command->range), command->row_pitch, command->slice_pitch,
                     command->place.plane == PLANE_DEPTH ? 4 : 1};
    size_t size = select_plane(&texture, &command->place);
    Copy copy = {upload ? texture : buffer, upload ? buffer : texture, extent.width * block_bytes(&command->place),
                 .rows = extent.height};
    if (command->place.plane)
        copy_plane(&copy, extent, size, upload ? size : buffer.texel_pitch);
    else
        storage_for_rows(director, extent.height * extent.depth, copy.row_bytes, copy_rows, &copy);
    if (upload) cpu_place_written(&command->place, extent);
}

/* A buffer is taken as rows of this size, and what is left over. */
enum { BUFFER_ROW = 48 << 10 };

static void copy_buffer(Worker *director, const CopyBufferCommand *command) {
    size_t size = command->to.size, done = 0;
    if (!size) return;
    uint8_t *to = bytes_of(command->to), *from = bytes_of(command->from);
    if (to + size <= from || from + size <= to) {
        Copy copy = {{to, .plane_pitch = BUFFER_ROW}, {from, .plane_pitch = BUFFER_ROW}, BUFFER_ROW, .rows = 1};
        storage_for_rows(director, (uint32_t)(size / BUFFER_ROW), BUFFER_ROW, copy_rows, &copy);
        done = size - size % BUFFER_ROW;
    }
    memmove(to + done, from + done, size - done);
}

/* A texel, repeated to a length that every size of texel divides. */
typedef uint8_t Pattern[48];

typedef struct {
    Region to;
    size_t row_bytes;
    uint32_t rows;
    bool masked;
    Pattern bits, mask;
} Fill;

static void repeat(Pattern pattern, const uint32_t words[4], size_t size) {
    for (size_t i = 0; i < sizeof(Pattern); i += size) memcpy(pattern + i, words, size);
}

ALWAYS_INLINE void fill_run(const Fill *fill, uint8_t *restrict to, size_t size) {
    if (!fill->masked)
        memcpy(to, fill->bits, size);
    else
        for (size_t i = 0; i < size; i++) to[i] ^= (to[i] ^ fill->bits[i]) & fill->mask[i];
}

static void fill_bytes(Fill fill, uint8_t *to, size_t size) {
    for (; size >= sizeof(Pattern); size -= sizeof(Pattern), to += sizeof(Pattern))
        fill_run(&fill, to, sizeof(Pattern));
    fill_run(&fill, to, size);
}

static void fill_rows(Worker *worker, const void *context, uint32_t first, uint32_t end) {
    (void)worker;
    const Fill *fill = context;
    for (uint32_t i = first; i < end; i++) fill_bytes(*fill, row_of(&fill->to, fill->rows, i), fill->row_bytes);
}

static void fill_buffer(Worker *director, const FillBufferCommand *command) {
    size_t size = command->range.size, rest = size % BUFFER_ROW;
    if (!size) return;
    Fill fill = {{bytes_of(command->range), .plane_pitch = BUFFER_ROW}, BUFFER_ROW, .rows = 1};
    repeat(fill.bits, command->pattern, command->pattern_size);
    storage_for_rows(director, (uint32_t)(size / BUFFER_ROW), BUFFER_ROW, fill_rows, &fill);
    fill_bytes(fill, fill.to.data + size - rest, rest);
}

static void clear_view(Worker *director, const ClearCommand *command) {
    const DeviceViewDesc *view = &command->view->desc;
    DeviceRect rect = command->rect;
    if (rect.right <= rect.left || rect.bottom <= rect.top) return;
    DevicePlace place = {
        view->texture, view->first_level, view->first_layer, (uint32_t)rect.left, (uint32_t)rect.top, 0, PLANE_ALL};
    DeviceExtent extent = {(uint32_t)(rect.right - rect.left), (uint32_t)(rect.bottom - rect.top), view->layers};
    Fill fill = {region_at(&place), extent.width * block_bytes(&place), .rows = extent.height};
    repeat(fill.bits, command->texel, block_bytes(&place));
    repeat(fill.mask, command->mask, block_bytes(&place));
    for (size_t i = 0; i < block_bytes(&place); i++) fill.masked |= fill.mask[i] != UINT8_MAX;
    storage_for_rows(director, extent.height * extent.depth * view->texture->desc.samples, fill.row_bytes, fill_rows,
                     &fill);
    cpu_place_written(&place, extent);
}

void transfer_run(Worker *director, const Command *command) {
    switch (command->kind) {
    case COMMAND_CLEAR: clear_view(director, (const ClearCommand *)command); break;
    case COMMAND_FILL_BUFFER: fill_buffer(director, (const FillBufferCommand *)command); break;
    case COMMAND_COPY_BUFFER: copy_buffer(director, (const CopyBufferCommand *)command); break;
    case COMMAND_COPY_TEXTURE:
    case COMMAND_RESOLVE: copy_texture(director, (const CopyTextureCommand *)command); break;
    case COMMAND_UPLOAD:
    case COMMAND_DOWNLOAD: copy_with_buffer(director, (const TransferCommand *)command); break;
    case COMMAND_GENERATE_MIPS: mips_generate(director, &((const GenerateMipsCommand *)command)->view->desc); break;
    default: break;
    }
}
