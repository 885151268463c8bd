//! A sample without one sound grid: what it is instead.

use sudoku_audit_core::Size;

use super::candidate::Candidate;
use crate::hints::Hints;
use crate::majority;
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::record::cells;

/// Damaged grids are read as records if they are at least one value in this many.
const DAMAGED_ONE_IN: usize = 10;
/// Text has no more than one control character in this many bytes.
const CONTROLS_ONE_IN: usize = 20;
/// A word is a sparse puzzle, which may lack some symbols, if more than one cell in this many is a dot.
const DOTS_ONE_IN: usize = 3;
/// The sides of grids that are too large to audit, and that a refusal can still name.
const OTHER_SIDES: std::ops::RangeInclusive<usize> = 17..=64;
/// Nine candidates for each of 81 cells.
const PENCIL_MARKS: usize = 729;
pub const BINARY_DATA: &str = "this is binary data in no known format, or a damaged file";

/// Names the cause unless the sample has grids, if only damaged ones.
pub(super) fn ensure_some_grids(all: &[Candidate], hints: &Hints) -> Result<()> {
    if all.iter().any(|candidate| candidate.grids > 0) {
        return Ok(());
    }
    let is_mostly = |applies: &dyn Fn(&[u8]) -> bool| {
        all.iter().any(|column| {
            majority::is_most(column.values.iter().filter(|value| applies(value)).count(), column.filled)
        })
    };
    if is_mostly(&are_pencil_marks) {
        bail!("these are candidate (pencil-mark) grids; export the givens alone");
    }
    if let Some(asked) = hints.size {
        let is_of =
            |size: Size| is_mostly(&|value| cells::any_grid(value).is_some_and(|grid| grid.size() == size));
        if let Some(size) = Size::ALL.iter().copied().find(|&size| size != asked && is_of(size)) {
            bail!("these grids are {size}, but --size says {asked}");
        }
    }
    if let Some(side) = OTHER_SIDES.into_iter().find(|&side| is_mostly(&|value| is_grid_or_row(value, side)))
    {
        bail!("these grids are {side}×{side}; the supported sizes are 4×4 to 16×16");
    }
    let resembles =
        |column: &Candidate| (column.damaged + column.embedded) * DAMAGED_ONE_IN >= column.filled.max(1);
    if all.iter().any(resembles) {
        return Ok(());
    }
    Err(Problem::new(ProblemKind::NoGrids, no_grids(all, hints)))
}

pub fn is_binary<'a>(bytes: impl Iterator<Item = &'a u8> + Clone) -> bool {
    let controls = bytes.clone().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    controls.count() * CONTROLS_ONE_IN > bytes.count()
}

fn no_grids(all: &[Candidate], hints: &Hints) -> String {
    let bytes = all.iter().flat_map(|candidate| &candidate.values).flatten();
    match all {
        _ if is_binary(bytes) => BINARY_DATA.to_owned(),
        [only] if only.name.is_empty() => {
            "no records: found no Sudoku grid at the start of this input".to_owned()
        }
        _ => format!(
            "no records: found no Sudoku grid in any column; name a column with {} to read it anyway",
            hints.sought.flag()
        ),
    }
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| byte.is_ascii_whitespace() || b",;:|\"[]".contains(byte))
        .filter(|token| !token.is_empty())
}

/// A whole grid of candidates in one word, or a row or a grid that lists those of each cell.
fn are_pencil_marks(text: &[u8]) -> bool {
    let is_set = |token: &[u8]| {
        token.len() > 1
            && token.is_sorted_by(|a, b| a < b)
            && token.iter().all(|byte| (b'1'..=b'9').contains(byte))
    };
    let in_place =
        |(at, byte): (usize, &u8)| b".0".contains(byte) || usize::from(*byte) == usize::from(b'1') + at % 9;
    let cells = || tokens(text).filter(|token| token.iter().any(u8::is_ascii_digit));
    let is_one_digit =
        |token: &[u8]| token.len() <= 2 && token.iter().filter(|byte| byte.is_ascii_digit()).count() == 1;
    let are_sets = || cells().any(is_set) && cells().all(|token| is_set(token) || is_one_digit(token));
    tokens(text).any(|token| token.len() == PENCIL_MARKS && token.iter().enumerate().all(in_place))
        || ([Size::Nine.side(), Size::Nine.cells()].contains(&cells().count()) && are_sets())
}

/// Whether text has the length of a grid or a row of this side, and just about its symbols. A hash of
/// the same length has more of them, and a smaller grid's cells have fewer.
fn is_grid_or_row(text: &[u8], side: usize) -> bool {
    let is_word = |word: &[u8]| {
        let symbols = cells::distinct_bytes(word);
        let is_sparse = word.iter().any(u8::is_ascii_uppercase)
            && memchr::memchr_iter(b'.', word).count() * DOTS_ONE_IN > word.len();
        symbols <= side + 1 && (symbols >= side || is_sparse)
    };
    let is_list = || {
        let number = |token: &[u8]| if token.len() == 1 { Some(0) } else { cells::whole_number(token) };
        let largest = tokens(text).map(number).try_fold(0, |largest, number| Some(number?.max(largest)));
        [side, side * side].contains(&tokens(text).count())
            && largest.is_some_and(|largest| (10..=side as u64).contains(&largest))
    };
    text.len() >= side && (tokens(text).any(|word| word.len() == side * side && is_word(word)) || is_list())
}
