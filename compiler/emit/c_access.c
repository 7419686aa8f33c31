#include "emit/c_access.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "support/integer.h"

/* A term of a sum: a name times a scale, or with no name a constant. Gives whether the sum is still
 * empty, as a term of 0 is left out. */
static bool add_term(Text *out, const char *name, int64_t scale, bool is_empty)
{
    if (!scale)
        return is_empty;
    text_puts(out, scale < 0 ? (is_empty ? "-" : " - ") : (is_empty ? "" : " + "));
    text_puts(out, name ? name : "");
    if (!name || abs64(scale) != 1)
        text_printf(out, "%s%" PRId64, name ? " * " : "", abs64(scale));
    return false;
}

/* `skipped` names a further term, or is NULL. */
static void print_affine(CScope *scope, const Affine *affine, const char *skipped, bool is_empty)
{
    for (int a = 0; a < MAX_AXES; a++)
        if (affine->scale[a])
            is_empty = add_term(scope->out, c_use_variable(scope, scope->axis_variables[a]),
                                affine->scale[a], is_empty);
    is_empty = add_term(scope->out, NULL, affine->constant, is_empty);
    is_empty = add_term(scope->out, skipped, skipped != NULL, is_empty);
    text_puts(scope->out, is_empty ? "0" : "");
}

/* In a ring of one row the offset is `row % 1`. Only the verifier needs it, so C leaves it out. */
static bool is_only_row(const Expr *offset)
{
    const Expr *slot = expr_is_prim(offset, PRIM_MUL) ? offset->args[0] : offset;
    return expr_is_prim(slot, PRIM_REM) && expr_is_int(slot->args[1], 1);
}

static const Expr *scalar_offset(const Expr *access)
{
    const Expr *offset = access->args[0];
    return offset && !offset->lanes && !is_only_row(offset) ? offset : NULL;
}

static void print_offset(CScope *scope, const Expr *access, const char *skipped)
{
    if (scalar_offset(access))
        c_summand(scope, scalar_offset(access));
    print_affine(scope, access->affine, skipped, !scalar_offset(access));
}

static void print_element(CScope *scope, const Expr *access, const char *skipped)
{
    c_variable(scope, access->slot);
    text_putc(scope->out, '[');
    print_offset(scope, access, skipped);
    text_putc(scope->out, ']');
}

void c_prefetch(CScope *scope, const Expr *access)
{
    const bool is_written = scope->function->variables.items[access->slot].is_written;
    text_printf(scope->out, "tosa_prefetch_to_%s(", is_written ? "write" : "read");
    c_variable(scope, access->slot);
    text_puts(scope->out, ", ");
    print_offset(scope, access, NULL);
    text_putc(scope->out, ')');
}

void c_address_after(CScope *scope, const Expr *access, const char *skipped)
{
    if (skipped || scalar_offset(access) || !affine_equal(access->affine, &(Affine){0})) {
        text_putc(scope->out, '&');
        print_element(scope, access, skipped);
    } else {
        c_variable(scope, access->slot);
    }
}

/* From the first lane of a whole vector to that of the running part. It is added to the pointer, as
 * inside the subscript it would cost the loop 1 or 2 % more instructions. */
static void print_part_offset(CScope *scope, const Expr *vector)
{
    if (scope->is_in_parts && vector->lanes)
        add_term(scope->out, "first_lane", vector->stride, false);
}

void c_address(CScope *scope, const Expr *access)
{
    c_address_after(scope, access, NULL);
}

static void print_vector_address(CScope *scope, const Expr *access)
{
    c_address(scope, access);
    print_part_offset(scope, access);
}

/* As a further argument. */
static void print_lane_count(CScope *scope, const Expr *access)
{
    text_printf(scope->out, scope->is_in_parts ? ", TOSA_PART(%d, first_lane)" : ", %d",
                access->lanes);
}

static const char *operand_suffix(Context *ctx, const Expr *access)
{
    return format_string(ctx, "%sx%d", c_storage_suffix(access->storage), access->depth);
}

/* Of the runtime's functions that move these elements: "i8", "word". */
static const char *access_suffix(Context *ctx, const Expr *access)
{
    if (!access->depth)
        return c_storage_suffix(access->storage);
    return access->depth * elem_bytes(access->storage) == 4 ? "word" : operand_suffix(ctx, access);
}

static void print_ramp(CScope *scope, const Expr *vector)
{
    text_puts(scope->out, "tosa_vramp(");
    print_affine(scope, vector->affine, NULL, true);
    print_part_offset(scope, vector);
    text_printf(scope->out, ", %" PRId64 ")", vector->stride);
}

void c_index(CScope *scope, const Expr *index)
{
    if (index->lanes)
        print_ramp(scope, index);
    else
        print_affine(scope, index->affine, NULL, true);
}

static void print_gather(CScope *scope, const Expr *load)
{
    Text *out = scope->out;
    const bool is_computed = load->arg_count && load->args[0]->lanes;
    const bool is_lookup = load->flags & EXPR_WRAPS || (is_computed && load->storage == ELEM_I32);
    text_printf(out, "tosa_v%s_%s(", is_lookup ? "lookup" : "gather",
                c_storage_suffix(load->storage));
    if (!is_computed) {
        print_vector_address(scope, load);
        text_printf(out, ", tosa_vramp(0, %" PRId64 ")", load->stride);
    } else {
        c_variable(scope, load->slot);
        const bool has_ramp = load->stride || !affine_equal(load->affine, &(Affine){0});
        text_puts(out, has_ramp ? ", tosa_vadd_i32(" : ", ");
        c_expr(scope, load->args[0]);
        if (has_ramp) {
            text_puts(out, ", ");
            print_ramp(scope, load);
            text_putc(out, ')');
        }
    }
    print_lane_count(scope, load);
    text_putc(out, ')');
}

static void print_word_lookup(CScope *scope, const Expr *load)
{
    text_printf(scope->out, "tosa_%slookup_word(", c_width_prefix(load));
    c_variable(scope, load->slot);
    text_puts(scope->out, ", ");
    c_expr(scope, load->args[0]);
    text_putc(scope->out, ')');
}

static void print_raw_load(CScope *scope, const Expr *load)
{
    Text *out = scope->out;
    const bool is_gather = load->arg_count && load->args[0]->lanes;
    if (load->depth && is_byte_lookup(load)) {
        print_word_lookup(scope, load);
    } else if (!load->lanes && !load->depth) {
        text_puts(out, load->storage == ELEM_U32 ? "(int64_t)" : "");
        print_element(scope, load, NULL);
    } else if (!load->depth && (is_gather || load->stride != 1)) {
        print_gather(scope, load);
    } else {
        const bool is_partial = load->lanes && load->stride && load->lanes < scope->target->lanes;
        const bool is_apart = load->depth && is_partial && load->stride != load->depth;
        const char *verb = load->lanes && !load->stride ? "splat"
                           : is_apart                   ? "gather"
                           : is_partial                 ? "loadn"
                                                        : "load";
        text_printf(out, "tosa_%s%s_%s(", c_width_prefix(load), verb,
                    load->lanes ? access_suffix(out->ctx, load) : operand_suffix(out->ctx, load));
        print_vector_address(scope, load);
        if (is_apart)
            text_printf(out, ", %" PRId64, load->stride);
        if (is_partial)
            print_lane_count(scope, load);
        text_puts(out, ")");
    }
}

void c_load(CScope *scope, const Expr *load)
{
    const char *small_float = c_small_float(load->storage);
    if (load->storage == ELEM_F16 && load->lanes == scope->target->lanes && load->lanes > 1 &&
        load->stride == 1 && !(load->arg_count && load->args[0]->lanes)) {
        text_puts(scope->out, "tosa_vload_f16(");
        print_vector_address(scope, load);
        text_putc(scope->out, ')');
        return;
    }
    if (small_float)
        text_printf(scope->out, "tosa_%sdecode_%s(", c_width_prefix(load), small_float);
    print_raw_load(scope, load);
    text_puts(scope->out, small_float ? ")" : "");
}

static void print_stored_value(CScope *scope, const Expr *address, const Expr *value)
{
    const char *small_float = c_small_float(address->storage);
    if (small_float)
        text_printf(scope->out, "tosa_%sencode_%s(", c_width_prefix(value), small_float);
    c_expr(scope, value);
    text_puts(scope->out, small_float ? ")" : "");
}

static void print_scalar_store(CScope *scope, const Expr *address, const Expr *value)
{
    const Elem storage = address->storage;
    const bool is_copy =
        value->kind == EXPR_LOAD && value->storage == storage && storage != ELEM_U32;
    print_element(scope, address, NULL);
    text_puts(scope->out, " = ");
    if (is_copy) {
        print_element(scope, value, NULL);
    } else if (!elem_is_float(storage) && elem_bytes(storage) < elem_bytes(value->type) &&
               value->kind != EXPR_CONSTANT) {
        c_narrowed(scope, value, storage);
    } else {
        print_stored_value(scope, address, value);
    }
}

static bool need_not_saturate(const CScope *scope, const Stmt *store)
{
    return target_has(scope->target, SHIFTS_SATURATE) && store->address->storage == ELEM_I8 &&
           !store->address->depth &&
           range_contains(elem_range(ELEM_I8), store->values.items[0]->range);
}

void c_store(CScope *scope, const Stmt *stmt)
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
                !address->lanes                  ? "store"
                : is_strided                     ? "vscatter"
                : is_partial                     ? "vstoren"
                : need_not_saturate(scope, stmt) ? "vput"
                                                 : "vstore");
    if (stmt->values.count > 1)
        text_printf(out, "%d", stmt->values.count);
    text_printf(out, "_%s(", access_suffix(out->ctx, address));
    print_vector_address(scope, address);
    if (is_strided)
        text_printf(out, ", %" PRId64, address->stride);
    for (int i = 0; i < stmt->values.count; i++) {
        text_puts(out, ", ");
        print_stored_value(scope, address, stmt->values.items[i]);
    }
    if (is_strided || is_partial)
        print_lane_count(scope, address);
    text_putc(out, ')');
}
