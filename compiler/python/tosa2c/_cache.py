"""Keeps built models, each in a folder that is named by all that went into it.

A build is made aside and renamed into place, so a reader sees all of it or nothing. A lock only
saves several processes from making the same one.
"""

import fcntl
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import _native
from ._errors import Error
from ._library import Answer, ask

MANIFEST = "build.json"
SECONDS_KEPT = 30 * 24 * 3600
# A flag that makes the C compiler read no file, which the key would then miss.
PLAIN_FLAG = re.compile(r"-(?:[OgWDUmw]|std=|pedantic|f(?!profile|plugin))[\w=+.-]*")
PROCESSOR = re.compile(r"(?m)^(?:vendor_id|cpu family|model|flags|Features|CPU \w+|isa)\s*:.*")
COMPILER_VARIABLES = "CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"


def digest(path: str | Path) -> str:
    hashed = hashlib.sha256()
    with open(path, "rb") as file:
        while piece := file.read(1 << 20):
            hashed.update(piece)
    return hashed.hexdigest()


@functools.cache
def this_machine() -> list[object]:
    processor = sorted(set(PROCESSOR.findall(Path("/proc/cpuinfo").read_text())))
    return [digest(_native.__file__), processor, os.cpu_count(), os.confstr("CS_GNU_LIBC_VERSION")]


def compiler_identity(options: dict[str, str]) -> list[object] | None:
    """None if the build reads files that only the C compiler knows, or will fail anyway."""
    try:
        command = shlex.split(options.get("cc") or os.environ.get("CC", "").strip() or "cc")
        programs = [shutil.which(word) for word in command if not word.startswith("-")]
        flags = [word for word in command if word.startswith("-")]
        flags += shlex.split(options.get("cflags", ""))
        if None in programs or not all(map(PLAIN_FLAG.fullmatch, flags)):
            return None
        said = subprocess.run(
            [*command, "--version"], stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except (ValueError, OSError):
        return None
    stamps = [(s.st_size, s.st_mtime_ns) for s in map(os.stat, filter(None, programs))]
    variables = list(map(os.environ.get, COMPILER_VARIABLES))
    return [command, stamps, said.stdout.hex(), variables, os.access(_native.libomp(), os.R_OK)]


def key_of(paths: list[str], sources: list[str], options: dict[str, str]) -> str | None:
    """None if this build is not to be kept."""
    compiler = compiler_identity(options)
    if not compiler or "keep" in options:
        return None
    # Entry points are named after the files, and if there are several, after their folders too.
    names = [Path(path).name for path in paths] if len(paths) == 1 else paths
    try:
        contents = [*map(digest, sources), *map(digest, filter(os.path.isfile, options.values()))]
        parts = [this_machine(), compiler, sorted(options.items()), names, contents]
    except (ValueError, OSError):
        return None
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def private_folder() -> Path | None:
    """None if there is no place for it, as for a user without a home."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(os.environ.get("TOSA2C_CACHE") or Path(base, "tosa2c"), "builds").absolute()
    with suppress(OSError):
        folder.mkdir(0o700, parents=True)
    if not os.access(folder, os.W_OK):
        return None
    status = folder.lstat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise Error(
            f"the cache '{folder}' holds code, so it must be a folder of yours with mode 700; "
            "change that, or name another in TOSA2C_CACHE"
        )
    return folder


def stored_answer(folder: Path) -> Answer | None:
    """None if the build is missing or damaged."""
    with suppress(OSError, ValueError):
        answer: Answer = json.loads((folder / MANIFEST).read_bytes())
        if all(digest(folder / name) == kept for name, kept in answer["digests"].items()):
            os.utime(folder)
            return answer
    return None


def store(answer: Answer, made: Path, folder: Path) -> None:
    answer["digests"] = {path.name: digest(path) for path in made.iterdir()}
    (made / MANIFEST).write_text(json.dumps(answer))
    shutil.rmtree(folder, ignore_errors=True)
    made.rename(folder)


def remove_unused(cache: Path) -> None:
    for folder in cache.glob("tosa2c-*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - SECONDS_KEPT:
                shutil.rmtree(folder)


@contextmanager
def locked(cache: Path, key: str) -> Iterator[None]:
    """Keys share 256 files, which then never need removing."""
    with open(cache / f"{key[:2]}.lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # closing is not enough after a fork


@contextmanager
def fresh_build(
    paths: list[str], options: dict[str, str], parent: Path | None
) -> Iterator[tuple[Path, Answer]]:
    with tempfile.TemporaryDirectory(prefix="tosa2c-", dir=parent) as scratch:
        made = Path(scratch, "build")
        yield made, ask("build", paths, options, made)


@contextmanager
def built(paths: list[str], options: dict[str, str]) -> Iterator[tuple[Path, Answer]]:
    """The folder with the library, which may be gone afterwards, and the build's answer."""
    cache = private_folder()
    # A pipe can be read only once.
    may_keep = cache and all(map(os.path.isfile, paths))
    sources = ask("sources", paths, options)["result"] if may_keep else []
    key = key_of(paths, sources, options) if may_keep else None
    if not cache or not key:
        with fresh_build(paths, options, cache) as build:
            yield build
        return
    folder = cache / f"tosa2c-{key}"
    with locked(cache, key):
        if answer := stored_answer(folder):
            yield folder, answer
            return
        remove_unused(cache)
        with fresh_build(paths, options, cache) as (made, answer):
            if key_of(paths, sources, options) == key:  # else a file changed meanwhile
                store(answer, made, folder)
                made = folder
            yield made, answer
