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


PAGES = [
    "README.md",
    "docs/killer.md",
    *(
        f"docs/{name}.md"
        for name in ("duplicates", "checks", "cleaning", "index", "layouts", "nightly", "ratings", "stats", "variants")
    ),
]


@pytest.mark.parametrize("page", PAGES)
def test_console_examples(page):
    def steady(text):
        return re.sub(r"  \(\d.*threads?\)", "", text).strip()

    examples = [example for block in blocks(page, "console") for example in block.split("$ ")[1:]]
    assert examples
    for example in examples:
        line, _, expected = example.replace("cargo run --release --", "sudoku-audit").partition("\n")
        done = subprocess.run(
            line, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )
        assert steady(done.stdout) == steady(expected)


def test_the_nightly_configuration_works(command):
    Path("audit.toml").write_text(blocks("docs/nightly.md", "toml")[0])
    Path("out").mkdir()
    command.run("check", "--config=audit.toml", "--unset=baseline", "--write-baseline=known.baseline")
    summary = command.summary("--config=audit.toml")
    assert (summary["status"], summary["failed"] > 0) == ("pass", True)
    assert len(list(Path("out").iterdir())) == 6


def test_the_configuration_with_data_sets_works(command):
    Path("audit.toml").write_text(blocks("docs/layouts.md", "toml")[1])
    assert [dataset["name"] for dataset in command.summary("--config=audit.toml")["datasets"]] == ["train", "graded"]
