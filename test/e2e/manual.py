"""Finds the commands in the manual, and runs those of a page as its reader would."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *(str(p.relative_to(ROOT)) for p in sorted(ROOT.glob("docs/**/*.md")))]
PROGRAM = re.compile(
    r"(?:(?:build|docs|test|bench|\.)/\S+|tosa2c|cc|cd|cp|cmake|sudo|pipx?|python3?|lit) |"
    r"(?:build|docs|test|bench)/\S+$"
)
# Their figures vary with the machine and the C compiler.
MEASURES = re.compile(r"tosa2c (?:bench|tune|report) |arm-none-eabi-size ")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())


def examples(page):
    """Each command, with the output that follows it if it stands behind a prompt."""
    text = re.sub(r"\\\n *", "", (ROOT / page).read_text())
    text = re.sub(r"(?ms)^```(?:sh|console)\n(.*?)^```", lambda m: indented(m[1]), text)
    text = re.sub(r"(?ms)^```\w*\n.*?^```", "", text)
    found = re.findall(r"(?m)^    (?:\$ (.*)\n((?:    (?!\$).*\n)*)|(.*))", text)
    for prompted, output, plain in found:
        command = re.sub(r" +# .*", "", prompted or plain)
        is_synopsis = re.search(r"\bMODEL\b", command)
        if prompted or (PROGRAM.match(command) and not is_synopsis):
            yield command, re.sub("(?m)^    ", "", output)


def indented(text):
    return "".join(f"    {line}\n" for line in text.splitlines())


def shows(command, printed, shown):
    """A line of '...' stands for any lines. What was measured is held only to its words."""
    if MEASURES.match(command):
        first = shown.partition("\n")[0]
        printed, shown = (re.sub(r"[\d.\s]+", " ", text) for text in (printed, first))
    return re.search(".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown))), printed, re.S)


def follow(commands, folder, build, *path):
    """In a folder that looks like the top of the repository."""
    (folder / "build").mkdir()
    (folder / "build/tosa2c").symlink_to(build / "tosa2c")
    (folder / "docs").symlink_to(ROOT / "docs")
    environment = os.environ | {"PATH": ":".join(map(str, [build, *path, os.environ["PATH"]]))}
    printed = ""
    for command, shown in commands:
        if command.startswith("cd "):
            folder /= command.removeprefix("cd ")
            continue
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
        )
        printed += done.stdout
        assert done.returncode == ("error:" in shown), f"{command}\n{done.stderr}"
        assert shows(command, done.stdout + done.stderr, shown), f"{command}\n{done.stdout}"
    return printed
