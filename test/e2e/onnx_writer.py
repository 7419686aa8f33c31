"""Writes ONNX files with nothing but NumPy, and runs them.

g = Graph()
x = g.input("x", np.float32, [1, 4])
g.output(g.node("Softmax", x, axis=1))
data = model(g)
"""

import itertools
import struct

import numpy as np

DATA_TYPES = "- float32 uint8 int8 uint16 int16 int32 int64 - bool float16 float64 uint32 uint64"


def varint(number):
    number &= 2**64 - 1
    septets = [number >> shift & 127 for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes(septet | 128 for septet in septets[:-1]) + bytes(septets[-1:])


def field(number, value):
    """A list is a repeated field, and None an absent one."""
    if value is None or isinstance(value, list):
        return b"".join(field(number, item) for item in value or [])
    if isinstance(value, (int, np.integer)):
        return varint(number << 3) + varint(int(value))
    if isinstance(value, float):
        return varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else bytes(value)
    return varint(number << 3 | 2) + varint(len(data)) + data


def message(fields):
    return b"".join(field(number, value) for number, value in fields.items())


def data_type(dtype):
    """A number stands for itself."""
    return dtype if isinstance(dtype, int) else DATA_TYPES.split().index(np.dtype(dtype).name)


def tensor(name, array, changes=None):
    """`changes` replaces fields of the TensorProto."""
    fields = {1: list(array.shape), 2: data_type(array.dtype), 8: name, 9: array.tobytes()}
    return message(fields | (changes or {}))


def external(location, **entries):
    """The changes that move a tensor's data to a file."""
    pairs = {"location": location, **entries}.items()
    return {9: None, 13: [message({1: key, 2: str(text)}) for key, text in pairs], 14: 1}


class Reference(str):
    """The name of an attribute of the enclosing function."""


def attribute(name, value):
    if isinstance(value, Reference):
        return message({1: name, 21: value})
    if isinstance(value, np.ndarray):
        return message({1: name, 5: tensor("", value), 20: 4})
    if isinstance(value, Graph):
        return message({1: name, 6: value, 20: 5})
    if isinstance(value, list):
        number, kind = {float: (7, 6), str: (9, 8)}.get(type(value[0]), (8, 7))
    else:
        number, kind = {float: (2, 1), str: (4, 3)}.get(type(value), (3, 2))
    return message({1: name, number: value, 20: kind})


def value_info(name, dtype=None, shape=None):
    """An extent is a number, a name or None."""
    dims = [message({2 if isinstance(extent, str) else 1: extent}) for extent in shape or []]
    described = dtype and {1: data_type(dtype), 2: None if shape is None else message({1: dims})}
    return message({1: name, 2: described and message({1: message(described)})})


class Graph:
    """Tensors are their names. A subgraph shares the `names` of the graph around it."""

    def __init__(self, outer=None):
        self.names = outer.names if outer else (f"t{i}" for i in itertools.count())
        self.nodes, self.initializers = [], []
        self.inputs, self.outputs = {}, {}

    def input(self, name, dtype=None, shape=None):
        self.inputs[name] = value_info(name, dtype, shape)
        return name

    def output(self, *names, dtype=None, shape=None):
        self.outputs |= {name: value_info(name, dtype, shape) for name in names}

    def constant(self, values, dtype=None, name=None, changes=None):
        name = name or next(self.names)
        self.initializers.append(tensor(name, np.asarray(values, dtype), changes))
        return name

    def operand(self, x):
        """An array or a list of integers becomes an initializer, and None is left out."""
        if isinstance(x, list):
            return self.constant(x, np.int64)
        return "" if x is None else x if isinstance(x, str) else self.constant(x)

    def node(self, operator, *inputs, outputs=1, name=None, domain=None, **attributes):
        """`outputs` is their number, or their names."""
        if isinstance(outputs, int):
            outputs = [next(self.names) for _ in range(outputs)]
        fields = {1: [self.operand(x) for x in inputs], 2: outputs, 3: name, 4: operator}
        fields[5] = [attribute(*item) for item in attributes.items()]
        self.nodes.append(message(fields | {7: domain}))
        return outputs[0] if len(outputs) == 1 else outputs

    def __bytes__(self):
        ports = {11: list(self.inputs.values()), 12: list(self.outputs.values())}
        return message({1: self.nodes, 2: "graph", 5: self.initializers} | ports)


def opsets(version):
    return [
        message({1: "", 2: version}),
        *(message({1: d, 2: 1}) for d in ("local", "com.microsoft")),
    ]


def function(name, body, opset=21, **defaults):
    """Of the domain `local`. Its body has no initializers."""
    fields = {1: name, 4: list(body.inputs), 5: list(body.outputs), 7: body.nodes, 9: opsets(opset)}
    return message(fields | {10: "local", 11: [attribute(*item) for item in defaults.items()]})


def model(graph, opset=21, functions=()):
    return message({1: 10, 7: graph, 8: opsets(opset), 25: list(functions)})


def single_node(operator, inputs, *constants, opset=21, **attributes):
    """A model whose node takes inputs like these arrays, and then the constants."""
    g = Graph()
    names = [g.input(f"x{i}", x.dtype, x.shape) for i, x in enumerate(inputs)]
    results = g.node(operator, *names, *constants, **attributes)
    g.output(*([results] if isinstance(results, str) else results))
    return model(g, opset)


def run(cli, folder, data, inputs, *flags):
    """Gives all the outputs."""
    (folder / "model.onnx").write_bytes(data)
    for old in folder.glob("out*.npy"):
        old.unlink()
    for index, values in enumerate(inputs):
        np.save(folder / f"in{index}.npy", values)
    cli("run", "model.onnx", *(f"--input=in{index}.npy" for index in range(len(inputs))), *flags)
    return [np.load(folder / f"out{i}.npy") for i in range(len(list(folder.glob("out*.npy"))))]


def refusal(cli, folder, data, *flags):
    (folder / "model.onnx").write_bytes(data)
    said = cli("compile", "model.onnx", "-o", "out", *flags, status=1, timeout=60).stderr
    assert "model.onnx" in said and "internal error" not in said and not (folder / "out").exists()
    return said
