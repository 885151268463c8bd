"""Nulls, and columns whose rows are of any type."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sudoku_audit as sa
from conftest import numbers


def objects(rows):
    return np.fromiter(rows, object, len(rows))


OBJECT_COLUMNS = {
    "list": list,
    "array": objects,
    "pandas": lambda rows: pd.Series(objects(rows)),
    "polars": lambda rows: pl.Series(rows, dtype=pl.Object),
}


def sound_rows(puzzle):
    array = numbers([puzzle])[0]
    cells, square = array.tolist(), array.reshape(9, 9)
    return [
        *(puzzle, puzzle.encode(), np.str_(puzzle), list(puzzle), [puzzle[at : at + 9] for at in range(0, 81, 9)]),
        *(cells, tuple(cells), square.tolist(), [cell or "." for cell in cells], [Decimal(cell) for cell in cells]),
        *(array, square, list(array), list(square), pd.Series(array), np.ma.masked_equal(array, 0)),
        *([cell or null for cell in cells] for null in (None, pd.NA, np.nan)),
    ]


def bad_rows(puzzle):
    cells, square = numbers([puzzle])[0].tolist(), numbers([puzzle]).reshape(9, 9).tolist()
    return [
        *((null, "the grid is null") for null in (None, np.nan, pd.NA, np.float32("nan"))),
        ([], "the grid is empty"),
        (cells[:80], "expected 81 cells, found 80"),
        (np.array([*cells, 0]), "expected 81 cells, found 82"),
        (cells[:9], "expected 81 cells, found 9"),
        (list(puzzle[:80]), "expected 81 cells, found 80"),
        (square[:8], "do not make a square"),
        ([square[0] + [0], square[1][1:], *square[2:]], "do not make a square"),
        ([None, *square[1:]], "do not make a square"),
        ([square] * 9, "in each cell, found list"),
        (7, "found int"),
        (8.3e79, "found float"),
        (True, "found bool"),
        ({"puzzle": puzzle}, "found dict"),
        ([True, *cells[1:]], "in each cell, found bool"),
        ([1.5, *cells[1:]], "1.5"),
        ([10**400, *cells[1:]], "out of range"),
        (["z", *cells[1:]], "at r1c1"),
        ([",".join(puzzle[:2]), *puzzle[2:]], "holds a comma"),
        ("\ud800" + puzzle[1:], "expected 81 cells"),
    ]


@pytest.mark.parametrize("make", OBJECT_COLUMNS.values(), ids=OBJECT_COLUMNS)
def test_rows_of_every_type_in_one_column(pairs, make):
    sound, (bad, causes) = sound_rows(pairs[0][0]), zip(*bad_rows(pairs[0][0]))
    column = make([*bad, *sound])
    assert sa.solve(column) == [None] * len(bad) + [pairs[1][0]] * len(sound)
    verdicts = sa.check(column)
    assert verdicts.counts() == {"malformed": len(bad)}
    for row, cause in enumerate(causes):
        assert cause in verdicts.explain(row)["malformed"]


@pytest.mark.parametrize("count", [2, 9, 81])
def test_any_bad_row_among_any_sound_ones(pairs, count):
    for sound in sound_rows(pairs[0][0]):
        for bad, _ in bad_rows(pairs[0][0]):
            rows = [bad] + [sound] * (count - 1)
            assert list(sa.check(rows)) == [("malformed",)] + [()] * (count - 1), (sound, bad)


def test_a_bad_solution_row_is_a_verdict(pairs):
    verdicts = sa.check(pairs[0][:3], [None, 5, numbers(pairs[1])[2]])
    assert list(verdicts) == [("bad-solution",), ("bad-solution",), ()]
    assert "found int" in verdicts.explain(1)["bad-solution"]


@pytest.mark.parametrize("kind", [pa.list_, pa.large_list, pa.list_view])
def test_arrow_lists_say_what_is_wrong(pairs, kind):
    cells = numbers(pairs[0][:1])[0].tolist()
    whole = pa.array([[1], cells, None, cells[:80], [*cells, 0], cells], kind(pa.int8()))
    verdicts = sa.check(pa.chunked_array([whole[1:3], whole[:0], whole[3:]]))
    causes = [verdicts.explain(row).get("malformed") for row in range(5)]
    assert causes == [None, "the grid is null", "expected 81 cells, found 80", "expected 81 cells, found 82", None]


def test_nullable_columns(pairs):
    texts, arrays = [None, *pairs[0][1:5]], [None, *numbers(pairs[0][1:5]).tolist()]
    columns = [
        *(pd.Series(texts, dtype=dtype) for dtype in ("string[python]", "string[pyarrow]", "category")),
        pd.array(texts, dtype="string[python]"),
        pd.Series(arrays, dtype=pd.ArrowDtype(pa.list_(pa.int64()))),
        pl.Series(arrays, dtype=pl.Array(pl.Int8, 81)),
        pl.Series([text and list(text) for text in texts]),
    ]
    for column in columns:
        assert sa.solve(column) == [None, *pairs[1][1:5]]


def test_nulls_alone_are_no_empty_grid():
    nulls = [None] * 81
    for column in (nulls, [np.nan] * 81, pd.Series(nulls, dtype=float), pl.Series(nulls), pa.array(nulls, pa.int8())):
        assert sa.check(column).counts() == {"malformed": 81}


@pytest.mark.parametrize("dtype", ["Int8", "Int64", "UInt8", "Float64", "int8[pyarrow]", "string", object])
def test_frames_of_nullable_cells(pairs, dtype):
    rows = [[cell or None for cell in row] for row in numbers(pairs[0][:20]).tolist()]
    rows[1][0] = 12
    frame = pd.DataFrame(rows, columns=[f"c{cell}" for cell in range(81)], dtype="Int64").astype(dtype)
    table = pa.Table.from_pandas(frame)
    for grids in (frame, table, pl.from_arrow(table), frame.to_numpy()):
        assert sa.solve(grids) == [pairs[1][0], None, *pairs[1][2:20]]


def test_one_grid_may_have_nulls(pairs):
    cells = [cell or None for cell in numbers(pairs[0][:1])[0].tolist()]
    square = [cells[at : at + 9] for at in range(0, 81, 9)]
    for grid in (cells, square, tuple(map(tuple, square)), np.array(square)):
        assert sa.solve(grid) == pairs[1][0]
    assert list(sa.check([*square[:8], square[8][1:]])) == [("malformed",)]
