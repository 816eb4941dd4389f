"""A spec's expressions mean what they mean in Python."""

import ast
import json
import math

from harness import BIN, run
from seeded import cases

NUMBERS = [*map(str, range(9)), "0x1f", "2.5", ".1", "1e3", "True", "False", "0.5"]
LARGE = [str(number) for number in (2**31, 2**53 - 1, 2**53 + 1, 2**62 + 3, 2.0**53, 2**63 - 1)]
OPERATORS = "+ - * + - * / // % ** | ^ & << >> == != < <= > >= and or".split()  # noqa: SIM905
OF_MATH = {name: getattr(math, name) for name in ("ceil", "floor", "sqrt", "log2")}
OF_NUMBERS = [*OF_MATH, "abs", "int", "round", "float"]


def number(rng, depth, names=()):
    """Brackets are rare, so that precedence decides."""
    if depth <= 0:
        return rng.choice(LARGE if rng.random() < 0.1 else [*NUMBERS, *names * 4])

    def part():
        return number(rng, depth - rng.randint(1, 2), names)

    forms = [
        *[lambda: f"{part()} {rng.choice(OPERATORS)} {part()}"] * 8,
        lambda: f"({part()})",
        lambda: f"{rng.choice('-+')}{part()}",
        lambda: f"(not {part()})",
        lambda: f"({part()} if {part()} else {part()})",
        lambda: f"{rng.choice(OF_NUMBERS)}({part()})",
        lambda: f"{rng.choice(['min', 'max'])}({part()}, {part()})",
        lambda: f"{rng.choice(['len', 'max', 'min'])}({sequence(rng, depth - 1, names)})",
        lambda: f"sum(int(v) for v in {sequence(rng, depth - 1, names)})",
        lambda: f"({sequence(rng, depth - 1, names)})[{rng.randint(-2, 1)}]",
        lambda: f"({part()} {rng.choice(['in', 'not in'])} {sequence(rng, depth - 1, names)})",
        lambda: f"('{rng.choice(['', 'a', 'b'])}' {rng.choice(['<', '==', 'in'])} 'ab')",
    ]
    return rng.choice(forms)()


def sequence(rng, depth, names):
    form = rng.randrange(4 if depth > 0 else 2)
    if form == 0:
        return f"[{', '.join(number(rng, depth - 1, names) for _ in range(rng.randrange(4)))}]"
    if form == 1:
        scale = rng.choice([1, 1, 2**49])
        bounds = [rng.randint(-9, 9) * scale + rng.randint(-1, 1) for _ in range(2)]
        return f"list(range({bounds[0]}, {bounds[1]}, {rng.choice([-3, -1, 1, 2]) * scale}))"
    over = sequence(rng, depth - 1, names)
    if form == 2:
        return f"{over} + {sequence(rng, depth - 1, names)}"
    name = rng.choice("ij")
    item, condition = (number(rng, depth - 1, (*names, name)) for _ in range(2))
    return f"[{item} for {name} in {over} if {condition}]"


class WithinRange(ast.NodeTransformer):
    """Passes each operation through operate(), which has Lull's stated limits."""

    def visit_BinOp(self, node):
        self.generic_visit(node)
        bare = ast.BinOp(ast.Name("a"), node.op, ast.Name("b"))
        arguments = [ast.Constant(ast.unparse(bare)), node.left, node.right]
        return ast.Call(ast.Name("operate"), arguments, [])


def operate(operation, a, b):
    if operation in ("a ** b", "a << b") and abs(b) > 2000:
        raise OverflowError
    if operation == "a / b" and max(abs(a), abs(b)) > 2**53:
        raise OverflowError  # Lull rounds such integers first.
    result = eval(operation, {"a": a, "b": b})
    if isinstance(result, complex) or (isinstance(result, float) and math.isinf(result)):
        raise ValueError
    if isinstance(result, int) and not -(2**63) < result < 2**63:
        raise OverflowError
    return result


def in_python(text):
    """None where Python fails, and OverflowError past 64 bits."""
    code = ast.unparse(WithinRange().visit(ast.parse(text, mode="eval")))
    try:
        return eval(code, {**OF_MATH, "operate": operate})
    except OverflowError:
        return OverflowError
    except (ZeroDivisionError, IndexError, TypeError, ValueError):
        return None


def same(ours, theirs):
    if isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    return ours == theirs and isinstance(ours, float) == isinstance(theirs, float)


def test_values_and_errors_are_pythons():
    for rng in cases(2):
        texts = [rng.choice([number, number, sequence])(rng, 4, ()) for _ in range(2500)]
        lines = run(BIN / "evaluate_lines", text="\n".join(texts)).stdout.splitlines()
        compared = 0
        for text, line in zip(texts, lines, strict=True):
            expected = in_python(text)
            if expected is None:
                assert line.startswith("error: "), text
            elif expected is not OverflowError and "fit in 64 bits" not in line:
                assert not line.startswith("error: "), text
                assert same(json.loads(line), expected), (text, line, expected)
                compared += 1
        assert compared > len(texts) / 2
