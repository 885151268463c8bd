"""Inputs and jobs off the quickest path, which the benchmark times and scripts/instructions counts."""

import json
import math
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from harness import BINARY, ROOT, planted, run

SYMBOLS = "0123456789ABCDEFG"


@dataclass
class Workload:
    """The arguments of `check`, and what it must find."""

    args: str
    records: int
    findings: dict[str, int] = field(default_factory=dict)


Maker = Callable[[Path, int], Workload]


def generate(folder: Path, name: str, count: int, flags: str = "") -> Workload:
    return Workload(name, count, planted(run(f"{BINARY} generate --count {count} {flags} -o {name}", folder)))


def generated(flags: str = "", options: str = "") -> Maker:
    def make(folder: Path, count: int) -> Workload:
        made = generate(folder, "generated.txt", count, flags)
        return Workload(f"{options} {made.args}", count, made.findings)

    return make


def killers(options: str) -> Maker:
    """The sample over and over, since making a unique killer takes far longer than checking it."""

    def make(folder: Path, count: int) -> Workload:
        lines = (ROOT / "data" / "killer.jsonl").read_text().splitlines()
        return Workload(f"{options} {save(folder, 'killers.jsonl', (lines * count)[:count])}", count)

    return make


def puzzles(folder: Path, count: int) -> list[str]:
    return run(f"{BINARY} generate --count {count}", folder).stdout.replace(".", "0").split()


def save(folder: Path, name: str, lines: Iterable[str]) -> str:
    (folder / name).write_text("".join(f"{line}\n" for line in lines))
    return name


def spelled(name: str, write: Callable[[str], str]) -> Maker:
    return lambda folder, count: Workload(save(folder, name, map(write, puzzles(folder, count))), count)


def cut(text: str, width: int) -> list[str]:
    return [text[start : start + width] for start in range(0, len(text), width)]


def spaced(puzzle: str) -> str:
    return "".join(" ".join(row) + "\n" for row in cut(puzzle, 9))


def boxed(puzzle: str) -> str:
    rows = [" | ".join(map(" ".join, cut(row, 3))) + "\n" for row in cut(puzzle.replace("0", "."), 9)]
    return "------+-------+------\n".join("".join(rows[top : top + 3]) for top in (0, 3, 6))


def nested_json(folder: Path, count: int) -> Workload:
    grids = [[list(map(int, row)) for row in cut(puzzle, 9)] for puzzle in puzzles(folder, count)]
    return Workload(save(folder, "nested.json", [json.dumps(grids)]), count)


def javascript(folder: Path, count: int) -> Workload:
    strings = (f'"{puzzle}",' for puzzle in puzzles(folder, count))
    return Workload(save(folder, "bank.js", ["const puzzles = [", *strings, "];"]), count)


def parquet_columns(folder: Path, count: int) -> Workload:
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    cells = np.frombuffer("".join(puzzles(folder, count)).encode(), np.uint8).reshape(-1, 81).astype(np.int64) - 48
    pq.write_table(pa.table({f"c{cell}": cells[:, cell] for cell in range(81)}), folder / "columns.parquet")
    return Workload("columns.parquet", count)


def known_findings(folder: Path, count: int) -> Workload:
    made = generate(folder, "damaged.txt", count, "--damage 1")
    run(f"{BINARY} check --write-baseline known.baseline {made.args}", folder)
    return Workload(f"--baseline known.baseline {made.args}", count, made.findings)


def solutions_apart(folder: Path, count: int) -> Workload:
    records = pairs(folder, count)
    solutions = save(folder, "solutions.txt", (solution for _, _, solution in records))
    return Workload(f"--solutions {solutions} {save(folder, 'puzzles.txt', (pair[1] for pair in records))}", count)


def pairs(folder: Path, count: int) -> list[tuple[int, str, str]]:
    """Each record's number, puzzle and solution."""
    lines = run(f"{BINARY} generate --count {count} --with-solutions", folder).stdout.replace(".", "0").split()[1:]
    return [(nth, line[:81], line[82:]) for nth, line in enumerate(lines, 1)]


def document(name: str, record: str, start: str = "", between: str = "\n", end: str = "") -> Maker:
    """A bank whose records are a format string of their number, puzzle and solution."""

    def make(folder: Path, count: int) -> Workload:
        records = between.join(record.format(*pair) for pair in pairs(folder, count))
        return Workload(save(folder, name, [start + records + end]), count)

    return make


def cyclic(height: int) -> list[int]:
    """The solved grid of tutorials, whose boxes have this height and three columns."""
    side = 3 * height
    return [(row % height * 3 + row // height + column) % side + 1 for row in range(side) for column in range(side)]


def shuffle(grid: list[int], height: int, rng: random.Random) -> str:
    """A random disguise of a grid whose boxes have this height."""
    side = math.isqrt(len(grid))

    def lines(group: int) -> list[int]:
        firsts = rng.sample(range(0, side, group), side // group)
        return [first + line for first in firsts for line in rng.sample(range(group), group)]

    names, rows, columns = [0, *rng.sample(range(1, side + 1), side)], lines(height), lines(side // height)
    return "".join(SYMBOLS[names[grid[row * side + column]]] for row in rows for column in columns)


def disguised(puzzles: list[str], count: int) -> list[str]:
    """So many lines that are disguises of some 9×9 or 16×16 puzzles, in a random order."""
    rng, height = random.Random(1), math.isqrt(math.isqrt(len(puzzles[0])))
    symbols = [".", *sorted(set("".join(puzzles)) - {"."})]
    grids = [list(map(symbols.index, puzzle)) for puzzle in puzzles]
    lines = [shuffle(grids[nth % len(grids)], height, rng).replace("0", ".") + "\n" for nth in range(count)]
    return rng.sample(lines, count)


def shuffles(grid: list[int], height: int, flags: str) -> Maker:
    """One grid in many disguises, so that all records but the first are duplicates."""

    def make(folder: Path, count: int) -> Workload:
        rng = random.Random(1)
        name = save(folder, "shuffles.txt", (shuffle(grid, height, rng) for _ in range(count)))
        return Workload(f"--duplicates {flags} {name}", count, {"duplicate": count - 1})

    return make


def thinned(grid: list[int], blanks: int) -> list[int]:
    gone = random.Random(1).sample(range(len(grid)), blanks)
    return [0 if cell in gone else digit for cell, digit in enumerate(grid)]


WORKLOADS: dict[str, Maker] = {
    "lines": generated(),
    "`puzzle,solution` CSV": generated("--with-solutions"),
    "`--solutions`": solutions_apart,
    "`--unique`": generated("--unique", "--unique"),
    "`--max-rating 4.4`": generated("--unique --max-rating 4.4", "--max-rating 4.4"),
    "`--duplicates`": generated("", "--duplicates"),
    "killers": killers(""),
    "`--unique`, killers": killers("--unique"),
    "4×4 lines": generated("--size 4"),
    "6×6 lines": generated("--size 6"),
    "16×16 lines": generated("--size 16"),
    "a compact JSON array": document("compact.json", '{{"id":{},"puzzle":"{}","solution":"{}"}}', "[", ",", "]"),
    "a pretty JSON array": document(
        "pretty.json", '  {{\n    "id": {},\n    "puzzle": "{}",\n    "solution": "{}"\n  }}', "[\n", ",\n", "\n]"
    ),
    "solutions below their puzzles": document("below.txt", "{1}\n{2}"),
    "nine-line grids": spelled("rows.txt", lambda puzzle: "Grid\n" + "\n".join(cut(puzzle, 9))),
    "SQL": document(
        "bank.sql",
        "INSERT INTO puzzles VALUES({},'{}','{}');",
        "CREATE TABLE puzzles (id INTEGER, puzzle TEXT, solution TEXT);\n",
    ),
    "YAML": document("bank.yaml", "- id: {}\n  puzzle: '{}'\n  solution: '{}'"),
    "XML": document(
        "bank.xml",
        '  <sudoku id="{}">\n    <puzzle>{}</puzzle>\n    <solution>{}</solution>\n  </sudoku>',
        '<?xml version="1.0"?>\n<bank>\n',
        end="\n</bank>",
    ),
    "rows with spaces": spelled("spaced.txt", spaced),
    "rows with boxes": spelled("boxed.txt", boxed),
    "81 columns of CSV": spelled("columns.csv", ",".join),
    "81 columns of Parquet": parquet_columns,
    "nested JSON arrays": nested_json,
    "strings in JavaScript": javascript,
    "`--findings`, all bad": generated("--damage 1", "--findings findings.jsonl"),
    "`--write-baseline`, all bad": generated("--damage 1", "--write-baseline new.baseline"),
    "`--baseline`, all bad": known_findings,
    "`--duplicates`, the cyclic grid": shuffles(cyclic(3), 3, ""),
    "`--match solution`, its puzzles": shuffles(thinned(cyclic(3), 25), 3, "--match solution"),
    "`--duplicates`, 6×6": shuffles(thinned(cyclic(2), 20), 2, ""),
}
