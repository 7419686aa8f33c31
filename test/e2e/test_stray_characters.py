"""A character that the user cannot see, or takes for another, is named where it stops a reader."""

import pytest

MODEL = """func.func @main() -> tensor<1xf32> {
  %c = "tosa.const"() <{values = dense<-1.0e-5> : tensor<1xf32>}> : () -> tensor<1xf32>
  return %c : tensor<1xf32>
}
"""
SCHEDULE = "tosa2c-schedule 2\ntarget generic  # A comment may hold \u201cany\u00a0text\u201d.\n"


@pytest.mark.parametrize(
    ("plain", "typed", "place", "cause"),
    [
        ("  return", "\u00a0 return", "3:1", "no-break space"),
        ("return", "\u200breturn", "3:3", "zero width"),
        ('"tosa.const"', "\u201ctosa.const\u201d", "2:8", "typographic quote"),
        ("-1.0", "\u22121.0", "2:40", "typographic dash"),
        ("return", "\x1b[32mreturn\x1b[0m", "3:3", "colour code"),
        ("}\n", "}\n\ufeff", "5:1", "byte-order mark"),
        ("1.0e-5", "1e-05", "2:42", "decimal point before an exponent"),
    ],
)
def test_in_a_model(cli, tmp_path, plain, typed, place, cause):
    (tmp_path / "file").write_bytes(MODEL.replace(plain, typed).encode())
    said = cli("opt", "file", status=1).stderr
    assert said.startswith(f"file:{place}: error: ") and cause in said


def test_the_quoted_line_is_utf8(cli, tmp_path):
    (tmp_path / "file").write_bytes("/ größe ".encode() + "größe".encode("latin-1"))
    assert cli("opt", "file", status=1).stderr.splitlines()[1] == "/ größe gr??e"


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        (SCHEDULE.encode("utf-16"), "1:1", "save it as UTF-8"),
        ((SCHEDULE + "strategy\u00a0auto\n").encode(), "3:9", "no-break space"),
    ],
    ids=["UTF-16", "no-break space"],
)
def test_in_a_schedule(cli, root, tmp_path, content, place, cause):
    (tmp_path / "file").write_bytes(content)
    tiny = root / "docs/examples/walkthrough/tiny.mlir"
    said = cli("report", tiny, "--schedule=file", status=1).stderr
    assert said.startswith(f"file:{place}: error: ") and cause in said
