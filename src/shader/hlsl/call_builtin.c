/* Matches a call against the signatures of built-ins, which builtin.h explains. */
#include "shader/hlsl/builtin.h"
#include "shader/hlsl/parser.h"

enum { MOST_PARAMETERS = 12 };

typedef struct {
    char letter, mode;
    const Type *type;
} Parameter;

typedef struct {
    Compiler *c;
    const Type *object, *element;
    const Type *common; /* of the arguments whose letters leave their types open */
    Parameter parameters[MOST_PARAMETERS];
    unsigned count, required;
} Match;

static const ShapeInfo *shape_of(const Match *match) { return &type_shapes[match->object->object->shape]; }
static bool is_cube(const Match *match) { return match->object->object->shape >= IR_SHAPE_CUBE; }

static unsigned repeats(const Match *match, char letter) {
    if (letter == 'o') return !is_cube(match);
    return letter == 'D' ? (unsigned)(shape_of(match)->dimensions - is_cube(match) + shape_of(match)->arrayed) : 1;
}

static void read_signature(Match *match, const char *at) {
    match->count = 0;
    match->required = UINT32_MAX;
    for (char mode = 0; *at; at++) {
        if (*at == '|') {
            match->required = match->count;
        } else if (*at == '>' || *at == '&') {
            mode = *at;
        } else {
            for (unsigned i = repeats(match, *at); i--;)
                match->parameters[match->count++] = (Parameter){.letter = *at, .mode = mode};
            mode = 0;
        }
    }
    match->required = MIN(match->required, match->count);
}

/* False if the built-in takes no such thing. */
static bool adjust_scalar(Takes takes, Scalar *scalar) {
    bool is_float = scalar_is_float(*scalar), is_double = *scalar == SCALAR_DOUBLE;
    if (takes == TAKES_WORDS) return !is_double && *scalar != SCALAR_BOOL;
    if (takes == TAKES_INTEGERS && is_float) return false;
    if (takes == TAKES_DOUBLES && !is_double && *scalar != SCALAR_LITERAL_FLOAT && *scalar != SCALAR_LITERAL_INT)
        return false;
    if (takes <= TAKES_REALS && (!is_float || (is_double && takes == TAKES_FLOATS))) *scalar = SCALAR_FLOAT;
    if ((takes == TAKES_NUMBERS || takes == TAKES_INTEGERS) && *scalar == SCALAR_BOOL) *scalar = SCALAR_INT;
    if (takes == TAKES_UINTS) *scalar = SCALAR_UINT;
    if (takes == TAKES_BOOLS) *scalar = SCALAR_BOOL;
    if (takes == TAKES_DOUBLES) *scalar = SCALAR_DOUBLE;
    return true;
}

static bool suits_letter(const Type *type, char letter) {
    switch (letter) {
    case 'a':
    case 'x': return true;
    case 'm': return type->kind != TYPE_VECTOR;
    case '1': return type_count(type) == 1;
    case 's':
    case 'v': return type->kind != TYPE_MATRIX || type_count(type) == 1;
    default: return type->kind == TYPE_SCALAR || (type->kind == TYPE_VECTOR && type->columns > 1);
    }
}

/* Unlike operators, intrinsics cut matrices to fit each way, and never mix them with vectors. */
static const Type *common_shape(Compiler *c, const Type *a, const Type *b) {
    if (a->kind != b->kind && a->kind != TYPE_SCALAR && b->kind != TYPE_SCALAR) return NULL;
    if (type_count(a) == 1 || type_count(b) == 1) return type_common_shape(a, b);
    return type_numeric(c, a->kind, a->scalar, MIN(a->rows, b->rows), MIN(a->columns, b->columns));
}

static bool find_common(Match *match, const Builtin *builtin, Expressions arguments) {
    const Type *shape = NULL;
    Scalar scalar = SCALAR_COUNT;
    for (unsigned i = 0; i < arguments.count; i++) {
        char letter = match->parameters[i].letter;
        const Type *type = arguments.items[i]->type;
        if (match->parameters[i].mode == '>' || !strchr("avmxs1234", letter)) continue;
        if (!type_is_numeric(type) || (!match->object && !suits_letter(type, letter))) return false;
        scalar = scalar == SCALAR_COUNT ? type->scalar : type_common_scalar(scalar, type->scalar);
        if (letter == 'm' && type->kind == TYPE_MATRIX)
            type = type_numeric(match->c, TYPE_MATRIX, scalar, MIN(type->rows, type->columns),
                                MIN(type->rows, type->columns));
        if (strchr("avm", letter) && !(shape = shape ? common_shape(match->c, shape, type) : type)) return false;
    }
    if (scalar == SCALAR_COUNT) scalar = SCALAR_LITERAL_INT;
    if (!adjust_scalar(builtin->takes, &scalar)) return false;
    match->common = shape ? type_with_scalar(match->c, shape, scalar) : type_scalar(match->c, scalar);
    return true;
}

static const Type *object_letter_type(const Match *match, char letter) {
    Compiler *c = match->c;
    const ShapeInfo *shape = shape_of(match);
    unsigned coordinates = shape->dimensions + (unsigned)shape->arrayed;
    switch (letter) {
    case 'G': return type_vector(c, type_components(c, match->element)->type->scalar, 4);
    case 'c': return type_vector(c, SCALAR_FLOAT, coordinates);
    case 'g': return type_vector(c, SCALAR_FLOAT, shape->dimensions);
    case 'o': return type_vector(c, SCALAR_INT, shape->dimensions);
    default:
        return type_vector(c, SCALAR_INT,
                           coordinates + (shape->has_mips && type_is_object(match->object, OBJECT_TEXTURE)));
    }
}

static const Type *letter_type(const Match *match, char letter) {
    static const struct {
        uint8_t scalar, length; /* a length of 0 is the common shape */
    } fixed[] = {
        ['b'] = {SCALAR_BOOL, 0},   ['i'] = {SCALAR_INT, 0},   ['u'] = {SCALAR_UINT, 0}, ['f'] = {SCALAR_FLOAT, 0},
        ['d'] = {SCALAR_DOUBLE, 0}, ['B'] = {SCALAR_BOOL, 1},  ['I'] = {SCALAR_INT, 1},  ['U'] = {SCALAR_UINT, 1},
        ['D'] = {SCALAR_UINT, 1},   ['F'] = {SCALAR_FLOAT, 1}, ['J'] = {SCALAR_INT, 2},  ['P'] = {SCALAR_FLOAT, 2},
        ['K'] = {SCALAR_INT, 4},    ['Q'] = {SCALAR_FLOAT, 4}};
    Compiler *c = match->c;
    const Type *common = match->common;
    if (strchr("avmx", letter)) return common;
    if (strchr("s1234", letter)) return type_vector(c, common->scalar, letter == 's' ? 1 : (unsigned)(letter - '0'));
    if (strchr("Gcgol", letter)) return object_letter_type(match, letter);
    switch (letter) {
    case '-': return &type_void;
    case 'e': return match->element;
    case 'V': return type_numeric(c, TYPE_VECTOR, SCALAR_UINT, 1, 1);
    case 'L': return type_vector(c, SCALAR_UINT, repeats(match, 'D'));
    case 't':
        return common->kind == TYPE_MATRIX ? type_numeric(c, TYPE_MATRIX, common->scalar, common->columns, common->rows)
                                           : common;
    case 'S': return type_builtin(c, hlsl_name_of(c, "SamplerState"));
    case 'C': return type_builtin(c, hlsl_name_of(c, "SamplerComparisonState"));
    default: break;
    }
    unsigned scalar = fixed[(int)letter].scalar, length = fixed[(int)letter].length;
    return length ? type_vector(c, scalar, length) : type_with_scalar(c, common, scalar);
}

/* A vector is a row on the left and a column on the right, and the inner dimension is cut to the shorter. */
static const Type *type_product(Match *match, const Type *left, const Type *right) {
    Compiler *c = match->c;
    Scalar scalar = match->common->scalar;
    if (left->kind == TYPE_SCALAR || right->kind == TYPE_SCALAR) {
        match->parameters[0].type = type_with_scalar(c, left, scalar);
        match->parameters[1].type = type_with_scalar(c, right, scalar);
        return match->parameters[left->kind == TYPE_SCALAR].type;
    }
    bool left_matrix = left->kind == TYPE_MATRIX, right_matrix = right->kind == TYPE_MATRIX;
    unsigned right_length = right_matrix ? right->rows : right->columns, inner = MIN(left->columns, right_length);
    match->parameters[0].type = type_numeric(c, left->kind, scalar, left->rows, inner);
    match->parameters[1].type =
        type_numeric(c, right->kind, scalar, right_matrix ? inner : 1, right_matrix ? right->columns : inner);
    if (left_matrix && right_matrix) return type_numeric(c, TYPE_MATRIX, scalar, left->rows, right->columns);
    if (!left_matrix && !right_matrix) return type_scalar(c, scalar);
    return type_numeric(c, TYPE_VECTOR, scalar, 1, left_matrix ? left->rows : right->columns);
}

/* The type of the result, or NULL if the arguments do not fit. */
static const Type *match_row(Match *match, const Builtin *builtin, Expressions arguments) {
    if (builtin->signature[2] == '*') return &type_void;
    read_signature(match, builtin->signature + 2);
    if (arguments.count < match->required || arguments.count > match->count || !find_common(match, builtin, arguments))
        return NULL;
    if (builtin->signature[0] == 'x') return type_product(match, arguments.items[0]->type, arguments.items[1]->type);
    if (builtin->signature[0] == 't' && match->common->kind == TYPE_VECTOR) return NULL;
    for (unsigned i = 0; i < arguments.count; i++) {
        Parameter *parameter = &match->parameters[i];
        const Type *type = arguments.items[i]->type;
        if (parameter->mode == '&' && parameter->letter == 'e') {
            if (type->kind != TYPE_SCALAR) return NULL;
            match->element = type;
        }
        parameter->type = letter_type(match, parameter->letter);
        bool output = parameter->mode == '>';
        if (!type_converts_implicitly(match->c, output ? parameter->type : type, output ? type : parameter->type))
            return NULL;
    }
    return letter_type(match, builtin->signature[0]);
}

static Expression *pass_argument(Parser *p, const Parameter *parameter, Expression *argument) {
    if (!parameter->mode) return expression_convert(p, argument, parameter->type);
    if ((parameter->mode == '>' || parameter->letter == 'e') && !operator_write(p, argument))
        return expression_error(p);
    ExpressionKind kind = parameter->mode == '>' ? EXPRESSION_OUTPUT : EXPRESSION_REFERENCE;
    return expression_new(p, kind, parameter->type, argument->location, argument, NULL);
}

static const Builtin *find_rows(const Builtin *table, const Builtin **known, const char *name) {
    for (; !*known && table->name; table++)
        if (table->name[0] == name[0] && !strcmp(table->name, name)) *known = table;
    return *known;
}

static bool has_method(const Builtin *builtin, const ObjectInfo *object) {
    return builtin->objects >> object->kind & 1 && builtin->shapes >> object->shape & 1;
}

Expression *call_builtin(Parser *p, Expression *object, Token name, Expressions arguments) {
    Compiler *c = p->c;
    const char *text = name.name->text;
    const Builtin *builtin = object ? find_rows(builtin_methods, &name.name->method, text)
                                    : find_rows(builtin_intrinsics, &name.name->intrinsic, text);
    Match match = {.c = c, .object = object ? object->type : NULL, .element = object ? object->type->element : NULL};
    bool exists = false;
    for (; builtin && builtin->name && !strcmp(builtin->name, text); builtin++) {
        if (object && !has_method(builtin, object->type->object)) continue;
        exists = true;
        const Type *result = match_row(&match, builtin, arguments);
        if (!result) continue;
        for (unsigned i = 0; i < MIN(arguments.count, match.count); i++)
            arguments.items[i] = pass_argument(p, &match.parameters[i], arguments.items[i]);
        Expression *call = expression_with_arguments(p, EXPRESSION_BUILTIN, result, name.location, arguments);
        call->builtin = builtin;
        call->left = object;
        if (object) call->depth = MAX(call->depth, (uint16_t)(object->depth + 1));
        return call;
    }
    return exists ? call_mismatch(p, name, arguments) : NULL;
}

void call_suggest_builtins(Suggestion *suggestion, bool methods) {
    for (const Builtin *builtin = methods ? builtin_methods : builtin_intrinsics; builtin->name; builtin++)
        suggestion_offer(suggestion, builtin->name);
}
