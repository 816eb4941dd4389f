"""Scores `lull tune --replay` on a folder of recorded spaces, and times the search itself."""

import argparse
import json
import random
import subprocess
from pathlib import Path

from recorded import BUDGETS, Recorded, load, print_row

LULL = Path(__file__).resolve().parents[2] / "build/bin/lull"


def replay(path: Path, budget: int, seed: int) -> tuple[float, float]:
    """The best time found, and the search's own cost for each evaluation, in milliseconds."""
    options = [f"--evaluations={budget}", f"--seed={seed}", "--json", "--quiet"]
    result = json.loads(subprocess.check_output([LULL, "tune", "--replay", path, *options]))
    return result["best"]["time_ms"], result["search_s"] * 1e3 / result["evaluations"]


def random_search(space: Recorded, budget: int, seed: int) -> float:
    times = random.Random(seed).sample(list(space.times.values()), min(budget, len(space.times)))
    return max((space.best_ms / time for time in times if time), default=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--budgets", type=int, nargs="+", default=BUDGETS)
    options = parser.parse_args()
    spaces, seeds = load(options.folder), range(options.seeds)
    print(*(space.path.stem for space in spaces))
    for budget in options.budgets:
        print_row("random", budget, [[random_search(s, budget, i) for i in seeds] for s in spaces])
        runs = [[replay(space.path, budget, seed) for seed in seeds] for space in spaces]
        pairs = zip(spaces, runs, strict=True)
        print_row("lull", budget, [[s.best_ms / ms for ms, _ in found] for s, found in pairs])
        print(f"  at most {max(cost for found in runs for _, cost in found):.2f} ms an evaluation")


if __name__ == "__main__":
    main()
