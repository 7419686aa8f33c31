/* Finds an operator's row, and checks the operator against it. */
#include <string.h>

#include "ir/builtin.h"
#include "ir/print.h"
#include "passes/frontend/driver.h"
#include "passes/tflite/operators.h"

const char *const type_set_names[] = {"float32", "float16", "int4",  "int8", "uint8",     "int16",
                                      "int32",   "uint32",  "int64", "bool", "complex64", NULL};

static TypeSet type_bit(const Type *type)
{
    static const Elem elems[] = {ELEM_F32, ELEM_F16, ELEM_I4,  ELEM_I8,  ELEM_U8,
                                 ELEM_I16, ELEM_I32, ELEM_U32, ELEM_I64, ELEM_I1};
    for (int i = 0; i < COUNT_OF(elems); i++)
        if (type->elem == elems[i])
            return (TypeSet)(1 << i);
    return has_element(type, TFL_COMPLEX) ? TAKES_COMPLEX : TAKES_OTHER;
}

static const char *type_name(const Type *type)
{
    const char *name = type_set_names[__builtin_ctz(type_bit(type))];
    return name ? name : type->text ? type->text : elem_name(type->elem);
}

const Operator *find_operator(Conversion *conversion, const Op *op)
{
    Context *ctx = conversion->ctx;
    if (!conversion->operators.entries)
        for (const Operator *row = tfl_operators; row->name; row++)
            map_put(ctx, &conversion->operators, intern(ctx, row->name), row);
    const bool is_custom = tfl_is(op, TFL_CUSTOM);
    const Operator *row = map_get(&conversion->operators, intern(ctx, tfl_operator_name(ctx, op)));
    if (row && row->is_custom == is_custom)
        return row;
    return is_custom ? map_get(&conversion->operators, intern(ctx, "CUSTOM")) : NULL;
}

/* An operand or a result, with its letter. */
typedef struct {
    const char *kind;
    int index;
    char letter;
    const Type *type;
} Port;

static int port_count(const Op *op)
{
    return op->operand_count + op->result_count;
}

static Port port_at(const Op *op, const Operator *row, int place)
{
    if (place < op->operand_count)
        return (Port){"operand", place, signature_letter(row->signature, place),
                      op_operand_type(op, place)};
    const int index = place - op->operand_count;
    return (Port){"result", index, signature_letter(strchr(row->signature, '>') + 1, index),
                  op->results[index].type};
}

static void check_count(Context *ctx, const Op *op, const char *kind, const char *letters,
                        int count)
{
    const int most = (int)strcspn(letters, "*>");
    int least = most;
    while (least && letters[least - 1] == '?')
        least--;
    if (count < least || (count > most && letters[most] != '*'))
        op_fatal(ctx, op, "has %d %ss, but takes %s %d", count, kind,
                 count < least ? "at least" : "at most", count < least ? least : most);
}

static bool fits_letter(Port port, const Type *first)
{
    if (port.type->kind != TYPE_TENSOR)
        return port.letter == '?';
    switch (port.letter) {
    case 'T': return port.type->elem == first->elem && port.type->text == first->text;
    case 'i': return port.type->elem == ELEM_I32 || port.type->elem == ELEM_I64;
    case 'b': return port.type->elem == ELEM_I1;
    default: return true;
    }
}

const Type *check_signature(Context *ctx, const Op *op, const Operator *row)
{
    check_count(ctx, op, "operand", row->signature, op->operand_count);
    check_count(ctx, op, "result", strchr(row->signature, '>') + 1, op->result_count);
    const Type *first = NULL;
    for (int place = 0; place < port_count(op); place++) {
        const Port port = port_at(op, row, place);
        if (!first && port.letter == 'T')
            first = port.type;
        if (fits_letter(port, first))
            continue;
        if (port.type->kind != TYPE_TENSOR)
            op_fatal(ctx, op, "cannot do without its %s #%d", port.kind, port.index);
        op_fatal(ctx, op, "needs %s for its %s #%d, not %s",
                 port.letter == 'T'   ? type_name(first)
                 : port.letter == 'i' ? "int32 or int64"
                                      : "bool",
                 port.kind, port.index, type_name(port.type));
    }
    return first;
}

/* What tosa2c lacks for this op, such as "CONV_2D on int32"; or NULL. */
static const char *missing_operator(Conversion *conversion, const Op *op)
{
    Context *ctx = conversion->ctx;
    const Operator *row = find_operator(conversion, op);
    if (!row)
        return tfl_operator_name(ctx, op);
    for (int place = 0; place < port_count(op); place++) {
        const Port port = port_at(op, row, place);
        if ((port.letter == 'T' || port.letter == 'U') && port.type->kind == TYPE_TENSOR &&
            !(row->types & type_bit(port.type)))
            return format_string(ctx, "%s on %s", row->name, type_name(port.type));
    }
    return NULL;
}

typedef struct {
    Conversion *conversion;
    Map reported;
} Search;

/* These custom operators cannot be the user's C, and show that the file must be made again. */
static void refuse_other_conversions(Context *ctx, const Op *op)
{
    static const char tensor_list[] = "FlexTensorList";
    const char *code = op_string(op, "custom_code");
    if (code && strcmp(code, "ethos-u") == 0)
        diag_fatal(ctx, op->loc,
                   "the model was compiled for an Ethos-U NPU, and its operator 'ethos-u' holds "
                   "that NPU's commands; use the .tflite file from before Vela");
    if (code && strncmp(code, tensor_list, strlen(tensor_list)) == 0)
        diag_fatal(
            ctx, op->loc,
            "the operator %s needs TensorFlow itself; give the Keras model a fixed batch, as "
            "in Input(shape, batch_size=1), and convert it without SELECT_TF_OPS and "
            "_experimental_lower_tensor_list_ops",
            quoted_name(ctx, code));
}

static void report_if_missing(Op *op, void *user)
{
    Search *search = user;
    Context *ctx = search->conversion->ctx;
    if (op->def->family != FAMILY_TFLITE || tfl_is(op, TFL_CONST) || tfl_is(op, TFL_NO_VALUE))
        return;
    if (tfl_is(op, TFL_CUSTOM))
        refuse_other_conversions(ctx, op);
    const char *missing = missing_operator(search->conversion, op);
    if (!missing || map_get(&search->reported, intern(ctx, missing)))
        return;
    map_put(ctx, &search->reported, intern(ctx, missing), op);
    diag_error(ctx, op->loc, "tosa2c lacks the operator %s", missing);
}

void refuse_missing_operators(Conversion *conversion, Op *root)
{
    Search search = {.conversion = conversion};
    op_walk(root, report_if_missing, &search);
    if (!search.reported.entries)
        return;
    diag_note(conversion->ctx, NO_LOC,
              "replace these layers, or cut the model before them with --stop-at and do the rest "
              "in your own code");
    context_escape(conversion->ctx);
}
