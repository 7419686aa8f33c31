"""Arm's tests for a few operators. docs/testing.md has the command for all of them."""

import pytest
from arm_suite import DRAFT, find_tests, generate, judge

OPERATORS = ("clz", "exp", "while_loop")
DRAFT_OPERATORS = ("concat_shape", "slice_shape")


@pytest.fixture(scope="module")
def arm_tests(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm")
    generate(folder / "released", OPERATORS, ("controlflow",))
    generate(folder / "draft", DRAFT_OPERATORS, ("shape",), DRAFT)
    return find_tests(folder / "released") + find_tests(folder / "draft")


@pytest.mark.parametrize("flag", ["--interpret", "--target=generic"])
def test_arm_agrees(tosa2c, arm_tests, flag):
    verdicts = {test.name: judge(tosa2c, test, [flag]) for test in arm_tests}
    assert {kind for kind, _ in verdicts.values()} == {"valid", "invalid"}
    assert {name: fault for name, (_, fault) in verdicts.items() if fault} == {}
