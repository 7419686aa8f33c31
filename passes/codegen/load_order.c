/* A load only ever moves up, past other steps, and only while registers are free to hold it.
 *
 *     load, mac, load, mac, mac  ->  load, load, mac, mac, mac    where loads run in a pipeline
 *     load, load, mac, mac, mac  ->  load, mac, load, mac, mac    where a load overlaps a product
 */
#include "passes/codegen/load_order.h"

#include "support/integer.h"

/* For addresses, or in vectors for a product on its way. */
enum { SPARE_REGISTERS = 1 };

typedef struct {
    const Expr *load;
    int place; /* the step before which it is made */
    int last_use;
    int registers;
} Operand;

typedef struct {
    Context *ctx;
    VEC(Operand) operands; /* in the order of their first uses */
    int *room;             /* the registers that are free at each step */
} Steps;

static bool is_step(const Stmt *stmt)
{
    const Expr *value = stmt->kind == STMT_SET ? stmt->values.items[0] : NULL;
    return value && value->kind == EXPR_PRIM && value->args[0]->kind == EXPR_VARIABLE &&
           value->args[0]->slot == stmt->variable;
}

static void note_use(Steps *s, const Expr *load, int step, int registers)
{
    for (int i = s->operands.count - 1; i >= 0; i--) {
        if (s->operands.items[i].load == load) {
            s->operands.items[i].last_use = step;
            return;
        }
    }
    VEC_PUSH(s->ctx, &s->operands, (Operand){load, step, step, registers});
}

static int count_sums(const Target *target, Stmt *const *steps, int count)
{
    int first = INT32_MAX;
    int last = -1;
    for (int i = 0; i < count; i++) {
        if (target->lanes == 1 || steps[i]->values.items[0]->lanes) {
            first = (int)min64(first, steps[i]->variable);
            last = (int)max64(last, steps[i]->variable);
        }
    }
    return last < 0 ? 0 : last - first + 1;
}

static Steps survey(Context *ctx, const Target *target, Stmt *const *steps, int count)
{
    Steps s = {ctx, .room = NEW_ARRAY(ctx, int, count)};
    const int free_registers =
        target->registers - count_sums(target, steps, count) - SPARE_REGISTERS;
    for (int i = 0; i < count; i++) {
        const Expr *step = steps[i]->values.items[0];
        /* A whole dot of scalars widens each operand into two registers. */
        const int registers = target->lanes == 1 && step->prim == PRIM_DOT ? 2 : 1;
        for (int a = 1; a < step->arg_count; a++)
            if (step->args[a]->kind == EXPR_LOAD &&
                (target->lanes == 1 || step->args[a]->lanes || step->args[a]->depth))
                note_use(&s, step->args[a], i, registers);
        s.room[i] = free_registers;
    }
    for (int k = 0; k < s.operands.count; k++) {
        const Operand *o = &s.operands.items[k];
        for (int i = o->place; i <= o->last_use; i++)
            s.room[i] -= o->registers;
    }
    return s;
}

static void move_up(Steps *s, Operand *operand, int place)
{
    for (int i = place; i < operand->place; i++)
        if (s->room[i] < operand->registers)
            return;
    while (operand->place > place)
        s->room[--operand->place] -= operand->registers;
}

static void gather_loads(Steps *s)
{
    for (int i = 1; i < s->operands.count; i++)
        move_up(s, &s->operands.items[i], s->operands.items[i - 1].place);
}

/* Puts a step between each two loads. Where loads outnumber the steps some must stay together, so
 * none moves far. */
static void spread_loads(Steps *s)
{
    enum { FARTHEST_MOVE = 2 };
    for (int i = s->operands.count - 2; i >= 0; i--) {
        Operand *operand = &s->operands.items[i];
        const int next = operand[1].place;
        if (next > 0 && operand->place - next < FARTHEST_MOVE)
            move_up(s, operand, next - 1);
    }
}

static void order_steps(Context *ctx, const Target *target, Stmt *const *steps, int count,
                        ExprList *loads)
{
    Steps s = survey(ctx, target, steps, count);
    (target->costs->load_order == LOADS_TOGETHER ? gather_loads : spread_loads)(&s);
    for (int i = 0; i < s.operands.count; i++)
        VEC_PUSH(ctx, &loads[s.operands.items[i].place], s.operands.items[i].load);
}

ExprList *order_loads(Context *ctx, const Target *target, Stmt *const *stmts, int count)
{
    ExprList *loads = NEW_ARRAY(ctx, ExprList, count);
    for (int first = 0, end = 0; target->costs->load_order && first < count; first = end + 1) {
        for (end = first; end < count && is_step(stmts[end]);)
            end++;
        if (end > first)
            order_steps(ctx, target, stmts + first, end - first, loads + first);
    }
    return loads;
}
