//! The symmetries that a puzzle's pattern of clues can have.

/// A turn or a reflection that leaves a puzzle's pattern of clues as it is. The digits do not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClueSymmetry {
    /// A turn by 180°. Most printed puzzles have this one.
    HalfTurn,
    /// Swapping left and right.
    LeftRight,
    /// Swapping top and bottom.
    TopBottom,
    /// A reflection in the diagonal from the top left.
    MainDiagonal,
    /// A reflection in the diagonal from the top right.
    OtherDiagonal,
    /// A turn by 90°.
    QuarterTurn,
}

impl ClueSymmetry {
    /// Every symmetry.
    pub const ALL: [ClueSymmetry; 6] = {
        use ClueSymmetry::*;
        [HalfTurn, LeftRight, TopBottom, MainDiagonal, OtherDiagonal, QuarterTurn]
    };

    /// Its bit in [`Profiles::symmetries`](crate::Profiles::symmetries).
    #[doc(hidden)]
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }

    /// Where it moves a cell of a grid with this side. Cells are numbered from 0 in reading order.
    #[doc(hidden)]
    pub const fn image(self, cell: usize, side: usize) -> usize {
        let row = cell / side;
        let column = cell % side;
        let last = side - 1;
        let (row, column) = match self {
            ClueSymmetry::HalfTurn => (last - row, last - column),
            ClueSymmetry::LeftRight => (row, last - column),
            ClueSymmetry::TopBottom => (last - row, column),
            ClueSymmetry::MainDiagonal => (column, row),
            ClueSymmetry::OtherDiagonal => (last - column, last - row),
            ClueSymmetry::QuarterTurn => (column, last - row),
        };
        row * side + column
    }
}
