//! A piece of the solutions, and the grids that it has once it is read.

use std::ops::Range;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, OnceLock};

use sudoku_audit_core::Kernel;

use super::bare_lines::BareLines;
use super::turn::stopped;
use crate::format::piece::{Pace, Piece};
use crate::format::text::TOO_LONG;
use crate::lock::lock;
use crate::origin::Origin;
use crate::problem::{Problem, Result, bail, problem};
use crate::record::{Account, Cause, GridColumn, Records, Role, Schema};

/// A piece of the solutions. Whoever needs it first reads it.
pub(super) struct SolutionPiece {
    pub origin: Origin,
    pub schema: Arc<Schema>,
    /// Whether both its records and the puzzles have ids.
    pub is_joined: bool,
    /// Those ids, once it has been read.
    ids: Mutex<Vec<Vec<u8>>>,
    /// The sender only keeps the input open, so that a change to it is still noticed.
    unread: Mutex<Option<(Piece, Sender<()>)>>,
    grids: OnceLock<Result<Grids>>,
}

pub(super) enum Grids {
    Bare(BareLines),
    Copied(GridColumn),
}

impl Grids {
    pub fn len(&self) -> usize {
        match self {
            Grids::Bare(lines) => lines.len(),
            Grids::Copied(column) => column.len(),
        }
    }

    pub fn append_to(&self, column: &mut GridColumn, indices: Range<usize>) -> Result<()> {
        match self {
            Grids::Bare(lines) => {
                lines.with_field(indices.clone(), |field| column.append(&field, 0..indices.len()))?
            }
            Grids::Copied(own) => column.append(&own.field(), indices),
        }
        Ok(())
    }
}

impl SolutionPiece {
    pub fn new(
        origin: &Origin,
        schema: &Arc<Schema>,
        is_joined: bool,
        piece: Piece,
        open: Sender<()>,
    ) -> Self {
        SolutionPiece {
            origin: origin.clone(),
            schema: Arc::clone(schema),
            is_joined,
            ids: Mutex::default(),
            unread: Mutex::new(Some((piece, open))),
            grids: OnceLock::new(),
        }
    }
    pub fn ensure_size(&self, puzzles: &Schema) -> Result<()> {
        let (size, other) = (puzzles.spelling.size, self.schema.spelling.size);
        if size != other {
            bail!("the puzzles are {size}, but the grids of --solutions are {other}");
        }
        Ok(())
    }

    /// Reports the other columns of its input that could be the solutions too.
    pub fn report_rivals(&self, puzzles: &Schema, account: &mut Account) {
        for rival in self.schema.unchecked.iter().filter(|column| column.rivals_solutions) {
            account.left_out.add_grids(&rival.name, &puzzles.ignored);
        }
    }

    /// Its grids, which the first caller reads while any other waits.
    pub fn grids(&self, kernel: Kernel, scratch: &mut Vec<u8>) -> Result<&Grids> {
        self.grids.get_or_init(|| self.read(kernel, scratch)).as_ref().map_err(Problem::clone)
    }

    /// The grids of a piece that has been read.
    pub fn into_grids(self) -> Result<Grids> {
        self.grids.into_inner().ok_or_else(stopped)?
    }

    pub fn take_ids(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut *lock(&self.ids))
    }

    fn read(&self, kernel: Kernel, scratch: &mut Vec<u8>) -> Result<Grids> {
        let (piece, _open) = lock(&self.unread).take().ok_or_else(stopped)?;
        let piece = match BareLines::of(piece, kernel, &self.schema) {
            Ok(lines) => return Ok(Grids::Bare(lines)),
            Err(piece) => piece,
        };
        let mut grids = GridColumn::of(&self.schema, Role::Puzzle);
        grids.reserve(Pace::LARGEST_PAIRED);
        let mut has_long_line = false;
        let mut take = |records: &Records<'_>| {
            has_long_line |=
                records.puzzles.causes().any(|cause| matches!(cause, Cause::Said(why) if why == TOO_LONG));
            grids.append(&records.puzzles, 0..records.len());
            if self.is_joined {
                let id = |index| records.id(index).unwrap_or_default().into_bytes();
                lock(&self.ids).extend((0..records.len()).map(id));
            }
        };
        piece.read_once(kernel, &self.schema, scratch, &mut take).map_err(in_solutions(&self.origin))?;
        // Such a line may end with a right answer, so it must not count as a reply without one.
        if has_long_line {
            let cause =
                problem!("a line is longer than the limit of 1 MiB; save such long replies as Parquet");
            return Err(in_solutions(&self.origin)(cause));
        }
        grids.check_rules(kernel);
        Ok(Grids::Copied(grids))
    }
}

pub(super) fn in_solutions(origin: &Origin) -> impl Fn(Problem) -> Problem {
    move |problem| problem.at(format_args!("the solutions in {origin}"))
}
