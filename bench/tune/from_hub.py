"""Writes spaces of a checkout of the benchmark hub as CSV, in the three sets of docs/tune.md."""

import argparse
import gzip
import json
from pathlib import Path

NEWER = "cachefiles/{}_milo/{}.json.gz"
OLDER = "currently_unused/cachefiles/KernelTuner data/{}/{}.json.gz"
SETS = {
    "six": [
        (NEWER, "convolution", "A100 MI250X"),
        (NEWER, "dedispersion", "MI250X"),
        *((OLDER, kernel, "RTX_3090") for kernel in ("convolution", "gemm", "pnpoly")),
    ],
    "nine": [
        (NEWER, "convolution", "A4000 W6600"),
        (NEWER, "dedispersion", "A100 W6600"),
        (OLDER, "convolution_milo", "a4000 mi50"),
        *((OLDER, kernel, "RTX_2080_Ti") for kernel in ("convolution", "gemm")),
        (OLDER, "pnpoly", "RTX_3060_laptop"),
    ],
    # Never choose a constant or a method by these.
    "held_out": [
        (NEWER, "convolution", "A6000 A6000_original W7800"),
        (NEWER, "dedispersion", "A4000 A6000 W7800"),
        *((OLDER, kernel, "RTX_3060_laptop RTX_Titan") for kernel in ("convolution", "gemm")),
        (OLDER, "pnpoly", "RTX_2080_Ti RTX_Titan"),
    ],
}


def convert(cache: Path, sheet: Path) -> None:
    """Leaves out the parameters that have one value."""
    document = json.loads(gzip.decompress(cache.read_bytes()))
    entries = document["cache"].values()
    names = [name for name in document["tune_params_keys"] if len({e[name] for e in entries}) > 1]
    with sheet.open("w") as file:
        print(*names, "time_ms", sep=",", file=file)
        for entry in entries:
            time = "fail" if isinstance(entry["time"], str) else f"{entry['time']:.6g}"
            print(*(entry[name] for name in names), time, sep=",", file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hub", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    for name, rows in SETS.items():
        (options.folder / name).mkdir(parents=True, exist_ok=True)
        for pattern, kernel, devices in rows:
            for device in devices.split():
                sheet = options.folder / name / f"{kernel}_{device.lower()}.csv"
                convert(options.hub / pattern.format(kernel, device), sheet)


if __name__ == "__main__":
    main()
