"""The keywords of the functions on columns, as the native module takes them."""

from typing import Literal, NamedTuple

Symbols = Literal["digits", "hex", "plus-one", "letters", "zero-based", "minus-one"]
Match = Literal["exact", "equivalent", "solution"]
Scale = Literal["se", "exchange"]
Symmetry = Literal["any", "half-turn", "quarter-turn", "mirror", "diagonal"]


class Settings(NamedTuple):
    size: int | None = None
    symbols: Symbols | None = None
    threads: int | None = None
    max_steps: int | None = None
    complete: bool = False
    solvable: bool = False
    unique: bool = False
    minimal: bool = False
    duplicates: bool = False
    match: Match | None = None
    allow_partial_reference: bool = False
    symmetric: Symmetry | None = None
    scale: Scale | None = None
    rate_up_to: str | None = None
    min_rating: str | None = None
    max_rating: str | None = None
    grade: tuple[str, ...] = ()
    rating_tolerance: float | None = None
    stored_ratings: list[str] | None = None
    stored_grades: list[str] | None = None
    variant: str | list[str] | None = None
    regions: str | list[str] | None = None
    box: str | None = None
    cages: list[str] | None = None
    cage_base: int | None = None
