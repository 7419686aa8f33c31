/* What the printer and the parser of the loop IR agree on. docs/loop-ir.md has the grammar.
 *
 * The text gives each record's structure. Its other members follow as `<name = value, flag>`, but
 * only where they differ from what the structure implies. A new member therefore needs one row in a
 * table of syntax.c. A change that makes old text mean something else needs a new LOOP_IR_VERSION.
 */
#ifndef TOSA2C_LOOPS_SYNTAX_H
#define TOSA2C_LOOPS_SYNTAX_H

#include "loops/kernel.h"

/* The largest extent, scale or stride that the text may give. */
#define MAX_TEXT_NUMBER (INT64_C(1) << 48)

typedef enum {
    FIELD_BOOL,
    FIELD_BIT, /* an unsigned that is 0 or 1 */
    FIELD_INT,
    FIELD_INT64,
    FIELD_ENUM,
    FIELD_ELEM,
    FIELD_RANGE,
    FIELD_STRING
} FieldKind;

typedef struct Field {
    const char *name;
    FieldKind kind;
    size_t offset;
    Range allowed;            /* of an integer */
    const char *const *words; /* of an enum, ending in NULL */
    const struct Field *more; /* in the row without a name: a table that goes on, or NULL */
} Field;

/* Each ends with a NULL name. */
extern const Field generic_fields[], axis_fields[], shortcut_fields[], store_fields[],
    expr_fields[], kernel_fields[], function_fields[], variable_fields[];

/* For the kinds of field that hold one integer. */
int64_t field_get(const Field *field, const void *record);
void field_set(const Field *field, void *record, int64_t value);

/* Where expressions stand: in a generic, with its inputs, or in a function of a kernel. */
typedef struct {
    const Generic *generic;
    const Function *function;
} Body;

/* Both keep what the text spells out, and give the other members their implied values. In a kernel
 * only constants have a range by implication. */
Expr implied_expr(Body body, const Expr *expr);
Axis implied_axis(const Generic *g, const Axis *axis, int position);

/* What a `let` declares, but for its name. */
Variable implied_variable(const Function *function, const Stmt *let);

/* The `print` and `verify` functions of the loop IR's OpDefs. */
void loop_print(Printer *printer, const Op *op);
void loop_verify(Context *ctx, const Op *op);

#endif
