"""hmmlearn, with its scaled implementation unless that overflows."""

import logging

from hmmlearn.hmm import CategoricalHMM

from ..model import Model, Records
from . import EFFORT, Answer, Call

# It warns of every state that a short prefix never visits.
logging.getLogger("hmmlearn").setLevel(logging.ERROR)


class Hmmlearn:
    name = "hmmlearn"

    def cost(self, model: Model, operation: str, batched: bool) -> float:
        if operation == "generate":
            return 10_000
        return (20 + 0.5 * model.states**2) * EFFORT[operation]

    def calls(self, model: Model, records: Records, operation: str) -> list[Call]:
        return [_call(model.plain, records, operation, mode) for mode in ("scaling", "log")]


def _call(model: Model, records: Records, operation: str, implementation: str) -> Call:
    hmm = CategoricalHMM(
        model.states,
        n_features=model.symbols,
        n_iter=1,
        init_params="",
        implementation=implementation,
    )
    symbols, lengths = records.symbols[:, None].astype(int), records.lengths

    def reset() -> None:
        hmm.startprob_, hmm.transmat_ = model.begin, model.transitions
        hmm.emissionprob_ = model.emissions[:, 0]

    def step() -> Answer:
        reset()
        hmm.fit(symbols, lengths)
        return Answer(hmm.monitor_.history[-1], hmm.transmat_)

    reset()
    return {
        "forward": Call(lambda: Answer(hmm.score(symbols, lengths))),
        "viterbi": Call(lambda: Answer(*hmm.decode(symbols, lengths))),
        "posterior": Call(lambda: Answer(*hmm.score_samples(symbols, lengths))),
        "baum-welch": Call(step),
        "generate": Call(lambda: [hmm.sample(n) for n in lengths], lambda _: Answer()),
    }[operation]
