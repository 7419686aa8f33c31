/* What validation adds to the ops' own rules: type rows, the target, and rules across ops. */
#include "tosa/validate.h"

#include <string.h>

#include "ir/builtin.h"
#include "support/text.h"
#include "tosa/captures.h"
#include "tosa/rules/check.h"
#include "tosa/shape.h"

/* Where 1.1 restates a row with more profiles, that row comes later in the list, so a target of
 * 1.1 takes the last match. */
static const TypeRow *find_row(const Check *c)
{
    Elem elems[SLOT_COUNT];
    for (TypeSlot slot = 0; slot < SLOT_COUNT; slot++)
        elems[slot] = elem_signless(c->elems[slot]);
    const TypeRow *found = NULL;
    for (const TypeRow *row = tosa_ops[tosa_code(c->op)].rows; row && row->profiles; row++) {
        if (memcmp(row->elems, elems, sizeof elems) != 0)
            continue;
        if (c->env->version != VERSION_1_1)
            return row;
        found = row;
    }
    return found;
}

/* Whether the op's types differ from some row's only in width, or in a kind that `more_kinds`
 * allows. */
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

/* Lists the element types of the operands, the accumulator and the results. */
static const char *elems_string(const Check *c, const Elem elems[SLOT_COUNT])
{
    const TosaOp *entry = &tosa_ops[tosa_code(c->op)];
    Text text = {.ctx = c->ctx};
    for (const OperandSpec *spec = entry->operands; spec->name; spec++)
        if (spec->slot != SLOT_FREE)
            text_printf(&text, ",%s", elem_name(elems[spec->slot]));
    if (elems[SLOT_ACC])
        text_printf(&text, ",%s", elem_name(elems[SLOT_ACC]));
    for (int i = 0; i < entry->result_count || !text.length; i++)
        text_printf(&text, ",%s", elem_name(elems[entry->result_slot]));
    return text_finish(&text) + 1;
}

/* The row to suggest, which is the one that needs the smallest change. A change of kind costs
 * most, then a change of the input's type, then any other; the difference in bits breaks ties. */
static const TypeRow *nearest_row(const Check *c, const TosaOp *entry)
{
    const TypeRow *nearest = entry->rows;
    int least = INT32_MAX;
    for (const TypeRow *row = entry->rows; row->profiles; row++) {
        if (row->is_draft && c->env->version != VERSION_1_1)
            continue;
        int distance = 0;
        for (TypeSlot slot = 0; slot < SLOT_COUNT; slot++) {
            const Elem have = c->elems[slot];
            const Elem want = row->elems[slot];
            if (have != want)
                distance += (slot == SLOT_IN ? 300 : 200) +
                            400 * (elem_kind(have) != elem_kind(want)) +
                            (int)abs64(elem_bits(have) - elem_bits(want));
        }
        if (distance < least) {
            least = distance;
            nearest = row;
        }
    }
    return nearest;
}

/* For types that are in no row. ALLOW_ANY_TYPES alone accepts them all, as MLIR's
 * allow-invalid-op-datatype-combinations does. With ALLOW_DEPARTURES the op is to be compiled,
 * so its types must be of kinds that compile. */
static void check_rowless_types(Check *c)
{
    const TosaOp *entry = &tosa_ops[tosa_code(c->op)];
    const bool compiles = has_row_of_same_kinds(c, entry);
    const unsigned unless =
        compiles || !(c->allowances & ALLOW_DEPARTURES) ? ALLOW_ANY_TYPES : ALWAYS;
    if (c->allowances & unless)
        return;
    forbid(c, ALWAYS,
           "illegal: operation operand/result data types did not align with any profile or "
           "extension, got (%s), did you mean (%s)? Otherwise, please refer to the 'supported "
           "data types' for '%s' in the specification.",
           elems_string(c, c->elems), elems_string(c, nearest_row(c, entry)->elems),
           entry->def.name);
}

/* False if it reported an element type that TOSA does not have. */
static bool check_elem(Check *c, const Type *type)
{
    const bool is_unsigned = elem_is_unsigned(type->elem) && !type->quant;
    if (type->quant && !type->quant->scale)
        forbid(c, ALLOW_DEPARTURES, "is not profile-aligned: element type '%s' is not legal",
               type->quant->text);
    if (type->elem != ELEM_NONE && type->elem != ELEM_F64 && !is_unsigned)
        return true;
    unsigned unless = type->elem ? ALLOW_DEPARTURES : ALWAYS;
    if (is_unsigned && tosa_code(c->op) == TOSA_RESCALE)
        unless |= ALLOW_UNALIGNED;
    forbid(c, unless, "is not profile-aligned: element type '%s' is not legal%s", elem_string(type),
           is_unsigned  ? "; the pass tosa-convert-integer-type-to-signless removes it"
           : type->elem ? "; the pass tosa-narrow-f64-to-f32 removes it"
                        : "");
    return c->allowances & unless;
}

/* Tensors of one op mostly break a limit together, so only the first that does is reported. */
static bool check_types(Check *c)
{
    const Op *op = c->op;
    if (tosa_code(op) == TOSA_VARIABLE) {
        const Type *type = tosa_variable_type(c->ctx, op);
        if (type_count(type) == 0)
            forbid(c, ALWAYS, "has the type '%s': no dimension may have size zero",
                   type_string(c->ctx, type));
        check_level_of_type(c, "variable type", type);
        return check_elem(c, type);
    }
    bool within_level = true;
    for (int i = 0; i < op->operand_count + op->result_count; i++) {
        const bool is_operand = i < op->operand_count;
        const Type *type =
            is_operand ? op_operand_type(op, i) : op->results[i - op->operand_count].type;
        if (!check_elem(c, type))
            return false;
        const int findings = c->findings;
        if (within_level)
            check_level_of_type(c, is_operand ? "operand" : "result", type);
        within_level = within_level && c->findings == findings;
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

/* A row that the draft adds to an op of 1.0 counts as a departure, which compiles for any
 * target. */
static void check_row(Check *c, const TypeRow *row)
{
    const bool extends_op = row->is_draft && !tosa_is_draft(tosa_code(c->op));
    if (extends_op && c->allowances & ALLOW_ANY_TYPES)
        return;
    if (!extends_op || c->env->version == VERSION_1_1)
        check_row_in_target(c, row);
    else if (row->extensions & EXT_INT64)
        require_draft(c, ALLOW_OUTSIDE_TARGET,
                      "i64, which needs the extension int64 or the pass tosa-narrow-i64-to-i32,");
    else
        require_draft(c, ALWAYS,
                      format_string(c->ctx, "the row of types (%s)", elems_string(c, row->elems)));
}

static void check_extensions(Check *c)
{
    const Op *op = c->op;
    const unsigned rounding = rounding_extension(op) & ~c->env->extensions;
    if (rounding)
        forbid(c, ALWAYS, "failed attribute check: rounding_mode = %s requires extension [%s]: %s",
               op_string(op, "rounding_mode"),
               name_set_string(c->ctx, extension_names, rounding, ""),
               extension_remedy(c, rounding));
    if (op_int(op, "round") && c->elems[SLOT_IN] == ELEM_I64 && !(c->env->profiles & PRO_INT))
        forbid(c, ALLOW_OUTSIDE_TARGET | ALLOW_DEPARTURES, "round = true needs profile pro_int");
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
        check_row(c, row);
    else if (tosa_ops[tosa_code(c->op)].rows)
        check_rowless_types(c);
    check_extensions(c);
    return row;
}

typedef struct {
    Context *ctx;
    const TargetEnv *env;
    unsigned allowances;
    const Op *module; /* NULL when validating a function alone */
    Map variables;    /* the first declaration of each interned name */
} Validator;

static void declare_variable(Op *op, void *user)
{
    Validator *v = user;
    const Op *scope = op_parent(op);
    while (builtin_code(scope) != BUILTIN_MODULE)
        scope = op_parent(scope);
    const char *name = tosa_code(op) == TOSA_VARIABLE ? op_string(op, "sym_name") : NULL;
    if (name && scope == v->module && !map_get(&v->variables, name))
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
    const char *mismatch = declared ? type_mismatch(c->ctx, writes ? "'input1'" : "'output1'", type,
                                                    "the input tensor", declared)
                                    : NULL;
    if (mismatch)
        forbid(c, ALWAYS, "%s, as variable '%s' is declared", mismatch, name);
}

static void check_isolation(Check *c)
{
    static const char *const names[2][2] = {{"then", "else"}, {"cond", "body"}};
    for (int r = 0; r < 2; r++) {
        const UseList captures = region_captures(c->ctx, &c->op->regions[r]);
        if (captures.count)
            forbid(c, ALLOW_UNALIGNED,
                   "is not conformant to the TOSA specification. It requires the '%s' region is "
                   "isolated from above. '%s' in it uses an outer value" MENDED,
                   names[tosa_code(c->op) == TOSA_WHILE_LOOP][r],
                   captures.items[0]->user->def->name);
    }
}

/* An op is reported before those in its regions, so that errors come in the file's order. */
static void validate_below(Validator *v, const Op *root)
{
    for (int r = 0; r < root->region_count; r++) {
        FOR_EACH_OP (op, &root->regions[r]) {
            const TosaCode code = tosa_code(op);
            Check c = {.ctx = v->ctx, .op = op, .env = v->env, .allowances = v->allowances};
            if (code)
                validate_op(&c);
            if (code && op->region_count && !c.malformed && !(v->allowances & ALLOW_UNALIGNED))
                check_isolation(&c);
            if (tosa_uses_variable(code) && !c.malformed && v->module)
                check_variable_use(&c, &v->variables);
            if (builtin_code(op) == BUILTIN_MODULE)
                tosa_validate(v->ctx, op, v->env, v->allowances);
            else
                validate_below(v, op);
        }
    }
}

bool tosa_validate(Context *ctx, Op *root, const TargetEnv *env, unsigned allowances)
{
    const int errors_before = ctx->error_count;
    Validator v = {ctx, env, allowances,
                   .module = builtin_code(root) == BUILTIN_MODULE ? root : NULL};
    if (v.module)
        op_walk(root, declare_variable, &v);
    validate_below(&v, root);
    map_clear(ctx, &v.variables);
    return ctx->error_count == errors_before;
}

static Check silent_check(Context *ctx, const Op *op, unsigned allowances)
{
    static const TargetEnv full = {ALL_PROFILES, ALL_EXTENSIONS, LEVEL_NONE, VERSION_UNSTATED};
    return (Check){.ctx = ctx, .op = op, .env = &full, .allowances = allowances, .silent = true};
}

static Check validate_leniently(Context *ctx, const Op *op)
{
    Check c = silent_check(ctx, op, VALIDATE_LENIENT);
    if (tosa_code(op))
        validate_op(&c);
    return c;
}

const char *tosa_op_problem(Context *ctx, const Op *op)
{
    const Check c = validate_leniently(ctx, op);
    if (!c.problem && c.is_draft)
        return "is in a form of TOSA 1.1; run tosa-infer-shapes and rewrite-draft-ops first";
    return c.problem;
}

bool tosa_is_valid_draft(Context *ctx, const Op *op)
{
    const Check c = validate_leniently(ctx, op);
    return !c.problem && c.is_draft;
}

OpNeeds tosa_op_needs(Context *ctx, const Op *op)
{
    if (!tosa_code(op))
        return (OpNeeds){.has_row = true};
    Check c = silent_check(ctx, op, VALIDATE_STRICT);
    const TypeRow *row = validate_op(&c);
    OpNeeds needs = {.has_row = row || !tosa_ops[tosa_code(op)].rows,
                     .level = c.level,
                     .version = c.is_draft || (row && row->is_draft) ? VERSION_1_1 : VERSION_1_0};
    if (!row)
        return needs;
    const bool several = row->extensions & (row->extensions - 1);
    needs.any_profile = op_int(op, "round") ? PRO_INT : row->profiles;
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
    if (needs.version > search->env.version)
        search->env.version = needs.version;
}

TargetEnv tosa_smallest_env(Context *ctx, Op *root)
{
    EnvSearch search = {ctx, {.level = LEVEL_8K}};
    op_walk(root, add_needs, &search);
    if (!search.env.profiles)
        search.env.profiles = PRO_INT;
    return search.env;
}
