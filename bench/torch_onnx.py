"""Export one PyTorch network to ONNX, with inputs for it.

    python bench/torch_onnx.py resnet18 FOLDER

This writes float.onnx, and each input as inN.npy with a leading axis of samples. It runs in the
environment of requirements-pretrained.txt.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from torch import nn

SAMPLES = 8
Example = tuple[nn.Module, list[torch.Tensor]]


def block(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.SiLU())


class CrossStage(nn.Module):
    """Half of the channels go through residual blocks, and every stage is joined."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1) -> None:
        super().__init__()
        half = outputs // 2
        self.first, self.last = block(inputs, outputs), block((2 + depth) * half, outputs)
        self.stages = nn.ModuleList(
            nn.Sequential(block(half, half, 3), block(half, half, 3)) for _ in range(depth)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        parts = list(self.first(x).chunk(2, 1))
        for stage in self.stages:
            parts.append(parts[-1] + stage(parts[-1]))
        return self.last(torch.cat(parts, 1))


class Yolo(nn.Module):
    """A detector with the layout of YOLOv8n, up to its decoded boxes and scores."""

    BINS, CLASSES = 16, 80

    def __init__(self, width: int = 16) -> None:
        super().__init__()
        w = [width << level for level in range(5)]
        self.stem = block(3, w[0], 3, 2)
        self.levels = nn.ModuleList(
            nn.Sequential(block(w[i], w[i + 1], 3, 2), CrossStage(w[i + 1], w[i + 1], depth))
            for i, depth in enumerate((1, 2, 2, 1))
        )
        self.narrow, self.widen = block(w[4], w[3]), block(4 * w[3], w[4])
        self.up = nn.ModuleList(CrossStage(w[i] + w[i + 1], w[i]) for i in (3, 2))
        self.halve = nn.ModuleList(block(w[i], w[i], 3, 2) for i in (2, 3))
        self.down = nn.ModuleList(CrossStage(w[i] + w[i + 1], w[i + 1]) for i in (2, 3))
        self.boxes = nn.ModuleList(self.head(c, 4 * self.BINS) for c in w[2:])
        self.scores = nn.ModuleList(self.head(c, self.CLASSES) for c in w[2:])

    @staticmethod
    def head(inputs: int, outputs: int) -> nn.Module:
        last = nn.Conv2d(outputs, outputs, 1)
        return nn.Sequential(block(inputs, outputs, 3), block(outputs, outputs, 3), last)

    def pyramid(self, x: torch.Tensor) -> list[torch.Tensor]:
        maps = [self.stem(x)]
        for level in self.levels:
            maps.append(level(maps[-1]))
        pools = [self.narrow(maps[4])]
        for _ in range(3):
            pools.append(nn.functional.max_pool2d(pools[-1], 5, 1, 2))
        maps[4] = self.widen(torch.cat(pools, 1))
        for i, up in zip((3, 2), self.up, strict=True):
            doubled = nn.functional.interpolate(maps[i + 1], scale_factor=2)
            maps[i] = up(torch.cat([doubled, maps[i]], 1))
        for i, halve, down in zip((2, 3), self.halve, self.down, strict=True):
            maps[i + 1] = down(torch.cat([halve(maps[i]), maps[i + 1]], 1))
        return maps[2:]

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        heads = zip(self.pyramid(x), self.boxes, self.scores, strict=True)
        cells = torch.cat([torch.cat([b(m), s(m)], 1).flatten(2) for m, b, s in heads], 2)
        bins, scores = cells.split([4 * self.BINS, self.CLASSES], 1)
        shares = bins.view(1, 4, self.BINS, -1).transpose(2, 1).softmax(1)
        places = torch.arange(self.BINS, dtype=torch.float32).view(1, -1, 1, 1)
        before, after = nn.functional.conv2d(shares, places).view(1, 4, -1).chunk(2, 1)
        return torch.cat([(after - before) / 2, after + before, scores.sigmoid()], 1)


class LastHiddenState(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        return self.model(x, attention_mask=mask).last_hidden_state


def images(size: int) -> torch.Tensor:
    return torch.randn(SAMPLES, 1, 3, size, size)


def seeded(model: nn.Module, samples: torch.Tensor) -> Example:
    """Give the batch norms their statistics, so that activations keep a real network's sizes."""
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        getattr(model.train(), "pyramid", model)(samples.flatten(0, 1))
    return model, [samples]


def minilm() -> Example:
    model = transformers.AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    tokens = torch.randint(1000, 20000, (1, 1, 128))
    return LastHiddenState(model), [tokens, (torch.arange(128) < 100).long().view(tokens.shape)]


def whisper() -> Example:
    model = transformers.WhisperModel.from_pretrained("openai/whisper-tiny")
    return LastHiddenState(model.encoder), [torch.randn(1, 1, 80, 3000) / 2]


NETWORKS: dict[str, Callable[[], Example]] = {
    "resnet18": lambda: (timm.create_model("resnet18.a1_in1k", pretrained=True), [images(224)]),
    "mobilenetv3": lambda: seeded(timm.create_model("mobilenetv3_large_100"), images(224)),
    "yolo": lambda: seeded(Yolo(), images(320)),
    "minilm": minilm,
    "whisper": whisper,
}


def export(name: str, folder: Path) -> None:
    torch.manual_seed(0)
    model, inputs = NETWORKS[name]()
    first = tuple(samples[0] for samples in inputs)
    torch.onnx.export(
        model.eval(), first, folder / "float.onnx", external_data=False, verbose=False
    )
    for index, samples in enumerate(inputs):
        np.save(folder / f"in{index}.npy", samples.numpy())


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
