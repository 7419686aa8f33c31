"""Resource variables, IF, WHILE and CIRCULAR_BUFFER in .tflite files."""

import numpy as np
from tflite_runs import both_ways, refusal, run_calls
from tflite_writer import Model


def handle(g, name="total"):
    return g.op("VAR_HANDLE", [], g.tensor([], "resource"), shared_name=name)


def add_to_variable(g, resource, x):
    """Returns the old value."""
    old = g.op("READ_VARIABLE", [resource], g.like(x))
    g.op("ASSIGN_VARIABLE", [resource, g.op("ADD", [old, x], g.like(x))], [])
    return old


def initialized(model, first_value):
    init = model.graph("init")
    init.op("ASSIGN_VARIABLE", [handle(init), first_value(init)], [])
    model.main.op("CALL_ONCE", [], [], init_subgraph_index=init.index)


@both_ways
def test_call_once_gives_a_variable_its_first_value(cli, tmp_path, way):
    model = Model()
    initialized(
        model, lambda g: g.op("FILL", [g.constant([300]), g.constant(7)], g.tensor([300], "i32"))
    )
    g = model.main
    g.outputs = [add_to_variable(g, handle(g), g.input([300], "i32"))]
    x = np.arange(900).reshape(3, 300)
    assert (run_calls(cli, tmp_path, model, [x], way)[0] == 7 + x.cumsum(0) - x).all()


def test_without_call_once_a_variable_starts_at_its_zero_point(cli, tmp_path):
    model = Model()
    g = model.main
    x = g.input([1], "i8", scale=0.5, zero_point=-100)
    g.outputs = [add_to_variable(g, handle(g, "a */ main"), x)]
    (y,) = run_calls(cli, tmp_path, model, [[[-97], [-90], [0]]], "--target=generic")
    assert y.ravel().tolist() == [-100, -97, -87]


def test_a_variable_keeps_one_shape(cli, tmp_path):
    model = Model()
    initialized(model, lambda g: g.constant([1, 2, 3]))
    g = model.main
    g.outputs = [g.input([2], "i32")]
    g.op("ASSIGN_VARIABLE", [handle(g), g.inputs[0]], [])
    assert "needs one shape" in refusal(cli, tmp_path, model)


def test_a_number_is_no_handle(cli, tmp_path):
    model = Model()
    g = model.main
    handle(g)
    g.outputs = [add_to_variable(g, g.constant(0), g.input([2]))]
    assert "needs the handle of a variable" in refusal(cli, tmp_path, model)


@both_ways
def test_only_the_branch_that_is_taken_changes_a_variable(cli, tmp_path, way):
    model = Model()
    g, then, otherwise = model.main, model.graph("then"), model.graph("else")
    for branch in (then, otherwise):
        branch.input([], "resource"), branch.input([1], "i32")
    then.outputs = [add_to_variable(then, *then.inputs)]
    otherwise.outputs = [otherwise.inputs[1]]
    operands = [g.input([], "bool"), handle(g), g.input([1], "i32")]
    g.outputs = [
        g.op("IF", operands, g.like(operands[2]), then_subgraph_index=1, else_subgraph_index=2)
    ]
    (y,) = run_calls(cli, tmp_path, model, [[1, 0, 1, 1], [[5], [60], [700], [0]]], way)
    assert y.ravel().tolist() == [0, 60, 5, 705]


def loop_model(step, body_index=2):
    """Applies the step to x until its sum reaches the limit."""
    model = Model()
    g, test, body = model.main, model.graph("test"), model.graph("body")
    for graph in model.graphs:
        graph.input([2]), graph.input([])
    total = test.op("SUM", [test.inputs[0], test.constant([0])], test.tensor([]))
    test.outputs = [test.op("LESS", [total, test.inputs[1]], test.tensor([], "bool"))]
    body.outputs = [step(body, body.inputs[0]), body.inputs[1]]
    results = [g.like(x) for x in g.inputs]
    g.outputs = g.op(
        "WHILE", g.inputs, results, cond_subgraph_index=1, body_subgraph_index=body_index
    )
    return model


def doubled(g, x):
    return g.op("ADD", [x, x], g.like(x))


@both_ways
def test_a_loop_runs_as_long_as_its_data_says(cli, tmp_path, way):
    y, limits = run_calls(cli, tmp_path, loop_model(doubled), [[[1, 2]] * 3, [0, 4, 40]], way)
    assert (y.tolist(), limits.tolist()) == ([[1, 2], [2, 4], [16, 32]], [0, 4, 40])


def test_a_loop_cannot_grow_a_tensor(cli, tmp_path):
    model = loop_model(lambda g, x: g.op("CONCATENATION", [x, x], g.tensor([4], signature=[-1])))
    assert "both tensor<2xf32> and tensor<4xf32>" in refusal(cli, tmp_path, model)


def test_a_loop_cannot_be_its_own_body(cli, tmp_path):
    assert "in a cycle" in refusal(cli, tmp_path, loop_model(doubled, body_index=0))


def circular_buffers(*periods):
    model = Model()
    g = model.main
    x = g.input([1, 1, 1, 1], "i8", scale=1.0, zero_point=-1)
    for period in periods:
        slots = g.op("CIRCULAR_BUFFER", [x], g.like(x, [1, 3, 1, 1]), cycles_max=period)
        x = g.op("SUM", [slots, g.constant([1])], g.like(x), keep_dims=True)
        g.outputs += [slots, x]
    return model


@both_ways
def test_a_circular_buffer_lets_the_rest_run_in_every_nth_call(cli, tmp_path, way):
    x = np.arange(1, 7).reshape(6, 1, 1, 1, 1)
    outputs = run_calls(cli, tmp_path, circular_buffers(2, 1), [x], way)
    first_slots, first_sum, second_slots, _ = (y.reshape(6, -1).tolist() for y in outputs)
    assert first_slots[:4] == [[-1, -1, 1], [-1, 1, 2], [1, 2, 3], [2, 3, 4]]
    assert first_sum == [[-1], [4], [4], [11], [11], [17]]
    assert second_slots[2:] == [[-1, -1, 4], [-1, 4, 11], [-1, 4, 11], [4, 11, 17]]
