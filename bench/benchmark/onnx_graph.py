"""The ONNX graph that stands for a TFLite model: its nodes, and each tensor's layout and type.

It takes the forms that ONNX Runtime is fastest on. An image stays channels-first from one
convolution to the next, and int8 becomes quantize/dequantize pairs with uint8 activations.
"""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from .graph import Array
from .to_tflite import TENSOR_TYPES

DTYPES = {code: name for name, code in TENSOR_TYPES.items()}
TO_NCHW, TO_NHWC = (0, 3, 1, 2), (0, 2, 3, 1)
CHANNELS_FIRST = "_nchw"  # ends the name of an input or output that is not laid out as in TFLite
OPSET = 20


class OnnxGraph:
    def __init__(self, model: Any) -> None:
        self.buffers, self.tensors = model.buffers, model.subgraphs[0].tensors
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.names: dict[int, str] = {}
        self.channels_first: set[int] = set()

    def shape(self, index: int) -> list[int]:
        return [int(extent) for extent in self.tensors[index].shape]

    def dtype(self, index: int) -> str:
        return DTYPES[self.tensors[index].type]

    def data(self, index: int) -> Array:
        raw = self.buffers[self.tensors[index].buffer].data
        return np.asarray(raw.view(self.dtype(index)).reshape(self.shape(index)))

    def scales(self, index: int) -> Array:
        return np.asarray(self.tensors[index].quantization.scale.squeeze())

    def read(self, index: int, channels_first: bool = False) -> str:
        """Return the real values of an activation or a constant, in that layout."""
        return self.decoded(self.stored(index, channels_first), index)

    def decoded(self, name: str, index: int) -> str:
        """Return the real values of `name`, which has the type of the tensor `index`."""
        if self.dtype(index) != "int8":
            return name
        return self.node("DequantizeLinear", name, *self.encoding(index))

    def encoded(self, name: str, index: int) -> str:
        if self.dtype(index) != "int8":
            return name
        return self.node("QuantizeLinear", name, *self.encoding(index))

    def stored(self, index: int, channels_first: bool = False) -> str:
        if index not in self.names:
            data = self.data(index)
            if channels_first:
                data = data.reshape((1,) * (4 - data.ndim) + data.shape).transpose(TO_NCHW)
            return self.constant(data.view(np.uint8) ^ 128 if data.dtype == np.int8 else data)
        if channels_first == (index in self.channels_first):
            return self.names[index]
        order = TO_NCHW if channels_first else TO_NHWC
        return self.node("Transpose", self.names[index], perm=order)

    def write(self, index: int, name: str, channels_first: bool) -> None:
        self.names[index] = self.encoded(name, index)
        if channels_first:
            self.channels_first.add(index)

    def encoding(self, index: int) -> tuple[str, str]:
        zero_point = np.uint8(self.tensors[index].quantization.zeroPoint[0] + 128)
        return self.constant(self.scales(index)), self.constant(zero_point)

    def weight(self, index: int, order: tuple[int, ...] | None = None, axis: int = 0) -> str:
        """Return weights or a bias, with its axes in `order` and then its channels on `axis`."""
        if index in self.names:  # widened from float16, which ONNX Runtime does once as it loads
            name = self.names[index]
            return self.node("Transpose", name, perm=order) if order else name
        data = self.data(index)
        name = self.constant(data.transpose(order) if order else data)
        if data.dtype == np.float32:
            return name
        scales = self.scales(index)
        zeros = np.zeros_like(scales, data.dtype)
        return self.node("DequantizeLinear", name, *map(self.constant, (scales, zeros)), axis=axis)

    def constant(self, data: Array | np.generic) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(data), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def integers(self, values: Any) -> str:
        return self.constant(np.array(values, np.int64))

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.node_of_many(kind, 1, *inputs, **attributes)[0]

    def node_of_many(self, kind: str, results: int, *inputs: str, **attributes: Any) -> list[str]:
        names = [f"v{len(self.nodes)}_{result}" for result in range(results)]
        self.nodes.append(helper.make_node(kind, inputs, names, **attributes))
        return names

    def port(self, index: int, stem: str) -> onnx.ValueInfoProto:
        shape, dtype = self.shape(index), self.dtype(index).replace("int8", "uint8")
        if index in self.channels_first:
            stem, shape = stem + CHANNELS_FIRST, [shape[axis] for axis in TO_NCHW]
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return helper.make_tensor_value_info(stem, element, shape)

    def serialize(self, source: onnx.ValueInfoProto, result: int) -> bytes:
        """Return the model, without the nodes that a fusion has left unused."""
        output = self.port(result, "y")
        kept = [helper.make_node("Identity", [self.names[result]], [output.name])]
        used = {self.names[result]}
        for node in reversed(self.nodes):
            if used.intersection(node.output):
                kept.append(node)
                used.update(node.input)
        constants = [constant for constant in self.constants if constant.name in used]
        graph = helper.make_graph(kept[::-1], "main", [source], [output], constants)
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
        return bytes(model.SerializeToString())
