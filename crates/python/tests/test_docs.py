"""Runs the examples in the docs, from a folder that has only the samples."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("example", blocks("docs/python.md", "pycon"), ids=lambda text: text.splitlines()[1][4:50])
def test_python_example(example, request):
    if "spark" in example:
        request.getfixturevalue("session")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(example, {}, "example", None, 0))
    assert results.attempted and not results.failed


PAGES = sorted(str(path.relative_to(ROOT)) for pattern in ("*.md", "docs/**/*.md") for path in ROOT.glob(pattern))


def console_examples(page):
    """Each command, with its here-document if it has one, and what it prints."""
    for block in blocks(page, "console"):
        before, *examples = re.split(r"^\$ ", block, flags=re.MULTILINE)
        assert examples and not before
        for example in examples:
            yield re.fullmatch(r"([^\n]*<<'EOF'\n.*?\nEOF\n|[^\n]*\n)(.*)", example, re.DOTALL).groups()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")])
def test_console_examples(page):
    def steady(text):
        text = re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "TIME", text)
        return re.sub(r"  \(\d.*threads?\)", "", text).strip()

    for line, expected in console_examples(page):
        line = line.replace("cargo run --release --", "sudoku-audit")
        done = subprocess.run(
            line, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120, check=False
        )
        assert steady(done.stdout) == steady(expected), line


def test_the_line_for_cron_prints_only_after_a_failure():
    line = blocks("docs/nightly.md", "text")[0].split(maxsplit=5)[5].replace("/srv/bank/", "")
    for status, name in enumerate(["graded", "damaged", "missing"]):
        Path("audit.toml").write_text(f'inputs = ["data/{name}.csv"]')
        done = subprocess.run(line, shell=True, capture_output=True, timeout=120, check=False)
        assert (done.returncode, bool(done.stdout + done.stderr)) == (status, status > 0)


def test_the_configuration_with_data_sets_works(command):
    (configuration,) = (block for block in blocks("docs/layouts.md", "toml") if 'name = "train"' in block)
    Path("audit.toml").write_text(configuration)
    assert [dataset["name"] for dataset in command.summary("--config=audit.toml")["datasets"]] == ["train", "graded"]
