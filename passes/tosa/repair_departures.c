/* Turns what exporters write outside the specification into valid TOSA, where the meaning is clear.
 * tosa/repair.h has the rewrites; this is one:
 *
 *     %0 = tosa.mul %a, %b, %shift : (tensor<4xi16>, tensor<4xi16>, tensor<1xi8>) -> tensor<4xi16>
 *
 *     %1 = tosa.mul %a, %b, %shift : (tensor<4xi16>, tensor<4xi16>, tensor<1xi8>) -> tensor<4xi32>
 *     %0 = tosa.cast %1 : (tensor<4xi32>) -> tensor<4xi16>
 */
#include "passes/registry.h"
#include "tosa/repair.h"

typedef struct {
    Context *ctx;
    bool changed;
} Repairs;

static void repair(Op *op, void *user)
{
    Repairs *repairs = user;
    repairs->changed |= repair_departures(repairs->ctx, op);
}

static void run(const PassRun *run)
{
    Repairs repairs = {.ctx = run->ctx};
    op_walk(run->root, repair, &repairs);
    /* A replaced operand may itself be invalid, as an empty constant is. */
    if (repairs.changed)
        erase_dead_ops(run->root);
}

const Pass repair_departures_pass = {
    .name = "repair-departures",
    .summary = "Turn what exporters write outside the specification into valid TOSA",
    .anchor = ANCHOR_FUNCTION,
    .run = run,
};
