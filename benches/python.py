"""The Python package and Spark beside the command line. Prints a table for scripts/benchmark."""

import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import sudoku_audit
from numpy.typing import NDArray
from pyspark.sql import SparkSession
from sudoku_audit import spark

GRIDS = 10_000_000
BINARY = sys.argv[1]


def numpy_validator(grids: NDArray[np.uint8]) -> int:
    """Counts conflicting grids the quickest way that we know in NumPy: masks, in blocks that fit the cache."""
    table = np.array([0] + [1 << digit for digit in range(9)], np.uint16)
    bad = 0
    for start in range(0, len(grids), 4096):
        masks = table[grids[start : start + 4096]].reshape(-1, 9, 9)
        boxes = masks.reshape(-1, 3, 3, 3, 3).transpose(0, 1, 3, 2, 4).reshape(-1, 9, 9)
        units = np.concatenate([masks.transpose(0, 2, 1), masks, boxes.transpose(0, 2, 1)], axis=2)
        bad += int((units.sum(axis=1, dtype=np.uint16) != np.bitwise_or.reduce(units, axis=1)).any(axis=1).sum())
    return bad


def command(*args: object) -> int:
    done = subprocess.run([BINARY, "check", "--json", *map(str, args)], capture_output=True, check=False)
    return int(json.loads(done.stdout)["failed"])


def package(column: Any) -> int:
    return int(np.count_nonzero(~sudoku_audit.check(column).ok))


def read_once(array: NDArray[Any], answer: int) -> int:
    """It checks nothing, so it is told the answer."""
    array.max()
    return answer


def race(rounds: int, *contenders: Callable[[], int]) -> list[float]:
    best, answers = [float("inf")] * len(contenders), set()
    for _ in range(rounds):
        for nth, contender in enumerate(contenders):
            start = time.perf_counter()
            answers.add(contender())
            best[nth] = min(best[nth], time.perf_counter() - start)
    if len(answers) != 1:
        raise SystemExit(f"the answers differ: {answers}")
    return best


def row(what: str, target: str, a: float, b: float) -> None:
    print(f"| {what} | {target} | {a / b:.2f}× ({a:.3f} / {b:.3f}) |", flush=True)


def generate(*args: str) -> NDArray[np.uint8]:
    text = subprocess.run([BINARY, "generate", *args], capture_output=True, check=True).stdout
    return np.frombuffer(text, np.uint8).reshape(-1, 82).copy()


def strings(lines: NDArray[np.uint8]) -> Any:
    return pa.array(np.ascontiguousarray(lines[:, :81]).view("S81").ravel()).cast(pa.string())


def rules(folder: Path) -> None:
    lines = generate(f"--count={GRIDS}")
    lines[::1000, :2] = ord("7")
    (folder / "grids.txt").write_bytes(lines.tobytes())
    os.sync()
    array, column = np.maximum(lines[:, :81], ord("0")) - np.uint8(ord("0")), strings(lines)
    columns = {"NumPy array of bytes": array, "Arrow column": column, "Polars column": pl.Series(column)}
    base, *times = race(9, partial(command, folder / "grids.txt"), *(partial(package, c) for c in columns.values()))
    for name, seconds in zip(columns, times):
        row(f"{name} ÷ the command, 10 million", "≤ 1.5×", seconds, base)
    for kind in (np.int32, np.int64):
        wide = array.astype(kind)
        ours, read = race(9, partial(package, wide), partial(read_once, wide, package(array)))
        row(f"NumPy array of {wide.dtype} ÷ `array.max()`", "≤ 1.5×", ours, read)
    slow, fast = race(2, partial(numpy_validator, array), partial(package, array))
    row("a NumPy validator ÷ the package", "≥ 50×", slow, fast)


def few_grids() -> None:
    lines = generate("--count=8")
    texts = [line[:81].tobytes().decode() for line in lines]
    array = (np.maximum(lines[0, :81], ord("0")) - ord("0")).reshape(9, 9).astype(np.int64)
    for what, target, grids in (
        ("one string", "< 25 µs", texts[0]),
        ("8 strings", "< 25 µs", texts),
        ("a 9×9 array", "< 25 µs", array),
        ("9 lists", "", array.tolist()),
    ):
        if package(grids) != 0:
            raise SystemExit(f"wrong answer for {what}")
        seconds = min(timeit.repeat(partial(sudoku_audit.check, grids), number=1000, repeat=9)) / 1000
        print(f"| a call of `check` on {what} | {target} | {seconds * 1e6:.1f} µs |", flush=True)


def on_spark(folder: Path) -> None:
    puzzles = np.tile(generate("--count=200000", "--unique"), (GRIDS // 200_000, 1))
    pq.write_table(pa.table({"puzzle": strings(puzzles)}), folder / "puzzles.parquet", row_group_size=250_000)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    builder = SparkSession.builder.master("local-cluster[2,1,2048]").config("spark.ui.enabled", "false")
    session = builder.config("spark.ui.showConsoleProgress", "false").config("spark.log.level", "ERROR").getOrCreate()
    frame = session.read.parquet(str(folder / "puzzles.parquet"))
    ours = partial(command, "--unique", "--threads=2", folder / "puzzles.parquet")
    cluster, base = race(2, lambda: spark.with_verdicts(frame, unique=True).where("not ok").count(), ours)
    session.stop()
    row("Spark on two executors ÷ the command, `--unique` on 10 million", "", cluster, base)


if __name__ == "__main__":
    print("| measure (seconds) | target | best kernel |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        few_grids()
        rules(Path(scratch))
        on_spark(Path(scratch))
