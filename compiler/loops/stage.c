#include "loops/stage.h"

#include "loops/generic.h"

static const char *const stage_attr = "tosa2c.stage";
static const char *const target_attr = "tosa2c.target";

static const char *const names[STAGE_COUNT] = {
    "lowered",   "fused",  "rewritten",  "planned", "split",  "filled",
    "staged",    "cut",    "rescaled",   "grouped", "padded", "words",
    "scheduled", "packed", "bufferized", "kernels", "placed"};

static Stage stage_shown_by(const Op *op)
{
    const Generic *g = generic_properties(op);
    if (loop_code(op) == LOOP_KERNEL)
        return STAGE_KERNELS;
    if (loop_code(op) == LOOP_BUFFER || (g && !op->result_count))
        return STAGE_BUFFERIZED;
    if (g && g->is_scheduled)
        return STAGE_SCHEDULED;
    return loop_code(op) == LOOP_GROUP ? STAGE_GROUPED : STAGE_NONE;
}

static void raise_stage(Op *op, void *user)
{
    Stage *stage = user;
    *stage = stage_shown_by(op) > *stage ? stage_shown_by(op) : *stage;
}

Stage module_stage(Context *ctx, Op *module)
{
    Stage stage = STAGE_NONE;
    if (!op_attr(module, stage_attr)) {
        op_walk(module, raise_stage, &stage);
        return stage;
    }
    for (; stage < STAGE_COUNT; stage++)
        if (op_string_is(module, stage_attr, names[stage]))
            return stage;
    op_fatal(ctx, module, "has a '%s' that names no stage", stage_attr);
}

void module_set_stage(Context *ctx, Op *module, Stage stage)
{
    op_set_attr(ctx, module, stage_attr, attr_string(ctx, names[stage]));
}

void module_require_target(Context *ctx, const Op *module, const Target *target)
{
    if (!op_attr(module, target_attr) || op_string_is(module, target_attr, target->name) ||
        (target->base && op_string_is(module, target_attr, target->base->name)))
        return;
    for (const Target *const *other = all_targets; *other; other++)
        if (op_string_is(module, target_attr, (*other)->name))
            op_fatal(ctx, module, "was lowered for another target than %s; give --target=%s",
                     target->name, (*other)->name);
    op_fatal(ctx, module, "has a '%s' that names no target", target_attr);
}

void module_require_one_tier(Context *ctx, const Op *module, const Target *target)
{
    if (tier_count(target) > 1)
        op_fatal(ctx, module,
                 "holds loops for one instruction set, and --target=%s has several; give one, "
                 "such as --target=%s",
                 target->name, target_tier(target, running_tier(target)).target->name);
}

void module_set_target(Context *ctx, Op *module, const Target *target)
{
    op_set_attr(ctx, module, target_attr, attr_string(ctx, target->name));
}

void module_bind_target(Context *ctx, Op *module, const Target *target)
{
    module_require_one_tier(ctx, module, target);
    module_require_target(ctx, module, target);
    module_set_target(ctx, module, target);
}
