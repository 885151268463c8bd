"""Tells what the caller has passed as grids, and hands it to the module that reads it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ._arrays import from_rows, is_one_grid, layout_of, wrong_shape
from ._arrow import from_arrow
from ._buffers import CELLS, SIDES, Column
from ._objects import from_objects, is_number, plain

#: The longest string that is one cell, as "16" is.
_LONGEST_CELL = 2
_CELL_VALUES = frozenset(range(17))


def to_column(grids: Any, size: int | None) -> Column:
    if isinstance(grids, (str, bytes)):
        return _single(from_objects([grids], size))
    if isinstance(grids, (list, tuple)):
        return _from_list(grids, size)
    if isinstance(grids, np.ndarray):
        return _from_array(grids, size)
    if hasattr(grids, "columns"):
        return _from_frame(grids, size)
    if hasattr(grids, "iloc"):
        return _from_pandas(grids, size)
    if isinstance(grids, (pa.Array, pa.ChunkedArray)):
        return from_arrow(grids, size)
    if str(getattr(grids, "dtype", None)) == "Object":
        # Polars would give Arrow the objects' addresses.
        return from_objects(grids.to_list(), size)
    if hasattr(grids, "__arrow_c_stream__"):
        return from_arrow(pa.chunked_array(grids), size)
    if hasattr(grids, "__arrow_c_array__"):
        return from_arrow(pa.array(grids), size)
    if hasattr(grids, "__arrow_array__"):
        return _from_pandas(grids, size)
    if hasattr(grids, "__array__"):
        return _from_array(np.asanyarray(grids), size)
    raise TypeError(f"expected strings, an array or a data-frame column, not {type(grids).__name__}")


def _single(column: Column) -> Column:
    column.is_single = True
    return column


def _from_pandas(column: Any, size: int | None) -> Column:
    # Arrow would give objects one type, and refuse or convert those of another.
    has_objects = str(column.dtype) == "object" or (
        str(column.dtype) == "category" and str(column.dtype.categories.dtype) == "object"
    )
    if has_objects:
        return from_objects(column.tolist(), size)
    return from_arrow(pa.array(column, from_pandas=True), size)


def _from_frame(frame: Any, size: int | None) -> Column:
    if len(frame.columns) not in CELLS:
        raise TypeError("pass one column of the table, or a table with one column for each cell")
    kinds = list(frame.dtypes) if hasattr(frame, "iloc") else []
    is_nullable = any(not isinstance(kind, np.dtype) for kind in kinds)
    if is_nullable and all(kind.kind in "iuf" for kind in kinds):
        # By itself pandas would make an object of each cell.
        return _from_array(frame.to_numpy(np.float64, na_value=np.nan), size)
    return _from_array(np.asarray(frame), size)


def _from_list(items: Sequence[Any], size: int | None) -> Column:
    kinds = set(map(type, items))
    if kinds == {str}:
        return from_objects(items, size)
    if kinds == {list} and _is_square_of_cells(items) and is_one_grid((len(items), len(items)), size):
        return _from_array(np.frombuffer(bytes(chain.from_iterable(items)), np.uint8).reshape(len(items), -1), size)
    if _are_cells(items):
        if not is_one_grid((len(items),), size):
            raise wrong_shape((len(items),), size)
    elif not (_are_lines(items) and is_one_grid((len(items), len(items)), size)):
        return from_objects(items, size)
    return _single(from_objects([items], size))


def _is_square_of_cells(rows: Sequence[list[Any]]) -> bool:
    """Whether they are the usual way to write one grid, which is worth a quicker reading."""
    if len(rows) not in SIDES or set(map(len, rows)) != {len(rows)}:
        return False
    cells = list(chain.from_iterable(rows))
    return set(map(type, cells)) == {int} and _CELL_VALUES.issuperset(cells)


def _are_cells(items: Sequence[Any]) -> bool:
    """Whether they are numbers and nulls. Nulls alone are lost rows, not an empty grid."""
    is_cell = (item is None or is_number(item) for item in map(plain, items))
    return all(is_cell) and any(plain(item) is not None for item in items)


def _are_lines(items: Sequence[Any]) -> bool:
    """Whether most have as many cells as there are items, as the rows of one grid do."""

    def is_cell(cell: object) -> bool:
        return len(cell) <= _LONGEST_CELL if isinstance(cell, bytes) else not isinstance(cell, (list, tuple))

    def is_line(line: object) -> bool:
        # Sixteen tuples of sixteen cells are 4×4 grids.
        return (
            isinstance(line, list if len(items) == 16 else (list, tuple))
            and len(line) == len(items)
            and all(map(is_cell, map(plain, line)))
        )

    return len(items) in SIDES and 2 * sum(map(is_line, map(plain, items))) > len(items)


def _from_array(array: NDArray[Any], size: int | None) -> Column:
    has_objects = array.dtype.kind in "OSUT"
    if has_objects and array.ndim == 1:
        return _from_list(array.tolist(), size)
    is_single = is_one_grid(array.shape, size)
    # An axis of one, such as a model's channel, says nothing.
    lone_axes = tuple(axis for axis in range(1, array.ndim) if array.shape[axis] == 1)
    rows = array[np.newaxis] if is_single else array.squeeze(lone_axes)
    layout = layout_of(rows.shape[1:], size)
    if layout is None:
        raise wrong_shape(array.shape, size)
    if not has_objects or layout.class_axis is not None:
        return _single(from_rows(rows, layout)) if is_single else from_rows(rows, layout)
    if layout.is_pair:
        puzzles, solutions = (from_objects(rows[:, nth].tolist(), size) for nth in (0, 1))
        return replace(puzzles, side=layout.side, solutions=solutions)
    return replace(from_objects(rows.tolist(), size), side=layout.side, is_single=is_single)
