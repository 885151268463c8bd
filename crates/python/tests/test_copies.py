"""Clean copies, read back by the libraries that users have: each equals its input less the rejected rows."""

import datetime
import decimal
import gzip
import json
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sudoku_audit
from conftest import numbers

ROWS = 300
REJECTED = [0, 7, 8, 150, 299]
REPAIRED = [1, 9, 10, 298]
KEPT = [row for row in range(ROWS) if row not in REJECTED]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def bank(pairs):
    """Puzzles, the stored solutions and clues, and the right ones."""
    puzzles = ["11" + puzzle[2:] if row in REJECTED else puzzle for row, puzzle in enumerate(pairs[0])]
    right = pairs[1], [81 - puzzle.count(".") for puzzle in puzzles]
    stored = [
        [column[REPAIRED[REPAIRED.index(row) - 1]] if row in REPAIRED else column[row] for row in range(ROWS)]
        for column in right
    ]
    stored[1][REPAIRED[0]] = 3
    return puzzles, stored, right


def clean(name, **options):
    ending = name.partition(".")[2]
    summary = sudoku_audit.audit(name, clean=f"clean.{ending}", rejects=f"rejects.{ending}", fix=True, **options)
    assert (summary.status, summary.failed, summary["repaired"]) == ("fail", 9, len(REPAIRED))
    assert sudoku_audit.audit(f"clean.{ending}", **options).records == len(KEPT)
    assert sudoku_audit.audit(f"clean.{ending}", **options)
    return summary


def nested(kind):
    return lambda texts: pa.array(numbers(texts).reshape(-1, 9, 9).tolist(), kind)


SPELLINGS = {
    "text": pa.array,
    "large": lambda texts: pa.array(texts, pa.large_string()),
    "view": lambda texts: pa.array(texts, pa.string_view()),
    "fixed": lambda texts: pa.array([text.encode() for text in texts], pa.binary(81)),
    "list": lambda texts: pa.array(numbers(texts).tolist(), pa.list_(pa.int8())),
    "floats": lambda texts: pa.array(numbers(texts).tolist(), pa.list_(pa.float32(), 81)),
    "rows": nested(pa.list_(pa.list_(pa.int64()))),
    "fixed rows": nested(pa.list_(pa.list_(pa.uint8(), 9), 9)),
    "row texts": lambda texts: pa.array([[text[at : at + 9] for at in range(0, 81, 9)] for text in texts]),
    "struct": lambda texts: pa.array([{"by": row, "solution": text} for row, text in enumerate(texts)]),
}


def table(puzzles, solutions, clues, spell):
    def some(value):
        return [None if row % 3 == 0 else value(row) for row in range(ROWS)]

    columns = {
        "id": pa.array(range(2**60, 2**60 + ROWS)),
        "puzzle": puzzles,
        "answer": spell(solutions),
        "clues": pa.array(clues, pa.int16()),
        "level": pa.array(some(lambda row: "abc"[row % 3])).dictionary_encode(),
        "when": pa.array(some(lambda row: datetime.datetime(2020, 1, 1, 0, 0, 0, row)), pa.timestamp("ns", "UTC")),
        "price": some(lambda row: decimal.Decimal(row) / 4),
        "tags": some(lambda row: [[str(row), None], [], None][: row % 4]),
        "votes": pa.array(some(lambda row: [("up", row)]), pa.map_(pa.string(), pa.int32())),
        "seen": some(lambda row: row % 2 == 0),
        "nothing": pa.nulls(ROWS),
    }
    return pa.table(columns, metadata={"source": "daily"})


def rows_of(table, rows):
    everything = table.to_pylist()
    return [everything[row] for row in rows]


@pytest.mark.parametrize(
    ("spelling", "codec"), list(zip(SPELLINGS, ["snappy", "zstd", "gzip", "brotli", "lz4", "none"] * 2))
)
def test_parquet(bank, spelling, codec):
    puzzles, stored, right = bank
    for name, values in ("bank", stored), ("right", right):
        written = table(puzzles, *values, SPELLINGS[spelling])
        pq.write_table(written, f"{name}.parquet", compression=codec, row_group_size=120, data_page_size=500)
    clean("bank.parquet")
    source = pq.ParquetFile("bank.parquet")
    for name, origin, rows in ("clean", "right", KEPT), ("rejects", "bank", REJECTED):
        copy = pq.ParquetFile(f"{name}.parquet")
        assert copy.read().to_pylist() == rows_of(pq.read_table(f"{origin}.parquet"), rows)
        assert copy.schema.equals(source.schema) and copy.metadata.metadata == source.metadata.metadata
        assert copy.metadata.row_group(0).column(1).compression == source.metadata.row_group(0).column(1).compression


@pytest.mark.parametrize(("spelling", "codec"), list(zip(SPELLINGS, [None, "lz4", "zstd"] * 4)))
@pytest.mark.parametrize("kind", ["file", "stream"])
def test_arrow(bank, spelling, codec, kind):
    puzzles, stored, right = bank
    source, repaired = (table(puzzles, *values, SPELLINGS[spelling]) for values in (stored, right))
    options = pa.ipc.IpcWriteOptions(compression=codec)
    with getattr(pa.ipc, f"new_{kind}")("bank.arrow", source.schema, options=options) as writer:
        writer.write_table(source, 120)
    clean("bank.arrow")
    for name, origin, rows in ("clean", repaired, KEPT), ("rejects", source, REJECTED):
        copy = getattr(pa.ipc, f"open_{kind}")(f"{name}.arrow").read_all()
        copy.validate(full=True)
        assert copy.to_pylist() == rows_of(origin, rows)
        assert copy.schema.equals(source.schema, check_metadata=True)


@pytest.mark.parametrize("ending", ["parquet", "feather", "csv"])
def test_a_column_for_each_cell_and_null_solutions(bank, ending):
    puzzles, _, (solutions, _) = bank
    names = [f"{role}_{cell}" for role in ("puzzle", "solution") for cell in range(81)]
    right = pd.DataFrame(np.hstack([numbers(puzzles), numbers(solutions)]), columns=names).astype("Int32")
    stored = right.copy()
    stored.loc[REPAIRED, "solution_5"] = None
    getattr(stored, f"to_{ending}")(f"bank.{ending}", **({} if ending == "feather" else {"index": False}))
    clean(f"bank.{ending}")
    assert getattr(pd, f"read_{ending}")(f"clean.{ending}").values.tolist() == right.loc[KEPT].values.tolist()


@pytest.mark.parametrize("ending", ["parquet", "feather"])
def test_what_pandas_keeps_in_the_metadata(bank, ending):
    levels = ["easy", "unused", "hard", "evil"]
    frame = pd.DataFrame({"puzzle": bank[0] * 100}, index=pd.RangeIndex(100, 100 + 100 * ROWS, name="number"))
    frame["level"] = pd.Categorical(["evil", None, "easy", "hard"] * 25 * ROWS, levels, ordered=True)
    getattr(frame, f"to_{ending}")(f"bank.{ending}")
    with pytest.raises(sudoku_audit.AuditError, match="its pandas index is stored as a range"):
        sudoku_audit.audit(f"bank.{ending}", clean=f"clean.{ending}")
    getattr(frame.reset_index(drop=True), f"to_{ending}")(f"bank.{ending}")
    sudoku_audit.audit(f"bank.{ending}", clean=f"clean.{ending}")
    kept = frame[~frame.puzzle.str.startswith("11")].reset_index(drop=True)
    pd.testing.assert_frame_equal(getattr(pd, f"read_{ending}")(f"clean.{ending}"), kept)


def dump(name):
    with closing(sqlite3.connect(name)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return list(database.iterdump()), database.execute("PRAGMA user_version").fetchall()


@pytest.mark.parametrize("key", ["id))", "id, level)) WITHOUT ROWID"])
@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_sqlite(bank, key, journal):
    def write(name, values, rows):
        with closing(sqlite3.connect(name)) as database, database:
            database.executescript(f"""
                PRAGMA journal_mode = {journal}; PRAGMA user_version = 12;
                CREATE TABLE "my bank" (id INTEGER, puzzle TEXT, solution BLOB UNIQUE, clues, level, PRIMARY KEY ({key};
                CREATE INDEX by_level ON "my bank" (level);
                CREATE TABLE log (what);
                INSERT INTO log VALUES (1.5), (NULL), (x'00ff');
                CREATE VIEW easy AS SELECT id FROM "my bank";
                CREATE TRIGGER gone AFTER DELETE ON "my bank" BEGIN DELETE FROM log; END;
            """)
            values = [(row * 3, bank[0][row], values[0][row].encode(), values[1][row], row % 4) for row in rows]
            database.executemany('INSERT INTO "my bank" VALUES (?, ?, ?, ?, ?)', values)
        return dump(name)

    before = write("bank.db", bank[1], range(ROWS))
    clean("bank.db")
    assert dump("clean.db") == write("right.db", bank[2], KEPT)
    assert dump("rejects.db") == write("wrong.db", bank[1], REJECTED)
    assert dump("bank.db") == before


def test_sqlite_keeps_rowids_and_leaves_no_orphans(bank):
    with closing(sqlite3.connect("bank.db")) as database, database:
        database.execute("CREATE TABLE bank (puzzle UNIQUE)")
        database.execute("CREATE TABLE plays (game REFERENCES bank (puzzle) ON DELETE CASCADE)")
        database.executemany("INSERT INTO bank VALUES (?)", zip(bank[0]))
        database.execute("INSERT INTO plays VALUES (?)", bank[0][:1])
    with pytest.raises(sudoku_audit.AuditError, match="a foreign key leads from 1 row"):
        sudoku_audit.audit("bank.db", table="bank", clean="clean.sqlite")
    with closing(sqlite3.connect("bank.db")) as database, database:
        database.execute("UPDATE plays SET game = ?", bank[0][1:2])
    sudoku_audit.audit("bank.db", table="bank", clean="clean.sqlite")
    with closing(sqlite3.connect("clean.sqlite")) as database:
        assert database.execute("SELECT rowid - 1 FROM bank ORDER BY 1").fetchall() == list(zip(KEPT))
        assert database.execute("SELECT count(*) FROM plays").fetchone() == (1,)


ARRAYS = {
    "bytes": numbers,
    "big-endian": lambda texts: numbers(texts, ">i4").reshape(-1, 9, 9),
    "fortran": lambda texts: np.asfortranarray(numbers(texts, np.float32).reshape(-1, 9, 9)),
    "plus one": lambda texts: numbers(texts) + 1,
    "one-hot": lambda texts: np.eye(10, dtype=bool)[numbers(texts)],
    "text": np.array,
}


def assert_same(copy, expected):
    assert (copy.dtype, copy.shape, copy.tolist()) == (expected.dtype, expected.shape, expected.tolist())


@pytest.mark.parametrize("spelling", ARRAYS)
def test_numpy(bank, spelling):
    puzzles, stored, right = (ARRAYS[spelling](texts) for texts in (bank[0], bank[1][0], bank[2][0]))
    days = np.arange(ROWS).astype("datetime64[D]")
    (np.savez if spelling == "text" else np.savez_compressed)("bank.npz", inputs=puzzles, labels=stored, days=days, v=3)
    clean("bank.npz")
    for name, labels, rows in ("clean", right, KEPT), ("rejects", stored, REJECTED):
        with np.load(f"{name}.npz") as copy, zipfile.ZipFile("bank.npz") as source:
            for key, expected in {"inputs": puzzles[rows], "labels": labels[rows], "days": days[rows]}.items():
                assert_same(copy[key], expected)
            assert copy["v"] == 3
            assert copy.zip.infolist()[0].compress_type == source.infolist()[0].compress_type

    np.save("bank.npy", np.stack([puzzles, stored], axis=1))
    clean("bank.npy")
    assert_same(np.load("clean.npy"), np.stack([puzzles, right], axis=1)[KEPT])

    np.save("x.npy", puzzles)
    np.save("y.npy", stored)
    sudoku_audit.audit("x.npy", solutions="y.npy", fix=True, clean="out/")
    assert_same(np.load("out/x.npy"), puzzles[KEPT])
    assert_same(np.load("out/y.npy"), right[KEPT])
    with pytest.raises(sudoku_audit.AuditError, match=r"name a \.npz or \.csv file"):
        sudoku_audit.audit("x.npy", solutions="y.npy", clean="one.npy")


@pytest.mark.parametrize("orient", ["records", "split", "index", "columns", "table", "values"])
def test_json(bank, orient):
    def text(values):
        frame = pd.DataFrame({"puzzle": bank[0], "solution": values[0], "level": np.arange(ROWS) / 8})
        return lambda rows: frame.loc[rows].to_json(orient=orient, indent=2)

    with gzip.open("bank.json.gz", "wt") as file:
        file.write(text(bank[1])(range(ROWS)))
    clean("bank.json.gz")
    for name, values, rows in ("clean", bank[2], KEPT), ("rejects", bank[1], REJECTED):
        with gzip.open(f"{name}.json.gz") as file:
            assert json.load(file) == json.loads(text(values)(rows))


def test_an_index_names_the_twin(pairs, tmp_path):
    pd.DataFrame({"id": range(100, 400), "puzzle": pairs[0]}).to_parquet("old.parquet")
    (tmp_path / "new.txt").write_text(pairs[0][5])
    sudoku_audit.index_add("accepted.index", "old.parquet", match="exact")
    (tmp_path / "old.parquet").unlink()
    info = sudoku_audit.index_info("accepted.index")
    assert (info["schema"], info["match"], info["records"], len(info["sources"])) == (1, "exact", ROWS, 1)
    summary = sudoku_audit.audit("new.txt", against="accepted.index", match="exact")
    assert summary.examples[0]["matches"] == {"path": "old.parquet", "record": 6, "id": "105"}
    with pytest.raises(OSError, match="exact"):
        sudoku_audit.index_add("accepted.index", "new.txt", match="equivalent")
