"""--target takes the names of cores and chips, as the manual's table has them."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from models import Network

PAGE = (Path(__file__).parents[2] / "docs/targets.md").read_text()
ROWS = [
    (re.findall(r"`(.+?)`", names), target, flags)
    for names, target, flags in re.findall(r"^\| (`.*`) \| `(\S+)` \| `(-m.*)` \|$", PAGE, re.M)
]


@pytest.fixture(autouse=True)
def model(tmp_path):
    net = Network((1, 5, 5, 8))
    net.save(tmp_path, net.conv(net.input, 4))


def summary(cli, name):
    said = json.loads(cli("compile", "model.mlir", f"--target={name}", "--format=json").stdout)
    return said["target"], said["cflags"]


@pytest.mark.parametrize(("names", "target", "flags"), ROWS, ids=[row[0][0] for row in ROWS])
def test_each_row_builds_and_runs(cli, tmp_path, names, target, flags):
    assert {summary(cli, name) for name in names} == {(target, flags)}
    command = cli("compile", "model.mlir", f"--target={names[0]}", "-o", "c").stdout.splitlines()[
        -1
    ]
    if names[0] == "esp32":
        assert command.split()[0] == "xtensa-esp32-elf-gcc"
    else:
        library = " --specs=picolibc.specs" * (target == "rv32")
        subprocess.run(f"{command} -Wall -Werror{library}", shell=True, cwd=tmp_path, check=True)
    words = ["run", "model.mlir", "--input=x.npy"]
    cli(*words, "--interpret", "--output-dir=want")
    cli(*words, f"--target={names[0]}")
    want = np.load(tmp_path / "want/out0.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), want)


@pytest.mark.parametrize(
    ("typed", "name"), [("ESP32C3", "esp32-c3"), ("Cortex_M0+", "rp2040"), ("m3", "cortex-m3")]
)
def test_spelling_is_free(cli, typed, name):
    assert summary(cli, typed) == summary(cli, name)


@pytest.mark.parametrize(("typed", "meant"), [("rp2400", "rp2040"), ("cortx-m85", "cortex-m85")])
def test_a_near_miss_gets_a_suggestion(cli, typed, meant):
    done = cli("compile", "model.mlir", f"--target={typed}", status=2)
    assert f"did you mean '{meant}'" in done.stderr


def test_a_schedule_serves_every_name_of_its_target(cli, tmp_path):
    cli("tune", "model.mlir", "--target=rp2350", "--budget=0", "-o", "plan")
    cli("compile", "model.mlir", "--target=stm32h7", "--schedule=plan")
    assert (
        "was made for"
        in cli("compile", "model.mlir", "--target=rp2040", "--schedule=plan", status=1).stderr
    )
