//! The header of a NumPy file: the array's type, order and shape.

use super::element::Element;
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::source::Feed;
use crate::words::{decode, joined, printable};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const STRUCTURED: &str = "structured";
const MAX_HEADER: usize = 64 << 10;

pub(super) struct Header {
    /// Its bytes, from the start of the file to the data.
    pub len: usize,
    /// The type of an element, as in `<i8`.
    pub descriptor: String,
    pub is_fortran: bool,
    pub shape: Vec<u64>,
}

impl Header {
    pub fn read(feed: &mut Feed<'_>) -> Result<Header> {
        // After the magic number come two bytes of version, and the length: two bytes in version 1, then four.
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
        let descriptor = between("'descr':'", '\'').unwrap_or(STRUCTURED).to_owned();
        Ok(Header { len: start + len, descriptor, is_fortran: text.contains("'fortran_order':True"), shape })
    }

    /// The type, if grids can have it.
    pub fn element(&self) -> Result<Element> {
        let Header { descriptor, shape, .. } = self;
        Element::parse(descriptor).ok_or_else(|| {
            let kind = if shape.len() <= 1 && descriptor != STRUCTURED {
                ProblemKind::SideArray { len: shape.first().copied().unwrap_or(1) }
            } else {
                ProblemKind::Other
            };
            Problem::new(
                kind,
                format!("the array's type is `{}`; grids must be numbers or strings", printable(descriptor)),
            )
        })
    }

    /// The bytes of an element of any plain type. Pickled objects have no width.
    pub fn element_width(&self) -> Option<usize> {
        let plain = || self.descriptor.get(2..)?.split('[').next()?.parse().ok();
        Element::parse(&self.descriptor)
            .map(|element| element.width)
            .or_else(plain)
            .filter(|_| !self.descriptor.contains('O'))
    }

    /// A header like this one, for another shape.
    pub fn write(&self, shape: &[u64]) -> Vec<u8> {
        /// NumPy aligns the data so.
        const ALIGNMENT: usize = 64;
        let order = if self.is_fortran { "True" } else { "False" };
        let comma = if shape.len() == 1 { "," } else { "" };
        let text = format!(
            "{{'descr': '{}', 'fortran_order': {order}, 'shape': ({}{comma}), }}",
            self.descriptor,
            joined(shape, ", ")
        );
        let start = MAGIC.len() + 4;
        let len = (start + text.len() + 1).next_multiple_of(ALIGNMENT) - start;
        [MAGIC, &[1, 0], &(len as u16).to_le_bytes(), format!("{text:0$}\n", len - 1).as_bytes()].concat()
    }
}
