"""Train the digit classifier, quantize it to int8 and export it as TOSA.

    pip install tensorflow-cpu scikit-learn
    python train.py

This rewrites model.mlir and the files in inputs/, beside this script. It needs tosa2c on the PATH.

Data: Optical Recognition of Handwritten Digits, by E. Alpaydin and C. Kaynak (UCI Machine
Learning Repository, CC BY 4.0), as scikit-learn ships it: 1,797 images of 8x8 pixels from 0 to 16.
"""

import subprocess
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from sklearn.datasets import load_digits

HERE = Path(__file__).parent
HELD_OUT = 297
SAMPLE_DIGITS = (2, 4, 7)
Array: TypeAlias = NDArray[Any]


def train(images: Array, labels: Array) -> keras.Model:
    pixels = keras.Input((8, 8, 1), batch_size=None, name="pixels")
    x = keras.layers.Conv2D(16, 3, padding="same", activation="relu")(pixels)
    x = keras.layers.DepthwiseConv2D(3, padding="same", activation="relu")(x)
    x = keras.layers.Conv2D(16, 1, activation="relu")(x)
    x = keras.layers.MaxPool2D()(x)
    x = keras.layers.Dropout(0.3)(keras.layers.Flatten()(x))
    model = keras.Model(pixels, keras.layers.Dense(10)(x))
    model.compile(keras.optimizers.Adam(3e-3), keras.losses.SparseCategoricalCrossentropy(True))
    model.fit(images, labels, epochs=40, verbose=0)
    return model


def quantize(model: keras.Model, images: Array) -> bytes:
    """Return the model as an int8 TFLite flatbuffer that takes one image."""
    one_image = keras.Input((8, 8, 1), batch_size=1, name="pixels")
    single = keras.Model(one_image, keras.layers.Softmax()(model(one_image)))
    converter = tf.lite.TFLiteConverter.from_keras_model(single)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([image[None]] for image in images)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter.convert()


def write_samples(tflite: bytes, images: Array, labels: Array) -> None:
    """Print the int8 model's accuracy, and save a few images as the model takes them."""
    interpreter = tf.lite.Interpreter(model_content=tflite)
    interpreter.allocate_tensors()
    pixels, scores = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
    scale, zero_point = pixels["quantization"]
    quantized = np.round(images[:, None] / scale + zero_point).astype(np.int8)
    right = 0
    for image, label in zip(quantized, labels, strict=True):
        interpreter.set_tensor(pixels["index"], image)
        interpreter.invoke()
        right += interpreter.get_tensor(scores["index"]).argmax() == label
    print(f"{right} of {len(labels)} held-out images are classified right")
    for digit in SAMPLE_DIGITS:
        image = quantized[labels == digit][0]
        np.save(HERE / "inputs" / f"{digit}.npy", image)
        rows = (" ".join(f"{value:4}" for value in row) for row in image.reshape(8, 8))
        (HERE / "inputs" / f"{digit}.txt").write_text("\n".join(rows) + "\n")


def write_tosa(tflite: bytes) -> None:
    """tosa2c also compiles the .tflite file itself; the text is for reading."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "digits.tflite"
        source.write_bytes(tflite)
        command = ["tosa2c", "opt", str(source), "--tfl-to-tosa", "-o", str(HERE / "model.mlir")]
        subprocess.run(command, check=True)


def main() -> None:
    keras.utils.set_random_seed(0)
    digits = load_digits()
    images, labels = (digits.images[..., None] / 16).astype(np.float32), digits.target
    model = train(images[:-HELD_OUT], labels[:-HELD_OUT])
    tflite = quantize(model, images[:-HELD_OUT])
    write_samples(tflite, images[-HELD_OUT:], labels[-HELD_OUT:])
    write_tosa(tflite)


if __name__ == "__main__":
    main()
