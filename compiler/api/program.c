/* Plans a model for each tier of the target, and prints the plans as one program. */
#include "api/compile.h"
#include "loops/buffer.h"
#include "loops/kernel.h"
#include "loops/schedule_file.h"
#include "passes/entry/entry.h"
#include "passes/memory/ram_search.h"

/* Every tier aligns its buffers as the widest does, so that the state has one layout for all. */
CodegenOptions options_of_tier(Context *ctx, const CodegenOptions *whole, int tier)
{
    CodegenOptions own = *whole;
    if (tier_count(whole->target) == 1)
        return own;
    Target *target = COPY_ARRAY(ctx, Target, target_tier(whole->target, tier).target, 1);
    target->least_alignment = (int)buffer_alignment(whole->target);
    own.target = target;
    own.pins_ports = whole->io_in_workspace;
    own.widest_lanes = whole->target->lanes;
    const Target *running = target_tier(whole->target, running_tier(whole->target)).target;
    own.record = target_follows(target, running->name) ? whole->record : NULL;
    const Target *tuned = whole->schedule && whole->schedule->target
                              ? target_named(whole->schedule->target)
                              : whole->target;
    if (tuned != whole->target && !target_follows(target, tuned->name))
        own.schedule = NULL;
    return own;
}

bool plans_once(const CodegenOptions *codegen)
{
    return takes_first_plan(codegen) && tier_count(codegen->target) == 1;
}

static bool has_matrix(const StmtList *list)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i]->kind == STMT_MATRIX || has_matrix(&list->items[i]->body))
            return true;
    return false;
}

static void find_matrix(Op *op, void *is_found)
{
    const Kernel *kernel = kernel_properties(op);
    for (int i = 0; kernel && i < kernel->functions.count; i++)
        *(bool *)is_found |= has_matrix(&kernel->functions.items[i].body);
}

static void hand_over(Context *ctx, Op *module, ScheduleFile *record, const Target *heir)
{
    module_set_target(ctx, module, heir);
    for (int i = 0; record && i < record->layers.count; i++)
        if (record->layers.items[i].work.target)
            record->layers.items[i].work.target = heir;
}

/* Gives the target with the tiers that `modules` has. A plan that leaves its matrix unit idle also
 * serves the next tier, which lacks only that unit, so the code needs only the second. */
static const Target *plan_tiers(const tosa2c_model *model, const tosa2c_options *options,
                                const CodegenOptions *codegen, const Attr *const *inputs,
                                Op **modules)
{
    Context *ctx = model->context->ctx;
    const Target *all = codegen->target;
    Target *kept = COPY_ARRAY(ctx, Target, all, 1);
    memset(kept->tiers, 0, sizeof kept->tiers);
    for (int tier = 0, count = 0; tier < tier_count(all); tier++, count++) {
        const CodegenOptions own = options_of_tier(ctx, codegen, tier);
        modules[count] = plan_model(model, options, &own, inputs, tier > 0);
        bool uses_matrix = false;
        op_walk(modules[count], find_matrix, &uses_matrix);
        if (!uses_matrix && tier + 1 < tier_count(all) &&
            own.target->base == all->tiers[tier + 1].target)
            hand_over(ctx, modules[count], own.record, all->tiers[++tier].target);
        kept->tiers[count] = all->tiers[tier];
    }
    return tier_count(kept) < tier_count(all) ? kept : all;
}

CompiledModel compile_model(const tosa2c_model *model, const tosa2c_options *options,
                            const CodegenOptions *codegen, const Attr *const *inputs)
{
    Context *ctx = model->context->ctx;
    Op *modules[MAX_TIERS] = {0};
    if (tier_count(codegen->target) > 1 && module_stage(ctx, model_module(model)) >= STAGE_PLANNED)
        module_require_one_tier(ctx, model->module, codegen->target);
    CodegenOptions *planned = COPY_ARRAY(ctx, CodegenOptions, codegen, 1);
    planned->target = plan_tiers(model, options, codegen, inputs, modules);
    codegen = planned;
    const Op *module = modules[running_tier(codegen->target)];
    const EmittedModel code = emit_model(ctx, modules, codegen);
    const Op *chosen = entry_function(ctx, module, NULL);
    const EntryPoint *entry = code.interface->entries.items;
    while (entry->funcs[running_tier(codegen->target)] != chosen)
        entry++;
    return (CompiledModel){
        .code = code,
        .options = *codegen,
        .entry = entry,
        .module = module,
        .signature = entry_signature(ctx, chosen),
    };
}
