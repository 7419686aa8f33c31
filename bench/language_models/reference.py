"""Save a text's first tokens, and PyTorch's f32 logits after each of them.

    python reference.py MODEL TEXT COUNT FOLDER

This runs in the environment of requirements-pretrained.txt.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers


def main(name: str, text: Path, count: int, folder: Path) -> None:
    tokens = transformers.AutoTokenizer.from_pretrained(name)(text.read_text()).input_ids[:count]
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    with torch.no_grad():
        np.save(folder / "logits.npy", model(torch.tensor([tokens])).logits[0].numpy())
    np.save(folder / "tokens.npy", np.array(tokens, np.int32))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
