"""Compares every .tflite file below $TOSA2C_TFLITE_MODELS with the oracles, over several calls."""

import os
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import ModelT
from compare import WAYS, disagreement
from draft import LITERT, MICRO
from oracles import OracleError, expected
from tflite_schema import TYPES

FOLDER = os.environ.get("TOSA2C_TFLITE_MODELS")
PATHS = sorted(Path(FOLDER).rglob("*.tflite")) if FOLDER else []
DTYPES = dict(TYPES.values())
CALLS = 4


def random_calls(tensor):
    random, shape, dtype = np.random.default_rng(0), (CALLS, *tensor.shape), DTYPES[tensor.type]
    if np.issubdtype(dtype, np.floating):
        return random.uniform(-1, 1, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def oracle_for(model):
    """TFLM takes for granted that shapes are fixed, which they are not in the loops of Keras."""
    inner = [tensor.shapeSignature for graph in model.subgraphs[1:] for tensor in graph.tensors]
    return LITERT if any(shape is not None and -1 in shape for shape in inner) else MICRO


@pytest.mark.parametrize("path", PATHS, ids=[str(path.relative_to(FOLDER)) for path in PATHS])
def test_agrees(cli, tosa2c, tmp_path, path):
    stored = path.read_bytes()
    model = ModelT.InitFromPackedBuf(stored, 0)
    custom = {code.customCode.decode() for code in model.operatorCodes if code.customCode}
    if "ethos-u" in custom:
        assert "before Vela" in cli("compile", path, "-o", "out", status=1).stderr
        return
    if calls := custom - {"CIRCULAR_BUFFER", "TFLite_Detection_PostProcess"}:
        cli("compile", path, "--name=model", "-o", "out")
        assert all(name in (tmp_path / "out/model.h").read_text() for name in calls)
        return
    graph = model.subgraphs[0]
    inputs = [random_calls(graph.tensors[index]) for index in graph.inputs]
    try:
        wanted = expected(oracle_for(model), stored, inputs, len(graph.outputs))
    except OracleError:
        wanted = expected(LITERT, stored, inputs, len(graph.outputs))
    for way in ("interpret", "native"):
        fault = disagreement(tosa2c, tmp_path, stored, inputs, wanted, WAYS[way])
        assert fault is None, f"{way}: {fault}"
