"""What the soak does to jobs: disturbances that they must survive, and ways of ending them."""

import signal
import time

from harness import LULL, run
from soak.job import Fault

CHEAP_MODES = ["auto", "sleep", "block"]
SPINNING_MODES = ["spin", "yield", "off"]
SETTINGS = {
    "budget": ["0.5%", "5%", "50%"],
    "max-nap": ["unlimited", "200us", "5ms"],
    "sleep-call": ["auto", "nanosleep", "usleep", "select", "poll", "futex"],
    "guard": ["on", "off"],
    "poll-loops": ["on", "always", "off"],
    "spread": ["on", "off"],
}


def storm(targets, random):
    for _ in range(random.randint(1, 100)):
        random.choice(targets).send_signal(signal.SIGUSR1)
        time.sleep(random.uniform(0, 0.002))


def signal_ranks(job, random):
    storm(job.ranks, random)


def signal_supervisors(job, random):
    storm(job.supervisors, random)


def stop_some(processes, random):
    stopped = random.sample(processes, random.randint(1, len(processes)))
    for process in stopped:
        process.suspend()
    for process in reversed(stopped):
        time.sleep(random.uniform(0, 0.15))
        process.resume()


def stop_ranks(job, random):
    stop_some(job.ranks, random)


def stop_supervisors(job, random):
    stop_some(job.supervisors, random)


def switch_modes(job, random):
    """Ends in a mode that sleeps, which keeps the soak light."""
    if job.plan.form == "stock":
        return
    target = random.choice(job.ranks + job.supervisors)
    for modes in [CHEAP_MODES + SPINNING_MODES] * random.randint(1, 4) + [CHEAP_MODES]:
        name = random.choice(list(SETTINGS))
        changes = [f"wait={random.choice(modes)}", f"{name}={random.choice(SETTINGS[name])}"]
        result = run(LULL, "set", target.pid, *changes, status=None)
        if result.returncode or " in 0 " in result.stdout:
            raise Fault(f"crash: lull set said: {result.stdout}{result.stderr}")
        time.sleep(random.uniform(0, 0.05))


def finish(job, _):
    job.finish()


def end_by(job, process, number):
    process.send_signal(number)
    job.await_end(f"{number.name} to process {process.pid}")


def interrupt_supervisor(job, random):
    end_by(job, random.choice(job.supervisors), signal.SIGINT)


def terminate_supervisor(job, random):
    end_by(job, random.choice(job.supervisors), signal.SIGTERM)


def kill_supervisor(job, random):
    end_by(job, random.choice(job.supervisors), signal.SIGKILL)


def kill_rank(job, random):
    """The status tells nothing: once it has forwarded a signal, MPICH's launcher may give 0."""
    end_by(job, random.choice(job.ranks), signal.SIGKILL)


DISTURBANCES = [signal_ranks, signal_supervisors, stop_ranks, stop_supervisors, switch_modes]
# Five, so that taking them in turn pairs each with every one of two or three libraries.
ENDINGS = [finish, kill_rank, interrupt_supervisor, kill_supervisor, terminate_supervisor]
