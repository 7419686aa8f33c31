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
def test_masked_attention_never_holds_the_scores_of_a_head(cli, tmp_path, flags):
    heads, queries, keys, width = 2, 701, 521, 8
    p = Program()
    scores = p.matmul(p.input((heads, queries, width)), p.input((heads, width, keys)))
    masked = p.op("select", p.input((1, queries, keys), "i1", 0, 2), scores, p.scalar(-1e4, scores))
    p.save(tmp_path, p.matmul(softmax(p, masked), p.input((heads, keys, width))))
    assert p.check(cli, AVX2, *flags, tolerance=1e-5)["workspace_bytes"] < 4 * queries * keys


@pytest.mark.parametrize("flags", GOALS[::2])
def test_a_layer_norm_between_two_products(cli, tmp_path, flags):
    rows, inner = 1201, 301
    p = Program()
    wide = p.matmul(p.input((1, rows, 4)), filters(p, 1, 4, inner))
    p.save(tmp_path, p.matmul(layer_norm(p, wide), filters(p, 1, inner, 4)))
    assert p.check(cli, AVX2, *flags, tolerance=1e-4)["workspace_bytes"] < rows * inner


@pytest.mark.parametrize("flags", [*GOALS, ("--target=scalar", "--optimize=memory")])
def test_convolutions_of_a_batch_never_hold_an_inner_image(cli, tmp_path, flags):
    rows, columns, channels = 251, 80, 8
    p = Program()
    x = p.conv(p.input((2, rows, columns, 1)), filters(p, channels, 3, 3, 1))
    x = p.op("add", x, p.conv(x, filters(p, 3, 3, channels, 1), depthwise=True))
    p.save(tmp_path, p.conv(x, filters(p, channels, 1, 1, channels)))
    sizes = p.check(cli, AVX2, *flags, tolerance=1e-5)
    assert sizes["workspace_bytes"] < 4 * rows * columns * channels / 2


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
