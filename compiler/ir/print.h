/* Prints IR as MLIR text, in LLVM 22's spelling. */
#ifndef TOSA2C_IR_PRINT_H
#define TOSA2C_IR_PRINT_H

#include "ir/op.h"
#include "support/text.h"

/* Text that holds ops of the loop IR opens with this alias, whose value is the version. */
#define LOOP_IR_ALIAS "#loop_ir"
enum { LOOP_IR_VERSION = 2 };

typedef struct {
    bool generic_form; /* an op with `properties` still prints in its custom form */
    bool locations;
    bool elide;
    int64_t elide_above; /* with `elide`: constants of more elements are left out */
} PrintOptions;

/* Ends with a newline, and overwrites the `number` of the values that `op` holds. `options` may be
 * NULL. A custom form expects an op that the verifier accepts. */
void print_op(Text *out, const Op *op, const PrintOptions *options);

void print_type(Text *out, const Type *type);
void print_attr(Text *out, const Attr *attr);
void print_attr_eliding(Text *out, const Attr *attr, int64_t most_elements);
void print_integer(Text *out, int64_t value);
void print_scalar(Text *out, Elem elem, Scalar value); /* without its type; reads back exactly */
void print_quoted(Text *out, const char *bytes, size_t length);
void print_identifier(Text *out, const char *bytes, size_t length); /* quoted if it must be */
void print_symbol(Text *out, const Attr *name);

/* A result list: in parentheses unless it is one type that cannot be misread. */
void print_result_types(Text *out, int count, const Type *const *types);

/* For diagnostics. */
const char *type_string(Context *ctx, const Type *type);

/* The rest is for the `print` function of an OpDef. */
Text *printer_text(Printer *printer);
void print_value(Printer *printer, const Value *value);
void print_newline(Printer *printer); /* and the indentation */
void printer_indent(Printer *printer, int levels);
void printer_attr(Printer *printer, const Attr *attr); /* elided as the options say */

/* Both list the operands from `first` on, with commas between them. */
void print_operands(Printer *printer, const Op *op, int first);
void print_operand_types(Printer *printer, const Op *op, int first);

void print_results_arrow(Printer *printer, const Op *op);             /* " -> T" */
void print_signature(Printer *printer, const Op *op);                 /* " : (A, B) -> T" */
void print_typed_operands(Printer *printer, const Op *op, int first); /* " %a, %b : A, B", if any */

/* " (%arg1 = %0, ...)", pairing the first region's arguments with the operands from `first` on. */
void print_initializers(Printer *printer, const Op *op, int first);

/* Prints `prefix` and then the attributes, as "{a = 1}", or nothing if there are none to print.
 * `omitted` lists names to leave out; it ends with NULL, or is NULL. */
void print_attr_dict(Printer *printer, const Op *op, const char *prefix,
                     const char *const *omitted);

/* From "{" to "}". */
void print_region(Printer *printer, const Block *region, bool with_arguments);

/* The custom forms of the ops in builtin.h; tosa.while_loop shares that of scf.while. */
void print_builtin(Printer *printer, const Op *op);
void print_while(Printer *printer, const Op *op);

#endif
