"""Whether Lull changed a result, and what it did to the time."""

import math
import statistics
from dataclasses import dataclass
from itertools import accumulate, zip_longest

from .runs import Run

MOST_LOSS = 1.03


def fault(stock: list[Run], lulled: list[Run]) -> str:
    """Empty, unless a run failed or Lull changed a line on which all stock runs agree."""
    for side, runs in ("without Lull", stock), ("with Lull", lulled):
        for run in runs:
            if run.fault:
                return f"{side}, {run.fault}"
    for lines in zip_longest(*(run.results for run in stock + lulled)):
        expected = set(lines[: len(stock)])
        changed = set(lines) - expected
        if len(expected) == 1 and changed:
            return f"changed {expected.pop()!r} to {changed.pop()!r}"
    return ""


def varying_lines(stock: list[Run]) -> int:
    """How many lines differ between stock runs, and so say nothing about Lull."""
    results = [run.results for run in stock if not run.fault]
    return sum(len(set(lines)) > 1 for lines in zip_longest(*results))


@dataclass(frozen=True)
class Ratio:
    """A median with its 95% interval, which is endless for fewer than six pairs."""

    median: float
    low: float
    high: float

    def __str__(self) -> str:
        interval = f" ({self.low:.3f} to {self.high:.3f})" if self.low else ""
        return f"{self.median:.3f}{interval}"


def median_of(ratios: list[float]) -> Ratio:
    """The sign test's interval, which assumes nothing about the noise."""
    ordered, count = sorted(ratios), len(ratios)
    tails = accumulate(math.comb(count, i) for i in range(count))
    outside = sum(40 * tail <= 2**count for tail in tails)
    low, high = (ordered[outside - 1], ordered[-outside]) if outside else (0, math.inf)
    return Ratio(statistics.median(ordered), low, high)
