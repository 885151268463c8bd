import multiprocessing
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sudoku_audit as sa
from conftest import numbers

MONSTER = "1.......2.9.4...5...6...7...5.9.3.......7.......85..4.7.....6...3...9.8...2.....1"


def test_verdicts_equal_the_commands(command, damaged):
    puzzles, solutions = zip(*(line.split(",") for line in damaged.read_text().splitlines()[1:]))
    verdicts = sa.check(puzzles, solutions, minimal=True)
    assert verdicts.counts() == command.counts(damaged, "--minimal")
    assert len(verdicts.counts()) == 6
    for finding in sa.audit(damaged, minimal=True, max_shown=100).examples:
        assert verdicts.explain(finding["record"] - 1)[finding["code"]] == finding["message"]


TEXT_COLUMNS = {
    "list": list,
    "objects": lambda rows: np.array(rows, object),
    "arrow": pa.array,
    "large": lambda rows: pa.array(rows, pa.large_string()),
    "sliced": lambda rows: pa.array(["x", None, *rows, "y"])[2:-1],
    "chunked": lambda rows: pa.chunked_array([rows[:7], [], rows[7:2500], rows[2500:]], pa.string()),
    "dictionary": lambda rows: pa.array(rows).dictionary_encode(),
    "polars": pl.Series,
    "polars sliced": lambda rows: pl.Series(["x", *rows])[1:],
    "polars categorical": lambda rows: pl.Series(rows, dtype=pl.Categorical),
    "pandas": pd.Series,
    "pandas objects": lambda rows: pd.Series(rows, dtype=object),
}


@pytest.mark.parametrize("make", TEXT_COLUMNS.values(), ids=TEXT_COLUMNS)
def test_text_columns(pairs, make):
    rows, expected = pairs[0] * 30, [()] * 9000
    faults = {1: None, 2: "", 3: "12", 5000: rows[0][:80], 5001: rows[0] + "1", 8999: "z" * 81}
    for row, fault in faults.items():
        rows[row], expected[row] = fault, ("malformed",)
    rows[2100], expected[2100] = "77" + "." * 79, ("conflict",)
    assert list(sa.check(make(rows))) == expected


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", ">i2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"])
def test_arrays_of_any_type_order_and_stride(pairs, dtype):
    array = numbers(pairs[0]).astype(dtype)
    array[5, :2], array[6, 40], array[7, 3] = 7, 10, np.iinfo(dtype).max if "f" not in dtype else 1.5
    expected = [("conflict",), ("malformed",), ("malformed",)]
    squares = array.reshape(-1, 9, 9)
    layouts = [
        array,
        squares,
        np.asfortranarray(array),
        np.asfortranarray(squares),
        np.repeat(array, 2, axis=1)[:, ::2],
    ]
    for layout in [*layouts, array[::-1].copy()[::-1], pd.DataFrame(array)]:
        assert list(sa.check(layout)) == [()] * 5 + expected + [()] * 292
        assert sa.solve(layout)[8:] == pairs[1][8:]


def test_a_value_does_not_wrap_into_range():
    array = np.zeros((2, 81), np.int64)
    array[0, 0], array[1, 0] = 257, -255
    assert sa.check(array).counts() == {"malformed": 2}


def test_list_columns(pairs):
    flat = numbers(pairs[0][:6]).tolist()
    nested = numbers(pairs[0][:6]).reshape(-1, 9, 9).tolist()
    assert sa.solve(pl.Series(flat, dtype=pl.Array(pl.UInt8, 81))) == pairs[1][:6]
    flat[1], flat[2], flat[3] = None, flat[2][:80], [cell or None for cell in flat[3]]
    nested[1] = None
    nested[2][0].append(nested[2][1].pop())
    for column in (flat, nested, pa.array(flat), pl.Series(nested)):
        assert sa.solve(column) == [pairs[1][0], None, None, *pairs[1][3:6]]


def test_one_grid_gives_one_answer(pairs):
    puzzle, solution = pairs[0][0], pairs[1][0]
    for grid in (puzzle, puzzle.encode(), numbers([puzzle])[0], numbers([puzzle]).reshape(9, 9).tolist()):
        assert (sa.solve(grid), sa.count_solutions(grid), sa.minlex(grid)) == (solution, 1, sa.minlex([puzzle])[0])
    assert sa.check(puzzle, solution, unique=True)
    assert not sa.check("11" + "." * 79)
    assert sa.count_solutions(["." * 16, "11" + "." * 14, "1"], limit=1000).tolist() == [288, 0, -1]
    assert len(sa.check([])) == 0


def test_predictions_are_scored_by_the_rules(pairs):
    predictions = numbers(pairs[1])
    predictions[0] = predictions[1]
    predictions[2, pairs[0][2].index(".")] = 0
    verdicts = sa.check(pairs[0], predictions)
    assert list(verdicts)[:3] == [("solution-mismatch",), (), ("bad-solution",)]
    assert verdicts.ok.sum() == 298


def test_minlex_equals_the_commands(command, root):
    path = root / "data" / "puzzles.txt"
    assert sa.minlex(path.read_text().split()) == command.lines("export", "--fields=minlex", path)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: sa.check(np.zeros((5, 80), int)), ValueError, r"N×81.*\(5, 80\)"),
        (lambda: sa.check(np.zeros((2, 3, 9, 9), int)), ValueError, "shape"),
        (lambda: sa.check(np.zeros((5, 81), bool)), TypeError, "bool"),
        (lambda: sa.check(pa.array([1, 2])), TypeError, "int64"),
        (lambda: sa.check([1, 2]), ValueError, "shape"),
        (lambda: sa.check("1", symbols="roman"), ValueError, "symbols: the choices are digits, hex, plus-one"),
        (lambda: sa.check("1", threads=0), ValueError, "at least 1"),
        (lambda: sa.check(7), TypeError, "int"),
        (lambda: sa.check(pl.DataFrame({"puzzle": ["1"]})), TypeError, "one column"),
        (lambda: sa.check(["1", "2"], ["1"]), ValueError, "2 grids but 1 solutions"),
        (lambda: sa.check(np.zeros((1, 81), int), np.zeros((1, 16), int)), ValueError, "4×4"),
        (lambda: sa.check("1", size=25), ValueError, "size"),
        (lambda: sa.minlex("." * 256), ValueError, "16×16"),
        (lambda: sa.audit("x", uniq=True), ValueError, "did you mean `unique`"),
        (lambda: sa.audit("x", against=[]), ValueError, "`against` is empty"),
        (lambda: sa.audit("x", against=iter([])), ValueError, "`against` is empty"),
        (lambda: sa.audit("x", solutions=[]), ValueError, "`solutions` is empty"),
        (lambda: sa.audit("x", threads=0), ValueError, "from 1 to 1024"),
        (lambda: sa.audit("missing.txt"), sa.AuditError, "missing.txt: No such file"),
    ],
)
def test_misuse_is_a_clear_exception(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_audit_takes_the_options_of_check(command, damaged, tmp_path):
    summary = sa.audit(damaged, unique=True, clean=tmp_path / "clean.csv")
    assert (summary.status, bool(summary), len(summary.examples)) == ("fail", False, 20)
    assert summary["inputs"] == command.summary(damaged, "--unique")["inputs"]
    assert sa.audit([tmp_path / "clean.csv"], unique=True).records == summary.records - summary.failed
    assert sa.audit(damaged, allow=dict.fromkeys(command.counts(damaged), "10%"))


def test_other_threads_run_meanwhile():
    def search():
        sa.count_solutions(["." * 81] * 64, limit=50_000, threads=1)

    worker, ticks = threading.Thread(target=search), 0
    worker.start()
    while worker.is_alive():
        ticks += 1
        time.sleep(0.001)
    assert ticks > 5


@pytest.mark.parametrize(
    "call",
    [
        "sa.count_solutions(['.' * 81] * 10**6, limit=1000)",
        f"sa.rate([{MONSTER!r}] * 10**4, rate_up_to=12)",
        "sa.audit('-')",
    ],
)
def test_ctrl_c_ends_the_work(call):
    code = f"import sudoku_audit as sa; sa.check(''); print(flush=True); {call}"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        process.wait(timeout=60)
        assert b"KeyboardInterrupt" in process.stderr.read()


def count_unique(puzzles):
    return int(sa.check(puzzles, unique=True, threads=2).ok.sum())


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_works_after_fork(pairs):
    puzzles = pairs[0] * 20
    assert count_unique(puzzles) == 6000
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(count_unique, [puzzles] * 2).get(timeout=60) == [6000, 6000]


def test_masked_cells_are_blanks(pairs):
    solved = np.array([list(map(int, text)) for text in pairs[1][:3]])
    puzzles = np.ma.array(solved, mask=[[cell == "." for cell in text] for text in pairs[0][:3]])
    for grids in (puzzles, puzzles.reshape(-1, 9, 9), list(puzzles), puzzles.astype(float)):
        assert sa.minlex(grids) == sa.minlex(pairs[0][:3])
    assert list(sa.check(pairs[0][:3], puzzles)) == [("bad-solution",)] * 3


@pytest.mark.parametrize("dtype", ["U", "S", object])
def test_a_nul_in_a_string_is_foreign(pairs, dtype):
    sound = pairs[0][0]
    strings = np.array([sound, sound + "\0" + "11", "\0" + sound[1:]], dtype)
    assert list(sa.check(strings)) == [(), ("malformed",), ("malformed",)]
