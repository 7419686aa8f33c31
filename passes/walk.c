#include "passes/pass.h"

typedef struct {
    const PassRun *run;
    void (*visit)(Op *op, void *user);
    void *user;
    VEC(Op *) constants; /* that the current op reads */
} Walk;

static void visit_and_collect(Op *op, void *user)
{
    Walk *walk = user;
    for (int i = 0; i < op->operand_count; i++)
        if (value_static(op_operand(op, i)))
            VEC_PUSH(walk->run->ctx, &walk->constants, op_operand(op, i)->op);
    walk->visit(op, walk->user);
    while (walk->constants.count) {
        Op *constant = VEC_POP(&walk->constants);
        if (constant->parent && op_is_dead(constant))
            op_erase(constant);
    }
    collect_constants_if_grown(walk->run->collector, walk->run->root);
}

void walk_replacing_constants(const PassRun *run, void (*visit)(Op *op, void *user), void *user)
{
    op_walk(run->root, visit_and_collect, &(Walk){run, visit, .user = user});
    erase_dead_ops(run->root);
}
