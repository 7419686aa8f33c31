"""Restate a convolutional TFLite model in ONNX, so that ONNX Runtime can join the race.

The result takes the forms that ONNX Runtime is fastest on. A float model has an NCHW input. An
int8 model keeps its NHWC input and becomes quantize/dequantize pairs with uint8 activations.
"""

from typing import Any

import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from onnx import helper, numpy_helper

from .network import LINEAR, RELU6, TENSOR_TYPES, Array, Op, same_padding

DTYPES = {code: name for name, code in TENSOR_TYPES.items()}
TO_NCHW = (0, 3, 1, 2)


class Translator:
    def __init__(self, tflite: bytes) -> None:
        self.model = schema.ModelT.InitFromPackedBuf(tflite, 0)
        self.graph = self.model.subgraphs[0]
        self.quantized = self.graph.tensors[self.graph.inputs[0]].type == schema.TensorType.INT8
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.names: dict[int, str] = {}

    def translate(self) -> onnx.ModelProto:
        (source,), (result,) = self.graph.inputs, self.graph.outputs
        shape = self.shape(source)
        self.names[source] = "x"
        if len(shape) == 4 and self.quantized:
            self.names[source] = self.node("Transpose", "x", perm=TO_NCHW)
        elif len(shape) == 4:
            shape = [shape[axis] for axis in TO_NCHW]
        for operator in self.graph.operators:
            self.write(operator, self.compute(operator))
        element = onnx.TensorProto.UINT8 if self.quantized else onnx.TensorProto.FLOAT
        inputs = [helper.make_tensor_value_info("x", element, shape)]
        outputs = [helper.make_tensor_value_info(self.names[result], element, None)]
        graph = helper.make_graph(self.nodes, "main", inputs, outputs, self.constants)
        return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])

    def compute(self, operator: Any) -> str:
        entry = self.model.operatorCodes[operator.opcodeIndex]
        code = max(entry.builtinCode, entry.deprecatedBuiltinCode)
        inputs, x = operator.inputs, self.read(operator.inputs[0])
        match code:
            case Op.CONV_2D | Op.DEPTHWISE_CONV_2D:
                return self.convolution(operator, x, code == Op.DEPTHWISE_CONV_2D)
            case Op.FULLY_CONNECTED:
                return self.node(
                    "Gemm", x, self.weight(inputs[1]), self.weight(inputs[2]), transB=1
                )
            case Op.ADD:
                return self.node("Add", x, self.read(inputs[1]))
            case Op.AVERAGE_POOL_2D if self.shape(operator.outputs[0])[1:3] == [1, 1]:
                return self.node("GlobalAveragePool", x)
            case Op.RESHAPE if self.shape(inputs[0])[1:3] == [1, 1]:
                return self.node("Flatten", x)
            case Op.SOFTMAX:
                return self.node("Softmax", x)
        raise NotImplementedError(f"TFLite operator {code} is not translated to ONNX")

    def convolution(self, operator: Any, x: str, depthwise: bool) -> str:
        options, (source, weights, bias) = operator.builtinOptions, operator.inputs
        _, *extents, channels = self.shape(source)
        strides, pads = [options.strideH, options.strideW], [0] * 4
        if options.padding == schema.Padding.SAME:
            pads[0::2], pads[1::2] = map(same_padding, extents, self.shape(weights)[1:3], strides)
        operands = self.weight(weights, (3, 0, 1, 2) if depthwise else TO_NCHW), self.weight(bias)
        group = channels if depthwise else 1
        return self.node("Conv", x, *operands, strides=strides, pads=pads, group=group)

    def read(self, index: int) -> str:
        if index not in self.names:
            raise NotImplementedError("a constant activation is not translated to ONNX")
        if not self.quantized:
            return self.names[index]
        return self.node("DequantizeLinear", self.names[index], *self.encoding(index))

    def write(self, operator: Any, name: str) -> None:
        activation = getattr(operator.builtinOptions, "fusedActivationFunction", LINEAR)
        if activation == RELU6:
            name = self.node("Clip", name, *(self.constant(np.float32(x)) for x in (0, 6)))
        elif activation != LINEAR:
            name = self.node("Relu", name)
        if self.quantized:
            name = self.node("QuantizeLinear", name, *self.encoding(operator.outputs[0]))
        self.names[operator.outputs[0]] = name

    def encoding(self, index: int) -> tuple[str, str]:
        parameters = self.graph.tensors[index].quantization
        zero_point = np.uint8(parameters.zeroPoint[0] + 128)
        return self.constant(np.float32(parameters.scale[0])), self.constant(zero_point)

    def weight(self, index: int, order: tuple[int, ...] | None = None) -> str:
        """Return a constant whose output channels come first once its axes are in `order`."""
        tensor = self.graph.tensors[index]
        data = (
            self.model.buffers[tensor.buffer].data.view(DTYPES[tensor.type]).reshape(tensor.shape)
        )
        name = self.constant(data.transpose(order) if order else data)
        if data.dtype == np.float32:
            return name
        scales = tensor.quantization.scale.squeeze()
        zeros = np.zeros_like(scales, data.dtype)
        return self.node("DequantizeLinear", name, *map(self.constant, (scales, zeros)), axis=0)

    def shape(self, index: int) -> list[int]:
        return [int(extent) for extent in self.graph.tensors[index].shape]

    def constant(self, data: Array | np.generic) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(data), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name


def to_onnx(tflite: bytes) -> bytes:
    return bytes(Translator(tflite).translate().SerializeToString())
