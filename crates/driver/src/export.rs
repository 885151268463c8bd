//! One line for each record, with the fields asked for.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;

use clap::ValueEnum;
use sudoku_audit_core::{Batch, Count, Difficulty, Grid, Rater, Rating, Solver, Symbols, Unrated};

use crate::check::{Evaluator, refusal_among, why_malformed};
use crate::choices::{Alphabet, name_of};
use crate::code::Code;
use crate::engine::{Merge, Task};
use crate::finding::Origin;
use crate::format::Reading;
use crate::forms;
use crate::output::{Destination, terminal};
use crate::problem::{Problem, Result, bail};
use crate::rater::{Raters, shown};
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
    /// The difficulty, as in 4.2 or >9.4; empty unless there is one solution
    Rating,
    /// The hardest technique that the solution needs, as in xy-wing
    Technique,
    /// The highest rating up to the first digit that is placed
    Ep,
    /// The rating of the first step
    Ed,
    /// The trial-and-error depth, from 0 to 3
    Depth,
}

impl ExportField {
    pub fn needs_ladder(self) -> bool {
        matches!(self, ExportField::Rating | ExportField::Technique) || self.needs_opening()
    }

    fn needs_opening(self) -> bool {
        matches!(self, ExportField::Ep | ExportField::Ed)
    }
}

pub(crate) struct Export {
    pub fields: Vec<ExportField>,
    pub evaluator: Evaluator,
    pub solver: Solver,
    pub rater: Rater,
    pub raters: Arc<Raters>,
    pub ceiling: Rating,
    pub max_solutions: u32,
}

#[derive(Default)]
pub(crate) struct Exported {
    records: u64,
    text: Vec<u8>,
    gaps: Vec<Gap>,
    left_out: Vec<Omission>,
    /// Why a field cannot be given for some record, whatever its clues.
    refusal: Option<String>,
}

/// Where a path or a record's number belongs in the text. Only the merge knows them.
struct Gap {
    at: usize,
    field: ExportField,
    /// From 0, within the piece.
    record: u64,
}

/// A record that gets no line. Its place counts from the start of the piece.
struct Omission {
    record: u64,
    /// 0 where the format has no lines.
    line: u64,
    reason: String,
}

impl Export {
    pub fn uses_solver(&self) -> bool {
        let solves =
            |field| matches!(field, ExportField::Solution | ExportField::SolutionCount | ExportField::Depth);
        self.fields.iter().any(|&field| solves(field) || field.needs_ladder())
    }

    fn has(&self, is_it: fn(ExportField) -> bool) -> bool {
        self.fields.iter().copied().any(is_it)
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
        } else if self.fields.contains(&ExportField::SolutionCount) {
            let counts = self.solver.max_solutions(self.max_solutions).count_batch(records.puzzles.grids);
            counts.into_iter().map(|count| (count, None)).collect()
        } else {
            Vec::new()
        }
    }

    /// The difficulty of each record and its opening, as far as the fields need them.
    fn rate(&self, grids: Batch<'_>) -> (Vec<Result<Difficulty, Unrated>>, Vec<[Rating; 2]>) {
        if !self.has(ExportField::needs_ladder) {
            return Default::default();
        }
        // An opening alone needs to know only which puzzles can be rated.
        let needs_rating = self.has(|field| field.needs_ladder() && !field.needs_opening());
        let ceiling = if needs_rating { self.ceiling } else { Rating::default() };
        let (rated, mut openings) = (self.raters.rate(self.rater.up_to(ceiling), grids), Vec::new());
        if self.has(ExportField::needs_opening) {
            let ratable = || {
                (0..rated.len())
                    .filter_map(|index| Some((index, rated[index].ok().and(grids.grid(index).ok())?)))
            };
            let found = self
                .raters
                .openings(ratable().map(|(_, puzzle)| (self.rater.up_to(self.ceiling), puzzle)).collect());
            openings.resize(rated.len(), Default::default());
            ratable().zip(found).for_each(|((index, _), opening)| openings[index] = opening);
        }
        (rated, openings)
    }

    #[inline]
    fn write_line(
        &self,
        lines: &mut Exported,
        records: &Records<'_>,
        index: usize,
        symbols: Symbols,
        searched: Searched<'_>,
    ) {
        let (Searched { count, solution, rated, opening, depth }, out) = (searched, &mut lines.text);
        let puzzle = || records.puzzles.grids.grid(index).ok();
        let stored = || records.solutions?.field.grids.grid(index).ok();
        let text = |grid: Option<&Grid>| grid.map(|grid| grid.to_bytes(symbols)).unwrap_or_default();
        let rating = |rating: Rating| rated.map_or("".into(), |_| shown(rating, self.ceiling));
        for (nth, &field) in self.fields.iter().enumerate() {
            out.extend((nth > 0).then_some(b','));
            match field {
                ExportField::Puzzle => out.extend(text(puzzle().as_ref())),
                ExportField::Solution => out.extend(text(solution)),
                ExportField::StoredSolution => out.extend(text(stored().as_ref())),
                ExportField::Minlex => {
                    let is_valid = records.puzzles.verdicts[index].is_valid();
                    out.extend(text(
                        puzzle()
                            .and_then(|puzzle| puzzle.minlex_on(self.evaluator.kernel, is_valid))
                            .as_ref(),
                    ))
                }
                ExportField::SolutionCount => out.extend(count.min(self.max_solutions).to_string().bytes()),
                ExportField::Clues => out.extend(records.puzzles.verdicts[index].clues().to_string().bytes()),
                ExportField::Rating => {
                    out.extend(rating(rated.map(|rated| rated.rating).unwrap_or_default()).bytes())
                }
                ExportField::Ep => out.extend(rating(opening[0]).bytes()),
                ExportField::Ed => out.extend(rating(opening[1]).bytes()),
                ExportField::Technique => out.extend(
                    rated.and_then(|rated| rated.technique).map_or("", |technique| technique.name()).bytes(),
                ),
                ExportField::Depth => out.extend(depth.map(|depth| b'0' + depth)),
                ExportField::Id => push_csv_text(out, &records.id(index).unwrap_or_default()),
                ExportField::Path | ExportField::Record => {
                    lines.gaps.push(Gap { at: out.len(), field, record: lines.records + index as u64 })
                }
            }
        }
        out.push(b'\n');
    }
}

/// What the solver and the rater found for one record, as far as its fields need them.
struct Searched<'a> {
    count: u32,
    solution: Option<&'a Grid>,
    rated: Option<Difficulty>,
    opening: [Rating; 2],
    depth: Option<u8>,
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
        let (grids, mut left_out) = (records.puzzles.grids, Vec::new());
        let (ratings, openings) = self.rate(grids);
        let depths = if self.has(|field| field == ExportField::Depth) {
            self.rater.depth_batch(grids)
        } else {
            Vec::new()
        };
        let refusal = refusal_among(&ratings).or(refusal_among(&depths)).map(|why| why.to_string());
        let minlex =
            || self.has(|field| field == ExportField::Minlex).then(|| forms::why_no_minlex(grids))?;
        let unchecked = (records.all_stated().is_unchecked() && (self.uses_solver() || self.has(|field| field == ExportField::Minlex)))
            .then(|| "it states rules that cannot be checked, so nothing can be computed for its puzzles; `check` names them".to_owned());
        lines.refusal = lines.refusal.take().or(unchecked).or(refusal).or_else(minlex);
        for index in 0..records.len() {
            let (count, solution) = answers
                .get(index)
                .map_or((Some(0), None), |(count, solution)| (count.solutions(), solution.as_ref()));
            let (rated, depth) = (ratings.get(index).copied(), depths.get(index).copied());
            let count = count
                .filter(|_| rated != Some(Err(Unrated::Undecided)) && depth != Some(Err(Unrated::Undecided)));
            let Some(count) = count.filter(|_| !records.puzzles.verdicts[index].is_malformed()) else {
                left_out.push((
                    index,
                    if count.is_some() { why_malformed(records, index) } else { Code::Undecided },
                ));
                continue;
            };
            let (rated, depth) = (rated.and_then(Result::ok), depth.and_then(Result::ok));
            let opening = openings.get(index).copied().unwrap_or_default();
            self.write_line(
                lines,
                records,
                index,
                symbols,
                Searched { count, solution, rated, opening, depth },
            );
        }
        if !left_out.is_empty() {
            let assessment = self.evaluator.assess(records);
            let explained = self.evaluator.explain(records, &assessment, &left_out);
            for (&(index, code), (message, _)) in left_out.iter().zip(explained) {
                lines.left_out.push(Omission {
                    record: lines.records + index as u64,
                    line: records.position(index).line,
                    reason: format!("{code}: {message}{}", id_remark(records.id(index).as_deref())),
                });
            }
        }
        lines.records += records.len() as u64;
    }
}

pub(crate) struct Writer {
    pub out: Destination,
    pub status: Status,
    origin: Arc<Origin>,
}

impl Writer {
    pub fn new(mut out: Destination, fields: &[ExportField]) -> Result<Writer> {
        if fields.len() > 1 {
            out.write_with(|out| writeln!(out, "{}", joined(fields.iter().copied().map(name_of), ",")))?;
        }
        Ok(Writer { out, status: Status::Pass, origin: Arc::default() })
    }
}

impl Merge<Exported> for Writer {
    fn open(&mut self, origin: &Arc<Origin>, _: &Reading) -> Result<()> {
        self.origin = Arc::clone(origin);
        Ok(())
    }

    fn piece(&mut self, lines: Exported, before: Extent, _: Extent) -> Result<ControlFlow<()>> {
        if let Some(why) = lines.refusal {
            bail!("{}: {why}", self.origin);
        }
        let mut notes = String::new();
        for Omission { record, line, reason } in &lines.left_out {
            let position = if *line > 0 { before.lines + line } else { before.records + record + 1 };
            notes += &format!("{}:{position}: {reason}\n", self.origin);
            self.status = self.status.max(Status::Fail);
        }
        std::io::stderr().write_all(notes.as_bytes()).ok();

        let (mut path, mut written) = (Vec::new(), 0);
        push_csv_text(&mut path, &self.origin.label());
        self.out.write_with(|out| {
            for &Gap { at, field, record } in &lines.gaps {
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

    fn close(&mut self, reading: &Reading, _is_complete: bool) {
        reading.warnings(&self.origin).for_each(|warning| terminal::warn(&warning));
    }

    fn failed(&mut self, origin: &Origin, problem: Problem) -> Result<()> {
        terminal::complain(&problem.at(origin).to_string());
        self.status = Status::Error;
        Ok(())
    }
}
