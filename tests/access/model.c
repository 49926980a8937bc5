/* Samples random textures with random samplers, against the functional spec's section 7.18 worked in doubles. */
#include "format/format.h"
#include "rig.h"

#include <math.h>

enum { POINTS = 96, MOST_LEVELS = 5, MOST_LAYERS = 12 };

typedef struct {
    DeviceTextureDesc texture;
    DeviceViewDesc view;
    DeviceSamplerDesc sampler;
    RigSample how;
    const uint8_t *images[MOST_LAYERS][MOST_LEVELS];
} Case;

static bool is_cube(const Case *c) { return c->view.shape >= IR_SHAPE_CUBE; }

static int size_of(const Case *c, int level, unsigned axis) {
    const uint32_t sizes[3] = {c->texture.width, c->texture.height, c->texture.depth};
    return (int)MAX(sizes[axis] >> level, 1);
}

static double channel_value(const FormatInfo *info, const uint8_t *texel, unsigned which) {
    FormatChannel channel = info->channels[which];
    if (!channel.bits) return which == 3;
    uint32_t bits = 0;
    memcpy(&bits, texel + channel.shift / 8, channel.bits / 8);
    if (info->number == NUMBER_FLOAT)
        return channel.bits == 32 ? float_from_bits(bits) : ldexp(1024 + bits % 1024, (int)(bits / 1024) - 25);
    double value = bits / (ldexp(1, channel.bits) - 1);
    if (info->number != NUMBER_SRGB || which == 3) return value;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

/* Gives -1 for the border. */
static int address(DeviceAddress mode, int i, int size) {
    if (mode == ADDRESS_WRAP) return (i % size + size) % size;
    if (mode == ADDRESS_BORDER) return i < 0 || i >= size ? -1 : i;
    if (mode != ADDRESS_CLAMP && i < 0) i = -i - 1;
    if (mode == ADDRESS_MIRROR) return i / size % 2 ? size - 1 - i % size : i % size;
    return CLAMP(i, 0, size - 1);
}

/* The directions of outward, right and down on each face. */
static const int face_axes[6][3][3] = {
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}}, {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
    {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}}, {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
};

static double dot(const int a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static int project(const double direction[3], double uv[2]) {
    int face = 0;
    for (int i = 1; i < 6; i++)
        if (dot(face_axes[i][0], direction) >= dot(face_axes[face][0], direction)) face = i;
    for (int i = 0; i < 2; i++)
        uv[i] = dot(face_axes[face][1 + i], direction) / dot(face_axes[face][0], direction) / 2 + 0.5;
    return face;
}

typedef struct {
    const Case *c;
    int level, layer, face;
    double reference;
} Lookup;

static double texel(Lookup at, const int index[3], unsigned channel);

/* A texel off its face is the one that is met by bending round the edge, or at a corner the mean of three. */
static double texel_beyond(Lookup at, const int index[3], unsigned channel) {
    int size = size_of(at.c, at.level, 0), x = CLAMP(index[0], 0, size - 1), y = CLAMP(index[1], 0, size - 1);
    if (x != index[0] && y != index[1])
        return (texel(at, (int[3]){x, y}, channel) + texel(at, (int[3]){x, index[1]}, channel) +
                texel(at, (int[3]){index[0], y}, channel)) /
               3;
    double direction[3], uv[2];
    for (int i = 0; i < 3; i++)
        direction[i] = face_axes[at.face][0][i] * (size - 1) + face_axes[at.face][1][i] * (x + index[0] + 1 - size) +
                       face_axes[at.face][2][i] * (y + index[1] + 1 - size);
    at.face = project(direction, uv);
    return texel(at, (int[3]){(int)(uv[0] * size), (int)(uv[1] * size)}, channel);
}

static double texel(Lookup at, const int index[3], unsigned channel) {
    const Case *c = at.c;
    const FormatInfo *info = format_info(c->texture.format);
    int place = 0;
    bool border = false;
    for (unsigned axis = c->texture.dimensions; axis--;) {
        int size = size_of(c, at.level, axis),
            i = address(is_cube(c) ? ADDRESS_BORDER : c->sampler.address[axis], index[axis], size);
        border |= i < 0;
        place = place * size + i;
    }
    if (border && is_cube(c)) return texel_beyond(at, index, channel);
    if (c->how.sample.compare) channel = 0;
    double value = !border ? channel_value(info, c->images[at.layer + at.face][at.level] + place * info->bytes, channel)
                   : info->channels[channel].bits ? c->sampler.border[channel]
                                                  : channel == 3;
    return c->how.sample.compare ? at.reference < value : value;
}

static void snap(Lookup at, const double *coordinates, bool linear, int index[3], double fraction[3]) {
    for (unsigned axis = 0; axis < at.c->texture.dimensions; axis++) {
        double position = rint((coordinates[axis] * size_of(at.c, at.level, axis) - 0.5 * linear) * 256) / 256;
        index[axis] = (int)floor(position) + at.c->how.sample.offset[axis];
        fraction[axis] = linear ? position - floor(position) : 0;
        if (is_cube(at.c) && !linear) index[axis] = MIN(index[axis], size_of(at.c, at.level, 0) - 1);
    }
}

static double filter(Lookup at, const double *coordinates, bool linear, unsigned channel) {
    int first[3] = {0};
    double fraction[3] = {0}, sum = 0;
    snap(at, coordinates, linear, first, fraction);
    for (int corner = 0; corner < 8; corner++) {
        int index[3];
        double weight = 1;
        for (int i = 0; i < 3; i++)
            index[i] = first[i] + (corner >> i & 1), weight *= corner >> i & 1 ? fraction[i] : 1 - fraction[i];
        if (weight > 0) sum += weight * texel(at, index, channel);
    }
    return sum;
}

static double sample(const Case *c, const RigInput *input, unsigned channel) {
    double coordinates[3] = {input->f[0], input->f[1], input->f[2]};
    Lookup at = {c, (int)c->view.first_level, (int)c->view.first_layer, .reference = input->f[INPUT_REFERENCE]};
    int unit = is_cube(c) ? 6 : 1, last = (int)c->view.levels - 1;
    if (c->view.layers > (uint32_t)unit)
        at.layer +=
            unit * CLAMP((int)rintf(input->f[c->texture.dimensions + is_cube(c)]), 0, (int)c->view.layers / unit - 1);
    if (is_cube(c)) at.face = project((double[]){input->f[0], input->f[1], input->f[2]}, coordinates);
    if (c->how.sample.kind == IR_SAMPLE_GATHER) {
        int index[3] = {0};
        snap(at, coordinates, true, index, (double[3]){0});
        index[0] += channel == 1 || channel == 2, index[1] += channel < 2;
        return texel(at, index, c->how.sample.channel);
    }
    double lod = fmaxf(c->sampler.min_lod, fminf(c->sampler.max_lod, input->f[INPUT_LEVEL] + c->sampler.bias));
    bool linear = lod <= 0 ? c->sampler.mag_linear : c->sampler.min_linear;
    lod = CLAMP(c->sampler.mip_linear ? lod : floor(lod + 0.5), 0, last);
    at.level += (int)lod;
    double first = filter(at, coordinates, linear, channel);
    at.level++;
    return lod == floor(lod) ? first : first + (lod - floor(lod)) * (filter(at, coordinates, linear, channel) - first);
}

static void fill_random(Rig *rig, const FormatInfo *info, uint8_t *bytes, size_t size) {
    size_t unit = info->number == NUMBER_FLOAT ? info->channels[0].bits / 8 : 1;
    for (size_t i = 0; i < size; i += unit) {
        uint32_t value = unit == 4   ? float_to_bits((float)rig_random(rig, 4096) / 4096)
                         : unit == 2 ? 0x2000 + rig_random(rig, 0x1c00)
                                     : rig_random(rig, 256);
        memcpy(bytes + i, &value, unit);
    }
}

static DeviceView *random_view(Rig *rig, Case *c, Format format, IrShape shape) {
    bool cube = shape >= IR_SHAPE_CUBE,
         arrayed = shape == IR_SHAPE_1D_ARRAY || shape == IR_SHAPE_2D_ARRAY || shape == IR_SHAPE_CUBE_ARRAY;
    DeviceTextureDesc *t = &c->texture;
    *t = (DeviceTextureDesc){format,
                             shape == IR_SHAPE_3D  ? 3
                             : shape < IR_SHAPE_2D ? 1
                                                   : 2,
                             .levels = 1, .width = 1 + rig_random(rig, 20)};
    t->height = cube ? t->width : t->dimensions > 1 ? 1 + rig_random(rig, 20) : 1;
    t->depth = t->dimensions > 2 ? 1 + rig_random(rig, 6) : 1;
    t->layers = cube ? 12 : t->dimensions < 3 ? 4 : 1;
    t->usage = rig_random(rig, 3) ? 0 : USAGE_UAV; /* which is read in place */
    while (t->width >> t->levels && rig_random(rig, 4)) t->levels++;
    size_t size = 2u * t->width * t->height * t->depth * t->layers * format_info(format)->bytes;
    uint8_t *data = arena_take(&rig->arena, size), *next = data;
    fill_random(rig, format_info(format), data, size);
    for (uint32_t layer = 0; layer < t->layers; layer++)
        for (int level = 0; level < t->levels; level++) {
            c->images[layer][level] = next;
            next += size_of(c, level, 0) * size_of(c, level, 1) * size_of(c, level, 2) * format_info(format)->bytes;
        }
    uint32_t first_layer = cube ? 6 * rig_random(rig, arrayed ? 1 : 2) : rig_random(rig, t->layers);
    DeviceView *view = rig_view(rig, (DeviceViewDesc){rig_texture(rig, *t, data), .shape = shape,
                                                      .first_level = rig_random(rig, t->levels > 1 ? 2 : 1),
                                                      .first_layer = first_layer,
                                                      .layers = arrayed ? 0
                                                                : cube  ? 6
                                                                        : 1});
    c->view = view->desc;
    return view;
}

static float sixteenths(Rig *rig, int least, int most) {
    return (float)least + (float)rig_random(rig, 16 * (uint32_t)(most - least)) / 16;
}

static void random_sampler(Rig *rig, Case *c) {
    DeviceSamplerDesc *s = &c->sampler;
    *s = (DeviceSamplerDesc){rig_random(rig, 4), rig_random(rig, 4), rig_random(rig, 3), .max_lod = INFINITY};
    for (unsigned i = 0; i < 3; i++)
        s->address[i] = (uint8_t)(rig_random(rig, 2) ? 1 + rig_random(rig, 5) : ADDRESS_WRAP + 2 * rig_random(rig, 2));
    for (unsigned i = 0; i < 4; i++) s->border[i] = (float)rig_random(rig, 2);
    if (!rig_random(rig, 3)) s->bias = sixteenths(rig, -2, 2);
    if (!rig_random(rig, 3)) s->min_lod = sixteenths(rig, -1, 2), s->max_lod = sixteenths(rig, 1, 3);
    c->how = (RigSample){.sample = {.kind = IR_SAMPLE_LEVEL}};
    if (c->texture.dimensions == 2 && !rig_random(rig, 5))
        c->how.sample.kind = IR_SAMPLE_GATHER, c->how.sample.channel = (uint8_t)rig_random(rig, 4);
    if (c->texture.format == FORMAT_R32_FLOAT && !is_cube(c) && rig_random(rig, 2))
        c->how.sample.compare = true, s->compare = COMPARE_LESS;
    if (!is_cube(c) && !rig_random(rig, 3))
        for (unsigned i = 0; i < 3; i++) c->how.sample.offset[i] = (int8_t)((int)rig_random(rig, 16) - 8);
}

/* Odd 4096ths are exact in floats, and snap to 256ths of a texel without ties at these sizes. */
static void random_inputs(Rig *rig, const Case *c, RigInput *inputs) {
    for (RigInput *input = inputs; input < inputs + POINTS; input++) {
        for (unsigned i = 0; i < 4; i++)
            input->f[i] = is_cube(c) && i < 3 ? (float)rig_random(rig, 2048) / 1024 - 2047.0f / 2048
                                              : (float)rig_random(rig, 6 * 2048) / 2048 - 2.5f + 1.0f / 4096;
        if (is_cube(c)) input->f[rig_random(rig, 3)] = rig_random(rig, 2) ? 1 : -1;
        input->f[INPUT_LEVEL] = sixteenths(rig, -1, 4);
        input->f[INPUT_REFERENCE] = sixteenths(rig, 0, 1);
    }
}

static void check_shape(Rig *rig, IrShape shape, unsigned rounds) {
    const Format formats[] = {
        FORMAT_R8G8B8A8_UNORM,     FORMAT_B8G8R8A8_UNORM_SRGB, FORMAT_B8G8R8X8_UNORM,     FORMAT_R32_FLOAT,
        FORMAT_R8_UNORM,           FORMAT_R8G8_UNORM,          FORMAT_A8_UNORM,           FORMAT_R16G16_UNORM,
        FORMAT_R16G16B16A16_FLOAT, FORMAT_R32G32B32_FLOAT,     FORMAT_R32G32B32A32_FLOAT, FORMAT_R32_FLOAT};
    for (unsigned round = 0; round < rounds; round++) {
        Case c;
        RigInput inputs[POINTS] = {0};
        DeviceView *view = random_view(rig, &c, formats[round % COUNT_OF(formats)], shape);
        random_sampler(rig, &c);
        random_inputs(rig, &c, inputs);
        const RigOutput *outputs = rig_sample(rig, view, rig_sampler(rig, c.sampler), c.how, inputs, POINTS);
        /* The corner of a cube is rounded to the texture's format, and filtered sRGB is within 0.13 of a code. */
        const FormatInfo *info = format_info(c.texture.format);
        double tolerance = is_cube(&c) && info->channels[0].bits < 32 ? 5e-3
                           : info->number == NUMBER_SRGB              ? 1.3e-3
                           : format_has_byte_colors(info)             ? 3e-4
                                                                      : 1e-6;
        for (unsigned i = 0; i < POINTS; i++)
            for (unsigned channel = 0; channel < 4; channel++) {
                double expected = sample(&c, &inputs[i], channel);
                if (!(fabs(outputs[i].f[channel] - expected) <= tolerance))
                    fail_msg("round %u, %s, point %u, channel %u: %g, not %g", round, info->name, i, channel,
                             outputs[i].f[channel], expected);
            }
    }
}

static void lines(void **state) { check_shape(*state, IR_SHAPE_1D, 36), check_shape(*state, IR_SHAPE_1D_ARRAY, 24); }
static void planes(void **state) { check_shape(*state, IR_SHAPE_2D, 360), check_shape(*state, IR_SHAPE_2D_ARRAY, 96); }
static void volumes(void **state) { check_shape(*state, IR_SHAPE_3D, 96); }
static void cubes(void **state) {
    check_shape(*state, IR_SHAPE_CUBE, 48), check_shape(*state, IR_SHAPE_CUBE_ARRAY, 24);
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(lines), RIG_TEST(planes), RIG_TEST(volumes), RIG_TEST(cubes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
