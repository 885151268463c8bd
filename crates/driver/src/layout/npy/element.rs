//! The number types of NumPy arrays, and how their elements become cells.

use crate::layout::{Column, Schema, cells};

#[derive(Clone, Copy)]
pub(super) struct Element {
    kind: u8,
    pub width: usize,
    is_big_endian: bool,
}

impl Element {
    pub fn parse(descriptor: &str) -> Option<Element> {
        let &[order, kind, width] = descriptor.as_bytes() else { return None };
        let is_supported =
            matches!((kind, width), (b'i' | b'u', b'1') | (b'i' | b'u' | b'f', b'2' | b'4' | b'8'));
        is_supported.then(|| Element { kind, width: usize::from(width - b'0'), is_big_endian: order == b'>' })
    }

    pub fn decode(self, bytes: &[u8], out: &mut Vec<f64>) {
        match self.width {
            1 => self.decode_as::<1>(bytes, out),
            2 => self.decode_as::<2>(bytes, out),
            4 => self.decode_as::<4>(bytes, out),
            _ => self.decode_as::<8>(bytes, out),
        }
    }

    fn decode_as<const WIDTH: usize>(self, bytes: &[u8], out: &mut Vec<f64>) {
        let spare_bits = 64 - 8 * WIDTH;
        out.extend(bytes.as_chunks::<WIDTH>().0.iter().map(|element| {
            let padded = padded(element);
            let bits = if self.is_big_endian {
                u64::from_be_bytes(padded) >> spare_bits
            } else {
                u64::from_le_bytes(padded)
            };
            match (self.kind, WIDTH) {
                (b'u', _) => bits as f64,
                (b'i', _) => ((bits << spare_bits) as i64 >> spare_bits) as f64,
                (_, 2) => half(bits as u16),
                (_, 4) => f32::from_bits(bits as u32).into(),
                _ => f64::from_bits(bits),
            }
        }));
    }
}

fn half(bits: u16) -> f64 {
    let (sign, exponent, fraction) =
        (if bits >> 15 == 1 { -1.0 } else { 1.0 }, bits >> 10 & 31, f64::from(bits & 1023));
    sign * match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(i32::from(exponent) - 25),
    }
}

/// Turns the elements of one array into grids.
///
/// The plain way is through `f64`. But in every type, a small whole number leaves all but two bytes
/// zero, so a table of what the plain way makes of those two serves every sound grid.
pub(super) struct Decoder {
    element: Element,
    schema: Schema,
    /// What is stored for a blank.
    offset: f64,
    /// Where in an element the two bytes are.
    first_byte: usize,
    /// The symbol for each pair of bytes, or 0.
    symbols: Box<[u8; 1 << 16]>,
}

impl Decoder {
    pub fn new(element: Element, schema: Schema, offset: f64) -> Decoder {
        let Element { kind, width, is_big_endian } = element;
        let first_byte = if (kind == b'f') == is_big_endian { 0 } else { width.saturating_sub(2) };
        let (mut symbols, mut numbers) = (Box::new([0; 1 << 16]), Vec::new());
        for (pair, symbol) in (0..=u16::MAX).zip(symbols.iter_mut()).take(1 << (8 * width.min(2))) {
            let mut bytes = [0; 8];
            bytes[first_byte..][..2].copy_from_slice(&pair.to_le_bytes());
            numbers.clear();
            element.decode(&bytes[..width], &mut numbers);
            *symbol = cells::number_symbol(numbers[0] - offset, schema.size, schema.symbols).unwrap_or(0);
        }
        Decoder { element, schema, offset, first_byte, symbols }
    }

    /// Adds the grid whose elements these are. `text` is scratch space.
    pub fn push(&self, bytes: &[u8], text: &mut Vec<u8>, column: &mut Column) {
        text.resize(self.schema.size.cells(), 0);
        let is_plain = match self.element.width {
            1 => self.look_up::<1>(bytes, text),
            2 => self.look_up::<2>(bytes, text),
            4 => self.look_up::<4>(bytes, text),
            _ => self.look_up::<8>(bytes, text),
        };
        if !is_plain {
            let mut numbers = Vec::new();
            self.element.decode(bytes, &mut numbers);
            text.clear();
            let numbers = numbers.iter().map(|number| number - self.offset);
            cells::write_numbers(numbers, self.schema.size, self.schema.symbols, text);
        }
        column.push_text(text);
    }

    /// Whether the table had every element.
    fn look_up<const WIDTH: usize>(&self, bytes: &[u8], text: &mut [u8]) -> bool {
        let (shift, mut all_bits) = (if WIDTH > 2 { 8 * self.first_byte } else { 0 }, 0);
        for (symbol, element) in text.iter_mut().zip(bytes.as_chunks::<WIDTH>().0) {
            let bits = u64::from_le_bytes(padded(element));
            all_bits |= bits;
            *symbol = self.symbols[usize::from((bits >> shift) as u16)];
        }
        all_bits & !(0xffff << shift) == 0 && memchr::memchr(0, text).is_none()
    }
}

#[inline(always)]
fn padded<const WIDTH: usize>(element: &[u8; WIDTH]) -> [u8; 8] {
    let mut padded = [0; 8];
    padded[..WIDTH].copy_from_slice(element);
    padded
}
