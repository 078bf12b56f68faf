"""Markdown tables, and the tally of missed targets and wrong answers."""

from dataclasses import dataclass, field


def figure(value: float) -> str:
    """Three significant digits, or all of the whole part."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


@dataclass
class Report:
    missed: int = 0
    wrong: list[str] = field(default_factory=list)

    def table(self, title: str, note: str, *columns: str) -> None:
        print(f"\n## {title}\n\n{note}\n")
        self.row(*columns)
        self.row(*["---"] * len(columns))

    def row(self, *cells: str) -> None:
        print("| " + " | ".join(cells) + " |", flush=True)

    def judge(self, text: str, met: bool) -> str:
        self.missed += not met
        return text if met else f"**{text} ✗**"

    def ratio(self, ratio: float, target: float) -> str:
        return self.judge(f"{figure(ratio)}×", ratio >= target)

    def close(self) -> int:
        """Prints the tally and returns the exit status."""
        print(f"\nTargets missed (✗): {self.missed}. Answers that differ: {len(self.wrong)}.")
        for fault in self.wrong:
            print(f"- {fault}")
        return 1 if self.wrong else 0
