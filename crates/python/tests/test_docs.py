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


@pytest.mark.parametrize("page", ["docs/formats.md", "docs/variants.md", "docs/killer.md"])
def test_example_inputs_pass(page, command):
    def check(text, *options):
        Path("example").write_text(text)
        done = command.run("check", "example", *options)
        assert done.returncode == 0, text + done.stdout + done.stderr

    for example in blocks(page, "text") + blocks(page, "json"):
        if example.startswith("["):  # Each line is one way to write a list of cages.
            for cages in example.splitlines():
                check(f"puzzle;cages\n{'.' * 16};{cages}\n", f"--cage-base={0 if '0' in cages else 1}")
        else:
            check(example)


def test_the_generated_pages_are_up_to_date():
    subprocess.run([sys.executable, ROOT / "scripts/reference", "--check"], timeout=120, check=True)


def test_the_samples_can_be_made_again():
    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    subprocess.run([ROOT / "scripts/make-samples", "made"], timeout=120, check=True)
    assert contents(Path("made")) == contents(ROOT / "data")


def without_code(path):
    return re.sub(r"```.*?```", "", path.read_text(), flags=re.DOTALL)


def anchors(path):
    text = without_code(path)
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    from_headings = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    return from_headings + re.findall(r'<a id="(.*?)"', text)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    path = ROOT / page
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", without_code(path)):
        target = path.parent / name if name else path
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
