/* What a model looks like from outside: the names and parameters in its header. */
#ifndef TOSA2C_EMIT_INTERFACE_H
#define TOSA2C_EMIT_INTERFACE_H

#include "ir/op.h"
#include "loops/buffer.h"
#include "loops/options.h"
#include "support/text.h"
#include "support/words.h"

typedef struct {
    const char *place;      /* "in0" */
    const char *name;       /* of the C parameter */
    const char *model_name; /* or NULL */
    const char *macro;      /* "KWS_IN0" */
    const Type *type;
    bool is_input;
} Port;

/* A workspace that is not cut is its own only pool. */
typedef struct {
    const char *pointer; /* "pool_dtcm", or "workspace" */
    const char *stem;    /* "DTCM", or "WORKSPACE", as in KWS_DTCM_BYTES */
    int64_t bytes;
} PoolInterface;

typedef struct Interface Interface;

typedef struct {
    const Interface *interface;
    const char *name;                  /* "decode" */
    const char *prefix, *macro_prefix; /* "llm_decode"; the model's own, if it has no other */
    const Op *funcs[MAX_TIERS];
    VEC(Port) ports; /* the function's arguments */
} EntryPoint;

struct Interface {
    Context *ctx;
    const CodegenOptions *options;
    const char *prefix, *macro_prefix;
    int64_t workspace_bytes, state_bytes; /* enough for every entry point at every tier */
    VEC(PoolInterface) pools;
    VEC(EntryPoint) entries;
};

/* A module for each tier of the target, with its memory planned. */
const Interface *interface_of(Context *ctx, Op *const *modules, const CodegenOptions *options);

const char *port_declaration(Context *ctx, const Port *port);

/* With --io=workspace. */
PoolOffset port_offset(const EntryPoint *entry, int port);

typedef enum { AS_PARAMETERS, AS_ARGUMENTS } Form;

/* Add "void *workspace" and the other memories, and then the ports that are pointers. */
void add_memories(Words *words, const Interface *interface, Form form);
void add_run_parameters(Words *words, const EntryPoint *entry, Form form);

/* "int kws_run(void *workspace, ...)" */
void print_run_signature(Text *out, const EntryPoint *entry);

/* The comment that opens each generated file. */
void print_banner(Text *out, const Interface *interface);

#endif
