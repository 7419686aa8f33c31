#!/usr/bin/env python3
"""Writes the parts of the manual that come from the tool: manual_parts.py [TOSA2C]"""

import functools
import itertools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from manual import PAGES, ROOT

PART = re.compile(r"(?ms)^(<!-- manual_parts\.py: ([^\n]*) -->\n).*?^(<!-- end -->)")
PICTURES = {"docs/workspace.svg": [], "docs/workspace-memory.svg": ["--optimize=memory"]}
PICTURE = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 270" width="760"
     font-family="sans-serif" font-size="12">
<style>svg svg rect {{ stroke: #333; stroke-width: .5 }}</style>
<rect width="760" height="270" fill="white"/>
<rect x="70" y="15" width="675" height="210" fill="#f3f3f3"/>
<text x="407" y="262" text-anchor="middle">layer</text>
<text transform="translate(18 120) rotate(-90)" text-anchor="middle">bytes of the workspace</text>
<svg x="70" y="15" width="675" height="210" overflow="visible">{}</svg>
</svg>
"""


@functools.cache
def said(tool, *words):
    done = subprocess.run([tool, *words], capture_output=True, text=True, cwd=ROOT)
    return done.stderr + done.stdout


def table(headings, rows):
    rule = ["---"] * len(headings)
    lines = ([cell.replace("|", r"\|") for cell in row] for row in [headings, rule, *rows])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def with_code(help_text):
    """Flags, quoted commands and C names, in backticks."""
    pattern = r"(?<!\w)'(.+?)'(?!\w)|(--[\w=-]+|NAME[._][\w()]+)"
    return re.sub(pattern, lambda m: f"`{m[1] or m[2]}`", help_text)


def flags_of(tool, command):
    rows = re.findall(r"(?m)^  (-(?:\w, )?\S+)\s+(.*)", said(tool, command, "--help"))
    return [row for row in rows if row[0] != "-h, --help"]


def flag_table(rows):
    return table(["Option", "Meaning"], [[f"`{flag}`", with_code(text)] for flag, text in rows])


def pass_flags_of(tool):
    """Those for work on the compiler, with which every command's help ends."""
    rows = flags_of(tool, "compile")
    return list(itertools.dropwhile(lambda row: "--pass-pipeline" not in row[0], rows))


def pass_flags(tool):
    return flag_table(pass_flags_of(tool))


def flags(tool, command, *earlier):
    """A command's flags, without those that the `earlier` commands have in the same words."""
    known = {row for each in earlier for row in flags_of(tool, each)}.union(pass_flags_of(tool))
    return flag_table(row for row in flags_of(tool, command) if row not in known)


def passes(tool, heading):
    listing = said(tool, "opt", "--list-passes").partition(f"{heading}:\n")[2].partition("\n\n")[0]
    rows = []
    for name, summary, options in re.findall(r"(?m)^  --(\S+) +(.*)((?:\n      .*)*)", listing):
        names = re.findall(r"(?m)^ +([\w-]+)(?!.*Accepted as in MLIR)", options)
        rows.append([f"`{name}`", with_code(summary), ", ".join(f"`{n}`" for n in names)])
    return table(["Name", "What it does", "Options"], rows)


def targets(tool):
    """Without `native`, which is another of them on each machine."""
    choices = said(tool, "compile", "-", "--target=?").partition("The choices are: native, ")[2]
    rows = []
    for name in choices.partition(", and cores")[0].split(", "):
        with tempfile.TemporaryDirectory() as folder:
            model = "docs/examples/walkthrough/tiny.mlir"
            printed = said(tool, "compile", model, f"--target={name}", "-o", folder)
            threads = re.search(r"--threads=(\d+)", Path(folder, "tiny.h").read_text())[1]
        command = printed.splitlines()[-1].partition(folder)[0].strip()
        rows.append([f"`{name}`", f"`{command}`", threads])
    return table(["`--target`", "The build that `compile` suggests", "Default `--threads`"], rows)


def picture(tool, options):
    """The figure of the report's page, with the quotes and colours that any SVG viewer takes."""
    model = "docs/examples/digits/model.mlir"
    page = said(tool, "report", model, "--target=cortex-m4", "--format=html", *options)
    shapes = re.search(r"(?s)<svg>(.*?)</svg>", page)[1]
    shapes = re.sub(r"hsl\((\S+) (\S+) (\S+) / (\S+)\)", r"hsla(\1, \2, \3, \4)", shapes)
    return PICTURE.format(re.sub(r"=([^\s'>]+)", r"='\1'", shapes))


def current(tool, path):
    """What a page or a picture should hold."""
    if path in PICTURES:
        return picture(tool, PICTURES[path])

    def renewed(match):
        kind, *words = match[2].split()
        write = {each.__name__: each for each in (flags, pass_flags, passes, targets)}[kind]
        return f"{match[1]}\n{write(tool, *words)}\n{match[3]}"

    return PART.sub(renewed, (ROOT / path).read_text())


FILES = [*PICTURES, *(page for page in PAGES if PART.search((ROOT / page).read_text()))]

if __name__ == "__main__":
    tosa2c = Path(sys.argv[1] if sys.argv[1:] else ROOT / "build/tosa2c").resolve()
    for each in FILES:
        (ROOT / each).write_text(current(tosa2c, each))
