"""Generated C departs from MISRA C only as docs/misra.md says."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch

import pytest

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

# A constant that has no literal, and so is written as a string.
MASK = """
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %mask = "tosa.const"() <{values = dense<[VALUES]> : tensor<64xf32>}> : () -> tensor<64xf32>
  %0 = tosa.add %x, %mask : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %0 : tensor<64xf32>
}""".replace("VALUES", ", ".join(["0xFF800000", "1.0", "2.0", "3.0"] * 16))

ARM = "--platform=unix32 -D__GNUC__=12 -D__arm__ -D__ARM_FP=4 -D__ARM_FEATURE_DSP"
X86 = "-D__GNUC__=12 -D__x86_64__ -D__SSE2__ -D__SSE2_MATH__ -D__AVX2__ -D__FMA__"

# For each folder: the arguments of `compile`, and cppcheck's.
BUILDS = {
    "m4": ("WHISTLE --target=cortex-m4 --self-test --weights=file", ARM),
    "m55": ("WHISTLE --target=cortex-m55", f"{ARM} -D__ARM_FEATURE_MVE=3"),
    "scalar": ("control.mlir --target=scalar --slice=100 --pool=a=200 --pool=b=1K", "-DNDEBUG"),
    "generic": ("mask.mlir --target=generic", X86),
}


def cppcheck(folder, *words):
    """Each finding as (id, file, line). Trouble with parsing is a finding too."""
    command = ["cppcheck", "--quiet", "--addon=misra", "--enable=information"]
    command += ["--suppress=missingIncludeSystem", "--suppress=unmatchedSuppression"]
    command += ["--template={id}:{file}:{line}", *words]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    assert not done.stdout
    return {tuple(line.split(":")) for line in done.stderr.splitlines()}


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


@pytest.fixture(scope="module")
def deviations(root):
    """Each as (id, pattern of files)."""
    text = (root / "docs/misra-deviations.txt").read_text()
    return {(rule, files or "*") for rule, files in re.findall(r"(?m)^(misra[^:\n]*):?(.*)", text)}


def covers(deviation, finding):
    return deviation[0] == finding[0] and fnmatch(finding[1], deviation[1])


def test_the_list_has_all_findings_and_nothing_else(folder, deviations):
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(lambda name: cppcheck(folder, *BUILDS[name][1].split(), name), BUILDS)
        findings = set().union(*runs)
    assert {f for f in findings if not any(covers(d, f) for d in deviations)} == set()
    assert {d for d in deviations if not any(covers(d, f) for f in findings)} == set()


def test_cppcheck_reads_the_list(folder, root):
    listed = f"--suppressions-list={root}/docs/misra-deviations.txt"
    assert cppcheck(folder, listed, "-DTOSA2C_PLAIN_C", "generic") == set()


def test_the_manual_explains_each_deviation(root, deviations):
    cells = re.findall(r"(?m)^\| ([\d., ]+) \|", (root / "docs/misra.md").read_text())
    explained = {f"misra-c2012-{rule}" for cell in cells for rule in cell.split(", ")}
    assert explained == {rule for rule, _ in deviations}


def test_the_runtimes_loops_and_branches_have_braces(root, tmp_path):
    """cppcheck looks for these only in the file that it is given, but also under `#if 0`."""
    runtime = "".join(path.read_text() for path in (root / "runtime").glob("*.h"))
    (tmp_path / "all.c").write_text(f"#if 0\n{runtime}\nif (x) y;\n#endif\nint main(void);\n")
    lines = [f[2] for f in cppcheck(tmp_path, "-DX", "all.c") if f[0] == "misra-c2012-15.6"]
    assert lines == [str(runtime.count("\n") + 3)]


@pytest.mark.parametrize("name", BUILDS)
def test_a_bare_block_is_there_for_its_declarations(folder, name):
    code = (folder / name / "m.c").read_text()
    for indent, body in re.findall(r"(?ms)^( +)\{\n(.*?)^\1\}", code):
        assert re.search(rf"(?m)^{indent}    (const |static |\w+ \*?\w+ = )", body), body
