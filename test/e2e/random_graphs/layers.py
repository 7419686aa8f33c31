"""Short networks of the layers that have tuned kernels, at sizes that are tiled and threaded."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from . import elementwise, movement, windows
from .builder import Builder, plain
from .elements import is_float, limits
from .graphs import finish
from .values import Program, Value

CHANNELS = (1, 2, 3, 3, 4, 5, 7, 8, 8, 12, 15, 16, 16, 17, 24, 31, 32, 33, 40, 64, 67, 96, 130)
MAX_ACTIVATIONS = 60_000


def activation(b: Builder, x: Value, elem: str) -> Value:
    """What follows a contraction in a real network."""
    if is_float(elem):
        return b.clamp(x, b.random.choice((0, -6)), 6, b.nan_mode()) if b.chance(0.7) else x
    x = elementwise.rescale(b, x, elem)
    if b.chance(0.5):
        x = b.clamp(x, b.random.randint(limits(elem)[0], 0), limits(elem)[1])
    if elem != "i8" or b.chance(0.75):
        return x
    gate = elementwise.table(b, x)
    return residual(b, gate, x) if b.chance(0.5) else gate


def residual(b: Builder, x: Value, skip: Value) -> Value:
    if is_float(x.elem):
        return elementwise.add(b, x, skip)
    wide = [elementwise.rescale(b, value, "i32") for value in (x, skip)]
    return elementwise.rescale(b, elementwise.add(b, wide[0], wide[1]), x.elem)


def broadcast(b: Builder, x: Value) -> Value:
    """Along one axis, all elements are then the same load."""
    axis = b.random.randrange(x.rank)
    one = movement.slice_(b, x, [1 if d == axis else n for d, n in enumerate(x.shape)])
    return movement.tile(b, one, [n if d == axis else 1 for d, n in enumerate(x.shape)])


def regroup(b: Builder, x: Value) -> Value:
    d = b.random.randrange(x.rank - 1)
    pair = b.factors(x.shape[d] * x.shape[d + 1], 2)
    return b.reshape(x, (*x.shape[:d], *pair, *x.shape[d + 2 :]))


def resize(b: Builder, x: Value) -> Value:
    y = windows.resize(b, x)
    return y if y.elem == x.elem else elementwise.rescale(b, y, x.elem)


def move(b: Builder, x: Value) -> Value:
    """Data movement, which the compiler folds into the loads of the layer that follows."""
    rules: list[Callable[[Builder, Value], Value]] = [broadcast, broadcast, regroup]
    rules += [movement.reverse, movement.slice_, movement.transpose]
    if x.size <= MAX_ACTIVATIONS // 9:
        rules += [movement.tile, resize]
        rules += [partial(rule, accept=plain) for rule in (movement.pad, movement.concat)]
    x = b.random.choice(rules)(b, x)
    if x.shape[-1] > max(CHANNELS):
        x = movement.slice_(b, x, [*x.shape[:-1], b.random.choice(CHANNELS)])
    return x


def three_by_three(b: Builder, x: Value) -> windows.Window:
    """The window of Winograd's method and of the sliding kernels."""
    pad = [b.random.choice((0, 1, 1)) if n > 2 else 1 for n in x.shape[1:3] for _ in range(2)]
    output = [n + pad[2 * d] + pad[2 * d + 1] - 2 for d, n in enumerate(x.shape[1:3])]
    return windows.Window([3, 3], [1, 1], [1, 1], pad, output)


def layer(b: Builder, x: Value) -> Value:
    while b.chance(0.4):
        x = move(b, x)
    pixels = x.size // x.shape[-1]
    channels = b.random.choice(
        [c for c in (*CHANNELS, *[x.shape[-1]] * 8) if c == 1 or c * pixels <= MAX_ACTIVATIONS]
    )
    kind = b.random.choices((*windows.CONVOLUTIONS, "matmul", "pool"), (10, 7, 2, 1, 3, 3))[0]
    if kind == "pool":
        return windows.pool(b, x)
    if kind == "matmul":
        batch = b.random.choice((1, x.shape[0]))
        y = windows.matmul(b, b.reshape(x, (batch, pixels // batch, x.shape[-1])), channels)
        return b.reshape(activation(b, y, x.elem), (*x.shape[:3], channels))
    if kind == "conv3d":
        volume = b.reshape(x, (x.shape[0], *b.factors(x.shape[1], 2), *x.shape[2:]))
        y = activation(b, windows.convolution(b, kind, volume, min(channels, 17)), x.elem)
        return b.reshape(y, (y.shape[0], math.prod(y.shape[1:3]), *y.shape[3:]))
    window = three_by_three(b, x) if kind != "transpose_conv2d" and b.chance(0.3) else None
    return activation(b, windows.convolution(b, kind, x, channels, window), x.elem)


def random_layers(seed: int, *, strict: bool = False) -> Program:
    b = Builder(f"layers {seed}", seed, departures=not strict and seed % 10 == 0)
    elem = b.random.choices(("i8", "f32", "i16"), (5, 4, 1))[0]
    channels = b.random.choice(CHANNELS)
    batch = b.random.choice((1, 1, 1, 1, 2, 3))
    side = min(b.random.choice((3, 9, 20, 48)), math.isqrt(MAX_ACTIVATIONS // (batch * channels)))
    shape = [batch, *(b.random.randint(max(side // 3, 1), side) for _ in range(2)), channels]
    perms = [0, 3, 1, 2] if b.chance(0.1) else [0, 1, 2, 3]  # PyTorch's exports start from NCHW
    bounds = (-2, 2) if is_float(elem) else limits(elem)
    x = b.tensor(elem, b.data(elem, tuple(shape[d] for d in perms), *bounds), argument_chance=1)
    earlier = [x if perms[1] == 1 else movement.transpose(b, x, [0, 2, 3, 1])]
    for _ in range(b.random.choice((1, 1, 2, 2, 3, 4))):
        x = layer(b, earlier[-1])
        skips = [value for value in earlier if value.shape == x.shape]
        earlier.append(residual(b, x, b.random.choice(skips)) if skips and b.chance(0.7) else x)
        if x.size > MAX_ACTIVATIONS or not earlier[-1].facts.plain:
            break
    return finish(b)
