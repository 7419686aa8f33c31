import pytest
from random_nodes import NAMES, random_node
from sweep import verdict


@pytest.mark.parametrize("name", NAMES)
def test_against_onnx_runtime(name):
    ways = ["native", "tcc", "tcc", *["interpret"] * 22]
    verdicts = [verdict(random_node(name, seed), way) for seed, way in enumerate(ways)]
    assert {seed: said for seed, (kind, said) in enumerate(verdicts) if kind == "wrong"} == {}
    assert sum(kind == "right" for kind, _ in verdicts) > len(ways) / 2
