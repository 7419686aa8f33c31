"""Keras networks, through TensorFlow's TFLite converter."""

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from exporting import export_all
from keras import layers

OPERATOR_SETS = {
    "int8": (tf.int8, tf.lite.OpsSet.TFLITE_BUILTINS_INT8),
    "int16": (tf.int16, tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8),
}


def mobilenetv3(x):
    """Hard swish, squeeze and excite, 5x5 depthwise."""
    return keras.applications.MobileNetV3Small(
        x.shape[1:], weights=None, classes=20, classifier_activation=None
    )(x)


def unet(x):
    skip = layers.LeakyReLU(0.1)(layers.Conv2D(7, 3, padding="same")(x))
    middle = layers.SeparableConv2D(12, 3, 2, "same", depth_multiplier=2, activation="tanh")(skip)
    y = layers.Conv2D(17, 3, padding="same", dilation_rate=2)(layers.MaxPool2D()(middle))
    y = layers.UpSampling2D(interpolation="bilinear")(layers.PReLU(shared_axes=[1, 2])(y))
    y = layers.Conv2DTranspose(9, 3, 2, "same", activation="relu")(y)
    y = layers.Concatenate()([y, skip, layers.UpSampling2D()(middle)])
    return layers.Conv2D(3, 1, activation="sigmoid")(layers.AveragePooling2D(3, 1, "same")(y))


def wavenet(x):
    x = layers.Conv1D(12, 1)(x)
    for rate in (1, 2, 4):
        value, gate = (
            layers.Conv1D(12, 2, padding="causal", dilation_rate=rate, activation=activation)(x)
            for activation in ("tanh", "sigmoid")
        )
        x = x + value * gate
    return layers.Dense(9)(layers.GlobalMaxPool1D()(x))


def lstm(x):
    return layers.Dense(9)(layers.LSTM(20, unroll=True)(x))


def gru(x):
    return layers.Bidirectional(layers.GRU(11, return_sequences=True, unroll=True))(x)


def lstm_loop(x):
    return layers.Dense(9)(layers.LSTM(20)(x))


def transformer(x):
    x = layers.Dense(32)(x)
    for _ in range(2):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 8)(x, x))
        x = layers.LayerNormalization()(x + layers.Dense(32)(layers.Dense(64, "gelu")(x)))
    return layers.Dense(9)(layers.GlobalAveragePooling1D()(x))


NETWORKS = {
    "mobilenetv3": ((64, 64, 3), mobilenetv3),
    "unet": ((20, 28, 3), unet),
    "wavenet": ((40, 5), wavenet),
    "lstm": ((7, 13), lstm),
    "gru": ((7, 13), gru),
    "lstm_loop": ((7, 13), lstm_loop),
    "transformer": ((12, 10), transformer),
}


def build(network, samples):
    """Return the network, its batch norms set from the samples so that no layer's output dies."""
    x = keras.Input(samples.shape[1:])
    model = keras.Model(x, NETWORKS[network][1](x))
    for layer in model._flatten_layers():
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    model(samples, training=True)
    x = keras.Input(samples.shape[1:], batch_size=1)
    return keras.Model(x, model(x))


def export(network, kind, folder):
    keras.utils.set_random_seed(0)
    samples = np.random.default_rng(0).standard_normal((16, *NETWORKS[network][0]), np.float32)
    converter = tf.lite.TFLiteConverter.from_keras_model(build(network, samples))
    if kind in OPERATOR_SETS:
        dtype, operators = OPERATOR_SETS[kind]
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([sample[None]] for sample in samples)
        converter.target_spec.supported_ops = [operators]
        converter.inference_input_type = converter.inference_output_type = dtype
    source = folder / "model.tflite"
    source.write_bytes(converter.convert())

    reference = Interpreter(str(source), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    reference.allocate_tensors()
    slot, x = reference.get_input_details()[0], samples[:1]
    if kind in OPERATOR_SETS:
        scale, zero_point = slot["quantization"]
        limits = np.iinfo(slot["dtype"])
        x = np.clip(np.round(x / scale) + zero_point, limits.min, limits.max).astype(slot["dtype"])
    reference.set_tensor(slot["index"], x)
    reference.invoke()
    np.save(folder / "in0.npy", x)
    np.save(folder / "out0.npy", reference.get_tensor(reference.get_output_details()[0]["index"]))


if __name__ == "__main__":
    export_all(export)
