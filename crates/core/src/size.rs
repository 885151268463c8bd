//! The size of a grid, and its cells.

use std::fmt;

pub(crate) const MAX_SIDE: usize = 16;
pub(crate) const MAX_CELLS: usize = MAX_SIDE * MAX_SIDE;

/// How many cells a grid has to a side.
///
/// Each size has a usual shape of box, which is as square as possible and never higher than wide. A
/// [`Geometry`](crate::Geometry) can have another. If the side is prime, each box is just a row, so such puzzles are
/// normally jigsaws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Size {
    /// 4×4, with boxes of 2×2.
    Four,
    /// 5×5.
    Five,
    /// 6×6, with boxes two rows high and three columns wide.
    Six,
    /// 7×7.
    Seven,
    /// 8×8, with boxes of 2×4.
    Eight,
    /// 9×9, with boxes of 3×3.
    #[default]
    Nine,
    /// 10×10, with boxes of 2×5.
    Ten,
    /// 11×11.
    Eleven,
    /// 12×12, with boxes of 3×4.
    Twelve,
    /// 13×13.
    Thirteen,
    /// 14×14, with boxes of 2×7.
    Fourteen,
    /// 15×15, with boxes of 3×5.
    Fifteen,
    /// 16×16, with boxes of 4×4.
    Sixteen,
}

impl Size {
    /// Every size, smallest first.
    pub const ALL: &[Size] = {
        use Size::*;
        &[Four, Five, Six, Seven, Eight, Nine, Ten, Eleven, Twelve, Thirteen, Fourteen, Fifteen, Sixteen]
    };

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
        self.side_and_box()[0] as usize
    }

    /// The cells in a grid.
    pub const fn cells(self) -> usize {
        self.side() * self.side()
    }

    /// The rows in a box.
    pub const fn box_height(self) -> usize {
        self.side_and_box()[1] as usize
    }

    /// The columns in a box.
    pub const fn box_width(self) -> usize {
        self.side_and_box()[2] as usize
    }

    /// The side, and the height and the width of a box.
    #[inline]
    const fn side_and_box(self) -> [u8; 3] {
        match self {
            Size::Four => [4, 2, 2],
            Size::Five => [5, 1, 5],
            Size::Six => [6, 2, 3],
            Size::Seven => [7, 1, 7],
            Size::Eight => [8, 2, 4],
            Size::Nine => [9, 3, 3],
            Size::Ten => [10, 2, 5],
            Size::Eleven => [11, 1, 11],
            Size::Twelve => [12, 3, 4],
            Size::Thirteen => [13, 1, 13],
            Size::Fourteen => [14, 2, 7],
            Size::Fifteen => [15, 3, 5],
            Size::Sixteen => [16, 4, 4],
        }
    }

    /// The cell at `index`, counted from 0 in reading order.
    pub const fn cell(self, index: usize) -> Cell {
        Cell { row: index / self.side(), column: index % self.side() }
    }

    /// The index of a cell in reading order.
    ///
    /// # Panics
    ///
    /// If the cell lies outside the grid.
    pub(crate) fn index(self, cell: Cell) -> usize {
        assert!(cell.row < self.side() && cell.column < self.side(), "{cell} lies outside a {self} grid");
        cell.row * self.side() + cell.column
    }

    /// The index of the `nth` cell of a row, a column or a box, which are the kinds 0, 1 and 2.
    #[inline(always)]
    pub(crate) const fn unit_cell(self, kind: usize, number: usize, nth: usize) -> usize {
        let side = self.side();
        let height = self.box_height();
        let width = self.box_width();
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
