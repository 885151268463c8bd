//! Text in which each puzzle has its solution below it. The grids are first read one by one, and then paired.
//!
//! A grid with blanks always starts a pair, and a solved one never does, so a lost line costs one record.
//! For the same reason, lines that are cut just before a puzzle can be paired by any thread.

use std::sync::Arc;

use sudoku_audit_core::{Size, Verdict};

use super::newline::Newline;
use super::{lines, preamble};
use crate::format::piece::{Body, ChunkParser, Length, Piece, Workspace};
use crate::format::reader::Input;
use crate::infer::{Fill, SAMPLE_ROWS};
use crate::problem::Result;
use crate::record::{
    Anchors, Assembler, Binding, Field, GridColumn, Likeness, Position, Presence, Records, Role, Schema,
    Skip, Solutions, Value, assemble, cells, is_garbled, likeness,
};
use crate::stated::Stated;

pub(super) fn pair(Input { mut reading, body }: Input<'_>, length: Length) -> Input<'_> {
    let (own_schema, are_numbered) = (Arc::clone(&reading.schema), reading.has_numbered_pairs);
    let mut schema = Schema { seems_solved: false, ..Schema::clone(&own_schema) };
    schema.bindings.push(Binding::unnamed(Role::Solution, Presence::Required));
    reading.schema = Arc::new(schema);
    reading.original = None;
    reading.is_copyable = true;
    reading.has_solutions_below = true;
    let body = match body {
        Body::Pieces(pieces) => Body::Pieces(Box::new(
            pieces.map(move |piece| Ok(paired_piece(piece?, Arc::clone(&own_schema), are_numbered))),
        )),
        body => Body::sequential(length, move |assembler| read(body, &own_schema, are_numbered, assembler)),
    };
    Input { reading, body }
}

/// Finds the lines before which text may be cut.
pub(super) struct PairStarts {
    pub parser: Arc<dyn ChunkParser>,
    /// The schema of the grids before they are paired.
    pub schema: Arc<Schema>,
}

impl PairStarts {
    /// Whether a line is sure to start a pair. The parser has the last word, since a line that it takes for
    /// ruined is the solution of the puzzle above.
    pub fn includes(&self, line: &[u8]) -> bool {
        let spelling = self.schema.spelling;
        let seems_open = |text| Fill::of_text(text, spelling) == Fill::Open;
        let mut is_open = false;
        if seems_open(line) || seems_open(lines::first_token(cells::trim(line)).0) {
            assemble(&self.schema, |assembler| self.parser.parse(line, assembler), &mut |records| {
                is_open = fill_of(records.puzzles.verdicts[0], spelling.size) == Fill::Open
            });
        }
        is_open
    }
}

fn fill_of(verdict: Verdict, size: Size) -> Fill {
    Fill::of((!verdict.is_malformed()).then(|| verdict.clues()), size)
}

fn paired_piece(piece: Piece, schema: Arc<Schema>, are_numbered: bool) -> Piece {
    Piece::Custom(Box::new(move |workspace, take| {
        let mut scratch = std::mem::take(&mut workspace.bytes);
        let mut pairs = Pairs::new(&schema, are_numbered);
        let mut assembler = workspace.assembler(&[], take);
        let read = piece.read_once(assembler.kernel(), &schema, &mut scratch, &mut |records| {
            pairs.add(records, &mut assembler)
        });
        if let Ok(account) = &read {
            assembler.inherit(account);
            assembler.set_lines(account.extent.lines);
            pairs.finish(&mut assembler);
        }
        let account = assembler.finish();
        workspace.bytes = scratch;
        read.map(|_| account)
    }))
}

/// Pairs the grids of a parser that numbers the lines of the whole input itself.
fn read(
    body: Body<'_>,
    schema: &Arc<Schema>,
    are_numbered: bool,
    assembler: &mut Assembler<'_>,
) -> Result<()> {
    let mut pairs = Pairs::new(schema, are_numbered);
    body.with_pieces(assembler.kernel(), schema, |pieces| -> Result<()> {
        let mut workspace = Workspace::new(assembler.kernel(), schema);
        for piece in pieces {
            let account = piece?.read(&mut workspace, &mut |records| pairs.add(records, assembler))?;
            assembler.inherit(&account);
            if !assembler.is_wanted() {
                break;
            }
        }
        Ok(())
    })?;
    pairs.finish(assembler);
    Ok(())
}

struct Pairs {
    /// The line of the puzzle with which the last batch ended, if it did.
    open: Option<u64>,
    /// What is stated for the puzzle that waits for its solution.
    stated: Stated,
    /// The same puzzle, which outlives its batch.
    kept: GridColumn,
    are_numbered: bool,
}

/// A puzzle that waits for its solution.
struct OpenPuzzle<'f, 'a> {
    line: u64,
    grids: &'f Field<'a>,
    index: usize,
}

impl Pairs {
    fn new(schema: &Schema, are_numbered: bool) -> Pairs {
        Pairs {
            open: None,
            stated: Stated::NOTHING,
            kept: GridColumn::of(schema, Role::Puzzle),
            are_numbered,
        }
    }

    fn finish(self, assembler: &mut Assembler<'_>) {
        if let Some(line) = self.open {
            assembler.state(self.stated);
            add_pair(line, Value::Assembled(&self.kept.field(), 0), None, assembler);
        }
    }

    fn add(&mut self, records: &Records<'_>, assembler: &mut Assembler<'_>) {
        let kept = self.kept.field();
        let grids = &records.puzzles;
        let size = assembler.size();
        let mut open = self.open.map(|line| OpenPuzzle { line, grids: &kept, index: 0 });
        let mut indices = 0..records.len();
        loop {
            if open.is_none() {
                indices.start += 2 * add_regular_pairs(records, indices.start, assembler);
            }
            let Some(index) = indices.next() else { break };
            let line = records.position(index).line;
            let fill = fill_of(grids.verdicts[index], size);
            let text = cells::trim(records.original(index));
            if fill == Fill::Ruined && !text.is_empty() && is_title(text, size, self.are_numbered) {
                assembler.skip(Position::line(line), Skip::Title, text);
                continue;
            }
            let this = Value::Assembled(grids, index);
            match open.take() {
                Some(puzzle) => {
                    let solution = (fill != Fill::Open).then_some((line, this));
                    assembler.state(self.stated);
                    assembler.state(solution.map_or(Stated::NOTHING, |_| records.stated(index)));
                    add_pair(puzzle.line, Value::Assembled(puzzle.grids, puzzle.index), solution, assembler);
                    open = (fill == Fill::Open).then_some(OpenPuzzle { line, grids, index });
                }
                None if fill == Fill::Solved => {
                    assembler.ruined(Position::line(line), "a solution has no puzzle above it", &this.text())
                }
                None => open = Some(OpenPuzzle { line, grids, index }),
            }
            self.stated = records.stated(index);
        }
        let mut next = GridColumn::of(records.schema, Role::Puzzle);
        if let Some(OpenPuzzle { grids, index, .. }) = open {
            next.append(grids, index..index + 1);
        }
        next.check_rules(assembler.kernel());
        self.open = open.map(|puzzle| puzzle.line);
        self.kept = next;
    }
}

/// Passes on the pairs from `first` on without a copy, as far as they are regular lines. Says how many those were.
fn add_regular_pairs(records: &Records<'_>, first: usize, assembler: &mut Assembler<'_>) -> usize {
    /// Fewer are not worth a batch of their own.
    const LEAST: usize = 4;
    let (pairs, size) = (records.puzzles.verdicts[first..].as_chunks().0, assembler.size());
    if pairs.len() >= LEAST
        && assembler.takes_regular()
        && let Some((puzzles, solutions)) = records.every_other(first).zip(records.every_other(first + 1))
    {
        // No regular line is malformed.
        let fill = |verdict: &Verdict| Fill::of(Some(verdict.clues()), size);
        let is_pair =
            |[above, below]: &&[Verdict; 2]| fill(above) == Fill::Open && fill(below) == Fill::Solved;
        let count = pairs.iter().take_while(is_pair).count();
        if count >= LEAST {
            let [above, below] =
                [0, 1].map(|nth| pairs[..count].iter().map(|pair| pair[nth]).collect::<Vec<_>>());
            let (puzzles, mut kept) = (Field::regular(puzzles.take(count), &above), Vec::new());
            let solutions = Field::regular(solutions.take(count), &below);
            let solutions = Solutions::compare(assembler.kernel(), &puzzles, solutions, &mut kept);
            assembler.regular_pairs(records.position(first).line, puzzles, solutions);
            return count;
        }
    }
    0
}

/// Whether a line between the grids is words or a number. Skipping it hides nothing: had it been a grid, its
/// partner would be reported for standing alone.
pub(super) fn is_title(line: &[u8], size: Size, are_numbered: bool) -> bool {
    let is_count = preamble::count(line).is_some();
    let is_number = is_count || line.iter().all(u8::is_ascii_digit);
    (is_count || (likeness(line, size) == Likeness::Unlike && !is_garbled(line)))
        && (are_numbered || !is_number)
}

/// Whether several of the first lines are only a number.
pub(super) fn are_numbered(start: &[u8], newline: Newline) -> bool {
    let lines = newline.lines(start).take(SAMPLE_ROWS[0]);
    lines.filter(|(at, end)| preamble::count(cells::trim(&start[*at..end.start])).is_some()).count() > 1
}

/// `line` is the line of the puzzle, and `solution` has the number of its own.
fn add_pair(line: u64, puzzle: Value<'_>, solution: Option<(u64, Value<'_>)>, assembler: &mut Assembler<'_>) {
    let (below, solution) = solution.unwrap_or((0, Value::MISSING));
    assembler.anchor(Anchors { solution: below, ..Anchors::grid(line) });
    assembler.record(Position::line(line), |role| if role == Role::Puzzle { puzzle } else { solution });
}
