#include "tosa/print.h"

#include "ir/print.h"
#include "tosa/ops.h"
#include "tosa/shape.h"

static void print_cond_if(Printer *printer, const Op *op)
{
    Text *out = printer_text(printer);
    text_putc(out, ' ');
    print_value(printer, op_operand(op, 0));
    print_initializers(printer, op, 1);
    text_puts(out, " : ");
    print_type(out, op_operand_type(op, 0));
    if (op->operand_count > 1) {
        text_puts(out, " (");
        print_operand_types(printer, op, 1);
        text_putc(out, ')');
    }
    print_results_arrow(printer, op);
    text_putc(out, ' ');
    print_region(printer, &op->regions[0], true);
    if (op->regions[1].first) {
        text_puts(out, " else ");
        print_region(printer, &op->regions[1], true);
    }
    print_attr_dict(printer, op, " ", NULL);
}

static void print_variable(Printer *printer, const Op *op)
{
    static const char *const shown[] = {"initial_value", "sym_name", "type", "var_shape", NULL};
    Text *out = printer_text(printer);
    const Attr *initial_value = op_attr(op, "initial_value");
    text_putc(out, ' ');
    print_symbol(out, op_attr(op, "sym_name"));
    print_attr_dict(printer, op, " ", shown);
    text_puts(out, initial_value ? " = " : " : ");
    if (initial_value)
        printer_attr(printer, initial_value);
    else
        print_type(out, tosa_variable_type(out->ctx, op));
}

static void print_variable_access(Printer *printer, const Op *op)
{
    static const char *const shown[] = {"name", NULL};
    Text *out = printer_text(printer);
    text_putc(out, ' ');
    print_symbol(out, op_attr(op, "name"));
    print_attr_dict(printer, op, " ", shown);
    if (op->operand_count) {
        text_putc(out, ',');
        print_typed_operands(printer, op, 0);
    } else {
        text_puts(out, " : ");
        print_type(out, op_result(op)->type);
    }
}

static void print_operator(Printer *printer, const Op *op)
{
    const char *defaults[4] = {0};
    int default_count = 0;
    if (op_string_is(op, "nan_mode", "PROPAGATE"))
        defaults[default_count++] = "nan_mode";
    if (op_attr(op, "local_bound") && !op_int(op, "local_bound"))
        defaults[default_count++] = "local_bound";
    if (tosa_code(op) == TOSA_CAST && !op_int(op, "input_unsigned"))
        defaults[default_count++] = "input_unsigned";
    text_putc(printer_text(printer), ' ');
    print_operands(printer, op, 0);
    print_attr_dict(printer, op, " ", defaults);
    print_signature(printer, op);
}

void tosa_print(Printer *printer, const Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_COND_IF: print_cond_if(printer, op); break;
    case TOSA_WHILE_LOOP: print_while(printer, op); break;
    case TOSA_VARIABLE: print_variable(printer, op); break;
    case TOSA_VARIABLE_READ:
    case TOSA_VARIABLE_WRITE: print_variable_access(printer, op); break;
    case TOSA_YIELD:
        text_puts(printer_text(printer), op->operand_count ? " " : "");
        print_operands(printer, op, 0);
        print_attr_dict(printer, op, " ", NULL);
        text_puts(printer_text(printer), op->operand_count ? " : " : "");
        print_operand_types(printer, op, 0);
        break;
    default: print_operator(printer, op);
    }
}
