//! The groups of cells that the rules are about.

use std::fmt;

/// The cells that one rule is about, such as a row, a diagonal or a cage.
///
/// Numbers count from 0 and are displayed from 1, so `Unit::Row(0)` is `row 1`. The classic rules have only rows,
/// columns and boxes. A unit that holds every digit once is also called a *house*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Unit {
    /// A row, from the top.
    Row(usize),
    /// A column, from the left.
    Column(usize),
    /// A box, in reading order.
    Box(usize),
    /// A region of a jigsaw, in the reading order of their first cells.
    Region(usize),
    /// The diagonal from the top left, and then that from the top right.
    Diagonal(usize),
    /// A window of hyper Sudoku, in reading order.
    Window(usize),
    /// A disjoint group: the cells that have this place in their boxes, in reading order.
    Group(usize),
    /// A cage, in the order of [`Cages::to_vec`](crate::Cages::to_vec).
    Cage(usize),
    /// Two cells that are a knight's move apart.
    KnightsMove,
    /// Two cells that are a king's move apart.
    KingsMove,
    /// Two cells that share an edge, under the non-consecutive rule.
    Neighbours,
}

impl Unit {
    #[inline]
    pub(crate) fn noun_and_number(self) -> (&'static str, Option<usize>) {
        match self {
            Unit::Row(index) => ("row", Some(index + 1)),
            Unit::Column(index) => ("column", Some(index + 1)),
            Unit::Box(index) => ("box", Some(index + 1)),
            Unit::Region(index) => ("region", Some(index + 1)),
            Unit::Diagonal(index) => ("diagonal", Some(index + 1)),
            Unit::Window(index) => ("window", Some(index + 1)),
            Unit::Group(index) => ("disjoint group", Some(index + 1)),
            Unit::Cage(index) => ("cage", Some(index + 1)),
            Unit::KnightsMove => ("cells that are a knight's move apart", None),
            Unit::KingsMove => ("cells that are a king's move apart", None),
            Unit::Neighbours => ("neighbouring cells", None),
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (noun, number) = self.noun_and_number();
        f.write_str(noun)?;
        number.map_or(Ok(()), |number| write!(f, " {number}"))
    }
}
