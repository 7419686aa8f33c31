#include "emit/c_kernel.h"

#include <inttypes.h>
#include <string.h>

#include "emit/c_text.h"
#include "support/integer.h"

typedef struct {
    CScope scope;
    CallTarget *functions; /* how the kernel's own are called */
    FunctionSet *set;
    const char *prefix;
    bool may_overlap, has_bands;
} Printing;

static void print_list(Printing *p, const StmtList *list, int depth);

static const char *value_type(Context *ctx, const Variable *variable)
{
    if (variable->is_spread)
        return "tosa_vsums";
    if (variable->depth)
        return format_string(ctx, "tosa_%s%sx%d", variable->lanes ? "v" : "",
                             c_storage_suffix(variable->type), variable->depth);
    if (variable->lanes)
        return format_string(ctx, "tosa_v%s", c_storage_suffix(variable->type));
    return c_storage_type(variable->type);
}

static const char *declaration(Context *ctx, const Variable *variable, const char *qualifier)
{
    return format_string(ctx, "%s%s %s%s%s", variable->is_written ? "" : "const ",
                         value_type(ctx, variable), variable->is_pointer ? "*" : "", qualifier,
                         variable->name);
}

static void print_stored_value(CScope *scope, const Expr *address, const Expr *value)
{
    const char *small_float = c_small_float(address->storage);
    if (small_float)
        text_printf(scope->out, "tosa_%sencode_%s(", value->lanes ? "v" : "", small_float);
    c_expr(scope, value);
    text_puts(scope->out, small_float ? ")" : "");
}

static void print_scalar_store(CScope *scope, const Expr *address, const Expr *value)
{
    const Elem storage = address->storage;
    const bool is_copy =
        value->kind == EXPR_LOAD && value->storage == storage && storage != ELEM_U32;
    c_element(scope, address);
    text_puts(scope->out, " = ");
    if (is_copy) {
        c_element(scope, value);
    } else if (!elem_is_float(storage) && elem_bytes(storage) < elem_bytes(value->type) &&
               value->kind != EXPR_CONSTANT) {
        text_printf(scope->out, "(%s)", c_storage_type(storage));
        c_operand(scope, value);
    } else {
        print_stored_value(scope, address, value);
    }
}

static void print_store(CScope *scope, const Stmt *stmt)
{
    Text *out = scope->out;
    const Expr *address = stmt->address;
    if (!address->lanes && !address->depth) {
        print_scalar_store(scope, address, stmt->values.items[0]);
        return;
    }
    const bool is_strided = address->lanes && !address->depth && address->stride != 1;
    const bool is_partial = address->lanes && address->lanes < scope->target->lanes;
    text_printf(out, "tosa_%s",
                !address->lanes ? "store"
                : is_strided    ? "vscatter"
                : is_partial    ? "vstoren"
                                : "vstore");
    if (stmt->values.count > 1)
        text_printf(out, "%d", stmt->values.count);
    text_printf(out, "_%s(", c_access_suffix(out->ctx, address));
    c_vector_address(scope, address);
    if (is_strided)
        text_printf(out, ", %" PRId64, address->stride);
    for (int i = 0; i < stmt->values.count; i++) {
        text_puts(out, ", ");
        print_stored_value(scope, address, stmt->values.items[i]);
    }
    if (is_strided || is_partial)
        c_lane_count(scope, address);
    text_putc(out, ')');
}

static void print_block_move(CScope *scope, const Stmt *stmt, bool may_overlap)
{
    const Elem storage = stmt->address->storage;
    const Expr *source = stmt->values.items[0];
    may_overlap |= stmt->kind == STMT_COPY && source->slot == stmt->address->slot;
    text_printf(scope->out, "tosa_%s(",
                stmt->kind == STMT_FILL ? "memset"
                : may_overlap           ? "memmove"
                                        : "memcpy");
    c_address(scope, stmt->address);
    text_puts(scope->out, ", ");
    if (stmt->kind == STMT_FILL && source->kind != EXPR_CONSTANT) {
        c_expr(scope, source);
    } else if (stmt->kind == STMT_FILL) {
        Scalar stored = {0};
        elem_store(storage, &stored, 0, source->value);
        text_printf(scope->out, "%d", *(const unsigned char *)&stored);
    } else {
        c_address(scope, source);
    }
    text_printf(scope->out, ", %" PRId64 ")", stmt->count * elem_bytes(storage));
}

void c_call(Text *out, const CallTarget *function, int count, const char *const *arguments)
{
    const char **all = NEW_ARRAY(out->ctx, const char *, count + function->constants.count);
    for (int i = 0; i < count; i++)
        all[i] = arguments[i];
    for (int i = 0; i < function->constants.count; i++) {
        Text literal = {.ctx = out->ctx};
        c_literal(&literal, function->constants.items[i]->type,
                  function->constants.items[i]->value);
        all[count + i] = text_finish(&literal);
    }
    c_list(out, function->name, count + function->constants.count, all);
}

static void print_call(Printing *p, const Stmt *stmt)
{
    Text *out = p->scope.out;
    const char **arguments = NEW_ARRAY(out->ctx, const char *, stmt->values.count);
    for (int i = 0; i < stmt->values.count; i++) {
        Text argument = {.ctx = out->ctx};
        p->scope.out = &argument;
        if (stmt->values.items[i]->kind == EXPR_LOAD)
            c_address(&p->scope, stmt->values.items[i]);
        else
            c_expr(&p->scope, stmt->values.items[i]);
        arguments[i] = text_finish(&argument);
    }
    p->scope.out = out;
    c_call(out, &p->functions[stmt->variable], stmt->values.count, arguments);
}

static void print_simple(Printing *p, const Stmt *stmt)
{
    CScope *scope = &p->scope;
    const Variable *variables = scope->function->variables.items;
    if (stmt->kind == STMT_STORE) {
        print_store(scope, stmt);
    } else if (stmt->kind == STMT_COPY || stmt->kind == STMT_FILL) {
        print_block_move(scope, stmt, p->may_overlap);
    } else if (stmt->kind == STMT_CALL) {
        print_call(p, stmt);
    } else {
        if (stmt->kind == STMT_LET)
            text_puts(scope->out, declaration(scope->out->ctx, &variables[stmt->variable], ""));
        else
            c_variable(scope, stmt->variable);
        text_puts(scope->out, " = ");
        if (stmt->address)
            c_address(scope, stmt->address);
        else
            c_expr(scope, stmt->values.items[0]);
    }
    text_puts(scope->out, ";\n");
}

static void print_for_header(CScope *scope, const Stmt *stmt)
{
    const char *name = scope->function->variables.items[stmt->variable].name;
    if (stmt->axis != NO_AXIS)
        scope->axis_variables[stmt->axis] = stmt->variable;
    text_printf(scope->out, "for (int32_t %s = ", name);
    c_expr(scope, stmt->values.items[0]);
    text_printf(scope->out, "; %s < ", name);
    c_expr(scope, stmt->values.items[1]);
    text_printf(scope->out, "; %s++) ", name);
}

/* Where the last part may be short, unrolling makes its length a constant. */
static void print_parts_header(Text *out, int64_t lanes, int depth)
{
    if (lanes > 4 && (lanes & (lanes - 1))) {
        text_puts(out, "TOSA_UNROLL\n");
        c_indent(out, depth);
    }
    text_printf(out,
                "for (int32_t first_lane = 0; first_lane < %" PRId64 "; first_lane += TOSA_LANES) ",
                lanes);
}

static void print_parallel_header(Printing *p, const Stmt *stmt, int depth)
{
    Text *out = p->scope.out;
    const char *band = p->scope.function->variables.items[stmt->variable].name;
    const char *bands = p->scope.function->variables.items[stmt->variable + 1].name;
    p->has_bands = true;
    text_printf(out, "const int %s = tosa_bands(%" PRId64 ");\n", bands, stmt->count);
    text_printf(
        out, "#ifdef _OPENMP\n#pragma omp parallel for num_threads(%s) schedule(static)\n#endif\n",
        bands);
    c_indent(out, depth);
    text_printf(out, "for (int %s = 0; %s < %s; %s++) ", band, band, bands, band);
}

/* Of what is printed so far. On Arm, saturating a vector sets a sticky flag of the same state. */
static bool uses_float_state(const Printing *p)
{
    return p->scope.floats || target_has(p->scope.target, STORES_SATURATE);
}

/* A band only calls functions, which are printed by now. */
static void print_band(Printing *p, const StmtList *body, int depth)
{
    const bool switches = uses_float_state(p);
    if (switches) {
        c_line(p->scope.out, depth, "tosa_float_state callers_floats;");
        c_line(p->scope.out, depth, "tosa_enter_floats(&callers_floats);");
    }
    print_list(p, body, depth);
    if (switches)
        c_line(p->scope.out, depth, "tosa_leave_floats(&callers_floats);");
}

static void print_stmt(Printing *p, const Stmt *stmt, int depth)
{
    Text *out = p->scope.out;
    c_indent(out, depth);
    if (stmt->kind == STMT_FOR) {
        print_for_header(&p->scope, stmt);
    } else if (stmt->kind == STMT_PARALLEL) {
        print_parallel_header(p, stmt, depth);
    } else if (stmt->kind == STMT_PARTS) {
        print_parts_header(out, stmt->count, depth);
    } else if (stmt->kind != STMT_BLOCK) {
        print_simple(p, stmt);
        return;
    } else if (stmt->values.count) {
        text_puts(out, "if (");
        c_expr(&p->scope, stmt->values.items[0]);
        text_puts(out, ") ");
    }
    text_puts(out, "{\n");
    const bool was_in_parts = p->scope.is_in_parts;
    p->scope.is_in_parts |= stmt->kind == STMT_PARTS;
    (stmt->kind == STMT_PARALLEL ? print_band : print_list)(p, &stmt->body, depth + 1);
    p->scope.is_in_parts = was_in_parts;
    c_indent(out, depth);
    text_puts(out, "}\n");
}

static void print_list(Printing *p, const StmtList *list, int depth)
{
    for (int i = 0; i < list->count; i++)
        print_stmt(p, list->items[i], depth);
}

static void print_comment(Text *out, const Function *function, const char *name, const char *twin)
{
    const Loc loc = function->loc;
    text_puts(out, "/* ");
    if (loc_line(out->ctx, loc)) {
        const char *slash = strrchr(loc.source->name, '/');
        c_comment_text(out, slash ? slash + 1 : loc.source->name);
        text_printf(out, ":%d  ", loc_line(out->ctx, loc));
    }
    c_comment_text(out, function->sources);
    if (loc.origin && loc.origin->layer) {
        text_puts(out, "\n * layer ");
        c_comment_text(out, loc.origin->layer);
    }
    text_puts(out, "\n * ");
    c_comment_text(out, function->description);
    if (twin)
        text_printf(out, "\n * %s() would be the same as %s(), which serves for both.", name, twin);
    text_puts(out, twin ? " */\n\n" : " */\n");
}

typedef VEC(const char *) Parameters;

static void define(const Printing *p, PrintedFunction *printed, const char *name,
                   const Parameters *parameters, const Text *body)
{
    const Function *function = p->scope.function;
    Text declarator = {.ctx = body->ctx};
    Text text = {.ctx = body->ctx};
    Text *out = &text;
    c_list(&declarator, name, parameters->count, parameters->items);
    text_puts(out, function->has_status ? "{\n    int status = 0;\n" : "{\n");
    for (int i = 0; i < function->parameter_count; i++)
        if (!p->scope.is_used[i])
            text_printf(out, "    (void)%s;\n", function->variables.items[i].name);
    text_append(out, body->bytes, body->length);
    text_puts(out, function->has_status ? "    return status;\n}\n\n" : "}\n\n");
    printed->result = function->has_status ? "int" : "void";
    printed->declarator = text_finish(&declarator);
    printed->body_length = text.length;
    printed->body = text_finish(&text);
}

static Text print_body(Printing *p, const Function *function)
{
    Context *ctx = p->set->ctx;
    Text body = {.ctx = ctx};
    FunctionFamily *family = p->set->is_final ? map_get(&p->set->families, function) : NULL;
    if (family)
        family_settle(ctx, family);
    p->scope = (CScope){&body,
                        p->set->target,
                        function,
                        .floats = p->scope.floats,
                        .family = family,
                        .is_used = NEW_ARRAY(ctx, bool, function->variables.count)};
    for (int i = 0, axis = 0; i < function->parameter_count; i++)
        if (function->variables.items[i].is_axis)
            p->scope.axis_variables[axis++] = i;
    print_list(p, &function->body, 1);
    p->scope.out = NULL;
    return body;
}

/* Those of the function whose body has just been printed. Adds its constants to `call`. */
static Parameters parameters_of(Printing *p, CallTarget *call)
{
    Context *ctx = p->set->ctx;
    const Function *function = p->scope.function;
    Parameters parameters = {0};
    for (int i = 0; i < function->parameter_count; i++) {
        Variable parameter = function->variables.items[i];
        parameter.is_written |= !parameter.is_pointer;
        VEC_PUSH(ctx, &parameters,
                 declaration(ctx, &parameter,
                             parameter.is_pointer && !p->may_overlap ? "TOSA_RESTRICT " : ""));
    }
    for (int i = 0; p->scope.family && i < p->scope.family->places.count; i++) {
        const Expr *constant = p->scope.constants.items[p->scope.family->places.items[i]];
        VEC_PUSH(ctx, &call->constants, constant);
        VEC_PUSH(ctx, &parameters,
                 format_string(ctx, "%s " CONSTANT_PARAMETER, c_storage_type(constant->type), i));
    }
    return parameters;
}

/* A division needs its divisor known, and on a microcontroller the runtime looks at constants. */
static const void *identity(const Printing *p, const Parameters *parameters, const Text *body)
{
    Text whole = {.ctx = body->ctx};
    c_list(&whole, "", parameters->count, parameters->items);
    text_append(&whole, body->bytes, body->length);
    const bool stands_alone =
        p->scope.divides_vectors || !target_has(p->set->target, HAS_AMPLE_MEMORY);
    for (int i = 0; !p->set->is_final && stands_alone && i < p->scope.constants.count; i++) {
        c_literal(&whole, p->scope.constants.items[i]->type, p->scope.constants.items[i]->value);
        text_putc(&whole, ' ');
    }
    const void *key = intern_bytes(body->ctx, whole.bytes, whole.length);
    text_free(&whole);
    return key;
}

static void join_family(const Printing *p, const void *key)
{
    Context *ctx = p->set->ctx;
    FunctionFamily *family = map_get(&p->set->families_by_text, key);
    if (!family)
        map_put(ctx, &p->set->families_by_text, key, family = NEW(ctx, FunctionFamily));
    VEC_PUSH(ctx, &family->members, p->scope.constants);
    map_put(ctx, &p->set->families, p->scope.function, family);
}

static CallTarget print_function(Printing *p, const Function *function)
{
    Context *ctx = p->set->ctx;
    CallTarget call = {0};
    Text body = print_body(p, function);
    const Parameters parameters = parameters_of(p, &call);
    const void *key = identity(p, &parameters, &body);
    if (!p->set->is_final)
        join_family(p, key);
    const char *twin = map_get(&p->set->names, key);
    const char *name = format_string(ctx, "%s%s", p->prefix, function->name);
    Text comment = {.ctx = ctx};
    if (function->sources)
        print_comment(&comment, function, name, twin);
    PrintedFunction printed = {.comment = text_finish(&comment)};
    if (!twin) {
        map_put(ctx, &p->set->names, key, name);
        define(p, &printed, name, &parameters, &body);
    }
    VEC_PUSH(ctx, &p->set->items, printed);
    text_free(&body);
    call.name = twin ? twin : name;
    return call;
}

Callee c_kernel(FunctionSet *set, const Kernel *kernel, const char *prefix, bool may_overlap)
{
    const int count = kernel->functions.count;
    KernelNeeds *needs = &set->needs;
    Printing p = {.scope = {.target = set->target},
                  .functions = NEW_ARRAY(set->ctx, CallTarget, count),
                  .set = set,
                  .prefix = prefix,
                  .may_overlap = may_overlap};
    for (int i = 0; i < count; i++)
        p.functions[i] = print_function(&p, &kernel->functions.items[i]);
    needs->floats = (FloatUse)max64(needs->floats, p.scope.floats);
    needs->uses_float_state |= uses_float_state(&p) || p.has_bands;
    needs->uses_threads |= p.has_bands;
    needs->has_whole_vectors |= p.scope.has_whole_vectors;
    return (Callee){p.functions[count - 1], p.has_bands            ? IN_HELD_STATE
                                            : uses_float_state(&p) ? IN_STANDARD_STATE
                                                                   : IN_ANY_STATE};
}
