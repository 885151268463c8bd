//! The inputs of a pass, and how each is to be read.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use sudoku_audit_core::Kernel;

use super::Engine;
use super::arrays::{Arrays, Link};
use super::audited::AuditedFiles;
use crate::format::{self, Input, Pace, Pairing, Request, Unapplied, Visit};
use crate::lock::lock;
use crate::plan::{Force, Hints, InputPlan};
use crate::problem::Result;
use crate::results::finding::Origin;
use crate::source::{Found, Sources};

pub(crate) struct Inputs {
    pub sources: Sources,
    pub hints: Arc<Hints>,
    pub solutions: Option<Box<Inputs>>,
    /// The options that no input has had a use for yet. References share this with the audited inputs.
    unapplied: Arc<Mutex<Unapplied>>,
    /// What a reference must leave out.
    audited: Option<AuditedFiles>,
    pub may_be_empty: bool,
}

impl Inputs {
    /// `rereads` says that there will be more than one pass.
    pub(super) fn new(plan: &InputPlan, engine: &Engine, rereads: bool) -> Inputs {
        let sources = |paths| {
            let mut sources = Sources::new(paths, &plan.exclusions, engine.may_map, rereads, &engine.watch);
            sources.threads = engine.workers.threads;
            sources.stdin = plan.stdin.clone();
            sources
        };
        let Some(solutions) = &plan.solutions else {
            return Inputs::of(sources(&plan.paths), plan.hints.clone());
        };
        let (for_puzzles, for_solutions) = plan.hints.split_for_pairing();
        let solutions = Inputs::of(sources(std::slice::from_ref(solutions)).unwatched(), for_solutions);
        Inputs { solutions: Some(Box::new(solutions)), ..Inputs::of(sources(&plan.paths), for_puzzles) }
    }

    fn of(sources: Sources, hints: Hints) -> Inputs {
        let unapplied = Arc::new(Mutex::new(Unapplied::of(&hints)));
        Inputs {
            sources,
            hints: Arc::new(hints),
            solutions: None,
            unapplied,
            audited: None,
            may_be_empty: false,
        }
    }

    /// The inputs of one `--against`. `named` is its value as given, and `paths` is what that expands to.
    /// It is read as these inputs are, and leaves out `audited`.
    pub fn reference(&self, named: &Path, paths: &[PathBuf], audited: &[&Inputs]) -> Inputs {
        let sources = audited.iter().map(|inputs| &inputs.sources);
        let audited = Some(AuditedFiles::new(sources, self.hints.table.clone(), named));
        let reference = Inputs::of(self.sources.alike(paths), self.hints.for_reference());
        Inputs { unapplied: Arc::clone(&self.unapplied), audited, ..reference }
    }

    /// One of these inputs, as it would be read without a layout. `None` for a stream, which cannot be read again.
    pub(super) fn unpinned(&self, origin: &Origin) -> Option<Inputs> {
        let hints = Hints { is_any_size: self.hints.is_any_size, ..self.hints.only_ignoring() };
        let sources = || self.sources.alike(&[origin.label().into()]).unwatched();
        Path::new(&origin.path).is_file().then(|| Inputs::of(sources(), hints))
    }

    /// For a copy that is read back. It may be empty, need not use every option, and does not count as progress.
    pub fn lenient(self) -> Inputs {
        let unapplied = Arc::new(Mutex::new(Unapplied::of(&Hints::default())));
        Inputs { sources: self.sources.unwatched(), unapplied, may_be_empty: true, ..self }
    }

    /// The audited inputs that were met in a reference.
    pub fn into_left_out(self) -> Vec<Origin> {
        self.audited.map(AuditedFiles::into_met).unwrap_or_default()
    }

    pub(super) fn is_paired(&self) -> bool {
        self.solutions.is_some()
    }

    /// Opens every input in turn, until `visit` breaks.
    pub(super) fn walk(&self, kernel: Kernel, pace: Pace, visit: &mut Visit<'_>) -> Result<()> {
        let Some(solutions) = &self.solutions else {
            return self.walk_alone(kernel, pace, &self.hints, visit).map(drop);
        };
        std::thread::scope(|scope| {
            let pace = pace.paired();
            let pairing = Pairing::start(scope, kernel, move |size_of_puzzles, visit| {
                let hints = Hints { size_of_puzzles, ..Hints::clone(&solutions.hints) };
                solutions.walk_alone(kernel, pace, &hints, visit).map(drop)
            });
            let flow = self.walk_alone(kernel, pace, &self.hints, &mut |origin, found| match found {
                Found::Input(input) => {
                    pairing.pair(input, "--solutions", |input| visit(origin, Found::Input(input)))
                }
                other => visit(origin, other),
            })?;
            if flow.is_continue() { pairing.finish() } else { Ok(()) }
        })
    }

    fn walk_alone(
        &self,
        kernel: Kernel,
        pace: Pace,
        hints: &Hints,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let request = Request { hints, pace };
        let mut arrays = Arrays::default();
        let flow = format::walk(&self.sources, request, &mut |origin, mut found| {
            let is_audited = || self.audited.as_ref().is_some_and(|audited| audited.meets(origin));
            if !matches!(found, Found::Skipped) && is_audited() {
                return ControlFlow::Continue(());
            }
            match &found {
                Found::Input(input) => lock(&self.unapplied).meet(Some(&input.reading)),
                Found::Failed(_) => lock(&self.unapplied).meet(None),
                Found::Skipped => {}
            }
            let link = arrays.link(&self.sources, request, origin, &found);
            if let Found::Input(input) = &mut found {
                arrays.rules_beside(origin).iter().for_each(|name| input.reading.add_neighbour(name));
            }
            match (link, found) {
                (Ok(Link::Puzzles(solutions)), Found::Input(input)) => {
                    self.visit_pair(kernel, pace, origin, input, &solutions, visit)
                }
                (Ok(Link::Solutions), Found::Input(_)) => ControlFlow::Continue(()),
                (Ok(Link::Skipped), _) => visit(origin, Found::Skipped),
                (Err(problem), _) => visit(origin, Found::Failed(problem)),
                (_, found) => visit(origin, found),
            }
        });
        if flow.is_continue() && self.hints.force == Force::Binding {
            lock(&self.unapplied).ensure_none()?;
        }
        Ok(flow)
    }

    /// Visits an array of puzzles with the solutions from the array beside it.
    fn visit_pair(
        &self,
        kernel: Kernel,
        pace: Pace,
        origin: &Origin,
        mut input: Input<'_>,
        solutions: &Origin,
        visit: &mut Visit<'_>,
    ) -> ControlFlow<()> {
        let sources = self.sources.alike(&[solutions.label().into()]).unwatched();
        let solution_input = Inputs::of(sources, self.hints.for_partner());
        input.reading.partner = Some(solutions.clone());
        let from = solutions.innermost().file_name().unwrap_or_default().to_string_lossy();
        std::thread::scope(|scope| {
            let pairing = Pairing::start(scope, kernel, |_, visit| {
                solution_input.walk_alone(kernel, pace, &solution_input.hints, visit).map(drop)
            });
            pairing.pair(input, &from, |input| visit(origin, Found::Input(input)))?;
            pairing
                .finish()
                .map_or_else(|problem| visit(origin, Found::Failed(problem)), ControlFlow::Continue)
        })
    }
}
