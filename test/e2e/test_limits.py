"""Models at and past the limits of the back end, in 2 GiB. test_import.py has the readers'."""

import resource
import subprocess

import numpy as np
import pytest

HUGE = "tensor<1000000x1000000xi32>"
GIB = "tensor<1073741824xi8>"
LARGEST = "tensor<2147483647xi32>"


@pytest.fixture
def capped(cli, build):
    def cap():
        if build.name != "build-sanitize":  # ASan reserves terabytes
            resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    return lambda *words, **keywords: cli(*words, preexec_fn=cap, **keywords)


def function(arguments, result, *lines):
    body = "\n".join(lines)
    return f"func.func @main({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}\n"


def splat(name, value, type_):
    return f'{name} = "tosa.const"() <{{values = dense<{value}> : {type_}}}> : () -> {type_}'


def shape(name, *extents):
    values = f"dense<{list(extents)}> : tensor<{len(extents)}xindex>"
    return f"{name} = tosa.const_shape {{values = {values}}} : () -> !tosa.shape<{len(extents)}>"


def all_alive(type_, count):
    """A custom operator keeps its operands from being fused or overwritten."""
    names = 'domain_name = "d", operator_name = "f", implementation_attrs = ""'
    lines = [f"%{i} = tosa.custom %x {{{names}}} : ({type_}) -> {type_}" for i in range(count)]
    for i in range(count):
        operands = f"%s{i - 1}, %{i}" if i else "%x, %0"
        lines.append(f"%s{i} = tosa.custom {operands} {{{names}}} : ({type_}, {type_}) -> {type_}")
    last = f"%r = tosa.identity %s{count - 1} : ({type_}) -> {type_}"
    return function(f"%x: {type_}", type_, *lines, last)


def absolute(type_):
    return function(f"%x: {type_}", type_, f"%r = tosa.abs %x : ({type_}) -> {type_}")


def reversed_dimensions(rank):
    type_ = f"tensor<{'2x' * rank}i8>"
    order = ", ".join(map(str, reversed(range(rank))))
    line = f"%r = tosa.transpose %x {{perms = array<i32: {order}>}} : ({type_}) -> {type_}"
    return function(f"%x: {type_}", type_, line)


def doubling_calls(depth):
    type_ = "tensor<i32>"
    text = absolute(type_).replace("@main", "private @f0")
    for i in range(depth):
        calls = [f"%{r} = call @f{i}(%{x}) : ({type_}) -> {type_}" for r, x in ("yx", "ry")]
        name = "@main" if i == depth - 1 else f"private @f{i + 1}"
        text += function(f"%x: {type_}", type_, *calls).replace("@main", name)
    return text


LINE = "tensor<1x1x268435456xf32>"
PAIR = f"({LINE}, {LINE})"
ELEMENTS = "limit of 2147483647 elements"
PAST_LIMITS = {
    "argument": (absolute(HUGE), "generic", ELEMENTS),
    "unused-argument": (
        function(f"%x: {HUGE}, %r: tensor<i8>", "tensor<i8>"),
        "generic",
        ELEMENTS,
    ),
    "returned-splat": (function("", HUGE, splat("%r", 1, HUGE)), "generic", ELEMENTS),
    "variable": (
        f"tosa.variable @v = dense<1> : {HUGE}\n"
        + function("", HUGE, f"%r = tosa.variable_read @v : {HUGE}"),
        "generic",
        ELEMENTS,
    ),
    "workspace": (all_alive(LARGEST, 130), "generic", "limit on this target is 1099511627776"),
    "32-bit-workspace": (all_alive(GIB, 3), "cortex-m4", "limit on this target is 2147483647"),
    "32-bit-argument": (absolute("tensor<1073741824xi32>"), "rv32", "limit of 2147483647"),
    "32-bit-state": (
        f"tosa.variable @a : {GIB}\ntosa.variable @b : {GIB}\n"
        + function("", GIB, *(f"%{r} = tosa.variable_read @{v} : {GIB}" for r, v in ("qa", "rb"))),
        "cortex-m0",
        "limit of 2147483647 bytes",
    ),
    "fft": (
        function(
            f"%x: {LINE}", LINE, f"%r, %i = tosa.fft2d %x, %x inverse(false) : {PAIR} -> {PAIR}"
        ),
        "generic",
        "limit of 1048576 points",
    ),
    "loops": (reversed_dimensions(21), "generic", "limit of 20 nested loops"),
    "inlining": (doubling_calls(80), "generic", "limit of 500000 ops"),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_the_refusal_names_the_limit(capped, tmp_path, name):
    model, target, limit = PAST_LIMITS[name]
    assert limit in capped("compile", "-", f"--target={target}", input=model, status=1).stderr
    assert not list(tmp_path.iterdir())


TILED = function(
    "",
    HUGE,
    splat("%a", [[1, 2]], "tensor<1x2xi32>"),
    shape("%m", 1000000, 500000),
    f"%r = tosa.tile %a, %m : (tensor<1x2xi32>, !tosa.shape<2>) -> {HUGE}",
)


VAST = "tensor<1000000000000xi32>"
REDUCED = function(
    "",
    "tensor<1xi32>",
    splat("%a", 1, VAST),
    f"%r = tosa.reduce_max %a axis(0) : ({VAST}) -> tensor<1xi32>",
)
INTERPRETED = {"splat": PAST_LIMITS["returned-splat"][0], "tile": TILED, "reduction": REDUCED}


@pytest.mark.parametrize("name", INTERPRETED)
def test_the_interpreter_names_the_limit(capped, name):
    assert ELEMENTS in capped("run", "-", "--interpret", input=INTERPRETED[name], status=1).stderr


@pytest.mark.parametrize("words", ["bench", "tune -o schedule", "compile --self-test"])
def test_no_input_is_made_up_past_the_limit(capped, words):
    assert ELEMENTS in capped(*words.split(), "-", input=absolute(HUGE), status=1).stderr


@pytest.mark.parametrize("target", ["generic", "scalar"])
def test_a_gather_from_a_splat_still_checks_its_indices(capped, tmp_path, target):
    table, indices, rows = "tensor<1x30000x30000xi8>", "tensor<1x2xi32>", "tensor<1x2x30000xi8>"
    gather = f"%r = tosa.gather %t, %i : ({table}, {indices}) -> {rows}"
    model = function(f"%i: {indices}", rows, splat("%t", -7, table), gather)
    for last, status in ((29999, 0), (30000, 1)):
        np.save(tmp_path / "i.npy", np.int32([[0, last]]))
        done = capped("run", "-", "-i", "i.npy", f"--target={target}", input=model, status=status)
    assert "index" in done.stderr and (np.load(tmp_path / "out0.npy") == -7).all()


def test_a_large_model_stops_a_32_bit_build(capped, tmp_path):
    capped("compile", "-", "--name=m", input=absolute(LARGEST))
    words = ["cc", "-ffreestanding", "-fsyntax-only", "-U__PTRDIFF_MAX__", "m.h"]
    for bits, status in ((31, 1), (63, 0)):
        define = f"-D__PTRDIFF_MAX__={2**bits - 1}"
        done = subprocess.run([*words, define], cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, "needs 64-bit addresses" in done.stderr) == (status, bool(status))


@pytest.mark.parametrize("command", ["validate", "opt"])
def test_a_splat_is_read_and_printed_as_one_element(capped, command):
    assert len(capped(command, "-", input=function("", HUGE, splat("%r", 1, HUGE))).stdout) < 300


def test_a_splat_is_folded_as_one_element(capped, tmp_path):
    small, sizes = "tensor<1x2xi32>", "!tosa.shape<2>, !tosa.shape<2>"
    model = function(
        "",
        small,
        splat("%a", 21, HUGE),
        f"%b = tosa.add %a, %a : ({HUGE}, {HUGE}) -> {HUGE}",
        f"%c = tosa.transpose %b {{perms = array<i32: 1, 0>}} : ({HUGE}) -> {HUGE}",
        shape("%size", 1, 2),
        f"%r = tosa.slice %c, %size, %size : ({HUGE}, {sizes}) -> {small}",
    )
    capped("run", "-", input=model)
    assert np.load(tmp_path / "out0.npy").tolist() == [[42, 42]]


MATRIX = "tensor<1x32768x32768xf32>"
ROW = "tensor<1x1x32768xf32>"
ZERO = "tensor<1xf32>"
LARGE_SPLATS = {
    "result": function("", GIB, splat("%r", 1, GIB)),
    "operand": function(
        f"%x: {LARGEST}",
        LARGEST,
        splat("%a", 3, LARGEST),
        f"%r = tosa.add %x, %a : ({LARGEST}, {LARGEST}) -> {LARGEST}",
    ),
    "weights": function(
        f"%x: {ROW}",
        ROW,
        splat("%w", 0.5, MATRIX),
        splat("%z", 0.0, ZERO),
        f"%r = tosa.matmul %x, %w, %z, %z : ({ROW}, {MATRIX}, {ZERO}, {ZERO}) -> {ROW}",
    ),
    "variable": f"tosa.variable @v = dense<7> : {LARGEST}\n"
    + function("", LARGEST, f"%r = tosa.variable_read @v : {LARGEST}"),
    "custom": all_alive(LARGEST, 1)
    .replace(f"%x: {LARGEST}", "")
    .replace("{\n", "{\n" + splat("%x", 1, LARGEST) + "\n", 1),
}


@pytest.mark.parametrize("name", LARGE_SPLATS)
def test_a_splat_is_not_written_out(capped, tmp_path, name):
    capped("compile", "-", "--name=m", input=LARGE_SPLATS[name])
    assert (tmp_path / "m_weights.c").stat().st_size < 1_000_000
    subprocess.run(["cc", "-fsyntax-only", "-Werror", "m.c"], cwd=tmp_path, check=True)


def assert_short(source):
    code = source.read_text()
    assert max(body.split("\n}\n")[0].count("\n") for body in code.split("\n{\n")) < 1500
    assert max(map(len, code.splitlines())) < 1000


def test_no_function_grows_with_a_chain(capped, tmp_path):
    type_, count = "tensor<4xi32>", 100_000
    steps = ["add", "bitwise_xor"]
    lines = [
        f"%{i + 1} = tosa.{steps[i % 2]} %{i}, %y : ({type_}, {type_}) -> {type_}"
        for i in range(count)
    ]
    model = function(f"%0: {type_}, %y: {type_}", type_, *lines).replace(f"%{count} ", "%r ")
    x, y = np.int32([1, 2, 3, 4]), np.int32([5, -6, 7, 100])
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    capped("run", "-", "-i", "x.npy", "-i", "y.npy", "--keep=c", "--name=m", input=model)
    for _ in range(count // 2):
        x = (x + y) ^ y
    np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), x)
    assert_short(tmp_path / "c/m.c")


def test_no_function_grows_with_the_variables(capped, tmp_path):
    type_, count = "tensor<1xi32>", 1000
    variables = "".join(f"tosa.variable @v{i} = dense<{i}> : {type_}\n" for i in range(count))
    lines = [splat("%0", 0, type_)]
    for i in range(count):
        lines.append(f"%v{i} = tosa.variable_read @v{i} : {type_}")
        lines.append(f"%{i + 1} = tosa.add %{i}, %v{i} : ({type_}, {type_}) -> {type_}")
    model = variables + function("", type_, *lines).replace(f"%{count} ", "%r ")
    capped("run", "-", "--target=scalar", "--cflags=-O0", "--keep=c", "--name=m", input=model)
    assert np.load(tmp_path / "out0.npy") == sum(range(count))
    assert_short(tmp_path / "c/m.c")


def test_a_table_of_constants_names_the_limit(capped):
    model = """func.func @main(%x: tensor<6xf32>) -> tensor<6xf32> {
      %0 = loop.generic energy ins(in0 = %x : tensor<6xf32>) outs(out0 : tensor<6xf32>) {
        parallel y in 6
        reduction k in 1048576
        reduction j in 1048576
        init acc0 = 0.0 : f32
        let t0 = within(k + j + y in 6, 1.0 : f32, 0.0 : f32)
        step acc0 = mac(acc0, t0, t0)
        store out0[y] = acc0
      }
      return %0 : tensor<6xf32>
    }"""
    done = capped("compile", "-", "--pass-pipeline=compile", input=model, status=1)
    assert ELEMENTS in done.stderr
