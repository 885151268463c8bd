import math
import sqlite3

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sudoku_audit
from conftest import numbers

GRADES = {"easy": (None, 2.3), "hard": "2.5.."}
FLAGS = ["--grade-column=level", "--grade=easy=..2.3", "--grade=hard=2.5..", "--rating-column=ser"]


@pytest.fixture(scope="module")
def bank(pairs):
    """Rows 0 and 1 have a wrong grade, and rows 2 and 3 a wrong rating."""
    ratings = sudoku_audit.rate(pairs[0]).clip(max=9)
    levels = np.where(ratings <= 2.3, "easy", "hard").tolist()
    levels[:2] = [{"easy": "hard", "hard": "easy"}[levels[0]], None]
    ratings[2:4] = [1.0, math.nan]
    return pd.DataFrame({"puzzle": pairs[0], "level": pd.Categorical(levels), "ser": ratings.astype(np.float32)})


EXPECTED = [("wrong-grade",)] * 2 + [("wrong-rating",)] * 2 + [()] * 296


@pytest.mark.parametrize("scale", ["se", "exchange"])
def test_difficulty_equals_the_commands(command, damaged, scale):
    rows = command.lines("export", "--fields=puzzle,rating,technique,depth", f"--scale={scale}", damaged)[1:600]
    puzzles, ratings, techniques, depths = zip(*(row.split(",") for row in rows))
    expected = [float(rating or "nan") for rating in ratings]
    assert "" in ratings and np.nanmax(expected) > 7.5
    lower = sudoku_audit.rate(puzzles, scale=scale, rate_up_to=7.5)
    np.testing.assert_array_equal(lower, [np.inf if rating > 7.5 else rating for rating in expected])
    np.testing.assert_array_equal(sudoku_audit.rate(numbers(puzzles), scale=scale), expected)
    assert sudoku_audit.technique(puzzles, scale=scale) == [technique or None for technique in techniques]
    assert sudoku_audit.depth(puzzles).tolist() == [int(depth or -1) for depth in depths]
    assert (sudoku_audit.rate(puzzles[0], scale=scale), sudoku_audit.depth(puzzles[0])) == (expected[0], int(depths[0]))


def test_bounds_and_symmetry_equal_the_commands(command, damaged):
    frame = pd.read_csv(damaged, dtype=str)
    verdicts = sudoku_audit.check(frame.puzzle, frame.solution, min_rating=1.5, max_rating=4, symmetric=True)
    assert verdicts.counts() == command.counts(damaged, "--min-rating=1.5", "--max-rating=4", "--symmetric")


@pytest.mark.parametrize("convert", [list, pa.array, lambda column: column])
def test_labels_in_memory(bank, convert):
    ratings, grades = convert(bank.ser), convert(bank.level)
    verdicts = sudoku_audit.check(bank.puzzle, stored_ratings=ratings, stored_grades=grades, grade=GRADES)
    assert list(verdicts) == EXPECTED
    assert '"1.0" is stored; the hardest step' in verdicts.explain(2)["wrong-rating"]


def test_a_tolerance_forgives_ratings_that_depend_on_the_order_of_steps(pairs):
    ratings = sudoku_audit.rate(pairs[0])
    chained = next(puzzle for puzzle, rating in zip(pairs[0], ratings) if 6.6 <= rating <= 7.5)
    assert list(sudoku_audit.check([chained], stored_ratings=[6.0])) == [("wrong-rating",)]
    assert list(sudoku_audit.check([chained], stored_ratings=[6.0], rating_tolerance=1.5)) == [()]


@pytest.mark.parametrize("suffix", ["parquet", "feather", "db", "csv", "json"])
def test_labels_in_files(command, bank, tmp_path, suffix):
    path = tmp_path / f"bank.{suffix}"
    writers = {
        "parquet": bank.to_parquet,
        "feather": bank.to_feather,
        "db": lambda path: bank.to_sql("bank", sqlite3.connect(path)),
        "csv": lambda path: bank.to_csv(path, sep=";", decimal=","),
        "json": lambda path: bank.to_json(path, orient="records"),
    }
    writers[suffix](path)
    assert command.verdicts(len(bank), path, *FLAGS) == EXPECTED
    assert sudoku_audit.audit(path, grade_column="level", grade=GRADES).findings["wrong-grade"] == 2


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"stored_grades": ["easy"]}, "need each other"),
        ({"stored_ratings": [1, 2]}, "1 grids but 2 ratings"),
        ({"max_rating": 13}, "ends at 12.0"),
        ({"max_rating": math.nan}, "a rating is a number"),
        ({"scale": "exchange"}, "nothing to rate"),
    ],
)
def test_keywords_that_cannot_work_are_refused(pairs, keywords, words):
    with pytest.raises(ValueError, match=words):
        sudoku_audit.check(pairs[0][:1], **keywords)


def test_other_sizes_are_refused():
    with pytest.raises(ValueError, match="only classic 9×9"):
        sudoku_audit.rate("1..4.4..2..3..2.")
