#!/usr/bin/env python3
"""Draw speed against CPU use, as SVG, from the results of `lull bench wait --json`.

Usage: bench/picture.py RESULTS.json [API] > picture.svg

Each kernel length gets a panel, with a mark for each way of waiting. API is cuda or opencl, by
default the first in the file. Cases that share a core are left out, since there the stock wait is
not the 100%.
"""

import json
import math
import re
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

MOST_BYTES = 1 << 20
COLUMNS = 6
LEAST_WIDTH = 736  # for the title and the legend
LEFT, TOP, BOTTOM = 64, 92, 26
PANEL_WIDTH, PANEL_HEIGHT = 112, 150
STEP_X, STEP_Y = 136, 208
INSET = 10  # keeps the marks at 0% and 100% inside their panel
INK = "#777d85"  # the picture has no background, and each colour reads on white and on black
APIS = {"cuda": "CUDA", "opencl": "OpenCL"}


@dataclass(frozen=True)
class Way:
    label: str
    colour: str
    outline: str  # a path around the origin
    filled: bool = False


# In drawing order. All marks but the last are hollow, so those that coincide stay visible.
WAYS = {
    "stock": Way("Stock: spins", INK, "M-7-7h14v14h-14z"),
    "blocking": Way("Blocking event", "#d9730d", "M0-9l9 9l-9 9l-9-9z"),
    "john": Way("Sleeping a fixed share", "#b35fc0", "M0-9l8 14h-16z"),
    "lull": Way("Lull", "#1a82e2", "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z", filled=True),
}


@dataclass(frozen=True)
class Point:
    cpu: float  # percent of a core
    speed: float  # percent of the stock wait's


@dataclass(frozen=True)
class Case:
    name: str
    points: dict[str, Point]


@dataclass(frozen=True)
class Scale:
    slowest: int
    fastest: float
    busiest: float

    def x(self, cpu: float) -> float:
        return INSET + cpu / self.busiest * (PANEL_WIDTH - 2 * INSET)

    def y(self, speed: float) -> float:
        share = (self.fastest - speed) / (self.fastest - self.slowest)
        return INSET + share * (PANEL_HEIGHT - INSET)

    def speed_ticks(self) -> range:
        return range(100, self.slowest - 1, -20 if self.slowest < 60 else -10)


def percent(way: dict[str, Any], field: str) -> float:
    value = 100 * float(way[field])
    if not 0 <= value < math.inf:
        raise ValueError(f"{field} cannot be {way[field]}")
    return value


def read_case(case: dict[str, Any]) -> Case:
    points = {
        way["name"]: Point(percent(way, "cpu_cores"), percent(way, "speed_ratio"))
        for way in case["ways"]
    }
    return Case(case["name"], {name: points[name] for name in WAYS if name in points})


def read(path: Path, api: str | None) -> tuple[str, list[Case]]:
    """The picture's title, and its cases."""
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise ValueError("it is over 1 MiB")
    results = json.loads(data)
    if results["format"] != 1:
        raise ValueError(f"its format is {results['format']}, and only 1 is known")
    for device in results["devices"]:
        cases = [read_case(one) for one in device["cases"] if not one["name"].startswith("shared:")]
        if cases and api in (None, device["api"]):
            return f"Waiting for {APIS[device['api']]} kernels on {device['name']}", cases
    raise ValueError(f"it has no {api or 'such'} results for a loop with a core of its own")


def scale_for(cases: list[Case]) -> Scale:
    points = [Point(cpu=100, speed=100), *(p for case in cases for p in case.points.values())]
    slowest = min(90, 10 * math.floor(min(point.speed for point in points) / 10))
    return Scale(slowest, max(p.speed for p in points), max(p.cpu for p in points))


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def mark(name: str, x: float, y: float) -> str:
    way = WAYS[name]
    fill = way.colour if way.filled else "none"
    return (
        f'<path class="{name}" transform="translate({x:.1f} {y:.1f})" d="{way.outline}" '
        f'fill="{fill}" stroke="{way.colour}" stroke-width="1.8"/>'
    )


def legend(cases: list[Case]) -> list[str]:
    parts, x = [], LEFT
    for name, way in WAYS.items():
        if any(name in case.points for case in cases):
            parts += [mark(name, x + INSET, 46), text(x + INSET + 15, 51, way.label)]
            x += 48 + 7 * len(way.label)
    return parts


def axes(scale: Scale, labels_speed: bool) -> list[str]:
    parts = [f'<rect width="{PANEL_WIDTH}" height="{PANEL_HEIGHT}" opacity=".08"/>']
    for speed in scale.speed_ticks():
        y = scale.y(speed)
        parts.append(f'<path d="M0 {y:.1f}h{PANEL_WIDTH}" stroke="{INK}" opacity=".3"/>')
        if labels_speed:
            parts.append(text(-6, y + 4, str(speed), 'text-anchor="end"'))
    for cpu in (0, 50, 100):
        parts.append(text(scale.x(cpu), PANEL_HEIGHT + 16, str(cpu), 'text-anchor="middle"'))
    return parts


def heading(case: Case) -> str:
    if "+" in case.name:
        return "mixed lengths"
    return re.sub(r"(?<=\d)(?=[a-z])", " ", case.name).replace("us", "µs") + " kernels"


def panel(case: Case, scale: Scale, place: int) -> list[str]:
    row, column = divmod(place, COLUMNS)
    return [
        f'<g transform="translate({LEFT + column * STEP_X} {TOP + row * STEP_Y})">',
        text(PANEL_WIDTH / 2, -9, heading(case), 'text-anchor="middle" font-weight="bold"'),
        *axes(scale, labels_speed=column == 0),
        *(mark(name, scale.x(p.cpu), scale.y(p.speed)) for name, p in case.points.items()),
        "</g>",
    ]


def picture(title: str, cases: list[Case]) -> str:
    scale = scale_for(cases)
    plots_width = (min(len(cases), COLUMNS) - 1) * STEP_X + PANEL_WIDTH
    plots_height = (len(cases) - 1) // COLUMNS * STEP_Y + PANEL_HEIGHT
    width, height = max(LEAST_WIDTH, LEFT + plots_width + 16), TOP + plots_height + 24 + BOTTOM
    centred = 'text-anchor="middle"'
    turned = f'{centred} transform="rotate(-90)"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="{INK}">',
        f"<title>{escape(title)}</title>",
        text(LEFT, 20, f"{title}: top left is best", 'font-size="16" font-weight="bold"'),
        *legend(cases),
        text(-TOP - plots_height / 2, 20, "Speed, % of stock", turned),
        text(LEFT + plots_width / 2, height - 10, "CPU use, % of a core", centred),
        *(part for place, case in enumerate(cases) for part in panel(case, scale, place)),
        "</svg>\n",
    ]
    return "\n".join(parts)


def main() -> None:
    if len(sys.argv) not in (2, 3) or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    path, api = Path(sys.argv[1]), sys.argv[2].lower() if len(sys.argv) == 3 else None
    try:
        title, cases = read(path, api)
    except (OSError, ValueError) as error:
        sys.exit(f"picture.py: cannot draw {path}: {error}")
    except (KeyError, TypeError, AttributeError) as error:
        sys.exit(f"picture.py: {path} is not from `lull bench wait --json`: {error!r}")
    sys.stdout.buffer.write(picture(title, cases).encode())


if __name__ == "__main__":
    main()
