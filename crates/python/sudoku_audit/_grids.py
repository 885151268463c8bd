"""Checks, solutions and canonical forms of grids in memory."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, overload

from . import _labels, _native
from ._mistakes import ensure_grids
from ._settings import Match, Scale, Settings, Symbols, Symmetry

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ._buffers import Column


@cache
def _column_reader() -> Callable[[object, int | None], Column]:
    # NumPy and Arrow take a while to import, and the command needs neither.
    from ._columns import to_column

    return to_column


def read_column(grids: object, size: int | None) -> Column:
    return _column_reader()(grids, size)


def or_blanks(grids: object, cages: Any) -> object:
    """Killers need no grids, since most have no givens."""
    return [None] * len(cages) if grids is None and cages is not None else grids


def _codes(bits: int) -> tuple[str, ...]:
    return tuple(code for nth, code in enumerate(_native.CODES) if bits >> nth & 1)


class Verdicts:
    """One verdict a row. `verdicts[row]` is that row's finding codes, and is empty if it passes.

    The whole is true if every row passes.
    """

    def __init__(self, bits: NDArray[np.uint32], explain: Callable[[int], list[tuple[str, str]]]) -> None:
        self._bits = bits
        self._explain = explain

    @property
    def ok(self) -> NDArray[np.bool_]:
        """Whether each row is without a finding."""
        is_clean: NDArray[np.bool_] = self._bits == 0
        return is_clean

    def has(self, code: str) -> NDArray[np.bool_]:
        """Whether each row has this code, such as "conflict"."""
        if code not in _native.CODES:
            raise ValueError(f"no code is called {code!r}; the codes are {', '.join(_native.CODES)}")
        return (self._bits & (1 << _native.CODES.index(code))).astype(bool)

    def counts(self) -> dict[str, int]:
        """The number of rows with each code that occurs."""
        counts = {code: int(self.has(code).sum()) for code in _native.CODES}
        return {code: count for code, count in counts.items() if count}

    def explain(self, row: int) -> dict[str, str]:
        """The message for each code of one row. It reads that row again, so do not change it before."""
        return dict(self._explain(range(len(self))[row]))

    def __getitem__(self, row: int) -> tuple[str, ...]:
        return _codes(int(self._bits[row]))

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return map(_codes, self._bits.tolist())

    def __len__(self) -> int:
        return len(self._bits)

    def __bool__(self) -> bool:
        return not self._bits.any()

    def __repr__(self) -> str:
        return f"Verdicts(rows={len(self)}, findings={self.counts()})"


def check(
    grids: object,
    solutions: object = None,
    *,
    complete: bool = False,
    solvable: bool = False,
    unique: bool = False,
    minimal: bool = False,
    duplicates: bool = False,
    against: object = None,
    match: Match | None = None,
    allow_partial_reference: bool = False,
    symmetric: bool | Symmetry = False,
    min_rating: float | None = None,
    max_rating: float | None = None,
    stored_ratings: object = None,
    rating_tolerance: float | None = None,
    stored_grades: object = None,
    grade: _labels.Grades | None = None,
    scale: Scale | None = None,
    variant: object = None,
    regions: object = None,
    cages: object = None,
    cage_base: int | None = None,
    box: _labels.Box = None,
    size: int | None = None,
    symbols: Symbols | None = None,
    max_steps: int | None = None,
    threads: int | None = None,
) -> Verdicts:
    """Check each grid by the rules, and each of `solutions` (or predictions) against its grid.

    The keywords are those of `sudoku-audit check`, except that `against` is grids and not a file, and that
    `stored_ratings` and `stored_grades` are the columns themselves. `grade` gives the ratings of each grade, as in
    `{"easy": (None, 2.3), "hard": "2.5.."}`. `variant` and `regions` are a string for all rows, or a column.
    `cages` is a column with a list of cages for each row. `grids` may then be None, if no puzzle has givens.

    A bad row gets a verdict. A column of a wrong type raises `TypeError`. A wrong shape, unequal lengths or a
    reference set that cannot be compared raise `ValueError`.
    """
    if match is not None and not duplicates and against is None:
        raise ValueError("match has nothing to match; add duplicates=True or against=")
    if allow_partial_reference and against is None:
        raise ValueError("allow_partial_reference needs against=")
    if bool(grade) != (stored_grades is not None):
        raise ValueError("stored_grades= and grade= need each other")
    if rating_tolerance is not None and stored_ratings is None:
        raise ValueError("rating_tolerance needs stored_ratings=")
    if against is not None:
        ensure_grids(against)
    puzzles = read_column(or_blanks(grids, cages), size)
    settings = Settings(
        size=size,
        symbols=symbols,
        threads=threads,
        max_steps=max_steps,
        complete=complete,
        solvable=solvable,
        unique=unique,
        minimal=minimal,
        duplicates=duplicates,
        match=match,
        allow_partial_reference=allow_partial_reference,
        symmetric="any" if symmetric is True else symmetric or None,
        scale=scale,
        min_rating=_labels.bound(min_rating),
        max_rating=_labels.bound(max_rating),
        grade=tuple(_labels.ranges(grade)) if grade else (),
        stored_ratings=_labels.column(stored_ratings),
        rating_tolerance=rating_tolerance,
        stored_grades=_labels.column(stored_grades),
        **_labels.rules(variant, regions, box, is_single=puzzles.is_single),
        **_labels.cages(cages, cage_base, is_single=puzzles.is_single),
    )
    answers = puzzles.solutions
    if solutions is not None:
        given = read_column(solutions, size)
        answers = given.solutions or given
    reference = None if against is None else read_column(against, size)
    bits, explainer = _native.check(puzzles, answers, reference, settings)
    for warning in explainer.warnings():
        warnings.warn(warning, stacklevel=2)
    return Verdicts(bits, lambda row: explainer.explain(puzzles, answers, row))


@overload
def solve(
    grids: str,
    *,
    variant: object = ...,
    regions: object = ...,
    cages: object = ...,
    cage_base: int | None = ...,
    box: _labels.Box = ...,
    size: int | None = ...,
    symbols: Symbols | None = ...,
    max_steps: int | None = ...,
    threads: int | None = ...,
) -> str | None: ...
@overload
def solve(
    grids: object,
    *,
    variant: object = ...,
    regions: object = ...,
    cages: object = ...,
    cage_base: int | None = ...,
    box: _labels.Box = ...,
    size: int | None = ...,
    symbols: Symbols | None = ...,
    max_steps: int | None = ...,
    threads: int | None = ...,
) -> Any: ...
def solve(
    grids: object,
    *,
    variant: object = None,
    regions: object = None,
    cages: object = None,
    cage_base: int | None = None,
    box: _labels.Box = None,
    size: int | None = None,
    symbols: Symbols | None = None,
    max_steps: int | None = None,
    threads: int | None = None,
) -> Any:
    """The solution of a grid as a string, or None unless there is exactly one. A column gives a list."""
    column = read_column(or_blanks(grids, cages), size)
    rules = _labels.rules(variant, regions, box, is_single=column.is_single)
    rules |= _labels.cages(cages, cage_base, is_single=column.is_single)
    solutions = _native.solve(column, Settings(size, symbols, threads, max_steps, **rules))
    return solutions[0] if column.is_single else solutions


def count_solutions(
    grids: object,
    limit: int = 2,
    *,
    variant: object = None,
    regions: object = None,
    cages: object = None,
    cage_base: int | None = None,
    box: _labels.Box = None,
    size: int | None = None,
    symbols: Symbols | None = None,
    max_steps: int | None = None,
    threads: int | None = None,
) -> Any:
    """The number of solutions of a grid, up to `limit`. A column gives a NumPy array.

    The count is -1 for a row that is malformed, or whose search used up `max_steps`.
    """
    if limit < 1:
        raise ValueError("limit must be at least 1")
    column = read_column(or_blanks(grids, cages), size)
    rules = _labels.rules(variant, regions, box, is_single=column.is_single)
    rules |= _labels.cages(cages, cage_base, is_single=column.is_single)
    counts = _native.count_solutions(column, Settings(size, symbols, threads, max_steps, **rules), limit)
    return int(counts[0]) if column.is_single else counts


@overload
def minlex(
    grids: str, *, size: int | None = ..., symbols: Symbols | None = ..., threads: int | None = ...
) -> str | None: ...
@overload
def minlex(
    grids: object, *, size: int | None = ..., symbols: Symbols | None = ..., threads: int | None = ...
) -> Any: ...
def minlex(
    grids: object, *, size: int | None = None, symbols: Symbols | None = None, threads: int | None = None
) -> Any:
    """The least string that the symmetries make of a grid, or None if it is malformed. A column gives a list.

    Two grids are the same puzzle in disguise exactly when these are equal. Other sizes than 4, 6 and 9 raise
    `ValueError`.
    """
    column = read_column(grids, size)
    forms = _native.minlex(column, Settings(size, symbols, threads))
    return forms[0] if column.is_single else forms


def keys(grids: object, settings: Settings) -> list[str | None]:
    """What each row is matched by, unless it cannot be compared."""
    return _native.keys(read_column(grids, settings.size), settings)
