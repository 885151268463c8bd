//! The history on disk: JSON Lines, to which each run appends one line under a lock.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{PastRun, VERSION};
use crate::plan::{ensure_folder, is_stdout};
use crate::problem::{Problem, Result, bail, problem};
use crate::results::summary::{Status, Summary};
use crate::words::{decode, printable_path};

/// How every line starts.
const START: &[u8] = b"{\"sudoku-audit-history\":";
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub(crate) struct History {
    path: PathBuf,
    file: File,
    accepts_changes: bool,
    runs: Vec<PastRun>,
    /// Where the last whole run ends, if the file is locked. A kill may have left part of a line after it.
    end: Option<u64>,
}

impl History {
    /// Creates the file if it is absent, and reads it, so that a fault in it shows before the audit starts.
    pub fn open(path: &Path, accepts_changes: bool) -> Result<History> {
        let open = || {
            if is_stdout(path) || (path.exists() && !path.is_file()) {
                bail!("a history must be a file");
            }
            ensure_folder(path)?;
            let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            let mut history =
                History { path: path.to_owned(), file, accepts_changes, runs: Vec::new(), end: None };
            history.lock_and_read()?;
            history.unlock()?;
            Ok(history)
        };
        open().map_err(|problem| in_file(path, problem))
    }

    /// Reads the runs again, and makes other runs wait until this one has been added.
    pub fn lock(&mut self) -> Result<()> {
        self.lock_and_read().map_err(|problem| in_file(&self.path, problem))
    }

    /// The run to compare with: the last that passed, or whose changes were accepted.
    pub fn reference(&self) -> Option<&PastRun> {
        self.runs.iter().rfind(|run| run.status == Status::Pass || run.accepted)
    }

    /// The last `count` runs, with this one as the last of them.
    pub fn latest(&self, count: usize, summary: &Summary, clues: &[u64]) -> Vec<PastRun> {
        let earlier = &self.runs[self.runs.len().saturating_sub(count - 1)..];
        [earlier, &[PastRun::of(summary, clues, self.accepts_changes)]].concat()
    }

    pub fn add(mut self, summary: &Summary, clues: &[u64]) -> Result<()> {
        let run = PastRun::of(summary, clues, self.accepts_changes);
        self.append(&run).map_err(|problem| in_file(&self.path, problem))
    }

    fn append(&mut self, run: &PastRun) -> Result<()> {
        let end = match self.end {
            Some(end) => end,
            None => self.lock_and_read().map(|()| self.end.unwrap_or_default())?,
        };
        let json = serde_json::to_string(run).map_err(|error| problem!("{error}"))?;
        let line = if end == 0 { format!("{json}\n") } else { format!("\n{json}\n") };
        self.file.seek(SeekFrom::Start(end))?;
        self.file.set_len(end)?;
        let written = self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_all());
        if written.is_err() {
            // The run ends with an error, so it must not stand here as one that passed.
            self.file.set_len(end).ok();
        }
        Ok(written?)
    }

    fn unlock(&mut self) -> Result<()> {
        self.end = None;
        Ok(self.file.unlock()?)
    }

    fn lock_and_read(&mut self) -> Result<()> {
        self.file.lock()?;
        self.file.rewind()?;
        // A file that is no history may be huge.
        let mut text = Vec::new();
        (&self.file).take(2 * START.len() as u64).read_to_end(&mut text)?;
        if !could_be_a_line(&text) {
            bail!(
                "this is not a history; name a file that does not exist yet, and the first run will create it"
            );
        }
        self.file.read_to_end(&mut text)?;
        let (runs, end) = parse(&text)?;
        (self.runs, self.end) = (runs, Some(end as u64));
        Ok(())
    }
}

fn in_file(path: &Path, problem: Problem) -> Problem {
    problem.at(format_args!("--history {}", printable_path(path)))
}

/// Whether text is the start of a line, or the zeros that a crash of the system leaves in place of one.
fn could_be_a_line(text: &[u8]) -> bool {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).trim_ascii();
    text.starts_with(START) || START.starts_with(text) || text.iter().all(|&byte| byte == 0)
}

/// The runs, and the offset at which the last one ends.
fn parse(text: &[u8]) -> Result<(Vec<PastRun>, usize)> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(rename = "sudoku-audit-history")]
        version: u32,
    }

    let (mut runs, mut start, mut end) = (Vec::new(), 0, 0);
    for (number, line) in (1..).zip(text.split_inclusive(|&byte| byte == b'\n')) {
        let json = decode(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii());
        let version = serde_json::from_str::<Versioned>(&json).map(|line| line.version);
        let is_torn = version.is_err() && !line.ends_with(b"\n") && could_be_a_line(line);
        match version {
            _ if json.is_empty() || is_torn => {}
            Ok(version) if version != VERSION => {
                bail!("line {number} has version {version}, and this release reads only version {VERSION}")
            }
            _ => {
                let damaged = |_| problem!("line {number} is damaged; delete that line, or restore the file");
                runs.push(serde_json::from_str(&json).map_err(damaged)?);
                end = start + line.trim_ascii_end().len();
            }
        }
        start += line.len();
    }
    Ok((runs, end))
}
