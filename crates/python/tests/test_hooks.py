"""The hook under the real pre-commit, and the Action's steps under a stand-in for GitHub's runner."""

import functools
import hashlib
import http.server
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[3]
COMMAND = Path(sys.executable).with_name("sudoku-audit")
PUZZLES = (ROOT / "data/train.txt").read_text()
CONFLICT = "11" + "." * 79 + "\n"


@pytest.fixture(autouse=True)
def environment(tmp_path, monkeypatch, require):
    require("git")
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("PATH", f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def run(*args, **options):
    return subprocess.run(
        args, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120, check=False, **options
    )


def commit(folder):
    run("git", "add", "--all", cwd=folder).check_returncode()
    return run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m.", cwd=folder)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def script(path, text):
    write(path, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def documented(nth):
    return yaml.safe_load(re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/repositories.md").read_text(), re.DOTALL)[nth])


@pytest.fixture
def app(tmp_path, environment):
    """A repository with one bank among other files."""
    app = tmp_path / "my app"
    write(app / "assets/all puzzles.txt", PUZZLES)
    write(app / "main.js", "console.log('hello');\n")
    write(app / "build/puzzles.txt", CONFLICT)
    write(app / ".gitignore", "/build\n")
    run("git", "init", cwd=app).check_returncode()
    return app


@pytest.fixture
def install_hook(app, tmp_path):
    hooks = tmp_path / "hooks"
    run("git", "init", hooks).check_returncode()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    commit(hooks).check_returncode()

    def install(**settings):
        config = documented(0)
        config["repos"][0].update(repo=str(hooks), rev=run("git", "rev-parse", "HEAD", cwd=hooks).stdout.strip())
        config["repos"][0]["hooks"][0].update(settings)
        write(app / ".pre-commit-config.yaml", yaml.safe_dump(config))
        run("pre-commit", "install", cwd=app).check_returncode()

    return install


def test_the_hooks_differ_only_in_where_the_command_comes_from():
    manifest = ROOT / ".pre-commit-hooks.yaml"
    assert run("pre-commit", "validate-manifest", manifest).returncode == 0
    built, installed = yaml.safe_load(manifest.read_text())
    assert {key for key in built | installed if built[key] != installed[key]} == {"id", "description", "language"}


def test_the_hook_stops_a_commit_that_damages_a_bank(app, install_hook):
    install_hook()
    done = commit(app)
    assert done.returncode == 0 and "Passed" in done.stdout, done.stdout
    write(app / "assets/all puzzles.txt", PUZZLES + CONFLICT)
    done = commit(app)
    assert done.returncode == 1 and "all puzzles.txt:201: conflict" in done.stdout, done.stdout


def test_the_hook_with_a_configuration_stops_a_commit_that_only_deletes_a_bank(app, install_hook):
    run(COMMAND, "infer", "assets/all puzzles.txt", "-o", "audit.toml", cwd=app).check_returncode()
    write(app / "unlisted.txt", CONFLICT)
    install_hook(args=["--config", "audit.toml"])
    done = commit(app)
    assert done.returncode == 0, done.stdout
    (app / "assets/all puzzles.txt").unlink()
    done = commit(app)
    assert done.returncode == 1 and "exit code: 2" in done.stdout, done.stdout


class Runner:
    """Runs the steps of action.yml, with a folder for the cache and a cargo that only copies the installed command."""

    def __init__(self, folder, workspace, server):
        self.folder, self.workspace, self.server = folder, workspace, server
        self.source = folder / "action"
        shutil.copytree(ROOT / ".github", self.source / ".github")
        for name in (
            "Cargo.toml",
            "Cargo.lock",
            *(f"crates/{crate}/src/lib.rs" for crate in ("core", "read", "driver")),
        ):
            write(self.source / name, name)
        script(
            folder / "tools/cargo",
            f'while [ "$1" != --root ]; do shift; done; mkdir -p "$2/bin" && cp "{COMMAND}" "$2/bin"',
        )

    def __call__(self, ref="main", arch="X64", **inputs):
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        inputs = {name.replace("_", "-"): value for name, value in inputs.items()}
        assert inputs.keys() <= action["inputs"].keys()
        self.values = {f"inputs.{name}": inputs.get(name, spec["default"]) for name, spec in action["inputs"].items()}
        self.values |= {"github.action_repository": "owner/sudoku-audit", "github.action_ref": ref}
        temp = self.folder / "temp"
        shutil.rmtree(temp, ignore_errors=True)
        self.summary = temp / "step_summary"
        write(self.summary, "Earlier text\n")
        env = os.environ | {
            "PATH": f"{self.folder / 'tools'}{os.pathsep}{os.environ['PATH']}",
            "GITHUB_ACTION_PATH": str(self.source),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_PATH": str(temp / "path"),
            "GITHUB_SERVER_URL": self.server,
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_ARCH": arch,
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": str(temp),
        }
        self.log = ""
        for step in action["runs"]["steps"]:
            if "if" in step:
                name, operator, value = step["if"].split()
                if (self.values.get(name) == value.strip("'")) != (operator == "=="):
                    continue
            if "uses" in step:
                self.use_cache(step)
            elif status := self.run_script(step, env):
                break
        self.output = self.expand(action["outputs"]["status"]["value"])
        self.built = "steps.build.outputs.built" in self.values
        self.downloaded = "steps.download.outputs.found" in self.values
        return status

    def expand(self, text):
        return re.sub(r"\$\{\{ (\S+) }}", lambda match: self.values.get(match[1], ""), text)

    def use_cache(self, step):
        path, entry = self.expand(step["with"]["path"]), self.folder / "cache" / self.expand(step["with"]["key"])
        if step["uses"].startswith("actions/cache/save@"):
            shutil.copytree(path, entry)
        elif entry.exists():
            shutil.copytree(entry, path, dirs_exist_ok=True)

    def run_script(self, step, env):
        assert "${{" not in step["run"]
        outputs = Path(env["GITHUB_OUTPUT"])
        outputs.write_text("")
        done = run(
            *("bash", "-eo", "pipefail", "-c", step["run"]),
            cwd=self.workspace / self.expand(step.get("working-directory", ".")),
            env=env | {name: self.expand(value) for name, value in step["env"].items()},
        )
        self.log += done.stdout
        for line in outputs.read_text().splitlines():
            name, _, value = line.partition("=")
            self.values[f"steps.{step['id']}.outputs.{name}"] = value
        return done.returncode


@pytest.fixture
def action(app, tmp_path, require):
    require("curl")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Runner(tmp_path / "runner", app, f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


@pytest.fixture
def release(tmp_path):
    """Publishes a binary as the release workflow does, and returns its archive."""

    def release(binary=COMMAND, target="x86_64-unknown-linux-gnu"):
        folder = tmp_path / "site/owner/sudoku-audit/releases/download/v1.2.3"
        run(ROOT / ".github/scripts/package", target, binary, folder).check_returncode()
        (archive,) = folder.iterdir()
        write(folder / "SHA256SUMS", f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n")
        return archive

    return release


def test_the_action_asks_for_the_targets_that_are_released():
    workflow = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())
    released = {job["target"] for job in workflow["jobs"]["build"]["strategy"]["matrix"]["include"]}
    assert set(re.findall(r"\) target=(\S+)", (ROOT / ".github/scripts/download").read_text())) == released


@pytest.mark.parametrize(("arch", "target"), [("X64", "x86_64"), ("ARM64", "aarch64")])
def test_the_action_at_a_tag_uses_the_released_binary(action, release, arch, target):
    release(target=f"{target}-unknown-linux-gnu")
    assert action("v1.2.3", arch, args="assets") == 0, action.log
    assert (action.output, action.downloaded, action.built) == ("0", True, False)


@pytest.mark.parametrize("damaged", ["archive", "sums"])
def test_the_action_refuses_a_binary_without_its_checksum(action, release, damaged):
    archive = release()
    (archive if damaged == "archive" else archive.with_name("SHA256SUMS")).write_text("damaged")
    assert action("v1.2.3") == 2
    assert "::error::" in action.log and "checksum" in action.log and not action.built


@pytest.mark.parametrize(("ref", "arch"), [("v1.2.3", "X64"), ("v1.2.4", "X64"), ("v1.2.3", "ARM")])
def test_the_action_builds_if_the_binary_is_unfit_or_missing(action, release, tmp_path, ref, arch):
    release(script(tmp_path / "unfit/sudoku-audit", "exit 127"))
    assert action(ref, arch, args="assets") == 0, action.log
    assert action.built and "::warning::" in action.log


def test_the_action_builds_once_for_each_source_even_if_the_audit_fails(action):
    assert (action(args="build/puzzles.txt"), action.built) == (1, True)
    assert (action(args="assets"), action.built) == (0, False)
    write(action.source / "crates/read/src/lib.rs", "changed")
    assert (action(args="assets"), action.built) == (0, True)
    assert "::warning::" not in action.log


def test_the_action_annotates_from_the_root_and_adds_to_the_summary(action, app):
    write(app / "assets/all puzzles.txt", PUZZLES + CONFLICT)
    assert (action(working_directory="assets"), action.output) == (1, "1")
    assert "::error file=assets/all puzzles.txt,line=201" in action.log
    assert action.summary.read_text().startswith("Earlier text\n") and "conflict" in action.summary.read_text()


def test_the_action_can_leave_the_reports_to_a_configuration(action, app):
    write(app / "audit.toml", 'inputs = ["build/puzzles.txt"]\n[output]\nreport = ["audit.json"]\n')
    assert action(args="--config audit.toml", annotations="false", summary="false") == 1
    assert "::error" not in action.log and action.summary.read_text() == "Earlier text\n"
    assert (app / "audit.json").exists()


def test_the_action_splits_arguments_and_expands_nothing(action, app):
    label = "$HOME `pwd` $(pwd); *"
    assert action(args=f"'assets/all puzzles.txt'\n--report a.prom --label \"note={label}\"\n") == 0, action.log
    assert f'note="{label}"' in (app / "a.prom").read_text()


@pytest.mark.parametrize("inputs", [{"args": "assets 'open"}, {"summary": "yes"}, {"args": "missing.csv"}])
def test_the_action_fails_on_bad_inputs(action, inputs):
    assert (action(**inputs), action.output) == (2, "2")
    assert "::error" in action.log


def test_the_documented_workflow_passes(action):
    (job,) = documented(1)["jobs"].values()
    assert action(**job["steps"][-1]["with"]) == 0, action.log
