//! One grid, and the ways to make one.

use std::{error, fmt, str::FromStr};

use crate::size::MAX_CELLS;
use crate::{Batch, Cell, Kernel, Size, Symbols, Verdict};

/// A grid whose cells are all blanks or digits of its size. It may still break the rules.
///
/// ```
/// use sudoku_audit_core::{Grid, GridError};
///
/// let mut rows = [[0; 9]; 9];
/// rows[0][0] = 5;
/// let grid = Grid::try_from(rows)?;
/// assert!(grid.is_valid() && !grid.is_complete());
///
/// rows[2][3] = 10;
/// let error = Grid::try_from(rows).unwrap_err();
/// assert_eq!(error.to_string(), "10 at r3c4 is out of range");
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Grid {
    size: Size,
    values: [u8; MAX_CELLS],
}

impl Grid {
    /// A grid of blanks.
    pub fn empty(size: Size) -> Grid {
        Grid { size, values: [0; MAX_CELLS] }
    }

    /// Reads a grid of one byte a cell, in reading order.
    #[inline]
    pub fn from_bytes(bytes: &[u8], size: Size, symbols: Symbols) -> Result<Grid, GridError> {
        if bytes.len() != size.cells() {
            return Err(GridError::Length { expected: size.cells(), found: bytes.len() });
        }
        let mut grid = Grid::empty(size);
        if symbols.read_usual(bytes, size, &mut grid.values) {
            return Ok(grid);
        }
        for (index, (&byte, value)) in bytes.iter().zip(&mut grid.values).enumerate() {
            *value = symbols.value(byte, size).ok_or_else(|| match symbols {
                Symbols::Values => GridError::Value { cell: size.cell(index), value: byte },
                _ => GridError::Character { cell: size.cell(index), byte },
            })?;
        }
        Ok(grid)
    }

    /// Reads values in reading order, with 0 for a blank. Their number gives the size.
    pub fn from_values(values: &[u8]) -> Result<Grid, GridError> {
        Grid::from_bytes(values, Size::from_cells(values.len()).unwrap_or_default(), Symbols::Values)
    }

    /// Reads a row from each line, in [`Symbols::Digits`]. Spaces, `|` and borders such as `---+---` are ignored.
    ///
    /// ```
    /// use sudoku_audit_core::Grid;
    ///
    /// let grid = Grid::from_lines("1 . | . 4\n. 4 | . .\n----+----\n2 . | . 3\n. . | 2 .")?;
    /// assert_eq!(grid.to_string(), "1..4.4..2..3..2.");
    /// # Ok::<(), sudoku_audit_core::GridError>(())
    /// ```
    pub fn from_lines(text: &str) -> Result<Grid, GridError> {
        let marks = |line: &str| line.chars().filter(|&mark| !mark.is_whitespace() && mark != '|').collect();
        let mut rows: Vec<String> = text.lines().map(marks).filter(|row: &String| !row.is_empty()).collect();
        // If some row uses dashes as blanks, a line of dashes of the same width is an empty row and not a border.
        let is_border = |row: &String| row.chars().all(|mark| "-+=".contains(mark));
        let width = rows.iter().find(|row| !is_border(row) && row.contains('-')).map(String::len);
        rows.retain(|row| !is_border(row) || (Some(row.len()) == width && !row.contains(['+', '='])));
        match rows.iter().map(|row| row.chars().count()).enumerate().find(|&(_, found)| found != rows.len()) {
            Some((row, found)) => Err(GridError::Row { row, expected: rows.len(), found }),
            None => rows.concat().parse(),
        }
    }

    /// The digit in a cell, or 0 for a blank.
    ///
    /// # Panics
    ///
    /// If the cell lies outside the grid.
    pub fn get(&self, cell: Cell) -> u8 {
        self.values[self.size.index(cell)]
    }

    /// Puts a digit in a cell, or 0 to clear it. That may break a rule:
    /// [`Geometry::rivals`](crate::Geometry::rivals) tells whether it would.
    ///
    /// # Panics
    ///
    /// If the cell lies outside the grid.
    pub fn set(&mut self, cell: Cell, value: u8) -> Result<(), GridError> {
        let index = self.size.index(cell);
        self.values[index] =
            Symbols::Values.value(value, self.size).ok_or(GridError::Value { cell, value })?;
        Ok(())
    }

    /// The grid's size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The cells in reading order, with 0 for a blank.
    pub fn values(&self) -> &[u8] {
        &self.values[..self.size.cells()]
    }

    pub(crate) fn values_mut(&mut self) -> &mut [u8] {
        &mut self.values[..self.size.cells()]
    }

    /// The cells in reading order, one byte each.
    pub fn to_bytes(&self, symbols: Symbols) -> Vec<u8> {
        self.values().iter().map(|&value| symbols.write(value)).collect()
    }

    /// How many cells are not blank.
    pub fn clues(&self) -> usize {
        // Narrow sums vectorise best.
        self.values().iter().map(|&value| u16::from(value > 0)).sum::<u16>().into()
    }

    /// Whether no cell is blank.
    pub fn is_complete(&self) -> bool {
        !self.values().contains(&0)
    }

    /// Whether no digit repeats in a row, column or box. Blanks are ignored, so a valid grid need
    /// not have a solution.
    pub fn is_valid(&self) -> bool {
        let mut verdict = [Verdict::default()];
        Kernel::best().check(self.as_batch(), &mut verdict);
        verdict[0].is_valid()
    }

    /// A batch of just this grid.
    pub fn as_batch(&self) -> Batch<'_> {
        Batch::packed(self.values(), self.size, Symbols::Values)
    }
}

/// The mask of a cell's value: bit 0 for the digit 1, and no bit for a blank.
#[inline(always)]
pub(crate) const fn digit_bit(value: u8) -> u32 {
    (1u32 << value) >> 1
}

/// Reads [`Symbols::Digits`]. The length gives the size.
impl FromStr for Grid {
    type Err = GridError;

    fn from_str(text: &str) -> Result<Grid, GridError> {
        // One byte a character, so that a wide character is named instead of changing the length.
        let lead_bytes: Vec<u8> = text.char_indices().map(|(at, _)| text.as_bytes()[at]).collect();
        let size = Size::from_cells(lead_bytes.len()).unwrap_or_default();
        Grid::from_bytes(&lead_bytes, size, Symbols::Digits)
    }
}

/// Reads rows of values, with 0 for a blank.
impl TryFrom<[[u8; 9]; 9]> for Grid {
    type Error = GridError;

    fn try_from(rows: [[u8; 9]; 9]) -> Result<Grid, GridError> {
        Grid::from_bytes(rows.as_flattened(), Size::Nine, Symbols::Values)
    }
}

/// Writes [`Symbols::Digits`] on one line, with `.` for a blank.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.to_bytes(Symbols::Digits)))
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({self})")
    }
}

/// Why something is not a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GridError {
    /// There are too few cells, or too many.
    Length {
        /// The cells in a grid.
        expected: usize,
        /// The cells given.
        found: usize,
    },
    /// A character is neither a digit nor a blank.
    Character {
        /// Where the first such character stands.
        cell: Cell,
        /// The character, or its first byte.
        byte: u8,
    },
    /// A value is larger than the grid's side.
    Value {
        /// Where the first such value stands.
        cell: Cell,
        /// The value.
        value: u8,
    },
    /// A line does not have as many cells as there are rows.
    Row {
        /// The first such row, from 0.
        row: usize,
        /// The rows.
        expected: usize,
        /// Its cells.
        found: usize,
    },
}

impl fmt::Display for GridError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            GridError::Length { expected, found } => write!(f, "expected {expected} cells, found {found}"),
            GridError::Character { cell, byte } => {
                write!(f, "'{}' at {cell} is not a digit or a blank", byte.escape_ascii())
            }
            GridError::Value { cell, value } => write!(f, "{value} at {cell} is out of range"),
            GridError::Row { row, expected, found } => {
                write!(f, "there are {expected} rows, but row {} has {found} cells", row + 1)
            }
        }
    }
}

impl error::Error for GridError {}
