"""Compiling holds about two copies of the weights, and releases none that it still needs."""

import subprocess
import sys

import numpy as np
import pytest
from flatbuffer_writer import flatbuffer
from models import tensor
from tflite_writer import Model

# A child's peak counts that of the process that starts it, which must therefore be small.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def matrices(count, width):
    values = np.random.default_rng(0).integers(-3, 4, (count, 1, width, width), np.int8)
    return values.astype(np.float32)


def constant(name, values):
    type_ = tensor(values.shape, "f32")
    attribute = f'dense<"0x{values.tobytes().hex()}"> : {type_}'
    return f'%{name} = "tosa.const"() <{{values = {attribute}}}> : () -> {type_}\n'


def as_text(weights, more_results=""):
    """A chain of products with transposed weights."""
    width = weights.shape[-1]
    row, matrix = tensor((1, 4, width), "f32"), tensor((1, width, width), "f32")
    text = constant("zero", np.float32([0]))
    for i, values in enumerate(weights):
        text += constant(f"w{i}", values)
        text += f"""%t{i} = tosa.transpose %w{i} {{perms = array<i32: 0, 2, 1>}}
            : ({matrix}) -> {matrix}
        %{i + 1} = tosa.matmul %{i}, %t{i}, %zero, %zero
            : ({row}, {matrix}, tensor<1xf32>, tensor<1xf32>) -> {row}\n"""
    types = f"{row}, {matrix}" if more_results else row
    return f"""func.func @main(%0: {row}) -> ({types}) {{
        {text} return %{len(weights)}{more_results} : {types} }}""".encode()


def as_flatbuffer(weights):
    """One product."""
    matmul, const, fp32 = 7, 67, 7

    def described(name, shape, data=b""):
        return {0: name, 1: np.int32(shape), 2: np.uint32(fp32), 3: np.frombuffer(data, np.uint8)}

    def operator(code, inputs, output):
        return {0: np.uint32(code), 1: np.uint8(code), 2: {}, 3: inputs, 4: [output]}

    (values,) = weights
    row = (1, 4, values.shape[-1])
    tensors = [described("x", row), described("y", row), described("zero", [1], bytes(4))]
    tensors.append(described("w", values.shape, values.tobytes()))
    operators = [operator(const, [], name) for name in ("w", "zero")]
    operators.append(operator(matmul, ["x", "w", "zero", "zero"], "y"))
    block = {0: "main", 1: operators, 2: tensors, 3: ["x"], 4: ["y"]}
    return flatbuffer(b"TOSA", {0: {0: np.int32(1), 1: np.int32(0)}, 1: [{0: "main", 1: [block]}]})


def as_tflite(weights):
    model = Model()
    graph = model.main
    x = graph.input((4, weights.shape[-1]))
    for (values,) in weights:
        x = graph.op("FULLY_CONNECTED", [x, graph.constant(values, "f32"), None], graph.like(x))
    graph.outputs = [x]
    return bytes(model)


@pytest.mark.parametrize(
    ("write", "count", "width", "place"),
    [
        (as_text, 1, 2560, "embed"),
        (as_text, 25, 512, "file"),
        (as_flatbuffer, 1, 2560, "file"),
        (as_tflite, 2, 1792, "embed"),
    ],
)
def test_peak_memory(tosa2c, build, tmp_path, write, count, width, place):
    if build.name == "build-sanitize":
        pytest.skip("the sanitizer's own memory would count")
    weights = matrices(count, width)
    (tmp_path / "model").write_bytes(write(weights))
    command = [sys.executable, "-c", LAUNCHER, tosa2c, "compile", "model", f"--weights={place}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert int(done.stdout) <= 2.5 * weights.nbytes


@pytest.mark.parametrize("flag", ["--weights=embed", "--weights=file", "--optimize=memory"])
def test_a_constant_with_another_reader_stays(cli, tmp_path, flag):
    weights = matrices(2, 600)
    x = matrices(1, 600)[0, :, :4]
    (tmp_path / "model.mlir").write_bytes(as_text(weights, ", %w0"))
    np.save(tmp_path / "x.npy", x)
    flags = ["model.mlir", "--target=generic", "--threads=1", flag]
    cli("run", *flags, "--input=x.npy", "--output-dir=.", "--cflags=-O0", "--keep=kept")
    want = x @ weights[0, 0].T @ weights[1, 0].T
    np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), want)
    np.testing.assert_array_equal(np.load(tmp_path / "out1.npy"), weights[0])

    # `compile` releases the model's own constants too, which `run` keeps.
    cli("compile", *flags, "-o", "compiled")
    for path in (tmp_path / "compiled").iterdir():
        assert path.read_bytes() == (tmp_path / "kept" / path.name).read_bytes(), path.name


def test_an_error_quotes_the_digits_before_it(cli, tmp_path):
    text = constant("w", np.full(100_000, 1, np.float32)).replace(": () ->", "? () ->")
    (tmp_path / "model.mlir").write_text(f"func.func @main() {{\n{text}}}")
    assert (
        '0000803f0000803f"> : tensor<100000xf32>}> ?' in cli("opt", "model.mlir", status=1).stderr
    )
