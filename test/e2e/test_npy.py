""".npy files in every form that NumPy saves, through a model that returns its argument."""

import io

import numpy as np
import pytest


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


@pytest.fixture
def through(cli, tmp_path):
    """Returns the result, or the message if a refusal is expected."""

    def run(tensor, content, status=0):
        (tmp_path / "m.mlir").write_text(
            f"func.func @main(%x: tensor<{tensor}>) -> tensor<{tensor}> {{\n"
            f"  return %x : tensor<{tensor}>\n}}"
        )
        (tmp_path / "x.npy").write_bytes(content)
        done = cli("run", "m.mlir", "--interpret", "--input=x.npy", status=status)
        assert (tmp_path / "out0.npy").exists() == (status == 0)
        return done.stderr if status else np.load(tmp_path / "out0.npy")

    return run


@pytest.mark.parametrize(
    ("element", "dtype"),
    [
        *[("i1", "?"), ("i4", "i1"), ("i8", "i1"), ("i16", "i2"), ("i32", "i4"), ("i48", "i8")],
        *[("i64", "i8"), ("ui8", "u1"), ("ui16", "u2"), ("f16", "f2"), ("f32", "f4")],
        *[("bf16", "f4"), ("f8E4M3FN", "f4"), ("f8E5M2", "f4")],
    ],
)
@pytest.mark.parametrize(
    ("order", "bytes_order", "version"), [("C", "<", 1), ("F", ">", 2), ("F", "<", 3)]
)
def test_every_form_gives_the_same_tensor(through, element, dtype, order, bytes_order, version):
    values = (np.arange(24).reshape(2, 3, 4) % 7).astype(dtype)
    stored = values.astype(values.dtype.newbyteorder(bytes_order), order=order)
    result = through(f"?x?x4x{element}", saved(stored, (version, 0)))
    assert result.dtype == values.dtype
    np.testing.assert_array_equal(result, values)


@pytest.mark.parametrize(("tensor", "shape"), [("f32", ()), ("1xf32", (1,)), ("*xf32", (1, 2))])
def test_results_are_the_bytes_that_numpy_saves(through, tmp_path, tensor, shape):
    values = np.full(shape, 1.5, np.float32)
    through(tensor, saved(values))
    assert (tmp_path / "out0.npy").read_bytes() == saved(values)


@pytest.mark.parametrize(
    ("element", "bits", "descr"),
    [
        ("bf16", np.uint16(0x3FC0), b"<V2"),
        ("f8E4M3FN", np.uint8(0x3C), b"|V1"),
        ("f8E5M2", np.uint8(0x3E), b"|V1"),
        ("f8E5M2", np.uint8(0x3E), b"<f1"),
        ("f8E5M2", np.uint8(0x3E), b"|u1"),
    ],
)
def test_raw_small_floats(through, element, bits, descr):
    content = saved(bits[None]).replace(bits.dtype.str.encode(), descr)
    assert through(f"1x{element}", content).tolist() == [1.5]


GOOD = saved(np.zeros(2, np.float32))


@pytest.mark.parametrize(
    ("tensor", "content", "message"),
    [
        ("2xf32", saved(np.zeros(2)), "float64 of shape (2,), but argument 0 is tensor<2xf32>"),
        ("3xf32", GOOD, "float32 of shape (2,), but argument 0 is tensor<3xf32>"),
        ("1x2xf32", GOOD, "tensor<1x2xf32>"),
        ("1xi8", saved(np.uint8([1])), "uint8 of shape (1,)"),
        ("2xi4", saved(np.int8([7, 8])), "element 1 is 8, which the i4"),
        ("1xi48", saved(np.int64([2**47])), "which the i48"),
        ("1xbf16", saved(np.float32([1.001])), "cannot hold exactly"),
        ("1xf8E4M3FN", saved(np.float32([np.inf])), "element 0 is inf"),
        ("2xf32", saved(np.zeros(2, np.complex64)), "the dtype '<c8'"),
        ("2xf32", saved(np.array([None, 1])), "pickled objects"),
        ("2xf32", saved(np.zeros(2, [("a", "f4")])), "holds records"),
        ("2xf32", b"", "it is empty"),
        ("2xf32", b"1.0 2.0\n", "not a .npy file"),
        ("2xf32", b"PK\3\4", "numpy.savez"),
        ("2xf32", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("2xf32", GOOD[:6], "truncated"),
        ("2xf32", GOOD[:40], "truncated"),
        ("2xf32", GOOD[:-1], "takes 8 bytes, and 7 follow"),
        ("2xf32", GOOD + GOOD, "more than one array"),
        ("2xf32", GOOD.replace(b"\n", b"\r\n"), "copy in text mode"),
        ("2xf32", GOOD.replace(b"NUMPY\1", b"NUMPY\4"), "version 4"),
        ("2xf32", GOOD.replace(b"(2,)", b"(-2)"), "expected an extent"),
        ("2xf32", GOOD.replace(b"shape", b"sizes"), "damaged"),
        ("2xf32", GOOD.replace(b"(2,), }" + b" " * 18, b"(4611686018427387906,), }"), "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_refused_with_its_cause(through, tensor, content, message):
    said = through(tensor, content, status=1)
    assert said.startswith("x.npy: error: ") and message in said
