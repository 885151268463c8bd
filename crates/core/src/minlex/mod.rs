//! Canonical forms under the symmetries of Sudoku.

mod exhaustive;
mod ranked;
mod rows;
mod solved;

use crate::{Grid, Size};

/// The rows of a 9×9 grid.
type Rows = [[u8; 9]; 9];

/// The six orders of three things.
const ORDERS: [[u8; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

impl Grid {
    /// The least grid, read as a string with blanks lowest, that the symmetries make of this one.
    ///
    /// The symmetries relabel digits, transpose (where boxes are square), and permute bands, stacks,
    /// and the rows or columns inside them. This is the true minimal form: it orders neither by the
    /// pattern of clues first, nor by the solution. There is none for 16×16.
    ///
    /// ```
    /// use sudoku_audit_core::Grid;
    ///
    /// let grid: Grid = format!("{:.<81}", "5...7").parse()?;
    /// assert_eq!(grid.minlex().unwrap().to_string(), format!("{:.>81}", "1..2"));
    /// # Ok::<(), sudoku_audit_core::GridError>(())
    /// ```
    pub fn minlex(&self) -> Option<Grid> {
        match self.size() {
            Size::Sixteen => None,
            Size::Nine if self.is_valid() => {
                let views = views(self);
                Some(from_rows(&if self.is_complete() {
                    solved::minlex(&views)
                } else {
                    rows::minlex(&views)
                }))
            }
            _ => Some(exhaustive::minlex(self)),
        }
    }

    /// A grid that is the same for two grids exactly when their [`minlex`](Grid::minlex) forms are.
    ///
    /// It is several times quicker to find. Which of the equivalent grids it is may change between
    /// releases, so compare it and do not store it.
    pub fn representative(&self) -> Option<Grid> {
        let rows = match self.size() {
            Size::Nine if self.is_complete() && self.is_valid() => Some(solved::representative(&views(self))),
            Size::Nine => ranked::form(self.values()),
            _ => None,
        };
        rows.map(|rows| from_rows(&rows)).or_else(|| self.minlex())
    }
}

/// The grid and its transpose.
fn views(grid: &Grid) -> [Rows; 2] {
    let mut views = [[[0; 9]; 9]; 2];
    for (row, values) in grid.values().as_chunks::<9>().0.iter().enumerate() {
        views[0][row] = *values;
        for (column, &value) in values.iter().enumerate() {
            views[1][column][row] = value;
        }
    }
    views
}

fn from_rows(rows: &Rows) -> Grid {
    let mut grid = Grid::empty(Size::Nine);
    grid.values_mut().copy_from_slice(rows.as_flattened());
    grid
}

/// New names for digits, given in the order in which they are met.
#[derive(Clone, Copy, Default)]
struct Labels {
    names: [u8; 16],
    used: u8,
}

impl Labels {
    #[inline]
    fn name(&mut self, value: u8) -> u8 {
        let name = &mut self.names[usize::from(value % 16)];
        let is_new = (value != 0) & (*name == 0);
        self.used += u8::from(is_new);
        *name = if is_new { self.used } else { *name };
        *name
    }
}
