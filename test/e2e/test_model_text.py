"""Text from a model stays text in all that tosa2c writes."""

import csv
import io
import json
import subprocess

import numpy as np
import pytest

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]
TYPE = "tensor<4xi32>"

MEANINGFUL = """M_PIf PRId8 linux unix errno I stdin st_mtime si_pid class new int EOF int8_t _Bool
    __LINE__ workspace status wrong_layer memcpy m_run add_1 BUFFER in0 in1 out0 0 a a a_in0"""
HOSTILE = '=1+1,"*/ #error ??/\n\\ %n%s $(touch x) `y` <script>&\x1b[2J \u00e4\u202e'


def quoted(text):
    return '"' + "".join(f"\\{byte:02X}" for byte in text.encode()) + '"'


def model(names, layer="layer"):
    ports = [f"%x{i}: {TYPE} {{ml_program.identifier = {quoted(n)}}}" for i, n in enumerate(names)]
    lines = [f"%0 = tosa.abs %x0 : ({TYPE}) -> {TYPE} loc({quoted(layer)})"]
    for i in range(1, len(names)):
        lines.append(f"%{i} = tosa.bitwise_xor %{i - 1}, %x{i} : ({TYPE}, {TYPE}) -> {TYPE}")
    result = f"({TYPE} {{ml_program.identifier = {quoted(names[0])}}})"
    body = "\n".join([*lines, f"return %{len(names) - 1} : {TYPE}"])
    return f"func.func @main({', '.join(ports)}) -> {result} {{\n{body}\n}}"


@pytest.mark.parametrize("name", ["m", "in0"])
@pytest.mark.parametrize("language", [["cc", "-std=gnu11"], ["c++", "-xc++"]])
def test_no_name_meets_a_macro_or_a_keyword(cli, tmp_path, language, name):
    names = ["run", *MEANINGFUL.split(), HOSTILE, "x" * 100, "x" * 101]
    cli("compile", "-", f"--name={name}", "--self-test", input=model(names, HOSTILE))
    headers = ["complex.h", "errno.h", "inttypes.h", "math.h", "signal.h", "stdio.h", "sys/stat.h"]
    words = [*language, *STRICT, "-D_GNU_SOURCE", *(f"-include{header}" for header in headers)]
    subprocess.run([*words, "-fsyntax-only", *tmp_path.glob("*.c")], check=True)


def test_no_note_of_a_pass_is_taken_from_a_model(cli, tmp_path):
    text = f"""func.func @main(%x: {TYPE}) -> {TYPE} {{
        %k = arith.constant {{tosa2c.role = {quoted(HOSTILE)}}} dense<[1, 2, 3, 5]> : {TYPE}
        %y = tosa.add %x, %k : ({TYPE}, {TYPE}) -> {TYPE}
        return %y : {TYPE} }}"""
    assert "attribute 'tosa2c.role'" in cli("compile", "-", input=text, status=1).stderr
    cli("compile", "-", "--pass-pipeline=compile", input=text)
    subprocess.run(["cc", *STRICT, "-fsyntax-only", *tmp_path.glob("*.c")], check=True)


def test_symbols_types_and_custom_operators_stay_text(cli, tmp_path):
    name = quoted(HOSTILE)
    type_ = f"tensor<4x!quant.any<i8:{name}>>"
    strings = f"domain_name = {name}, operator_name = {name}, implementation_attrs = {name}"
    text = f"""tosa.variable @{name} : {type_}
    func.func @{quoted(HOSTILE + "f")}(%x: {type_}) -> {type_} {{
        %v = tosa.variable_read @{name} : {type_}
        %y = tosa.custom %x, %v {{{strings}}} : ({type_}, {type_}) -> {type_}
        %z = tosa.bitwise_not %y : ({type_}) -> {type_}
        tosa.variable_write @{name}, %z : {type_}
        return %z : {type_} }}"""
    cli("compile", "-", input=text)
    subprocess.run(["cc", *STRICT, "-fsyntax-only", *tmp_path.glob("*.c")], check=True)


def test_parameters_keep_the_models_names(cli, tmp_path):
    cli("compile", "-", "--name=m", input=model(["serving/image:0"]))
    signature = "const int32_t *in0_serving_image_0, int32_t *out0_serving_image_0);"
    assert signature in (tmp_path / "m.h").read_text()


@pytest.mark.parametrize("compiler", [["cc", "-std=c99"], ["c++", "-xc++"]])
def test_weights_in_strings_keep_every_byte(cli, tmp_path, compiler):
    data = np.random.default_rng(0).bytes(5 * 4080 - 12) + b'??/"\\\n\x001??)\xff'
    type_ = f"tensor<{len(data)}xi8>"
    text = f"""func.func @main(%x: {type_}) -> {type_} {{
        %w = "tosa.const"() <{{values = dense<"0x{data.hex()}"> : {type_}}}> : () -> {type_}
        %y = tosa.bitwise_xor %x, %w : ({type_}, {type_}) -> {type_}
        return %y : {type_} }}"""
    cli("compile", "-", "--name=m", input=text)
    assert "union" in (tmp_path / "m_weights.c").read_text()
    (tmp_path / "app.c").write_text("""#include <stdio.h>
        #include "m.h"
        static int8_t x[M_IN0_COUNT], y[M_OUT0_COUNT];
        int main(void) { return m_run(NULL, x, y) || !fwrite(y, sizeof y, 1, stdout); }""")
    subprocess.run([*compiler, *STRICT, *tmp_path.glob("*.c")], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "a.out"]) == data


@pytest.fixture
def hostile_file(tmp_path):
    path = tmp_path / HOSTILE.replace("/", "").replace("\x1b", "")
    path.write_text(model([HOSTILE], HOSTILE))
    return path.name


@pytest.mark.parametrize(
    "command", [["report"], ["bench", "--strategy=auto", "--rounds=1", "--layers"]]
)
def test_reports_quote_names(cli, tmp_path, hostile_file, command):
    def printed(format_):
        return cli(*command, hostile_file, f"--format={format_}").stdout

    assert json.loads(printed("json"))["model"] == hostile_file
    assert "<script>&" not in printed("html")
    assert "\x1b" not in printed("text")
    if "bench" in command:
        rows = list(csv.reader(io.StringIO(printed("csv"))))
        assert len({len(row) for row in rows}) == 1
        assert not any(cell.startswith("=") for row in rows for cell in row)
    assert [path.name for path in tmp_path.iterdir()] == [hostile_file]


@pytest.mark.parametrize("command", ["compile", "validate", "opt"])
def test_no_name_drives_the_terminal(cli, hostile_file, command):
    done = cli(command, hostile_file)
    assert done.stdout and "\x1b" not in done.stdout + done.stderr


def test_no_entry_point_drives_the_terminal(cli):
    name = "up\x1b[2J"
    functions = model(["x"]) + model(["x"]).replace("@main", "@" + quoted(name))
    report = cli("report", "-", "--entry=main", f"--entry={name}", input=functions).stdout
    assert "in the entry point up\\1B[2J;" in report and "\x1b" not in report


def test_no_diagnostic_drives_the_terminal(cli):
    broken = model([HOSTILE], HOSTILE).replace("tosa.abs", "tosa.add")
    message = cli("validate", "-", input=broken, status=1).stderr
    assert "<script>" in message and "\x1b" not in message


def test_a_name_starts_no_line_of_a_diagnostic(cli):
    broken = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %0 = "tosa.add"(%x) : (tensor<2xf32>) -> tensor<2xf32> loc("one\\0Atwo")
      return %0 : tensor<2xf32> }"""
    assert "(in layer 'one\\0Atwo')" in cli("validate", "-", input=broken, status=1).stderr
