"""The dots of the Cortex-M4 and Cortex-M55, at the limits of what each may take."""

import numpy as np
import pytest
from models import Network
from test_tflite_recurrent import check_integer_svdf

both_cores = pytest.mark.parametrize("target", ["--target=cortex-m4", "--target=cortex-m55"])

# 516 weights of 127 by inputs of -128 make the largest sum that fits 8 bits up.
LIMITS = [(516, -127, True), (517, -127, False), (64, -128, False)]


def save_extremes(folder, length, least):
    """Each filter meets the inputs that give it its least and its greatest sum."""
    pairs = [(127, 127), (least, least), (127, least), (least, 127), (0, least), (least, -1)]
    weights = np.array([np.resize(pair, length) for pair in pairs])
    x = np.concatenate([np.where(weights < 0, -128, 127), np.where(weights < 0, 127, -128)])
    net = Network((1, 1, len(x), length))
    net.save(folder, net.conv(net.input, len(pairs), kernel=1, weights=weights[:, None, None]))
    np.save(folder / "x.npy", x[None, None].astype(np.int8))


@both_cores
@pytest.mark.parametrize(("length", "least", "fits"), LIMITS)
def test_extreme_weights_and_inputs(cli, tmp_path, target, length, least, fits):
    save_extremes(tmp_path, length, least)
    cli("run", "model.mlir", "--input=x.npy", "--interpret", "-o", "want")
    cli("run", "model.mlir", "--input=x.npy", "--expect=want/out0.npy", "--keep=c", target)
    is_overlaid = "tosa_dot_even" in (tmp_path / "c/model.c").read_text()
    assert is_overlaid == (fits and target.endswith("m4"))


@both_cores
@pytest.mark.parametrize(("batch", "memory"), [(2, 7), (2, 21), (1, 32)])
@pytest.mark.parametrize("type", ["i8", "i16"])
def test_an_integer_svdf(cli, tmp_path, type, target, batch, memory):
    check_integer_svdf(cli, tmp_path, type, batch, memory, target)
