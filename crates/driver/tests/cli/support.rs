use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use sudoku_audit::internal::Recipe;

pub const BINARY: &str = env!("CARGO_BIN_EXE_sudoku-audit");

/// Minimal puzzles with their solutions.
pub static PAIRS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let recipe = Recipe { count: 40, unique: true, with_solutions: true, ..Recipe::default() };
    let text = String::from_utf8(recipe.to_bytes()).unwrap();
    text.lines().skip(1).map(|line| (line[..81].to_owned(), line[82..].to_owned())).collect()
});

pub fn puzzle(nth: usize) -> &'static str {
    &PAIRS[nth].0
}

pub fn solution(nth: usize) -> &'static str {
    &PAIRS[nth].1
}

/// A grid with one conflict, in row 1.
pub fn conflict(digit: u8) -> String {
    format!("{:.<81}", format!("{digit}.......{digit}"))
}

/// What `write` makes of each of the pairs and its number.
pub fn each(write: impl Fn(usize, &str, &str) -> String) -> String {
    PAIRS.iter().enumerate().map(|(nth, (puzzle, solution))| write(nth, puzzle, solution)).collect()
}

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        assert!(
            self.status == 2 && self.stderr.contains(words),
            "{}: {}{}",
            self.status,
            self.stdout,
            self.stderr
        );
    }

    #[track_caller]
    pub fn assert_says(&self, status: i32, words: &str) {
        assert!(
            self.status == status && self.stdout.contains(words),
            "{}: {}{}",
            self.status,
            self.stdout,
            self.stderr
        );
    }
}

/// An audit's summary and findings.
pub struct Audit {
    pub summary: Value,
    pub findings: Vec<Value>,
}

impl Audit {
    /// Each finding as `line code`, with the record's number where there is no line.
    pub fn places(&self) -> Vec<String> {
        let place = |finding: &Value| {
            let line = finding["line"].as_u64().or(finding["record"].as_u64());
            format!("{} {}", line.unwrap(), finding["code"].as_str().unwrap())
        };
        self.findings.iter().map(place).collect()
    }

    #[track_caller]
    pub fn assert(&self, records: usize, places: &[&str]) {
        assert_eq!(self.places(), places, "{}", self.summary);
        assert_eq!(self.summary["records"], records, "{}", self.summary);
        assert_eq!(self.summary["status"], if places.is_empty() { "pass" } else { "fail" });
    }

    pub fn message(&self, nth: usize) -> &str {
        self.findings[nth]["message"].as_str().unwrap()
    }
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Folder {
        let folder = Folder::new();
        folder.write(name, contents);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The command with these arguments, which are split at spaces. Its temporary files go here too.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args.split_whitespace()).current_dir(self.0.path()).env("TMPDIR", self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &str) -> Outcome {
        self.pipe(args, b"")
    }

    /// Runs the command as a user who may read the folder `inside` and write its files, but not add one.
    #[cfg(unix)]
    pub fn run_in_read_only(&self, inside: &str, args: &str) -> Outcome {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};

        let set_mode =
            |path: &PathBuf, mode| std::fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
        std::fs::read_dir(self.path(inside)).unwrap().for_each(|file| set_mode(&file.unwrap().path(), 0o666));
        set_mode(&self.path(inside), 0o555);
        // Root may write anywhere, so the command is run without that right.
        let is_root = self.path("").metadata().unwrap().uid() == 0;
        let mut command = Command::new(if is_root { "setpriv" } else { "env" });
        command
            .args(is_root.then_some("--bounding-set=-dac_override"))
            .arg(BINARY)
            .args(args.split_whitespace());
        let outcome = finish(
            command.current_dir(self.path("")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(),
        );
        set_mode(&self.path(inside), 0o755);
        outcome
    }

    pub fn pipe(&self, args: &str, input: &[u8]) -> Outcome {
        let mut child = self.command(args).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input).ok());
            finish(child)
        })
    }

    pub fn audit(&self, args: &str) -> Audit {
        self.audit_piped(args, b"")
    }

    pub fn audit_piped(&self, args: &str, input: &[u8]) -> Audit {
        let outcome = self.pipe(&format!("check --json --findings .findings {args}"), input);
        assert_ne!(outcome.status, 2, "{}", outcome.stderr);
        let findings =
            self.read(".findings").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Audit { summary: outcome.json(), findings }
    }
}

pub fn finish(child: std::process::Child) -> Outcome {
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(!stderr.contains("panicked"), "{stderr}");
    Outcome { status: output.status.code().expect("no signal kills it"), stdout, stderr }
}

/// Audits some bytes as a file, in tiny chunks and from a pipe, and makes sure that all agree.
#[track_caller]
pub fn audit(contents: impl AsRef<[u8]>, flags: &str) -> Audit {
    let folder = Folder::with("input", &contents);
    let audit = folder.audit(&format!("input {flags}"));
    let others = [
        "input --chunk-size 1",
        "input --chunk-size 333 --no-mmap --threads 3",
        "- --kernel scalar --threads 1",
    ];
    for args in others {
        let mut other = folder.audit_piped(&format!("{args} {flags}"), contents.as_ref());
        other.summary["inputs"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|input| input["path"] = "input".into());
        assert_eq!(other.summary["inputs"], audit.summary["inputs"], "{args}");
        let text = |audit: &Audit| {
            Value::from(audit.findings.clone())
                .to_string()
                .replace("\"-\"", "\"input\"")
                .replace("of standard input", "of input")
                .replace("of -!", "of input!")
        };
        assert_eq!(text(&other), text(&audit), "{args}");
    }
    audit
}

/// Checks some bytes for people to read.
pub fn check(contents: impl AsRef<[u8]>, flags: &str) -> Outcome {
    Folder::with("input", contents).run(&format!("check input {flags}"))
}
