"""Checks what `lull top` and `lull report` say of jobs whose faults are known, and their cost."""
