/* Einsum, as products of matrices from left to right. */
#include <ctype.h>
#include <string.h>

#include "passes/onnx/rules.h"
#include "support/text.h"

/* A label is a letter's character code. An axis of the ellipsis has a lower label: its number,
 * counted from the ellipsis's end. */
enum { LABEL_COUNT = 128 };

typedef struct {
    Value *value;
    Shape labels;
} Term;

typedef struct {
    const Node *n;
    int64_t extents[LABEL_COUNT];
    int uses[LABEL_COUNT]; /* by the output and the terms that are still to come */
} Equation;

static _Noreturn void refuse(const Node *n)
{
    node_fail(n, "has the equation %s, which does not fit its inputs",
              quoted_name(n->ctx, node_string(n, "equation", "")));
}

static int place_of(Shape labels, int64_t label)
{
    for (int d = 0; d < labels.rank; d++)
        if (labels.dims[d] == label)
            return d;
    return -1;
}

static int letter_count(const char *text, size_t length)
{
    int count = 0;
    for (size_t i = 0; i < length; i++)
        count += isalpha((unsigned char)text[i]) != 0;
    return count;
}

static Shape parse_labels(const Node *n, const char *text, size_t length, int ellipsis_rank)
{
    Shape labels = {0};
    for (size_t i = 0; i < length; i++) {
        if (isalpha((unsigned char)text[i])) {
            shape_push(n->b, &labels, text[i]);
        } else if (has_prefix(text + i, "...")) {
            for (i += 2; ellipsis_rank > 0;)
                shape_push(n->b, &labels, --ellipsis_rank);
        } else if (text[i] != ' ') {
            refuse(n);
        }
    }
    return labels;
}

/* Gives the text after the inputs. */
static const char *parse_inputs(Equation *e, const char *text, Term *terms)
{
    const Node *n = e->n;
    for (int i = 0; i < n->op->operand_count; i++) {
        const Type *type = n->in[i]->type;
        if (i && *text++ != ',')
            refuse(n);
        const size_t length = strcspn(text, ",-");
        terms[i] = (Term){n->in[i],
                          parse_labels(n, text, length, type->rank - letter_count(text, length))};
        if (terms[i].labels.rank != type->rank)
            refuse(n);
        for (int d = 0; d < type->rank; d++) {
            const int64_t label = terms[i].labels.dims[d];
            int64_t *extent = &e->extents[label];
            if (!e->uses[label]++ || *extent == 1)
                *extent = type->dims[d];
            if (type->dims[d] != 1 && type->dims[d] != *extent)
                refuse(n);
        }
        text += length;
    }
    return text;
}

/* Without an arrow, the output is the ellipsis and then, in alphabetical order, the letters that
 * occur once. */
static Shape parse_output(const Equation *e, const char *text)
{
    int ellipsis_rank = 0;
    while (ellipsis_rank < MAX_RANK && e->uses[ellipsis_rank])
        ellipsis_rank++;
    if (*text && !has_prefix(text, "->"))
        refuse(e->n);
    const char *written = *text ? text + 2 : "...";
    Shape labels = parse_labels(e->n, written, strlen(written), ellipsis_rank);
    for (int label = 'A'; label <= 'z' && !*text; label++)
        if (e->uses[label] == 1)
            shape_push(e->n->b, &labels, label);
    for (int d = 0; d < labels.rank; d++)
        if (!e->uses[labels.dims[d]] || place_of(labels, labels.dims[d]) != d)
            refuse(e->n);
    return labels;
}

static Shape without(Shape labels, int place)
{
    labels.rank--;
    memmove(labels.dims + place, labels.dims + place + 1,
            (size_t)(labels.rank - place) * sizeof *labels.dims);
    return labels;
}

/* Of two axes with one label, only the first stays. */
static Term diagonal(const Equation *e, Term t, int first, int second)
{
    const Builder *b = e->n->b;
    Value *x = make_moved_axis(b, t.value, second, first + 1);
    Shape shape = without(shape_of(x), first + 1);
    const int64_t extent = shape.dims[first];
    if (x->type->dims[first + 1] != extent)
        refuse(e->n);
    shape.dims[first] *= extent;
    return (Term){make_strided_slice(b, make_reshape(b, x, shape), first, 0, extent + 1, extent),
                  without(t.labels, second)};
}

/* Removes the term from the counts in `uses`. It also drops the axes that only broadcast, and takes
 * the diagonal of those with one label. */
static Term take_term(Equation *e, Term t)
{
    for (int d = t.labels.rank - 1; d >= 0; d--) {
        const int64_t label = t.labels.dims[d];
        e->uses[label]--;
        if (t.value->type->dims[d] != e->extents[label])
            t = (Term){make_squeeze(e->n->b, t.value, d), without(t.labels, d)};
        else if (place_of(t.labels, label) != d)
            t = diagonal(e, t, place_of(t.labels, label), d);
    }
    return t;
}

/* Sums over the labels that neither `other` nor anything later has. */
static Term summed(const Equation *e, Term t, Shape other)
{
    Axes axes = 0;
    for (int d = t.labels.rank - 1; d >= 0; d--)
        if (!e->uses[t.labels.dims[d]] && place_of(other, t.labels.dims[d]) < 0) {
            axes |= axis_bit(d);
            t.labels = without(t.labels, d);
        }
    return (Term){make_reduction(e->n->b, TOSA_REDUCE_SUM, t.value, axes, false), t.labels};
}

/* Transposes and reshapes the term, so that each group of labels becomes one axis. */
static Value *arranged(const Equation *e, Term t, int count, const Shape *groups)
{
    const Builder *b = e->n->b;
    Shape order = {0};
    Shape shape = {.rank = count};
    for (int g = 0; g < count; g++) {
        shape.dims[g] = 1;
        for (int d = 0; d < groups[g].rank; d++) {
            shape_push(b, &order, place_of(t.labels, groups[g].dims[d]));
            shape.dims[g] *= e->extents[groups[g].dims[d]];
        }
    }
    return make_reshape(b, make_transpose(b, t.value, order), shape);
}

static Term shaped(const Equation *e, Value *x, Shape labels)
{
    Shape shape = labels;
    for (int d = 0; d < labels.rank; d++)
        shape.dims[d] = e->extents[labels.dims[d]];
    return (Term){make_reshape(e->n->b, x, shape), labels};
}

static Term product(const Equation *e, Term left, Term right)
{
    const Builder *b = e->n->b;
    Shape batch = {0};
    Shape rows = {0};
    Shape inner = {0};
    Shape columns = {0};
    for (int d = 0; d < left.labels.rank; d++) {
        const int64_t label = left.labels.dims[d];
        shape_push(b,
                   place_of(right.labels, label) < 0 ? &rows
                   : e->uses[label]                  ? &batch
                                                     : &inner,
                   label);
    }
    for (int d = 0; d < right.labels.rank; d++)
        if (place_of(left.labels, right.labels.dims[d]) < 0)
            shape_push(b, &columns, right.labels.dims[d]);
    Value *x = arranged(e, left, 3, (Shape[]){batch, rows, inner});
    Value *y = arranged(e, right, 3, (Shape[]){batch, inner, columns});
    x = inner.rank ? make_matmul(b, (Contraction){x, .weights = y})
                   : make_binary(b, TOSA_MUL, x, y);
    shape_append(b, &batch, rows.rank, rows.dims);
    shape_append(b, &batch, columns.rank, columns.dims);
    return shaped(e, x, batch);
}

Value *onnx_einsum(const Node *n)
{
    Equation e = {.n = n};
    Term *terms = NEW_ARRAY(n->ctx, Term, n->op->operand_count);
    const Shape output = parse_output(&e, parse_inputs(&e, node_string(n, "equation", "?"), terms));
    for (int d = 0; d < output.rank; d++)
        e.uses[output.dims[d]]++;
    Term result = take_term(&e, terms[0]);
    for (int i = 1; i < n->op->operand_count; i++) {
        const Term next = summed(&e, take_term(&e, terms[i]), result.labels);
        result = product(&e, summed(&e, result, next.labels), next);
    }
    result = summed(&e, result, (Shape){0});
    return shaped(&e, arranged(&e, result, 1, &output), output).value;
}
