#!/usr/bin/env python3
"""Write a Llama model, such as SmolLM2, as a quantized ONNX graph and a table of its tokens.

    export.py HuggingFaceTB/SmolLM2-135M-Instruct -o out [--bits 4] [--context 2048]

The graph takes any number of tokens, the position of the first, and the index of the one whose
logits are wanted. Each layer's keys and values are further inputs and outputs, for `--state`.
"""

import argparse
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
import onnx
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError
from safetensors.numpy import load_file
from vocabulary import vocabulary_source

Array: TypeAlias = NDArray[Any]
Operand: TypeAlias = str | Array | np.generic | list[int]

BLOCK = 32  # so many int4 weights share a scale
PAGE = 64  # positions of the cache
FINE_STEPS = np.float32(254)  # of an activation's second byte, in one step of its first


class Graph:
    """`g.Add(x, y)` appends a node and gives the name of its result. Numbers become constants."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.count = 0

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{stem}_{self.count}"

    def name_of(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        self.constants.append(numpy_helper.from_array(np.asarray(operand), self.fresh("constant")))
        return self.constants[-1].name

    def __getattr__(self, operator: str) -> Any:
        def append(*operands: Operand, result: str = "", **attributes: Any) -> str:
            inputs = [self.name_of(operand) for operand in operands]
            result = result or self.fresh(operator)
            self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
            return result

        return append

    def floats(self, x: Operand) -> str:
        return str(self.Cast(x, to=TensorProto.FLOAT))

    def branch(self, build: Any) -> onnx.GraphProto:
        outer, self.nodes = self.nodes, []
        result = helper.make_tensor_value_info(build(), TensorProto.FLOAT, None)
        inner, self.nodes = self.nodes, outer
        return helper.make_graph(inner, self.fresh("branch"), [], [result])


def int8_rows(matrix: Array) -> tuple[Array, Array]:
    scales = np.maximum(np.abs(matrix).max(axis=1) / 127, np.float32(1e-30))
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def int4_blocks(matrix: Array) -> tuple[Array, Array]:
    """Each block takes the scale with the least error, of a few that put its extreme near -8."""
    blocks = matrix.reshape(-1, BLOCK)
    extremes = np.take_along_axis(blocks, np.abs(blocks).argmax(axis=1)[:, None], axis=1)

    def steps(scales: Array) -> Array:
        return np.clip(np.rint(blocks / np.where(scales == 0, 1, scales)), -8, 7)

    tried = np.stack([(extremes / -end).astype(np.float16) for end in (7, 7.5, 8, 8.5)])
    errors = [np.square(steps(s) * s - blocks).sum(axis=1) for s in tried.astype(np.float32)]
    scales = tried[np.argmin(errors, axis=0), np.arange(len(blocks))]
    nibbles = steps(scales.astype(np.float32)).astype(np.int8).astype(ml_dtypes.int4)
    return nibbles.reshape(len(matrix), -1, BLOCK), scales.reshape(len(matrix), -1, 1)


@dataclass
class Llama:
    config: dict[str, Any]
    tensors: dict[str, Array]
    bits: int
    context: int

    def __post_init__(self) -> None:
        self.g = Graph()
        self.heads = self.config["num_attention_heads"]
        self.kv_heads = self.config["num_key_value_heads"]
        self.depth = self.config.get("head_dim") or self.config["hidden_size"] // self.heads
        self.pages = math.ceil(self.context / PAGE)

    def cache_size(self) -> int:
        return int(self.kv_heads * self.pages * PAGE * self.depth)

    def weight(self, *names: str) -> Array:
        return np.concatenate([self.tensors[f"{name}.weight"] for name in names]).astype(np.float32)

    def int8_product(self, x: str, weights: Operand, scales: Array) -> str:
        """A few activations are a thousand times the others, so one byte is too coarse for a row.
        It becomes two rows of bytes, the second for what the first has rounded away."""
        g = self.g
        largest = g.Max(g.ReduceMax(g.Abs(x), [1]), np.float32(1e-30))
        step = g.Mul(largest, np.float32(1 / 127))
        steps = g.Mul(x, g.Reciprocal(step))
        coarse = g.Round(steps)
        fine = g.Round(g.Mul(g.Sub(steps, coarse), FINE_STEPS))
        rows = g.Concat(*(g.Cast(part, to=TensorProto.INT8) for part in (coarse, fine)), axis=0)
        sums = g.Reshape(g.MatMulInteger(rows, weights), [2, -1, len(scales)])
        coarse, fine = (g.floats(g.Gather(sums, np.int64(part))) for part in range(2))
        return str(g.Mul(g.Mul(g.Add(coarse, g.Mul(fine, 1 / FINE_STEPS)), scales), step))

    def dense(self, x: str, *names: str) -> str:
        g, matrix = self.g, self.weight(*names)
        if self.bits == 8:
            weights, scales = int8_rows(matrix)
            return self.int8_product(x, weights.T, scales)
        nibbles, scales = int4_blocks(matrix)
        decoded = g.Reshape(g.Mul(g.floats(nibbles), g.floats(scales)), list(matrix.shape))
        return str(g.Gemm(x, decoded, transB=1))

    def norm(self, x: str, name: str) -> str:
        epsilon = self.config["rms_norm_eps"]
        return str(self.g.RMSNormalization(x, self.weight(name), epsilon=epsilon))

    def columns(self, x: str, first: int, count: int, axis: int = -1) -> str:
        return str(self.g.Slice(x, [first], [first + count], [axis]))

    def locate_tokens(self) -> None:
        g, rope = self.g, self.config.get("rope_parameters", self.config)
        count = g.Squeeze(g.Shape("tokens"))
        offsets = g.Cast(g.Range(np.int64(0), count, np.int64(1)), to=TensorProto.INT32)
        self.positions = g.Add(offsets, "position")
        self.last_position = g.Add("last", "position")
        places = np.arange(self.cache_size(), dtype=np.int32)
        places = places.reshape(self.kv_heads, self.pages, self.depth, PAGE)
        starts = g.Gather(places[0, :, 0, :].reshape(-1, 1, 1), self.positions)
        self.key_places = g.Add(starts, places[:, 0, :, 0])
        rates = float(rope["rope_theta"]) ** (-np.arange(0, self.depth, 2) / self.depth)
        angles = np.arange(self.context)[:, None, None] * rates
        self.cos, self.sin = (
            g.Gather(wave(angles).astype(np.float32), self.positions) for wave in (np.cos, np.sin)
        )

    def rotated(self, x: str) -> str:
        g, half = self.g, self.depth // 2
        low, high = self.columns(x, 0, half), self.columns(x, half, half)
        return str(
            g.Concat(
                g.Sub(g.Mul(low, self.cos), g.Mul(high, self.sin)),
                g.Add(g.Mul(high, self.cos), g.Mul(low, self.sin)),
                axis=-1,
            )
        )

    def remember_keys(self, cache: str, rows: str) -> str:
        """A page has its positions side by side, as the product with the queries wants them."""
        g = self.g
        places = g.Reshape(self.key_places, [-1])
        rows = g.Reshape(g.Cast(rows, to=TensorProto.FLOAT16), [-1])
        keys = g.ScatterElements(cache, places, rows, result=f"next_{cache}")
        return str(g.Reshape(keys, [self.kv_heads, self.pages, self.depth, PAGE]))

    def remember_values(self, cache: str, rows: str) -> str:
        g = self.g
        rows = g.Unsqueeze(g.Transpose(g.Cast(rows, to=TensorProto.FLOAT16), perm=[1, 0, 2]), [0])
        start = g.Cast("position", to=TensorProto.INT64)
        return str(g.TensorScatter(cache, rows, start, result=f"next_{cache}"))

    def attend(self, queries: str, keys: str, values: str, pages: int) -> str:
        g, span = self.g, pages * PAGE
        keys = g.floats(self.columns(keys, 0, pages, axis=1))
        values = g.floats(self.columns(values, 0, span, axis=2))
        scores = g.Transpose(g.MatMul(queries, keys), perm=[0, 2, 1, 3])
        scores = g.Reshape(scores, [self.heads, -1, span])
        is_seen = g.LessOrEqual(np.arange(span, dtype=np.int32), g.Unsqueeze(self.positions, [1]))
        shares = g.Softmax(g.Where(is_seen, scores, np.float32(-np.inf)))
        return str(g.MatMul(g.Reshape(shares, [1, self.kv_heads, -1, span]), values))

    def attend_to_filled(self, queries: str, keys: str, values: str, pages: int) -> str:
        """Shapes are static, so a chain of branches picks the shortest span that is long enough."""
        g = self.g
        if pages >= self.pages:
            return self.attend(queries, keys, values, self.pages)
        return str(
            g.If(
                g.Less(self.last_position, np.int32(pages * PAGE)),
                then_branch=g.branch(lambda: self.attend(queries, keys, values, pages)),
                else_branch=g.branch(
                    lambda: self.attend_to_filled(queries, keys, values, 2 * pages)
                ),
            )
        )

    def attention(self, x: str, layer: int) -> str:
        g, name = self.g, f"model.layers.{layer}.self_attn"
        heads, kv_heads, depth = self.heads, self.kv_heads, self.depth
        x = self.dense(x, f"{name}.q_proj", f"{name}.k_proj", f"{name}.v_proj")
        x = g.Reshape(x, [-1, heads + 2 * kv_heads, depth])
        queries = g.Mul(self.rotated(self.columns(x, 0, heads, axis=1)), np.float32(depth**-0.5))
        queries = g.Reshape(g.Transpose(queries, perm=[1, 0, 2]), [kv_heads, 1, -1, depth])
        keys, values = (self.columns(x, heads + i * kv_heads, kv_heads, axis=1) for i in range(2))
        keys = self.remember_keys(f"keys{layer}", self.rotated(keys))
        values = self.remember_values(f"values{layer}", values)
        x = self.attend_to_filled(queries, keys, values, pages=1)
        x = g.Transpose(g.Reshape(x, [heads, -1, depth]), perm=[1, 0, 2])
        return self.dense(g.Reshape(x, [-1, heads * depth]), f"{name}.o_proj")

    def feed_forward(self, x: str, layer: int) -> str:
        g, name, width = self.g, f"model.layers.{layer}.mlp", self.config["intermediate_size"]
        x = self.dense(x, f"{name}.gate_proj", f"{name}.up_proj")
        gate, up = self.columns(x, 0, width), self.columns(x, width, width)
        return self.dense(g.Mul(g.Mul(gate, g.Sigmoid(gate)), up), f"{name}.down_proj")

    def add_nodes(self) -> None:
        g = self.g
        self.locate_tokens()
        rows, scales = int8_rows(self.weight("model.embed_tokens"))
        table = g.name_of(rows)
        x = g.Mul(g.floats(g.Gather(table, "tokens")), g.Gather(scales[:, None], "tokens"))
        for layer in range(self.config["num_hidden_layers"]):
            name = f"model.layers.{layer}"
            x = g.Add(x, self.attention(self.norm(x, f"{name}.input_layernorm"), layer))
            x = g.Add(x, self.feed_forward(self.norm(x, f"{name}.post_attention_layernorm"), layer))
        x = self.norm(g.Gather(x, "last"), "model.norm")
        if not self.config["tie_word_embeddings"]:
            rows, scales = int8_rows(self.weight("lm_head"))
            table = g.name_of(rows)
        g.Identity(self.int8_product(x, g.Transpose(table), scales), result="logits")

    def model(self) -> onnx.ModelProto:
        self.add_nodes()
        port = helper.make_tensor_value_info
        layers = range(self.config["num_hidden_layers"])
        shapes = {
            "keys": [self.cache_size()],
            "values": [1, self.kv_heads, self.pages * PAGE, self.depth],
        }
        caches = [(f"{kind}{layer}", shape) for layer in layers for kind, shape in shapes.items()]
        inputs = [port("tokens", TensorProto.INT32, ["count"])]
        inputs += [port(name, TensorProto.INT32, [1]) for name in ("position", "last")]
        inputs += [port(cache, TensorProto.FLOAT16, shape) for cache, shape in caches]
        outputs = [port("logits", TensorProto.FLOAT, [1, self.config["vocab_size"]])]
        outputs += [port(f"next_{cache}", TensorProto.FLOAT16, shape) for cache, shape in caches]
        graph = helper.make_graph(self.g.nodes, "llama", inputs, outputs, self.g.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 24)])


def check_supported(config: dict[str, Any], bits: int, context: int) -> None:
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    if config.get("model_type") != "llama" or config["hidden_act"] != "silu":
        raise ValueError("the model is not a Llama")
    if config.get("attention_bias") or config.get("mlp_bias"):
        raise ValueError("biases are not supported")
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise ValueError("scaled rotary positions are not supported")
    if bits == 4 and (config["hidden_size"] % BLOCK or config["intermediate_size"] % BLOCK):
        raise ValueError(f"int4 needs widths that are multiples of {BLOCK}")
    if not 2 <= context <= config["max_position_embeddings"]:
        raise ValueError(f"the context must be from 2 to {config['max_position_embeddings']}")


def model_folder(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    return Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))


def export(folder: Path, out: Path, bits: int, context: int) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    check_supported(config, bits, context)
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary = vocabulary_source(tokenizer, config, context)
    model = Llama(config, load_file(folder / "model.safetensors"), bits, context).model()
    out.mkdir(parents=True, exist_ok=True)
    onnx.save(model, out / "llm.onnx")
    (out / "vocabulary.c").write_text(vocabulary)
    caches = 2 * config["num_hidden_layers"]
    print(f"Compile {out / 'llm.onnx'} with --state in3..in{caches + 2}=out1..out{caches}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="a folder, or a name on Hugging Face")
    parser.add_argument("-o", "--output-dir", type=Path, required=True)
    parser.add_argument("--bits", type=int, choices=(8, 4), default=8, help="of a weight")
    parser.add_argument("--context", type=int, default=2048, help="the most tokens of a text")
    options = parser.parse_args()
    try:
        export(model_folder(options.model), options.output_dir, options.bits, options.context)
    except (OSError, ValueError, SafetensorError) as error:
        sys.exit(f"export.py: {error}")
    except KeyError as error:
        sys.exit(f"export.py: the model's files lack {error}")


if __name__ == "__main__":
    main()
