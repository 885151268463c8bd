"""Alphabets and layouts of numbers, beside what the command makes of them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sudoku_audit as sa
from conftest import numbers

ALPHABETS = {
    "digits": lambda values: values,
    "plus-one": lambda values: values + 1,
    "minus-one": lambda values: np.where(values == 0, -1, values),
    "zero-based": lambda values: values - 1,
}
CONTAINERS = {
    "int8": lambda array: array.astype("i1"),
    "int64": lambda array: array,
    "fortran floats": lambda array: np.asfortranarray(array.reshape(-1, 9, 9), "f4"),
    "lists": np.ndarray.tolist,
    "arrays": list,
    "arrow": lambda array: pa.array(array.tolist()),
    "polars": lambda array: pl.Series(array.reshape(-1, 9, 9)),
    "nullable frame": lambda array: pd.DataFrame(array, dtype="Int8"),
    "objects": lambda array: array.astype(object),
}


@pytest.mark.parametrize("make", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_alphabets_are_recognised_as_in_files(command, pairs, tmp_path, alphabet, make):
    values = numbers(pairs[0], int)
    values[5, :2], values[6, 40], values[250, 3] = 7, 10, -2
    stored = ALPHABETS[alphabet](values)
    np.save(tmp_path / "stored.npy", stored)
    findings = command.findings(tmp_path / "stored.npy")
    assert [finding["record"] - 1 for finding in findings] == [5, 6, 250]
    for symbols in (None, alphabet):
        verdicts = sa.check(make(stored), symbols=symbols)
        assert np.flatnonzero(~verdicts.ok).tolist() == [5, 6, 250]
        for finding in findings:
            assert verdicts.explain(finding["record"] - 1) == {finding["code"]: finding["message"]}


def test_grids_and_solutions_are_recognised_each_for_itself(pairs):
    puzzles, solutions = numbers(pairs[0]) + 1, numbers(pairs[1]) - 1
    solutions[3] = solutions[4]
    for grids in (puzzles, pairs[0]):
        assert list(sa.check(grids, solutions)) == [()] * 3 + [("solution-mismatch",)] + [()] * 296
    assert sa.check(solutions, complete=True)


def test_symbols_overrule_the_guess(pairs):
    shifted = numbers(pairs[0][:5]) + 1
    assert sa.solve(shifted, symbols="plus-one") == pairs[1][:5]
    assert sa.minlex(shifted, symbols="plus-one") == sa.minlex(pairs[0][:5])
    assert not sa.check(shifted, symbols="digits").ok.any()
    assert sa.count_solutions(np.ones(16, int), limit=1000, symbols="plus-one") == 288
    assert sa.solve(shifted, symbols="digits") == sa.minlex(shifted, symbols="digits") == [None] * 5


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "u8"])
def test_the_largest_unsigned_number_is_not_minus_one(pairs, dtype):
    wrapped = ALPHABETS["minus-one"](numbers(pairs[0][:5], int)).astype(dtype)
    for symbols in (None, "minus-one", "zero-based"):
        assert sa.check(wrapped, symbols=symbols).counts() == {"malformed": 5}


def test_a_stray_number_changes_no_alphabet(pairs):
    array = numbers(pairs[0][:3], "i1")
    array[0, pairs[0][0].index(".")], array[1, 0] = -1, 10
    assert list(sa.check(array)) == [("malformed",), ("malformed",), ()]


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_a_null_is_a_blank_in_every_alphabet(pairs, alphabet):
    values = numbers(pairs[0][:20], int)
    masked = np.ma.array(ALPHABETS[alphabet](values), mask=values == 0)
    for grids in (masked, masked.tolist(), pa.array(masked.tolist()), pd.DataFrame(masked.tolist(), dtype="Int8")):
        assert sa.minlex(grids, symbols=alphabet) == sa.minlex(pairs[0][:20])


def test_letters_and_prose(pairs):
    lettered = [puzzle.translate(str.maketrans("123456789", "ABCDEFGHI")) for puzzle in pairs[0]]
    prompts = [f"Solve this one: {puzzle}" for puzzle in pairs[0]]
    for rows in (lettered, prompts):
        assert sa.solve(pl.Series([*rows, "no grid"])) == [*pairs[1], None]
    assert sa.check(pairs[0], symbols="letters").counts() == {"malformed": 300}


@pytest.mark.parametrize("shape", [(81,), (9, 9)])
def test_pairs_are_puzzles_with_their_solutions(pairs, shape):
    both = np.stack([numbers(pairs[0]), numbers(pairs[1])], axis=1).reshape(-1, 2, *shape)
    both[2, 1] = both[3, 1]
    for grids in (both, list(both), both.astype(object)):
        assert sa.check(grids).counts() == sa.check(pairs[0], grids).counts() == {"solution-mismatch": 1}
    assert sa.check(both, pairs[1])
    assert sa.solve(both) == pairs[1]


@pytest.mark.parametrize("dtype", ["?", "u1", "f4"])
@pytest.mark.parametrize("shape", [(81, 9), (9, 9, 9), (81, 10), (9, 9, 10)])
def test_one_hot(pairs, shape, dtype):
    hot = np.eye(10, dtype=dtype)[numbers(pairs[0] * 4)][..., -shape[-1] :]
    assert sa.solve(hot.reshape(-1, *shape)) == pairs[1] * 4
    hot[1100, 10, :2] = 1
    verdicts = sa.check(hot.reshape(-1, *shape))
    assert verdicts.counts() == {"malformed": 1}
    assert verdicts.explain(1100)["malformed"].startswith("r2c2 is not one-hot")


@pytest.mark.parametrize("stray", [0.5, 2, -1, np.nan])
def test_one_hot_has_only_zeros_and_ones(stray):
    hot = np.zeros((2, 81, 9))
    hot[1, 80, 4] = stray
    assert list(sa.check(hot)) == [(), ("malformed",)]


def test_one_hot_has_no_alphabet(pairs):
    hot = np.eye(10)[numbers(pairs[1])][..., 1:]
    hot[..., 8] = 0
    assert sa.check(hot, complete=True).counts() == {"incomplete": 300}


def test_one_hot_pairs_with_their_classes_first(command, pairs, tmp_path):
    both = np.stack([numbers(pairs[0]), numbers(pairs[1])], axis=1).reshape(-1, 2, 9, 9)
    hot = np.moveaxis(np.eye(10, dtype="u1")[both], -1, 2)
    hot[1, 0, :, 0, 0], hot[2, 1] = 1, hot[3, 1]
    np.save(tmp_path / "hot.npy", hot)
    expected = [(), ("malformed",), ("solution-mismatch",)] + [()] * 297
    assert list(sa.check(hot)) == command.verdicts(300, tmp_path / "hot.npy") == expected
