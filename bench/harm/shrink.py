"""Making a harmed job as small as it can be while the harm stays."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from .steps import DEFAULTS, NUMBERS, Job, number


def fewer_steps(job: Job) -> Iterator[Job]:
    """Without half of its steps, then without a quarter, down to single ones."""
    length = len(job.steps)
    while length > 1:
        length = (length + 1) // 2
        for start in range(0, len(job.steps), length):
            yield replace(job, steps=job.steps[:start] + job.steps[start + length :])


def fewer_hosts(job: Job) -> Iterator[Job]:
    """One."""
    if job.hosts > 1:
        yield replace(job, hosts=1)


def fewer_ranks(job: Job) -> Iterator[Job]:
    """The fewest first."""
    for ranks in sorted({2, 3, job.ranks // 2} & set(range(2, job.ranks))):
        yield replace(job, ranks=ranks)


def plainer(place: int, field: str, job: Job) -> Iterator[Job]:
    """With a field of one step at its default, or else far smaller."""
    step = job.steps[place]
    values = [DEFAULTS[field]] if step[field] != DEFAULTS[field] else []
    if field in NUMBERS and number(step, field) // 8 > NUMBERS[field]:
        values.append(number(step, field) // 8)
    for value in values:
        yield replace(
            job, steps=(*job.steps[:place], {**step, field: value}, *job.steps[place + 1 :])
        )


def shrink(job: Job, harmed: Callable[[Job], bool]) -> Job:
    """Each try costs several launches, so each kind of cut has one turn, the boldest first."""

    def cut(job: Job, smaller: Callable[[Job], Iterator[Job]]) -> Job:
        while found := next(filter(harmed, smaller(job)), None):
            job = found
        return job

    for smaller in fewer_steps, fewer_hosts, fewer_ranks:
        job = cut(job, smaller)
    for place, step in enumerate(job.steps):
        for field in step:
            if field != "call":
                job = cut(job, partial(plainer, place, field))
    return job
