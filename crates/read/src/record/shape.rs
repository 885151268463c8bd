//! A record's own size and box shape, as text.

use sudoku_audit_core::{Geometry, Size};

use super::cells;
use super::schema::Role;

/// The one or two whole numbers of `9`, `9.0`, `2x3` or `[2, 3]`.
fn numbers(text: &[u8]) -> Option<(usize, Option<usize>)> {
    let is_gap = |byte: &u8| b"xX*,[]() \t\r\n".contains(byte) || "×".as_bytes().contains(byte);
    let mut words = cells::bare(text).split(is_gap).filter(|word| !word.is_empty());
    let number =
        |word: &[u8]| usize::try_from(cells::whole_number(word.strip_suffix(b".0").unwrap_or(word))?).ok();
    let first = number(words.next()?)?;
    let second = match words.next() {
        Some(word) => Some(number(word)?),
        None => None,
    };
    words.next().is_none().then_some((first, second))
}

/// Whether a value of [`Role::Size`] or [`Role::Boxes`] fits a grid of this size.
pub fn fits(role: Role, text: &[u8], size: Size) -> bool {
    if role == Role::Size { is_size(text, size) } else { boxes(text, size).is_some() }
}

/// The size that text gives. A 16 is a side, and not the cells of a 4×4 grid.
pub fn size(text: &[u8]) -> Option<Size> {
    Size::ALL.iter().rev().copied().find(|&size| is_size(text, size))
}

/// Whether text gives this size, as its side, as `9x9` or as its number of cells.
fn is_size(text: &[u8], size: Size) -> bool {
    numbers(text).is_some_and(|numbers| match numbers {
        (number, None) => number == size.side() || number == size.cells(),
        (rows, Some(columns)) => rows == size.side() && columns == rows,
    })
}

/// The boxes that text gives for a grid of this size, as their rows and columns or as the side of a square.
pub(super) fn boxes(text: &[u8], size: Size) -> Option<Geometry> {
    let (height, width) = numbers(text)?;
    let width = width.unwrap_or(height);
    (height.checked_mul(width) == Some(size.side())).then(|| Geometry::from_boxes(height, width).ok())?
}
