"""The difficulty of classic 9×9 puzzles in memory."""

from typing import Any

from . import _native
from ._grids import read_column
from ._settings import Scale, Settings, Symbols


def rate(
    grids: object,
    *,
    scale: Scale = "se",
    rate_up_to: float = 9.4,
    symbols: Symbols | None = None,
    max_steps: int | None = None,
    threads: int | None = None,
) -> Any:
    """The Sudoku Explainer rating of a puzzle, such as 4.2. A column gives a NumPy array.

    It is infinity above `rate_up_to`, which may be 12 at most, and NaN unless the puzzle has exactly one solution.
    Other sizes than 9×9 raise `ValueError`.
    """
    column = read_column(grids, None)
    settings = Settings(symbols=symbols, threads=threads, max_steps=max_steps, scale=scale, rate_up_to=str(rate_up_to))
    ratings = _native.rate(column, settings)
    return float(ratings[0]) if column.is_single else ratings


def technique(
    grids: object,
    *,
    scale: Scale = "se",
    rate_up_to: float = 9.4,
    symbols: Symbols | None = None,
    max_steps: int | None = None,
    threads: int | None = None,
) -> Any:
    """The hardest technique that a puzzle needs, such as "xy-wing". A column gives a list.

    It is None for a solved grid, and where `rate` gives infinity or NaN.
    """
    column = read_column(grids, None)
    settings = Settings(symbols=symbols, threads=threads, max_steps=max_steps, scale=scale, rate_up_to=str(rate_up_to))
    names = _native.technique(column, settings)
    return names[0] if column.is_single else names


def depth(
    grids: object, *, symbols: Symbols | None = None, max_steps: int | None = None, threads: int | None = None
) -> Any:
    """The trial-and-error depth of a puzzle, from 0 to 3. A column gives a NumPy array.

    It is -1 unless the puzzle has exactly one solution.
    """
    column = read_column(grids, None)
    depths = _native.depth(column, Settings(symbols=symbols, threads=threads, max_steps=max_steps))
    return int(depths[0]) if column.is_single else depths
