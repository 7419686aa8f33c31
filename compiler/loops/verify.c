/* The rules of the loop IR's ops. Expressions are well typed by construction. */
#include "ir/builtin.h"
#include "ir/print.h"
#include "loops/group.h"
#include "loops/syntax.h"
#include "support/integer.h"

static bool holds(Context *ctx, const Op *op, bool condition, const char *rule)
{
    if (!condition)
        op_error(ctx, op, "%s", rule);
    return condition;
}

static bool is_array(const Type *type)
{
    return (type->kind == TYPE_TENSOR || type->kind == TYPE_BUFFER) && type->elem != ELEM_NONE &&
           type_is_static(type);
}

static bool has_form(Context *ctx, const Op *op, int operand_count, int result_count)
{
    if (op->operand_count != operand_count || op->result_count != result_count) {
        op_error(ctx, op, "expected %d operands and %d results, but found %d and %d", operand_count,
                 result_count, op->operand_count, op->result_count);
        return false;
    }
    bool all_arrays = true;
    for (int i = 0; i < operand_count + result_count; i++) {
        const Type *type =
            i < operand_count ? op_operand_type(op, i) : op->results[i - operand_count].type;
        all_arrays &= is_array(type);
        if (is_array(type) && type_count(type) > INT32_MAX) {
            op_error(ctx, op, "has a tensor with more than the limit of %d elements", INT32_MAX);
            return false;
        }
    }
    return holds(ctx, op, !op->region_count, "takes no region") &&
           holds(ctx, op, all_arrays, "takes and gives only tensors and buffers of static shape");
}

static const Attr *attr_of_kind(Context *ctx, const Op *op, const char *name, AttrKind kind,
                                bool is_required)
{
    const Attr *attr = op_attr(op, name);
    if (attr ? attr->kind != kind : is_required)
        op_error(ctx, op, attr ? "attribute '%s' is of the wrong kind" : "requires attribute '%s'",
                 name);
    return attr && attr->kind == kind ? attr : NULL;
}

static void check_count(Context *ctx, const Op *op, const char *name, int64_t most)
{
    const Attr *attr = attr_of_kind(ctx, op, name, ATTR_SCALAR, false);
    if (attr && (elem_is_float(attr->type->elem) || attr->scalar.i < 0 || attr->scalar.i > most))
        op_error(ctx, op, "attribute '%s' must be an integer from 0 to %lld", name,
                 (long long)most);
}

/* Loops that were split from one axis stop together at its limit. So where an offset follows that
 * axis, the last tile reaches less far than the loops' extents say. */
static Range reach_along(const Generic *g, const Affine *offset, int origin)
{
    Range boxed = {0, 0};
    const Axis *outermost = NULL;
    int64_t scale = 0;
    bool follows_axis = true;
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        if (axis->origin != origin)
            continue;
        boxed = range_add(boxed, range_mul((Range){offset->scale[a], offset->scale[a]},
                                           (Range){0, axis->extent - 1}));
        if (!outermost) {
            outermost = axis;
            scale = offset->scale[a] / axis->step;
        }
        follows_axis &= offset->scale[a] == saturating_mul(scale, axis->step);
    }
    if (!outermost || !follows_axis)
        return boxed;
    return range_mul((Range){scale, scale}, (Range){0, outermost->limit - 1});
}

static void check_reach(Context *ctx, const Op *op, const Affine *offset, const Type *type)
{
    const Generic *g = generic_properties(op);
    Range reach =
        g->is_scheduled ? (Range){offset->constant, offset->constant} : generic_range(g, offset);
    for (int origin = 0; g->is_scheduled && origin < MAX_AXES; origin++)
        reach = range_add(reach, reach_along(g, offset, origin));
    if (reach.low < 0 || reach.high >= type_count(type))
        op_error(ctx, op, "reaches from element %lld to %lld of %s", (long long)reach.low,
                 (long long)reach.high, type_string(ctx, type));
}

/* Only the loads that no `within` guards and no computed offset moves can be judged here. */
static void check_loads(Context *ctx, const Op *op, const Expr *expr, uint64_t stamp)
{
    if (!expr || expr->stamp == stamp)
        return;
    ((Expr *)expr)->stamp = stamp;
    if (expr->kind == EXPR_LOAD && !expr->arg_count)
        check_reach(ctx, op, expr->affine, op_operand_type(op, expr->slot));
    for (int i = expr->kind == EXPR_WITHIN; i < expr->arg_count; i++)
        check_loads(ctx, op, expr->args[i], stamp);
}

static void verify_shortcuts(Context *ctx, const Op *op)
{
    const Generic *g = generic_properties(op);
    const uint64_t stamp = context_stamp(ctx);
    int count = 0;
    bool has_witness = false;
    for (int i = 0; i < g->accumulators.count; i++) {
        const Expr *shortcut = g->accumulators.items[i].shortcut;
        if (!shortcut)
            continue;
        count++;
        has_witness |= g->accumulators.items[i].is_witness;
        holds(ctx, op,
              shortcut->type == ELEM_F32 && !(shortcut->axes & generic_reduction_axes(g)) &&
                  !(shortcut->flags & EXPR_HAS_ACCUMULATOR),
              "has a shortcut that is no f32, or uses a reduction axis or an accumulator");
        check_loads(ctx, op, shortcut, stamp);
    }
    holds(ctx, op, !count || (count == g->accumulators.count && has_witness),
          "must have a shortcut for each accumulator and a witness among them, or no shortcut");
}

static void verify_body(Context *ctx, const Op *op)
{
    const Generic *g = generic_properties(op);
    const AxisSet reductions = generic_reduction_axes(g);
    const uint64_t stamp = context_stamp(ctx);
    for (int i = 0; i < g->accumulators.count; i++) {
        const Accumulator *accumulator = &g->accumulators.items[i];
        holds(ctx, op,
              !(accumulator->init->axes & reductions) &&
                  !(accumulator->init->flags & EXPR_HAS_ACCUMULATOR),
              "has an init that uses a reduction axis or an accumulator");
        check_loads(ctx, op, accumulator->init, stamp);
        check_loads(ctx, op, accumulator->step, stamp);
    }
    for (int i = 0; i < g->stores.count; i++) {
        const Store *store = &g->stores.items[i];
        const AxisSet used = affine_axes(store->offset) | store->value->axes |
                             (store->scatter ? store->scatter->axes : 0);
        holds(ctx, op, !(used & reductions), "has a store that uses a reduction axis");
        check_loads(ctx, op, store->scatter, stamp);
        check_loads(ctx, op, store->value, stamp);
        if (!store->scatter)
            check_reach(ctx, op, store->offset, g->results.items[store->result].type);
    }
}

static void verify_axes(Context *ctx, const Op *op)
{
    const Generic *g = generic_properties(op);
    int marked[MARK_MATRIX + 1] = {0};
    int64_t spans[MAX_AXES] = {0};
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        marked[axis->mark]++;
        if (max64(axis->extent, g->is_scheduled ? axis->limit : 0) > INT32_MAX)
            op_error(ctx, op, "has a loop over '%s' past the limit of %d steps", axis->name,
                     INT32_MAX);
        if (!g->is_scheduled)
            continue;
        int64_t *span = &spans[axis->origin];
        *span = *span ? *span : axis->limit;
        if (axis->extent != ceil_div(*span, axis->step))
            op_error(ctx, op, "has a loop over '%s' whose %lld steps of %lld do not span %lld",
                     axis->name, (long long)axis->extent, (long long)axis->step, (long long)*span);
        *span = min64(*span, axis->step);
    }
    holds(ctx, op, marked[MARK_LANE] <= 1 && marked[MARK_BAND] <= 1,
          "may have only one axis of lanes, and one of bands");
}

static void verify_membership(Context *ctx, const Op *op)
{
    const Generic *g = generic_properties(op);
    const int rows = shared_axis_count(g);
    bool shares_later_axis = false;
    for (int a = rows; a < g->axes.count; a++)
        shares_later_axis |= g->axes.items[a].mark == MARK_SHARED;
    if (!group_of(op))
        holds(ctx, op, !g->pace.rate && !rows && !shares_later_axis,
              "has a rate or a shared axis, but is in no group");
    else
        holds(ctx, op,
              g->pace.rate && !shares_later_axis && generic_marked_axis(g, MARK_BAND) == rows &&
                  !(generic_reduction_axes(g) & (AXIS_BIT(rows + 1) - 1)),
              "is in a group, so it needs a rate, and must start with its shared axes and a "
              "parallel band");
}

static int64_t shared_points(const Generic *g)
{
    return generic_points(g, AXIS_BIT(shared_axis_count(g)) - 1);
}

static void verify_group(Context *ctx, const Op *op)
{
    const bool has_yield = op->region_count == 1 && loop_code(op->regions[0].last) == LOOP_YIELD;
    if (!holds(ctx, op,
               !op->operand_count && has_yield && generic_properties(group_last_member(op)),
               "takes no operand, and one region of generics that ends in a loop.yield"))
        return;
    const Op *yield = op->regions[0].last;
    const Op *last = group_last_member(op);
    bool yields_last =
        yield->operand_count == last->result_count && op->result_count == last->result_count;
    for (int i = 0; yields_last && i < op->result_count; i++)
        yields_last = op_operand(yield, i) == &last->results[i] &&
                      op->results[i].type == last->results[i].type;
    holds(ctx, op, yields_last, "must yield the results of its last member");
    for (const Op *member = op->regions[0].first; member != yield; member = member->next) {
        const Generic *g = generic_properties(member);
        holds(ctx, member,
              g && g->is_scheduled == generic_properties(last)->is_scheduled &&
                  shared_points(g) == shared_points(generic_properties(last)) &&
                  !member->result_count == !last->result_count,
              "is in a group, so it must be a generic at the stage of the last, with as many "
              "shared points");
    }
}

static void verify_generic(Context *ctx, const Op *op)
{
    const Generic *g = generic_properties(op);
    if (!holds(ctx, op, g, "has no generic form") ||
        !has_form(ctx, op, op->operand_count, op->result_count) ||
        !holds(ctx, op, g->results.count && g->stores.count, "must store a result"))
        return;
    for (int i = 0; i < g->results.count; i++) {
        const Result *result = &g->results.items[i];
        const Type *into =
            result->destination == NO_DESTINATION ? NULL : op_operand_type(op, result->destination);
        const bool is_sound = into ? is_array(result->type) && into->elem == result->type->elem &&
                                         type_count(into) == type_count(result->type)
                                   : result->type->kind == TYPE_TENSOR;
        if (!holds(ctx, op, is_sound,
                   "has a result that is neither a new tensor nor like the input that it updates"))
            return;
    }
    verify_axes(ctx, op);
    verify_membership(ctx, op);
    verify_body(ctx, op);
    verify_shortcuts(ctx, op);
}

static void verify_kernel(Context *ctx, const Op *op)
{
    const Kernel *kernel = kernel_properties(op);
    if (!holds(ctx, op, kernel, "has no generic form") || !has_form(ctx, op, op->operand_count, 0))
        return;
    const Function *entry = &VEC_LAST(&kernel->functions);
    bool matches = entry->parameter_count == op->operand_count;
    for (int i = 0; matches && i < op->operand_count; i++)
        matches = entry->variables.items[i].is_pointer &&
                  entry->variables.items[i].type == op_operand_type(op, i)->elem;
    holds(ctx, op, matches,
          "must give its last function one operand of the right type for each parameter");
}

static void verify_variable(Context *ctx, const Op *op)
{
    const Attr *type = attr_of_kind(ctx, op, "type", ATTR_TYPE, true);
    const Attr *value = attr_of_kind(ctx, op, "initial_value", ATTR_DENSE, false);
    attr_of_kind(ctx, op, "sym_name", ATTR_STRING, true);
    holds(ctx, op, builtin_code(op_parent(op)) == BUILTIN_MODULE,
          "must be directly inside a module");
    if (has_form(ctx, op, 0, 0) && type &&
        holds(ctx, op, is_array(type->type), "must have a static shape") && value)
        holds(ctx, op, type_bytes(value->type) == type_bytes(type->type),
              "has an initial value of another size");
}

static void verify_custom(Context *ctx, const Op *op)
{
    has_form(ctx, op, op->operand_count, op->result_count);
    attr_of_kind(ctx, op, "operator_name", ATTR_STRING, true);
    attr_of_kind(ctx, op, "domain_name", ATTR_STRING, true);
    attr_of_kind(ctx, op, "implementation_attrs", ATTR_STRING, true);
    check_count(ctx, op, "input_count", op->operand_count);
}

void loop_verify(Context *ctx, const Op *op)
{
    const LoopCode code = loop_code(op);
    check_count(ctx, op, "offset", INT64_MAX / 2);
    switch (code) {
    case LOOP_GENERIC: verify_generic(ctx, op); break;
    case LOOP_GROUP: verify_group(ctx, op); break;
    case LOOP_YIELD: holds(ctx, op, group_of(op), "must end a loop.group"); break;
    case LOOP_KERNEL: verify_kernel(ctx, op); break;
    case LOOP_VARIABLE: verify_variable(ctx, op); break;
    case LOOP_CUSTOM: verify_custom(ctx, op); break;
    case LOOP_VIEW:
        if (has_form(ctx, op, 1, 1))
            holds(ctx, op,
                  type_count(op_operand_type(op, 0)) == type_count(op_result(op)->type) &&
                      elem_bytes(op_operand_type(op, 0)->elem) ==
                          elem_bytes(op_result(op)->type->elem),
                  "must keep the number and the size of the elements");
        break;
    default:
        has_form(ctx, op, code == LOOP_WRITE, code != LOOP_WRITE);
        attr_of_kind(ctx, op, "name", ATTR_STRING, code == LOOP_READ || code == LOOP_WRITE);
    }
}
