//! The checks, the solver and the canonical form on grids that are in memory, on every thread.

mod batches;
mod grids;
mod rows;
mod twins;

use std::sync::Arc;

use sudoku_audit_core::{Kernel, Size};

pub use grids::Grids;
pub use rows::{Form, Packed, Row, Rows};

use self::batches::Batches;
use self::twins::Twins;
use crate::check::{Evaluator, text_of};
use crate::engine::Load;
use crate::options::{Checks, EngineOptions};
use crate::record::{Field, Schema};
use crate::watch::Watch;

/// Work on columns. Each method gives one result a row, or the reason why it was refused or stopped.
pub struct InMemory<'a> {
    /// The checks to run, and the search budget. A reference set is a column, so `against` stays empty.
    pub checks: Checks,
    /// The threads and the kernel.
    pub engine: EngineOptions,
    /// What stops the work.
    pub watch: &'a Arc<Watch>,
}

impl InMemory<'_> {
    fn batches(&self) -> Batches<'_> {
        Batches { machine: self.engine.plan(), watch: self.watch }
    }

    /// The codes of each row, as one bit for each of [`Code::all`](crate::Code::all), in that order.
    pub fn check(
        &self,
        puzzles: Grids<'_>,
        solutions: Option<Grids<'_>>,
        reference: Option<Grids<'_>>,
    ) -> Result<(Vec<u16>, Explainer), String> {
        let (batches, kernel) = (self.batches(), self.engine.kernel);
        // All that the evaluator needs to know of a reference set is that rows are matched.
        let is_matching = self.checks.duplicates || reference.is_some();
        let plan = Checks { duplicates: is_matching, ..self.checks.clone() }.plan(kernel);
        let find = || Twins::find(batches, &self.checks, plan.solver, &puzzles, reference.as_ref());
        let twins = is_matching.then(find).transpose().map_err(|problem| problem.to_string())?;

        let (evaluator, twins) = (Evaluator::new(plan), twins.unwrap_or_default());
        let load = if evaluator.uses_solver() { Load::Searching } else { Load::Light };
        let assessed = batches.map(puzzles.rows.count(), load, |rows, out| {
            puzzles.with_records(solutions.as_ref(), rows, kernel, |records| {
                out.extend(evaluator.assess(records).codes.iter().map(|codes| codes.0));
            });
        });
        let mut bits = assessed.map_err(|problem| problem.to_string())?;
        twins.codes().for_each(|(row, codes)| bits[row] |= codes.0);
        let (puzzles, solutions) = (puzzles.schema, solutions.map(|solutions| solutions.schema));
        Ok((bits, Explainer { evaluator, kernel, puzzles, solutions, twins }))
    }

    /// The number of solutions up to `limit`; -1 for a row that is malformed or undecided.
    pub fn count_solutions(&self, puzzles: &Grids<'_>, limit: u32) -> Result<Vec<i64>, String> {
        let solver = self.checks.plan(self.engine.kernel).solver.max_solutions(limit);
        self.search(puzzles, |field, out| {
            let counts = solver.count_batch(field.grids).into_iter().zip(field.verdicts);
            out.extend(counts.map(|(count, verdict)| {
                count.solutions().filter(|_| !verdict.is_malformed()).map_or(-1, i64::from)
            }));
        })
    }

    /// The solution of each row that has exactly one.
    pub fn solve(&self, puzzles: &Grids<'_>) -> Result<Vec<Option<String>>, String> {
        let (solver, symbols) =
            (self.checks.plan(self.engine.kernel).solver, puzzles.schema.spelling.symbols());
        self.search(puzzles, |field, out| {
            let answers = solver.solve_batch(field.grids).into_iter();
            out.extend(
                answers
                    .map(|answer| answer.count.is_unique().then(|| text_of(&answer.solutions[0], symbols))),
            );
        })
    }

    /// Each row as text, or its minlex form, unless it is malformed.
    pub fn forms(&self, puzzles: &Grids<'_>, minlex: bool) -> Result<Vec<Option<String>>, String> {
        if minlex && puzzles.size() == Size::Sixteen {
            return Err("16×16 grids have no minlex form here".to_owned());
        }
        self.search(puzzles, |field, out| {
            let form = |index| {
                field.grids.grid(index).ok().and_then(|grid| if minlex { grid.minlex() } else { Some(grid) })
            };
            out.extend((0..field.grids.len()).map(|index| form(index).map(|grid| grid.to_string())));
        })
    }

    /// Slow work on the grids alone.
    fn search<T: Send>(
        &self,
        puzzles: &Grids<'_>,
        work: impl Fn(Field<'_>, &mut Vec<T>) + Sync,
    ) -> Result<Vec<T>, String> {
        let results = self.batches().map(puzzles.rows.count(), Load::Searching, |rows, out| {
            puzzles.with_field(rows, self.engine.kernel, |field| work(field, out));
        });
        results.map_err(|problem| problem.to_string())
    }
}

/// What a check leaves behind, to find the words for any of its rows.
pub struct Explainer {
    evaluator: Evaluator,
    kernel: Kernel,
    puzzles: Arc<Schema>,
    solutions: Option<Arc<Schema>>,
    twins: Twins,
}

impl Explainer {
    /// What the caller should know, though no row fails by it.
    pub fn warnings(&self) -> &[String] {
        &self.twins.warnings
    }

    /// The code and the message of each finding of one row, of the columns that were checked.
    pub fn explain(
        &self,
        puzzles: &dyn Rows,
        solutions: Option<&dyn Rows>,
        row: usize,
    ) -> Vec<(&'static str, String)> {
        let puzzles = Grids { rows: puzzles, schema: Arc::clone(&self.puzzles) };
        let solutions = solutions.zip(self.solutions.clone()).map(|(rows, schema)| Grids { rows, schema });
        puzzles.with_records(solutions.as_ref(), row..row + 1, self.kernel, |records| {
            let assessment = self.evaluator.assess(records);
            let wanted: Vec<_> = assessment.codes[0].iter().map(|code| (0, code)).collect();
            let explained = wanted.iter().zip(self.evaluator.explain(records, &assessment, &wanted));
            let own = explained.map(|(&(_, code), (message, _))| (code, message));
            own.chain(self.twins.explain(row)).map(|(code, message)| (code.name(), message)).collect()
        })
    }
}
