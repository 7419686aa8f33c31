"""Finds the commands in the manual, and runs those of a page as its reader would."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *(str(p.relative_to(ROOT)) for p in sorted(ROOT.glob("docs/**/*.md")))]
PROGRAM = re.compile(
    r"(?:(?:build|docs|test|bench|\.)/\S+|tosa2c|cc|cmake|sudo|pipx?|python3?|lit|mlir-opt\S*) |"
    r"(?:build|docs|test|bench)/\S+$"
)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())


def examples(page):
    """Each command, with the output that follows it if it stands behind a prompt."""
    text = (ROOT / page).read_text()
    text = re.sub(r"(?ms)^```sh\n(.*?)^```", lambda m: re.sub("(?m)^", "    ", m[1]), text)
    text = re.sub(r"(?ms)^```\w*\n.*?^```", "", text)
    found = re.findall(r"(?m)^    (?:\$ (.*)\n((?:    [^$].*\n)*)|(.*))", text)
    for prompted, output, plain in found:
        command = re.sub(r" +# .*", "", prompted or plain)
        is_synopsis = re.search(r"\bMODEL\b", command)
        if PROGRAM.match(command) and not is_synopsis:
            yield command, re.sub("(?m)^    ", "", output)


def follow(commands, folder, build, *path):
    """In a folder that looks like the top of the repository."""
    (folder / "build").mkdir()
    (folder / "build/tosa2c").symlink_to(build / "tosa2c")
    (folder / "docs").symlink_to(ROOT / "docs")
    environment = os.environ | {"PATH": ":".join(map(str, [build, *path, os.environ["PATH"]]))}
    printed = ""
    for command, shown in commands:
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
        )
        printed += done.stdout
        assert done.returncode == ("error:" in shown), f"{command}\n{done.stderr}"
        assert shown in done.stdout + done.stderr, command
    return printed
