import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[3]
COMMAND = Path(sys.executable).with_name("sudoku-audit")


def numbers(texts, dtype=np.uint8):
    return np.array([[int(cell.replace(".", "0")) for cell in text] for text in texts], dtype)


class Command:
    def run(self, *args):
        return subprocess.run([COMMAND, *map(str, args)], capture_output=True, text=True, check=False)

    def lines(self, *args):
        return self.run(*args).stdout.splitlines()

    def summary(self, *args):
        return json.loads(self.run("check", "--json", *args).stdout)

    def findings(self, *args):
        return [json.loads(line) for line in self.lines("check", "--quiet", "--findings=-", *args)]

    def verdicts(self, rows, *args):
        """The codes of each of so many records."""
        verdicts = [()] * rows
        for finding in self.findings(*args):
            verdicts[finding["record"] - 1] += (finding["code"],)
        return verdicts

    def counts(self, *args):
        return {code: count for code, count in self.summary(*args)["findings"].items() if count}


@pytest.fixture(scope="session")
def command():
    return Command()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def pairs(command):
    """Sound puzzles and their solutions."""
    rows = command.lines("generate", "--count=300", "--unique", "--with-solutions")[1:]
    return tuple(map(list, zip(*(row.split(",") for row in rows))))


@pytest.fixture(scope="session")
def damaged(command, tmp_path_factory):
    """A CSV with faults of every kind."""
    path = tmp_path_factory.mktemp("damaged") / "damaged.csv"
    command.run("generate", "--count=5000", "--unique", "--with-solutions", "--damage=0.1", "-o", path)
    return path


@pytest.fixture(scope="session")
def require():
    """Skips a test that lacks a program, except in CI."""

    def require(program):
        if not shutil.which(program):
            (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(f"{program} is not installed")

    return require


@pytest.fixture(scope="session")
def session(require):
    require("java")
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "700",
        "spark.scheduler.minRegisteredResourcesRatio": "1.0",
    }
    session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    yield session
    session.stop()
