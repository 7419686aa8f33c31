"""Writes small FlatBuffers for the readers' tests, with no schema.

A dict is a table, by field number. A list is a vector of tables or strings, a numpy array one of
numbers, and a numpy scalar a number in a table.
"""

import struct

import numpy as np


def _align(out: bytearray, boundary: int, ahead: int = 0) -> None:
    """Pads so that what follows the next `ahead` bytes is aligned."""
    out += bytes(-(len(out) + ahead) % boundary)


def _link(out: bytearray, at: int, value: object) -> None:
    struct.pack_into("<I", out, at, _append(out, value) - at)


def _append_table(out: bytearray, fields: dict[int, object]) -> int:
    """Every field gets eight bytes."""
    slots = max(fields, default=-1) + 1
    offsets = [4 + 8 * field if field in fields else 0 for field in range(slots)]
    vtable = struct.pack(f"<{slots + 2}H", 4 + 2 * slots, 4 + 8 * slots, *offsets)
    _align(out, 8, len(vtable) + 4)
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
    if isinstance(value, dict):
        return _append_table(out, value)
    _align(out, 16 if isinstance(value, np.ndarray) else 4, 4)
    start = len(out)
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


def flexbuffer(entries: dict[str, bool | int | float]) -> bytes:
    """A FlexBuffer map of numbers, each four bytes wide."""
    keys = sorted(entries)
    out, places = bytearray(), []
    for key in keys:
        places.append(len(out))
        out += key.encode() + b"\0"
    _align(out, 4)
    out += struct.pack("<I", len(keys))
    key_vector = len(out)
    for place in places:
        out += struct.pack("<I", len(out) - place)
    out += struct.pack("<III", len(out) - key_vector, 4, len(keys))
    values = len(out)
    for key in keys:
        out += struct.pack("<f" if isinstance(entries[key], float) else "<i", entries[key])
    type_codes, map_code, four_bytes = {int: 1, float: 3, bool: 26}, 9, 2
    out += bytes(type_codes[type(entries[key])] << 2 | four_bytes for key in keys)
    _align(out, 4)
    return bytes(out + struct.pack("<IBB", len(out) - values, map_code << 2 | four_bytes, 4))
