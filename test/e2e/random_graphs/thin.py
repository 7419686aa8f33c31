"""Layers at the edges of their shapes, as on raw audio and sensor data."""

from __future__ import annotations

import math
from collections.abc import Sequence

from . import windows
from .builder import Builder
from .elements import is_float, limits
from .graphs import finish
from .layers import activation, residual
from .values import Program, Value

CHANNELS = (1, 1, 1, 1, 2, 3, 4, 5, 8, 16, 17)
MAX_ACTIVATIONS = 12_000


def thin_window(b: Builder, extents: Sequence[int]) -> windows.Window:
    """May be wider than the data, and may stride past its own end."""
    window = windows.Window([], [], [], [], [])
    for extent in extents:
        is_flat = extent == 1 and b.chance(0.8)
        kernel = 1 if is_flat else b.random.choice((1, 2, 3, 3, 3, 4, 5, 7, 8, 9, 16, 17))
        stride = 1 if is_flat else b.random.choice((1, 1, 1, 1, 2, 2, 3, 4, kernel + 1))
        dilation = b.random.choice((1, 1, 1, 1, 2, 5))
        reach = (kernel - 1) * dilation + 1
        before = b.random.choice((0, reach // 2, reach // 2, reach - 1))
        after = max(b.random.choice((0, reach - 1 - before, before)), reach - extent - before)
        after += -(extent + before + after - reach) % stride
        window.kernel.append(kernel)
        window.stride.append(stride)
        window.dilation.append(dilation)
        window.pad += [before, after]
        window.output.append((extent + before + after - reach) // stride + 1)
    return window


def thin_layer(b: Builder, x: Value) -> Value:
    kind = b.random.choices((*windows.CONVOLUTIONS[:3], "pool", "matmul"), (9, 4, 1, 2, 1))[0]
    if kind == "pool":
        return windows.pool(b, x)
    if kind == "matmul":
        rows = b.reshape(x, (x.shape[0], x.shape[1] * x.shape[2], x.shape[3]))
        y = activation(b, windows.matmul(b, rows, b.random.choice(CHANNELS)), x.elem)
        return b.reshape(y, (*x.shape[:3], y.shape[2]))
    window = None if kind == "transpose_conv2d" else thin_window(b, x.shape[1:3])
    pixels = x.shape[0] * math.prod(window.output if window else x.shape[1:3])
    channels = b.random.choice([c for c in CHANNELS if c == 1 or c * pixels <= MAX_ACTIVATIONS])
    return activation(b, windows.convolution(b, kind, x, channels, window), x.elem)


def random_thin_layers(seed: int, *, strict: bool = False) -> Program:
    b = Builder(f"thin {seed}", seed, departures=not strict and seed % 10 == 0)
    elem = b.random.choices(("i8", "f32", "i16"), (6, 3, 1))[0]
    batch = b.random.choice((1, 1, 1, 1, 1, 2, 3, 7))
    channels = 1 if b.chance(0.3) else b.random.choice(CHANNELS)
    short = b.random.choice((1, 1, 1, 1, 1, 2, 3, 6))
    room = MAX_ACTIVATIONS // (3 * batch * channels * short)
    long = b.random.randint(1, max(min(b.random.choice((3, 30, 300, 4000)), room), 1))
    shape = (batch, *b.random.sample((short, long), 2), channels)
    bounds = (-2, 2) if is_float(elem) else limits(elem)
    x = b.tensor(elem, b.data(elem, shape, *bounds), argument_chance=1)
    for _ in range(b.random.choice((1, 1, 2, 2, 3))):
        y = thin_layer(b, x)
        x = residual(b, y, x) if y.shape == x.shape and b.chance(0.5) else y
        if x.size > MAX_ACTIVATIONS or not x.facts.plain:
            break
    return finish(b)
