"""Writes small FlatBuffers for the readers' tests, with no schema and no regard for alignment.

A dict is a table, by field number. A list is a vector of tables or strings, a numpy array one of
numbers, and a numpy scalar a number in a table.
"""

import struct

import numpy as np


def _link(out: bytearray, at: int, value: object) -> None:
    struct.pack_into("<I", out, at, _append(out, value) - at)


def _append_table(out: bytearray, fields: dict[int, object]) -> int:
    """Every field gets eight bytes."""
    slots = max(fields, default=-1) + 1
    offsets = [4 + 8 * field if field in fields else 0 for field in range(slots)]
    vtable = struct.pack(f"<{slots + 2}H", 4 + 2 * slots, 4 + 8 * slots, *offsets)
    table = len(out) + len(vtable)
    out += vtable + struct.pack("<i", len(vtable)) + bytes(8 * slots)
    for field, value in fields.items():
        at = table + offsets[field]
        if isinstance(value, np.generic):
            out[at : at + value.nbytes] = value.tobytes()
        else:
            _link(out, at, value)
    return table


def _append(out: bytearray, value: object) -> int:
    start = len(out)
    if isinstance(value, dict):
        return _append_table(out, value)
    if isinstance(value, str):
        out += struct.pack("<I", len(value.encode())) + value.encode() + b"\0"
    elif isinstance(value, np.ndarray):
        out += struct.pack("<I", value.size) + value.tobytes()
    else:
        assert isinstance(value, list)
        out += struct.pack("<I", len(value)) + bytes(4 * len(value))
        for index, item in enumerate(value):
            _link(out, start + 4 + 4 * index, item)
    return start


def flatbuffer(identifier: bytes, root: dict[int, object]) -> bytes:
    out = bytearray(4) + identifier
    _link(out, 0, root)
    return bytes(out)
