"""The readers, on files that a lit test cannot hold: other encodings, damage, limits, binaries."""

import os
import subprocess

import numpy as np
import pytest
from flatbuffer_writer import flatbuffer

MODEL = b"""// A model.
func.func @main(%x: tensor<2xi8> {ml_program.identifier = "gr\xc3\xb6\xc3\x9fe"}) -> tensor<2xi8> {
  %0 = tosa.abs %x : (tensor<2xi8>) -> tensor<2xi8> // in place
  return %0 : tensor<2xi8>
}
"""


@pytest.fixture
def opt(tosa2c):
    def run(data, *flags, **environment):
        command = [tosa2c, "opt", "-", *flags]
        env = os.environ | environment
        return subprocess.run(command, input=data, capture_output=True, env=env, check=False)

    return run


@pytest.fixture
def read(opt):
    def run(data, *flags, **environment):
        result = opt(data, *flags, **environment)
        assert result.returncode == 0, result.stderr
        return result.stdout.decode()

    return run


@pytest.fixture
def refusal(opt):
    def run(data, **environment):
        result = opt(data, **environment)
        message = result.stderr.decode(errors="replace")
        assert (result.returncode, result.stdout, message.count("error:")) == (1, b"", 1), message
        return message

    return run


SAVED = {
    "crlf": MODEL.replace(b"\n", b"\r\n"),
    "cr": MODEL.replace(b"\n", b"\r"),
    "byte-order-mark": b"\xef\xbb\xbf" + MODEL,
    "tabs": MODEL.replace(b" ", b"\t"),
    "no-final-newline": MODEL.rstrip(),
    "comment-last": MODEL + b"// the end",
    "bytes-in-comment": MODEL.replace(b"in place", b'\xff\x00\x1b" \xe9 {'),
    "comment-like-a-flatbuffer": b"//  TOSA\n" + MODEL,
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(read, name):
    assert read(SAVED[name]) == read(MODEL)


def test_the_path_does_not_tell_the_format(tosa2c, read, tmp_path):
    path = tmp_path / "mein Modell \u00e4.tflite"
    path.write_bytes(MODEL)
    assert subprocess.check_output([tosa2c, "opt", path]).decode() == read(MODEL)


MISTAKEN = {
    "is empty": b"",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
    "no ONNX graph": b"\x08\x08\x12\x07pytorch",
    "PyTorch": b"PK\x03\x04\x00\x00",
    "safetensors": b'\x40\0\0\0\0\0\0\0{"w":',
    "ExecuTorch": b"\x20\0\0\0ET12",
    "compressed": b"\x1f\x8b\x08\x00",
    "web page": b"<!DOCTYPE html>",
    "UTF-16": MODEL.decode().encode("utf-16"),
    "not UTF-8": MODEL.decode().encode("utf-16-be"),
    ":2:62: error: byte 0xF6 is not UTF-8": MODEL.decode().encode("latin-1"),
    ":4:27: error: expected an op, but the file ends here; it may be truncated": MODEL[:-2],
    "version 7": b"ML\xefR\x0fMLIR99\0",
    "(at byte 14)": b"ML\xefR\x0dMLIR22\0\x00\x7f",
}


@pytest.mark.parametrize("cause", MISTAKEN)
def test_the_cause_is_named(refusal, cause):
    assert cause in refusal(MISTAKEN[cause])


def with_attribute(value, aliases=""):
    return f"{aliases}\nmodule attributes {{a.b = {value}}} {{}}".encode()


def doubling(first, template):
    lines = [f"#a{i + 1} = {template.format(f'#a{i}')}" for i in range(100)]
    return "\n".join([f"#a0 = {first}", *lines])


PAST_LIMITS = {
    "arrays": (with_attribute("[" * 100_000), "limit of 400 levels"),
    "types": (with_attribute("(" * 100_000), "limit of 400 levels"),
    "locations": (with_attribute("loc(" + "fused[" * 100_000), "limit of 400 levels"),
    "regions": (b"module {" * 100_000, "limit of 400 levels"),
    "chained-aliases": (
        with_attribute(1, "#a0 = 1\n" + "\n".join(f"#a{i + 1} = [#a{i}]" for i in range(500))),
        "limit of 400 levels",
    ),
    "doubling-aliases": (with_attribute("#a100", doubling(1, "[{0}, {0}]")), "limit of 1000 times"),
    "rank": (with_attribute(f"tensor<{'1x' * 33}i8>"), "rank 33 is above the limit of 32"),
    "size": (with_attribute("tensor<4294967296x4294967296xi8>"), "size is above the limit"),
    "ops": (b"return\n" * 500_001, "more ops than the limit of 500000"),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_limits_are_named(refusal, name):
    data, limit = PAST_LIMITS[name]
    assert limit in refusal(data)


def test_a_doubling_location_keeps_its_layer(read):
    model = doubling('loc("stem")', "loc(fused[{0}, {0}])") + "\nmodule {} loc(#a100)"
    printed = read(model.encode(), "--mlir-print-debuginfo")
    assert '"stem"' in printed
    assert len(printed) < 3000


@pytest.mark.parametrize("indent", range(3))
def test_a_large_constant_is_decoded_over_its_digits(read, refusal, indent):
    digits = np.random.default_rng(indent).bytes(4 * 300_007).hex().upper()
    constant = f'{" " * indent}%0 = arith.constant dense<"0x{digits}"> : tensor<300007xi32>\n'
    assert digits in read(constant.encode())
    assert ":2:1: error:" in refusal(constant.encode() + b"}")


def test_a_dilated_transposed_convolution(tosa2c, tmp_path):
    model = tmp_path / "model.mlir"
    model.write_text("""
      func @main() -> tensor<1x1x3x1xi32> {
        %x = "tosa.const"() {value = dense<[[[[1], [10]]]]> : tensor<1x1x2x1xi8>}
          : () -> tensor<1x1x2x1xi8>
        %w = "tosa.const"() {value = dense<[[[[3], [4]]]]> : tensor<1x1x2x1xi8>}
          : () -> tensor<1x1x2x1xi8>
        %b = "tosa.const"() {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
        %y = "tosa.transpose_conv2d"(%x, %w, %b) {dilation = [1, 2], out_pad = [0, 1],
            out_shape = [1, 1, 3, 1], stride = [1, 1],
            quantization_info = {input_zp = 0 : i32, weight_zp = 1 : i32}}
          : (tensor<1x1x2x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>) -> tensor<1x1x3x1xi32>
        return %y : tensor<1x1x3x1xi32>
      }""")
    subprocess.run([tosa2c, "run", model, "--interpret", "--output-dir", tmp_path], check=True)
    assert np.load(tmp_path / "out0.npy").ravel().tolist() == list(
        np.convolve([1, 10], [2, 0, 3])[1:]
    )


ADD, ABS, CONST, COND_IF, ARGMIN = 15, 32, 67, 70, 101
BOOL, INT8, INT32, FP16 = 1, 3, 5, 8


def operator(code, inputs, outputs, attribute=None, tag=None):
    return {0: np.uint32(code), 1: np.uint8(tag or code), 2: attribute or {}, 3: inputs, 4: outputs}


def tensor(name, data=b"", dtype=INT8, length=2):
    return {0: name, 1: np.int32([length]), 2: np.uint32(dtype), 3: np.frombuffer(data, np.uint8)}


def tosa(operators, *constants, version=(1, 0), others=()):
    tensors = [tensor("x"), tensor("t"), tensor("y"), *constants]
    block = {0: "main", 1: operators, 2: tensors, 3: ["x"], 4: ["y"]}
    numbers = {field: np.int32(number) for field, number in enumerate(version)}
    return flatbuffer(b"TOSA", {0: numbers, 1: [{0: "main", 1: [block, *others]}]})


def test_a_flatbuffer_lists_operators_in_any_order(read):
    operators = [
        operator(ADD, ["t", "c"], ["y"]),
        operator(CONST, [], ["c"]),
        operator(ABS, ["x"], ["t"]),
    ]
    printed = read(tosa(operators, tensor("c", b"\x05\xff" + bytes(15))), "--mlir-print-debuginfo")
    assert "%0 = tosa.abs %arg0" in printed
    assert "dense<[5, -1]>" in printed
    assert 'tosa.add %0, %1 : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8> loc("y")' in printed


def test_a_block_of_a_flatbuffer_may_capture(read):
    branch = {0: "branch", 1: [operator(ABS, ["x"], ["r"])], 2: [tensor("r")], 4: ["r"]}
    choice = operator(COND_IF, ["go"], ["y"], {0: "branch", 1: "branch"})
    printed = read(tosa([choice], tensor("go", b"\1", BOOL, 1), others=[branch]))
    assert printed.count("tosa.abs %arg0") == 2


@pytest.mark.parametrize("minor", [0, 1])
def test_a_flatbuffer_is_held_to_the_version_in_its_header(cli, tmp_path, minor):
    tensors = [tensor("x"), {0: "y", 2: np.uint32(INT32)}]
    block = {0: "main", 1: [operator(ARGMIN, ["x"], ["y"])], 2: tensors, 3: ["x"], 4: ["y"]}
    graph = {0: {0: np.int32(1), 1: np.int32(minor)}, 1: [{0: "main", 1: [block]}]}
    (tmp_path / "model.tosa").write_bytes(flatbuffer(b"TOSA", graph))
    for command in ("validate", "compile"):
        said = cli(command, "model.tosa", status=1 - minor).stderr
        assert ("this operator is new in TOSA 1.1" in said) == (minor == 0)


BAD_FLATBUFFERS = {
    "TOSA 0.80, which is older than 1.0": tosa([], version=(0, 80)),
    "stores no version": tosa([], version=()),
    "attributes of another": tosa([operator(ABS, ["x"], ["y"], tag=3)]),
    "'tosa.add' has 1 inputs": tosa([operator(ADD, ["x"], ["y"])]),
    "holds the data of one of f32": tosa(
        [operator(CONST, [], ["c"])], tensor("c", bytes(16), FP16, 4)
    ),
    "operator 120 is not in TOSA 1.0": tosa([operator(120, ["x"], ["y"])]),
    "element type 19 is not in TOSA 1.0": tosa([], tensor("c", dtype=19)),
    "'CAST_TO_BLOCK_SCALED' belongs to the block scaling": tosa([operator(78, ["x"], ["y"])]),
    "'FP4E2M1' belongs to the block scaling": tosa([], tensor("c", dtype=15)),
    "no tensor named 'z'": tosa([operator(ABS, ["z"], ["y"])]),
    "'y' has no data": tosa([]),
    "holds 1 bytes": tosa([operator(CONST, [], ["c"])], tensor("c", b"\1")),
    "'y' is written twice": tosa([operator(ABS, ["x"], ["y"])] * 2),
    "depends on itself": tosa([operator(ABS, ["t"], ["y"]), operator(ABS, ["y"], ["t"])]),
    "past the limit": tosa([operator(COND_IF, ["x"], ["y"], {0: "main", 1: "main"})]),
    "truncated or damaged": tosa([])[:-20],
}


@pytest.mark.parametrize("cause", BAD_FLATBUFFERS)
def test_bad_flatbuffers(refusal, cause):
    assert cause in refusal(BAD_FLATBUFFERS[cause])


def test_bytecode_cannot_declare_the_same_room_again_and_again(refusal):
    """Each of many regions claims as many values as there are bytes after it."""

    def varint(number):
        return b"\0" + number.to_bytes(8, "little")

    def section(kind, data):
        return bytes([kind]) + varint(len(data)) + data

    zero, one, count = varint(0), varint(1), 1000
    module = zero + b"\x10" + zero + varint(1 << 1) + one + varint(count) + zero
    sections = [
        varint(2) + varint(7) + varint(8) + b"builtin\0module\0",
        one + zero + zero + one + one,
        varint(15),
        one + zero + zero + one + varint(9 << 1 | 1),
        varint(count << 1) + module * count + bytes(count),
    ]
    data = b"ML\xefR" + zero + b"test\0" + b"".join(map(section, range(5), sections))
    assert "regions declare more values" in refusal(data)
