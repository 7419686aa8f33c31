"""Groups over shared outer axes and blocks of rows, and writing into a padded buffer."""

import pytest
from program import Program

AVX2 = "--target=x86-64-avx2"
GOALS = [("--threads=1",), ("--threads=3",), ("--optimize=memory",)]


def softmax(p, x):
    axis = len(x.shape) - 1
    powers = p.op("exp", p.op("sub", x, p.reduce("max", x, axis)))
    return p.mul(powers, p.op("reciprocal", p.reduce("sum", powers, axis)))


def layer_norm(p, x):
    def mean(values):
        return p.mul(p.reduce("sum", values, 2), p.scalar(1 / x.shape[2], x))

    centred = p.op("sub", x, mean(x))
    return p.mul(centred, p.op("rsqrt", mean(p.mul(centred, centred))))


def filters(p, *shape):
    return p.constant(p.random.uniform(-1, 1, shape))


@pytest.mark.parametrize("flags", GOALS)
def test_masked_attention_holds_only_a_few_rows_of_scores(cli, tmp_path, flags):
    """As exporters write it: the softmax has batch and heads apart, and the heads end up last."""
    batch, heads, queries, keys, width = 2, 2, 331, 389, 4
    p = Program()
    count = batch * heads
    scores = p.matmul(p.input((count, queries, width)), p.input((count, width, keys)))
    scores = p.reshape(scores, (batch, heads, queries, keys))
    mask = p.input((batch, 1, queries, keys), "i1", 0, 2)
    shares = softmax(p, p.op("select", mask, scores, p.scalar(-1e4, scores)))
    mixed = p.matmul(p.reshape(shares, (count, queries, keys)), p.input((count, keys, 8)))
    p.save(tmp_path, p.transpose(p.reshape(mixed, (batch, heads, queries, 8)), [0, 2, 1, 3]))
    sizes = p.check(cli, AVX2, *flags, tolerance=1e-5)
    assert sizes["workspace_bytes"] < 4 * count * queries * keys / 2


@pytest.mark.parametrize("flags", GOALS[::2])
def test_a_layer_norm_between_two_products(cli, tmp_path, flags):
    rows, inner = 1201, 301
    p = Program()
    wide = p.matmul(p.input((1, rows, 4)), filters(p, 1, 4, inner))
    p.save(tmp_path, p.matmul(layer_norm(p, wide), filters(p, 1, inner, 4)))
    assert p.check(cli, AVX2, *flags, tolerance=1e-4)["workspace_bytes"] < rows * inner


@pytest.mark.parametrize("flags", GOALS)
def test_convolutions_of_a_batch_never_hold_an_inner_image(cli, tmp_path, flags):
    rows, columns, channels = 151, 67, 8
    p = Program()
    x = p.conv(p.input((2, rows, columns, 1)), filters(p, channels, 3, 3, 1))
    x = p.op("add", x, p.conv(x, filters(p, 3, 3, channels, 1), depthwise=True))
    p.save(tmp_path, p.conv(x, filters(p, channels, 1, 1, channels)))
    sizes = p.check(cli, AVX2, *flags, tolerance=1e-5)
    assert sizes["workspace_bytes"] < 4 * rows * columns * channels


@pytest.mark.parametrize(("batch", "kernel"), [(1, 3), (2, 5)])
def test_a_producer_writes_into_its_readers_padded_buffer(cli, tmp_path, batch, kernel):
    """Over two calls, in which the border's bytes hold other tensors too."""
    p = Program(calls=2)
    x = p.input((batch, 7, 5, 1))
    for channels in (8, 32, 8):
        x = p.conv(x, filters(p, channels, kernel, kernel, x.shape[3]))
    p.save(tmp_path, x)
    flags = [AVX2, "--strategy=direct"]
    p.check(cli, *flags, tolerance=1e-5)
    dump = cli("compile", "model.mlir", *flags, "--mlir-print-ir-after=pad-in-place").stderr
    assert dump.count("= loop.empty") == 2
