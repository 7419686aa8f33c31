/* Finds an operator's row, and checks the node against it. */
#include <ctype.h>
#include <string.h>

#include "ir/builtin.h"
#include "passes/frontend/conversion.h"
#include "passes/frontend/driver.h"
#include "passes/onnx/operators.h"
#include "support/text.h"

const OnnxOperator *find_row(Translation *t, const Op *op)
{
    if (!t->operators.entries)
        for (const OnnxOperator *const *list = onnx_operator_lists; *list; list++)
            for (const OnnxOperator *row = *list; row->name; row++)
                map_put(t->ctx, &t->operators, intern(t->ctx, row->name), row);
    return map_get(&t->operators, intern(t->ctx, onnx_operator_name(op)));
}

typedef struct {
    Translation *translation;
    Map reported;
} Search;

static bool is_missing(Translation *t, const Op *op)
{
    return onnx_is(op, ONNX_OPERATOR) && !find_row(t, op);
}

static void report_if_missing(Op *op, void *user)
{
    Search *search = user;
    Context *ctx = search->translation->ctx;
    if (!is_missing(search->translation, op) || map_get(&search->reported, op->def->name))
        return;
    map_put(ctx, &search->reported, op->def->name, op);
    diag_error(ctx, op->loc, "tosa2c lacks the operator %s", onnx_operator_name(op));
}

void refuse_missing_rows(Translation *t)
{
    op_walk(t->module, report_if_missing, &(Search){.translation = t});
    diag_note(
        t->ctx, NO_LOC,
        "replace these layers, or cut the graph before them with --stop-at and do the rest in "
        "your own code");
    context_escape(t->ctx);
}

static void require_rows_below(Translation *t, const Op *parent)
{
    for (int r = 0; r < parent->region_count; r++)
        FOR_EACH_OP (op, &parent->regions[r]) {
            if (is_missing(t, op))
                refuse_missing_rows(t);
            if (!is_operator(op, "If"))
                require_rows_below(t, op);
        }
}

void require_rows(Translation *t)
{
    require_rows_below(t, t->module);
}

static void check_attributes(const Node *n, const OnnxOperator *row)
{
    for (int i = 0; i < n->op->attrs.count; i++) {
        const char *name = n->op->attrs.items[i].name;
        if (!has_word(row->attributes, name) && strcmp(name, RESULT_NAMES_ATTR) != 0 &&
            node_attr(n, name))
            node_fail(n, "has the attribute %s, which tosa2c does not know%s",
                      quoted_name(n->ctx, name),
                      n->frame->opset < 7 ? "; convert the model to opset 7 or later" : "");
    }
}

static const char *described(const Value *value)
{
    if (value->type->kind == TYPE_TENSOR)
        return data_types[data_type_of(value->type)].name;
    return is_sequence(value) ? "a sequence" : "an empty optional";
}

/* What the operand should be instead, or NULL. */
static const char *misfit(char letter, const Value *value, const Value *first)
{
    const Elem elem = value->type->elem;
    switch (letter) {
    case 'V': return NULL;
    case 'S': return is_sequence(value) ? NULL : "a sequence";
    case 'I': return elem == ELEM_I32 || elem == ELEM_I64 ? NULL : "int32 or int64";
    case 'B': return elem == ELEM_I1 ? NULL : "bool";
    case 'A': return elem ? NULL : "a tensor of numbers";
    case 'U': return NULL;
    default:
        return data_type_of(value->type) == data_type_of(first->type) ? NULL : described(first);
    }
}

/* Gives the first T or W, or NULL. */
static const Value *check_operands(const Node *n, const OnnxOperator *row)
{
    const Value *first = NULL;
    for (int i = 0; i < n->op->operand_count || i < (int)strcspn(row->signature, "*>"); i++) {
        const char written = signature_letter(row->signature, i);
        const char letter = (char)toupper(written);
        const Value *value = n->in[i];
        if (!value && isupper(written))
            node_fail(n, "cannot do without its input #%d", i);
        if (!value)
            continue;
        if (!letter)
            node_fail(n, "has %d inputs, which is too many", n->op->operand_count);
        if (strchr("TWU", letter) && !(row->types & TYPE_BIT(data_type_of(value->type))))
            diag_fatal(n->ctx, n->op->loc, "tosa2c lacks the operator %s on %s", row->name,
                       described(value));
        if (!first && strchr("TW", letter))
            first = value;
        if (misfit(letter, value, first))
            node_fail(n, "needs %s for its input #%d, not %s", misfit(letter, value, first), i,
                      described(value));
    }
    return first;
}

void apply_onnx_row(const Node *n, const OnnxOperator *row)
{
    const char *results = strchr(row->signature, '>') + 1;
    if (n->frame->opset < 1 && !strchr(row->name, '.'))
        node_fail(n, "is of the default domain, for which the model names no opset");
    check_attributes(n, row);
    const Value *first = check_operands(n, row);
    for (int i = 0; i < n->op->operand_count; i++)
        if (n->in[i] && toupper(signature_letter(row->signature, i)) == 'W')
            n->in[i] = make_widened(n->b, n->in[i]);
    n->results[0] = row->rule(n);
    for (int i = 0; i < n->op->result_count; i++) {
        if (!node_gives(n, i))
            continue;
        if (!n->results[i])
            node_fail(n, "has no output #%d that tosa2c can compute", i);
        if (first && toupper(signature_letter(results, i)) == 'W')
            n->results[i] = make_conversion(n->b, n->results[i], first->type->elem);
    }
}
