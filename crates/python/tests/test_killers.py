import json
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sudoku_audit
from pyarrow import feather, parquet
from sudoku_audit import spark

EXPECTED = [(), ("bad-solution",), (), ("bad-cage",)]


@pytest.fixture
def rows():
    lines = (Path(__file__).resolve().parents[3] / "data/killer.jsonl").read_text().splitlines()[:4]
    rows = [{key: record[key] for key in ("solution", "cages")} for record in map(json.loads, lines)]
    rows[1]["solution"] = rows[0]["solution"]
    rows[3]["cages"][0]["sum"] += 1
    return rows


@pytest.mark.parametrize("write", [parquet.write_table, feather.write_feather])
@pytest.mark.parametrize(
    "cell", [int, lambda at: [at // 9 + 1, at % 9 + 1], lambda at: {"row": at // 9, "col": at % 9}]
)
def test_nested_columns_are_read_and_cleaned(command, rows, tmp_path, write, cell):
    for cage in (cage for row in rows for cage in row["cages"]):
        cage["cells"] = list(map(cell, cage["cells"]))
    table = pa.Table.from_pylist([{"level": {"cages": row["cages"]}, "solution": row["solution"]} for row in rows])
    suffix, read = (".parquet", parquet.read_table) if write is parquet.write_table else (".arrow", feather.read_table)
    path, clean = tmp_path / f"bank{suffix}", tmp_path / f"clean{suffix}"
    write(table, path)
    assert command.verdicts(4, path, "--unique", "--clean", clean) == EXPECTED
    assert read(clean).to_pylist() == table.take([0, 2]).to_pylist()


@pytest.mark.parametrize("column", [list, pa.array, pl.Series, lambda lists: pa.array(lists).to_pandas()])
def test_a_column_of_cages(rows, column):
    frame = pd.DataFrame(rows)
    cages = column(list(frame["cages"]))
    assert list(sudoku_audit.check(None, frame["solution"], cages=cages, unique=True)) == EXPECTED
    assert list(sudoku_audit.count_solutions(["." * 81] * 4, cages=cages)) == [1, 1, 1, -1]
    assert sudoku_audit.solve("." * 81, cages=cages[0]) == frame["solution"][0]


def test_the_base_is_never_guessed():
    with pytest.raises(ValueError, match="cage_base"):
        sudoku_audit.check("1234" + "." * 12, cages=[(5, [2, 3])])
    assert [bool(sudoku_audit.check("1234" + "." * 12, cages=[(5, [2, 3])], cage_base=base)) for base in (0, 1)] == [
        0,
        1,
    ]


def test_spark(session, rows):
    schema = "nth int, solution string, cages array<struct<sum: int, cells: array<int>>>"
    frame = session.createDataFrame([{"nth": nth, **row} for nth, row in enumerate([*rows, rows[2]])], schema)
    checked = spark.with_verdicts(frame, None, "solution", cages_column="cages", unique=True).orderBy("nth")
    assert [tuple(row.findings) for row in checked.collect()] == [*EXPECTED, ()]
    assert [row.nth for row in spark.duplicates(frame, None, cages_column="cages", order_by="nth").collect()] == [4]
