/* Makes the decoded and paired copies of textures, and keeps them up to date. */
#include "cpu/derived.h"

#include "format/convert.h"
#include "format/decode.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_PAIRED_SIZE = 48 << 20, PAIRED_BUDGET = 256 << 20, QUIET_PASSES = 8, SMALL_UPDATE = 128 * 128 };

static atomic_size_t paired_bytes;

static uint32_t slice_count(const CpuTexture *texture, uint32_t level) {
    return texture->levels[level].depth * texture->base.desc.layers;
}

static _Atomic uint64_t staleness = 1;
uint64_t derived_staleness(void) { return atomic_load(&staleness); }

static void mark_stale(DerivedCopy *copy) {
    if (!copy->stale) atomic_fetch_add(&staleness, 1);
    copy->stale = true, copy->quiet_passes = 0;
}

static void mark_all(DerivedCopy *copy) {
    mark_stale(copy);
    for (uint32_t i = 0; i < copy->texture->base.desc.levels; i++)
        copy->stale_regions[i] = (StaleRegion){0, copy->texture->levels[i].height, 0, slice_count(copy->texture, i)};
}

void cpu_texture_written(CpuTexture *texture) {
    for (DerivedCopy *copy = atomic_load(&texture->copies); copy; copy = copy->next) mark_all(copy);
}

void cpu_place_written(const DevicePlace *place, DeviceExtent extent) {
    uint32_t slice = place->layer + place->z;
    StaleRegion new = {place->y, place->y + extent.height, slice, slice + extent.depth};
    for (DerivedCopy *copy = atomic_load(&cpu_texture(place->texture)->copies); copy; copy = copy->next) {
        StaleRegion *region = &copy->stale_regions[place->level], old = region->end_row ? *region : new;
        *region = (StaleRegion){MIN(old.first_row, new.first_row), MAX(old.end_row, new.end_row),
                                MIN(old.first_slice, new.first_slice), MAX(old.end_slice, new.end_slice)};
        mark_stale(copy);
    }
}

/* The table comes from the builder that shaders use, so a texture filters to the same bits with or without its copy. */
static const uint16_t *linear_light(void) {
    static Mutex mutex;
    static uint16_t table[256];
    mutex_lock(&mutex);
    const uint16_t *result = table[255] || format_linear_table(table) ? table : NULL;
    mutex_unlock(&mutex);
    return result;
}

PairedLayout derived_paired_layout(Format format) {
    const FormatInfo *info = format_info(format);
    EntryKind kind = info->bytes == 4 && format_has_byte_colors(info) ? ENTRY_HALVES : ENTRY_TEXELS;
    if (info->number == NUMBER_SRGB) kind = ENTRY_LINEAR;
    uint32_t size = kind == ENTRY_LINEAR ? 16 : 2u * info->bytes;
    return (PairedLayout){kind, size, PAIRED_STRIP_BYTES / size, PAIRED_STRIP_BYTES + size};
}

/* Each layer holds all its levels, so that one pitch leads from any level of a layer to the same of the next. */
static bool allocate_paired(DerivedCopy *copy) {
    const DeviceTextureDesc *desc = &copy->texture->base.desc;
    PairedLayout layout = derived_paired_layout(copy->format);
    size_t offsets[CPU_MAX_LEVELS], layer_pitch = 0;
    for (uint32_t i = 0; i < desc->levels; i++) {
        CpuLevel *level = &copy->levels[i];
        *level = (CpuLevel){.width = MAX(desc->width >> i, 1), .height = MAX(desc->height >> i, 1)};
        level->row_pitch = layout.strip_pitch;
        level->sample_pitch = level->row_pitch * (level->height + 1);
        offsets[i] = layer_pitch;
        layer_pitch += level->sample_pitch * (level->width / layout.strip_width + 1);
    }
    size_t size = layer_pitch * desc->layers;
    if (size > MOST_PAIRED_SIZE || atomic_load(&paired_bytes) + size > PAIRED_BUDGET) return false;
    if (layout.kind == ENTRY_LINEAR && !linear_light()) return false;
    uint8_t *memory = storage_allocate(&copy->storage, size);
    if (!memory) return false;
    atomic_fetch_add(&paired_bytes, copy->storage.size);
    for (uint32_t i = 0; i < desc->levels; i++)
        copy->levels[i].data = memory + offsets[i], copy->levels[i].slice_pitch = layer_pitch;
    return true;
}

static bool allocate_decoded(DerivedCopy *copy) {
    return storage_allocate_levels(&copy->storage, &copy->texture->base.desc, format_decoded(copy->format),
                                   format_info(copy->format)->block_width, copy->levels);
}

static DerivedCopy *add_copy(CpuTexture *texture, const CpuLevel *source, Format format, bool paired) {
    DerivedCopy *copy = malloc(sizeof *copy);
    if (!copy) return NULL;
    *copy = (DerivedCopy){.next = atomic_load(&texture->copies),
                          .texture = texture,
                          .source = source,
                          .format = format,
                          .paired = paired,
                          .changeable = texture->base.desc.usage & (USAGE_TARGET | USAGE_DEPTH)};
    if (!(paired ? allocate_paired(copy) : allocate_decoded(copy))) {
        free(copy);
        return NULL;
    }
    mark_all(copy);
    atomic_store(&texture->copies, copy);
    return copy;
}

static DerivedCopy *find_copy(CpuTexture *texture, const CpuLevel *source, Format format, bool paired) {
    mutex_lock(&texture->mutex);
    DerivedCopy *copy = atomic_load(&texture->copies);
    while (copy && (copy->source != source || copy->format != format || copy->paired != paired)) copy = copy->next;
    if (!copy) copy = add_copy(texture, source, format, paired);
    mutex_unlock(&texture->mutex);
    return copy;
}

DerivedCopy *derived_decoded(CpuTexture *texture, Format format) {
    return find_copy(texture, texture->levels, format, false);
}

DerivedCopy *derived_paired(CpuTexture *texture, Format format, const DerivedCopy *decoded) {
    const FormatInfo *info = format_info(format_decoded(format));
    if (info->bytes > 8 || format_is_integer(info)) return NULL;
    return find_copy(texture, decoded ? decoded->levels : texture->levels, format_decoded(format), true);
}

void derived_free_all(CpuTexture *texture) {
    for (DerivedCopy *copy = atomic_load(&texture->copies), *next; copy; copy = next) {
        next = copy->next;
        if (copy->paired) atomic_fetch_sub(&paired_bytes, copy->storage.size);
        storage_free(&copy->storage);
        free(copy);
    }
}

/* The stale part of one level. Its rows are numbered through all its slices. */
typedef struct {
    const CpuLevel *from, *to;
    Format format;
    uint32_t first_row, rows, first_slice;
    PairedLayout layout;
    size_t texel_size;
    const uint16_t *linear;
} Update;

static void decode_rows(Worker *worker, const void *context, uint32_t first, uint32_t end) {
    (void)worker;
    const Update *update = context;
    uint32_t block_height = format_info(update->format)->block_height;
    for (uint32_t i = first; i < end; i++) {
        uint32_t row = update->first_row + i % update->rows, slice = update->first_slice + i / update->rows;
        format_decode(update->format, cpu_level_row(update->from, slice, row), update->from->width,
                      cpu_level_row(update->to, slice, row * block_height), update->to->row_pitch);
    }
}

ALWAYS_INLINE void pair_texels(uint8_t *to, const uint8_t *upper, const uint8_t *lower, size_t size) {
    for (size_t i = 0; i <= PAIRED_STRIP_BYTES / 2; i += size) {
        memcpy(to + 2 * i, upper + i, size);
        memcpy(to + 2 * i + size, lower + i, size);
    }
}

static void pair_halves(uint8_t *to, const uint8_t *upper, const uint8_t *lower) {
    typedef uint16_t Halves __attribute__((vector_size(16)));
    const size_t starts[] = {0, 16, 32, 48, PAIRED_STRIP_BYTES / 2 + 4 - sizeof(Halves)};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        Halves a, b;
        memcpy(&a, upper + starts[i], sizeof a);
        memcpy(&b, lower + starts[i], sizeof b);
        Halves entries[2] = {__builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11),
                             __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15)};
        memcpy(to + 2 * starts[i], entries, sizeof entries);
    }
}

static void pair_linear(uint8_t *to, const uint8_t *upper, const uint8_t *lower, const uint16_t *linear) {
    for (size_t at = 0; at <= PAIRED_STRIP_BYTES; at += 16, upper += 4, lower += 4) {
        uint32_t entry[4] = {linear[upper[0]] | (uint32_t)linear[lower[0]] << 16,
                             linear[upper[1]] | (uint32_t)linear[lower[1]] << 16,
                             linear[upper[2]] | (uint32_t)linear[lower[2]] << 16,
                             (upper[3] | (uint32_t)lower[3] << 16) * (FORMAT_LINEAR_ONE / 255)};
        memcpy(to + at, entry, sizeof entry);
    }
}

static void pair_strip(const Update *update, uint8_t *to, const uint8_t *upper, const uint8_t *lower) {
    if (update->layout.kind == ENTRY_HALVES)
        pair_halves(to, upper, lower);
    else if (update->layout.kind == ENTRY_LINEAR)
        pair_linear(to, upper, lower, update->linear);
    else
        switch (update->layout.size / 2) {
        case 1: pair_texels(to, upper, lower, 1); break;
        case 2: pair_texels(to, upper, lower, 2); break;
        case 4: pair_texels(to, upper, lower, 4); break;
        default: pair_texels(to, upper, lower, 8);
        }
}

/* The texels of the strip's row that starts at entry `first`: where they lie, or in `spare` if they wrap. */
static const uint8_t *strip_texels(const Update *update, const uint8_t *row, size_t first, uint8_t *spare) {
    size_t width = update->to->width, size = update->texel_size, count = update->layout.strip_width + 1;
    if (first && first - 1 + count <= width) return row + (first - 1) * size;
    for (size_t done = 0, at = (first ? first : width) - 1, run; done < count; done += run, at = 0) {
        run = MIN(count - done, width - at);
        memcpy(spare + done * size, row + at * size, run * size);
    }
    return spare;
}

static void pair_row(const Update *update, uint32_t slice, uint32_t row) {
    uint32_t height = update->to->height;
    uint8_t *to = cpu_level_row(update->to, slice, row), spare[2][PAIRED_STRIP_BYTES];
    const uint8_t *upper = cpu_level_row(update->from, slice, row ? row - 1 : height - 1);
    const uint8_t *lower = cpu_level_row(update->from, slice, row < height ? row : 0);
    for (size_t first = 0; first <= update->to->width;
         first += update->layout.strip_width, to += update->to->sample_pitch)
        pair_strip(update, to, strip_texels(update, upper, first, spare[0]),
                   strip_texels(update, lower, first, spare[1]));
}

/* The first and the last row of entries are alike, and are made together. */
static void pair_rows(Worker *worker, const void *context, uint32_t first, uint32_t end) {
    (void)worker;
    const Update *update = context;
    uint32_t height = update->to->height;
    for (uint32_t i = first; i < end; i++) {
        uint32_t row = update->first_row + i % update->rows, slice = update->first_slice + i / update->rows;
        pair_row(update, slice, row);
        if (row == 0 || row == height) pair_row(update, slice, height - row);
    }
}

static void update_level(Worker *director, const DerivedCopy *copy, uint32_t level) {
    StaleRegion region = copy->stale_regions[level];
    Update update = {.from = &copy->source[level],
                     .to = &copy->levels[level],
                     .format = copy->format,
                     .first_row = region.first_row,
                     .rows = region.end_row - region.first_row,
                     .first_slice = region.first_slice};
    if (copy->paired) {
        uint32_t block_height = format_info(copy->texture->base.desc.format)->block_height;
        update.first_row *= block_height;
        update.rows =
            MIN(MIN(region.end_row * block_height, update.to->height) + 1 - update.first_row, update.to->height);
        update.layout = derived_paired_layout(copy->format);
        update.texel_size = format_info(copy->format)->bytes;
        if (update.layout.kind == ENTRY_LINEAR) update.linear = linear_light();
    }
    storage_for_rows(director, update.rows * (region.end_slice - region.first_slice),
                     (size_t)update.to->width * (copy->paired ? 16 : 256), copy->paired ? pair_rows : decode_rows,
                     &update);
}

void derived_update(Worker *director, DerivedCopy *copy) {
    if (!copy->stale) return;
    for (uint32_t i = 0; i < copy->texture->base.desc.levels; i++)
        if (copy->stale_regions[i].end_row) update_level(director, copy, i);
    memset(copy->stale_regions, 0, sizeof copy->stale_regions);
    copy->stale = false, copy->changeable = true;
}

static uint64_t stale_blocks(const DerivedCopy *copy) {
    uint64_t blocks = 0;
    for (uint32_t i = 0; i < copy->texture->base.desc.levels; i++) {
        StaleRegion region = copy->stale_regions[i];
        blocks += (uint64_t)copy->texture->levels[i].width * (region.end_row - region.first_row) *
                  (region.end_slice - region.first_slice);
    }
    return blocks;
}

bool derived_is_worth_updating(DerivedCopy *copy) {
    if (!copy->stale || !copy->changeable || stale_blocks(copy) <= SMALL_UPDATE) return true;
    copy->quiet_passes += copy->last_pass != copy->texture->read_in_pass;
    copy->last_pass = copy->texture->read_in_pass;
    return copy->quiet_passes >= QUIET_PASSES;
}
