"""Strategies, schedule files, and the commands that compare and search them."""

import csv
import json
import re
import signal
import subprocess
import time

import numpy as np
import pytest
from models import Network
from random_graphs.harness import Harness, compiled
from random_graphs.layers import random_layers
from random_graphs.schedules import scheduled

QUICK = "--cflags=-O1"


def hex_constant(name, array):
    tensor = "tensor<" + "x".join(map(str, array.shape)) + "xf32>"
    data = array.astype("<f4").tobytes().hex()
    text = f'%{name} = "tosa.const"() <{{values = dense<"0x{data}"> : {tensor}}}> : () -> {tensor}'
    return text, tensor


def convolution(size, weights, bias, local_bound="false"):
    """3x3, with a border of zeros."""
    w_text, w_type = hex_constant("w", weights)
    b_text, b_type = hex_constant("b", bias)
    z_text, z_type = hex_constant("z", np.zeros(1))
    x_type = f"tensor<1x{size}x{size}x{weights.shape[3]}xf32>"
    y_type = f"tensor<1x{size}x{size}x{weights.shape[0]}xf32>"
    return f"""func.func @main(%x: {x_type}) -> {y_type} {{
      {w_text}
      {b_text}
      {z_text}
      %y = tosa.conv2d %x, %w, %b, %z, %z {{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, local_bound = {local_bound}}} : ({x_type}, {w_type}, {b_type}, {z_type}, {z_type}) -> {y_type}
      return %y : {y_type}
    }}"""  # noqa: E501


@pytest.fixture
def small(tmp_path):
    weights = np.random.default_rng(0).normal(size=(16, 3, 3, 8))
    (tmp_path / "m.mlir").write_text(convolution(8, weights, np.ones(16)))
    return "m.mlir"


@pytest.mark.parametrize("strategy", ["naive", "direct", "im2col", "winograd", "decomposed"])
def test_each_strategy_agrees_with_the_interpreter(tosa2c, tmp_path, strategy):
    check = compiled([f"--strategy={strategy}", "--verify-each", QUICK])
    assert not Harness(tosa2c, check).report([random_layers(s) for s in range(4)], tmp_path)


@pytest.mark.parametrize(("seed", "target"), [(0, "native"), (1, "generic"), (2, "scalar")])
def test_random_schedules_agree_with_the_interpreter(tosa2c, tmp_path, seed, target):
    check = scheduled(seed, [f"--target={target}"], [QUICK])
    assert not Harness(tosa2c, check).report([random_layers(10 + seed)], tmp_path)


def set_data(number, count):
    """The specification's generator of test data."""
    multiplier = (8 * number + 1) * 0x705A5E75 % 2**32
    states = [(multiplier + 1) % 2**32]
    while len(states) < count:
        states.append((states[-1] * multiplier + 1) % 2**32)
    bits = np.array(states)
    return np.where(bits >> 31, -1, 1) * (bits & 0x7FFFFFFF) / 0x7FFFFFFF


def dot_product_data(s, ks, p, k):
    """tosa_pro_fp_data for each element; `k` holds their places in the kernel."""
    shape, k, bound = k.shape, k.ravel(), 2.0**64 - 2.0**40
    pairs = set_data(3 * s + p, 2 * k.size)
    own, sign, noise = pairs[: k.size], np.where(pairs[::2] < 0, -1, 1), pairs[1::2]
    negative = set_data(3 * s, k.size) < 0
    sparse = np.where(negative == (p == 0), 0, set_data(3 * s + 1, k.size))
    if s == 1:
        values = (bound**2 / (ks + 1)) ** (1 if p == 2 else 0.5) * (0.75 * sign + 0.25 * noise)
    elif p == 2:
        values = np.zeros(k.size)
    else:
        values = {
            0: sparse,
            2: np.where(k == 0, 1, own / ks**0.5),
            3: np.where(k == 0, 16 * sign, np.exp(2 * pairs[::2]) * noise),
            4: np.where(
                k == ks // 2, np.where(negative == (p == 0), -0.5, 0.5), bound / ks**0.5 * sparse
            ),
            5: bound / ks**0.5 * own,
        }[s]
    return values.astype("f4").reshape(shape)


def convolve(x, weights, bias, border):
    padded = np.pad(x[0].astype("f8"), ((1, 1), (1, 1), (0, 0)), constant_values=border)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1))
    return np.einsum("yxcij,oijc->yxo", windows, weights.astype("f8")) + bias


@pytest.mark.parametrize("test_set", range(6))
@pytest.mark.parametrize("strategy", ["winograd-2", "winograd-4"])
def test_winograd_passes_the_dot_product_check(cli, tmp_path, strategy, test_set):
    """tosa_reference_check_dotproduct, without local_bound."""
    size, channels = 12, 16
    ks, tiny = 9 * channels, float(np.finfo("f4").tiny)
    kernel = np.arange(ks).reshape(1, 3, 3, channels)
    x = dot_product_data(test_set, ks, 0, np.tile(kernel, (1, size // 3, size // 3, 1)))
    weights = dot_product_data(test_set, ks, 1, np.tile(kernel, (channels, 1, 1, 1)))
    bias = dot_product_data(test_set, ks, 2, np.arange(channels))
    (tmp_path / "m.mlir").write_text(convolution(size, weights, bias))
    np.save(tmp_path / "x.npy", x)
    cli("tune", "m.mlir", "--budget=0", "-o", "used", f"--strategy={strategy}")
    assert re.search(f"^layer 1 .* {strategy} ", (tmp_path / "used").read_text(), re.M)
    cli("run", "m.mlir", "--input=x.npy", "--schedule=used", QUICK)

    largest = float(np.abs(x).max())
    magnitudes = np.maximum(np.abs(weights), tiny), np.maximum(np.abs(bias), tiny)
    bound = convolve(np.full(x.shape, largest), *magnitudes, border=largest)
    ksb = ks + 1
    error = np.load(tmp_path / "out0.npy")[0] - convolve(x, weights, bias, border=0)
    error /= np.maximum(bound * 2.0**-24, tiny)
    error[bound * (1 + 2 * ksb * 2.0**-24) > np.finfo("f4").max] = 0
    assert np.abs(error).max() <= 2 * ksb
    assert (error**2).sum() <= 1.6 * ksb * error.size
    assert test_set < 3 or abs(error.sum()) <= (10 * 1.6 * ksb * error.size) ** 0.5


def windows_of(x, weights):
    """In f64. Unlike a product of matrices, this keeps each window's infinities to itself."""
    padded = np.pad(x[0].astype("f8"), ((1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1))
    with np.errstate(invalid="ignore"):
        return (windows[:, :, None] * weights.transpose(0, 3, 1, 2)).sum((3, 4, 5))


@pytest.mark.parametrize("strategy", ["winograd-2", "winograd-4"])
@pytest.mark.parametrize(("size", "target"), [(24, "native"), (23, "generic"), (24, "scalar")])
def test_winograd_keeps_wild_inputs_to_their_windows(cli, tmp_path, strategy, size, target):
    generator = np.random.default_rng(0)
    weights = generator.uniform(-0.2, 0.2, (19, 3, 3, 8)).astype("f4")
    x = generator.normal(size=(1, size, size, 8)).astype("f4")
    wild = [np.inf, -np.finfo("f4").max, np.nan, -1e9, -np.inf, 1e30, -1e5]
    for i, value in enumerate(wild * 2):
        x[0, (7 * i) % size, (9 * i + i // 4) % size, i % 8] = value
    (tmp_path / "m.mlir").write_text(convolution(size, weights, np.zeros(19)))
    np.save(tmp_path / "x.npy", x)
    flags = [f"--strategy={strategy}", f"--target={target}", "--keep=c", QUICK]
    cli("run", "m.mlir", "--input=x.npy", *flags)
    assert "winograd_out" in (tmp_path / "c/m.c").read_text()
    got = np.load(tmp_path / "out0.npy")[0]
    np.testing.assert_allclose(got, windows_of(x, weights), rtol=1e-5, atol=2e-5)


@pytest.mark.parametrize("strategy", ["winograd-2", "winograd-4"])
def test_winograd_keeps_the_bits_of_tiny_and_huge_filters(cli, tmp_path, strategy):
    generator = np.random.default_rng(0)
    sizes = np.array([2e-38, 1e-30, 0, 1, 1e25, 1.3e-38, 1e-20, 3])
    weights = (generator.uniform(1, 2, (8, 3, 3, 8)) * sizes[:, None, None, None]).astype("f4")
    x = generator.uniform(100, 1000, (1, 12, 12, 8)).astype("f4")
    (tmp_path / "m.mlir").write_text(convolution(12, weights, np.zeros(8)))
    np.save(tmp_path / "x.npy", x)
    cli("run", "m.mlir", "--input=x.npy", f"--strategy={strategy}", "--keep-zero-filters", QUICK)
    got = np.load(tmp_path / "out0.npy")[0]
    np.testing.assert_allclose(got, windows_of(x, weights), rtol=3e-6)


def test_local_bound_rules_winograd_out(cli, tmp_path):
    weights = np.random.default_rng(0).normal(size=(16, 3, 3, 16))
    (tmp_path / "m.mlir").write_text(convolution(12, weights, np.ones(16), local_bound="true"))
    cli("tune", "m.mlir", "--budget=0", "-o", "used", "--strategy=winograd")
    assert re.search("^layer 1 .* direct ", (tmp_path / "used").read_text(), re.M)


VERSION_1 = """\ufeff# As an editor may save it.\r
tosa2c-schedule 1\r
target scalar\r
strategy auto\r
layers 1\r
\r
layer 1 conv2d 8x8x16x3x3x8xf32 im2col  # a comment\r
\tnest 2 oh, oc by 4, ow by 3, k, ow unroll, oc unroll"""


def test_an_untuned_schedule_changes_nothing(cli, digits, tmp_path):
    flags = [digits / "model.mlir", "--target=x86-64-avx2", "--threads=2"]
    cli("tune", *flags, "--budget=0", "-o", "plan")
    cli("compile", *flags, "-o", "a")
    cli("compile", *flags, "-o", "b", "--schedule=plan")
    assert (tmp_path / "a/model.c").read_text() == (tmp_path / "b/model.c").read_text()


def test_a_schedule_of_version_1_is_followed(cli, small, tmp_path):
    (tmp_path / "plan").write_bytes(VERSION_1.encode())
    cli("compile", small, "--target=scalar", "--schedule=plan")
    code = (tmp_path / "m.c").read_text()
    assert "im2col" in code and "oh, oc by 4, ow by 3, k, ow unroll 3, oc unroll 4" in code


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("schedule 1", "schedule 3", 2, "reads versions 1 to 2"),
        ("tosa2c-schedule 1", "func.func", 2, "starts with 'tosa2c-schedule 2'"),
        ("scalar", "generic", 3, "made for --target=generic"),
        ("auto", "fastest", 4, "unknown strategy"),
        ("layers 1", "layers 2", 5, "another model"),
        ("layers 1", "layers 1 2", 5, "expected the end of the line"),
        ("8x8x16", "8x9x16", 7, "another model"),
        ("layer 1", "layer 2", 7, "only 1 layers"),
        ("im2col", "im2cal", 7, "did you mean 'im2col'?"),
        ("im2col", "decomposed", 7, "only a whole model"),
        ("nest 2", "nest 9", 8, "has only 2 nests"),
        ("nest 2", "nets 2", 8, "expected 'target'"),
        (" k,", " q,", 8, "expected an axis"),
        (" k,", "", 8, "'k' needs a last loop"),
        ("oc by 4,", "oc by 6, oc by 4,", 8, "does not divide"),
        ("oc by 4", "oc by 0", 8, "expected a step"),
        ("ow by 3, k", "k, ow by 3", 8, "the order must be"),
        (" k,", " k lanes,", 8, "reductions keep the order"),
        ("2 oh, ", "2 oh by 2, oh, ", 8, "starts with a plain 'oh'"),
        ("oc unroll", "oc lanes", 8, "has 1 lanes, not 4"),
        (" k,", " k unroll,", 8, "unrolling may make"),
    ],
)
def test_a_bad_schedule_is_refused_at_its_line(cli, small, tmp_path, old, new, line, message):
    (tmp_path / "plan").write_bytes(VERSION_1.replace(old, new).encode())
    said = cli("compile", small, "--target=scalar", "--schedule=plan", "-o", "out", status=1).stderr
    assert said.startswith(f"plan:{line}:") and message in said
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "words",
    ["bench m --strategy=auto,niave", "bench m --threads=1,0", "tune m", "tune m -o f --budget=1y"],
)
def test_wrong_usage(cli, words):
    assert "error: " in cli(*words.split(), status=2).stderr


def test_bench_as_json(cli, digits, tmp_path):
    words = ["--strategy=naive,im2col", "--layers", "--rounds=1", "--keep=c", "--format=json"]
    race = json.loads(cli("bench", digits / "model.mlir", *words, QUICK).stdout)
    assert list(race) == [
        "version",
        "model",
        "target",
        "compiler",
        "cpu",
        "unit",
        "peaks",
        "results",
    ]
    naive, im2col = race["results"]
    figures = ["median", "spread", "speed_up", "rate", "samples"]
    assert list(im2col) == [
        *("name", "threads", "right", "macs", "workspace_bytes", "weight_bytes", "code_bytes"),
        *("layers", *figures),
    ]
    assert naive["right"] and im2col["right"] and naive["macs"] == im2col["macs"] > 0
    assert im2col["median"] == pytest.approx(np.median(im2col["samples"]))
    assert im2col["speed_up"] == pytest.approx(naive["median"] / im2col["median"])

    convolution, depthwise = im2col["layers"][:2]
    assert list(convolution) == [
        *("layer", "name", "line", "strategy", "took_default", "runs_with_next", "macs"),
        *("code_bytes", "workspace_bytes", "peak_share", "bound", *figures),
    ]
    assert (convolution["strategy"], convolution["took_default"]) == ("im2col", False)
    assert (depthwise["strategy"], depthwise["took_default"]) == ("direct", True)
    assert convolution["macs"] == 8 * 8 * 16 * 9 and convolution["median"] > 0
    assert 0 < convolution["code_bytes"] < im2col["code_bytes"]
    assert (tmp_path / "c/2-im2col/model.c").exists()


@pytest.mark.parametrize("form", ["text", "csv", "html"])
def test_names_stay_text_in_every_format(cli, small, tmp_path, form):
    name = '=<b>,"plan"'
    (tmp_path / name).write_text("tosa2c-schedule 1\nstrategy naive\n")
    words = [f"--schedule={name}", "--strategy=naive", "--layers", "--rounds=1", f"--format={form}"]
    threads = "--threads=1,2" if form == "csv" else "--threads=1"
    printed = cli("bench", small, *words, threads, "--target=scalar", QUICK).stdout
    if form == "csv":
        rows = [row for row in csv.DictReader(printed.splitlines()) if not row["layer"]]
        assert [row["name"] for row in rows] == ["naive", f"'{name}"] * 2
        assert [row["threads"] for row in rows] == ["1", "1", "2", "2"]
    else:
        assert {"text": name, "html": "=&#60;b&#62;,&#34;plan&#34;"}[form] in printed


def test_bench_catches_a_wrong_result(cli, small, tmp_path):
    (tmp_path / "spoil.h").write_text("#define M_AFTER_LAYER(n, y, bytes) ((float *)(y))[0] += 1\n")
    words = ["--strategy=naive", "--rounds=1", "--cflags=-O1 -include spoil.h"]
    assert "WRONG" in cli("bench", small, *words, status=1).stdout


def test_an_interrupted_search_leaves_a_schedule(tosa2c, cli, small, tmp_path):
    """The third program is a candidate, so by then the first two have been judged."""
    (tmp_path / "cc").write_text('echo >>builds; exec cc "$@"')
    flags = ["--target=scalar", "--cc=sh cc", QUICK]
    tool = subprocess.Popen(
        [tosa2c, "tune", small, "-o", "plan", "--budget=1h", *flags], cwd=tmp_path
    )
    (tmp_path / "builds").touch()
    while tool.poll() is None and len((tmp_path / "builds").read_text()) < 3:
        time.sleep(0.05)
    tool.terminate()
    assert tool.wait(60) == -signal.SIGTERM
    cli("bench", small, "--schedule=plan", "--strategy=naive", "--rounds=1", *flags)


@pytest.mark.parametrize("strategy", ["auto", "naive"])
def test_tune_rejects_none_of_its_candidates(cli, small, strategy):
    words = ["--budget=8s", f"--strategy={strategy}", QUICK]
    printed = cli("tune", small, "-o", "plan", *words).stdout
    assert printed.endswith("tried, 0 rejected\n")
    cli("compile", small, "--schedule=plan", "--target=native")


def test_a_search_that_cannot_begin_keeps_the_old_schedule(cli, small, tmp_path):
    (tmp_path / "plan").write_text("the result of a long search")
    cli("tune", small, "-o", "plan", "--cc=false", status=1)
    assert (tmp_path / "plan").read_text() == "the result of a long search"


def test_the_example_strategy_of_the_manual(build, digits):
    words = [
        "bench",
        digits / "model.mlir",
        "--strategy=late-finish",
        "--layers",
        "--rounds=1",
        QUICK,
    ]
    printed = subprocess.check_output([build / "test/tosa2c_with_example", *words], text=True)
    assert re.search(r"conv2d +\d+ late-finish", printed) and "right" in printed


def test_a_schedule_makes_single_layers_naive_or_not(cli, tmp_path):
    net = Network((1, 8, 8, 16))
    net.save(tmp_path, net.conv(net.conv(net.input, 16, kernel=1), 16, kernel=1))
    cli("tune", "model.mlir", "--budget=0", "--target=generic", "-o", "usual")
    lines = re.sub(r"  nest.*\n", "", (tmp_path / "usual").read_text())
    (tmp_path / "mixed").write_text(lines.replace(" direct ", " naive ", 1))
    words = ["model.mlir", "--target=generic", "--schedule=mixed", "--format=json"]
    first, second = json.loads(cli("report", *words).stdout)["layers"]
    assert "lanes" not in first["schedule"]
    assert "lanes" in second["schedule"]
    *_, result = json.loads(cli("bench", *words, "--layers", "--rounds=1", QUICK).stdout)["results"]
    assert result["right"]
    assert [layer["strategy"] for layer in result["layers"]] == ["naive", "direct"]
    assert [layer["workspace_bytes"] for layer in result["layers"]] == [
        layer["live_bytes"] for layer in (first, second)
    ]


def test_a_layer_that_ranges_make_needless_leaves_no_gap(cli, tmp_path):
    (tmp_path / "m.mlir").write_text(
        """!t = tensor<9xi8>
        func.func @main(%x: !t) -> tensor<9x9xi32> {
          %shape = tosa.const_shape {values = dense<[9, 1]> : tensor<2xindex>}
              : () -> !tosa.shape<2>
          %column = tosa.reshape %x, %shape : (!t, !tosa.shape<2>) -> tensor<9x1xi8>
          %wide = tosa.cast %column : (tensor<9x1xi8>) -> tensor<9x1xi32>
          %small = tosa.abs %wide : (tensor<9x1xi32>) -> tensor<9x1xi32>
          %large = "tosa.const"() {values = dense<[[200, 201, 202, 203, 204, 205, 206, 207, 208]]>
              : tensor<1x9xi32>} : () -> tensor<1x9xi32>
          %y = tosa.maximum %small, %large : (tensor<9x1xi32>, tensor<1x9xi32>) -> tensor<9x9xi32>
          return %y : tensor<9x9xi32>
        }"""
    )
    cli("tune", "m.mlir", "--budget=0", "--target=scalar", "-o", "plan")
    assert re.findall(r"^layer (\d+)", (tmp_path / "plan").read_text(), re.M) == ["1"]
    cli("compile", "m.mlir", "--target=scalar", "--schedule=plan")


def raced_layers(cli, *words):
    words = ["bench", "model.mlir", *words, "--layers", "--rounds=1", "--format=json", QUICK]
    return [result["layers"] for result in json.loads(cli(*words).stdout)["results"]]


def test_each_phase_of_an_op_is_compared_with_the_same_phase(cli, tmp_path):
    net = Network((1, 5, 6, 8))
    net.save(tmp_path, net.upsample(net.input, 8))
    words = ["--target=scalar", "--strategy=direct,im2col,decomposed"]
    direct, im2col, decomposed = raced_layers(cli, *words)
    assert len(direct) == 4
    for base, layer in zip(direct, im2col, strict=True):
        assert layer["speed_up"] == pytest.approx(base["median"] / layer["median"])
    assert not any(layer["speed_up"] for layer in decomposed)


def test_a_layer_amid_two_that_share_a_kernel_is_timed_with_them(cli, tmp_path):
    net = Network((1, 40, 40, 32))
    branch = net.conv(net.input, 32, depthwise=True)
    shortcut = net.conv(net.conv(net.input, 1, kernel=1), 1, kernel=1)
    result = net.conv(branch, 1, kernel=1)
    net.save(tmp_path, net.add(shortcut, result))
    (layers,) = raced_layers(cli, "--target=generic", "--strategy=direct", "--threads=1")
    assert [layer["runs_with_next"] for layer in layers] == [True, True, True, False]
    assert [layer["median"] > 0 for layer in layers] == [False, False, False, True]


def test_decomposed_leaves_the_layers_to_the_cost_model(cli, tmp_path):
    net = Network((1, 24, 24, 32))
    net.save(tmp_path, net.conv(net.input, 32))
    cli(
        "tune",
        "model.mlir",
        "--budget=0",
        "--target=x86-64-avx2",
        "--strategy=decomposed",
        "-o",
        "p",
    )
    assert re.search("^layer 1 .* winograd-", (tmp_path / "p").read_text(), re.M)


def test_tuning_passes_over_a_nest_without_loops(cli, tmp_path):
    (tmp_path / "m.mlir").write_text(
        """func.func @main(%x: tensor<1xi32>) -> tensor<1xi32> {
          %y = tosa.clz %x : (tensor<1xi32>) -> tensor<1xi32>
          return %y : tensor<1xi32>
        }"""
    )
    done = cli("tune", "m.mlir", "--budget=2s", "--target=scalar", "-o", "tuned", QUICK)
    assert " 0 rejected" in done.stdout


def test_stored_loops_that_no_longer_suit_their_nest_get_a_note(cli, small, tmp_path):
    cli("tune", small, "--target=scalar", "--budget=0", "-o", "plan")
    plan = re.sub(r"  plan .*\n", "", (tmp_path / "plan").read_text())
    plan = re.sub(r"oc unroll", "oc lanes", plan.replace("schedule 2", "schedule 1"))
    (tmp_path / "plan").write_text(plan)
    assert (
        "no longer suit the nest"
        in cli("compile", small, "--target=scalar", "--schedule=plan").stderr
    )
