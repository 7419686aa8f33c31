"""MiniLM, compiled for several lengths over one set of weights, against ONNX Runtime."""

import ctypes
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from benchmark.graph import Array
from benchmark.race import take_turn
from huggingface_hub import hf_hub_download

from .building import Built, build

LENGTHS = (16, 64, 128)
WIDTH = 384
ALIGNMENT = 4096
TURNS_IN_A_ROUND = 5


def aligned(size: int) -> Array:
    memory = np.zeros(size + ALIGNMENT, np.uint8)
    return memory[-memory.ctypes.data % ALIGNMENT :][:size]


def inputs_of(length: int) -> dict[str, Array]:
    ids = np.random.default_rng(length).integers(1000, 30000, (1, length))
    return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}


def compiled_run(built: Built, length: int) -> Callable[[], Array]:
    header = (built.folder / "minilm.h").read_text()
    workspace = aligned(int(re.findall(r"WORKSPACE_BYTES (\d+)", header)[0]))
    output = np.zeros((1, length, WIDTH), np.float32)
    buffers = [workspace, np.memmap(built.weights, mode="r"), *inputs_of(length).values(), output]
    pointers = [ctypes.c_void_p(buffer.ctypes.data) for buffer in buffers]
    function = built.library[f"minilm_{length}_run"]

    def run() -> Array:
        if function(*pointers):
            raise RuntimeError("the compiled model failed")
        return buffers[-1]

    return run


def compare(tool: Path, flags: list[str], threads: list[int], rounds: int) -> None:
    model = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    lengths = ",".join(map(str, LENGTHS))
    shapes = ["--shape=batch_size=1", f"--shape=sequence_length={lengths}"]
    built = build(tool, model, "minilm", [*shapes, *flags], [])
    print(f"MiniLM, from a file of {model.stat().st_size / 1e6:.1f} MB: {built}\n")
    print("| Tokens | Threads | tosa2c, ms | ONNX Runtime, ms | Speed-up | Largest difference |")
    print("|--:" * 6)
    for count in threads:
        built.library.omp_set_num_threads(count)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = count
        # Its threads would otherwise spin through the other side's turn.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(model, options)
        for length in LENGTHS:
            runs = compiled_run(built, length), partial(session.run, None, inputs_of(length))
            difference = np.abs(runs[0]() - runs[1]()[0]).max()
            turns = [[take_turn(r) for r in runs] for _ in range(rounds * TURNS_IN_A_ROUND)]
            ours, theirs = 1000 * np.min(turns, axis=0)
            print(
                f"| {length} | {count} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f} "
                f"| {difference:.0e} |",
                flush=True,
            )
