#include "passes/memory/ram_search.h"

#include "ir/builtin.h"
#include "loops/buffer.h"
#include "loops/schedule_file.h"
#include "support/integer.h"

enum { MOST_STAGES = 4, MOST_STRIPS = 8, MOST_PARTS = 4 };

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

typedef struct {
    const CodegenOptions *options;
    PlanMaker *make;
    void *user;
    SplitSites sites;
    ScheduleFile record;
    Op *best;
    CodegenOptions best_options;
} Search;

typedef struct {
    Optimize optimize;
    int64_t goal; /* guides an estimate, which the real plan may exceed */
    bool groups_eagerly;
    Splits splits;
} Attempt;

static Demand attempt(Search *s, Attempt a)
{
    CodegenOptions tried = *s->options;
    tried.trial = (RamTrial){true, a.goal, a.groups_eagerly, a.splits, NULL};
    tried.record = s->options->record ? &s->record : NULL;
    /* Schedules and dumps go by the numbers of the model's own layers. */
    tried.trial.sites = s->best || tried.schedule || tried.dump_layers ? NULL : &s->sites;
    tried.threads = a.optimize == OPTIMIZE_SPEED && s->best ? 1 : tried.threads;
    tried.optimize = a.optimize;
    Op *module = s->make(&tried, s->user);
    const Demand demand = demand_of(module, s->options);
    if (!s->best || is_less(demand, demand_of(s->best, s->options))) {
        s->best = module;
        s->best_options = tried;
        if (s->options->record)
            *s->options->record = s->record;
    }
    return demand;
}

static bool fits(const Search *s)
{
    return s->best && !demand_of(s->best, s->options).excess;
}

/* The fastest first. */
static void try_groups(Search *s, Splits splits)
{
    const int64_t limit = tightest_limit(s->options);
    const bool wants_smallest = s->options->optimize == OPTIMIZE_MEMORY;
    const Attempt attempts[] = {
        {OPTIMIZE_MEMORY, limit, false, splits},
        {OPTIMIZE_MEMORY, limit - limit / 8, false, splits},
        {OPTIMIZE_MEMORY, 0, false, splits},
        {OPTIMIZE_MEMORY, 0, true, splits},
    };
    for (int i = 0; i < COUNT_OF(attempts); i++)
        if (wants_smallest ? !attempts[i].goal : !fits(s))
            attempt(s, attempts[i]);
}

/* Patches that reach a later stage recompute more, so those come last. More strips are tried only
 * where fewer have helped. */
static void try_patches(Search *s, int channel_parts)
{
    for (int stage = 1; stage <= min64(s->sites.patch_stages, MOST_STAGES); stage++) {
        int64_t ram = INT64_MAX;
        for (int strips = 2; strips <= MOST_STRIPS && !fits(s); strips *= 2) {
            const Splits splits = {false, channel_parts, stage, strips};
            const Demand demand = attempt(s, (Attempt){OPTIMIZE_MEMORY, .splits = splits});
            if (demand.ram >= ram)
                break;
            ram = demand.ram;
        }
    }
}

/* These repeat code or work, so only a limit that nothing else meets is worth them. */
static void try_splits(Search *s)
{
    for (int parts = 2; s->sites.has_bottlenecks && parts <= MOST_PARTS && !fits(s); parts *= 2)
        attempt(s, (Attempt){OPTIMIZE_MEMORY, .splits.channel_parts = parts});
    try_patches(s, 0);
    if (s->sites.has_bottlenecks)
        try_patches(s, MOST_PARTS);
}

Op *search_plans(const CodegenOptions *options, PlanMaker *make, void *user)
{
    const bool wants_smallest = options->optimize == OPTIMIZE_MEMORY;
    if (takes_first_plan(options))
        return make(options, user);
    Search s = {options, make, .user = user};
    if (!wants_smallest)
        attempt(&s, (Attempt){.optimize = options->optimize});
    try_groups(&s, (Splits){0});
    /* The estimates can mislead, so the plan without groups is a candidate too. */
    if (wants_smallest || !fits(&s))
        attempt(&s, (Attempt){.optimize = OPTIMIZE_SPEED});
    if (s.sites.has_pieces)
        try_groups(&s, (Splits){.joins_pieces = true});
    try_splits(&s);
    if (fits(&s))
        return s.best;
    /* Compiles the best plan once more under the limits, so that the planner reports what is in the
     * way. */
    s.best_options.trial.may_exceed_limits = false;
    return make(&s.best_options, user);
}
