"""Schedules and MLIR text read the same, to the line number, however an editor saved them."""

import pytest

pytestmark = [
    pytest.mark.parametrize("end", [b"\r", b"\r\n"]),
    pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"]),
]

SCHEDULE = b"""# A comment.
tosa2c-schedule 1
target generic  # Another.

layer 1 conv2d 4x2x8x2xf32 direct  # line 12 of the model
  nest 1 i by 2, oc by 8, ic unroll, i unroll, oc lanes
layer 2 max_pool2d 2x8x2x2xf32 naive
"""
PARTS = b"""// The first part.
func.func @good() { return }
// -----

// expected-error@+1 {{%x}}
func.func @bad() { return %x : tensor<1xi8> }
"""


@pytest.fixture
def tiny(root):
    return root / "docs/examples/walkthrough/tiny.mlir"


@pytest.fixture
def outcomes(cli, tmp_path, mark, end):
    """What the command prints for the clean text as `file`, once the other form has agreed."""

    def run(text, *words, status=0):
        printed = []
        for form in (text, mark + text.replace(b"\n", end)):
            (tmp_path / "file").write_bytes(form)
            done = cli(*words, status=status)
            printed.append(done.stdout + done.stderr)
        assert printed[0] == printed[1]
        return printed[0]

    return run


def test_a_schedule(outcomes, tiny):
    printed = outcomes(SCHEDULE, "report", tiny, "--schedule=file", "--format=json")
    assert "i by 2, oc by 8" in printed and '"naive"' in printed


def test_an_error_in_a_schedule(outcomes, tiny):
    assert "file:8:1:" in outcomes(
        SCHEDULE + b"wrong\n", "report", tiny, "--schedule=file", status=1
    )


def test_the_lines_of_a_model(outcomes, tiny):
    assert '"line": 17' in outcomes(tiny.read_bytes(), "report", "file", "--format=json")


def test_parts_and_expected_errors(outcomes):
    assert "@good" in outcomes(PARTS, "opt", "file", "--split-input-file", "--verify-diagnostics")
    assert "file:6:" in outcomes(PARTS, "opt", "file", "--split-input-file", status=1)


FOREIGN = b"""func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = math.exp %x : tensor<2xf32>
  %1 = math.sin %0 : tensor<2xf32>
  return %1 : tensor<2xf32>
}
"""


def test_ops_of_other_dialects_end_with_their_lines(outcomes):
    assert "%1 = math.sin %0 : tensor<2xf32>\n" in outcomes(FOREIGN, "opt", "file")
    unreadable = FOREIGN.replace(b"math.exp", b"math.exp @symbol")
    assert "'math.exp', 'math.sin'" in outcomes(unreadable, "opt", "file", status=1)
