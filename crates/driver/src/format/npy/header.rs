//! The header of a NumPy file: the array's type, order and shape.

use sudoku_audit_core::Size;

use super::element::Element;
use crate::problem::{Result, bail, problem};
use crate::source::Feed;
use crate::words::{decode, joined, printable};

const MAX_HEADER: usize = 64 << 10;

pub(super) struct Header {
    pub len: usize,
    pub element: Element,
    pub is_fortran: bool,
    /// Without the dimensions of 1.
    shape: Vec<u64>,
}

impl Header {
    pub fn read(feed: &mut Feed<'_>) -> Result<Header> {
        let (start, len) = match *feed.peek(6..12) {
            [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
            [_, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
            _ => bail!("the NumPy header is cut short"),
        };
        let text = decode(feed.peek(start..start + len.min(MAX_HEADER))).replace(' ', "").replace('"', "'");
        let between = |before: &str, after: char| Some(text.split_once(before)?.1.split_once(after)?.0);
        let shape = between("'shape':(", ')').and_then(|shape| {
            shape
                .split_terminator(',')
                .map(|length| length.trim_end_matches('L').parse().ok())
                .collect::<Option<Vec<u64>>>()
        });
        let Some(mut shape) = shape.filter(|_| feed.peek(start..start + len.min(MAX_HEADER)).len() == len)
        else {
            bail!("the NumPy header is cut short or corrupt");
        };
        shape.retain(|&length| length != 1);
        let descriptor = between("'descr':'", '\'').unwrap_or("structured");
        let element = Element::parse(descriptor).ok_or_else(|| {
            problem!("the array's type is `{}`; grids must be integers or floats", printable(descriptor))
        })?;
        Ok(Header { len: start + len, element, is_fortran: text.contains("'fortran_order':True"), shape })
    }

    /// The number of grids and their size, and whether a grid has two dimensions.
    pub fn grids(&self, asked: Option<Size>, could_be_4x4: bool) -> Result<(u64, Size, bool)> {
        let by_side = |side: u64| Size::from_side(usize::try_from(side).ok()?);
        let by_cells = |cells: u64| Size::from_cells(usize::try_from(cells).ok()?);
        let found = match self.shape[..] {
            [16, 16] if asked.map_or(could_be_4x4, |size| size == Size::Four) => {
                Some((16, Size::Four, false))
            }
            [cells] => by_cells(cells).map(|size| (1, size, false)),
            [rows, columns] if rows == columns && by_side(rows).is_some() => {
                by_side(rows).map(|size| (1, size, true))
            }
            [count, cells] => by_cells(cells).map(|size| (count, size, false)),
            [count, rows, columns] if rows == columns => by_side(rows).map(|size| (count, size, true)),
            _ => None,
        };
        found.filter(|&(_, size, _)| asked.is_none_or(|asked| asked == size)).ok_or_else(|| {
            let side = asked.unwrap_or_default().side();
            problem!(
                "the array's shape is {}, not N×{} or N×{side}×{side}",
                joined(&self.shape, "×"),
                side * side
            )
        })
    }
}
