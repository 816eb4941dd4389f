"""Read the profiles that `lull run --out` records, and name regions of a program in them."""

from lull.profile import Call, Finding, Process, ProfileError, Run, program, read
from lull.regions import region

__all__ = ["Call", "Finding", "Process", "ProfileError", "Run", "program", "read", "region"]
