"""Files go to `audit` and grids to `check`. Whoever mixes them up is told so."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from . import _native
from ._settings import Settings

#: How many items of a list or a column are looked at.
_SAMPLE = 200
_PATH = (str, bytes, os.PathLike)


def ensure_files(inputs: Any, keyword: str) -> None:
    """`inputs` is a path or a collection, and is not used up."""
    if hasattr(inputs, "columns"):
        kind, advice = "a data frame", 'check(frame["puzzle"], frame["solution"])'
    elif _holds_grids(inputs):
        kind, advice = "grids", "check(grids) or check(grids, solutions)"
    else:
        return
    if keyword != "inputs":
        advice = f"check(grids, {keyword}=...)"
    raise TypeError(f"audit reads files, and `{keyword}` is {kind} in memory; call sudoku_audit.{advice}")


def ensure_grids(against: object) -> None:
    items = against[:1] if isinstance(against, (list, tuple)) else [against]
    is_path = any(isinstance(item, os.PathLike) or _exists(item) for item in items)
    if is_path or (isinstance(against, (str, bytes)) and not _has_grid([against])):
        raise TypeError("`against` takes grids here; to compare files, call sudoku_audit.audit(path, against=path)")


def _holds_grids(inputs: Any) -> bool:
    items = list(islice(_leaves(inputs), _SAMPLE))
    if any(map(_exists, items)):
        return False
    if hasattr(inputs, "__array__") or hasattr(inputs, "__arrow_c_stream__"):
        return True
    texts = [item for item in items if isinstance(item, (str, bytes))]
    return not all(isinstance(item, _PATH) for item in items) or _has_grid(texts)


def _leaves(value: object) -> Iterator[object]:
    """The paths or cells in nested collections. An iterator is left alone, since it can be read only once."""
    if isinstance(value, _PATH) or not isinstance(value, Iterable):
        yield from [] if value is None else [value]
    elif not isinstance(value, Iterator):
        for item in value:
            yield from _leaves(item)


def _exists(item: object) -> bool:
    """Whether it names a file, or a member of one as `archive.zip!member` does."""
    item = item.as_py() if hasattr(item, "as_py") else item
    path = os.fsdecode(item) if isinstance(item, _PATH) else ""
    return os.path.lexists(path) or os.path.isfile(path.partition("!")[0])


def _has_grid(texts: list[str | bytes]) -> bool:
    if not texts:
        return False
    from ._columns import to_column

    bits, _ = _native.check(to_column(texts, None), None, None, Settings())
    return not (bits >> _native.CODES.index("malformed") & 1).all()
