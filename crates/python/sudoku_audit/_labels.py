"""Stored ratings and grades, and the bounds on them, as the text that a file or an option would have."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

Grades = Mapping[Any, str | tuple[float | None, float | None]]


def text(value: object) -> str:
    """`rate` gives infinity above the ladder, and NaN where there is no rating."""
    if isinstance(value, float) and not math.isfinite(value):
        return ">7.5" if value > 0 else ""
    return "" if value is None else str(value)


def bound(rating: float | None) -> str | None:
    return None if rating is None else text(rating)


def column(labels: Any) -> list[str] | None:
    if labels is None:
        return None
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        return [text(labels)]
    # Arrow's scalars are no Python values.
    return [text(label.as_py() if hasattr(label, "as_py") else label) for label in labels]


def ranges(grades: Grades) -> list[str]:
    """Each grade as `NAME=LOW..HIGH`."""
    return [f"{name}={ends if isinstance(ends, str) else '..'.join(map(text, ends))}" for name, ends in grades.items()]
