"""Small PyTorch networks with seeded weights, for torch-mlir and ExecuTorch."""

import torch
import torchvision
from executorch.backends.arm.quantizer import TOSAQuantizer, get_symmetric_quantization_config
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from torch import nn
from torch.nn import functional
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e


def double(image):
    return functional.interpolate(image, scale_factor=2, mode="bilinear")


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Sequential(nn.Conv2d(3, 8, 3, padding=1), nn.LeakyReLU(0.1))
        self.down = nn.Sequential(
            nn.Conv2d(8, 12, 3, 2, 1, groups=2), nn.GroupNorm(3, 12), nn.SiLU()
        )
        self.bottom = nn.Sequential(nn.MaxPool2d(2), nn.Conv2d(12, 17, 3, padding=2, dilation=2))
        self.up = nn.ConvTranspose2d(17, 9, 3, 2, 1, output_padding=1)
        self.last = nn.Sequential(nn.AvgPool2d(3, 1, 1), nn.Conv2d(29, 3, 1), nn.Sigmoid())

    def forward(self, x):
        skip = self.first(x)
        middle = self.down(skip)
        y = self.up(double(self.bottom(middle)))
        return self.last(torch.cat([y, skip, double(middle)], 1))


class Recurrent(nn.Module):
    def __init__(self, cell, directions):
        super().__init__()
        self.cells = cell(13, 20, batch_first=True, bidirectional=directions == 2)
        self.head = nn.Linear(20 * directions, 9)

    def forward(self, x):
        return self.head(self.cells(x)[0])


def transformer():
    layer = nn.TransformerEncoderLayer(32, 4, 64, activation="gelu", batch_first=True)
    encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
    return nn.Sequential(nn.Linear(10, 32), encoder, nn.Linear(32, 9))


NETWORKS = {
    "mobilenetv3": ((3, 64, 64), lambda: torchvision.models.mobilenet_v3_small(num_classes=20)),
    "shufflenet": ((3, 64, 64), lambda: torchvision.models.shufflenet_v2_x0_5(num_classes=20)),
    "unet": ((3, 20, 28), UNet),
    "lstm": ((7, 13), lambda: Recurrent(nn.LSTM, 1)),
    "gru": ((7, 13), lambda: Recurrent(nn.GRU, 2)),
    "transformer": ((12, 10), transformer),
}


def quantize(model, samples, per_channel):
    quantizer = TOSAQuantizer(TosaCompileSpec("TOSA-1.0+INT"))
    quantizer.set_global(get_symmetric_quantization_config(is_per_channel=per_channel))
    observed = prepare_pt2e(
        torch.export.export(model, samples[:1]).module(check_guards=False), quantizer
    )
    for sample in samples:
        observed(sample)
    return convert_pt2e(observed)


def build(network, kind, per_channel=True):
    """Return the network and sample inputs, from which its batch norms have their statistics."""
    torch.manual_seed(0)
    shape, make = NETWORKS[network]
    model, samples = make(), torch.randn(16, *shape)
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        model.train()(samples)
    model, samples = model.eval(), samples.split(1)
    return (quantize(model, samples, per_channel) if kind == "int8" else model), samples
