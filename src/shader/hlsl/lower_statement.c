/* Lowering statements, and the bodies of functions. */
#include "shader/hlsl/lower.h"

static void discard_if(Lowering *l, IrValue condition) {
    if (!l->m->first_use[IR_DISCARD]) l->m->first_use[IR_DISCARD] = l->location;
    ir_emit(l->b, (IrInst){.op = IR_DISCARD, .args = {condition}});
}

/* Gives the target that the branch always jumps to, if there is one. */
static const Target *lower_branch(Lowering *l, const Statement *statement,
                                  void (*lower)(Lowering *, const Statement *)) {
    flow_enter_block(l);
    l->flow_depth++;
    lower(l, statement);
    l->flow_depth--;
    flow_leave_block(l);
    const Target *jump = l->jump;
    l->jump = NULL;
    return jump;
}

static void lower_if(Lowering *l, const Statement *statement) {
    IrValue condition = lower_value(l, statement->expression).parts[0];
    const Statement *body = statement->body;
    bool is_single = body && !body->next && !body->expression && !statement->otherwise;
    uint32_t known;
    if (ir_is_constant(l->b, condition, &known)) {
        lower_statements(l, known ? body : statement->otherwise);
    } else if (is_single && body->kind == STATEMENT_DISCARD) {
        discard_if(l, condition);
    } else if (is_single && body->kind <= STATEMENT_CONTINUE) {
        flow_jump(l, body->kind, condition);
    } else {
        flow_prepare_jumps(l, statement->jumps);
        ir_if(l->b, body ? condition : ir_not(l->b, condition));
        const Target *jump = lower_branch(l, body ? body : statement->otherwise, lower_statements);
        if (body && statement->otherwise) {
            ir_else(l->b);
            if (lower_branch(l, statement->otherwise, lower_statements) == jump) l->jump = jump;
        }
        ir_end_if(l->b);
    }
}

static void lower_case(Lowering *l, const Statement *arm) {
    Target exit;
    flow_push_target(l, &exit, STATEMENT_BREAK, arm->jumps & 1u << STATEMENT_BREAK);
    lower_statements(l, arm->body);
    flow_pop_target(l);
}

static IrValue matches_labels(Lowering *l, const Statement *arm, IrValue selector, IrValue matched) {
    lower_spend(l, arm->labels.count);
    for (unsigned i = 0; i < arm->labels.count; i++)
        matched = ir_or(l->b, matched, ir_ieq(l->b, selector, ir_word(l->b, arm->labels.items[i])));
    return matched;
}

/* No case falls through, so each is a branch of its own. */
static void lower_switch(Lowering *l, const Statement *statement) {
    IrValue selector = lower_value(l, statement->expression).parts[0], never = ir_bool(l->b, false), others = never;
    for (const Statement *arm = statement->body; arm; arm = arm->next)
        if (!arm->is_default) others = matches_labels(l, arm, selector, others);
    for (const Statement *arm = statement->body; arm && !l->jump; arm = arm->next) {
        IrValue condition = arm->is_default ? ir_not(l->b, others) : matches_labels(l, arm, selector, never);
        uint32_t known;
        if (!ir_is_constant(l->b, condition, &known)) {
            flow_prepare_jumps(l, statement->jumps);
            ir_if(l->b, condition);
            lower_branch(l, arm, lower_case);
            ir_end_if(l->b);
        } else if (known) {
            lower_case(l, arm);
        }
    }
}

static void set_result(Lowering *l, const Expression *expression) {
    Frame *frame = l->frame;
    Value value = lower_value(l, expression);
    if (frame->result.kind == PLACE_NOWHERE && l->block == frame->block) frame->result = place_of_value(value);
    if (frame->result.kind == PLACE_NOWHERE) frame->result = place_allocate(l, value.type, NULL);
    if (type_count(frame->result.type) == type_count(value.type)) place_store(l, &frame->result, value);
}

static void lower_declaration(Lowering *l, Variable *variable) {
    Place initial = variable->initializer ? lower_operand(l, variable->initializer) : (Place){0};
    variable_bind(l, variable, variable->initializer ? &initial : NULL);
}

static void lower_statement(Lowering *l, const Statement *statement) {
    switch (statement->kind) {
    case STATEMENT_DISCARD: discard_if(l, ir_bool(l->b, true)); break;
    case STATEMENT_EXPRESSION: lower_value(l, statement->expression); break;
    case STATEMENT_DECLARE: lower_declaration(l, statement->variable); break;
    case STATEMENT_IF: lower_if(l, statement); break;
    case STATEMENT_LOOP: lower_loop(l, statement); break;
    case STATEMENT_SWITCH: lower_switch(l, statement); break;
    default:
        if (statement->expression) set_result(l, statement->expression);
        if (statement->kind != STATEMENT_RESULT) flow_jump(l, statement->kind, ir_bool(l->b, true));
    }
}

void lower_statements(Lowering *l, const Statement *list) {
    for (; list && !l->jump; list = list->next) {
        l->location = list->location;
        lower_descend(l, list->location);
        lower_statement(l, list);
        l->nesting--;
    }
}

Value lower_body(Lowering *l, Function *function, Location location) {
    if (!function->is_defined) hlsl_report(l->c, location, ERROR_UNDEFINED_FUNCTION, function->name->text);
    if (function->result.modifiers & MODIFIER_PRECISE && !l->m->is_precise) l->m->lower_again = l->m->is_precise = true;
    Frame frame = {.function = function, .block = l->block, .result.type = function->result.type}, *outer = l->frame;
    Location outer_location = l->location;
    Target exit;
    l->frame = &frame;
    function->is_being_inlined = true;
    flow_push_target(l, &exit, STATEMENT_RETURN, statements_jumps(function->body) & 1u << STATEMENT_RETURN);
    lower_statements(l, function->body);
    flow_pop_target(l);
    function->is_being_inlined = false;
    l->frame = outer;
    l->location = outer_location;
    return place_load(l, &frame.result);
}
