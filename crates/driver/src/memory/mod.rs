//! The checks, the solver and the canonical form on grids that are in memory, on every thread.

mod batches;
mod grids;
mod rows;
mod twins;

use std::sync::{Arc, Mutex};

use sudoku_audit_core::{Difficulty, Kernel, Rater, Size};

pub use grids::Grids;
pub use rows::{Form, Packed, Row, Rows};

use self::batches::Batches;
use self::twins::Twins;
use crate::check::{Doubts, Evaluator, ensure_ratable, text_of};
use crate::engine::Load;
use crate::lock::lock;
use crate::options::{Checks, EngineOptions};
use crate::record::{Field, Records, Role, Schema, cells};
use crate::watch::Watch;

/// The stored rating and the stored grade of each row, as text. Either may be empty.
#[derive(Default)]
pub struct Labels {
    /// The ratings.
    pub ratings: Vec<String>,
    /// The grades.
    pub grades: Vec<String>,
}

impl Labels {
    /// Lends records that start at the row `first`, with their labels.
    fn attach<T>(&self, records: &Records<'_>, first: usize, read: impl FnOnce(&Records<'_>) -> T) -> T {
        let text = |role, index: usize| match role {
            Role::Rating => self.ratings.get(first + index),
            Role::Grade => self.grades.get(first + index),
            _ => None,
        };
        records.with_texts(|role, index| text(role, index).map(|text| cells::trim(text.as_bytes())), read)
    }
}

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
        labels: Labels,
    ) -> Result<(Vec<u32>, Explainer), String> {
        self.checks.validate_ratings().map_err(|problem| problem.to_string())?;
        let (batches, kernel) = (self.batches(), self.engine.kernel);
        // All that the evaluator needs to know of a reference set is that rows are matched.
        let is_matching = self.checks.duplicates || reference.is_some();
        let plan = Checks { duplicates: is_matching, ..self.checks.clone() }.plan(kernel);
        if plan.rating.is_some() {
            ensure_ratable(puzzles.size()).map_err(|problem| problem.to_string())?;
        }
        let find = || Twins::find(batches, &self.checks, plan.solver, &puzzles, reference.as_ref());
        let twins = is_matching.then(find).transpose().map_err(|problem| problem.to_string())?;

        let (evaluator, mut twins, doubts) =
            (Evaluator::new(plan), twins.unwrap_or_default(), Mutex::new(Doubts::default()));
        let load = if evaluator.uses_solver() { Load::Searching } else { Load::Light };
        let assessed = batches.map(puzzles.rows.count(), load, |rows, out| {
            puzzles.with_records(solutions.as_ref(), rows.clone(), kernel, |records| {
                let assessment = labels.attach(records, rows.start, |records| evaluator.assess(records));
                out.extend(assessment.codes.iter().map(|codes| codes.0));
                lock(&doubts).add(assessment.doubts, rows.start as u64);
            });
        });
        let mut bits = assessed.map_err(|problem| problem.to_string())?;
        twins.codes().for_each(|(row, codes)| bits[row] |= codes.0);
        let (puzzles, solutions) = (puzzles.schema, solutions.map(|solutions| solutions.schema));
        twins.warnings.extend(
            evaluator.rating.iter().flat_map(|plan| lock(&doubts).warnings(plan, |row| format!("row {row}"))),
        );
        Ok((bits, Explainer { evaluator, kernel, puzzles, solutions, labels, twins }))
    }

    /// The difficulty of each row that has exactly one solution.
    pub fn rate(&self, puzzles: &Grids<'_>) -> Result<Vec<Option<Difficulty>>, String> {
        let rater = self.rater(puzzles)?;
        self.search(puzzles, |field, out| {
            out.extend(rater.rate_batch(field.grids).into_iter().map(Result::ok))
        })
    }

    /// The trial-and-error depth of each row that has exactly one solution.
    pub fn depths(&self, puzzles: &Grids<'_>) -> Result<Vec<Option<u8>>, String> {
        let rater = self.rater(puzzles)?;
        self.search(puzzles, |field, out| {
            out.extend(rater.depth_batch(field.grids).into_iter().map(Result::ok))
        })
    }

    fn rater(&self, puzzles: &Grids<'_>) -> Result<Rater, String> {
        ensure_ratable(puzzles.size()).map_err(|problem| problem.to_string())?;
        let solver = self.checks.plan(self.engine.kernel).solver;
        Ok(Rater::new().solver(solver).scale(self.checks.scale.unwrap_or_default()))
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
    labels: Labels,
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
        let explain = |records: &Records<'_>| {
            let assessment = self.evaluator.assess(records);
            let wanted: Vec<_> = assessment.codes[0].iter().map(|code| (0, code)).collect();
            let explained = wanted.iter().zip(self.evaluator.explain(records, &assessment, &wanted));
            let own = explained.map(|(&(_, code), (message, _))| (code, message));
            own.chain(self.twins.explain(row)).map(|(code, message)| (code.name(), message)).collect()
        };
        puzzles.with_records(solutions.as_ref(), row..row + 1, self.kernel, |records| {
            self.labels.attach(records, row, explain)
        })
    }
}
