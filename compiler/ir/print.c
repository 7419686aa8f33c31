/* Ops as text: the names of values, the generic form, and the parts that custom forms share. */
#include "ir/print.h"

#include <string.h>

#include "ir/builtin.h"

struct Printer {
    Text *out;
    PrintOptions options;
    int indent;
};

typedef struct {
    int argument, result;
} NextNames;

/* Numbers the values as MLIR does: those of a region follow all those of the block around it,
 * and sibling regions use the same numbers. Returns the families of the ops that it met. */
static unsigned name_regions(const Op *op, NextNames outer)
{
    unsigned families = op->def->family;
    for (int r = 0; r < op->region_count; r++) {
        const Block *block = &op->regions[r];
        NextNames next = op_has_trait(op, TRAIT_ISOLATED) ? (NextNames){0} : outer;
        for (int i = 0; i < block->arguments.count; i++)
            block->arguments.items[i]->number = next.argument++;
        FOR_EACH_OP (inner, block)
            if (inner->result_count)
                op_result(inner)->number = next.result++;
        FOR_EACH_OP (inner, block)
            families |= name_regions(inner, next);
    }
    return families;
}

Text *printer_text(Printer *printer)
{
    return printer->out;
}

void print_value(Printer *printer, const Value *value)
{
    text_puts(printer->out, value->op ? "%" : "%arg");
    print_integer(printer->out, value->op ? op_result(value->op)->number : value->number);
    if (value->op && value->op->result_count > 1) {
        text_putc(printer->out, '#');
        print_integer(printer->out, value->index);
    }
}

void print_newline(Printer *printer)
{
    const size_t width = 2 * (size_t)printer->indent;
    text_putc(printer->out, '\n');
    memset(text_extend(printer->out, width), ' ', width);
}

void printer_indent(Printer *printer, int levels)
{
    printer->indent += levels;
}

void printer_attr(Printer *printer, const Attr *attr)
{
    print_attr_eliding(printer->out, attr,
                       printer->options.elide ? printer->options.elide_above : INT64_MAX);
}

void print_operands(Printer *printer, const Op *op, int first)
{
    for (int i = first; i < op->operand_count; i++) {
        text_puts(printer->out, i > first ? ", " : "");
        print_value(printer, op_operand(op, i));
    }
}

void print_operand_types(Printer *printer, const Op *op, int first)
{
    for (int i = first; i < op->operand_count; i++) {
        text_puts(printer->out, i > first ? ", " : "");
        print_type(printer->out, op_operand_type(op, i));
    }
}

void print_typed_operands(Printer *printer, const Op *op, int first)
{
    if (first >= op->operand_count)
        return;
    text_putc(printer->out, ' ');
    print_operands(printer, op, first);
    text_puts(printer->out, " : ");
    print_operand_types(printer, op, first);
}

void print_results_arrow(Printer *printer, const Op *op)
{
    text_puts(printer->out, " -> ");
    print_result_types(printer->out, op->result_count,
                       op->result_count == 1 ? &op->results[0].type
                                             : op_result_types(printer->out->ctx, op));
}

void print_signature(Printer *printer, const Op *op)
{
    text_puts(printer->out, " : (");
    print_operand_types(printer, op, 0);
    text_putc(printer->out, ')');
    print_results_arrow(printer, op);
}

void print_initializers(Printer *printer, const Op *op, int first)
{
    for (int i = first; i < op->operand_count; i++) {
        text_puts(printer->out, i > first ? ", " : " (");
        print_value(printer, op->regions[0].arguments.items[i - first]);
        text_puts(printer->out, " = ");
        print_value(printer, op_operand(op, i));
    }
    text_puts(printer->out, first < op->operand_count ? ")" : "");
}

/* A custom form has one dictionary. The generic form has one for the op's own attributes, and one
 * for the others. */
typedef enum { DICT_OF_ALL, DICT_OF_INHERENT, DICT_OF_DISCARDABLE } DictKind;

/* An attribute that is not the op's own carries its dialect's prefix. */
static bool is_inherent(const Op *op, const char *name)
{
    return op->def->family != FAMILY_FOREIGN && !strchr(name, '.');
}

/* Returns whether it printed any attribute. */
static bool print_op_dict(Printer *printer, const Op *op, DictKind kind, const char *prefix,
                          const char *const *omitted)
{
    bool any = false;
    for (int i = 0; i < op->attrs.count; i++) {
        const NamedAttr *attr = &op->attrs.items[i];
        const bool inherent = is_inherent(op, attr->name);
        if (is_listed(omitted, attr->name) ||
            kind == (inherent ? DICT_OF_DISCARDABLE : DICT_OF_INHERENT))
            continue;
        text_puts(printer->out, any ? "," : prefix);
        text_putc(printer->out, any ? ' ' : '{');
        any = true;
        print_identifier(printer->out, attr->name, strlen(attr->name));
        if (attr->value->kind == ATTR_UNIT)
            continue;
        text_puts(printer->out, " = ");
        if (attr->value->kind == ATTR_ENUM && kind == DICT_OF_ALL && inherent)
            text_puts(printer->out, attr->value->string);
        else
            printer_attr(printer, attr->value);
    }
    text_puts(printer->out, any ? "}" : "");
    return any;
}

void print_attr_dict(Printer *printer, const Op *op, const char *prefix, const char *const *omitted)
{
    print_op_dict(printer, op, DICT_OF_ALL, prefix, omitted);
}

static void print_location(Printer *printer, Loc loc)
{
    Text *out = printer->out;
    text_puts(out, " loc(");
    if (loc.origin && loc.origin->text) {
        text_puts(out, loc.origin->text);
    } else if (loc.source) {
        const int line = loc_line(out->ctx, loc);
        const size_t column = line ? loc.offset - loc.source->line_offsets.items[line - 1] + 1 : 0;
        print_quoted(out, loc.source->name, strlen(loc.source->name));
        text_printf(out, ":%d:%zu", line, column);
    } else {
        text_puts(out, "unknown");
    }
    text_putc(out, ')');
}

static void print_generic(Printer *printer, const Op *op)
{
    Text *out = printer->out;
    print_quoted(out, op->def->name, strlen(op->def->name));
    text_putc(out, '(');
    print_operands(printer, op, 0);
    text_putc(out, ')');
    if (print_op_dict(printer, op, DICT_OF_INHERENT, " <", NULL))
        text_putc(out, '>');
    for (int r = 0; r < op->region_count; r++) {
        text_puts(out, r ? ", " : " (");
        print_region(printer, &op->regions[r], true);
    }
    text_puts(out, op->region_count ? ")" : "");
    print_op_dict(printer, op, DICT_OF_DISCARDABLE, " ", NULL);
    print_signature(printer, op);
}

/* MLIR leaves out the dialect that is the default where the op stands. */
static const char *short_name(const Op *op)
{
    const BuiltinCode code = builtin_code(op);
    const bool is_func_op = code == BUILTIN_RETURN || code == BUILTIN_CALL;
    if (code == BUILTIN_MODULE || (is_func_op && builtin_code(op_parent(op)) == BUILTIN_FUNC))
        return strchr(op->def->name, '.') + 1;
    return op->def->name;
}

static void print_statement(Printer *printer, const Op *op)
{
    Text *out = printer->out;
    if (op->result_count) {
        text_putc(out, '%');
        print_integer(out, op_result(op)->number);
        if (op->result_count > 1)
            text_printf(out, ":%d", op->result_count);
        text_puts(out, " = ");
    }
    if (op->def->print && (op->properties || !printer->options.generic_form)) {
        text_puts(out, short_name(op));
        op->def->print(printer, op);
    } else {
        print_generic(printer, op);
    }
    if (printer->options.locations)
        print_location(printer, op->loc);
}

static void print_block_label(Printer *printer, const Block *block)
{
    print_newline(printer);
    text_puts(printer->out, "^bb0");
    for (int i = 0; i < block->arguments.count; i++) {
        text_puts(printer->out, i ? ", " : "(");
        print_value(printer, block->arguments.items[i]);
        text_puts(printer->out, ": ");
        print_type(printer->out, block->arguments.items[i]->type);
    }
    text_puts(printer->out, block->arguments.count ? "):" : ":");
}

void print_region(Printer *printer, const Block *region, bool with_arguments)
{
    /* Without a label, MLIR would read an empty module as having no block. */
    const bool is_empty_module = !region->first && builtin_code(region->parent) == BUILTIN_MODULE;
    text_putc(printer->out, '{');
    if (with_arguments && (region->arguments.count || is_empty_module))
        print_block_label(printer, region);
    printer->indent++;
    FOR_EACH_OP (op, region) {
        print_newline(printer);
        print_statement(printer, op);
    }
    printer->indent--;
    print_newline(printer);
    text_putc(printer->out, '}');
}

void print_op(Text *out, const Op *op, const PrintOptions *options)
{
    Printer printer = {.out = out, .options = options ? *options : (PrintOptions){0}};
    if (op->result_count)
        op_result(op)->number = 0;
    const unsigned families = name_regions(op, (NextNames){.result = op->result_count > 0});
    if (families & (FAMILY_GENERIC | FAMILY_BUFFER))
        text_printf(out, LOOP_IR_ALIAS " = %d\n", LOOP_IR_VERSION);
    print_statement(&printer, op);
    text_putc(out, '\n');
}
