/* Lets the chosen strategy rewrite the TOSA, before it is lowered. */
#include "passes/registry.h"
#include "passes/strategies/strategy.h"

static void run(const PassRun *run)
{
    const Pass *pass = model_strategy(run->codegen)->tosa_pass;
    if (pass)
        pass->run(&(PassRun){run->ctx, run->root, pass, NULL, run->codegen, run->collector});
}

const Pass prepare_strategy_pass = {
    .name = "prepare-strategy",
    .summary = "Run the lowering strategy's own pass on the TOSA, if it has one",
    .run = run,
};
