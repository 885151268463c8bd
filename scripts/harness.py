"""What the benchmark and the stress test share: building, running and measuring."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RELEASE = ROOT / "target" / "release"
BINARY = shlex.quote(str(RELEASE / "sudoku-audit"))


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    page_faults: int
    status: int
    stdout: str
    stderr: str

    @property
    def summary(self) -> Any:
        return json.loads(self.stdout)


def build(*args: str) -> None:
    subprocess.run(["cargo", "build", "--quiet", "--release", *args], cwd=ROOT, check=True)


def run(command: str, folder: Path) -> Run:
    """Times a command with its peak resident memory. A shell is used only where it is needed."""
    needs_shell = any(mark in command for mark in "|>;&")
    args = ["bash", "-c", command] if needs_shell else shlex.split(command)
    # A child's peak starts at its parent's, so this process's is reset.
    Path("/proc/self/clear_refs").write_text("5")
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(args, cwd=folder, stdout=stdout, stderr=stderr, stdin=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        texts = (stream.read().decode(errors="replace") for stream in (stdout, stderr))
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Run(seconds, cpu_seconds, usage.ru_maxrss / 1024, usage.ru_minflt, process.returncode, *texts)


def planted(generated: Run) -> dict[str, int]:
    """The findings that `generate` says it planted."""
    kinds = generated.stderr.strip().partition(": ")[2]
    counts = {code: int(count) for count, code in (kind.split() for kind in kinds.split(", ") if kind)}
    return {code: count for code, count in counts.items() if count}


def found(checked: Run) -> dict[str, int]:
    return {code: count for code, count in checked.summary["findings"].items() if count}
