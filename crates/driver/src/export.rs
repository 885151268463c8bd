//! One line for each record, with the fields asked for.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;

use clap::ValueEnum;
use sudoku_audit_core::{Count, Grid, Size, Solver, Symbols};

use crate::check::Evaluator;
use crate::choices::{Alphabet, name_of};
use crate::code::Code;
use crate::engine::{Merge, Task};
use crate::finding::Origin;
use crate::format::Reading;
use crate::output::{Destination, terminal};
use crate::problem::{Problem, Result, bail};
use crate::record::{Extent, Records};
use crate::summary::Status;
use crate::words::{id_remark, joined, push_csv_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub(crate) enum ExportField {
    /// The grid, with `.` for a blank
    Puzzle,
    /// The computed solution; empty unless it is unique
    Solution,
    /// The solution stored beside the puzzle; empty unless it is a grid
    StoredSolution,
    /// The number of solutions, up to --max-solutions
    SolutionCount,
    /// The number of cells that are not blank
    Clues,
    /// The least equivalent grid
    Minlex,
    /// The input
    Path,
    /// The record's number in its input
    Record,
    /// The record's own name; empty if it has none
    Id,
}

pub(crate) struct Export {
    pub fields: Vec<ExportField>,
    pub evaluator: Evaluator,
    pub solver: Solver,
    pub max_solutions: u32,
}

#[derive(Default)]
pub(crate) struct Exported {
    records: u64,
    text: Vec<u8>,
    /// Where a path or a record's number belongs in the text. Only the merge knows them.
    gaps: Vec<(usize, ExportField, u64)>,
    /// The record, the line and the reason.
    left_out: Vec<(u64, u64, String)>,
}

impl Export {
    pub fn uses_solver(&self) -> bool {
        self.fields.iter().any(|field| matches!(field, ExportField::Solution | ExportField::SolutionCount))
    }

    fn search(&self, records: &Records<'_>) -> Vec<(Count, Option<Grid>)> {
        if self.fields.contains(&ExportField::Solution) {
            let answers = self
                .solver
                .max_solutions(self.max_solutions.max(2))
                .solve_batch(records.puzzles.grids)
                .into_iter();
            answers
                .map(|mut answer| (answer.count, answer.solutions.pop().filter(|_| answer.count.is_unique())))
                .collect()
        } else if self.uses_solver() {
            let counts = self.solver.max_solutions(self.max_solutions).count_batch(records.puzzles.grids);
            counts.into_iter().map(|count| (count, None)).collect()
        } else {
            Vec::new()
        }
    }
}

impl Task for Export {
    type Output = Exported;

    fn begin(&self) -> Exported {
        Exported::default()
    }

    fn take(&self, lines: &mut Exported, records: &Records<'_>) {
        let (answers, spelling) = (self.search(records), records.schema.spelling);
        // Other programs would take a 0 for a blank.
        let symbols =
            if spelling.alphabet == Alphabet::ZeroBased { Symbols::Digits } else { spelling.symbols() };
        let mut left_out = Vec::new();
        for index in 0..records.len() {
            let (count, solution) = answers
                .get(index)
                .map_or((Some(0), None), |(count, solution)| (count.solutions(), solution.as_ref()));
            let (Ok(puzzle), Some(count)) = (records.puzzles.grids.grid(index), count) else {
                left_out.push((index, if count.is_some() { Code::Malformed } else { Code::Undecided }));
                continue;
            };
            for (nth, &field) in self.fields.iter().enumerate() {
                let out = &mut lines.text;
                out.extend((nth > 0).then_some(b','));
                let mut push = |grid: Option<&Grid>| {
                    out.extend(grid.map(|grid| grid.to_bytes(symbols)).unwrap_or_default())
                };
                match field {
                    ExportField::Puzzle => push(Some(&puzzle)),
                    ExportField::Solution => push(solution),
                    ExportField::StoredSolution => push(
                        records.solutions.and_then(|stored| stored.field.grids.grid(index).ok()).as_ref(),
                    ),
                    ExportField::Minlex => push(puzzle.minlex().as_ref()),
                    ExportField::SolutionCount => {
                        out.extend(count.min(self.max_solutions).to_string().bytes())
                    }
                    ExportField::Clues => out.extend(puzzle.clues().to_string().bytes()),
                    ExportField::Id => push_csv_text(out, &records.id(index).unwrap_or_default()),
                    ExportField::Path | ExportField::Record => {
                        lines.gaps.push((out.len(), field, lines.records + index as u64))
                    }
                }
            }
            lines.text.push(b'\n');
        }
        if !left_out.is_empty() {
            let assessment = self.evaluator.assess(records);
            let explained = self.evaluator.explain(records, &assessment, &left_out);
            for (&(index, code), (message, _)) in left_out.iter().zip(explained) {
                lines.left_out.push((
                    lines.records + index as u64,
                    records.position(index).line,
                    format!("{code}: {message}{}", id_remark(records.id(index).as_deref())),
                ));
            }
        }
        lines.records += records.len() as u64;
    }
}

pub(crate) struct Writer<'a> {
    pub out: Destination,
    pub status: Status,
    fields: &'a [ExportField],
    origin: Arc<Origin>,
}

impl Writer<'_> {
    pub fn new(mut out: Destination, fields: &[ExportField]) -> Result<Writer<'_>> {
        if fields.len() > 1 {
            out.write_with(|out| writeln!(out, "{}", joined(fields.iter().copied().map(name_of), ",")))?;
        }
        Ok(Writer { out, status: Status::Pass, fields, origin: Arc::default() })
    }
}

impl Merge<Exported> for Writer<'_> {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        if reading.schema.spelling.size == Size::Sixteen && self.fields.contains(&ExportField::Minlex) {
            bail!("{origin}: 16×16 grids have no minlex form here");
        }
        self.origin = Arc::clone(origin);
        Ok(())
    }

    fn piece(&mut self, lines: Exported, before: Extent, _: Extent) -> Result<ControlFlow<()>> {
        let mut notes = String::new();
        for (record, line, reason) in &lines.left_out {
            let position = if *line > 0 { before.lines + line } else { before.records + record + 1 };
            notes += &format!("{}:{position}: {reason}\n", self.origin);
            self.status = self.status.max(Status::Fail);
        }
        std::io::stderr().write_all(notes.as_bytes()).ok();

        let (mut path, mut written) = (Vec::new(), 0);
        push_csv_text(&mut path, &self.origin.label());
        self.out.write_with(|out| {
            for &(at, field, record) in &lines.gaps {
                out.write_all(&lines.text[std::mem::replace(&mut written, at)..at])?;
                if field == ExportField::Path {
                    out.write_all(&path)
                } else {
                    write!(out, "{}", before.records + record + 1)
                }?;
            }
            out.write_all(&lines.text[written..])
        })?;
        Ok(ControlFlow::Continue(()))
    }

    fn failed(&mut self, origin: &Origin, problem: Problem) -> Result<()> {
        terminal::complain(&problem.at(origin).to_string());
        self.status = Status::Error;
        Ok(())
    }
}
