//! Canonical forms under the symmetries of Sudoku.

mod exhaustive;
mod ranked;
pub(crate) mod rows;
mod second_rows;
mod solved;
mod sorting;
pub(crate) mod turned;

use crate::{Grid, Kernel, Size};

/// The rows of a grid of up to 9×9.
pub(crate) type Rows = [[u8; 9]; 9];

const EVERY_LINE: &[usize] = &[0, 1, 2, 3, 4, 5, 6, 7, 8];

/// The six orders of three things.
const ORDERS: [[u8; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

impl Size {
    /// Whether [`Grid::minlex`] has a form for its grids.
    pub fn has_minlex(self) -> bool {
        matches!(self, Size::Four | Size::Six | Size::Nine)
    }
}

impl Grid {
    /// The least grid, read as a string with blanks lowest, that the symmetries make of this one.
    ///
    /// The symmetries relabel digits, transpose (where boxes are square), and permute bands, stacks,
    /// and the rows or columns inside them. This is the true minimal form: it orders neither by the
    /// pattern of clues first, nor by the solution. There is one only for the classic rules on 4×4, 6×6 and 9×9.
    ///
    /// ```
    /// use sudoku_audit_core::Grid;
    ///
    /// let grid: Grid = format!("{:.<81}", "5...7").parse()?;
    /// assert_eq!(grid.minlex().unwrap().to_string(), format!("{:.>81}", "1..2"));
    /// # Ok::<(), sudoku_audit_core::GridError>(())
    /// ```
    pub fn minlex(&self) -> Option<Grid> {
        self.minlex_on(Kernel::best(), self.is_valid())
    }

    /// [`minlex`](Grid::minlex), for a caller that has chosen a kernel and knows whether the grid is valid.
    #[doc(hidden)]
    pub fn minlex_on(&self, kernel: Kernel, is_valid: bool) -> Option<Grid> {
        match self.size() {
            size if !size.has_minlex() => None,
            _ if !is_valid => Some(exhaustive::minlex(self)),
            Size::Nine if self.is_complete() => Some(self.solved_form(solved::minlex::<9>)),
            Size::Six if self.is_complete() => Some(self.solved_form(solved::minlex::<6>)),
            _ => Some(self.puzzle_form(kernel)),
        }
    }

    /// A grid that is the same for two grids exactly when their [`minlex`](Grid::minlex) forms are.
    ///
    /// It is several times quicker to find. Which of the equivalent grids it is may change between
    /// releases, so compare it and do not store it. [`stable_form`](Grid::stable_form) may be stored.
    pub fn representative(&self) -> Option<Grid> {
        self.stable_form()
    }

    /// A [`representative`](Grid::representative) that no release or CPU changes, so it may be stored.
    ///
    /// Unlike [`minlex`](Grid::minlex) it is this crate's own: no other program gives the same grid.
    pub fn stable_form(&self) -> Option<Grid> {
        // Users' indexes hold hashes of this form, so it must never change. Improve `representative` instead.
        let is_solved = self.is_complete() && self.is_valid();
        match self.size() {
            Size::Nine if is_solved => Some(self.solved_form(solved::stable_form::<9>)),
            Size::Six if is_solved => Some(self.solved_form(solved::stable_form::<6>)),
            Size::Nine => ranked::form(self.values()).map(|rows| self.form(&rows, EVERY_LINE)),
            _ => None,
        }
        .or_else(|| self.minlex())
    }

    fn solved_form(&self, form: fn(&[Rows]) -> Rows) -> Grid {
        self.form(&self.with_views(EVERY_LINE, EVERY_LINE, form), EVERY_LINE)
    }

    /// The minimal form of a valid grid, blanks and all.
    ///
    /// A smaller grid is spread over the bands and stacks of a 9×9 one. The columns that it lacks are
    /// blank, and so come first in any minimal form.
    fn puzzle_form(&self, kernel: Kernel) -> Grid {
        let form = |rows: &[usize], columns: &[usize]| {
            let present = rows.iter().map(|row| 1 << row).sum();
            self.form(&self.with_views(rows, columns, |views| kernel.minlex(views, present)), columns)
        };
        match self.size() {
            Size::Four => form(&[4, 5, 7, 8], &[4, 5, 7, 8]),
            Size::Six => form(&[1, 2, 4, 5, 7, 8], &[3, 4, 5, 6, 7, 8]),
            _ => form(EVERY_LINE, EVERY_LINE),
        }
    }

    /// Spreads the grid over these rows and columns of a 9×9 one, and calls `form` with its *views*: the grid
    /// itself and, if boxes are square, its transpose.
    #[inline]
    fn with_views(&self, rows: &[usize], columns: &[usize], form: impl Fn(&[Rows]) -> Rows) -> Rows {
        let size = self.size();
        let mut views = [Rows::default(); 2];
        if size == Size::Nine {
            views[0].as_flattened_mut().copy_from_slice(self.values());
        } else {
            for (&row, values) in rows.iter().zip(self.values().chunks_exact(size.side())) {
                columns.iter().zip(values).for_each(|(&column, &value)| views[0][row][column] = value);
            }
        }
        views[1] = std::array::from_fn(|column| std::array::from_fn(|row| views[0][row][column]));
        form(&views[..1 + usize::from(size.box_height() == size.box_width())])
    }

    /// The grid of this size that stands in these columns of the first rows.
    #[inline]
    fn form(&self, rows: &Rows, columns: &[usize]) -> Grid {
        let side = self.size().side();
        let mut grid = Grid::empty(self.size());
        if side == 9 {
            grid.values_mut().copy_from_slice(rows.as_flattened());
            return grid;
        }
        for (row, values) in rows.iter().zip(grid.values_mut().chunks_exact_mut(side)) {
            columns.iter().zip(values).for_each(|(&column, value)| *value = row[column]);
        }
        grid
    }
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
