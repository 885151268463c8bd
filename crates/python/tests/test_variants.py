import numpy as np
import polars as pl
import pytest
import sudoku_audit
from conftest import numbers
from sudoku_audit import spark

MAP = "111222233114442233114552333114522633444555666774885699777855699778866699778888999"


@pytest.fixture(scope="module")
def mixed(command, tmp_path_factory):
    """Puzzles of each variant under each name, with and without a map, and then all of them turned."""
    puzzles = [
        puzzle
        for variant in ("classic", "x", "hyper")
        for puzzle in command.lines("generate", "--count=4", "--unique", f"--variant={variant}")
    ]
    rows = [
        (puzzle, variant, regions)
        for puzzle in [*puzzles, "123" + "." * 78]
        for variant in (None, "Diagonal", "windoku", "jigsaw")
        for regions in (None, MAP, MAP[1:])
    ]
    rows += [(puzzle[::-1], variant, regions and regions[::-1]) for puzzle, variant, regions in rows]
    frame = pl.DataFrame(rows, ["puzzle", "variant", "regions"], orient="row")
    path = tmp_path_factory.mktemp("mixed") / "mixed.csv"
    frame.write_csv(path)
    return frame, path


def test_columns_of_rules_give_the_commands_verdicts(command, mixed):
    frame, path = mixed
    rules = {"variant": frame["variant"], "regions": frame["regions"]}
    verdicts = sudoku_audit.check(frame["puzzle"], unique=True, duplicates=True, **rules)
    assert list(verdicts) == command.verdicts(len(frame), path, "--unique", "--duplicates")
    assert verdicts.counts().keys() >= {"malformed", "conflict", "multiple-solutions", "duplicate"}


def test_rules_that_cannot_be_checked_never_pass(tmp_path):
    puzzle = "123" + "." * 78
    assert list(sudoku_audit.check([puzzle], variant=["thermo"])) == [("malformed",)]
    (tmp_path / "bank.csv").write_text(f"puzzle,variant\n{puzzle},thermo\n")
    with pytest.raises(sudoku_audit.AuditError, match="thermo"):
        sudoku_audit.audit(tmp_path / "bank.csv")


@pytest.mark.parametrize("rules", [{"variant": "x"}, {"variant": "x,hyper"}, {"box": "3x2"}, {"size": 8}])
def test_one_rule_serves_all_rows(command, tmp_path, rules):
    flags = [f"--{key}={value}" for key, value in rules.items()]
    command.run("generate", "--count=5", "--unique", "--with-solutions", *flags, "-o", tmp_path / "bank.csv")
    puzzles, solutions = zip(*(row.split(",") for row in (tmp_path / "bank.csv").read_text().split()[1:]))
    assert sudoku_audit.check(numbers(puzzles), numbers(solutions), minimal=True, **rules).ok.all()
    assert sudoku_audit.solve(list(puzzles), **rules) == list(solutions)
    assert sudoku_audit.audit(tmp_path / "bank.csv", minimal=True, **rules)


def test_maps_may_be_an_array():
    clash = ["..5" + "." * 24 + "5" + "." * 53] * 2
    maps = np.stack([numbers([MAP])[0], np.arange(81) // 27 * 3 + np.arange(81) % 9 // 3])
    assert list(sudoku_audit.check(clash, regions=maps)) == [("conflict",), ()]


def test_spark_follows_the_rules(session, command, mixed):
    _, path = mixed
    frame, rules = session.read.csv(str(path), header=True), {"variant_column": "variant", "regions_column": "regions"}
    failed = spark.with_verdicts(frame, unique=True, **rules).where("not ok").count()
    assert failed == command.summary(path, "--unique")["failed"]
    assert spark.duplicates(frame, **rules).count() == command.counts(path, "--duplicates")["duplicate"]
    failed = spark.with_verdicts(frame, variant="x").where("not ok").count()
    assert failed == command.summary(path, "--variant=x", "--variant-column=none", "--regions-column=none")["failed"]
