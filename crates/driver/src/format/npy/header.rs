//! The header of a NumPy file: the array's type, order and shape.

use super::element::Element;
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::source::Feed;
use crate::words::{decode, printable};

const MAX_HEADER: usize = 64 << 10;

pub(super) struct Header {
    pub len: usize,
    pub element: Element,
    pub is_fortran: bool,
    pub shape: Vec<u64>,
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
        let Some(shape) = shape.filter(|_| feed.peek(start..start + len.min(MAX_HEADER)).len() == len) else {
            bail!("the NumPy header is cut short or corrupt");
        };
        let descriptor = between("'descr':'", '\'').unwrap_or("structured");
        let element = Element::parse(descriptor).ok_or_else(|| {
            let kind = if shape.len() <= 1 && descriptor != "structured" {
                ProblemKind::SideArray { len: shape.first().copied().unwrap_or(1) }
            } else {
                ProblemKind::Other
            };
            Problem::new(
                kind,
                format!("the array's type is `{}`; grids must be numbers or strings", printable(descriptor)),
            )
        })?;
        Ok(Header { len: start + len, element, is_fortran: text.contains("'fortran_order':True"), shape })
    }
}
