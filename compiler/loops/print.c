/* The custom forms of the loop IR's ops.
 *
 *     %1 = loop.generic matmul<sources = "tosa.matmul">
 *         ins(in0 = %arg0 : tensor<1x4x8xf32>, in1 = %0 : tensor<1x8x2xf32>)
 *         outs(out0 : tensor<1x4x2xf32>) {
 *       parallel m in 4
 *       parallel n in 2
 *       reduction k in 8
 *       init acc0 = 0.000000e+00 : f32
 *       step acc0 = mac(acc0, in0[0, m, k], in1[0, k, n])
 *       store out0[0, m, n] = acc0
 *     } */
#include <string.h>

#include "loops/print_expr.h"

/* Deeper expressions get names, as do those that are used twice. */
enum { MAX_INLINE_HEIGHT = 3 };

typedef struct {
    BodyPrinter body;
    int name_count;
} GenericPrinter;

/* Prints a `let` for each node below that needs one, and gives the height of what is left. */
static int print_lets(GenericPrinter *p, const Expr *expr, bool stays_inline)
{
    if (!expr || !expr->arg_count || expr->use_count < 0)
        return 0;
    int height = 0;
    for (int i = 0; i < expr->arg_count; i++) {
        const int below = print_lets(
            p, expr->args[i], expr->kind == EXPR_WITHIN && expr->args[i]->kind == EXPR_WITHIN);
        height = below > height ? below : height;
    }
    if (expr->use_count == 1 && (stays_inline || height + 1 < MAX_INLINE_HEIGHT))
        return height + 1;
    print_newline(p->body.printer);
    print_numbered(p->body.out, "let t", p->name_count);
    text_puts(p->body.out, " = ");
    print_expr(&p->body, expr);
    ((Expr *)expr)->use_count = -1 - p->name_count++;
    return 0;
}

static void print_accumulator(GenericPrinter *p, const char *prefix, int number, const Expr *value)
{
    const Accumulator *accumulator = &p->body.body.generic->accumulators.items[number];
    print_lets(p, value, true);
    print_newline(p->body.printer);
    print_numbered(p->body.out, prefix, number);
    if (value == accumulator->shortcut)
        print_fields(p->body.out, shortcut_fields, accumulator, &(Accumulator){0});
    text_puts(p->body.out, " = ");
    print_expr(&p->body, value);
}

static void print_store(GenericPrinter *p, const Store *store)
{
    print_lets(p, store->scatter, true);
    print_lets(p, store->value, true);
    print_newline(p->body.printer);
    print_numbered(p->body.out, "store out", store->result);
    print_offset(&p->body, p->body.body.generic->results.items[store->result].type, store->offset,
                 store->scatter);
    print_fields(p->body.out, store_fields, store, &(Store){0});
    text_puts(p->body.out, " = ");
    print_expr(&p->body, store->value);
}

/* Axes of one name, such as the parts of a split, are told apart as oc, oc.1, oc.2. */
static void print_axis(BodyPrinter *p, int position)
{
    const Generic *g = p->body.generic;
    const Axis *axis = &g->axes.items[position];
    const Axis implied = implied_axis(g, axis, position);
    int namesakes = 0;
    for (int a = 0; a < position; a++)
        namesakes += strcmp(g->axes.items[a].name, axis->name) == 0;
    p->axis_names[position] =
        namesakes ? format_string(p->out->ctx, "%s.%d", axis->name, namesakes) : axis->name;
    print_newline(p->printer);
    text_puts(p->out, axis->is_reduction ? "reduction " : "parallel ");
    text_puts(p->out, p->axis_names[position]);
    text_puts(p->out, " in ");
    print_integer(p->out, axis->extent);
    print_fields(p->out, axis_fields, axis, &implied);
}

static void print_ins_and_outs(Printer *printer, const Generic *g)
{
    Text *out = printer_text(printer);
    print_newline(printer);
    text_puts(out, "ins(");
    for (int i = 0; i < g->inputs.count; i++) {
        print_numbered(out, i ? ", in" : "in", i);
        text_puts(out, " = ");
        print_value(printer, g->inputs.items[i]);
        text_puts(out, " : ");
        print_type(out, g->inputs.items[i]->type);
    }
    text_putc(out, ')');
    print_newline(printer);
    text_puts(out, "outs(");
    for (int i = 0; i < g->results.count; i++) {
        print_numbered(out, i ? ", out" : "out", i);
        if (g->results.items[i].destination != NO_DESTINATION)
            print_numbered(out, " = in", g->results.items[i].destination);
        text_puts(out, " : ");
        print_type(out, g->results.items[i].type);
    }
    text_putc(out, ')');
}

static void print_generic(Printer *printer, const Op *op)
{
    Text *out = printer_text(printer);
    Value *inputs[MAX_INPUTS];
    Generic g = *generic_properties(op);
    g.inputs.items = inputs;
    for (g.inputs.count = 0; g.inputs.count < op->operand_count; g.inputs.count++)
        inputs[g.inputs.count] = op_operand(op, g.inputs.count);
    GenericPrinter p = {.body = {.printer = printer, .out = out, .body.generic = &g}};
    generic_size(&g); /* counts the uses of each node */

    text_putc(out, ' ');
    text_puts(out, g.name);
    print_fields(out, generic_fields, &g, &(Generic){0});
    print_attr_dict(printer, op, " ", NULL);
    printer_indent(printer, 2);
    print_ins_and_outs(printer, &g);
    text_puts(out, " {");
    printer_indent(printer, -1);
    for (int a = 0; a < g.axes.count; a++)
        print_axis(&p.body, a);
    for (int i = 0; i < g.accumulators.count; i++)
        print_accumulator(&p, "init acc", i, g.accumulators.items[i].init);
    for (int i = 0; i < g.accumulators.count; i++)
        print_accumulator(&p, "step acc", i, g.accumulators.items[i].step);
    for (int i = 0; generic_has_shortcuts(&g) && i < g.accumulators.count; i++)
        print_accumulator(&p, "shortcut acc", i, g.accumulators.items[i].shortcut);
    for (int i = 0; i < g.stores.count; i++)
        print_store(&p, &g.stores.items[i]);
    printer_indent(printer, -1);
    print_newline(printer);
    text_putc(out, '}');
}

void loop_print(Printer *printer, const Op *op)
{
    if (loop_code(op) == LOOP_GENERIC) {
        print_generic(printer, op);
    } else if (loop_code(op) == LOOP_GROUP) {
        if (op->result_count)
            print_results_arrow(printer, op);
        text_putc(printer_text(printer), ' ');
        print_region(printer, &op->regions[0], false);
    } else if (loop_code(op) == LOOP_YIELD) {
        print_typed_operands(printer, op, 0);
    } else if (loop_code(op) == LOOP_KERNEL) {
        print_kernel(printer, op);
    } else {
        text_puts(printer_text(printer), op->operand_count ? " " : "");
        print_operands(printer, op, 0);
        print_attr_dict(printer, op, " ", NULL);
        print_signature(printer, op);
    }
}
