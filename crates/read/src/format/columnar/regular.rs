//! Checks columns of text without copying them. That works for regular rows: their values are as long as a grid, and
//! evenly spaced in memory.

use arrow_array::cast::AsArray;
use arrow_array::{Array, BinaryViewArray, OffsetSizeTrait};
use arrow_schema::DataType;
use sudoku_audit_core::{Batch, Verdict};

use crate::record::{Assembler, Carry, Field, Position, Presence, Role, Schema, Solutions};

#[derive(Clone, Copy)]
pub(super) struct GridColumns {
    pub puzzles: usize,
    pub solutions: Option<usize>,
}

/// The columns of the puzzles and of any solutions, if nothing else is read of a row.
pub(super) fn columns(schema: &Schema, is_read: &[bool]) -> Option<GridColumns> {
    let column = |role| {
        let binding = schema.binding(role).filter(|binding| binding.presence == Presence::Required)?;
        (binding.columns.len() == 1).then_some(binding.columns.start)
    };
    let puzzles = column(Role::Puzzle)?;
    let solutions = column(Role::Solution);
    let is_plain = schema.has_verbatim_grids() && schema.carry == Carry::Nothing;
    let reads_no_other =
        (0..is_read.len()).all(|column| !is_read[column] || column == puzzles || Some(column) == solutions);
    (is_plain && reads_no_other).then_some(GridColumns { puzzles, solutions })
}

/// Passes on the regular rows from `first` on, and says how many those were.
pub(super) fn read(
    puzzles: &dyn Array,
    solutions: Option<&dyn Array>,
    first: usize,
    assembler: &mut Assembler<'_>,
) -> Option<usize> {
    let (kernel, schema) = (assembler.kernel(), assembler.schema());
    let puzzles = grids(puzzles, first, schema).filter(|_| assembler.takes_regular())?;
    let solutions = match solutions {
        Some(array) => Some(grids(array, first, schema)?.take(puzzles.len())),
        None => None,
    };
    let count = solutions.unwrap_or(puzzles).len();
    let check = |grids: Batch<'_>| {
        let mut verdicts = vec![Verdict::default(); count];
        kernel.check(grids.take(count), &mut verdicts);
        verdicts
    };
    let verdicts = check(puzzles);
    let solved = solutions.map(check).unwrap_or_default();
    let mut kept = Vec::new();
    let puzzles = Field::regular(puzzles.take(count), &verdicts);
    let solutions = solutions
        .map(|grids| Solutions::compare(kernel, &puzzles, Field::regular(grids, &solved), &mut kept));
    assembler.regular(Position::NONE, puzzles, solutions);
    Some(count)
}

/// Some regular values from `first` on, unless there are too few for a batch of their own.
fn grids<'a>(array: &'a dyn Array, first: usize, schema: &Schema) -> Option<Batch<'a>> {
    const LEAST: usize = 32;
    /// Both columns of so many rows stay in the cache.
    const MOST: usize = 1024;
    let size = schema.spelling.size;
    let rows = first..array.len().min(first + MOST);
    let Strided { bytes, stride, count } = match array.data_type() {
        _ if rows.len() < LEAST || array.null_count() > 0 => return None,
        DataType::Binary => {
            let texts = array.as_binary::<i32>();
            packed(texts.value_data(), &texts.value_offsets()[first..=rows.end], size.cells())
        }
        DataType::LargeBinary => {
            let texts = array.as_binary::<i64>();
            packed(texts.value_data(), &texts.value_offsets()[first..=rows.end], size.cells())
        }
        DataType::BinaryView => viewed(array.as_binary_view(), rows, size.cells())?,
        _ => return None,
    };
    (count >= LEAST).then(|| Batch::strided(bytes, stride, size, schema.spelling.symbols()).take(count))
}

/// Evenly spaced values.
struct Strided<'a> {
    /// The bytes from the first value on.
    bytes: &'a [u8],
    stride: usize,
    count: usize,
}

fn packed<'a, O: OffsetSizeTrait>(bytes: &'a [u8], offsets: &[O], cells: usize) -> Strided<'a> {
    let count = offsets.windows(2).take_while(|ends| (ends[1] - ends[0]).as_usize() == cells).count();
    Strided { bytes: &bytes[offsets[0].as_usize()..], stride: cells, count }
}

fn viewed(array: &BinaryViewArray, rows: std::ops::Range<usize>, cells: usize) -> Option<Strided<'_>> {
    // A view of a long value has its length, its first bytes, the number of its buffer and its offset, 32 bits each.
    let parts = |view: u128| (view as u32 as usize, (view >> 64) as u32 as usize, (view >> 96) as usize);
    let views = &array.views()[rows];
    let (_, buffer, start) = parts(views[0]);
    let (_, _, second) = parts(views[1]);
    let stride = second.checked_sub(start).filter(|&stride| stride >= cells)?;
    let is_regular = |&(nth, &view): &(usize, &u128)| parts(view) == (cells, buffer, start + nth * stride);
    let count = views.iter().enumerate().take_while(is_regular).count();
    Some(Strided { bytes: array.data_buffers().get(buffer)?.get(start..)?, stride, count })
}
