"""Recorded tuning spaces, and how a search on them is scored."""

import csv
import statistics
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

BUDGETS = (50, 200)
POOR = 0.7


@dataclass
class Recorded:
    path: Path
    names: list[str]
    times: dict[tuple[int, ...], float | None]  # None where the row failed

    @cached_property
    def best_ms(self) -> float:
        return min(time for time in self.times.values() if time)


def load(folder: Path) -> list[Recorded]:
    spaces = []
    for path in sorted(folder.glob("*.csv")):
        with path.open(newline="") as file:
            header, *rows = csv.reader(file)
        times = {
            tuple(map(int, row[:-1])): None if row[-1] == "fail" else float(row[-1]) for row in rows
        }
        spaces.append(Recorded(path, header[:-1], times))
    return spaces


def print_row(label: str, budget: int, shares: list[list[float]]) -> None:
    """One line: each space's mean share of the best speed, then the mean and worst of all runs."""
    cells = " ".join(f"{statistics.mean(space):.3f}" for space in shares)
    runs = [share for space in shares for share in space]
    poor = sum(share < POOR for share in runs)
    print(
        f"{label:24}{budget:4}  {cells}  mean {statistics.mean(runs):.3f}, worst {min(runs):.3f},"
        f" {poor} of {len(runs)} under {POOR}"
    )
