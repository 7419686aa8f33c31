/* What validation adds to the ops' own rules: type rows, the target, and the rules that span ops. */
#include "tosa/validate.h"

#include "ir/builtin.h"
#include "support/text.h"
#include "tosa/captures.h"
#include "tosa/rules/check.h"
#include "tosa/shape.h"

/* Whether some tensor of the op's is written with a ui type, and not as quantized storage. */
static bool has_unsigned_type(const Op *op)
{
    for (int i = 0; i < op->operand_count + op->result_count; i++) {
        const Type *type = i < op->operand_count ? op_operand_type(op, i)
                                                 : op->results[i - op->operand_count].type;
        if (elem_is_unsigned(type->elem) && !type->quant)
            return true;
    }
    return false;
}

static const TypeRow *find_row(const Check *c)
{
    const TosaOp *entry = &tosa_ops[tosa_code(c->op)];
    const bool may_be_unsigned = entry->def.code == TOSA_RESCALE && c->allowances & ALLOW_UNALIGNED;
    if (!entry->rows || (entry->rows->elems[SLOT_IN] && !may_be_unsigned && has_unsigned_type(c->op)))
        return NULL;
    for (const TypeRow *row = entry->rows; row->profiles; row++) {
        TypeSlot slot = 0;
        while (slot < SLOT_COUNT && row->elems[slot] == elem_signless(c->elems[slot]))
            slot++;
        if (slot == SLOT_COUNT)
            return row;
    }
    return NULL;
}

/* Whether the op's types differ from some row's only in width, or as its entry allows. */
static bool has_row_of_same_kinds(const Check *c, const TosaOp *entry)
{
    for (const TypeRow *row = entry->rows; row->profiles; row++) {
        bool fits = true;
        for (TypeSlot slot = 0; slot < SLOT_COUNT; slot++) {
            const unsigned more = slot == SLOT_IN || slot == SLOT_OUT ? entry->more_kinds : 0;
            fits = fits && elem_kind(c->elems[slot]) & (elem_kind(row->elems[slot]) | more);
        }
        if (fits)
            return true;
    }
    return false;
}

static const char *elems_string(Context *ctx, const Elem elems[SLOT_COUNT])
{
    Text text = {.ctx = ctx};
    for (TypeSlot slot = 0; slot < SLOT_COUNT; slot++)
        if (elems[slot])
            text_printf(&text, "%s%s%s", text.length ? "," : "", slot == SLOT_ACC ? "acc " : "",
                        elem_name(elems[slot]));
    return text_finish(&text);
}

/* The row that asks for the smallest change; the input's type is the last thing to give up. */
static const TypeRow *nearest_row(const Check *c, const TosaOp *entry)
{
    const TypeRow *nearest = entry->rows;
    int least = INT32_MAX;
    for (const TypeRow *row = entry->rows; row->profiles; row++) {
        int distance = 0;
        for (TypeSlot slot = 0; slot < SLOT_COUNT; slot++) {
            const Elem have = c->elems[slot];
            const Elem want = row->elems[slot];
            if (have != want)
                distance += (slot == SLOT_IN ? 300 : 200) + 400 * (elem_kind(have) != elem_kind(want)) +
                            (int)abs64(elem_bits(have) - elem_bits(want));
        }
        if (distance < least) {
            least = distance;
            nearest = row;
        }
    }
    return nearest;
}

/* MLIR's allow-invalid-op-datatype-combinations alone takes types of any kind. */
static void check_rowless_types(Check *c)
{
    const TosaOp *entry = &tosa_ops[tosa_code(c->op)];
    const bool compiles = has_row_of_same_kinds(c, entry);
    forbid(c, compiles || !(c->allowances & ALLOW_DEPARTURES) ? ALLOW_ANY_TYPES : ALWAYS,
           "illegal: operation operand/result data types did not align with any profile or "
           "extension, got (%s), did you mean (%s)? Otherwise, please refer to the 'supported data "
           "types' for '%s' in the specification.",
           elems_string(c->ctx, c->elems), elems_string(c->ctx, nearest_row(c, entry)->elems),
           entry->def.name);
}

/* False if the type is no tensor that an op can compute with. */
static bool check_type(Check *c, const char *what, const Type *type)
{
    if (type->elem == ELEM_NONE) {
        forbid(c, ALWAYS, "is not profile-aligned: element type '%s' is not legal",
               type->text ? type->text : "none");
        return false;
    }
    for (int d = 0; d < type->rank && type->kind == TYPE_TENSOR; d++) {
        if (type->dims[d] == 0) {
            forbid(c, ALWAYS, "%s '%s' has a dimension of size zero, which TOSA does not allow", what,
                   type_string(c->ctx, type));
            return false;
        }
    }
    return true;
}

/* Tensors of one op mostly break a limit together, so only the first that does is reported. */
static bool check_types(Check *c)
{
    const Op *op = c->op;
    const bool is_variable = tosa_code(op) == TOSA_VARIABLE;
    const int errors_before = c->ctx->error_count;
    for (int i = 0; i < op->operand_count + op->result_count + is_variable; i++) {
        const char *what = i < op->operand_count ? "operand" : is_variable ? "variable type" : "result";
        const Type *type = is_variable             ? tosa_variable_type(c->ctx, op)
                           : i < op->operand_count ? op_operand_type(op, i)
                                                   : op->results[i - op->operand_count].type;
        if (!check_type(c, what, type))
            return false;
        if (c->ctx->error_count == errors_before)
            check_level_of_type(c, what, type);
    }
    return true;
}

static unsigned rounding_extension(const Op *op)
{
    if (tosa_code(op) != TOSA_RESCALE || op_string_is(op, "rounding_mode", "SINGLE_ROUND"))
        return 0;
    return op_string_is(op, "rounding_mode", "DOUBLE_ROUND") ? EXT_DOUBLEROUND : EXT_INEXACTROUND;
}

/* The first operand that needs the dynamic extension, or -1. */
static int variable_operand(const Op *op)
{
    const OperandSpec *specs = tosa_ops[tosa_code(op)].operands;
    for (int i = 0; specs[i].name; i++) {
        if (specs[i].kind != OPERAND_CONSTANT)
            continue;
        const Op *source = op_operand(op, i)->op;
        if (!source || !op_has_trait(source, TRAIT_CONSTANT))
            return i;
    }
    return -1;
}

static const char *extension_remedy(const Check *c, unsigned missing)
{
    return format_string(c->ctx, "needs extension %s; the target has %s",
                         name_set_string(c->ctx, extension_names, missing, " and "),
                         name_set_string(c->ctx, extension_names, c->env->extensions, ", "));
}

static void check_row_in_target(Check *c, const TypeRow *row)
{
    Context *ctx = c->ctx;
    const unsigned missing = row->extensions & ~c->env->extensions;
    if (!(row->profiles & c->env->profiles))
        forbid(c, ALLOW_OUTSIDE_TARGET,
               "illegal: requires%s [%s]%s but not enabled in target: needs profile %s; the target "
               "has %s",
               row->profiles == ALL_PROFILES ? " any of" : "",
               name_set_string(ctx, profile_names, row->profiles, ", "),
               row->extensions ? " to work with" : "",
               name_set_string(ctx, profile_names, row->profiles, " or "),
               name_set_string(ctx, profile_names, c->env->profiles, ", "));
    if (missing)
        forbid(c, ALLOW_OUTSIDE_TARGET, "illegal: requires%s [%s] but not enabled in target: %s",
               row->extensions & (row->extensions - 1) ? " all of" : "",
               name_set_string(ctx, extension_names, row->extensions, ", "),
               extension_remedy(c, missing));
}

static void check_extensions(Check *c)
{
    const Op *op = c->op;
    const unsigned rounding = rounding_extension(op) & ~c->env->extensions;
    if (rounding)
        forbid(c, ALWAYS, "failed attribute check: rounding_mode = %s requires extension [%s]: %s",
               op_string(op, "rounding_mode"), name_set_string(c->ctx, extension_names, rounding, ""),
               extension_remedy(c, rounding));
    const int operand = c->env->extensions & EXT_DYNAMIC ? -1 : variable_operand(op);
    if (operand >= 0)
        forbid(c, ALWAYS,
               "expected compile time resolvable constant, but got variable value for operand #%d: "
               "a variable %s %s",
               operand, operand_name(c, operand), extension_remedy(c, EXT_DYNAMIC));
}

/* Gives the op's row, or NULL. */
static const TypeRow *validate_op(Check *c)
{
    check_op(c);
    if (c->malformed || tosa_code(c->op) == TOSA_YIELD || !check_types(c))
        return NULL;
    const TypeRow *row = find_row(c);
    if (row)
        check_row_in_target(c, row);
    else if (tosa_ops[tosa_code(c->op)].rows)
        check_rowless_types(c);
    check_extensions(c);
    return row;
}

typedef struct {
    Context *ctx;
    const TargetEnv *env;
    unsigned allowances;
    bool in_module;
    Map variables; /* the first declaration of each interned name */
} Validator;

static const char *string_attr(const Op *op, const char *name)
{
    const Attr *attr = op_attr(op, name);
    return attr && attr->kind == ATTR_STRING ? attr->string : NULL;
}

static void declare_variable(Op *op, void *user)
{
    Validator *v = user;
    const char *name = tosa_code(op) == TOSA_VARIABLE ? string_attr(op, "sym_name") : NULL;
    if (name && !map_get(&v->variables, name))
        map_put(v->ctx, &v->variables, name, op);
}

static void check_variable_use(Check *c, const Map *variables)
{
    const Op *op = c->op;
    const char *name = op_string(op, tosa_code(op) == TOSA_VARIABLE ? "sym_name" : "name");
    const Op *declaration = map_get(variables, name);
    if (!declaration) {
        forbid(c, ALWAYS, "'%s' has not been declared by 'tosa.variable'", name);
        return;
    }
    if (tosa_code(op) == TOSA_VARIABLE) {
        if (declaration != op)
            forbid(c, ALWAYS, "illegal to have multiple declaration of '%s'", name);
        return;
    }
    const bool writes = tosa_code(op) == TOSA_VARIABLE_WRITE;
    const Type *type = writes ? op_operand_type(op, 0) : op_result(op)->type;
    const Type *declared = tosa_variable_type(c->ctx, declaration);
    if (!declared || (declared->elem == type->elem && type_dims_compatible(declared, type)))
        return;
    forbid(c, ALWAYS, "require same %s for '%s' ('%s') and the input tensor ('%s') of variable '%s'",
           declared->elem == type->elem ? "shapes" : "element type", writes ? "input1" : "output1",
           type_string(c->ctx, type), type_string(c->ctx, declared), name);
    diag_note(c->ctx, declaration->loc, "the variable is declared here");
}

static void check_isolation(Check *c)
{
    static const char *const names[2][2] = {{"then", "else"}, {"cond", "body"}};
    for (int r = 0; r < c->op->region_count; r++) {
        const UseList captures = region_captures(c->ctx, &c->op->regions[r]);
        if (captures.count)
            forbid(c, ALLOW_UNALIGNED,
                   "is not conformant to the TOSA specification. It requires the '%s' region is "
                   "isolated from above, but '%s' in it uses an outer value" MENDED,
                   names[tosa_code(c->op) == TOSA_WHILE_LOOP][r], captures.items[0]->user->def->name);
    }
}

/* An op is reported before those in its regions, so that errors come in the file's order. */
static void validate_below(Validator *v, const Op *root)
{
    for (int r = 0; r < root->region_count; r++) {
        FOR_EACH_OP (op, &root->regions[r]) {
            const TosaCode code = tosa_code(op);
            Check c = {.ctx = v->ctx, .op = op, .env = v->env, .allowances = v->allowances};
            if (op->def->family == FAMILY_FOREIGN)
                forbid(&c, ALLOW_FOREIGN, "is not an operator of TOSA 1.0");
            if (code)
                validate_op(&c);
            if (code && !c.malformed && !(v->allowances & ALLOW_UNALIGNED))
                check_isolation(&c);
            if (code >= TOSA_VARIABLE && code <= TOSA_VARIABLE_READ && !c.malformed && v->in_module)
                check_variable_use(&c, &v->variables);
            validate_below(v, op);
        }
    }
}

bool tosa_validate(Context *ctx, Op *root, const TargetEnv *env, unsigned allowances)
{
    const int errors_before = ctx->error_count;
    Validator v = {ctx, env, allowances, .in_module = builtin_code(root) == BUILTIN_MODULE};
    if (v.in_module)
        op_walk(root, declare_variable, &v);
    validate_below(&v, root);
    map_clear(ctx, &v.variables);
    return ctx->error_count == errors_before;
}

static Check silent_check(Context *ctx, const Op *op, unsigned allowances)
{
    static const TargetEnv full = {ALL_PROFILES, ALL_EXTENSIONS, LEVEL_NONE};
    return (Check){.ctx = ctx, .op = op, .env = &full, .allowances = allowances, .silent = true};
}

const char *tosa_op_problem(Context *ctx, const Op *op)
{
    Check c = silent_check(ctx, op, VALIDATE_LENIENT);
    if (tosa_code(op))
        validate_op(&c);
    return c.problem;
}

OpNeeds tosa_op_needs(Context *ctx, const Op *op)
{
    if (!tosa_code(op))
        return (OpNeeds){.has_row = true};
    Check c = silent_check(ctx, op, ALLOW_ANY_TYPES);
    const TypeRow *row = validate_op(&c);
    OpNeeds needs = {.has_row = row || !tosa_ops[tosa_code(op)].rows, .level = c.level};
    if (!row)
        return needs;
    const bool several = row->extensions & (row->extensions - 1);
    needs.any_profile = row->profiles;
    needs.any_extension = several ? 0 : row->extensions;
    needs.all_extensions = (several ? row->extensions : 0) | rounding_extension(op) |
                           (variable_operand(op) >= 0 ? EXT_DYNAMIC : 0);
    return needs;
}

typedef struct {
    Context *ctx;
    TargetEnv env;
} EnvSearch;

static void add_needs(Op *op, void *user)
{
    EnvSearch *search = user;
    const OpNeeds needs = tosa_op_needs(search->ctx, op);
    if (needs.any_profile != ALL_PROFILES)
        search->env.profiles |= needs.any_profile;
    search->env.extensions |= needs.any_extension | needs.all_extensions;
    if (needs.level > search->env.level)
        search->env.level = needs.level;
}

TargetEnv tosa_smallest_env(Context *ctx, Op *root)
{
    EnvSearch search = {ctx, {.level = LEVEL_8K}};
    op_walk(root, add_needs, &search);
    if (!search.env.profiles)
        search.env.profiles = PRO_INT;
    return search.env;
}
