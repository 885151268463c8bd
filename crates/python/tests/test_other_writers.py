"""Files as NumPy, Arrow, pandas, Polars and SQLite really write them."""

import json
import sqlite3
import tarfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def array(pairs):
    return np.array([[int(cell.replace(".", "0")) for cell in text] for text in pairs[0]])


@pytest.mark.parametrize("dtype", ["u1", "i1", ">i2", "<i8", "f2", ">f4", "f8"])
def test_npy(command, pairs, array, tmp_path, dtype):
    for layout in (array, array.reshape(-1, 9, 9), array + 1):
        for order in "CF":
            np.save(tmp_path / "grids.npy", np.array(layout, dtype, order=order))
            assert command.lines("export", tmp_path / "grids.npy") == pairs[0]


@pytest.mark.parametrize("dtype", ["<i4", ">i4", "<u8", ">i8", "<f4", ">f4", "<f8", ">f8"])
def test_npy_values_that_resemble_a_digit_in_part(command, array, tmp_path, dtype):
    bad = np.array([5.000001, 0.5, -5, np.inf] if "f" in dtype else [5 + 2**8, 5 + 2**16, 5 + 2**24, 10], dtype)
    grids = array.astype(dtype)
    grids[[0, 100, 200, 299], [0, 40, 41, 80]] = bad
    for order in "CF":
        np.save(tmp_path / "grids.npy", np.array(grids, order=order))
        for engine in ([], ["--chunk-size=5K", "--threads=3"], ["--no-mmap"]):
            lines = command.lines("check", tmp_path / "grids.npy", "--findings=-", *engine)
            assert [(found["record"], found["code"]) for found in map(json.loads, lines)] == [
                (record, "malformed") for record in (1, 101, 201, 300)
            ]


@pytest.mark.parametrize("order", "CF")
def test_a_npy_file_of_the_wrong_length_is_an_error(command, array, tmp_path, order):
    path = tmp_path / "grids.npy"
    np.save(path, np.array(np.tile(array, (3, 1)), order=order))
    whole = path.read_bytes()
    for damaged, words in ((whole[:-1], "cut short"), (whole[:200], "cut short"), (whole * 2, "more data follows")):
        path.write_bytes(damaged)
        done = command.run("check", path)
        assert done.returncode == 2 and words in done.stderr


def test_a_stray_ten_does_not_shift_the_values(command, pairs, tmp_path):
    solved = np.array([list(map(int, text)) for text in pairs[1]])
    solved[0, 0] = 10
    for count in (1, 300):
        np.save(tmp_path / "solved.npy", solved[:count])
        assert command.counts(tmp_path / "solved.npy", "--complete") == {"malformed": 1}


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "zstd", "lz4"])
def test_parquet_codecs_and_row_groups(command, pairs, tmp_path, codec):
    puzzles, solutions = list(pairs[0]), list(pairs[1])
    puzzles[0], solutions[250] = None, solutions[0]
    table = pa.table({"id": range(300), "answer": solutions, "question": puzzles})
    pq.write_table(table, tmp_path / "t.parquet", compression=codec, row_group_size=37)
    lines = command.lines("check", tmp_path / "t.parquet")
    assert [line.split(":")[1:3] for line in lines[:2]] == [["1", " malformed"], ["251", " solution-mismatch"]]
    assert command.lines("export", tmp_path / "t.parquet") == puzzles[1:]


def test_parquet_lists_and_cell_columns(command, pairs, array, tmp_path):
    nested = array.reshape(-1, 9, 9).tolist()
    tables = [pa.table({"puzzle": array.tolist()}), pa.table({"data": [{"grid": grid} for grid in nested]})]
    for table in [*tables, pa.table({f"c{cell}": array[:, cell] for cell in range(81)})]:
        pq.write_table(table, tmp_path / "t.parquet")
        assert command.lines("export", tmp_path / "t.parquet") == pairs[0]
    nested[3][0].append(nested[3][1].pop())
    pq.write_table(pa.table({"puzzle": [*nested, None, []]}), tmp_path / "t.parquet")
    assert command.counts(tmp_path / "t.parquet") == {"malformed": 3}


def test_a_damaged_parquet_file_is_an_error(command, pairs, tmp_path):
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"puzzle": pairs[0]}), path, compression="none", write_page_checksum=True)
    whole = path.read_bytes()
    for damaged in (whole[:-20], whole.replace(pairs[0][150].encode(), b"." * 81)):
        path.write_bytes(damaged)
        done = command.run("check", path)
        assert (done.returncode, "corrupt" in done.stderr) == (2, True)


def test_data_frame_exports(command, pairs, array, tmp_path):
    frame, path = pd.DataFrame({"puzzle": pairs[0], "solution": pairs[1], "rating": np.nan}), tmp_path / "frame"
    writers = [
        frame.to_csv,
        frame.to_parquet,
        pl.from_pandas(frame).write_ndjson,
        pl.from_pandas(frame).write_parquet,
        pd.DataFrame(list(zip(*pairs))).to_csv,
        *(lambda path, how=how: frame.to_json(path, orient=how) for how in ("records", "index", "split", "table")),
    ]
    for write in writers:
        write(path)
        assert command.lines("export", "--fields=stored_solution", path) == pairs[1]
    cells = pd.DataFrame(array)
    lists = pd.DataFrame({"puzzle": list(array.reshape(-1, 9, 9))})
    for write in (cells.to_csv, cells.replace(0, np.nan).to_csv, lists.to_csv, lambda path: np.savetxt(path, array)):
        write(path)
        assert command.lines("export", path) == pairs[0]


def test_parallel_json_lists_are_paired(command, pairs, tmp_path):
    path = tmp_path / "frame.json"
    pd.DataFrame({"puzzle": pairs[0], "solution": [pairs[1][1], *pairs[1][1:]]}).to_json(path)
    assert command.counts(path) == {"solution-mismatch": 1}
    paired = command.counts(path, "--puzzle-column=puzzle", "--solution-column=solution", "--solutions", path)
    assert paired == {"solution-mismatch": 1}


def test_arrays_of_strings_pairs_and_one_hot_cells(command, pairs, tmp_path):
    path = tmp_path / "grids.npy"
    puzzles, solutions = (np.array([[int(c) for c in grid.replace(".", "0")] for grid in grids]) for grids in pairs)
    one_hot = np.eye(10, dtype="f4")[puzzles.reshape(-1, 9, 9)]
    arrays = [np.array(pairs[0]), np.array(pairs, "S").T, np.stack([puzzles, solutions], 1), one_hot]
    for array in [*arrays, one_hot[..., 1:].astype(bool), one_hot.transpose(0, 3, 1, 2)]:
        for order in "CF":
            np.save(path, np.asarray(array, order=order))
            assert command.lines("export", path) == pairs[0]
            assert command.summary(path)["status"] == "pass"


def test_feather_and_tar(command, pairs, tmp_path):
    frame = pd.DataFrame({"id": range(1000, 1300), "puzzle": pairs[0], "solution": [pairs[1][1], *pairs[1][1:]]})
    frame.to_feather(tmp_path / "pandas.feather")
    frame.astype({"puzzle": "category"}).to_feather(tmp_path / "categories.feather", compression="zstd")
    for form in (tarfile.PAX_FORMAT, tarfile.GNU_FORMAT):
        with tarfile.open(tmp_path / "bank.tar", "w", format=form) as archive:
            for path in tmp_path.glob("*.feather"):
                archive.add(path, "é" * 120 + path.name)
        assert command.counts(tmp_path / "bank.tar") == {"solution-mismatch": 2}
        assert command.lines("export", "--fields=id", tmp_path / "bank.tar")[-1] == "1299"


def test_sqlite(command, pairs, tmp_path):
    path = tmp_path / "bank.db"
    with sqlite3.connect(path) as database:
        database.executescript('CREATE TABLE "a ""b" (id, quiz, answer); CREATE TABLE notes (text); CREATE TABLE z (g)')
        database.executemany('INSERT INTO "a ""b" VALUES (1, ?, ?)', [*zip(*pairs), (None, None), (8.3e79, None)])
        database.execute("INSERT INTO z VALUES (?)", [pairs[0][0]])
    before = path.read_bytes()
    summary = command.summary(path)
    assert [(table["table"], table["records"], table["failed"]) for table in summary["inputs"]] == [
        ('a "b', 302, 2),
        ("z", 1, 0),
    ]
    assert [table["table"] for table in summary["skipped"]] == ["notes"]
    assert command.summary(path, "--table=z")["records"] == 1
    assert path.read_bytes() == before
