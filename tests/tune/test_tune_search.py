"""How well the search does on the shapes of space that are hard for it. Replays are repeatable."""

import itertools
import json
import math
import statistics

import pytest
from harness import LULL, run

AXES = [range(16, 257, 16), [1, 2, 4, 8], range(1, 7), range(1, 5), [0, 1], [0, 1]]


def shares(tmp_path, time_of, evaluations):
    """Of the best speed, by seed."""
    times = {point: time_of(point) for point in itertools.product(*AXES)}
    rows = [",".join(map(str, [*point, time])) for point, time in times.items()]
    (tmp_path / "space.csv").write_text("\n".join(["a,b,c,d,e,f,time_ms", *rows]))
    words = [LULL, "tune", "--replay", tmp_path / "space.csv", f"--evaluations={evaluations}"]
    runs = [json.loads(run(*words, "--json", f"--seed={seed}").stdout) for seed in range(16)]
    return [min(times.values()) / found["best"]["time_ms"] for found in runs]


def test_finds_a_few_fast_points_behind_a_cliff(tmp_path):
    def time_of(point):
        x, y, tile_x, tile_y, shared, _ = point
        if shared:
            return 3 + abs(y - 8) / 8 + 1 / (tile_x * tile_y)
        aligned = all(size & (size - 1) == 0 for size in (x, tile_x, tile_y))
        return (1 + 16 / x + y / 4 + 1 / tile_y) * (1 if aligned else 20) / 2

    assert statistics.mean(shares(tmp_path, time_of, 50)) > 0.92


@pytest.mark.parametrize("best", [(240, 8, 6, 3, 0, 0), (16, 1, 1, 1, 0, 0)])
def test_soon_gives_up_a_prior_that_the_times_belie(tmp_path, best):
    def time_of(point):
        places = zip(AXES, point, best, strict=True)
        return math.prod(1 + abs(a.index(x) - a.index(y)) / len(a) for a, x, y in places)

    assert statistics.mean(shares(tmp_path, time_of, 25)) > 0.9
