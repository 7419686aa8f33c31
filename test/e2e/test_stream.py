"""--stream: the model on each whole window is the oracle, from the first call on."""

import json
import os
import re

import numpy as np
import pytest
from onnx_writer import Graph
from onnx_writer import model as onnx_model
from sliding_networks import Network, random_network
from tflite_writer import Model

QUICK = ("--cflags=-O0 -DTOSA2C_EMULATE",)
SEEDS = int(os.environ.get("TOSA2C_STREAM_SEEDS", "40"))


def windows_of(hops, axis, rows, fill=0):
    """Of frames that come a hop at a time. Both have a leading axis of calls."""
    hop = hops.shape[axis + 1]
    shape = list(hops.shape[1:])
    shape[axis] = rows
    frames = np.concatenate([np.full(shape, fill, hops.dtype), *hops], axis)
    starts = range(hop, frames.shape[axis] - rows + 1, hop)
    return np.stack([frames.take(range(start, start + rows), axis) for start in starts])


def check(cli, p, hops, *flag_sets, axis=1, fill=0):
    """`hops` has one for each of the first inputs."""
    streams = []
    for i, hop in enumerate(hops):
        whole = np.load(p.folder / f"in{i}.npy")
        streams.append(whole.take(range(hop), axis + 1))
        np.save(p.folder / f"in{i}.npy", windows_of(streams[i], axis, whole.shape[axis + 1], fill))
    wanted = p.run(cli, "--interpret")
    for i, stream in enumerate(streams):
        np.save(p.folder / f"in{i}.npy", stream)
    words = [f"--stream=in{i}={axis},{hop}" for i, hop in enumerate(hops)]
    for flags in flag_sets:
        for got, want in zip(p.run(cli, *words, *flags), wanted, strict=True):
            tolerance = 1e-4 * np.abs(want).max() if want.dtype.kind == "f" else 0
            assert got.shape == want.shape
            np.testing.assert_allclose(got, want, rtol=0, atol=tolerance)
    return json.loads(cli("report", "model.mlir", "--format=json", *words).stdout)


def streamed(report):
    return [(x["rows_per_call"], x["reason"]) for x in report["streamed_layers"]]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_networks(cli, tmp_path, seed):
    p = Network(seed, "f32" if seed % 4 == 3 else "i8", calls=24)
    p.save(tmp_path, *random_network(p))
    target = p.choose.choice(("scalar", "generic", "x86-64-avx2"))
    goal = p.choose.choice(("speed", "speed", "memory"))
    compiled = [[*QUICK, f"--target={target}", f"--optimize={goal}"]] if seed % 3 == 0 else []
    check(cli, p, [p.choose.choice((1, 2, 2, 3, 4, 6, 12))], ["--interpret"], *compiled)


def test_each_layer_makes_its_new_rows_in_place(cli, tmp_path):
    p = Network(calls=30)
    x = p.convolution(p.window((1, 40, 1, 8)), 3, 32)
    x = p.convolution(x, 4, 32, stride=2)
    x = p.add(p.convolution(x, 3, dilation=4), p.slice(x, 1, 8, 10))
    p.save(tmp_path, p.convolution(x, 10, 4))
    report = check(cli, p, [2], ["--interpret"], QUICK, [*QUICK, "--self-test", "--io=workspace"])
    assert streamed(report) == [(2, None), (1, None), (1, None), (1, None)]
    assert report["macs"] == 2 * 3 * 8 * 32 + 4 * 32 * 32 + 3 * 32 + 10 * 32 * 4
    for_m4 = cli("compile", "model.mlir", "--stream=in0=1,2", "--target=cortex-m4", "--format=json")
    assert json.loads(for_m4.stdout)["workspace_bytes"] < 10 * 32 * 3


def test_causal_padding_that_no_result_reads_costs_nothing(cli, tmp_path):
    p = Network(calls=40)
    x = p.window((1, 32, 1, 4))
    for dilation in (1, 2, 4):
        x = p.add(x, p.convolution(x, 3, 4, dilation, before=2 * dilation))
    p.save(tmp_path, p.slice(x, 1, 31, 1))
    assert streamed(check(cli, p, [1], QUICK)) == [(1, None)] * 3


def test_the_report_says_why_rows_are_recomputed(cli, tmp_path):
    p = Network(calls=12)
    x = p.convolution(p.window((1, 21, 1, 4)), 3, 4, before=1, after=1)
    placed = p.add(x, p.weights(x.shape))
    strided = p.convolution(p.convolution(x, 3, stride=2), 1, 4)
    p.save(tmp_path, strided, p.reduce("max", x, 1), placed)
    assert streamed(check(cli, p, [3], ["--interpret"])) == [
        (5, "padding in time reaches 2 of them"),
        (21, "one of its constants differs from one place in the window to the next"),
        (10, "its stride of 2 does not divide the hop, of 3 here"),
        (10, "it reads a layer that is recomputed"),
        (21, "it reads the whole window at once"),
    ]
    for form in ("text", "html"):
        said = cli("report", "model.mlir", "--stream=in0=1,3", f"--format={form}").stdout
        assert "its stride of 2 does not divide the hop" in said


def test_samples_are_cut_into_frames(cli, tmp_path):
    p = Network(elem="f32", calls=12)
    frames = p.reshape(p.window((160,)), (1, 10, 1, 16))
    p.save(tmp_path, p.convolution(p.convolution(frames, 2, 8), 9, 2))
    assert streamed(check(cli, p, [32], QUICK, axis=0)) == [(2, None), (1, None)]


@pytest.mark.parametrize("hops", [(2, 2), (2, 1)])
def test_two_windows(cli, tmp_path, hops):
    p = Network(calls=12)
    a, b = (p.convolution(p.window((1, 16, 1, 4)), 3, 4) for _ in hops)
    p.save(tmp_path, p.convolution(p.add(a, b), 5, 2))
    report = check(cli, p, hops, QUICK)
    assert streamed(report)[-1][0] == (2 if hops[0] == hops[1] else 10)


def test_a_loop_reads_a_kept_window(cli, tmp_path):
    p = Network(elem="f32", calls=12)
    x = p.convolution(p.window((1, 9, 1, 4)), 3, 4)
    p.save(tmp_path, *p.repeat(2, [x], lambda _, y: [p.op("tanh", y)]))
    assert streamed(check(cli, p, [1], QUICK))[0] == (1, None)


def test_quant_gives_the_frames_not_yet_seen(cli, tmp_path):
    p = Network(calls=4)
    p.save(tmp_path, p.convolution(p.window((1, 9, 1, 4)), 3, 4))
    check(cli, p, [1], ["--interpret", "--quant=in0=0.5,83"], fill=83)


@pytest.mark.parametrize(("elem", "zero_point"), [("i8", -77), ("u8", 200)])
def test_a_tflite_window_starts_at_its_zero_point(cli, tmp_path, elem, zero_point):
    model = Model()
    g = model.main
    x = g.input([1, 6, 2], elem, scale=0.5, zero_point=zero_point)
    g.outputs = [g.op("LOGISTIC", [x], g.tensor([1, 6, 2], elem, scale=1 / 256, zero_point=0))]
    (tmp_path / "m.tflite").write_bytes(bytes(model))
    hops = (zero_point + np.arange(-8, 8).reshape(4, 1, 2, 2)).astype(elem[0] + "1")
    np.save(tmp_path / "hops.npy", hops)
    np.save(tmp_path / "windows.npy", windows_of(hops, 1, 6, zero_point))
    cli("run", "m.tflite", "--calls=4", "-iwindows.npy", "--interpret", "-o", "whole")
    cli(
        "run", "m.tflite", "--calls=4", "-ihops.npy", "--stream=in0=-2,2", "--expect=whole/out0.npy"
    )


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--stream=in0=1", 2, "takes an input, its axis of time and a positive number"),
        ("--stream=in0=1,0", 2, "takes an input, its axis of time and a positive number"),
        ("--stream=in1=1,1", 1, "has no argument 'in1'"),
        ("--stream=in0=4,1", 1, "argument 0 is tensor<1x9x1x4xi8>, which has no axis 4"),
        ("--stream=in0=1,10", 1, "a hop of 10 is longer than the window"),
        ("--stream=in0=1,1 --stream=0=1,2", 1, "argument 0 is a window already"),
        ("--stream=in0=1,1 --state=in0=out0", 1, "argument 0 is state already"),
    ],
)
def test_windows_that_cannot_hold(cli, tmp_path, words, status, message):
    p = Network()
    p.save(tmp_path, p.convolution(p.window((1, 9, 1, 4)), 1))
    assert message in cli("compile", "model.mlir", *words.split(), status=status).stderr


def test_a_whole_window_is_no_hop(cli, tmp_path):
    p = Network()
    p.save(tmp_path, p.convolution(p.window((1, 9, 1, 4)), 3))
    said = cli("run", "model.mlir", "-iin0.npy", "--stream=in0=1,2", status=1).stderr
    assert "but argument 0 is tensor<1x2x1x4xi8>" in said


def save_filter(folder):
    g = Graph()
    x = g.input("x", np.float32, [1, 1, "frames"])
    g.output(g.node("Conv", x, np.float32([[[1, 2, 3]]]), name="taps\x1b"))
    (folder / "model.onnx").write_bytes(onnx_model(g))


def test_the_report_names_the_layers_of_a_model_without_lines(cli, tmp_path):
    save_filter(tmp_path)
    said = cli("report", "model.onnx", "--shape=frames=9", "--stream=x=2,1").stdout
    assert re.search(r"^tosa.conv2d +- +7 +1  \(layer 'taps\\1B'\)$", said, re.MULTILINE)


def test_a_table_of_shapes_tells_its_windows_apart(cli, tmp_path):
    save_filter(tmp_path)
    cli("compile", "model.onnx", "--shape=frames=9,5", "--stream=x=2,2", "-o", "out")
    assert "int32_t in0_window[3];" in (tmp_path / "out" / "model.h").read_text()
    rows = re.findall(r"_IN0_SHAPE, \{(.*?)\}", (tmp_path / "out" / "model.c").read_text())
    assert rows == ["1, 1, 5", "1, 1, 9"]
