"""PyTorch networks through torch-mlir."""

import numpy as np
import torch
from exporting import export_all
from torch_mlir import fx
from torch_networks import build


def export(network, kind, folder):
    # torch-mlir cannot lower dequantize_per_channel.
    model, (x, *_) = build(network, kind, per_channel=False)
    (folder / "model.mlir").write_text(str(fx.export_and_import(model, x, output_type="tosa")))
    np.save(folder / "in0.npy", x.numpy())
    with torch.no_grad():
        np.save(folder / "out0.npy", model(x).numpy())


if __name__ == "__main__":
    export_all(export)
