"""More random schedules than the basic tests have time for. $SEEDS=FIRST:LAST chooses them."""

import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent.parent / "e2e"))

from random_graphs.graphs import random_graph
from random_graphs.harness import Case
from random_graphs.layers import random_layers
from random_graphs.schedules import scheduled

TARGETS = ["native", "generic", "scalar"]


@pytest.mark.parametrize("seed", range(*map(int, os.environ.get("SEEDS", "0:60").split(":"))))
def test_random_schedules(tosa2c, tmp_path, seed):
    flags = [f"--target={TARGETS[seed % len(TARGETS)]}", "--threads=2"]
    check = scheduled(seed, flags, ["--cflags=-O0 -fsanitize=address"])
    check(Case(tosa2c, tmp_path, [random_layers(seed), random_graph(1000 + seed)]))
