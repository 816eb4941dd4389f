"""A generated job: a list of steps for player/ to play, and its form as text."""

from collections.abc import Mapping
from dataclasses import dataclass

# The first word of each field is its default, as in player/step.h.
WORDS = {
    # Beside MPI's own names: in a farm, rank 0 answers any source; counter is a passive target;
    # flag waits on shared memory; busy polls between items of work; handoff has its own yields.
    "call": "pingpong ring sendrecv replace farm barrier bcast reduce allreduce scan gather scatter"
    " allgather alltoall split fence counter flag busy handoff",
    # The blocking call, or what completes the non-blocking one.
    "loop": "block wait waitall waitany waitsome test testall testany testsome status",
    # What a loop does between two polls.
    "between": "nothing work clock yield nap",
    "send": "standard synchronous persistent",
    "receive": "direct probe mprobe",
    "type": "double unsigned byte vector struct",
    # Which rank spends think_us before each round, and how. With each, they take turns.
    "thinker": "first last each all",
    "rest": "compute sleep",
    "error": "none truncate rank tag count",
    "handler": "returns counts",
}
CHOICES = {field: words.split() for field, words in WORDS.items()}
NUMBERS = {"bytes": 0, "think_us": 0, "threads": 1, "repeat": 1}
DEFAULTS: dict[str, str | int] = {field: words[0] for field, words in CHOICES.items()} | NUMBERS

Step = Mapping[str, str | int]


def number(step: Step, field: str) -> int:
    """One of NUMBERS."""
    return int(step.get(field, NUMBERS[field]))


def line_of(step: Step) -> str:
    """Without the fields that have their defaults, except for the call."""
    shown = (pair for pair in step.items() if pair[0] == "call" or pair[1] != DEFAULTS[pair[0]])
    return " ".join(f"{field}={value}" for field, value in shown)


@dataclass(frozen=True)
class Job:
    """Steps are independent, so several programs' steps can share a launch."""

    ranks: int
    hosts: int
    steps: tuple[Step, ...]

    def __str__(self) -> str:
        return "\n".join([f"ranks={self.ranks} hosts={self.hosts}", *map(line_of, self.steps)])


def parse_pair(pair: str, known: Mapping[str, str | int]) -> tuple[str, str | int]:
    """Raises ValueError for a field or a value that does not exist."""
    field, _, value = pair.partition("=")
    if field not in known:
        raise ValueError(f"{pair!r} is not one of {', '.join(known)}")
    if field in CHOICES:
        if value not in CHOICES[field]:
            raise ValueError(f"{pair!r} is not one of {WORDS[field]}")
        return field, value
    if not value.isdecimal() or not int(known[field]) <= int(value) < 2**31:
        raise ValueError(f"{pair!r} is not a number from {known[field]} to {2**31 - 1}")
    return field, int(value)


def parse_job(text: str) -> Job:
    """The reverse of str(job). A # starts a comment."""
    lines = [pairs for line in text.lower().splitlines() if (pairs := line.split("#")[0].split())]
    if len(lines) < 2:
        raise ValueError("a job is a line such as 'ranks=2 hosts=1', and then a line for each step")
    least = {"ranks": 2, "hosts": 1}
    shape = least | {field: int(n) for field, n in (parse_pair(pair, least) for pair in lines[0])}
    if shape["hosts"] > 2:
        raise ValueError("a job has one host or two")
    steps = tuple(dict(parse_pair(pair, DEFAULTS) for pair in line) for line in lines[1:])
    return Job(shape["ranks"], shape["hosts"], steps)
