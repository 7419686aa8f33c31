"""Random legal schedules, written as a user would write them."""

import random
import re
import subprocess
from collections import Counter
from collections.abc import Sequence

from .harness import Case, Check, MismatchError, call

NEST = re.compile(r"(  nest \d+) (.*)  # (.*)")
STRATEGIES = ["auto", "direct", "im2col", "winograd-2", "naive"]


def axes_of(comment: str) -> tuple[list[str], list[str]]:
    """The parallel axes and the reductions."""
    seen: Counter[str] = Counter()
    parallel: list[str] = []
    reductions: list[str] = []
    for words in (axis.split() for axis in comment.split(", ")):
        name = words[-2]
        seen[name] += 1
        label = name if seen[name] == 1 else f"{name}.{seen[name]}"
        (reductions if len(words) == 3 else parallel).append(label)
    return parallel, reductions


def random_loops(rng: random.Random, usual: str, comment: str) -> str:
    parallel, reductions = axes_of(comment)
    lanes = re.search(r"(\S+) by (\d+)(?: unroll)?, (?:.*, )?\1 lanes$", usual)
    lane_axis, width = None, 1
    if lanes and rng.random() < 0.9:
        lane_axis = lanes[1] if rng.random() < 0.7 else rng.choice(parallel)
        width = int(re.findall(rf"(?:^| ){re.escape(lanes[1])} by (\d+)", usual)[-1])
        if width == 16 and rng.random() < 0.25:
            width = 8

    blocks, tiles, unrolled = [], [], []
    for axis in rng.sample(parallel, len(parallel)):
        unit = width if axis == lane_axis else 1
        span = unit * rng.choice([1, 1, 2, 3, 5])
        if rng.random() < 0.3:
            blocks.append(f"{axis} by {span * rng.choice([2, 3])}")
        tiles.append(f"{axis} by {span}")
        if span > unit:
            unrolled.append(f"{axis} by {unit} unroll")
    rng.shuffle(tiles)
    outer = blocks + tiles
    if (
        parallel
        and usual.startswith(f"{parallel[0]},")
        and parallel[0] != lane_axis
        and rng.random() < 0.5
    ):
        # As a nest that runs row by row must.
        outer = [parallel[0]] + [loop for loop in outer if loop.split()[0] != parallel[0]]
        unrolled = [loop for loop in unrolled if loop.split()[0] != parallel[0]]
    if reductions and rng.random() < 0.3:
        at = rng.randrange(len(reductions))
        reductions.insert(at, f"{reductions[at]} by {rng.choice([2, 3, 4])}")
    rolled = rng.choice([len(reductions), rng.randint(0, len(reductions))])
    sums = reductions[:rolled] + [f"{axis} unroll" for axis in reductions[rolled:]]
    return ", ".join(outer + sums + unrolled + [f"{lane_axis} lanes"] * bool(lane_axis))


def write_random_schedule(case: Case, flags: Sequence[str], rng: random.Random) -> None:
    """Draws each nest again until it is legal."""
    path = case.folder / "random.schedule"
    strategy = f"--strategy={rng.choice(STRATEGIES)}"
    call([case.tool, "tune", "model.mlir", "--budget=0", "-o", path, strategy, *flags], case.folder)
    usual = path.read_text().splitlines()
    nests = {i: nest for i, line in enumerate(usual) if (nest := NEST.fullmatch(line))}
    lines = list(usual)
    draws: Counter[int] = Counter()

    def draw(i: int) -> None:
        draws[i] += 1
        start, loops, comment = nests[i].groups()
        lines[i] = f"{start} {random_loops(rng, loops, comment)}" if draws[i] <= 3 else usual[i]

    for i in nests:
        draw(i)
    while True:
        path.write_text("\n".join(lines))
        words = ["compile", "model.mlir", "--list-outputs", f"--schedule={path.name}", *flags]
        done = subprocess.run([case.tool, *words], cwd=case.folder, capture_output=True, text=True)
        if not done.returncode:
            return
        refusal = re.match(r"random.schedule:(\d+):\d+: error: illegal schedule", done.stderr)
        if not refusal or draws[int(refusal[1]) - 1] > 3:
            raise MismatchError(f"status {done.returncode}: {done.stderr}")
        draw(int(refusal[1]) - 1)


def scheduled(seed: int, flags: Sequence[str], run_flags: Sequence[str] = ()) -> Check:
    """Code under a random schedule agrees with the interpreter."""

    def check(case: Case) -> None:
        write_random_schedule(case, flags, random.Random(seed))
        case.expect(case.run(["--schedule=random.schedule", *flags, *run_flags]), case.interpret())

    return check
