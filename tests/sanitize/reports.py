"""Collecting the reports that the sanitizers wrote."""

import re


def names_own_source(text, build):
    paths = {(build / path).resolve() for path in re.findall(r" (\S+\.[ch]):\d+", text)}
    return any(path.is_relative_to(build.parent) and path.exists() for path in paths)


def is_leak_of_mpi(text, build):
    """An MPI library leaks in plug-ins that it has unloaded, so no suppression can name them."""
    return (
        text.count("ERROR: ") == text.count("SUMMARY: ") == text.count("ERROR: LeakSanitizer") == 1
        and re.search(r"<unknown module>|/lib(mpi|mpich|open-pal|oshmem|ucs)\.so", text) is not None
        and not names_own_source(text, build)
    )


def take_reports(folder):
    """Empties the folder, which is in a build."""
    texts = []
    for path in sorted(folder.iterdir()):
        text = path.read_text(errors="replace")
        path.unlink()
        if not is_leak_of_mpi(text, folder.parent):
            texts.append(f"--- {path.name}\n{text}")
    return texts
