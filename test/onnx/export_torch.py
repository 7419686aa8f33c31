"""Small PyTorch networks with seeded weights, as both of PyTorch's exporters write them.

python export_torch.py FOLDER makes NETWORK_EXPORTER.onnx, and sample inputs in NETWORK.npy.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import torchvision
from torch import nn
from torch.ao import quantization
from torch.nn import functional

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
from torch_onnx import Yolo, seeded


class Residual(nn.Sequential):
    def forward(self, x):
        return functional.relu(x + super().forward(x))


class Excited(nn.Sequential):
    def forward(self, x):
        return x * super().forward(x.mean((2, 3)))[:, :, None, None]


class Permuted(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


def block(inputs, outputs, kernel, activation, stride=1, groups=1):
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), activation())


def classifier():
    return nn.Sequential(
        block(3, 8, 5, nn.ReLU, 2),
        nn.MaxPool2d(3, 2, 1),
        Residual(block(8, 8, 3, nn.ReLU6), block(8, 8, 3, nn.Identity)),
        block(8, 12, 3, nn.LeakyReLU, groups=2),
        nn.AvgPool2d(2),
        nn.Flatten(),
        nn.Linear(12 * 16, 20),
        nn.ReLU(),
        nn.Linear(20, 10),
        nn.Softmax(1),
    )


def mobile():
    return nn.Sequential(
        block(3, 16, 3, nn.Hardswish, 2),
        block(16, 16, 5, nn.SiLU, groups=16),
        torchvision.ops.SqueezeExcitation(16, 8, scale_activation=nn.Hardsigmoid),
        block(16, 24, 1, nn.Mish),
        Excited(nn.Linear(24, 24), nn.Sigmoid()),
        block(24, 24, 3, nn.Tanh, 2, groups=24),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(24, 10),
    )


def shuffle():
    unit = torchvision.models.shufflenetv2.InvertedResidual
    return nn.Sequential(
        block(3, 8, 3, nn.ReLU), unit(8, 24, 2), unit(24, 24, 1), unit(24, 24, 1), unit(24, 32, 2)
    )


def upscaler():
    return nn.Sequential(
        nn.ReflectionPad2d(1),
        nn.Conv2d(3, 8, 3),
        nn.PReLU(8),
        nn.Conv2d(8, 16, 3, padding=1),
        nn.PixelShuffle(2),
        nn.InstanceNorm2d(4, affine=True),
        nn.ZeroPad2d((0, 2, 1, 1)),
        nn.Conv2d(4, 12, 3),
        nn.GroupNorm(3, 12),
        nn.ELU(),
        nn.Conv2d(12, 8, 1),
        Permuted(nn.LayerNorm(8), nn.Linear(8, 20), nn.GELU(), nn.Linear(20, 8)),
        nn.Conv2d(8, 3, 3),
    )


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.down = block(3, 8, 3, nn.ReLU), block(8, 12, 3, nn.ReLU, 2)
        self.bottom = nn.Sequential(nn.AvgPool2d(3, 2, 1), nn.Conv2d(12, 17, 3, 1, 2, dilation=2))
        self.up = nn.ConvTranspose2d(17, 9, 3, 2, 1, output_padding=1)
        self.last = nn.Sequential(nn.BatchNorm2d(29), nn.Conv2d(29, 5, 1), nn.Softmax(1))

    def forward(self, x):
        skip = self.first(x)
        middle = self.down(skip)
        y = functional.interpolate(self.bottom(middle), scale_factor=2, mode="bilinear")
        doubled = functional.interpolate(middle, scale_factor=2)
        return self.last(torch.cat([self.up(y), skip, doubled], 1))


def audio():
    return nn.Sequential(
        nn.Conv1d(6, 16, 5, 2, 2),
        nn.ReLU(),
        Residual(nn.ConstantPad1d((4, 0), 0), nn.Conv1d(16, 16, 3, dilation=2), nn.BatchNorm1d(16)),
        nn.MaxPool1d(2),
        nn.Conv1d(16, 16, 3, groups=16),
        nn.GELU(),
        nn.ConvTranspose1d(16, 12, 4, 2),
        nn.AdaptiveAvgPool1d(1),
        nn.Flatten(),
        nn.Linear(12, 7),
    )


class Recurrent(nn.Module):
    def __init__(self, cell):
        super().__init__()
        self.cells = cell(13, 20, batch_first=True, bidirectional=True)
        self.head = nn.Linear(40, 9)

    def forward(self, x):
        return self.head(self.cells(x)[0])


def transformer():
    layer = nn.TransformerEncoderLayer(32, 4, 64, activation="gelu", batch_first=True)
    encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
    return nn.Sequential(nn.Linear(10, 32), encoder, nn.Linear(32, 9))


NETWORKS = {
    "classifier": ((3, 32, 32), classifier),
    "mobile": ((3, 24, 24), mobile),
    "shuffle": ((3, 20, 20), shuffle),
    "upscaler": ((3, 10, 12), upscaler),
    "unet": ((3, 20, 28), UNet),
    "yolo": ((3, 64, 64), lambda: Yolo(2)),
    "audio": ((6, 50), audio),
    "lstm": ((7, 13), lambda: Recurrent(nn.LSTM)),
    "gru": ((7, 13), lambda: Recurrent(nn.GRU)),
    "transformer": ((12, 10), transformer),
}


def quantized_by_torch(samples, convert):
    """With real quantized modules if `convert`, and otherwise with the fake ones of training."""
    layers = [nn.Conv2d(3, 8, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(8, 8, 3, groups=8)]
    layers += [nn.Hardswish(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 10)]
    model = quantization.QuantWrapper(nn.Sequential(*layers))
    model.qconfig = quantization.get_default_qat_qconfig("fbgemm", version=0)
    model = quantization.prepare_qat(model.train())
    model(samples.flatten(0, 1))
    model.eval().apply(quantization.disable_observer)
    return quantization.convert(model) if convert else model


def export_all(folder):
    for name, (shape, make) in NETWORKS.items():
        torch.manual_seed(0)
        model, (samples,) = seeded(make(), torch.randn(16, 1, *shape))
        np.save(folder / f"{name}.npy", samples.numpy())
        for exporter in ("script", "dynamo"):
            path = folder / f"{name}_{exporter}.onnx"
            torch.onnx.export(model.eval(), (samples[0],), path, dynamo=exporter == "dynamo")
    samples = torch.randn(16, 1, 3, 20, 20)
    np.save(folder / "quantized.npy", samples.numpy())
    for kind in ("converted", "fake"):
        model = quantized_by_torch(samples, kind == "converted")
        torch.onnx.export(model, (samples[0],), folder / f"quantized_{kind}.onnx", dynamo=False)


if __name__ == "__main__":
    export_all(Path(sys.argv[1]))
