//! The figures of a data card, from one pass over a data set.
//!
//! ```
//! use sudoku_audit::stats::{self, StatsOptions};
//!
//! # let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("train.txt"), format!("{:.<81}\n{:.<81}\n", "123", "12"))?;
//! std::fs::write(folder.path().join("test.txt"), format!("{:.<81}\n", "789"))?;
//! let stats = stats::describe(&[folder.path()], &StatsOptions::default())?;
//! assert_eq!((stats.all.records, stats.groups["train"].clues[&2]), (3, 1));
//! assert_eq!(stats.leakage["test"]["train"], 1);
//! # Ok::<(), std::io::Error>(())
//! ```

mod card;
mod counts;
mod figures;
mod gather;
mod options;
mod splits;
mod task;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::figures::{Accuracy, Figures, Stats};
use self::gather::Gather;
pub use self::options::StatsOptions;
pub use self::splits::Split;
use self::task::Describe;
use crate::engine::Engine;
use crate::error::Error;
use crate::output::Footprint;
use crate::output::document::DocumentFiles;
use crate::problem::Result;
use crate::watch::Watch;

/// Describes files, folders or `-` (standard input), and writes the reports that the options ask for. An input that
/// cannot be read to its end is an error, and then no report is written.
pub fn describe(inputs: &[impl AsRef<Path>], options: &StatsOptions) -> Result<Stats, Error> {
    let inputs: Vec<PathBuf> = inputs.iter().map(|path| path.as_ref().to_owned()).collect();
    describe_watched(&inputs, options, &Arc::default()).map_err(Error::of)
}

pub(crate) fn describe_watched(
    paths: &[PathBuf],
    options: &StatsOptions,
    watch: &Arc<Watch>,
) -> Result<Stats> {
    let plan = options.plan(paths)?;
    let read = plan.inputs.paths.iter().chain(&plan.inputs.solutions).cloned().collect();
    let footprint = Footprint::new(read, &options.input);
    footprint.ensure_no_open_database()?;
    footprint.ensure_harmless(DocumentFiles::paths(&options.report))?;
    let reports = DocumentFiles::create(&options.report)?;

    let engine = Engine::new(options.engine.plan(), plan.load(), watch);
    let (inputs, task) = (engine.inputs(&plan.inputs, false), Describe::new(&plan, &engine.raters));
    let mut gather = Gather::new(&task, &inputs, engine.memory());
    engine.pass(&inputs, &task, &mut gather)?;
    let stats = gather.finish(&engine)?;
    reports.commit(&stats.card(), &stats).map(|()| stats)
}
