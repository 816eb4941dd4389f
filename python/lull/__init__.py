"""Read the profiles that `lull run --out` records, and name regions of a program in them."""

from lull.profile import Call, Finding, Launch, Process, ProfileError, Run, Site, program, read
from lull.regions import region

__all__ = [
    "Call",
    "Finding",
    "Launch",
    "Process",
    "ProfileError",
    "Run",
    "Site",
    "program",
    "read",
    "region",
]
