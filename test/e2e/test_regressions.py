"""Small graphs on which compiled code was once wrong. Any input must suit each of them."""

import re
from pathlib import Path

import numpy as np
import pytest
from random_graphs.elements import is_float, limits, representable
from random_graphs.harness import call

CASES = sorted((Path(__file__).parent / "Inputs/regressions").glob("*.mlir"))


def save_inputs(text, folder):
    generator = np.random.default_rng(0)
    arguments = re.search(r"@main\((.*?)\)", text)[1]
    for i, (extents, elem) in enumerate(re.findall(r"tensor<((?:\d+x)*)(\w+)>", arguments)):
        shape = [int(extent) for extent in extents.split("x")[:-1]]
        if is_float(elem):
            values = generator.uniform(-4, 4, shape)
        else:
            values = generator.integers(*limits(elem), shape, endpoint=True)
        np.save(folder / f"in{i}.npy", representable(values, elem))
        yield f"--input=in{i}.npy"


@pytest.mark.parametrize("model", CASES, ids=lambda path: path.stem)
def test_compiled_code_agrees_with_the_interpreter(tosa2c, tmp_path, model):
    text = model.read_text()
    flags = re.findall(r"^// FLAG: (.*)", text, re.MULTILINE)
    run = [tosa2c, "run", model, *save_inputs(text, tmp_path)]
    call([*run, "--output-dir=want", "--interpret"], tmp_path, may_warn=True)
    call([*run, "--output-dir=got", *flags], tmp_path)
    results = list((tmp_path / "want").iterdir())
    assert results
    for path in results:
        got, want = np.load(tmp_path / "got" / path.name), np.load(path)
        if want.dtype.kind == "f":
            np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-5)
        else:
            np.testing.assert_array_equal(got, want)
