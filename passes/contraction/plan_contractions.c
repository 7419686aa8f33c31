/* Chooses how each contraction is done, and writes that on it as its plan: the form that fills the
 * vectors, the instruction, the lanes' axis, and how each operand is stored. It changes nothing
 * else. A schedule file may make any of the choices. */
#include <math.h>
#include <string.h>

#include "loops/schedule_file.h"
#include "passes/contraction/forms.h"
#include "passes/contraction/lane_cycles.h"
#include "passes/contraction/methods.h"
#include "passes/contraction/plan_text.h"
#include "passes/registry.h"
#include "passes/schedule/weight_traffic.h"

typedef struct {
    const PassRun *run;
    Setting setting;
    Map obeyed; /* the schedule file's plans that have met their contraction */
} Sweep;

typedef struct {
    CodegenOptions options;
    const Setting *setting;
    Wishes wishes;
    Generic g;    /* which gets the plan */
    Generic form; /* of which the plan speaks */
    Operands operands;
    PlanEntry *record; /* or NULL */
} Planner;

static _Noreturn void refuse(const Planner *p, const char *reason)
{
    diag_fatal(p->g.ctx, p->wishes.loc, "illegal plan: %s", reason);
}

static void offer_to_tuning(const Planner *p, const char *wishes)
{
    if (p->record)
        VEC_PUSH(p->g.ctx, &p->record->alternatives, wishes);
}

static bool is_wished(const Wishes *wishes, const Method *method)
{
    return (!wishes->instruction || wishes->instruction == method->instruction) &&
           (!wishes->weights || wishes->weights == method->b);
}

static Method cheapest_method(Planner *p, const MethodList *methods, const Wishes *wishes)
{
    const Method *best = NULL;
    double least = INFINITY;
    for (const Method *method = methods->items; method < methods->items + methods->count;
         method++) {
        const double cycles = method_cycles(&p->operands, method, p->setting);
        if (is_wished(wishes, method) && (!best || cycles < least)) {
            best = method;
            least = cycles;
        }
    }
    if (!best)
        refuse(p, "that instruction and type of weights cannot give this contraction's sums");
    return *best;
}

static Method choose_method(Planner *p)
{
    const MethodList methods = legal_methods(&p->operands, p->options.target);
    const Method best = cheapest_method(p, &methods, &p->wishes);
    const double most_cycles = 2 * method_cycles(&p->operands, &best, p->setting);
    for (const Method *other = methods.items; other < methods.items + methods.count; other++)
        if ((other->instruction != best.instruction || other->b != best.b) &&
            method_cycles(&p->operands, other, p->setting) < most_cycles)
            offer_to_tuning(p, format_string(p->g.ctx, "instruction=%s weights=%s",
                                             other->instruction->name, elem_name(other->b)));
    return best;
}

static int64_t partial_sums_for(Planner *p)
{
    const Wishes *wishes = &p->wishes;
    Operands *o = &p->operands;
    if (wishes->partial_sums != ANY_COUNT)
        return wishes->partial_sums;
    if (p->options.optimize != OPTIMIZE_SPEED || wishes->lane_axis != ANY_AXIS ||
        wishes->pixels > 0)
        return 0;
    /* An operand that is read more than once will be laid out along the lanes. */
    const int staged_axis =
        generic_points(&p->g, ~o->b->axes) > 1 || o->c.b_is_static ? o->c.lane_axis : NO_AXIS;
    const Instruction *first = p->options.target->instructions[0];
    return partial_sums_worth_making(&p->g, p->options.target, staged_axis,
                                     o->is_integer && first ? first->k : 1);
}

static void choose_form(Planner *p)
{
    ContractionPlan *plan = &p->g.plan;
    const Builder nowhere = {.ctx = p->g.ctx};
    const int64_t partial_sums = partial_sums_for(p);
    const bool is_free = p->wishes.pixels == ANY_COUNT && p->wishes.lane_axis == ANY_AXIS;
    const int64_t pixels =
        is_free ? pixels_worth_joining(&p->g, p->options.target) : p->wishes.pixels;
    if (partial_sums) {
        if (!form_partial_sums(&p->g, partial_sums, &p->form))
            refuse(p, "this reduction cannot be cut into so many partial sums");
        plan->partial_sums = partial_sums;
        offer_to_tuning(p, "partial_sums=1");
    } else if (pixels > 0 && form_joined_pixels(&nowhere, &p->g, pixels, &p->form)) {
        plan->pixels = pixels;
        offer_to_tuning(p, "pixels=1");
    } else if (p->wishes.pixels > 0) {
        refuse(p, "so many pixels of this contraction cannot share a vector");
    } else {
        p->form = p->g;
        plan->narrows_sums = p->operands.is_integer && !sum_fits_32_bits(&p->operands) &&
                             form_short_sums(&p->g, &p->form);
    }
}

/* An operand that is read several times is worth a copy. A depthwise one could do with peeled
 * borders, but each of those repeats the finish, which is long where it rescales. */
static bool is_worth_a_copy(const Planner *p, const Expr *operand)
{
    return generic_points(&p->form, ~operand->axes) > 1 ||
           (target_has(p->options.target, HAS_AMPLE_MEMORY) && (operand->flags & EXPR_HAS_WITHIN) &&
            (generic_flags(&p->form) & EXPR_HAS_SCALE));
}

/* Floats that lie along the lanes are widened as they are loaded, if one register tile holds all
 * their uses: a decoder's step then copies no cache. */
static bool serves_in_place(const Planner *p)
{
    enum { MOST_ROWS = 8 };
    const Operands *o = &p->operands;
    return !o->is_integer && o->b->kind == EXPR_LOAD && o->c.lane_axis != NO_AXIS &&
           o->b->affine->scale[o->c.lane_axis] == 1 &&
           generic_points(&p->form, ~o->b->axes) <= MOST_ROWS;
}

static void choose_staging(Planner *p, const Method *method)
{
    const CodegenOptions *options = &p->options;
    const Operands *o = &p->operands;
    ContractionPlan *plan = &p->g.plan;
    const bool has_lanes = options->target->lanes > 1 && o->c.lane_axis != NO_AXIS;
    const bool in_words = is_dot(method->instruction);
    plan->instruction = method->instruction->name;
    plan->a = (OperandPlan){method->a, in_words || is_worth_a_copy(p, o->a),
                            has_lanes && needs_paired_lanes(o, method->instruction)};
    plan->b = (OperandPlan){.storage = method->b};
    if (!o->c.b_is_static && !serves_in_place(p))
        plan->b = (OperandPlan){method->b, in_words || is_worth_a_copy(p, o->b), has_lanes};
    plan->retypes_producer = o->is_integer && may_reshape_results(options);
}

static bool is_reshaped(const ContractionPlan *plan)
{
    return plan->partial_sums || plan->pixels || plan->narrows_sums;
}

/* A plan that reshapes the contraction has chosen its lanes by that. A dot can take another axis
 * than the usual one only if it pairs lanes and its weights are constant. */
static bool may_take_lanes(const Planner *p, int axis)
{
    const Contraction *c = &p->operands.c;
    const Instruction *instruction = instruction_named(p->options.target, p->g.plan.instruction);
    if (axis == NO_AXIS)
        return instruction->m == 1;
    if (axis == c->lane_axis)
        return !instruction->n || c->b_is_static;
    return !is_reshaped(&p->g.plan) &&
           (!is_dot(instruction) ||
            (instruction->pairs_lanes && c->b_is_static && !c->a_varies_by_lane));
}

static double cycles_along(const Planner *p, int axis)
{
    if (!may_take_lanes(p, axis) || (axis != NO_AXIS && p->options.target->lanes == 1))
        return INFINITY;
    return planned_lane_cycles(&p->operands, &p->g.plan, axis, &p->options);
}

/* A group cannot take rows along the lanes, so an outer axis must be clearly the cheaper. */
static int cheapest_axis(const Planner *p)
{
    const double inner_allowance = 1.05;
    int best = NO_AXIS;
    double least = cycles_along(p, NO_AXIS);
    for (int a = 0; a < p->form.axes.count && !p->form.axes.items[a].is_reduction; a++) {
        const double cycles = cycles_along(p, a);
        if (cycles <= least * (best == NO_AXIS ? 1 : inner_allowance) && isfinite(cycles)) {
            best = a;
            least = cycles;
        }
    }
    return best;
}

static void choose_lanes(Planner *p)
{
    ContractionPlan *plan = &p->g.plan;
    const int usual = p->operands.c.lane_axis;
    int axis = p->wishes.lane_axis;
    if (axis == ANY_AXIS)
        axis = cheapest_axis(p);
    else if (axis >= 0 && is_reshaped(plan))
        axis = axis == generic_marked_axis(&p->g, MARK_LANE) ? usual : ANY_AXIS;
    if (axis == ANY_AXIS || !isfinite(cycles_along(p, axis)))
        refuse(p, "its instruction cannot have those lanes");
    plan->is_scalar = axis == NO_AXIS;
    if (axis != usual && axis != NO_AXIS) {
        plan->a.follows_lanes = plan->b.follows_lanes = false;
        p->g = generic_with_mark(&p->g, axis, MARK_LANE);
    }
}

static void choose_plan(Planner *p)
{
    Operands *o = &p->operands;
    p->g = generic_with_mark(&p->g, o->c.lane_axis, MARK_LANE);
    p->g.plan = (ContractionPlan){.instruction = plain_mac.name};
    choose_form(p);
    /* Partial sums of one product each are no contraction any more. */
    if (is_reshaped(&p->g.plan) && !find_operands(&p->form, p->options.target->lanes, o))
        return;
    /* The operands of a sum that is too wide for any instruction stay as they lie. */
    if (!o->is_integer || sum_fits_32_bits(o)) {
        const Method method = choose_method(p);
        choose_staging(p, &method);
    }
    choose_lanes(p);
}

static const PlanEntry *wished_plan(const CodegenOptions *options, const Generic *g)
{
    const LayerEntry *layer = find_layer(options->schedule, g->layer);
    for (int i = 0; layer && i < layer->plans.count; i++)
        if (strcmp(layer->plans.items[i].name, g->name) == 0)
            return &layer->plans.items[i];
    return NULL;
}

static void visit(Op *op, void *user)
{
    Sweep *sweep = user;
    Context *ctx = sweep->run->ctx;
    const Generic *stored = generic_properties(op);
    if (!generic_is_open(stored) || !is_contraction(stored) || stored->plan.instruction)
        return;
    Planner p = {layer_options(sweep->run->codegen, stored->layer), &sweep->setting, NO_WISHES,
                 .g = generic_of(ctx, op)};
    if (p.options.no_packing || p.options.no_vectors ||
        !find_operands(&p.g, p.options.target->lanes, &p.operands))
        return;
    const PlanEntry *wished = wished_plan(&p.options, stored);
    if (wished) {
        p.wishes = wishes_from_text(&p.g, p.options.target, wished->text, wished->loc);
        map_put(ctx, &sweep->obeyed, wished, wished);
    }
    LayerEntry *layer = find_layer(p.options.record, stored->layer);
    if (layer) {
        VEC_PUSH(ctx, &layer->plans, (PlanEntry){.name = stored->name});
        p.record = &VEC_LAST(&layer->plans);
    }
    choose_plan(&p);
    if (p.record)
        p.record->text = plan_to_text(&p.g);
    generic_replace(op, &p.g);
}

static void note_unused_plans(Context *ctx, const ScheduleFile *file, const Map *obeyed)
{
    for (int i = 0; file && i < file->layers.count; i++) {
        const LayerEntry *layer = &file->layers.items[i];
        for (int n = 0; n < layer->plans.count; n++) {
            const PlanEntry *plan = &layer->plans.items[n];
            if (!map_get(obeyed, plan))
                diag_note(ctx, plan->loc,
                          "under '%s', layer %d has no %s to plan, so this line has no effect",
                          layer->strategy, layer->number, quoted_name(ctx, plan->name));
        }
    }
}

static void run(const PassRun *run)
{
    Sweep sweep = {run, .setting = setting_of(run->root, run->codegen)};
    op_walk(run->root, visit, &sweep);
    note_unused_plans(run->ctx, run->codegen->schedule, &sweep.obeyed);
    map_clear(run->ctx, &sweep.obeyed);
}

const Pass plan_contractions_pass = {
    .name = "plan-contractions",
    .summary = "Choose each contraction's instruction, lanes, and the storage of its operands",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_PLANNED,
    .run = run,
};
