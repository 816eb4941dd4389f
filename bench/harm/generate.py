"""Random programs. The same seed and limits always give the same ones."""

import math
import random
from dataclasses import dataclass

from .steps import CHOICES, Step

MIB = 2**20
# Of one message on every thread of every rank. The buffers are up to five times as large.
BYTES_IN_A_JOB = 256 * MIB

MESSAGES = ("pingpong", "ring", "farm")
SUMS = ("reduce", "allreduce", "scan")
WITHOUT_DATA = ("barrier", "flag", "busy", "handoff")
WITHOUT_LOOP = ("sendrecv", "replace", "fence", "flag", "busy", "handoff")
POLLS = ("test", "testall", "testany", "testsome", "status")
ERRORS = {"pingpong": CHOICES["error"][1:], "sendrecv": ["truncate"]}
# Messages and the passive target have the most variants.
WEIGHTS = {"pingpong": 7, "ring": 3, "farm": 2, "counter": 2, "allreduce": 2}


@dataclass(frozen=True)
class Limits:
    """The most that a program may have."""

    ranks: int = 256
    hosts: int = 2
    bytes: int = 128 * MIB
    think_us: int = 30_000


@dataclass(frozen=True)
class Shape:
    """What the programs of one launch have in common."""

    ranks: int
    hosts: int
    threaded: bool


def any_size(rng: random.Random, least: int, most: int) -> int:
    """Each order of magnitude is as likely as any other, and `most` itself comes up often."""
    return min(most, int(least * math.exp(rng.uniform(0, 1.04) * math.log((most + 1) / least))))


def any_shape(rng: random.Random, limits: Limits) -> Shape:
    """Mostly few ranks: they start fast, and with a core each, nothing hides a late wake-up."""
    least, most = rng.choices([(2, 2), (3, 8), (9, 32), (33, 256)], [50, 32, 12, 6])[0]
    ranks = any_size(rng, min(least, limits.ranks), min(most, limits.ranks))
    hosts = 2 if rng.random() < 0.25 else 1
    return Shape(ranks, min(hosts, limits.hosts), threaded=rng.random() < 0.25)


def any_step(rng: random.Random, shape: Shape, limits: Limits) -> Step:
    """Sets only the fields that its call reads."""
    call = rng.choices(CHOICES["call"], [WEIGHTS.get(call, 1) for call in CHOICES["call"]])[0]
    step: dict[str, str | int] = {"call": call}

    def vary(field: str, chance: float = 1, among: list[str] | None = None) -> None:
        if rng.random() < chance:
            step[field] = rng.choice(among or CHOICES[field])

    threads = step["threads"] = rng.randint(1, 3) if shape.threaded else 1
    if call not in WITHOUT_LOOP:
        vary("loop", 0.65)
    if step.get("loop") in POLLS or call in ("flag", "handoff"):
        vary("between", 0.6)
    if call in MESSAGES:
        vary("send", 0.6)
        vary("receive", 0.7)
    if call not in WITHOUT_DATA:
        vary("type", among=["double", "unsigned"] if call in SUMS else None)
        most = min(limits.bytes, BYTES_IN_A_JOB // shape.ranks // threads)
        step["bytes"] = any_size(rng, 1, most + 1) - 1
    if call in ERRORS:
        vary("error", 0.4, ERRORS[call])
    if step.get("error") == "truncate":
        # Among threads, MPICH's and Intel's statuses for it vary from run to run.
        step["threads"] = 1
    if "error" in step:
        vary("handler")
    if rng.random() < 0.75:
        step["think_us"] = any_size(rng, 5, limits.think_us)
        vary("thinker")
        vary("rest", 0.6)
    step["repeat"] = rng.randint(1, 4)
    return step


def any_program(rng: random.Random, shape: Shape, limits: Limits) -> list[Step]:
    """A few steps."""
    return [any_step(rng, shape, limits) for _ in range(rng.randint(1, 4))]
