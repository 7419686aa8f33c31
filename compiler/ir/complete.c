#include "ir/complete.h"

#include "support/text.h"

enum { MAX_LISTED_OPS = 20 };

void refuse_foreign_ops(Context *ctx, Loc loc, int count, const char *const *names)
{
    Text list = {.ctx = ctx};
    Map seen = {0};
    int kinds = 0;
    for (int i = 0; i < count; i++) {
        if (map_get(&seen, names[i]))
            continue;
        map_put(ctx, &seen, names[i], names[i]);
        if (kinds++ < MAX_LISTED_OPS)
            text_printf(&list, "%s%s", list.length ? ", " : "", quoted_name(ctx, names[i]));
    }
    if (kinds > MAX_LISTED_OPS)
        text_printf(&list, " and %d more", kinds - MAX_LISTED_OPS);
    diag_fatal(ctx, loc,
               "the model holds ops that are not TOSA: %s; finish its conversion to TOSA, or "
               "replace the layers that the converter cannot lower",
               text_string(&list));
}

typedef struct {
    Context *ctx;
    const Op *first_foreign, *first_elided;
    VEC(const char *) foreign_names;
} Gaps;

static bool is_elided(const Attr *attr)
{
    return attr && attr->kind == ATTR_DENSE && !attr->data && !dense_is_sealed(attr);
}

static void find_gaps(Op *op, void *user)
{
    Gaps *gaps = user;
    if (op->def->family == FAMILY_FOREIGN) {
        gaps->first_foreign = gaps->first_foreign ? gaps->first_foreign : op;
        VEC_PUSH(gaps->ctx, &gaps->foreign_names, op->def->name);
    }
    if (!gaps->first_elided && !op->operand_count &&
        (is_elided(op_attr(op, "values")) || is_elided(op_attr(op, "value")) ||
         is_elided(op_attr(op, "initial_value"))))
        gaps->first_elided = op;
}

void require_complete(Context *ctx, Op *root)
{
    Gaps gaps = {.ctx = ctx};
    op_walk(root, find_gaps, &gaps);
    if (gaps.first_foreign)
        refuse_foreign_ops(ctx, gaps.first_foreign->loc, gaps.foreign_names.count,
                           gaps.foreign_names.items);
    if (gaps.first_elided)
        op_fatal(ctx, gaps.first_elided,
                 "has no values: they were elided, or the file was cut before its resources; "
                 "export the model again without the --mlir-elide-* options or a "
                 "large_elements_limit");
}
