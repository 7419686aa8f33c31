"""The contenders. Each loads a case and returns a call that runs it, with nothing else inside."""

import ctypes
import os
import re
import resource
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .cases import Case
from .graph import Array
from .onnx_graph import CHANNELS_FIRST, TO_NCHW, TO_NHWC
from .to_onnx import to_onnx

MLIR_PIPELINE = """builtin.module(
    tosa-attach-target{profiles=pro_int,pro_fp extensions=int16,doubleround level=none},
    func.func(tosa-infer-shapes, tosa-to-linalg-named, tosa-to-linalg),
    tosa-to-arith{include-apply-rescale}, tosa-to-tensor, canonicalize,
    linalg-fuse-elementwise-ops, canonicalize,
    one-shot-bufferize{bufferize-function-boundaries
        function-boundary-type-conversion=identity-layout-map},
    buffer-results-to-out-params{modify-public-functions}, buffer-deallocation-pipeline,
    convert-linalg-to-loops, expand-strided-metadata, lower-affine, convert-scf-to-cf,
    convert-math-to-llvm, convert-math-to-libm,
    convert-func-to-llvm{use-bare-ptr-memref-call-conv}, convert-to-llvm,
    reconcile-unrealized-casts)"""


@dataclass(frozen=True)
class Settings:
    tool: Path
    target: str
    threads: int
    cc: str
    cflags: str
    flags: str


@dataclass(frozen=True)
class Build:
    """What tosa2c's side cost to make. The times are CPU time."""

    tosa2c_seconds: float
    cc_seconds: float
    code_bytes: int


@dataclass(frozen=True)
class Loaded:
    run: Callable[[], object]
    outputs: Callable[[], list[Array]]
    build: Build | None = None


class NotApplicableError(Exception):
    """The side has no way to run this case."""


def call(*command: object) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr.strip()[:1000]}")


def seconds_of_call(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    call(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def code_bytes(library: Path) -> int:
    sections = subprocess.check_output(["size", "-A", library], text=True)
    return sum(map(int, re.findall(r"^\.text\S*\s+(\d+)", sections, re.MULTILINE)))


def aligned(data: Array, alignment: int = 64) -> Array:
    raw = np.empty(data.nbytes + alignment, np.uint8)
    start = -raw.ctypes.data % alignment
    copy = raw[start : start + data.nbytes].view(data.dtype).reshape(data.shape)
    copy[...] = data
    return copy


def from_library(function: Any, case: Case, leading: list[Array]) -> Loaded:
    """Bind a C function whose parameters point to `leading`, the inputs and the outputs."""
    outputs = [aligned(np.zeros_like(array)) for array in case.expected]
    arrays = [*map(aligned, leading + case.inputs), *outputs]
    pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in arrays]
    return Loaded(partial(function, *pointers), lambda: outputs)


def in_layout(array: Array, shape: list[int]) -> Array:
    """Move the channels of an image to where a peer's model has them."""
    for order in ((0, 3, 1, 2), (0, 2, 3, 1)):
        if array.ndim == 4 and array.shape != tuple(shape) == array.transpose(order).shape:
            return np.ascontiguousarray(array.transpose(order))
    return array


def source(case: Case, suffix: str) -> Path:
    path = case.folder / f"source.{suffix}"
    if not path.exists():
        raise NotApplicableError(f"no {path.name}")
    return path


def with_static_batch(case: Case, folder: Path) -> Path:
    """Spare the MLIR compilers a dynamic batch, which tosa2c also fixes at 1."""
    (folder / "model.mlir").write_text(case.model.read_text().replace("tensor<?x", "tensor<1x"))
    return folder / "model.mlir"


def tosa2c(case: Case, settings: Settings, folder: Path) -> Loaded:
    options = [f"--target={settings.target}", f"--threads={settings.threads}"]
    options += shlex.split(settings.flags)
    options += ["--name=model", "-o", str(folder)]
    tosa2c_seconds = seconds_of_call(settings.tool, "compile", case.compiled, *options)
    cflags = shlex.split(settings.cflags) + ["-fopenmp"] * (settings.threads > 1)
    library, sources = folder / "model.so", sorted(folder.glob("*.c"))
    cc = [*shlex.split(settings.cc), *cflags, "-fPIC", "-shared"]
    cc_seconds = seconds_of_call(*cc, *sources, "-lm", "-o", library)
    sizes = dict(re.findall(r"#define MODEL_(\w+) +(\d+)", (folder / "model.h").read_text()))
    workspace = np.zeros(int(sizes["WORKSPACE_BYTES"]), np.uint8)
    os.environ["OMP_NUM_THREADS"] = str(settings.threads)
    loaded = from_library(ctypes.CDLL(str(library)).model_run, case, [workspace])
    return replace(loaded, build=Build(tosa2c_seconds, cc_seconds, code_bytes(library)))


def litert(case: Case, settings: Settings, _folder: Path) -> Loaded:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(source(case, "tflite")), num_threads=settings.threads)
    interpreter.allocate_tensors()
    for slot, array in zip(interpreter.get_input_details(), case.inputs, strict=True):
        interpreter.set_tensor(slot["index"], in_layout(array, slot["shape"]).astype(slot["dtype"]))
    results = [slot["index"] for slot in interpreter.get_output_details()]
    return Loaded(interpreter.invoke, lambda: list(map(interpreter.get_tensor, results)))


def onnxruntime(case: Case, settings: Settings, _folder: Path) -> Loaded:
    import onnxruntime as ort

    def recoded(array: Array, dtype: type[np.generic]) -> Array:
        """Exchange int8 and the uint8 that to_onnx stands for it."""
        return (array.view(np.uint8) ^ 128).view(dtype) if array.itemsize == 1 else array

    try:
        model = source(case, "onnx").read_bytes()
    except NotApplicableError:
        model = to_onnx(source(case, "tflite").read_bytes(), {})
    options = ort.SessionOptions()
    options.intra_op_num_threads = settings.threads
    session = ort.InferenceSession(model, options, ["CPUExecutionProvider"])
    binding = session.io_binding()
    for slot, array in zip(session.get_inputs(), case.inputs, strict=True):
        moved = array.transpose(TO_NCHW).copy() if slot.name.endswith(CHANNELS_FIRST) else array
        binding.bind_cpu_input(slot.name, recoded(in_layout(moved, slot.shape), np.uint8))
    for slot in session.get_outputs():
        binding.bind_output(slot.name)

    def outputs() -> list[Array]:
        return [
            recoded(
                array.transpose(TO_NHWC) if slot.name.endswith(CHANNELS_FIRST) else array, np.int8
            )
            for slot, array in zip(
                session.get_outputs(), binding.copy_outputs_to_cpu(), strict=True
            )
        ]

    return Loaded(partial(session.run_with_iobinding, binding), outputs)


def iree(case: Case, settings: Settings, folder: Path) -> Loaded:
    from iree import compiler, runtime

    flags = ["--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O3", "--iree-opt-data-tiling"]
    # IREE no longer reads the exporters' custom syntax.
    generic = folder / "generic.mlir"
    call("mlir-opt-22", with_static_batch(case, folder), "--mlir-print-op-generic", "-o", generic)
    binary = compiler.compile_file(
        str(generic), input_type="tosa", target_backends=["llvm-cpu"], extra_args=flags
    )
    runtime.flags.parse_flags(f"--task_topology_group_count={settings.threads}")
    config = runtime.Config("local-sync" if settings.threads == 1 else "local-task")
    module = runtime.load_vm_module(
        runtime.VmModule.copy_buffer(config.vm_instance, binary), config
    )
    run = partial(module.main, *(runtime.asdevicearray(config.device, x) for x in case.inputs))
    return Loaded(run, lambda: [np.array(x) for x in (run() if case.expected[1:] else [run()])])


def mlir(case: Case, settings: Settings, folder: Path) -> Loaded:
    """MLIR's own way down: to linalg, elementwise fusion, loops, and LLVM at -O3."""
    if settings.threads > 1:
        raise NotApplicableError("one thread only")
    lowered, ir, library = folder / "llvm.mlir", folder / "model.ll", folder / "model.so"
    pipeline = "--pass-pipeline=" + " ".join(MLIR_PIPELINE.split())
    call("mlir-opt-22", with_static_batch(case, folder), pipeline, "-o", lowered)
    call("mlir-translate-22", "--mlir-to-llvmir", "--allow-unregistered-dialect", lowered, "-o", ir)
    call("opt-22", "-O3", "-mtriple", os.uname().machine, "-mcpu=native", ir, "-o", ir)
    call("llc-22", "-O3", "-mcpu=native", "-relocation-model=pic", ir, "-o", folder / "model.s")
    libdir = subprocess.check_output(["llvm-config-22", "--libdir"], text=True).strip()
    (support, *_) = Path(libdir).glob("libmlir_c_runner_utils.so*")
    call("cc", "-shared", folder / "model.s", support, f"-Wl,-rpath,{libdir}", "-lm", "-o", library)
    return from_library(ctypes.CDLL(str(library)).main, case, [])


SIDES = {side.__name__: side for side in (tosa2c, litert, onnxruntime, iree, mlir)}
