"""What is stored beside the grids, and the keywords about it, as the text that a file or an option would have."""

import json
import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

Grades = Mapping[Any, str | tuple[float | None, float | None]]
Box = str | tuple[int, int] | None


def text(value: Any) -> str:
    """A value as a file would hold it. NaN and a masked value are no rating, and infinity is any rating above 7.5."""
    if hasattr(value, "as_py"):
        value = value.as_py()
    # pandas is no dependency and NumPy is imported late, so their nulls are known by name.
    if type(value).__name__ in ("NAType", "MaskedConstant"):
        return ""
    if isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
        return ",".join(map(text, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Real) and not isinstance(value, Integral) and not math.isfinite(value):
        return ">7.5" if float(value) > 0 else ""
    return "" if value is None else str(value)


def bound(rating: float | None) -> str | None:
    return None if rating is None else text(rating)


def column(labels: Any) -> list[str] | None:
    """One text for each row. A lone value is one row."""
    if labels is None:
        return None
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        return [text(labels)]
    return list(map(text, labels))


def box(shape: Box) -> str | None:
    return shape if shape is None or isinstance(shape, str) else "x".join(map(str, shape))


def rules(variant: object, regions: object, shape: Box, *, is_single: bool) -> dict[str, Any]:
    """The settings for those keywords. A string is for all rows, and so is anything beside a single grid."""
    if variant is None and regions is None and shape is None:
        return {}

    def stored(value: object) -> str | list[str] | None:
        return text(value) if isinstance(value, str) or (is_single and value is not None) else column(value)

    return {"variant": stored(variant), "regions": stored(regions), "box": box(shape)}


def cages(lists: Any, base: int | None, *, is_single: bool) -> dict[str, Any]:
    """The settings for a list of cages in each row. Beside a single grid they are just that grid's list."""
    if base not in (None, 0, 1):
        raise ValueError("cage_base must be 0 or 1")
    if lists is None:
        return {}
    rows = [lists] if is_single or isinstance(lists, str) else lists
    return {"cages": list(map(_cages_text, rows)), "cage_base": base}


def _cages_text(cages: Any) -> str:
    cages = _plain(cages)
    return json.dumps(cages, default=_plain) if isinstance(cages, (list, tuple, dict)) else text(cages)


def _plain(value: Any) -> Any:
    """The lists and numbers of a value from Arrow, NumPy or Polars."""
    method = next((name for name in ("as_py", "tolist", "to_list") if hasattr(value, name)), None)
    if method:
        return getattr(value, method)()
    return sorted(value) if isinstance(value, (set, frozenset)) else value


def ranges(grades: Grades) -> list[str]:
    """Each grade as `NAME=LOW..HIGH`."""
    return [f"{name}={ends if isinstance(ends, str) else '..'.join(map(text, ends))}" for name, ends in grades.items()]
