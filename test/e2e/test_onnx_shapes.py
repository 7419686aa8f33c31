"""Named extents, sizes that depend on data, and --stop-at."""

import json

import numpy as np
import pytest
from onnx_writer import Graph, model, refusal, run
from tflite_writer import Model


def ports(cli, *words, side="outputs"):
    entries = json.loads(cli("compile", *words, "-o", "c", "--format=json").stdout)["entries"]
    return [{port["name"]: port["shape"] for port in entry[side]} for entry in entries]


def masked():
    g = Graph()
    ids, mask = (g.input(name, np.float32, ["batch", "length"]) for name in ("ids", "mask"))
    g.output(g.node("Flatten", g.node("Mul", ids, mask), axis=0, outputs=["flat"]))
    return model(g)


@pytest.mark.parametrize(
    ("shape", "counts"),
    [("length=5", [5]), ("batch=2,length=5", [10]), ("ids=3x4", [12]), ("length=2,7", [2, 7])],
)
def test_named_extents(cli, tmp_path, shape, counts):
    (tmp_path / "model.onnx").write_bytes(masked())
    assert ports(cli, "model.onnx", f"--shape={shape}") == [{"flat": [1, n]} for n in counts]


def test_an_open_extent_is_asked_for_by_its_name(cli, tmp_path):
    assert "or with --shape length=N" in refusal(cli, tmp_path, masked())
    assert "cannot become" in refusal(cli, tmp_path, masked(), "--shape=ids=2x3,length=4")


def test_inputs_may_differ_in_extents_of_one_name(cli, tmp_path):
    ids, mask = np.float32([[1, 2], [3, 4]]), np.float32([[1, -1]])
    np.testing.assert_array_equal(
        run(cli, tmp_path, masked(), [ids, mask], "--interpret"), [[[1, -2, 3, -4]]]
    )


@pytest.mark.parametrize("way", ["--interpret", "--target=scalar"])
def test_an_empty_cache(cli, tmp_path, way):
    g = Graph()
    past, new = g.input("past", np.float32, ["length", 2]), g.input("new", np.float32, [1, 2])
    g.output(g.node("Concat", past, new, axis=0))
    inputs = [np.zeros((0, 2), np.float32), np.float32([[3, 4]])]
    np.testing.assert_array_equal(run(cli, tmp_path, model(g), inputs, way), inputs[1:])


def test_arithmetic_on_no_elements_folds_away(cli, tmp_path):
    g = Graph()
    x = g.input("x", np.float32, [2, 3])
    none = g.node("Sigmoid", g.node("Mul", g.node("Slice", x, [0], [0]), np.float32(2)))
    no_extents = g.node("Range", np.int64(3), np.int64(3), np.int64(1))
    g.output(
        g.node(
            "Reshape", g.node("Concat", none, x, axis=0), g.node("Concat", no_extents, [-1], axis=0)
        ),
        g.node("MatMul", g.node("Transpose", none), none),
    )
    data = np.arange(6, dtype=np.float32)
    joined, product = run(cli, tmp_path, model(g), [data.reshape(2, 3)], "--interpret")
    assert joined.tolist() == data.tolist() and product.tolist() == [[0] * 3] * 3


def detector():
    g = Graph()
    x = g.input("x", np.float32, [1, 3, 4])
    boxes = g.node("Abs", x, outputs=["boxes"])
    scores = g.node(
        "ReduceMax", g.node("Transpose", x, perm=[0, 2, 1]), [1], outputs=["scores"], name="head"
    )
    g.output(g.node("NonMaxSuppression", boxes, scores, [2], name="choose"))
    return model(g)


def test_the_refusal_of_a_size_says_where_to_cut(cli, tmp_path):
    said = refusal(cli, tmp_path, detector())
    assert "NonMaxSuppression" in said and "layer 'choose'" in said
    assert "--stop-at=boxes,scores" in said
    x = np.arange(-6, 6, dtype=np.float32).reshape(1, 3, 4)
    scores, boxes = run(
        cli, tmp_path, detector(), [x], "--interpret", "--stop-at=head", "--stop-at=boxes"
    )
    np.testing.assert_array_equal(boxes, np.abs(x))
    np.testing.assert_array_equal(scores, [[[-3, 1, 5]]])
    assert ports(cli, "model.onnx", "--stop-at=boxes,scores") == [
        {"boxes": [1, 3, 4], "scores": [1, 1, 3]}
    ]
    assert "did you mean 'boxes'" in refusal(cli, tmp_path, detector(), "--stop-at=boxs")


def test_the_advised_cut_gives_all_that_the_rest_needs(cli, tmp_path):
    """As torchvision does, the model filters the boxes by each class's scores in turn."""
    g = Graph()
    x = g.input("x", np.float32, [5, 4])
    boxes = g.node("Abs", x, outputs=["boxes"])
    scores = g.node("Softmax", x, outputs=["scores"])
    for label in range(3):
        column = g.node("Gather", scores, np.array(label), axis=1)
        chosen = g.node("NonZero", g.node("Greater", column, np.array(0.5, np.float32)))
        rows = g.node("GatherND", boxes, g.node("Transpose", chosen))
        g.output(g.node("Reshape", rows, g.node("Shape", g.node("Neg", x))))
    g.output(g.node("Relu", x, outputs=["features"]))
    assert "--stop-at=boxes,scores,features, " in refusal(cli, tmp_path, model(g))


def test_the_advised_cut_lies_outside_subgraphs(cli, tmp_path):
    g = Graph()
    scores = g.node("Neg", g.input("x", np.float32, [4]), outputs=["scores"])
    branch = Graph(g)
    branch.output(branch.node("NonZero", scores))
    other = Graph(g)
    other.output(other.node("NonZero", scores))
    g.output(g.node("If", g.input("c", np.bool_, []), then_branch=branch, else_branch=other))
    assert "--stop-at=scores, " in refusal(cli, tmp_path, model(g))


def test_names_stay_text_in_advice(cli, tmp_path):
    g = Graph()
    x = g.input("x\x1b[2J\n", np.float32, [2, "$(rows)"])
    g.output(g.node("NonZero", g.node("Neg", x, outputs=["it's;rm"])))
    said = refusal(cli, tmp_path, model(g))
    assert "--shape '$(rows)=N'" in said and "\x1b" not in said
    assert r"--stop-at='it'\''s;rm'" in refusal(cli, tmp_path, model(g), "--shape=$(rows)=2")


def test_a_tflite_model_is_cut_before_a_missing_operator(cli, tmp_path):
    m = Model()
    g = m.main
    middle = g.op("NEG", [g.input([4], "f32")], g.tensor([4], "f32", name="middle"))
    g.outputs = [g.op("WHERE", [middle], g.tensor([4, 1], "i64"))]
    (tmp_path / "model.tflite").write_bytes(bytes(m))
    assert "WHERE" in cli("compile", "model.tflite", status=1).stderr
    assert ports(cli, "model.tflite", "--stop-at=middle") == [{"middle": [4]}]


def test_a_quotient_of_extents_is_exact(cli, tmp_path):
    """41 * (1 / 41) is below 1."""
    g = Graph()
    extent = g.node("Cast", g.node("Shape", g.input("x", np.float32, ["n"])), to=1)
    g.output(g.node("Cast", g.node("Identity", g.node("Div", extent, np.float32(41))), to=7))
    assert run(cli, tmp_path, model(g), [np.zeros(41, np.float32)], "--interpret") == [[1]]


TABLE = np.arange(16, dtype=np.float32).reshape(2, 8)


def moving_slice(length, step):
    """TABLE[:, position : position + length : step], with its bounds as exporters spell them."""
    g = Graph()
    position = g.node("Gather", g.input("positions", np.int64, [2]), np.int64(1))
    end = g.node("Add", position, np.int64(length))
    starts, ends = (
        g.node("Concat", [first], g.node("Unsqueeze", bound, [0]), axis=0)
        for first, bound in [(0, position), (2**63 - 1, end)]
    )
    g.output(g.node("Slice", TABLE, starts, ends, [0, 1], [1, step]))
    return model(g)


@pytest.mark.parametrize(
    ("position", "length", "step"), [(0, 3, 1), (5, 3, 1), (-6, 5, 2), (7, -4, -1), (-2, -3, -2)]
)
def test_a_slice_of_a_fixed_size_may_start_anywhere(cli, tmp_path, position, length, step):
    inputs = [np.int64([0, position])]
    (got,) = run(cli, tmp_path, moving_slice(length, step), inputs, "--interpret")
    np.testing.assert_array_equal(got, TABLE[:, position : position + length : step])


@pytest.mark.parametrize(
    ("position", "length", "step"), [(6, 3, 1), (-3, 3, 1), (-9, 3, 1), (2, -3, -1), (2**40, 3, 1)]
)
def test_a_moving_slice_that_comes_out_short_is_an_error(cli, tmp_path, position, length, step):
    with pytest.raises(AssertionError, match="index"):
        run(cli, tmp_path, moving_slice(length, step), [np.int64([0, position])], "--interpret")


def test_a_slice_between_two_inputs_is_refused(cli, tmp_path):
    g = Graph()
    bounds = (g.input(name, np.int64, [1]) for name in ("start", "end"))
    g.output(g.node("Slice", TABLE, *bounds))
    assert "data for its result's size" in refusal(cli, tmp_path, model(g))
