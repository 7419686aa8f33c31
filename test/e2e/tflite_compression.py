"""Compresses a constant of tflite_writer.py for TensorFlow Lite Micro's operator TFLM_DECODE."""

import numpy as np

LOOKUP, HUFFMAN, PRUNING = range(3)


def _scale_axis(tensor):
    return tensor.axis if np.size(tensor.scale) > 1 else None


def _channels(tensor, axis):
    """Of each element."""
    if axis is None:
        return np.zeros(tensor.data.size, int)
    return np.indices(tensor.shape)[axis].ravel()


def _by_lookup(tensor, axis=...):
    """A table has up to 128 values. Unless `axis` is given, the header names none."""
    named = {...: 0, None: 15}.get(axis, axis)
    axis = _scale_axis(tensor) if axis is ... else axis
    values, channels = tensor.data.ravel(), _channels(tensor, axis)
    tables = [np.unique(values[channels == c]) for c in range(channels.max() + 1)]
    stride = max(map(len, tables))
    width = max((stride - 1).bit_length(), 1)
    indices = [np.searchsorted(tables[c], value) for value, c in zip(values, channels, strict=True)]
    bits = "".join(f"{index:0{width}b}" for index in indices)
    tables = [np.resize(table, stride) for table in tables]
    return bits, [named << 4 | width, stride], np.concatenate(tables)


def _by_pruning(tensor):
    values = tensor.data.ravel()
    zeros = np.zeros(np.size(tensor.scale), int) + tensor.zero_point
    is_kept = values != zeros[_channels(tensor, _scale_axis(tensor))]
    return "".join(str(int(bit)) for bit in is_kept), [], values[is_kept]


def _by_huffman(tensor):
    """The nth value has the code of n ones and a zero. Each table has an index of two bits."""
    symbols, places = np.unique(tensor.data.ravel(), return_inverse=True)
    is_wide = tensor.type != "i8" or len(symbols) % 2 == 1
    shift = 27 if is_wide else 11
    stored = np.append(symbols.view(f"u{symbols.itemsize}"), 0).tolist()
    entries = []
    for first, second in zip(stored[::2], stored[1::2], strict=False):
        entries += [(16 + 1) << shift | first] * 2 + [(16 + 2) << shift | second, 1 << shift | 1]
    bits = "".join("1" * place + "0" for place in places)
    return bits, [1 << 4 | is_wide], np.array(entries, "u4" if is_wide else "u2")


def decoder_operands(graph, tensor, method, **options):
    """Takes the tensor's data away, and gives the two constants that it is decoded from."""
    bits, parameters, table = [_by_lookup, _by_huffman, _by_pruning][method](tensor, **options)
    bits = bits.ljust((len(bits) // 32 + 2) * 32, "0")  # TFLM reads whole words, and ahead.
    header = bytes([method, 1, 0, 0, 1, *parameters]).ljust(16, b"\0")
    tensor.data = None
    codes = np.packbits([int(bit) for bit in bits])
    return [graph.constant(codes, "u8"), graph.constant(list(header + table.tobytes()), "u8")]
