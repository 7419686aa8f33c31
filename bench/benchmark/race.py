"""Time the sides of one case in turns, and check that they compute the same.

Each side lives in a process of its own that is stopped outside its turn, so that one side's
spinning thread pool cannot slow the next.
"""

import hashlib
import math
import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from .cases import Case, built_in
from .environment import CACHE, fresh_folder
from .graph import Array
from .sides import SIDES, Build, Settings, call

BURST_SECONDS = 0.001
TURN_SECONDS = 0.03
IDLE_TURN_SECONDS = 0.005
MINIMUM_TURNS = 5
# Limits on the root-mean-square error. In int8 the peers round differently in every layer,
# and a final softmax magnifies that.
FLOAT_ERROR = {
    "f32": 1e-3,
    "f16": 1e-3,
    "dynamic": 0.05,
    "qdq": 0.25,
}  # of the expected values' deviation
INT8_ERROR = 16  # steps
# The share of an argmax's indices that may differ, since rounding decides between near ties.
INDEX_ERROR = {"f32": 1e-3, "int8": 0.1}


@dataclass
class Timing:
    """One side's result: the seconds a call took in each turn, or why there are none."""

    samples: list[float] = field(default_factory=list)
    call_overhead: float = 0
    failure: str | None = None
    build: Build | None = None

    @property
    def seconds(self) -> float:
        return min(self.samples) - self.call_overhead

    @property
    def noise(self) -> float:
        """How far the median turn lies above the best."""
        return float(np.median(self.samples)) / min(self.samples) - 1


def take_turn(run: Callable[[], object], seconds: float = TURN_SECONDS) -> float:
    """Return the seconds a call takes in the best of a few bursts, after one to warm up."""
    # Not CPU time: on a virtual machine it can come out too short, and the best burst counts.
    clock = time.perf_counter

    def burst(calls: int) -> float:
        start = clock()
        for _ in range(calls):
            run()
        return (clock() - start) / calls

    estimate = min(burst(1), burst(1))
    calls = math.ceil(BURST_SECONDS / estimate)
    bursts = int(seconds / (calls * estimate))
    return min((burst(calls) for _ in range(bursts)), default=estimate)


def interpret(case: Case, settings: Settings) -> list[Array]:
    """Return what tosa2c's reference interpreter computes, which is kept for later runs."""
    files = [case.compiled, *(case.folder / f"in{i}.npy" for i in range(len(case.inputs)))]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    folder = CACHE / "interpreted" / digest
    if not (folder / "out0.npy").exists():
        folder.mkdir(parents=True, exist_ok=True)
        inputs = [f"--input={file}" for file in files[1:]]
        call(settings.tool, "run", "--interpret", case.compiled, *inputs, "--output-dir", folder)
    return [np.load(folder / f"out{index}.npy") for index in range(len(case.expected))]


def is_near(got: Array, expected: Array, kind: str) -> bool:
    errors = got.astype(float).ravel() - expected.ravel()
    if expected.dtype == np.int32:
        return bool(np.mean(errors != 0) <= INDEX_ERROR[kind])
    limit = INT8_ERROR if kind == "int8" else FLOAT_ERROR[kind] * expected.std()
    return bool(np.sqrt(np.mean(errors**2)) <= limit)


def disagreement(side: str, case: Case, settings: Settings, outputs: list[Array]) -> str | None:
    """Hold every side near the expected values, and tosa2c to the case's own tolerance."""
    atol, rtol = case.tolerance
    # LiteRT's reference kernels round a fully connected layer otherwise than its TOSA does.
    exact = interpret(case, settings) if (side, case.kind) == ("tosa2c", "int8") else case.expected
    for output, expected, reference in zip(outputs, case.expected, exact, strict=True):
        got, want, strict = (x.astype(float).ravel() for x in (output, expected, reference))
        near = is_near(output, expected, case.kind)
        ranks_floats = expected.dtype == np.int32 and case.kind != "int8"
        held = side == "tosa2c" and not ranks_floats
        if not near or (held and not np.allclose(got, strict, rtol, atol)):
            return f"wrong result: off by up to {np.abs(got - (strict if near else want)).max():g}"
    return None


def idle_call(side: str, settings: Settings) -> Callable[[], object] | None:
    """A peer's call of a model that does nothing. tosa2c gets no credit for Python's cost."""
    if side in ("tosa2c", "mlir"):
        return None
    folder = fresh_folder(CACHE / "work" / "empty")
    return SIDES[side](built_in("empty_f32", settings.tool), settings, folder).run


def serve(pipe: Connection, side: str, case: Case, settings: Settings) -> None:
    """Answer the first request with a Timing to fill, and each later one with a sample."""
    folder = fresh_folder(CACHE / "work" / case.name / side)
    os.dup2(os.open(folder / "stderr.txt", os.O_WRONLY | os.O_CREAT), 2)
    pipe.recv()
    try:
        idle = idle_call(side, settings)
        loaded = SIDES[side](case, settings, folder)
        for _ in range(2):  # A runtime that overwrites its input would time something else.
            loaded.run()
        failure = disagreement(side, case, settings, loaded.outputs())
        pipe.send(Timing(failure=failure, build=loaded.build))
    except Exception as error:  # Each peer has exceptions of its own, and all are reported alike.
        pipe.send(Timing(failure=str(error).strip()[:1000]))
        return
    while True:
        pipe.recv()
        # In every turn, since one slow moment would flatter the peer on a small model.
        overhead = take_turn(idle, IDLE_TURN_SECONDS) if idle else 0
        pipe.send((take_turn(loaded.run), overhead))


class Runner:
    def __init__(self, side: str, case: Case, settings: Settings) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs, side, case, settings))
        self.process.start()
        self.timing = Timing()

    def load(self) -> None:
        self.timing = self._ask() or self.timing

    def sample(self) -> None:
        if not self.timing.failure and (answer := self._ask()):
            seconds, overhead = answer
            least = min(overhead, self.timing.call_overhead) if self.timing.samples else overhead
            self.timing.call_overhead = least
            self.timing.samples.append(seconds)

    def close(self) -> None:
        self.process.kill()
        self.process.join()

    def _ask(self) -> Any:
        assert self.process.pid
        try:
            os.kill(self.process.pid, signal.SIGCONT)
            self.pipe.send(None)
            answer = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            self.timing = Timing(failure=f"ended with status {self.process.exitcode}")
            return None
        os.kill(self.process.pid, signal.SIGSTOP)
        return answer


def race(case: Case, sides: list[str], settings: Settings, seconds: float) -> dict[str, Timing]:
    with ExitStack() as stack:
        runners = {}
        for side in sides:
            runners[side] = Runner(side, case, settings)
            stack.callback(runners[side].close)
            runners[side].load()
        turns, deadline = 0, time.monotonic() + seconds
        while turns < MINIMUM_TURNS or time.monotonic() < deadline:
            turns += 1
            for runner in runners.values():
                runner.sample()
            if all(runner.timing.failure for runner in runners.values()):
                break
        return {side: runner.timing for side, runner in runners.items()}
