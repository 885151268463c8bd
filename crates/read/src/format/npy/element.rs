//! The types of NumPy arrays.

use half::f16;

use crate::record::Number;
use crate::words::decode;

#[derive(Clone, Copy)]
pub(super) struct Element {
    /// NumPy's letter: `b` for flags, `i`, `u` and `f` for numbers, `S` for bytes and `U` for UTF-32.
    kind: u8,
    pub width: usize,
    is_big_endian: bool,
}

impl Element {
    pub fn parse(descriptor: &str) -> Option<Element> {
        let (&[order, kind], count) = descriptor.as_bytes().split_first_chunk()?;
        let count: usize = decode(count).parse().ok().filter(|&count| count > 0)?;
        let width = match (kind, count) {
            (b'b' | b'i' | b'u', 1) | (b'i' | b'u' | b'f', 2 | 4 | 8) | (b'S', _) => count,
            (b'U', _) => count.checked_mul(size_of::<char>())?,
            _ => return None,
        };
        Some(Element { kind, width, is_big_endian: order == b'>' })
    }

    pub fn is_text(self) -> bool {
        matches!(self.kind, b'S' | b'U')
    }

    pub fn is_flag(self) -> bool {
        self.kind == b'b'
    }

    /// Whether it is an integer in this CPU's byte order.
    pub fn is_native_integer(self) -> bool {
        matches!(self.kind, b'i' | b'u') && self.is_big_endian == cfg!(target_endian = "big")
    }

    /// Appends one string, without the NULs that pad it.
    pub fn write_text(self, bytes: &[u8], text: &mut Vec<u8>) {
        let start = text.len();
        if self.kind == b'S' {
            text.extend_from_slice(bytes);
        } else {
            let code = |&bytes| {
                if self.is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
            };
            // Grids are ASCII, so Latin-1 is enough to name what is foreign in one.
            text.extend(bytes.as_chunks().0.iter().map(|bytes| u8::try_from(code(bytes)).unwrap_or(b'\xbf')));
        }
        let len = text[start..].iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        text.truncate(start + len);
    }

    /// A small whole number as an element.
    pub fn encode_number(self, number: u8) -> Vec<u8> {
        let mut bytes = match (self.kind, self.width) {
            (b'f', 2) => f16::from(number).to_le_bytes().to_vec(),
            (b'f', 4) => f32::from(number).to_le_bytes().to_vec(),
            (b'f', _) => f64::from(number).to_le_bytes().to_vec(),
            _ => u64::from(number).to_le_bytes()[..self.width].to_vec(),
        };
        if self.is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    /// A string as an element, if it fits.
    pub fn encode_text(self, text: &[u8]) -> Option<Vec<u8>> {
        let character =
            Element { kind: b'u', width: if self.kind == b'S' { 1 } else { size_of::<char>() }, ..self };
        let mut bytes: Vec<u8> = text.iter().flat_map(|&byte| character.encode_number(byte)).collect();
        bytes.extend(vec![0; self.width.checked_sub(bytes.len())?]);
        Some(bytes)
    }

    /// The elements as plain numbers.
    pub fn decode(self, bytes: &[u8]) -> Vec<f64> {
        macro_rules! read {
            ($type:ty) => {{
                let number = |&bytes| {
                    if self.is_big_endian {
                        <$type>::from_be_bytes(bytes)
                    } else {
                        <$type>::from_le_bytes(bytes)
                    }
                };
                bytes.as_chunks().0.iter().map(|bytes| number(bytes).to_f64()).collect()
            }};
        }
        match (self.kind, self.width) {
            (b'u' | b'b', 1) => read!(u8),
            (b'u', 2) => read!(u16),
            (b'u', 4) => read!(u32),
            (b'u', _) => read!(u64),
            (b'i', 1) => read!(i8),
            (b'i', 2) => read!(i16),
            (b'i', 4) => read!(i32),
            (b'i', _) => read!(i64),
            (_, 2) => read!(f16),
            (_, 4) => read!(f32),
            _ => read!(f64),
        }
    }
}
