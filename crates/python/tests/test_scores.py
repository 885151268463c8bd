"""A model's answers get the same scores in memory and in files."""

import contextlib
import json
import random
import sqlite3

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sudoku_audit as sa
from conftest import numbers


def swapped(grid, first, second):
    return grid.translate(str.maketrans(first + second, second + first))


def cases(puzzle, solution):
    """Replies with their outcomes."""
    blank = puzzle.index(".")
    wrong = solution[:blank] + str(int(solution[blank]) % 9 + 1) + solution[blank + 1 :]
    block = "\n".join(" ".join(solution[9 * row :][:9]) for row in range(9))
    return [
        (solution, "solved"),
        (f"Puzzle {puzzle} has the solution {solution}.", "solved"),
        (f"First {wrong}. No.\n<answer>\n{block}\n</answer>\nThat fits {puzzle}", "solved"),
        (f"{'Let me think. ' * 1000}\n```\n{block}\n```", "solved"),
        (f"\\boxed{{{wrong}}} and not {solution}", "conflict"),
        (f"The puzzle is {puzzle}", "incomplete"),
        (swapped(solution, *sorted(set(puzzle) - {"."})[:2]), "changed-clue"),
        ("I cannot solve this.", "no-answer"),
        (solution[:80], "no-answer"),
        ("", "no-answer"),
        (None, "no-answer"),
    ]


@pytest.fixture
def scored(pairs):
    replies = [cases(*pair)[row % 11] for row, pair in enumerate(zip(*pairs))]
    return pd.DataFrame({"id": range(300), "puzzle": pairs[0]}).assign(
        response=[reply for reply, _ in replies], outcome=[outcome for _, outcome in replies]
    )


def test_each_row_is_scored_by_itself(scored):
    outcomes, shares = sa.score(scored["puzzle"], scored["response"])
    assert outcomes == scored["outcome"].tolist()
    assert [sa.score(row.puzzle, row.response) for row in scored.itertuples()] == list(zip(outcomes, shares))
    blanks = scored["puzzle"][4].count(".")
    assert shares[:6] + shares[7:11] == [1, 1, 1, 1, (blanks - 1) / blanks, 0, 0, 0, 0, 0]


def test_neighbours_do_not_matter(pairs):
    letters = [solution.translate(str.maketrans("123456789", "ABCDEFGHI")) for solution in pairs[1][1:4]]
    puzzles, answers = [*pairs[0][:4], "1..4.4..2..3..2.", "7" * 81], [pairs[1][0], *letters, "1234341221434321", ""]
    assert sa.score(puzzles, answers).outcome == ["solved"] * 5 + [None]
    assert sa.check(pairs[0][:4], answers[:4])


def test_no_answer_raises(pairs):
    pieces = ["<answer>", "</answer>", "\\boxed{", "}", "```", "\\", "&", "[", "\n", "1 2 3", "\ud800", "\0", "é", "."]
    choose = random.Random(1).choices
    junk = [None, "", 7, 1.5, {}, [], [None], b"\xff", object(), *("".join(choose(pieces, k=40)) for _ in range(500))]
    assert sa.score([pairs[0][0]] * len(junk), junk) == (["no-answer"] * len(junk), [0] * len(junk))
    assert {sa.score(pairs[0][0], item) for item in junk} == {("no-answer", 0)}
    assert sa.score(pairs[0][:81], [7] * 81).cells_right == [0] * 81


def test_prompts_chats_arrays_and_variants(pairs):
    puzzles, solutions = pairs[0][:3], pairs[1][:3]
    prompts = [[{"role": "user", "content": f"Solve {puzzle} please"}] for puzzle in puzzles]
    chats = [[{"role": "assistant", "content": f"It is {solution}"}] for solution in solutions]
    assert sa.score(prompts, chats).cells_right == [1, 1, 1]
    helped = [{"role": "assistant", "content": "I will ask."}, {"role": "tool", "content": solutions[0]}]
    assert sa.score(puzzles[0], helped) == sa.score(puzzles[0], helped[1:]) == ("no-answer", 0)
    assert sa.score(numbers(puzzles), numbers(solutions) + 1).cells_right == [1, 1, 1]
    assert sa.score(puzzles[0], solutions[0], variant="x").outcome in ("conflict", None)
    with pytest.raises(ValueError, match="3 puzzles but 2 answers"):
        sa.score(puzzles, solutions[:2])


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet", "json"])
def test_files_are_joined_by_id(tmp_path, scored, command, ending):
    scored[["id", "puzzle"]].to_csv(tmp_path / "test.csv", index=False)
    replies = scored[["id", "response"]].drop(index=0).sample(frac=1, random_state=1)
    path = tmp_path / f"replies.{ending}"
    if ending.startswith("json"):
        replies.to_json(path, orient="records", lines=ending == "jsonl")
    else:
        getattr(replies, f"to_{ending}")(path, index=False)
    expected = ["no-answer", *scored["outcome"][1:]]
    sa.export(tmp_path / "test.csv", tmp_path / "out.csv", solutions=path, fields="outcome", chunk_size="2000")
    assert pd.read_csv(tmp_path / "out.csv")["outcome"].tolist() == expected
    figures = json.loads(command.run("stats", "--json", "--rate", tmp_path / "test.csv", "--solutions", path).stdout)
    assert figures["accuracy"]["outcomes"] == {outcome: expected.count(outcome) for outcome in set(expected)}
    assert sum(sum(own["outcomes"].values()) for own in figures["accuracy"]["by_rating"].values()) == 300
    assert sa.audit(tmp_path / "test.csv", solutions=path).failed == 300 - expected.count("solved")


@pytest.mark.parametrize(
    ("puzzle_ids", "answer_ids", "words"),
    [([1, 2], [2, 3], "no puzzle has"), ([1, 2], [1, 1], "repeats the id"), ([1, 1], [1, 2], "two puzzles")],
)
def test_ids_that_do_not_fit_are_an_error(tmp_path, pairs, puzzle_ids, answer_ids, words):
    pd.DataFrame({"id": puzzle_ids, "puzzle": pairs[0][:2]}).to_csv(tmp_path / "test.csv", index=False)
    pd.DataFrame({"id": answer_ids, "answer": pairs[1][:2]}).to_csv(tmp_path / "replies.csv", index=False)
    with pytest.raises(sa.AuditError, match=words):
        sa.audit(tmp_path / "test.csv", solutions=tmp_path / "replies.csv")
    assert sa.audit(tmp_path / "test.csv", solutions=tmp_path / "replies.csv", id_column="none")


def test_replies_without_a_grid_are_scored_and_not_the_stored_solutions(tmp_path, pairs):
    frame = pd.DataFrame({"puzzle": pairs[0], "solution": pairs[1], "response": "I cannot solve this."})
    frame.to_json(tmp_path / "run.jsonl", orient="records", lines=True)
    frame[["response"]].to_json(tmp_path / "only.jsonl", orient="records", lines=True)
    for replies in ("run.jsonl", "only.jsonl"):
        with pytest.warns(UserWarning, match="no grid"):
            figures = sa.stats(tmp_path / "run.jsonl", solutions=tmp_path / replies)
        assert figures["accuracy"]["outcomes"]["no-answer"] == 300


def test_masks_small_floats_and_tensors_work_as_in_files(pairs):
    hard = "1....7.9..3..2...8..96..5....53..9...1..8...26....4...3......1..4......7..7...3.."
    puzzles = [hard, pairs[0][0]]
    ratings = sa.rate(puzzles).astype(np.float32)
    assert sa.check(puzzles, stored_ratings=ratings)
    masked = sa.check(puzzles, stored_ratings=np.ma.array(ratings, mask=[False, True]))
    assert "no rating is stored" in masked.explain(1)["wrong-rating"]
    assert sa.check(puzzles, variant=np.ma.array(["x", "x"], mask=True))
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(numbers(pairs[0]).reshape(-1, 9, 9))
    assert sa.solve(tensors) == pairs[1]


def outcomes(folder, pairs, replies):
    pd.DataFrame({"id": range(3), "puzzle": pairs[0][:3]}).to_csv(folder / "test.csv", index=False)
    sa.export(folder / "test.csv", folder / "out.csv", solutions=folder / replies, fields="outcome")
    return pd.read_csv(folder / "out.csv")["outcome"].tolist()


def test_a_batch_of_responses_is_joined_by_its_custom_ids(tmp_path, pairs):
    def line(row, text):
        body = {"id": f"chat-{row}", "choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]}
        return json.dumps({"id": f"batch-{row}", "custom_id": str(row), "response": {"body": body}}) + "\n"

    lines = [line(2, f"It is {pairs[1][2]}"), line(1, "I give up."), line(0, pairs[1][0])]
    (tmp_path / "batch.jsonl").write_text("".join(lines))
    assert outcomes(tmp_path, pairs, "batch.jsonl") == ["solved", "no-answer", "solved"]


def test_a_very_long_reply_is_read_whole_or_refused(tmp_path, pairs):
    replies = pd.DataFrame({"reply": [pairs[1][0], "Hmm. " * 300_000 + pairs[1][1], pairs[1][2]]})
    replies.to_parquet(tmp_path / "replies.parquet")
    with contextlib.closing(sqlite3.connect(tmp_path / "replies.db")) as database:
        replies.to_sql("replies", database, index=False)
    for name in ("replies.parquet", "replies.db"):
        assert outcomes(tmp_path, pairs, name) == ["solved"] * 3
    replies.to_csv(tmp_path / "replies.csv", index=False)
    replies.to_json(tmp_path / "replies.jsonl", orient="records", lines=True)
    for name in ("replies.csv", "replies.jsonl"):
        with pytest.raises(OSError, match="limit of 1 MiB"):
            outcomes(tmp_path, pairs, name)


def chat(*turns):
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


SHAPES = {
    "turns": lambda said, other: chat(("user", "Solve"), ("assistant", other), ("user", "Sure?"), ("assistant", said)),
    "told": lambda said, other: chat(("user", "Solve"), ("assistant", said), ("user", f"It was {other}")),
    "beside gold": lambda said, other: {**chat(("user", "Solve"), ("assistant", said)), "solution": other},
    "reasoning": lambda said, other: {
        "choices": [{"message": {"role": "assistant", "reasoning_content": other, "content": said}}]
    },
    "flat reasoning": lambda said, other: {"reasoning_content": other, "content": said},
    "thought": lambda said, other: {
        "response": {"content": {"role": "model", "parts": [{"text": other, "thought": True}, {"text": said}]}}
    },
    "blocks": lambda said, other: {
        "message": {"role": "assistant", "content": [{"type": "thinking", "thinking": other}, {"text": said}]}
    },
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("right", [[], [1], [0, 1, 2]])
def test_only_what_the_model_finally_says_is_scored(tmp_path, pairs, shape, right):
    said = [f"It is {pairs[1][row]}" if row in right else "I give up." for row in range(3)]
    lines = [json.dumps({"sample_id": row, **SHAPES[shape](said[row], pairs[1][row])}) for row in (2, 0, 1)]
    (tmp_path / "log.jsonl").write_text("\n".join(lines))
    assert outcomes(tmp_path, pairs, "log.jsonl") == ["solved" if row in right else "no-answer" for row in range(3)]


@pytest.mark.parametrize(("gold", "own"), [("solution", "gpt4"), ("ground_truth", "generated_text")])
def test_the_right_solutions_are_not_scored_in_place_of_a_model(tmp_path, pairs, gold, own):
    answers = pairs[1][3:6] if own == "gpt4" else "I cannot solve this."
    pd.DataFrame({gold: pairs[1][:3], own: answers}).to_csv(tmp_path / "log.csv", index=False)
    with pytest.raises(OSError, match="could each be the solution"):
        outcomes(tmp_path, pairs, "log.csv")
