/* Reads a .tflite file into `tfl` ops: a function for each subgraph, an op for each operator. */
#include <inttypes.h>
#include <string.h>

#include "import/elements.h"
#include "import/syntax.h"
#include "import/tflite/tensor.h"
#include "ir/builtin.h"
#include "tflite/ops.h"

/* Fields of TensorFlow Lite's schema. */
enum {
    MODEL_VERSION,
    MODEL_CODES,
    MODEL_SUBGRAPHS,
    MODEL_BUFFERS = 4,
    MODEL_METADATA = 6,
    MODEL_SIGNATURES
};
enum { CODE_SHORT_BUILTIN, CODE_CUSTOM, CODE_BUILTIN = 3 };
enum { SUBGRAPH_TENSORS, SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS, SUBGRAPH_OPERATORS };
enum {
    OPERATOR_CODE,
    OPERATOR_INPUTS,
    OPERATOR_OUTPUTS,
    OPERATOR_OPTIONS,
    OPERATOR_CUSTOM_OPTIONS = 5,
    OPERATOR_INTERMEDIATES = 8,
    OPERATOR_CUSTOM_OFFSET,
    OPERATOR_SECOND_OPTIONS = 11
};
enum { METADATA_NAME };
enum { SIGNATURE_KEY = 2, SIGNATURE_SUBGRAPH = 4 };
enum { SCHEMA_VERSION = 3, OMITTED_TENSOR = -1 };

typedef struct {
    const char *name;
    VEC(const Attr *) signatures;
} Function;

typedef struct {
    Reader *reader;
    Context *ctx;
    Vector codes, subgraphs, buffers;
    Function *functions; /* of each subgraph */
} Model;

typedef struct {
    const Model *model;
    const char *name;
    Builder b;
    Vector tensors;
    Value **values; /* of each tensor, once it has one */
} Subgraph;

static Table tensor_at(const Subgraph *s, Table user, int64_t index)
{
    if (index < 0 || index >= s->tensors.count)
        table_fail(user, "the tensor index %" PRId64 " is out of range; the subgraph has %d", index,
                   s->tensors.count);
    return vector_table(s->tensors, (int)index);
}

/* A layer goes by the name of its tensor. */
static Loc layer_loc(Table table, Table tensor)
{
    Loc loc = table_loc(table);
    loc.origin = origin_name(table_context(table), table_string(tensor, TENSOR_NAME), NULL);
    return loc;
}

static Value *create_leaf(const Subgraph *s, Loc loc, int code, const Type *type)
{
    reader_count_op(s->model->reader, loc);
    const Builder b = builder_at_end(s->b.ctx, s->b.block, loc);
    return op_result(op_create(&b, &tfl_ops[code].def, 0, NULL, 1, &type));
}

/* A tensor that no operator has written is a constant or a variable. An NPU's operator also has
 * some without data, as its scratch memory. */
static Value *read_stored_tensor(const Subgraph *s, Table user, Table tensor, int64_t index,
                                 bool may_be_scratch)
{
    Context *ctx = s->b.ctx;
    const Type *type = with_stored_shape(tensor, read_tensor_type(tensor));
    const Bytes data = tensor_bytes(tensor, s->model->buffers);
    const bool is_variable = table_int(tensor, TENSOR_IS_VARIABLE, 1, 0);
    const bool has_data =
        data.length || !type_count(type) || table_child(tensor, TENSOR_SPARSITY).at;
    if (!has_data && !is_variable && !may_be_scratch)
        table_fail(user, "%s has no data, and is read before any operator writes it, as in a cycle",
                   tensor_label(tensor));
    Value *value =
        create_leaf(s, layer_loc(tensor, tensor), is_variable ? TFL_VARIABLE : TFL_CONST, type);
    if (has_data && type->elem)
        op_set_attr(ctx, value->op, "value", read_tensor_elements(tensor, type, data));
    if (is_variable)
        op_set_attr(ctx, value->op, "name",
                    attr_string(ctx, format_string(ctx, "%s_tensor_%" PRId64, s->name, index)));
    return value;
}

static Value *use_tensor(const Subgraph *s, Table user, int64_t index, bool may_be_scratch)
{
    const Table tensor = tensor_at(s, user, index);
    if (!s->values[index])
        s->values[index] = read_stored_tensor(s, user, tensor, index, may_be_scratch);
    return s->values[index];
}

static void define_tensor(const Subgraph *s, Table writer, int64_t index, Value *value)
{
    if (s->values[index])
        table_fail(writer, "%s is written twice, or after it was read, as in a cycle",
                   tensor_label(tensor_at(s, writer, index)));
    s->values[index] = value;
}

static const Type **tensor_types(const Subgraph *s, Table user, Vector indices)
{
    const Type **types = NEW_ARRAY(s->b.ctx, const Type *, indices.count);
    for (int i = 0; i < indices.count; i++)
        types[i] = read_tensor_type(tensor_at(s, user, vector_int(indices, i)));
    return types;
}

static const Attr *read_keyword(Table options, int index, const OptionField *field)
{
    const int64_t number = table_int(options, index, 1, field->fallback);
    for (int i = 0; field->keywords[i]; i++)
        if (i == number)
            return attr_string(table_context(options), field->keywords[i]);
    table_fail(options, "%" PRId64 " is no value of the option %s", number, field->name);
}

static Function *function_at(const Model *m, Table user, int field)
{
    const int64_t index = table_int(user, field, sizeof(int32_t), 0);
    if (index < 0 || index >= m->subgraphs.count)
        table_fail(user, "the subgraph index %" PRId64 " is out of range; the model has %d", index,
                   m->subgraphs.count);
    return &m->functions[index];
}

static const Attr *read_field(const Model *m, Table options, int index, const OptionField *field)
{
    Context *ctx = m->ctx;
    switch (field->kind) {
    case FIELD_BOOL: return attr_bool(ctx, table_int(options, index, 1, field->fallback));
    case FIELD_KEYWORD: return read_keyword(options, index, field);
    case FIELD_INT: return attr_int(ctx, ELEM_I32, table_int(options, index, 4, field->fallback));
    case FIELD_FLOAT:
        return attr_scalar(ctx, ELEM_F32,
                           scalar_from_bits(ELEM_F32, (uint64_t)table_int(options, index, 4, 0)));
    case FIELD_INTS: return table_ints(options, index, ELEM_I32);
    case FIELD_STRING: return attr_string(ctx, table_string(options, index));
    default: return attr_symbol(ctx, function_at(m, options, index)->name);
    }
}

/* As in TensorFlow Lite's runtimes, options that belong to another operator are ignored. */
static void read_options(const Model *m, Table stored, Op *op)
{
    const TflOp *entry = &tfl_ops[op->def->code];
    const int field =
        entry->options_tag > SECOND_OPTIONS ? OPERATOR_SECOND_OPTIONS : OPERATOR_OPTIONS;
    if (!entry->options_tag ||
        (uint8_t)table_int(stored, field, 1, 0) != entry->options_tag % SECOND_OPTIONS)
        return;
    const Table options = table_child(stored, field + 1);
    for (int i = 0; entry->fields[i].kind; i++)
        if (entry->fields[i].kind != FIELD_UNUSED)
            op_set_attr(m->ctx, op, entry->fields[i].name,
                        read_field(m, options, i, &entry->fields[i]));
}

static void read_custom_options(Context *ctx, Table stored, Table code, Op *op)
{
    const Bytes options = stored_bytes_of(stored, OPERATOR_CUSTOM_OPTIONS, OPERATOR_CUSTOM_OFFSET);
    op_set_attr(ctx, op, "custom_code", attr_string(ctx, table_string(code, CODE_CUSTOM)));
    op_set_attr(ctx, op, "custom_options",
                attr_bytes(ctx, ATTR_STRING, options.bytes, options.length));
}

/* Only the quantization of intermediate tensors matters, so their types are kept, as the inputs
 * of a function type. */
static void read_intermediates(const Subgraph *s, Table stored, Op *op)
{
    Context *ctx = s->b.ctx;
    const Vector indices = table_vector(stored, OPERATOR_INTERMEDIATES, sizeof(int32_t));
    if (indices.count)
        op_set_attr(ctx, op, "intermediates",
                    attr_type(ctx, type_function(ctx, indices.count,
                                                 tensor_types(s, stored, indices), 0, NULL)));
}

static Table operator_code(const Model *m, Table stored)
{
    const uint32_t index = (uint32_t)table_int(stored, OPERATOR_CODE, sizeof(uint32_t), 0);
    if (index >= (uint32_t)m->codes.count)
        table_fail(stored, "the operator code %" PRIu32 " is out of range; the model has %d", index,
                   m->codes.count);
    return vector_table(m->codes, (int)index);
}

/* The schema added a second field when the codes outgrew the first. Writers fill in either or
 * both. */
static int64_t builtin_number(Table code)
{
    const int64_t first = table_int(code, CODE_SHORT_BUILTIN, 1, 0);
    const int64_t second = table_int(code, CODE_BUILTIN, sizeof(int32_t), 0);
    if (first < 0 || second < 0)
        table_fail(code, "an operator has a negative code");
    return first > second ? first : second;
}

static Value **read_operands(const Subgraph *s, Table stored, Vector inputs, bool is_custom)
{
    Value **operands = NEW_ARRAY(s->b.ctx, Value *, inputs.count);
    for (int i = 0; i < inputs.count; i++)
        operands[i] =
            vector_int(inputs, i) == OMITTED_TENSOR
                ? create_leaf(s, table_loc(stored), TFL_NO_VALUE, opaque_type(s->b.ctx, "none"))
                : use_tensor(s, stored, vector_int(inputs, i), is_custom);
    return operands;
}

static Bytes operand_bytes(const Subgraph *s, Table stored, Vector inputs, int index)
{
    return tensor_bytes(tensor_at(s, stored, vector_int(inputs, index)), s->model->buffers);
}

static bool is_decoder(Table code)
{
    return builtin_number(code) == TFL_CUSTOM &&
           strcmp(table_string(code, CODE_CUSTOM), "TFLM_DECODE") == 0;
}

/* The results of a TFLM_DECODE become constants, as they were before the model was compressed. */
static void read_decoder(const Subgraph *s, Table stored)
{
    const Vector inputs = table_vector(stored, OPERATOR_INPUTS, sizeof(int32_t));
    const Vector outputs = table_vector(stored, OPERATOR_OUTPUTS, sizeof(int32_t));
    if (inputs.count != 2 * outputs.count)
        table_fail(stored, "TFLM_DECODE needs two operands for each result");
    for (int i = 0; i < outputs.count; i++) {
        const Table tensor = tensor_at(s, stored, vector_int(outputs, i));
        const Type *type = with_stored_shape(tensor, read_tensor_type(tensor));
        const Bytes codes = operand_bytes(s, stored, inputs, 2 * i);
        const Bytes tables = operand_bytes(s, stored, inputs, 2 * i + 1);
        Value *value = create_leaf(s, layer_loc(tensor, tensor), TFL_CONST, type);
        op_set_attr(s->b.ctx, value->op, "value", decompress(tensor, type, codes, tables));
        define_tensor(s, stored, vector_int(outputs, i), value);
    }
}

static void read_operator(Subgraph *s, Table stored, Table code)
{
    Context *ctx = s->b.ctx;
    const int64_t number = builtin_number(code);
    const Vector inputs = table_vector(stored, OPERATOR_INPUTS, sizeof(int32_t));
    const Vector outputs = table_vector(stored, OPERATOR_OUTPUTS, sizeof(int32_t));
    Value **operands = read_operands(s, stored, inputs, number == TFL_CUSTOM);
    s->b.loc = outputs.count ? layer_loc(stored, tensor_at(s, stored, vector_int(outputs, 0)))
                             : table_loc(stored);
    reader_count_op(s->model->reader, s->b.loc);
    Op *op = op_create(&s->b, &tfl_ops[number < TFL_BUILTIN_COUNT ? number : TFL_UNKNOWN].def,
                       inputs.count, operands, outputs.count, tensor_types(s, stored, outputs));
    for (int i = 0; i < outputs.count; i++)
        define_tensor(s, stored, vector_int(outputs, i), &op->results[i]);
    if (tfl_is(op, TFL_CUSTOM))
        read_custom_options(ctx, stored, code, op);
    if (tfl_is(op, TFL_UNKNOWN))
        op_set_attr(ctx, op, "builtin_code", attr_int(ctx, ELEM_I32, number));
    read_options(s->model, stored, op);
    read_intermediates(s, stored, op);
}

static const Attr *port_names(const Subgraph *s, Table stored, Vector indices)
{
    Context *ctx = s->b.ctx;
    const Attr **dicts = NEW_ARRAY(ctx, const Attr *, indices.count);
    for (int i = 0; i < indices.count; i++) {
        const Table tensor = tensor_at(s, stored, vector_int(indices, i));
        dicts[i] = port_named(ctx, table_string(tensor, TENSOR_NAME));
    }
    return attr_array(ctx, indices.count, dicts);
}

static void read_body(Subgraph *s, Table stored, Op *func)
{
    Context *ctx = s->b.ctx;
    const Vector inputs = table_vector(stored, SUBGRAPH_INPUTS, sizeof(int32_t));
    const Vector outputs = table_vector(stored, SUBGRAPH_OUTPUTS, sizeof(int32_t));
    const Vector operators = table_vector(stored, SUBGRAPH_OPERATORS, OFFSET_SIZE);
    const Type **types = tensor_types(s, stored, inputs);
    for (int i = 0; i < inputs.count; i++)
        define_tensor(s, stored, vector_int(inputs, i),
                      block_add_argument(ctx, s->b.block, types[i]));
    for (int i = 0; i < operators.count; i++) {
        const Table step = vector_table(operators, i);
        const Table code = operator_code(s->model, step);
        if (is_decoder(code))
            read_decoder(s, step);
        else
            read_operator(s, step, code);
    }
    Value **results = NEW_ARRAY(ctx, Value *, outputs.count);
    for (int i = 0; i < outputs.count; i++)
        results[i] = use_tensor(s, stored, vector_int(outputs, i), false);
    s->b.loc = func->loc;
    op_create(&s->b, &builtin_ops[BUILTIN_RETURN], outputs.count, results, 0, NULL);
    if (inputs.count)
        op_set_attr(ctx, func, "arg_attrs", port_names(s, stored, inputs));
    if (outputs.count)
        op_set_attr(ctx, func, "res_attrs", port_names(s, stored, outputs));
}

static void read_subgraph(const Model *m, Op *module, int index)
{
    Context *ctx = m->ctx;
    const Function *function = &m->functions[index];
    const Table stored = vector_table(m->subgraphs, index);
    Op *func = reader_add_function(m->reader, module, table_loc(stored), function->name);
    if (function->signatures.count)
        op_set_attr(ctx, func, EXPORTED_NAMES_ATTR,
                    attr_array(ctx, function->signatures.count, function->signatures.items));
    else if (index > 0)
        op_set_attr(ctx, func, "sym_visibility", attr_string(ctx, "private"));

    Subgraph s = {m, function->name, builder_at_end(ctx, &func->regions[0], func->loc),
                  .tensors = table_vector(stored, SUBGRAPH_TENSORS, OFFSET_SIZE)};
    s.values = heap_alloc(ctx, (size_t)s.tensors.count + 1, sizeof(Value *));
    read_body(&s, stored, func);
    heap_free(ctx, s.values);
    func_update_type(ctx, func);
}

/* The first subgraph, which the runtimes run, is named `main`. If there are several signatures
 * the user must choose one, so each subgraph takes its signature's name. */
static void name_functions(const Model *m, Vector signatures)
{
    Context *ctx = m->ctx;
    Map taken = {0};
    for (int i = 0; i < signatures.count; i++) {
        const Table signature = vector_table(signatures, i);
        const char *key = table_string(signature, SIGNATURE_KEY);
        Function *function = function_at(m, signature, SIGNATURE_SUBGRAPH);
        VEC_PUSH(ctx, &function->signatures, attr_string(ctx, key));
        if (*key && !function->name && !map_get(&taken, key) &&
            (signatures.count > 1 || function != m->functions)) {
            function->name = key;
            map_put(ctx, &taken, key, function);
        }
    }
    for (int i = 0; i < m->subgraphs.count; i++) {
        const char *name = i ? format_string(ctx, "subgraph_%d", i) : "main";
        while (map_get(&taken, intern(ctx, name)))
            name = format_string(ctx, "%s_", name);
        if (!m->functions[i].name)
            m->functions[i].name = name;
    }
    map_clear(ctx, &taken);
}

static void refuse_compression(Context *ctx, Vector metadata)
{
    for (int i = 0; i < metadata.count; i++) {
        const Table entry = vector_table(metadata, i);
        if (strcmp(table_string(entry, METADATA_NAME), "COMPRESSION_METADATA") == 0)
            diag_fatal(ctx, table_loc(entry),
                       "the model's weights were compressed for TensorFlow Lite Micro in its older "
                       "form, without TFLM_DECODE; use the .tflite file from before that step");
    }
}

Op *read_tflite(Reader *reader)
{
    Context *ctx = reader->ctx;
    const Table root = flatbuffer_open(reader, ".tflite file");
    Model m = {reader, ctx, .codes = table_vector(root, MODEL_CODES, OFFSET_SIZE)};
    m.subgraphs = table_vector(root, MODEL_SUBGRAPHS, OFFSET_SIZE);
    m.buffers = table_vector(root, MODEL_BUFFERS, OFFSET_SIZE);
    m.functions = NEW_ARRAY(ctx, Function, m.subgraphs.count);
    const int64_t version = table_int(root, MODEL_VERSION, sizeof(uint32_t), 0);
    if (version > SCHEMA_VERSION)
        table_fail(root, "its schema has version %" PRId64 ", not %d", version, SCHEMA_VERSION);
    if (!m.subgraphs.count)
        table_fail(root, "it has no subgraph");
    refuse_compression(ctx, table_vector(root, MODEL_METADATA, OFFSET_SIZE));
    name_functions(&m, table_vector(root, MODEL_SIGNATURES, OFFSET_SIZE));

    Op *module = module_create(ctx, table_loc(root));
    op_set_attr(ctx, module, TFL_VERSION_ATTR, attr_int(ctx, ELEM_I32, version));
    for (int i = 0; i < m.subgraphs.count; i++)
        read_subgraph(&m, module, i);
    return module;
}
