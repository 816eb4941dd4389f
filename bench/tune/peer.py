"""Scores Kernel Tuner's strategies, at their defaults, on a folder of recorded spaces.

Needs `pip install kernel_tuner`. Each run is added to the results file, so it can be resumed.
"""

import argparse
import itertools
import json
import random
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest import mock

from recorded import BUDGETS, Recorded, load, print_row

STRATEGIES = [
    "random_sample",
    "genetic_algorithm",
    "diff_evo",
    "pso",
    "firefly_algorithm",
    "simulated_annealing",
    "dual_annealing",
    "basinhopping",
    "mls",
    "greedy_mls",
    "greedy_ils",
    "hybrid_vndx",
    "adaptive_tabu_greywolf",
    "bayes_opt",
]
interface = import_module("kernel_tuner.interface")
util = import_module("kernel_tuner.util")
numpy = import_module("numpy")


class Simulation:
    """Kernel Tuner's simulation mode, with the space and its times loaded once for all runs."""

    def __init__(self, space: Recorded):
        self.space = space
        columns = zip(space.names, zip(*space.times, strict=True), strict=True)
        self.values = {name: sorted(set(column)) for name, column in columns}
        self.cache = {",".join(map(str, row)): self.entry(row) for row in space.times}
        self.allowed = lambda **p: tuple(p[name] for name in space.names) in space.times
        self.searchspace = interface.Searchspace(
            self.values, self.allowed, 10**9, framework="bruteforce"
        )
        assert self.searchspace.size == len(space.times)

    def entry(self, row: tuple[int, ...]) -> dict[str, Any]:
        time = self.space.times[row]
        outcome = {"time": time} if time else {"__error__": util.RuntimeFailedConfig()}
        costs = dict.fromkeys(["compile_time", "verification_time", "benchmark_time"], 0)
        return {**dict(zip(self.space.names, row, strict=True)), **outcome, **costs}

    def share(self, strategy: str, budget: int, seed: int) -> float:
        random.seed(seed)
        numpy.random.seed(seed)
        with (
            mock.patch.object(interface, "Searchspace", return_value=self.searchspace),
            mock.patch.object(util, "process_cache", return_value=self.cache),
            mock.patch.object(util, "close_cache"),
        ):
            results, _ = interface.tune_kernel(
                "k",
                "__global__ void k() {}",
                1,
                [],
                self.values,
                restrictions=self.allowed,
                cache="unused",
                simulation_mode=True,
                quiet=True,
                strategy=strategy,
                strategy_options={"max_fevals": budget},
            )
        times = [float(result["time"]) for result in results if "time" in result]
        return self.space.best_ms / min(times) if times else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--strategies", nargs="+", default=STRATEGIES)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    simulations = [Simulation(space) for space in load(options.folder)]
    options.results.touch()
    done = dict(map(json.loads, options.results.read_text().splitlines()))
    for strategy, budget in itertools.product(options.strategies, BUDGETS):
        shares: list[list[float]] = [[] for _ in simulations]
        for seed, (index, simulation) in itertools.product(
            range(options.seeds), enumerate(simulations)
        ):
            key = f"{strategy} {budget} {simulation.space.path.stem} {seed}"
            if key not in done:
                done[key] = simulation.share(strategy, budget, seed)
                with options.results.open("a") as file:
                    print(json.dumps([key, done[key]]), file=file)
            shares[index].append(done[key])
        print_row(strategy, budget, shares)


if __name__ == "__main__":
    main()
