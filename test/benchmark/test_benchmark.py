"""Every side of the benchmark runs its seeded models, and agrees on the results."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOL = Path(os.environ.get("TOSA2C_BUILD", ROOT / "build")) / "tosa2c"
LAYERS = ["maxpool3c3", "nearestc3", "bilinear2", "argmax19", "mulpixel", "shuffle", "deconv4c21"]


def bench(*arguments):
    command = [ROOT / "bench/run", "--tool", TOOL, "--seconds=0", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("group", "patterns", "count"),
    [("layers", [f"{name}_*" for name in LAYERS], 2 * len(LAYERS)), ("families", ["*"], 16)],
)
def test_all_sides_agree(group, patterns, count, tmp_path):
    done = bench("--sets", group, "--json", tmp_path / "speed.json", *patterns)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads((tmp_path / "speed.json").read_text())["results"]
    assert len(results) == count
    for row in results:
        assert set(row["seconds"]) == {"tosa2c", "litert", "onnxruntime"}, row["timings"]
        assert row["timings"]["tosa2c"]["build"]["code_bytes"] > 0
    worst = min(results, key=lambda row: row["speeds"]["tosa2c"])
    assert f"over {count}, lowest {worst['speeds']['tosa2c']:.2f} ({worst['model']})" in done.stdout


def test_a_build_that_fails_is_not_left_out_silently():
    done = bench("--sets=layers", "rows3small_f32", "--cflags=-fno-such-option")
    assert done.returncode == 1
    assert "without a ratio: rows3small_f32" in done.stdout
