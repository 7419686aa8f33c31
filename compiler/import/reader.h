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
    /* A file can define an attribute or type once and use it many times, also inside others.
     * Written out in full, it could be exponentially larger. This is how many more bytes it may
     * expand to. */
    int64_t expansion_left;
} Reader;

/* The depth and the size of a shared attribute or type when it is written out in full. */
typedef struct {
    int depth;
    int64_t bytes;
} Expansion;

Reader reader_create(Context *ctx, Source *source);

/* Raises `expansion_left` in proportion to the size of one of the model's files. */
void reader_allow_for(Reader *reader, const Source *source);

static inline Loc reader_loc(const Reader *reader, size_t offset)
{
    return (Loc){.source = reader->source, .offset = offset};
}

/* Each reports a fatal error if the file exceeds a limit. */
void reader_enter(Reader *reader, Loc loc);
void reader_leave(Reader *reader);
void reader_count_op(Reader *reader, Loc loc);
void reader_expand(Reader *reader, Loc loc, Expansion expansion);
const Type *reader_shaped_type(const Reader *reader, Loc loc, TypeKind kind, const Type *element,
                               int64_t rank, const int64_t *dims);

/* Call these around the reading of a shared attribute or type, to measure its Expansion. `bytes`
 * is how much of the file it takes. */
Expansion expansion_begin(Reader *reader);
Expansion expansion_end(Reader *reader, Expansion begun, size_t bytes);

/* Finds an op by any name that it ever had. The name is interned. NULL if tosa2c does not know
 * it. */
const OpDef *reader_op_def(const Reader *reader, const char *name);

bool is_tosa_name(const char *name);

/* Says why ops that reader_op_def() does not know cannot be read. Names are interned, may repeat,
 * and start with that of the op at `loc`. */
_Noreturn void refuse_unknown_ops(Context *ctx, Loc loc, int count, const char *const *names);

/* Refuses an op or a type that belongs to block scaling. */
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

/* A reader puts the file's top-level ops into an `implicit` module. If they are one module and
 * nothing else, returns that; otherwise returns `implicit`. */
Op *reader_top_module(Op *implicit);

Op *read_text(Reader *reader);
Op *read_bytecode(Reader *reader);
Op *read_tosa_flatbuffer(Reader *reader);
Op *read_tflite(Reader *reader);
Op *read_onnx(Reader *reader);

#endif
