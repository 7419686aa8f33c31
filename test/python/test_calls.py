"""Calling a loaded model."""

import os
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from samples import X, added, adder, custom, identity, running


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"target": "x86-64" if os.uname().machine == "x86_64" else "generic", "cflags": ["-O0"]},
        {"target": "scalar", "weights": "file", "no_fusion": True, "max_ram": None},
        {"target": "scalar", "io": "workspace", "pool": {"fast": 256, "slow": "1M"}},
    ],
    ids=str,
)
def test_results_are_the_interpreters(module, cli, digits, options):
    model = module.load(digits / "model.mlir", **options)
    for path in sorted(digits.glob("inputs/*.npy"))[:2]:
        cli("run", digits / "model.mlir", "--interpret", "-i", path)
        result = model(np.load(path))
        assert result.dtype == np.int8 and result.tolist() == np.load("out0.npy").tolist()


def test_inputs_by_name_and_several_outputs(module):
    model = module.load(running("sub"))
    first, second = model(in1=X * 3, in0=X)
    assert first.tolist() == second.tolist() == (X * 2).tolist()
    assert [(p.name, p.shape, p.dtype) for p in model.inputs][1] == ("in1", (4,), np.int32)
    for inputs, named in [((X,), {}), ((X, X, X), {}), ((X,), {"in0": X}), ((X, X), {"y": X})]:
        with pytest.raises(TypeError, match=r"wrong inputs for main\(in0: int32\[4\], in1"):
            model(*inputs, **named)


def test_nothing_is_copied(module):
    model = module.load(identity("1000000xf32"))
    x, out = np.ones(10**6, np.float32), np.zeros(10**6, np.float32)
    x.flags.writeable = False
    tracemalloc.start()
    assert model(x, out=out) is out
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10**4 and out.all()


def test_arrays_that_do_not_fit_are_refused(module):
    model = module.load(adder())
    frozen = np.frombuffer(bytes(16), np.int32)
    for x, out, kind, message in [
        ([0, 1, 2, 3], None, TypeError, "'in0' must be a NumPy array, not list"),
        (X.astype(np.float32), None, TypeError, "must have dtype int32, not float32"),
        (X.astype(">i4"), None, TypeError, "must have dtype int32, not >i4"),
        (X[None], None, ValueError, r"must have shape \(4,\), not \(1, 4\)"),
        (X[:3], None, ValueError, r"must have shape \(4,\), not \(3,\)"),
        (X[::-1], None, ValueError, "must be contiguous"),
        (np.zeros(17, np.int8)[1:].view(np.int32), None, ValueError, "must be aligned"),
        (X, frozen, ValueError, "output 'out0' must be writable"),
        (X, X, ValueError, "must not overlap"),
        (X, (), TypeError, "an array for each output"),
    ]:
        with pytest.raises(kind, match=message):
            model(x, out=out)
    assert model(X).tolist() == added()


@pytest.mark.parametrize(
    ("tensor", "x"),
    [
        ("f32", np.float32(2.5)),
        ("2xi1", np.array([True, False])),
        ("2xf16", np.float16([1, -2])),
        ("2xbf16", np.uint16([0x3F80, 0xC000])),
        ("2xi48", np.int64([-(2**47), 2**47 - 1])),
    ],
)
def test_element_types(module, tensor, x):
    model = module.load(identity(tensor))
    assert model(x).dtype == x.dtype and model(x).tolist() == x.tolist()
    if tensor == "2xi48":
        with pytest.raises(ValueError, match="is i48, and takes"):
            model(x + 1)


@pytest.mark.parametrize("options", [{}, {"updatable_weights": True}, {"io": "workspace"}], ids=str)
def test_each_model_keeps_its_own_state(module, options):
    one, other = (module.load(running(), state={"in1": "out1"}, **options) for _ in range(2))
    first, second = one(X), one(X)
    assert [first[1], second[1], other(X)[1]] == [1, 2, 1]
    one.reset()
    assert one(X)[1] == 1


def test_a_stream(module):
    model = module.load(identity("1x3xi32"), stream={"in0": (1, 1)})
    results = [model(np.int32([[n]])).tolist() for n in (5, 6)]
    assert results == [[[0, 0, 5]], [[0, 5, 6]]]


def test_entry_points_are_attributes_over_one_state(module, tmp_path):
    (tmp_path / "up.mlir").write_bytes(running("add"))
    (tmp_path / "down.mlir").write_bytes(running("sub"))
    model = module.load(["up.mlir", tmp_path / "down.mlir"], state="in1=out1")
    assert [model.up(X * 5)[1], model.down(X)[1]] == [5, 4]
    assert {"up", "down"} <= set(dir(model))
    with pytest.raises(TypeError, match="do not single out"):
        model(X)
    with pytest.raises(AttributeError, match="no entry point 'left', but up, down"):
        model.left(X)


def test_the_inputs_choose_from_a_list_of_shapes(module):
    model = module.load(identity("1x?xi32"), shape={0: [(1, 2), (1, 4)]})
    assert list(model.entries) == ["1x2", "1x4"]
    assert [model(X[None, :n]).tolist() for n in (4, 2)] == [[[0, 1, 2, 3]], [[0, 1]]]
    assert model(in0=X[None, :2]).tolist() == [[0, 1]]
    with pytest.raises(TypeError, match="do not single out"):
        model(other=X[None, :2])


def test_an_ml_dtypes_array_chooses_its_entry_point(module):
    model = module.load(identity("?xbf16"), shape={0: [(2,), (4,)]})
    x = X.astype(ml_dtypes.bfloat16)
    assert model(x).tobytes() == x.tobytes()


def test_a_failure_is_an_exception(module):
    source, options = custom("return 1;")
    with pytest.raises(module.Error, match="a custom operator failed"):
        module.load(source, **options)(X)
    with pytest.raises(module.Error, match="undefined symbol: model_custom_test_op"):
        module.load(source)


def test_calls_run_at_once_without_the_gil(module):
    """Each call says that it has started, and then waits for Python to let it end."""
    (started, start), (wait, release) = os.pipe(), os.pipe()
    source, options = custom(
        f"char c = 0; alarm(60); write({start}, &c, 1); read({wait}, &c, 1); alarm(0); return 0;"
    )
    model = module.load(source, **options)
    threads = [threading.Thread(target=model, args=[X]) for _ in range(2)]
    for thread in threads:
        thread.start()
    assert [os.read(started, 1) for _ in threads] == [b"\0", b"\0"]
    os.write(release, b"go")
    for thread in threads:
        thread.join()


def test_threads_lose_no_update_of_the_state(module):
    model = module.load(running(extent=20000), state="in1=out1", threads=1)
    ones = np.ones(20000, np.int32)
    with ThreadPoolExecutor(4) as pool:
        totals = list(pool.map(lambda _: np.unique(model(ones)).item(), range(400)))
    assert sorted(totals) == list(range(1, 401))


def test_threads_share_no_workspace(module, digits):
    model = module.load(digits / "model.mlir", target="scalar")
    images = [np.roll(np.load(digits / "inputs/7.npy"), n) for n in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(model, images)), list(map(model, images)))
