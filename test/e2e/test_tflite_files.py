"""The reader of .tflite files: what it keeps, and how it refuses damage."""

import numpy as np
import pytest
from flatbuffer_writer import flatbuffer
from tflite_runs import pattern, refusal, run_calls
from tflite_schema import OPERATORS
from tflite_writer import Model

WEIGHTS = np.float32([[1, 2, 0, 0], [3, 4, 0, 0], [0, 0, 0, 0], [0, 0, 5, 6]])


def ints(*values):
    return np.int32(values)


def raw_model():
    """y = x + w, as the fields of the schema."""
    tensors = [{0: ints(4, 4), 3: "x"}, {0: ints(4, 4), 2: np.uint32(1), 3: "w"}]
    tensors.append({0: ints(4, 4), 3: "y"})
    subgraph = {0: tensors, 1: ints(0), 2: ints(2), 3: [{1: ints(0, 1), 2: ints(2)}]}
    return {0: np.uint32(3), 1: [{}], 2: [subgraph], 4: [{}, {0: WEIGHTS.view(np.uint8).ravel()}]}


def changed(*path_and_value):
    model = place = raw_model()
    *path, last, value = path_and_value
    for step in path:
        place = place[step]
    place[last] = value
    return flatbuffer(b"TFL3", model)


def weights_of(cli, folder, data):
    (folder / "model.tflite").write_bytes(data)
    np.save(folder / "zeros.npy", np.zeros((4, 4), np.float32))
    cli("run", "model.tflite", "--interpret", "--input=zeros.npy")
    return np.load(folder / "out0.npy")


def quantized(**fields):
    return {0: ints(4, 4), 1: np.int8(9), 3: "x", 4: {int(k[1:]): v for k, v in fields.items()}}


TENSOR, OPERATOR = (2, 0, 0), (2, 0, 3, 0)
DAMAGED = {
    "tensor index 7 is out of range": changed(*OPERATOR, 1, ints(0, 7)),
    "tensor index -2 is out of range": changed(2, 0, 2, ints(-2)),
    "operator code 1 is out of range": changed(*OPERATOR, 0, np.uint32(1)),
    "'w' has buffer 9, but there are 2": changed(*TENSOR, 1, 2, np.uint32(9)),
    "'w' has a buffer of 60 bytes": changed(4, 1, 0, np.zeros(60, np.uint8)),
    "'w' has a buffer of 68 bytes": changed(4, 1, 0, np.zeros(68, np.uint8)),
    "64 bytes at 1000000": changed(4, 1, {1: np.uint64(10**6), 2: np.uint64(64)}),
    "'y' has no data, and is read before": changed(*OPERATOR, 1, ints(0, 2)),
    "'x' is written twice": changed(*OPERATOR, 2, ints(0)),
    "'x' has the unknown type 99": changed(*TENSOR, 0, 1, np.int8(99)),
    "negative size -3": changed(*TENSOR, 0, 0, ints(4, -3)),
    "3 scales for the 4 channels": changed(*TENSOR, 0, quantized(f2=np.float32([1, 1, 1]))),
    "scales along axis 2": changed(*TENSOR, 0, quantized(f2=np.ones(4, "f"), f6=np.int32(2))),
    "4 scales but 2 zero points": changed(
        *TENSOR, 0, quantized(f2=np.ones(4, "f"), f3=np.int64([0, 0]))
    ),
    "the scale nan": changed(*TENSOR, 0, quantized(f2=np.float32([np.nan]))),
    "zero point 200": changed(*TENSOR, 0, quantized(f2=np.ones(1, "f"), f3=np.int64([200]))),
    "quantized by blocks": changed(*TENSOR, 0, quantized(f4=np.uint8(2))),
    "9 is no value of the option fused_activation_function": changed(
        *OPERATOR, {1: ints(0, 1), 2: ints(2), 3: np.uint8(11), 4: {0: np.int8(9)}}
    ),
    "subgraph index 4 is out of range": changed(7, [{2: "serve", 4: np.uint32(4)}]),
    "gives tensor<4x4xf32>, but the model says tensor<2x8xf32>": changed(*TENSOR, 2, 0, ints(2, 8)),
    "lacks the operator builtin operator 900": changed(1, [{3: np.int32(900)}]),
    "compressed for TensorFlow Lite Micro": changed(6, [{0: "COMPRESSION_METADATA"}]),
    "is in another file": changed(*TENSOR, 1, 10, np.uint32(1)),
    "has no subgraph": changed(2, []),
    "truncated or damaged": flatbuffer(b"TFL3", raw_model())[:-20],
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_damage_is_located(cli, tmp_path, cause):
    message = refusal(cli, tmp_path, DAMAGED[cause])
    assert cause in message and "(at byte " in message


def test_weights_after_the_flatbuffer(cli, tmp_path):
    data = changed(4, 1, {1: np.uint64(4097), 2: np.uint64(WEIGHTS.nbytes)})
    got = weights_of(cli, tmp_path, data.ljust(4097, b"\0") + WEIGHTS.tobytes())
    np.testing.assert_array_equal(got, WEIGHTS)


def dense_level(size):
    return {1: np.int32(size)}


def sparse_level(segments, indices):
    """The segments are int32, and the indices bytes."""
    return {
        0: np.int8(1),
        2: np.uint8(1),
        3: {0: ints(*segments)},
        4: np.uint8(3),
        5: {0: np.uint8(indices)},
    }


def sparse_model(values, order, block_map, levels):
    model = raw_model()
    model[2][0][0][1][6] = {0: ints(*order), 1: ints(*block_map), 2: levels}
    model[4][1] = {0: np.float32(values).view(np.uint8)}
    return flatbuffer(b"TFL3", model)


BY_ROWS = [dense_level(4), sparse_level([0, 2, 4, 4, 6], [0, 1, 0, 1, 2, 3])]
SPARSE = {
    "rows": ([1, 2, 3, 4, 5, 6], [0, 1], [], BY_ROWS),
    "columns": (
        [1, 3, 2, 4, 5, 6],
        [1, 0],
        [],
        [dense_level(4), sparse_level([0, 2, 4, 5, 6], [0, 1, 0, 1, 3, 3])],
    ),
    "blocks": (
        [1, 2, 3, 4, 0, 0, 5, 6],
        [0, 1, 2, 3],
        [0, 1],
        [dense_level(2), sparse_level([0, 1, 2], [0, 1]), dense_level(2), dense_level(2)],
    ),
}


@pytest.mark.parametrize("form", SPARSE)
def test_sparse_weights(cli, tmp_path, form):
    np.testing.assert_array_equal(weights_of(cli, tmp_path, sparse_model(*SPARSE[form])), WEIGHTS)


DAMAGED_SPARSE = {
    "buffer is too short": ([1], [0, 1], [], BY_ROWS),
    "buffer is too long": ([1] * 7, [0, 1], [], BY_ROWS),
    "order names an axis twice": ([1] * 6, [0, 0], [], BY_ROWS),
    "levels do not match": ([1] * 6, [0, 1], [1], BY_ROWS),
    "indices leave its shape": ([1], [0, 1], [], [dense_level(4), sparse_level([0, 1], [4])]),
    "segments do not match": ([1], [0, 1], [], [dense_level(4), sparse_level([0, 1], [0])]),
    "blocks do not fit": ([1] * 6, [0, 1, 2], [1], [*BY_ROWS, dense_level(3)]),
}


@pytest.mark.parametrize("cause", DAMAGED_SPARSE)
def test_damaged_sparse_weights(cli, tmp_path, cause):
    assert cause in refusal(cli, tmp_path, sparse_model(*DAMAGED_SPARSE[cause]))


def test_signatures_choose_the_subgraph(cli, tmp_path):
    model = raw_model()
    model[1].append({0: np.int8(OPERATORS["MUL"])})
    model[2].append(model[2][0] | {3: [{0: np.uint32(1), 1: ints(0, 1), 2: ints(2)}]})
    model[7] = [{2: "sum"}, {2: "product", 4: np.uint32(1)}]
    (tmp_path / "model.tflite").write_bytes(flatbuffer(b"TFL3", model))
    assert "model_sum_run(), model_product_run()" in cli("compile", "model.tflite").stdout
    np.save(tmp_path / "x.npy", WEIGHTS)
    for choice in "--entry=product", "--entry-point=product":
        cli("run", "model.tflite", "--interpret", "--input=x.npy", choice)
        np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), WEIGHTS**2)


@pytest.mark.parametrize("entry", ["main", "serving_default"])
def test_one_signature_is_also_main(cli, tmp_path, entry):
    (tmp_path / "model.tflite").write_bytes(changed(7, [{2: "serving_default"}]))
    assert "tosa.add" in cli("opt", "model.tflite", f"--entry={entry}", "--tfl-to-tosa").stdout


def classifier():
    model = Model()
    g = model.main
    x = g.input([1, 5], "i8", scale=0.1, zero_point=3, name="pixels", signature=[-1, 5])
    weights = g.constant(pattern([3, 5], 1, -7, 7), "i4", scale=[0.1, 0.2, 0.3])
    y = g.tensor([1, 3], "i8", scale=0.25, zero_point=-128, name="net/scores", signature=[-1, 3])
    g.outputs = [g.op("FULLY_CONNECTED", [x, weights, None], y, activation="RELU")]
    return model


def test_printed_ops_compile_like_the_file(cli, tmp_path):
    (tmp_path / "model.tflite").write_bytes(bytes(classifier()))
    cli("opt", "model.tflite", "--mlir-print-debuginfo", "-o", "model.mlir")
    printed = (tmp_path / "model.mlir").read_text()
    assert '"tfl.fully_connected"' in printed and 'loc("net/scores")' in printed
    assert cli("opt", "model.mlir", "--mlir-print-debuginfo").stdout == printed
    np.save(tmp_path / "x.npy", pattern([4, 5], 2, -100, 100).astype(np.int8))
    cli("run", "model.tflite", "--interpret", "--input=x.npy", "--output-dir=file")
    cli("run", "model.mlir", "--input=x.npy", "--expect=file/out0.npy")
    assert np.load(tmp_path / "file/out0.npy").shape == (4, 3)


def test_names_and_scales_reach_the_header(cli, tmp_path):
    (tmp_path / "model.tflite").write_bytes(bytes(classifier()))
    cli("compile", "model.tflite", "--shape=pixels=2x5", "-o", "out")
    header = (tmp_path / "out/model.h").read_text()
    assert "pixels" in header and "net/scores" in header
    assert "MODEL_OUT0_SCALE 2.50000000e-01f" in header and "MODEL_IN0_ZERO_POINT (3)" in header


@pytest.mark.parametrize("size", [4, 5])
def test_same_padding_follows_the_bound_size(cli, tmp_path, size):
    model = Model()
    g = model.main
    x = g.input([1, 1, 1, 1], signature=[1, 1, -1, 1])
    y = g.tensor([1, 1, 1, 1], signature=[1, 1, -1, 1])
    weights = g.constant(np.ones([1, 1, 3, 1]), "f32")
    g.outputs = [g.op("CONV_2D", [x, weights], y, padding="SAME", stride_w=2, stride_h=1)]
    (got,) = run_calls(cli, tmp_path, model, [np.ones([1, 1, 1, size, 1])], "--interpret")
    assert got.ravel().tolist() == {4: [3, 2], 5: [2, 3, 2]}[size]


def test_every_missing_operator_is_named_with_its_layer(cli, tmp_path):
    model = Model()
    g = model.main
    x = g.op("UNIQUE", [g.input([4])], g.tensor([4], name="first"))
    x = g.op("WHERE", [x], g.tensor([4], "i64", name="second"))
    g.outputs = [g.op("TANH", [x], g.tensor([4], "i64", name="third"))]
    lines = refusal(cli, tmp_path, model).splitlines()
    missing = {"UNIQUE": "first", "WHERE": "second", "TANH on int64": "third"}
    for line, (operator, layer) in zip(lines, missing.items(), strict=False):
        assert f"lacks the operator {operator} " in line and f"'{layer}'" in line
    assert len(lines) == len(missing) + 1


def test_an_empty_output_is_named(cli, tmp_path):
    model = Model()
    g = model.main
    operands = [g.input([1, 4]), g.constant([0, 0]), g.constant([1, 0])]
    g.outputs = [g.op("SLICE", operands, g.tensor([1, 0], name="nothing"))]
    message = refusal(cli, tmp_path, model)
    assert "output #0 is empty" in message and "'nothing'" in message


def test_a_model_for_an_npu_gets_advice(cli, tmp_path):
    model = Model()
    g = model.main
    scratch = g.tensor([64], "u8")
    g.outputs = [g.op("ethos-u", [scratch, g.input([4], "i8")], g.tensor([4], "i8"))]
    assert "use the .tflite file from before Vela" in refusal(cli, tmp_path, model)


def test_a_recurrent_layer_that_needs_tensorflow_gets_advice(cli, tmp_path):
    model = Model()
    g = model.main
    g.outputs = [g.op("FlexTensorListStack", [g.input([4])], g.tensor([4]))]
    said = refusal(cli, tmp_path, model)
    assert "'FlexTensorListStack' needs TensorFlow" in said and "batch_size=1" in said


def test_a_custom_operator_becomes_a_call(cli, tmp_path):
    model = Model()
    g = model.main
    g.outputs = [g.op("Blur", [g.input([4])], g.tensor([2]), radius=3)]
    (tmp_path / "model.tflite").write_bytes(bytes(model))
    cli("compile", "model.tflite", "-o", "out")
    assert "int model_custom_TFL_Blur(" in (tmp_path / "out/model.h").read_text()
    assert 'implementation_attrs = "radius' in cli("opt", "model.tflite", "--tfl-to-tosa").stdout


STORED_SCHEDULE = """tosa2c-schedule 1
target scalar
strategy auto
layers 9

layer 1 rescale 8xi32 direct
layer 3 conv2d 4x4x2x3x3x3xf32 im2col
"""


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_schedule_finds_its_layers(cli, tmp_path, version):
    model = Model()
    g = model.main
    operands = [g.input([1, 4, 4, 3]), g.constant(pattern([2, 3, 3, 3], 1), "f32")]
    window = {"padding": "SAME", "stride_w": 1, "stride_h": 1}
    g.outputs = [g.op("CONV_2D", operands, g.tensor([1, 4, 4, 2]), **window)]
    (tmp_path / "model.tflite").write_bytes(bytes(model))
    (tmp_path / "plan").write_text(STORED_SCHEDULE.replace("schedule 1", f"schedule {version}"))
    words = ["model.tflite", "--target=scalar", "--schedule=plan"]
    said = cli("compile", *words, status=version - 1).stderr
    if version == 1:
        assert said.startswith("plan:6:1: note: the model no longer has this layer")
        assert said.count("note:") == 1 and "im2col" in (tmp_path / "model.c").read_text()
    else:
        assert "made for another model" in said
