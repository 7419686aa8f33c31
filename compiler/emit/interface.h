/* What a model looks like from outside: the names and parameters in its header. */
#ifndef TOSA2C_EMIT_INTERFACE_H
#define TOSA2C_EMIT_INTERFACE_H

#include "ir/op.h"
#include "loops/options.h"
#include "support/text.h"

typedef struct {
    const char *place;      /* "in0" */
    const char *name;       /* of the C parameter */
    const char *model_name; /* or NULL */
    const char *macro;      /* "KWS_IN0" */
    const Type *type;
    bool is_input;
} Port;

typedef struct {
    Context *ctx;
    const CodegenOptions *options;
    const Op *module, *func;
    const char *prefix, *macro_prefix;
    int64_t workspace_bytes, state_bytes;
    VEC(Port) ports; /* the function's arguments */
} Interface;

Interface interface_of(Context *ctx, const Op *module, const CodegenOptions *options);

const char *port_declaration(Context *ctx, const Port *port);

/* "int kws_run(void *workspace, ...)" */
void print_run_signature(Text *out, const Interface *interface);

/* The function that the user supplies for a loop.custom op. */
const char *custom_function_name(const Interface *interface, const Op *op);

/* The comment that opens each generated file. */
void print_banner(Text *out, const Interface *interface);

#endif
