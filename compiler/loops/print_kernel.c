/* The custom form of loop.kernel.
 *
 *     loop.kernel %arg0, %arg1 : memref<8xf32>, memref<8xf32> {
 *       function abs_1(in: f32<pointer>, out: f32<pointer, written>) {
 *         for i = 0 to 8 {
 *           store out[i] = abs(in[i])
 *         }
 *       }
 *     } */
#include "loops/print_expr.h"

typedef struct {
    BodyPrinter body;
    const Kernel *kernel;
} KernelPrinter;

static void print_stmt(KernelPrinter *p, const Stmt *stmt);

static void print_block(KernelPrinter *p, const StmtList *list)
{
    text_puts(p->body.out, " {");
    printer_indent(p->body.printer, 1);
    for (int i = 0; i < list->count; i++)
        print_stmt(p, list->items[i]);
    printer_indent(p->body.printer, -1);
    print_newline(p->body.printer);
    text_putc(p->body.out, '}');
}

static void print_values(const BodyPrinter *p, const Stmt *stmt, const char *prefix,
                         const char *separator)
{
    for (int i = 0; i < stmt->values.count; i++) {
        text_puts(p->out, i ? separator : prefix);
        print_expr(p, stmt->values.items[i]);
    }
}

static void print_let(const BodyPrinter *p, const Stmt *stmt)
{
    const Variable *variable = &p->body.function->variables.items[stmt->variable];
    const Variable implied = implied_variable(p->body.function, stmt);
    text_printf(p->out, "let %s", variable->name);
    print_fields(p->out, variable_fields, variable, &implied);
    print_values(p, stmt, " = ", "");
    if (stmt->address) {
        text_puts(p->out, " = &");
        print_expr(p, stmt->address);
    }
}

static void print_write(const BodyPrinter *p, const Stmt *stmt)
{
    if (stmt->kind == STMT_STORE)
        text_puts(p->out, "store ");
    else
        text_printf(p->out, "%s %lld ", stmt->kind == STMT_COPY ? "copy" : "fill",
                    (long long)stmt->count);
    print_expr(p, stmt->address);
    print_values(p, stmt, " = ", ", ");
}

static void print_stmt(KernelPrinter *p, const Stmt *stmt)
{
    BodyPrinter *body = &p->body;
    Text *out = body->out;
    const Variable *variables = body->body.function->variables.items;
    print_newline(body->printer);
    switch (stmt->kind) {
    case STMT_LET: print_let(body, stmt); return;
    case STMT_STORE:
    case STMT_COPY:
    case STMT_FILL: print_write(body, stmt); return;
    case STMT_PREFETCH:
        text_puts(out, "prefetch ");
        print_expr(body, stmt->address);
        return;
    case STMT_SET:
        text_printf(out, "set %s", variables[stmt->variable].name);
        print_values(body, stmt, " = ", "");
        return;
    case STMT_CALL:
        text_printf(out, "call %s(", p->kernel->functions.items[stmt->variable].name);
        print_values(body, stmt, "", ", ");
        text_putc(out, ')');
        return;
    case STMT_PRODUCTS:
        text_printf(out, "products %lld", (long long)stmt->count);
        print_values(body, stmt, " ", ", ");
        return;
    case STMT_MATRIX: text_printf(out, "matrix %s", variables[stmt->variable].name); break;
    case STMT_FOR:
        text_printf(out, "for %s", variables[stmt->variable].name);
        print_values(body, stmt, " = ", " to ");
        if (stmt->axis != NO_AXIS)
            body->axis_names[stmt->axis] = variables[stmt->variable].name;
        break;
    case STMT_PARALLEL:
        text_printf(out, "parallel %s of %s <= %lld", variables[stmt->variable].name,
                    variables[stmt->variable + 1].name, (long long)stmt->count);
        break;
    case STMT_PARTS: text_printf(out, "lanes %lld", (long long)stmt->count); break;
    case STMT_BLOCK:
        text_puts(out, stmt->values.count ? "if" : "block");
        print_values(body, stmt, " ", "");
        break;
    }
    print_block(p, &stmt->body);
}

static void print_function(Printer *printer, const Kernel *kernel, const Function *function)
{
    Text *out = printer_text(printer);
    KernelPrinter p = {{.printer = printer, .out = out, .body.function = function}, kernel};
    print_newline(printer);
    text_printf(out, "function %s", function->name);
    print_fields(out, function_fields, function, &(Function){0});
    if (function->sources) {
        printer_indent(printer, 2);
        print_newline(printer);
        printer_indent(printer, -2);
    }
    text_putc(out, '(');
    for (int i = 0, axis_count = 0; i < function->parameter_count; i++) {
        const Variable *parameter = &function->variables.items[i];
        if (parameter->is_axis)
            p.body.axis_names[axis_count++] = parameter->name;
        text_printf(out, "%s%s: %s", i ? ", " : "", parameter->name, elem_name(parameter->type));
        print_fields(out, variable_fields, parameter, &(Variable){.type = parameter->type});
    }
    text_putc(out, ')');
    print_block(&p, &function->body);
}

void print_kernel(Printer *printer, const Op *op)
{
    const Kernel *kernel = kernel_properties(op);
    Text *out = printer_text(printer);
    print_fields(out, kernel_fields, kernel, &(Kernel){0});
    print_typed_operands(printer, op, 0);
    print_attr_dict(printer, op, " attributes ", NULL);
    text_puts(out, " {");
    printer_indent(printer, 1);
    for (int i = 0; i < kernel->functions.count; i++)
        print_function(printer, kernel, &kernel->functions.items[i]);
    printer_indent(printer, -1);
    print_newline(printer);
    text_putc(out, '}');
}
