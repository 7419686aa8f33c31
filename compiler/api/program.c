/* Plans a model for each tier of the target, and prints the plans as one program. */
#include "api/compile.h"
#include "loops/buffer.h"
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
    own.record = tier == running_tier(whole->target) ? whole->record : NULL;
    const Target *tuned = whole->schedule && whole->schedule->target
                              ? target_named(whole->schedule->target)
                              : whole->target;
    if (tuned != whole->target && tuned != target_tier(whole->target, tier).target)
        own.schedule = NULL;
    return own;
}

bool plans_once(const CodegenOptions *codegen)
{
    return takes_first_plan(codegen) && tier_count(codegen->target) == 1;
}

CompiledModel compile_model(const tosa2c_model *model, const tosa2c_options *options,
                            const CodegenOptions *codegen, const Attr *const *inputs)
{
    Context *ctx = model->context->ctx;
    Op *modules[MAX_TIERS] = {0};
    if (tier_count(codegen->target) > 1 && module_stage(ctx, model_module(model)) >= STAGE_PLANNED)
        module_require_one_tier(ctx, model->module, codegen->target);
    for (int tier = 0; tier < tier_count(codegen->target); tier++) {
        const CodegenOptions own = options_of_tier(ctx, codegen, tier);
        modules[tier] = plan_model(model, options, &own, inputs, tier > 0);
    }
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
