"""The reports, as their real consumers read them."""

import contextlib
import json
import shutil
import socket
import subprocess
import time
import urllib.request
from html.parser import HTMLParser

import jsonschema
import junitparser
import pytest

HOSTILE = "<script>alert(1)<script>\"'&]]>\x1b[2J\n{x}"


@pytest.fixture(params=["pass", "fail", "error"])
def reports(request, command, damaged, root, tmp_path):
    """The status of a run, and the folder of its reports."""
    hostile = tmp_path / HOSTILE
    shutil.copy(damaged, hostile)
    with hostile.open("r+") as file:
        file.write("puzzle,solution\n" + "1" * 40 + HOSTILE.replace("\n", ""))
    (tmp_path / "baseline").write_text("sudoku-audit baseline 1\n")
    clean = root / "data" / "puzzles.txt"
    inputs = {"pass": [clean], "fail": [hostile, clean], "error": [hostile, tmp_path / f"missing{HOSTILE}"]}
    flags = [f"--report={tmp_path}/r.{kind}" for kind in ("json", "xml", "prom", "html")]
    flags += ["--unique", "--duplicates", "--allow=conflict=50%", "--min-records=5", f"--baseline={tmp_path}/baseline"]
    flags += [f"--label=job={HOSTILE}"] * (request.param != "pass") + [f"--against={root}/data/test.txt"]
    command.run("check", *inputs[request.param], *flags, f"--findings={tmp_path}/findings")
    return request.param, tmp_path


def test_json_keeps_to_its_schemas(reports, root):
    status, folder = reports
    summary = json.loads((folder / "r.json").read_text())
    jsonschema.validate(summary, json.loads((root / "docs" / "summary.schema.json").read_text()))
    assert summary["status"] == status
    findings = [json.loads(line) for line in (folder / "findings").read_text().splitlines()]
    schema = json.loads((root / "docs" / "finding.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    for finding in findings:
        validator.validate(finding)
    assert len(findings) == sum(summary["findings"].values())


def test_a_junit_parser_reads_the_verdict(reports):
    status, folder = reports
    (suite,) = junitparser.JUnitXml.fromfile(str(folder / "r.xml"))
    results = {case.name: [type(result).__name__ for result in case.result] for case in suite}
    assert results["inputs"] == (["Error"] if status == "error" else [])
    assert results["malformed"] == ([] if status == "pass" else ["Failure"])
    assert "Failure" not in results["conflict"]
    assert suite.failures == sum(result == ["Failure"] for result in results.values())


def test_promtool_accepts_the_metrics(reports, require):
    require("promtool")
    status, folder = reports
    metrics = (folder / "r.prom").read_text()
    subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)
    assert f'status="{status}"}} 1' in metrics


def scrape(folder):
    """What node_exporter serves of the .prom files in a folder."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{free.getsockname()[1]}"
    flags = ["--collector.disable-defaults", "--collector.textfile", f"--collector.textfile.directory={folder}"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(["prometheus-node-exporter", f"--web.listen-address={address}", *flags]) as exporter:
        try:
            for _ in range(300):
                with contextlib.suppress(OSError):
                    return opener.open(f"http://{address}/metrics").read().decode()
                time.sleep(0.1)
            raise AssertionError("node_exporter did not start")
        finally:
            exporter.terminate()


def test_labels_keep_one_job_from_hiding_another(command, damaged, root, require, tmp_path):
    require("prometheus-node-exporter")
    jobs = {"a": root / "data" / "puzzles.txt", "b": damaged}
    for name, bank in jobs.items():
        command.run("check", bank, f"--report={tmp_path}/{name}.prom")
    assert 'status="fail"} 1' not in scrape(tmp_path)
    for name, bank in jobs.items():
        command.run("check", bank, f"--report={tmp_path}/{name}.prom", f"--label=bank={name}")
    served = scrape(tmp_path)
    assert 'sudoku_audit_status{bank="a",status="pass"} 1' in served
    assert 'sudoku_audit_status{bank="b",status="fail"} 1' in served
    assert "node_textfile_scrape_error 0" in served


def test_hostile_text_stays_text_in_the_page(reports):
    class Page(HTMLParser):
        def __init__(self):
            super().__init__()
            self.tags, self.text = set(), ""

        def handle_starttag(self, tag, attrs):
            self.tags.add(tag)
            assert all(name != "src" and (name != "href" or value.startswith("#")) for name, value in attrs)

        def handle_data(self, data):
            self.text += data

    status, folder = reports
    page = Page()
    page.feed((folder / "r.html").read_text())
    assert "script" not in page.tags
    assert ("<script>alert(1)" in page.text) == (status != "pass")
    assert "\x1b" not in page.text
    assert (folder / "r.html").stat().st_size < 300_000
