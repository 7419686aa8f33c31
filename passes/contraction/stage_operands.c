/* Fits each contraction to the instruction of its plan.
 *
 *     acc = 0;    acc += (pad(x)[oh + kh, ic] - zp) * w[oc, kh, ic];    out = acc + bias[oc]
 * ->
 *     s = pad(x) + 128 as ui8
 *     acc = bias[oc] - (zp + 128) * sum(w[oc]);    acc = dot(acc, s[oh + kh, 4 k], w[oc, kh, 4 k])
 *
 * Zero points and the bias move into the initial value, and the weights bound the sum, which later
 * justifies the cheap forms of a rescale. */
#include "loops/analysis/access.h"
#include "loops/analysis/table.h"
#include "passes/contraction/forms.h"
#include "passes/contraction/methods.h"
#include "passes/contraction/retype.h"
#include "passes/contraction/sealed_overlay.h"
#include "passes/contraction/staging.h"
#include "passes/contraction/words.h"
#include "passes/registry.h"
#include "passes/schedule/sliding.h"

typedef struct {
    Builder b;
    const Target *target;
    Generic g;
    Operands operands;
    Method method;
    Contraction c; /* as far as it is fitted */
} Fitting;

static void replace_in_finish(Generic *g, const Expr *from, const Expr *to)
{
    Rewriter rewriter = rewriter_replacing(g->ctx, from, to);
    generic_rewrite_finish(g, &rewriter);
}

static const Expr *ready_operand(Fitting *f, const Expr *operand, OperandPlan plan)
{
    if (!needs_copy(operand, plan, f->c.lane_axis))
        return operand;
    return staged_load(&f->b, &f->g, operand, planned_form(plan, f->c.lane_axis));
}

static void use_single_products(Fitting *f)
{
    Context *ctx = f->g.ctx;
    const Elem storage = f->method.b;
    const Elem type = f->c.accumulator->type;
    const bool is_decoded = storage == f->operands.decoding.storage;
    const Expr *a = ready_operand(f, f->c.a, f->g.plan.a);
    const Expr *b = is_decoded ? f->c.b : expr_convert(ctx, f->c.b, compute_type(storage));
    if (!f->c.b_is_static)
        b = ready_operand(f, b, f->g.plan.b);
    f->g.accumulators.items[0].step = expr_ternary(
        ctx, PRIM_MAC, f->c.accumulator, expr_convert(ctx, a, type), expr_convert(ctx, b, type));
    if (f->c.b_is_static)
        store_bits(&f->b, &f->g, is_decoded ? f->operands.decoding.bits : b, storage, f->target);
}

static void fit_float(Fitting *f)
{
    f->g.accumulators.items[0].init = f->operands.start;
    replace_in_finish(&f->g, f->operands.biased_sum, f->c.accumulator);
    use_single_products(f);
}

/* The operand plus the method's shift, with the arithmetic below any padding. */
static const Expr *shifted(Fitting *f, const Expr *operand)
{
    Context *ctx = f->g.ctx;
    const int64_t shift = f->method.shift;
    const Elem storage = f->method.a;
    if (operand->kind == EXPR_WITHIN) {
        const Expr *inside = shifted(f, operand->args[0]);
        return expr_within(&f->g, *operand->affine, operand->extent, inside,
                           shifted(f, operand->args[1]));
    }
    if (expr_is_fixed(&f->g, operand))
        return table_load(
            &f->b, &f->g, "fill",
            expr_convert(ctx, expr_with_int(ctx, PRIM_ADD, operand, shift), compute_type(storage)),
            storage);
    const Expr *retyped = NULL;
    if (operand->kind == EXPR_LOAD && (shift || operand->storage != storage) &&
        f->g.plan.retypes_producer && !(f->c.b->inputs & operand->inputs))
        retyped = load_retyped(&f->g, f->b.before, operand, shift, storage);
    return retyped ? retyped
                   : expr_convert(ctx, expr_with_int(ctx, PRIM_ADD, operand, shift),
                                  compute_type(storage));
}

/* The start of each sum, less what the zero point and the shift will add to it. */
static const Expr *corrected_start(Fitting *f)
{
    Context *ctx = f->g.ctx;
    const Filters *filters = operand_filters(&f->operands);
    const Expr *zero = expr_int(ctx, ELEM_I32, 0);
    const Expr *excess = f->operands.zero_point
                             ? expr_with_int(ctx, PRIM_ADD, f->operands.zero_point, f->method.shift)
                             : zero;
    const Expr *start = expr_convert(ctx, f->operands.start, ELEM_I32);
    if (excess != zero) {
        Value *sums = filter_sums(&f->b, &f->operands);
        start = expr_ternary(ctx, PRIM_MAC, start,
                             expr_load(&f->g, sums, table_offset(&f->g, filters->axes)),
                             expr_binary(ctx, PRIM_SUB, zero, excess));
    }
    return expr_is_static(&f->g, start) ? table_load(&f->b, &f->g, "bias", start, ELEM_I32) : start;
}

static void set_accumulator(Fitting *f, const Expr *init, Range range)
{
    f->c.accumulator =
        expr_node(f->g.ctx, (Expr){.kind = EXPR_ACCUMULATOR, .type = init->type, .range = range});
    f->g.accumulators.items[0].init = init;
}

/* Sums from zero, and adds the start at the end. That is cheaper for sums in scalar registers,
 * since it then takes one vector addition, and it suits sums with excess bits, which must first be
 * scaled down. */
static const Expr *sum_from_zero(Fitting *f, const Expr *start, Range products)
{
    Context *ctx = f->g.ctx;
    const int excess = excess_bits(f->method.instruction);
    const bool fits = products.high <= INT32_MAX >> excess;
    set_accumulator(f, expr_int(ctx, ELEM_I32, 0),
                    fits ? range_mul(products, (Range){1 << excess, 1 << excess})
                         : elem_range(ELEM_I32));
    return expr_binary(ctx, PRIM_ADD, expr_with_int(ctx, PRIM_SHR, f->c.accumulator, excess),
                       start);
}

/* Overlaid or plain, as a word among the sealed weights says. */
static const Expr *sum_either_way(Fitting *f, const Expr *start)
{
    Context *ctx = f->g.ctx;
    const int excess = excess_bits(f->method.instruction);
    const Expr *word = overlay_verdict(&f->b, &f->g, &f->operands, f->method.instruction, start);
    const Expr *raised = expr_with_int(ctx, PRIM_SHL, start, excess);
    set_accumulator(f, expr_ternary(ctx, PRIM_SELECT, word, raised, start), elem_range(ELEM_I32));
    return expr_ternary(ctx, PRIM_SELECT, word,
                        expr_with_int(ctx, PRIM_SHR, f->c.accumulator, excess), f->c.accumulator);
}

/* Moves the start into the accumulator where it can. Gives the expression that takes the place of
 * the biased sum. */
static const Expr *restart_sum(Fitting *f)
{
    Operands *o = &f->operands;
    const Instruction *instruction = f->method.instruction;
    const int64_t largest = largest_sum(o, o->a->range, 0);
    const Range products = {-largest, largest};
    Range whole = range_add(operand_filters(o)->range, o->start->range);
    whole = range_contains(elem_range(ELEM_I32), whole) ? whole : elem_range(ELEM_I32);
    const Expr *start = corrected_start(f);
    if (instruction->overlays_weights && reads_sealed(&f->g, o->b->inputs))
        return sum_either_way(f, start);
    const int excess = excess_bits(instruction);
    const Range raised = range_mul(whole, (Range){1 << excess, 1 << excess});
    if (instruction->scalar_sums || instruction->nibble_run ||
        !range_contains(elem_range(ELEM_I32), raised))
        return sum_from_zero(f, start, products);
    set_accumulator(f, expr_with_int(f->g.ctx, PRIM_SHL, start, excess), raised);
    if (!excess)
        f->g.accumulators.items[0].reach =
            largest_sum(o, range_add(o->a->range, (Range){f->method.shift, f->method.shift}), 0);
    return expr_with_int(f->g.ctx, PRIM_SHR, f->c.accumulator, excess);
}

static void fit_integer(Fitting *f)
{
    const Expr *sum = f->operands.biased_sum;
    replace_in_finish(&f->g, sum, expr_convert(f->g.ctx, restart_sum(f), sum->type));
    f->c.b = f->operands.b;
    f->c.a = shifted(f, f->operands.a);
    if (is_dot(f->method.instruction))
        use_dot(&f->b, &f->g, f->c, f->method.instruction);
    else
        use_single_products(f);
}

/* The plan may have been read from text, so it is held against the legal ones. */
static bool find_method(Fitting *f)
{
    const ContractionPlan *plan = &f->g.plan;
    if (!find_operands(&f->g, f->target->lanes, &f->operands) ||
        (f->operands.is_integer && !sum_fits_32_bits(&f->operands)))
        return false;
    const MethodList methods = legal_methods(&f->operands, f->target);
    for (int i = 0; i < methods.count; i++) {
        f->method = methods.items[i];
        if (f->method.instruction == instruction_named(f->target, plan->instruction) &&
            f->method.b == plan->b.storage) {
            /* An earlier reader may have had the producer store another type of that width. */
            f->g.plan.a.storage = f->method.a;
            return true;
        }
    }
    return false;
}

static Op *shorten_sums(Context *ctx, Op *op)
{
    const Generic g = generic_of(ctx, op);
    const Builder b = builder_before(ctx, op);
    Generic form;
    if (!form_short_sums(&g, &form))
        op_fatal(ctx, op, "cannot narrow its sums, as its plan says");
    Op *sums = generic_emit(&b, &form);
    const Generic total = total_of_short_sums(&g, op_result(sums));
    generic_replace(op, &total);
    return sums;
}

static void fit(Op *op, void *user)
{
    const PassRun *run = user;
    const Generic *stored = generic_properties(op);
    if (!generic_is_open(stored) || !stored->plan.a.storage)
        return;
    op = stored->plan.narrows_sums ? shorten_sums(run->ctx, op) : op;
    Fitting f = {builder_before(run->ctx, op), run->codegen->target, .g = generic_of(run->ctx, op)};
    if (!find_method(&f))
        op_fatal(run->ctx, op, "has a plan that %s cannot follow with the right result",
                 f.target->name);
    f.c = f.operands.c;
    if (f.operands.is_integer)
        fit_integer(&f);
    else
        fit_float(&f);
    f.g.plan.a = f.g.plan.b = (OperandPlan){0};
    f.g.plan.retypes_producer = false;
    expose_window(&f.g, run->codegen);
    generic_replace(op, &f.g);
}

static void run(const PassRun *run)
{
    walk_replacing_constants(run, fit, (void *)run);
}

const Pass stage_operands_pass = {
    .name = "stage-operands",
    .summary = "Store each contraction's operands as its plan says, and use its instruction",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_STAGED,
    .after = &fill_lanes_pass,
    .run = run,
};
