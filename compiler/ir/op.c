#include "ir/op.h"

#include <string.h>

#include "support/text.h"

Builder builder_before(Context *ctx, Op *op)
{
    return (Builder){.ctx = ctx, .block = op->parent, .before = op, .loc = op->loc};
}

Builder builder_after(Context *ctx, const Value *value)
{
    return builder_before(ctx, value->op ? value->op->next : value->block->first);
}

Builder builder_at_end(Context *ctx, Block *block, Loc loc)
{
    return (Builder){.ctx = ctx, .block = block, .loc = loc};
}

void use_set(Use *use, Value *value)
{
    if (use->link) {
        *use->link = use->next;
        if (use->next)
            use->next->link = use->link;
    }
    *use = (Use){.value = value, .user = use->user};
    if (!value)
        return;
    use->next = value->uses;
    use->link = &value->uses;
    if (use->next)
        use->next->link = &use->next;
    value->uses = use;
}

static void detach(Op *op)
{
    if (!op->parent)
        return;
    *(op->previous ? &op->previous->next : &op->parent->first) = op->next;
    *(op->next ? &op->next->previous : &op->parent->last) = op->previous;
    op->parent = NULL;
    op->previous = op->next = NULL;
}

void op_move(const Builder *b, Op *op)
{
    if (b->before == op)
        return;
    detach(op);
    if (!b->block)
        return;
    op->parent = b->block;
    op->next = b->before;
    op->previous = b->before ? b->before->previous : b->block->last;
    *(op->previous ? &op->previous->next : &b->block->first) = op;
    *(op->next ? &op->next->previous : &b->block->last) = op;
}

Op *op_create(const Builder *b, const OpDef *def, int operand_count, Value *const *operands,
              int result_count, const Type *const *result_types)
{
    Op *op = NEW(b->ctx, Op);
    op->def = def;
    op->loc = b->loc;
    op->results = NEW_ARRAY(b->ctx, Value, result_count);
    op->result_count = result_count;
    for (int i = 0; i < result_count; i++)
        op->results[i] = (Value){.type = result_types[i], .op = op, .index = i};
    op_set_operands(b->ctx, op, operand_count, operands);
    op_move(b, op);
    return op;
}

void op_add_regions(Context *ctx, Op *op, int count)
{
    op->regions = NEW_ARRAY(ctx, Block, count);
    op->region_count = count;
    for (int r = 0; r < count; r++)
        op->regions[r].parent = op;
}

Value *block_add_argument(Context *ctx, Block *block, const Type *type)
{
    Value *argument = NEW(ctx, Value);
    *argument = (Value){.type = type, .block = block, .index = block->arguments.count};
    VEC_PUSH(ctx, &block->arguments, argument);
    return argument;
}

/* Without a map of values, an old value's `number` is the index of its copy in `copies`. */
typedef struct {
    Context *ctx;
    Map *values;
    VEC(Value *) copies;
} Cloner;

static void note_copy(Cloner *cloner, Value *value, Value *copy)
{
    if (cloner->values) {
        map_put(cloner->ctx, cloner->values, value, copy);
        return;
    }
    value->number = cloner->copies.count;
    VEC_PUSH(cloner->ctx, &cloner->copies, copy);
}

static Value *copy_of(const Cloner *cloner, Value *value)
{
    if (!cloner->values) {
        INVARIANT(cloner->ctx, value->number >= 0 && value->number < cloner->copies.count);
        return cloner->copies.items[value->number];
    }
    Value *copy = map_get(cloner->values, value);
    return copy ? copy : value;
}

static Op *copy_op(Cloner *cloner, const Builder *b, const Op *op);

static void clone_region(Cloner *cloner, Block *to, const Block *from)
{
    for (int i = 0; i < from->arguments.count; i++) {
        Value *argument = from->arguments.items[i];
        note_copy(cloner, argument, block_add_argument(cloner->ctx, to, argument->type));
    }
    const Builder inside = builder_at_end(cloner->ctx, to, NO_LOC);
    FOR_EACH_OP (op, from)
        copy_op(cloner, &inside, op);
}

static Op *copy_op(Cloner *cloner, const Builder *b, const Op *op)
{
    Context *ctx = b->ctx;
    Value **operands = op_operand_values(ctx, op);
    for (int i = 0; i < op->operand_count; i++)
        operands[i] = copy_of(cloner, operands[i]);
    Op *copy = op_create(b, op->def, op->operand_count, operands, op->result_count,
                         op_result_types(ctx, op));
    copy->loc = op->loc;
    copy->properties = op->properties;
    op_copy_attrs(ctx, copy, op);
    op_add_regions(ctx, copy, op->region_count);
    for (int r = 0; r < op->region_count; r++)
        clone_region(cloner, &copy->regions[r], &op->regions[r]);
    for (int i = 0; i < op->result_count; i++)
        note_copy(cloner, &op->results[i], &copy->results[i]);
    return copy;
}

Op *op_clone(const Builder *b, const Op *op, Map *values)
{
    return copy_op(&(Cloner){.ctx = b->ctx, .values = values}, b, op);
}

void region_take(Block *to, Block *from)
{
    Op *parent = to->parent;
    *to = *from;
    *from = (Block){.parent = from->parent};
    to->parent = parent;
    for (int i = 0; i < to->arguments.count; i++)
        to->arguments.items[i]->block = to;
    FOR_EACH_OP (op, to)
        op->parent = to;
}

/* The operands stay readable, but no longer count as uses. */
static void drop_uses(Op *op, void *unused)
{
    (void)unused;
    for (int i = 0; i < op->operand_count; i++) {
        Value *value = op_operand(op, i);
        use_set(&op->operands[i], NULL);
        op->operands[i].value = value;
    }
}

void op_erase(Op *op)
{
    op_walk(op, drop_uses, NULL);
    drop_uses(op, NULL);
    detach(op);
}

void op_replace(Op *op, Value *const *values)
{
    for (int i = 0; i < op->result_count; i++)
        value_replace_uses(&op->results[i], values[i]);
    op_erase(op);
}

Value **op_operand_values(Context *ctx, const Op *op)
{
    Value **values = NEW_ARRAY(ctx, Value *, op->operand_count);
    for (int i = 0; i < op->operand_count; i++)
        values[i] = op_operand(op, i);
    return values;
}

Value **op_result_values(Context *ctx, const Op *op)
{
    Value **values = NEW_ARRAY(ctx, Value *, op->result_count);
    for (int i = 0; i < op->result_count; i++)
        values[i] = &op->results[i];
    return values;
}

const Type **op_result_types(Context *ctx, const Op *op)
{
    const Type **types = NEW_ARRAY(ctx, const Type *, op->result_count);
    for (int i = 0; i < op->result_count; i++)
        types[i] = op->results[i].type;
    return types;
}

void op_set_operand(Op *op, int index, Value *value)
{
    use_set(&op->operands[index], value);
}

void op_set_operands(Context *ctx, Op *op, int count, Value *const *values)
{
    Use *operands = NEW_ARRAY(ctx, Use, count);
    drop_uses(op, NULL);
    op->operands = operands;
    op->operand_count = count;
    for (int i = 0; i < count; i++) {
        operands[i].user = op;
        use_set(&operands[i], values[i]);
    }
}

void op_append_operands(Context *ctx, Op *op, int count, Value *const *values)
{
    Value **operands = NEW_ARRAY(ctx, Value *, op->operand_count + count);
    for (int i = 0; i < op->operand_count + count; i++)
        operands[i] = i < op->operand_count ? op_operand(op, i) : values[i - op->operand_count];
    op_set_operands(ctx, op, op->operand_count + count, operands);
}

/* The position of the attribute, or the one where it belongs. */
static int find_attr(const Op *op, const char *name, bool *found)
{
    int first = 0;
    for (int last = op->attrs.count; first < last;) {
        const int middle = first + (last - first) / 2;
        const int order = strcmp(op->attrs.items[middle].name, name);
        if (order == 0) {
            *found = true;
            return middle;
        }
        if (order < 0)
            first = middle + 1;
        else
            last = middle;
    }
    *found = false;
    return first;
}

const Attr *op_attr(const Op *op, const char *name)
{
    bool found;
    const int at = find_attr(op, name, &found);
    return found ? op->attrs.items[at].value : NULL;
}

void op_set_attr(Context *ctx, Op *op, const char *name, const Attr *value)
{
    bool found;
    const int at = find_attr(op, name, &found);
    if (!found) {
        VEC_PUSH(ctx, &op->attrs, (NamedAttr){0});
        memmove(&op->attrs.items[at + 1], &op->attrs.items[at],
                (size_t)(op->attrs.count - 1 - at) * sizeof(NamedAttr));
    }
    op->attrs.items[at] = (NamedAttr){name, value};
}

void op_remove_attr(Op *op, const char *name)
{
    bool found;
    const int at = find_attr(op, name, &found);
    if (found)
        memmove(&op->attrs.items[at], &op->attrs.items[at + 1],
                (size_t)(--op->attrs.count - at) * sizeof(NamedAttr));
}

void op_copy_attrs(Context *ctx, Op *to, const Op *from)
{
    for (int i = 0; i < from->attrs.count; i++)
        op_set_attr(ctx, to, from->attrs.items[i].name, from->attrs.items[i].value);
}

int64_t op_int(const Op *op, const char *name)
{
    const Attr *attr = op_attr(op, name);
    return attr && attr->kind == ATTR_SCALAR ? attr->scalar.i : 0;
}

const int64_t *op_ints(const Op *op, const char *name)
{
    const Attr *attr = op_attr(op, name);
    return attr && attr->kind == ATTR_INTS ? attr->ints : NULL;
}

const char *op_string(const Op *op, const char *name)
{
    const Attr *attr = op_attr(op, name);
    const bool is_text =
        attr && (attr->kind == ATTR_STRING || attr->kind == ATTR_SYMBOL || attr->kind == ATTR_ENUM);
    return is_text ? attr->string : NULL;
}

bool op_string_is(const Op *op, const char *name, const char *expected)
{
    const char *string = op_string(op, name);
    return string && strcmp(string, expected) == 0;
}

void value_replace_uses(Value *value, Value *replacement)
{
    while (value != replacement && value->uses)
        use_set(value->uses, replacement);
}

bool value_has_one_use(const Value *value)
{
    return value->uses && !value->uses->next;
}

Block *value_block(const Value *value)
{
    return value->op ? value->op->parent : value->block;
}

const Attr *value_static(const Value *value)
{
    if (!value->op || !op_has_trait(value->op, TRAIT_CONSTANT))
        return NULL;
    const Attr *elements =
        op_attr(value->op, value->op->def->family == FAMILY_TOSA ? "values" : "value");
    return elements && elements->kind == ATTR_DENSE && (elements->data || elements->sealed_data)
               ? elements
               : NULL;
}

const Attr *value_constant(const Value *value)
{
    const Attr *elements = value_static(value);
    return dense_is_sealed(elements) ? NULL : elements;
}

bool op_is_pure(const Op *op)
{
    if (!op_has_trait(op, TRAIT_PURE))
        return false;
    /* A generic without results writes to buffers. */
    if (op->def->family == FAMILY_GENERIC && !op->result_count)
        return false;
    for (int r = 0; r < op->region_count; r++)
        FOR_EACH_OP (inner, &op->regions[r])
            if (!op_has_trait(inner, TRAIT_TERMINATOR) && !op_is_pure(inner))
                return false;
    return true;
}

bool op_is_dead(const Op *op)
{
    for (int i = 0; i < op->result_count; i++)
        if (op->results[i].uses)
            return false;
    return op_is_pure(op);
}

void erase_dead_ops(Op *root)
{
    for (int r = 0; r < root->region_count; r++) {
        for (Op *op = root->regions[r].last, *previous; op; op = previous) {
            previous = op->previous;
            if (op_is_dead(op))
                op_erase(op);
            else
                erase_dead_ops(op);
        }
    }
}

void op_walk(Op *root, void (*visit)(Op *op, void *user), void *user)
{
    for (int r = 0; r < root->region_count; r++) {
        FOR_EACH_OP (op, &root->regions[r]) {
            op_walk(op, visit, user);
            visit(op, user);
        }
    }
}

const Op *find_op_in_families(const Op *root, unsigned families)
{
    for (int r = 0; r < root->region_count; r++) {
        FOR_EACH_OP (op, &root->regions[r]) {
            const Op *inner = find_op_in_families(op, families);
            if (inner || op->def->family & families)
                return inner ? inner : op;
        }
    }
    return NULL;
}

static const char *message_prefix(Context *ctx, const Op *op)
{
    return format_string(ctx, "'%s' op ", op->def->name);
}

void op_error(Context *ctx, const Op *op, const char *format, ...)
{
    const char *prefix = message_prefix(ctx, op);
    va_list arguments;
    va_start(arguments, format);
    diag_report(ctx, SEVERITY_ERROR, op->loc, prefix, format, arguments);
    va_end(arguments);
}

void op_fatal(Context *ctx, const Op *op, const char *format, ...)
{
    const char *prefix = message_prefix(ctx, op);
    va_list arguments;
    va_start(arguments, format);
    diag_report(ctx, SEVERITY_ERROR, op->loc, prefix, format, arguments);
    va_end(arguments);
    context_escape(ctx);
}
