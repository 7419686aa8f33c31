/* Validation, and what a model needs of a target. */
#include "tosa/validate.h"
#include "api/settings.h"
#include "ir/complete.h"
#include "ir/verify.h"
#include "onnx/ops.h"
#include "support/file.h"
#include "tflite/ops.h"
#include "tosa/shape.h"

static void fold_shape(Op *op, void *ctx)
{
    tosa_fold_shape(ctx, op);
}

/* A .tflite or ONNX model is judged by the TOSA that it becomes, so this may be a copy. */
static Op *as_tosa(const tosa2c_model *model, const tosa2c_options *options)
{
    Pipeline pipeline = {.ctx = model->context->ctx};
    const bool binds = asks_for_entry_binding(options);
    const bool lowers =
        holds_tfl_ops(model_module(model)) || holds_onnx_function(model_module(model));
    if (!binds && !lowers)
        return model_module(model);
    if (binds)
        append_entry_binding(&pipeline, model, options);
    if (lowers)
        pipeline_append(&pipeline,
                        "tfl-to-tosa,onnx-to-tosa,tosa-convert-integer-type-to-signless");
    Op *module = op_clone(&(Builder){.ctx = pipeline.ctx}, model_module(model), NULL);
    pipeline_run(&pipeline, module, &(ManagerOptions){0});
    return module;
}

/* Makes a copy in which the operators on shapes are folded, so that the rules see their results. */
static Op *with_folded_shapes(Context *ctx, const Op *written)
{
    Op *module = op_clone(&(Builder){.ctx = ctx}, written, NULL);
    op_walk(module, fold_shape, ctx);
    return module;
}

static bool validate(Context *ctx, const Op *written, const tosa2c_options *options)
{
    Op *module = with_folded_shapes(ctx, written);
    require_complete(ctx, module);
    TargetEnv env = FULL_TARGET_ENV;
    target_env_attached(ctx, module, &env);
    const TargetEnvText given = {option_value(options, "profile"),
                                 option_value(options, "extension"), option_value(options, "level"),
                                 option_value(options, "tosa-version")};
    const char *problem = target_env_parse(ctx, &env, given);
    if (problem)
        diag_fatal(ctx, NO_LOC, "%s", problem);
    return tosa_validate(ctx, module, &env, VALIDATE_STRICT);
}

tosa2c_status tosa2c_validate(const tosa2c_model *model, const tosa2c_options *options)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        validate(model->context->ctx, as_tosa(model, options), options);
    return api_leave(&call);
}

static tosa2c_model *load_valid(tosa2c_context *context, const char *path,
                                const tosa2c_options *options)
{
    tosa2c_model *model = model_load(context, source_read(context->ctx, path), verify_structure);
    model->module = as_tosa(model, options);
    if (!validate(context->ctx, model->module, options))
        context_escape(context->ctx);
    return model;
}

tosa2c_status tosa2c_validate_file(tosa2c_context *context, const char *path,
                                   const tosa2c_options *options, tosa2c_model **model)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        *model = load_valid(context, path, options);
    return api_leave(&call);
}

static const char *const *names_in(Context *ctx, const char *const *names, unsigned set)
{
    const char **members = NEW_ARRAY(ctx, const char *, __builtin_popcount(set) + 1);
    for (int i = 0, count = 0; set >> i; i++)
        if (set >> i & 1)
            members[count++] = names[i];
    return members;
}

typedef struct {
    Context *ctx;
    VEC(const tosa2c_op_needs *) ops;
} NeedsList;

static void add_op_needs(Op *op, void *user)
{
    NeedsList *list = user;
    Context *ctx = list->ctx;
    if (op->def->family != FAMILY_TOSA)
        return;
    const OpNeeds needs = tosa_op_needs(ctx, op);
    tosa2c_op_needs *entry = NEW(ctx, tosa2c_op_needs);
    *entry = (tosa2c_op_needs){
        .op = op->def->name,
        .line = loc_line(ctx, op->loc),
        .has_type_row = needs.has_row,
        .any_profile = names_in(ctx, profile_names, needs.any_profile),
        .any_extension = names_in(ctx, extension_names, needs.any_extension),
        .all_extensions = names_in(ctx, extension_names, needs.all_extensions),
        .level = level_names[needs.level],
        .version = version_name(needs.version),
    };
    VEC_PUSH(ctx, &list->ops, entry);
}

static const tosa2c_needs *query_needs(const tosa2c_model *model)
{
    Context *ctx = model->context->ctx;
    NeedsList list = {.ctx = ctx};
    Op *module = as_tosa(model, NULL);
    op_walk(module, add_op_needs, &list);
    const TargetEnv env = tosa_smallest_env(ctx, with_folded_shapes(ctx, module));
    tosa2c_needs *needs = NEW(ctx, tosa2c_needs);
    *needs = (tosa2c_needs){
        .profiles = names_in(ctx, profile_names, env.profiles),
        .extensions = names_in(ctx, extension_names, env.extensions),
        .level = level_names[env.level],
        .op_count = (size_t)list.ops.count,
        .ops = list.ops.items,
        .version = version_name(env.version),
    };
    return needs;
}

tosa2c_status tosa2c_query_needs(const tosa2c_model *model, const tosa2c_needs **needs)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *needs = query_needs(model);
    return api_leave(&call);
}
