/* The custom forms of the builtin, func, arith, tensor and scf ops. */
#include "ir/builtin.h"
#include "ir/print.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void print_module(Printer *printer, const Op *op)
{
    Text *out = printer_text(printer);
    if (op_attr(op, "sym_name")) {
        text_putc(out, ' ');
        print_symbol(out, op_attr(op, "sym_name"));
    }
    print_attr_dict(printer, op, " attributes ", NAMES("sym_name"));
    text_putc(out, ' ');
    print_region(printer, &op->regions[0], false);
}

/* The attributes of one argument or result, or NULL if it has none. */
static const Attr *attrs_at(const Attr *lists, int index)
{
    const Attr *dict = array_item(lists, index, ATTR_DICT);
    return dict && dict->count ? dict : NULL;
}

static void print_parameters(Printer *printer, int count, const Type *const *types,
                             const Attr *lists, const Block *body)
{
    Text *out = printer_text(printer);
    text_putc(out, '(');
    for (int i = 0; i < count; i++) {
        text_puts(out, i ? ", " : "");
        if (body) {
            print_value(printer, body->arguments.items[i]);
            text_puts(out, ": ");
        }
        print_type(out, types[i]);
        if (attrs_at(lists, i)) {
            text_putc(out, ' ');
            printer_attr(printer, attrs_at(lists, i));
        }
    }
    text_putc(out, ')');
}

static void print_func(Printer *printer, const Op *op)
{
    Text *out = printer_text(printer);
    const Type *type = func_type(op);
    const Block *body = op->region_count && op->regions[0].first ? &op->regions[0] : NULL;
    const Attr *result_attrs = op_attr(op, "res_attrs");
    if (op_attr(op, "sym_visibility"))
        text_printf(out, " %s", op_string(op, "sym_visibility"));
    text_putc(out, ' ');
    print_symbol(out, op_attr(op, "sym_name"));
    print_parameters(printer, type->input_count, type->inputs, op_attr(op, "arg_attrs"), body);
    text_puts(out, type->result_count ? " -> " : "");
    if (type->result_count > 1 || (type->result_count && attrs_at(result_attrs, 0)))
        print_parameters(printer, type->result_count, type->results, result_attrs, NULL);
    else if (type->result_count)
        print_result_types(out, 1, type->results);
    print_attr_dict(printer, op, " attributes ",
                    NAMES("arg_attrs", "function_type", "res_attrs", "sym_name", "sym_visibility"));
    if (body) {
        text_putc(out, ' ');
        print_region(printer, body, false);
    }
}

static void print_call(Printer *printer, const Op *op)
{
    Text *out = printer_text(printer);
    text_putc(out, ' ');
    print_symbol(out, op_attr(op, "callee"));
    text_putc(out, '(');
    print_operands(printer, op, 0);
    text_putc(out, ')');
    print_attr_dict(printer, op, " ", NAMES("callee"));
    print_signature(printer, op);
}

static void print_conversion(Printer *printer, const Op *op)
{
    Text *out = printer_text(printer);
    const bool is_cast = builtin_code(op) == BUILTIN_CAST;
    text_putc(out, ' ');
    print_value(printer, op_operand(op, 0));
    if (!is_cast) {
        text_putc(out, '[');
        print_operands(printer, op, 1);
        text_putc(out, ']');
    }
    print_attr_dict(printer, op, " ", NULL);
    text_puts(out, " : ");
    print_type(out, op_operand_type(op, 0));
    if (is_cast) {
        text_puts(out, " to ");
        print_type(out, op_result(op)->type);
    }
}

static void print_if(Printer *printer, const Op *op)
{
    Text *out = printer_text(printer);
    text_putc(out, ' ');
    print_value(printer, op_operand(op, 0));
    if (op->result_count) {
        text_puts(out, " -> ");
        print_parameters(printer, op->result_count, op_result_types(out->ctx, op), NULL, NULL);
    }
    text_putc(out, ' ');
    print_region(printer, &op->regions[0], false);
    if (op->regions[1].first) {
        text_puts(out, " else ");
        print_region(printer, &op->regions[1], false);
    }
    print_attr_dict(printer, op, " ", NULL);
}

void print_while(Printer *printer, const Op *op)
{
    print_initializers(printer, op, 0);
    print_signature(printer, op);
    text_putc(printer_text(printer), ' ');
    print_region(printer, &op->regions[0], false);
    text_puts(printer_text(printer), " do ");
    print_region(printer, &op->regions[1], true);
    print_attr_dict(printer, op, " attributes ", NULL);
}

void print_builtin(Printer *printer, const Op *op)
{
    Text *out = printer_text(printer);
    switch (builtin_code(op)) {
    case BUILTIN_MODULE: print_module(printer, op); break;
    case BUILTIN_FUNC: print_func(printer, op); break;
    case BUILTIN_CALL: print_call(printer, op); break;
    case BUILTIN_CAST:
    case BUILTIN_EXTRACT: print_conversion(printer, op); break;
    case BUILTIN_IF: print_if(printer, op); break;
    case BUILTIN_WHILE: print_while(printer, op); break;
    case BUILTIN_CONSTANT:
        print_attr_dict(printer, op, " ", NAMES("value"));
        text_putc(out, ' ');
        printer_attr(printer, op_attr(op, "value"));
        break;
    case BUILTIN_CONDITION:
        text_putc(out, '(');
        print_value(printer, op_operand(op, 0));
        text_putc(out, ')');
        print_attr_dict(printer, op, " ", NULL);
        print_typed_operands(printer, op, 1);
        break;
    default: print_attr_dict(printer, op, " ", NULL); print_typed_operands(printer, op, 0);
    }
}
