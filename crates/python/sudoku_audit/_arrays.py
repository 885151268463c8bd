"""NumPy arrays, whose shape says how they hold their grids."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._buffers import SIDES, Column, numbers


class Layout(NamedTuple):
    """How one row holds a grid, or a puzzle and its solution."""

    side: int
    is_pair: bool = False
    #: The axis of a column that has a one-hot cell's classes.
    class_axis: int | None = None

    def takes(self, dtype: np.dtype[Any]) -> bool:
        return dtype.kind in ("iuf" if self.class_axis is None else "biuf")


@lru_cache
def layout_of(shape: tuple[int, ...], size: int | None) -> Layout | None:
    """`shape` is that of one row."""
    is_pair = shape[:1] == (2,)
    shape = shape[1:] if is_pair else shape
    for side in (side for side in SIDES if size in (None, side)):
        for grid in ((side * side,), (side, side)):
            if shape == grid:
                return Layout(side, is_pair)
            if shape in ((*grid, side), (*grid, side + 1)):
                return Layout(side, is_pair, class_axis=-1)
            if shape == (side + 1, *grid):
                return Layout(side, is_pair, class_axis=1)
    return None


def from_rows(array: NDArray[Any], layout: Layout) -> Column:
    """An array of numbers with one row at each index of its first axis."""
    if not layout.takes(array.dtype):
        raise TypeError(f"grids must be strings, integers or floats, not a {array.ndim}-D array of {array.dtype}")
    if layout.is_pair:
        puzzles, solutions = (from_rows(array[:, nth], layout._replace(is_pair=False)) for nth in (0, 1))
        return replace(puzzles, solutions=solutions)
    if layout.class_axis is None:
        return Column([numbers(array if array.ndim == 3 else array[:, np.newaxis])], side=layout.side)
    flags = np.moveaxis(np.ma.filled(array, 0), layout.class_axis, -1)
    flags = flags.reshape(len(flags), layout.side**2, flags.shape[-1])
    return Column([numbers(flags.view(np.uint8) if flags.dtype == bool else flags)], side=layout.side, is_one_hot=True)


def is_one_grid(shape: tuple[int, ...], size: int | None) -> bool:
    if shape == (16, 16) and size is None:
        raise ValueError("this could be one 16×16 grid or sixteen 4×4 grids; pass size=16 or size=4")
    layout = layout_of(shape, size)
    return layout is not None and layout == Layout(layout.side)


def wrong_shape(shape: tuple[int, ...], size: int | None) -> ValueError:
    side = size or 9
    return ValueError(f"expected an array of N×{side * side} or N×{side}×{side}, not of shape {shape}")
