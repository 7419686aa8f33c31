"""What ONNX Runtime's own tools make of a model. Each is called with (source, target, samples)."""

from functools import partial

import onnx
import onnxruntime
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType
from onnxruntime.quantization.matmul_bnb4_quantizer import MatMulBnb4Quantizer

LEVELS = onnxruntime.GraphOptimizationLevel


def session(path, level=LEVELS.ORT_DISABLE_ALL, saved=""):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level, options.optimized_model_filepath = level, str(saved)
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    # Without VNNI, its sums of int8 otherwise saturate in 16 bits.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(path, options)


class Samples(quantization.CalibrationDataReader):
    def __init__(self, source, samples):
        name = session(source).get_inputs()[0].name
        self.feeds = ({name: sample} for sample in samples)

    def get_next(self):
        return next(self.feeds, None)


def unchanged(source, target, _samples):
    onnx.save(onnx.load(source), target)


def optimised(source, target, _samples):
    session(source, LEVELS.ORT_ENABLE_EXTENDED, target)


def static(source, target, samples, activations, weights=QuantType.QInt8, **options):
    reader = Samples(source, samples)
    quantization.quantize_static(
        source, target, reader, activation_type=activations, weight_type=weights, **options
    )


def dynamic(source, target, _samples, **options):
    quantization.quantize_dynamic(source, target, **options)


def four_bits(source, target, _samples, **options):
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantizer = MatMulNBitsQuantizer(onnx.load(source), block_size=16, **options)
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))


def bitsandbytes(source, target, _samples, levels):
    quantizer = MatMulBnb4Quantizer(onnx.load(source), levels, block_size=16)
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))


def then_optimised(first):
    def both(source, target, samples):
        first(source, target.with_suffix(".first.onnx"), samples)
        optimised(target.with_suffix(".first.onnx"), target, samples)

    return both


SIGNED, UNSIGNED = QuantType.QInt8, QuantType.QUInt8
operators = partial(static, quant_format=QuantFormat.QOperator)
EXACT = {"float": unchanged, "optimised": optimised}
STATIC = {
    "qdq_int8": partial(static, activations=SIGNED, per_channel=True),
    "qdq_uint8": partial(static, activations=UNSIGNED, weights=UNSIGNED),
    "qdq_uint8_channels": partial(static, activations=UNSIGNED, weights=UNSIGNED, per_channel=True),
    "qdq_symmetric": partial(
        static, activations=SIGNED, extra_options={"ActivationSymmetric": True}
    ),
    "qdq_float_bias": partial(
        static,
        activations=UNSIGNED,
        per_channel=True,
        extra_options={"QuantizeBias": False, "AddQDQPairToWeight": True, "DedicatedQDQPair": True},
    ),
    "qdq_uint16": partial(static, activations=QuantType.QUInt16, per_channel=True),
    "qdq_int4": partial(static, activations=SIGNED, weights=QuantType.QInt4, per_channel=True),
    "operators_int8": partial(operators, activations=SIGNED),
    "operators_uint8": partial(operators, activations=UNSIGNED, per_channel=True),
}
OF_WEIGHTS = {
    "dynamic_int8": partial(dynamic, per_channel=True),
    "dynamic_uint8": partial(dynamic, weight_type=UNSIGNED, per_channel=True),
    "dynamic_optimised": then_optimised(dynamic),
    "nbits": four_bits,
    "nbits_qdq": partial(four_bits, is_symmetric=True, quant_format=QuantFormat.QDQ),
    "fp4": partial(bitsandbytes, levels=0),
    "nf4": partial(bitsandbytes, levels=1),
}
