"""Scores a model's answers."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _labels, _native
from ._grids import or_blanks, read_column
from ._settings import Settings, Symbols

if TYPE_CHECKING:
    from ._buffers import Column

_DEFAULTS = Settings()


class Score(NamedTuple):
    """The result of `score`. For a column of puzzles, each field is a list with an item for each row."""

    #: "solved", "no-answer", "incomplete", "changed-clue" or "conflict". It is None if the puzzle is not valid.
    outcome: Any
    #: The share of the puzzle's blank cells that the answer has right, from 0.0 to 1.0.
    cells_right: Any


def score(
    puzzles: object,
    answers: object,
    *,
    variant: object = None,
    regions: object = None,
    cages: object = None,
    cage_base: int | None = None,
    box: _labels.Box = None,
    size: int | None = None,
    symbols: Symbols | None = None,
    max_steps: int | None = None,
    threads: int | None = None,
) -> Score:
    """Score each answer against its puzzle. This is safe as a reward function.

    An answer is a grid, a model's reply or a list of chat messages. Of a reply, the grid in the last `<answer>`,
    `\\boxed{}` or code fence counts, and else the last grid. Anything without a grid scores 0 and raises nothing.
    A row's result never depends on the other rows. Unequal lengths raise `ValueError`.
    """
    column = _read_puzzles(or_blanks(puzzles, cages), size)
    rules = _labels.rules(variant, regions, box, is_single=column.is_single)
    rules |= _labels.cages(cages, cage_base, is_single=column.is_single)
    is_plain = not rules and size is None and symbols is None and threads is None and max_steps is None
    settings = _DEFAULTS if is_plain else Settings(size, symbols, threads, max_steps, **rules)
    rows = _native.score(column, _read_answers([answers] if column.is_single else answers, size), settings)
    if column.is_single:
        return Score(*rows[0])
    return Score([outcome for outcome, _ in rows], [share for _, share in rows])


def _content(item: object) -> object:
    """The text of a chat message, or of the last one in a list. Anything else stays as it is."""
    if isinstance(item, (list, tuple)) and item and isinstance(item[-1], Mapping):
        item = item[-1]
    return _content(item.get("content", item.get("text"))) if isinstance(item, Mapping) else item


def _reply(item: object) -> object:
    """The same, but of a chat only the model's own messages count. A tool could have solved the puzzle for it."""
    if isinstance(item, (list, tuple)) and item and all(isinstance(message, Mapping) for message in item):
        item = [message for message in item if message.get("role") not in ("system", "tool", "user")]
    return _content(item)


def _read_puzzles(puzzles: Any, size: int | None) -> "Column":
    if isinstance(puzzles, list) and puzzles and not isinstance(puzzles[0], str):
        puzzles = list(map(_content, puzzles))
    return read_column(puzzles, size)


def _read_answers(answers: Any, size: int | None) -> "Column":
    """Each item is one row, whatever it is and whatever the others are."""
    from ._objects import from_objects, plain

    if isinstance(answers, (str, bytes)) or answers is None:
        return from_objects([answers], size)
    if not isinstance(answers, Sequence):
        try:
            column = read_column(answers, size)
            if not column.is_single and not column.reasons:
                return column.solutions or column
        except (TypeError, ValueError):
            pass
        answers = answers.to_pylist() if hasattr(answers, "to_pylist") else plain(answers)
    return from_objects([item if type(item) is str else _reply(plain(item)) for item in answers], size)
