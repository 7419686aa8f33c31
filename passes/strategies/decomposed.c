/* What MLIR's own pipeline would hand to the lowering. */
#include "passes/registry.h"
#include "passes/strategies/strategy.h"

const Strategy decomposed_strategy = {
    .name = "decomposed",
    .summary = "MLIR's optional decompositions first",
    .tosa_pass = &tosa_optional_decompositions_pass,
};
