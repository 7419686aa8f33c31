/* The passes that lower TOSA, under MLIR's names. They are one lowering, each applied to its share
 * of the ops, and may run in any order.
 *
 *     %y = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
 *
 * becomes a generic op with one parallel axis d0 of extent 4, which stores abs(%x[d0]) at d0. */
#include "passes/lower/lowering.h"
#include "passes/registry.h"

static void to_arith(const PassRun *run)
{
    const bool with_scales = pass_flag(run, "include-apply-rescale");
    lower_ops(run, SHARE_CONSTANTS | (with_scales ? SHARE_APPLY_SCALE : 0));
}

static void to_scf(const PassRun *run)
{
    lower_ops(run, SHARE_CONTROL_FLOW);
}

static void to_tensor(const PassRun *run)
{
    lower_ops(run, SHARE_DATA_MOVEMENT);
}

static void to_linalg_named(const PassRun *run)
{
    lower_ops(run, SHARE_NAMED);
}

static void to_linalg(const PassRun *run)
{
    lower_ops(run, SHARE_GENERIC);
}

static void to_mlprogram(const PassRun *run)
{
    lower_ops(run, SHARE_VARIABLES);
}

static void lower_effects(const PassRun *run)
{
    lower_ops(run, SHARE_VARIABLES | SHARE_CUSTOM);
}

const Pass tosa_to_arith_pass = {
    .name = "tosa-to-arith",
    .summary = "Lower const to arith.constant",
    .options =
        (const PassOption[]){
            {"include-apply-rescale", OPTION_FLAG, .summary = "Lower apply_scale too"},
            IGNORED_OPTION("use-32-bit", OPTION_FLAG),
            {0},
        },
    .run = to_arith,
};

const Pass tosa_to_scf_pass = {
    .name = "tosa-to-scf",
    .summary = "Lower cond_if and while_loop to scf.if and scf.while",
    .run = to_scf,
};

const Pass tosa_to_tensor_pass = {
    .name = "tosa-to-tensor",
    .summary = "Lower data movement to views and generic ops",
    .run = to_tensor,
};

const Pass tosa_to_linalg_named_pass = {
    .name = "tosa-to-linalg-named",
    .summary = "Lower contractions and pools to generic ops",
    .options =
        (const PassOption[]){
            IGNORED_OPTION("prefer-conv2d-kernel-layout-hwcf", OPTION_FLAG),
            {0},
        },
    .run = to_linalg_named,
};

const Pass tosa_to_linalg_pass = {
    .name = "tosa-to-linalg",
    .summary = "Lower elementwise ops, reductions and the rest to generic ops",
    .options =
        (const PassOption[]){
            IGNORED_OPTION("disable-tosa-decompositions", OPTION_FLAG),
            IGNORED_OPTION("aggressive-reduce-constant", OPTION_FLAG),
            {0},
        },
    .run = to_linalg,
};

const Pass tosa_to_mlprogram_pass = {
    .name = "tosa-to-mlprogram",
    .summary = "Lower variables to the loop IR",
    .anchor = ANCHOR_ANY,
    .run = to_mlprogram,
};

const Pass tosa_lower_effects_pass = {
    .name = "tosa-lower-effects",
    .summary = "Lower variables and custom ops to the loop IR",
    .anchor = ANCHOR_ANY,
    .run = lower_effects,
};
