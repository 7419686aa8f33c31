"""The operators, forms and types of the TOSA 1.1 draft give NumPy's results."""

import numpy as np
import pytest
from test_lowering import Constant, module, type_of

i8, i16, i32, i64, f16, f32 = np.int8, np.int16, np.int32, np.int64, np.float16, np.float32
BOTH_WAYS = ["--interpret", "--target=generic"]


def numbers(shape, dtype=i8):
    return np.random.default_rng(len(shape)).integers(-128, 128, shape).astype(dtype)


def run(cli, folder, text, inputs, *flags, status=0):
    (folder / "model.mlir").write_text(text)
    for i, array in enumerate(inputs):
        np.save(folder / f"in{i}.npy", array)
    files = [f"--input=in{i}.npy" for i in range(len(inputs))]
    return cli("run", "model.mlir", *files, *flags, status=status)


def assert_result(folder, want):
    np.testing.assert_array_equal(np.load(folder / "out0.npy"), want, strict=True)


@pytest.fixture(params=BOTH_WAYS)
def check(request, cli, tmp_path):
    def check_op(op, operands, want, attributes=""):
        inputs = [x for x in operands if not isinstance(x, Constant)]
        run(cli, tmp_path, module(op, operands, [type_of(want)], attributes), inputs, request.param)
        assert_result(tmp_path, want)

    return check_op


@pytest.mark.parametrize(
    ("op", "left", "right"),
    [
        ("matmul", (2, 3), (3, 4)),
        ("matmul", (2, 3), (5, 3, 4)),
        ("matmul", (2, 1, 3, 2, 3), (4, 1, 3, 5)),
        ("matmul_t", (2, 5, 3), (2, 4, 3)),
        ("matmul_t", (2, 2, 5, 3), (1, 4, 3)),
    ],
)
def test_products_broadcast(check, op, left, right):
    a, b = numbers(left), numbers(right)
    want = (a.astype(i32) - 3) @ ((b.swapaxes(-1, -2) if op == "matmul_t" else b).astype(i32) + 7)
    check(op, [a, b, Constant(i8([3])), Constant(i8([-7]))], want)


def test_a_product_of_two_kinds_of_float(check):
    a, b = numbers((1, 2, 9), f32) * 16 + f32(0.5), numbers((1, 3, 9), f16)
    want = a @ b.astype(f32).swapaxes(1, 2)
    check("matmul_t", [a, b, Constant(f32([0])), Constant(f16([0]))], want)


def test_argmin_takes_the_first_least(check):
    check("argmin", [i8([[5, -128, 127, -128], [0, 0, 0, 0]])], i64([1, 0]), "axis = 1 : i32")
    x = f32([[0.0, 1, np.nan, np.inf], [-0.0, np.nan, np.nan, np.inf], [1, -np.inf, 2, np.inf]])
    check("argmin", [x], i32([0, 1, 0, 0]), "axis = 0 : i32")
    check("argmin", [x], i32([0, 2, 2, 0]), "axis = 0 : i32, nan_mode = #tosa.nan_mode<IGNORE>")


@pytest.mark.parametrize("index_type", [i32, i64])
def test_row_gather(check, index_type):
    values, starts = numbers((2, 6, 3)), index_type([[3, 0], [1, 2]])
    want = np.stack([np.concatenate([values[n, k : k + 3] for k in starts[n]]) for n in range(2)])
    check("row_gather", [values, starts, Constant(i32([3]))], want)


@pytest.mark.parametrize("flag", BOTH_WAYS)
def test_every_gathered_row_must_exist(cli, tmp_path, flag):
    inputs = [numbers((1, 6, 1)), i32([[4]])]
    text = module("row_gather", [*inputs, Constant(i32([3]))], ["tensor<1x3x1xi8>"], "")
    assert "index" in run(cli, tmp_path, text, inputs, flag, status=1).stderr


@pytest.mark.parametrize(("source", "result"), [(i8, i16), (i16, i8), (i32, i64), (i32, f32)])
def test_a_cast_from_unsigned(check, source, result):
    x = source([-1, np.iinfo(source).min, np.iinfo(source).max, 0, -65])
    check("cast", [x], x.view(f"u{x.itemsize}").astype(result), "input_unsigned = true")


def test_adaptive_pools(check):
    x = numbers((1, 5, 6, 2), f32)
    windows = x[:, :4].reshape(1, 2, 2, 3, 2, 2)
    window = [Constant([2, 2]), Constant([2, 2]), Constant([0, 0, 0, 0])]
    check("max_pool2d_adaptive", [x, *window], windows.max(axis=(2, 4)))
    zeros = [Constant(f32([0]))] * 2
    check("avg_pool2d_adaptive", [x, *zeros, *window], windows.mean(axis=(2, 4)), "acc_type = f32")


def computing(op, *operands):
    """A model whose result is as long as `op` makes of shapes with one element; 0 stands for the
    extent of its argument."""
    lines = [
        f"%s{i} = {Constant([value]).text}"
        if value
        else f"%s{i} = tosa.dim %x {{axis = 0 : i32}} : (tensor<?xi8>) -> !tosa.shape<1>"
        for i, value in enumerate(operands)
    ]
    names = ", ".join(f"%s{i}" for i in range(len(operands)))
    types = ", ".join(["!tosa.shape<1>"] * len(operands))
    return f"""func.func @main(%x: tensor<?xi8>) -> tensor<?xi8> {{
      {" ".join(lines)}
      %n = tosa.{op}_shape {names} : ({types}) -> !tosa.shape<1>
      %one = {Constant(i8([1])).text}
      %y = tosa.tile %one, %n : (tensor<1xi8>, !tosa.shape<1>) -> tensor<?xi8>
      return %y : tensor<?xi8>
    }}"""


@pytest.mark.parametrize(
    ("op", "operands", "want"),
    [
        ("add", (0, -2), 5),
        ("sub", (10, 0), 3),
        ("mul", (0, 3), 21),
        ("min", (0, 9), 7),
        ("max", (0, 9), 9),
        ("div_floor", (0, 2), 3),
        ("div_ceil", (0, 2), 4),
        ("div_ceil", (14, 0), 2),
        ("mod", (0, 4), 3),
        ("exp2", (0,), 128),
        ("log2_floor", (0,), 2),
        ("log2_ceil", (0,), 3),
        ("log2_ceil", (8,), 3),
    ],
)
def test_arithmetic_on_shapes(cli, tmp_path, op, operands, want):
    run(cli, tmp_path, computing(op, *operands), [numbers((7,))], "--interpret")
    assert_result(tmp_path, np.ones(want, i8))


@pytest.mark.parametrize(
    ("op", "operands"),
    [
        ("mod", (0, -1)),
        ("div_floor", (-1, 0)),
        ("mul", (0, 2**62)),
        ("sub", (7 - 2**63, 0)),
        ("exp2", (63,)),
        ("log2_ceil", (-1,)),
    ],
)
def test_a_broken_require_is_located(cli, tmp_path, op, operands):
    said = run(cli, tmp_path, computing(op, *operands), [numbers((7,))], status=1).stderr
    assert f"model.mlir:3:12: error: 'tosa.{op}_shape' op fails a REQUIRE" in said


IN_CONTROL_FLOW = """
!any = tensor<?x?xi32>
!one = !tosa.shape<1>
!two = !tosa.shape<2>
func.func @main(%x: !any, %like: tensor<?xi8>) -> !any {
  %rows = tosa.dim %x {axis = 0 : i32} : (!any) -> !one
  %length = tosa.dim %like {axis = 0 : i32} : (tensor<?xi8>) -> !one
  tosa.assert_equal_shape %rows, %length {allow_broadcast = true} : (!one, !one) -> ()
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %step = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %n, %y = tosa.while_loop (%i = %zero, %a = %x) : (tensor<1xi32>, !any) -> (tensor<1xi32>, !any) {
    %more = tosa.greater_equal %step, %i : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    tosa.yield %more : tensor<1xi1>
  } do {
  ^bb0(%i: tensor<1xi32>, %a: !any):
    %columns = tosa.dim %a {axis = 1 : i32} : (!any) -> !one
    %shape = tosa.concat_shape %rows, %columns : (!one, !one) -> !two
    %t = tosa.transpose %a {perms = array<i32: 1, 0>} : (!any) -> !any
    %b = tosa.reshape %t, %shape : (!any, !two) -> !any
    %j = tosa.add %i, %step : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    tosa.yield %j, %b : tensor<1xi32>, !any
  }
  %go = tosa.greater %n, %zero : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
  %z = tosa.cond_if %go : tensor<1xi1> -> !any {
    %columns = tosa.dim %y {axis = 1 : i32} : (!any) -> !one
    %three = tosa.concat_shape %rows, %columns, %rows : (!one, !one, !one) -> !tosa.shape<3>
    %size = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %shape = tosa.slice_shape %three, %step, %size
      : (!tosa.shape<3>, tensor<1xi32>, tensor<1xi32>) -> !two
    %r = tosa.reshape %y, %shape : (!any, !two) -> !any
    tosa.yield %r : !any
  } else {
    %t = tosa.transpose %y {perms = array<i32: 1, 0>} : (!any) -> !any
    tosa.yield %t : !any
  }
  return %z : !any
}
"""


@pytest.mark.parametrize("flag", BOTH_WAYS)
def test_shapes_fold_inside_control_flow(cli, tmp_path, flag):
    x = numbers((3, 5), i32)
    run(cli, tmp_path, IN_CONTROL_FLOW, [x, i8([0])], flag)
    assert_result(tmp_path, x.T.reshape(3, 5).T.reshape(5, 3))


def test_a_failed_assertion_is_located(cli, tmp_path):
    said = run(cli, tmp_path, IN_CONTROL_FLOW, [numbers((3, 5), i32), i8([0, 0])], status=1).stderr
    assert "model.mlir:8:3: error: 'tosa.assert_equal_shape' op failed" in said
    assert "[3] and [2] do not broadcast" in said


def test_validate_folds_what_the_types_decide(cli):
    text = computing("sub", 0, 0)
    cli("validate", "-", "--extension=shape", input=text)
    said = cli("validate", "-", "--extension=shape", input=text.replace("?", "4"), status=1).stderr
    assert "'multiples' to be positive integer or -1. Got 0" in said


def declaring(version, text):
    target = "level = none, profiles = [pro_int, pro_fp], extensions = [shape, int64]"
    attribute = f'#tosa.target_env<specification_version = "{version}", {target}>'
    return f"module attributes {{tosa.target_env = {attribute}}} {{ {text} }}"


ZEROS = [Constant(i8([0]))] * 2
NEW_FORMS = {
    "this operator": computing("exp2", 0),
    "a rank other than 3": module("matmul", [i8([[1]])] * 2 + ZEROS, ["tensor<1x1xi32>"], ""),
    "broadcasting the batch": module(
        "matmul", [numbers((2, 1, 1)), numbers((1, 1, 1)), *ZEROS], ["tensor<2x1x1xi32>"], ""
    ),
    "input_unsigned": module("cast", [i8([1])], ["tensor<1xi32>"], "input_unsigned = true"),
}
NEW_ROWS = {
    "i64": module("abs", [i64([1])], ["tensor<1xi64>"], ""),
    "the row of types (f32,i1)": module("cast", [f32([1])], ["tensor<1xi1>"], ""),
}


@pytest.mark.parametrize("what", NEW_FORMS | NEW_ROWS)
def test_a_model_is_held_to_the_version_that_it_declares(cli, what):
    text = (NEW_FORMS | NEW_ROWS)[what]
    assert (
        "--tosa-version=1.1.draft"
        in cli("validate", "-", input=declaring("1.1.draft", text)).stdout
    )
    for refused in (text, declaring("1.0", text)):
        assert f"(got 1.0): {what}" in cli("validate", "-", input=refused, status=1).stderr
        cli("validate", "-", "--tosa-version=1.1.draft", input=refused)
    compiling = ["compile", "-", "--list-outputs"]
    cli(*compiling, input=text)
    cli(*compiling, input=declaring("1.0", text), status=int(what in NEW_FORMS))


@pytest.mark.parametrize(
    ("extension", "text"), [("shape", computing("exp2", 0)), ("int64", NEW_ROWS["i64"])]
)
def test_the_new_extensions(cli, extension, text):
    words = ["validate", "-", "--tosa-version=1.1.draft", "--level=8k"]
    cli(*words, f"--extension={extension}", input=text)
    said = cli(*words, "--extension=int16", input=text, status=1).stderr
    assert f"needs extension {extension}" in said
