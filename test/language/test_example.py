"""docs/examples/language, built by the manual's commands from a small seeded model."""

import ctypes
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tiny_llama
from tokenizers import Tokenizer

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
from manual import ROOT, examples, follow

EXAMPLE = ROOT / "docs/examples/language"
CONTEXT = 150

TOLERANCE = 0.01  # of the logits' deviation


class Text(ctypes.Structure):
    _fields_ = (("bytes", ctypes.c_char_p), ("length", ctypes.c_size_t))


class Program:
    def __init__(self, folder, build, bits):
        self.folder, self.tensors = folder, tiny_llama.weights(bits)
        tiny_llama.save(folder / "tiny", self.tensors)
        self.tokenizer = Tokenizer.from_file(str(folder / "tiny/tokenizer.json")).compile()
        smaller = {
            "HuggingFaceTB/SmolLM2-135M-Instruct": f"tiny --bits {bits} --context {CONTEXT}",
            "-n 40": "-n 40 >written",  # a random model writes no UTF-8
            "in62=out1..out60": "in6=out1..out4",
            "cc -O2": "cc -O1 -Wall -Wextra -Wconversion -Werror -fPIC -save-temps=obj",
        }
        commands = []
        for command, _ in examples("docs/language-models.md"):
            for old, new in smaller.items():
                command = command.replace(old, new)
            if not command.startswith(("pip ", "bench/")):
                commands.append((command, ""))
        commands.append(("cc -shared -fopenmp llm/*.o -lm -o llm.so", ""))
        follow(commands, folder, build, Path(sys.executable).parent)
        self.c = ctypes.CDLL(str(folder / "llm.so"))
        self.c.reader_open.restype = ctypes.c_void_p
        self.c.reader_read.restype = ctypes.POINTER(ctypes.c_float * tiny_llama.VOCABULARY)
        self.c.reader_read.argtypes = [ctypes.c_void_p] * 2 + [ctypes.c_size_t] * 2
        self.c.tokenize.restype = ctypes.c_ssize_t
        error = ctypes.c_char_p()
        self.reader = self.c.reader_open(bytes(folder / "llm/llm.weights"), ctypes.byref(error))

    def read(self, tokens, position):
        tokens = np.array(tokens, np.int32)
        logits = self.c.reader_read(self.reader, tokens.ctypes.data, len(tokens), position)
        return np.array(logits.contents) if logits else None

    def tokenize(self, text):
        tokens = (ctypes.c_int32 * len(text))()
        count = self.c.tokenize(Text(text, len(text)), tokens)
        return tokens[:count] if count >= 0 else None

    def generate(self, *words, given=b""):
        command = ["./generate", *words]
        return subprocess.run(command, cwd=self.folder / "llm", input=given, capture_output=True)


@pytest.fixture(scope="module")
def int8(tmp_path_factory, build):
    return Program(tmp_path_factory.mktemp("int8"), build, 8)


@pytest.fixture(scope="module")
def int4(tmp_path_factory, build):
    return Program(tmp_path_factory.mktemp("int4"), build, 4)


@pytest.mark.parametrize("width", ["int8", "int4"])
@pytest.mark.parametrize("lengths", [[1] * CONTEXT, [CONTEXT], [64, 64, 22], [33, 1, 70, 46]])
def test_the_logits_are_right_however_the_text_is_cut(request, width, lengths):
    program = request.getfixturevalue(width)
    tokens = np.random.default_rng(len(lengths)).integers(0, tiny_llama.VOCABULARY, CONTEXT)
    expected = tiny_llama.logits(program.tensors, tokens)
    for end, length in zip(np.cumsum(lengths), lengths, strict=True):
        got = program.read(tokens[end - length : end], end - length)
        assert np.abs(got - expected[end - 1]).max() < TOLERANCE * expected.std()


def test_the_reader_refuses_what_it_cannot_read(int8):
    assert int8.read([1, 2], 0) is not None
    for tokens, position in ([], 0), ([1], 3), ([1] * CONTEXT, 1), ([-1], 0), ([9999], 0):
        assert int8.read(tokens, position) is None


def test_the_tokens_are_hugging_faces(int8):
    random = np.random.default_rng(1)
    for _ in range(5000):
        text = tiny_llama.random_text(random, random.integers(12))
        assert int8.tokenize(text.encode()) == list(int8.tokenizer.encode(text).ids), repr(text)


@pytest.mark.parametrize(
    "text", [b"\x80", b"a \xe4\xb8", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xc3a"]
)
def test_only_utf8_is_text(int8, text):
    assert int8.tokenize(text) is None


def test_it_writes_the_likeliest_tokens(int8):
    prompt = "the rest, " * 9
    tokens = int8.tokenize(prompt.encode())
    for _ in range(8):
        tokens.append(int(tiny_llama.logits(int8.tensors, tokens)[-1].argmax()))
    texts = (Text * tiny_llama.VOCABULARY).in_dll(int8.c, "token_texts")
    expected = b"".join(texts[token].bytes for token in tokens[-8:]) + b"\n"
    assert b"".join(texts[token].bytes for token in tokens[:-8]) == prompt.encode()
    assert int8.generate("-n8", "llm.weights", prompt).stdout == expected
    assert int8.generate("-n8", "llm.weights", given=prompt.encode("utf-8-sig")).stdout == expected


def test_a_seed_decides_a_sample(int8):
    a, b, c = (int8.generate("-n9", "-t2", f"-s{s}", "llm.weights", "a").stdout for s in (5, 5, 6))
    assert a == b != c


def test_it_stops_where_the_context_ends(int8):
    done = int8.generate("llm.weights", "1" * CONTEXT)
    assert (done.returncode, done.stderr) == (0, b"generate: the context of 150 tokens is full\n")


@pytest.mark.parametrize(
    ("words", "given", "message"),
    [
        ([], b"", "usage"),
        (["-n", "1.5", "llm.weights"], b"a", "-n takes a whole number"),
        (["-t", "nan", "llm.weights"], b"a", "-t takes a number"),
        (["missing"], b"a", "missing: No such file"),
        (["llm.onnx"], b"a", "not the weights"),
        (["damaged"], b"a", "not the weights"),
        (["llm.weights"], b"", "empty"),
        (["llm.weights"], "a".encode("utf-16"), "not UTF-8"),
        (["llm.weights"], b"1" * 151, "151 tokens are more than the context of 150"),
        pytest.param(["llm.weights"], b"a" * 50000, "longer than the context", id="long"),
    ],
)
def test_bad_input_is_named(int8, words, given, message):
    weights = bytearray((int8.folder / "llm/llm.weights").read_bytes())
    weights[5000] ^= 1
    (int8.folder / "llm/damaged").write_bytes(weights)
    done = int8.generate(*words, given=given)
    assert (done.returncode, done.stdout) == (1, b"")
    assert message in done.stderr.decode()


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", {"model_type": "gpt2"}, "not a Llama"),
        ("config.json", {"rope_scaling": {"rope_type": "llama3"}}, "scaled rotary"),
        ("config.json", {"max_position_embeddings": 512}, "context must be from 2 to 512"),
        ("config.json", {"num_hidden_layers": 3}, "lack 'model.layers.2.input_layernorm.weight'"),
        ("tokenizer.json", {"normalizer": {"type": "NFC"}}, "not a plain byte-level BPE"),
    ],
)
def test_the_export_refuses_other_models(tmp_path, file, change, message):
    tiny_llama.save(tmp_path / "tiny", tiny_llama.weights(8))
    path = tmp_path / "tiny" / file
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    command = [sys.executable, EXAMPLE / "export.py", path.parent, "-o", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert message in done.stderr
    assert not (tmp_path / "out").exists()
