#include "api/trial.h"

#include <math.h>

#include "ir/builtin.h"
#include "support/random.h"
#include "tosa/interpret.h"

/* Integers wider than 16 bits are mostly indices and masks, which 0 and 1 suit. */
static Scalar random_element(Elem elem, uint64_t *random)
{
    if (elem_is_float(elem))
        return (Scalar){.f = (double)random_below(random, 2001) / 1000 - 1};
    if (elem_bits(elem) > 16)
        return (Scalar){.i = random_below(random, 2)};
    return (Scalar){.i =
                        elem_min(elem) + random_below(random, elem_max(elem) - elem_min(elem) + 1)};
}

const Attr **random_inputs(Context *ctx, const Type *signature)
{
    const Attr **inputs = NEW_ARRAY(ctx, const Attr *, signature->input_count);
    uint64_t random = 0;
    for (int i = 0; i < signature->input_count; i++) {
        const Type *type = signature->inputs[i];
        const int64_t count = type_count(type);
        void *data = arena_alloc(ctx, (size_t)count, (size_t)elem_bytes(type->elem));
        for (int64_t k = 0; k < count; k++)
            elem_store(type->elem, data, k, random_element(type->elem, &random));
        inputs[i] = attr_dense(ctx, type, data);
    }
    return inputs;
}

static void note_floats(Op *op, void *user)
{
    for (int i = 0; i < op->result_count; i++)
        *(bool *)user |= elem_is_float(op->results[i].type->elem);
}

Trial trial_prepare(const tosa2c_model *model, const tosa2c_options *options, size_t input_count,
                    const tosa2c_tensor *const *tensors)
{
    Context *ctx = model->context->ctx;
    Trial trial = {.ctx = ctx};
    if (input_count)
        trial.inputs = checked_inputs(model, options, input_count, tensors, SINGLE_CALL);
    Op *entry = prepare_entry(model, options, trial.inputs, NULL);
    if (!input_count)
        trial.inputs = random_inputs(ctx, func_type(entry));
    op_walk(entry, note_floats, &trial.has_floats);
    trial.entry = entry;
    trial.expected = NEW_ARRAY(ctx, const Attr *, func_type(entry)->result_count);
    report_progress(model->context, 0, "interpreting");
    interpreter_run(interpreter_create(ctx, op_parent(entry)), entry, trial.inputs, trial.expected);
    return trial;
}

/* The tolerance is a share of the largest result, and leaves room for a network's rounding
 * errors to add up. */
static double tolerance(Elem elem)
{
    return elem_bits(elem) >= 32 ? 1e-3 : elem == ELEM_F16 ? 2e-2 : elem == ELEM_BF16 ? 1e-1 : 0.5;
}

static bool floats_agree(const Attr *got, const Attr *expected)
{
    const int64_t count = type_count(expected->type);
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(dense_at(expected, i).f))
            largest = fmax(largest, fabs(dense_at(expected, i).f));
    for (int64_t i = 0; i < count; i++) {
        const double a = dense_at(got, i).f;
        const double b = dense_at(expected, i).f;
        if (!(a == b || (isnan(a) && isnan(b)) ||
              fabs(a - b) <= largest * tolerance(got->type->elem)))
            return false;
    }
    return true;
}

/* An integer that was rounded from a float may fall either way, but seldom. */
static bool integers_agree(const Attr *got, const Attr *expected, bool has_floats)
{
    const int64_t count = type_count(expected->type);
    int64_t differences = 0;
    for (int64_t i = 0; i < count; i++)
        differences += dense_at(got, i).i != dense_at(expected, i).i;
    return differences <= (has_floats ? count / 100 : 0);
}

bool trial_passes(const Trial *trial, Runner *runner)
{
    const int count = func_type(trial->entry)->result_count;
    const Attr **outputs = NEW_ARRAY(trial->ctx, const Attr *, count);
    runner_run(runner, outputs);
    bool passes = true;
    for (int i = 0; i < count; i++)
        passes &= elem_is_float(outputs[i]->type->elem)
                      ? floats_agree(outputs[i], trial->expected[i])
                      : integers_agree(outputs[i], trial->expected[i], trial->has_floats);
    return passes;
}

void report_progress(const tosa2c_context *context, double done, const char *activity)
{
    check_interrupt(context->ctx);
    if (context->progress)
        context->progress(fmin(done, 1), activity, context->progress_user);
}
