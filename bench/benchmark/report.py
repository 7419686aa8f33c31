"""The results as a table, as JSON and as a chart."""

import html
import json
from dataclasses import asdict, dataclass
from statistics import geometric_mean
from typing import Any

from .race import Timing
from .sides import Build

FORMAT_VERSION = 1
NAME_WIDTH, CELL_WIDTH = 24, 18
COLOURS = {
    "tosa2c": "#d9480f",
    "litert": "#1971c2",
    "onnxruntime": "#74c0fc",
    "iree": "#868e96",
    "mlir": "#ced4da",
}


@dataclass(frozen=True)
class Row:
    group: str
    model: str
    kind: str
    threads: int
    macs: int
    peak: float
    timings: dict[str, Timing]

    @property
    def seconds(self) -> dict[str, float]:
        return {side: t.seconds for side, t in self.timings.items() if not t.failure}

    @property
    def speeds(self) -> dict[str, float]:
        """Each side's speed as a multiple of the fastest peer's."""
        peers = [seconds for side, seconds in self.seconds.items() if side != "tosa2c"]
        return {side: min(peers) / seconds for side, seconds in self.seconds.items() if peers}

    @property
    def build(self) -> Build | None:
        return self.timings["tosa2c"].build if "tosa2c" in self.timings else None

    def cell(self, side: str) -> str:
        if side not in self.seconds:
            return "-"
        share = self.macs / self.seconds[side] / (self.peak * self.threads) if self.peak else 0
        return f"{self.seconds[side] * 1e6:.1f}" + (f" ({share:3.0%})" if share else "")


def heading(sides: list[str]) -> str:
    cells = "".join(side.rjust(CELL_WIDTH) for side in sides)
    legend = "microseconds (share of peak); ratio: the fastest peer's time over tosa2c's"
    return f"{legend}\n{'model':{NAME_WIDTH}} threads{cells}   ratio  noise   cc s  code KB"


def table_line(row: Row) -> str:
    cells = "".join(row.cell(side).rjust(CELL_WIDTH) for side in row.timings)
    ratio = f"{row.speeds['tosa2c']:.2f}" if "tosa2c" in row.speeds else "-"
    noise = max((row.timings[side].noise for side in row.seconds), default=0)
    notes = [f"\n    {side}: {t.failure}" for side, t in row.timings.items() if t.failure]
    build = f"{row.build.cc_seconds:7.1f}{row.build.code_bytes / 1000:9.0f}" if row.build else ""
    line = f"{row.model:{NAME_WIDTH}}{row.threads:8}{cells}{ratio:>8}{noise:7.0%}{build}"
    return line + "".join(notes)


def summary_line(title: str, rows: list[Row]) -> str:
    ratios = {row.model: row.speeds["tosa2c"] for row in rows}
    worst = min(ratios, key=ratios.__getitem__)
    builds = [row.build for row in rows if row.build]
    return (
        f"{title}: geometric mean {geometric_mean(ratios.values()):.2f} over {len(ratios)}, "
        f"lowest {ratios[worst]:.2f} ({worst}); cc {sum(b.cc_seconds for b in builds):.1f} s, "
        f"code {sum(b.code_bytes for b in builds) / 1000:.0f} KB"
    )


def summary(rows: list[Row]) -> list[str]:
    """Sum up each set of models at each thread count, and then each of its kinds."""
    groups: dict[tuple[str, int], list[Row]] = {}
    for row in rows:
        if "tosa2c" in row.speeds:
            groups.setdefault((row.group, row.threads), []).append(row)
    lines = []
    for (group, threads), members in groups.items():
        lines.append(summary_line(f"{group}, threads {threads}", members))
        if len(kinds := dict.fromkeys(row.kind for row in members)) > 1:
            lines += [summary_line(f"  {k}", [r for r in members if r.kind == k]) for k in kinds]
    raced = [row for row in rows if "tosa2c" in row.timings and len(row.timings) > 1]
    if unraced := [row.model for row in raced if "tosa2c" not in row.speeds]:
        lines.append(f"without a ratio: {', '.join(unraced)}")
    return lines


def as_json(rows: list[Row], setup: dict[str, Any]) -> str:
    results = [asdict(row) | {"seconds": row.seconds, "speeds": row.speeds} for row in rows]
    return json.dumps({"version": FORMAT_VERSION, **setup, "results": results}, indent=1) + "\n"


def as_svg(rows: list[Row]) -> str:
    """Draw each row's speeds over the fastest peer's: a bar for tosa2c and a dot for each peer."""
    left, pitch, width = 200, 16, 720
    rows = [row for row in rows if row.speeds]
    unit = (width - left - 50) / max((max(row.speeds.values()) for row in rows), default=1)
    marks = ['<text x="10" y="18">Speed as a multiple of the fastest peer</text>']
    for index, side in enumerate(dict.fromkeys(side for row in rows for side in row.speeds)):
        x = left + 100 * index
        marks.append(f'<rect x="{x}" y="28" width="10" height="10" fill="{COLOURS[side]}"/>')
        marks.append(f'<text x="{x + 14}" y="37">{side}</text>')
    y = 60
    for row in rows:
        label = html.escape(row.model) + (f", {row.threads} threads" if row.threads > 1 else "")
        marks.append(f'<text x="{left - 8}" y="{y + 4}" text-anchor="end">{label}</text>')
        peers = row.speeds
        if speed := peers.pop("tosa2c", None):
            box = f'x="{left}" y="{y - 6}" width="{round(speed * unit)}" height="12"'
            marks.append(f'<rect {box} fill="{COLOURS["tosa2c"]}"/>')
            place = f'x="{left + round(max(speed, 1) * unit) + 8}" y="{y + 4}"'
            marks.append(f'<text {place} font-size="10">{speed:.2f}</text>')
        for side, speed in peers.items():
            dot = f'cx="{left + round(speed * unit)}" cy="{y}" r="4"'
            marks.append(f'<circle {dot} fill="{COLOURS[side]}" stroke="white"/>')
        y += pitch
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y}" '
            'font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>',
            f'<path d="M{left + round(unit)} 44V{y - 6}" stroke="#adb5bd" stroke-dasharray="3"/>',
            *marks,
            "</svg>\n",
        ]
    )
