/* For --state: an argument and the result that is its next value become a variable.
 *
 *     func.func @main(%x, %old) {              func.func @main(%x) {
 *                                                %old = tosa.variable_read @in1
 *       %new = tosa.add %old, %x        ->       %new = tosa.add %old, %x
 *                                                tosa.variable_write @in1, %new
 *       return %y, %new                          return %y
 *
 * Entry points share the variable of a pair. Where the model names its arguments, those of one name
 * share it, whichever pairs they are in. An entry point that has only one side of a pair only reads
 * or only writes. */
#include "ir/builtin.h"
#include "ir/print.h"
#include "passes/entry/entry.h"
#include "passes/entry/ports.h"
#include "passes/frontend/variables.h"
#include "passes/registry.h"
#include "support/text.h"

#define BOUND_ATTR "tosa2c.state_is_bound"

typedef struct {
    Context *ctx;
    StatePairs pairs;
    Variables variables;
    Op **by_pair;
    Map by_argument_name;
} Binder;

/* The ports of one entry point that have become state. */
typedef struct {
    Op *func;
    bool *arguments, *results;
    Map variables;
} Taken;

static void require_both_sides(Context *ctx, const OpList *entries, StatePair pair)
{
    for (Side side = ARGUMENTS; side <= RESULTS; side++) {
        const char *word = side == ARGUMENTS ? pair.argument : pair.result;
        bool is_found = false;
        for (int i = 0; i < entries->count; i++)
            is_found |= port_index(entries->items[i], side, word) != NO_PORT;
        if (!is_found)
            refuse_port(ctx, entries->items[0], side, "state", word);
    }
}

static Op *variable_for(Binder *binder, const Op *func, int pair, int argument, const Type *type)
{
    Context *ctx = binder->ctx;
    const char *name = argument == NO_PORT ? NULL : func_argument_name(func, argument);
    Op *variable = name ? map_get(&binder->by_argument_name, intern(ctx, name)) : NULL;
    if (!variable)
        variable = binder->by_pair[pair];
    if (!variable)
        variable = add_variable(&binder->variables, func->loc,
                                name ? name : binder->pairs.items[pair].argument,
                                attr_splat(ctx, type, (Scalar){0}));
    if (name)
        map_put(ctx, &binder->by_argument_name, intern(ctx, name), variable);
    if (!binder->by_pair[pair])
        binder->by_pair[pair] = variable;
    return variable;
}

static void take(Context *ctx, const Op *func, bool *is_taken, const char *word)
{
    if (*is_taken)
        diag_fatal(ctx, func->loc, "--state: '%s' is in two pairs", word);
    *is_taken = true;
}

static void require_same_type(Context *ctx, const Op *func, const char *first, const Type *a,
                              const char *second, const Type *b)
{
    if (a != b)
        diag_fatal(ctx, func->loc, "--state: in '%s', %s is %s, but %s is %s",
                   op_string(func, "sym_name"), first, type_string(ctx, a), second,
                   type_string(ctx, b));
}

/* The types no longer show a difference, since the front ends move scales and zero points to the
 * ports' attributes. */
static void require_same_quantization(Context *ctx, const Op *func, int argument, int result)
{
    static const char *const keys[] = {"tosa2c.scale", "tosa2c.zero_point"};
    const Attr *arguments = op_attr(func, "arg_attrs");
    const Attr *results = op_attr(func, "res_attrs");
    for (int i = 0; arguments && results && i < COUNT_OF(keys); i++) {
        const Attr *old = dict_get(arguments->items[argument], keys[i]);
        const Attr *next = dict_get(results->items[result], keys[i]);
        if (old && next && !attr_equal(old, next))
            diag_fatal(ctx, func->loc,
                       "--state: %s and result %d have different scales or zero points, so the "
                       "next call would misread its state",
                       describe_argument(ctx, func, argument), result);
    }
}

static void bind_pair(Binder *binder, Taken *taken, int index)
{
    Context *ctx = binder->ctx;
    Op *func = taken->func;
    Block *body = &func->regions[0];
    const StatePair pair = binder->pairs.items[index];
    const int argument = port_index(func, ARGUMENTS, pair.argument);
    const int result = port_index(func, RESULTS, pair.result);
    Value *old = argument == NO_PORT ? NULL : body->arguments.items[argument];
    Value *next = result == NO_PORT ? NULL : op_operand(body->last, result);
    if (!old && !next)
        return;
    if (old)
        take(ctx, func, &taken->arguments[argument], pair.argument);
    if (next)
        take(ctx, func, &taken->results[result], pair.result);
    if (old && next) {
        require_same_type(ctx, func, pair.argument, old->type, pair.result, next->type);
        require_same_quantization(ctx, func, argument, result);
    }

    const Type *type = old ? old->type : next->type;
    const char *word = old ? pair.argument : pair.result;
    const Op *variable = variable_for(binder, func, index, argument, type);
    require_same_type(ctx, func, word, type, "the state that it shares with another entry point",
                      op_attr(variable, "initial_value")->type);
    if (map_get(&taken->variables, variable))
        diag_fatal(ctx, func->loc, "--state: in '%s', %s and another argument both stand for '%s'",
                   op_string(func, "sym_name"), word, op_string(variable, "sym_name"));
    map_put(ctx, &taken->variables, variable, variable);

    const Builder end = builder_before(ctx, body->last);
    if (next)
        make_write(&end, variable, next);
    if (old) {
        Value *read = make_read(&(Builder){ctx, body, body->first, func->loc}, variable);
        read->type = type;
        value_replace_uses(old, read);
    }
}

static void bind_entry_point(Binder *binder, Op *func)
{
    Context *ctx = binder->ctx;
    const Type *type = func_type(func);
    Taken taken = {func, NEW_ARRAY(ctx, bool, type->input_count),
                   NEW_ARRAY(ctx, bool, type->result_count), .variables = {0}};
    for (int i = 0; i < binder->pairs.count; i++)
        bind_pair(binder, &taken, i);
    remove_ports(ctx, func, ARGUMENTS, taken.arguments);
    remove_ports(ctx, func, RESULTS, taken.results);
    map_clear(ctx, &taken.variables);
}

static void run(const PassRun *run)
{
    Context *ctx = run->ctx;
    const OpList entries = entry_points(ctx, run->root);
    if (!run->codegen->state || !entries.count || op_attr(run->root, BOUND_ATTR))
        return;
    Binder binder = {ctx, parse_state_pairs(ctx, run->codegen->state),
                     .variables = variables_of(ctx, run->root)};
    binder.by_pair = NEW_ARRAY(ctx, Op *, binder.pairs.count);
    for (int i = 0; i < binder.pairs.count; i++)
        require_both_sides(ctx, &entries, binder.pairs.items[i]);
    for (int i = 0; i < entries.count; i++)
        bind_entry_point(&binder, entries.items[i]);
    op_set_attr(ctx, run->root, BOUND_ATTR, attr_unit(ctx));
}

const Pass bind_state_pass = {
    .name = "bind-state",
    .summary = "With --state, make variables of arguments and their next values",
    .anchor = ANCHOR_MODULE,
    .needs_lowered = FAMILY_TFLITE,
    .run = run,
};
