/* Reads the nodes of ONNX's graphs and functions. */
#ifndef TOSA2C_IMPORT_ONNX_GRAPH_H
#define TOSA2C_IMPORT_ONNX_GRAPH_H

#include "import/onnx/tensor.h"

typedef struct {
    Reader *reader;
    ExternalFiles files;
    Map functions; /* the symbol of each, by function_name() */
} OnnxModel;

typedef struct Graph Graph;
struct Graph {
    OnnxModel *model;
    const Graph *outer; /* whose values it may use, or NULL */
    Builder b;
    Map values; /* by interned name */
};

/* Whether the domain is that of ONNX's own operators, which has two names. */
bool is_default_domain(const char *domain);

/* The interned name that identifies an operator or a function, as "domain.name:overload". */
const char *function_name(Context *ctx, const char *domain, const char *name, const char *overload);

void define_value(Graph *g, Message writer, const char *name, Value *value);
Value *value_named(const Graph *g, Loc user, const char *name);

/* Reads an AttributeProto that is not a subgraph. */
NamedAttr read_attribute(OnnxModel *model, Message attribute, Loc loc);

/* Reads the nodes in a field of the message. They may come in any order. */
void read_nodes(Graph *g, Message parent, int field);

/* The dictionaries that name a graph's inputs and its outputs. */
typedef struct {
    const Attr *inputs, *outputs;
} GraphPorts;

/* Fills the block from a GraphProto, and ends it with an op of `terminator`. */
GraphPorts read_graph(Graph *g, Message graph, const OpDef *terminator);

#endif
