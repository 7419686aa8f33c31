"""Elementwise operators, reductions, and those that move elements."""

import numpy as np
from drafts import Draft, Known, ints, recipe

DOMAINS = {"Acos": (-1, 1), "Asin": (-1, 1), "Atanh": (-1, 1), "Acosh": (1, 50), "Log": (0, 9)}
FUNCTIONS = """Abs Asinh Atan Ceil Celu Cos Cosh Elu Erf Exp Floor Gelu HardSigmoid HardSwish IsInf
    IsNaN LeakyRelu Mish Neg Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus
    Softsign Sqrt Tan Tanh ThresholdedRelu"""


@recipe(*DOMAINS, *FUNCTIONS.split())
def function(r, operator):
    size = r.choice([1e-3, 1, 5, 40])
    return Draft(operator, [r.reals(r.shape(0), *DOMAINS.get(operator, (-size, size)))])


@recipe("Add", "Sub", "Mul", "Div", "Mod", "Pow", "Min", "Max", "Equal", "Less", "GreaterOrEqual")
def binary(r, operator):
    shape = r.shape(0)
    x = r.data(
        r.broadcasting_to(shape), "f4 f8 i4 i8" if operator == "Pow" else "f4 f8 i1 u1 i2 i4 u4 i8"
    )
    y = r.data(r.broadcasting_to(shape), x.dtype.str)
    if operator in ("Div", "Mod"):
        y = np.asarray(y + (y == 0))
    elif operator == "Pow":
        y = r.integers(y.shape, 0, 5, r.choice([np.int64, np.float32]))
    attributes = {"fmod": int(x.dtype.kind == "f" or r.flag())} if operator == "Mod" else {}
    return Draft(operator, [x, r.choice([y, Known(y)])], attributes)


@recipe("Cast")
def cast(r, operator):
    x = r.data(r.shape(0), "f2 f4 f8 i1 u1 i2 u2 i4 u4 i8 ?")
    signed = [1, 3, 5, 6, 7, 9, 10, 11]
    return Draft(operator, [x], {"to": r.choice(signed + [2, 4, 12] * (x.dtype.kind != "f"))})


@recipe("Clip")
def clip(r, operator):
    if r.flag():
        return Draft(operator, [r.reals(r.shape())], {"min": r.maybe(-0.5), "max": r.maybe(1.0)}, 7)
    x = r.data(r.shape(), "f4 i1 u1 i8")
    bounds = [r.data([], x.dtype.str) for _ in range(2)]
    return Draft(operator, [x, *(r.choice([None, bound, Known(bound)]) for bound in bounds)])


def with_axes(draft, axes, first_opset_with_operand):
    if draft.opset < first_opset_with_operand:
        draft.attributes["axes"] = axes
    elif axes:
        draft.operands.append(ints(*axes))
    return draft


@recipe(
    *(
        f"Reduce{how}"
        for how in ["L1", "L2", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]
    )
)
def reduction(r, operator):
    x = r.data(r.shape(most=3), "f4" if operator in ("ReduceLogSumExp", "ReduceProd") else "f4 i4")
    draft = Draft(operator, [x], {"keepdims": r.maybe(0)}, r.choice([11, 13, 18]))
    return with_axes(draft, r.maybe(r.axes(x.ndim)), 13 if operator == "ReduceSum" else 18)


@recipe("ArgMax", "ArgMin", "Softmax", "LogSoftmax", "Hardmax", "LpNormalization", "Flatten")
def along_an_axis(r, operator):
    x = r.data(r.shape(2), "f4 i4" if "Arg" in operator else "f4")
    attributes = {"axis": r.maybe(r.axis(x.ndim))}
    if "Arg" in operator:
        attributes |= {"keepdims": r.flag(), "select_last_index": r.flag()}
    return Draft(operator, [x], attributes, r.choice([12, 13]))


@recipe("LayerNormalization", "RMSNormalization")
def normalization(r, operator):
    x = r.reals(r.shape())
    axis = r.axis(x.ndim)
    draft = Draft(operator, [x, r.weights(x.shape[axis:])], {"axis": axis, "epsilon": 0.01}, 23)
    if operator == "LayerNormalization":
        draft.operands.append(r.maybe(r.weights(x.shape[axis:])))
        draft.outputs = r.randint(1, 3)
    return draft


@recipe("CumSum")
def running_sum(r, operator):
    x = r.data(r.shape(most=7))
    axis = Known(np.int64(r.axis(x.ndim)))
    return Draft(operator, [x, axis], {"exclusive": r.flag(), "reverse": r.flag()})


@recipe("TopK")
def top_k(r, operator):
    x = r.data(r.shape(most=7))
    axis = r.axis(x.ndim)
    k = ints(r.randint(1, x.shape[axis]))
    return Draft(operator, [x, k], {"axis": axis, "largest": r.flag()}, outputs=2)


MOVED = "f2 f4 i1 u1 i4 i8 ?"


@recipe("Slice")
def strided_slice(r, operator):
    x = r.data(r.shape(most=7), MOVED)
    axes = r.axes(x.ndim)
    steps = r.choices([1, 1, 2, 3, -1, -2], k=len(axes))
    far = [r.choice([2**63 - 2, 9, 6]) for _ in axes]
    starts = [r.randint(-8, 1) if step > 0 else r.randint(-2, 8) for step in steps]
    ends = [end if step > 0 else -end for end, step in zip(far, steps, strict=True)]
    if set(steps) == {1} and min(axes) >= 0:
        return Draft(operator, [x], {"starts": starts, "ends": ends, "axes": axes}, 9)
    return Draft(operator, [x, *(ints(*listed) for listed in (starts, ends, axes, steps))])


@recipe("Pad")
def pad(r, operator):
    x, mode = r.reals(r.shape()), r.choice(["constant", "reflect", "edge", "wrap"])
    least = -1 if mode == "constant" else 0
    pads = [r.randint(least * (n > 2), n - 1 if mode == "reflect" else 6) for n in x.shape * 2]
    if mode != "wrap" and r.flag():
        return Draft(operator, [x], {"mode": mode, "pads": pads, "value": 1.5}, 7)
    return Draft(operator, [x, ints(*pads), r.maybe(r.reals([]))], {"mode": mode})


@recipe("Split")
def split(r, operator):
    shape, sizes = r.shape(), r.shape(1, 3)
    axis, opset = r.axis(len(shape)), r.choice([11, 13, 18])
    shape[axis] = sum(sizes)
    draft = Draft(operator, [r.data(shape, MOVED)], {"axis": axis}, opset, len(sizes))
    if opset == 11:
        draft.attributes["split"] = sizes
    elif opset == 13:
        draft.operands.append(ints(*sizes))
    else:
        draft.attributes["num_outputs"] = len(sizes)
    return draft


@recipe("Squeeze", "Unsqueeze")
def unit_axes(r, operator):
    shape = r.shape(most=3)
    axes = r.axes(len(shape))
    gone = {axis % len(shape) for axis in axes}
    whole = [1 if d in gone else n for d, n in enumerate(shape)]
    shape = whole if operator == "Squeeze" else [n for d, n in enumerate(shape) if d not in gone]
    return with_axes(Draft(operator, [r.data(shape, MOVED)], {}, r.choice([11, 13])), axes, 13)


@recipe("Transpose", "Tile", "Expand", "Trilu")
def moved(r, operator):
    x = r.data(r.shape(2), "f4 i8" if operator == "Trilu" else MOVED)
    if operator == "Transpose":
        return Draft(operator, [x], {"perm": r.maybe(r.sample(range(x.ndim), x.ndim))})
    if operator == "Trilu":
        return Draft(operator, [x, r.maybe(r.integers([], -3, 3))], {"upper": r.flag()})
    wider = [r.randint(1, 3) if n == 1 or operator == "Tile" else 1 for n in x.shape]
    return Draft(operator, [x, ints(*wider)])


@recipe("Gather", "GatherElements", "ScatterElements")
def by_index(r, operator):
    x = r.data(r.shape(), "f4 i8" if "Scatter" in operator else MOVED)
    axis = r.axis(x.ndim)
    shape = r.shape(0, 2) if operator == "Gather" else [r.randint(1, n) for n in x.shape]
    indices = r.integers(shape, -x.shape[axis], x.shape[axis] - 1, r.choice([np.int32, np.int64]))
    draft = Draft(operator, [x, r.choice([indices, Known(indices)])], {"axis": axis})
    if operator == "ScatterElements":
        draft.operands.append(r.data(shape, x.dtype.str))
        draft.attributes["reduction"] = r.choice(["add", "mul", "max", "min"])
    return draft


@recipe("GatherND", "ScatterND")
def by_coordinates(r, operator):
    x = r.reals(r.shape(2))
    batch = r.randint(0, x.ndim - 1) if operator == "GatherND" else 0
    extents = x.shape[batch : r.randint(batch + 1, x.ndim)]
    shape = [*x.shape[:batch], *r.shape(0, 2)]
    indices = np.stack([r.integers(shape, -n, n - 1) for n in extents], -1)
    if operator == "GatherND":
        return Draft(operator, [x, indices], {"batch_dims": batch})
    updates = r.reals([*shape, *x.shape[len(extents) :]])
    return Draft(operator, [x, indices, updates], {"reduction": r.choice(["add", "mul", "max"])})


@recipe("OneHot")
def one_hot(r, operator):
    indices = r.integers(r.shape(1, 3), -7, 7)
    operands = [indices, Known(np.int64(r.randint(1, 6))), r.reals([2])]
    return Draft(operator, operands, {"axis": r.axis(indices.ndim + 1)})
