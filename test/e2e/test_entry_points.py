"""Several entry points over one workspace, one state and one copy of each weight."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from models import save_residual_block
from program import Program, on_a_board
from random_graphs.harness import Harness
from random_graphs.layers import random_layers

STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
EMULATED = "--cflags=-O0 -DTOSA2C_EMULATE"
STEPS = ["prefill/model.mlir", "decode/model.mlir"]
WORDS, WIDTH, HIDDEN = 250, 32, 96

TWO_FUNCTIONS = """
tosa.variable @total = dense<10> : tensor<1xi32>
func.func @add(%x: tensor<1xi32>) -> tensor<1xi32> {
  %0 = tosa.variable_read @total : tensor<1xi32>
  %1 = tosa.add %0, %x : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  tosa.variable_write @total, %1 : tensor<1xi32>
  return %1 : tensor<1xi32>
}
func.func @peek() -> tensor<1xi32> {
  %0 = tosa.variable_read @total : tensor<1xi32>
  %1 = tosa.abs %0 : (tensor<1xi32>) -> tensor<1xi32>
  return %1 : tensor<1xi32>
}"""

SUMS = """
func.func @main(%x: tensor<1x?xi32>, %y: tensor<1x?xi32>) -> tensor<1x1xi32> {
  %0 = tosa.add %x, %y : (tensor<1x?xi32>, tensor<1x?xi32>) -> tensor<1x?xi32>
  %1 = tosa.reduce_sum %0 {axis = 1 : i32} : (tensor<1x?xi32>) -> tensor<1x1xi32>
  return %1 : tensor<1x1xi32>
}"""


def compiled(cli, *words, **keywords):
    return json.loads(cli("compile", *words, "-o", "out", "--format=json", **keywords).stdout)


def output_of(folder, body):
    (folder / "app.c").write_text(f"""#include <stdio.h>
        #include "out/model.h"
        static char workspace[MODEL_WORKSPACE_BYTES + 1] __attribute__((aligned(64)));
        int main(void) {{ {body} }}\n""")
    sources = [*(folder / "out").glob("*.c"), "app.c"]
    subprocess.run(["cc", *STRICT, *sources, "-lm"], cwd=folder, check=True)
    return subprocess.check_output(["./a.out"], cwd=folder, text=True)


def language_model(folder, tokens, storage):
    """Its last layer is its embedding, transposed."""
    p, random = Program(), np.random.default_rng(1)

    def weights(rows, columns):
        if storage != "i8":
            return p.cast(p.constant(random.uniform(-0.2, 0.2, (1, rows, columns)), storage), "f32")
        steps = p.constant(random.integers(-127, 128, (1, rows, columns)), "i8")
        return p.mul(p.cast(steps, "f32"), p.constant(random.uniform(1e-3, 2e-3, (1, rows, 1))))

    table = weights(WORDS, WIDTH)
    ids = p.input([1, tokens], "i32", 0, WORDS)
    x = p.op("gather", table, ids, shape=(1, tokens, WIDTH), elem="f32")
    for layer in weights(HIDDEN, WIDTH), weights(WIDTH, HIDDEN), table:
        x = p.matmul(p.op("tanh", x), p.transpose(layer, [0, 2, 1]))
    folder.mkdir()
    p.save(folder, x)


@pytest.mark.parametrize(
    ("storage", "size", "target"),
    [("f32", 4, "generic"), ("f16", 2, "scalar"), ("i8", 1, "x86-64-avx2"), ("i8", 1, "x86-64")],
)
def test_two_steps_and_a_tied_embedding_have_one_copy(cli, tmp_path, storage, size, target):
    language_model(tmp_path / "prefill", 13, storage)
    language_model(tmp_path / "decode", 1, storage)
    flags = [f"--target={target}", "--weights=file"]
    weights = size * WIDTH * (WORDS + 2 * HIDDEN) + (storage == "i8") * 4 * (2 * WORDS + HIDDEN)
    assert compiled(cli, *STEPS, *flags)["weight_bytes"] < 1.1 * weights
    for step in "prefill", "decode":
        given = f"--input={step}/in0.npy"
        cli("run", f"{step}/model.mlir", given, "--interpret", "-o", "alone")
        cli("run", *STEPS, given, *flags, EMULATED, "--expect=alone/out0.npy", "--atol=1e-5")


def test_a_tied_table_of_bytes_lies_in_the_words_of_a_dot(cli, tmp_path):
    p = Program()
    table = p.constant(p.random.integers(-127, 128, (1, WORDS, WIDTH)), "i8")
    x = p.op("gather", table, p.input([1, 5], "i32", 0, WORDS), shape=(1, 5, WIDTH), elem="i8")
    zero, columns = p.constant([0], "i8"), p.transpose(table, [0, 2, 1])
    p.save(tmp_path, p.op("matmul", x, columns, zero, zero, shape=(1, 5, WORDS), elem="i32"))
    assert p.check(cli, "--target=x86-64-avx512-vnni")["weight_bytes"] < 1.3 * WORDS * WIDTH


@pytest.mark.parametrize("target", ["x86-64-avx2", pytest.param("cortex-m4", marks=on_a_board)])
def test_random_layers_that_share_their_weights_agree_with_the_interpreter(
    tosa2c, tmp_path, target
):
    def check(case):
        shutil.copy(case.folder / "model.mlir", case.folder / "twin.mlir")
        flags = ["twin.mlir", "--entry-point=twin", f"--target={target}", EMULATED]
        case.expect(case.run(flags), case.interpret())

    assert Harness(tosa2c, check).report([random_layers(i) for i in range(6)], tmp_path) is None


def test_functions_share_a_variable(cli, tmp_path):
    summary = compiled(cli, "-", "--entry=add", "--entry=peek", "--self-test", input=TWO_FUNCTIONS)
    assert [entry["function"] for entry in summary["entries"]] == [
        "model_add_run",
        "model_peek_run",
    ]
    port = {"name": "in0", "type": "i32", "shape": [1], "scale": None, "zero_point": None}
    assert summary["entries"][0]["inputs"] == [port]
    body = """static char state[MODEL_STATE_BYTES] __attribute__((aligned(64)));
        static char room[MODEL_ADD_SELF_TEST_WORKSPACE_BYTES] __attribute__((aligned(64)));
        int32_t x = -25, y, z;
        return model_add_self_test(room, state) || model_peek_self_test(room, state) ||
            model_add_run(workspace, state, &x, &y) || model_peek_run(workspace, state, &z) ||
            printf("%d %d", y, z) < 0;"""
    assert output_of(tmp_path, body) == "-15 15"


def test_the_table_of_shapes_starts_with_the_smallest(cli, tmp_path):
    summary = compiled(cli, "-", "--shape=0=1x9,1x2,1x5", "--shape=1=1x1", input=SUMS)
    assert [entry["name"] for entry in summary["entries"]] == ["1x9", "1x2", "1x5"]
    body = """const int32_t x[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, y = 100;
        for (int i = 0; i < MODEL_SHAPE_COUNT; i++) {
            int32_t sum;
            model_shapes[i].run(workspace, x, &y, &sum);
            printf("%d:%d ", model_shapes[i].in0_shape[1], sum);
        }"""
    assert output_of(tmp_path, body) == "2:203 5:515 9:945 "


def test_a_twin_adds_no_kernel_no_weight_and_no_ram(cli, tmp_path):
    save_residual_block(tmp_path)
    shutil.copy(tmp_path / "model.mlir", tmp_path / "twin.mlir")
    flags = ["--target=scalar", "--optimize=memory"]
    one = compiled(cli, "model.mlir", *flags)
    limit = f"--max-ram={one['workspace_bytes']}"
    both = compiled(cli, "model.mlir", "twin.mlir", *flags, limit)
    assert both["weight_bytes"] <= one["weight_bytes"]
    assert "\nmodel_twin_conv" not in (tmp_path / "out" / "model.c").read_text()
    assert "\nmodel_model_conv" in (tmp_path / "out" / "model.c").read_text()


def test_report_and_bench_take_an_entry_point(cli, tmp_path):
    language_model(tmp_path / "prefill", 4, "f32")
    language_model(tmp_path / "decode", 1, "f32")
    words = [*STEPS, "--target=scalar", "--format=json"]
    first = json.loads(cli("report", *words).stdout)
    second = json.loads(cli("report", *words, "--entry-point=decode").stdout)
    assert (first["entry"], first["entries"]) == ("prefill", ["prefill", "decode"])
    assert (first["macs"], first["ram_bytes"]) == (4 * second["macs"], second["ram_bytes"])
    assert cli("report", *STEPS).stdout.count("in the entry point") == 2
    flags = ["--strategy=auto", "--layers", "--rounds=1", "--input=decode/in0.npy"]
    assert f'"macs": {second["macs"]}' in cli("bench", *words, *flags).stdout


def test_linked_loop_ir_compiles(cli, tmp_path):
    cli("opt", "--entry=add", "--entry=peek", "--compile", "-o", "both.mlir", input=TWO_FUNCTIONS)
    assert "if you trust the file" in cli("compile", "both.mlir", status=1).stderr
    assert len(compiled(cli, "both.mlir", "--pass-pipeline=verify-plan")["entries"]) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("compile sums.mlir --shape 0=1x2,1x3 --shape 1=1x2,1x3,1x4", "give each as many"),
        ("compile sums.mlir --shape 0=1x2,1x2 --shape 1=1x1", "lists '1x2' twice"),
        ("compile two.mlir two.mlir --entry add", "'two' would name two things"),
        ("compile two.mlir other.mlir --entry add", "disagree on its 'initial_value'"),
        ("compile two.mlir TWO.mlir --entry add", "would have one name in C"),
        ("compile two.mlir --entry add --entry-point add", "but there is one"),
        ("report two.mlir --entry add,peek --entry-point pek", "the model has: add, peek"),
        ("run two.mlir --entry add,peek -i x.npy", "the inputs fit no entry point"),
        ("run two.mlir TWO.mlir --entry add -i one.npy", "the inputs fit several"),
        ("tune two.mlir --entry add,peek -o plan", "tune takes one entry point"),
        ("validate two.mlir --entry add,peek", "takes one --entry"),
    ],
)
def test_what_cannot_hold_is_refused(cli, tmp_path, words, message):
    texts = {"sums": SUMS, "two": TWO_FUNCTIONS, "TWO": TWO_FUNCTIONS}
    for name, text in (texts | {"other": TWO_FUNCTIONS.replace("<10>", "<11>")}).items():
        (tmp_path / f"{name}.mlir").write_text(text)
    np.save(tmp_path / "x.npy", np.zeros(3, np.int32))
    np.save(tmp_path / "one.npy", np.zeros(1, np.int32))
    assert message in cli(*words.split(), status=1).stderr
    assert not list(tmp_path.glob("*.c"))
