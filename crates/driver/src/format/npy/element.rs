//! The number types of NumPy arrays.

use half::f16;
use sudoku_audit_core::{Batch, Symbols, Verdict};

use crate::format::piece::ChunkParser;
use crate::record::{Assembler, BATCH, Field, Number, Position, any_malformed, narrow};

/// So many grids stay in the nearest cache as floats.
const DECODED_AT_ONCE: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Element {
    kind: u8,
    pub width: usize,
    is_big_endian: bool,
}

impl ChunkParser for Element {
    /// Integers that are values already go straight to the kernel, unless a stray one needs explaining.
    fn parse(&self, bytes: &[u8], assembler: &mut Assembler<'_>) {
        let spelling = assembler.schema().spelling;
        let is_swapped = self.is_big_endian != cfg!(target_endian = "big");
        if self.kind == b'f' || is_swapped || !spelling.has_plain_numbers() {
            return self.assemble(bytes, assembler);
        }
        let (mut verdicts, mut narrowed) = ([Verdict::default(); BATCH], Vec::new());
        for bytes in bytes.chunks(BATCH * spelling.size.cells() * self.width) {
            let cells = if self.width == 1 {
                bytes
            } else {
                narrow(bytes, self.width, &mut narrowed);
                &narrowed
            };
            let grids = Batch::packed(cells, spelling.size, Symbols::Values);
            let verdicts = &mut verdicts[..grids.len()];
            assembler.kernel().check(grids, verdicts);
            if any_malformed(verdicts) {
                self.assemble(bytes, assembler);
            } else {
                assembler.regular(Position::NONE, Field::regular(grids, verdicts), None);
            }
        }
    }
}

impl Element {
    pub fn parse(descriptor: &str) -> Option<Element> {
        let &[order, kind, width] = descriptor.as_bytes() else { return None };
        let is_supported =
            matches!((kind, width), (b'i' | b'u', b'1') | (b'i' | b'u' | b'f', b'2' | b'4' | b'8'));
        is_supported.then(|| Element { kind, width: usize::from(width - b'0'), is_big_endian: order == b'>' })
    }

    /// Adds a record for each grid.
    pub fn assemble(self, bytes: &[u8], assembler: &mut Assembler<'_>) {
        let cells = assembler.size().cells();
        for some in bytes.chunks(DECODED_AT_ONCE * cells * self.width) {
            self.decode(some).chunks_exact(cells).for_each(|grid| assembler.numbers(grid));
        }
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
            (b'u', 1) => read!(u8),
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
