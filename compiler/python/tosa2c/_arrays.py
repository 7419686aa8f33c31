"""The slow side of a call: unusual element types, and why an array does not fit a port."""

from typing import Any

import numpy as np

from ._results import Port

# The element types that are narrower than their dtype.
BITS = {"i4": 4, "i48": 48}
# The names that the package ml_dtypes gives to the floats that NumPy lacks.
ML_DTYPES = {"bf16": "bfloat16", "f8E4M3FN": "float8_e4m3fn", "f8E5M2": "float8_e5m2"}
# The `isbuiltin` of a dtype that another package has added to NumPy.
ADDED_DTYPE = 2


def needs_preparing(port: Port) -> bool:
    return port.type in BITS or port.type in ML_DTYPES


def prepared(port: Port, array: Any) -> Any:
    """Views an ml_dtypes array as its bits, and checks the range of a narrow integer type."""
    if not isinstance(array, np.ndarray | np.generic):
        return array
    if array.dtype.name == ML_DTYPES.get(port.type):
        return array.view(port.dtype)
    if port.type in BITS and array.dtype == port.dtype and array.size:
        limit = 1 << BITS[port.type] - 1
        if int(array.min()) < -limit or int(array.max()) >= limit:
            raise ValueError(
                f"the input '{port.name}' is {port.type}, and takes {-limit} to {limit - 1}"
            )
    return array


def layout_of(array: object) -> tuple[object, object] | None:
    """Its shape and dtype as a port would give them, so with the bits of an ml_dtypes array."""
    if not isinstance(array, (np.ndarray, np.generic)):
        return None
    dtype = array.dtype
    return array.shape, np.dtype(f"u{dtype.itemsize}") if dtype.isbuiltin == ADDED_DTYPE else dtype


def misfit(port: Port, array: object, is_output: bool) -> Exception:
    subject = f"the {'output' if is_output else 'input'} '{port.name}'"
    if not isinstance(array, np.ndarray | np.generic):
        return TypeError(f"{subject} must be a NumPy array, not {type(array).__name__}")
    if array.dtype != port.dtype:
        hint = ""
        if port.type in ML_DTYPES:
            hint = f"; it holds the bits of {port.type}"
        elif port.scale and array.dtype.kind == "f":
            hint = f"; it is quantized with scale {port.scale:g} and zero point {port.zero_point}"
        return TypeError(f"{subject} must have dtype {port.dtype}, not {array.dtype}{hint}")
    if array.shape != port.shape:
        return ValueError(f"{subject} must have shape {port.shape}, not {array.shape}")
    if not array.flags.c_contiguous:
        return ValueError(f"{subject} must be contiguous in C order, as its copy() is")
    if not array.flags.aligned:
        return ValueError(f"{subject} must be aligned to its elements, as its copy() is")
    if not array.flags.writeable:
        return ValueError(f"{subject} must be writable")
    return ValueError(f"{subject} must not overlap an input or another output")
