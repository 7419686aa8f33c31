"""A large model's kernels are shared, and lie in files of their own."""

import json

import numpy as np
import pytest
from program import Program

LARGE = ["--target=x86-64-avx512-vnni", "--threads=1"]


@pytest.fixture
def network(tmp_path):
    p = Program()
    x = p.input([1, 9, 15, 40])
    for channels in range(41, 60):
        x = p.conv(x, p.constant(p.random.uniform(-0.3, 0.3, (3, 3, x.shape[3], 1))), True)
        x = p.conv(x, p.constant(p.random.uniform(-0.3, 0.3, (channels, 1, 1, x.shape[3]))))
    p.save(tmp_path, x)
    return p


def sources(cli, *flags):
    files = json.loads(cli("compile", "model.mlir", "-o", "out", "--format=json", *flags).stdout)
    return [name for name in files["files"] if name.endswith(".c") and "weights" not in name]


def test_the_files_are_balanced_and_go_when_they_are_not_needed(cli, tmp_path, network):
    kernels = sources(cli, *LARGE)[1:]
    sizes = [(tmp_path / "out" / name).stat().st_size for name in kernels]
    assert len(sizes) > 1
    assert max(sizes) < 1.5 * min(sizes)
    assert sources(cli, "--target=cortex-m55") == ["model.c"]
    assert not list((tmp_path / "out").glob("model_kernels*"))


def test_a_users_file_of_such_a_name_stays(cli, tmp_path, network):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "model_kernels.c").write_text("int mine;")
    sources(cli, "--target=scalar")
    refused = cli("compile", "model.mlir", "-o", "out", *LARGE, status=1)
    assert "tosa2c did not write it" in refused.stderr
    assert (tmp_path / "out" / "model_kernels.c").read_text() == "int mine;"


@pytest.mark.parametrize("more", ["", "extra.c"])
def test_run_builds_them_also_beside_a_source_of_the_users(cli, tmp_path, network, more):
    (tmp_path / "extra.c").write_text("int extra;")
    network.check(cli, *LARGE, tolerance=1e-4, build=[f"--cflags=-O0 -DTOSA2C_EMULATE {more}"])


@pytest.mark.parametrize(("op", "functions"), [("add", 1), ("intdiv", 3)])
def test_layers_that_differ_in_a_number_share_a_function(cli, tmp_path, op, functions):
    p = Program()
    inputs = [p.input([64], "i32", -999, 999) for _ in range(3)]
    results = [p.op(op, x, p.scalar(n, x)) for x, n in zip(inputs, (3, 7, 11), strict=True)]
    p.save(tmp_path, *(p.op("maximum", x, p.scalar(-5, x)) for x in results))
    p.check(cli, "--target=generic")
    code = (tmp_path / "c" / "model.c").read_text()
    assert code.count("TOSA_NOINLINE") == functions
    assert "constant1" not in code


def test_an_infinity_or_a_nan_stays_in_its_kernel(cli, tmp_path):
    p = Program()
    factors = [2, 3, np.inf, np.nan]
    p.save(tmp_path, *(p.mul(p.input([64]), p.constant([factor])) for factor in factors))
    got = p.run(cli, "--target=x86-64", "--cflags=-O0 -DTOSA2C_EMULATE")
    for product, x, factor in zip(got, p.inputs.values(), factors, strict=True):
        np.testing.assert_array_equal(product, x * np.float32(factor))
