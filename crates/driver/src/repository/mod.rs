//! Finds the puzzle banks in a git work tree, where most files are something else.
//!
//! This only chooses the files. Those that it keeps are then audited as in any other folder.

mod banks;
mod listing;
mod own_output;
mod repeats;
mod ruined;
mod scan;
mod start;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::listing::Listing;
pub(crate) use self::own_output::is_own_output;
use crate::engine::{Engine, Load};
use crate::plan::{InputPlan, Machine};
use crate::problem::{Problem, ProblemKind, Result};
use crate::source::is_work_tree;
use crate::watch::Watch;
use crate::words::printable_path;

/// What is not audited in the work trees among the inputs.
#[derive(Default)]
pub(crate) struct PassedOver {
    /// The folders and files that were not opened.
    pub ignored: Vec<PathBuf>,
    pub without_grids: Vec<PathBuf>,
    /// Why some files without grids are audited all the same.
    pub notes: Vec<String>,
}

/// Narrows each work tree among the inputs to its banks, and to the files that should be banks.
pub(crate) fn narrow(inputs: &mut InputPlan, machine: Machine, watch: &Arc<Watch>) -> Result<PassedOver> {
    let mut passed_over = PassedOver::default();
    for root in inputs.paths.iter().filter(|path| is_work_tree(path)) {
        let Listing { files, ignored } = listing::list(root, &inputs.exclusions)?;
        let Sorted { banks, others } = sort_out(files, inputs, machine, watch)?;
        let ruined = ruined::among(&others, &banks);
        if banks.is_empty() && ruined.is_empty() {
            let cause =
                "no file in this repository has a Sudoku grid; if git ignores the data, give its path";
            return Err(Problem::new(ProblemKind::NoGrids, cause).at(printable_path(root)));
        }
        let suspects =
            others.iter().filter(|path| ruined.contains(path.as_path()) && !ruined::is_metadata(path));
        passed_over.notes.extend(suspects.map(|path| {
            let path = printable_path(path);
            format!("{path} looks like a bank, but no grid can be read from it; if it is not one, leave it out with --exclude")
        }));
        passed_over.ignored.extend(ignored);
        passed_over
            .without_grids
            .extend(others.iter().filter(|path| !ruined.contains(path.as_path())).cloned());
    }
    let omitted: HashSet<PathBuf> =
        passed_over.ignored.iter().chain(&passed_over.without_grids).cloned().collect();
    inputs.exclusions.omitted = Arc::new(omitted);
    // What lies in another input is read all the same.
    let others: Vec<PathBuf> = inputs
        .paths
        .iter()
        .filter(|path| !is_work_tree(path))
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    let is_read = |path: &Path| {
        !others.is_empty()
            && path.canonicalize().is_ok_and(|path| others.iter().any(|other| path.starts_with(other)))
    };
    passed_over.ignored.retain(|path| !is_read(path));
    passed_over.without_grids.retain(|path| !is_read(path));
    Ok(passed_over)
}

#[derive(Default)]
struct Sorted {
    banks: Vec<PathBuf>,
    others: Vec<PathBuf>,
}

fn sort_out(files: Vec<PathBuf>, inputs: &InputPlan, machine: Machine, watch: &Arc<Watch>) -> Result<Sorted> {
    /// Most files are small, so a thread takes many at a time.
    const FILES_IN_A_JOB: usize = 16;
    let mut sorted = Sorted::default();
    let judge = |files: &[PathBuf]| {
        let reader = Engine::new(Machine { threads: 1, ..machine }, Load::Copying, &Arc::default());
        let is_bank = |path: &PathBuf| banks::is_bank(path, &reader, inputs);
        watch.check().map(|()| files.iter().map(|path| (path.clone(), is_bank(path))).collect::<Vec<_>>())
    };
    let workers = Engine::new(machine, Load::Searching, watch).workers;
    workers.try_ordered(files.chunks(FILES_IN_A_JOB), judge, |judged| {
        for (path, is_bank) in judged {
            if is_bank { sorted.banks.push(path) } else { sorted.others.push(path) }
        }
        Ok(())
    })?;
    Ok(sorted)
}
