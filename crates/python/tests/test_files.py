"""`audit`, and what it must not do to its caller."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sudoku_audit as sa
from conftest import numbers


@pytest.mark.parametrize("named", ["bank.db", "."])
def test_an_audit_costs_its_caller_no_committed_row(pairs, tmp_path, named):
    path = tmp_path / "bank.db"

    def count_elsewhere():
        """The last connection to close deletes the log, and this one takes itself for it if we hold no lock."""
        code = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); "
        code += "print(*c.execute('SELECT count(*) FROM bank').fetchone()); c.close()"
        return int(subprocess.check_output([sys.executable, "-c", code, path]))

    database = sqlite3.connect(path, isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE bank (puzzle)")
    database.execute("INSERT INTO bank VALUES (?)", [pairs[0][0]])
    assert sa.audit(tmp_path / named).records == 1
    assert count_elsewhere() == 1
    database.execute("INSERT INTO bank VALUES (?)", [pairs[0][1]])
    assert count_elsewhere() == 2
    database.close()


def test_keywords_are_the_options_of_check(pairs, tmp_path):
    (tmp_path / "bank").write_text(f"puzzle;saved\n{pairs[0][0]};{pairs[0][1]}\n")
    options = {
        "header": True,
        "ignore": ["saved"],
        "delimiter": ";",
        "size": 9,
        "memory": "64M",
        "label": {"bank": "daily"},
    }
    summary = sa.audit(tmp_path / "bank", report=tmp_path / "r.json", unique=True, minimal=False, **options)
    assert (summary.status, summary["labels"]) == ("pass", {"bank": "daily"})
    assert (tmp_path / "r.json").exists()
    with pytest.raises(sa.AuditError, match="saved"):
        sa.audit(tmp_path / "bank")
    with pytest.raises(ValueError, match="overwrite an input"):
        sa.audit(tmp_path / "bank", clean=tmp_path / "bank")


def test_an_open_descriptor_is_an_input_and_ctrl_c_stops_the_wait(pairs, tmp_path):
    reader, writer = os.pipe()
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        sa.audit(f"/dev/fd/{reader}")
    os.write(writer, pairs[0][0].encode())
    os.close(writer)
    assert sa.audit(f"/dev/fd/{reader}").records == 1
    os.close(reader)


def test_grids_in_memory_are_sent_to_check(pairs, root):
    puzzles, array = pairs[0], numbers(pairs[0])
    for make in (pd.DataFrame, pl.DataFrame, pa.table):
        with pytest.raises(TypeError, match=r'check\(frame\["puzzle"\], frame\["solution"\]\)'):
            sa.audit(make({"puzzle": puzzles}))
    columns = [make(puzzles) for make in (pd.Series, pl.Series, pa.array, np.array, iter)]
    for grids in (*columns, array, array.tolist(), puzzles[0], [None, "ruined", *puzzles]):
        with pytest.raises(TypeError, match=r"call sudoku_audit.check\(grids\)"):
            sa.audit(grids)
    with pytest.raises(TypeError, match=r"check\(grids, against=...\)"):
        sa.audit(root / "data" / "test.txt", against=puzzles)


def test_a_column_of_paths_is_still_files(pairs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = pairs[1][0]
    (tmp_path / name).write_text(pairs[0][0])
    for paths in (name, [name], np.array([name]), pd.Series([name]), pa.array([name]), tmp_path.iterdir()):
        assert sa.audit(paths).records == 1
