//! The checks, the solver and the canonical form on grids that are in memory, on every thread.

mod batches;
mod grids;
mod labels;
mod rows;
mod scores;
mod twins;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use sudoku_audit_core::{Answer, Batch, Count, Difficulty, Kernel, Rater, Rating, Symbols, Unrated, Verdict};

pub use grids::Grids;
pub use labels::Labels;
pub use rows::{Form, Packed, Row, Rows};
pub use scores::RowScore;

use self::batches::Batches;
use self::grids::Known;
use self::twins::{Twins, ensure_comparable};
use crate::canonical_keys::why_no_minlex;
use crate::check::{Evaluator, refusal_among, text_of};
use crate::engine::{Load, Task};
use crate::matching::{Key, Keys};
use crate::options::{Checks, EngineOptions};
use crate::rater::{Raters, USUAL_CEILING};
use crate::record::Records;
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

    /// Whether [`check`](InMemory::check) takes only nanoseconds for each row, given no reference set.
    pub fn needs_no_search(&self) -> bool {
        !self.checks.duplicates && !Evaluator::new(self.checks.plan(self.engine.kernel)).uses_solver()
    }

    /// Fills `bits` with the codes of each row: one bit for each of [`Code::all`](crate::Code::all), in that order.
    pub fn check(
        &self,
        puzzles: Grids<'_>,
        solutions: Option<Grids<'_>>,
        reference: Option<Grids<'_>>,
        bits: &mut [u32],
    ) -> Result<Explainer, String> {
        assert_eq!(bits.len(), puzzles.rows.count(), "one word for each row");
        self.checks.validate_ratings().map_err(|problem| problem.to_string())?;
        let batches = self.batches();
        let kernel = self.engine.kernel;
        // All that the evaluator needs to know of a reference set is that rows are matched.
        let is_matching = self.checks.duplicates || reference.is_some();
        let plan = Checks { duplicates: is_matching, ..self.checks.clone() }.plan(kernel);
        let find = || Twins::find(batches, &self.checks, plan.solver, &puzzles, reference.as_ref());
        let twins = is_matching.then(find).transpose().map_err(|problem| problem.to_string())?;

        let twins = twins.unwrap_or_default();
        let evaluator = Evaluator::new(plan).with_raters(self.raters());
        let refusal = OnceLock::new();
        let load = if evaluator.uses_solver() { Load::Searching } else { Load::Light };
        let assess = |rows: Range<usize>, out: &mut Vec<u32>| {
            puzzles.with_records(solutions.as_ref(), rows.clone(), kernel, |records| {
                let assessment = evaluator.assess(records);
                if let Some(why) = assessment.refusal {
                    refusal.get_or_init(|| why.to_string());
                }
                out.extend(assessment.codes.iter().map(|codes| codes.0));
            });
        };
        let mut filled = 0;
        let store = |codes: Vec<u32>| {
            bits[filled..][..codes.len()].copy_from_slice(&codes);
            filled += codes.len();
            Ok(())
        };
        batches.for_each(puzzles.rows.count(), load, assess, store).map_err(|problem| problem.to_string())?;
        refusal.into_inner().map_or(Ok(()), Err)?;
        twins.codes().for_each(|(row, codes)| bits[row] |= codes.0);
        let solutions = solutions.map(|solutions| solutions.known);
        Ok(Explainer { evaluator, kernel, puzzles: puzzles.known, solutions, twins })
    }

    /// The difficulty of each row that has exactly one solution.
    pub fn rate(
        &self,
        puzzles: &Grids<'_>,
        ceiling: Option<Rating>,
    ) -> Result<Vec<Option<Difficulty>>, String> {
        let rater = self.rater().up_to(ceiling.unwrap_or(USUAL_CEILING));
        let raters = self.raters();
        self.search(puzzles, |records| unless_refused(raters.rate(rater, records.puzzles.grids)))
    }

    /// The trial-and-error depth of each row that has exactly one solution.
    pub fn depths(&self, puzzles: &Grids<'_>) -> Result<Vec<Option<u8>>, String> {
        let rater = self.rater();
        self.search(puzzles, |records| unless_refused(rater.depth_batch(records.puzzles.grids)))
    }

    fn raters(&self) -> Arc<Raters> {
        Raters::new(self.engine.plan().threads, self.watch)
    }

    fn rater(&self) -> Rater {
        Rater::new()
            .solver(self.checks.solver(self.engine.kernel))
            .scale(self.checks.scale.unwrap_or_default())
    }

    /// The number of solutions up to `limit`; -1 for a row that is malformed or undecided.
    pub fn count_solutions(&self, puzzles: &Grids<'_>, limit: u32) -> Result<Vec<i64>, String> {
        let solver = self.checks.solver(self.engine.kernel).max_solutions(limit);
        self.search(puzzles, |Records { puzzles, .. }| {
            let number =
                |(count, verdict): (Count, &Verdict)| count.solutions().filter(|_| !verdict.is_malformed());
            let counts = solver.count_batch(puzzles.grids).into_iter().zip(puzzles.verdicts);
            Ok(counts.map(|counted| number(counted).map_or(-1, i64::from)).collect())
        })
    }

    /// The solution of each row that has exactly one.
    pub fn solve(&self, puzzles: &Grids<'_>) -> Result<Vec<Option<String>>, String> {
        let solver = self.checks.solver(self.engine.kernel);
        let symbols = puzzles.known.schema.spelling.symbols();
        let text = |answer: Answer| answer.count.is_unique().then(|| text_of(&answer.solutions[0], symbols));
        self.search(puzzles, |records| {
            Ok(solver.solve_batch(records.puzzles.grids).into_iter().map(text).collect())
        })
    }

    /// The minlex form of each row, unless it is malformed.
    pub fn minlex(&self, puzzles: &Grids<'_>) -> Result<Vec<Option<String>>, String> {
        why_no_minlex(Batch::packed(&[], puzzles.size(), Symbols::Values)).map_or(Ok(()), Err)?;
        self.search(puzzles, |records| {
            let form = |index| Some(records.puzzles.grids.grid(index).ok()?.minlex()?.to_string());
            Ok((0..records.len()).map(form).collect())
        })
    }

    /// The key by which each row is matched, unless it cannot be compared.
    pub fn keys(&self, puzzles: &Grids<'_>) -> Result<Vec<Option<String>>, String> {
        let kind = self.checks.matching.unwrap_or_default();
        ensure_comparable(puzzles, kind).map_err(|problem| problem.to_string())?;
        let task = Keys { kind, solver: self.checks.solver(self.engine.kernel) };
        let text = |key: Key| (key != Key::NONE).then(|| format!("{:016x}{:016x}", key.0[0], key.0[1]));
        self.search(puzzles, |records| {
            let mut keys = Vec::new();
            task.take(&mut keys, records);
            Ok(keys.into_iter().map(text).collect())
        })
    }

    /// Slow work on the grids alone.
    fn search<T: Send>(
        &self,
        puzzles: &Grids<'_>,
        work: impl Fn(&Records<'_>) -> Result<Vec<T>, String> + Sync,
    ) -> Result<Vec<T>, String> {
        let batches = self.batches().map(puzzles.rows.count(), Load::Searching, |rows, out| {
            out.push(puzzles.with_records(None, rows, self.engine.kernel, &work));
        });
        let mut all = Vec::with_capacity(puzzles.rows.count());
        for batch in batches.map_err(|problem| problem.to_string())? {
            all.extend(batch?);
        }
        Ok(all)
    }
}

fn unless_refused<T>(rated: Vec<Result<T, Unrated>>) -> Result<Vec<Option<T>>, String> {
    refusal_among(&rated).map_or(Ok(()), |why| Err(why.to_string()))?;
    Ok(rated.into_iter().map(Result::ok).collect())
}

/// Gives the messages for any row of a finished check.
pub struct Explainer {
    evaluator: Evaluator,
    kernel: Kernel,
    puzzles: Arc<Known>,
    solutions: Option<Arc<Known>>,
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
        let puzzles = Grids { rows: puzzles, known: Arc::clone(&self.puzzles) };
        let solutions = solutions.zip(self.solutions.clone()).map(|(rows, known)| Grids { rows, known });
        let explain = |records: &Records<'_>| {
            let assessment = self.evaluator.assess(records);
            let wanted: Vec<_> = assessment.codes[0].iter().map(|code| (0, code)).collect();
            let explained = wanted.iter().zip(self.evaluator.explain(records, &assessment, &wanted));
            let own = explained.map(|(&(_, code), (message, _))| (code, message));
            own.chain(self.twins.explain(row)).map(|(code, message)| (code.name(), message)).collect()
        };
        puzzles.with_records(solutions.as_ref(), row..row + 1, self.kernel, explain)
    }
}
