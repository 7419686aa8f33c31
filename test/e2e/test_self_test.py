"""`compile --self-test` and `run --dump-layers`."""

import os
import re
import subprocess

import numpy as np
import pytest
from models import Network

SHAPE = (1, 12, 12, 8)
APP = r"""
#include <stdio.h>
#include <stdlib.h>
#include "m.h"
int main(int argc, char **argv)
{
    void *workspace;
    (void)argc, (void)argv;
    if (posix_memalign(&workspace, 64, M_SELF_TEST_WORKSPACE_BYTES))
        return 1;
#if defined(M_WEIGHTS_ALIGN)
    static _Alignas(64) char weights[M_WEIGHTS_BYTES];
    if (!fread(weights, sizeof weights, 1, fopen("m.weights", "rb")))
        return 1;
    printf("%d", m_self_test(workspace, weights));
#elif defined(M_STATE_BYTES)
    static _Alignas(64) char state[M_STATE_BYTES];
    printf("%d", m_self_test(workspace, state) | m_self_test(workspace, state));
#else
    printf("%d", m_self_test(workspace));
#endif
    free(workspace);
    return 0;
}
"""
FLOATS = """
func.func @main(%x: tensor<?x4xf32>) -> tensor<?x4xi8> {
  %0 = tosa.exp %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = tosa.cast %0 : (tensor<?x4xf32>) -> tensor<?x4xi8>
  return %1 : tensor<?x4xi8>
}
"""
STATEFUL = """
tosa.variable @sum = dense<7> : tensor<4xi32>
func.func @main(%x: tensor<4xi8>) -> tensor<4xi32> {
  %0 = tosa.variable_read @sum : tensor<4xi32>
  %1 = tosa.cast %x : (tensor<4xi8>) -> tensor<4xi32>
  %2 = tosa.add %0, %1 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  tosa.variable_write @sum, %2 : tensor<4xi32>
  return %2 : tensor<4xi32>
}
"""


def save_chain(folder, length):
    """The first `length` convolutions of one network, as m.mlir."""
    net = Network(SHAPE)
    value = net.input
    for channels, depthwise in [(16, False), (16, True), (8, False)][:length]:
        value = net.conv(value, channels, depthwise=depthwise)
    net.save(folder, value)
    (folder / "model.mlir").replace(folder / "m.mlir")


def build(folder):
    (folder / "app.c").write_text(APP)
    flags = ["-Wall", "-Wextra", "-Werror", "-march=native", "-fsanitize=address"]
    compiler = os.environ.get("CC", "cc").split()
    subprocess.run(
        [*compiler, *flags, *folder.glob("*.c"), "-lm", "-o", "app"], cwd=folder, check=True
    )
    return lambda: int(subprocess.check_output([folder / "app"], cwd=folder))


@pytest.mark.parametrize(
    "flags", ["--target=native", "--io=workspace --optimize=memory", "--no-fusion"]
)
def test_a_sound_build_passes(cli, tmp_path, flags):
    save_chain(tmp_path, 3)
    cli("compile", "m.mlir", "--self-test", *flags.split())
    assert build(tmp_path)() == 0


def test_damaged_weights_name_their_layer(cli, tmp_path):
    save_chain(tmp_path, 3)
    cli("compile", "m.mlir", "--self-test", "--weights=file", "--strategy=direct")
    self_test = build(tmp_path)
    assert self_test() == 0
    path = tmp_path / "m.weights"
    sound = path.read_bytes()

    def after_damage(at):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 0x80]) + sound[at + 1 :])
        return self_test()

    assert after_damage(0) == -2
    named = [layer for at in range(67, len(sound), 192) if (layer := after_damage(at))]
    assert named == sorted(named) and set(named) == {1, 2, 3}


def test_the_state_is_reset(cli, tmp_path):
    (tmp_path / "m.mlir").write_text(STATEFUL)
    cli("compile", "m.mlir", "--self-test")
    assert build(tmp_path)() == 0


def test_nothing_is_added_unasked(cli, tmp_path):
    save_chain(tmp_path, 1)
    cli("compile", "m.mlir")
    assert not any("wrong_layer" in path.read_text() for path in tmp_path.glob("*.[ch]"))


def test_floats_leave_nothing_to_check(cli, tmp_path):
    (tmp_path / "m.mlir").write_text(FLOATS)
    assert "no layer to check" in cli("compile", "m.mlir", "--self-test", status=1).stderr
    assert not list(tmp_path.glob("*.c"))


def test_a_search_for_memory_gives_each_note_once(cli, tmp_path):
    (tmp_path / "m.mlir").write_text(FLOATS)
    assert cli("compile", "m.mlir", "--optimize=memory").stderr.count("batch of 1") == 1


@pytest.mark.parametrize("flag", ["--optimize=speed", "--optimize=memory"])
def test_dumped_layers_are_the_interpreters(cli, tmp_path, flag):
    save_chain(tmp_path, 3)
    (tmp_path / "x.npy").replace(tmp_path / "in.npy")
    run = ["run", "m.mlir", "--input=in.npy"]
    cli(*run, "--dump-layers=layers", "--cflags=-O0", flag)
    assert len(list((tmp_path / "layers").iterdir())) == 3
    for layer in (1, 2, 3):
        save_chain(tmp_path, layer)
        cli(*run, "--interpret")
        got = np.load(tmp_path / "layers" / f"layer{layer}.npy")
        assert got.dtype == np.int8 and np.array_equal(got, np.load(tmp_path / "out0.npy"))
    assert "--dump-layers" in cli(*run, "--interpret", "--dump-layers=layers", status=1).stderr


def lookup(elem, rows, first):
    """Gathers row `x - first` of a table, and adds another input."""
    table = np.arange(rows * 2).reshape(1, rows, 2).tolist()
    return f"""!table = tensor<1x{rows}x2xi32>
    !i = tensor<1x40xi32>
    !y = tensor<1x40x2xi32>
    func.func @main(%other: tensor<1x40x2xi8>, %x: tensor<1x40x{elem}>) -> !y {{
      %table = "tosa.const"() <{{values = dense<{table}> : !table}}> : () -> !table
      %first = "tosa.const"() <{{values = dense<{first}> : !i}}> : () -> !i
      %wide = tosa.cast %x : (tensor<1x40x{elem}>) -> !i
      %i = tosa.sub %wide, %first : (!i, !i) -> !i
      %rows = tosa.gather %table, %i : (!table, !i) -> !y
      %more = tosa.cast %other : (tensor<1x40x2xi8>) -> !y
      %y = tosa.add %rows, %more : (!y, !y) -> !y
      return %y : !y
    }}"""


@pytest.mark.parametrize(
    ("elem", "rows", "first"),
    [("i8", 10, 0), ("i16", 300, 0), ("i8", 100, -128), ("i16", 9, -32768), ("i8", 26, 97)],
)
def test_an_input_may_give_indices(cli, tmp_path, elem, rows, first):
    cli(
        "compile",
        "-",
        "--name=m",
        "--self-test",
        "--target=scalar",
        input=lookup(elem, rows, first),
    )
    assert build(tmp_path)() == 0
    assert "tosa_known_input(in0, 80, 1, 0xff, 0)" in (tmp_path / "m.c").read_text()
    weights = tmp_path / "m_weights.c"
    weights.write_text(re.sub(r" (\d+),", r" \1 + 1,", weights.read_text()))
    assert build(tmp_path)() > 0


def test_indices_that_are_never_in_range_are_refused(cli):
    done = cli("compile", "-", "--self-test", input=lookup("i8", 10, 200), status=1)
    assert "<stdin>:9:" in done.stderr and "out of range for every input" in done.stderr
