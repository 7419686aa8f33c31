#include "passes/split/strips.h"

#include "passes/stream/stencil.h"
#include "passes/tosa/fold.h"
#include "support/integer.h"

/* How an op reads an operand to make a strip: a part along `axis`, or all of it if that is
 * LOST_AXIS. */
typedef struct {
    int axis;
    Stencil stencil;
} Reading;

/* An op that is made again for each strip. */
typedef struct {
    Op *op;
    int axis;
    Reading *readings;
    const Stencil *lead; /* the stencil of the first operand that it reads in part */
    /* For the strip at hand: */
    Span made;
    Value *strip;
} Link;

/* All the ops that are made again for the strips of one tensor. */
typedef struct {
    Context *ctx;
    VEC(Link *) links; /* the last op first */
    Map by_op;
} Cone;

/* The axis of an operand that has an entry for each channel of the result, as filters have. */
static int axis_by_channel(const Op *op, int operand)
{
    enum { RESCALE_INPUT, RESCALE_MULTIPLIER, RESCALE_SHIFT };
    switch (tosa_code(op)) {
    case TOSA_CONV2D: return operand == CONV_WEIGHT || operand == CONV_BIAS ? 0 : LOST_AXIS;
    case TOSA_DEPTHWISE_CONV2D:
        if (op_operand_type(op, CONV_WEIGHT)->dims[CHANNEL_AXIS] != 1 || operand > CONV_BIAS)
            return LOST_AXIS;
        return operand == CONV_INPUT ? CHANNEL_AXIS : operand == CONV_WEIGHT ? 2 : 0;
    case TOSA_RESCALE:
        if (!op_int(op, "per_channel") || operand > RESCALE_SHIFT)
            return LOST_AXIS;
        return operand == RESCALE_INPUT ? op_operand_type(op, RESCALE_INPUT)->rank - 1 : 0;
    default: return LOST_AXIS;
    }
}

static Reading find_reading(Context *ctx, const Op *op, int operand, int result_axis)
{
    const Type *type = op_operand_type(op, operand);
    const Type *result = op_result(op)->type;
    const int64_t rows = result->dims[result_axis];
    const int own = result_axis == result->rank - 1 ? axis_by_channel(op, operand) : LOST_AXIS;
    if (own != LOST_AXIS && type->dims[own] == rows)
        return (Reading){own, {result_axis, rows, .stride = 1, .width = 1, .fan = 1}};
    for (int axis = 0; type->kind == TYPE_TENSOR && axis < type->rank; axis++) {
        const Stencil stencil = find_stencil(ctx, op, operand, axis);
        if (stencil.axis == result_axis && stencil.fan == 1)
            return (Reading){axis, stencil};
    }
    return (Reading){.axis = LOST_AXIS};
}

bool keeps_channels_apart(Context *ctx, const Op *op)
{
    return op->result_count == 1 && op->operand_count && !op->region_count &&
           op_result(op)->type->rank == IMAGE_RANK &&
           find_reading(ctx, op, 0, CHANNEL_AXIS).axis == CHANNEL_AXIS;
}

static bool joins_along(const Op *op, int axis)
{
    return tosa_code(op) == TOSA_CONCAT && op_int(op, "axis") == axis;
}

static void add_link(Cone *cone, Op *op, int axis)
{
    Link link = {op, axis, .readings = NEW_ARRAY(cone->ctx, Reading, op->operand_count)};
    if (op->region_count || joins_along(op, axis) || op_result(op)->type->dims[axis] < 2)
        return;
    for (int i = 0; i < op->operand_count; i++) {
        link.readings[i] = find_reading(cone->ctx, op, i, axis);
        if (!link.lead && link.readings[i].axis != LOST_AXIS)
            link.lead = &link.readings[i].stencil;
    }
    if (!link.lead)
        return;
    VEC_PUSH(cone->ctx, &cone->links, COPY_ARRAY(cone->ctx, Link, &link, 1));
    map_put(cone->ctx, &cone->by_op, op, VEC_LAST(&cone->links));
}

/* The axis along which all readers take the tensor in strips, or LOST_AXIS. */
static int axis_of_readers(const Cone *cone, const Value *tensor)
{
    int axis = LOST_AXIS;
    FOR_EACH_USE (use, tensor) {
        const Link *reader = map_get(&cone->by_op, use->user);
        const int own = reader ? reader->readings[operand_index(use)].axis : LOST_AXIS;
        if (own == LOST_AXIS || (axis != LOST_AXIS && own != axis))
            return LOST_AXIS;
        axis = own;
    }
    return axis;
}

static Cone find_cone(Context *ctx, Value *tensor, int axis)
{
    Cone cone = {.ctx = ctx};
    add_link(&cone, tensor->op, axis);
    for (Op *op = tensor->op->previous; op; op = op->previous) {
        const int own = op->result_count == 1 ? axis_of_readers(&cone, op_result(op)) : LOST_AXIS;
        if (own != LOST_AXIS)
            add_link(&cone, op, own);
    }
    return cone;
}

static Link *maker_of(const Cone *cone, const Value *tensor)
{
    return tensor->op ? map_get(&cone->by_op, tensor->op) : NULL;
}

static void find_spans(const Cone *cone, Span wanted)
{
    for (int i = 0; i < cone->links.count; i++)
        cone->links.items[i]->made = i ? (Span){INT64_MAX, INT64_MIN} : wanted;
    for (int i = 0; i < cone->links.count; i++) {
        Link *link = cone->links.items[i];
        link->made = makeable_rows(link->lead, link->made);
        for (int k = 0; k < link->op->operand_count; k++) {
            Link *maker = maker_of(cone, op_operand(link->op, k));
            if (!maker)
                continue;
            const Span read = rows_read(&link->readings[k].stencil, link->made);
            maker->made =
                (Span){min64(maker->made.first, read.first), max64(maker->made.end, read.end)};
        }
    }
}

/* Slices a tensor. The slice of a constant is folded at once, since filters and multipliers must
 * stay constants. */
static Value *part_of(const Cone *cone, const Builder *b, Value *tensor, int axis, Span span)
{
    const Link *maker = maker_of(cone, tensor);
    Value *part = slice_rows(b, maker ? maker->strip : tensor, axis,
                             span.first - (maker ? maker->made.first : 0), span_length(span));
    Foldable foldable;
    const bool folds =
        part != tensor && value_constant(tensor) && find_foldable(b->ctx, part->op, &foldable);
    return folds ? fold(b->ctx, &foldable)[0] : part;
}

static Value *make_strip(const Cone *cone, Op *last, Span wanted)
{
    find_spans(cone, wanted);
    Builder b = builder_before(cone->ctx, last);
    for (int i = cone->links.count - 1; i >= 0; i--) {
        Link *link = cone->links.items[i];
        Value **operands = NEW_ARRAY(cone->ctx, Value *, link->op->operand_count);
        b.loc = link->op->loc;
        for (int k = 0; k < link->op->operand_count; k++) {
            const Reading *reading = &link->readings[k];
            operands[k] = op_operand(link->op, k);
            if (reading->axis != LOST_AXIS)
                operands[k] = part_of(cone, &b, operands[k], reading->axis,
                                      rows_read(&reading->stencil, link->made));
        }
        link->strip = make_rows(&b, link->op, operands, link->lead, link->made);
    }
    return part_of(cone, &b, op_result(last), cone->links.items[0]->axis, wanted);
}

void make_in_strips(Context *ctx, Value *tensor, int axis, int64_t width)
{
    Cone cone = find_cone(ctx, tensor, axis);
    const int64_t extent = tensor->type->dims[axis];
    VEC(Value *) strips = {0};
    for (int64_t first = 0; cone.links.count && first < extent; first += width)
        VEC_PUSH(ctx, &strips,
                 make_strip(&cone, tensor->op, (Span){first, min64(first + width, extent)}));
    const Builder b = builder_before(ctx, tensor->op);
    if (strips.count)
        op_replace(tensor->op, (Value *[]){join_rows(&b, strips.count, strips.items, axis)});
    map_clear(ctx, &cone.by_op);
}
