"""Writes made-up tuning spaces as CSV, to check the search on more than the recorded ones.

Each is a rough model of a tiled GPU kernel with its own random constants: occupancy, idle lanes,
reuse, spills, switches that interact, failures, and a roughness that no model can predict.
"""

import itertools
import math
import random
import sys
from collections.abc import Callable
from pathlib import Path

Point = tuple[int, ...]
WIDTHS = [[2**i for i in range(9)], list(range(8, 200, 8)), list(range(32, 513, 32))]
HEIGHTS = [[1, 2, 4, 8, 16], [1, 2, 3, 4, 6, 8]]
TILES = [[1, 2, 4, 8], [1, 2, 3, 4, 5, 6], [1, 3, 5, 7, 9]]


def kernel(dice: random.Random) -> Callable[[Point], float | None]:
    warp, registers = dice.choice([32, 64]), dice.uniform(1.5, 5)
    halo, memory, rough = dice.uniform(1, 12), dice.uniform(0.3, 3), dice.uniform(0.01, 0.08)
    size, wanted = dice.choice([1000, 2048, 3000]), dice.uniform(0.2, 0.7)
    effects: dict[tuple[int, ...], float] = {}

    def effect(spread: float, *key: int) -> float:
        return effects.setdefault(key, math.exp(dice.gauss(0, spread)))

    def time(point: Point) -> float | None:
        x, y, tile_x, tile_y, method, shared, switch = point
        padded = math.ceil(x * y / warp) * warp
        used = 24 + registers * tile_x * tile_y + 6 * method
        area = (x * tile_x + halo) * (y * tile_y + halo)
        groups = min(65536 // (padded * min(used, 128)), 2048 // padded, 16)
        groups = min(groups, 24000 // area) if shared else groups
        if groups < 1:
            return None
        traffic = area / (x * tile_x * y * tile_y) * (0.5 if shared else 1) * max(1, 16 / x)
        compute = (1 + 2 / (tile_x * tile_y)) * padded / (x * y) * max(1, used / 128) ** 2
        edge = math.ceil(size / (x * tile_x)) * x * tile_x / size
        stall = max(1, wanted * 2048 / (groups * padded)) ** 0.7
        quirks = effect(0.15, 0, method) * effect(0.12, 1, method, switch, shared)
        quirks *= effect(0.08, 2, tile_x, switch) * effect(0.05, 3, y, tile_y)
        base = math.hypot(compute, memory * traffic) * edge * stall
        return float(base * quirks * math.exp(dice.gauss(0, rough)))

    return time


def write(path: Path, dice: random.Random) -> None:
    axes = [dice.choice(options) for options in (WIDTHS, HEIGHTS, TILES, TILES)]
    time = kernel(dice)
    lines = ["x,y,tile_x,tile_y,method,shared,switch,time_ms"]
    for point in itertools.product(*axes, range(3), range(2), range(2)):
        if 16 <= point[0] * point[1] <= 1024:
            taken = time(point)
            lines.append(",".join([*map(str, point), f"{taken:.6g}" if taken else "fail"]))
    path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(8):
        write(folder / f"made_up_{number}.csv", random.Random(number))
