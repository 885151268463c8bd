//! Text in which each puzzle has its solution below it. The grids are first read one by one, and then paired.
//!
//! A grid with blanks always starts a pair, and a solved one never does, so a lost line costs one record.

use std::sync::Arc;

use sudoku_audit_core::Size;

use super::preamble;
use crate::format::piece::{Body, Length, Workspace};
use crate::format::reader::Input;
use crate::infer::Fill;
use crate::problem::Result;
use crate::record::{
    Anchors, Assembler, Binding, Field, GridColumn, Likeness, Position, Presence, Records, Role, Schema,
    Skip, Value, cells, is_garbled, likeness,
};
use crate::stated::Stated;

pub(super) fn pair(Input { mut reading, body }: Input<'_>, length: Length) -> Input<'_> {
    let own_schema = Arc::clone(&reading.schema);
    let mut schema = Schema { seems_solved: false, ..Schema::clone(&own_schema) };
    schema.bindings.push(Binding::unnamed(Role::Solution, Presence::Required));
    (reading.schema, reading.original, reading.is_copyable) = (Arc::new(schema), None, true);
    reading.has_solutions_below = true;
    let parse = move |assembler: &mut Assembler<'_>| read(body, &own_schema, assembler);
    Input { reading, body: Body::sequential(length, parse) }
}

fn read(body: Body<'_>, schema: &Arc<Schema>, assembler: &mut Assembler<'_>) -> Result<()> {
    let mut pairs = Pairs {
        lines_before: 0,
        open: None,
        stated: Stated::NOTHING,
        kept: GridColumn::of(schema, Role::Puzzle),
    };
    body.with_pieces(assembler.kernel(), schema, |pieces| -> Result<()> {
        let mut workspace = Workspace::new(assembler.kernel(), schema);
        for piece in pieces {
            let account = piece?.read(&mut workspace, &mut |records| pairs.add(records, assembler))?;
            pairs.lines_before += account.extent.lines;
            assembler.inherit(&account);
            if !assembler.is_wanted() {
                break;
            }
        }
        Ok(())
    })?;
    if let Some(line) = pairs.open {
        assembler.state(pairs.stated);
        add_pair(line, Value::Assembled(&pairs.kept.field(), 0), None, assembler);
    }
    Ok(())
}

struct Pairs {
    lines_before: u64,
    /// The line of the puzzle with which the last batch ended, if it did.
    open: Option<u64>,
    /// What is stated for the puzzle that waits for its solution.
    stated: Stated,
    /// The same puzzle, which outlives its batch.
    kept: GridColumn,
}

impl Pairs {
    fn add(&mut self, records: &Records<'_>, assembler: &mut Assembler<'_>) {
        let (kept, grids, size) = (self.kept.field(), &records.puzzles, assembler.size());
        let mut open: Option<(u64, &Field<'_>, usize)> = self.open.map(|line| (line, &kept, 0));
        for (index, verdict) in grids.verdicts.iter().enumerate() {
            let line = self.lines_before + records.position(index).line;
            let fill = Fill::of((!verdict.is_malformed()).then(|| verdict.clues()), size);
            let text = cells::trim(records.original(index));
            if fill == Fill::Ruined && !text.is_empty() && is_title(text, size) {
                assembler.skip(Position::line(line), Skip::Title, text);
                continue;
            }
            let this = Value::Assembled(grids, index);
            match open.take() {
                Some((first, field, nth)) => {
                    let solution = (fill != Fill::Open).then_some((line, this));
                    assembler.state(self.stated);
                    assembler.state(solution.map_or(Stated::NOTHING, |_| records.stated(index)));
                    add_pair(first, Value::Assembled(field, nth), solution, assembler);
                    open = (fill == Fill::Open).then_some((line, grids, index));
                }
                None if fill == Fill::Solved => {
                    assembler.ruined(Position::line(line), "a solution has no puzzle above it", &this.text())
                }
                None => open = Some((line, grids, index)),
            }
            self.stated = records.stated(index);
        }
        let mut next = GridColumn::of(records.schema, Role::Puzzle);
        open.inspect(|&(_, field, index)| next.append(field, index..index + 1));
        next.check_rules(assembler.kernel());
        (self.open, self.kept) = (open.map(|(line, ..)| line), next);
    }
}

/// Whether a line between the grids is words or a number. Skipping it hides nothing: had it been a grid, its
/// partner would be reported for standing alone.
pub(super) fn is_title(line: &[u8], size: Size) -> bool {
    (likeness(line, size) == Likeness::Unlike && !is_garbled(line)) || preamble::count(line).is_some()
}

/// The solution comes with its own line.
fn add_pair(line: u64, puzzle: Value<'_>, solution: Option<(u64, Value<'_>)>, assembler: &mut Assembler<'_>) {
    let (below, solution) = solution.unwrap_or((0, Value::MISSING));
    assembler.anchor(Anchors { solution: below, ..Anchors::grid(line) });
    assembler.record(Position::line(line), |role| if role == Role::Puzzle { puzzle } else { solution });
}
