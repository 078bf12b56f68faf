"""Every form of a record gives the same answer, or an exception that names the cause."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from common import ROLLS

import hmmc

FACES = [int(it) for it in ROLLS]
INDEXES = np.array(FACES) - 1
COUNTS = [13, 14, 8, 30, 41, 2]
TYPES = ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8", "g", ">i4", ">f8"]
TABLE: dict[str, list[Any]] = {
    "symbol": ["walk", "shop", None, "shop"],
    "level": [0.5, None, 2.25, -1.0],
    "calls": [0, 3, None, 7],
    "wet": [False, True, True, None],
    "sky": ["clear", None, "grey", "grey"],
}
TEXT = "walk 0.5 0 0 clear; shop NA 3 1 NA; NA 2.25 NA 1 grey; shop -1 7 NA grey"
ROWS = np.array(
    [[0, 0.5, 0, 0, 0], [1, None, 3, 1, None], [None, 2.25, None, 1, 1], [1, -1, 7, None, 1]], float
)


def read_only(array: Any) -> Any:
    return np.frombuffer(array.tobytes(), array.dtype)


def unaligned(array: Any) -> Any:
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)


LAYOUTS: list[Callable[[Any], Any]] = [
    np.asarray,
    read_only,
    unaligned,
    np.ma.masked_array,
    lambda it: np.repeat(it, 2)[::2],
    lambda it: it[::-1].copy()[::-1],
    lambda it: it[:, None],
    lambda it: {"anything": it},
]


@pytest.mark.parametrize("dtype", TYPES)
def test_arrays_of_every_type_and_layout(
    casino: hmmc.Model, quakes: hmmc.Model, dtype: str
) -> None:
    for layout in LAYOUTS:
        assert casino.score(layout(INDEXES.astype(dtype))) == casino.score(ROLLS)
        assert quakes.score(layout(np.array(COUNTS, dtype))) == quakes.score("13 14 8 30 41 2")


@pytest.mark.parametrize(
    "x",
    [
        ROLLS.encode(),
        bytearray(ROLLS.encode()),
        " ".join(ROLLS),
        list(ROLLS),
        FACES,
        tuple(FACES),
        list(np.array(FACES)),
        [[it] for it in FACES],
        np.array(list(ROLLS)),
        np.array(list(ROLLS), "S1"),
        np.array(list(ROLLS), "T"),
        pd.Series(FACES, index=range(30, 0, -1)),
        pd.Series(list(ROLLS), dtype="category"),
        pd.DataFrame({"roll": FACES}),
        pl.Series(FACES),
        pl.Series(list(ROLLS)),
    ],
    ids=lambda it: type(it).__name__,
)
def test_symbols(casino: hmmc.Model, x: Any) -> None:
    assert casino.score(x) == casino.score(ROLLS)
    assert casino.train(x, iterations=1).ln_p == casino.train(ROLLS, iterations=1).ln_p


@pytest.mark.parametrize(
    "x",
    [
        TABLE,
        dict(reversed(TABLE.items())) | {"unused": [object()]},
        {name.upper(): column for name, column in TABLE.items()},
        {name.replace("symbol", "action"): column for name, column in TABLE.items()},
        list(zip(*TABLE.values(), strict=True)),
        pd.DataFrame(TABLE),
        pd.DataFrame(TABLE).convert_dtypes(),
        pd.DataFrame(TABLE).to_numpy(),
        pd.DataFrame(TABLE).to_records(index=False),
        pl.DataFrame(TABLE),
        ROWS,
        list(ROWS),
        np.asfortranarray(ROWS, np.float32),
        np.ma.masked_equal(np.nan_to_num(ROWS, nan=99), 99),
        pd.DataFrame(ROWS),
    ],
    ids=lambda it: type(it).__name__,
)
def test_tables_with_missing_values(mixed: hmmc.Model, x: Any) -> None:
    assert mixed.posterior(x).tolist() == mixed.posterior(TEXT).tolist()
    assert mixed.transition_counts(x).sum() == pytest.approx(3)


def test_flags(mixed: hmmc.Model) -> None:
    flags = np.array([False, True, True, False])
    assert mixed.score(TABLE | {"wet": flags}) == mixed.score(TABLE | {"wet": [0, "yes", 1, "F"]})


def test_generated_data_can_be_given_back(mixed: hmmc.Model) -> None:
    sample = mixed.generate(3000, seed=1)
    assert sample.data.shape == (3000, 5)
    assert np.mean(mixed.decode(sample.data).states == sample.states) > 0.9


@pytest.mark.parametrize("x", ["", [], (), np.array([]), np.zeros((0, 1), int), pd.Series([])])
def test_empty_records(casino: hmmc.Model, quakes: hmmc.Model, x: Any) -> None:
    for model in (casino, quakes):
        assert model.score(x) == 0
        assert model.posterior(x).shape == model.filter(x).shape == (0, 2)
        assert model.decode(x).states.shape == (0,) and model.decode(x).segments == []


def test_no_records(casino: hmmc.Model) -> None:
    assert casino.score_all([]).shape == (0,)
    assert len(casino.decode_all([])) == len(casino.posterior_all([])) == 0
    with pytest.raises(ValueError):
        casino.train([])


def test_several_records(casino: hmmc.Model) -> None:
    texts = [ROLLS[:10], ROLLS[10:20], ROLLS[20:]]
    scores, fit = [casino.score(it) for it in texts], casino.train(texts, iterations=1)
    arrays = INDEXES.reshape(3, 10)
    forms: list[Any] = [
        texts,
        pd.Series(texts),
        [list(it) for it in texts],
        list(arrays),
        arrays[:, :, None],
    ]
    for records in forms:
        assert casino.score_all(records) == pytest.approx(scores)
        assert casino.train(records, iterations=1).ln_p == fit.ln_p
    assert casino.score_all(arrays) == pytest.approx(scores)
    assert casino.score_all(iter(texts)) == pytest.approx(scores)
    assert casino.score_all(ROLLS, np.array([10, 10, 10])) == pytest.approx(scores)
    assert fit.ln_p != casino.train(ROLLS, iterations=1).ln_p


def test_indexes_that_could_be_symbols_get_a_warning(casino: hmmc.Model) -> None:
    with pytest.warns(hmmc.HmmcWarning, match="1 stands for `2`") as caught:
        assert casino.score(np.array([1, 2])) == casino.score("23")
    assert caught[0].filename == __file__
    assert casino.score(np.array([1, 2], np.uint8)) == casino.score("23")


@pytest.mark.parametrize(
    ("x", "kind", "message"),
    [
        ("1237", ValueError, "`7` at position 4 is not in the alphabet"),
        ([1, 0], ValueError, "`0` at position 2 is not in the alphabet"),
        (["1", "23"], ValueError, "each item must be one symbol"),
        (np.array([0, 6]), ValueError, "`6` at position 2 is no index"),
        (np.array([0, 6], np.uint8), ValueError, "`6` at position 2 is no index"),
        (np.array([0, -1]), ValueError, "`-1` at position 2 is no index"),
        (np.array([0, 256]), ValueError, "`256` at position 2 is no index"),
        (np.array([0.5]), ValueError, "`0.5` at position 1 is no index"),
        (np.zeros((3, 2), int), ValueError, "has 2 columns, but the model needs 1"),
        (np.zeros((3, 0), int), ValueError, "has 0 columns"),
        (np.zeros((3, 1, 1), int), ValueError, r"shape \(3, 1, 1\)"),
        ([[1, 2], [3, 4]], ValueError, "_all"),
        ({}, ValueError, "no columns"),
        (np.array([1j]), TypeError, "complex128"),
        (np.array(["2020-01-01"], "M8[D]"), TypeError, "datetime64"),
        ([1, object()], TypeError, "not object"),
        (None, TypeError, "not NoneType"),
        (3, TypeError, "not int"),
        ({1, 2}, TypeError, "not set"),
        (Path("rolls.fa"), TypeError, "hmmc.read"),
        (hmmc.Likelihoods(np.zeros((4, 3))), ValueError, "3 columns, but the model has 2 states"),
        (hmmc.Likelihoods([[0, np.nan]]), ValueError, "state `L` at position 1 is NaN"),
    ],
)
def test_bad_symbols(casino: hmmc.Model, x: Any, kind: type[Exception], message: str) -> None:
    for method in (casino.score, casino.decode, casino.posterior, casino.filter, casino.explain):
        with pytest.raises(kind, match=message):
            method(x)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"calls": [0, 1, 2.5, 3]}, "track `calls`: 2.5 in row 3 is not a count"),
        ({"calls": np.array([0, -1, 2, 3])}, "-1 in row 2 is not a count"),
        ({"level": [0, 1, np.inf, 3]}, "inf in row 3 is not a finite number"),
        ({"level": [0, "high", 1, 3]}, "track `level`: in row 2, `high`"),
        ({"wet": [0, 1, 2, 1]}, "2 in row 3 is not 0 or 1"),
        ({"sky": ["grey", "blue", "grey", "grey"]}, "track `sky`: `blue` at position 2"),
        ({"level": [1.0]}, "`symbol` has 4 values, but `level` has 1"),
        ({"level": np.zeros((4, 2))}, "one dimension"),
        ({"level": None}, "no column named `level`"),
    ],
)
def test_bad_values(mixed: hmmc.Model, change: dict[str, Any], message: str) -> None:
    table = {name: column for name, column in (TABLE | change).items() if column is not None}
    with pytest.raises(ValueError, match=message):
        mixed.score(table)


def test_a_fault_names_its_record(casino: hmmc.Model) -> None:
    with pytest.raises(ValueError, match="record 2: `x` at position 3"):
        casino.score_all(["123", "12x"])
    with pytest.raises(ValueError, match="the lengths sum to 4, but the data has 3"):
        casino.score_all("123", [2, 2])
    with pytest.raises(ValueError, match="below 0"):
        casino.score_all("123", [4, -1])
    for one in ("123", INDEXES, INDEXES[:, None], FACES, pd.DataFrame({"roll": FACES})):
        with pytest.raises(TypeError, match="list of records"):
            casino.score_all(one)


def test_records_without_a_path() -> None:
    model = hmmc.parse("visible A, B\nbegin -> A\nA -> B\nB -> A")
    assert model.score_all(["AB", "AA"]).tolist() == [0, -np.inf]
    for method in (model.decode_all, model.posterior_all):
        with pytest.raises(ValueError, match="record `2`: no path reaches position 2"):
            method(["AB", "AA"])


def test_bad_options(casino: hmmc.Model) -> None:
    cases: list[tuple[Callable[[], object], str]] = [
        (casino.generate, "give length=N"),
        (lambda: casino.generate(-1), "length must be"),
        (lambda: casino.generate(2**62), "memory"),
        (lambda: casino.decode("1", method="best"), "must be one of"),  # type: ignore[arg-type]
        (lambda: casino.decode("1", min_posterior=2), "^min_posterior"),
        (lambda: casino.decode("1", method="posterior").states, "states=True"),
        (lambda: casino.posterior("1", only="laoded"), "did you mean `loaded`"),
        (lambda: casino.train("1", tolerance=-1), "^tolerance must"),
        (lambda: casino.train("1", rename="fair"), "about labels"),
        (lambda: hmmc.set_threads(0), "at least 1"),
        (lambda: casino.best_paths("1", 0), "count must be at least 1"),
    ]
    for call, message in cases:
        with pytest.raises(ValueError, match=message):
            call()


def test_forms_of_labels(casino: hmmc.Model) -> None:
    path = "F" * 10 + "L" * 10 + "F" * 10
    indexes = np.array([it == "L" for it in path], int)
    names = [casino.labels[it] for it in indexes]
    fit = casino.train(ROLLS, path, pseudocount=0)
    assert fit.model.to_arrays()["transitions"][1] == pytest.approx([0.1, 0.9])
    forms: list[Any] = [list(path), names, pd.Series(names), indexes, indexes.tolist(), indexes > 0]
    for labels in forms:
        assert casino.train(ROLLS, labels, pseudocount=0).model.source == fit.model.source

    halves = [ROLLS[:15], ROLLS[15:]]
    source = casino.train(halves, [path[:15], path[15:]]).model.source
    for labels in (names, indexes, [names[:15], indexes[15:]]):
        assert casino.train(halves, labels).model.source == source
        assert casino.train(ROLLS, labels, lengths=[15, 15]).model.source == source


def test_positions_without_a_label(casino: hmmc.Model) -> None:
    rest = len(ROLLS) - 2
    fit = casino.train(ROLLS, "FL" + "." * rest, iterations=0)
    assert fit.ln_p < casino.score(ROLLS)
    for labels in (["F", "L", *[None] * rest], np.array([0, 1, *[-1] * rest])):
        assert casino.train(ROLLS, labels, iterations=0).ln_p == fit.ln_p


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "3 positions, but 2 labels"),
        ([0, 1, 2], "label 3: 2 is no index"),
        (["fair", "laoded", "fair"], "label 2: .* did you mean `loaded`"),
        ("FL", "has 2 states, but the sequence has 3"),
        (np.zeros((3, 2)), "one column"),
    ],
)
def test_bad_labels(casino: hmmc.Model, labels: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        casino.train("123", labels)


def test_a_frame_is_read_as_its_file_is(tmp_path: Path) -> None:
    model = hmmc.parse(
        "alphabet {pay, add_to_cart} other unseen\n"
        "state s emits [0.2, 0.7, 0.1]\nbegin -> s\ns -> s"
    )
    events: dict[str, list[Any]] = {
        "user": [1, 1, 1],
        "event": ["add to cart", "pay", "add to cart"],
    }
    pd.DataFrame(events).to_csv(tmp_path / "log.csv", index=False)
    (record,) = hmmc.read(tmp_path / "log.csv", model)
    forms: list[Any] = [record, events, pd.DataFrame(events), pl.DataFrame(events), events["event"]]
    for x in forms:
        assert model.score(x) == pytest.approx(np.log(0.7 * 0.2 * 0.7))


@pytest.mark.parametrize(
    ("states", "labels"),
    [
        (["True", "False"], [True, False, None]),
        (["True", "False"], np.array([True, False, True])),
        (["W", "1", "REM"], ["W", 1, -1]),
        (["2", "1", "W"], [2, 1, -1]),
        (["2", "1"], np.array([0, 1, -1])),
        (["off", "on"], [False, True, -1]),
    ],
)
def test_a_label_that_spells_a_name_means_that_name(states: list[str], labels: Any) -> None:
    lines = [f'state "{it}" emits poisson(5)\n"{it}" -> uniform\n' for it in states]
    model = hmmc.parse("track n: count\nbegin -> uniform\n" + "".join(lines))
    fit = model.train([1, 50, None], labels=labels, iterations=1)
    first, second = fit.model.to_arrays()["rates"].ravel()[:2]
    assert first < 10 and second > 40
