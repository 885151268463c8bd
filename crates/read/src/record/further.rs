//! The grids in a record's further fields, such as a prompt or a compact copy of its puzzle.

use sudoku_audit_core::Grid;

use super::likeness::{holds_grid, nearly_all};
use super::schema::{Expectation, ValueKind};
use super::spelling::Spelling;
use super::{cells, prose};

#[derive(Clone, Copy)]
pub struct FurtherField<'a> {
    pub name: &'a [u8],
    pub text: &'a [u8],
    pub expectation: Expectation,
}

/// How the grids in a field differ from the record.
pub enum Difference {
    NoGrid,
    /// A grid has an invalid symbol or the wrong number of cells.
    Damaged(Vec<u8>),
    Other(Box<Grid>),
}

/// The bytes before a field's name: its expectation, and the lengths of the name and the text.
type Header = [u32; 3];

impl<'a> FurtherField<'a> {
    /// A value that is only brought along.
    pub fn carried(name: &'a [u8], text: &'a [u8], kind: ValueKind) -> FurtherField<'a> {
        FurtherField {
            name,
            text,
            expectation: Expectation { carried_as: Some(kind), ..Expectation::default() },
        }
    }

    /// Appends it to the fields of a record. They are kept as bytes, so that they can wait in a file.
    #[inline]
    pub fn write(self, fields: &mut Vec<u8>) {
        let Expectation { carried_as, is_copy, is_minlex } = self.expectation;
        let header: Header = [
            u32::from(is_copy)
                | u32::from(is_minlex) << 1
                | carried_as.map_or(0, |kind| kind as u32 + 1) << 2,
            self.name.len() as u32,
            self.text.len() as u32,
        ];
        [bytemuck::bytes_of(&header), self.name, self.text]
            .iter()
            .for_each(|part| fields.extend_from_slice(part));
    }

    pub fn all(mut fields: &'a [u8]) -> impl Iterator<Item = FurtherField<'a>> {
        std::iter::from_fn(move || {
            let [flags, name, text]: Header =
                bytemuck::pod_read_unaligned(fields.split_off(..size_of::<Header>())?);
            Some(FurtherField {
                name: fields.split_off(..name as usize)?,
                text: fields.split_off(..text as usize)?,
                expectation: Expectation {
                    is_copy: flags & 1 != 0,
                    is_minlex: flags & 2 != 0,
                    carried_as: (flags >> 2).checked_sub(1).map(|kind| ValueKind::ALL[kind as usize]),
                },
            })
        })
    }

    /// `keeps_rules` says whether a complete grid keeps the rules of the record.
    pub fn difference(
        &self,
        spelling: Spelling,
        puzzle: &Grid,
        keeps_rules: impl Fn(&Grid) -> bool,
    ) -> Option<Difference> {
        Shown::in_text(self.text, spelling).difference(puzzle, self.expectation.is_minlex, keeps_rules)
    }
}

/// Whether a field has a grid, or nearly one. Its rows may have labels, or escaped line ends between them.
#[inline]
pub fn shows_grid(text: &[u8], spelling: Spelling) -> bool {
    let least = nearly_all(spelling.size);
    let has_enough_cells =
        || text.iter().filter(|byte| byte.is_ascii_digit() || b"._".contains(byte)).count() >= least;
    text.len() >= least
        && (holds_grid(text, spelling.size)
            || (has_enough_cells() && Shown::in_text(text, spelling).0.iter().any(Result::is_ok)))
}

/// The grids in some text, in order. A damaged one is an `Err` with its cells.
pub struct Shown(Vec<Result<Grid, Vec<u8>>>);

impl Shown {
    pub fn in_text(text: &[u8], spelling: Spelling) -> Shown {
        let size = spelling.size;
        if let Some(grid) = cells::grid(text, spelling).or_else(|| cells::grid(text, Spelling::digits(size)))
        {
            return Shown(vec![Ok(grid)]);
        }
        let mut sightings = prose::sightings(&prose::with_line_ends(text), spelling);
        // A reasoning text quotes a few rows here and there, and those are no grids. But if the text has no solved
        // grid, its last rows are taken for a solution that was cut off.
        let is_solved = |cells: &[u8]| {
            Grid::from_bytes(cells, size, spelling.symbols()).is_ok_and(|grid| grid.is_complete())
        };
        let cut_off = sightings
            .last()
            .filter(|_| !sightings.iter().any(|sighting| is_solved(&sighting.cells)))
            .map(|last| last.span.clone());
        sightings.retain(|sighting| {
            sighting.cells.len() >= nearly_all(size) || Some(&sighting.span) == cut_off.as_ref()
        });
        let grids = sightings.into_iter().map(|sighting| {
            let grid = Grid::from_bytes(&sighting.cells, size, spelling.symbols());
            grid.ok().filter(|_| sighting.is_whole).ok_or(sighting.cells)
        });
        Shown(grids.collect())
    }

    pub(super) fn into_last(mut self) -> Option<Result<Grid, Vec<u8>>> {
        self.0.pop()
    }

    pub fn has(&self, grid: &Grid) -> bool {
        self.0.iter().any(|own| own.as_ref() == Ok(grid))
    }

    /// The last grid must be the puzzle or a solution of it. Those before it may be steps on the way. They may be
    /// anything if the puzzle is there too, as examples in a prompt and failed attempts are.
    pub fn difference(
        &self,
        puzzle: &Grid,
        is_minlex: bool,
        keeps_rules: impl Fn(&Grid) -> bool,
    ) -> Option<Difference> {
        let Some((last, earlier)) = self.0.split_last() else { return Some(Difference::NoGrid) };
        let form = is_minlex.then(|| puzzle.minlex()).flatten();
        let keeps_givens = |grid: &Grid| prose::keeps_givens(puzzle, grid);
        let agrees = |grid: &Grid| match &form {
            Some(form) => grid == form,
            None => grid == puzzle || (grid.is_complete() && keeps_givens(grid) && keeps_rules(grid)),
        };
        let has_puzzle = self.has(puzzle);
        let odd_one = if last.as_ref().is_ok_and(agrees) {
            earlier.iter().find(|grid| !has_puzzle && !grid.as_ref().is_ok_and(keeps_givens))?
        } else {
            last
        };
        Some(odd_one.clone().map_or_else(Difference::Damaged, |grid| Difference::Other(Box::new(grid))))
    }
}
