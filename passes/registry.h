/* Every pass and named pipeline that a user can ask for. */
#ifndef TOSA2C_PASSES_REGISTRY_H
#define TOSA2C_PASSES_REGISTRY_H

#include "passes/pass.h"

/* passes/entry */
extern const Pass bind_entry_pass;
extern const Pass check_entry_pass;

/* passes/tflite */
extern const Pass tfl_to_tosa_pass;
extern const Pass onnx_to_tosa_pass;

/* passes/state */
extern const Pass seal_weights_pass;
extern const Pass bind_state_pass;
extern const Pass update_state_pass;

/* passes/stream */
extern const Pass stream_windows_pass;

/* passes/tosa: checking and shapes */
extern const Pass repair_departures_pass;
extern const Pass tosa_attach_target_pass;
extern const Pass tosa_infer_shapes_pass;
extern const Pass tosa_make_broadcastable_pass;
extern const Pass tosa_validate_pass;

/* passes/tosa: rewrites */
extern const Pass rewrite_draft_ops_pass;
extern const Pass inline_pass;
extern const Pass symbol_dce_pass;
extern const Pass canonicalize_pass;
extern const Pass cse_pass;
extern const Pass tosa_layerwise_constant_fold_pass;
extern const Pass tosa_reduce_transposes_pass;
extern const Pass tosa_optional_decompositions_pass;
extern const Pass tosa_arith_const_to_tosa_const_pass;
extern const Pass tosa_convert_integer_type_to_signless_pass;
extern const Pass tosa_narrow_i64_to_i32_pass;
extern const Pass tosa_narrow_f64_to_f32_pass;
extern const Pass drop_zero_filters_pass;
extern const Pass note_checksums_pass;

/* passes/lower */
extern const Pass tosa_to_arith_pass;
extern const Pass tosa_to_scf_pass;
extern const Pass tosa_to_tensor_pass;
extern const Pass tosa_to_linalg_named_pass;
extern const Pass tosa_to_linalg_pass;
extern const Pass tosa_to_mlprogram_pass;
extern const Pass tosa_lower_effects_pass;

/* The back end */
extern const Pass fuse_pass;
extern const Pass prepare_strategy_pass;
extern const Pass split_channels_pass;
extern const Pass split_patches_pass;
extern const Pass join_pieces_pass;
extern const Pass order_for_memory_pass;
extern const Pass apply_strategy_pass;
extern const Pass plan_contractions_pass;
extern const Pass split_reductions_pass;
extern const Pass fill_lanes_pass;
extern const Pass narrow_ranges_pass;
extern const Pass tabulate_pass;
extern const Pass stage_operands_pass;
extern const Pass stage_pools_pass;
extern const Pass cut_finishes_pass;
extern const Pass specialize_rescales_pass;
extern const Pass tie_weights_pass;
extern const Pass group_rows_pass;
extern const Pass group_for_memory_pass;
extern const Pass pad_in_place_pass;
extern const Pass compute_in_place_pass;
extern const Pass pack_bytes_pass;
extern const Pass schedule_pass;
extern const Pass pack_weights_pass;
extern const Pass bufferize_pass;
extern const Pass count_accesses_pass;
extern const Pass generate_loops_pass;
extern const Pass plan_memory_pass;
extern const Pass verify_plan_pass;
extern const Pass verify_accesses_pass;

/* Ends with NULL. */
extern const Pass *const all_passes[];

#endif
