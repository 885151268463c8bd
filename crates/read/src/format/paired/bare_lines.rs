//! A piece of a mapped file that has only a grid on each line. It can be kept and paired without a copy.

use std::ops::Range;

use sudoku_audit_core::{Batch, Kernel, Verdict};

use crate::format::piece::Piece;
use crate::problem::Result;
use crate::record::{Field, Schema, Spelling};
use crate::source::Chunk;

pub(super) struct BareLines {
    chunk: Chunk,
    pub spelling: Spelling,
    verdicts: Vec<Verdict>,
}

impl BareLines {
    /// Checks the lines of a piece, or gives it back if they are not bare.
    pub fn of(piece: Piece, kernel: Kernel, schema: &Schema) -> Result<BareLines, Piece> {
        let Piece::Bytes(chunk @ Chunk::Mapped(..), parser) = piece else { return Err(piece) };
        let check = |text: &[u8]| {
            let grids = grids(text, schema.spelling);
            let mut verdicts = vec![Verdict::default(); grids.len()];
            let bare_lines = kernel.check_run(grids, b'\n', &mut verdicts);
            (bare_lines * line_len(schema.spelling) == text.len()).then_some(verdicts)
        };
        match parser.takes_bare_grids(schema).then(|| chunk.with_bytes(&mut Vec::new(), check)) {
            Some(Ok(Some(verdicts))) => Ok(BareLines { chunk, spelling: schema.spelling, verdicts }),
            _ => Err(Piece::Bytes(chunk, parser)),
        }
    }

    pub fn len(&self) -> usize {
        self.verdicts.len()
    }

    /// Lends the grids of some lines. It fails if the file has been cut short meanwhile.
    pub fn with_field<T>(&self, lines: Range<usize>, read: impl FnOnce(Field<'_>) -> T) -> Result<T> {
        let len = line_len(self.spelling);
        self.chunk.with_bytes(&mut Vec::new(), |text| {
            let grids = grids(&text[lines.start * len..lines.end * len], self.spelling);
            read(Field::regular(grids, &self.verdicts[lines]))
        })
    }
}

fn line_len(spelling: Spelling) -> usize {
    spelling.size.cells() + 1
}

fn grids(text: &[u8], spelling: Spelling) -> Batch<'_> {
    Batch::strided(text, line_len(spelling), spelling.size, spelling.symbols())
}
