"""Rows that are Python objects of any type. One that can hold no grid gets a reason, never an exception."""

import contextlib
import math
import re
from array import array
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain
from numbers import Real
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa

from ._arrays import from_rows, layout_of
from ._buffers import RAGGED, Column, lists, strings

#: What would make several cells of one, once cells are joined to a list.
_SEPARATOR = re.compile(rb"[,;\[\]]")
#: Arrow converts more strings than this more quickly than we do.
_FEW_STRINGS = 256


class _Unusable(Exception):
    """Why a row can hold no grid."""


def from_objects(rows: Sequence[Any], size: int | None) -> Column:
    kinds = set(map(type, rows))
    if kinds <= {str, bytes, NoneType}:
        if len(rows) <= _FEW_STRINGS:
            return Column([[row.encode("utf-8", "surrogatepass") if type(row) is str else row for row in rows]])
        with contextlib.suppress(UnicodeError):
            return Column([strings(pa.array(rows, pa.large_binary()))])
    if kinds == {np.ndarray} and len({(row.shape, row.dtype) for row in rows}) == 1:
        layout = layout_of(rows[0].shape, size)
        if layout and layout.takes(rows[0].dtype):
            return from_rows(np.array(rows), layout)
    return _row_by_row(rows)


def _row_by_row(rows: Sequence[Any]) -> Column:
    texts: list[bytes | None] = [None] * len(rows)
    values, lengths, is_list = array("d"), np.zeros(len(rows), np.int64), np.zeros(len(rows), bool)
    faults = np.zeros(len(rows), np.uint32)
    reasons: dict[str, int] = {}
    for nth, row in enumerate(rows):
        try:
            read = _read(row)
        except _Unusable as why:
            faults[nth] = reasons.setdefault(str(why), len(reasons) + 1)
            continue
        if isinstance(read, array):
            values.extend(read)
            lengths[nth], is_list[nth] = len(read), True
        else:
            texts[nth] = read
    chunk = lists(lengths, np.asarray(values), ~is_list)
    if any(text is not None for text in texts):
        chunk = strings(pa.array(texts, pa.large_binary())), chunk
    return Column([chunk], faults, list(reasons))


def _read(row: object) -> "bytes | array[float] | None":
    row = plain(row)
    if row is None or isinstance(row, bytes):
        return row
    if not isinstance(row, (list, tuple)):
        raise _Unusable(f"expected a string or a list of cells, found {type(row).__name__}")
    cells = _plain_cells(row)
    if any(issubclass(kind, (list, tuple)) for kind in set(map(type, cells))):
        if not all(isinstance(line, (list, tuple)) and len(line) == len(cells) for line in cells):
            raise _Unusable(RAGGED)
        cells = _plain_cells(list(chain.from_iterable(cells)))
    kinds = set(map(type, cells))
    if kinds <= {int, float}:
        with contextlib.suppress(OverflowError):
            return array("d", cells)
    if bytes in kinds:
        return b"[%b]" % b",".join(map(_token, cells))
    return array("d", map(_number, cells))


def _plain_cells(cells: Sequence[Any]) -> Sequence[Any]:
    return cells if set(map(type, cells)) <= {int, float, list, NoneType} else list(map(plain, cells))


def plain(item: Any) -> Any:
    """Text as bytes, any library's null as None, and its arrays and scalars as Python's own."""
    if isinstance(item, str):
        return item.encode(errors="surrogatepass")
    if isinstance(item, bytearray):
        return bytes(item)
    # pandas is no dependency, so its nulls are known by name.
    if type(item).__name__ in ("NAType", "NaTType") or (isinstance(item, float) and math.isnan(item)):
        return None
    for method in ("tolist", "to_list", "as_py"):
        # A long double converts to itself.
        if hasattr(item, method) and type(converted := getattr(item, method)()) is not type(item):
            return plain(converted)
    return item


def is_number(cell: object) -> bool:
    return isinstance(cell, (Real, Decimal)) and not isinstance(cell, bool)


def _number(cell: Any) -> float:
    if cell is None:
        return math.nan
    if not is_number(cell):
        raise _Unusable(f"expected a number, a string or a null in each cell, found {type(cell).__name__}")
    try:
        return float(cell)
    except (OverflowError, ValueError):
        raise _Unusable("a cell holds a number that is out of range") from None


def _token(cell: object) -> bytes:
    if cell is None:
        return b""
    if not isinstance(cell, bytes):
        return repr(_number(cell)).removesuffix(".0").encode()
    if _SEPARATOR.search(cell):
        raise _Unusable("a cell holds a comma, a semicolon or a bracket")
    return cell
