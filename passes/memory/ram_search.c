#include "passes/memory/ram_search.h"

#include "ir/builtin.h"
#include "loops/buffer.h"
#include "loops/schedule_file.h"
#include "support/integer.h"

static int64_t ram_bytes(const Op *func)
{
    return op_int(func, "workspace_bytes") + op_int(op_parent(func), "tosa2c.state_bytes");
}

int64_t bytes_past_max_ram(const Op *func, const CodegenOptions *options)
{
    return options->max_ram ? max64(ram_bytes(func) - options->max_ram, 0) : 0;
}

int64_t bytes_past_pools(const Op *func, const CodegenOptions *options)
{
    int64_t bytes = 0;
    for (int pool = 0; pool < min64(options->pools.count, pool_count(func)); pool++)
        bytes += max64(pool_bytes(func, pool) - options->pools.items[pool].bytes, 0);
    return bytes;
}

/* Of all entry points together. */
typedef struct {
    int64_t excess, ram;
} Demand;

static Demand demand_of(const Op *module, const CodegenOptions *options)
{
    Demand demand = {0};
    FOR_EACH_OP (func, &module->regions[0]) {
        if (builtin_code(func) != BUILTIN_FUNC)
            continue;
        demand.excess = max64(demand.excess,
                              bytes_past_max_ram(func, options) + bytes_past_pools(func, options));
        demand.ram = max64(demand.ram, ram_bytes(func));
    }
    return demand;
}

static bool is_less(Demand a, Demand b)
{
    return a.excess != b.excess ? a.excess < b.excess : a.ram < b.ram;
}

/* 0 for no limit. */
static int64_t tightest_limit(const CodegenOptions *options)
{
    int64_t bytes = 0;
    for (int pool = 0; pool < options->pools.count; pool++)
        bytes = saturating_add(bytes, options->pools.items[pool].bytes);
    return bytes && options->max_ram ? min64(bytes, options->max_ram) : bytes + options->max_ram;
}

bool takes_first_plan(const CodegenOptions *options)
{
    return !tightest_limit(options) && options->optimize != OPTIMIZE_MEMORY;
}

Op *search_plans(const CodegenOptions *options, PlanMaker *make, void *user)
{
    const int64_t limit = tightest_limit(options);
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
    tried.may_exceed_limits = true;
    for (int i = wants_smallest ? first_smallest : 0; i < COUNT_OF(plans); i++) {
        tried.optimize = plans[i].optimize;
        tried.threads = plans[i].optimize == OPTIMIZE_SPEED && i ? 1 : options->threads;
        tried.ram_goal = plans[i].goal;
        tried.groups_eagerly = plans[i].groups_eagerly;
        Op *module = make(&tried, user);
        if (!best || is_less(demand_of(module, options), demand_of(best, options))) {
            best = module;
            best_options = tried;
            if (options->record)
                *options->record = record;
        }
        if (!wants_smallest && !demand_of(best, options).excess)
            break;
    }
    /* Held to the limits, the planner says what is in the way. */
    best_options.may_exceed_limits = false;
    return demand_of(best, options).excess ? make(&best_options, user) : best;
}
