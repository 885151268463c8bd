"""What programs did with the first release, and what they stored. Nothing here may be changed to make a test pass."""

import pytest
import sudoku_audit
from conftest import ROOT, numbers

DATA = ROOT / "data"
TEST, TRAIN = ((DATA / name).read_text().split() for name in ("test.txt", "train.txt"))


def test_verdicts_are_a_sequence_with_masks_and_counts():
    puzzles, solutions = zip(*(line.split(",") for line in (DATA / "damaged.csv").read_text().split()[1:]))
    verdicts = sudoku_audit.check(list(puzzles), list(solutions), unique=True)
    assert not verdicts and len(verdicts) - verdicts.ok.sum() == 9
    assert verdicts.has("bad-solution").sum() == verdicts.counts()["bad-solution"] == 4
    assert verdicts.has("not-minimal").sum() == 0
    assert [verdicts[66], tuple(verdicts.explain(66))] == [("malformed",)] * 2


def test_solutions_and_forms():
    solved = numbers(sudoku_audit.solve(TEST, threads=2), int).reshape(50, 9, 9)
    assert sudoku_audit.check(TEST, solved, minimal=True, size=9, max_steps=100_000)
    assert sudoku_audit.count_solutions("1234" + "." * 12, limit=100) == 12
    assert sudoku_audit.minlex(TRAIN[119]) == sudoku_audit.minlex(TEST)[49]


def test_a_summary_has_attributes_and_keys():
    summary = sudoku_audit.audit(DATA / "test.txt", against=DATA / "train.txt", allow={"overlap": 2}, no_mmap=True)
    assert (summary.status, summary.findings["overlap"], summary["inputs"][0]["format"]) == ("pass", 2, "lines")
    assert [example["matches"]["record"] for example in summary.examples] == [17, 120]
    with pytest.raises(sudoku_audit.AuditError) as raised:
        sudoku_audit.audit(DATA / "nothing.txt")
    assert raised.value.summary.status == "error"


def test_a_configuration_and_a_baseline_of_version_1(tmp_path):
    (tmp_path / "bank.txt").write_text("11..............\n22..............\n")
    (tmp_path / "known").write_text("sudoku-audit baseline 1\nconflict\t11..............\t2\n")
    (tmp_path / "audit.toml").write_text('version = 1\ninputs = ["bank.txt"]\n[policy]\nbaseline = "known"\n')
    assert sudoku_audit.audit(config=tmp_path / "audit.toml")["baseline"] == {"known": 1, "new": 1, "fixed": 1}
