"""The LSTM and SVDF of .tflite files. The integer results are TensorFlow Lite Micro's."""

import json

import numpy as np
import pytest
from tflite_runs import both_ways, pattern, refusal, run_calls
from tflite_writer import Model

LSTM = "UNIDIRECTIONAL_SEQUENCE_LSTM"
FEATURES, UNITS = 2, 3
WEIGHTS = [pattern([UNITS, FEATURES], seed) for seed in range(4)]
RECURRENT = [pattern([UNITS, UNITS], seed) for seed in range(4, 8)]
BIASES = [pattern([UNITS], seed) for seed in range(8, 12)]


def lstm_operands(x, weights, biases, hidden, cell):
    return [x, *weights, None, None, None, *biases, None, None, hidden, cell, *[None] * 4]


def float_lstm(shape, batch=1, extents=None, **options):
    model = Model()
    g = model.main
    y = g.tensor([*shape, UNITS], signature=[*(extents or shape), UNITS])
    operands = lstm_operands(
        g.input([*shape, FEATURES], signature=[*(extents or shape), FEATURES]),
        [g.constant(values, "f32") for values in WEIGHTS + RECURRENT],
        [g.constant(values, "f32") for values in BIASES],
        *(g.tensor([batch, UNITS], is_variable=True) for _ in range(2)),
    )
    g.outputs = [g.op(LSTM, operands, y, activation="TANH", **options)]
    return model


def lstm_in_numpy(steps, clip=np.inf):
    hidden = cell = np.zeros([steps.shape[1], UNITS])
    for x in steps:
        sums = [
            x @ w.T + hidden @ r.T + b for w, r, b in zip(WEIGHTS, RECURRENT, BIASES, strict=True)
        ]
        opening, keeping, _, showing = 1 / (1 + np.exp(np.negative(sums)))
        cell = np.clip(keeping * cell + opening * np.tanh(sums[2]), -clip, clip)
        hidden = showing * np.tanh(cell)
        yield hidden


@both_ways
def test_an_lstm_goes_on_from_its_last_call(cli, tmp_path, way):
    x = pattern([3, 4, 2, FEATURES], 0, -2, 2)
    model = float_lstm([4, 2], batch=2, time_major=True, cell_clip=0.5)
    (y,) = run_calls(cli, tmp_path, model, [x], way)
    want = list(lstm_in_numpy(x.reshape(12, 2, FEATURES), clip=0.5))
    np.testing.assert_allclose(y.reshape(12, 2, UNITS), want, atol=1e-6)


@pytest.mark.parametrize("steps", [1, 5])
def test_an_lstm_has_state_for_the_batch_that_is_bound(cli, tmp_path, steps):
    x = pattern([2, 3, steps, FEATURES], 1)
    model = float_lstm([1, 2], extents=[-1, -1])
    (y,) = run_calls(cli, tmp_path, model, [x], "--interpret")
    want = list(lstm_in_numpy(np.hstack(x).swapaxes(0, 1)))
    np.testing.assert_allclose(np.hstack(y).swapaxes(0, 1), want, atol=1e-6)


def test_an_lstm_shares_its_state_with_its_other_lengths_and_with_no_other_file(cli, tmp_path):
    def state_bytes(*words):
        return json.loads(cli("compile", *words, "--format=json").stdout)["state_bytes"]

    for name in "one", "two":
        (tmp_path / f"{name}.tflite").write_bytes(bytes(float_lstm([1, 2], extents=[1, -1])))
    shape = f"--shape=0=1x2x{FEATURES}"
    alone = state_bytes("one.tflite", shape)
    assert state_bytes("one.tflite", f"{shape},1x7x{FEATURES}") == alone
    assert state_bytes("one.tflite", "two.tflite", shape) >= 2 * alone


def test_an_lstms_code_does_not_grow_with_its_steps(cli, tmp_path):
    lines = []
    for steps in (16, 1024):
        (tmp_path / "model.tflite").write_bytes(bytes(float_lstm([1, steps])))
        cli("compile", "model.tflite", "--target=cortex-m4", "-o", "out")
        lines.append((tmp_path / "out/model.c").read_text().count("\n"))
    assert lines[1] < 1.2 * lines[0]


def test_an_lstm_keeps_one_copy_of_its_projected_inputs(cli, tmp_path):
    (tmp_path / "model.tflite").write_bytes(bytes(float_lstm([1, 1000])))
    done = cli("compile", "model.tflite", "--target=cortex-m4", "-o", "out", "--format=json")
    projected = 1000 * 4 * UNITS * 4
    assert projected < json.loads(done.stdout)["workspace_bytes"] < 2 * projected


def dynamic_range_lstm(type, units, is_coupled):
    """With the same real weights, whether they are stored as "i8" or as "f32"."""
    model = Model()
    g = model.main
    weights = []
    for seed in range(8):
        values, scale = pattern([units, units], seed, -127, 127).round(), (seed + 1) / 4096
        stored = {"i8": (values, scale), "f32": (values * scale, None)}[type]
        weights.append(g.constant(stored[0], type, scale=stored[1]))
    biases = [g.constant(pattern([units], seed), "f32") for seed in range(4)]
    if is_coupled:
        weights[0] = weights[4] = biases[0] = None
    state = [g.tensor([1, units], is_variable=True) for _ in range(2)]
    operands = lstm_operands(g.input([1, 5, units]), weights, biases, *state)
    g.outputs = [g.op(LSTM, operands, g.tensor([1, 5, units]), activation="TANH")]
    return model


@pytest.mark.parametrize("is_coupled", [False, True])
def test_a_dynamic_range_lstm_stores_bytes(cli, tmp_path, is_coupled):
    units = 48
    x = [pattern([2, 1, 5, units], 3)]
    want = run_calls(cli, tmp_path, dynamic_range_lstm("f32", units, is_coupled), x, "--interpret")
    got = run_calls(cli, tmp_path, dynamic_range_lstm("i8", units, is_coupled), x)
    np.testing.assert_allclose(got, want, atol=2e-6)
    done = cli("compile", "model.tflite", "--target=cortex-m4", "-o", "out", "--format=json")
    assert json.loads(done.stdout)["weight_bytes"] < 1.25 * 8 * units**2


def integer_lstm(type):
    scale, zero_point, bias_type = {"i8": (1 / 100, -9, "i32"), "i16": (1 / 30000, 0, "i64")}[type]
    model = Model()
    g = model.main
    x = g.input([1, 2, FEATURES], type, scale=3 * scale, zero_point=zero_point)
    y = g.tensor([1, 2, UNITS], type, scale=scale, zero_point=-zero_point)
    scales = 0.008 + np.arange(8) / 1000
    weights = [
        g.constant(w / s, "i8", scale=s) for w, s in zip(WEIGHTS + RECURRENT, scales, strict=True)
    ]
    biases = [
        g.constant(b / s, bias_type, scale=s)
        for b, s in zip(BIASES, x.scale * scales, strict=False)
    ]
    hidden = g.tensor([1, UNITS], type, scale=scale, zero_point=y.zero_point, is_variable=True)
    cell = g.tensor([1, UNITS], "i16", scale=2**-11, is_variable=True)
    operands = lstm_operands(x, weights, biases, hidden, cell)
    g.outputs = [g.op(LSTM, operands, y, activation="TANH", cell_clip=0.9)]
    return model, (pattern([2, *x.shape], 2) * np.iinfo(x.dtype).max).astype(x.dtype)


LSTM_RESULTS = {
    "i8": [61, 10, 9, 29, 11, 10, 9, 13, 47, 8, 6, 78],
    "i16": [16178, 714, -6, 8456, 1342, 217, 319, 1688, 9238, -386, -1268, 19972],
}


@both_ways
@pytest.mark.parametrize("type", LSTM_RESULTS)
def test_an_integer_lstm(cli, tmp_path, way, type):
    model, x = integer_lstm(type)
    assert run_calls(cli, tmp_path, model, [x], way)[0].ravel().tolist() == LSTM_RESULTS[type]


@pytest.mark.parametrize(
    ("place", "shape", "message"),
    [
        (2, [UNITS, 5], "operand #2"),
        (6, None, "operand #6"),
        (9, [UNITS], "operand #9"),
        (13, [UNITS, 1, 2], "operand #13"),
        (18, [1, UNITS + 1], "state"),
    ],
)
def test_an_lstms_operands_must_fit(cli, tmp_path, place, shape, message):
    model = float_lstm([1, 2])
    model.main.operators[0][1][place] = shape and model.main.constant(np.ones(shape), "f32")
    assert message in refusal(cli, tmp_path, model)


FEATURE_WEIGHTS, TIME_WEIGHTS = pattern([4, 3], 0), pattern([4, 3], 1)


def float_svdf(rank):
    model = Model()
    g = model.main
    weights = [g.constant(values, "f32") for values in (FEATURE_WEIGHTS, TIME_WEIGHTS, [0.5, 1])]
    operands = [g.input([2, 3]), *weights, g.tensor([2, 12], is_variable=True)]
    g.outputs = [g.op("SVDF", operands, g.tensor([2, 2]), rank=rank, activation="RELU")]
    return model


@both_ways
def test_svdf_weighs_its_last_features(cli, tmp_path, way):
    x = pattern([5, 2, 3], 3, -2, 2)
    features = np.pad(x @ FEATURE_WEIGHTS.T, [(2, 0), (0, 0), (0, 0)])
    filters = sum(features[age : age + 5] * TIME_WEIGHTS[:, age] for age in range(3))
    want = np.maximum(filters.reshape(5, 2, 2, 2).sum(3) + np.array([0.5, 1]), 0)
    np.testing.assert_allclose(
        run_calls(cli, tmp_path, float_svdf(2), [x], way)[0], want, atol=1e-5
    )


@both_ways
def test_svdf_reads_a_given_state_in_the_files_order(cli, tmp_path, way):
    model = float_svdf(2)
    model.main.operators[0][1][4] = model.main.input([2, 12])
    x, past = pattern([1, 2, 3], 3), pattern([1, 2, 12], 5)
    state = np.dstack([past.reshape(2, 4, 3)[..., 1:], x[0] @ FEATURE_WEIGHTS.T])
    want = np.maximum((state * TIME_WEIGHTS).reshape(2, 2, 6).sum(2) + np.array([0.5, 1]), 0)
    got = run_calls(cli, tmp_path, model, [x, past], way)[0]
    np.testing.assert_allclose(got[0], want, atol=1e-5)


@pytest.mark.parametrize("rank", [0, -2, 3])
def test_svdfs_rank_must_divide_its_filters(cli, tmp_path, rank):
    assert "cannot divide 4 filters" in refusal(cli, tmp_path, float_svdf(rank))


def test_svdf_refuses_an_empty_batch(cli, tmp_path):
    model = float_svdf(2)
    model.main.operators[0][1][0] = model.main.constant(np.zeros([0, 3]), "f32")
    assert "has an input without elements" in refusal(cli, tmp_path, model)


def integer_svdf(type):
    steps, zero_point = {"i8": (120, -20), "i16": (2000, 0)}[type]
    model = Model()
    g = model.main
    x = g.input([1, 3], "i8", scale=0.01, zero_point=7)
    operands = [
        x,
        g.constant(FEATURE_WEIGHTS * 120, "i8", scale=1 / 120),
        g.constant(TIME_WEIGHTS * steps, type, scale=1 / steps),
        g.constant([-3000, 5000], "i32", scale=3 / steps**2),
        g.tensor([1, 12], type, scale=3 / steps, zero_point=zero_point, is_variable=True),
    ]
    y = g.tensor([1, 2], "i8", scale=0.02, zero_point=-5)
    g.outputs = [g.op("SVDF", operands, y, rank=2)]
    return model, (pattern([5, 1, 3], 4) * 127).astype(np.int8)


SVDF_RESULTS = {
    "i8": [-111, 112, -84, -20, 62, -37, 33, 61, -106, 107],
    "i16": [-80, 61, -54, -72, 94, -89, 65, 9, -76, 54],
}


@both_ways
@pytest.mark.parametrize("type", SVDF_RESULTS)
def test_an_integer_svdf(cli, tmp_path, way, type):
    model, x = integer_svdf(type)
    assert run_calls(cli, tmp_path, model, [x], way)[0].ravel().tolist() == SVDF_RESULTS[type]


def check_integer_svdf(cli, folder, type, batch, memory, *flags):
    """Each filter's feature is one input, and the scales leave the sums as they are."""
    calls, filters = memory + 3, 10
    gain, zero_point = {"i8": (1, -20), "i16": (4096, 0)}[type]
    weights = pattern([filters, memory], 1, -3, 3).round().astype(int)
    x = pattern([calls, batch, filters], 2, -4, 4).round().astype(int)
    model = Model()
    g = model.main
    operands = [
        g.input([batch, filters], "i8", scale=1),
        g.constant(np.eye(filters), "i8", scale=1),
        g.constant(weights * gain, type, scale=1 / gain),
        g.constant(np.arange(5) * gain, "i32", scale=1 / gain),
        g.tensor([batch, filters * memory], type, scale=1, zero_point=zero_point, is_variable=True),
    ]
    g.outputs = [g.op("SVDF", operands, g.tensor([batch, 5], "i8", scale=1), rank=2)]
    features = np.pad(x, [(memory - 1, 0), (0, 0), (0, 0)])
    sums = sum(features[age : age + calls] * weights[:, age] for age in range(memory))
    want = (sums.reshape(calls, batch, 5, 2).sum(3) + np.arange(5)).clip(-128, 127)
    np.testing.assert_array_equal(run_calls(cli, folder, model, [x], *flags)[0], want)


@both_ways
@pytest.mark.parametrize(("batch", "memory"), [(2, 7), (2, 21), (1, 32)])
@pytest.mark.parametrize("type", ["i8", "i16"])
def test_an_integer_svdf_with_any_memory(cli, tmp_path, way, type, batch, memory):
    check_integer_svdf(cli, tmp_path, type, batch, memory, way)
