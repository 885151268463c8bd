"""The commands that work on files."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import _labels, _worker
from ._mistakes import ensure_files

Input = str | os.PathLike[str]


class Summary(Mapping[str, Any]):
    """The JSON summary of `sudoku-audit check`, with its main keys as attributes.

    It is true if the data passes. `examples` holds the first findings, as lines of `--findings` do.
    """

    def __init__(self, data: dict[str, Any], examples: list[dict[str, Any]]) -> None:
        self._data = data
        self.status: str = data["status"]
        self.complete: bool = data["complete"]
        self.records: int = data["records"]
        self.failed: int = data["failed"]
        self.findings: dict[str, int] = data["findings"]
        self.examples = examples

    def __getitem__(self, key: str) -> Any:
        return self._data[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def __bool__(self) -> bool:
        return self.status == "pass"

    def __repr__(self) -> str:
        return f"Summary(status={self.status!r}, records={self.records}, findings={self.findings})"


class AuditError(Exception):
    """The audit could not be done or finished. `summary` has whatever was read."""

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary)
        self.summary = summary

    def __str__(self) -> str:
        return "; ".join(self.summary["errors"])


def _texts(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={entry}" for name, entry in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, (str, bytes, os.PathLike)):
        return [text for item in value if item is not None for text in _texts(item)]
    return [os.fsdecode(value) if isinstance(value, (bytes, os.PathLike)) else str(value)]


def _keywords(options: Mapping[str, object]) -> _worker.Keywords:
    """None and False leave an option as it is, except that `header=False` says that there is none."""
    keywords: _worker.Keywords = []
    for name, value in options.items():
        if value is None or (value is False and name != "header"):
            continue
        if name == "grade" and isinstance(value, Mapping):
            value = _labels.ranges(value)
        if name == "box" and isinstance(value, tuple):
            value = _labels.box(value)
        setting = value if isinstance(value, bool) else _texts(value)
        if setting != []:
            keywords.append((name, setting))
        elif name in ("against", "solutions"):
            raise ValueError(f"`{name}` is empty, so nothing would be compared; did a glob match no file?")
    return keywords


def _paths(inputs: Input | Iterable[Input]) -> list[Input]:
    inputs = list(inputs) if isinstance(inputs, Iterator) else inputs
    ensure_files(inputs, "inputs")
    return [inputs] if isinstance(inputs, (str, os.PathLike)) else list(inputs)


def audit(inputs: Input | Iterable[Input] = (), **options: object) -> Summary:
    """Audit files or folders, as `sudoku-audit check` does, and return the summary.

    Each option of `check` is a keyword: `unique=True`, `against="train.csv"`, `report=["a.html", "a.xml"]`,
    `allow={"malformed": "1%"}`. Data that fails gives a summary whose `status` is "fail". An audit that
    cannot be finished raises `AuditError`, and an unknown option or value raises `ValueError`.
    Frames, arrays and lists of grids raise `TypeError`: they go to `sudoku_audit.check`.
    """
    paths = _paths(inputs)
    for keyword in ("against", "solutions"):
        if not isinstance(files := options.get(keyword), bool):
            ensure_files(files, keyword)
    summary = Summary(*json.loads(_worker.run("check", _keywords({**options, "inputs": paths}))))
    if summary.status == "error":
        raise AuditError(summary)
    return summary


def _run(command: str, options: Mapping[str, object]) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(_worker.run(command, _keywords(options)))
    if "error" in result:
        raise OSError(result["error"])
    for warning in result.get("warnings", []):
        warnings.warn(warning, stacklevel=3)
    return result


def stats(inputs: Input | Iterable[Input] = (), **options: object) -> dict[str, Any]:
    """Describe files or folders, and return what `sudoku-audit stats --json` prints.

    Each option of that command is a keyword: `by="difficulty"`, `split={"train": "a.csv", "test": ["b.csv"]}`,
    `distinct=True`, `report="card.md"`. An input that cannot be read to its end raises `OSError`.
    """
    if options.get("solutions") is not None:
        ensure_files(options["solutions"], "solutions")
    if isinstance(split := options.get("split"), Mapping):
        files = {name: _paths(paths) for name, paths in split.items()}
        if not all(files.values()):
            raise ValueError("a split is empty, so nothing would be compared; did a glob match no file?")
        options["split"] = [f"{name}={os.fsdecode(path)}" for name, paths in files.items() for path in paths]
    return _run("stats", {**options, "inputs": _paths(inputs)})


def export(inputs: Input | Iterable[Input], output: Input, **options: object) -> dict[str, Any]:
    """Write the records to one file, as `sudoku-audit export` does, and return the counts `rows` and `left_out`.

    Each option of that command is a keyword: `fields=["puzzle", "rating"]`, `keep="all"`, `sort="rating:desc"`.
    A malformed record is left out with a warning. An input that cannot be read to its end raises `OSError`.
    """
    if options.get("solutions") is not None:
        ensure_files(options["solutions"], "solutions")
    return _run("export", {**options, "inputs": _paths(inputs), "output": output})


def split(inputs: Input | Iterable[Input], output: Input, **options: object) -> dict[str, Any]:
    """Write one file for each part into the folder `output`, and return what `sudoku-audit split --json` prints.

    Each option of that command is a keyword: `into={"train": 80, "test": 20}`, `stratify="rating"`, `seed=7`.
    A record that cannot be compared with the others raises `OSError`.
    """
    return _run("split", {**options, "inputs": _paths(inputs), "output": output})


def infer(inputs: Input | Iterable[Input], output: Input | None = None, **options: object) -> str:
    """Return the configuration that `sudoku-audit infer` prints, and write it to `output` if that is given."""
    configuration: str = _run("infer", {**options, "inputs": _paths(inputs), "output": output})["configuration"]
    return configuration


def index_add(index: Input, inputs: Input | Iterable[Input] = (), **options: object) -> dict[str, Any]:
    """Create or extend an index for `audit(against=...)`, and return what `sudoku-audit index add --json` prints.

    Each option of that command is a keyword, as in `match="exact"`. An add that fails raises `OSError`, and leaves
    the index as it was.
    """
    return _run("index add", {**options, "inputs": [index, *_paths(inputs)]})


def index_info(index: Input) -> dict[str, Any]:
    """Verify an index, and return what `sudoku-audit index info --json` prints. A damaged one raises `OSError`."""
    return _run("index info", {"inputs": index})
