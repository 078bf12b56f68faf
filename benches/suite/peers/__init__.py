"""The other tools, behind one interface."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Protocol

from ..model import Model, Records


@dataclass(frozen=True)
class Answer:
    """What an operation found, over the states and symbols of `Model.plain`."""

    ln_p: float | None = None
    # A path, the posteriors, or the transitions after a Baum-Welch step.
    values: Any = None


@dataclass(frozen=True)
class Call:
    """An operation with its inputs made ready. Only `run` is timed."""

    run: Callable[[], Any]
    read: Callable[[Any], Answer] = lambda answer: answer


class Peer(Hashable, Protocol):
    name: str

    def cost(self, model: Model, operation: str, batched: bool) -> float:
        """A rough guess in ns a symbol, which decides how much of the input the peer gets."""

    def calls(self, model: Model, records: Records, operation: str) -> list[Call]:
        """Ways to run an operation on recoded records, fastest first. Later ones are sturdier."""


# How much longer than forward each operation takes.
EFFORT = {"forward": 1, "viterbi": 1.5, "posterior": 3, "baum-welch": 5, "generate": 1}
