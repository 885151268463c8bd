"""NumPy arrays, whose shape says how they hold their grids."""

import math
from dataclasses import replace
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._buffers import SIDES, Column, numbers

#: One-hot rows are decoded so many at a time, which keeps the temporary arrays small.
_BLOCK = 1024


class Layout(Enum):
    CELLS = auto()
    PAIR = auto()
    ONE_HOT = auto()


def layout_of(shape: tuple[int, ...], size: int | None) -> tuple[Layout, int] | None:
    """How one row of this shape holds a grid, and the grid's side."""
    for side in (side for side in SIDES if size in (None, side)):
        for grid in ((side * side,), (side, side)):
            if shape == grid:
                return Layout.CELLS, side
            if shape == (2, *grid):
                return Layout.PAIR, side
            if shape in ((*grid, side), (*grid, side + 1)):
                return Layout.ONE_HOT, side
    return None


def from_rows(array: NDArray[Any], layout: Layout, side: int) -> Column:
    """An array of numbers with one row at each index of its first axis."""
    if array.dtype.kind not in ("biuf" if layout is Layout.ONE_HOT else "iuf"):
        raise TypeError(f"grids must be strings, integers or floats, not a {array.ndim}-D array of {array.dtype}")
    if layout is Layout.ONE_HOT:
        return _from_one_hot(array, side)
    if layout is Layout.PAIR:
        puzzles, solutions = (from_rows(array[:, nth], Layout.CELLS, side) for nth in (0, 1))
        return replace(puzzles, solutions=solutions)
    return Column([numbers(array if array.ndim == 3 else array[:, np.newaxis])], side=side)


def _from_one_hot(array: NDArray[Any], side: int) -> Column:
    cells, classes = side * side, array.shape[-1]
    # With a class to spare, the first is the blank.
    value_of_class = np.arange(side + 1, dtype=np.uint8)[-classes:]
    values, faults = np.empty((len(array), cells), np.uint8), np.empty(len(array), np.uint32)
    for start in range(0, len(array), _BLOCK):
        rows = slice(start, start + _BLOCK)
        block = np.asarray(np.ma.filled(array[rows], 0)).reshape(-1, cells, classes)
        values[rows] = (block == 1) @ value_of_class
        is_bad = np.count_nonzero(block, axis=2) > (block == 1).any(axis=2)
        faults[rows] = np.where(is_bad.any(axis=1), is_bad.argmax(axis=1) + 1, 0)
    places = (f"r{cell // side + 1}c{cell % side + 1}" for cell in range(cells))
    reasons = [f"{place} is not one-hot: a cell must be zeros and at most one 1" for place in places]
    return Column([values[:, np.newaxis]], faults, reasons, side, is_decoded=True)


def is_one_grid(shape: tuple[int, ...], size: int | None) -> bool:
    if shape == (16, 16) and size is None:
        raise ValueError("this could be one 16×16 grid or sixteen 4×4 grids; pass size=16 or size=4")
    return layout_of(shape, size) == (Layout.CELLS, math.isqrt(math.prod(shape)))


def wrong_shape(shape: tuple[int, ...], size: int | None) -> ValueError:
    side = size or 9
    return ValueError(f"expected an array of N×{side * side} or N×{side}×{side}, not of shape {shape}")
