#include "passes/memory/ram_search.h"

#include "ir/builtin.h"
#include "loops/schedule_file.h"
#include "support/integer.h"

static int64_t ram_bytes(const Op *module)
{
    int64_t workspace = 0;
    FOR_EACH_OP (op, &module->regions[0])
        if (builtin_code(op) == BUILTIN_FUNC)
            workspace = max64(workspace, op_int(op, "workspace_bytes"));
    return workspace + op_int(module, "tosa2c.state_bytes");
}

bool takes_first_plan(const CodegenOptions *options)
{
    return !options->max_ram && options->optimize != OPTIMIZE_MEMORY;
}

Op *search_plans(const CodegenOptions *options, PlanMaker *make, void *user)
{
    const int64_t limit = options->max_ram;
    const bool wants_smallest = options->optimize == OPTIMIZE_MEMORY;
    if (takes_first_plan(options))
        return make(options, user);

    /* Fastest first. A goal guides an estimate, which the real plan may exceed. */
    const struct {
        Optimize optimize;
        int64_t goal;
        bool groups_eagerly;
    } plans[] = {
        {options->optimize, 0, false},
        {OPTIMIZE_MEMORY, limit, false},
        {OPTIMIZE_MEMORY, limit - limit / 8, false},
        {OPTIMIZE_MEMORY, 0, false},
        {OPTIMIZE_MEMORY, 0, true},
        {OPTIMIZE_SPEED, 0, false}, /* the estimates can mislead; never do worse than this */
    };
    const int first_smallest = COUNT_OF(plans) - 3;
    CodegenOptions tried = *options;
    Op *best = NULL;
    CodegenOptions best_options = tried;
    ScheduleFile record = {0};
    tried.record = options->record ? &record : NULL;
    tried.max_ram = 0;
    for (int i = wants_smallest ? first_smallest : 0; i < COUNT_OF(plans); i++) {
        tried.optimize = plans[i].optimize;
        tried.threads = plans[i].optimize == OPTIMIZE_SPEED && i ? 1 : options->threads;
        tried.ram_goal = plans[i].goal;
        tried.groups_eagerly = plans[i].groups_eagerly;
        Op *module = make(&tried, user);
        if (!best || ram_bytes(module) < ram_bytes(best)) {
            best = module;
            best_options = tried;
            if (options->record)
                *options->record = record;
        }
        if (!wants_smallest && ram_bytes(best) <= limit)
            break;
    }
    /* Given the limit, the planner says what is in the way. */
    best_options.max_ram = limit;
    return limit && ram_bytes(best) > limit ? make(&best_options, user) : best;
}
