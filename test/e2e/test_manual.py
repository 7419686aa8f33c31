"""Every command in the manual is run here, or by the suite that this file names for it."""

import re
import shutil

import manual_parts
import numpy as np
import onnx_writer
import pytest
from manual import PAGES, blocks, examples, follow
from test_tflite_recurrent import integer_svdf
from tflite_writer import Model

PAGES_OF_SUITES = {
    **dict.fromkeys(["docs/guide-firmware.md", "docs/firmware.md", "docs/targets.md"], "firmware"),
    "docs/examples/wake-word/README.md": "firmware",
    "docs/pytorch.md": "exporters",
    "docs/python.md": "python",
    "docs/language-models.md": "language",
}
# These are themselves the tests and the benchmarks, or the build that test/run makes.
SUITES = re.compile(r"test/|bench/|docs/examples/run|cmake |sudo apt-get ")
SHORTER = {
    "--budget=60s": "--budget=1s",
    "--budget=20s": "--budget=0",
    "tosa2c bench": "tosa2c bench --rounds=1 --target=scalar --cflags=-O0",
    "--target=scalar --cflags=-O0 model.mlir --threads=1": "--cflags=-O0 model.mlir --threads=1",
    "--count 20000": "",
    "--kind layers --batch 5": "",
    "--cc=tcc": "--cflags=-O0",
    "-m random_graphs": "-m random_graphs --count 1 --tool build/tosa2c",
}
MAIN = """int main(void)
{
    static int8_t features[KWS_IN0_COUNT], scores[KWS_OUT0_COUNT];
    return classify(features, scores);
}
"""
MODEL = """!in = tensor<1x3x4x1xi8>
!filter = tensor<1x3x3x1xi8>
!sums = tensor<1x1x2x1xi32>
func.func @main(%x: !in) -> tensor<1x1x2x1xi8> {
  %w = tosa.const values(dense<2> : !filter) : () -> !filter
  %b = tosa.const values(dense<1> : tensor<1xi32>) : () -> tensor<1xi32>
  %z = tosa.const values(dense<0> : tensor<1xi8>) : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %w, %b, %z, %z pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1])
    acc_type(i32) : (!in, !filter, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> !sums
  %1 = tosa.cast %0 : (!sums) -> tensor<1x1x2x1xi8>
  return %1 : tensor<1x1x2x1xi8>
}"""
CLAMP = """// Needs an extension.
func.func @main(%x: tensor<2xi16>) -> tensor<2xi16> {
    %0 = tosa.clamp %x {min_val = 0 : i16, max_val = 6 : i16} : (tensor<2xi16>) -> tensor<2xi16>
    return %0 : tensor<2xi16>
}"""


def keyword_spotter():
    model = Model()
    g = model.main
    operands = [g.input([1, 49], "i8", scale=0.5), g.constant(np.eye(12, 49), "i8", scale=0.1)]
    g.outputs = [g.op("FULLY_CONNECTED", operands, g.tensor([1, 12], "i8", scale=0.25))]
    return bytes(model)


def image_network():
    g = onnx_writer.Graph()
    image = g.input("image", np.float32, ["batch", 3, 8, 8])
    features = g.node("Conv", image, np.ones((2, 3, 3, 3), np.float32), outputs=["features"])
    g.output(g.node("GlobalAveragePool", features))
    return onnx_writer.model(g)


def commands_of(page, build):
    for command, shown in examples(page):
        needs = re.search(r"mlir-opt-22|clang", command)
        is_cross_built = re.match(r"tosa2c (run|bench|report) .*--target=cortex", command)
        if SUITES.match(command) or is_cross_built or (needs and not shutil.which(needs[0])):
            continue
        for long, short in SHORTER.items():
            command = command.replace(long, short)
        if "late-finish" in command:
            command = command.replace("tosa2c", str(build / "test/tosa2c_with_example"), 1)
        yield command.replace("python3 ", "PYTHONPATH=$E2E /usr/bin/python3 "), shown


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p not in PAGES_OF_SUITES and any(examples(p))]
)
def test_the_commands_run(root, build, tmp_path, monkeypatch, page):
    monkeypatch.setenv("E2E", str(root / "test/e2e"))
    (tmp_path / "model.mlir").write_text(MODEL)
    np.save(tmp_path / "x.npy", np.ones((1, 3, 4, 1), np.int8))
    shutil.copy(root / "test/import/Inputs/llvm17.mlirbc", tmp_path / "old.mlirbc")
    (tmp_path / "app.c").write_text(blocks("README.md", "c")[0] + MAIN)
    (tmp_path / "kws.tflite").write_bytes(keyword_spotter())
    np.save(tmp_path / "mfcc.npy", np.ones((1, 49), np.int8))
    (tmp_path / "net.onnx").write_bytes(image_network())
    np.save(tmp_path / "image.npy", np.ones((2, 3, 8, 8), np.float32))
    if page == "docs/formats.md":
        (tmp_path / "model.mlir").write_text(CLAMP)
    follow(commands_of(page, build), tmp_path, build)


STREAMING_MAIN = """int main(void)
{
    int8_t features[KWS_IN0_COUNT] = {100}, first[KWS_OUT0_COUNT], second[KWS_OUT0_COUNT];
    setup();
    return !classify(features, first) || !classify(features, second) || first[0] == second[0];
}
"""


def test_the_program_that_replaces_tflms_keeps_its_state(build, tmp_path):
    (tmp_path / "kws.tflite").write_bytes(bytes(integer_svdf("i16")[0]))
    (tmp_path / "app.c").write_text(blocks("docs/tflite.md", "c")[0] + STREAMING_MAIN)
    commands = ["tosa2c compile kws.tflite -o out", "cc out/*.c app.c -lm", "./a.out"]
    follow([(command, "") for command in commands], tmp_path, build)


@pytest.mark.parametrize(("page", "suite"), PAGES_OF_SUITES.items())
def test_a_suite_runs_the_other_pages(root, page, suite):
    assert any(f'"{page}"' in path.read_text() for path in root.glob(f"test/{suite}/test_*.py"))


def test_the_packages_to_install_are_those_that_the_scripts_install(root):
    (command,) = (c for c, _ in examples("docs/install.md") if c.startswith("sudo apt-get"))
    packages = command.removeprefix("sudo apt-get install ")
    assert f"BUILD_PACKAGES=({packages})" in (root / "compiler/install/set-up.sh").read_text()


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(root, page):
    for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", (root / page).read_text()):
        target = (root / page).parent / name if name else root / page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


def test_the_readme_lists_every_page(root):
    readme = (root / "README.md").read_text()
    pages = [f"docs/{path.name}" for path in root.glob("docs/*.md")]
    assert [page for page in pages if f"]({page}) |" not in readme] == []


@pytest.mark.parametrize("path", manual_parts.FILES)
def test_what_the_tool_writes_is_current(root, tosa2c, path):
    current = manual_parts.current(tosa2c, path)
    assert (root / path).read_text() == current, "run test/e2e/manual_parts.py"


@pytest.mark.parametrize(
    ("page", "example"), [("docs/guide-pc.md", "digits"), ("docs/guide-firmware.md", "bare-metal")]
)
def test_a_guide_quotes_its_program(root, page, example):
    program = (root / "docs/examples" / example / "main.c").read_text().splitlines()
    assert set(blocks(page, "c")[-1].splitlines()) - set(program) == {"    ..."}
