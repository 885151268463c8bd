//! The checks, the solver and the canonical form on grids that are in memory, on every thread.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use sudoku_audit_core::{Batch, Size, Symbols, Verdict};

use crate::check::{Evaluator, text_of};
use crate::detect::{SAMPLE_ROWS, Sample, spelling_of};
use crate::engine::{Engine, Load};
use crate::options::{Checks, EngineOptions};
use crate::plan::{CheckPlan, Hints};
use crate::record::{
    Binding, Field, GridColumn, Presence, Records, Role, Schema, Solutions, Spelling, Value,
};
use crate::watch::Watch;

const BATCH: usize = 2048;

/// Rows that lie together, a byte for each cell.
pub enum Packed<'a> {
    /// Characters.
    Text(&'a [u8]),
    /// Numbers, with 0 for a blank.
    Values(Cow<'a, [u8]>),
}

/// A column of grids, some of which may be bad.
pub trait Rows: Sync {
    /// The number of rows.
    fn count(&self) -> usize;
    /// Some rows at once, if each has `cells` bytes. A column of numbers always gives them.
    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>>;
    /// One row of text, in any form that a file's field may have. `None` is a null.
    fn text(&self, _row: usize) -> Option<&[u8]> {
        None
    }
}

/// A column, with the size and the alphabet of its grids.
#[derive(Clone, Copy)]
pub struct Grids<'a> {
    rows: &'a dyn Rows,
    spelling: Spelling,
}

impl<'a> Grids<'a> {
    /// Recognises the size, unless it is given, and the alphabet.
    pub fn new(rows: &'a dyn Rows, size: Option<Size>) -> Grids<'a> {
        let [few, many] = SAMPLE_ROWS;
        let texts =
            (0..rows.count().min(many)).filter_map(|row| rows.text(row)).filter(|text| !text.is_empty());
        let (spelling, _) =
            spelling_of(&Sample::of(texts.take(few)).values, &Hints { size, ..Hints::default() });
        Grids { rows, spelling }
    }

    /// The size of the grids.
    pub fn size(&self) -> Size {
        self.spelling.size
    }

    /// Lends some rows, with their rules checked. They are copied only if they do not lie as a kernel needs them.
    fn with_field<T>(&self, rows: Range<usize>, engine: &Engine, read: impl FnOnce(Field<'_>) -> T) -> T {
        let packed = self.rows.packed(rows.clone(), self.size().cells());
        let grids = match &packed {
            Some(Packed::Text(bytes)) => Batch::packed(bytes, self.size(), self.spelling.symbols()),
            Some(Packed::Values(bytes)) => Batch::packed(bytes, self.size(), Symbols::Values),
            None => {
                let mut column = GridColumn::new(self.spelling, false);
                rows.for_each(|row| column.push(self.rows.text(row).map_or(Value::Null, Value::Text)));
                column.check_rules(engine.kernel);
                return read(column.field());
            }
        };
        let mut verdicts = vec![Verdict::default(); grids.len()];
        engine.kernel.check(grids, &mut verdicts);
        read(Field::regular(grids, &verdicts))
    }
}

/// Work on columns. Each method gives one result a row, or the reason why it was stopped.
pub struct InMemory<'a> {
    /// The checks to run, and the search budget.
    pub checks: Checks,
    /// The threads and the kernel.
    pub engine: EngineOptions,
    /// What stops the work.
    pub watch: &'a Arc<Watch>,
}

impl InMemory<'_> {
    fn plan(&self) -> CheckPlan {
        self.checks.plan(self.engine.kernel)
    }

    fn map<T: Send>(
        &self,
        len: usize,
        load: Load,
        work: impl Fn(Range<usize>, &Engine, &mut Vec<T>) + Sync,
    ) -> Result<Vec<T>, String> {
        let engine = Engine::new(self.engine.plan(), load, self.watch);
        let step = if load == Load::Light { 16 * BATCH } else { (len / engine.threads).clamp(64, BATCH) };
        let job = |(): &mut (), first: usize| {
            let (end, mut results) = (len.min(first + step), Vec::with_capacity(step));
            (first..end)
                .step_by(BATCH)
                .for_each(|start| work(start..end.min(start + BATCH), &engine, &mut results));
            results
        };
        let mut all = Vec::with_capacity(len);
        let flow = engine.ordered(
            (0..len).step_by(step),
            || (),
            job,
            |results| {
                all.extend(results);
                self.watch.check().map_or_else(ControlFlow::Break, ControlFlow::Continue)
            },
        );
        flow.break_value().map_or(Ok(all), |problem| Err(problem.to_string()))
    }

    fn with_records<T>(
        &self,
        puzzles: Grids<'_>,
        solutions: Option<Grids<'_>>,
        rows: Range<usize>,
        engine: &Engine,
        read: impl FnOnce(&Records<'_>) -> T,
    ) -> T {
        let mut schema = Schema::bare(puzzles.spelling);
        schema.bindings.extend(solutions.map(|_| Binding::unnamed(Role::Solution, Presence::Required)));
        puzzles.with_field(rows.clone(), engine, |puzzles| match solutions {
            Some(solutions) => solutions.with_field(rows, engine, |solutions| {
                let mut kept = Vec::new();
                let solutions = Solutions::compare(engine.kernel, &puzzles, solutions, &mut kept);
                read(&Records::in_memory(&schema, puzzles, Some(solutions)))
            }),
            None => read(&Records::in_memory(&schema, puzzles, None)),
        })
    }

    /// The codes of each row, as one bit for each of [`Code::all`](crate::Code::all), in that order.
    pub fn check(&self, puzzles: Grids<'_>, solutions: Option<Grids<'_>>) -> Result<Vec<u16>, String> {
        let evaluator = Evaluator::new(self.plan());
        let load = if evaluator.uses_solver() { Load::Searching } else { Load::Light };
        self.map(puzzles.rows.count(), load, |rows, engine, out| {
            self.with_records(puzzles, solutions, rows, engine, |records| {
                out.extend(evaluator.assess(records).codes.iter().map(|codes| codes.0))
            });
        })
    }

    /// The code and the message of each finding of one row.
    pub fn explain(
        &self,
        puzzles: Grids<'_>,
        solutions: Option<Grids<'_>>,
        row: usize,
    ) -> Vec<(&'static str, String)> {
        let evaluator = Evaluator::new(self.plan());
        self.with_records(
            puzzles,
            solutions,
            row..row + 1,
            &Engine::new(self.engine.plan(), Load::Light, self.watch),
            |records| {
                let assessment = evaluator.assess(records);
                let wanted: Vec<_> = assessment.codes[0].iter().map(|code| (0, code)).collect();
                let explained = evaluator.explain(records, &assessment, &wanted);
                wanted.iter().zip(explained).map(|((_, code), (message, _))| (code.name(), message)).collect()
            },
        )
    }

    /// The number of solutions up to `limit`; -1 for a row that is malformed or undecided.
    pub fn count_solutions(&self, puzzles: Grids<'_>, limit: u32) -> Result<Vec<i64>, String> {
        let solver = self.plan().solver.max_solutions(limit);
        self.map(puzzles.rows.count(), Load::Searching, |rows, engine, out| {
            puzzles.with_field(rows, engine, |field| {
                let counts = solver.count_batch(field.grids).into_iter().zip(field.verdicts);
                out.extend(counts.map(|(count, verdict)| {
                    count.solutions().filter(|_| !verdict.is_malformed()).map_or(-1, i64::from)
                }));
            });
        })
    }

    /// The solution of each row that has exactly one.
    pub fn solve(&self, puzzles: Grids<'_>) -> Result<Vec<Option<String>>, String> {
        let solver = self.plan().solver;
        self.map(puzzles.rows.count(), Load::Searching, |rows, engine, out| {
            let answers = puzzles.with_field(rows, engine, |field| solver.solve_batch(field.grids));
            out.extend(answers.iter().map(|answer| {
                answer.count.is_unique().then(|| text_of(&answer.solutions[0], puzzles.spelling.symbols()))
            }));
        })
    }

    /// Each row as text, or its minlex form, unless it is malformed.
    pub fn forms(&self, puzzles: Grids<'_>, minlex: bool) -> Result<Vec<Option<String>>, String> {
        if minlex && puzzles.size() == Size::Sixteen {
            return Err("16×16 grids have no minlex form here".to_owned());
        }
        self.map(puzzles.rows.count(), Load::Searching, |rows, engine, out| {
            puzzles.with_field(rows, engine, |field| {
                let form = |index| {
                    field
                        .grids
                        .grid(index)
                        .ok()
                        .and_then(|grid| if minlex { grid.minlex() } else { Some(grid) })
                };
                out.extend((0..field.grids.len()).map(|index| form(index).map(|grid| grid.to_string())));
            });
        })
    }
}
