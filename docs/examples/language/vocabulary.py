"""Write the tables that vocabulary.h declares, from a Hugging Face tokenizer.json."""

import sys
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import Any

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True}
SINGLE_DIGITS = {"type": "Digits", "individual_digits": True}
CONTROL_SPACES = "\t\n\v\f\r\x85"


def check_supported(spec: dict[str, Any]) -> None:
    """tokenizer.c does GPT-2's byte-level BPE, and may split off each digit first."""
    *before, last = steps_of(spec)
    model = spec["model"]
    extras = ("dropout", "unk_token", "byte_fallback", "ignore_merges", "end_of_word_suffix")
    if (
        model["type"] != "BPE"
        or any(model.get(extra) for extra in (*extras, "continuing_subword_prefix"))
        or spec["normalizer"]
        or (spec["post_processor"] or BYTE_LEVEL)["type"] != "ByteLevel"
        or not BYTE_LEVEL.items() <= last.items()
        or before not in ([], [SINGLE_DIGITS])
        or any(t[way] for t in spec["added_tokens"] for way in ("lstrip", "rstrip", "single_word"))
    ):
        raise ValueError("the tokenizer is not a plain byte-level BPE")


def steps_of(spec: dict[str, Any]) -> list[dict[str, Any]]:
    first = spec["pre_tokenizer"] or {}
    return list(first.get("pretokenizers", [first]))


def byte_spellings() -> list[str]:
    """The vocabulary spells each byte as a printable character."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    return [chr(byte if byte in printable else 256 + others.index(byte)) for byte in range(256)]


def character_runs(splits_digits: bool) -> list[tuple[int, str]]:
    kinds = {"L": "LETTER", "N": "SINGLE_DIGIT" if splits_digits else "NUMBER", "Z": "SPACE"}

    def kind_of(code: int) -> str:
        category = "Z" if chr(code) in CONTROL_SPACES else unicodedata.category(chr(code))[0]
        return kinds.get(category, "OTHER")

    return [(next(run), kind) for kind, run in groupby(range(sys.maxunicode + 1), kind_of)]


def c_text(text: bytes) -> str:
    spelled = "".join(chr(b) if bytes([b]).isalnum() else f"\\{b:03o}" for b in text)
    return f'{{"{spelled}", {len(text)}}}'


def c_table(kind: str, name: str, rows: Iterable[object]) -> str:
    lines = [f"    {row},\n" for row in rows]
    body = "".join(lines) or "    0\n"
    return f"\nconst size_t {name}_count = {len(lines)};\nconst {kind} {name}s[] = {{\n{body}}};\n"


def vocabulary_source(spec: dict[str, Any], config: dict[str, Any], context: int) -> str:
    check_supported(spec)
    ids = spec["model"]["vocab"]
    spellings = byte_spellings()
    byte_of = {spelling: byte for byte, spelling in enumerate(spellings)}
    added = {token["id"]: token["content"].encode() for token in spec["added_tokens"]}
    texts = {
        i: bytes(map(byte_of.__getitem__, t)) for t, i in ids.items() if i not in added
    } | added
    if max(texts) >= config["vocab_size"]:
        raise ValueError("the tokenizer has more tokens than the model")
    pairs = (pair.split(" ") if isinstance(pair, str) else pair for pair in spec["model"]["merges"])
    merges = sorted((ids[a], ids[b], rank, ids[a + b]) for rank, (a, b) in enumerate(pairs))
    ends = config["eos_token_id"]
    runs = character_runs(SINGLE_DIGITS in steps_of(spec))
    tables = [
        ("Text", "token_text", (c_text(texts.get(i, b"")) for i in range(config["vocab_size"]))),
        ("int32_t", "byte_token", (ids.get(spelling, "NO_TOKEN") for spelling in spellings)),
        ("int32_t", "added_token", sorted(added, key=lambda i: -len(added[i]))),
        ("int32_t", "end_token", ends if isinstance(ends, list) else [ends]),
        ("Merge", "merge", ("{{{}, {}, {}, {}}}".format(*merge) for merge in merges)),
        ("CharacterRun", "character_run", (f"{{{first}, {kind}}}" for first, kind in runs)),
    ]
    head = f'#include "vocabulary.h"\n\nconst size_t context_length = {context};\n'
    return head + "".join(c_table(*table) for table in tables)
