"""What every section of the benchmark works with."""

from dataclasses import dataclass, field
from pathlib import Path

from .case import Case, Setup
from .compare import Rival, rival
from .peers import Peer
from .report import Report
from .shapes import SHAPES


@dataclass
class Bench:
    setup: Setup
    # Empty when hmmc is timed alone.
    peers: list[Peer]
    shapes: list[str]
    operations: list[str]
    data: Path | None
    report: Report = field(default_factory=Report)
    _cases: dict[str, Case] = field(default_factory=dict)

    def case(self, name: str) -> Case:
        if name not in self._cases:
            shape = next(shape for shape in SHAPES if shape.name == name)
            self._cases[name] = Case(shape, self.setup)
        return self._cases[name]

    def cases(self, headline_only: bool = False) -> list[Case]:
        """The shapes that were asked for."""
        chosen = (shape for shape in SHAPES if shape.name in self.shapes)
        return [self.case(shape.name) for shape in chosen if shape.headline or not headline_only]

    def chosen(self, *operations: str) -> list[str]:
        """Those of these operations that were asked for."""
        return [operation for operation in operations if operation in self.operations]

    def rivals(self, case: Case, operation: str) -> dict[str, Rival]:
        """The peers that can run an operation. One of them at least must agree with hmmc."""
        found = {
            result.name: result for peer in self.peers if (result := rival(peer, case, operation))
        }
        fault = f"{case.shape.name}, {operation}: no peer agrees with hmmc"
        unconfirmed = self.peers and not any(result.agrees for result in found.values())
        if unconfirmed and fault not in self.report.wrong:
            self.report.wrong.append(fault)
        return found

    def versus(self, ns: float, rivals: dict[str, Rival], target: float) -> str:
        """How many times as fast as the fastest of some peers."""
        if not rivals:
            return ""
        return self.report.ratio(min(result.ns for result in rivals.values()) / ns, target)
