"""Top-k, the suppression of boxes, and the Fourier transform in .tflite files."""

import numpy as np
import pytest
from tflite_runs import both_ways, pattern, refusal, run_calls
from tflite_writer import Model


def top_k(shape, type, k):
    model = Model()
    g = model.main
    results = [g.tensor([*shape[:-1], k], type), g.tensor([*shape[:-1], k], "i32")]
    g.outputs = g.op("TOPK_V2", [g.input(shape, type), g.constant(k)], results)
    return model


@both_ways
@pytest.mark.parametrize(
    ("type", "low", "high"),
    [("f32", -np.inf, np.inf), ("u8", 0, 255), ("i32", -(2**31), 2**31 - 1)],
)
def test_top_k_takes_equal_and_extreme_elements_in_order(cli, tmp_path, way, type, low, high):
    x = [[[3, low, high, 3, low], [low, low, low, low, low]]]
    values, indices = run_calls(cli, tmp_path, top_k([2, 5], type, 4), [x], way)
    assert values.tolist() == [[[high, 3, 3, low], [low] * 4]]
    assert indices.tolist() == [[[2, 0, 3, 1], [0, 1, 2, 3]]]


@both_ways
@pytest.mark.parametrize(("count", "k"), [(8400, 300), (4099, 4), (1021, 23), (20001, 1)])
@pytest.mark.parametrize(("type", "low"), [("f32", -np.inf), ("i8", -128), ("i32", -(2**31))])
def test_top_k_of_long_rows_keeps_the_order_of_ties(cli, tmp_path, way, count, k, type, low):
    x = np.random.default_rng(count).integers(-100, 100, (3, count)).astype(np.float64)
    x[1, :-2] = low
    x[2] = np.sort(x[2])
    values, indices = run_calls(cli, tmp_path, top_k([3, count], type, k), [[x]], way)
    order = np.argsort(-x, kind="stable")[:, :k]
    assert indices.tolist() == [order.tolist()]
    assert values.tolist() == [np.take_along_axis(x, order, 1).tolist()]


def test_top_k_takes_no_more_than_there_is(cli, tmp_path):
    assert "takes 6 elements" in refusal(cli, tmp_path, top_k([2, 5], "f32", 6))


# The second overlaps the first by a half, the third lies apart, and the fourth is the third again,
# from its other corners.
BOXES = [[0, 0, 1, 2], [0, 0, 1, 1], [5, 5, 6, 6], [6, 6, 5, 5]]


def suppression(version, *limits):
    model = Model()
    g = model.main
    operands = [g.input([4, 4]), g.input([4]), g.constant(5)]
    operands += [g.constant(limit, "f32") for limit in limits]
    results = [g.tensor([5], "i32"), *[g.tensor([5])] * (version == 5), g.tensor([], "i32")]
    g.outputs = g.op(f"NON_MAX_SUPPRESSION_V{version}", operands, results)
    return model


@both_ways
def test_suppression_holds_to_its_thresholds(cli, tmp_path, way):
    scores = [[0.5, 0.75, 0.6, 0.9], [0.9, 0.75, 0.25, 0.125], [0, 0, 0, np.nan]]
    indices, counts = run_calls(
        cli, tmp_path, suppression(4, 0.5, 0.25), [[BOXES] * 3, scores], way
    )
    assert indices.tolist() == [[3, 1, 0, 0, 0], [0] * 5, [0] * 5]
    assert counts.tolist() == [2, 1, 0]


@both_ways
def test_soft_suppression_lowers_scores(cli, tmp_path, way):
    inputs = [[BOXES], [[0.9, 0.8, 0.7, 0.1]]]
    indices, scores, counts = run_calls(cli, tmp_path, suppression(5, 0.9, 0, 0.5), inputs, way)
    assert (indices.tolist(), counts.tolist()) == ([[0, 2, 1, 0, 0]], [3])
    np.testing.assert_allclose(scores, [[0.9, 0.7, 0.8 * np.exp(-0.25), 0, 0]], rtol=1e-6)


ANCHORS = [[0.5, 1, 1, 2], [0.5, 0.75, 1, 1.5], [5, 5, 2, 2]]
ENCODINGS = [[[[0, 0, 0, 0], [0, 0, 0, 0], [10, -10, 5 * np.log(2), 0]]]]
CORNERS = [[0, 0, 1, 2], [0, 0, 1, 1.5], [5, 2, 9, 4], [0, 0, 0, 0]]
SCORES = [[[[1, 0.9, 0.1], [1, 0.8, 0.7], [1, 0.25, 0.5]]]]


def detection(**changes):
    options = {"max_detections": 4, "max_classes_per_detection": 1, "num_classes": 2}
    options |= {"nms_score_threshold": 0.5, "nms_iou_threshold": 0.5}
    options |= {"y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0}
    options = {key: value for key, value in (options | changes).items() if value is not None}
    model = Model()
    g = model.main
    operands = [g.input([1, 3, 4]), g.input([1, 3, 3]), g.constant(ANCHORS, "f32")]
    results = [g.tensor([]) for _ in range(4)]
    g.outputs = g.op("TFLite_Detection_PostProcess", operands, results, **options)
    return model


@both_ways
@pytest.mark.parametrize(
    ("options", "boxes", "classes", "scores", "count"),
    [
        ({}, [0, 2, 3, 3], [0, 1, 0, 0], [0.9, 0.5, 0, 0], 2),
        ({"use_regular_nms": True}, [0, 1, 2, 3], [0, 1, 1, 0], [0.9, 0.7, 0.5, 0], 3),
        (
            {"max_detections": 2, "max_classes_per_detection": 2},
            *([0, 0, 2, 2], [0, 1, 1, 0], [0.9, 0.1, 0.5, 0.25], 2),
        ),
    ],
)
def test_detection(cli, tmp_path, way, options, boxes, classes, scores, count):
    got = run_calls(cli, tmp_path, detection(**options), [ENCODINGS, SCORES], way)
    wanted = [np.take(CORNERS, boxes, 0), classes, scores, count]
    for values, want in zip(got, wanted, strict=True):
        np.testing.assert_allclose(values[0, 0], want, atol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_classes": 7}, "has 7 classes, but 3 scores"),
        ({"max_detections": -1}, "has -1 for its option max_detections"),
        ({"h_scale": 0.0}, "has 0 for its option h_scale"),
        ({"y_scale": None}, "needs the option y_scale"),
    ],
)
def test_detection_checks_its_options(cli, tmp_path, options, message):
    assert message in refusal(cli, tmp_path, detection(**options))


def test_damaged_custom_options_are_refused(cli, tmp_path):
    whole, root = bytes(detection()), bytes([9 << 2 | 2, 4])
    for damage in (b"\xff\xff" + root, b"\0\0\x26\x03", b"\0\0\x06\x04"):
        assert whole.count(b"\0\0" + root) == 1
        assert "damaged options" in refusal(cli, tmp_path, whole.replace(b"\0\0" + root, damage))


def fourier(lengths):
    model = Model()
    g = model.main
    shape = [2, lengths[0], lengths[1] // 2 + 1]
    spectrum = g.op("RFFT2D", [g.input([2, 3, 6]), g.constant(lengths)], g.tensor(shape, "c64"))
    g.outputs = [
        g.op(name, [spectrum], g.tensor(shape)) for name in ("REAL", "IMAG", "COMPLEX_ABS")
    ]
    return model


@both_ways
def test_the_fourier_transform_cuts_and_pads(cli, tmp_path, way):
    x = pattern([1, 2, 3, 6], 0)
    want = np.fft.rfft2(x, (2, 8))
    got = run_calls(cli, tmp_path, fourier([2, 8]), [x], way)
    np.testing.assert_allclose(got, [want.real, want.imag, abs(want)], atol=1e-5)


def test_its_lengths_are_powers_of_two(cli, tmp_path):
    assert "no power of two" in refusal(cli, tmp_path, fourier([2, 6]))
