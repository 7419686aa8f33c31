#include "emit/c_kernel.h"

#include <string.h>

#include "emit/c_sliced.h"
#include "emit/c_text.h"
#include "support/integer.h"
#include "support/path.h"

static void print_comment(Text *out, const Function *function, const char *name, const char *twin)
{
    const Loc loc = function->loc;
    text_puts(out, "/* ");
    if (loc_line(out->ctx, loc)) {
        c_comment_text(out, base_name(loc.source->name));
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

static void define_function(const Printing *p, PrintedFunction *printed, const char *name,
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

static Text print_body(Printing *p, const Function *function, CallTarget *call)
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
                        .has_whole_vectors = p->scope.has_whole_vectors,
                        .family = family,
                        .is_used = NEW_ARRAY(ctx, bool, function->variables.count)};
    for (int i = 0, axis = 0; i < function->parameter_count; i++)
        if (function->variables.items[i].is_axis)
            p->scope.axis_variables[axis++] = i;
    if (p->set->budget)
        call->progress_words = c_sliced_body(p);
    else
        c_statements(p, &function->body, 1);
    p->scope.out = NULL;
    return body;
}

/* The parameters of the function whose body has just been printed. Adds its constants to `call`. */
static Parameters parameters_of(Printing *p, CallTarget *call)
{
    Context *ctx = p->set->ctx;
    const Function *function = p->scope.function;
    Parameters parameters = {0};
    if (p->set->budget) {
        VEC_PUSH(ctx, &parameters, "tosa_budget *budget");
        VEC_PUSH(ctx, &parameters, "int32_t *progress");
    }
    for (int i = 0; i < function->parameter_count; i++) {
        Variable parameter = function->variables.items[i];
        parameter.is_written |= !parameter.is_pointer;
        VEC_PUSH(ctx, &parameters,
                 c_declaration(ctx, &parameter,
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

/* The key by which equal functions are found. A draft leaves out the constants, so that functions
 * which differ only in those form a family. It keeps them where the C compiler needs to see them:
 * for a divisor, and on a microcontroller, whose runtime picks instructions by their values. */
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
    Text body = print_body(p, function, &call);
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
        define_function(p, &printed, name, &parameters, &body);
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
    needs->uses_float_state |= c_uses_float_state(&p) || p.has_bands;
    needs->uses_matrix |= p.has_matrix;
    needs->uses_threads |= p.has_bands;
    needs->has_whole_vectors |= p.scope.has_whole_vectors;
    return (Callee){p.functions[count - 1], p.has_bands              ? IN_HELD_STATE
                                            : c_uses_float_state(&p) ? IN_STANDARD_STATE
                                                                     : IN_ANY_STATE};
}
