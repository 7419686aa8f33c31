"""Export one pretrained PyTorch network for every side of the benchmark.

    python bench/pretrained.py resnet18_f32 FOLDER

This runs in an environment of its own (requirements-pretrained.txt), since the exporters pin
older runtimes than the ones to be timed.
"""

import json
import sys
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from torch_mlir import fx

TOKENS = 128
Example = tuple[torch.nn.Module, tuple[torch.Tensor, ...]]


class Encoder(torch.nn.Module):
    """A text encoder with tensors for arguments and result."""

    def __init__(self, repository: str) -> None:
        super().__init__()
        self.model = transformers.AutoModel.from_pretrained(repository, attn_implementation="eager")
        # torch-mlir finds only persistent buffers.
        for name, buffer in list(self.model.embeddings.named_buffers()):
            self.model.embeddings.register_buffer(name, buffer.contiguous(), persistent=True)

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def image_classifier(name: str) -> Example:
    return timm.create_model(name, pretrained=True), (torch.randn(1, 3, 224, 224),)


def text_encoder(repository: str) -> Example:
    tokenizer = transformers.AutoTokenizer.from_pretrained(repository)
    text = "A compiler that knows every shape can write each kernel for one layer. " * 7
    tokens = tokenizer(text, padding="max_length", max_length=TOKENS, return_tensors="pt")
    return Encoder(repository), (tokens["input_ids"], tokens["attention_mask"])


def load(name: str) -> Example:
    torch.manual_seed(0)
    if name == "minilm_f32":
        model, inputs = text_encoder("sentence-transformers/all-MiniLM-L6-v2")
    else:
        model, inputs = image_classifier(name.removesuffix("_f32") + ".a1_in1k")
    return model.eval(), inputs


def write_tosa(model: torch.nn.Module, inputs: tuple[torch.Tensor, ...], folder: Path) -> None:
    """Write the TOSA, the inputs and PyTorch's own result."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.mlir").write_text(
        str(fx.export_and_import(model, *inputs, output_type="tosa"))
    )
    for index, tensor in enumerate(inputs):
        np.save(folder / f"in{index}.npy", tensor.numpy())
    with torch.no_grad():
        np.save(folder / "out0.npy", model(*inputs).numpy())
    (folder / "case.json").write_text(json.dumps({"oracle": "PyTorch", "atol": 1e-4, "rtol": 1e-4}))


def write_peers(model: torch.nn.Module, inputs: tuple[torch.Tensor, ...], folder: Path) -> None:
    """Write the network as each peer's own exporter does, in the layout that the peer prefers."""
    import litert_torch

    torch.onnx.export(model, inputs, folder / "source.onnx", external_data=False, verbose=False)
    if inputs[0].dim() == 4:
        model = litert_torch.to_channel_last_io(model, args=[0]).eval()
        inputs = (inputs[0].permute(0, 2, 3, 1).contiguous(),)
    litert_torch.convert(model, inputs).export(str(folder / "source.tflite"))


if __name__ == "__main__":
    example = load(sys.argv[1])
    write_tosa(*example, Path(sys.argv[2]))
    write_peers(*example, Path(sys.argv[2]))
