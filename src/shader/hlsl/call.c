/* Calls of the program's own functions and methods, and the choice among overloads. */
#include "shader/hlsl/parser.h"

Expression *expression_uncast(Expression *argument) {
    bool converts = argument->kind == EXPRESSION_CAST && !type_is_view_of(argument->type, argument->left->type);
    return converts && type_count(argument->type) == type_count(argument->left->type) ? argument->left : argument;
}

static bool accepts(Compiler *c, const Function *function, Expressions arguments, uint64_t *cost) {
    unsigned first = function->owner ? 1 : 0, count = function->parameters.count - first;
    if (arguments.count > count ||
        (arguments.count < count && !function->parameters.items[first + arguments.count]->initializer))
        return false;
    *cost = 0;
    for (unsigned i = 0; i < arguments.count; i++) {
        const Variable *parameter = function->parameters.items[first + i];
        const Type *type = arguments.items[i]->type;
        if (parameter->type->kind == TYPE_ERROR) continue;
        if (!type_converts_implicitly(c, type, parameter->type)) return false;
        if (parameter->modifiers & MODIFIER_OUT &&
            (!type_converts_implicitly(c, parameter->type, type) || type_count(type) > type_count(parameter->type)))
            return false;
        *cost += type_conversion_cost(type, parameter->type);
    }
    return true;
}

static Function *choose_overload(Parser *p, Function *overloads, Token name, Expressions arguments) {
    Function *best = NULL;
    uint64_t best_cost = UINT64_MAX, cost;
    bool ambiguous = false;
    for (Function *function = overloads; function; function = function->overload) {
        if (!accepts(p->c, function, arguments, &cost) || cost > best_cost) continue;
        ambiguous = cost == best_cost;
        best = function;
        best_cost = cost;
    }
    if (ambiguous) hlsl_report(p->c, name.location, ERROR_AMBIGUOUS_CALL, name.name->text);
    return best;
}

static Expression *pass_object(Parser *p, const Function *function, Expression *object, Token name) {
    if (!object && p->function && p->function->owner)
        object = expression_variable(p, p->function->parameters.items[0], name.location);
    if (!object || !type_derives_from(object->type, function->owner))
        return EXPRESSION_FAIL(p, name.location, ERROR_NO_OBJECT, name.name->text);
    /* Until its body has been read, a method may turn out to change its object. */
    bool may_write = !function->weight || function->parameters.items[0]->writes.count;
    if (may_write && expression_is_writable(object) && object->type->kind != TYPE_INTERFACE) operator_write(p, object);
    return expression_retype(p, object, function->owner);
}

static Expression *make_call(Parser *p, Function *function, Expression *object, Token name, Expressions given) {
    Expressions arguments = {0};
    if (function->owner) ARRAY_PUSH(p->c->arena, arguments, pass_object(p, function, object, name));
    for (unsigned i = 0; arguments.count < function->parameters.count; i++) {
        const Variable *parameter = function->parameters.items[arguments.count];
        Expression *argument = i < given.count ? given.items[i] : parameter->initializer;
        if (!argument) return expression_error(p);
        if (!(parameter->modifiers & MODIFIER_OUT))
            argument = expression_convert(p, argument, parameter->type);
        else if (!operator_write(p, expression_uncast(argument)))
            return expression_error(p);
        ARRAY_PUSH(p->c->arena, arguments, argument);
    }
    p->called_weight += function->weight;
    Expression *call = expression_with_arguments(p, EXPRESSION_CALL, function->result.type, name.location, arguments);
    call->function = function;
    return call;
}

Expression *call_function(Parser *p, Token name, Expressions arguments) {
    if (expressions_failed(arguments)) return expression_error(p);
    Function *overloads = scope_find_functions(p, name.name),
             *function = choose_overload(p, overloads, name, arguments);
    if (function) return make_call(p, function, NULL, name, arguments);
    Expression *builtin = call_builtin(p, NULL, name, arguments);
    if (builtin) return builtin;
    if (overloads) return call_mismatch(p, name, arguments);
    Suggestion suggestion = {.wanted = name.name->text};
    scope_suggest(p, &suggestion);
    call_suggest_builtins(&suggestion, false);
    type_suggest(&suggestion);
    return EXPRESSION_FAIL(p, name.location, ERROR_UNDECLARED, name.name->text, suggestion_text(p->c, &suggestion));
}

Expression *call_method(Parser *p, Expression *object, Token name, Expressions arguments) {
    if (expression_failed(object) || expressions_failed(arguments)) return expression_error(p);
    Function *overloads = program_find_methods(p->c, object->type, name.name);
    if (overloads) {
        Function *function = choose_overload(p, overloads, name, arguments);
        return function ? make_call(p, function, object, name, arguments) : call_mismatch(p, name, arguments);
    }
    Expression *builtin = object->type->kind == TYPE_OBJECT ? call_builtin(p, object, name, arguments) : NULL;
    if (builtin) return builtin;
    Suggestion suggestion = {.wanted = name.name->text};
    if (object->type->kind == TYPE_OBJECT) call_suggest_builtins(&suggestion, true);
    return EXPRESSION_FAIL(p, name.location, ERROR_NO_METHOD, type_name(p->c, object->type), name.name->text,
                           suggestion_text(p->c, &suggestion));
}

Expression *call_mismatch(Parser *p, Token name, Expressions arguments) {
    enum { MOST_LISTED = 16 };
    const char *list = "";
    for (unsigned i = 0; i < MIN(arguments.count, (unsigned)MOST_LISTED); i++)
        list = arena_print(p->c->arena, "%s%s%s", list, i ? ", " : "", type_name(p->c, arguments.items[i]->type));
    return EXPRESSION_FAIL(p, name.location, ERROR_NO_OVERLOAD, name.name->text, arguments.count, list);
}
