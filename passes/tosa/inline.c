/* Replaces calls by the bodies of their callees.
 *
 *     func private @f(%a) { %0 = tosa.abs %a; return %0 }
 *     %y = call @f(%x)                                          ->      %y = tosa.abs %x
 *
 * The size of the outcome is computed first, so a call tree that doubles at each level is refused
 * at once. Calls then expand from the top, which copies no op twice. A recursive function stays. */
#include "ir/builtin.h"
#include "passes/registry.h"
#include "support/integer.h"

enum { MAX_INLINED_NESTING = 128 };

typedef struct Function Function;

typedef struct {
    Function *callee;
    int nesting;
} Call;

struct Function {
    Op *op;
    VEC(Call) calls;
    int next_call; /* the first that measure() has not followed */
    enum { UNSEEN, OPEN, MEASURED } state;
    bool is_opaque; /* calls of it are not inlined */
    bool is_called;
    int64_t own_size, size; /* in ops, before and after expansion */
    int64_t nesting;
};

typedef struct {
    Context *ctx;
    Map by_name;
    VEC(Function *) functions;
} Inliner;

static Function *callee_of(const Inliner *inliner, const Op *op)
{
    return builtin_code(op) == BUILTIN_CALL ? map_get(&inliner->by_name, op_string(op, "callee"))
                                            : NULL;
}

static void survey(Inliner *inliner, Function *function, const Op *parent, int nesting)
{
    function->nesting = max64(function->nesting, nesting);
    for (int r = 0; r < parent->region_count; r++) {
        FOR_EACH_OP (op, &parent->regions[r]) {
            Function *callee = callee_of(inliner, op);
            function->size = ++function->own_size;
            if (callee) {
                callee->is_called = true;
                VEC_PUSH(inliner->ctx, &function->calls, (Call){callee, nesting});
            }
            survey(inliner, function, op, nesting + 1);
        }
    }
}

static void add_callees(Function *function)
{
    for (int i = 0; i < function->calls.count; i++) {
        const Call *call = &function->calls.items[i];
        if (call->callee->is_opaque)
            continue;
        function->size = saturating_add(function->size, call->callee->size);
        function->nesting = max64(function->nesting, call->nesting + call->callee->nesting);
    }
}

/* A depth-first search with its own stack. One function of each cycle becomes opaque. */
static void measure(Context *ctx, Function *root)
{
    VEC(Function *) path = {0};
    VEC_PUSH(ctx, &path, root);
    while (path.count) {
        Function *function = VEC_LAST(&path);
        function->state = OPEN;
        if (function->next_call == function->calls.count) {
            add_callees(function);
            VEC_POP(&path)->state = MEASURED;
            continue;
        }
        Function *callee = function->calls.items[function->next_call++].callee;
        if (callee->state == OPEN)
            callee->is_opaque = true;
        else if (callee->state == UNSEEN)
            VEC_PUSH(ctx, &path, callee);
    }
}

static bool stays(const Function *function)
{
    return function->is_opaque || !function->is_called ||
           !op_string_is(function->op, "sym_visibility", "private");
}

static void check_limits(const Inliner *inliner)
{
    int64_t added = 0;
    for (int i = 0; i < inliner->functions.count; i++) {
        const Function *function = inliner->functions.items[i];
        if (!stays(function))
            continue;
        added = saturating_add(added, function->size - function->own_size);
        if (added > MAX_OPS)
            op_fatal(inliner->ctx, function->op,
                     "cannot be inlined into: its calls would add more than the limit of %d ops",
                     MAX_OPS);
        if (function->size > function->own_size && function->nesting > MAX_INLINED_NESTING)
            op_fatal(inliner->ctx, function->op,
                     "cannot be inlined into: regions would nest deeper than the limit of %d",
                     MAX_INLINED_NESTING);
    }
}

static void expand_call(Context *ctx, Op *call, const Block *body)
{
    const Builder b = builder_before(ctx, call);
    Map values = {0};
    for (int i = 0; i < call->operand_count; i++)
        map_put(ctx, &values, body->arguments.items[i], op_operand(call, i));
    for (const Op *op = body->first; op != body->last; op = op->next)
        op_clone(&b, op, &values);
    for (int i = 0; i < call->result_count; i++)
        value_replace_uses(&call->results[i], map_get(&values, op_operand(body->last, i)));
    op_erase(call);
    map_clear(ctx, &values);
}

static void expand_calls(const Inliner *inliner, Op *parent)
{
    for (int r = 0; r < parent->region_count; r++) {
        const Block *block = &parent->regions[r];
        for (Op *op = block->first; op;) {
            const Function *callee = callee_of(inliner, op);
            if (callee && !callee->is_opaque) {
                const Op *previous = op->previous;
                expand_call(inliner->ctx, op, &callee->op->regions[0]);
                op = previous ? previous->next : block->first;
            } else {
                expand_calls(inliner, op);
                op = op->next;
            }
        }
    }
}

static void list_functions(Inliner *inliner, const PassRun *run)
{
    const bool always = pass_flag(run, "ignore-no-inline");
    FOR_EACH_OP (op, &run->root->regions[0]) {
        if (builtin_code(op) != BUILTIN_FUNC)
            continue;
        Function *function = NEW(run->ctx, Function);
        function->op = op;
        function->is_opaque =
            !op->region_count || !op->regions[0].first || (!always && op_attr(op, "no_inline"));
        map_put(run->ctx, &inliner->by_name, op_string(op, "sym_name"), function);
        VEC_PUSH(run->ctx, &inliner->functions, function);
    }
}

static void run(const PassRun *run)
{
    Inliner inliner = {.ctx = run->ctx};
    list_functions(&inliner, run);
    Function *const *functions = inliner.functions.items;
    const int count = inliner.functions.count;
    for (int i = 0; i < count; i++)
        survey(&inliner, functions[i], functions[i]->op, 0);
    for (int i = 0; i < count; i++)
        if (functions[i]->state == UNSEEN)
            measure(run->ctx, functions[i]);
    check_limits(&inliner);
    for (int i = 0; i < count; i++)
        if (stays(functions[i]) && functions[i]->calls.count)
            expand_calls(&inliner, functions[i]->op);
    for (int i = 0; i < count; i++)
        if (!stays(functions[i]))
            op_erase(functions[i]->op);
    map_clear(run->ctx, &inliner.by_name);
}

const Pass inline_pass = {
    .name = "inline",
    .summary = "Replace calls by the bodies of their callees",
    .anchor = ANCHOR_MODULE,
    .options = (const PassOption[]){{"ignore-no-inline", OPTION_FLAG,
                                     "Inline functions marked no_inline too", NULL},
                                    IGNORED_OPTION("default-pipeline", OPTION_WORD),
                                    IGNORED_OPTION("inlining-threshold", OPTION_INT),
                                    IGNORED_OPTION("max-iterations", OPTION_INT),
                                    IGNORED_OPTION("op-pipelines", OPTION_LIST),
                                    {0}},
    .run = run,
};
