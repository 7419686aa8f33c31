"""Each target's vector functions, on tensors that fill vectors and leave a remainder."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from models import Network, tensor

CPU = Path("/proc/cpuinfo").read_text().split()
HOSTS = [
    "generic",
    *(
        pytest.param(target, marks=pytest.mark.skipif(feature not in CPU, reason=f"no {feature}"))
        for target, feature in (
            ("x86-64-sse2", "sse2"),
            ("x86-64-avx2", "avx2"),
            ("x86-64-avx-vnni", "avx_vnni"),
            ("x86-64-avx512-vnni", "avx512_vnni"),
        )
    ),
]
SHAPE = (19, 37)
KINDS = ("f32", "f64", "f16", "i32", "i16", "i8")
TYPES = {kind: tensor(SHAPE, kind) for kind in KINDS}
# Name, op, operands, attributes, type. %x and %y are f32.
OPS = [
    *((op, op, "x", "", "f32") for op in ("floor", "ceil", "sin", "cos", "abs")),
    ("root", "rsqrt", "abs", "", "f32"),
    ("power", "pow", "root y", "", "f32"),
    *((op, op, "x y", "", "f32") for op in ("minimum", "maximum")),
    *((f"{op}_num", op, "x y", "{nan_mode = IGNORE}", "f32") for op in ("minimum", "maximum")),
    *((kind, "cast", "x", "", kind) for kind in ("f64", "f16", "i32", "i16", "i8")),
    ("twice", "add", "f64 f64", "", "f64"),
    ("single", "cast", "twice", "", "f32"),
    ("from_half", "cast", "f16", "", "f32"),
    ("from_short", "cast", "i16", "", "i32"),
    ("from_byte", "cast", "i8", "", "i32"),
    ("magnitude", "abs", "i32", "", "i32"),
    ("zeros", "clz", "i32", "", "i32"),
    ("quotient", "intdiv", "from_short zeros", "", "i32"),
    ("shifted", "logical_right_shift", "from_byte small", "", "i32"),
]


def elementwise_model():
    kinds = {"x": "f32", "y": "f32", "small": "i32"}
    lines = [f"%small = tosa.const values(dense<3> : {TYPES['i32']}) : () -> {TYPES['i32']}"]
    for name, op, operands, attrs, kind in OPS:
        names = ", ".join(f"%{operand}" for operand in operands.split())
        types = ", ".join(TYPES[kinds[operand]] for operand in operands.split())
        lines.append(f"%{name} = tosa.{op} {names} {attrs} : ({types}) -> {TYPES[kind]}")
        kinds[name] = kind
    results = {f"%{name}": TYPES[kind] for name, *_, kind in OPS}
    for kind in ("f16", "i16", "i8", "f32"):
        name, turned = "x" if kind == "f32" else kind, tensor(SHAPE[::-1], kind)
        order = "{perms = array<i32: 1, 0>}"
        lines.append(f"%t{kind} = tosa.transpose %{name} {order} : ({TYPES[kind]}) -> {turned}")
        results[f"%t{kind}"] = turned
    types = ", ".join(results.values())
    head = f"func.func @main(%x: {TYPES['f32']}, %y: {TYPES['f32']}) -> ({types}) {{"
    return "\n".join([head, *lines, f"return {', '.join(results)} : {types} }}"])


def check_elementwise_functions(cli, tmp_path, *flags):
    random = np.random.default_rng(0)
    x = random.uniform(1.1, 300, SHAPE) * random.choice([-1, 1], SHAPE, p=[0.3, 0.7])
    np.save(tmp_path / "x.npy", x.astype(np.float32))
    np.save(tmp_path / "y.npy", random.uniform(-2, 2, SHAPE).astype(np.float32))
    (tmp_path / "model.mlir").write_text(elementwise_model())
    run = ["run", "model.mlir", "-i", "x.npy", "-i", "y.npy"]
    cli(*run, "-o", "want", "--interpret")
    cli(*run, "-o", "got", *flags, "--keep=c")
    assert "tosa_vfloor_f32" in (tmp_path / "c/model.c").read_text()
    for path in (tmp_path / "want").iterdir():
        got, want = np.load(tmp_path / "got" / path.name), np.load(path)
        rtol = 1e-6 if want.dtype == np.float32 else 0
        np.testing.assert_allclose(got, want, rtol=rtol, err_msg=path.name)


@pytest.mark.parametrize("target", HOSTS)
def test_elementwise_functions(cli, tmp_path, target):
    check_elementwise_functions(cli, tmp_path, f"--target={target}", "--cflags=-O0")


@pytest.mark.parametrize("target", [*HOSTS, "scalar"])
def test_angles_and_powers_of_every_size_need_no_library(cli, tmp_path, target):
    """Each vector mixes ordinary lanes with those that take the slow path or are special."""
    random = np.random.default_rng(0)
    x = random.standard_normal(SHAPE) * 10.0 ** random.choice([0, 0, 0, 3, 5, 9, 37], SHAPE)
    x.flat[::29] = np.resize([np.inf, -0.0, np.nan, -np.inf, 0, 1], x.flat[::29].shape)
    x, y = x.astype(np.float32), np.float32(random.integers(-4, 5, SHAPE) / 4)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    t = TYPES["f32"]
    (tmp_path / "model.mlir").write_text(f"""func.func @main(%x: {t}, %y: {t}) -> ({t}, {t}, {t}) {{
        %sin = tosa.sin %x : ({t}) -> {t}
        %cos = tosa.cos %x : ({t}) -> {t}
        %pow = tosa.pow %x, %y : ({t}, {t}) -> {t}
        return %sin, %cos, %pow : {t}, {t}, {t} }}""")
    cli("run", "model.mlir", "-i", "x.npy", "-i", "y.npy", f"--target={target}", "--keep=c")
    assert not re.search(r"(sin|cos|pow)(f|_f32)\(", (tmp_path / "c/model.c").read_text())
    sine, cosine, power = (np.load(tmp_path / f"out{i}.npy") for i in range(3))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(sine, np.sin(np.float64(x)), rtol=0, atol=2**-22)
        np.testing.assert_allclose(cosine, np.cos(np.float64(x)), rtol=0, atol=2**-22)
        np.testing.assert_allclose(power, np.power(np.float64(x), y), rtol=2.2 * 2**-23)


PIPE = """#include <stdio.h>
#include "model.h"
static _Alignas(MODEL_WORKSPACE_ALIGN) char workspace[MODEL_WORKSPACE_BYTES];
int main(void)
{
    return !fread(workspace + MODEL_IN0_OFFSET, MODEL_IN0_BYTES, 1, stdin) ||
           model_run(workspace) ||
           !fwrite(workspace + MODEL_OUT0_OFFSET, MODEL_OUT0_BYTES, 1, stdout);
}"""


TWINS = ["cortex-m4", "cortex-m55", "aarch64", "x86-64-avx512-vnni", "rv32v", "rv64v", "wasm32"]


@pytest.mark.parametrize(
    ("target", "cc"),
    [*((target, os.environ.get("CC", "cc")) for target in TWINS), ("cortex-m4", "tcc")],
)
@pytest.mark.parametrize(
    "types",
    [{}, {"weights": "i4"}, {"activations": "i16", "rounding": "SINGLE_ROUND"}],
    ids=["int8", "int4", "int16"],
)
def test_plain_twins_run_on_this_machine(cli, tmp_path, target, cc, types):
    net = Network((1, 4, 5, 16), **types)
    net.save(tmp_path, net.conv(net.conv(net.conv(net.input, 18), 18, depthwise=True), 6, kernel=1))
    cli("run", "model.mlir", "--input=x.npy", "--interpret")
    cli("compile", "model.mlir", f"--target={target}", "--io=workspace")
    (tmp_path / "app.c").write_text(PIPE)
    words = [*cc.split(), "-DTOSA2C_EMULATE", *tmp_path.glob("*.c"), "-lm"]
    subprocess.run(words, cwd=tmp_path, check=True)
    got = subprocess.check_output([tmp_path / "a.out"], input=np.load(tmp_path / "x.npy").tobytes())
    want = np.load(tmp_path / "out0.npy")
    assert len(np.unique(want)) > 10 and got == want.tobytes()
