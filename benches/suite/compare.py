"""Times the peers on a case, and checks hmmc's answers against theirs."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from .case import Case
from .model import Model, Records
from .peers import Answer, Peer

# A peer gets as much of the input as it is expected to do in this time.
PEER_SECONDS = 0.1
# ln P is relative; probabilities are absolute.
LN_P_TOLERANCE, PROBABILITY_TOLERANCE = 1e-9, 1e-7


@dataclass(frozen=True)
class Rival:
    name: str
    ns: float
    agrees: bool


@cache
def rival(peer: Peer, case: Case, operation: str) -> Rival | None:
    """A peer's time in its fastest mode that gives an answer, if it has one."""
    model = case.model
    affordable = PEER_SECONDS * 1e9 / peer.cost(model, operation, len(case.lengths) > 1)
    records = model.recode(case.records.prefix(max(500, int(affordable))))
    size = len(records.symbols)
    for call in peer.calls(model, records, operation):
        try:
            with np.errstate(all="ignore"):
                theirs = call.read(call.run())
        except ValueError:
            continue
        if _is_finite(theirs):
            ns = case.setup.clock.best(call.run, PEER_SECONDS) / size * 1e9
            agrees = operation == "generate" or _agree(
                model, records, operation, case.answer(operation, size), theirs
            )
            return Rival(peer.name, ns, agrees)
    return None


def _is_finite(answer: Answer) -> bool:
    parts = (answer.ln_p, answer.values)
    return all(part is None or np.isfinite(part).all() for part in parts)


def _agree(model: Model, records: Records, operation: str, ours: Answer, theirs: Answer) -> bool:
    assert ours.ln_p is not None
    ln_p = ours.ln_p - len(records.symbols) * math.log(model.contexts)
    scores = [] if theirs.ln_p is None else [theirs.ln_p]
    gap = 0.0
    if operation == "viterbi":
        # Paths may tie, so each is scored afresh instead of being compared.
        scores += [model.plain.path_ln_p(records, one.values) for one in (ours, theirs)]
    elif operation == "posterior":
        gap = np.abs(ours.values - theirs.values).max()
    elif operation == "baum-welch":
        gap = _transition_gap(ours, theirs)
    close = all(math.isclose(ln_p, score, rel_tol=LN_P_TOLERANCE) for score in scores)
    return close and gap <= PROBABILITY_TOLERANCE


def _transition_gap(ours: Answer, theirs: Answer) -> float:
    """Compares the shares of the direct transitions out of each state that was visited."""
    visited = ours.values.sum(axis=1) > 1
    counts = ours.values[visited]
    rows = theirs.values[visited] * (counts > 0)
    ours_new, theirs_new = (table / table.sum(axis=1, keepdims=True) for table in (counts, rows))
    return float(np.abs(ours_new - theirs_new).max(initial=0))
