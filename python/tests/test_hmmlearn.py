"""The package gives hmmlearn's answers, and takes its arrays."""

from typing import Any

import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM, CategoricalHMM, GaussianHMM, PoissonHMM

import hmmc

KINDS = [
    "categorical",
    "poisson",
    "poisson 2",
    "diag 1",
    "diag 3",
    "spherical 2",
    "full 3",
    "tied 2",
]
LENGTHS = [200, 1, 99, 100]
BEGIN, MOVES, TABLE = [0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], [[0.5, 0.5], [0.9, 0.1]]


def make(kind: str) -> Any:
    """A model of three states with random numbers, which `fit` updates once and without a prior."""
    random, name, width = np.random.default_rng(1), kind.split()[0], int((kind + " 1").split()[1])
    options = {"n_components": 3, "init_params": "", "n_iter": 1}
    if name == "categorical":
        hmm = CategoricalHMM(n_features=12, **options)
        hmm.emissionprob_ = random.dirichlet(np.ones(12), 3)
    elif name == "poisson":
        hmm = PoissonHMM(**options)
        hmm.lambdas_ = random.uniform(1, 20, (3, width))
    else:
        hmm = GaussianHMM(covariance_type=name, covars_prior=0, **options)
        hmm.n_features, hmm.means_ = width, random.normal(0, 2, (3, width))
        roots = random.normal(0, 1, (3, width, width + 2))
        full = roots @ roots.transpose(0, 2, 1)
        diagonal = np.diagonal(full, axis1=1, axis2=2)
        hmm.covars_ = {
            "full": full,
            "tied": full[0],
            "diag": diagonal,
            "spherical": diagonal[:, 0],
        }[name]
    hmm.startprob_, hmm.transmat_ = random.dirichlet(np.ones(3)), random.dirichlet([3] * 3, 3)
    return hmm


@pytest.mark.parametrize("kind", KINDS)
def test_answers(kind: str) -> None:
    hmm = make(kind)
    model, x = hmmc.from_hmmlearn(hmm), hmm.sample(400, random_state=2)[0]
    assert model.score(x) == pytest.approx(hmm.score(x), rel=1e-9)
    ln_p, states = hmm.decode(x)
    assert model.decode(x).ln_p == pytest.approx(ln_p, rel=1e-9)
    assert model.decode(x).states.tolist() == states.tolist()
    assert model.posterior(x) == pytest.approx(hmm.predict_proba(x), abs=1e-7)

    assert model.score_all(x, LENGTHS).sum() == pytest.approx(hmm.score(x, LENGTHS), rel=1e-9)
    paths = np.concatenate([path.states for path in model.decode_all(x, LENGTHS)])
    assert paths.tolist() == hmm.predict(x, LENGTHS).tolist()
    tables = np.concatenate(model.posterior_all(x, LENGTHS))
    assert tables == pytest.approx(hmm.predict_proba(x, LENGTHS), abs=1e-7)


@pytest.mark.parametrize("kind", ["categorical", "poisson 2", "diag 3", "full 3"])
def test_one_update(kind: str) -> None:
    hmm = make(kind)
    x = hmm.sample(400, random_state=2)[0]
    fit = hmmc.from_hmmlearn(hmm).train(x, lengths=LENGTHS, iterations=1, pseudocount=0, restarts=0)
    theirs = hmmc.from_hmmlearn(hmm.fit(x, LENGTHS)).to_arrays()
    for name, ours in fit.model.to_arrays().items():
        assert ours == (
            pytest.approx(theirs[name], rel=1e-4, abs=1e-5)
            if isinstance(ours, np.ndarray)
            else theirs[name]
        )


def test_a_fitted_spherical_model() -> None:
    hmm = make("spherical 2")
    x = hmm.sample(400, random_state=2)[0]
    assert hmmc.from_hmmlearn(hmm.fit(x)).score(x) == pytest.approx(hmm.score(x), rel=1e-9)


def test_likelihoods() -> None:
    hmm = make("full 3")
    x = hmm.sample(400, random_state=2)[0]
    model = hmmc.from_arrays(hmm.startprob_, hmm.transmat_, rates=[1, 2, 3])
    given = hmmc.Likelihoods(np.asfortranarray(hmm._compute_log_likelihood(x)))
    assert model.score(given) == pytest.approx(hmm.score(x), rel=1e-9)
    assert model.score_all(given, LENGTHS).sum() == pytest.approx(hmm.score(x, LENGTHS), rel=1e-9)
    counts = model.transition_counts(given)
    assert counts / counts.sum(axis=1, keepdims=True) == pytest.approx(hmm.fit(x).transmat_)


@pytest.mark.parametrize("kind", KINDS)
def test_arrays_come_back(kind: str) -> None:
    hmm = make(kind)
    arrays = hmmc.from_hmmlearn(hmm, states=["a b", "end", 'c"']).to_arrays()
    assert arrays["states"] == ["a b", "end", 'c"']
    assert arrays["transitions"].tolist() == hmm.transmat_.tolist()
    x = hmm.sample(50, random_state=2)[0]
    assert hmmc.from_arrays(**arrays).score(x) == pytest.approx(hmm.score(x), rel=1e-9)


def test_single_precision_rows_are_taken() -> None:
    arrays = [np.array(it, np.float32) for it in (BEGIN, MOVES, TABLE)]
    assert hmmc.from_arrays(*arrays).to_arrays()["transitions"] == pytest.approx(np.array(MOVES))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"begin": [0.5, 0.4]}, "`begin` sums to 0.9"),
        ({"begin": []}, "`begin` has the shape"),
        ({"begin": 1}, "`begin` has the shape"),
        ({"transitions": [[1.5, -0.5], [0, 1]]}, r"`transitions\[0\]` holds -0.5"),
        ({"transitions": [[1], [1]]}, r"`transitions` has the shape \[2, 1\]"),
        ({"emissions": [[1, 0], [np.nan, 1]]}, r"`emissions\[1\]` holds NaN"),
        ({"emissions": [[1, 0]]}, "`emissions` has the shape"),
        ({"states": ["a"]}, "2 states"),
        ({"symbols": "aa"}, "`symbols` has `a` twice"),
        ({"emissions": None, "rates": [1, -1]}, "mean"),
        ({"emissions": None, "means": [0, 1], "covariances": [1, 0]}, "variance"),
        ({"emissions": None, "means": np.eye(2), "covariances": np.ones((2, 2, 2))}, "covariance"),
    ],
)
def test_bad_arrays(change: dict[str, Any], message: str) -> None:
    arrays: dict[str, Any] = {"begin": BEGIN, "transitions": MOVES, "emissions": TABLE}
    with pytest.raises(hmmc.ModelError, match=message):
        hmmc.from_arrays(**arrays | change)


def test_wrong_kinds() -> None:
    with pytest.raises(TypeError, match="either"):
        hmmc.from_arrays(BEGIN, MOVES, means=[0, 1])
    with pytest.raises(TypeError, match="begin must hold real numbers"):
        hmmc.from_arrays(["a", "b"], MOVES, TABLE)
    with pytest.raises(TypeError, match="not GMMHMM"):
        hmmc.from_hmmlearn(GMMHMM())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("F: 0.10", "end: 0.10"),
        ("uniform ", "order 1 uniform "),
        ("uniform ", "uniform then uniform "),
        ("uniform ", "uniform lasts 3 "),
        ("uniform ", "words {12, 34} "),
    ],
)
def test_what_arrays_cannot_hold_is_refused(casino: hmmc.Model, old: str, new: str) -> None:
    model = hmmc.parse(casino.source.replace(old, new))
    with pytest.raises(hmmc.ModelError, match="plain arrays cannot hold"):
        model.to_arrays()


def test_a_covariance_may_be_asymmetric_by_rounding() -> None:
    hmm = make("full 3")
    x, _ = hmm.sample(300, random_state=1)
    hmm.fit(x)
    hmm._covars_[0, 0, 1] *= 1 + 1e-15
    assert hmmc.from_hmmlearn(hmm).score(x) == pytest.approx(hmm.score(x))
    hmm._covars_[0, 0, 1] += 0.01
    with pytest.raises(hmmc.ModelError, match="must be symmetric"):
        hmmc.from_hmmlearn(hmm)
