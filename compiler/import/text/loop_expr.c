/* Fields, names, offsets and expressions of the loop IR. */
#include <string.h>

#include "import/elements.h"
#include "import/text/loop_ir.h"
#include "support/integer.h"

/* Passes walk expressions by recursion, so a deeper one could overflow the stack. */
enum { MAX_HEIGHT = 2000 };

static int64_t parse_integer_in(Parser *p, Range allowed)
{
    const char *at = p->at;
    const int64_t value = parse_integer(p);
    if (value < allowed.low || value > allowed.high)
        fail_at(p, at, "expected an integer from %lld to %lld", (long long)allowed.low,
                (long long)allowed.high);
    return value;
}

int64_t parse_size(Parser *p, int64_t least)
{
    return parse_integer_in(p, (Range){least, MAX_TEXT_NUMBER});
}

Elem parse_elem(Parser *p)
{
    const Span word = peek_word(p);
    const Elem elem = elem_from_name(word.bytes, word.length);
    if (elem == ELEM_NONE)
        fail_expecting(p, "an element type");
    parse_word(p);
    return elem;
}

static int parse_choice(Parser *p, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (accept_word(p, words[i]))
            return i;
    fail_expecting(p, format_string(p->ctx, "a word such as '%s'", words[0]));
}

static Range parse_range(Parser *p)
{
    Range range;
    expect(p, "[");
    range.low = parse_integer(p);
    expect(p, ",");
    range.high = parse_integer(p);
    if (range.high < range.low)
        fail_at(p, p->at, "the range is empty");
    expect(p, "]");
    return range;
}

static void parse_field(Parser *p, const Field *field, void *record)
{
    static const char *const truths[] = {"false", "true", NULL};
    void *member = (char *)record + field->offset;
    if (field->kind == FIELD_BOOL || field->kind == FIELD_BIT) {
        field_set(field, record, !accept(p, "=") || parse_choice(p, truths));
        return;
    }
    expect(p, "=");
    switch (field->kind) {
    case FIELD_ENUM: field_set(field, record, parse_choice(p, field->words)); break;
    case FIELD_ELEM:
        field_set(field, record, accept_word(p, "none") ? ELEM_NONE : parse_elem(p));
        break;
    case FIELD_RANGE: *(Range *)member = parse_range(p); break;
    case FIELD_STRING: *(const char **)member = parse_string(p).bytes; break;
    default: field_set(field, record, parse_integer_in(p, field->allowed));
    }
}

/* fields ::= `<` (name (`=` value)?),* `>` */
void accept_fields(Parser *p, const Field *fields, void *record)
{
    if (!accept(p, "<"))
        return;
    for (int i = 0; list_goes_on(p, i, ">"); i++) {
        const Field *field = fields;
        while (field->name ? !accept_word(p, field->name) : field->more != NULL)
            field = field->name ? field + 1 : field->more;
        if (!field->name)
            fail_expecting(p, format_string(p->ctx, "a field such as '%s'", fields->name));
        parse_field(p, field, record);
    }
}

const char *parse_c_name(Parser *p)
{
    const Span word = peek_word(p);
    if (!word.length || memchr(word.bytes, '.', word.length) ||
        memchr(word.bytes, '$', word.length))
        fail_expecting(p, "a name of letters, digits and underscores");
    return parse_word(p);
}

void define_name(BodyParser *b, const char *at, const char *name, Meaning meaning)
{
    if (map_get(&b->meanings, name))
        fail_at(b->p, at, "%s is already defined", quoted_name(b->p->ctx, name));
    map_put(b->p->ctx, &b->meanings, name, COPY_ARRAY(b->p->ctx, Meaning, &meaning, 1));
}

static Meaning meaning_of(const BodyParser *b, const char *at, const char *name)
{
    const Meaning *meaning = map_get(&b->meanings, name);
    if (!meaning)
        fail_at(b->p, at, "%s is not defined before this use", quoted_name(b->p->ctx, name));
    return *meaning;
}

void add_axis_name(BodyParser *b, const char *at, const char *name)
{
    if (b->axis_count == MAX_AXES)
        fail_at(b->p, at, "loops nest deeper than the limit of %d", MAX_AXES);
    for (int a = 0; a < b->axis_count; a++)
        if (b->axis_names[a] == name)
            fail_at(b->p, at, "%s is already an axis", quoted_name(b->p->ctx, name));
    b->axis_names[b->axis_count++] = name;
}

static int parse_axis(const BodyParser *b)
{
    for (int a = 0; a < b->axis_count; a++)
        if (accept_word(b->p, b->axis_names[a]))
            return a;
    fail_expecting(b->p, "the name of an axis");
}

/* affine ::= `-`? term ((`+` | `-`) term)*
 * term ::= integer | (integer `*`)? axis */
static const Affine *parse_affine(const BodyParser *b, bool is_first)
{
    Parser *p = b->p;
    Affine affine = {0};
    for (; is_first || *p->at == '+' || *p->at == '-'; is_first = false) {
        const char *at = p->at;
        const int64_t sign = !accept(p, "+") && accept(p, "-") ? -1 : 1;
        const bool has_number = is_digit(*p->at);
        const int64_t scale = sign * (has_number ? parse_size(p, 0) : 1);
        int64_t *sum =
            !has_number || accept(p, "*") ? &affine.scale[parse_axis(b)] : &affine.constant;
        if (*sum)
            fail_at(p, at, "an offset names each axis, and its constant, only once");
        *sum = scale;
    }
    return affine_intern(p->ctx, &affine);
}

static int64_t append_digit(const Parser *p, int64_t outer, int64_t extent, int64_t index)
{
    const int64_t whole = saturating_add(saturating_mul(outer, extent), index);
    if (whole < -MAX_TEXT_NUMBER || whole > MAX_TEXT_NUMBER)
        fail_at(p, p->at, "the offset is above the limit of 2^48");
    return whole;
}

/* The indices after the first. */
static const Affine *parse_inner_indices(const BodyParser *b, const Type *type, Affine offset)
{
    Parser *p = b->p;
    for (int d = 1; d < type->rank; d++) {
        expect(p, ",");
        const Affine *index = parse_affine(b, true);
        offset.constant = append_digit(p, offset.constant, type->dims[d], index->constant);
        for (int a = 0; a < b->axis_count; a++)
            offset.scale[a] = append_digit(p, offset.scale[a], type->dims[d], index->scale[a]);
    }
    return affine_intern(p->ctx, &offset);
}

/* offset ::= `[` (affine,+ | `(` expr `)` affine) `]`
 * One affine alone counts row-major elements. */
const Affine *parse_offset(BodyParser *b, const Type *type, const Expr **more)
{
    expect(b->p, "[");
    *more = NULL;
    if (accept(b->p, "(")) {
        *more = parse_typed_expr(b, ELEM_I32);
        expect(b->p, ")");
    }
    const Affine *affine = parse_affine(b, !*more);
    if (type && !*more && *b->p->at == ',')
        affine = parse_inner_indices(b, type, *affine);
    expect(b->p, "]");
    return affine;
}

static bool is_compute_type(Elem elem)
{
    return elem != ELEM_NONE && compute_type(elem) == elem;
}

/* constant ::= number (`:` type)?, an i32 without one */
static Expr parse_constant(Parser *p)
{
    const char *start = p->at;
    parse_number(p);
    const Elem type = accept(p, ":") ? parse_elem(p) : ELEM_I32;
    const char *end = p->token_end;
    p->at = start;
    const Scalar value = scalar_from_bits(type, parse_element_bits(p, type));
    advance_to(p, end);
    return (Expr){.kind = EXPR_CONSTANT, .type = type, .value = value};
}

static void parse_arguments(BodyParser *b, Expr *node, int count)
{
    for (; node->arg_count < count; node->arg_count++) {
        if (node->arg_count || node->affine)
            expect(b->p, ",");
        node->args[node->arg_count] = parse_expr(b);
    }
    expect(b->p, ")");
}

static Expr parse_prim(BodyParser *b, const char *at, const char *name)
{
    Expr node = {.kind = EXPR_PRIM};
    while (node.prim < PRIM_COUNT && strcmp(prims[node.prim].name, name) != 0)
        node.prim++;
    if (node.prim == PRIM_COUNT)
        fail_at(b->p, at, "%s is not a primitive", quoted_name(b->p->ctx, name));
    parse_arguments(b, &node, prims[node.prim].arity);
    if (!prim_accepts(node.prim, node.args))
        fail_at(b->p, at, "'%s' does not take arguments of these types", name);
    return node;
}

/* call ::= `index(` affine `)` | `within(` affine `in` extent `,` expr `,` expr `)`
 *        | name `(` expr,+ `)` */
static Expr parse_call(BodyParser *b, const char *at, const char *name)
{
    Expr node = {0};
    int count = 0;
    if (strcmp(name, "index") == 0) {
        node = (Expr){.kind = EXPR_INDEX, .affine = parse_affine(b, true)};
    } else if (b->body.generic && strcmp(name, "within") == 0) {
        node = (Expr){.kind = EXPR_WITHIN, .affine = parse_affine(b, true)};
        expect_word(b->p, "in");
        node.extent = parse_size(b->p, 0);
        count = 2;
    } else if (b->body.function && strcmp(name, "when") == 0) {
        node.kind = EXPR_WHEN;
        count = 3;
    } else if (b->body.function && strcmp(name, "splat") == 0) {
        node.kind = EXPR_SPLAT;
        count = 1;
    } else {
        return parse_prim(b, at, name);
    }
    parse_arguments(b, &node, count);
    if (count > 1 && node.args[count - 2]->type != node.args[count - 1]->type)
        fail_at(b->p, at, "'%s' chooses between values of different types", name);
    return node;
}

static Expr parse_named(BodyParser *b, const char *at, Meaning meaning)
{
    const Function *function = b->body.function;
    if (meaning.expr)
        return *meaning.expr;
    if (function && !function->variables.items[meaning.slot].is_pointer)
        return (Expr){.kind = EXPR_VARIABLE, .slot = meaning.slot};
    if (*b->p->at != '[')
        fail_at(b->p, at, "a tensor or a pointer needs an offset, as in 'name[0]'");
    Expr load = {.kind = EXPR_LOAD, .slot = meaning.slot};
    load.affine = parse_offset(
        b, function ? NULL : b->body.generic->inputs.items[meaning.slot]->type, &load.args[0]);
    load.arg_count = load.args[0] != NULL;
    return load;
}

static const Expr *finish_expr(BodyParser *b, const char *at, const Expr *structure)
{
    const Expr implied = implied_expr(b->body, structure);
    Expr node = implied;
    accept_fields(b->p, expr_fields, &node);
    if (!is_compute_type(node.type))
        fail_at(b->p, at, "a value is an i32, an i64, an f32 or an f64");
    if (b->body.generic && (node.type != implied.type || node.lanes || node.stride ||
                            (node.kind == EXPR_LOAD && node.storage != implied.storage)))
        fail_at(b->p, at, "only a kernel may choose a value's type, lanes and stride");
    if ((node.kind == EXPR_LOAD || node.depth) && node.storage == ELEM_NONE)
        fail_at(b->p, at, "the value needs a storage type");
    const Expr *expr = expr_node(b->p->ctx, node);
    if (expr->height > MAX_HEIGHT)
        fail_at(b->p, at, "the expression is deeper than the limit of %d", MAX_HEIGHT);
    return expr;
}

/* expr ::= (constant | call | name offset?) fields? */
const Expr *parse_expr(BodyParser *b)
{
    Parser *p = b->p;
    const char *at = p->at;
    Expr node;
    if (!peek_word(p).length) {
        node = parse_constant(p);
        return finish_expr(b, at, &node);
    }
    const char *name = parse_word(p);
    const bool is_call = accept(p, "(");
    const Meaning meaning = is_call ? (Meaning){0} : meaning_of(b, at, name);
    reader_enter(p->reader, loc_at(p, at));
    node = is_call ? parse_call(b, at, name) : parse_named(b, at, meaning);
    reader_leave(p->reader);
    return meaning.expr && *p->at != '<' ? meaning.expr : finish_expr(b, at, &node);
}

const Expr *parse_typed_expr(BodyParser *b, Elem type)
{
    const char *at = b->p->at;
    const Expr *expr = parse_expr(b);
    if (expr->type != type)
        fail_at(b->p, at, "expected a value of type %s, found one of %s", elem_name(type),
                elem_name(expr->type));
    return expr;
}
