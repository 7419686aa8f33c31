"""Models that no converter writes, of the kinds that the fuzzer draws."""

from tflite_writer import Model


def test_validate_judges_the_lowered_model(cli, tmp_path):
    model = Model()
    g = model.main
    g.outputs = [g.op("ABS", [g.input([2])], g.tensor([2]))]
    (tmp_path / "model.tflite").write_bytes(bytes(model))
    assert "valid; needs --profile=pro_fp" in cli("validate", "model.tflite").stdout
