"""--updatable-weights: two trainings give one C, which is right with either file."""

import os
import random
import re
import subprocess

import numpy as np
import onnx_quantized
import onnx_writer
import pytest
from sliding_networks import Network, random_network
from tflite_writer import Model

FLAGS = ("--updatable-weights", "--name=m")
SEEDS = int(os.environ.get("TOSA2C_UPDATABLE_SEEDS", "12"))
TARGETS = ("scalar", "generic", "x86-64-avx2", "x86-64-avx512-vnni", "cortex-m4", "cortex-m55")
MAIN = r"""#include <stdio.h>
#include <stdlib.h>
#include "m.h"

#ifndef M_STATE_BYTES
#define m_run(workspace, weights, state) m_run(workspace, weights)
#define m_reset(weights, state) (void)(state)
#define M_STATE_BYTES 0
#endif
static const size_t inputs[][2] = {INPUTS}, outputs[][2] = {OUTPUTS};

/* Takes a weight file, and then calls on standard input. */
int main(int argc, char **argv)
{
    char *weights = aligned_alloc(64, 1 << 24), *state = aligned_alloc(64, M_STATE_BYTES + 64);
    char *workspace = aligned_alloc(64, M_WORKSPACE_BYTES + 64);
    const size_t bytes = fread(weights, 1, 1 << 24, fopen(argv[argc - 1], "rb"));
    m_reset(weights, state);
    for (;;) {
        for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
            if (!fread(workspace + inputs[i][0], inputs[i][1], 1, stdin))
                return m_check_weights(weights, bytes) ? 3 : 0;
        const int status = m_run(workspace, weights, state);
        if (status)
            return status == TOSA2C_ERROR_WEIGHTS ? 2 : 1;
        for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++)
            fwrite(workspace + outputs[i][0], outputs[i][1], 1, stdout);
    }
}
"""


def sources(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.suffix != ".weights"}


def compile_both(cli, folder, models, *flags):
    """Into a/ and b/."""
    for model, out in zip(models, "ab", strict=True):
        cli("compile", model, *FLAGS, "--io=workspace", "-o", out, *flags)
    assert sources(folder / "a") == sources(folder / "b")
    assert (folder / "a/m.weights").read_bytes() != (folder / "b/m.weights").read_bytes()


def build(folder, main=MAIN):
    header = (folder / "a/m.h").read_text()
    for side in ("IN", "OUT"):
        ports = re.findall(rf"#define (M_{side}\d+)_OFFSET", header)
        main = main.replace(f"{side}PUTS", ", ".join(f"{{{p}_OFFSET, {p}_BYTES}}" for p in ports))
    (folder / "main.c").write_text(main)
    files = ["main.c", *folder.glob("a/*.c")]
    subprocess.run(["cc", "-O0", "-DTOSA2C_EMULATE", "-Ia", *files, "-lm"], cwd=folder, check=True)


def call(folder, weights, inputs):
    data = b"".join(x.tobytes() for one_call in zip(*inputs, strict=True) for x in one_call)
    return subprocess.run(["./a.out", weights], cwd=folder, input=data, capture_output=True)


def check_with_either_file(cli, folder, models, inputs, *flags):
    """The first model's C runs with each model's file. The inputs have a leading axis of calls."""
    build(folder)
    for i, x in enumerate(inputs):
        np.save(folder / f"x{i}.npy", x)
    words = [f"--calls={len(inputs[0])}", *(f"-ix{i}.npy" for i in range(len(inputs))), *flags]
    for model, out in zip(models, "ab", strict=True):
        cli("run", model, "--interpret", "-o", f"{out}_wanted", *words)
        wanted = [
            np.load(path)
            for path in sorted(folder.glob(f"{out}_wanted/*"), key=lambda path: int(path.stem[3:]))
        ]
        done = call(folder, f"{out}/m.weights", inputs)
        assert done.returncode == 0
        at = 0
        for want in (x for one_call in zip(*wanted, strict=True) for x in one_call):
            got = np.frombuffer(done.stdout, want.dtype, want.size, at).reshape(want.shape)
            tolerance = 1e-4 * np.abs(want).max() if want.dtype.kind == "f" else 0
            np.testing.assert_allclose(got, want, rtol=0, atol=tolerance)
            at += want.nbytes


class Converted(Network):
    """As converters quantize: what is clamped has its zero point at the bottom."""

    def zero_point(self):
        return self.constant([-128 * (self.elem == "i8")], self.elem)

    def activation(self, sums, terms):
        x = self.rescale(sums, "i8", 0.004 / np.sqrt(terms))
        if self.elem == "f32" or self.choose.random() < 0.3:
            return x
        return self.op("clamp", x, min_val="-128 : i8", max_val="127 : i8")


class PlainlyConverted(Converted):
    """With weights that an optimiser would love: zeros, ones, and all alike."""

    def weights(self, shape):
        return self.constant(np.full(shape, self.random.integers(0, 2)), self.elem)


class Odd(Converted):
    def zero_point(self):
        return Network.zero_point(self)

    def activation(self, sums, terms):
        x = self.rescale(sums, "i8", 10 ** self.random.uniform(-7, 0))
        if self.elem == "f32" or self.choose.random() < 0.3:
            return x
        low, high = sorted(self.random.integers(-128, 128, 2))
        return self.op("clamp", x, min_val=f"{low} : i8", max_val=f"{high} : i8")


def save_trainings(folder, describe, kinds, seed=0, elem="i8"):
    for name, kind, data_seed in zip("ab", kinds, (seed, seed + 1000), strict=True):
        p = kind(seed, elem, calls=5, data_seed=data_seed)
        p.save(folder, *describe(p))
        (folder / "model.mlir").rename(folder / f"{name}.mlir")
    return ["a.mlir", "b.mlir"], list(p.inputs.values())


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_networks(cli, tmp_path, seed):
    r = random.Random(seed)
    kinds = r.choices((Converted, Converted, PlainlyConverted, Odd), k=2)
    elem = "f32" if seed % 4 == 3 else "i8"
    models, inputs = save_trainings(tmp_path, random_network, kinds, seed, elem)
    flags = ["--stream=in0=1,2"] if seed % 3 == 2 else []
    inputs[0] = np.ascontiguousarray(inputs[0][:, :, :2] if flags else inputs[0])
    goal = r.choice(("speed", "speed", "memory", "size"))
    target = TARGETS[seed % len(TARGETS)]
    for model, out in zip(models, "ab", strict=True):
        cli(
            "compile",
            model,
            *FLAGS,
            "--io=workspace",
            "-o",
            out,
            f"--target={target}",
            f"--optimize={goal}",
            *flags,
        )
    assert sources(tmp_path / "a") == sources(tmp_path / "b")
    check_with_either_file(cli, tmp_path, models, inputs, *flags)


def residual_network(p):
    x = p.convolution(p.window((1, 40, 4, 8)), 3, 16, before=1, after=1)
    y = p.convolution(p.convolution(x, 3, before=1, after=1), 1, 16)
    return [p.add(x, y)]


@pytest.mark.parametrize("target", ["x86-64-avx512-vnni", "x86-64-avx2", "generic", "cortex-m4"])
def test_only_odd_scales_take_the_general_way(cli, tmp_path, target):
    models, inputs = save_trainings(tmp_path, residual_network, (Converted, Odd))
    compile_both(cli, tmp_path, models, f"--target={target}")
    check_with_either_file(cli, tmp_path, models, inputs)
    usual, odd = (cli("compile", m, *FLAGS, f"--target={target}").stderr for m in models)
    assert "in the general way" not in usual
    assert "in the general way" in odd


class Lowest(Converted):
    """Overlaid, -128 beside a negative weight leaves the range of a half."""

    def weights(self, shape):
        return self.constant(self.random.choice([-128, -128, -1, 0, 127], shape), self.elem)


class Heavy(Converted):
    """On inputs of -128, its sums need more than 24 bits."""

    def weights(self, shape):
        return self.constant(np.full(shape, 127), self.elem)


def deep_layer(p):
    return [p.convolution(p.window((1, 6, 3, 301)), 3, 5, before=1, after=1)]


@pytest.mark.parametrize("kind", [Lowest, Heavy])
def test_weights_that_cannot_be_overlaid(cli, tmp_path, kind):
    models, inputs = save_trainings(tmp_path, deep_layer, (PlainlyConverted, kind))
    inputs[0][:2] = np.reshape([-128, 127], (2, 1, 1, 1, 1))
    compile_both(cli, tmp_path, models, "--target=cortex-m4")
    assert "tosa_dot_odd(" in (tmp_path / "a/m.c").read_text()
    check_with_either_file(cli, tmp_path, models, inputs)
    usual, odd = (cli("compile", m, *FLAGS, "--target=cortex-m4").stderr for m in models)
    assert "multiplies in the general way" not in usual
    assert "multiplies in the general way" in odd
    assert odd.count("in the general way") == 1


def test_other_files_are_rejected(cli, tmp_path):
    def with_dilation(dilation):
        return lambda p: [p.convolution(p.window((1, 9, 1, 4)), 2, 4, dilation, after=dilation)]

    models, inputs = save_trainings(tmp_path, with_dilation(1), (Converted, Converted))
    compile_both(cli, tmp_path, models, "--target=scalar")
    build(tmp_path)
    cli("compile", "a.mlir", "--name=m", "--io=workspace", "--weights=file", "-o", "fixed")
    save_trainings(tmp_path, with_dilation(2), (Converted, Converted))
    cli("compile", "a.mlir", *FLAGS, "--io=workspace", "--target=scalar", "-o", "other")
    right = (tmp_path / "b/m.weights").read_bytes()
    assert len((tmp_path / "other/m.weights").read_bytes()) == len(right)
    (tmp_path / "damaged").write_bytes(right[:64] + bytes([right[64] ^ 1]) + right[65:])
    files = ("b/m.weights", "other/m.weights", "fixed/m.weights", "damaged")
    assert [call(tmp_path, name, inputs).returncode for name in files] == [0, 2, 2, 3]


@pytest.mark.parametrize("flags", [[], ["--stream=in0=1,2"]])
def test_the_self_test_follows_the_file(cli, tmp_path, flags):
    models, _ = save_trainings(tmp_path, residual_network, (Converted, Odd))
    compile_both(cli, tmp_path, models, "--self-test", "--target=scalar", *flags)
    test = f"return m_self_test(workspace, weights{', state' * len(flags)}) != 0;"
    build(tmp_path, MAIN.replace("m_reset(weights, state);", test))
    right = (tmp_path / "b/m.weights").read_bytes()
    (tmp_path / "damaged").write_bytes(right[:64] + bytes(len(right) // 2))
    files = ("a/m.weights", "b/m.weights", "damaged")
    assert [call(tmp_path, name, []).returncode for name in files] == [0, 0, 1]


def test_the_other_commands_take_it(cli, tmp_path):
    p = Converted()
    p.save(tmp_path, *residual_network(p))
    (want,) = p.run(cli, "--interpret")
    for flags in (["--interpret"], ["--cflags=-O0"]):
        np.testing.assert_array_equal(p.run(cli, "--updatable-weights", *flags)[0], want)
    cli("report", "model.mlir", "--updatable-weights")
    cli("bench", "model.mlir", "--updatable-weights", "--rounds=1", "--target=scalar")
    said = cli("compile", "model.mlir", "--updatable-weights", "--weights=embed", status=1).stderr
    assert "cannot go with --weights=embed" in said


class Training:
    """Draws a .tflite model's numbers. A plain one's tempt a front end to shortcuts."""

    def __init__(self, is_plain, elem):
        self.model, self.is_plain, self.elem = Model(), is_plain, elem
        self.g = self.model.main
        self.random = np.random.default_rng(1)

    def quant(self):
        if self.is_plain:
            return {"scale": 0.125, "zero_point": 128 * (self.elem == "u8")}
        offset = {"i8": self.random.integers(-100, 100), "u8": self.random.integers(1, 250)}
        return {
            "scale": self.random.uniform(0.02, 0.3),
            "zero_point": int(offset.get(self.elem, 0)),
        }

    def op(self, name, operands, shape, quant=None, **options):
        result = self.g.tensor(shape, self.elem, **(quant or self.quant()))
        return self.g.op(name, operands, result, **options)

    def constant(self, shape, elem):
        values = np.zeros(shape) if self.is_plain else self.random.integers(0, 60, shape)
        scale = 1 if self.is_plain else self.random.uniform(0.001, 0.01)
        return self.g.constant(values, elem, scale=scale)


SHAPE = [1, 6, 6, 4]


def convolution(t, x, activation):
    bias = t.constant([4], "i64" if t.elem == "i16" else "i32")
    operands = [x, t.constant([4, 3, 3, 4], "i8"), bias]
    options = {"stride_w": 1, "stride_h": 1, "activation": activation}
    return t.op("CONV_2D", operands, SHAPE, **options)


def through_floats(t, x):
    real = t.g.op("DEQUANTIZE", [x], t.g.tensor(SHAPE, "f32"))
    return t.op("QUANTIZE", [real], SHAPE)


LAYERS = {
    **{name: lambda t, x, name=name: convolution(t, x, name) for name in ("NONE", "RELU", "RELU6")},
    **{
        name: lambda t, x, name=name: t.op(name, [x, t.op("QUANTIZE", [x], SHAPE)], SHAPE)
        for name in ("ADD", "SUB", "MUL", "SQUARED_DIFFERENCE")
    },
    **{
        name: lambda t, x, name=name: t.op(name, [x], SHAPE)
        for name in ("RELU_N1_TO_1", "ABS", "LOGISTIC", "TANH")
    },
    "LEAKY_RELU": lambda t, x: t.op("LEAKY_RELU", [x], SHAPE, alpha=0.25),
    "MEAN": lambda t, x: t.op("MEAN", [x, t.g.constant([1, 2], "i32")], [1, 4]),
    "SOFTMAX": lambda t, x: t.op(
        "SOFTMAX",
        [x],
        SHAPE,
        {"scale": 2**-8, "zero_point": -128} if t.elem == "i8" else {"scale": 2**-15},
        beta=1.0,
    ),
    "floats": through_floats,
}


@pytest.mark.parametrize("elem", ["i8", "i16"])
def test_no_scale_decides_how_a_tflite_operator_is_lowered(cli, tmp_path, elem):
    for name, is_plain in (("first", True), ("second", False)):
        t = Training(is_plain, elem)
        x = t.g.input(SHAPE, elem, **t.quant())
        t.g.outputs = [layer(t, x) for layer in LAYERS.values()]
        (tmp_path / f"{name}.tflite").write_bytes(bytes(t.model))
    models = ["first.tflite", "second.tflite"]
    compile_both(cli, tmp_path, models, "--target=scalar")
    x = np.random.default_rng(0).integers(-128, 128, (3, *SHAPE)).astype(elem.replace("i", "int"))
    check_with_either_file(cli, tmp_path, models, [x])


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_a_quantized_onnx_network(cli, tmp_path, dtype):
    models = ["a.onnx", "b.onnx"]
    for seed, name in enumerate(models):
        q = onnx_quantized.Quantized(dtype)
        q.random = np.random.default_rng(seed)
        integers, _, scale, _ = q.quantize(onnx_quantized.network(q))
        q.graph.output(q.graph.node("DequantizeLinear", integers, scale, dtype(7 * seed)))
        (tmp_path / name).write_bytes(onnx_writer.model(q.graph))
    compile_both(cli, tmp_path, models, "--target=scalar")
    check_with_either_file(cli, tmp_path, models, [q.integers((3, 1, 3, 8, 8), dtype)])


def test_the_edges_quantization_lies_in_the_file(cli, tmp_path):
    models, _ = save_trainings(tmp_path, residual_network, (Converted, Converted))
    for model, out, quant in zip(models, "ab", ("in0=0.5,3", "in0=0.25,-100"), strict=True):
        cli(
            "compile",
            model,
            *FLAGS,
            "--io=workspace",
            "--target=scalar",
            "--quant",
            quant,
            "-o",
            out,
        )
    assert sources(tmp_path / "a") == sources(tmp_path / "b")
    show = """printf("%g %d %d %d %g", m_in0_scale(weights), (int)m_in0_zero_point(weights),
        m_in0_quantize(weights, 2), m_in0_quantize(weights, -99), m_in0_dequantize(weights, 7));"""
    build(tmp_path, MAIN.replace("m_reset(weights, state);", f"{show} return 0;"))
    said = [call(tmp_path, f"{out}/m.weights", []).stdout for out in "ab"]
    assert said == [b"0.5 3 7 -128 2", b"0.25 -100 -92 -128 26.75"]
