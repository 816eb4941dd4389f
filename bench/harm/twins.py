"""Twin runs: whether Lull changed a result, and whether it surely made anything slower."""

from collections.abc import Callable
from dataclasses import dataclass

from programs.judge import MOST_LOSS

from .launch import Outcome

# Runs the same thing without or with Lull, allowing it so many seconds of silence.
Runner = Callable[[bool, float], Outcome]

# Stock runs that must agree before a difference is Lull's.
WITNESSES = 4
# A loss is sure when every one of so many pairs shows it. Noise alone does so 1 time in 1,000 at
# the very most, and most programs are cleared by their first few pairs.
PAIRS = 10
GROSS_LOSS, PAIRS_FOR_GROSS_LOSS = 3, 4
LEAST_LOSS_SECONDS = 0.005
WHOLE = "the whole"


class StockFails(Exception):
    """It fails without Lull too, and so says nothing about Lull."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.fault)
        self.outcome = outcome


@dataclass(frozen=True)
class Harm:
    """What Lull did, and the name of the result or time that shows it."""

    what: str
    where: str
    slowdown: float = 0

    def __str__(self) -> str:
        return f"{self.where}: {self.what}"


@dataclass(frozen=True)
class Twins:
    """Judges one thing that can be run."""

    run: Runner
    stock_patience: float

    def stock(self) -> Outcome:
        """Raises StockFails."""
        outcome = self.run(False, self.stock_patience)
        if outcome.fault:
            raise StockFails(outcome)
        return outcome

    def lulled(self, stock: Outcome) -> Outcome:
        """Gives up when it is far slower than its twin."""
        return self.run(True, 8 + 5 * stock.silence)

    def difference(self, stock: Outcome, lulled: Outcome) -> Harm | None:
        """A result on which stock runs disagree among themselves is no evidence."""
        names = stock.results | lulled.results
        changed = [name for name in names if stock.results.get(name) != lulled.results.get(name)]
        for _ in range(WITNESSES - 1):
            if changed or lulled.fault:
                witness = self.stock().results
                changed = [name for name in changed if witness.get(name) == stock.results.get(name)]
        if changed:
            was, now = (run.results.get(changed[0]) for run in (stock, lulled))
            return Harm(
                lulled.fault if now is None and lulled.fault else f"{was!r} became {now!r}",
                changed[0],
            )
        return Harm(lulled.fault, "at the end") if lulled.fault else None

    def changed(self) -> Harm | None:
        """Compares results alone."""
        stock = self.stock()
        return self.difference(stock, self.lulled(stock))

    def changed_or_slower(self, least: float = MOST_LOSS, pairs: int = PAIRS) -> Harm | None:
        """Each part is judged too, since a gain in one could hide a loss in another."""
        ratios: dict[str, list[float]] = {}
        stock = self.stock()
        for pair in range(pairs):
            # The order is stock, Lull, Lull, stock, so that a drift of the host favours neither.
            if pair and pair % 2 == 0:
                stock = self.stock()
            lulled = self.lulled(stock)
            if pair % 2:
                stock = self.stock()
            if harm := self.difference(stock, lulled):
                return harm
            ratios = {
                name: [*ratios.get(name, []), ratio]
                for name, ratio in losses(stock, lulled).items()
                if ratio > least and (name in ratios or not pair)
            }
            if not ratios:
                return None
            if pair + 1 >= PAIRS_FOR_GROSS_LOSS and max(map(min, ratios.values())) > GROSS_LOSS:
                break
        worst = max(ratios, key=lambda name: min(ratios[name]))
        low, high, count = min(ratios[worst]), max(ratios[worst]), len(ratios[worst])
        return Harm(f"took {low:.2f} to {high:.2f} times as long in {count} pairs", worst, low)


def losses(stock: Outcome, lulled: Outcome) -> dict[str, float]:
    """Time with Lull over time without, wherever the loss is long enough to measure."""
    pairs = {name: (seconds, lulled.seconds[name]) for name, seconds in stock.seconds.items()}
    pairs[WHOLE] = sum(stock.seconds.values()), sum(lulled.seconds.values())
    return {name: now / was for name, (was, now) in pairs.items() if now > was + LEAST_LOSS_SECONDS}
