/* What the readers of all formats share. A reader builds ops as the file spells them, and leaves
 * the rest to the upgrade. */
#ifndef TOSA2C_IMPORT_READER_H
#define TOSA2C_IMPORT_READER_H

#include "ir/op.h"
#include "support/text.h"

/* MAX_NESTING counts regions, attributes, types and locations together. */
enum { MAX_NESTING = 400 };

typedef struct {
    Context *ctx;
    Source *source;
    Map op_defs; /* by interned name */
    int op_count;
    int depth, deepest;
    /* How many more bytes the attributes and types that the file shares may stand for. */
    int64_t expansion_left;
} Reader;

/* What one use of a shared attribute or type costs whoever walks or prints it. */
typedef struct {
    int depth;
    int64_t bytes;
} Expansion;

Reader reader_create(Context *ctx, Source *source);

/* Raises `expansion_left` for a file of the model. */
void reader_allow_for(Reader *reader, const Source *source);

static inline Loc reader_loc(const Reader *reader, size_t offset)
{
    return (Loc){.source = reader->source, .offset = offset};
}

/* These hold the file to the limits. */
void reader_enter(Reader *reader, Loc loc);
void reader_leave(Reader *reader);
void reader_count_op(Reader *reader, Loc loc);
void reader_expand(Reader *reader, Loc loc, Expansion expansion);
const Type *reader_shaped_type(const Reader *reader, Loc loc, TypeKind kind, const Type *element,
                               int64_t rank, const int64_t *dims);

/* Bracket the reading of a shared attribute or type, which takes `bytes` of the file. */
Expansion expansion_begin(Reader *reader);
Expansion expansion_end(Reader *reader, Expansion begun, size_t bytes);

/* By any name that the op ever had, interned. NULL if tosa2c does not know it. */
const OpDef *reader_op_def(const Reader *reader, const char *name);

bool is_tosa_name(const char *name);

/* Says why ops that reader_op_def() does not know cannot be read. Names are interned, may repeat,
 * and start with that of the op at `loc`. */
_Noreturn void refuse_unknown_ops(Context *ctx, Loc loc, int count, const char *const *names);

/* For an op or a type of that name. */
_Noreturn void refuse_block_scaling(Context *ctx, Loc loc, const char *name);

/* Refuses a repeated name. */
const Attr *reader_dict(const Reader *reader, Loc loc, const char *dialect_name, int count,
                        const NamedAttr *entries);

/* Gives the op these attributes, and likewise refuses a repeated name. */
void reader_set_attrs(const Reader *reader, Op *op, int count, const NamedAttr *entries);

/* Appends a function with an empty body. The caller fills that, then calls func_update_type(). */
Op *reader_add_function(Reader *reader, Op *module, Loc loc, const char *name);

/* The dictionary that gives a function's argument or result this name. */
const Attr *port_named(Context *ctx, const char *name);

/* The one module directly in `implicit`, if it holds nothing else; otherwise `implicit`. */
Op *reader_top_module(Op *implicit);

Op *read_text(Reader *reader);
Op *read_bytecode(Reader *reader);
Op *read_tosa_flatbuffer(Reader *reader);
Op *read_tflite(Reader *reader);
Op *read_onnx(Reader *reader);

#endif
