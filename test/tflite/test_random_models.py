"""Random models against TensorFlow Lite Micro. compare.py runs other seeds, or one."""

import pytest
from compare import check
from random_models import NAMES

SEEDS = range(55)


@pytest.mark.parametrize("name", NAMES)
def test_agrees(tosa2c, tmp_path, name):
    faults = [check(tosa2c, tmp_path, name, seed) for seed in SEEDS]
    assert [fault for fault in faults if fault] == []
