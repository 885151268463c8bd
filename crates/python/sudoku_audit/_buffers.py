"""A column of grids, in the plain buffers that the native module takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

SIDES = range(4, 17)
CELLS = tuple(side * side for side in SIDES)
RAGGED = "the grid's rows do not make a square"
_VIEW_BYTES = 16

Mask = NDArray[np.bool_]


@dataclass
class Column:
    #: Each is what `numbers`, `lists` or `strings` gives, a pair of the last two, or a short list of bytes and nulls.
    chunks: list[Any]
    #: For each row 0, or the number from 1 of the reason why it can hold no grid.
    faults: NDArray[np.uint32] | None = None
    reasons: Sequence[str] = ()
    #: The size, where the shape of an array gives it.
    side: int | None = None
    #: Whether the last axis of the numbers has a flag for each class of a cell.
    is_one_hot: bool = False
    #: Whether the caller gave one grid, and so wants one answer.
    is_single: bool = False
    #: The solutions that an array of pairs holds beside these puzzles.
    solutions: "Column | None" = None


def numbers(array: NDArray[Any]) -> NDArray[Any]:
    """The same numbers in a type that the native module reads, with NaN for a masked one."""
    if (
        type(array) is np.ndarray
        and array.dtype.kind in "iu"
        and array.dtype.isnative
        and array.flags.aligned
        and array.size
    ):
        return array
    if np.ma.is_masked(array):
        # Not 0, which is a value in some alphabets and no cell in others.
        array = np.ma.filled(array.astype(np.result_type(array.dtype, np.float32)), np.nan)
    is_odd_float = array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8)
    native = np.dtype(np.float64) if is_odd_float else array.dtype.newbyteorder("=")
    # NumPy calls an empty array aligned wherever it points, and Rust does not.
    return np.require(np.asarray(array), native, ["ALIGNED"]) if array.size else np.empty(array.shape, native)


def lists(lengths: NDArray[Any], values: NDArray[Any], nulls: Mask | None) -> tuple[Any, ...]:
    """Lists of numbers, which lie one after another in `values`."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets, numbers(values).reshape(-1, 1, 1), nulls


def nulls_of(chunk: Any) -> Mask | None:
    return chunk.is_null().to_numpy(zero_copy_only=False) if chunk.null_count else None


def strings(chunk: Any) -> tuple[Any, ...]:
    """An Arrow array of strings, where it lies."""
    _, index, *data = (np.frombuffer(buffer or b"", np.uint8) for buffer in chunk.buffers())
    start, end = chunk.offset, chunk.offset + len(chunk)
    if str(chunk.type).endswith("_view"):
        return index[_VIEW_BYTES * start : _VIEW_BYTES * end], data, nulls_of(chunk)
    width = 8 if str(chunk.type).startswith("large_") else 4
    return index[width * start : width * (end + 1)].view(f"i{width}"), data[0], nulls_of(chunk)
