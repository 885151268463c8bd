//! The geometry of a grid: its size, its cells and its units.

use std::fmt;

pub(crate) const MAX_SIDE: usize = 16;
pub(crate) const MAX_CELLS: usize = MAX_SIDE * MAX_SIDE;

/// How many cells a grid has to a side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Size {
    /// 4×4, with boxes of 2×2.
    Four,
    /// 6×6, with boxes two rows high and three columns wide.
    Six,
    /// 9×9, with boxes of 3×3.
    #[default]
    Nine,
    /// 16×16, with boxes of 4×4.
    Sixteen,
}

impl Size {
    /// Every size, smallest first.
    pub const ALL: &[Size] = &[Size::Four, Size::Six, Size::Nine, Size::Sixteen];

    /// The size with `side` cells to a row.
    pub fn from_side(side: usize) -> Option<Size> {
        Size::ALL.iter().copied().find(|size| size.side() == side)
    }

    /// The size with `cells` cells in all.
    pub fn from_cells(cells: usize) -> Option<Size> {
        Size::ALL.iter().copied().find(|size| size.cells() == cells)
    }

    /// The cells in a row, which is also the number of digits.
    pub const fn side(self) -> usize {
        self.box_height() * self.box_width()
    }

    /// The cells in a grid.
    pub const fn cells(self) -> usize {
        self.side() * self.side()
    }

    /// The rows in a box.
    pub const fn box_height(self) -> usize {
        match self {
            Size::Four | Size::Six => 2,
            Size::Nine => 3,
            Size::Sixteen => 4,
        }
    }

    /// The columns in a box.
    pub const fn box_width(self) -> usize {
        match self {
            Size::Four => 2,
            Size::Six | Size::Nine => 3,
            Size::Sixteen => 4,
        }
    }

    /// The cell at `index`, counted from 0 in reading order.
    pub const fn cell(self, index: usize) -> Cell {
        Cell { row: index / self.side(), column: index % self.side() }
    }

    /// The three units that hold a cell. Units are numbered rows first, then columns, then boxes.
    pub(crate) const fn units_of(self, index: usize) -> [usize; 3] {
        let Cell { row, column } = self.cell(index);
        let in_box = row / self.box_height() * self.box_height() + column / self.box_width();
        [row, self.side() + column, 2 * self.side() + in_box]
    }

    /// The index of the `nth` cell of a row, a column or a box, which are the kinds 0, 1 and 2.
    #[inline(always)]
    pub(crate) const fn unit_cell(self, kind: usize, number: usize, nth: usize) -> usize {
        let (side, height, width) = (self.side(), self.box_height(), self.box_width());
        match kind {
            0 => number * side + nth,
            1 => nth * side + number,
            _ => (number / height * height + nth / width) * side + number % height * width + nth % width,
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{0}×{0}", self.side())
    }
}

/// A place in a grid. The fields count from 0; it is displayed from 1, as in `r2c3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The row, from the top.
    pub row: usize,
    /// The column, from the left.
    pub column: usize,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}c{}", self.row + 1, self.column + 1)
    }
}

/// A group of cells in which no digit may repeat. It counts from 0 and is displayed from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unit {
    /// A row, from the top.
    Row(usize),
    /// A column, from the left.
    Column(usize),
    /// A box, in reading order.
    Box(usize),
}

impl Unit {
    pub(crate) fn noun_and_number(self) -> (&'static str, usize) {
        match self {
            Unit::Row(index) => ("row", index + 1),
            Unit::Column(index) => ("column", index + 1),
            Unit::Box(index) => ("box", index + 1),
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (noun, number) = self.noun_and_number();
        write!(f, "{noun} {number}")
    }
}
