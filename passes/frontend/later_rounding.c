#include "passes/frontend/later_rounding.h"

#include "ir/builtin.h"

/* A search that meets more uses cannot rule a rounding out, so it reports one. */
enum { MAX_USES = 4096 };

/* A normalized number is not whole by design. Residual branches join all the layer norms of a
 * transformer, and without this limit one comparison at its end would make them all exact. */
enum { MAX_NORMS_PASSED = 1 };

typedef VEC(const Op *) Users;

typedef struct {
    Context *ctx;
    UserRole *role_of;
    Map seen;
    Users pending; /* ops whose results are still to be followed */
    Users norms;   /* the same, but after one more normalization */
    int use_count;
} Search;

/* What leaves a function that the model calls is out of sight. */
static FloatUse use_by(const Search *s, const Op *user)
{
    if (builtin_code(user) != BUILTIN_RETURN)
        return s->role_of(user);
    return op_string_is(op_parent(user), "sym_visibility", "private") ? USE_ROUNDS : USE_OTHER;
}

/* True if a user rounds the value. Notes those that hand it on. */
static bool visit_users(Search *s, const Value *value)
{
    FOR_EACH_USE (use, value) {
        const FloatUse role = use_by(s, use->user);
        if (role == USE_ROUNDS || ++s->use_count > MAX_USES)
            return true;
        if (role == USE_OTHER || map_get(&s->seen, use->user))
            continue;
        map_put(s->ctx, &s->seen, use->user, use->user);
        Users *list = role == USE_NORMALIZES ? &s->norms : &s->pending;
        VEC_PUSH(s->ctx, list, use->user);
    }
    return false;
}

static bool visit_pending(Search *s)
{
    while (s->pending.count) {
        const Op *op = VEC_POP(&s->pending);
        for (int i = 0; i < op->result_count; i++)
            if (visit_users(s, &op->results[i]))
                return true;
    }
    return false;
}

bool is_rounded_later(Context *ctx, const Value *result, UserRole *role_of)
{
    Search s = {ctx, role_of, .use_count = 0};
    bool is_rounded = visit_users(&s, result);
    for (int passed = 0; !is_rounded && passed <= MAX_NORMS_PASSED; passed++) {
        is_rounded = visit_pending(&s);
        s.pending = s.norms;
        s.norms = (Users){0};
    }
    map_clear(ctx, &s.seen);
    return is_rounded;
}
