//! The words and the evidence for a finding. Kernels take no part, so they read the same on every CPU.

use sudoku_audit_core::{Cell, Geometry, Grid, Symbols};

use super::diagnose::diagnose;
use super::{Assessment, Evaluator, copies, symmetry};
use crate::choices::Symmetry;
use crate::record::{Records, Role, Solutions, Spelling, cells};
use crate::results::code::Code;
use crate::results::finding::Evidence;
use crate::words::{counted, decode, joined, quoted};

/// The most cells that a message lists. The evidence has all of them.
const LISTED: usize = 4;
/// One wrong digit may clash in its row, its column and its box.
const LISTED_CONFLICTS: usize = 3;
/// The most characters that the evidence keeps of a field that is not a grid.
const MAX_TEXT: usize = 300;

pub(crate) fn text_of(grid: &Grid, symbols: Symbols) -> String {
    String::from_utf8(grid.to_bytes(symbols)).unwrap_or_default()
}

fn excerpt(text: &[u8]) -> String {
    let mut text = decode(text);
    if text.len() > MAX_TEXT {
        text = text.chars().take(MAX_TEXT).collect();
    }
    text
}

fn abridged<T: ToString>(items: &[T], separator: &str) -> String {
    let more = items.len().saturating_sub(LISTED);
    let first = joined(items.iter().take(LISTED).map(T::to_string), separator);
    if more == 0 { first } else { format!("{first}{separator}and {more} more") }
}

fn cells_where(grid: &Grid, applies: impl Fn(usize) -> bool) -> Vec<Cell> {
    (0..grid.size().cells()).filter(|&index| applies(index)).map(|index| grid.size().cell(index)).collect()
}

fn conflicts(grid: &Grid, geometry: &Geometry, symbols: Symbols) -> (String, Vec<Cell>) {
    let conflicts = geometry.clashes(grid);
    let mut message = String::with_capacity(64 * conflicts.len().min(LISTED_CONFLICTS));
    let mut cells = Vec::with_capacity(2 * conflicts.len());
    for conflict in conflicts.iter().take(LISTED_CONFLICTS) {
        message.push_str(if message.is_empty() { "" } else { "; " });
        message.push_str(&conflict.describe(symbols));
    }
    if conflicts.len() > LISTED_CONFLICTS {
        message +=
            &format!("; and {}", counted((conflicts.len() - LISTED_CONFLICTS) as u64, "more conflict"));
    }
    conflicts.iter().for_each(|conflict| cells.extend_from_slice(&conflict.cells));
    cells.sort_unstable_by_key(|cell| cell.row << 8 | cell.column);
    cells.dedup();
    (message, cells)
}

fn blanks(grid: &Grid) -> (String, Vec<Cell>) {
    let cells = cells_where(grid, |index| grid.values()[index] == 0);
    (format!("{} ({})", counted(cells.len() as u64, "blank"), abridged(&cells, ", ")), cells)
}

fn asymmetry(wanted: Symmetry, grid: &Grid) -> (String, Vec<Cell>) {
    let (motion, cells) = symmetry::nearest(wanted, grid);
    let (clues, listed) = (counted(cells.len() as u64, "clue"), abridged(&cells, ", "));
    let lead = if wanted == Symmetry::Any { "the clues have no symmetry; at best, " } else { "" };
    (format!("{lead}{motion} puts {clues} on blanks ({listed})"), cells)
}

/// A record's cages and their sums as they are stored, on one line.
fn stored_cages(records: &Records<'_>, index: usize) -> String {
    let text = [Role::Cages, Role::CageSums].map(|role| records.text(role, index)).join(&b' ');
    let words = Vec::from_iter(text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()));
    excerpt(&words.join(&b' '))
}

fn stored_rules(records: &Records<'_>, index: usize) -> String {
    let texts = [Role::Variant, Role::Regions, Role::Size, Role::Boxes].map(|role| records.text(role, index));
    excerpt(texts.join(&b' ').trim_ascii())
}

impl Evaluator {
    /// Explains each of the `wanted` findings. A duplicate or an overlap gets an empty message, because only the
    /// caller knows the other record.
    pub fn explain<'a>(
        &'a self,
        records: &'a Records<'a>,
        assessment: &'a Assessment,
        wanted: &'a [(usize, Code)],
    ) -> impl Iterator<Item = (String, Evidence)> + use<'a> {
        let spelling @ Spelling { size, .. } = records.schema.spelling;
        let grids = records.puzzles.grids;
        let symbols = spelling.symbols();
        // Counting kept no solutions, so these few are solved again, together.
        let needs_answer = move |code: Code| {
            self.uses_solver() && matches!(code, Code::MultipleSolutions | Code::NotCompared)
        };
        let ambiguous = wanted.iter().filter(|(_, code)| needs_answer(*code));
        let mut answers = self.solver().solve_some(grids, ambiguous.map(|&(index, _)| index)).into_iter();
        let classic = Geometry::new(size);

        let explain = move |&(index, code): &(usize, Code)| {
            let answer = if needs_answer(code) { answers.next() } else { None };
            let solutions = answer.map(|answer| answer.solutions).unwrap_or_default();
            let mut evidence = Evidence::default();
            let is_lone_solution = code == Code::Malformed && !records.puzzles.verdicts[index].is_malformed();
            let may_be_grid = code != Code::Malformed || !grids.is_classic() || is_lone_solution;
            let grid = may_be_grid.then(|| grids.grid(index));
            if let Some(Ok(grid)) = &grid {
                evidence.grid = Some(text_of(grid, symbols));
            }
            let (message, cells) = match &grid {
                Some(Ok(_)) if is_lone_solution => {
                    let message =
                        "a solved grid stands alone, where other records have a puzzle and its solution";
                    (message.to_owned(), Vec::new())
                }
                Some(Ok(_)) if code == Code::BadCage => {
                    evidence.text = Some(stored_cages(records, index));
                    let fault = records.fault_of_cages(index);
                    fault.map(|fault| (fault.to_string(), fault.cells(size))).unwrap_or_default()
                }
                Some(Ok(_)) if code == Code::Malformed => {
                    evidence.text = Some(stored_rules(records, index));
                    (records.fault_of_rules(index), Vec::new())
                }
                Some(Ok(grid)) => {
                    let own = (!grids.is_classic()).then(|| grids.geometry(index)).flatten();
                    let geometry = own.as_ref().unwrap_or(&classic);
                    evidence.geometry = (!geometry.is_classic()).then(|| Box::new(geometry.clone()));
                    GridRecord {
                        evaluator: self,
                        records,
                        assessment,
                        index,
                        grid,
                        geometry,
                        symbols,
                        solutions,
                    }
                    .explain(code, &mut evidence)
                }
                _ => {
                    let flaw = records.puzzles.flaw(index);
                    evidence.text = Some(excerpt(flaw.excerpt));
                    let (message, cell) = diagnose(flaw, grids.symbols(), spelling, "grid");
                    (message, Vec::from_iter(cell))
                }
            };
            evidence.cells = cells.into_iter().map(|cell| [cell.row + 1, cell.column + 1]).collect();
            (message, evidence)
        };
        wanted.iter().map(explain)
    }
}

/// A record that is a grid, with all that is needed to explain its findings.
struct GridRecord<'a> {
    evaluator: &'a Evaluator,
    records: &'a Records<'a>,
    assessment: &'a Assessment,
    index: usize,
    grid: &'a Grid,
    geometry: &'a Geometry,
    symbols: Symbols,
    solutions: Vec<Grid>,
}

impl GridRecord<'_> {
    fn explain(&self, code: Code, evidence: &mut Evidence) -> (String, Vec<Cell>) {
        let plain = |message: &str| (message.to_owned(), Vec::new());
        match code {
            Code::Conflict => conflicts(self.grid, self.geometry, self.symbols),
            Code::Incomplete => blanks(self.grid),
            Code::BadSolution | Code::SolutionMismatch => self.stored_solution(code, evidence),
            Code::ClueCount => {
                // `26.0` is written as `26`, so that both have the same entry in a baseline.
                let stored = self.records.text(Role::Clues, self.index);
                let stored =
                    cells::whole_number(stored).map_or(stored.to_vec(), |n| n.to_string().into_bytes());
                evidence.text = Some(excerpt(&stored));
                plain(&format!(
                    "the grid has {}, but {} is stored",
                    counted(self.grid.clues() as u64, "clue"),
                    quoted(&stored)
                ))
            }
            Code::NotCompared if !self.evaluator.has_class(self.geometry) => {
                plain(&format!("a {} grid can be compared only with --match exact", self.grid.size()))
            }
            Code::MultipleSolutions | Code::NotCompared => {
                let consequence =
                    if code == Code::NotCompared { ", so there is none to match by" } else { "" };
                let [a, b] = &self.solutions[..] else {
                    return plain(&format!("the puzzle has no solution{consequence}"));
                };
                evidence.solutions = vec![text_of(a, self.symbols), text_of(b, self.symbols)];
                let cells = cells_where(a, |at| a.values()[at] != b.values()[at]);
                let listed = abridged(&cells, ", ");
                (format!("two solutions differ in {} cells ({listed}){consequence}", cells.len()), cells)
            }
            Code::NotMinimal => {
                let redundant = &self.assessment.redundant;
                let cell = redundant[redundant.partition_point(|&(index, _)| index < self.index)].1;
                let digit = self.symbol(self.grid, cell);
                (format!("the solution stays unique without the {digit} at {cell}"), vec![cell])
            }
            Code::TooHard | Code::TooEasy => self.difficulty(code, None, evidence),
            Code::WrongGrade => self.difficulty(code, Some(Role::Grade), evidence),
            Code::WrongRating => self.difficulty(code, Some(Role::Rating), evidence),
            Code::Asymmetric => asymmetry(self.evaluator.symmetry.unwrap_or_default(), self.grid),
            Code::CopyMismatch => {
                let mismatch =
                    copies::explain(self.records, self.index, self.grid, self.geometry, self.symbols);
                evidence.text = Some(excerpt(&mismatch.text));
                (mismatch.message, mismatch.cells)
            }
            Code::Unsolvable => plain("no rule is broken, but the puzzle has no solution"),
            Code::Undecided => plain("the search used up its budget; --max-steps raises it"),
            Code::Malformed | Code::BadCage | Code::Duplicate | Code::Overlap => plain(""),
        }
    }

    fn difficulty(&self, code: Code, label: Option<Role>, evidence: &mut Evidence) -> (String, Vec<Cell>) {
        let Some(plan) = &self.evaluator.rating else { return Default::default() };
        let stored = label.map(|role| self.records.text(role, self.index));
        let explained = plan.explain(&self.evaluator.raters, code, self.grid, stored.unwrap_or_default());
        evidence.text = stored.map(excerpt);
        evidence.difficulty = Some(Box::new(explained.evidence));
        (explained.message, explained.cells)
    }

    fn symbol(&self, grid: &Grid, cell: Cell) -> char {
        char::from(text_of(grid, self.symbols).as_bytes()[cell.row * grid.size().side() + cell.column])
    }

    fn stored_solution(&self, code: Code, evidence: &mut Evidence) -> (String, Vec<Cell>) {
        let Some(Solutions { field, .. }) = &self.records.solutions else { return Default::default() };
        let Ok(solution) = field.grids.grid(self.index) else {
            let flaw = field.flaw(self.index);
            evidence.text = Some(excerpt(flaw.excerpt));
            let (why, _) = diagnose(flaw, field.grids.symbols(), self.records.schema.spelling, "field");
            return (format!("the solution is not a grid: {why}"), Vec::new());
        };
        evidence.stored_solution = Some(text_of(&solution, self.symbols));
        if code == Code::SolutionMismatch {
            let clues = self.grid.values();
            let cells = cells_where(&solution, |at| clues[at] != 0 && clues[at] != solution.values()[at]);
            let change = |&cell: &Cell| {
                format!("{cell} from {} to {}", self.symbol(self.grid, cell), self.symbol(&solution, cell))
            };
            let changes: Vec<String> = cells.iter().map(change).collect();
            return (format!("the stored solution changes {}", abridged(&changes, ", ")), cells);
        }
        if field.verdicts[self.index].is_valid() {
            let (blanks, cells) = blanks(&solution);
            return (format!("the stored solution has {blanks}"), cells);
        }
        let (conflicts, cells) = conflicts(&solution, self.geometry, self.symbols);
        (format!("in the stored solution, {conflicts}"), cells)
    }
}
