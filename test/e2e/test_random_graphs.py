"""A slice of the random programs; docs/testing.md has the commands for long runs."""

import re
from pathlib import Path

import numpy as np
import pytest
from random_graphs.graphs import random_graph
from random_graphs.harness import (
    SANITIZERS,
    Case,
    Harness,
    MismatchError,
    call,
    compiled,
    silent,
    transformed,
)
from random_graphs.layers import random_layers
from random_graphs.networks import random_network
from random_graphs.passes import NARROWING_PASSES, TOSA_PASSES, random_order
from random_graphs.plans import under_each_plan
from random_graphs.thin import random_thin_layers
from random_graphs.values import module_text
from random_graphs.violations import random_violations
from random_graphs.wide import random_wide_graph

HAS_AVX2 = " avx2" in Path("/proc/cpuinfo").read_text()
TARGETS = [
    "generic",
    pytest.param("x86-64-avx2", marks=pytest.mark.skipif(not HAS_AVX2, reason="needs AVX2")),
]


def graphs(first, count, **options):
    return [random_graph(seed, **options) for seed in range(first, first + count)]


@pytest.fixture
def expect(tosa2c, tmp_path):
    def run(check, programs):
        report = Harness(tosa2c, check).report(programs, tmp_path)
        assert not report, report

    return run


def test_the_generator_writes_every_op(root):
    """The draft's ops reach the interpreter rewritten, so they need tests of their own."""
    tests = [
        "e2e/test_draft.py",
        "import/draft.mlir",
        "passes/rewrite-draft-ops.mlir",
        "passes/tosa-infer-shapes.mlir",
    ]
    manual = (root / "docs/operators.md").read_text().partition("## The 1.1 draft")[2]
    drafted = set(
        re.findall(r"\w+", " ".join((root / "test" / name).read_text() for name in tests))
    )
    table = set(re.findall(r'OP\(\w+, "(\w+)"', (root / "compiler/tosa/ops.c").read_text()))
    written = set(re.findall(r"tosa\.(\w+)", module_text(graphs(0, 1500))))
    assert table - written - (drafted & set(re.findall(r"`(\w+)`", manual))) == {"custom"}


def test_strict_graphs_are_valid(tosa2c, tmp_path):
    Case(tosa2c, tmp_path, graphs(0, 300, strict=True))
    call([tosa2c, "validate", "model.mlir"], tmp_path)


def test_the_comparison_notices_a_small_change(tosa2c, tmp_path):
    case = Case(tosa2c, tmp_path, [random_layers(seed) for seed in range(6)])
    want = case.interpret()
    case.expect(want, want)
    for i, result in enumerate(want):
        step = 1 if result.dtype.kind == "i" else np.abs(result).max() / 8 + 0.01
        with pytest.raises(MismatchError):
            case.expect([*want[:i], (result + step).astype(result.dtype), *want[i + 1 :]], want)


@pytest.mark.parametrize("target", TARGETS)
def test_graphs_agree_with_the_interpreter(expect, target):
    first = 0 if target == "generic" else 1000
    expect(compiled([f"--target={target}", "--cflags=-O0"]), graphs(first, 20))


@pytest.mark.parametrize("target", TARGETS)
def test_layers_agree_under_sanitizers(expect, target):
    programs = [random_layers(seed) for seed in range(1000, 1003)]
    expect(compiled([f"--target={target}", f"--cflags=-O0 {SANITIZERS}"]), programs)


@pytest.mark.parametrize(
    ("generate", "seed"), [(random_network, 1), (random_network, 27), (random_graph, 7)]
)
def test_every_memory_plan_agrees_under_sanitizers(expect, generate, seed):
    flags = ["--target=scalar", "--io=workspace", f"--cflags=-O0 {SANITIZERS}"]
    expect(under_each_plan(flags), [generate(seed)])


def test_slices_agree(expect):
    expect(compiled(["--target=generic", "--slice=30", "--cflags=-O0"]), graphs(7000, 15))


@pytest.mark.parametrize("goal", ["speed", "memory"])
def test_thin_layers_agree(expect, goal):
    flags = ["--target=x86-64-avx2", f"--optimize={goal}", "--cflags=-O0 -DTOSA2C_EMULATE"]
    expect(compiled(flags), [random_thin_layers(seed) for seed in range(8)])


def test_thin_layers_stay_inside_their_buffers_on_every_target(tosa2c, tmp_path):
    """Each compile ends with verify-accesses."""
    targets = ("generic", "x86-64-avx512-vnni", "aarch64", "scalar", "cortex-m4", "cortex-m55")
    for seed in range(100, 160):
        Case(tosa2c, tmp_path, [random_thin_layers(seed)])
        for target in targets:
            flags = [f"--target={target}", "--optimize=memory", "--list-outputs"]
            assert "model.c" in call([tosa2c, "compile", "model.mlir", *flags], tmp_path)


def test_broken_requires_give_the_documented_values(expect):
    programs = [random_violations(seed) for seed in range(12)]
    expect(compiled(["--target=generic", f"--cflags=-O0 {SANITIZERS}"]), programs)


def test_the_code_is_silent(expect):
    expect(silent([], ["cc -std=c99 -fsyntax-only"]), graphs(6000, 50))


def test_threads_change_no_bit(expect, tmp_path):
    flags = ["--threads=2", "--cflags=-O0", f"--keep={tmp_path / 'c'}"]
    expect(
        compiled(flags, ["--threads=1", "--cflags=-O0"]), [random_layers(2010), random_layers(2017)]
    )
    assert "omp parallel" in (tmp_path / "c/model.c").read_text()


@pytest.mark.parametrize("name", TOSA_PASSES)
def test_a_pass_keeps_the_results(expect, name):
    expect(transformed([name]), graphs(3000, 100))


@pytest.mark.parametrize("seed", range(4))
def test_passes_keep_the_results_in_any_order(expect, seed):
    expect(transformed(random_order(seed)), graphs(4000 + 100 * seed, 100))


@pytest.mark.parametrize(
    "passes", [*([name] for name in NARROWING_PASSES), random_order(0, narrowing=True)]
)
def test_narrowing_keeps_the_results_that_fit(expect, passes):
    expect(transformed(passes), [random_wide_graph(seed) for seed in range(50)])
