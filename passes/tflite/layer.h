/* What a rule of tfl-to-tosa sees of its operator.
 *
 * A lowered tensor has a static shape and a plain element type; its quantization stays on the `tfl`
 * op. Three types change: ui8 is the i8 that is 128 less, ui64 is i64, and a complex tensor is an
 * f32 one with a new first axis, for the real and the imaginary part. */
#ifndef TOSA2C_PASSES_TFLITE_LAYER_H
#define TOSA2C_PASSES_TFLITE_LAYER_H

#include "passes/frontend/layout.h"
#include "passes/frontend/quantized.h"
#include "passes/frontend/variables.h"
#include "tflite/ops.h"

typedef struct Resource Resource;

/* The ops that follow `after` run only if `goes_on`. */
typedef struct {
    Op *after;
    Value *goes_on;
} EarlyExit;

/* One run of the pass. */
typedef struct {
    Context *ctx;
    Variables variables; /* its symbols also hold the subgraphs */
    Map operators;       /* by interned name */
    const char *scope;   /* starts the names of private variables; or NULL */
    int depth, layer_count;
    Map variable_tensors; /* from a tensor to its variable */
    VEC(Resource *) resources;
    Map called_once;          /* subgraphs, by interned name */
    const Block *initializer; /* where such a subgraph is being lowered to; or NULL */
    VEC(EarlyExit) exits;     /* of the function that is being lowered */
} Conversion;

typedef struct Layer Layer;

/* Gives the first result, if there is one. */
typedef Value *LayerRule(const Layer *l);

struct Layer {
    Context *ctx;
    const Builder *b;
    Conversion *conversion;
    const Op *op;
    int variant;           /* from the operator's row */
    Value **in;            /* the lowered operands; NULL for an optional one that is left out */
    Value **results;       /* for a rule to fill in, from the second on */
    Map *lowered;          /* the values of the subgraph so far */
    LayerRule *plain_rule; /* the row's rule for tensors that are not quantized */
};

#define layer_fail(l, ...) op_fatal((l)->ctx, (l)->op, __VA_ARGS__)

const Op *subgraph_of(const Layer *l, const char *option);

/* Lowers the subgraph that the option names, for these arguments, to where `b` builds. Gives its
 * results, of which there must be `result_count`. */
Value **lower_subgraph(const Layer *l, const Builder *b, const char *option, int argument_count,
                       Value *const *arguments, int result_count);

/* Fills in all the results, and gives the first, as a rule must. */
Value *give_layer_results(const Layer *l, Value *const *results);

int64_t layer_int(const Layer *l, const char *name); /* or a bool */
float layer_float(const Layer *l, const char *name);
bool layer_option_is(const Layer *l, const char *name, const char *keyword);

/* The types that the file declares, whose extents may be unknown. */
static inline const Type *declared_operand(const Layer *l, int index)
{
    return op_operand_type(l->op, index);
}

static inline const Type *declared_result(const Layer *l)
{
    return op_result(l->op)->type;
}

void require_operand_shape(const Layer *l, int index, Shape shape);

bool has_element(const Type *type, const char *text); /* such as TFL_COMPLEX */
Elem lowered_elem(const Type *declared);

/* These describe the lowered tensor. It is an error if the type does not have exactly one scale. */
Quantization operand_quantization(const Layer *l, int index);
Quantization result_quantization(const Layer *l);

/* The lowered integer that stands for zero, with or without a scale. */
int64_t lowered_zero(const Type *declared);

/* The real numbers that a lowered tensor of the declared type stands for, in f32. */
Value *dequantized(const Layer *l, Value *x, const Type *declared);
Value *real_operand(const Layer *l, int index); /* NULL if it is left out */

/* Whether the result has the quantization that an integer kernel takes for granted. */
bool result_is_quantized_as(const Layer *l, float scale, int64_t zero_point);

/* An operand that must be integers known at compile time. `role` names it in messages. */
Ints known_ints(const Layer *l, int index, const char *role);
Ints known_ints_of_count(const Layer *l, int index, const char *role, int count);
int64_t known_int(const Layer *l, int index, const char *role);
int known_axis(const Layer *l, int index, int rank);
Shape known_shape(const Layer *l, int index, const char *role);

/* Applies the option fused_activation_function to a lowered result. */
Value *activated(const Layer *l, Value *x);

/* A rescaling by `factor` into the result's type, which also applies the fused activation. */
Rescaling result_rescaling(const Layer *l, double factor);

#endif
