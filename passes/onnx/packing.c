/* Pack and Unpack. A group of codes is read as the digits of one number, and the bits of those
 * numbers fill the words. The least significant digit and bit come first. */
#include "passes/frontend/conversion.h"
#include "passes/frontend/remainder.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

/* A number that is written with `count` digits. */
typedef struct {
    int64_t radix, count;
} Digits;

typedef struct {
    Digits codes, bits; /* of a group */
    Digits word;
} Packing;

static Packing node_packing(const Node *n, Elem word)
{
    if (word != ELEM_U8 && word != ELEM_U32)
        node_fail(n, "needs uint8 or uint32 for its words");
    Digits codes = {1 << min64(node_size(n, "bits", 0, 0), 9), 1};
    if (codes.radix == 1)
        codes = (Digits){node_size(n, "radix", 0, 2), node_size(n, "group_size", 0, 1)};
    int64_t groups = 1;
    for (int64_t i = 0; i < codes.count && groups < INT64_MAX; i++)
        groups = saturating_mul(groups, codes.radix);
    if (codes.radix > 256 || groups == INT64_MAX)
        node_fail(n, "needs codes of at most 8 bits, in groups of at most 63");
    return (Packing){codes, {2, 64 - __builtin_clzll((uint64_t)groups - 1)}, {2, elem_bits(word)}};
}

static Value *powers_of(const Builder *b, Digits digits)
{
    int64_t powers[64] = {1};
    for (int64_t i = 1; i < digits.count; i++)
        powers[i] = powers[i - 1] * digits.radix;
    return make_ints(b, ELEM_I64, SHAPE(digits.count), powers);
}

/* This and from_digits() work along the last axis. */
static Value *to_digits(const Builder *b, Value *x, Digits digits)
{
    Shape shape = shape_of(x);
    shape.dims[shape.rank - 1] *= digits.count;
    x = make_binary(b, TOSA_INTDIV, make_unsqueeze(b, x, shape.rank), powers_of(b, digits));
    return make_reshape(b, make_remainder(b, x, make_scalar(b, ELEM_I64, (double)digits.radix)),
                        shape);
}

static Value *from_digits(const Builder *b, Value *x, Digits digits)
{
    Shape shape = shape_of(x);
    const int last = shape.rank - 1;
    shape.dims[last] = ceil_div(shape.dims[last], digits.count);
    x = make_extent(b, x, last, shape.dims[last] * digits.count);
    shape_push(b, &shape, digits.count);
    x = make_binary(b, TOSA_MUL, make_reshape(b, x, shape), powers_of(b, digits));
    return make_reduction(b, TOSA_REDUCE_SUM, x, axis_bit(last + 1), false);
}

Value *onnx_pack(const Node *n)
{
    const Builder *b = n->b;
    const int last = n->in[0]->type->rank - 1;
    const int axis = node_axis(n, -1, last + 1);
    const Elem word = node_elem(n, "output_type", ELEM_U8);
    const Packing p = node_packing(n, word);
    Value *x = make_conversion(b, make_moved_axis(b, n->in[0], axis, last), ELEM_I64);
    x = from_digits(b, to_digits(b, from_digits(b, x, p.codes), p.bits), p.word);
    return make_moved_axis(b, make_conversion(b, x, word), last, axis);
}

Value *onnx_unpack(const Node *n)
{
    const Builder *b = n->b;
    const int last = n->in[0]->type->rank - 1;
    const int axis = node_axis(n, -1, last + 1);
    const Packing p = node_packing(n, n->in[0]->type->elem);
    const int64_t count = operand_int(n, 1, "count");
    checked_type(b, ELEM_U8, SHAPE(count));
    const int64_t bits = ceil_div(count, p.codes.count) * p.bits.count;
    require_count(n, "words", n->in[0]->type->dims[axis], ceil_div(bits, p.word.count));
    Value *x = make_conversion(b, make_moved_axis(b, n->in[0], axis, last), ELEM_I64);
    x = from_digits(b, make_extent(b, to_digits(b, x, p.word), last, bits), p.bits);
    x = make_extent(b, to_digits(b, x, p.codes), last, count);
    return make_moved_axis(b, make_conversion(b, x, ELEM_U8), last, axis);
}
