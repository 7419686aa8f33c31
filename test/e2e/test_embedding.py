"""Quantisation helpers, section macros, `run --expect` and `report`."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from models import Network

QUANT = "tensor<4x!quant.uniform<i8:f32, 0.5:-3>>"
MODEL = f"""
func.func @main(%q: {QUANT}, %x: tensor<4xi8>) -> tensor<4xi8> {{
  %c = "tosa.const"() <{{values = dense<[1, 2, 4, 8]> : tensor<4xi8>}}> : () -> tensor<4xi8>
  %0 = tosa.bitwise_or %x, %c : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}}
"""
APP = r"""
#include <stdio.h>
#include "m.h"
int main(void)
{
    const float reals[] = {0.0f, 0.24f, 0.25f, -0.25f, -0.74f, 64.9f, 1e30f, -1e30f};
    for (int i = 0; i < 8; i++)
        printf("%d ", m_in0_quantize(reals[i]));
    printf("%g\n", (double)m_out0_dequantize(127));
    return 0;
}
"""
HOOKS = r"""
#include <stdio.h>
extern signed char y[80];
#define M_BEFORE_LAYER(layer) printf("(%d ", layer)
#define M_AFTER_LAYER(layer, output, bytes) \
    printf("%d: %d bytes%s)", layer, bytes, (output) == y ? ", the result" : "")
"""
CALLER = """
#include "m.h"
signed char x[32], y[80];
_Alignas(M_WORKSPACE_ALIGN) char workspace[M_WORKSPACE_BYTES];
int main(void)
{
    return m_run(workspace, x, y);
}
"""


@pytest.fixture
def call(tmp_path):
    (tmp_path / "m.mlir").write_text(MODEL)
    return lambda *command: subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)


def test_helpers_and_sections(tosa2c, tmp_path, call):
    assert call(tosa2c, "compile", "m.mlir", "--quant", "out0=0.25,-128").returncode == 0
    assert "M_IN1_SCALE" not in (tmp_path / "m.h").read_text()
    (tmp_path / "app.c").write_text(APP)
    places = ['-DTOSA2C_WEIGHTS_SECTION=".qspi"', '-DTOSA2C_CODE_SECTION=".itcm"']
    flags = ["-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror", *places]
    built = call("cc", *flags, "-DTOSA2C_WEIGHTS_ALIGN=256", *tmp_path.glob("*.c"), "-o", "app")
    assert built.returncode == 0, built.stderr
    assert call(tmp_path / "app").stdout == "-3 -3 -2 -4 -4 127 127 -128 63.75\n"
    sections = {
        line.split()[1]: line
        for line in call("objdump", "-h", "app").stdout.splitlines()
        if "2**" in line
    }
    assert ".itcm" in sections and sections[".qspi"].endswith("2**8")


def test_hooks_see_each_layers_output(tosa2c, tmp_path, call):
    """Each layer first copies its input, to pad it."""
    net = Network((1, 4, 4, 2))
    net.save(tmp_path, net.conv(net.conv(net.input, 3), 5))
    assert call(tosa2c, "compile", "model.mlir", "--name=m", "--target=scalar").returncode == 0
    (tmp_path / "hooks.h").write_text(HOOKS)
    (tmp_path / "app.c").write_text(CALLER)
    built = call("cc", "-include", "hooks.h", *tmp_path.glob("*.c"), "-o", "app")
    assert built.returncode == 0, built.stderr
    assert call(tmp_path / "app").stdout == "(1 1: 48 bytes)(2 2: 80 bytes, the result)"


@pytest.mark.parametrize(
    ("quant", "status"), [("in0=0,1", 2), ("in0=1", 2), ("in7=1,0", 1), ("in1=1,200", 1)]
)
def test_bad_quant(tosa2c, tmp_path, call, quant, status):
    done = call(tosa2c, "compile", "m.mlir", "--quant", quant)
    assert done.returncode == status and "--quant" in done.stderr
    assert not (tmp_path / "m.h").exists()


def test_expect(tosa2c, tmp_path, call):
    for name, values in {
        "x": [0] * 4,
        "y": [1, 2, 4, 8],
        "near": [1, 2, 5, 8],
        "short": [1],
    }.items():
        np.save(tmp_path / f"{name}.npy", np.array(values, "i1"))
    run = [tosa2c, "run", "m.mlir", "--interpret", "-i", "x.npy", "-i", "x.npy", "--expect"]
    assert call(*run, "y.npy").returncode == 0
    assert call(*run, "near.npy", "--atol=1").returncode == 0
    assert call(*run, "near.npy", "--atol=x").returncode == 2
    assert call(*run, "short.npy").returncode == 1
    done = call(*run, "near.npy")
    assert (
        done.returncode == 1
        and "1 of 4 elements differ from near.npy; [2] is 4, not 5" in done.stderr
    )


@pytest.mark.parametrize("goal", ["speed", "memory"])
def test_report_agrees_with_compile(tosa2c, root, call, goal):
    flags = [root / "docs/examples/digits/model.mlir", f"--optimize={goal}", "--format=json"]
    report = json.loads(call(tosa2c, "report", *flags).stdout)
    sizes = json.loads(call(tosa2c, "compile", *flags).stdout)
    assert all(report[key] == sizes[key] for key in ("workspace_bytes", "weight_bytes"))
    layers = report["layers"]
    assert [layer["number"] for layer in layers] == list(range(1, len(layers) + 1))
    assert sum(layer["macs"] for layer in layers) == report["macs"] > 0
    for layer in layers:
        held = np.zeros(report["workspace_bytes"], bool)
        for b in report["buffers"]:
            is_live = b["first_layer"] <= layer["number"] <= b["last_layer"]
            held[b["offset"] : b["offset"] + b["bytes"]] |= is_live
        assert layer["live_bytes"] == held.sum()
    assert max(layer["live_bytes"] for layer in layers) > report["workspace_bytes"] / 2
    assert all(b["offset"] + b["bytes"] <= report["workspace_bytes"] for b in report["buffers"])


def test_report_keeps_names_as_text(tosa2c, tmp_path, call):
    named = MODEL.replace(
        "tensor<4xi8>) -> tensor<4xi8>\n  return",
        'tensor<4xi8>) -> tensor<4xi8> loc("<b>")\n  return',
    )
    (tmp_path / "m.mlir").write_text(named)
    page = call(tosa2c, "report", "m.mlir", "--format=html").stdout
    assert "&#60;b&#62;" in page and "<b>" not in page


@pytest.mark.skipif(
    not (shutil.which("arm-none-eabi-gcc") and shutil.which("qemu-system-arm")),
    reason="needs Arm's compiler and QEMU",
)
def test_bare_metal_example(tosa2c, root, call):
    done = call("timeout", "120", root / "docs/examples/bare-metal/run", tosa2c, "out")
    assert done.returncode == 0 and "This is a 7." in done.stdout + done.stderr, done.stderr


@pytest.mark.parametrize(
    ("elem", "target", "is_advised"),
    [("f32", "stm32f4", True), ("i32", "stm32f4", False), ("f32", "cortex-m0", False)],
)
def test_flags_that_leave_an_fpu_unused_get_advice(cli, elem, target, is_advised):
    kind = f"tensor<4x{elem}>"
    model = f"""func.func @main(%x: {kind}) -> {kind} {{
      %0 = tosa.add %x, %x : ({kind}, {kind}) -> {kind}
      return %0 : {kind}
    }}"""
    said = cli("compile", "-", f"--target={target}", input=model).stderr
    assert ("-mfloat-abi=hard" in said) == is_advised


def test_the_html_report_draws_each_buffer(cli, digits):
    report = json.loads(cli("report", digits / "model.mlir", "--format=json").stdout)
    page = cli("report", digits / "model.mlir", "--format=html").stdout
    assert page.count("<rect ") == len(report["buffers"]) > 0
