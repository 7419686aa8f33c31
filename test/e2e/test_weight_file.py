"""NAME_check_weights() finds a weight file that is cut short or damaged."""

import subprocess

import pytest
from manual import blocks
from models import Network

MAIN = """
int main(void)
{
    if (load_weights("out/kws.weights") || !load_weights("longer") || !load_weights("shorter"))
        return 1;
    if (load_weights("out/kws.weights") || !kws_check_weights(NULL, KWS_WEIGHTS_BYTES))
        return 2;
    for (size_t at = 0; at < KWS_WEIGHTS_BYTES; at++) {
        if (kws_check_weights(weights, at) != TOSA2C_ERROR_WEIGHTS)
            return 3;
        for (int damage = 1; damage < 256; damage++) {
            weights[at] ^= (unsigned char)damage;
            if (kws_check_weights(weights, KWS_WEIGHTS_BYTES) != TOSA2C_ERROR_WEIGHTS)
                return 4;
            weights[at] ^= (unsigned char)damage;
        }
    }
    return kws_check_weights(weights, KWS_WEIGHTS_BYTES);
}
"""


@pytest.fixture(autouse=True)
def model(tmp_path):
    net = Network((1, 4, 4, 3))
    net.save(tmp_path, net.conv(net.input, 5))


def test_the_manuals_loader_finds_every_wrong_size_and_byte(cli, tmp_path):
    cli("compile", "model.mlir", "--name=kws", "--weights=file", "--target=scalar", "-o", "out")
    weights = (tmp_path / "out/kws.weights").read_bytes()
    (tmp_path / "longer").write_bytes(weights + b"\0")
    (tmp_path / "shorter").write_bytes(weights[:-1])
    (loader,) = (c for c in blocks("docs/embedding.md", "c") if "load_weights" in c)
    (tmp_path / "app.c").write_text(loader + MAIN)
    strict = ["-O1", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
    subprocess.run(["cc", *strict, "app.c", *tmp_path.glob("out/*.c")], cwd=tmp_path, check=True)
    assert subprocess.run(["./a.out"], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("command", ["run", "bench --strategy=auto"])
@pytest.mark.parametrize(
    "harm", ["truncate -s -1 $file", "printf x | dd of=$file bs=1 seek=40 conv=notrunc"]
)
def test_the_harness_checks_its_file(cli, tmp_path, command, harm):
    (tmp_path / "harm").write_text(f'file=$TMPDIR/model.weights; {harm}; exec cc "$@" -O0')
    words = ["model.mlir", "-i", "x.npy", "--weights=file", "--target=scalar", "--cc=sh harm"]
    assert "cut short, damaged" in cli(*command.split(), *words, status=1).stderr
