import pytest
from pyspark.sql import functions
from sudoku_audit import spark


def read(session, path):
    return session.read.csv(str(path), header=True).repartition(4)


def test_verdicts_equal_the_commands(session, command, damaged):
    frame = spark.with_verdicts(read(session, damaged), "puzzle", "solution", unique=True).cache()
    counts = frame.select(functions.explode("findings").alias("code")).groupBy("code").count().collect()
    assert dict(counts) == command.counts(damaged, "--unique")
    assert frame.where("not ok").count() == command.summary(damaged, "--unique")["failed"]
    assert session.sparkContext.defaultParallelism == 2


@pytest.mark.parametrize("match", ["exact", "equivalent", "solution"])
def test_matches_equal_the_commands(session, command, damaged, tmp_path, match):
    originals = command.lines("export", damaged)
    twins = [puzzle.replace(".", "0") for puzzle in originals[:50]] + [puzzle[::-1] for puzzle in originals[50:120]]
    twins += list(filter(None, command.lines("export", "--fields=solution", damaged)[120:150]))
    (tmp_path / "twins.csv").write_text("\n".join(["puzzle", *twins]))
    bank, others = read(session, damaged).select("puzzle"), read(session, tmp_path / "twins.csv")

    expected = command.counts(damaged, tmp_path / "twins.csv", "--duplicates", f"--match={match}")
    assert spark.duplicates(bank.union(others), match=match).count() == expected["duplicate"]
    flags = [f"--against={damaged}", f"--match={match}", "--allow-partial-reference"]
    leaked = spark.overlap(others, bank, match=match, allow_partial_reference=True)
    assert leaked.count() == command.counts(tmp_path / "twins.csv", *flags)["overlap"]


def test_minlex_equals_the_commands(session, command, damaged):
    forms = [row.minlex for row in spark.with_minlex(read(session, damaged)).collect() if row.minlex]
    assert sorted(forms) == sorted(command.lines("export", "--fields=minlex", damaged))


def test_no_leakage_check_passes_without_comparing(session, damaged):
    bank = read(session, damaged)
    with pytest.raises(ValueError, match="cannot be compared"):
        spark.overlap(bank, bank)
    with pytest.raises(ValueError, match="no records"):
        spark.overlap(bank, bank.limit(0))


def test_symbols_are_given_and_never_guessed(session, pairs):
    rows = [([int(cell.replace(".", "0")) - 1 for cell in puzzle],) for puzzle in pairs[0][:20]]
    frame = session.createDataFrame(rows, "puzzle array<int>")
    assert spark.with_verdicts(frame).where("ok").count() == 0
    assert spark.with_verdicts(frame, symbols="zero-based").where("ok").count() == 20
    assert spark.with_minlex(frame, symbols="zero-based").dropna().count() == 20
    assert spark.duplicates(frame.union(frame), match="solution", symbols="zero-based").count() == 20
    assert spark.overlap(frame, frame.limit(5), symbols="zero-based").count() == 5


def test_verdicts_refuse_to_match_within_batches(session, damaged):
    with pytest.raises(ValueError, match="spark.duplicates"):
        spark.with_verdicts(read(session, damaged), duplicates=True)


def test_ratings_equal_the_commands(session, command, damaged):
    frame = spark.with_ratings(read(session, damaged), fields=["rating", "technique", "depth"]).cache()
    rated = frame.where("rating is not null").select("rating", "technique", "depth").collect()
    lines = [f"{rating},{technique or ''},{depth}".replace("inf", ">9.4") for rating, technique, depth in rated]
    expected = command.lines("export", "--fields=rating,technique,depth", damaged)[1:]
    assert sorted(lines) == sorted(line for line in expected if line != ",,")
    verdicts = spark.with_verdicts(frame.where("depth >= 0"), rating_column="rating", max_rating=4.4)
    assert verdicts.where("not ok").count() == command.counts(damaged, "--max-rating=4.4")["too-hard"]
