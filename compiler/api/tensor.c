#include "api/tensor.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "execute/npy.h"
#include "ir/print.h"
#include "passes/entry/entry.h"
#include "support/file.h"
#include "support/input.h"
#include "support/integer.h"
#include "support/output.h"

typedef struct {
    tosa2c_tensor visible; /* first, so that its address is the Tensor's */
    NpyArray array;
    Loc loc; /* of its file, if it has one */
} Tensor;

static const tosa2c_tensor *public_tensor(Context *ctx, NpyArray array, Loc loc)
{
    const Type *type = array.dense->type;
    Tensor *tensor = NEW(ctx, Tensor);
    tensor->visible = (tosa2c_tensor){elem_name(type->elem),
                                      type->rank,
                                      type->dims,
                                      array.dense->data,
                                      (size_t)type_count(type),
                                      (size_t)type_bytes(type)};
    tensor->array = array;
    tensor->loc = loc;
    return &tensor->visible;
}

static const tosa2c_tensor *tensor_in_memory(Context *ctx, const Attr *dense)
{
    return public_tensor(ctx, (NpyArray){dense, elem_name(dense->type->elem), false}, NO_LOC);
}

static const tosa2c_tensor *create(Context *ctx, const char *element_type, int rank,
                                   const int64_t *shape, const void *data)
{
    const Elem elem = elem_from_name(element_type, strlen(element_type));
    if (elem == ELEM_NONE)
        diag_fatal(ctx, NO_LOC, "unknown element type '%s'", element_type);
    if (rank < 0 || rank > MAX_RANK)
        diag_fatal(ctx, NO_LOC, "a tensor's rank is 0 to %d, not %d", MAX_RANK, rank);
    for (int i = 0; i < rank; i++)
        if (shape[i] < 0)
            diag_fatal(ctx, NO_LOC, "extent %d of the tensor is negative", i);
    const Type *type = type_tensor(ctx, elem, rank, shape);
    return tensor_in_memory(
        ctx, attr_dense(ctx, type, arena_copy(ctx, data, (size_t)type_bytes(type), 1)));
}

tosa2c_status tosa2c_tensor_create(tosa2c_context *context, const char *element_type, int rank,
                                   const int64_t *shape, const void *data,
                                   const tosa2c_tensor **tensor)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        *tensor = create(context->ctx, element_type, rank, shape, data);
    return api_leave(&call);
}

static const tosa2c_tensor *load(Context *ctx, const char *path)
{
    Source *source = source_read(ctx, path);
    const NpyArray array = npy_read(ctx, source);
    heap_free(ctx, source->storage);
    *source = (Source){.name = source->name, .bytes = "", .is_binary = true};
    return public_tensor(ctx, array, (Loc){.source = source});
}

tosa2c_status tosa2c_tensor_load(tosa2c_context *context, const char *path,
                                 const tosa2c_tensor **tensor)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        *tensor = load(context->ctx, path);
    return api_leave(&call);
}

tosa2c_status tosa2c_tensor_load_expected(tosa2c_context *context, const char *path,
                                          const tosa2c_tensor **tensor)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0) {
        *tensor = load(context->ctx, path);
        input_mark_expected(context->ctx, ((const Tensor *)*tensor)->loc.source->name);
    }
    return api_leave(&call);
}

/* As NumPy shows it: "int8 of shape (1, 49)". */
static const char *describe_tensor(Context *ctx, const Tensor *tensor)
{
    Text text = {.ctx = ctx};
    text_printf(&text, "%s of shape (", tensor->array.dtype);
    for (int i = 0; i < tensor->visible.rank; i++)
        text_printf(&text, "%s%" PRId64, i ? ", " : "", tensor->visible.shape[i]);
    text_puts(&text, tensor->visible.rank == 1 ? ",)" : ")");
    return text_finish(&text);
}

static bool holds_exactly(Elem elem, Scalar value)
{
    const Scalar narrowed = elem_narrow(elem, value);
    if (elem_is_float(elem))
        return narrowed.f == value.f || (isnan(narrowed.f) && isnan(value.f));
    return narrowed.i == value.i;
}

static const Attr *narrow_exactly(Context *ctx, const Tensor *tensor, const Type *type,
                                  const char *argument)
{
    const Elem elem = type->elem;
    const int64_t count = type_count(type);
    void *data = arena_alloc(ctx, (size_t)count, (size_t)elem_bytes(elem));
    for (int64_t i = 0; i < count; i++) {
        const Scalar value = dense_at(tensor->array.dense, i);
        if (!holds_exactly(elem, value))
            diag_fatal(ctx, tensor->loc,
                       "element %" PRId64 " is %s, which the %s of %s cannot hold exactly", i,
                       elem_is_float(elem) ? format_string(ctx, "%.9g", value.f)
                                           : format_string(ctx, "%" PRId64, value.i),
                       elem_name(elem), argument);
        elem_store(elem, data, i, value);
    }
    return attr_dense(ctx, type, data);
}

static const Type *type_of_one_call(Context *ctx, const Tensor *tensor, int calls)
{
    const Type *type = tensor->array.dense->type;
    if (calls == SINGLE_CALL)
        return type;
    if (type->rank == 0 || type->dims[0] != calls)
        diag_fatal(ctx, tensor->loc, "the input is %s, but --calls=%d needs a leading axis of %d",
                   describe_tensor(ctx, tensor), calls, calls);
    return type_with_dims(ctx, type, type->rank - 1, type->dims + 1);
}

/* Checks an input, and converts the elements of all its calls to the argument's element type. */
static const Attr *input_for(Context *ctx, const Op *entry, int index, const Tensor *tensor,
                             int calls)
{
    const Type *wanted = entry_signature(ctx, entry)->inputs[index];
    const Type *given = type_of_one_call(ctx, tensor, calls);
    const char *argument = describe_argument(ctx, entry, index);
    /* Arm's reference model and conformance tests save the bits of f8E5M2 as uint8. */
    const bool is_raw_byte = tensor->array.is_raw_byte || given->elem == ELEM_U8;
    const bool same_bits =
        given->elem == wanted->elem || (is_raw_byte && wanted->elem == ELEM_F8E5M2);
    if (wanted->kind != TYPE_TENSOR || !type_dims_compatible(given, wanted) ||
        (!same_bits && given->elem != npy_carrier(wanted->elem)))
        diag_fatal(ctx, tensor->loc, "the input is %s, but %s is %s (%s)%s",
                   describe_tensor(ctx, tensor), argument, type_string(ctx, wanted),
                   wanted->elem ? npy_dtype_name(wanted->elem) : "not an array",
                   calls == SINGLE_CALL ? "" : ", after the leading axis of --calls");
    const Type *type = type_with_dims(ctx, wanted, tensor->visible.rank, tensor->visible.shape);
    const bool has_spare_bits = elem_bits(type->elem) < 8 * elem_bytes(type->elem);
    if (same_bits && !has_spare_bits)
        return attr_dense(ctx, type, tensor->visible.data);
    return narrow_exactly(ctx, tensor, type, argument);
}

static const Attr *part_for_call(Context *ctx, const Attr *stack, int call)
{
    const Type *type = stack->type;
    const Type *part = type_with_dims(ctx, type, type->rank - 1, type->dims + 1);
    return attr_dense(ctx, part, (const char *)stack->data + call * type_bytes(part));
}

const Attr **inputs_for(Context *ctx, const Op *entry, size_t count,
                        const tosa2c_tensor *const *tensors, int calls)
{
    const int wanted = entry_signature(ctx, entry)->input_count;
    if (count != (size_t)wanted)
        diag_fatal(ctx, entry->loc, "'%s' takes %d input%s, but %zu %s given (one --input each)",
                   op_string(entry, "sym_name"), wanted, wanted == 1 ? "" : "s", count,
                   count == 1 ? "was" : "were");
    const Attr **inputs = NEW_ARRAY(ctx, const Attr *, max64(calls, 1) * wanted);
    for (int i = 0; i < wanted; i++) {
        const Attr *whole = input_for(ctx, entry, i, (const Tensor *)tensors[i], calls);
        inputs[i] = whole;
        for (int call = 0; call < calls; call++)
            inputs[(int64_t)call * wanted + i] = part_for_call(ctx, whole, call);
    }
    return inputs;
}

bool inputs_fit(Context *ctx, const Op *entry, size_t count, const tosa2c_tensor *const *tensors,
                int calls)
{
    const Type *signature = entry_signature(ctx, entry);
    bool fit = count == (size_t)signature->input_count;
    for (size_t i = 0; fit && i < count; i++)
        fit = type_dims_compatible(type_of_one_call(ctx, (const Tensor *)tensors[i], calls),
                                   signature->inputs[i]);
    return fit;
}

static const Type *type_of_all_calls(Context *ctx, const Type *type, int calls)
{
    if (calls == SINGLE_CALL)
        return type;
    if (type->rank == MAX_RANK)
        diag_fatal(ctx, NO_LOC, "a result of rank %d has no room for the axis of --calls",
                   MAX_RANK);
    int64_t dims[MAX_RANK] = {calls};
    for (int i = 0; i < type->rank; i++)
        dims[i + 1] = type->dims[i];
    return type_tensor(ctx, type->elem, type->rank + 1, dims);
}

static void copy_elements(char *to, const Attr *dense)
{
    const size_t size =
        (size_t)(dense->is_splat ? elem_bytes(dense->type->elem) : type_bytes(dense->type));
    for (size_t at = 0; at < (size_t)type_bytes(dense->type); at += size)
        memcpy(to + at, dense->data, size);
}

/* Stacks one result of all calls into a tensor that is no splat. The results lie `stride` apart
 * in `parts`. */
static const Attr *stacked(Context *ctx, const Attr *const *parts, int stride, int calls)
{
    if (calls == SINGLE_CALL && !parts[0]->is_splat)
        return parts[0];
    const Type *type = type_of_all_calls(ctx, parts[0]->type, calls);
    if (type_count(type) > INT32_MAX)
        diag_fatal(ctx, NO_LOC, "a result has more than the limit of %d elements", INT32_MAX);
    char *data = arena_alloc(ctx, (size_t)type_bytes(type), 1);
    for (int64_t call = 0; call < max64(calls, 1); call++)
        copy_elements(data + call * type_bytes(parts[0]->type), parts[call * stride]);
    return attr_dense(ctx, type, data);
}

const tosa2c_results *public_results(Context *ctx, int count, const Attr *const *outputs, int calls)
{
    const tosa2c_tensor **tensors = NEW_ARRAY(ctx, const tosa2c_tensor *, count);
    for (int i = 0; i < count; i++)
        tensors[i] = tensor_in_memory(ctx, stacked(ctx, outputs + i, count, calls));
    return COPY_ARRAY(ctx, tosa2c_results, (&(tosa2c_results){(size_t)count, tensors}), 1);
}

double tosa2c_tensor_at(const tosa2c_tensor *tensor, size_t index)
{
    const Attr *dense = ((const Tensor *)tensor)->array.dense;
    const Scalar value = dense_at(dense, (int64_t)index);
    return elem_is_float(dense->type->elem) ? value.f : (double)value.i;
}

static void write_results(Context *ctx, const tosa2c_results *results, const char *directory)
{
    VEC(OutputFile) files = {0};
    for (size_t i = 0; i < results->count; i++) {
        const char *name = format_string(ctx, "out%zu.npy", i);
        const char *path = path_in(ctx, directory, name);
        if (is_expected_result(ctx, path)) {
            diag_note(ctx, NO_LOC, "'%s' holds an expected result, so out%zu is not saved", path,
                      i);
            continue;
        }
        Text npy = {.ctx = ctx};
        npy_write(&npy, ((const Tensor *)results->tensors[i])->array.dense);
        VEC_PUSH(ctx, &files, (OutputFile){name, npy.bytes, .length = npy.length});
    }
    if (files.count)
        output_files(ctx, directory, files.count, files.items);
}

tosa2c_status tosa2c_results_write(tosa2c_context *context, const tosa2c_results *results,
                                   const char *directory)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        write_results(context->ctx, results, directory);
    return api_leave(&call);
}
