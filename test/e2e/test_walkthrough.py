"""The excerpts in the first half of docs/loop-ir.md are what its commands print."""

import re
import shlex


def shortened(line):
    """As the page shows TOSA: without attributes and operand types."""
    return re.sub(r"(= tosa\.\w+ [^{:]*)(?:\{.*\} )?: \(.*\) ->", r"\1:", line.strip())


def holds(text, excerpt):
    """Whether the excerpt's lines follow each other in the text, but for each '...'."""
    lines = "\n".join(map(shortened, text.splitlines()))
    parts = "\n".join(map(str.strip, excerpt.splitlines())).split("\n...\n")
    return re.search("\n(?:.*\n)*?".join(map(re.escape, parts)), lines)


def test_the_excerpts_are_current(cli, root, tmp_path):
    (tmp_path / "docs").symlink_to(root / "docs")
    page = (root / "docs/loop-ir.md").read_text().partition("## Syntax")[0]
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    dumps, _ = (cli(*shlex.split(text)[1:]).stderr for kind, text in blocks if kind == "sh")
    exported = cli("opt", "docs/examples/walkthrough/tiny.mlir").stdout
    stages = [exported, *dumps.split("// -----//"), (tmp_path / "out/tiny.c").read_text()]
    for kind, excerpt in blocks:
        while kind != "sh" and not holds(stages[0], excerpt):
            stages.pop(0)
            assert stages, f"no stage after that of the previous excerpt prints:\n{excerpt}"
