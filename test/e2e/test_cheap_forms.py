"""Rewrites that only speed depends on: each must fire, and change no bit."""

import numpy as np
import pytest
from models import Network


def kernels(cli, folder, target):
    """The C, once it has computed what the interpreter does."""
    run = ["run", "model.mlir", "--input=x.npy"]
    cli(*run, "--output-dir=want", "--interpret")
    cli(*run, "--output-dir=got", f"--target={target}", "--cflags=-O1 -DTOSA2C_EMULATE", "--keep=c")
    want = np.load(folder / "want/out0.npy")
    assert len(np.unique(want)) > 10
    np.testing.assert_array_equal(np.load(folder / "got/out0.npy"), want)
    return (folder / "c/model.c").read_text()


@pytest.mark.parametrize(
    ("channels", "layer"),
    [(4, {}), (2, {"kernel": 5, "stride": 2}), (4, {"depthwise": True}), (3, {"depthwise": True})],
)
def test_few_channels_share_a_vector(cli, tmp_path, channels, layer):
    net = Network((2, 5, 15 if "stride" in layer else 12, channels))
    net.save(tmp_path, net.conv(net.input, channels, **layer))
    code = kernels(cli, tmp_path, "generic")
    assert f"j lanes {8 // channels * channels}" in code


@pytest.mark.parametrize("target", ["generic", "native"])
def test_a_quantized_addition_needs_no_integer_rescale(cli, tmp_path, target):
    net = Network((1, 16, 16, 16))
    net.save(tmp_path, net.add(net.input, net.conv(net.input, 16, kernel=1), per_channel=False))
    code = kernels(cli, tmp_path, target)
    assert "mul_q31" not in code
    assert "apply_scale" not in code
