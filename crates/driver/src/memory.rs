//! The checks, the solver and the canonical form on grids that are in memory, on every thread.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use sudoku_audit_core::{Batch, Size, Symbols, Verdict};

use crate::check::{Evaluator, text_of};
use crate::engine::{Engine, Load};
use crate::layout::{Column, Field, Records, Schema, Stored, cells};
use crate::watch::Watch;
use crate::{Checks, EngineOptions, InputOptions};

const BATCH: usize = 2048;

/// One row of a column.
pub enum Item<'a> {
    /// Nothing.
    Null,
    /// A grid in any of the forms that a file's field may have.
    Text(&'a [u8]),
    /// The cells, with 0 or NaN for a blank.
    Numbers(&'a [f64]),
}

/// A column of grids, some of which may be bad.
pub trait Rows: Sync {
    /// The number of rows.
    fn count(&self) -> usize;
    /// The rows' bytes and whether they are text, if the rows all have `cells` bytes and lie together.
    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<(&[u8], bool)>;
    /// Passes each row to `take`.
    fn each(&self, rows: Range<usize>, take: &mut dyn FnMut(Item<'_>));
}

/// A column, with the size and the alphabet of its grids.
#[derive(Clone, Copy)]
pub struct Grids<'a> {
    rows: &'a dyn Rows,
    size: Size,
    symbols: Symbols,
}

impl<'a> Grids<'a> {
    /// Recognises the size, unless it is given, and the alphabet.
    pub fn new(rows: &'a dyn Rows, size: Option<Size>) -> Grids<'a> {
        let mut sample = Vec::new();
        rows.each(0..rows.count().min(200), &mut |item| {
            let mut text = Vec::new();
            match item {
                Item::Null => return,
                Item::Text(bytes) => text.extend(bytes.iter().take(16 << 10)),
                Item::Numbers(numbers) => text = crate::words::joined(numbers, ",").into_bytes(),
            }
            sample.push(text);
        });
        let (_, size, symbols) =
            crate::layout::survey(&sample, &InputOptions { size, ..InputOptions::default() });
        Grids { rows, size, symbols }
    }

    /// The size of the grids.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Lends some rows, screened. They are copied only if they do not lie as a kernel needs them.
    fn with_field<T>(&self, rows: Range<usize>, engine: &Engine, read: impl FnOnce(Field<'_>) -> T) -> T {
        if let Some((bytes, is_text)) = self
            .rows
            .packed(rows.clone(), self.size.cells())
            .filter(|&(_, is_text)| is_text || self.symbols == Symbols::Digits)
        {
            let grids = Batch::packed(bytes, self.size, if is_text { self.symbols } else { Symbols::Values });
            let mut verdicts = vec![Verdict::default(); grids.len()];
            engine.kernel.check(grids, &mut verdicts);
            return read(Field::regular(grids, &verdicts));
        }
        let (mut column, mut text) = (Column::new(self.size, self.symbols), Vec::new());
        self.rows.each(rows, &mut |item| match item {
            Item::Null => column.push_absent("null"),
            Item::Text(text) => column.push_text(text),
            Item::Numbers(numbers) => {
                text.clear();
                cells::write_numbers(numbers.iter().copied(), self.size, self.symbols, &mut text);
                column.push_text(&text);
            }
        });
        column.screen(engine.kernel);
        read(column.field())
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
    fn map<T: Send>(
        &self,
        len: usize,
        load: Load,
        work: impl Fn(Range<usize>, &Engine, &mut Vec<T>) + Sync,
    ) -> Result<Vec<T>, String> {
        let engine = Engine::new(&self.engine, load, self.watch);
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
        let solution = if solutions.is_some() { Stored::Always } else { Stored::No };
        let schema = Schema { size: puzzles.size, symbols: puzzles.symbols, solution, has_clues: false };
        puzzles.with_field(rows.clone(), engine, |puzzles| match solutions {
            Some(solutions) => solutions.with_field(rows, engine, |solutions| {
                read(&Records::in_memory(schema, puzzles, Some(solutions)))
            }),
            None => read(&Records::in_memory(schema, puzzles, None)),
        })
    }

    /// The codes of each row, as one bit for each of [`Code::all`](crate::Code::all), in that order.
    pub fn check(&self, puzzles: Grids<'_>, solutions: Option<Grids<'_>>) -> Result<Vec<u16>, String> {
        let evaluator = Evaluator::new(&self.checks, self.engine.kernel);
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
        let evaluator = Evaluator::new(&self.checks, self.engine.kernel);
        self.with_records(
            puzzles,
            solutions,
            row..row + 1,
            &Engine::new(&self.engine, Load::Light, self.watch),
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
        let solver = self.checks.solver(self.engine.kernel).max_solutions(limit);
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
        let solver = self.checks.solver(self.engine.kernel);
        self.map(puzzles.rows.count(), Load::Searching, |rows, engine, out| {
            let answers = puzzles.with_field(rows, engine, |field| solver.solve_batch(field.grids));
            out.extend(answers.iter().map(|answer| {
                answer.count.is_unique().then(|| text_of(&answer.solutions[0], puzzles.symbols))
            }));
        })
    }

    /// Each row as text, or its minlex form, unless it is malformed.
    pub fn forms(&self, puzzles: Grids<'_>, minlex: bool) -> Result<Vec<Option<String>>, String> {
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
