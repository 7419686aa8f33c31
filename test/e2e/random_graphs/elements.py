"""Element types: their ranges, their numpy storage and their MLIR literals."""

from __future__ import annotations

from functools import cache

import numpy as np

Shape = tuple[int, ...]

E4M3, E5M2 = "f8E4M3FN", "f8E5M2"
FP8 = (E4M3, E5M2)
FLOATS = ("f16", "bf16", "f32")
INTS = ("i8", "i16", "i32")

# Exponent and fraction bits.
FORMATS = {
    E4M3: (4, 3),
    E5M2: (5, 2),
    "f16": (5, 10),
    "bf16": (8, 7),
    "f32": (8, 23),
    "f64": (11, 52),
}
STORAGE = {
    "i1": "?",
    "i4": "i1",
    "i8": "i1",
    "i16": "i2",
    "i32": "i4",
    "i48": "i8",
    "i64": "i8",
    "f16": "f2",
    "f64": "f8",
}


def is_float(elem: str) -> bool:
    return elem in FORMATS


def bits(elem: str) -> int:
    return 1 + sum(FORMATS[elem]) if is_float(elem) else int(elem[1:])


def epsilon(elem: str) -> float:
    return 2.0 ** -FORMATS[elem][1]


def smallest_normal(elem: str) -> float:
    return 2.0 ** (2 - 2 ** (FORMATS[elem][0] - 1))


def limits(elem: str) -> tuple[int, int]:
    """An integer type's range, or a range in which a float type is far from overflow."""
    if is_float(elem):
        return (-256, 256) if elem == E4M3 else (-(2**15), 2**15)
    return (0, 1) if elem == "i1" else (-(2 ** (bits(elem) - 1)), 2 ** (bits(elem) - 1) - 1)


def storage(elem: str) -> np.dtype:
    return np.dtype(STORAGE.get(elem, "f4"))


@cache
def magnitudes(elem: str) -> np.ndarray:
    """The finite values of a float format narrower than f32, by bit pattern."""
    exponent_bits, fraction_bits = FORMATS[elem]
    count = 0x7F if elem == E4M3 else (2**exponent_bits - 1) << fraction_bits
    exponent, fraction = np.divmod(np.arange(count), 2**fraction_bits)
    significand = fraction / 2**fraction_bits + (exponent > 0)
    return significand * smallest_normal(elem) * 2.0 ** np.maximum(exponent - 1, 0)


def representable(values: np.ndarray | float, elem: str) -> np.ndarray:
    """Nearby values of the type, in its numpy storage."""
    array = np.asarray(values)
    if elem not in (*FP8, "bf16"):
        return array.astype(storage(elem))
    table = magnitudes(elem)
    truncated = np.copysign(table[np.searchsorted(table, np.abs(array), "right") - 1], array)
    not_finite = np.nan if elem == E4M3 else array
    return np.where(np.isfinite(array), truncated, not_finite).astype("f4")


def bit_patterns(data: np.ndarray, elem: str) -> np.ndarray:
    if elem == "bf16":
        return (data.view("u4") >> 16).astype("u2")
    if elem in FP8:
        magnitude = np.where(np.isnan(data), 0x7F, np.searchsorted(magnitudes(elem), np.abs(data)))
        return np.asarray(magnitude | np.signbit(data) << 7).astype("u1")
    return data.view(f"u{data.itemsize}")


def scalar_literal(value: float, elem: str) -> str:
    if is_float(elem):
        return f"0x{int(bit_patterns(representable(value, elem).reshape(1), elem)[0]):X}"
    return str(bool(value)).lower() if elem == "i1" else str(int(value))


def tensor_type(elem: str, shape: Shape) -> str:
    return "tensor<" + "".join(f"{extent}x" for extent in shape) + elem + ">"


def dense_literal(data: np.ndarray, elem: str) -> str:
    flat = np.ascontiguousarray(data).reshape(-1)
    if flat.tobytes() == flat[:1].tobytes() * flat.size:
        text = scalar_literal(flat[0], elem)
    elif is_float(elem) or (elem in INTS and flat.size > 32):
        text = f'"0x{bit_patterns(flat, elem).tobytes().hex().upper()}"'
    else:
        text = str(data.tolist()).lower()
    return f"dense<{text}> : {tensor_type(elem, data.shape)}"
