"""A seeded model with SmolLM2's architecture and kind of tokenizer, and its logits in NumPy."""

import json
from collections import Counter
from itertools import pairwise

import numpy as np
from safetensors.numpy import save_file

WIDTH, HIDDEN, HEADS, KV_HEADS, LAYERS, VOCABULARY = 96, 128, 6, 2, 2, 600
DEPTH = WIDTH // HEADS
THETA, EPSILON = 1000, 1e-5
ADDED = ["<|end|>", "<|start|>", "<|start|>>"]
CONFIG = {
    "model_type": "llama",
    "hidden_act": "silu",
    "hidden_size": WIDTH,
    "intermediate_size": HIDDEN,
    "num_attention_heads": HEADS,
    "num_key_value_heads": KV_HEADS,
    "num_hidden_layers": LAYERS,
    "vocab_size": VOCABULARY,
    "max_position_embeddings": 2048,
    "rope_theta": THETA,
    "rms_norm_eps": EPSILON,
    "tie_word_embeddings": True,
    "eos_token_id": 0,
}
# Random texts are made of these, and the merges are learned from such a text.
PIECES = [
    *"aehlrstvAB'.,!-0179 \n\t\r\x04\x1c\x85\xa0\u2003\u2028\u0301éß中²٣🙂",
    *["  ", " the", "'s", "'ll", "'re", "'d", "<|", *ADDED],
]


def random_text(random, pieces):
    return "".join(random.choice(PIECES, pieces))


def tokenizer():
    """Its merges also span words, so that a wrong split shows. It lacks the byte 4."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = iter(range(256, 512))
    letters = [chr(byte if byte in printable else next(others)) for byte in range(256)]
    text = [letters[b] for b in random_text(np.random.default_rng(0), 3000).encode() if b != 4]
    tokens, merges = [*ADDED, *letters[:4], *letters[5:]], []
    while len(tokens) < VOCABULARY - 5:
        pairs = Counter(pairwise(text)).most_common()
        left, right = next(pair for pair, _ in pairs if "".join(pair) not in tokens)
        merges.append(f"{left} {right}")
        tokens.append(left + right)
        text = f" {'  '.join(text)} ".replace(f" {left}  {right} ", f" {left}{right} ").split()
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    bytes_ = {
        "type": "ByteLevel",
        "add_prefix_space": False,
        "trim_offsets": True,
        "use_regex": True,
    }
    digits = {"type": "Digits", "individual_digits": True}
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": i, "content": t, "special": True} | flags for i, t in enumerate(ADDED)
        ],
        "normalizer": None,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [digits, bytes_]},
        "post_processor": None,
        "decoder": bytes_,
        "model": {"type": "BPE", "vocab": {t: i for i, t in enumerate(tokens)}, "merges": merges},
    }


def weights(bits):
    """Each lies on the export's grid, so that only the activations and the cache are rounded."""
    random = np.random.default_rng(bits)

    def matrix(rows, columns, bits=bits):
        block, extreme = (32, -8) if bits == 4 else (columns, -127)
        steps = random.integers(extreme + 1, -extreme, (rows, columns // block, block))
        steps[..., 0] = extreme
        scales = random.choice([-0.25, 0.25, 0.125], (rows, columns // block, 1)) / extreme
        return np.float32(steps * scales).reshape(rows, columns)

    def gains():
        """One outlier, as trained models have."""
        return np.float32([8, *random.uniform(0.5, 1.5, WIDTH - 1)])

    tensors = {"embed_tokens": matrix(VOCABULARY, WIDTH, 8), "norm": gains()}
    for layer in range(LAYERS):
        named = {
            "input_layernorm": gains(),
            "post_attention_layernorm": gains(),
            "self_attn.q_proj": matrix(WIDTH, WIDTH) / 4,
            "self_attn.k_proj": matrix(KV_HEADS * DEPTH, WIDTH),
            "self_attn.v_proj": matrix(KV_HEADS * DEPTH, WIDTH),
            "self_attn.o_proj": matrix(WIDTH, WIDTH),
            "mlp.gate_proj": matrix(HIDDEN, WIDTH),
            "mlp.up_proj": matrix(HIDDEN, WIDTH),
            "mlp.down_proj": matrix(WIDTH, HIDDEN) / 4,
        }
        tensors |= {f"layers.{layer}.{name}": tensor for name, tensor in named.items()}
    return tensors


def save(folder, tensors):
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(CONFIG))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer()))
    save_file({f"model.{k}.weight": v for k, v in tensors.items()}, folder / "model.safetensors")


def logits(tensors, tokens):
    """After each of the tokens."""
    count = len(tokens)
    turns = np.exp(1j * np.outer(range(count), THETA ** (-np.arange(0, DEPTH, 2) / DEPTH)))

    def norm(x, name):
        return x / np.sqrt((x * x).mean(1, keepdims=True) + EPSILON) * tensors[name]

    def heads(x, name):
        x = (x @ tensors[name].T).reshape(count, -1, DEPTH).swapaxes(0, 1)
        return x.repeat(HEADS // len(x), axis=0)

    def rotated(x):
        return (x[..., : DEPTH // 2] + 1j * x[..., DEPTH // 2 :]) * turns

    x = tensors["embed_tokens"][tokens].astype(float)
    for layer in (f"layers.{i}" for i in range(LAYERS)):
        h = norm(x, f"{layer}.input_layernorm")
        q, k, v = (heads(h, f"{layer}.self_attn.{name}_proj") for name in "qkv")
        shares = np.tril(np.exp((rotated(q) @ rotated(k).conj().swapaxes(1, 2)).real / DEPTH**0.5))
        mixed = (shares / shares.sum(2, keepdims=True) @ v).swapaxes(0, 1).reshape(count, WIDTH)
        x = x + mixed @ tensors[f"{layer}.self_attn.o_proj"].T
        h = norm(x, f"{layer}.post_attention_layernorm")
        gate, up, down = (tensors[f"{layer}.mlp.{name}_proj"].T for name in ("gate", "up", "down"))
        x = x + (h @ gate / (1 + np.exp(-h @ gate)) * (h @ up)) @ down
    return norm(x, "norm") @ tensors["embed_tokens"].T
