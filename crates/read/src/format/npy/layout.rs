//! What the shape of an array says: how many records it has, and how each holds its grids.

use sudoku_audit_core::{Batch, Size, Symbols, Verdict};

use super::element::Element;
use super::header::Header;
use crate::format::piece::ChunkParser;
use crate::format::reader::MAX_RECORD;
use crate::problem::{Problem, ProblemKind, Result};
use crate::record::{
    Assembler, BATCH, Field, Position, Repair, Role, Schema, Value, any_malformed, narrow, one_hot,
};
use crate::words::joined;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cells {
    Numbers,
    /// A 0 or a 1 for each class of each cell. The classes are the last dimension, or else the first.
    OneHot {
        classes: usize,
        are_last: bool,
    },
    /// One string, or one for each row or cell.
    Strings,
}

pub(super) struct Layout {
    pub element: Element,
    pub count: u64,
    /// The dimensions of one record.
    pub dimensions: Vec<usize>,
    /// `None` for strings, whose size the shape does not show.
    pub size: Option<Size>,
    cells: Cells,
    /// Whether a record is a puzzle and its solution.
    pub is_pair: bool,
    /// Which of a pair's grids stands for the record.
    pub main: Role,
}

/// How a grid of these dimensions has its cells.
fn grid_of(dimensions: &[usize]) -> Option<(Size, Cells)> {
    Size::ALL.iter().rev().find_map(|&size| {
        let side = size.side();
        let is_grid = |dimensions: &[usize]| dimensions == [size.cells()] || dimensions == [side; 2];
        let is_classes = |classes: usize| classes == side || classes == side + 1;
        let cells = match *dimensions {
            _ if is_grid(dimensions) => Cells::Numbers,
            [ref grid @ .., classes] if is_grid(grid) && is_classes(classes) => {
                Cells::OneHot { classes, are_last: true }
            }
            [classes, ref grid @ ..] if is_grid(grid) && classes == side + 1 => {
                Cells::OneHot { classes, are_last: false }
            }
            _ => return None,
        };
        Some((size, cells))
    })
}

/// Why an array holds no grids. `lengths` is its shape without the dimensions of length 1.
fn wrong_shape(element: Element, shape: &[usize], lengths: &[usize], asked: Option<Size>) -> Problem {
    let side = asked.unwrap_or_default().side();
    let shape = joined(shape, "×");
    let message = match lengths.len() {
        2.. if element.is_flag() => {
            format!("the array has {shape} booleans, which can be read as grids only if they are one-hot")
        }
        _ => format!("the array's shape is {shape}, not N×{} or N×{side}×{side}", side * side),
    };
    let kind = if lengths.len() <= 1 || element.is_flag() {
        ProblemKind::SideArray { len: lengths.first().map_or(1, |&len| len as u64) }
    } else {
        ProblemKind::Other
    };
    Problem::new(kind, message)
}

impl Layout {
    /// `could_be_4x4` says whether the first numbers are small enough to be cells of 4×4 grids.
    pub fn of(header: &Header, asked: Option<Size>, could_be_4x4: bool) -> Result<Layout> {
        let shape: Vec<usize> =
            header.shape.iter().map(|&length| usize::try_from(length).unwrap_or(usize::MAX)).collect();
        let element = header.element()?;
        let mut lengths = shape.clone();
        lengths.retain(|&length| length != 1);
        let layout = |count, dimensions: &[usize]| Layout::of_records(element, count, dimensions, asked);
        let is_one_grid = match lengths[..] {
            // A batch of one.
            _ if shape.first() == Some(&1) && shape.len() == lengths.len() + 1 => true,
            // One 16×16 grid, or sixteen 4×4 ones.
            [16, 16] => !asked.map_or(could_be_4x4, |size| size == Size::Four),
            [rows, columns] => rows == columns && Size::from_side(rows).is_some() && !element.is_text(),
            [_] => !element.is_text(),
            [] => true,
            _ => false,
        };
        let many = || lengths.split_first().and_then(|(&count, dimensions)| layout(count, dimensions));
        let found = is_one_grid.then(|| layout(1, &lengths)).flatten().or_else(many);
        found.ok_or_else(|| wrong_shape(element, &shape, &lengths, asked))
    }

    /// The layout of `count` records of these dimensions, if such a record is a grid or a pair of them.
    fn of_records(
        element: Element,
        count: usize,
        dimensions: &[usize],
        asked: Option<Size>,
    ) -> Option<Layout> {
        let (is_pair, grid) = dimensions.strip_prefix(&[2]).map_or((false, dimensions), |grid| (true, grid));
        let (size, cells) = match grid_of(grid) {
            _ if element.is_text() => (None, Cells::Strings),
            Some((size, cells))
                if asked.is_none_or(|asked| asked == size)
                    && (cells != Cells::Numbers || !element.is_flag()) =>
            {
                (Some(size), cells)
            }
            _ => return None,
        };
        let bytes = dimensions.iter().try_fold(element.width, |bytes, &length| bytes.checked_mul(length))?;
        let (count, dimensions) = (count as u64, dimensions.to_vec());
        let layout = Layout { element, count, dimensions, size, cells, is_pair, main: Role::Puzzle };
        (1..=MAX_RECORD).contains(&bytes).then_some(layout)
    }

    pub fn record_bytes(&self) -> usize {
        self.dimensions.iter().product::<usize>() * self.element.width
    }

    pub fn is_one_hot(&self) -> bool {
        matches!(self.cells, Cells::OneHot { .. })
    }

    /// Lends the main grid of one record, and the solution if it has one.
    pub fn with_grids<T>(&self, record: &[u8], take: impl FnOnce(Value<'_>, Value<'_>) -> T) -> T {
        let (first, second) = record.split_at(if self.is_pair { record.len() / 2 } else { record.len() });
        let (main, solution) =
            if self.main == Role::Solution && self.is_pair { (second, &[][..]) } else { (first, second) };
        let [main, solution] = [main, solution].map(|grid| self.decode(grid));
        take(main.value(), solution.value())
    }

    fn decode(&self, grid: &[u8]) -> Decoded {
        match self.cells {
            Cells::Numbers => Decoded::Numbers(self.element.decode(grid)),
            Cells::OneHot { classes, are_last } => {
                let flags = self.element.decode(grid);
                let side = self.size.unwrap_or_default().side();
                let cells = flags.len() / classes;
                let [cell_step, class_step] = if are_last { [classes, 1] } else { [1, cells] };
                let cell = |cell: usize| {
                    one_hot((0..classes).map(|class| flags[cell * cell_step + class * class_step]), side)
                };
                (0..cells).map(cell).collect::<Option<_>>().map_or(Decoded::NotOneHot, Decoded::Numbers)
            }
            Cells::Strings => {
                let mut text = Vec::new();
                for (nth, string) in grid.chunks(self.element.width).enumerate() {
                    if nth > 0 {
                        text.push(b',');
                    }
                    self.element.write_text(string, &mut text);
                }
                Decoded::Text(text)
            }
        }
    }

    /// Writes the right solution into a record: over its second grid, or its only one. `None` if it does not fit.
    pub fn repair(&self, record: &mut [u8], schema: &Schema, repair: &Repair) -> Option<()> {
        let values = repair.solution.as_ref()?.values();
        let start = if self.is_pair { record.len() / 2 } else { 0 };
        let (grid, element) = (&mut record[start..], self.element);
        let right: Vec<u8> = match self.cells {
            Cells::Numbers => values
                .iter()
                .flat_map(|&value| element.encode_number(schema.spelling.number_of(value)))
                .collect(),
            Cells::OneHot { classes, are_last } => {
                let first = schema.spelling.size.side() + 1 - classes;
                let flag = |nth: usize| {
                    let (cell, class) = if are_last {
                        (nth / classes, nth % classes)
                    } else {
                        (nth % values.len(), nth / values.len())
                    };
                    element.encode_number(u8::from(usize::from(values[cell]) == first + class))
                };
                (0..values.len() * classes).flat_map(flag).collect()
            }
            Cells::Strings => {
                let text = repair.text(schema, Role::Solution, &self.decode(grid).value().text())?;
                let is_one_string = grid.len() == element.width;
                text.split(|&byte| byte == b',' && !is_one_string)
                    .map(|string| element.encode_text(string))
                    .collect::<Option<Vec<_>>>()?
                    .concat()
            }
        };
        (right.len() == grid.len()).then(|| grid.copy_from_slice(&right))
    }

    /// Turns the index of an element within a record from Fortran's order, in which the first dimension runs
    /// fastest, into C's.
    pub fn reordered(&self, stored: usize) -> usize {
        let mut index = 0;
        let mut rest = stored;
        for length in &self.dimensions {
            index = index * length + rest % length;
            rest /= length;
        }
        index
    }

    /// Adds each record.
    pub fn assemble(&self, bytes: &[u8], assembler: &mut Assembler<'_>) {
        for record in bytes.chunks_exact(self.record_bytes()) {
            self.with_grids(record, |main, solution| {
                assembler.record(Position::NONE, |role| if role == Role::Puzzle { main } else { solution })
            });
        }
    }
}

enum Decoded {
    Numbers(Vec<f64>),
    Text(Vec<u8>),
    NotOneHot,
}

impl Decoded {
    fn value(&self) -> Value<'_> {
        match self {
            Decoded::Numbers(numbers) => Value::Numbers(numbers),
            Decoded::Text(text) => Value::Text(text),
            Decoded::NotOneHot => {
                Value::Unusable("a cell is not one-hot: it must have zeros and at most one 1", b"")
            }
        }
    }
}

impl ChunkParser for Layout {
    /// Integers that are the values of their cells go straight to the kernel. A batch with any other number is read again
    /// record by record, to say what is wrong.
    fn parse(&self, bytes: &[u8], assembler: &mut Assembler<'_>) {
        let spelling = assembler.schema().spelling;
        let width = self.element.width;
        if self.cells != Cells::Numbers
            || self.is_pair
            || !self.element.is_native_integer()
            || !spelling.has_plain_numbers()
        {
            return self.assemble(bytes, assembler);
        }
        let mut verdicts = [Verdict::default(); BATCH];
        let mut narrowed = Vec::new();
        for bytes in bytes.chunks(BATCH * self.record_bytes()) {
            let cells = if width == 1 {
                bytes
            } else {
                narrow(bytes, width, &mut narrowed);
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
