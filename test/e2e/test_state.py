"""--state: the caller's own loop over the plain model is the oracle."""

import json
import random
import subprocess

import numpy as np
import pytest
from program import Program, with_extent

QUICK = ("--cflags=-O0 -DTOSA2C_EMULATE",)


class Decoder(Program):
    """Attention over caches of [1, heads, rows, width], which are the last two arguments."""

    def __init__(self, heads=2, rows=32, width=8, tokens=1, sharing=2, elem="f32", seed=0):
        super().__init__(calls=5, seed=seed)
        self.rows, self.tokens, self.sharing = rows, tokens, sharing
        self.position = self.input((1, 1, 1, 1), "i32", 0, rows - tokens + 1)
        self.query = self.input((heads * sharing, tokens, width))
        self.fresh_rows = [self.input((1, heads, tokens, width), elem) for _ in range(2)]
        self.caches = [self.input((1, heads, rows, width), elem) for _ in range(2)]

    def ramp(self, count, axis):
        shape = with_extent((1, 1, 1, 1), axis, count)
        return self.constant(np.arange(count).reshape(shape), "i32")

    def repeated(self, x):
        _, heads, rows, width = x.shape
        x = self.reshape(self.cast(x, "f32"), (heads, 1, rows, width))
        copies = self.extents((1, self.sharing, 1, 1))
        x = self.op("tile", x, copies, shape=with_extent(x.shape, 1, self.sharing), elem=x.elem)
        return self.reshape(x, (heads * self.sharing, rows, width))

    def build(self, folder, update):
        (keys, next_keys), (values, next_values) = (
            update(self, old, fresh)
            for old, fresh in zip(self.caches, self.fresh_rows, strict=True)
        )
        scores = self.matmul(self.query, self.transpose(self.repeated(keys), (0, 2, 1)))
        bias = self.constant(self.random.uniform(-1, 1, (1, 1, scores.shape[2])))
        weights = self.op("tanh", self.op("add", scores, bias))
        self.save(folder, self.matmul(weights, self.repeated(values)), next_keys, next_values)


# Each gives the rows to attend to, and the next cache.


def scattered_rows(p, old, fresh):
    _, heads, rows, width = old.shape
    places = p.op("add", p.position, p.constant([[[list(range(p.tokens))] * heads]], "i32"))
    table = p.reshape(old, (heads, rows, width))
    new = p.scatter(table, p.reshape(places, (heads, p.tokens)), p.reshape(fresh, fresh.shape[1:]))
    return [p.reshape(new, old.shape)] * 2


def scattered_elements(p, old, fresh):
    """As torch-mlir writes it."""
    offsets = np.arange(np.prod(old.shape)).reshape(old.shape)[:, :, : p.tokens]
    start = p.mul(p.position, p.scalar(old.shape[3], p.position))
    places = p.reshape(p.op("add", start, p.constant(offsets, "i32")), (1, offsets.size))
    table = p.reshape(old, (1, np.prod(old.shape), 1))
    new = p.scatter(table, places, p.reshape(fresh, (1, offsets.size, 1)))
    return [p.reshape(new, old.shape)] * 2


def masked(p, old, fresh):
    """The last positions are past the end, and mark no row."""
    for token in range(p.tokens):
        position = p.op("add", p.position, p.scalar(token + p.rows // 3, p.position))
        mask = p.op("equal", p.ramp(p.rows, 2), position, elem="i1")
        old = p.op("select", mask, p.slice(fresh, 2, token, 1), old)
    return old, old


def masked_from_a_position_on(p, old, fresh):
    mask = p.op("greater_equal", p.ramp(p.rows, 2), p.position, elem="i1")
    return [p.op("select", mask, p.slice(fresh, 2, 0, 1), old)] * 2


def spliced(p, old, fresh):
    after = 1 + p.tokens
    return [p.concat([p.slice(old, 2, 0, 1), fresh, p.slice(old, 2, after, p.rows - after)], 2)] * 2


def slid(p, old, fresh):
    return [p.concat([p.slice(old, 2, p.tokens, p.rows - p.tokens), fresh], 2)] * 2


def slid_back(p, old, fresh):
    return [p.concat([fresh, p.slice(old, 2, 0, p.rows - p.tokens)], 2)] * 2


def joined_then_cut(p, old, fresh):
    whole = p.concat([old, fresh], 2)
    return whole, p.slice(whole, 2, p.tokens, p.rows)


def joined_in_front_then_cut(p, old, fresh):
    whole = p.concat([fresh, old], 2)
    return whole, p.slice(whole, 2, 0, p.rows)


def read_before_sliding(p, old, fresh):
    return old, slid(p, old, fresh)[1]


UPDATES = [
    scattered_rows,
    scattered_elements,
    masked,
    masked_from_a_position_on,
    spliced,
    slid,
    slid_back,
    joined_then_cut,
    joined_in_front_then_cut,
    read_before_sliding,
]
PAIRS = "--state=in4..in5=out1..out2"


def fed_back(cli, p, kept):
    """Calls the plain model, with its last `kept` results as its last arguments."""
    inputs = list(p.inputs.values())
    state = [np.zeros_like(x[0]) for x in inputs[-kept:]]
    results = []
    for call in range(p.calls):
        for i, x in enumerate([*(x[call] for x in inputs[:-kept]), *state]):
            np.save(p.folder / f"plain{i}.npy", x)
        cli("run", "model.mlir", "--interpret", *(f"-iplain{i}.npy" for i in range(len(inputs))))
        outputs = [np.load(p.folder / f"out{i}.npy") for i in range(len(p.results))]
        results.append(outputs[:-kept])
        state = outputs[-kept:]
    return [np.stack(x) for x in zip(*results, strict=True)]


def check(cli, p, kept, *flag_sets):
    wanted = fed_back(cli, p, kept)
    inputs = [f"-iin{i}.npy" for i in range(len(p.inputs) - kept)]
    for flags in flag_sets:
        cli("run", "model.mlir", f"--calls={p.calls}", *inputs, *flags)
        for i, want in enumerate(wanted):
            assert np.abs(want).max() > 0
            np.testing.assert_allclose(np.load(p.folder / f"out{i}.npy"), want, atol=1e-4)


def sizes(cli, *flags):
    return json.loads(cli("compile", "model.mlir", "-o", "c", "--format=json", *flags).stdout)


@pytest.mark.parametrize(("update", "elem"), [*((u, "f32") for u in UPDATES), (masked, "f16")])
def test_a_step_copies_no_cache(cli, tmp_path, update, elem):
    p = Decoder(rows=64, width=32, elem=elem)
    p.build(tmp_path, update)
    check(cli, p, 2, [PAIRS, "--interpret"], [PAIRS, *QUICK])
    cache_bytes = p.inputs[p.caches[0]][0].nbytes
    for target in ("generic", "x86-64-avx2", "cortex-m4"):
        made = sizes(cli, PAIRS, f"--target={target}")
        assert made["workspace_bytes"] < cache_bytes / 2
        assert 2 * cache_bytes <= made["state_bytes"] <= 2 * cache_bytes + 128


@pytest.mark.parametrize("update", [u for u in UPDATES if u != masked_from_a_position_on])
def test_a_step_stores_only_its_rows_and_keys_lie_transposed(cli, tmp_path, update):
    p = Decoder(rows=64, width=32)
    p.build(tmp_path, update)
    passes = "--pass-pipeline=prepare,canonicalize,update-state,canonicalize"
    text = cli("opt", "model.mlir", PAIRS, passes).stdout
    assert text.count("tosa.scatter") == 2
    keys, values = (
        line for line in text.splitlines() if "tosa.variable " in line and "f32" in line
    )
    assert "1x2x32x64xf32" in keys
    assert "1x2x64x32xf32" in values


@pytest.mark.parametrize("seed", range(20))
def test_random_decoders(cli, tmp_path, seed):
    r = random.Random(seed)
    p = Decoder(
        heads=r.randint(1, 3),
        rows=r.choice((6, 7, 9, 16, 33)),
        width=r.choice((1, 3, 16, 33, 50)),
        tokens=r.randint(1, 3),
        sharing=r.randint(1, 3),
        elem=r.choice(("f32", "f32", "f16")),
        seed=seed,
    )

    p.build(tmp_path, r.choice(UPDATES))
    target = r.choice(("generic", "scalar", "x86-64-avx2"))
    flags = [PAIRS, "--interpret", "--pass-pipeline=canonicalize,update-state"]
    check(cli, p, 2, flags, [PAIRS, *QUICK, f"--target={target}"])


TWO_STEPS = """#include <stdio.h>
#include "c/model.h"
static _Alignas(64) char workspace[MODEL_WORKSPACE_BYTES], state[MODEL_STATE_BYTES];
#define STEP(step, STEP) \\
    fread(workspace + MODEL_##STEP##_IN0_OFFSET, MODEL_##STEP##_IN0_BYTES, 1, stdin), \\
    fread(workspace + MODEL_##STEP##_IN1_OFFSET, MODEL_##STEP##_IN1_BYTES, 1, stdin), \\
    fread(workspace + MODEL_##STEP##_IN2_OFFSET, MODEL_##STEP##_IN2_BYTES, 1, stdin), \\
    fread(workspace + MODEL_##STEP##_IN3_OFFSET, MODEL_##STEP##_IN3_BYTES, 1, stdin), \\
    model_##step##_run(workspace, state), \\
    fwrite(workspace + MODEL_##STEP##_OUT0_OFFSET, MODEL_##STEP##_OUT0_BYTES, 1, stdout)
int main(void)
{
    model_reset(state);
    for (int i = 0; i < 5; i++)
        STEP(prefill, PREFILL), STEP(decode, DECODE);
}"""


@pytest.mark.parametrize(
    ("first", "second"),
    [*((u, u) for u in UPDATES), (slid, masked), (slid, slid_back), (spliced, joined_then_cut)],
)
def test_two_steps_agree_on_the_layout(cli, tmp_path, first, second):
    steps = {"prefill": Decoder(tokens=3), "decode": Decoder(seed=1)}
    for (name, p), update in zip(steps.items(), (first, second), strict=True):
        p.build(tmp_path, update)
        (tmp_path / "model.mlir").rename(tmp_path / f"{name}.mlir")
    caches, given, wanted = [np.zeros((1, 2, 32, 8), "f")] * 2, b"", []
    for call in range(5):
        for name, p in steps.items():
            inputs = [x[call] for x in p.inputs.values()][:4]
            given += b"".join(x.tobytes() for x in inputs)
            for i, x in enumerate(inputs + caches):
                np.save(tmp_path / f"x{i}.npy", x)
            cli("run", f"{name}.mlir", "--interpret", *(f"-ix{i}.npy" for i in range(6)))
            result, *caches = (np.load(tmp_path / f"out{i}.npy") for i in range(3))
            wanted += list(result.flat)
    cli("compile", "prefill.mlir", "decode.mlir", PAIRS, "--io=workspace", "-o", "c")
    (tmp_path / "main.c").write_text(TWO_STEPS)
    subprocess.run(["cc", "main.c", *tmp_path.glob("c/*.c"), "-lm"], cwd=tmp_path, check=True)
    got = subprocess.check_output([tmp_path / "a.out"], input=given)
    np.testing.assert_allclose(np.frombuffer(got, "f"), wanted, atol=1e-4)


def test_a_bad_position_is_still_refused(cli, tmp_path):
    p = Decoder()
    p.inputs[p.position][:] = p.rows
    p.build(tmp_path, scattered_rows)
    inputs = [f"-iin{i}.npy" for i in range(4)]
    assert "index" in cli("run", "model.mlir", "--calls=5", *inputs, PAIRS, *QUICK, status=1).stderr


@pytest.mark.parametrize("shape", [(1, 40, 24), (3, 5, 40), (2, 300, 1), (1, 9, 2)])
@pytest.mark.parametrize("target", ["generic", "scalar"])
def test_a_window_slides_and_decays_in_place(cli, tmp_path, shape, target):
    p = Program(calls=7)
    row = p.input(with_extent(shape, 1, 1), "i32", 1, 100)
    window, total = p.input(shape, "i32"), p.input(shape, "i32")
    window = p.concat([p.slice(window, 1, 1, shape[1] - 1), row], 1)
    total = p.op("add", p.mul(total, p.scalar(3, total)), window)
    p.save(tmp_path, p.reduce("sum", total, 1), window, total)
    flags = ["--state=in1=out1", "--state=in2=out2", f"--target={target}"]
    check(cli, p, 2, [*flags, *QUICK])
    assert sizes(cli, *flags)["workspace_bytes"] < 4 * np.prod(shape)


NAMED = """
func.func @main(%h: tensor<2xi32> {ml_program.identifier = "h"}, %x: tensor<2xi32>,
    %y: tensor<3xi32>)
    -> (tensor<2xi32> {ml_program.identifier = "next_h"}, tensor<2xi32>) {
  %next = tosa.add %h, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %next, %h : tensor<2xi32>, tensor<2xi32>
}
"""


def test_ports_by_name_leave_the_signature(cli, tmp_path):
    (tmp_path / "model.mlir").write_text(NAMED)
    cli("compile", "model.mlir", "-o", "c", "--state", "h=next_h", "--self-test")
    header = " ".join((tmp_path / "c" / "model.h").read_text().split())
    assert "void *state, const int32_t *in0, const int32_t *in1, int32_t *out0)" in header
    cli("bench", "model.mlir", "--state", "h=next_h", "--rounds=1", "--target=scalar")


@pytest.mark.parametrize(
    ("pairs", "status", "message"),
    [
        ("in0", 2, "takes an argument and the result that is its next value"),
        ("in0..in1=out0", 2, "names 2 arguments, but 1 result"),
        ("in1..in0=out0..out1", 2, "a range of arguments goes upwards"),
        ("in3=out0", 1, "has no argument 'in3'; it has 3"),
        ("h=nexth", 1, "has no result 'nexth'; it has 2, numbered from 0; did you mean 'next_h'?"),
        ("in2=out0", 1, "in2 is tensor<3xi32>, but out0 is tensor<2xi32>"),
        ("h=out0,in0=out1", 1, "'in0' is in two pairs"),
        ("in0=out0,in1=out0", 1, "'out0' is in two pairs"),
    ],
)
def test_pairs_that_cannot_hold(cli, tmp_path, pairs, status, message):
    (tmp_path / "model.mlir").write_text(NAMED)
    assert (
        message in cli("compile", "model.mlir", "-o", "c", "--state", pairs, status=status).stderr
    )
    assert not (tmp_path / "c").exists()
