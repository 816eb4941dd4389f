"""The random choices of the property tests. PROPERTY_SEED picks other ones."""

import os
import random

SEED = int(os.environ.get("PROPERTY_SEED", "1"))
PIECES = [
    *"aZ7 é€😀\"'\\,;:|<>&$%{}#",
    *["</script>", "<!--", "&amp;", "$HEX[41]", "\\u0041", "%s", "]]>"],
]


def cases(count):
    """A generator for each case. pytest shows the last line printed if one fails."""
    for number in range(count):
        print(f"PROPERTY_SEED={SEED}, case {number}")
        yield random.Random(f"{SEED}/{number}")


def awkward_text(rng, most=6, more=()):
    """Text made of what means something in HTML, JSON, CSV or a pot file."""
    return "".join(rng.choices([*PIECES, *more], k=rng.randint(1, most)))


def as_saved(rng, lines):
    """The bytes of a text file from any editor."""
    ending = rng.choice(["\n", "\r\n"])
    text = ending.join(lines) + rng.choice(["", ending])
    encoding = rng.choice(["utf-8", "utf-16-le", "utf-16-be"])
    has_mark = encoding != "utf-8" or rng.random() < 0.5
    return ("\ufeff" * has_mark + text).encode(encoding)
