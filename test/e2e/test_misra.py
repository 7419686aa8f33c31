"""Generated C departs from MISRA C only as docs/misra.md says."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

LIST = Path(__file__).resolve().parents[2] / "docs/misra-deviations.txt"

# State, a branch, a loop, a custom operator, comparisons, unsigned bytes and conversions.
CONTROL = """
tosa.variable @total = dense<10> : tensor<40xi32>
func.func @main(%x: tensor<40xi32>, %stop: tensor<i1>) -> (tensor<40xf32>, tensor<40xi1>) {
  %old = tosa.variable_read @total : tensor<40xi32>
  %less = tosa.greater %old, %x : (tensor<40xi32>, tensor<40xi32>) -> tensor<40xi1>
  %not = tosa.logical_not %less : (tensor<40xi1>) -> tensor<40xi1>
  %new = tosa.cond_if %stop : tensor<i1> -> tensor<40xi32> {
    %0 = tosa.select %less, %old, %x
        : (tensor<40xi1>, tensor<40xi32>, tensor<40xi32>) -> tensor<40xi32>
    tosa.yield %0 : tensor<40xi32>
  } else {
    %0 = tosa.custom %x {domain_name = "a", operator_name = "b", implementation_attrs = ""}
        : (tensor<40xi32>) -> tensor<40xi32>
    tosa.yield %0 : tensor<40xi32>
  }
  %end:2 = tosa.while_loop (%v = %new, %go = %stop)
      : (tensor<40xi32>, tensor<i1>) -> (tensor<40xi32>, tensor<i1>) {
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%v: tensor<40xi32>, %go: tensor<i1>):
    %0 = tosa.abs %v : (tensor<40xi32>) -> tensor<40xi32>
    %1 = tosa.logical_not %go : (tensor<i1>) -> tensor<i1>
    tosa.yield %0, %1 : tensor<40xi32>, tensor<i1>
  }
  tosa.variable_write @total, %end#0 : tensor<40xi32>
  %bits = tosa.bitwise_xor %end#0, %x : (tensor<40xi32>, tensor<40xi32>) -> tensor<40xi32>
  %real = tosa.cast %bits : (tensor<40xi32>) -> tensor<40xf32>
  return %real, %not : tensor<40xf32>, tensor<40xi1>
}"""

# A constant that has no literal, and so is written as strings, in several rows.
MASK = """
func.func @main(%x: tensor<2400xf32>) -> tensor<2400xf32> {
  %mask = "tosa.const"() <{values = dense<[VALUES]> : tensor<2400xf32>}> : () -> tensor<2400xf32>
  %0 = tosa.add %x, %mask : (tensor<2400xf32>, tensor<2400xf32>) -> tensor<2400xf32>
  return %0 : tensor<2400xf32>
}""".replace("VALUES", ", ".join(["0xFF800000", "1.0", "2.0", "3.0"] * 600))

ARM = "--platform=unix32 -D__GNUC__=12 -D__arm__ -D__ARM_FP=4 -D__ARM_FEATURE_DSP"
X86 = "-D__GNUC__=12 -D__x86_64__ -D__SSE2__ -D__SSE2_MATH__ -D__AVX2__ -D__FMA__"

# For each folder: the arguments of `compile`, and cppcheck's.
BUILDS = {
    "m4": ("WHISTLE --target=cortex-m4 --self-test --weights=file", ARM),
    "m55": ("WHISTLE --target=cortex-m55", f"{ARM} -D__ARM_FEATURE_MVE=3"),
    "scalar": ("control.mlir --target=scalar --slice=100 --pool=a=200 --pool=b=1K", "-DNDEBUG"),
    "generic": ("mask.mlir --target=generic", X86),
    "plain": ("mask.mlir --target=generic", "-DTOSA2C_PLAIN_C"),
}


def cppcheck(folder, *words):
    """Gives the findings that the list lets through, and the deviations that were not needed.

    Trouble with parsing is a finding too. The list cannot be applied afterwards: of two findings
    at one place, cppcheck shows only the first that it does not suppress."""
    command = ["cppcheck", "--quiet", "--addon=misra", "--enable=information"]
    command += [f"--suppressions-list={LIST}", "--template={id} {file}:{line} {message}", *words]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    assert not done.stdout
    findings = re.findall(r"(?m)^(?!unmatchedSuppression|missingIncludeSystem)\S+ \S+", done.stderr)
    return findings, set(re.findall(r"Unmatched suppression: (\S+)", done.stderr))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tosa2c, root):
    folder = tmp_path_factory.mktemp("misra")
    (folder / "control.mlir").write_text(CONTROL)
    (folder / "mask.mlir").write_text(MASK)
    whistle = root / "docs/examples/wake-word/whistle.tflite"
    for name, (arguments, _) in BUILDS.items():
        words = [whistle if word == "WHISTLE" else word for word in arguments.split()]
        subprocess.run([tosa2c, "compile", *words, "--name=m", "-o", name], cwd=folder, check=True)
    return folder


def test_the_list_has_all_findings_and_nothing_else(folder):
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda name: cppcheck(folder, *BUILDS[name][1].split(), name), BUILDS))
    assert [finding for findings, _ in runs for finding in findings] == []
    assert set.intersection(*(unneeded for _, unneeded in runs)) == set()


def test_the_manual_explains_each_deviation(root):
    cells = re.findall(r"(?m)^\| ([\d., ]+) \|", (root / "docs/misra.md").read_text())
    explained = {rule for cell in cells for rule in cell.split(", ")}
    assert explained == set(re.findall(r"(?m)^misra-c2012-([\d.]+)", LIST.read_text()))


def test_the_runtimes_loops_and_branches_have_braces(root, tmp_path):
    """cppcheck looks for these only in the file that it is given, but also under `#if 0`."""
    runtime = "".join(path.read_text() for path in (root / "runtime").glob("*.h"))
    (tmp_path / "all.c").write_text(f"#if 0\n{runtime}\nif (x) y;\n#endif\nint main(void);\n")
    findings, _ = cppcheck(tmp_path, "-DNDEBUG", "all.c")
    planted = runtime.count("\n") + 3
    assert [f for f in findings if "-15.6 " in f] == [f"misra-c2012-15.6 all.c:{planted}"]


@pytest.mark.parametrize("name", BUILDS)
def test_a_bare_block_is_there_for_its_declarations(folder, name):
    code = (folder / name / "m.c").read_text()
    for indent, body in re.findall(r"(?ms)^( +)\{\n(.*?)^\1\}", code):
        assert re.search(rf"(?m)^{indent}    (const |static |\w+ \*?\w+ = )", body), body
