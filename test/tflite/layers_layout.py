"""Operators that move elements and compute nothing."""

import math

import numpy as np
from draft import LITERT, REAL, layer

TO_FIVE = (1, 2, 3, 4, 5)


def with_extent(shape, axis, extent):
    shape = list(shape)
    shape[axis] = extent
    return shape


@layer("RESHAPE", REAL + " i32 bool")
def reshape(d, name, x):
    left, shape = math.prod(x.shape), []
    for _ in range(d.between(0, 3)):
        shape.append(d.pick(*(n for n in range(1, 12) if left % n == 0)))
        left //= shape[-1]
    y = d.like(x, [*shape, left])
    wanted = with_extent(y.shape, d.axis(len(y.shape)), -1) if d.chance() else y.shape
    if d.chance(0.2):
        return d.op(name, [x], y, new_shape=wanted)
    return d.op(name, [x, d.integers(wanted)], y)


@layer("SQUEEZE", REAL + " i32")
def squeeze(d, name, x):
    ones = [i for i, extent in enumerate(x.shape) if extent == 1]
    named = [d.pick(i, i - len(x.shape)) for i in ones if d.chance()]
    shape = np.squeeze(np.empty(x.shape), tuple(named or ones)).shape
    return d.op(name, [x], d.like(x, shape), squeeze_dims=named)


@layer("EXPAND_DIMS", REAL)
def expand_dims(d, name, x):
    axis = d.axis(len(x.shape) + 1)
    y = d.like(x, np.expand_dims(np.empty(x.shape), axis).shape)
    return d.op(name, [x, d.integers(d.pick(axis, [axis]))], y)


@layer("TRANSPOSE", REAL, ranks=TO_FIVE)
def transpose(d, name, x):
    order = d.random.permutation(len(x.shape))
    return d.op(name, [x, d.integers(order)], d.like(x, np.array(x.shape)[order]))


@layer("REVERSE_V2", REAL + " i32 u8 bool")
def reverse(d, name, x):
    first = d.between(0, len(x.shape) - 1)
    axes = range(first, d.between(first + 1, len(x.shape)))
    return d.op(name, [x, d.integers(axes)], d.like(x))


@layer("CONCATENATION", REAL + " i32 i64 bool")
def concatenation(d, name, x):
    axis = d.axis(len(x.shape))
    shapes = [with_extent(x.shape, axis, d.extent()) for _ in range(d.between(1, 3))]
    parts = [d.feed(d.like(x, shape)) for shape in shapes]
    parts.insert(d.between(0, len(parts)), x)
    y = d.like(x, with_extent(x.shape, axis, sum(part.shape[axis] for part in parts)))
    return d.op(name, parts, y, axis=axis)


@layer("PACK", REAL + " i32 i64", ranks=(1, 2, 3))
def pack(d, name, x):
    parts = [x, *(d.feed(d.like(x)) for _ in range(d.between(0, 3)))]
    axis = d.axis(len(x.shape) + 1)
    y = d.like(x, np.stack([np.empty(x.shape)] * len(parts), axis).shape)
    return d.op(name, parts, y, values_count=len(parts), axis=axis)


@layer("UNPACK", REAL + " i32")
def unpack(d, name, x):
    axis = d.axis(len(x.shape))
    parts = [d.like(x, np.delete(x.shape, axis)) for _ in range(x.shape[axis])]
    return d.op(name, [x], parts, num=len(parts), axis=axis)


@layer("SPLIT", REAL + " i32")
def split(d, name, x):
    axis = d.axis(len(x.shape))
    count = d.pick(*(n for n in range(1, 9) if x.shape[axis] % n == 0))
    parts = [d.like(x, with_extent(x.shape, axis, x.shape[axis] // count)) for _ in range(count)]
    return d.op(name, [d.integers(axis), x], parts, num_splits=count)


@layer("SPLIT_V", REAL + " i32")
def split_v(d, name, x):
    axis = d.axis(len(x.shape))
    cuts = {0, x.shape[axis], *d.random.integers(0, x.shape[axis], 3)}
    sizes = np.diff(sorted(cuts)).tolist()
    parts = [d.like(x, with_extent(x.shape, axis, size)) for size in sizes]
    if d.chance():
        sizes[d.axis(len(sizes))] = -1
    return d.op(name, [x, d.integers(sizes), d.integers(axis)], parts, num_splits=len(parts))


@layer("SLICE", REAL + " i32 bool", ranks=TO_FIVE)
def slice_(d, name, x):
    starts = [d.between(0, n - 1) for n in x.shape]
    room = np.subtract(x.shape, starts)
    sizes = [d.pick(-1, d.between(1, n)) for n in room]
    type = d.pick("i32", "i32", "i64")
    inputs = [x, d.graph.constant(starts, type), d.graph.constant(sizes, type)]
    return d.op(name, inputs, d.like(x, np.where(np.less(sizes, 0), room, sizes)))


@layer("STRIDED_SLICE", REAL + " i32 bool")
def strided_slice(d, name, x):
    rows, shape = [], []
    masks = {"begin_mask": 0, "end_mask": 0, "shrink_axis_mask": 0}
    for axis, extent in enumerate(x.shape):
        if d.chance(0.15):
            begin = d.axis(extent)
            rows.append((begin, begin + 1, 1))
            masks["shrink_axis_mask"] |= 1 << axis
            continue
        count = 0
        while count == 0:
            begin, end = d.between(-extent - 1, extent + 1), d.between(-extent - 1, extent + 1)
            step, no_begin, no_end = d.pick(1, 1, 2, 3, -1, -2), d.chance(0.3), d.chance(0.3)
            count = len(range(extent)[None if no_begin else begin : None if no_end else end : step])
        masks["begin_mask"] |= no_begin << axis
        masks["end_mask"] |= no_end << axis
        rows.append((begin, end, step))
        shape.append(count)
    return d.op(name, [x, *map(d.integers, zip(*rows, strict=True))], d.like(x, shape), **masks)


@layer("PAD PADV2", REAL + " i32")
def pad(d, name, x):
    widths = d.random.choice([0, 0, 1, 2, 3], (len(x.shape), 2))
    fill = [d.feed(d.like(x, d.pick([], [1])), constant=d.chance(0.8))] if name == "PADV2" else []
    return d.op(name, [x, d.integers(widths), *fill], d.like(x, x.shape + widths.sum(1)))


@layer("MIRROR_PAD", "f32 i8")
def mirror_pad(d, name, x):
    mode = d.pick("REFLECT", "SYMMETRIC")
    widths = np.array([d.random.integers(0, min(n + (mode != "REFLECT"), 4), 2) for n in x.shape])
    return d.op(name, [x, d.integers(widths)], d.like(x, x.shape + widths.sum(1)), mode=mode)


@layer("BROADCAST_TO", REAL + " i32 bool")
def broadcast_to(d, name, x):
    shape = [d.between(1, 3)][: d.between(0, 1)] + [d.extent() if n == 1 else n for n in x.shape]
    return d.op(name, [x, d.integers(shape)], d.like(x, shape))


@layer("TILE", "f32 i8 i32", oracle=LITERT)
def tile(d, name, x):
    counts = d.random.integers(1, 4, len(x.shape))
    return d.op(name, [x, d.integers(counts)], d.like(x, x.shape * counts))


@layer("FILL", "f32 i8 i32", ranks=(0,), is_first=True)
def fill(d, name, x):
    shape = d.shape(d.between(1, 4))
    return d.op(name, [d.graph.constant(shape, d.pick("i32", "i64")), x], d.like(x, shape))


@layer("SHAPE", REAL)
def shape_of(d, name, x):
    return d.op(name, [x], d.result([len(x.shape)], "i32"), out_type="i32")


@layer("BROADCAST_ARGS", "i32", is_first=True)
def broadcast_args(d, name, x):
    shape = d.shape(d.between(1, 4))
    other = [d.pick(1, n) for n in shape][d.between(0, len(shape) - 1) :]
    return d.op(name, [d.integers(other), d.integers(shape)], d.result([len(shape)], "i32"))


@layer("SPACE_TO_DEPTH DEPTH_TO_SPACE", "f32 i8", ranks=(4,), is_first=True)
def blocks_and_depth(d, name, x):
    block, (n, h, w, c) = d.between(1, 3), x.shape
    shapes = [(n, h * block, w * block, c), (n, h, w, c * block * block)]
    x.shape, shape = shapes if name == "SPACE_TO_DEPTH" else shapes[::-1]
    return d.op(name, [x], d.like(x, shape), block_size=block)


@layer("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", "f32", ranks=(3, 4), is_first=True)
@layer("BATCH_TO_SPACE_ND", "i8", ranks=(3, 4), is_first=True)
@layer("SPACE_TO_BATCH_ND", "i8", ranks=(3, 4), oracle=LITERT, is_first=True)
def blocks_and_batch(d, name, x):
    """TFLM pads with the integer 0, not the zero point."""
    batch, *size, depth = x.shape
    blocks = d.random.integers(1, 4, len(size))
    margins = np.array([d.random.integers(0, min(3, (n + 1) // 2), 2) for n in blocks * size])
    space = (batch, *(blocks * size - margins.sum(1)).tolist(), depth)
    shapes = [space, (batch * int(blocks.prod()), *size, depth)]
    x.shape, shape = shapes if name == "SPACE_TO_BATCH_ND" else shapes[::-1]
    return d.op(name, [x, d.integers(blocks), d.integers(margins)], d.like(x, shape))


def indices(d, shape, extent):
    return d.feed(d.result(shape, "i32"), (0, extent - 1))


@layer("GATHER", "f32 i8")
def gather(d, name, x):
    axis = d.between(0, len(x.shape) - 1)
    batch = d.pick(0, 0, d.between(0, axis))
    more = [d.between(1, 4) for _ in range(d.between(0, 2))]
    inputs = [x, indices(d, [*x.shape[:batch], *more], x.shape[axis])]
    y = d.like(x, [*x.shape[:axis], *more, *x.shape[axis + 1 :]])
    return d.op(name, inputs, y, axis=d.pick(axis, axis - len(x.shape)), batch_dims=batch)


@layer("GATHER_ND", "f32 i8")
def gather_nd(d, name, x):
    depth = d.between(1, len(x.shape))
    outer = [d.between(1, 4) for _ in range(d.between(0, 2))]
    inputs = [x, indices(d, [*outer, depth], min(x.shape[:depth]))]
    return d.op(name, inputs, d.like(x, [*outer, *x.shape[depth:]]))


@layer("EMBEDDING_LOOKUP", "f32 i8", ranks=(2, 3))
def embedding_lookup(d, name, x):
    shape = [d.extent(), *x.shape[1:]]
    to_float = x.type == "i8" and x.zero_point == 0 and d.chance(0.8)
    y = d.result(shape, "f32", d.reach(x)) if to_float else d.like(x, shape)
    return d.op(name, [indices(d, shape[:1], x.shape[0]), x], y)


@layer("DYNAMIC_UPDATE_SLICE", REAL + " i32")
def dynamic_update_slice(d, name, x):
    update = d.feed(d.like(x, [d.pick(n, d.between(1, n)) for n in x.shape]))
    starts = d.feed(d.result([len(x.shape)], d.pick("i32", "i32", "i64")), (-1, 6))
    return d.op(name, [x, update, starts], d.like(x))
