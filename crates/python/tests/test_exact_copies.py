"""A copy is its input without the rejected records and with the repairs, as other programs read it."""

import csv
import datetime
import decimal
import json
import os
import random
import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sudoku_audit
import xlsxwriter
import yaml

ROWS, REJECTED, REPAIRED = 12, 2, 5
KEPT = [row for row in range(ROWS) if row != REJECTED]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def bank(pairs):
    """Puzzles, their stored solutions, and the right ones."""
    puzzles, right = list(pairs[0][:ROWS]), list(pairs[1][:ROWS])
    puzzles[REJECTED] = "11" + puzzles[REJECTED][2:]
    return puzzles, [right[0] if row == REPAIRED else grid for row, grid in enumerate(right)], right


def clean(source, copy):
    summary = sudoku_audit.audit(source, clean=copy, fix=True)
    assert (summary.failed, summary["repaired"]) == (2, 1)
    return copy


def refusal(source, **options):
    with pytest.raises(sudoku_audit.AuditError) as error:
        sudoku_audit.audit(source, **options)
    return str(error.value)


def kept(values):
    return [values[row] for row in KEPT]


PLAIN = [
    (pa.int8(), lambda rng: rng.randrange(-100, 100)),
    (pa.uint64(), lambda rng: rng.randrange(2**64)),
    (pa.float32(), lambda rng: rng.randrange(100) / 4),
    (pa.bool_(), lambda rng: rng.random() < 0.5),
    (pa.string(), lambda rng: rng.choice(["", "é", "a,b"])),
    (pa.large_binary(), lambda rng: rng.randbytes(3)),
    (pa.decimal128(5, 2), lambda rng: decimal.Decimal(rng.randrange(999)) / 100),
    (
        pa.timestamp("ms", "UTC"),
        lambda rng: datetime.datetime(2020, 1, 1 + rng.randrange(9), tzinfo=datetime.timezone.utc),
    ),
    (pa.dictionary(pa.int8(), pa.string()), lambda rng: rng.choice(["low", "high"])),
]


def random_type(rng, depth):
    """A type, and a function that makes a value of it."""
    shape = rng.choice(["plain", "list", "large list", "struct", "map"] if depth else ["plain"])
    if shape == "plain":
        kind, make = rng.choice(PLAIN)
    elif shape == "struct":
        fields = {f"f{nth}": random_type(rng, depth - 1) for nth in range(rng.randint(1, 3))}
        kind = pa.struct([(name, own) for name, (own, _) in fields.items()])
        make = lambda rng: {name: value(rng) for name, (_, value) in fields.items()}
    else:
        inner, value = random_type(rng, depth - 1)
        kind = {"list": pa.list_(inner), "large list": pa.large_list(inner), "map": pa.map_(pa.int8(), inner)}[shape]
        item = (lambda nth, rng: (nth, value(rng))) if shape == "map" else lambda _, rng: value(rng)
        make = lambda rng: [item(nth, rng) for nth in range(rng.randrange(4))]
    return kind, lambda rng: None if rng.random() < 0.2 else make(rng)


def rows(grid):
    return [grid[at : at + 9] for at in range(0, 81, 9)]


SOLUTIONS = [
    (pa.string(), str),
    (pa.list_(pa.uint8()), lambda grid: [int(cell) for cell in grid]),
    (pa.list_(pa.decimal32(3, 1)), lambda grid: [decimal.Decimal(cell) for cell in grid]),
    (pa.list_(pa.list_(pa.int16())), lambda grid: [[int(cell) for cell in grid]]),
    (pa.large_list(pa.list_(pa.int64(), 9)), lambda grid: [[int(cell) for cell in row] for row in rows(grid)]),
    (pa.list_(pa.string()), lambda grid: [",".join(row) for row in rows(grid)]),
    (pa.string(), lambda grid: f"Sure, here it is: {grid}"),
]


@pytest.mark.parametrize("seed", range(40))
def test_random_nested_schemas(bank, seed):
    rng, (puzzles, stored, right) = random.Random(seed), bank
    (own, spell), (beside, make) = rng.choice(SOLUTIONS), random_type(rng, 2)
    holder, besides = pa.struct([("more", beside), ("solution", own)]), [make(rng) for _ in range(ROWS)]
    is_listed = own == pa.string() and rng.random() < 0.5
    others = {f"c{nth}": random_type(rng, 3) for nth in range(3)}
    others = {name: pa.array([value(rng) for _ in range(ROWS)], kind) for name, (kind, value) in others.items()}

    def table(solutions):
        values = [{"more": more, "solution": spell(grid)} for more, grid in zip(besides, solutions)]
        data = pa.array([[value] for value in values], pa.list_(holder)) if is_listed else pa.array(values, holder)
        return pa.table({**others, "puzzle": puzzles, "data": data})

    source, expected = table(stored), kept(table(right).to_pylist())
    pq.write_table(
        source, "bank.parquet", row_group_size=rng.choice([5, 100]), data_page_version=rng.choice(["1.0", "2.0"])
    )
    copy = pq.ParquetFile(clean("bank.parquet", "copy.parquet"))
    assert [row for group in range(copy.num_row_groups) for row in copy.read_row_group(group).to_pylist()] == expected
    assert copy.schema.equals(pq.ParquetFile("bank.parquet").schema)
    with pa.ipc.new_file("bank.arrow", source.schema, metadata={"by": "night"}) as writer:
        writer.write_table(source, rng.choice([5, 100]))
    copy = pa.ipc.open_file(clean("bank.arrow", "copy.arrow"))
    assert (copy.read_all().to_pylist(), copy.schema, copy.metadata) == (expected, source.schema, {b"by": b"night"})


@pytest.mark.parametrize("kind", ["list view", "runs", "decimals", "union"])
def test_a_wrong_solution_is_found_in_any_type(bank, kind):
    puzzles, stored, _ = bank
    cells = [[int(cell) for cell in grid] for grid in stored]
    column = {
        "list view": lambda: pa.array(cells, pa.list_view(pa.int8())),
        "runs": lambda: pa.RunEndEncodedArray.from_arrays(range(1, ROWS + 1), stored),
        "decimals": lambda: pa.array(cells, pa.list_(pa.decimal64(3, 1))),
        "union": lambda: pa.UnionArray.from_sparse(pa.array([0] * ROWS, pa.int8()), [pa.array(stored)]),
    }[kind]()
    table = pa.table({"puzzle": puzzles, "solution": column})
    with pa.ipc.new_file("bank.arrow", table.schema) as writer:
        writer.write_table(table)
    summary = sudoku_audit.audit("bank.arrow", clean="copy.arrow")
    assert summary.failed == 2
    expected = [row for nth, row in enumerate(table.to_pylist()) if nth not in (REJECTED, REPAIRED)]
    assert pa.ipc.open_file("copy.arrow").read_all().to_pylist() == expected


def test_parquet_keeps_checksums_old_timestamps_and_nested_categories(bank):
    puzzles, stored, right = bank
    order = ["easy", "medium", "hard"]
    levels = pa.DictionaryArray.from_arrays(pa.array([2, 0, 1] * 4, pa.int8()), order, ordered=True)
    days = [datetime.datetime(2020, 1, 1 + row) for row in range(ROWS)]
    table = pa.table(
        {"puzzle": puzzles, "solution": stored, "day": days, "meta": pa.StructArray.from_arrays([levels], ["level"])}
    )
    pq.write_table(
        table, "bank.parquet", compression="none", write_page_checksum=True, use_deprecated_int96_timestamps=True
    )
    copy = pq.read_table(clean("bank.parquet", "copy.parquet"), page_checksum_verification=True)
    assert (copy["solution"].to_pylist(), copy["day"].to_pylist()) == (kept(right), kept(days))
    assert copy["meta"].chunk(0).field("level").dictionary.to_pylist() == order
    Path("copy.parquet").write_bytes(Path("copy.parquet").read_bytes().replace(right[3].encode(), right[4].encode()))
    with pytest.raises(OSError, match="CRC"):
        pq.read_table("copy.parquet", page_checksum_verification=True)


def test_what_duckdb_writes(bank):
    puzzles, stored, right = bank
    database = duckdb.connect()
    database.execute("create table bank(id uinteger, puzzle text, solution text, span interval, key uuid, big hugeint)")
    values = [(2**31 + row, *pair, row) for row, pair in enumerate(zip(puzzles, stored))]
    database.executemany("insert into bank values (?, ?, ?, to_months(?::int), uuid(), 7)", values)
    database.execute("copy bank to 'bank.parquet'")
    assert [finding["id"] for finding in findings("bank.parquet")] == [str(2**31 + REJECTED), str(2**31 + REPAIRED)]
    clean("bank.parquet", "copy.parquet")
    before, after = (
        database.execute(f"select columns(*)::text from '{name}.parquet'").fetchall() for name in ("bank", "copy")
    )
    assert after == kept([(*row[:2], grid, *row[3:]) for row, grid in zip(before, right)])


def findings(path):
    sudoku_audit.audit(path, findings="findings.jsonl")
    return list(
        {row["record"]: row for row in map(json.loads, Path("findings.jsonl").read_text().splitlines())}.values()
    )


def test_a_saved_data_set(bank):
    puzzles, stored, _ = bank
    Path("saved").mkdir()
    table = pa.table({"puzzle": puzzles, "solution": stored})
    parts = {"data-0.arrow": table.take([REJECTED]), "data-1.arrow": table.take(KEPT)}
    for name, part in {**parts, "stale.arrow": table, "cache-0123456789abcdef.arrow": table}.items():
        with pa.ipc.new_stream(f"saved/{name}", table.schema) as writer:
            writer.write_table(part)
    Path("saved/state.json").write_text(json.dumps({"_data_files": [{"filename": name} for name in parts]}))
    Path("saved/dataset_info.json").write_text("{}")
    assert sorted(os.listdir(clean("saved", "copy/"))) == [*parts, "dataset_info.json", "state.json"]
    assert [pa.ipc.open_stream(f"copy/{name}").read_all().num_rows for name in parts] == [0, len(KEPT)]
    Path("saved/data-0.arrow").unlink()
    assert "state.json lists this file" in refusal("saved")


def database(bank, schema):
    with closing(connect("bank.db")) as source, source:
        source.executescript(schema)
        source.executemany("insert into bank(puzzle, solution) values (?, ?)", zip(bank[0], bank[1]))
    return "bank.db"


def connect(path):
    connection = sqlite3.connect(path)
    connection.create_collation("LOCALIZED", lambda a, b: (a < b) - (a > b))
    connection.create_function("is_fine", 1, bool, deterministic=True)
    return connection


def test_sqlite_with_full_text_and_what_only_its_program_has(bank):
    schema = """
        create table bank(id integer primary key, puzzle text, solution text, title text collate LOCALIZED default 'daily' check (is_fine(title)));
        create virtual table search using fts5(puzzle, title, content='bank', content_rowid='id');
        create trigger added after insert on bank begin insert into search(rowid, puzzle, title) values (new.id, new.puzzle, new.title); end;"""
    with closing(connect(clean(database(bank, schema), "copy.db"))) as copy:
        assert [grid for (grid,) in copy.execute("select solution from bank")] == kept(bank[2])
        assert copy.execute("select count(title) from search('daily')").fetchone() == (len(KEPT),)
        copy.execute("insert into search(search, rank) values ('integrity-check', 1)")


def test_sqlite_refuses_an_index_that_it_cannot_sort(bank):
    schema = "create table bank(puzzle text, solution text, title text); create index titles on bank(title collate LOCALIZED)"
    assert "titles is sorted by the collation LOCALIZED" in refusal(database(bank, schema), clean="copy.db")
    assert not Path("copy.db").exists()


def test_a_formula_that_was_never_calculated_is_no_blank(bank):
    with xlsxwriter.Workbook("bank.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for row, puzzle in enumerate(kept(bank[0])):
            sheet.write_row(row, 0, [0 if cell == "." else int(cell) for cell in puzzle])
        sheet.write_formula(3, 7, "=1+1")
    assert [(finding["record"], finding["code"]) for finding in findings("bank.xlsx")] == [(4, "malformed")]


def test_a_workbook_becomes_csv_with_every_column(bank):
    with xlsxwriter.Workbook("bank.xlsx") as workbook:
        table, blocks = workbook.add_worksheet("table"), workbook.add_worksheet("blocks")
        table.write_row(0, 0, ["puzzle", "note", "note"])
        for row, puzzle in enumerate(bank[0]):
            table.write_row(1 + row, 0, [puzzle, "a, b", -row])
        for row, cells in enumerate(rows(bank[2][0])):
            blocks.write_row(row, 0, [int(cell) for cell in cells])
    sudoku_audit.audit("bank.xlsx", clean="copy/", solution_column="none")
    with open("copy/bank/table.csv", newline="") as table:
        assert [(row["note"], int(row["note_"])) for row in csv.DictReader(table)] == [("a, b", -row) for row in KEPT]
    assert bank[2][0] in Path("copy/bank/blocks.csv").read_text()


def load_sql(path):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(Path(path).read_text())
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute("select * from bank")]


def as_sql(records, per_statement):
    values = [f"('{own['puzzle']}', '{own['solution']}', '{own['author']}')" for own in records]
    groups = [",\n".join(values[at : at + per_statement]) for at in range(0, ROWS, per_statement)]
    return "create table bank(puzzle, solution, author);\n" + "".join(
        f"insert into bank values {group};\n" for group in groups
    )


def load_yaml(path):
    return yaml.safe_load(Path(path).read_text())


TEXTS = {
    "block.yaml": (yaml.safe_dump, load_yaml),
    "flow.yml": (lambda records: yaml.safe_dump(records, default_flow_style=True), load_yaml),
    "documents.yaml": (yaml.safe_dump_all, lambda path: [own for own in yaml.safe_load_all(Path(path).read_text())]),
    "levels.py": (lambda records: f"LEVELS = {records!r}\n", lambda path: runpy.run_path(path)["LEVELS"]),
    "single.sql": (lambda records: as_sql(records, 1), load_sql),
    "grouped.sql": (lambda records: as_sql(records, 3), load_sql),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_is_cleaned_and_repaired_in_its_own_format(bank, name):
    (puzzles, stored, right), (dump, load) = bank, TEXTS[name]

    def records(solutions):
        return [{"puzzle": puzzle, "solution": grid, "author": "anon"} for puzzle, grid in zip(puzzles, solutions)]

    Path(name).write_text(dump(records(stored)))
    assert load(clean(name, f"copy-{name}")) == kept(records(right))
    Path(name).chmod(0o640)
    assert sudoku_audit.audit(name, fix=True, in_place=True)["repaired"] == 1
    assert (load(name), Path(name).stat().st_mode & 0o777) == (records(right), 0o640)
