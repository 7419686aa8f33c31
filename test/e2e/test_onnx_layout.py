"""Between two convolutions, channels stay last."""

import numpy as np
import pytest
from onnx_quantized import Quantized, network
from onnx_writer import Graph, model, run
from tflite_runs import pattern

SIMPLIFY = ["--prepare", "--canonicalize", "--tosa-reduce-transposes"]


def reals(*shape):
    return np.float32(pattern(shape, sum(shape)))


def shuffled(g, x):
    x = g.node("Transpose", g.node("Reshape", x, [1, 2, 4, 6, 10]), perm=[0, 2, 1, 3, 4])
    return g.node("Reshape", x, [1, 8, 6, 10])


def excited(g, x):
    gate = g.node("Gemm", g.node("ReduceMean", x, [2, 3], keepdims=0), reals(8, 8))
    return g.node("Mul", x, g.node("Unsqueeze", g.node("Sigmoid", gate), [2, 3]))


def group_norm(g, x):
    groups = g.node("InstanceNormalization", g.node("Reshape", x, [0, 2, -1]), reals(2), reals(2))
    return g.node("Mul", g.node("Reshape", groups, g.node("Shape", x)), reals(8, 1, 1))


def tokens(g, x):
    x = g.node("Transpose", g.node("Reshape", x, [1, 8, 60]), perm=[0, 2, 1])
    x = g.node("Transpose", g.node("LayerNormalization", x, reals(8)), perm=[0, 2, 1])
    return g.node("Reshape", x, [1, 8, 6, 10])


def dense(g, x):
    flat = g.node("Flatten", g.node("Relu", x))
    return g.node("Reshape", g.node("Gemm", flat, reals(8, 480), transB=1), [1, 8, 1, 1])


def dynamic(g, x):
    return g.node("DequantizeLinear", *g.node("DynamicQuantizeLinear", x, outputs=3))


LAYERS = {
    "split": lambda g, x: g.node(
        "Concat", *g.node("Split", x, [3, 5], axis=1, outputs=2)[::-1], axis=1
    ),
    "strided slice": lambda g, x: g.node("Slice", x, [1, 0], [99, 99], [2, 3], [2, 3]),
    "reflection": lambda g, x: g.node("Pad", x, [0, 0, 1, 2] * 2, mode="reflect"),
    "resize": lambda g, x: g.node("Resize", x, None, np.float32([1, 1, 2, 2])),
    "mean": lambda g, x: g.node("Sub", x, g.node("ReduceMean", x, [2, 3])),
    "softmax": lambda g, x: g.node("Softmax", x, axis=1),
    "prelu": lambda g, x: g.node("PRelu", x, reals(8, 1, 1)),
    **{f.__name__: f for f in (shuffled, excited, group_norm, tokens, dense, dynamic)},
}


@pytest.mark.parametrize("name", LAYERS)
def test_only_the_input_is_transposed(cli, tmp_path, name):
    g, image = Graph(), reals(1, 3, 6, 10)
    x = g.node("Conv", g.input("x", np.float32, image.shape), reals(8, 3, 1, 1))
    g.output(g.node("GlobalMaxPool", g.node("Conv", LAYERS[name](g, x), reals(5, 8, 1, 1))))
    (expected,) = run(cli, tmp_path, model(g), [image], "--interpret")
    (tmp_path / "after.mlir").write_text(after := cli("opt", "model.onnx", *SIMPLIFY).stdout)
    assert after.count("tosa.transpose") == 1
    cli("run", "after.mlir", "--input=in0.npy", "--interpret")
    np.testing.assert_allclose(np.load(tmp_path / "out0.npy"), expected, rtol=1e-5)


def test_a_quantized_network_transposes_only_its_input(cli, tmp_path):
    q = Quantized(np.uint8)
    (tmp_path / "model.onnx").write_bytes(q.finish(network(q))[0])
    assert cli("opt", "model.onnx", *SIMPLIFY).stdout.count("tosa.transpose") == 1
