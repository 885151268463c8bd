"""`stats`, against what pandas makes of the same records."""

import json

import jsonschema
import pandas as pd
import pytest
import sudoku_audit


@pytest.fixture
def frame(pairs):
    frame = pd.DataFrame({"puzzle": pairs[0] + pairs[0][:30], "solution": pairs[1] + pairs[1][:30]})
    return frame.assign(level=frame.index % 3, clues=81 - frame["puzzle"].str.count(r"\."))


def histogram(column):
    return {str(value): count for value, count in column.value_counts().items()}


def test_groups_of_a_parquet_file(frame, root, tmp_path):
    frame.to_parquet(tmp_path / "bank.parquet")
    guesses = frame["solution"].where(frame.index % 4 > 0, frame["puzzle"])
    guesses.to_csv(tmp_path / "guesses.txt", index=False, header=False)
    options = {"by": "level", "distinct": True, "rate": True, "solutions": tmp_path / "guesses.txt"}
    stats = sudoku_audit.stats(tmp_path / "bank.parquet", report=tmp_path / "card.json", **options)
    jsonschema.validate(stats, json.loads((root / "docs" / "stats.schema.json").read_text()))
    assert stats == json.loads((tmp_path / "card.json").read_text())
    for level, rows in frame.groupby("level"):
        group, is_right, blanks = stats["groups"][str(level)], rows.index % 4 > 0, 81 - rows["clues"]
        assert group["clues"] == histogram(rows["clues"])
        assert group["distinct"]["exact"] == rows["puzzle"].nunique()
        assert group["accuracy"]["puzzles"] == pytest.approx(is_right.mean())
        assert group["accuracy"]["cells"] == pytest.approx(blanks[is_right].sum() / blanks.sum())


@pytest.mark.parametrize("write", ["to_parquet", "to_feather"])
def test_booleans_and_dates_give_groups(frame, tmp_path, write):
    frame = frame.assign(is_test=frame.index < 30, day=pd.to_datetime(frame["level"], unit="D"))
    getattr(frame, write)(tmp_path / "bank")
    flags, days = (sudoku_audit.stats(tmp_path / "bank", by=by)["groups"] for by in ("is_test", "day"))
    assert {name: group["records"] for name, group in flags.items()} == {"true": 30, "false": 300}
    assert [group["records"] for group in days.values()] == [110] * 3


def test_splits_are_a_mapping(frame, tmp_path):
    parts = {"a": frame[:100], "b": frame[100:300], "c": frame[300:]}
    for name, rows in parts.items():
        rows.to_csv(tmp_path / name, index=False)
    stats = sudoku_audit.stats(split={"old": [tmp_path / "a", tmp_path / "b"], "new": tmp_path / "c"})
    assert stats["leakage"] == {"old": {"old": 0, "new": 30}, "new": {"old": 30, "new": 0}}
    with pytest.raises(ValueError, match="split is empty"):
        sudoku_audit.stats(split={"old": tmp_path / "a", "new": tmp_path.glob("none*")})
    with pytest.raises(ValueError, match="does nothing for stats"):
        sudoku_audit.stats(tmp_path / "a", unique=True)
    with pytest.raises(OSError, match="missing"):
        sudoku_audit.stats(tmp_path / "missing")
