/* Which types convert to which, and how overloads rank the conversions. */
#include "shader/hlsl/type.h"

bool type_equal(const Type *a, const Type *b) {
    if (a == b) return true;
    if (a->kind != b->kind || a->kind == TYPE_STRUCT || a->kind == TYPE_INTERFACE) return false;
    if (type_is_numeric(a)) return a->scalar == b->scalar && a->rows == b->rows && a->columns == b->columns;
    if (a->object != b->object) {
        if (!a->object || !b->object || a->object->kind == OBJECT_EFFECT) return false;
        if (a->object->kind != b->object->kind || a->object->shape != b->object->shape) return false;
    }
    return (a->length == b->length || a->kind == TYPE_OBJECT) &&
           (a->element && b->element ? type_equal(a->element, b->element) : a->element == b->element);
}

bool type_derives_from(const Type *type, const Type *ancestor) {
    for (; type; type = type->base) {
        if (type == ancestor) return true;
        for (unsigned i = 0; i < type->interfaces.count; i++)
            if (type->interfaces.items[i] == ancestor) return true;
    }
    return false;
}

static bool is_line(const Type *type) { return type->rows == 1 || type->columns == 1; }

static bool numeric_converts(const Type *from, const Type *to) {
    if (type_count(from) == 1 || type_count(to) == 1) return true;
    if (from->kind == TYPE_MATRIX && to->kind == TYPE_MATRIX)
        return from->rows >= to->rows && from->columns >= to->columns;
    return type_count(from) == type_count(to) || (is_line(from) && is_line(to) && type_count(from) > type_count(to));
}

static bool object_converts(const Type *from, const Type *to) {
    if (type_is_object(from, OBJECT_SAMPLER) && type_is_object(to, OBJECT_SAMPLER))
        return !from->object->shape || !to->object->shape || from->object->shape == to->object->shape;
    return type_equal(from, to);
}

static bool components_match(Compiler *c, const Type *from, const Type *to, bool exactly) {
    const Component *sources = type_components(c, from), *targets = type_components(c, to);
    for (uint32_t i = 0; i < type_count(to); i++) {
        const Type *source = sources[i].type, *target = targets[i].type;
        bool numeric = type_is_numeric(source) && type_is_numeric(target);
        if (numeric ? exactly && source->scalar != target->scalar : !object_converts(source, target)) return false;
    }
    return true;
}

static bool is_aggregate(const Type *type) { return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT; }

bool type_converts_implicitly(Compiler *c, const Type *from, const Type *to) {
    if (type_is_numeric(from) && type_is_numeric(to))
        return numeric_converts(from, to) && (from->kind != TYPE_VECTOR || to->rows == 1 || type_count(from) == 1 ||
                                              type_count(from) == type_count(to));
    if (from->kind == TYPE_NULL) return to->kind == TYPE_OBJECT;
    if (from->kind == TYPE_VOID) return false;
    if (object_converts(from, to) || type_derives_from(from, to)) return true;
    return is_aggregate(from) && is_aggregate(to) && type_count(from) == type_count(to) &&
           components_match(c, from, to, true);
}

bool type_converts_explicitly(Compiler *c, const Type *from, const Type *to) {
    if (type_converts_implicitly(c, from, to)) return true;
    if ((type_is_numeric(from) && type_is_numeric(to)) || from->kind > TYPE_OBJECT || to->kind > TYPE_OBJECT)
        return false;
    if (type_is_single(from) && !to->has_objects) return true;
    if (type_count(from) != type_count(to)) {
        if (from->kind == TYPE_MATRIX && !is_line(from)) return false;
        if (to->kind == TYPE_MATRIX && to->rows > 1) return false;
    }
    return type_count(from) >= type_count(to) && components_match(c, from, to, false);
}

uint32_t type_conversion_source(const Type *from, const Type *to, uint32_t index) {
    if (type_count(from) == 1) return 0;
    if (from->kind == TYPE_MATRIX && to->kind == TYPE_MATRIX)
        return index / to->columns * from->columns + index % to->columns;
    return index;
}

/* Each kind of change outweighs any number of the ones before it. */
enum { COST_SPREAD = 0, COST_WIDEN = 10, COST_SIGN = 20, COST_NARROW = 30, COST_CLASS = 40, COST_TRUNCATE = 50 };

static uint64_t scalar_cost(Scalar from, Scalar to) {
    if (from == to) return 0;
    if (scalar_is_float(from) != scalar_is_float(to) || from == SCALAR_BOOL || to == SCALAR_BOOL)
        return 1ull << COST_CLASS;
    if (from == SCALAR_LITERAL_INT && to >= SCALAR_INT) return 0;
    if (from == SCALAR_LITERAL_FLOAT) return to == SCALAR_FLOAT ? 0 : 1ull << COST_WIDEN;
    if (MIN(from, to) == SCALAR_INT) return 1ull << COST_SIGN;
    return 1ull << (to > from ? COST_WIDEN : COST_NARROW);
}

uint64_t type_conversion_cost(const Type *from, const Type *to) {
    if (!type_is_numeric(from) || !type_is_numeric(to)) return type_equal(from, to) ? 0 : 1ull << COST_WIDEN;
    uint64_t cost = scalar_cost(from->scalar, to->scalar);
    if (type_count(to) != type_count(from))
        cost += 1ull << (type_count(to) > type_count(from) ? COST_SPREAD : COST_TRUNCATE);
    return cost;
}

Scalar type_common_scalar(Scalar a, Scalar b) {
    Scalar high = MAX(a, b), low = MIN(a, b);
    if (high == SCALAR_LITERAL_INT && low == SCALAR_BOOL) return SCALAR_INT;
    return high == SCALAR_LITERAL_FLOAT && low != high && low != SCALAR_LITERAL_INT ? SCALAR_FLOAT : high;
}

const Type *type_common_shape(const Type *a, const Type *b) {
    if (type_count(a) == 1 && type_count(b) == 1) return a->kind >= b->kind ? a : b;
    if (type_count(a) == 1) return b;
    if (type_count(b) == 1 || numeric_converts(b, a)) return a;
    return numeric_converts(a, b) ? b : NULL;
}

bool type_is_view_of(const Type *view, const Type *type) {
    if (type_derives_from(type, view)) return true;
    const Type *a = type_innermost(view), *b = type_innermost(type);
    if (type_count(view) > type_count(type) || type_is_numeric(view) != type_is_numeric(type)) return false;
    if (view->kind == TYPE_ARRAY) return type_equal(a, b);
    return type_is_numeric(view) && a->scalar == b->scalar;
}
