"""Random networks over a window of [batch, time, width, channels], in int8 or f32."""

import random

import numpy as np
from program import Program, with_extent
from random_graphs.builder import ints_attr


class Network(Program):
    """The structure follows from `seed` and the numbers from `data_seed`."""

    def __init__(self, seed=0, elem="i8", calls=None, data_seed=None):
        super().__init__(calls=calls, seed=seed if data_seed is None else data_seed)
        self.choose, self.elem = random.Random(seed), elem

    def window(self, shape):
        return self.input(shape, self.elem, *((-128, 128) if self.elem == "i8" else (-1, 1)))

    def weights(self, shape):
        if self.elem == "i8":
            return self.constant(self.random.integers(-127, 128, shape), "i8")
        return self.constant(self.random.uniform(-1, 1, shape) / np.sqrt(np.prod(shape[1:])))

    def zero_point(self):
        return self.constant([self.random.integers(-20, 20) * (self.elem == "i8")], self.elem)

    def rescale(self, x, elem, gain):
        if x.elem == "f32":
            return x
        count = x.shape[-1] if x.elem == "i32" and self.choose.random() < 0.5 else 1
        gains = gain * self.random.uniform(0.5, 2, count)
        fractions, exponents = np.frexp(gains)
        zero = self.constant([0], "i32")
        return self.op(
            "rescale",
            x,
            self.constant(fractions * 2**31, "i32"),
            self.constant(31 - exponents, "i8"),
            *(self.zero_point() if side == "i8" else zero for side in (x.elem, elem)),
            shape=x.shape,
            elem=elem,
            scale32="true",
            rounding_mode=f"#tosa.rounding_mode<{self.choose.choice(('SINGLE', 'DOUBLE'))}_ROUND>",
            per_channel=str(count > 1).lower(),
            input_unsigned="false",
            output_unsigned="false",
        )

    def activation(self, sums, terms):
        x = self.rescale(sums, "i8", 0.01 / np.sqrt(terms))
        if self.choose.random() < 0.5:
            return x
        low, high = (self.random.integers(-128, -20), 127) if self.elem == "i8" else (-0.5, 6.0)
        return self.op("clamp", x, min_val=f"{low} : {x.elem}", max_val=f"{high} : {x.elem}")

    def sliding(self, x, taps, stride=1, dilation=1, before=0, after=0):
        """The input cut to what the window fits, the result's shape, and the attributes."""
        span = (taps - 1) * dilation + 1
        after += max(span - x.shape[1] - before - after, 0)
        spare = (x.shape[1] + before + after - span) % stride
        if spare > after and spare >= x.shape[1]:
            stride, spare = 1, 0
        if spare > after:
            x, spare = self.slice(x, 1, 0, x.shape[1] - spare), 0
        rows = (x.shape[1] + before + after - spare - span) // stride + 1
        attrs = {"pad": ints_attr([before, after - spare, 0, 0]), "stride": ints_attr([stride, 1])}
        return x, with_extent(x.shape, 1, rows), attrs

    def convolution(self, x, taps, channels=None, dilation=1, **window):
        """Depthwise, without `channels`."""
        x, shape, attrs = self.sliding(x, taps, dilation=dilation, **window)
        depth = x.shape[3]
        sums = "i32" if self.elem == "i8" else "f32"
        bias = self.random.uniform(-1, 1, channels or depth) * (2000 if self.elem == "i8" else 1)
        y = self.op(
            "conv2d" if channels else "depthwise_conv2d",
            x,
            self.weights((channels, taps, 1, depth) if channels else (taps, 1, depth, 1)),
            self.constant(bias, sums),
            self.zero_point(),
            self.constant([0], self.elem),
            shape=with_extent(shape, 3, channels or depth),
            elem=sums,
            acc_type=sums,
            dilation=ints_attr([dilation, 1]),
            **attrs,
        )
        return self.activation(y, taps * (depth if channels else 1))

    def add(self, a, b):
        wide = (self.rescale(x, "i32", 2**18) for x in (a, b))
        return self.rescale(self.op("add", *wide), "i8", 2**-19)

    def product(self, a, b):
        sums = "i32" if self.elem == "i8" else "f32"
        zeros = self.zero_point(), self.constant([0], self.elem)
        y = self.op("matmul", a, b, *zeros, shape=(*a.shape[:2], b.shape[2]), elem=sums)
        return self.activation(y, a.shape[2])

    def frames(self, x):
        return self.reshape(x, (*x.shape[:2], x.shape[2] * x.shape[3]))


def random_window(p, taps, dilation=1):
    reach = (taps - 1) * dilation
    sides = [(0, 0), (0, 0), (reach, 0), (reach // 2, reach - reach // 2)]
    before, after = p.choose.choice(sides)
    return {"stride": p.choose.choice((1, 1, 1, 1, 2, 2, 3)), "before": before, "after": after}


def convolution(p, x):
    taps, dilation = p.choose.randint(1, 4), p.choose.choice((1, 1, 2, 3))
    window = random_window(p, taps, dilation)
    if p.choose.random() < 0.1:
        window.update(before=p.choose.randint(0, 9), after=p.choose.randint(0, 9))
    return p.convolution(x, taps, p.choose.choice((None, 3, 8, 17)), dilation, **window)


def pool(p, x):
    taps = min(p.choose.randint(2, 4), x.shape[1])
    x, shape, attrs = p.sliding(x, taps, **random_window(p, taps))
    attrs["kernel"] = ints_attr([taps, 1])
    if p.choose.random() < 0.5:
        return p.op("max_pool2d", x, shape=shape, **attrs)
    sums = "i32" if p.elem == "i8" else "f32"
    return p.op(
        "avg_pool2d", x, p.zero_point(), p.zero_point(), shape=shape, acc_type=sums, **attrs
    )


def residual(p, x):
    y = convolution(p, x)
    y = p.convolution(y, 1, x.shape[3])
    rows = min(x.shape[1], y.shape[1])
    x, y = (p.slice(z, 1, p.choose.randint(0, z.shape[1] - rows), rows) for z in (x, y))
    return p.add(x, y) if p.choose.random() < 0.7 else p.concat([x, y], 3)


def padded(p, x):
    sides = [0, 0, p.choose.randint(0, 4), p.choose.randint(0, 2), p.choose.randint(0, 1), 0, 0, 0]
    shape = [n + sides[2 * d] + sides[2 * d + 1] for d, n in enumerate(x.shape)]
    return p.op("pad", x, p.extents(sides), p.zero_point(), shape=shape)


def joined_in_time(p, x):
    start = p.slice(x, 1, 0, min(x.shape[1], 3))
    others = [p.weights(start.shape), p.op("reverse", start, axis="1 : i32"), start, x]
    parts = [x, p.choose.choice(others)]
    p.choose.shuffle(parts)
    return p.concat(parts, 1)


def cropped(p, x):
    rows = p.choose.randint(max(x.shape[1] // 2, 1), x.shape[1])
    return p.slice(x, 1, p.choose.randint(0, x.shape[1] - rows), rows)


def channels_first(p, x):
    x = p.transpose(x, (0, 3, 1, 2))
    table = [p.weights((256,))] if p.elem == "i8" else []
    x = p.op("table" if table else "tanh", x, *table, shape=x.shape)
    return p.transpose(x, (0, 2, 3, 1))


def regrouped(p, x):
    batch, rows, width, channels = x.shape
    if rows % 2 == 0 and p.choose.random() < 0.6:
        return p.reshape(x, (batch, rows // 2, width, 2 * channels))
    return p.reshape(x, (batch, rows * width, 1, channels))


def dense_on_each_frame(p, x):
    frames = p.frames(x)
    y = p.product(frames, p.weights((x.shape[0], frames.shape[2], 6)))
    return p.reshape(y, (*x.shape[:2], 2, 3))


def attention(p, x):
    frames = p.frames(x)
    scores = p.product(frames, p.transpose(frames, (0, 2, 1)))
    return p.reshape(p.product(scores, frames), x.shape)


def reduced(p, x):
    peak = p.reduce("max", x, p.choose.choice((1, 2, 3)))
    return p.add(x, peak) if p.choose.random() < 0.7 else peak


def with_a_constant(p, x):
    row = p.weights(with_extent(x.shape, 1, 1))
    copies = p.extents((1, x.shape[1], 1, 1))
    tiled = p.op("tile", row, copies, shape=x.shape, elem=x.elem)
    return p.add(x, p.choose.choice((row, tiled, p.weights(x.shape))))


def with_another_input(p, x):
    return p.add(x, p.window(with_extent(x.shape, 1, 1)))


BLOCKS = {
    convolution: 10,
    pool: 3,
    residual: 4,
    padded: 2,
    joined_in_time: 1,
    cropped: 1,
    channels_first: 1,
    regrouped: 1.5,
    dense_on_each_frame: 1.5,
    attention: 0.3,
    reduced: 1,
    with_a_constant: 1,
    with_another_input: 0.3,
}


def random_network(p):
    """Gives the results. The window is the first input."""
    r = p.choose
    x = p.window((r.choice((1, 1, 2)), r.randint(12, 60), r.randint(1, 3), r.choice((1, 4, 9))))
    results = []
    for block in r.choices(list(BLOCKS), list(BLOCKS.values()), k=r.randint(1, 6)):
        x = block(p, x)
        if r.random() < 0.1:
            results.append(x)
    newest = p.slice(x, 1, x.shape[1] - 1, 1)
    return [*results, r.choice((x, newest, newest, p.reduce("max", x, 1)))]
