"""`bench --layers` holds each layer against the machine's peaks.

No time is judged here. A share times the median is the least cost, and that times the peak's rate
gives back the work that was counted.
"""

import csv
import json

import pytest
from models import Network

WORDS = ["bench", "model.mlir", "--layers", "--strategy=direct", "--rounds=1", "--cflags=-O1"]


def function(tmp_path, arguments, result, body):
    (tmp_path / "model.mlir").write_text(
        f"func.func @main({arguments}) -> {result} {{\n{body}\nreturn %y : {result} }}"
    )


def product(tmp_path, size):
    matrix, one = f"tensor<1x{size}x{size}xf32>", "tensor<1xf32>"
    body = f"""%z = tosa.const values(dense<0.0> : {one}) : () -> {one}
        %y = tosa.matmul %a, %b, %z, %z : ({matrix}, {matrix}, {one}, {one}) -> {matrix}"""
    function(tmp_path, f"%a: {matrix}, %b: {matrix}", matrix, body)


def counted(cli, *words, threads=1):
    """Return the peak that binds the last layer, and how much of its work that has."""
    race = json.loads(cli(*WORDS, *words, f"--threads={threads}", "--format=json").stdout)
    layer = race["results"][0]["layers"][-1]
    (peak,) = (peak for peak in race["peaks"] if peak["name"] == layer["bound"])
    return peak, layer["peak_share"] * layer["median"] * peak["rate"] * threads


@pytest.mark.parametrize(("target", "threads"), [("native", 1), ("generic", 2), ("scalar", 1)])
def test_a_large_product_is_bound_by_its_multiplications(cli, tmp_path, target, threads):
    product(tmp_path, 192)
    peak, work = counted(cli, f"--target={target}", threads=threads)
    assert (peak["name"], peak["unit"]) == ("f32", "products")
    assert work == pytest.approx(192**3)


def test_an_integer_layer_is_held_to_its_own_instruction(cli, tmp_path):
    net = Network((1, 8, 8, 256))
    net.save(tmp_path, net.conv(net.input, 64, kernel=1))
    cli("compile", "model.mlir", "--target=native", "--strategy=direct")
    peak, work = counted(cli, "--target=native")
    assert peak["unit"] == "products" and work == pytest.approx(8 * 8 * 256 * 64)
    source = "".join(path.read_text() for path in tmp_path.glob("model*.c"))
    assert f"dot_{peak['name']}(" in source or "dot_" not in source


def test_a_slice_is_bound_by_the_bytes_that_it_moves(cli, tmp_path):
    whole, part, pair = "tensor<512x512xf32>", "tensor<4x500xf32>", "!tosa.shape<2>"
    shape = "tosa.const_shape {{values = dense<{}> : tensor<2xindex>}} : () -> !tosa.shape<2>"
    body = f"""%start = {shape.format([3, 5])}
        %size = {shape.format([4, 500])}
        %y = tosa.slice %x, %start, %size : ({whole}, {pair}, {pair}) -> {part}"""
    function(tmp_path, f"%x: {whole}", part, body)
    peak, work = counted(cli, "--target=generic")
    assert (peak["name"], peak["unit"]) == ("L1", "bytes")
    assert work == pytest.approx(2 * 4 * 500 * 4)


def test_a_long_chain_is_bound_by_its_operations(cli, tmp_path):
    row, steps = "tensor<1000xf32>", 40
    names = ["%x", *(f"%v{i}" for i in range(1, steps)), "%y"]
    body = "\n".join(
        f"{names[i + 1]} = tosa.sub %x, {names[i]} : ({row}, {row}) -> {row}" for i in range(steps)
    )
    function(tmp_path, f"%x: {row}", row, body)
    peak, work = counted(cli, "--target=generic")
    assert peak["name"] == "operations" and work == pytest.approx(steps * 1000)


def test_a_layer_in_a_branch_has_no_share(cli, tmp_path):
    row = "tensor<64xf32>"
    body = f"""%y = tosa.cond_if %c : tensor<i1> -> {row} {{
        %e = tosa.exp %x : ({row}) -> {row}
        tosa.yield %e : {row} }} else {{
        %t = tosa.tanh %x : ({row}) -> {row}
        tosa.yield %t : {row} }}"""
    function(tmp_path, f"%c: tensor<i1>, %x: {row}", row, body)
    (result,) = json.loads(cli(*WORDS, "--target=scalar", "--format=json").stdout)["results"]
    assert {(layer["peak_share"], layer["bound"]) for layer in result["layers"]} == {(0, None)}


def test_every_format_names_the_peak(cli, tmp_path):
    product(tmp_path, 96)
    words = [*WORDS, "--target=scalar"]
    text, page, table = (cli(*words, f"--format={form}").stdout for form in ("text", "html", "csv"))
    assert "% f32 " in text and "Peaks of one core:\n  f32 " in text
    assert "%<td class=name>f32<" in page and "<b>L1</b>" in page
    whole, layer = csv.DictReader(table.splitlines())
    assert (whole["bound"], layer["bound"]) == ("", "f32") and float(layer["peak_share"]) > 0
