/* What a rule of onnx-to-tosa sees of its node.
 *
 * A lowered tensor has a static shape and the element type that ONNX gives it. What TOSA has no
 * type for is the result of a marker op, whose operands hold it, and which is dead in the end. */
#ifndef TOSA2C_PASSES_ONNX_NODE_H
#define TOSA2C_PASSES_ONNX_NODE_H

#include "onnx/ops.h"
#include "passes/frontend/layout.h"

typedef struct Node Node;

/* One run of the pass. */
typedef struct {
    Context *ctx;
    Op *module;
    Map symbols;   /* functions, by interned name */
    Map operators; /* rows, by interned name */
    Map scales;    /* the Quant of integers that are quantized or dequantized */
    int depth, node_count;
    VEC(Block *) branches; /* detached blocks, which hold ops until their cond_if takes them */
} Translation;

/* One call of a function. */
typedef struct {
    Translation *translation;
    const Op *func;
    const Node *caller; /* NULL in the model's graph */
    int64_t opset;
    Map lowered; /* its values so far */
} Frame;

/* Gives the first result. */
typedef Value *NodeRule(const Node *n);

struct Node {
    Context *ctx;
    const Builder *b;
    Frame *frame;
    const Op *op;
    int variant;     /* from the operator's row */
    Value **in;      /* the lowered operands; NULL for an optional one that is left out */
    Value **results; /* for a rule to fill in, from the second on */
};

#define node_fail(n, ...) op_fatal((n)->ctx, (n)->op, __VA_ARGS__)

/* Says that `role` is not known at compile time, and how to cut the graph. */
_Noreturn void refuse_dependence_on_data(const Node *n, const char *role);

/* Whether anything reads that result. */
bool node_gives(const Node *n, int index);

/* The lowered operand of this or an earlier node, as it was before its row widened it. */
Value *given_operand(const Node *n, const Op *op, int index);

/* The subgraph in an attribute. */
const Block *node_graph(const Node *n, const char *name);

/* Lowers that subgraph for these arguments, to where `b` builds. Gives its results, of which there
 * must be `result_count`. */
Value **lower_graph(const Node *n, const Builder *b, const char *name, int argument_count,
                    Value *const *arguments, int result_count);

/* Attributes. One of the wrong kind is an error, as is a required one that is absent. */
const Attr *node_attr(const Node *n, const char *name); /* NULL if absent */
int64_t node_int(const Node *n, const char *name, int64_t fallback);
int64_t node_required_int(const Node *n, const char *name);
double node_float(const Node *n, const char *name, double fallback);
const char *node_string(const Node *n, const char *name, const char *fallback);
Ints node_ints(const Node *n, const char *name); /* without items if absent */
int node_axis(const Node *n, int64_t fallback, int rank);

/* An integer from `least` to INT32_MAX. It is required if `fallback` is below `least`. */
int64_t node_size(const Node *n, const char *name, int64_t fallback, int64_t least);

/* The place of a string among `words`, which end with NULL. The default is the first. */
int node_choice(const Node *n, const char *name, const char *const *words);
#define NODE_CHOICE(n, name, ...) node_choice(n, name, (const char *const[]){__VA_ARGS__, NULL})

/* An attribute that holds the number of an ONNX type. It is an error if TOSA has no such type. */
Elem node_elem(const Node *n, const char *name, Elem fallback);

/* Operands that must be known at compile time. `role` names them in messages. */
const Attr *known_elements(const Node *n, Value *value); /* NULL if they are not */
const Attr *operand_elements(const Node *n, int index, const char *role);
Ints operand_ints(const Node *n, int index, const char *role); /* without items if left out */
int64_t operand_int(const Node *n, int index, const char *role);
double operand_number(const Node *n, int index, const char *role);
Shape operand_shape(const Node *n, int index, const char *role);

/* What older opsets have in an attribute of this name, and newer ones in an operand. */
Ints listed_ints(const Node *n, const char *name, int index);

/* Distinct axes of a tensor of `rank`, none negative; all of them for a list without items. */
Shape distinct_axes(const Node *n, Ints listed, int rank);

void require_count(const Node *n, const char *role, int64_t count, int64_t wanted);
void require_shape(const Node *n, const Value *x, const char *role, Shape shape);
void require_least_rank(const Node *n, const Value *x, int rank);

/* A sequence, whose length is known at compile time. */
Value *make_sequence(const Builder *b, int count, Value *const *tensors);
bool is_sequence(const Value *value);

/* An optional value that holds nothing. One that holds something is that value. */
Value *make_empty_optional(const Builder *b);
bool is_empty_optional(const Value *value);

/* A tensor of a type that has no Elem, such as uint4, is held as its codes: each element's bits in
 * a ui8. */
Value *make_coded(const Builder *b, Value *codes, DataType type);
Value *codes_of(const Value *coded);

#endif
