"""`export`, judged by the readers of the formats that it writes."""

import csv
import datetime
import decimal
import gzip
import json
import random
import sqlite3

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sudoku_audit as sa
import yaml

HARD = "1....7.9..3..2...8..96..5....53..9...1..8...26....4...3......1..4......7..7...3.."


def read(path):
    if path.suffix == ".parquet":
        return pq.read_table(path)
    return pa.ipc.open_file(path).read_all()


def typed_table(puzzles):
    count, moment = len(puzzles), datetime.datetime(2024, 1, 31, 12, tzinfo=datetime.timezone.utc)
    return pa.table(
        {
            "puzzle": puzzles,
            "id": pa.array(range(2**63, 2**63 + count), pa.uint64()),
            "small": pa.array([None if row % 3 else row % 100 for row in range(count)], pa.int8()),
            "level": pa.array([f"level {row // 50}" for row in range(count)]).dictionary_encode(),
            "seen": pa.array([moment] * count, pa.timestamp("ms", "Europe/Oslo")),
            "price": [decimal.Decimal("-1.50")] * count,
            "tags": [["a", "=b"][: row % 3] for row in range(count)],
            "meta": [{"by": "é", "stars": row / 2} for row in range(count)],
        }
    )


@pytest.mark.parametrize("name", ["out.parquet", "out.zstd.parquet", "out.arrow"])
def test_typed_columns_keep_their_types(tmp_path, pairs, name):
    puzzles = [*pairs[0][:100], "no grid", *pairs[0][100:]]
    pq.write_table(typed_table(puzzles), tmp_path / "in.parquet", row_group_size=70)
    with pytest.warns(UserWarning, match=r"in.parquet:101: malformed"):
        counts = sa.export(tmp_path / "in.parquet", tmp_path / name, keep="all", fields=["puzzle", "record"])
    assert (counts["rows"], counts["left_out"]) == (300, 1)
    table, before = read(tmp_path / name), pq.read_table(tmp_path / "in.parquet")
    assert table["record"].to_pylist() == [*range(1, 101), *range(102, 302)]
    table = table.drop_columns("record")
    assert table.schema.types == before.schema.types
    assert table.to_pylist() == [row for row in before.to_pylist() if row["puzzle"] != "no grid"]


def test_typed_columns_as_text(tmp_path, pairs):
    pq.write_table(typed_table(pairs[0][:3]), tmp_path / "in.parquet")
    sa.export(tmp_path / "in.parquet", tmp_path / "out.jsonl.gz", keep="all")
    assert json.loads(gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).splitlines()[2]) == {
        "puzzle": pairs[0][2],
        "id": 2**63 + 2,
        "small": None,
        "level": "level 0",
        "seen": "2024-01-31T13:00:00+01:00",
        "price": -1.5,
        "tags": ["a", "=b"],
        "meta": {"by": "é", "stars": 1.0},
    }


def records(puzzles):
    return [
        {"puzzle": puzzle, "n": row, "share": row / 4 + 0.25, "code": f"00{row}", "note": f'say "{row}",\nplease'}
        for row, puzzle in enumerate(puzzles)
    ]


def write_sqlite(rows, path):
    with sqlite3.connect(path) as database:
        pd.DataFrame(rows).to_sql("bank", database, index=False)
    database.close()


WRITERS = {
    "in.csv": lambda rows, path: pd.DataFrame(rows).to_csv(path, index=False),
    "in.tsv": lambda rows, path: pd.DataFrame(rows).to_csv(path, index=False, sep="\t"),
    "in.jsonl": lambda rows, path: pd.DataFrame(rows).to_json(path, orient="records", lines=True),
    "in.json": lambda rows, path: path.write_text(json.dumps({"bank": rows}, indent=2)),
    "split.json": lambda rows, path: pd.DataFrame(rows).to_json(path, orient="split", index=False),
    "in.xlsx": lambda rows, path: pd.DataFrame(rows).to_excel(path, index=False),
    "in.db": write_sqlite,
    "in.arrow": lambda rows, path: pd.DataFrame(rows).to_feather(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, pairs, name):
    rows = records(pairs[0])
    WRITERS[name](rows, tmp_path / name)
    sa.export(tmp_path / name, tmp_path / "out.parquet", keep="all", chunk_size="3000")
    if name.endswith("xlsx"):
        rows = [{**row, "note": row["note"].replace("\n", " ")} for row in rows]
    assert read(tmp_path / "out.parquet").to_pylist() == rows
    assert str(read(tmp_path / "out.parquet")["n"].type) == "int64"


def test_sources_merge_into_one_table(tmp_path, pairs):
    (a, b, c, d, *_), solution = pairs[0], pairs[1][0]
    (tmp_path / "a.csv").write_text(f"quiz,solution,stars\n{a.replace('.', '0')},{solution},3\n")
    (tmp_path / "b.jsonl").write_text(json.dumps({"puzzle": b, "stars": 4.5, "tags": [{"k": 1}, {"j": "x"}]}) + "\n")
    (tmp_path / "c.txt").write_text(f"{c}  from the paper of May\n")
    (tmp_path / "d.yaml").write_text(yaml.safe_dump([{"puzzle": d, "stars": 1}]))
    inputs = [tmp_path / name for name in ("a.csv", "b.jsonl", "c.txt", "d.yaml")]
    sa.export(inputs, tmp_path / "out.parquet", keep="all", fields="puzzle,solution")
    table = read(tmp_path / "out.parquet").to_pydict()
    assert list(table) == ["puzzle", "solution", "quiz", "input_solution", "stars", "tags", "remark"]
    assert (table["puzzle"], table["solution"]) == ([a, b, c, d], pairs[1][:4])
    assert table["stars"] == [3.0, 4.5, None, 1.0]
    assert table["tags"][1] == [{"k": 1, "j": None}, {"k": None, "j": "x"}]
    assert table["remark"] == [None, None, "from the paper of May", None]


def test_text_stays_text_in_csv(tmp_path, pairs):
    (tmp_path / "in.jsonl").write_text(json.dumps({"puzzle": pairs[0][0], "=a": "=1+1", "b": -5, "c": "-5"}) + "\n")
    sa.export(tmp_path / "in.jsonl", tmp_path / "out.csv", keep="all")
    rows = list(csv.reader((tmp_path / "out.csv").open()))
    assert rows == [["puzzle", "'=a", "b", "c"], [pairs[0][0], "'=1+1", "-5", "'-5"]]


@pytest.mark.parametrize("name", ["out.parquet", "out.jsonl"])
@pytest.mark.parametrize("order", ["", ":desc"])
def test_sorting_beyond_memory_is_stable(tmp_path, pairs, name, order):
    choose = random.Random(1).choice
    rows = [{"puzzle": choose(pairs[0]), "n": n, "key": choose([None, -2.5, 0, 9, 10, 100])} for n in range(20_000)]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "in.parquet", row_group_size=100)
    sa.export(tmp_path / "in.parquet", tmp_path / name, keep="n", sort=f"key{order}", memory="64K")
    rows.sort(key=lambda row: (row["key"] is None, (row["key"] or 0) * (-1 if order else 1)))
    table = pd.read_json(tmp_path / name, lines=True) if name.endswith("jsonl") else pd.read_parquet(tmp_path / name)
    assert (list(table), table["n"].tolist()) == (["puzzle", "n"], [row["n"] for row in rows])


def test_a_rating_above_the_ceiling_sorts_last_and_checks_out(tmp_path, pairs, command):
    (tmp_path / "in.txt").write_text("\n".join([HARD, *pairs[0][:30]]))
    ratings = command.lines("export", tmp_path / "in.txt", "--fields=rating", "--sort=rating")
    assert ratings == [*sorted(ratings[:-1], key=float), ">9.4"]
    sa.export(tmp_path / "in.txt", tmp_path / "out.parquet", fields="puzzle,rating", sort="rating:desc")
    assert read(tmp_path / "out.parquet")["rating"][0].as_py() == float("inf")
    assert sa.audit(tmp_path / "out.parquet", rating_column="rating")


def test_mistakes_are_refused_before_writing(tmp_path, pairs):
    pd.DataFrame(records(pairs[0])).to_json(tmp_path / "columns.json")
    pd.DataFrame(records(pairs[0])).to_csv(tmp_path / "in.csv")
    for name, options, words in [
        ("out.xlsx", {}, "cannot write a .xlsx"),
        ("out.csv", {"keep": "nots"}, "did you mean `note`"),
        ("out.csv", {"fields": "outcome"}, "--solutions"),
    ]:
        with pytest.raises(ValueError, match=words):
            sa.export(tmp_path / "in.csv", tmp_path / name, **options)
    with pytest.raises(OSError, match="would lose"):
        sa.export(tmp_path / "columns.json", tmp_path / "out.csv", keep="all")
    assert not list(tmp_path.glob("out.*"))


def test_a_merged_table_can_be_read_again(tmp_path, pairs):
    pd.DataFrame({"quiz": [puzzle.replace(".", "0") for puzzle in pairs[0][:5]]}).to_csv(
        tmp_path / "a.csv", index=False
    )
    pd.DataFrame({"puzzle": pairs[0][5:9]}).to_json(tmp_path / "b.jsonl", orient="records", lines=True)
    for name in ("all.csv", "all.jsonl", "all.parquet"):
        sa.export([tmp_path / "a.csv", tmp_path / "b.jsonl"], tmp_path / name, keep="all")
        summary = sa.audit(tmp_path / name)
        assert (summary.records, summary.failed) == (9, 0)


def test_a_whole_number_is_not_rounded_to_fit_a_column_of_floats(tmp_path, pairs):
    pd.DataFrame({"puzzle": pairs[0][:1], "seed": [0.5]}).to_csv(tmp_path / "a.csv", index=False)
    large = pd.DataFrame({"puzzle": pairs[0][1:2], "seed": [2**53 + 1]})
    large.to_csv(tmp_path / "b.csv", index=False)
    large.to_parquet(tmp_path / "b.parquet")
    for name in ("b.csv", "b.parquet"):
        with pytest.raises(OSError, match="9007199254740993 would be rounded"):
            sa.export([tmp_path / "a.csv", tmp_path / name], tmp_path / "all.parquet", keep="all")


def test_ids_stay_apart_and_lost_rules_are_named(tmp_path, pairs):
    frame = pd.DataFrame({"id": ["1.1", "1.10"], "puzzle": pairs[0][:2], "variant": "classic"})
    frame.to_csv(tmp_path / "a.csv", index=False)
    with pytest.warns(UserWarning, match="add --keep variant"):
        sa.export(tmp_path / "a.csv", tmp_path / "a.parquet", keep="id")
    assert pq.read_table(tmp_path / "a.parquet")["id"].to_pylist() == ["1.1", "1.10"]
