"""tosa2c and mlir-opt-22 accept the same mutants, but for what docs/passes.md lists."""

import re
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from mutants import SHAPE, Tensor, function, mutants
from verdicts import verdicts

EXTENSIONS = "int16,int4,bf16,fp8e4m3,fp8e5m2,fft,variable,controlflow,doubleround,inexactround"
FULL = f"--tosa-attach-target=profiles=pro_int,pro_fp extensions={EXTENSIONS},dynamic"
STRICT = "--tosa-validate=strict-op-spec-alignment"

# Each reason is matched against the message of the one tool that refuses.
MISFITS = {
    "shapes that do not fit": r"inferred type|(b|weight) dimension|(start|size) (values|\+)"
    "|'tosa.resize' op calculated",
    "a matmul that broadcasts": "broadcasting the batch",
    "-1 in tile": "'multiples' to be positive, got -1",
    "a resize mode with the other's types": "mode (BILINEAR|NEAREST_NEIGHBOR)",
}
WITHOUT_MEANING = {
    "values without a meaning": "table size|shift <= 63|(offset|border)[XY] /|scale numerator"
    "|cannot be unsigned|scale32 is not allowed|padding value must|is too small",
}
OUR_VERIFIER = {
    "an accumulator of the wrong kind": "accumulator type for",
    "identity between types": "'tosa.identity' op expect input and output",
    "a reshape to no elements": "elements into 0",
}
MLIR_VERIFIER = {
    "departures": "matching ranks|wholly divisible|accumulator type|zero point must|_zp of 0"
    r"|scalar tensor .* but got 'tensor<\w+>'|rank 1, but got 'tensor<\w+>'|1-d .* 'tensor<\w+>'"
    "|'tosa.(intdiv|gather|scatter)' op operand",
    "left to the validator": r"'tensor<(\w+x)?0x|\+ -1 ",
    "a matmul of another rank": "'tosa.matmul' op operand #. must be 3-d",
    "unknown extents": r"-9223372036854775808|'tensor<\*x|not broadcast compatible",
}
DRAFT_ROWS = {
    "rows that came after MLIR 22": "'tosa.(cast|gather|scatter)' op .*did not align.*i64"
}
MODES = {
    "verifier": ([], OUR_VERIFIER, MLIR_VERIFIER),
    "validate": ([FULL, "--tosa-validate"], MISFITS | WITHOUT_MEANING, DRAFT_ROWS),
    "strict": ([FULL, STRICT], MISFITS, {}),
    "integer profile": (["--tosa-attach-target=profiles=pro_int", STRICT], MISFITS, {}),
    "float profile": (
        ["--tosa-attach-target=profiles=pro_fp extensions=bf16", STRICT],
        MISFITS,
        {},
    ),
}


@pytest.mark.parametrize("mode", MODES)
def test_same_verdicts(tosa2c: Path, mode: str) -> None:
    flags, only_we_refuse, only_mlir_refuses = MODES[mode]
    modules = list(mutants())
    ours = verdicts([str(tosa2c), "opt", *flags], modules)
    theirs = verdicts(["mlir-opt-22", "--mlir-disable-threading", *flags], modules)
    counts: Counter[str] = Counter()
    unexplained = []
    for module, our, their in zip(modules, ours, theirs, strict=True):
        if bool(our) == bool(their):
            counts["both refuse" if our else "both accept"] += 1
            counts["in the same words"] += bool(our and their and our.startswith(their))
            continue
        reasons = only_we_refuse if our else only_mlir_refuses
        found = [r for r, pattern in reasons.items() if re.search(pattern, our or their or "")]
        if found:
            counts[f"only {'tosa2c' if our else 'MLIR'} refuses: {found[0]}"] += 1
        else:
            unexplained.append(f"tosa2c: {our}\nMLIR: {their}\n{module}")
    print(f"\n{mode}, {len(modules)} modules:", *sorted(counts.items()), sep="\n  ")
    assert not unexplained, f"{len(unexplained)} differ:\n" + "\n\n".join(unexplained[:10])
    assert counts["both accept"] and counts["both refuse"]


def test_same_inferred_shapes(tosa2c: Path) -> None:
    tools = [[str(tosa2c), "opt"], ["mlir-opt-22"]]
    opened = {
        function(
            replace(use, tensors=use.operands + tuple(Tensor(t.elem, None) for t in use.results))
        )
        for use in mutants().values()
        if all(tensor.elem in ("i1", "i8", "i32", "f32", SHAPE) for tensor in use.tensors)
    }
    modules = sorted(opened)
    for command in (
        [*tools[0], "--tosa-validate=default-to-full-target allow-departures tosa-version=1.0"],
        [*tools[1], "--tosa-infer-shapes"],
    ):
        modules = [m for m, e in zip(modules, verdicts(command, modules), strict=True) if not e]
    ours, theirs = (inferred_types(tool, modules) for tool in tools)
    differing = [
        f"tosa2c: {our}\nMLIR: {their}\n{module}"
        for module, our, their in zip(modules, ours, theirs, strict=True)
        if not knows_as_much(our, their) and "tensor<*" not in module.partition("->")[0]
    ]
    same = sum(our == their for our, their in zip(ours, theirs, strict=True))
    print(f"\ninference, {len(modules)} modules: {same} with the same types")
    assert modules and not differing, f"{len(differing)} differ:\n" + "\n\n".join(differing[:30])


def inferred_types(tool: list[str], modules: list[str]) -> list[str]:
    printed = subprocess.run(
        [*tool, "--tosa-infer-shapes", "--split-input-file", "-"],
        input="\n// -----\n".join(modules),
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    return re.findall(r"= tosa\.(?!const)\w+ .* -> \(?tensor<(.*?)>", printed)


def knows_as_much(our: str, their: str) -> bool:
    return bool(re.fullmatch(their.replace("?", r"[\d?]+").replace("*x", ".*"), our))
