"""PyTorch networks through ExecuTorch's Arm back end, as TOSA flatbuffers."""

import numpy as np
import torch
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from executorch.exir.passes.quantize_io_pass import extract_io_quant_params
from exporting import export_all
from torch_networks import build


def as_int8(values, parameters):
    (encoding,) = parameters.values()
    steps = np.round(values / encoding["scale"]) + encoding["zero_point"]
    return np.clip(steps, -128, 127).astype(np.int8)


def export(network, kind, folder):
    model, samples = build(network, kind)
    spec = TosaCompileSpec("TOSA-1.0+INT" if kind == "int8" else "TOSA-1.0+FP")
    spec.dump_intermediate_artifacts_to(str(folder))
    with torch.no_grad():
        x, y = samples[0].numpy(), model(samples[0]).numpy()
    edge = to_edge_transform_and_lower(
        torch.export.export(model, samples[:1]),
        partitioner=[TOSAPartitioner(spec)],
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
    )
    if kind == "int8":
        parameters = extract_io_quant_params(edge)
        x, y = as_int8(x, parameters["inputs"]), as_int8(y, parameters["outputs"])
    (whole,) = folder.glob("*.tosa")
    whole.rename(folder / "model.tosa")
    np.save(folder / "in0.npy", x)
    np.save(folder / "out0.npy", y)


if __name__ == "__main__":
    export_all(export)
