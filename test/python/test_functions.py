"""compile(), validate() and report() give what the tool gives."""

import html
import json
import pickle
import re
from pathlib import Path

import numpy as np
import onnx_writer
import pytest
from manual import blocks
from samples import adder, identity, running
from test_manual import image_network, keyword_spotter


def test_compile(module, cli, digits):
    model = digits / "model.mlir"
    code = module.compile(model, "ä b", target="cortex-m4", pool=["a=1K", "b=1M"], self_test=True)
    flags = "--target=cortex-m4", "--pool=a=1K", "--pool=b=1M", "--self-test", "--format=json"
    summary = json.loads(cli("compile", model, "-o", "tool", *flags).stdout)
    assert code.data == summary | {"directory": "ä b"}
    assert sorted(code.files) == sorted(Path("ä b").iterdir())
    assert all(path.read_bytes() == Path("tool", path.name).read_bytes() for path in code.files)
    assert code.entries[0].outputs[0].shape == (1, 10)


def test_compile_knows_every_option_of_the_tools(module, cli):
    names = set(re.findall(r"(?m)^  (?:-\w, )?--([\w-]+)", cli("compile", "--help").stdout))
    for name in names - {"help", "output-dir", "list-outputs", "format"}:
        with pytest.raises(module.Error) as caught:
            module.compile("missing.mlir", **{name.replace("-", "_"): "?"})
        assert not re.search("unknown option|does not apply", str(caught.value))


def test_validate(module, digits):
    needs = module.validate(digits / "model.mlir")
    assert (needs.profiles, needs.extensions) == (["pro_int"], ["int16", "doubleround"])
    with pytest.raises(module.Error, match="pro_int") as caught:
        module.validate(digits / "model.mlir", profile="pro_fp")
    assert len([d for d in caught.value.diagnostics if d.severity == "error"]) > 1


@pytest.mark.parametrize("function", ["load", "compile", "validate", "report"])
def test_an_error_carries_the_diagnostics(module, cli, function):
    Path("m.mlir").write_bytes(adder().replace(b"%x, %c", b"%x, %y"))
    with pytest.raises(module.Error) as caught:
        getattr(module, function)("m.mlir")
    (diagnostic,) = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert (diagnostic.severity, diagnostic.file, diagnostic.line) == ("error", "m.mlir", 4)
    assert f"{caught.value}\n" == cli("compile", "m.mlir", status=1).stderr


def test_wrong_usage(module):
    with pytest.raises(module.UsageError, match="did you mean 'target'"):
        module.load(adder(), taget="native")
    with pytest.raises(module.UsageError, match="did you mean 'cortex-m4'"):
        module.compile(adder(), target="cortx-m4")
    with pytest.raises(module.UsageError, match="'target' does not apply"):
        module.validate(adder(), target="cortex-m4")
    with pytest.raises(module.Error, match="'cortex-m4' cannot be loaded"):
        module.load(adder(), target="cortex-m4")
    with pytest.raises(module.Error, match="'no-such-cc' was not found"):
        module.load(adder(), cc="no-such-cc")
    with pytest.raises(module.Error, match="No such file"):
        module.load("missing.tflite")


def test_a_cached_build_keeps_its_notes(module):
    first, second = (module.load(identity("?x2xi32")).diagnostics for _ in range(2))
    assert first == second and [d.severity for d in first] == ["note"]


def test_a_report_keeps_a_models_text_as_text(module, cli):
    name = '"></iframe><script>alert(1)</script>&amp;'
    g = onnx_writer.Graph()
    g.output(g.node("Relu", g.input("x", np.float32, [4]), name=name))
    Path("m.onnx").write_bytes(onnx_writer.model(g))
    report = module.report("m.onnx")
    assert report.layers[0]["name"] == name
    assert report.data == json.loads(cli("report", "m.onnx", "--format=json").stdout)
    assert str(report) == cli("report", "m.onnx").stdout
    frame = re.fullmatch(
        r'<iframe sandbox [^<>]*srcdoc="([^"<>]*)"></iframe>', report._repr_html_()
    )
    assert html.unescape(frame[1]) == cli("report", "m.onnx", "--format=html").stdout
    assert "<script" not in report.html


def test_the_manuals_examples(module):
    Path("kws.tflite").write_bytes(keyword_spotter())
    Path("net.onnx").write_bytes(image_network())
    for name in ("prefill", "decode"):
        Path(f"{name}.mlir").write_bytes(running())
    names = {"features": np.ones((1, 49), np.int8), "prompt": np.ones(4, np.int32)}
    names["token"] = names["prompt"]
    for block in blocks("docs/python.md", "python"):
        exec(block, names)
    assert names["scores"].shape == (1, 12) and Path("out/kws.h").exists()
