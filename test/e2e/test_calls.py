"""run --calls: several calls with one state."""

import numpy as np
import pytest

RUNNING_SUM = """
tosa.variable @total = dense<[100, 200]> : tensor<2xi32>
func.func @main(%x: tensor<?x2xi32>, %unused: tensor<i1>) -> (tensor<?x2xi32>, tensor<2xi32>) {
  %old = tosa.variable_read @total : tensor<2xi32>
  %sum = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<?x2xi32>) -> tensor<1x2xi32>
  %s = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %flat = tosa.reshape %sum, %s : (tensor<1x2xi32>, !tosa.shape<1>) -> tensor<2xi32>
  %new = tosa.add %old, %flat : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  tosa.variable_write @total, %new : tensor<2xi32>
  return %x, %old : tensor<?x2xi32>, tensor<2xi32>
}
"""
LOOKUP = """
func.func @main(%i: tensor<1x1xi32>) -> tensor<1x1x1xi8> {
  %v = "tosa.const"() <{values = dense<[[[5], [6]]]> : tensor<1x2x1xi8>}> : () -> tensor<1x2x1xi8>
  %r = tosa.gather %v, %i : (tensor<1x2x1xi8>, tensor<1x1xi32>) -> tensor<1x1x1xi8>
  return %r : tensor<1x1x1xi8>
}
"""


def save_running_sum(folder, calls):
    (folder / "model.mlir").write_text(RUNNING_SUM)
    x = np.arange(calls * 6, dtype=np.int32).reshape(calls, 3, 2)
    np.save(folder / "x.npy", x)
    np.save(folder / "flag.npy", np.ones(calls, bool))
    return x, ["run", "model.mlir", "-i", "x.npy", "-i", "flag.npy"]


def check_running_sum(cli, folder, flags, calls=4):
    x, words = save_running_sum(folder, calls)
    sums = x.sum(axis=1)
    totals = (np.cumsum(sums, axis=0) - sums + [100, 200]).astype(np.int32)
    np.save(folder / "totals.npy", totals)
    cli(*words, f"--calls={calls}", "--expect=x.npy", "--expect=totals.npy", *flags)
    np.testing.assert_array_equal(np.load(folder / "out1.npy"), totals, strict=True)


@pytest.mark.parametrize("flags", [[], ["--interpret"], ["--io=workspace", "--weights=file"]])
def test_the_state_lasts(cli, tmp_path, flags):
    check_running_sum(cli, tmp_path, flags)


def test_one_call_has_the_axis_too(cli, tmp_path):
    check_running_sum(cli, tmp_path, ["--interpret", "--shape=0=3x2"], calls=1)


def test_inputs_need_the_leading_axis(cli, tmp_path):
    _, words = save_running_sum(tmp_path, 4)
    said = cli(*words, "--calls=3", status=1).stderr
    assert "x.npy" in said
    assert "int32 of shape (4, 3, 2), but --calls=3 needs a leading axis of 3" in said
    np.save(tmp_path / "x.npy", np.zeros((4, 2), np.int32))
    assert "after the leading axis of --calls" in cli(*words, "--calls=4", status=1).stderr
    assert "takes 1 to" in cli(*words, "--calls=0", status=2).stderr
    assert not (tmp_path / "out0.npy").exists()


def test_a_failing_call_is_named(cli, tmp_path):
    np.save(tmp_path / "i.npy", np.array([1, 2, 0], np.int32).reshape(3, 1, 1))
    done = cli("run", "-", "-i", "i.npy", "--calls=3", input=LOOKUP, status=1)
    assert "in call 2 of 3: an index" in done.stderr
    assert not (tmp_path / "out0.npy").exists()


def test_globals_of_ml_program_are_state(cli, tmp_path):
    model = """
    ml_program.global private mutable @last(dense<5> : tensor<i32>) : tensor<i32>
    ml_program.global private @step(dense<2> : tensor<i32>) : tensor<i32>
    func.func @main() -> tensor<i32> {
      %last = ml_program.global_load @last : tensor<i32>
      %step = ml_program.global_load_const @step : tensor<i32>
      %next = tosa.add %last, %step : (tensor<i32>, tensor<i32>) -> tensor<i32>
      ml_program.global_store @last = %next : tensor<i32>
      return %next : tensor<i32>
    }"""
    assert "tensor<3xi32> [7, 9, 11]" in cli("run", "-", "--calls=3", input=model).stdout
