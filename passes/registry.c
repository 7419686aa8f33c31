#include "passes/registry.h"

const Pass *const all_passes[] = {
    /* passes/entry */
    &bind_entry_pass,
    &check_entry_pass,

    /* passes/tflite */
    &tfl_to_tosa_pass,
    &onnx_to_tosa_pass,

    /* passes/state */
    &seal_weights_pass,
    &bind_state_pass,
    &update_state_pass,

    /* passes/stream */
    &stream_windows_pass,

    /* passes/tosa: checking and shapes */
    &repair_departures_pass,
    &tosa_attach_target_pass,
    &tosa_infer_shapes_pass,
    &tosa_make_broadcastable_pass,
    &tosa_validate_pass,

    /* passes/tosa: rewrites */
    &rewrite_draft_ops_pass,
    &inline_pass,
    &symbol_dce_pass,
    &canonicalize_pass,
    &cse_pass,
    &tosa_layerwise_constant_fold_pass,
    &tosa_reduce_transposes_pass,
    &tosa_optional_decompositions_pass,
    &tosa_arith_const_to_tosa_const_pass,
    &tosa_convert_integer_type_to_signless_pass,
    &tosa_narrow_i64_to_i32_pass,
    &tosa_narrow_f64_to_f32_pass,
    &drop_zero_filters_pass,
    &note_checksums_pass,

    /* passes/lower */
    &tosa_to_arith_pass,
    &tosa_to_scf_pass,
    &tosa_to_tensor_pass,
    &tosa_to_linalg_named_pass,
    &tosa_to_linalg_pass,
    &tosa_to_mlprogram_pass,
    &tosa_lower_effects_pass,

    /* The back end */
    &fuse_pass,
    &narrow_ranges_pass,
    &tabulate_pass,
    &prepare_strategy_pass,
    &split_channels_pass,
    &split_patches_pass,
    &join_pieces_pass,
    &order_for_memory_pass,
    &apply_strategy_pass,
    &plan_contractions_pass,
    &split_reductions_pass,
    &fill_lanes_pass,
    &stage_operands_pass,
    &stage_pools_pass,
    &cut_finishes_pass,
    &specialize_rescales_pass,
    &tie_weights_pass,
    &group_rows_pass,
    &group_for_memory_pass,
    &pad_in_place_pass,
    &compute_in_place_pass,
    &pack_bytes_pass,
    &schedule_pass,
    &pack_weights_pass,
    &bufferize_pass,
    &count_accesses_pass,
    &generate_loops_pass,
    &plan_memory_pass,
    &verify_plan_pass,
    &verify_accesses_pass,

    NULL,
};
