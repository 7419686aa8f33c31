"""Loop IR and schedule files that each version wrote still open, and the plans in them are obeyed.

The files in Inputs/stored are never made anew: they stand for those that users keep."""

import numpy as np
import pytest
from program import Program, on_a_board

EMULATED = "--cflags=-O0 -DTOSA2C_EMULATE"
AVX2 = "--target=x86-64-avx2"


@pytest.fixture
def stored(root):
    return root / "test/e2e/Inputs/stored"


@pytest.fixture
def run_pair(cli, stored, tmp_path):
    """Asserts that the file computes what pair.mlir does, and gives the notes."""
    np.save(tmp_path / "x.npy", np.random.default_rng(0).integers(-128, 128, (1, 24, 16, 4), "i1"))
    cli("run", stored / "pair.mlir", "--input=x.npy", "--interpret", "--output-dir=want")
    words = ["--input=x.npy", "--expect=want/out0.npy", EMULATED]
    return lambda name, *flags: cli("run", stored / name, *words, *flags).stderr


@pytest.mark.parametrize(
    ("name", "target", "passes"),
    [
        ("v1.grouped", "x86-64-avx-vnni", "compile"),
        ("v2.grouped", "x86-64-avx-vnni", "compile"),
        pytest.param(
            "v1.bufferized",
            "cortex-m4",
            "generate-loops,plan-memory,verify-plan,verify-accesses",
            marks=on_a_board,
        ),
        ("v1.kernels", "scalar", "verify-plan,verify-accesses"),
        ("v1.generic", "generic", "verify-plan,verify-accesses"),
        ("v2.kernels", "scalar", "verify-plan,verify-accesses"),
    ],
)
def test_stored_loop_ir_goes_on_from_its_stage(run_pair, name, target, passes):
    run_pair(f"pair.{name}.mlir", f"--target={target}", f"--pass-pipeline={passes}")


def test_threaded_kernels_of_version_1_keep_their_whole_vectors(cli, stored, tmp_path):
    x = np.random.default_rng(0).uniform(-1, 1, 1 << 20).astype("f4")
    np.save(tmp_path / "x.npy", x)
    flags = ["--target=generic", "--threads=2", "--pass-pipeline=verify-plan", EMULATED]
    cli("run", stored / "threads.v1.generic.mlir", "--input=x.npy", *flags)
    np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), abs(x))


def test_a_group_of_version_1_becomes_a_region_and_its_dots_get_a_name(cli, stored):
    text = cli("opt", stored / "pair.v1.grouped.mlir").stdout
    assert text.startswith("#loop_ir = 2") and "last" not in text
    assert text.count("loop.group") == 1 and text.count('instruction = "u8_i8x4"') == 2


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_stage_refuses_an_earlier_pass(cli, stored, version):
    done = cli("opt", stored / f"pair.v{version}.grouped.mlir", "--stage-operands", status=1)
    assert "is past the pass 'stage-operands'" in done.stderr


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_schedule_is_followed(run_pair, stored, tmp_path, version):
    plan = stored / f"pair.v{version}.schedule"
    assert "note" not in run_pair("pair.mlir", AVX2, f"--schedule={plan}", "--keep=c")
    assert "winograd" in (tmp_path / "c/pair.c").read_text()


def scaled(p, shape, scales):
    weights = p.cast(p.constant(p.random.integers(-99, 99, shape), "i8"), "f32")
    return p.mul(weights, p.constant(p.random.uniform(0, 1, scales)))


def save_schedule(folder, version, *lines):
    (folder / "plan").write_text("\n".join([f"tosa2c-schedule {version}", *lines]))


def test_version_1_knew_a_product_with_block_scales_by_another_shape(cli, tmp_path):
    p = Program()
    weights = p.reshape(scaled(p, (2, 16, 4), (2, 1, 4)), (1, 32, 4))
    p.save(tmp_path, p.matmul(p.input((1, 1, 32)), weights))
    layer = "layer 1 matmul 4x32xf32 direct"
    save_schedule(tmp_path, 1, layer, "nest 1 w by 4, c unroll, w unroll  # w 4, sum c 32")
    p.check(cli, "--target=scalar", "--schedule=plan", tolerance=1e-6)
    for version, line in [(2, layer), (1, layer.replace("4x32", "32x4"))]:
        save_schedule(tmp_path, version, line)
        assert "another model" in cli("compile", "model.mlir", "--schedule=plan", status=1).stderr


def test_version_1_knew_the_layers_after_a_narrow_table_by_other_numbers(cli, tmp_path):
    p = Program()
    operands = [scaled(p, (1, 8, 8), (1, 8, 1)), p.input((1, 2), "i32", 0, 8)]
    rows = p.op("gather", *operands, shape=(1, 2, 8), elem="f32")
    p.save(tmp_path, p.matmul(rows, p.input((1, 8, 4))))
    layers = ["layers 2", "layer 1 gather 2x8xf32 direct", "layer 2 matmul 2x4x8xf32 direct"]
    save_schedule(tmp_path, 1, *layers, "nest 1 w, h, c  # h 2, w 4, sum c 8")
    p.check(cli, "--target=scalar", "--schedule=plan", tolerance=1e-6)
    assert "loops w, h, c" in (tmp_path / "c/model.c").read_text()


def save_plan(folder, choices):
    save_schedule(folder, 2, "layer 2 conv2d 24x16x4x3x3x8xi8 direct", f"plan conv2d {choices}")


@pytest.mark.parametrize(
    "choices",
    [
        "instruction=mac weights=i8 lanes=none",
        "instruction=i16_i16x2 weights=i16 lanes=oc",
        "instruction=i16_i16x2 weights=i16 lanes=oc pixels=2",
    ],
)
def test_a_plan_is_obeyed_and_written_again(cli, run_pair, stored, tmp_path, choices):
    save_plan(tmp_path, choices)
    run_pair("pair.mlir", AVX2, "--schedule=plan")
    cli("tune", stored / "pair.mlir", AVX2, "--schedule=plan", "--budget=0", "-o", "again")
    assert f"plan conv2d {choices}\n" in (tmp_path / "again").read_text().split("layer 2")[1]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ("", "expected a choice"),
        ("weight=i8", "expected 'instruction='"),
        ("weights=", "expected an element type"),
        ("weights=i4", "cannot give this contraction's sums"),
        ("weights=i8 weights=i16", "'weights' is given twice"),
        ("instruction=u8_i8x4", "expected an instruction of x86-64-avx2"),
        ("lanes=kh", "expected a parallel axis"),
        ("instruction=i16_i16x2 lanes=none pixels=65", "expected a number from 1 to 64"),
        ("pixels=7", "cannot share a vector"),
        ("partial_sums=64", "cannot be cut into so many"),
    ],
)
def test_a_bad_plan_is_refused_at_its_line(cli, stored, tmp_path, choices, message):
    save_plan(tmp_path, choices)
    said = cli("compile", stored / "pair.mlir", AVX2, "--schedule=plan", status=1).stderr
    assert said.startswith("plan:3:") and message in said
