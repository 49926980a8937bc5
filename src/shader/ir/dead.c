/* Drops dead code. A graph says what each instruction needs: its operands, the construct around it and, for a GET, the
 * SETs that can reach it, through nodes that stand where control flow merges. What the effects need is kept. SETs and
 * GETs that the graph connects form a web, and each web becomes a variable of its own: bytecode reuses a register for
 * unrelated values, of which one may be uniform or short-lived where another is not. */
#include "shader/ir/passes.h"

/* The first nodes are the instructions. Node 0 also stands for the zero that a variable starts with. */
typedef struct {
    uint32_t first_edge;
    uint32_t web; /* union-find: another node of the web, or 0 at its root */
    IrValue parent;
    IrValue renamed;
    bool live;
} Node;

typedef struct {
    uint32_t to, next;
} Edge;

typedef struct {
    uint32_t definition; /* the node that reaches this point */
    IrValue since;
    uint32_t head, exit; /* its merges, in the innermost loop that sets it */
} Variable;

typedef struct {
    IrValue start, last_break, last_continue;
} Loop;

typedef struct {
    Arena *arena;
    IrOutline outline;
    Node *nodes;
    uint32_t node_count;
    ARRAY(Edge) edges;
    Variable *variables;
    Loop loop;
    IrValue walked; /* the instructions from here on have been passed */
    uint32_t *pending, pending_count;
} Sweeper;

static void link_span(Sweeper *s, IrValue parent, IrValue start, IrValue end);

static void add_edge(Sweeper *s, uint32_t from, uint32_t to) {
    ARRAY_PUSH(s->arena, s->edges, (Edge){to, s->nodes[from].first_edge});
    s->nodes[from].first_edge = s->edges.count;
}

static void keep(Sweeper *s, uint32_t node) {
    if (node >= s->walked && !s->nodes[node].live) s->pending[s->pending_count++] = node;
    s->nodes[node].live = true;
}

/* A definition reaches the loop's merges if a jump was passed while it held. Asking that only when it ends spares
 * each jump a visit to every variable. */
static void redefine(Sweeper *s, Variable *variable, uint32_t definition, IrValue now) {
    if (s->loop.last_break > variable->since) add_edge(s, variable->exit, variable->definition);
    if (s->loop.last_continue > variable->since) add_edge(s, variable->head, variable->definition);
    variable->definition = definition;
    variable->since = now;
}

static void link_if(Sweeper *s, const IrBlock *block) {
    uint32_t *entries = ARENA_NEW(s->arena, uint32_t, block->assigned_count), merges = s->node_count;
    const IrValue bounds[] = {block->start, block->middle, block->end};
    s->node_count += block->assigned_count;
    for (unsigned i = 0; i < block->assigned_count; i++) entries[i] = s->variables[block->assigned[i]].definition;
    for (unsigned arm = 0; arm < 2; arm++) {
        link_span(s, block->start, bounds[arm], bounds[arm + 1]);
        for (unsigned i = 0; i < block->assigned_count; i++) {
            Variable *variable = &s->variables[block->assigned[i]];
            if (block->finishes[arm]) add_edge(s, merges + i, variable->definition);
            redefine(s, variable, arm ? merges + i : entries[i], bounds[arm + 1]);
        }
    }
}

static void link_loop(Sweeper *s, const IrBlock *block) {
    Variable *outside = ARENA_NEW(s->arena, Variable, block->assigned_count);
    Loop outer = s->loop;
    for (unsigned i = 0; i < block->assigned_count; i++) {
        Variable *variable = &s->variables[block->assigned[i]];
        uint32_t head = s->node_count++, exit = s->node_count++;
        add_edge(s, head, variable->definition);
        redefine(s, variable, exit, block->end);
        outside[i] = *variable;
        *variable = (Variable){head, block->start, head, exit};
    }
    s->loop = (Loop){.start = block->start};
    link_span(s, block->start, block->start, block->end);
    if (block->finishes[0]) s->loop.last_continue = block->end;
    for (unsigned i = 0; i < block->assigned_count; i++) {
        redefine(s, &s->variables[block->assigned[i]], 0, block->end);
        s->variables[block->assigned[i]] = outside[i];
    }
    s->loop = outer;
    if (!block->breaks[0]) keep(s, block->start); /* never to finish is an effect */
}

static void link_span(Sweeper *s, IrValue parent, IrValue start, IrValue end) {
    for (IrValue value = start + 1; value < end; value++) {
        const IrInst *inst = &s->outline.program.code[value];
        if (!ir_ignores_scope(inst->op)) s->nodes[value].parent = parent;
        switch (inst->op) {
        case IR_GET: add_edge(s, value, s->variables[inst->args[0]].definition); break;
        case IR_SET: redefine(s, &s->variables[inst->args[0]], value, value); break;
        case IR_ARRAY_SET: add_edge(s, inst->args[0], value); break;
        case IR_BREAK:
        case IR_CONTINUE:
            *(inst->op == IR_BREAK ? &s->loop.last_break : &s->loop.last_continue) = value;
            add_edge(s, s->loop.start, value);
            break;
        case IR_IF:
        case IR_LOOP: {
            const IrBlock *block = s->outline.blocks[value];
            (inst->op == IR_IF ? link_if : link_loop)(s, block);
            add_edge(s, value, block->middle);
            add_edge(s, value, block->end);
            value = block->end;
            break;
        }
        default:
            if (ir_ops[inst->op].traits & IR_EFFECT) keep(s, value);
        }
    }
}

static uint32_t find_web(Node *nodes, uint32_t node) {
    while (nodes[node].web) {
        uint32_t next = nodes[node].web;
        if (nodes[next].web) nodes[node].web = nodes[next].web;
        node = next;
    }
    return node;
}

/* One walk backwards meets nearly every instruction after all that need it. Only the rest go through the list. */
static void keep_what_is_needed(Sweeper *s) {
    while (s->pending_count || s->walked > 1) {
        uint32_t node = s->pending_count ? s->pending[--s->pending_count] : --s->walked;
        if (!s->nodes[node].live) continue;
        const IrInst *inst = &s->outline.program.code[node < s->outline.program.count ? node : 0];
        bool reads_definitions = inst->op == IR_GET || inst->op == IR_NOP;
        for (unsigned i = 0; i < COUNT_OF(inst->args); i++) keep(s, inst->args[i]);
        keep(s, s->nodes[node].parent);
        for (uint32_t edge = s->nodes[node].first_edge; edge; edge = s->edges.items[edge - 1].next) {
            uint32_t to = s->edges.items[edge - 1].to;
            keep(s, to);
            if (!reads_definitions || !to) continue;
            uint32_t web = find_web(s->nodes, node), other = find_web(s->nodes, to);
            if (web != other) s->nodes[other].web = web;
        }
    }
}

static IrProgram compact(Sweeper *s) {
    IrProgram program = s->outline.program;
    uint32_t count = 0;
    for (IrValue value = 0; value < program.count; value++)
        if (s->nodes[value].live) count += program.code[value].op == IR_GET ? 2 : 1;
    IrInst *code = arena_take(s->arena, count * sizeof *code);
    IrValue *values = arena_take(s->arena, program.count * sizeof *values);
    count = values[0] = 0;
    for (IrValue value = 0; value < program.count; value++) {
        const IrInst *inst = &program.code[value];
        if (!s->nodes[value].live || inst->op == IR_VARIABLE) continue;
        if (inst->op == IR_GET || inst->op == IR_SET) {
            IrValue *variable = &s->nodes[find_web(s->nodes, value)].renamed;
            if (!*variable) code[ *variable = count++] = program.code[inst->args[0]];
            values[inst->args[0]] = *variable;
        }
        if (inst->op == IR_END_IF && code[count - 1].op == IR_ELSE) count--;
        ir_translate_to(&code[count], inst, values);
        values[value] = count++;
    }
    return (IrProgram){code, count};
}

IrProgram ir_drop_dead_code(Arena *arena, IrOutline outline) {
    uint32_t count = outline.program.count;
    size_t nodes = count;
    for (IrValue value = 1; value < count && outline.blocks; value++)
        if (outline.blocks[value]) nodes += outline.blocks[value]->assigned_count; /* twice or more for each block */
    Sweeper s = {.arena = arena,
                 .outline = outline,
                 .nodes = ARENA_NEW(arena, Node, nodes),
                 .node_count = count,
                 .walked = count,
                 .variables = ARENA_NEW(arena, Variable, count),
                 .pending = arena_take(arena, nodes * sizeof(uint32_t))};
    s.nodes[0].live = true;
    link_span(&s, 0, 0, count);
    keep_what_is_needed(&s);
    return compact(&s);
}

IrProgram ir_drop_unused(Arena *arena, IrProgram program) {
    IrValue *values = ARENA_NEW(arena, IrValue, program.count), count = 1; /* at first, only whether each is used */
    for (IrValue value = program.count - 1; value; value--) {
        const IrInst *inst = &program.code[value];
        IrValue used = values[value] |= ir_ops[inst->op].traits & IR_EFFECT;
        for (unsigned i = 0; i < COUNT_OF(inst->args); i++) values[inst->args[i]] |= used;
    }
    values[0] = 0;
    for (IrValue value = 1; value < program.count; value++) {
        if (!values[value]) continue;
        ir_translate_to(&program.code[count], &program.code[value], values);
        values[value] = count++;
    }
    return (IrProgram){program.code, count};
}
