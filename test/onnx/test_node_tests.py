from collections import Counter

import pytest
from node_tests import cases, verdict

LEAST_RIGHT = 1800


def test_most_are_right_and_none_is_wrong():
    verdicts = {case.name: verdict(case, "interpret") for case in cases()}
    assert {name: said for name, (kind, said) in verdicts.items() if kind == "wrong"} == {}
    assert Counter(kind for kind, _ in verdicts.values())["right"] >= LEAST_RIGHT


@pytest.mark.parametrize("case", cases()[::5], ids=lambda case: case.name)
def test_compiled(case):
    kind, said = verdict(case, "tcc")
    assert kind != "wrong", said
