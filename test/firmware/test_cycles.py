"""Modelled cycles: the price of known instructions, and where the figures are shown."""

import csv
import json

import numpy as np
import pytest
from models import Network
from test_targets import agrees_with_the_interpreter

CUSTOM = """func.func @main(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = tosa.custom %x {domain_name = "d", implementation_attrs = "", operator_name = "probe"}
      : (tensor<4xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}"""
PROBE = """
int model_custom_d_probe(void)
{
    __asm__ volatile(".syntax unified\\n mov r1, sp\\n .rept REPEATS\\n CODE\\n .endr"
                     ::: "r0", "r1", "r2", "r3", "cc", "memory");
    return 0;
}
"""


def bench(cli, *flags):
    return json.loads(cli("bench", "model.mlir", "--format=json", *flags).stdout)["results"]


def save_two_layers(folder):
    net = Network((1, 6, 6, 16))
    net.save(folder, net.conv(net.conv(net.input, 16, depthwise=True), 8, kernel=1))


@pytest.mark.parametrize(
    ("target", "code", "cycles"),
    [
        ("cortex-m0", "ldr r0, [r1]; ldr r2, [r1]; push {r0, r2}; pop {r0, r2}; b 1f; nop; 1:", 13),
        ("cortex-m4", "ldr r0, [r1]; ldr r2, [r1]; smlad r3, r0, r2, r3; ldrd r2, r3, [r1]", 7),
        ("cortex-m4", "push {r1}; ldr r0, [sp]; ldr r0, [r0]; add sp, #4", 7),
        ("cortex-m4", "cmp r0, r0; bne 1f; beq 1f; nop; 1: vfma.f32 s0, s1, s2", 8),
        ("cortex-m55", "vldrb.8 q0, [r1]; vmladava.s8 r0, q0, q2; " * 2, 4),
        ("cortex-m55", "vldrb.8 q0, [r1]; " * 2 + "vmladava.s8 r0, q0, q2; " * 2, 6),
        ("cortex-m55", "vqmovnb.s32 q0, q0; vqmovnb.s16 q0, q0", 6),
    ],
)
def test_known_instructions_take_their_cycles(cli, tmp_path, target, code, cycles):
    (tmp_path / "model.mlir").write_text(CUSTOM)

    def cycles_of(repeats):
        source = PROBE.replace("REPEATS", str(repeats)).replace("CODE", code)
        (tmp_path / "probe.c").write_text(source)
        flags = [f"--target={target}", "--cflags=probe.c -w -Wl,-z,muldefs", "--format=json"]
        return json.loads(cli("report", "model.mlir", *flags).stdout)["modelled_cycles"]

    assert cycles_of(30) - cycles_of(10) == 20 * cycles


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m4", "cortex-m55"])
def test_bench_and_report_agree_on_each_layer(cli, tmp_path, target):
    save_two_layers(tmp_path)
    (result,) = bench(cli, f"--target={target}", "--strategy=auto", "--layers")
    report = json.loads(cli("report", "model.mlir", f"--target={target}", "--format=json").stdout)
    layers = [layer["modelled_cycles"] for layer in result["layers"]]
    assert layers == [layer["modelled_cycles"] for layer in report["layers"]]
    assert sum(layers) < report["modelled_cycles"] == result["modelled_cycles"] < sum(layers) + 100
    assert 0.9 < result["modelled_cycles"] / result["median"] < 2


def test_every_format_says_that_cycles_are_modelled(cli, tmp_path):
    save_two_layers(tmp_path)
    words = ["model.mlir", "--target=cortex-m4"]
    for command in (["bench", "--strategy=auto"], ["report"]):
        for form in ("text", "html"):
            assert "modelled cycles" in cli(*command, *words, f"--format={form}").stdout.lower()
    table = cli("bench", *words, "--strategy=naive,auto", "--format=csv").stdout
    naive, auto = csv.DictReader(table.splitlines())
    gain = int(naive["modelled_cycles"]) / int(auto["modelled_cycles"])
    assert float(auto["speed_up"]) == pytest.approx(gain, abs=1e-4)


def test_a_model_that_cannot_run_has_a_report_without_cycles(cli, tmp_path):
    (tmp_path / "model.mlir").write_text(CUSTOM)
    done = cli("report", "model.mlir", "--target=cortex-m4", "--format=json")
    assert not done.stderr
    assert "modelled_cycles" not in json.loads(done.stdout)


@pytest.mark.parametrize(
    ("target", "cflags", "most"),
    [("cortex-m4", "", 1.3), ("cortex-m4", "-DTOSA2C_PLAIN_C", 1.65), ("cortex-m55", "", 0.25)],
)
def test_cycles_for_each_mac(cli, tmp_path, target, cflags, most):
    """The model is exact, so unlike a time it can be tested."""
    net = Network((1, 4, 6, 64))
    net.save(tmp_path, net.conv(net.input, 48, kernel=1))
    (result,) = bench(cli, f"--target={target}", f"--cflags={cflags}", "--strategy=auto")
    assert result["modelled_cycles"] / result["macs"] < most


@pytest.mark.parametrize(
    ("channels", "least", "is_overlaid"), [(512, -127, True), (520, -127, False), (8, -128, False)]
)
def test_overlaid_weights_are_exact_up_to_their_limits(cli, tmp_path, channels, least, is_overlaid):
    """The first filters meet the first pixels in the largest sums of either sign."""
    net = Network((1, 1, 4, channels))
    weights = net.random.choice([least, 127], (5, 1, 1, channels))
    weights[0], weights[1] = least, 127
    net.save(tmp_path, net.conv(net.input, 5, kernel=1, weights=weights))
    x = net.random.choice([-128, 127], (1, 1, 4, channels)).astype("i1")
    x[0, 0, 0], x[0, 0, 1] = -128, 127
    np.save(tmp_path / "x.npy", x)
    assert agrees_with_the_interpreter(cli, tmp_path, "--target=cortex-m4", "--keep=c")
    assert ("tosa_dot_even" in (tmp_path / "c/model.c").read_text()) == is_overlaid
