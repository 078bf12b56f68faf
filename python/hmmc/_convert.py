"""Turns what users hold into the few kinds of objects that the native part reads.

Nothing here judges a value. The library does that, by the rules that it has for files.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized, ValuesView
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _hmmc
from ._types import Lengths, Likelihoods

Part: TypeAlias = tuple[str, object]
"""A record ("whole", "likelihoods") or one of its columns ("array", "series", "tokens")."""
Records: TypeAlias = tuple[list[Any], list[int] | None]

PLAIN_TYPES = frozenset(map(np.dtype, ["?", "u1", "u2", "u4", "i4", "i8", "f4", "f8"]))
TOKEN_TYPES = frozenset([str, int, float, bool, type(None)])
TELLING_ROWS = 1000
"""The rows that show which column of a table holds the symbols."""
USE_ALL = "for several records, use a method whose name ends in `_all`"


def convert(x: Any, model: _hmmc.Model | None) -> list[Part]:
    """The parts of one record. Without a model, they are those of its labels."""
    if isinstance(x, Likelihoods):
        return [("likelihoods", x.ln_p)]
    if (header := _header(x)) is not None:
        chosen = range(len(header))
        if model is not None and (not header or header != list(chosen)):
            header = _wanted_columns(x, header, model)
        return [_column(x[name]) for name in header]
    if isinstance(x, bytearray):
        return [("whole", bytes(x))]
    if _is_list(x):
        return _rows(x, model) if len(x) and _is_sized(x[0]) else [_column(x)]
    array = _array(x)
    if array.ndim == 1 and not isinstance(x, np.ndarray):
        return [_column(x)]
    if array.ndim not in (1, 2):
        raise ValueError(
            f"the array has the shape {array.shape}, but a record has a row for each position, "
            "and a column for each track"
        )
    if array.dtype.kind in "biuf":
        return [("whole", _plain(array))]
    return [_column(column) for column in (array.T if array.ndim == 2 else [array])]


def many(x: Any, lengths: Lengths, model: _hmmc.Model) -> Records:
    """Several records, or one with the lengths that cut it."""
    if lengths is not None:
        return [x], _lengths(lengths)
    is_rows = isinstance(x, np.ndarray) and x.shape[1:] == (len(model.columns),)
    if not is_rows and _header(x) is None and isinstance(x, Iterable) and _is_container(x):
        records = list(x)
        if not records or _is_sized(records[0]) or isinstance(records[0], str | bytes):
            return records, None
    raise TypeError("this takes a list of records, or one record and the lengths that cut it")


def one_or_many(x: Any, lengths: Lengths, model: _hmmc.Model) -> Records:
    """As `many`, but `x` may also be one record."""
    if lengths is not None:
        return [x], _lengths(lengths)
    if isinstance(x, Iterator | ValuesView):
        x = list(x)
    if _header(x) is not None or not _is_container(x):
        return [x], None
    # A column of a frame may hold a whole sequence in each cell.
    items = x if _is_list(x) else _array(x)
    return (list(items) if len(items) and _are_records(items, model) else [x]), None


def _are_records(items: Any, model: _hmmc.Model) -> bool:
    """Whether the items are whole records, and not the values or the rows of one."""
    first, width = items[0], len(model.columns)
    if _is_array(items) and items.ndim > 1:
        return bool(items.ndim > 2)
    if isinstance(first, str | bytes):
        texts = (_token(it) for it in items[:1000])
        return model.are_records([it for it in texts if isinstance(it, str)])
    if not (_is_list(first) or _is_array(first)) or len(first) and _is_sized(first[0]):
        return _is_sized(first)
    return width == 1 and any(_is_sized(it) and len(it) != 1 for it in items)


def labels_of(labels: Any, records: Records, *options: object) -> tuple[Any, list[Any] | None]:
    """The file that has the labels, or else their columns."""
    if labels is None and any(options):
        raise ValueError(
            "rename, only, incomplete and unnamed are about labels, and there are none"
        )
    if labels is None or isinstance(labels, os.PathLike):
        return labels, None
    if isinstance(labels, str):
        is_file = os.path.isfile(labels) or labels.endswith(
            (".bed", ".gff", ".gff3", ".gtf", ".gz")
        )
        return (labels, None) if is_file else (None, [labels])
    if isinstance(labels, Iterator):
        labels = list(labels)
    is_one_each = _is_list(labels) and len(labels) == len(records[1] or records[0])
    if is_one_each and all(isinstance(it, str) or _is_sized(it) for it in labels):
        return None, list(labels)
    return None, [labels]


def _header(x: Any) -> list[Any] | None:
    """The names of the columns, if this is a table."""
    if isinstance(x, np.ndarray):
        return None if x.dtype.names is None else list(x.dtype.names)
    if isinstance(x, Mapping):
        return list(x)
    names = getattr(x, "column_names", None) or getattr(x, "columns", None)
    return None if names is None else list(names)


def _wanted_columns(table: Any, header: list[Any], model: _hmmc.Model) -> list[Any]:
    def first_cells(index: int) -> list[str]:
        return [str(cell) for cell in islice(table[header[index]], TELLING_ROWS)]

    return [header[index] for index in model.find_columns(list(map(str, header)), first_cells)]


def _is_list(x: object) -> bool:
    return isinstance(x, Sequence) and not isinstance(x, str | bytes | bytearray | memoryview)


def _is_array(x: object) -> bool:
    return isinstance(x, np.ndarray)


def _is_polars(x: object) -> bool:
    return type(x).__module__.startswith("polars")


def _is_sized(x: object) -> bool:
    """Whether this is a row or a record, and not one value."""
    return isinstance(x, Sized) and not isinstance(x, str | bytes) and getattr(x, "ndim", 1) > 0


def _is_container(x: object) -> bool:
    return not isinstance(x, str | bytes | bytearray | _hmmc.Record | Likelihoods)


def _rows(rows: Sequence[Any], model: _hmmc.Model | None) -> list[Part]:
    width = 1 if model is None else len(model.columns)
    for number, row in enumerate(rows, 1):
        if not (_is_list(row) or _is_array(row)) or len(row) != width:
            raise ValueError(f"row {number} is not a list of length {width}; {USE_ALL}")
    return [_column(column) for column in zip(*rows, strict=True)]


def _array(x: Any) -> NDArray[Any]:
    try:
        array: NDArray[Any] = np.asanyarray(x.to_numpy() if _is_polars(x) else x)
    except ValueError as cause:
        raise TypeError(f"a {type(x).__name__} is no record, and no list of records") from cause
    if array.ndim == 0:
        advice = "; `hmmc.read` reads a file" if isinstance(x, os.PathLike) else ""
        advice += f"; {USE_ALL}" if isinstance(x, Iterator) else ""
        raise TypeError(
            "a record is text, a list, an array, a dict of arrays or a frame, "
            f"and not {type(x).__name__}{advice}"
        )
    if array.dtype.kind not in "biufOSUT":
        raise TypeError(f"an array must hold real numbers or text, and not {array.dtype}")
    return array


def _column(values: Any) -> Part:
    if not _is_list(values):
        array = np.array(list(values)) if isinstance(values, str) else _array(values)
        if array.shape[1:] not in ((), (1,)):
            raise ValueError(
                f"a column must have one dimension, and this has the shape {array.shape}"
            )
        if array.dtype.kind in "biuf":
            is_series = hasattr(values, "to_numpy")
            return ("series" if is_series else "array"), _plain(array)
        values = array.ravel().tolist()
    return "tokens", tuple(it if type(it) in TOKEN_TYPES else _token(it) for it in values)


def _token(value: Any) -> object:
    if value is np.ma.masked or type(value).__name__ == "NAType":
        return None
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        return value.item()
    return value.decode() if isinstance(value, bytes) else value


def _plain(array: NDArray[Any]) -> NDArray[Any]:
    """Aligned rows of a type that the library reads. What is masked becomes NaN."""
    if isinstance(array, np.ma.MaskedArray):
        array = np.ma.filled(array.astype(np.float64), np.nan) if array.mask.any() else array.data
    dtype = array.dtype.newbyteorder("=")
    if dtype not in PLAIN_TYPES:
        dtype = np.dtype(np.int32 if dtype.kind == "i" else np.float64)
    return np.require(array, dtype, ["C", "A", "E"])


def _lengths(lengths: Iterable[int]) -> list[int]:
    array = np.asarray(lengths if isinstance(lengths, np.ndarray) else list(lengths))
    if array.ndim != 1 or array.size and (array.dtype.kind not in "iu" or array.min() < 0):
        raise ValueError("lengths must be a list of whole numbers, none of them below 0")
    return list(array.tolist())
