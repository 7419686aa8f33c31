"""SmolLM2 from docs/examples/language against llama.cpp: speed, and distance from PyTorch."""

import ctypes
import json
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from benchmark.environment import BENCH, exported, python_with
from benchmark.graph import Array
from huggingface_hub import snapshot_download

from .building import Built, build
from .peer import LlamaCpp, write_gguf

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HERE = Path(__file__).parent
EXAMPLE = BENCH.parent / "docs/examples/language"
TOKENS = 512
PROMPTS = (64, TOKENS)
DECODED = 8  # steps after each prompt
PEER_KINDS = {8: "Q8_0", 4: "Q4_0"}


class Tosa2c:
    """Called through the example's reader.c."""

    def __init__(self, built: Built, vocabulary: int) -> None:
        self.library, self.vocabulary = built.library, vocabulary
        self.bytes = built.weights.stat().st_size
        self.library.reader_open.restype = ctypes.c_void_p
        self.library.reader_read.restype = ctypes.POINTER(ctypes.c_float)
        self.library.reader_read.argtypes = [ctypes.c_void_p] * 2 + [ctypes.c_size_t] * 2
        error = ctypes.c_char_p()
        self.reader = self.library.reader_open(bytes(built.weights), ctypes.byref(error))
        if not self.reader:
            raise RuntimeError(error.value)

    def use_threads(self, threads: int) -> None:
        self.library.omp_set_num_threads(threads)

    def read(self, tokens: Array, position: int) -> Array:
        logits = self.library.reader_read(self.reader, tokens.ctypes.data, len(tokens), position)
        return np.ctypeslib.as_array(logits, [self.vocabulary])


Side = Tosa2c | LlamaCpp


def write_reference(folder: Path) -> None:
    python = python_with("pretrained", BENCH / "requirements-pretrained.txt")
    command = [python, HERE / "reference.py", MODEL, HERE / "text.txt", str(TOKENS), folder]
    subprocess.run([str(word) for word in command], check=True)


def load_sides(tool: Path, bits: int, flags: list[str]) -> dict[str, Side]:
    source = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((source / "config.json").read_text())
    export = [sys.executable, str(EXAMPLE / "export.py"), str(source), f"--bits={bits}", "-o"]
    ours = exported(f"smollm2_int{bits}", lambda out: subprocess.run([*export, out], check=True))
    caches = 2 * config["num_hidden_layers"]
    flags = ["--shape=count=1,64", f"--state=in3..in{caches + 2}=out1..out{caches}", *flags]
    more = [f"-I{EXAMPLE}", EXAMPLE / "reader.c", ours / "vocabulary.c"]
    built = build(tool, ours / "llm.onnx", "llm", flags, more)
    print(f"tosa2c int{bits}: {built}", flush=True)
    kind, vocabulary = PEER_KINDS[bits], config["vocab_size"]
    theirs = exported(f"smollm2_{kind}", lambda out: write_gguf(source, out / "llm.gguf", kind))
    return {
        f"tosa2c int{bits}": Tosa2c(built, vocabulary),
        f"llama.cpp {kind}": LlamaCpp(theirs / "llm.gguf", vocabulary, flash=False),
        f"llama.cpp {kind}, flash": LlamaCpp(theirs / "llm.gguf", vocabulary, flash=True),
    }


def log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def perplexity(logs: Array, tokens: Array) -> float:
    return float(np.exp(-logs[np.arange(len(tokens) - 1), tokens[1:]].mean()))


def divergence(expected: Array, got: Array) -> float:
    return float((np.exp(expected) * (expected - got)).sum(axis=-1).mean())


def print_accuracy(sides: dict[str, Side], tokens: Array, logits: Array) -> None:
    expected = log_softmax(logits)
    print("\n| | MB | Perplexity | KL | Same first choice | KL after a prompt |\n|---" + "|--:" * 5)
    print(f"| PyTorch f32 | | {perplexity(expected, tokens):.2f} | | | |")
    for name, side in sides.items():
        side.use_threads(1)
        got = np.stack([log_softmax(side.read(tokens[i : i + 1], i)) for i in range(len(tokens))])
        starts = range(0, len(tokens), 64)
        chunked = np.stack([log_softmax(side.read(tokens[i : i + 64], i)) for i in starts])
        agreement = np.mean(got.argmax(1) == expected.argmax(1))
        print(
            f"| {name} | {side.bytes / 1e6:.1f} | {perplexity(got, tokens):.2f} "
            f"| {divergence(expected, got):.4f} | {agreement:.1%} "
            f"| {divergence(expected[63::64], chunked):.4f} |",
            flush=True,
        )


def take_turn(side: Side, tokens: Array) -> list[float]:
    """Give the tokens a second of each prompt, and of the best step after it."""

    def rate(first: int, chunk: Array) -> float:
        start = time.perf_counter()
        side.read(chunk, first)
        return len(chunk) / (time.perf_counter() - start)

    rates = []
    for length in PROMPTS:
        rates.append(rate(0, tokens[:length]))
        rates.append(max(map(partial(rate, chunk=tokens[:1]), range(length, length + DECODED))))
    return rates


def print_speed(sides: dict[str, Side], tokens: Array, threads: int, rounds: int) -> None:
    turns = defaultdict(list)
    for _ in range(rounds):
        for name, side in sides.items():
            side.use_threads(threads)
            turns[name].append(take_turn(side, tokens))
    titles = "".join(f"| Prompt of {length} | Decoding after it " for length in PROMPTS)
    print(f"\n| Tokens a second, {threads} thread(s) {titles}|\n|---" + "|--:" * 2 * len(PROMPTS))
    for name, rates in turns.items():
        print(f"| {name} |", *(f"{rate:.0f} |" for rate in np.max(rates, axis=0)), flush=True)


def compare(tool: Path, bits: int, flags: list[str], threads: list[int], rounds: int) -> None:
    reference = exported("smollm2_reference", write_reference)
    tokens = np.load(reference / "tokens.npy")
    sides = load_sides(tool, bits, flags)
    for count in threads:
        print_speed(sides, tokens, count, rounds)
    print_accuracy(sides, tokens, np.load(reference / "logits.npy"))
