"""Models that no converter writes, of the kinds that the fuzzer draws."""

from tflite_runs import refusal
from tflite_writer import Model


def test_validate_judges_the_lowered_model(cli, tmp_path):
    model = Model()
    g = model.main
    g.outputs = [g.op("ABS", [g.input([2])], g.tensor([2]))]
    (tmp_path / "model.tflite").write_bytes(bytes(model))
    assert "valid; needs --profile=pro_fp" in cli("validate", "model.tflite").stdout


def test_a_loop_cannot_leave_out_an_operand(cli, tmp_path):
    model = Model()
    test, body = model.graph("test"), model.graph("body")
    test.outputs = [test.input([], "bool")]
    body.outputs = [body.op("LOGICAL_NOT", [body.input([], "bool")], body.tensor([], "bool"))]
    g = model.main
    subgraphs = {"cond_subgraph_index": test.index, "body_subgraph_index": body.index}
    g.outputs = [g.op("WHILE", [None], g.tensor([], "bool"), **subgraphs)]
    assert "leaves out its operand #0" in refusal(cli, tmp_path, model)


def test_a_slice_at_data_must_fit_its_tensor(cli, tmp_path):
    model = Model()
    g = model.main
    operands = [g.input([4]), g.input([1], "i32"), g.constant([2**30], "i32")]
    g.outputs = [g.op("SLICE", operands, g.tensor([2**30]))]
    assert "takes 1073741824 elements from an axis of 4" in refusal(cli, tmp_path, model)
