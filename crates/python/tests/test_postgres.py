"""The PostgreSQL recipe of docs/nightly.md, as it is printed, against a real server on a private socket."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
(RECIPE,) = re.findall(r"```bash\n(.*?)```", (ROOT / "docs/nightly.md").read_text(), re.DOTALL)
POLICY = """
[policy]
history = "audit.history"

[output]
clean = "clean.csv"
report = ["audit.json"]
"""


@pytest.fixture(scope="module")
def server(require):
    """The environment in which psql reaches the server."""
    # Debian keeps the server's programs off the PATH.
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default="initdb")
    require(initdb)
    require("psql")
    programs = Path(initdb).resolve().parent
    # The server refuses to run as root, and pytest's own folders are closed to other users.
    user = "nobody" if os.geteuid() == 0 else None
    env = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        env |= {"PGHOST": folder, "PGUSER": "audit", "PGDATABASE": "postgres", "PGDATA": f"{folder}/data"}
        env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"

        def run(program, *args):
            subprocess.run([programs / program, *args], cwd=folder, env=env, user=user, timeout=120, check=True)

        run("initdb", "--username=audit", "--auth=trust", "--no-sync", "--no-locale")
        run("pg_ctl", "start", "--log=log", f"--options=-c listen_addresses= -c fsync=off -k {folder}")
        try:
            yield env
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


class Job:
    def __init__(self, folder, env):
        self.folder, self.env = folder, env

    def run(self, *args, **options):
        return subprocess.run(
            args, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=60, check=False, **options
        )

    def sql(self, statement, **options):
        done = self.run("psql", "-X", "-c", statement, **options)
        assert done.returncode == 0, done.stderr

    def serve(self, condition):
        self.sql(f"CREATE OR REPLACE VIEW puzzles AS SELECT * FROM stored WHERE {condition}")

    def night(self):
        return self.run("bash", "nightly.sh")

    def read(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def job(server, pairs, tmp_path):
    """A job that has passed once, with 300 rows."""
    job = Job(tmp_path, dict(server))
    job.sql("DROP TABLE IF EXISTS stored CASCADE; CREATE TABLE stored (id serial, puzzle text, solution text)")
    job.sql("COPY stored (puzzle, solution) FROM STDIN", input="".join(f"{a}\t{b}\n" for a, b in zip(*pairs)))
    job.serve("true")
    (tmp_path / "nightly.sh").write_text(RECIPE)
    assert job.night().returncode == 2
    job.run("sudoku-audit", "infer", "bank.csv.gz", "-o", "audit.toml").check_returncode()
    (tmp_path / "audit.toml").write_text(job.read("audit.toml") + POLICY)
    done = job.night()
    assert done.returncode == 0, done.stderr
    assert len(job.read("clean.csv").splitlines()) == 301
    return job


def test_a_bad_row_fails(job):
    job.sql("UPDATE stored SET solution = repeat('1', 81) WHERE id = 277")
    done = job.night()
    assert done.returncode == 1 and "bad-solution: " in done.stdout, done.stdout


# Each query dies after 285 whole rows, which is a loss that the history would let pass.
FAILURES = {
    "error": "1 / (286 - id) IS NOT NULL",
    "ended session": "CASE WHEN id = 286 THEN pg_terminate_backend(pg_backend_pid()) ELSE true END",
    "no database": None,
}


@pytest.mark.parametrize("condition", FAILURES.values(), ids=FAILURES)
def test_a_failed_export_changes_neither_the_reference_nor_the_clean_copy(job, server, condition):
    clean = job.read("clean.csv")
    if condition:
        job.serve(condition)
        assert 275 < len(job.run("psql", "-X", "-c", "COPY (TABLE puzzles) TO STDOUT").stdout.splitlines()) < 300
    else:
        job.env["PGDATABASE"] = "missing"
    assert job.night().returncode == 2
    assert job.read("clean.csv") == clean
    assert json.loads(job.read("audit.json"))["status"] == "error"

    # 265 rows are within 10% of 285, but not of 300.
    job.env = server
    job.serve("id <= 265")
    assert job.night().returncode == 1
    job.serve("true")
    assert job.night().returncode == 0
