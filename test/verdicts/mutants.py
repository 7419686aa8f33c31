"""One valid use of each operator, and every way to change one thing about it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

ELEMS = ["i1", "i4", "i8", "i16", "i32", "i48", "i64", "ui8"]
ELEMS += ["f8E4M3FN", "f8E5M2", "f16", "bf16", "f32", "f64"]
SHAPE = "shape"
UNUSUAL_EXTENTS: list[int | str] = [0, "?"]

Dims = tuple[int | str, ...] | None
AttrValue = int | str | tuple[int, ...]


@dataclass(frozen=True)
class Tensor:
    """An argument, or a constant if it has values. With the elem SHAPE, a !tosa.shape."""

    elem: str
    dims: Dims
    values: tuple[int, ...] | None = None

    def __str__(self) -> str:
        if self.elem == SHAPE:
            return f"!tosa.shape<{len(self.values or ())}>"
        extents = "*x" if self.dims is None else "".join(f"{d}x" for d in self.dims)
        return f"tensor<{extents}{self.elem}>"

    def definition(self) -> str:
        assert self.values is not None
        if self.elem == SHAPE:
            values = f"dense<{list(self.values) or ''}> : tensor<{len(self.values)}xindex>"
            return f"tosa.const_shape {{values = {values}}} : () -> {self}"
        value = literal(self.values[0], self.elem)
        return f'"tosa.const"() <{{values = dense<{value}> : {self}}}> : () -> {self}'


def literal(value: int, elem: str) -> str:
    if elem == "i1":
        return "true" if value else "false"
    if "f" in elem:
        return f"{value}.0"
    return str(abs(value) if elem == "ui8" else value % 8 if elem == "i4" else value)


@dataclass(frozen=True)
class Use:
    """An operator with its operands, then its results, in `tensors`."""

    name: str
    tensors: tuple[Tensor, ...]
    attrs: dict[str, AttrValue] = field(default_factory=dict)
    result_count: int = 1

    def attr_text(self, name: str) -> str:
        value = self.attrs[name]
        if isinstance(value, tuple):
            elem = "i32" if name == "perms" else "i64"
            return f"array<{elem}{': ' if value else ''}{', '.join(map(str, value))}>"
        if isinstance(value, int) and name.endswith("_val"):
            elem = self.tensors[0].elem
            return literal(value, elem) + ("" if elem == "i1" else f" : {elem}")
        return f"{value} : i32" if isinstance(value, int) else value

    @property
    def operands(self) -> tuple[Tensor, ...]:
        return self.tensors[: -self.result_count]

    @property
    def results(self) -> tuple[Tensor, ...]:
        return self.tensors[-self.result_count :]

    def statements(self, prefix: str) -> str:
        """Operand i is %{prefix}v{i}, and result i is %{prefix}r{i}."""
        operands = {f"%{prefix}v{i}": tensor for i, tensor in enumerate(self.operands)}
        constants = [f"{n} = {t.definition()}" for n, t in operands.items() if t.values is not None]
        names = joined(f"%{prefix}r{i}" for i in range(self.result_count))
        attrs = joined(f"{name} = {self.attr_text(name)}" for name in self.attrs)
        return (
            f"{' '.join(constants)} {names} = tosa.{self.name} {joined(operands)} {{{attrs}}} : "
            f"({joined(self.operands)}) -> ({joined(self.results)})"
        )


def joined(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def function(*members: Use) -> str:
    """One line that takes the arguments of each use, and gives the results of each."""
    arguments = joined(
        f"%u{u}v{i}: {tensor}"
        for u, use in enumerate(members)
        for i, tensor in enumerate(use.operands)
        if tensor.values is None
    )
    names = joined(f"%u{u}r{i}" for u, use in enumerate(members) for i in range(use.result_count))
    types = joined(tensor for use in members for tensor in use.results)
    body = " ".join(use.statements(f"u{u}") for u, use in enumerate(members))
    return f"func.func @main({arguments}) -> ({types}) {{ {body} return {names} : {types} }}"


def parse_tensor(word: str) -> Tensor:
    """Reads '2x3xf32', the constant '1xi8=0' or the shape '=1,2'."""
    type_text, is_constant, values = word.partition("=")
    *dims, elem = type_text.split("x")
    return Tensor(
        elem or SHAPE,
        tuple(map(int, dims)),
        tuple(map(int, values.split(","))) if is_constant else None,
    )


def uses(names: str, signature: str, **attrs: AttrValue) -> list[Use]:
    operands, results = (part.split() for part in signature.split("->"))
    tensors = tuple(map(parse_tensor, operands + results))
    return [Use(name, tensors, attrs, len(results)) for name in names.split()]


def window_seeds() -> Iterator[Use]:
    for elem, out in [("f32", "f32"), ("i8", "i32")]:
        zps = f"1x{elem}=0 1x{elem}=0"
        image = f"2x6x7x3x{elem}"
        conv: dict[str, AttrValue] = {"stride": (2, 1), "acc_type": out}
        dilated = {**conv, "pad": (1, 0, 0, 1), "dilation": (1, 2)}
        pool: dict[str, AttrValue] = {"kernel": (3, 2), "stride": (2, 1), "pad": (1, 0, 0, 1)}
        filters = f"{image} 4x3x2x3x{elem} 4x{out} {zps}"
        yield from uses("conv2d", f"{filters} -> 2x3x6x4x{out}", **dilated)
        yield from uses(
            "transpose_conv2d", f"{filters} -> 2x13x9x4x{out}", out_pad=(1, -1, 0, 1), **conv
        )
        yield from uses(
            "depthwise_conv2d", f"{image} 3x2x3x2x{elem} 6x{out} {zps} -> 2x3x6x6x{out}", **dilated
        )
        yield from uses(
            "conv3d",
            f"1x3x4x5x2x{elem} 3x2x2x1x2x{elem} 3x{out} {zps} -> 1x2x2x6x3x{out}",
            pad=(0, 0, 0, 0, 1, 0),
            stride=(1, 2, 1),
            dilation=(1, 1, 1),
            acc_type=out,
        )
        yield from uses("avg_pool2d", f"{image} {zps} -> 2x3x7x3x{elem}", acc_type=out, **pool)
        yield from uses("max_pool2d", f"{image} -> 2x3x7x3x{elem}", **pool)
        yield from uses("matmul", f"2x3x4x{elem} 2x4x5x{elem} {zps} -> 2x3x5x{out}")
        for mode, result in [("BILINEAR", out), ("NEAREST_NEIGHBOR", elem)]:
            sampling = "=4,2,1,1 =-1,0 =1,0"
            yield from uses("resize", f"{image} {sampling} -> 2x12x7x3x{result}", mode=mode)


def elementwise_seeds() -> Iterator[Use]:
    floats = "abs ceil cos erf exp floor log reciprocal rsqrt sigmoid sin tanh identity"
    yield from uses(floats, "2x3xf32 -> 2x3xf32")
    yield from uses("bitwise_not clz", "2x3xi32 -> 2x3xi32")
    yield from uses("logical_not", "2x3xi1 -> 2x3xi1")
    yield from uses("add sub maximum minimum pow", "2x1xf32 2x3xf32 -> 2x3xf32")
    integers = "bitwise_and bitwise_or bitwise_xor intdiv logical_left_shift logical_right_shift"
    yield from uses(integers, "2x3xi32 1x3xi32=2 -> 2x3xi32")
    yield from uses("arithmetic_right_shift", "2x3xi8 1x3xi8=2 -> 2x3xi8", round="true")
    yield from uses("logical_and logical_or logical_xor", "2x1xi1 2x3xi1 -> 2x3xi1")
    yield from uses("equal greater greater_equal", "2x1xf32 2x3xf32 -> 2x3xi1")
    yield from uses("select", "2x1xi1 2x3xf32 1x3xf32 -> 2x3xf32")
    yield from uses("table", "2x3xi8 256xi8=1 -> 2x3xi8")
    yield from uses("table", "2x3xi16 513xi16=1 -> 2x3xi32")
    for elem, out in [("f32", "f32"), ("i8", "i32"), ("i32", "i32")]:
        yield from uses("mul", f"2x1x{elem} 2x3x{elem} 1xi8=0 -> 2x3x{out}")
        yield from uses("negate", f"2x3x{elem} 1x{elem}=0 1x{elem}=0 -> 2x3x{elem}")
    yield from uses("clamp", "2x3xi8 -> 2x3xi8", min_val=1, max_val=1)
    for elem in ["i1", "i8", "i32", "f8E5M2", "f16", "bf16"]:
        yield from uses("cast", f"2x3x{elem} -> 2x3x{'i16' if 'i' in elem else 'f32'}")
    for elem, out, multiplier in [("i32", "i8", "i32"), ("i8", "i16", "i32"), ("i16", "i8", "i16")]:
        yield from uses(
            "rescale",
            f"2x3x{elem} 3x{multiplier}=100 3xi8=32 1x{elem}=0 1x{out}=0 -> 2x3x{out}",
            scale32="true" if multiplier == "i32" else "false",
            rounding_mode="SINGLE_ROUND",
            per_channel="true",
            input_unsigned="false",
            output_unsigned="false",
        )


def layout_seeds() -> Iterator[Use]:
    yield from uses("argmax", "2x3x4xf32 -> 2x4xi32", axis=1)
    reductions = "reduce_max reduce_min reduce_product reduce_sum"
    yield from uses(reductions, "2x3xf32 -> 2x1xf32", axis=1)
    yield from uses("reduce_all reduce_any", "2x3xi1 -> 1x3xi1", axis=0)
    yield from uses("concat", "2x3xf32 2x1xf32 -> 2x4xf32", axis=1)
    yield from uses("pad", "2x3xf32 =1,0,0,2 1xf32=1 -> 3x5xf32")
    yield from uses("reshape", "2x6xf32 =3,4 -> 3x4xf32")
    yield from uses("reverse", "2x3xf32 -> 2x3xf32", axis=1)
    yield from uses("slice", "4x5xf32 =1,0 =3,2 -> 3x2xf32")
    yield from uses("tile", "2x3xf32 =1,2 -> 2x6xf32")
    yield from uses("transpose", "2x3x4xf32 -> 4x2x3xf32", perms=(2, 0, 1))
    yield from uses("gather", "2x5x3xf32 2x4xi32=1 -> 2x4x3xf32")
    yield from uses("scatter", "2x5x3xf32 2x1xi32=1 2x1x3xf32 -> 2x5x3xf32")
    yield from uses("fft2d", "1x4x8xf32 1x4x8xf32 -> 1x4x8xf32 1x4x8xf32", inverse="false")
    yield from uses("rfft2d", "1x4x8xf32 -> 1x4x5xf32 1x4x5xf32")


def seeds() -> list[Use]:
    return [*window_seeds(), *elementwise_seeds(), *layout_seeds()]


def other_numbers(value: int) -> list[int]:
    return sorted({value - 1, value + 1, 0, -1, -9, 64} - {value})


def other_lists(values: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    for i, value in enumerate(values):
        for other in [*other_numbers(value), 8193]:
            yield (*values[:i], other, *values[i + 1 :])
    yield values[:-1]
    yield (*values, 1)


def other_tensors(tensor: Tensor) -> Iterator[Tensor]:
    assert tensor.dims is not None
    if tensor.elem == SHAPE:
        yield from (replace(tensor, values=v) for v in other_lists(tensor.values or ()))
        return
    dims = tensor.dims
    yield from (replace(tensor, elem=elem) for elem in ELEMS)
    yield from (replace(tensor, dims=other) for other in [(), dims[1:], (1, *dims)])
    yield Tensor(tensor.elem, None)
    for d, extent in enumerate(dims):
        for other in (1, int(extent) + 1):
            yield replace(tensor, dims=(*dims[:d], other, *dims[d + 1 :]))
        yield from (Tensor(tensor.elem, (*dims[:d], o, *dims[d + 1 :])) for o in UNUSUAL_EXTENTS)
    if tensor.values:
        yield replace(tensor, values=None)
        yield from (replace(tensor, values=(v,)) for v in other_numbers(tensor.values[0]))


def other_attrs(name: str, value: AttrValue) -> list[AttrValue]:
    if isinstance(value, tuple):
        return list(other_lists(value))
    if isinstance(value, int):
        return list(other_numbers(value))
    choices = {
        "acc_type": ["i16", "i32", "i48", "f16", "f32"],
        "mode": ["BILINEAR", "NEAREST_NEIGHBOR"],
        "rounding_mode": ["DOUBLE_ROUND", "INEXACT_ROUND"],
    }
    return list(choices.get(name, ["true", "false"]))


def variants(use: Use) -> Iterator[Use]:
    tensors = use.tensors
    yield use
    for i, tensor in enumerate(tensors):
        for other in other_tensors(tensor):
            yield replace(use, tensors=(*tensors[:i], other, *tensors[i + 1 :]))
    for old in sorted({t.elem for t in tensors} - {SHAPE}):
        for new in ELEMS:
            changed = tuple(replace(t, elem=new) if t.elem == old else t for t in tensors)
            yield replace(use, tensors=changed)
    open_results = tuple(Tensor(t.elem, ("?",) * len(t.dims or ())) for t in use.results)
    for results in (use.results, open_results):
        base = replace(use, tensors=use.operands + results)
        for name, value in use.attrs.items():
            yield from (
                replace(base, attrs={**use.attrs, name: v}) for v in other_attrs(name, value)
            )
        for i in (i for i, t in enumerate(tensors) if t.elem == SHAPE):
            for other in other_tensors(tensors[i]):
                yield replace(base, tensors=(*base.tensors[:i], other, *base.tensors[i + 1 :]))


def mutants() -> dict[str, Use]:
    """By their text as a module."""
    return {function(variant): variant for use in seeds() for variant in variants(use)}
