"""Rewrites that only speed depends on: each must fire, and change no bit."""

import re

import numpy as np
import pytest
from models import Network, tensor

A_NINTH = "954437177"  # modulo 2^32


def kernels(cli, folder, target, *flags):
    """The C, once it has computed what the interpreter does."""
    run = ["run", "model.mlir", "--input=x.npy"]
    cli(*run, "--output-dir=want", "--interpret")
    cli(*run, "--output-dir=got", f"--target={target}", "--cflags=-O1", "--keep=c", *flags)
    want = np.load(folder / "want/out0.npy")
    assert len(np.unique(want)) > 10
    np.testing.assert_array_equal(np.load(folder / "got/out0.npy"), want)
    return (folder / "c/model.c").read_text()


@pytest.mark.parametrize(
    ("channels", "layer"),
    [(4, {}), (2, {"kernel": 5, "stride": 2}), (4, {"depthwise": True}), (3, {"depthwise": True})],
)
def test_few_channels_share_a_vector(cli, tmp_path, channels, layer):
    net = Network((2, 5, 15 if "stride" in layer else 20, channels))
    net.save(tmp_path, net.conv(net.input, channels, **layer))
    code = kernels(cli, tmp_path, "generic")
    lanes = 16 if "depthwise" in layer else 8
    assert f"j lanes {lanes // channels * channels}" in code


@pytest.mark.parametrize(
    "cflags", ["-O2", "-O2 -march=native", "-O1 -DTOSA2C_EMULATE", "-O1 -DTOSA2C_PLAIN_C"]
)
@pytest.mark.parametrize("strategy", ["direct", "winograd-4"])
def test_portable_tiles_run_at_the_width_of_the_build(cli, tmp_path, strategy, cflags):
    net = Network((1, 5, 7, 19))
    net.save(tmp_path, net.conv(net.input, 48))
    code = kernels(cli, tmp_path, "generic", f"--strategy={strategy}", f"--cflags={cflags}")
    assert "first_lane += TOSA_LANES" in code and "#define TOSA_LANES" not in code


@pytest.mark.parametrize("target", ["generic", "native"])
def test_a_quantized_addition_needs_no_integer_rescale(cli, tmp_path, target):
    net = Network((1, 16, 16, 16))
    net.save(tmp_path, net.add(net.input, net.conv(net.input, 16, kernel=1), per_channel=False))
    code = kernels(cli, tmp_path, target)
    assert "mul_q31" not in code
    assert "apply_scale" not in code


def save_extreme_convolution(folder, channels):
    """Transformed values meet their bounds somewhere, and so do the sums."""
    net = Network((1, 13, 10, channels))
    signs = net.random.choice([-128, 127], (17, 3, 3, 1))
    signs[0], signs[1] = -128, 127
    net.save(folder, net.conv(net.input, 17, weights=np.tile(signs, channels)))
    pixels = net.random.choice([-128, 127], (1, 13, 10, 1))
    pixels[0, :4, :4] = 127
    np.save(folder / "x.npy", np.tile(pixels, channels).astype(np.int8))


@pytest.mark.parametrize("target", ["generic", "native"])
@pytest.mark.parametrize("strategy", ["winograd-2", "winograd-4"])
def test_winograd_is_exact_in_integers(cli, tmp_path, strategy, target):
    save_extreme_convolution(tmp_path, 224)
    code = kernels(cli, tmp_path, target, f"--strategy={strategy}")
    assert "winograd_in" in code
    assert (A_NINTH in code) == (strategy == "winograd-4")


@pytest.mark.parametrize("channels", [10, 11])
def test_winograd_transforms_an_even_number_of_channels_in_pairs(cli, tmp_path, channels):
    save_extreme_convolution(tmp_path, channels)
    flags = ["--strategy=winograd-4", "--cflags=-O0 -DTOSA2C_EMULATE"]
    code = kernels(cli, tmp_path, "x86-64-avx2", *flags)
    assert ("tosa_vstoren_word" in code) == (channels == 10)


def test_winograd_leaves_sums_that_its_gain_would_overflow(cli, tmp_path):
    save_extreme_convolution(tmp_path, 225)
    assert A_NINTH not in kernels(cli, tmp_path, "generic", "--strategy=winograd-4")


@pytest.mark.parametrize("target", ["generic", "native", "scalar"])
def test_a_quantized_swish_is_one_lookup(cli, tmp_path, target):
    net = Network((1, 8, 8, 19))
    net.save(tmp_path, net.swish(net.conv(net.input, 19)))
    code = kernels(cli, tmp_path, target)
    assert len(re.findall(r"_lookup\b", code)) == 1
    assert ("tosa_vlookup_word" in code) == (target != "scalar")


@pytest.mark.parametrize("zero_point", [-128, 127])
@pytest.mark.parametrize(("rows", "is_short"), [(9, True), (10, False)])
def test_small_windows_average_in_32_bits(cli, tmp_path, rows, is_short, zero_point):
    net = Network((1, 10, 10, 200))
    net.save(tmp_path, net.average(net.input, rows, 10, zero_point))
    assert (">> 22" in kernels(cli, tmp_path, "scalar")) == is_short


@pytest.mark.parametrize("target", ["scalar", "native"])
@pytest.mark.parametrize("shift", [31, 33, 38])
def test_a_single_rounding_takes_the_high_half_of_a_product(cli, tmp_path, target, shift):
    net = Network((1, 4, 4, 20))
    net.rounding = "SINGLE_ROUND"
    wide = net.rescale(*net.input, "i8", "i32", 50 - shift)
    wide = net.rescale(*wide, "i32", "i32", shift)
    kind = tensor(wide[1], "i32")
    low_bytes = net.apply("cast", [(wide[0], kind)], "", tensor(wide[1], "i8"))
    net.save(tmp_path, (low_bytes, wide[1]))
    assert "mul_high" in kernels(cli, tmp_path, target)


def test_each_phase_of_a_transposed_convolution_rescales_its_own_sums(cli, tmp_path):
    net = Network((1, 5, 6, 8))
    net.save(tmp_path, net.upsample(net.input, 17))
    code = kernels(cli, tmp_path, "native")
    assert code.count("tosa.transpose_conv2d + tosa.rescale\n") >= 4
    assert "10x12x17xi32" not in code


@pytest.mark.parametrize(("columns", "shuffle"), [(2, "evens"), (3, "thirds"), (21, "odds")])
def test_lanes_that_lie_apart_are_shuffled_together(cli, tmp_path, columns, shuffle):
    net = Network((37, columns))
    source = [(net.input[0], tensor((37, columns), "i8"))]
    result = (columns, 37)
    turned = net.apply("transpose", source, "perms = array<i32: 1, 0>", tensor(result, "i8"))
    maxima = net.apply("reduce_max", source, "axis = 1 : i32", tensor((37, 1), "i8"))
    for value in ((turned, result), (maxima, (37, 1))):
        net.save(tmp_path, value)
        code = kernels(cli, tmp_path, "native", "--cflags=-O1 -fsanitize=address")
        assert f"tosa_v{shuffle}_i32" in code
        assert "gather" not in code


@pytest.mark.parametrize("nan_mode", ["PROPAGATE", "IGNORE"])
def test_a_long_argmax_finds_the_first_of_equals(cli, tmp_path, nan_mode):
    x = np.zeros((7, 150), np.float32)
    x[0, [17, 33, 149]] = 5
    x[1, [40, 8]] = 9, np.nan
    x[2], x[3], x[4] = np.nan, -np.inf, np.nan
    x[4, 149] = -np.inf
    x[5, :3] = -0.0
    x[6, 149] = 1
    (tmp_path / "m.mlir").write_text(
        f"""func.func @main(%x: tensor<7x150xf32>) -> tensor<7xi32> {{
          %y = tosa.argmax %x {{axis = 1 : i32, nan_mode = {nan_mode}}}
              : (tensor<7x150xf32>) -> tensor<7xi32>
          return %y : tensor<7xi32>
        }}"""
    )
    np.save(tmp_path / "x.npy", x)
    want = [17, 8, 0, 0, 0, 0, 149] if nan_mode == "PROPAGATE" else [17, 40, 0, 0, 149, 0, 149]
    for how in ("--interpret", "--cflags=-O1"):
        cli("run", "m.mlir", "--input=x.npy", how)
        assert np.load(tmp_path / "out0.npy").tolist() == want


def test_rows_of_one_vector_share_the_inputs_of_a_window(cli, tmp_path):
    net = Network((1, 5, 23, 12))
    net.save(tmp_path, net.conv(net.input, 13))
    cli("compile", "model.mlir", "--target=x86-64-avx512-vnni", "-o", "c", "--strategy=direct")
    assert "ic, kw unroll 3, ow unroll" in (tmp_path / "c/model.c").read_text()
    kernels(cli, tmp_path, "native", "--strategy=direct")


def test_a_residual_is_stored_as_its_convolution_wants_it(cli, tmp_path):
    net = Network((1, 8, 8, 16))
    stem = net.conv(net.input, 16, kernel=1)
    net.save(tmp_path, net.add(stem, net.conv(stem, 16, kernel=1), per_channel=False))
    cli("compile", "model.mlir", "--target=x86-64-avx512-vnni", "-o", "c")
    assert "stage_2" not in (tmp_path / "c/model.c").read_text()
    kernels(cli, tmp_path, "native")
