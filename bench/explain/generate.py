"""Seeded C programs with a planted late rank or cycle. The line that must be named ends in MARK."""

import random
from dataclasses import dataclass, field

MARK = "/* here */"
HEAD = """\
#include <mpi.h>
#include <unistd.h>

static int rank, size, in[64], out;
static MPI_Comm half, turned;
static MPI_Request r[64];
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define LEFT ((rank + size - 1) % size)
#define RIGHT ((rank + 1) % size)

static void spin(int us)
{
    for (double end = MPI_Wtime() + us * 1e-6; MPI_Wtime() < end;)
        continue;
}
"""
MAIN = """
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Comm_split(WORLD, 0, -rank, &turned);
    MPI_Barrier(WORLD);
    BODY
    MPI_Finalize();
    (void)spin;
    return 0;
}
"""
# In each, others wait on the marked line if rank LATE comes late.
PATTERNS = {
    "allreduce": "MPI_Allreduce(&out, in, 1, MPI_INT, MPI_SUM, WORLD); @",
    "barrier": "MPI_Barrier(turned); @",
    "bcast": "MPI_Bcast(in, 1, MPI_INT, LATE, WORLD); @",
    "reduce": "MPI_Reduce(&out, in, 1, MPI_INT, MPI_SUM, (LATE + 1) % size, WORLD); @",
    "half": "MPI_Allreduce(&out, in, 1, MPI_INT, MPI_SUM, half); @",
    "iallreduce": """MPI_Iallreduce(&out, in, 1, MPI_INT, MPI_SUM, WORLD, r);
MPI_Wait(r, IGNORE); @""",
    "ring": "MPI_Sendrecv(&out, 1, MPI_INT, RIGHT, 1, in, 1, MPI_INT, LEFT, 1, WORLD, IGNORE); @",
    "halo": """MPI_Irecv(in, 1, MPI_INT, LEFT, 2, WORLD, r);
MPI_Irecv(in + 1, 1, MPI_INT, RIGHT, 3, WORLD, r + 1);
MPI_Isend(&out, 1, MPI_INT, RIGHT, 2, WORLD, r + 2);
MPI_Isend(&out, 1, MPI_INT, LEFT, 3, WORLD, r + 3);
MPI_Waitall(4, r, MPI_STATUSES_IGNORE); @""",
    "wildcard": """if (rank != (LATE + 1) % size)
    MPI_Send(&out, 1, MPI_INT, (LATE + 1) % size, 4, WORLD);
for (int i = 1; i < size && rank == (LATE + 1) % size; i++)
    MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 4, WORLD, IGNORE); @""",
    "chain": """if (rank != LATE)
    MPI_Recv(in, 1, MPI_INT, size - 1 - LEFT, 5, turned, IGNORE); @
usleep(1000);
if (RIGHT != LATE)
    MPI_Send(&out, 1, MPI_INT, size - 1 - RIGHT, 5, turned);""",
    "ssend": """if (rank == (LATE + 1) % size)
    MPI_Ssend(&out, 1, MPI_INT, LATE, 6, WORLD); @
if (rank == LATE)
    MPI_Recv(in, 1, MPI_INT, RIGHT, 6, WORLD, IGNORE);""",
}
# Each waits for ever for rank NEXT, unless that comes. BYSTANDER has sent its message.
HANGS = {
    "recv": "MPI_Recv(in, 1, MPI_INT, NEXT, TAG, WORLD, IGNORE); @",
    "ssend": "MPI_Ssend(&out, 1, MPI_INT, NEXT, TAG, WORLD); @",
    "probe": "MPI_Probe(NEXT, TAG, WORLD, IGNORE); @",
    "turned": "MPI_Recv(in, 1, MPI_INT, size - 1 - NEXT, TAG, turned, IGNORE); @",
    "wait": "MPI_Irecv(in, 1, MPI_INT, NEXT, TAG, WORLD, r);\nMPI_Wait(r, IGNORE); @",
    "persistent": """MPI_Recv_init(in, 1, MPI_INT, NEXT, TAG, WORLD, r);
MPI_Start(r);
MPI_Wait(r, IGNORE); @""",
    "waitall": """MPI_Irecv(in, 1, MPI_INT, BYSTANDER, 0, WORLD, r);
MPI_Irecv(in + 1, 1, MPI_INT, NEXT, TAG, WORLD, r + 1);
MPI_Waitall(2, r, MPI_STATUSES_IGNORE); @""",
}


@dataclass
class Job:
    """A program, and what is true of it."""

    kind: str  # "late", "cycle", or "slow": a cycle but for one rank, which is at work
    ranks: int
    source: str
    culprits: list[int]  # the late or slow rank, or the cycle's
    flags: list[str]
    waits: dict[int, tuple[int, int]] = field(default_factory=dict)  # a rank's peer and tag

    def line(self, function: str) -> int:
        """The marked line in a function."""
        lines = self.source.splitlines()
        first = next(i for i, line in enumerate(lines) if f"void {function}(void)" in line)
        return next(i for i in range(first, len(lines)) if lines[i].endswith(MARK)) + 1


def function(name: str, body: str, dice: random.Random, **values: int) -> str:
    """Some are inlined, and some end in a jump to MPI."""
    for word, value in values.items():
        body = body.replace(word, str(value))
    text = "\n".join(f"    {line}" for line in body.replace("@", MARK).splitlines())
    attribute = dice.choice(["", "__attribute__((noinline)) "])
    return f"\n{attribute}static void {name}(void)\n{{\n{text}\n}}\n"


def flags_of(dice: random.Random) -> list[str]:
    """GCC would merge calls that are alike, which leaves one line for both."""
    return ["-g", "-w", dice.choice(["-O0", "-O2"]), "-fno-ipa-icf", "-fno-crossjumping"]


def late_job(seed: int) -> Job:
    """All ranks work a little in each phase, and one much more in the phase `planted`."""
    dice = random.Random(f"late {seed}")
    ranks = dice.randint(4, 8)
    late = dice.randrange(ranks)
    names = ["planted"] + [f"phase{i}" for i in range(dice.randint(0, 2))]
    dice.shuffle(names)
    source = HEAD
    for name in names:
        pattern = list(PATTERNS)[seed % len(PATTERNS)] if name == "planted" else None
        work = f"usleep({dice.randrange(1000)} + rank * {dice.randrange(100)});\n"
        if pattern:
            work += f"if (rank == LATE)\n    {dice.choice(['usleep', 'spin'])}(40000);\n"
        body = work + PATTERNS[pattern or dice.choice(list(PATTERNS))]
        source += function(name, body, dice, LATE=late if pattern else dice.randrange(ranks))
    between = (
        dice.choice(["", " MPI_Barrier(WORLD);"]) if len(names) == 1 else " MPI_Barrier(WORLD);"
    )
    steps = "".join(f"\n        {name}();{between}" for name in names)
    source += MAIN.replace("BODY", f"for (int step = 0; step < 8; step++) {{{steps}\n    }}")
    return Job("late", ranks, source, [late], flags_of(dice))


def hung_job(seed: int, slow: bool) -> Job:
    """Ranks outside the cycle go on to a barrier, or to MPI_Finalize."""
    dice = random.Random(f"hung {seed} {slow}")
    ranks = dice.randint(3, 8)
    bystander, *cycle = dice.sample(range(ranks), dice.randint(3, min(ranks, 5)))
    job = Job("slow" if slow else "cycle", ranks, HEAD, cycle[:1] if slow else sorted(cycle), [])
    body = ""
    for at, rank in enumerate(cycle):
        peer, tag = cycle[(at + 1) % len(cycle)], 10 + rank
        hang = "usleep(60000000);" if slow and not at else dice.choice(list(HANGS.values()))
        if "@" in hang:
            job.waits[rank] = (peer, tag)
        job.source += function(f"rank{rank}", hang, dice, NEXT=peer, TAG=tag, BYSTANDER=bystander)
        body += f"if (rank == {rank})\n        rank{rank}();\n    "
        if "BYSTANDER" in hang:
            body += f"if (rank == {bystander})\n        "
            body += f"MPI_Send(&out, 1, MPI_INT, {rank}, 0, WORLD);\n    "
    job.source += MAIN.replace("BODY", body + dice.choice(["MPI_Barrier(WORLD);", ""]))
    job.flags = flags_of(dice)
    return job


def job_of(seed: int) -> Job:
    """Half have a late rank, and a quarter each a cycle or a slow rank."""
    return late_job(seed // 2) if seed % 2 == 0 else hung_job(seed // 4, slow=seed % 4 == 3)
