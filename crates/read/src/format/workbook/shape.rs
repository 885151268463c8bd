//! Whether a sheet gives a cell of its own to each cell of a grid.
//!
//! Text marks every blank, if only with a delimiter. A sheet does not, so an empty cell may be a blank or
//! a margin, and that must be settled before the sheet can be written as text.

use std::collections::HashSet;
use std::ops::Range;

use sudoku_audit_core::{Size, Symbols};

use super::sheet::{Cell, Sheet, count_by_column};
use crate::majority;
use crate::problem::{Result, bail};
use crate::record::{COMMON_SIZES, Likeness, Spelling, cells, likeness};

/// Columns with fewer different values than this hold flags.
const LEAST_SYMBOLS: usize = 3;
/// A sheet with a whole grid in more than one of this many rows is a table, whatever stands beside them.
const WHOLE_GRIDS_ONE_IN: usize = 4;
/// A column with under one in this many of the fullest column's symbols lies outside the grids.
const STRAYS_ONE_IN: usize = 10;
/// The size is the smallest that lacks no more than one symbol in this many.
const MISFITS_ONE_IN: usize = 10;
/// Symbols in fewer columns than this are counts or ratings.
const LEAST_WIDTH: usize = 3;
/// A sheet with this many symbols in this many columns has grids, and not notes. A 9×9 puzzle has at least 17 clues,
/// and its two outer columns may be blank.
const SURE_SYMBOLS: usize = 17;
const SURE_WIDTH: usize = 7;

pub(super) enum Shape {
    /// Any grid is within one cell.
    Fields,
    /// These columns hold symbols, which are no rows of grids. They may be a whole grid in each row.
    Spread(Range<usize>),
    /// These columns hold a row of a grid in each row.
    Blocks(Range<usize>),
}

/// Whether some text could be one cell of a grid.
pub(super) fn is_symbol(text: &[u8]) -> bool {
    text.len() == 1 || fits(text, Size::Sixteen)
}

/// Whether some text could be a whole grid, or much of one.
pub(super) fn resembles_grid(text: &[u8]) -> bool {
    !is_symbol(text) && (likeness(text, Size::Nine) >= Likeness::Part || cells::any_grid(text).is_some())
}

/// Whether some text could be one row of a grid.
pub(super) fn resembles_row(text: &[u8]) -> bool {
    let marks = || text.iter().filter(|byte| !b" |,".contains(byte));
    let is_row = |&size: &Size| {
        marks().count() == size.side() && marks().all(|&byte| Spelling::digits(size).is_cell(byte))
    };
    COMMON_SIZES.iter().any(is_row)
}

fn fits(text: &[u8], size: Size) -> bool {
    cells::symbol(text, Spelling::digits(size)).is_some()
}

impl Shape {
    pub fn of(sheet: &Sheet) -> Result<Shape> {
        let symbols = sheet.texts().filter(|text| is_symbol(text));
        let count = symbols.clone().count();
        if !majority::is_most(count, sheet.cells.len()) || !has_variety(symbols.clone()) || is_table(sheet) {
            return Ok(Shape::Fields);
        }
        let is_enough =
            |size: &Size| symbols.clone().filter(|text| !fits(text, *size)).count() * MISFITS_ONE_IN <= count;
        let size = [Size::Four, Size::Six].into_iter().find(is_enough).unwrap_or_default();
        let columns = symbol_columns(sheet);
        // A header also reaches the columns that are blank in every grid.
        let width = sheet.rows().map(<[_]>::len).fold(columns.len(), usize::max);
        // A 9×9 grid with a blank column or a column of remarks is as wide as a grid of a rare size. So a rare size
        // needs its highest symbol too.
        let is_block = |size: Size| {
            let value = |text| {
                Symbols::Digits.value(cells::symbol(text, Spelling::digits(Size::Sixteen))?, Size::Sixteen)
            };
            let top = symbols.clone().filter_map(value).max();
            COMMON_SIZES.contains(&size) || top.map(usize::from) == Some(size.side())
        };
        Ok(match columns.len() {
            ..LEAST_WIDTH => Shape::Fields,
            side if side < size.cells() && Size::from_side(side).is_some_and(is_block) => {
                Shape::Blocks(columns)
            }
            len @ SURE_WIDTH.. if width < size.cells() && count >= SURE_SYMBOLS => bail!(
                "the cells fill {len} columns, which is neither a row of a grid nor a whole one; put grids \
                 that stand side by side below each other, and a 0 in any outer column that is all blanks"
            ),
            _ => Shape::Spread(columns),
        })
    }
}

/// Whether the columns that hold only symbols, and so have no heading, could be a block beside a table.
pub(super) fn has_loose_block(sheet: &Sheet) -> bool {
    let all = count_by_column(sheet.cells.iter());
    let symbols = count_by_column(sheet.cells.iter().filter(|cell| is_symbol(sheet.text(cell))));
    let loose = || symbols.iter().zip(&all).filter(|&(symbols, all)| symbols == all && *all > 0);
    loose().count() >= SURE_WIDTH && loose().map(|(symbols, _)| symbols).sum::<usize>() >= SURE_SYMBOLS
}

fn has_variety<'a>(mut symbols: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut seen = HashSet::new();
    symbols.any(|symbol| seen.insert(symbol) && seen.len() == LEAST_SYMBOLS)
}

fn is_table(sheet: &Sheet) -> bool {
    sheet.texts().filter(|text| resembles_grid(text)).count() * WHOLE_GRIDS_ONE_IN > sheet.rows().count()
}

fn symbol_columns(sheet: &Sheet) -> Range<usize> {
    let is_symbol = |cell: &&Cell| is_symbol(sheet.text(cell));
    // The number in a title is in no grid.
    let rows = sheet.rows().filter(|row| majority::holds_for(row.iter(), |cell| is_symbol(&cell)));
    let counts = count_by_column(rows.flatten().filter(is_symbol));
    let most = counts.iter().copied().max().unwrap_or(0);
    let is_inside = |&count: &usize| count * STRAYS_ONE_IN >= most;
    let start = counts.iter().position(is_inside).unwrap_or(0);
    let end = counts.iter().rposition(is_inside).map_or(0, |last| last + 1);
    start..end
}
