//! Whether a file of a repository has Sudoku grids. One is enough to make it a bank.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use sudoku_audit_core::Grid;

use super::own_output::starts_as_own_output;
use super::repeats::{Units, is_sudoku};
use super::scan::{Evidence, evidence};
use super::start::{is_text, read_start};
use crate::engine::{Engine, Merge, Task};
use crate::format::{self, Reading};
use crate::plan::InputPlan;
use crate::problem::{Problem, ProblemKind, Result};
use crate::record::{Extent, Records, Role};
use crate::results::finding::Origin;
use crate::source::is_container;
use crate::words::decode;

/// A longer text is left to the readers, unless its start has a grid.
const LONGEST_SCANNED: usize = 64 << 20;

/// A file that cannot be opened counts as a bank, so that the audit names it.
pub(super) fn is_bank(path: &Path, engine: &Engine, inputs: &InputPlan) -> bool {
    let Ok(start) = read_start(path, LONGEST_SCANNED) else { return true };
    let read = || read(path, engine, inputs);
    if format::is_binary_format(&start) {
        return read().is_none_or(|found| found.has_grid || found.has_cages || found.is_damaged);
    }
    let is_utf16 = start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff");
    if is_container(&start) || is_utf16 {
        return read().is_some_and(|found| found.has_grid || found.has_cages);
    }
    if !is_text(&start) || starts_as_own_output(&start) {
        return false;
    }
    let mentions = |words: &[&str]| {
        let text = decode(&[path.as_os_str().as_encoded_bytes(), &start].concat().to_ascii_lowercase());
        words.iter().any(|word| text.contains(word))
    };
    match evidence(&start) {
        // The readers are not asked, since the file may be too damaged for them.
        Evidence::Sure => true,
        _ if start.len() == LONGEST_SCANNED => read().is_some_and(|found| found.has_grid || found.has_cages),
        Evidence::None => false,
        Evidence::Weak if is_source_code(path) && !mentions(&["sudoku", "puzzle", "killer", "cages"]) => {
            false
        }
        // Any lists of small numbers could be read as cages.
        Evidence::Weak => read().is_some_and(|found| {
            found.has_grid || (found.has_cages && mentions(&["cage", "killer", "sum\""]))
        }),
    }
}

/// Source code is full of small numbers, so weak evidence does not count there unless it speaks of Sudoku.
fn is_source_code(path: &Path) -> bool {
    const EXTENSIONS: &str = "c cc cpp cs css dart f f90 go h hpp java js jsx kt m map mjs php pxd pxi py pyi pyx rb rs \
                              scala scss svg swift ts tsx vue";
    path.extension().is_some_and(|own| EXTENSIONS.split(' ').any(|extension| own == extension))
}

#[derive(Default)]
struct Found {
    has_grid: bool,
    /// A killer puzzle may have no clue at all.
    has_cages: bool,
    is_damaged: bool,
}

/// Reads a file as an audit without options would, as far as its first grid. `None` if that fails.
fn read(path: &Path, engine: &Engine, inputs: &InputPlan) -> Option<Found> {
    let plan = InputPlan {
        paths: vec![path.to_owned()],
        solutions: None,
        exclusions: inputs.exclusions.clone(),
        hints: inputs.hints.only_ignoring(),
        stdin: None,
    };
    let mut found = Found::default();
    engine.pass(&engine.inputs(&plan, false), &FindGrid, &mut found).ok().map(|()| found)
}

struct FindGrid;

impl Task for FindGrid {
    type Output = Found;

    fn begin(&self) -> Found {
        Found::default()
    }

    fn take(&self, found: &mut Found, records: &Records<'_>) {
        let is_meant = |grid: Grid| is_sudoku(grid.values(), grid.size(), Units::Lines);
        let is_grid = |index| records.puzzles.grids.grid(index).is_ok_and(is_meant);
        found.has_grid = found.has_grid || (0..records.len()).any(is_grid);
        found.has_cages |= records.has(Role::Cages);
    }
}

impl Merge<Found> for Found {
    fn open(&mut self, _: &Arc<Origin>, _: &Reading) -> Result<()> {
        Ok(())
    }

    fn piece(&mut self, piece: Found, _: Extent, _: Extent) -> Result<ControlFlow<()>> {
        self.has_grid |= piece.has_grid;
        self.has_cages |= piece.has_cages;
        Ok(if self.has_grid || self.has_cages { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn failed(&mut self, _: &Origin, problem: Problem) -> Result<()> {
        // A reader is in doubt only where it has seen grids or cages.
        match &problem.doubt {
            Some(doubt) if doubt.key.starts_with("cage") => self.has_cages = true,
            Some(_) => self.has_grid = true,
            None => {}
        }
        self.is_damaged |= !matches!(
            problem.kind,
            ProblemKind::NoGrids | ProblemKind::Empty | ProblemKind::SideArray { .. }
        );
        Ok(())
    }
}
