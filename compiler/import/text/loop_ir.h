/* The parser of the loop IR's custom forms; loops/syntax.h says what the text leaves implied. */
#ifndef TOSA2C_IMPORT_TEXT_LOOP_IR_H
#define TOSA2C_IMPORT_TEXT_LOOP_IR_H

#include "import/text/parser.h"
#include "loops/syntax.h"

/* What a name stands for in a body: an input or variable, or a whole expression. */
typedef struct {
    int slot;
    const Expr *expr;
} Meaning;

typedef struct {
    Parser *p;
    Body body;
    Map meanings; /* by interned name */
    const char *axis_names[MAX_AXES];
    int axis_count;
} BodyParser;

/* loop_expr.c */
void accept_fields(Parser *p, const Field *fields, void *record);
const char *parse_c_name(Parser *p); /* one that the C may use as it stands */
Elem parse_elem(Parser *p);
int64_t parse_size(Parser *p, int64_t least);
void define_name(BodyParser *b, const char *at, const char *name, Meaning meaning);
void add_axis_name(BodyParser *b, const char *at, const char *name);
const Affine *parse_offset(BodyParser *b, const Type *type /* or NULL */, const Expr **more);
const Expr *parse_expr(BodyParser *b);
const Expr *parse_typed_expr(BodyParser *b, Elem type);

/* loop_generic.c and loop_kernel.c */
void parse_generic_op(Parser *p, OpState *state);
void parse_kernel_op(Parser *p, OpState *state);

#endif
