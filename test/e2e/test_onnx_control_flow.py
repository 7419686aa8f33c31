"""If, Loop, Scan and sequences."""

import numpy as np
import pytest
from onnx_writer import Graph, model, refusal, run

both_ways = pytest.mark.parametrize("way", ["--interpret", "--cflags=-O0"])
X = np.float32([[1, 2], [3, -4], [5, 6]])
TRUE = np.array(True)


def graph():
    g = Graph()
    return g, g.input("x", X.dtype, X.shape)


def subgraph(outer, count, build):
    """`build` takes the graph and its inputs, and gives its outputs."""
    g = Graph(outer)
    g.output(
        *(g.node("Identity", y) for y in build(g, *(g.input(next(g.names)) for _ in range(count))))
    )
    return g


def loop_count(cli):
    return cli("opt", "model.onnx", "--onnx-to-tosa").stdout.count("tosa.while_loop")


def check(cli, folder, g, way, *expected, x=X):
    for got, want in zip(run(cli, folder, model(g), [x], way), expected, strict=True):
        assert got.shape == np.shape(want)
        np.testing.assert_array_equal(got, want)


def choice(g, condition, then, otherwise):
    branches = [subgraph(g, 0, lambda b, build=build: [build(b)]) for build in (then, otherwise)]
    return g.node("If", condition, then_branch=branches[0], else_branch=branches[1])


def is_positive(g, x):
    return g.node("Greater", g.node("ReduceSum", x), np.float32(0))


@both_ways
def test_a_branch_on_data(cli, tmp_path, way):
    g, x = graph()
    g.output(choice(g, is_positive(g, x), lambda b: b.node("Neg", x), lambda b: b.node("Abs", x)))
    check(cli, tmp_path, g, way, -X)
    check(cli, tmp_path, g, way, np.abs(X), x=-X)


def test_a_branch_on_shapes_drops_the_other(cli, tmp_path):
    g, x = graph()
    is_large = g.node("Greater", g.node("Size", x), np.int64(100))
    g.output(choice(g, is_large, lambda b: b.node("Unknown", x), lambda b: b.node("Transpose", x)))
    check(cli, tmp_path, g, "--interpret", X.T)


def test_branches_of_two_shapes_are_refused(cli, tmp_path):
    g, x = graph()
    g.output(choice(g, is_positive(g, x), lambda b: x, lambda b: b.node("Transpose", x)))
    assert "needs one shape" in refusal(cli, tmp_path, model(g))


def test_branches_of_two_ranks_are_refused(cli, tmp_path):
    g, x = graph()
    sums = [lambda b, keeps=keeps: b.node("ReduceSum", x, keepdims=keeps) for keeps in (0, 1)]
    g.output(choice(g, is_positive(g, x), *sums))
    assert "result's rank" in refusal(cli, tmp_path, model(g))


def doubling_until(g, x, limit, gives_rows):
    def body(b, _, goes_on, x):
        x = b.node("Add", x, x)
        return [b.node("Less", b.node("ReduceMax", x), np.float32(limit)), x, *[x] * gives_rows]

    return g.node("Loop", None, TRUE, x, body=subgraph(g, 3, body), outputs=1 + gives_rows)


@both_ways
def test_a_loop_that_its_data_ends(cli, tmp_path, way):
    g, x = graph()
    g.output(doubling_until(g, x, 40, False))
    check(cli, tmp_path, g, way, 8 * X)


def test_rows_of_such_a_loop_are_refused(cli, tmp_path):
    g, x = graph()
    g.output(*doubling_until(g, x, 40, True))
    assert "number of trips" in refusal(cli, tmp_path, model(g))


@both_ways
def test_a_counter_gives_the_number_of_rows(cli, tmp_path, way):
    """As TensorFlow's converter writes it, with a shape among the values that are handed on."""

    def body(b, _, goes_on, count, shape, total):
        total = b.node("Add", total, b.node("Reshape", b.node("Gather", x, count), shape))
        count = b.node("Add", count, np.int64(1))
        return b.node("Less", count, np.int64(3)), count, shape, total, total

    g, x = graph()
    operands = [np.int64(2**63 - 1), TRUE, np.int64(0), [2, 1], np.zeros((2, 1), np.float32)]
    g.output(*g.node("Loop", *operands, body=subgraph(g, 5, body), outputs=4)[2:])
    check(cli, tmp_path, g, way, X.sum(0)[:, None], X.cumsum(0)[..., None])
    assert loop_count(cli) == 1


@pytest.mark.parametrize(
    ("trips", "goes_on", "expected"), [(0, True, X), (5, False, X), (1, True, -X)]
)
def test_few_trips(cli, tmp_path, trips, goes_on, expected):
    g, x = graph()
    body = subgraph(g, 3, lambda b, _, goes_on, x: [goes_on, b.node("Neg", x)])
    g.output(g.node("Loop", np.int64(trips), np.array(goes_on), x, body=body))
    check(cli, tmp_path, g, "--interpret", expected)


@both_ways
def test_a_loop_that_grows_is_unrolled(cli, tmp_path, way):
    def body(b, trip, goes_on, tensors):
        end = b.node("Unsqueeze", b.node("Add", trip, np.int64(1)), [0])
        return goes_on, b.node("SequenceInsert", tensors, b.node("Slice", x, [0], end))

    g, x = graph()
    tensors = g.node("Loop", np.int64(3), TRUE, g.node("SequenceEmpty"), body=subgraph(g, 3, body))
    g.output(g.node("ConcatFromSequence", tensors, axis=0))
    check(cli, tmp_path, g, way, np.vstack([X[:1], X[:2], X]))
    assert loop_count(cli) == 0


@both_ways
def test_a_body_that_needs_its_trips_number_inside_a_branch(cli, tmp_path, way):
    def body(b, trip, goes_on, total):
        def head(c):
            return c.node("ReduceSum", c.node("Slice", x, [0], c.node("Unsqueeze", trip, [0])))

        term = choice(b, is_positive(b, x), lambda c: c.node("ReduceMax", x), head)
        return goes_on, b.node("Add", total, term)

    g, x = graph()
    g.output(g.node("Loop", np.int64(3), TRUE, np.float32([[0]]), body=subgraph(g, 3, body)))
    check(cli, tmp_path, g, way, [[-5]], x=-X)


def test_a_fault_in_a_body_is_reported_once(cli, tmp_path):
    g, x = graph()
    body = subgraph(g, 3, lambda b, _, goes_on, x: [goes_on, b.node("Reshape", x, [5], name="bad")])
    g.output(g.node("Loop", np.int64(3), TRUE, x, body=body))
    said = refusal(cli, tmp_path, model(g))
    assert said.count("error") == 1 and "layer 'bad'" in said


@both_ways
def test_scan_along_any_axis_in_either_direction(cli, tmp_path, way):
    g, x = graph()
    body = subgraph(g, 2, lambda b, total, column: [b.node("Add", total, column)] * 2)
    layout = {"scan_input_axes": [-1], "scan_input_directions": [1]}
    layout |= {"scan_output_axes": [1], "scan_output_directions": [1]}
    g.output(
        *g.node(
            "Scan", np.zeros(3, np.float32), x, body=body, num_scan_inputs=1, outputs=2, **layout
        )
    )
    check(cli, tmp_path, g, way, X.sum(1), X[:, ::-1].cumsum(1)[:, ::-1])
    assert loop_count(cli) == 1


def test_sequences_leave_no_code(cli, tmp_path):
    g, x = graph()
    rows = g.node("SequenceErase", g.node("SplitToSequence", x, keepdims=0), np.int64(0))
    rows = g.node("SequenceMap", rows, body=subgraph(g, 1, lambda b, row: [b.node("Neg", row)]))
    last = g.node(
        "OptionalGetElement", g.node("Optional", g.node("SequenceAt", rows, np.int64(-1)))
    )
    g.output(
        last, g.node("SequenceLength", rows), g.node("ConcatFromSequence", rows, axis=1, new_axis=1)
    )
    check(cli, tmp_path, g, "--interpret", -X[2], 2, -X[1:].T)
