"""The same checks on Spark DataFrames. Install the package on every executor.

Grids reach the engine as Arrow batches, one thread a task. Each batch would guess for itself, so
pass `size` unless it is 9, and `symbols` unless they are digits. Only a 16×16 alphabet is still guessed.
`variant`, `regions` and `box` are the rules of all rows, and `variant_column` and `regions_column` name those of each.
`cages_column` names a column with a list of cages for each row. The column of puzzles may then be None.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Window, functions, types

from . import _grids, _labels, _ratings
from ._settings import Match, Scale, Settings, Symbols

__all__ = ["duplicates", "overlap", "with_minlex", "with_ratings", "with_verdicts"]

_KEY, _ORDER = "_sudoku_audit_key", "_sudoku_audit_order"


def _with_columns(frame: DataFrame, added: dict[str, types.DataType], compute: Callable[[Any], list[Any]]) -> DataFrame:
    if taken := added.keys() & set(frame.columns):
        raise ValueError(f"the frame already has a column {taken.pop()!r}")

    def extend(batches: Iterator[Any]) -> Iterator[Any]:
        for batch in batches:
            yield pa.RecordBatch.from_arrays([*batch.columns, *compute(batch)], [*batch.schema.names, *added])

    fields = [types.StructField(name, kind) for name, kind in added.items()]
    return frame.mapInArrow(extend, types.StructType([*frame.schema.fields, *fields]))  # type: ignore[arg-type, unused-ignore]


def _require(frame: DataFrame, *columns: str | None) -> None:
    for column in columns:
        if column is not None and column not in frame.columns:
            raise ValueError(f"there is no column {column!r}; there are {', '.join(frame.columns)}")


def _puzzles(batch: Any, column: str | None) -> Any:
    return batch[column] if column else [None] * len(batch)


def _alphabet(frame: DataFrame, column: str | None, symbols: Symbols | None) -> Symbols | None:
    """Text shows its alphabet in a few rows. Numbers need many, and a batch may have only one."""
    return symbols or ("digits" if column and isinstance(frame.schema[column].dataType, types.ArrayType) else None)


def with_verdicts(
    frame: DataFrame,
    column: str | None = "puzzle",
    solution_column: str | None = None,
    *,
    rating_column: str | None = None,
    grade_column: str | None = None,
    variant_column: str | None = None,
    regions_column: str | None = None,
    cages_column: str | None = None,
    size: int = 9,
    symbols: Symbols | None = None,
    **checks: Any,
) -> DataFrame:
    """Add `ok`, and `findings` with each row's codes. `checks` are the keywords of `sudoku_audit.check`."""
    names = rating_column, grade_column, variant_column, regions_column, cages_column
    _require(frame, column, solution_column, *names)
    if checks.get("duplicates") or checks.get("against") is not None:
        raise ValueError("each batch is checked by itself; call spark.duplicates or spark.overlap to match rows")
    symbols = _alphabet(frame, column, symbols)
    keys = "stored_ratings", "stored_grades", "variant", "regions", "cages"
    labels = {key: name for key, name in zip(keys, names) if name}
    empty: dict[str, Any] = {key: [] for key in labels}
    # A dry run raises for bad keywords here, and not later on an executor.
    _grids.check([], size=size, symbols=symbols, threads=1, **(checks | empty))

    def compute(batch: Any) -> list[Any]:
        solutions = batch[solution_column] if solution_column else None
        keywords = checks | {key: batch[name] for key, name in labels.items()}
        verdicts = _grids.check(_puzzles(batch, column), solutions, size=size, symbols=symbols, threads=1, **keywords)
        ok = verdicts.ok
        codes = [verdicts[row] for row in np.flatnonzero(~ok).tolist()]
        lengths = np.zeros(len(ok) + 1, np.int32)
        lengths[1:][~ok] = [len(some) for some in codes]
        flat = pa.array([code for some in codes for code in some], pa.string())
        return [pa.array(ok), pa.ListArray.from_arrays(lengths.cumsum(dtype=np.int32), flat)]

    return _with_columns(frame, {"ok": types.BooleanType(), "findings": types.ArrayType(types.StringType())}, compute)


def with_minlex(
    frame: DataFrame, column: str = "puzzle", *, size: int = 9, symbols: Symbols | None = None
) -> DataFrame:
    """Add `minlex`, which is null for a malformed row."""
    _require(frame, column)
    symbols = _alphabet(frame, column, symbols)
    _grids.minlex([], size=size, symbols=symbols)

    def compute(batch: Any) -> list[Any]:
        return [pa.array(_grids.minlex(batch[column], size=size, symbols=symbols, threads=1), pa.string())]

    return _with_columns(frame, {"minlex": types.StringType()}, compute)


def with_ratings(
    frame: DataFrame,
    column: str = "puzzle",
    *,
    fields: Sequence[str] = ("rating",),
    scale: Scale = "se",
    rate_up_to: float = 9.4,
    symbols: Symbols | None = None,
) -> DataFrame:
    """Add any of `rating`, `technique` and `depth`, which are null unless a row has exactly one solution.

    A rating above `rate_up_to` is infinity.
    """
    _require(frame, column)
    kinds = {"rating": types.DoubleType(), "technique": types.StringType(), "depth": types.LongType()}
    if not fields or set(fields) - kinds.keys():
        raise ValueError(f"fields must be a list of some of {', '.join(kinds)}")
    symbols = _alphabet(frame, column, symbols)
    ladder: dict[str, Any] = {"scale": scale, "rate_up_to": rate_up_to, "symbols": symbols, "threads": 1}
    _ratings.rate([], **ladder)

    def values(field: str, grids: Any) -> Any:
        if field == "rating":
            return pa.array(_ratings.rate(grids, **ladder), from_pandas=True)
        if field == "technique":
            return pa.array(_ratings.technique(grids, **ladder), pa.string())
        depths = _ratings.depth(grids, symbols=symbols, threads=1)
        return pa.array(depths, mask=depths < 0)

    added: dict[str, types.DataType] = {field: kinds[field] for field in fields}
    return _with_columns(frame, added, lambda batch: [values(field, batch[column]) for field in added])


class _Rules(NamedTuple):
    variant: str | None = None
    regions: str | None = None
    box: _labels.Box = None
    variant_column: str | None = None
    regions_column: str | None = None
    cages_column: str | None = None
    cage_base: int | None = None

    def columns(self) -> list[str]:
        return [name for name in (self.variant_column, self.regions_column, self.cages_column) if name]


def _with_key(
    frame: DataFrame, column: str | None, match: Match, size: int, symbols: Symbols | None, rules: _Rules
) -> DataFrame:
    """The key is null for a row that cannot be compared."""
    _require(frame, column, *rules.columns())
    if match not in ("exact", "equivalent", "solution"):
        raise ValueError("match must be 'exact', 'equivalent' or 'solution'")
    symbols = _alphabet(frame, column, symbols)

    def keys(grids: Any, stored: Callable[[str], Any]) -> list[str | None]:
        variant = stored(rules.variant_column) if rules.variant_column else rules.variant
        regions = stored(rules.regions_column) if rules.regions_column else rules.regions
        settings = _labels.rules(variant, regions, rules.box, is_single=False)
        settings |= _labels.cages(rules.cages_column and stored(rules.cages_column), rules.cage_base, is_single=False)
        return _grids.keys(grids, Settings(size, symbols, threads=1, match=match, **settings))

    # Some size and rules have no key up to symmetry, and one row is enough to be told so.
    keys([None], lambda _: [None])
    return _with_columns(
        frame,
        {_KEY: types.StringType()},
        lambda batch: [pa.array(keys(_puzzles(batch, column), batch.column), pa.string())],
    )


def duplicates(
    frame: DataFrame,
    column: str | None = "puzzle",
    *,
    match: Match = "equivalent",
    order_by: str | None = None,
    size: int = 9,
    symbols: Symbols | None = None,
    **rules: Any,
) -> DataFrame:
    """The rows that match an earlier one. Rows that are malformed or break a rule match nothing.

    "Earlier" goes by the column `order_by`, or else by the order of the frame's partitions.
    """
    _require(frame, order_by)
    keyed = _with_key(frame, column, match, size, symbols, _Rules(**rules))
    ordered = keyed.withColumn(_ORDER, functions.col(order_by) if order_by else functions.monotonically_increasing_id())
    rank = functions.row_number().over(Window.partitionBy(_KEY).orderBy(_ORDER))
    return ordered.dropna(subset=_KEY).withColumn(_ORDER, rank).where(functions.col(_ORDER) > 1).drop(_KEY, _ORDER)


def overlap(
    frame: DataFrame,
    reference: DataFrame,
    column: str | None = "puzzle",
    reference_column: str | None = None,
    *,
    match: Match = "equivalent",
    allow_partial_reference: bool = False,
    size: int = 9,
    symbols: Symbols | None = None,
    **rules: Any,
) -> DataFrame:
    """The rows of `frame` that match a row of `reference`.

    The reference is read at once. It raises `ValueError` if it is empty, or if it has rows that cannot be
    compared and `allow_partial_reference` is not set.
    """
    name, own = reference_column or column, _Rules(**rules)
    _require(reference, name, *own.columns())
    keys = _with_key(reference.select(*filter(None, [name]), *own.columns()), name, match, size, symbols, own).select(
        _KEY
    )
    total, comparable = keys.agg(functions.count("*"), functions.count(_KEY)).collect()[0]
    if comparable == 0:
        raise ValueError("the reference has no records that can be compared")
    if comparable < total and not allow_partial_reference:
        raise ValueError(f"{total - comparable} reference rows cannot be compared; allow_partial_reference skips them")
    return _with_key(frame, column, match, size, symbols, own).join(keys, _KEY, "left_semi").drop(_KEY)
