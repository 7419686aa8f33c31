"""llama.cpp as a side, and the GGUF files that it reads."""

import ctypes
import json
from pathlib import Path

import gguf
import llama_cpp
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from benchmark.graph import Array
from llama_cpp._logger import set_verbose
from safetensors.numpy import load_file

CONTEXT = 2048


def interleave_halves(matrix: Array, heads: int) -> Array:
    """llama.cpp rotates neighbours, where transformers rotates a head's two halves."""
    return matrix.reshape(heads, 2, -1, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)


def write_gguf(source: Path, path: Path, kind: str) -> None:
    """As with llama.cpp's own quantizer, the embedding is Q8_0 in both kinds of file."""
    config = json.loads((source / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in load_file(source / "model.safetensors").items():
        tensor = stored.astype(np.float32)
        if (role := name.split(".")[-2]) in heads:
            tensor = interleave_halves(tensor, heads[role])
        form = "F32" if tensor.ndim == 1 else "Q8_0" if role == "embed_tokens" else kind
        dtype = gguf.GGMLQuantizationType[form]
        known_as = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(known_as, gguf.quantize(tensor, dtype), raw_dtype=dtype)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


class LlamaCpp:
    """Called through its C interface, with its defaults but for the attention and the context."""

    def __init__(self, path: Path, vocabulary: int, flash: bool) -> None:
        llama_cpp.llama_backend_init()
        set_verbose(False)
        defaults = llama_cpp.llama_model_default_params()
        model = llama_cpp.llama_model_load_from_file(bytes(path), defaults)
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx = CONTEXT
        settings.flash_attn_type = int(flash)
        self.context = llama_cpp.llama_init_from_model(model, settings)
        self.vocabulary = vocabulary
        self.bytes = path.stat().st_size

    def use_threads(self, threads: int) -> None:
        llama_cpp.llama_set_n_threads(self.context, threads, threads)

    def read(self, tokens: Array, position: int) -> Array:
        llama_cpp.llama_memory_seq_rm(llama_cpp.llama_get_memory(self.context), 0, position, -1)
        pointer = tokens.ctypes.data_as(ctypes.POINTER(ctypes.c_int32))
        if llama_cpp.llama_decode(
            self.context, llama_cpp.llama_batch_get_one(pointer, len(tokens))
        ):
            raise RuntimeError("llama.cpp failed")
        logits = llama_cpp.llama_get_logits_ith(self.context, -1)
        return np.ctypeslib.as_array(logits, [self.vocabulary])
