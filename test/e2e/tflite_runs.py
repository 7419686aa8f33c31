"""Runs a model from tflite_writer.py."""

import numpy as np
import pytest

both_ways = pytest.mark.parametrize("way", ["--interpret", "--target=generic"])


def pattern(shape, seed, low=-1.0, high=1.0):
    """Scattered numbers that no release of NumPy changes."""
    steps = (np.arange(np.prod(shape, dtype=int)) + seed * 31) ** 2 * 37 % 101
    return (low + steps * (high - low) / 100).reshape(shape)


def run_calls(cli, folder, model, inputs, *flags):
    """Each input, and each output that is returned, has a leading axis for the calls."""
    (folder / "model.tflite").write_bytes(bytes(model))
    for index, values in enumerate(inputs):
        np.save(folder / f"in{index}.npy", np.asarray(values, model.main.inputs[index].dtype))
    words = [f"--input=in{index}.npy" for index in range(len(inputs))]
    cli("run", "model.tflite", f"--calls={len(inputs[0])}", *words, *flags)
    return [np.load(folder / f"out{index}.npy") for index in range(len(model.main.outputs))]


def refusal(cli, folder, model):
    (folder / "model.tflite").write_bytes(bytes(model))
    message = cli("compile", "model.tflite", "-o", "out", status=1).stderr
    assert "model.tflite" in message and not (folder / "out").exists()
    return message
