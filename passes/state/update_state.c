/* Stores each variable so that a step writes its new rows and copies nothing else.
 *
 *     %keys = tosa.select %is_position, %row, %old      %keys = tosa.scatter %old, %places, %row
 *     %t = tosa.transpose %keys                    ->
 *     %s = tosa.matmul %query, %t                       %s = tosa.matmul %query, %keys
 *
 * It sees all entry points at once, so they agree on the layout. */
#include "passes/state/update_state.h"

#include "ir/builtin.h"
#include "passes/registry.h"
#include "tosa/shape.h"

typedef struct {
    Context *ctx;
    Map states; /* by name; a variable that is used in another way leaves it */
} Survey;

static const char *name_of(Context *ctx, const Op *op, const char *attr)
{
    return intern(ctx, op_string(op, attr));
}

static bool add_access(Context *ctx, State *state, Op *access)
{
    const bool writes = tosa_code(access) == TOSA_VARIABLE_WRITE;
    const Type *type = writes ? op_operand_type(access, 0) : op_result(access)->type;
    if (builtin_code(op_parent(access)) != BUILTIN_FUNC || !type_is_static(type) ||
        !type_count(type) || !type_same_dims(type, tosa_variable_type(ctx, state->variable)))
        return false;
    Step *step = state->steps.count ? &VEC_LAST(&state->steps) : NULL;
    if (!step || (step->read ? step->read : step->write)->parent != access->parent) {
        VEC_PUSH(ctx, &state->steps, (Step){0});
        step = &VEC_LAST(&state->steps);
    }
    if (step->write || (step->read && !writes))
        return false;
    *(writes ? &step->write : &step->read) = access;
    return true;
}

static void note_access(Op *op, void *user)
{
    Survey *survey = user;
    if (tosa_code(op) != TOSA_VARIABLE_READ && tosa_code(op) != TOSA_VARIABLE_WRITE)
        return;
    const char *name = name_of(survey->ctx, op, "name");
    State *state = map_get(&survey->states, name);
    if (state && !add_access(survey->ctx, state, op))
        map_put(survey->ctx, &survey->states, name, NULL);
}

static void update(Variables *variables, State *state)
{
    for (int i = 0; i < state->steps.count; i++)
        if (state->steps.items[i].write)
            scatter_new_rows(variables->ctx, op_operand(state->steps.items[i].write, 0));
    make_ring(variables, state);
    choose_state_layout(variables->ctx, state);
}

static void run(const PassRun *run)
{
    Context *ctx = run->ctx;
    Survey survey = {.ctx = ctx};
    VEC(const char *) names = {0};
    FOR_EACH_OP (op, &run->root->regions[0]) {
        if (tosa_code(op) != TOSA_VARIABLE)
            continue;
        VEC_PUSH(ctx, &names, name_of(ctx, op, "sym_name"));
        map_put(ctx, &survey.states, VEC_LAST(&names),
                COPY_ARRAY(ctx, State, &(State){.variable = op}, 1));
    }
    if (!names.count)
        return;
    op_walk(run->root, note_access, &survey);
    Variables variables = variables_of(ctx, run->root);
    for (int i = 0; i < names.count; i++)
        if (map_get(&survey.states, names.items[i]))
            update(&variables, map_get(&survey.states, names.items[i]));
    erase_dead_ops(run->root);
    map_clear(ctx, &survey.states);
}

const Pass update_state_pass = {
    .name = "update-state",
    .summary = "Store each variable so that a step writes only its new rows",
    .anchor = ANCHOR_MODULE,
    .needs_lowered = FAMILY_TFLITE,
    .run = run,
};
