//! The inputs of a pass, and how each is to be read.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use sudoku_audit_core::Kernel;

use crate::format::{self, Pace, Pairing, Request, Unapplied, Visit};
use crate::lock::lock;
use crate::plan::{Force, Hints, InputPlan};
use crate::problem::Result;
use crate::source::{Found, Sources};
use crate::watch::Watch;

pub(crate) struct Inputs {
    sources: Sources,
    hints: Hints,
    solutions: Option<Box<Inputs>>,
    /// References share it with the inputs whose options they inherit.
    unapplied: Arc<Mutex<Unapplied>>,
    pub may_be_empty: bool,
}

impl Inputs {
    /// `rereads` says that there will be more than one pass.
    pub(super) fn new(plan: &InputPlan, may_map: bool, rereads: bool, watch: &Arc<Watch>) -> Inputs {
        let sources = |paths| Sources::new(paths, &plan.exclusions, may_map, rereads, watch);
        let Some(solutions) = &plan.solutions else {
            return Inputs::of(sources(&plan.paths), plan.hints.clone());
        };
        let (for_puzzles, for_solutions) = plan.hints.split_for_pairing();
        let solutions = Inputs::of(sources(std::slice::from_ref(solutions)).unwatched(), for_solutions);
        Inputs { solutions: Some(Box::new(solutions)), ..Inputs::of(sources(&plan.paths), for_puzzles) }
    }

    fn of(sources: Sources, hints: Hints) -> Inputs {
        let unapplied = Arc::new(Mutex::new(Unapplied::of(&hints)));
        Inputs { sources, hints, solutions: None, unapplied, may_be_empty: false }
    }

    /// A reference for these inputs, and those of them that were left out of it. Only a file that is
    /// named for itself may be its own reference.
    pub fn reference(&self, named: &Path, paths: &[PathBuf]) -> (Inputs, Vec<PathBuf>) {
        let mut sources = self.sources.alike(paths);
        let audited: HashSet<PathBuf> =
            self.sources.paths().filter_map(|path| path.canonicalize().ok()).collect();
        let is_audited =
            |path: &Path| path != named && path.canonicalize().is_ok_and(|path| audited.contains(&path));
        let left_out = sources.remove(is_audited);
        let reference = Inputs::of(sources, self.hints.for_reference());
        (Inputs { unapplied: Arc::clone(&self.unapplied), ..reference }, left_out)
    }

    pub(super) fn is_paired(&self) -> bool {
        self.solutions.is_some()
    }

    /// Opens every input in turn, until `visit` breaks.
    pub(super) fn walk(&self, kernel: Kernel, pace: Pace, visit: &mut Visit<'_>) -> Result<()> {
        let Some(solutions) = &self.solutions else { return self.walk_alone(pace, visit).map(drop) };
        std::thread::scope(|scope| {
            let mut pairing =
                Pairing::start(scope, kernel, |visit| solutions.walk_alone(pace, visit).map(drop));
            let flow = self.walk_alone(pace, &mut |origin, found| match found {
                Found::Input(input) => visit(origin, Found::Input(pairing.pair(input))),
                other => visit(origin, other),
            })?;
            if flow.is_continue() { pairing.finish() } else { Ok(()) }
        })
    }

    fn walk_alone(&self, pace: Pace, visit: &mut Visit<'_>) -> Result<ControlFlow<()>> {
        let flow = format::walk(&self.sources, Request { hints: &self.hints, pace }, &mut |origin, found| {
            match &found {
                Found::Input(input) => lock(&self.unapplied).meet(Some(&input.reading)),
                Found::Failed(_) => lock(&self.unapplied).meet(None),
                Found::Skipped => {}
            }
            visit(origin, found)
        });
        if flow.is_continue() && self.hints.force == Force::Binding {
            lock(&self.unapplied).ensure_none()?;
        }
        Ok(flow)
    }
}
