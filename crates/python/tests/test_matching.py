"""`duplicates=` and `against=`, beside the command."""

from pathlib import Path

import numpy as np
import pytest
import sudoku_audit as sa
from conftest import numbers

SOUND = "1..4.4..2..3..2."


@pytest.mark.parametrize("match", ["exact", "equivalent", "solution"])
def test_matches_equal_the_commands(command, damaged, tmp_path, match):
    bank = [line.split(",")[0] for line in damaged.read_text().splitlines()[1:]]
    solved = list(filter(None, sa.solve(bank[120:150])))
    twins = [puzzle.replace(".", "0") for puzzle in bank[:50]] + [puzzle[::-1] for puzzle in bank[50:120]] + solved
    rows, reference = bank[:2500] + twins, bank[2400:] + twins[::3]
    for name, grids in (("rows.csv", rows), ("reference.csv", reference)):
        (tmp_path / name).write_text("id,puzzle\n" + "".join(f"{nth},{grid}\n" for nth, grid in enumerate(grids)))
    args = [tmp_path / "rows.csv", "--duplicates", "--against", tmp_path / "reference.csv", f"--match={match}"]
    args.append("--allow-partial-reference")

    with pytest.warns(UserWarning, match="rows of the reference set could not be compared"):
        verdicts = sa.check(rows, duplicates=True, against=reference, match=match, allow_partial_reference=True)
    assert list(verdicts) == command.verdicts(len(rows), *args)
    assert verdicts.has("duplicate").any() and verdicts.has("overlap").any()
    assert verdicts.has("not-compared").any() == (match == "solution")
    for finding in command.findings(*args):
        message = verdicts.explain(finding["record"] - 1)[finding["code"]]
        if twin := finding.get("matches"):
            assert message.removesuffix(" of the reference set").endswith(f" row {twin['record'] - 1}")
        else:
            assert message == finding["message"]


def test_each_keyword_finds_only_its_own(pairs):
    rows, reference = [*pairs[0][:3], pairs[0][0][::-1]], pairs[0][2:9]
    assert list(sa.check(rows, duplicates=True)) == [(), (), (), ("duplicate",)]
    assert list(sa.check(rows, against=reference)) == [(), (), ("overlap",), ()]
    assert sa.check(rows, duplicates=True).explain(-1) == {"duplicate": "equivalent to row 0"}
    assert sa.check(rows, against=rows[1]).explain(1) == {"overlap": "equivalent to row 0 of the reference set"}


def test_a_reference_is_read_by_its_own_content(pairs):
    values = numbers(pairs[0], int)
    for reference in (pairs[0], values, values + 1, values - 1, np.eye(10)[values]):
        verdicts = sa.check(values[:9] + 1, against=reference, match="exact", symbols="plus-one")
        assert verdicts.counts() == {"overlap": 9}


def test_sixteen_is_matched_exactly():
    assert list(sa.check(["1" + "." * 255] * 2, duplicates=True, match="exact")) == [(), ("duplicate",)]


def test_a_solved_reference_is_a_warning(pairs):
    with pytest.warns(UserWarning, match="holds solved grids"):
        assert sa.check(pairs[0], against=pairs[1])


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"against": []}, ValueError, "no rows that can be compared"),
        ({"against": np.zeros((0, 16))}, ValueError, "no rows that can be compared"),
        ({"against": ["11" + "." * 14], "allow_partial_reference": True}, ValueError, "no rows that can be"),
        ({"against": [SOUND, None]}, ValueError, "row 1 cannot be compared"),
        ({"against": ["." * 16], "match": "solution"}, ValueError, "no unique solution"),
        ({"against": ["." * 81]}, ValueError, "no 4×4 grids"),
        ({"against": ["." * 81], "size": 4, "allow_partial_reference": True}, ValueError, "no 4×4 grids"),
        ({"duplicates": True, "size": 16}, ValueError, 'use match="exact"'),
        ({"duplicates": True, "match": "similar"}, ValueError, "the choices are exact"),
        ({"match": "exact"}, ValueError, "nothing to match"),
        ({"allow_partial_reference": True}, ValueError, "needs against"),
        ({"against": "train.txt"}, TypeError, "call sudoku_audit.audit"),
        ({"against": Path("train.txt")}, TypeError, "call sudoku_audit.audit"),
        ({"against": [__file__]}, TypeError, "call sudoku_audit.audit"),
    ],
)
def test_no_leakage_check_passes_without_comparing(keywords, error, words):
    with pytest.raises(error, match=words):
        sa.check([SOUND], **keywords)
