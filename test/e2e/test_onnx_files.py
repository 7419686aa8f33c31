"""ONNX files as tools write them, and damaged ones."""

import json
import os
import re

import numpy as np
import pytest
from onnx_writer import (
    Graph,
    Reference,
    external,
    field,
    function,
    message,
    model,
    refusal,
    run,
    single_node,
    tensor,
)

X = np.float32([1, -2, 3, -4])
WEIGHTS = np.float32([0.5, 1.5, -2, 8])


def scaling(changes=None):
    g = Graph()
    weights = g.constant(WEIGHTS, name="weights", changes=changes)
    g.output(g.node("Mul", g.input("x", np.float32, [4]), weights, name="scale"))
    return g


def assert_scales(cli, folder, data):
    np.testing.assert_array_equal(run(cli, folder, data, [X], "--interpret"), [X * WEIGHTS])


@pytest.mark.parametrize("stored", [WEIGHTS.tobytes(), WEIGHTS.tolist()], ids=["packed", "apart"])
def test_floats_in_a_list(cli, tmp_path, stored):
    assert_scales(cli, tmp_path, model(scaling({9: None, 4: stored})))


@pytest.mark.parametrize(
    ("dtype", "changes", "expected"),
    [
        (np.int8, {5: [-128, 127, -1]}, [-128, 127, -1]),
        (np.int64, {7: [-(2**40), 2**40, 0]}, [-(2**40), 2**40, 0]),
        (np.uint32, {11: [2**32 - 256, 1, 0]}, [2**32 - 256, 1, 0]),
        (np.float16, {5: [0x3C00, 0xC000, 0x3800]}, [1, -2, 0.5]),
        (np.bool_, {5: [1, 0, 1]}, [1, 0, 1]),
        (np.int8, {2: 22, 5: [0x8F, 0x07]}, [-1, -8, 7]),
    ],
)
def test_other_numbers_in_a_list(cli, tmp_path, dtype, changes, expected):
    g = Graph()
    g.output(g.node("Cast", g.constant(np.zeros(3, dtype), changes={9: None} | changes), to=1))
    np.testing.assert_array_equal(run(cli, tmp_path, model(g), [], "--interpret"), [expected])


def test_a_sparse_initializer(cli, tmp_path):
    g = Graph()
    g.output(g.node("Identity", "w"))
    parts = {1: tensor("w", np.float32([5, 7])), 2: tensor("", np.int64([[0, 2], [1, 0]]))}
    data = model(bytes(g) + field(15, message(parts | {3: [2, 3]})))
    np.testing.assert_array_equal(
        run(cli, tmp_path, data, [], "--interpret"), [[[0, 0, 5], [7, 0, 0]]]
    )


def test_an_initializer_that_is_listed_as_an_input(cli, tmp_path):
    g = scaling()
    g.input("weights", np.float32, [4])
    assert_scales(cli, tmp_path, model(g))


def test_nodes_in_any_order(cli, tmp_path):
    g = Graph()
    x = g.input("x", np.float32, [4])
    for _ in range(20_000):
        x = g.node("Identity", x)
    g.output(g.node("Mul", x, WEIGHTS))
    g.nodes.reverse()
    assert_scales(cli, tmp_path, model(g))


def test_functions_take_attributes_and_call_each_other(cli, tmp_path):
    inner, outer, g = Graph(), Graph(), Graph()
    inner.output(inner.node("LeakyRelu", inner.input("a"), alpha=Reference("slope")))
    outer.output(outer.node("inner", outer.input("a"), domain="local", slope=Reference("leak")))
    x = g.input("x", np.float32, [4])
    g.output(g.node("outer", x, domain="local", leak=0.5), g.node("outer", x, domain="local"))
    data = model(g, functions=[function("outer", outer), function("inner", inner, slope=0.25)])
    expected = [[1, -1, 3, -2], [1, -0.5, 3, -1]]
    np.testing.assert_array_equal(run(cli, tmp_path, data, [X], "--interpret"), expected)
    cli("opt", "model.onnx", "-o", "printed.mlir")
    cli(
        "run",
        "printed.mlir",
        "--interpret",
        "--input=in0.npy",
        "--expect=out0.npy",
        "--expect=out1.npy",
    )


@pytest.mark.parametrize("offset", [0, 3])
def test_external_data(cli, tmp_path, offset):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/w.bin").write_bytes(bytes(offset) + WEIGHTS.tobytes() + b"more")
    assert_scales(cli, tmp_path, model(scaling(external("data/w.bin", offset=offset, length=16))))
    sources = json.loads(cli("compile", "model.onnx", "-o", "c", "--format=json").stdout)["sources"]
    assert sorted(map(os.path.basename, sources)) == ["model.onnx", "w.bin"]
    assert "destroy the input" in cli("opt", "model.onnx", "-o", "data/w.bin", status=1).stderr


def test_a_download_cache_links_both_files_to_one_folder(cli, tmp_path):
    for name in ("blobs", "snapshot"):
        (tmp_path / name).mkdir()
    files = {"model.onnx": model(scaling(external("w.bin"))), "w.bin": WEIGHTS.tobytes()}
    for number, (name, data) in enumerate(files.items()):
        (tmp_path / f"blobs/{number}").write_bytes(data)
        (tmp_path / "snapshot" / name).symlink_to(f"../blobs/{number}")
    np.save(tmp_path / "x.npy", X)
    cli("run", "snapshot/model.onnx", "--input=x.npy", "--interpret")
    np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), X * WEIGHTS)


@pytest.mark.parametrize(
    ("location", "entries", "said"),
    [
        ("{outside}/w.bin", {}, "must be relative"),
        ("../inner2/w.bin", {}, "must be relative"),
        ("link.bin", {}, "links out of the model's folder"),
        ("linked/w.bin", {}, "links out of the model's folder"),
        ("pipe", {}, "not a regular file"),
        ("absent.bin", {}, "No such file"),
        ("w.bin", {"offset": 4}, "has only 16"),
        ("w.bin", {"offset": 2**64 - 8}, "has only 16"),
        ("w.bin", {"offset": -4}, "the offset of external data"),
        ("w.bin", {"length": 12}, "holds 12 bytes, but its 4 elements of float32 take 16"),
    ],
)
def test_bad_external_data(cli, tmp_path, location, entries, said):
    inner, outside = tmp_path / "inner", tmp_path / "inner2"
    for folder in (inner, outside):
        folder.mkdir()
        (folder / "w.bin").write_bytes(WEIGHTS.tobytes())
    (inner / "link.bin").symlink_to(outside / "w.bin")
    (inner / "linked").symlink_to(outside)
    os.mkfifo(inner / "pipe")
    changes = external(location.format(outside=outside), **entries)
    (inner / "model.onnx").write_bytes(model(scaling(changes)))
    assert said in cli("compile", "inner/model.onnx", status=1, timeout=60).stderr


def test_external_data_needs_the_models_folder(cli, tmp_path):
    (tmp_path / "w.bin").write_bytes(WEIGHTS.tobytes())
    (tmp_path / "model.onnx").write_bytes(model(scaling(external("w.bin"))))
    with (tmp_path / "model.onnx").open("rb") as file:
        assert "must be read from its file" in cli("opt", "-", stdin=file, status=1).stderr


def test_every_truncation_is_refused(cli, tmp_path):
    data = model(scaling())
    for length in range(1, data.index(field(8, message({1: "", 2: 21}))) + 1, 3):
        assert "cut short" in refusal(cli, tmp_path, data[:length])


def of_nodes(*nodes, opset=21, functions=()):
    """Each is an operator, its inputs and its output."""
    g = Graph()
    g.input("x", np.float32, [4])
    for operator, *inputs, output in map(str.split, nodes):
        domain, _, operator = operator.rpartition(".")
        g.node(operator, *inputs, outputs=[output], domain=domain)
    g.output("y")
    return model(g, opset, functions)


def calling_itself(times):
    body = Graph()
    x = body.input("a")
    for _ in range(times):
        x = body.node("f", x, domain="local")
    body.output(x)
    return of_nodes("local.f x y", functions=[function("f", body)])


def doubling(levels):
    functions = []
    for level in range(levels):
        body = Graph()
        x = body.input("a")
        for _ in range(2 if level else 0):
            x = body.node(f"f{level - 1}", x, domain="local")
        body.output(x)
        functions.append(function(f"f{level}", body))
    return of_nodes(f"local.f{levels - 1} x y", functions=functions)


def nested(depth):
    graph = b""
    for _ in range(depth):
        branch = message({1: "then_branch", 6: graph, 20: 5})
        graph = field(1, message({4: "If", 5: branch}))
    return model(graph)


BAD = {
    "depends on its own result": lambda: of_nodes("Add x b a", "Neg a b", "Neg b y"),
    "the tensor 'w' is missing": lambda: of_nodes("Add x w y"),
    "the tensor 'y' is missing": lambda: of_nodes("Neg x z"),
    "'y' is defined twice": lambda: of_nodes("Neg x y", "Abs x y"),
    "cannot do without its input #1": lambda: of_nodes("Add x y"),
    "which is too many": lambda: of_nodes("Neg x x y"),
    "of opset 99": lambda: of_nodes("Neg x y", opset=99),
    "lacks the operator none": lambda: of_nodes("none x low", "Clip x low y"),
    "names no opset": lambda: of_nodes("Softmax x y", opset=None),
    "holds 16 bytes, but its 5 elements": lambda: model(scaling({1: [5]})),
    "holds 16 bytes, but its 1099511627776 elements": lambda: model(scaling({1: [2**40]})),
    "negative size -4": lambda: model(scaling({1: [-4]})),
    "holds string": lambda: model(scaling({2: 8})),
    "needs float32 for its input #1, not int32": lambda: model(scaling({2: 6})),
    "the wrong encoding": lambda: model(scaling({2: "one"})),
    "attribute 'broadcast'": lambda: single_node("Add", [X, X], opset=6, broadcast=1),
    "needs a float for its attribute 'alpha'": lambda: single_node("Elu", [X], alpha="1"),
    "lacks the operator Sin on int32": lambda: single_node("Sin", [X.astype(np.int32)]),
    "is uint64, a type that tosa2c lacks": lambda: single_node("Abs", [np.uint64([1])]),
    "calls functions in a cycle": lambda: calling_itself(2),
    "expand past the limit": lambda: doubling(40),
    "more than the limit of 2147483647 elements": lambda: single_node(
        "AffineGrid", [np.zeros((1, 2, 3), np.float32)], np.int64([1, 1, 1, 1 << 46])
    ),
    "nesting is deeper than the limit": lambda: nested(5000),
}


@pytest.mark.parametrize("said", BAD)
def test_bad_models(cli, tmp_path, said):
    assert said in refusal(cli, tmp_path, BAD[said]())


def test_all_missing_operators_are_listed_once(cli, tmp_path):
    data = of_nodes("Odd x a", "my.Own a b", "Odd b y", "Unused x z")
    found = re.findall(r"lacks the operator (\S+) .*layer '(\w+)'", refusal(cli, tmp_path, data))
    assert found == [("Odd", "a"), ("my.Own", "b")]


def test_tosa_for_other_tools(cli, tmp_path):
    image = np.zeros((1, 2, 5, 5), np.uint8)
    g = Graph()
    x = g.node("Cast", g.input("image", image.dtype, image.shape), to=1)
    g.output(
        g.node("Softmax", g.node("Conv", x, np.ones((3, 2, 2, 2), np.float32), strides=[2, 2]))
    )
    (tmp_path / "model.onnx").write_bytes(model(g))
    cli("validate", "model.onnx")
    printed = cli("opt", "model.onnx", "--onnx-to-tosa").stdout
    assert "tosa.conv2d" in printed and '"onnx.' not in printed
