from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from ._segment import Segment

__all__ = [
    "VERSION",
    "HmmcWarning",
    "Model",
    "ModelError",
    "Path",
    "Picture",
    "Reader",
    "Record",
    "adapt",
    "command",
    "decode",
    "diagram",
    "explain",
    "filter",
    "from_arrays",
    "generate",
    "learning_curves",
    "log_odds",
    "plot",
    "posterior",
    "read",
    "score",
    "set_threads",
    "to_arrays",
    "train",
    "transition_counts",
]

_File: TypeAlias = str | PathLike[str]
_Floats: TypeAlias = NDArray[np.float64]
_Records: TypeAlias = tuple[list[Any], list[int] | None]

VERSION: str

class ModelError(ValueError):
    """A model has a mistake, or cannot do what was asked."""

class HmmcWarning(UserWarning):
    """Something in a model or its data may be a mistake."""

@final
class Path:
    """One path through a record."""

    def __new__(cls, ln_p: float, states: object, labels: object, segments: object) -> Self: ...
    def __getnewargs__(self) -> tuple[float, object, object, object]: ...
    @property
    def ln_p(self) -> float:
        """ln P of the record and this path. NaN for posterior decoding and generated paths."""
    @property
    def states(self) -> NDArray[np.int32]:
        """For each position, an index into `model.states`. It is -1 in an assembly gap."""
    @property
    def labels(self) -> NDArray[np.int32]:
        """For each position, an index into `model.labels`. It is -1 in an assembly gap."""
    @property
    def segments(self) -> list[Segment]:
        """The runs of one label, or the features if the model has any."""

@final
class Record:
    """A named record of a file. Every method of a model takes it as it is."""

    def __new__(cls, model: Model, stored: bytes) -> Self: ...
    def __getnewargs__(self) -> tuple[Model, bytes]: ...
    def __len__(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def start(self) -> int:
        """Where the record starts in its whole sequence or on its chromosome, from 0."""
    @property
    def data(self) -> NDArray[Any]:
        """A copy of the observations: symbol indexes, or a column for each track."""
    @property
    def text(self) -> str:
        """The symbols as text. It is empty if the model has no alphabet."""

@final
class Model:
    def __new__(cls, compiled: bytes, gap: int) -> Self: ...
    def __getnewargs__(self) -> tuple[bytes, int]: ...
    @staticmethod
    def load(path: _File, values: list[tuple[str, str]]) -> Model: ...
    @staticmethod
    def parse(source: str, values: list[tuple[str, str]]) -> Model: ...
    def save(self, path: _File) -> None: ...
    def with_gap(self, length: int) -> Model: ...
    def with_progress(self, observer: Callable[[int], object]) -> Model: ...
    def find_columns(
        self, header: list[str], first_cells: Callable[[int], list[str]]
    ) -> list[int]: ...
    def are_records(self, texts: list[str]) -> bool: ...
    def json(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def states(self) -> list[str]: ...
    @property
    def labels(self) -> list[str]: ...
    @property
    def symbols(self) -> list[str]: ...
    @property
    def columns(self) -> list[str]: ...

@final
class Picture:
    def svg(self) -> str: ...
    def png(self) -> bytes: ...

@final
class Reader:
    def batch(self) -> list[Record]: ...

def set_threads(count: int | None) -> None:
    """Sets the number of threads of later calls. `None` is one for each core."""

def command(arguments: list[str]) -> int: ...
def read(model: Model, paths: Sequence[_File], options: Mapping[str, object]) -> Reader: ...
def from_arrays(
    name: str,
    names: tuple[list[str] | None, list[str] | None],
    chain: tuple[_Floats, _Floats],
    emitted: list[_Floats | None],
) -> Model: ...
def to_arrays(model: Model) -> dict[str, Any]: ...
def score(model: Model, x: _Records, path: str | None) -> list[float]: ...
def log_odds(model: Model, x: _Records, null: Model | None) -> list[float]: ...
def decode(
    model: Model,
    x: _Records,
    options: tuple[object, ...] | None,
    several: tuple[int, int | None] | None,
) -> list[Path]: ...
def posterior(
    model: Model, x: _Records, states: bool, only: str | None
) -> tuple[_Floats, list[int]]: ...
def filter(model: Model, x: object, states: bool, next: bool) -> tuple[_Floats, list[str], int]: ...
def transition_counts(model: Model, x: _Records) -> _Floats: ...
def generate(
    model: Model, length: int | None, seed: int, count: int
) -> list[tuple[NDArray[Any], Path]]: ...
def train(
    model: Model,
    x: _Records,
    labels: tuple[_File | None, list[Any] | None],
    options: Mapping[str, object],
) -> dict[str, Any]: ...
def adapt(model: Model, x: _Records) -> Model: ...
def diagram(model: Model, states: bool | None, min_probability: float | None) -> Picture: ...
def explain(
    model: Model, x: object, method: str | None, path: str | None, scale: str
) -> tuple[Picture, str]: ...
def plot(
    model: Model,
    x: _Records,
    shown: tuple[bool, list[str]],
    labels: tuple[_File | None, list[Any] | None],
    rename: str | None,
) -> Picture: ...
def learning_curves(name: str, curves: list[list[float]], best: int) -> Picture: ...
