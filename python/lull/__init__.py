"""Read the profiles that `lull run --out` records."""

from lull.profile import Call, Finding, Process, ProfileError, Run, program, read

__all__ = ["Call", "Finding", "Process", "ProfileError", "Run", "program", "read"]
