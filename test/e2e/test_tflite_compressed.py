"""Weights behind TFLM_DECODE. test/tflite holds the same encodings to TensorFlow Lite Micro."""

import numpy as np
import pytest
from tflite_compression import HUFFMAN, LOOKUP, PRUNING, decoder_operands
from tflite_runs import pattern, refusal, run_calls
from tflite_writer import Model

VALUES = pattern([3, 7], 1, -3, 3).round()


def compressed(method, type="i8", **quantization):
    model = Model()
    g = model.main
    weights = g.constant(VALUES, type, name="weights", **quantization)
    operands = decoder_operands(g, weights, method)
    g.outputs = [g.op("TFLM_DECODE", operands, weights), g.input([1])]
    return model, *operands


@pytest.mark.parametrize(
    ("method", "type", "quantization"),
    [
        (LOOKUP, "f32", {}),
        (LOOKUP, "i8", {"scale": np.ones(3)}),
        (LOOKUP, "i64", {"scale": np.ones(7), "axis": 1}),
        (HUFFMAN, "i8", {}),
        (HUFFMAN, "i16", {}),
        (PRUNING, "i32", {}),
        (PRUNING, "i8", {"scale": np.ones(3), "zero_point": np.array([-1, 0, 2])}),
    ],
)
def test_weights_are_expanded(cli, tmp_path, method, type, quantization):
    model, *_ = compressed(method, type, **quantization)
    got, _ = run_calls(cli, tmp_path, model, [np.zeros([2, 1])], "--interpret")
    np.testing.assert_array_equal(got[0], VALUES)


@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("scales", [{}, {"scale": np.ones(3)}, {"scale": np.ones(7), "axis": 1}])
def test_tables_lie_along_the_axis_that_the_header_names(cli, tmp_path, axis, scales):
    model = Model()
    g = model.main
    weights = g.constant(VALUES, "i8", **scales)
    operands = decoder_operands(g, weights, LOOKUP, axis=axis)
    g.outputs = [g.op("TFLM_DECODE", operands, weights), g.input([1])]
    got, _ = run_calls(cli, tmp_path, model, [np.zeros([2, 1])], "--interpret")
    np.testing.assert_array_equal(got[0], VALUES)


@pytest.mark.parametrize("method", [LOOKUP, HUFFMAN, PRUNING])
@pytest.mark.parametrize(
    ("operand", "length", "cause"), [(0, 2, "codes are"), (1, 9, "header is"), (1, 18, "table is")]
)
def test_a_short_operand_is_refused(cli, tmp_path, method, operand, length, cause):
    model, *operands = compressed(method)
    operands[operand].data = operands[operand].data[:length]
    assert f"'weights' is compressed, and its {cause} too short" in refusal(cli, tmp_path, model)


def test_a_huffman_table_that_leads_to_itself_is_refused(cli, tmp_path):
    model, codes, tables = compressed(HUFFMAN)
    codes.data[:] = tables.data[16:] = 0
    assert "codes are too short" in refusal(cli, tmp_path, model)


def test_another_method_gets_advice(cli, tmp_path):
    model, _, tables = compressed(LOOKUP)
    tables.data[0] = 127
    assert "use the .tflite file from before that step" in refusal(cli, tmp_path, model)
