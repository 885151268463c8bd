//! An audit from start to end: the plan, matching, the checks on every thread, the tally, the verdict,
//! and the files that it leaves.

mod advice;
mod apart;
mod comparisons;
mod dataset;
mod job;
mod run;
mod scope;
mod shards;
mod tally;
mod task;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sudoku_audit_core::Grid;

pub(crate) use self::apart::Unpaired;
pub(crate) use self::dataset::{Dataset, in_dataset};
pub(crate) use self::job::Job;
use crate::choices::{Alphabet, Format};
use crate::options::Options;
use crate::output::Sink;
use crate::problem::Result;
use crate::results::finding::Finding;
use crate::results::summary::Summary;
use crate::watch::Watch;

/// Audits files, folders or `-` (standard input), and passes every finding to `on_finding` in
/// input order. The crate's front page has an example.
///
/// Nothing is returned as an error. Whatever goes wrong makes the status
/// [`Error`](crate::Status::Error) and is listed in [`Summary::errors`].
pub fn audit(
    inputs: &[impl AsRef<Path>],
    options: &Options,
    on_finding: impl FnMut(&Finding) + Send,
) -> Summary {
    Audit::new(inputs, options).on_finding(on_finding).run()
}

/// An audit that is yet to run. Without [`on_finding`](Audit::on_finding) it only counts, which is far
/// quicker where many records are bad.
///
/// ```
/// use std::sync::Arc;
///
/// use sudoku_audit::{Audit, Options, Report, Status, Watch};
///
/// # let folder = tempfile::tempdir()?;
/// # let [bank, clean, page] = ["bank.txt", "clean.txt", "report.html"].map(|name| folder.path().join(name));
/// std::fs::write(&bank, format!("{:.<81}\n{:.<81}\n", "123", "77"))?;
/// let mut options = Options::default();
/// options.output.clean = Some(clean.clone());
/// options.output.report.push(Report::new(page)?);
///
/// // Another thread may ask this for the progress, or stop the audit.
/// let watch = Arc::new(Watch::default());
/// let summary = Audit::new(&[&bank], &options).watch(&watch).run();
/// assert_eq!((summary.failed, watch.progress().bytes), (1, 164));
/// assert_eq!(std::fs::read_to_string(clean)?.lines().count(), 1);
///
/// watch.stop("cancelled");
/// assert_eq!(Audit::new(&[&bank], &options).watch(&watch).run().status, Status::Error);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "an audit does nothing until it is run"]
pub struct Audit<'a> {
    inputs: Vec<PathBuf>,
    options: &'a Options,
    on_finding: Option<Callback<'a>>,
    max_findings: u64,
    watch: Arc<Watch>,
}

type Callback<'a> = Box<dyn FnMut(&Finding) + Send + 'a>;

impl<'a> Audit<'a> {
    /// An audit of files, folders or `-` (standard input).
    pub fn new(inputs: &[impl AsRef<Path>], options: &'a Options) -> Audit<'a> {
        let inputs = inputs.iter().map(|path| path.as_ref().to_owned()).collect();
        Audit { inputs, options, on_finding: None, max_findings: u64::MAX, watch: Arc::default() }
    }

    /// Passes the findings to `on_finding`, in input order.
    pub fn on_finding(self, on_finding: impl FnMut(&Finding) + Send + 'a) -> Audit<'a> {
        Audit { on_finding: Some(Box::new(on_finding)), ..self }
    }

    /// Passes on no finding after the first `count` that the baseline does not list. The rest are counted.
    pub fn max_findings(self, count: u64) -> Audit<'a> {
        Audit { max_findings: count, ..self }
    }

    /// Shows the progress in `watch`, and stops when that is told to.
    pub fn watch(self, watch: &Arc<Watch>) -> Audit<'a> {
        Audit { watch: Arc::clone(watch), ..self }
    }

    /// Runs it, and writes the files that the options ask for. Nothing is returned as an error: whatever
    /// goes wrong makes the status [`Error`](crate::Status::Error) and is listed in [`Summary::errors`].
    pub fn run(self) -> Summary {
        let left = if self.on_finding.is_some() { self.max_findings } else { 0 };
        let mut listener = Listener { on_finding: self.on_finding.unwrap_or_else(|| Box::new(|_| {})), left };
        Job::new(vec![Dataset::unnamed(self.inputs, self.options.clone())]).run(&mut listener, &self.watch)
    }
}

/// Audits grids that are in memory, with any of the checks, such as that for duplicates. Each finding has the number
/// of its grid, from 1, as its record.
///
/// ```
/// use sudoku_audit::sudoku_audit_core::Grid;
/// use sudoku_audit::{Code, Options, audit_grids};
///
/// let grids: [Grid; 2] = [format!("{:.<81}", "123").parse()?, format!("{:.<81}", "789").parse()?];
/// let mut options = Options::default();
/// options.checks.duplicates = true;
/// let mut found = Vec::new();
/// audit_grids(&grids, &options, |finding| found.push((finding.place.record, finding.code)));
/// assert_eq!(found, [(2, Code::Duplicate)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn audit_grids(grids: &[Grid], options: &Options, on_finding: impl FnMut(&Finding) + Send) -> Summary {
    // The header keeps a puzzle and a solved grid after it from being read as one record.
    let mut text = String::from("puzzle\n");
    grids.iter().for_each(|grid| text += &format!("{grid}\n"));
    let mut options = options.clone();
    let input = &mut options.input;
    input.format = Some(Format::Csv);
    input.header = Some(true);
    input.solution_column = Some("none".to_owned());
    input.symbols = Some(Alphabet::Digits);
    input.any_size = grids.iter().any(|grid| grid.size() != grids[0].size());
    input.size = if input.any_size { None } else { grids.first().map(Grid::size) };
    audit_bytes(text.as_bytes(), &options, on_finding)
}

/// Audits some bytes as if they were piped in. It touches no file, which fuzzing needs for its speed.
pub fn audit_bytes(bytes: &[u8], options: &Options, on_finding: impl FnMut(&Finding) + Send) -> Summary {
    let mut job = Job::new(vec![Dataset::unnamed(vec!["-".into()], options.clone())]);
    job.stdin = Some(bytes.into());
    job.run(&mut Listener { on_finding: Box::new(on_finding), left: u64::MAX }, &Arc::default())
}

/// A caller's function, and how many more new findings it wants.
pub(crate) struct Listener<'a> {
    pub on_finding: Callback<'a>,
    pub left: u64,
}

impl Sink for Listener<'_> {
    fn max_findings(&self) -> u64 {
        self.left
    }

    fn wants_twins(&self) -> bool {
        self.left > 0
    }

    fn take(&mut self, finding: &Finding) -> Result<()> {
        if self.left > 0 {
            self.left -= u64::from(!finding.known);
            (self.on_finding)(finding);
        }
        Ok(())
    }
}
