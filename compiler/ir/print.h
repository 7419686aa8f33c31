/* Prints IR as MLIR text, in LLVM 22's spelling. */
#ifndef TOSA2C_IR_PRINT_H
#define TOSA2C_IR_PRINT_H

#include "ir/op.h"
#include "support/text.h"

typedef struct {
    bool generic_form;
    bool locations;
    bool elide;
    int64_t elide_above; /* with `elide`: constants of more elements are left out */
} PrintOptions;

void print_op(Text *out, const Op *op, const PrintOptions *options);
void print_type(Text *out, const Type *type);
void print_attr(Text *out, const Attr *attr);

/* For diagnostics. */
const char *type_string(Context *ctx, const Type *type);

/* For the `print` function of an OpDef. */
Text *printer_text(Printer *printer);
void print_value(Printer *printer, const Value *value);
void print_newline(Printer *printer); /* and the indentation */
void printer_indent(Printer *printer, int levels);

#endif
