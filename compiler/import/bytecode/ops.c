/* The IR section of MLIR bytecode. */
#include "import/bytecode/bytecode.h"
#include "import/syntax.h"
#include "ir/builtin.h"

enum {
    HAS_ATTRS = 0x01,
    HAS_RESULTS = 0x02,
    HAS_OPERANDS = 0x04,
    HAS_SUCCESSORS = 0x08,
    HAS_REGIONS = 0x10,
    HAS_USE_LIST_ORDERS = 0x20,
    HAS_PROPERTIES = 0x40
};

/* Values are numbered from the nearest isolated op. Each region reserves numbers for all of its own
 * values, and those of nested regions come after them. */
typedef struct {
    Bytecode *file;
    VEC(Value *) values; /* NULL until defined */
    int first;           /* the index in `values` of the file's value number 0 */
    int next, limit;     /* of the current region */
    size_t declared;     /* by all regions so far */
} Decoder;

static void read_block(Decoder *d, Cursor *c, Block *block);

static void define_value(Decoder *d, const Cursor *c, Value *value)
{
    if (d->next == d->limit)
        cursor_fail(c, "a region defines more values than it declares");
    d->values.items[d->next++] = value;
}

static Value *read_operand(const Decoder *d, Cursor *c)
{
    Value *value = d->values.items[d->first + read_index(c, d->values.count - d->first, "value")];
    if (!value)
        cursor_fail(c, "a value is used before it is defined");
    return value;
}

/* orders ::= count? (value? size index*)*; a lone value is neither counted nor numbered. */
static void skip_use_list_orders(Cursor *c, int value_count)
{
    for (int left = value_count > 1 ? read_count(c) : 1; left; left--) {
        if (value_count > 1)
            read_varint(c);
        for (uint64_t indices = read_flagged_varint(c, &(bool){0}); indices; indices--)
            read_varint(c);
    }
}

/* region ::= block-count (value-count block)? */
static void read_region(Decoder *d, Cursor *c, Block *block)
{
    const uint64_t block_count = read_varint(c);
    if (block_count == 0)
        return;
    if (block_count > 1)
        op_fatal(d->file->ctx, block->parent,
                 "has a region of several blocks; TOSA has no branches");
    const int outer_next = d->next;
    const int outer_limit = d->limit;
    const int outer_count = d->values.count;
    const int count = read_count(c);
    d->declared += (size_t)count;
    if (d->declared > c->reader->source->length)
        cursor_fail(c, "regions declare more values than the file can hold");
    for (int i = 0; i < count; i++)
        VEC_PUSH(d->file->ctx, &d->values, NULL);
    d->next = outer_count;
    d->limit = d->values.count;
    reader_enter(c->reader, cursor_loc(c));
    read_block(d, c, block);
    reader_leave(c->reader);
    d->next = outer_next;
    d->limit = outer_limit;
    d->values.count = outer_count;
}

/* regions ::= (count << 1 | is-isolated) (section | region*) */
static void read_regions(Decoder *d, Cursor *c, Op *op)
{
    bool is_isolated;
    const uint64_t count = read_flagged_varint(c, &is_isolated);
    Cursor nested;
    if (is_isolated && d->file->version >= VERSION_NESTED_SECTIONS) {
        nested = read_section(c, &(Section){0});
        c = &nested;
    }
    /* No op that tosa2c reads has more than two regions. */
    op_add_regions(d->file->ctx, op, check_index(c, count, 3, "count of regions"));
    const int outer_first = d->first;
    if (is_isolated)
        d->first = d->values.count;
    for (int r = 0; r < op->region_count; r++)
        read_region(d, c, &op->regions[r]);
    d->first = outer_first;
}

static _Noreturn void refuse_unknown_op(const Bytecode *file, Loc loc, const char *name)
{
    VEC(const char *) names = {0};
    VEC_PUSH(file->ctx, &names, name);
    for (int i = 0; i < file->op_names.count; i++)
        if (!reader_op_def(file->reader, file->op_names.items[i].name))
            VEC_PUSH(file->ctx, &names, file->op_names.items[i].name);
    refuse_unknown_ops(file->ctx, loc, names.count, names.items);
}

/* (count type*)? (count operand*)? */
static Op *read_op_values(const Decoder *d, Cursor *c, const Builder *b, const OpDef *def,
                          uint8_t parts)
{
    const int result_count = parts & HAS_RESULTS ? read_count(c) : 0;
    const Type **types = NEW_ARRAY(b->ctx, const Type *, result_count);
    for (int i = 0; i < result_count; i++)
        types[i] = read_type(d->file, c);
    const int operand_count = parts & HAS_OPERANDS ? read_count(c) : 0;
    Value **operands = NEW_ARRAY(b->ctx, Value *, operand_count);
    for (int i = 0; i < operand_count; i++)
        operands[i] = read_operand(d, c);
    reader_count_op(d->file->reader, b->loc);
    return op_create(b, def, operand_count, operands, result_count, types);
}

/* op ::= name parts location attrs? properties? results? operands? use-list-orders? regions? */
static void read_op(Decoder *d, Cursor *c, Block *block)
{
    Bytecode *file = d->file;
    Builder b = builder_at_end(file->ctx, block, cursor_loc(c));
    const OpName name = file->op_names.items[read_index(c, file->op_names.count, "op name")];
    const uint8_t parts = read_byte(c);
    const Origin *origin = read_origin(file, c);
    b.loc.origin = origin == origin_unknown() ? NULL : origin;
    const OpDef *def = reader_op_def(file->reader, name.name);
    if (!def)
        refuse_unknown_op(file, b.loc, name.name);
    if (parts & HAS_SUCCESSORS)
        cursor_fail(c, "'%s' has successors", def->name);
    Cursor attrs = *c;
    if (parts & HAS_ATTRS)
        read_varint(c);
    const int properties =
        parts & HAS_PROPERTIES ? read_index(c, file->properties.count, "set of properties") : 0;

    Op *op = read_op_values(d, c, &b, def, parts);
    if (parts & HAS_ATTRS)
        add_attr_dict(file, op, &attrs);
    if (parts & HAS_PROPERTIES)
        add_properties(file, op, name, file->properties.items[properties]);
    if (file->version >= VERSION_USE_LIST_ORDERS && parts & HAS_USE_LIST_ORDERS)
        skip_use_list_orders(c, op->result_count);
    if (parts & HAS_REGIONS)
        read_regions(d, c, op);
    for (int i = 0; i < op->result_count; i++)
        define_value(d, c, &op->results[i]);
}

/* arguments ::= count (type location?)* (0 | byte use-list-orders)? */
static void read_arguments(Decoder *d, Cursor *c, Block *block)
{
    Bytecode *file = d->file;
    for (int left = read_count(c); left; left--) {
        bool has_location = true;
        const uint64_t type = file->version >= VERSION_OPTIONAL_ARGUMENT_LOCATIONS
                                  ? read_flagged_varint(c, &has_location)
                                  : read_varint(c);
        define_value(d, c, block_add_argument(file->ctx, block, type_at(file, c, type)));
        if (has_location)
            read_varint(c);
    }
    if (file->version >= VERSION_USE_LIST_ORDERS && read_byte(c))
        skip_use_list_orders(c, block->arguments.count);
}

/* block ::= (op-count << 1 | has-arguments) arguments? op* */
static void read_block(Decoder *d, Cursor *c, Block *block)
{
    bool has_arguments;
    uint64_t op_count = read_flagged_varint(c, &has_arguments);
    if (has_arguments)
        read_arguments(d, c, block);
    for (; op_count; op_count--)
        read_op(d, c, block);
}

Op *read_bytecode(Reader *reader)
{
    Bytecode file = read_tables(reader);
    Op *module = module_create(reader->ctx, cursor_loc(&file.ir));
    read_block(&(Decoder){.file = &file}, &file.ir, &module->regions[0]);
    return reader_top_module(module);
}
