"""Products in a model whose weights outgrow the caches."""

import numpy as np
import pytest
from onnx_writer import Graph, model, run
from program import Program

DEPTH = 512
SHAPES = "--shape=rows=1,48"
RANDOM = np.random.default_rng(0)
SMALL = RANDOM.integers(-8, 8, (DEPTH, 128)).astype(np.float32)
LARGE = np.tile(RANDOM.integers(-8, 8, (DEPTH, 131)).astype(np.float32), 64)


def products(*matrices):
    g = Graph()
    x = g.input("x", np.float32, ["rows", DEPTH])
    g.output(*(g.node("MatMul", x, matrix) for matrix in matrices))
    return model(g)


@pytest.mark.parametrize(("matrices", "streams"), [([SMALL], False), ([SMALL, LARGE], True)])
def test_one_row_reads_one_panel_at_a_time_on_each_thread(cli, tmp_path, matrices, streams):
    (tmp_path / "net.onnx").write_bytes(products(*matrices))
    cli(
        "compile",
        "net.onnx",
        SHAPES,
        "--target=x86-64-avx512-vnni",
        "--threads=2",
        "--weights=file",
    )
    code = (tmp_path / "net.c").read_text()
    assert ("1x128xf32; loops w by 16, c, w lanes 16" in code) == streams
    assert ("net_1_matmul_1_part(" in code) == streams


def test_their_sums_are_right(cli, tmp_path):
    x = RANDOM.integers(-8, 8, (1, DEPTH)).astype(np.float32)
    flags = [SHAPES, "--target=native", "--threads=2", "--weights=file"]
    small, large = run(cli, tmp_path, products(SMALL, LARGE), [x], *flags)
    assert np.array_equal(small, x @ SMALL)
    assert np.array_equal(large, x @ LARGE)


def test_narrow_vectors_take_one_panel_only_if_their_sums_keep_up(cli, tmp_path):
    g = Graph()
    floats, integers = (g.input(t.__name__, t, ["rows", DEPTH]) for t in (np.float32, np.int8))
    g.output(g.node("MatMul", floats, LARGE), g.node("MatMulInteger", integers, np.int8(SMALL)))
    (tmp_path / "net.onnx").write_bytes(model(g))
    cli("compile", "net.onnx", SHAPES, "--target=x86-64-avx2", "--weights=file")
    code = (tmp_path / "net.c").read_text()
    assert "1x128xi32; loops w by 8, c, w lanes 8" in code
    assert "1x8384xf32; loops w by 8," not in code


@pytest.mark.parametrize(
    ("rows", "depth", "fetches"), [(25, 1024, True), (1, 1024, False), (25, 64, False)]
)
def test_large_weights_that_several_tiles_read_are_fetched_ahead(
    cli, tmp_path, rows, depth, fetches
):
    p = Program()
    weights = p.constant(p.random.uniform(-1, 1, (1, depth, 320)))
    p.save(tmp_path, p.matmul(p.input((1, rows, depth)), weights))
    flags = ["--target=x86-64-avx512-vnni", "--weights=file"]
    p.check(cli, *flags, tolerance=1e-5)
    assert ("tosa_prefetch_to_read" in (tmp_path / "c/model.c").read_text()) == fetches
    text = cli("opt", "model.mlir", "--compile", flags[0]).stdout
    assert cli("opt", input=text).stdout == text
