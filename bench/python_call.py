#!/usr/bin/env python3
"""Measure what a call from Python costs, with the module tosa2c installed.

Each model adds four numbers to four others, which takes C a few nanoseconds, so the whole time is
counted as the module's. It is the least processor time of many short turns.
"""

import time
import timeit

import numpy as np
import tosa2c

TENSOR = "tensor<4xi32>"
CALLS, TURNS = 1000, 100


def sums(count: int) -> bytes:
    """Of `count` arguments, each with the next."""
    arguments = ", ".join(f"%x{i}: {TENSOR}" for i in range(count))
    types = ", ".join([TENSOR] * count)
    ops = "".join(
        f"%{i} = tosa.add %x{i}, %x{(i + 1) % count} : ({TENSOR}, {TENSOR}) -> {TENSOR}\n"
        for i in range(count)
    )
    results = ", ".join(f"%{i}" for i in range(count))
    body = f"{ops}return {results} : {types}"
    return f"func.func @main({arguments}) -> ({types}) {{\n{body}\n}}".encode()


def main() -> None:
    names = {
        "x": np.ones(4, np.int32),
        "y": np.ones(4, np.int32),
        "model": tosa2c.load(sums(1)),
        "with_state": tosa2c.load(sums(2), state="in1=out1"),
        "wide": tosa2c.load(sums(4)),
    }
    for call in "model(x)", "model(x, out=y)", "model.main(x)", "with_state(x)", "wide(x, x, x, x)":
        turns = timeit.repeat(
            call, timer=time.thread_time, repeat=TURNS, number=CALLS, globals=names
        )
        print(f"{call:<20}{min(turns) / CALLS * 1e6:5.2f} microseconds")


if __name__ == "__main__":
    main()
