"""Deep, narrow integer networks with branches, whose memory plans have rings and overlaps."""

from __future__ import annotations

from . import elementwise, movement, windows
from .builder import Builder
from .elements import limits
from .graphs import finish
from .layers import activation, residual
from .values import Program, Value, union

CHANNELS = (1, 2, 3, 4, 4, 5, 8, 8, 12, 16, 19)
MAX_ACTIVATIONS = 20_000


def size_keeping_layer(b: Builder, x: Value, op: str = "conv2d", channels: int = 0) -> Value:
    window = windows.size_keeping_window(b, x.shape[1:3])
    sums = windows.convolution(b, op, x, channels or b.random.choice(CHANNELS), window)
    return activation(b, sums, x.elem)


def branch(b: Builder, x: Value) -> Value:
    for _ in range(b.random.randint(0, 2)):
        x = size_keeping_layer(b, x, b.random.choice(("conv2d", "depthwise_conv2d")))
    return x


def residual_block(b: Builder, x: Value) -> Value:
    skip = size_keeping_layer(b, x) if b.chance(0.3) else x
    return residual(b, size_keeping_layer(b, branch(b, x), channels=skip.shape[3]), skip)


def concatenated_branches(b: Builder, x: Value) -> Value:
    parts = [branch(b, x) for _ in range(b.random.randint(2, 3))]
    shape = (*x.shape[:3], sum(part.shape[3] for part in parts))
    return b.op("concat", parts, x.elem, shape, union([p.facts for p in parts]), axis="3 : i32")


def strided_layer(b: Builder, x: Value) -> Value:
    op = b.random.choices(windows.CONVOLUTIONS[:3], (4, 4, 1))[0]
    return activation(b, windows.convolution(b, op, x, b.random.choice(CHANNELS)), x.elem)


def resized(b: Builder, x: Value) -> Value:
    y = windows.resize(b, x)
    return y if y.elem == x.elem else elementwise.rescale(b, y, x.elem)


def swapped(b: Builder, x: Value) -> Value:
    return movement.transpose(b, x, [0, 2, 1, 3])


BLOCKS = {
    size_keeping_layer: 4,
    strided_layer: 6,
    residual_block: 5,
    concatenated_branches: 1,
    windows.pool: 2,
    resized: 0.7,
    movement.pad: 1,
    movement.slice_: 1,
    movement.reverse: 0.4,
    swapped: 0.4,
}


def random_network(seed: int, *, strict: bool = False) -> Program:
    b = Builder(f"network {seed}", seed, departures=not strict and seed % 10 == 0)
    elem = b.random.choices(("i8", "i16"), (7, 1))[0]
    batch = b.random.choice((1, 1, 1, 1, 1, 2))
    shape = (batch, b.random.randint(4, 30), b.random.randint(1, 12), b.random.choice(CHANNELS))
    x = b.tensor(elem, b.data(elem, shape, *limits(elem)), argument_chance=1)
    for block in b.random.choices(list(BLOCKS), list(BLOCKS.values()), k=b.random.randint(2, 6)):
        x = block(b, x)
        if x.size > MAX_ACTIVATIONS or x.shape[3] > 60:
            break
    return finish(b)
