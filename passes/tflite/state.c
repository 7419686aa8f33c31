/* Variable tensors, which recurrent layers update in place, and resource variables. The handle of
 * a resource is lowered to a constant: its place in the conversion's list. */
#include "passes/tflite/state.h"

#include <inttypes.h>
#include <string.h>

#include "ir/print.h"
#include "passes/tflite/rules.h"
#include "support/text.h"
#include "tosa/shape.h"

struct Resource {
    const char *name;
    const Attr *initial; /* from CALL_ONCE, or NULL */
    Op *variable;        /* once it is used after that */
};

Op *private_variable(const Builder *b, Conversion *c, const char *name, Elem elem, Shape shape,
                     double fill)
{
    name = c->scope ? format_string(c->ctx, "%s:%s", c->scope, name) : name;
    return add_variable(&c->variables, b->loc, name,
                        value_constant(make_splat(b, elem, shape, fill)));
}

/* Models write a scalar to a vector of one element and the reverse, so only the number of elements
 * must agree. */
static void write_variable(const Layer *l, const Op *variable, Value *value)
{
    const Type *type = tosa_variable_type(l->ctx, variable);
    if (type->elem != value->type->elem || type_count(type) != type_count(value->type))
        layer_fail(l, "writes %s to a variable of %s, but tosa2c needs one shape at compile time",
                   type_string(l->ctx, value->type), type_string(l->ctx, type));
    Shape shape = {0};
    shape_append(l->b, &shape, type->rank, type->dims);
    make_write(l->b, variable, make_reshape(l->b, value, shape));
}

/* It starts as zeros, whatever data the file has for it, as in TensorFlow Lite Micro. */
static Op *variable_of_tensor(const Layer *l, const Value *tensor, Shape shape)
{
    Conversion *c = l->conversion;
    if (!map_get(&c->variable_tensors, tensor))
        map_put(l->ctx, &c->variable_tensors, tensor,
                private_variable(l->b, c, tfl_option(l->ctx, tensor->op, "name")->string,
                                 lowered_elem(tensor->type), shape,
                                 (double)lowered_zero(tensor->type)));
    return map_get(&c->variable_tensors, tensor);
}

static bool is_recurrent(const Op *op)
{
    return strcmp(op->def->name, "tfl.unidirectional_sequence_lstm") == 0 ||
           strcmp(op->def->name, "tfl.svdf") == 0;
}

/* The file's shape holds only for its default batch. So where one recurrent layer is the tensor's
 * only user, that layer declares and reads the variable, and this gives just a placeholder of
 * zeros. */
Value *tfl_variable_tensor(const Layer *l)
{
    const Value *tensor = op_result(l->op);
    const Shape shape = shape_of(tensor);
    if (value_has_one_use(tensor) && is_recurrent(tensor->uses->user))
        return make_splat(l->b, lowered_elem(tensor->type), shape,
                          (double)lowered_zero(tensor->type));
    return make_read(l->b, variable_of_tensor(l, tensor, shape));
}

bool is_own_state(const Layer *l, int index)
{
    const Value *tensor = op_operand(l->op, index);
    return tfl_is(tensor->op, TFL_VARIABLE) && value_has_one_use(tensor);
}

Value *read_state(const Layer *l, int index, Shape shape)
{
    const Value *tensor = op_operand(l->op, index);
    Value *state = l->in[index];
    if (tfl_is(tensor->op, TFL_VARIABLE))
        state = make_read(l->b, variable_of_tensor(l, tensor, shape));
    if (type_count(state->type) != shape.dims[0] * shape.dims[1])
        layer_fail(l, "needs %" PRId64 " by %" PRId64 " elements of state, but has %s",
                   shape.dims[0], shape.dims[1], type_string(l->ctx, state->type));
    return make_reshape(l->b, state, shape);
}

void write_state(const Layer *l, int index, Value *value)
{
    const Value *tensor = op_operand(l->op, index);
    if (!tfl_is(tensor->op, TFL_VARIABLE))
        return;
    const Op *variable = variable_of_tensor(l, tensor, shape_of(value));
    write_variable(l, variable, value);
    if (!value_has_one_use(tensor))
        map_put(l->ctx, l->lowered, tensor, make_read(l->b, variable));
}

Value *tfl_var_handle(const Layer *l)
{
    Conversion *c = l->conversion;
    const char *container = tfl_option(l->ctx, l->op, "container")->string;
    const char *shared = tfl_option(l->ctx, l->op, "shared_name")->string;
    const char *name = format_string(l->ctx, "%s/%s", *container ? container : "resource", shared);
    int place = 0;
    while (place < c->resources.count && strcmp(c->resources.items[place]->name, name) != 0)
        place++;
    if (place == c->resources.count)
        VEC_PUSH(l->ctx, &c->resources, COPY_ARRAY(l->ctx, Resource, &(Resource){.name = name}, 1));
    return make_scalar(l->b, ELEM_I32, place);
}

static Resource *resource_of(const Layer *l)
{
    const Conversion *c = l->conversion;
    const Attr *handle = value_constant(l->in[0]);
    const bool is_known = handle && handle->count == 1 && handle->type->elem == ELEM_I32;
    const int64_t place = is_known ? dense_at(handle, 0).i : -1;
    if (!has_element(declared_operand(l, 0), TFL_RESOURCE) || place < 0 ||
        place >= c->resources.count)
        layer_fail(l, "needs the handle of a variable that is known at compile time");
    return c->resources.items[place];
}

/* What the variable holds after a reset. Without CALL_ONCE that is zeros, as in TensorFlow Lite
 * Micro. */
static const Attr *initial_value(const Layer *l, const Resource *resource, const Type *declared,
                                 const Value *shaped)
{
    if (resource->initial)
        return resource->initial;
    if (!type_is_static(shaped->type))
        layer_fail(l, "reads a variable of unknown shape before anything is assigned to it");
    const double zero = (double)lowered_zero(declared);
    return value_constant(make_splat(l->b, lowered_elem(declared), shape_of(shaped), zero));
}

static const Op *variable_of_resource(const Layer *l, const Type *declared, const Value *shaped)
{
    Resource *resource = resource_of(l);
    if (!resource->variable)
        resource->variable = add_variable(&l->conversion->variables, l->b->loc, resource->name,
                                          initial_value(l, resource, declared, shaped));
    return resource->variable;
}

Value *tfl_read_variable(const Layer *l)
{
    const Type *declared = declared_result(l);
    if (l->conversion->initializer)
        return tosa_const(l->b, initial_value(l, resource_of(l), declared, op_result(l->op)));
    return make_read(l->b, variable_of_resource(l, declared, op_result(l->op)));
}

static void initialize(const Layer *l)
{
    Resource *resource = resource_of(l);
    if (resource->variable)
        layer_fail(l, "initializes a variable that the model has used already");
    resource->initial = value_constant(folded_throughout(l->b, l->in[1]));
    if (!resource->initial || l->b->block != l->conversion->initializer)
        layer_fail(l, "gives a variable a first value that is not known at compile time");
}

Value *tfl_assign_variable(const Layer *l)
{
    if (l->conversion->initializer)
        initialize(l);
    else
        write_variable(l, variable_of_resource(l, declared_operand(l, 1), l->in[1]), l->in[1]);
    return NULL;
}

/* The subgraph is evaluated at compile time, in a block that is then thrown away. What it assigns
 * becomes the variables' initial values. */
Value *tfl_call_once(const Layer *l)
{
    Conversion *c = l->conversion;
    const char *name = op_string(l->op, "init_subgraph");
    if (name && map_get(&c->called_once, intern(l->ctx, name)))
        return NULL;
    Block *scratch = NEW(l->ctx, Block);
    const Builder b = builder_at_end(l->ctx, scratch, l->b->loc);
    const Block *outer = c->initializer;
    c->initializer = scratch;
    lower_subgraph(l, &b, "init_subgraph", 0, NULL, 0);
    c->initializer = outer;
    FOR_EACH_OP (op, scratch)
        if (!op_is_pure(op))
            op_fatal(l->ctx, op, "cannot run at compile time, as all that CALL_ONCE calls must");
    map_put(l->ctx, &c->called_once, intern(l->ctx, name), l->op);
    return NULL;
}
