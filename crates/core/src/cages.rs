//! The cages of Killer Sudoku.

use std::sync::OnceLock;
use std::{error, fmt};

use crate::grid::digit_bit;
use crate::size::{MAX_CELLS, MAX_SIDE};
use crate::{Cell, Size};

/// Stands in [`Cages::sums`] for a cage that has no sum. No sum is that large.
const NO_SUM: u8 = u8::MAX;
const MAX_SUM: usize = MAX_SIDE * (MAX_SIDE + 1) / 2;

/// Cells in which no digit may repeat, and whose digits add up to a sum if it has one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cage {
    /// What its digits add up to.
    pub sum: Option<u32>,
    /// Its cells.
    pub cells: Vec<Cell>,
}

/// As in `the cage of 12 (r1c1, r1c2)`.
impl fmt::Display for Cage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the cage ")?;
        self.sum.map_or(Ok(()), |sum| write!(f, "of {sum} "))?;
        write!(f, "({})", Vec::from_iter(self.cells.iter().map(Cell::to_string)).join(", "))
    }
}

/// The cages of one puzzle. They need not cover the grid, and the order in which they were added does not count.
///
/// ```
/// use sudoku_audit_core::{Cages, Cell, Geometry, Grid, Size};
///
/// let mut cages = Cages::new(Size::Four);
/// cages.add(Some(3), &[Cell { row: 0, column: 0 }, Cell { row: 0, column: 1 }])?;
/// let killer = Geometry::new(Size::Four).with_cages(cages);
///
/// let grid: Grid = "13..............".parse()?;
/// assert_eq!(killer.clashes(&grid)[0].to_string(), "the cage of 3 (r1c1, r1c2) adds up to 4");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cages {
    size: Size,
    /// For each cell, the first cell of its cage in reading order. A cell outside the cages is its own first.
    firsts: [u8; MAX_CELLS],
    /// The sum of each cell's cage. It is 0 outside the cages.
    sums: [u8; MAX_CELLS],
    len: u16,
    /// The cells of the cages that have a sum, and the total of those sums.
    summed_cells: u16,
    total: u16,
}

/// Why a cage could not be added.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CageError {
    /// It has no cells.
    Empty,
    /// This cell of it lies outside the grid.
    Outside(Cage, Cell),
    /// It has this cell twice.
    Repeated(Cage, Cell),
    /// This cell of it is in another cage too.
    Overlap(Cage, Cell),
    /// It has more cells than there are digits, or no different digits add up to its sum.
    NoDigits(Cage),
    /// The cages would cover the whole grid, but their sums do not add up to the total of a solved grid.
    Total {
        /// The total of the sums.
        found: u32,
        /// The total of the digits in a solved grid.
        expected: u32,
    },
}

impl CageError {
    /// The cage at fault, unless it has no cells or the fault may lie in any.
    pub fn cage(&self) -> Option<&Cage> {
        match self {
            CageError::Outside(cage, _)
            | CageError::Repeated(cage, _)
            | CageError::Overlap(cage, _)
            | CageError::NoDigits(cage) => Some(cage),
            CageError::Empty | CageError::Total { .. } => None,
        }
    }
}

impl fmt::Display for CageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            CageError::Empty => f.write_str("a cage has no cells"),
            CageError::Outside(cage, cell) => write!(f, "{cage} has {cell}, which is outside the grid"),
            CageError::Repeated(cage, cell) => write!(f, "{cage} has {cell} twice"),
            CageError::Overlap(cage, cell) => write!(f, "{cage} has {cell}, which is in another cage too"),
            CageError::NoDigits(cage) => write!(f, "no set of different digits fits {cage}"),
            CageError::Total { found, expected } => {
                write!(f, "the cages cover the grid, and their sums add up to {found} instead of {expected}")
            }
        }
    }
}

impl error::Error for CageError {}

impl Cages {
    /// No cages yet, for a grid of this size.
    #[inline]
    pub fn new(size: Size) -> Cages {
        const OWN: [u8; MAX_CELLS] = {
            let mut all = [0; MAX_CELLS];
            let mut cell = 0;
            while cell < MAX_CELLS {
                all[cell] = cell as u8;
                cell += 1;
            }
            all
        };
        Cages { size, firsts: OWN, sums: [0; MAX_CELLS], len: 0, summed_cells: 0, total: 0 }
    }

    /// Adds a cage, whose cells need not touch. After an error nothing has changed.
    #[inline]
    pub fn add(&mut self, sum: Option<u32>, cells: &[Cell]) -> Result<(), CageError> {
        let side = self.size.side();
        let count = cells.len();
        let index = |cell: &Cell| cell.row * side + cell.column;
        let stored = sum.map_or(NO_SUM, |sum| sum as u8);
        let cage = || Cage { sum, cells: cells.to_vec() };
        let mut first = u8::MAX;
        for (nth, &cell) in cells.iter().enumerate() {
            if cell.row >= side || cell.column >= side {
                return Err(CageError::Outside(cage(), cell));
            } else if self.sums[index(&cell)] != 0 {
                return Err(CageError::Overlap(cage(), cell));
            } else if cells[..nth].contains(&cell) {
                return Err(CageError::Repeated(cage(), cell));
            }
            first = first.min(index(&cell) as u8);
        }
        let least = count * (count + 1) / 2;
        if count == 0 {
            return Err(CageError::Empty);
        } else if count > side
            || sum.is_some_and(|sum| !(least..=least + count * (side - count)).contains(&(sum as usize)))
        {
            return Err(CageError::NoDigits(cage()));
        }
        if let Some(sum) = sum {
            let found = u32::from(self.total) + sum;
            let expected = (side * side * (side + 1) / 2) as u32;
            if usize::from(self.summed_cells) + count == side * side && found != expected {
                return Err(CageError::Total { found, expected });
            }
            self.summed_cells += count as u16;
            self.total = found as u16;
        }
        for cell in cells {
            self.firsts[index(cell)] = first;
            self.sums[index(cell)] = stored;
        }
        self.len += 1;
        Ok(())
    }

    /// The size of their grid.
    pub fn size(&self) -> Size {
        self.size
    }

    /// How many cages there are.
    pub fn len(&self) -> usize {
        self.len.into()
    }

    /// Whether there is no cage.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The cages in the reading order of their first cells, each with its cells in reading order.
    pub fn to_vec(&self) -> Vec<Cage> {
        let mut all = Vec::<Cage>::with_capacity(self.len());
        let mut numbers = [0; MAX_CELLS];
        for (cell, first) in (0..self.size.cells()).filter_map(|cell| Some((cell, self.first(cell)?))) {
            if cell == first {
                numbers[first] = all.len();
                all.push(Cage { sum: self.sum(cell), cells: Vec::new() });
            }
            all[numbers[first]].cells.push(self.size.cell(cell));
        }
        all
    }

    /// The index of the first cell of a cell's cage.
    #[inline]
    pub(crate) fn first(&self, cell: usize) -> Option<usize> {
        (self.sums[cell] != 0).then(|| self.firsts[cell].into())
    }

    /// The sum of a cell's cage.
    #[inline]
    pub(crate) fn sum(&self, cell: usize) -> Option<u32> {
        (!matches!(self.sums[cell], 0 | NO_SUM)).then(|| self.sums[cell].into())
    }

    /// Whether the digits of a grid repeat in no cage, and each cage can still be filled to its sum.
    pub(crate) fn allow(&self, values: &[u8]) -> bool {
        #[derive(Clone, Copy, Default)]
        struct Filled {
            digits: u16,
            total: u8,
            blanks: u8,
        }
        let mut all = [Filled::default(); MAX_CELLS];
        let mut has_repeat = false;
        for (&value, &first) in values.iter().zip(&self.firsts) {
            let own = &mut all[usize::from(first)];
            let digit = digit_bit(value) as u16;
            has_repeat |= own.digits & digit != 0;
            own.digits |= digit;
            own.total = own.total.wrapping_add(value);
            own.blanks += u8::from(value == 0);
        }
        let is_unsettled = |&cell: &usize| {
            (usize::from(self.firsts[cell]) == cell)
                & (all[cell].total != self.sums[cell] || all[cell].blanks > 0)
        };
        !has_repeat
            && (0..values.len()).filter(is_unsettled).all(|cell| {
                let Filled { digits, blanks, .. } = all[cell];
                let count = digits.count_ones() as usize + usize::from(blanks);
                self.sum(cell).is_none_or(|sum| DigitSets::of(self.size).has_superset(count, sum, digits))
            })
    }

    /// Appends bytes that identify the cages after the grid has been turned or reflected. `sources` gives the old place
    /// of each cell. Indexes store hashes of these bytes, so they must never change.
    pub(crate) fn write_form(&self, sources: impl Iterator<Item = usize>, form: &mut Vec<u8>) {
        let mut new_firsts = [None; MAX_CELLS];
        for (cell, source) in sources.enumerate() {
            let first = new_firsts[usize::from(self.firsts[source])].get_or_insert(cell as u8);
            form.extend([*first, self.sums[source]]);
        }
    }
}

impl fmt::Debug for Cages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.to_vec().iter().map(Cage::to_string)).finish()
    }
}

/// A few sets of digits, each as a mask with bit 0 for the digit 1. The unused places are 0.
pub(crate) type SetBlock = [u16; 16];

/// Every set of a size's digits, by the number of its digits and by their sum.
pub(crate) struct DigitSets {
    blocks: Vec<SetBlock>,
    /// Where the blocks of each count and sum start, and so where those of the one before end.
    starts: Vec<u16>,
}

impl DigitSets {
    pub fn of(size: Size) -> &'static DigitSets {
        static ALL: [OnceLock<DigitSets>; MAX_SIDE + 1] = [const { OnceLock::new() }; _];
        ALL[size.side()].get_or_init(|| DigitSets::new(size.side()))
    }

    fn new(side: usize) -> DigitSets {
        let mut kinds = vec![Vec::new(); (side + 1) * (MAX_SUM + 1)];
        for set in 1..=u16::MAX >> (MAX_SIDE - side) {
            let sum: usize = (1..=side).filter(|digit| set >> (digit - 1) & 1 == 1).sum();
            kinds[set.count_ones() as usize * (MAX_SUM + 1) + sum].push(set);
        }
        let mut blocks = Vec::new();
        let mut starts = vec![0];
        for sets in kinds {
            let block = |some: &[u16]| std::array::from_fn(|nth| some.get(nth).copied().unwrap_or(0));
            blocks.extend(sets.chunks(SetBlock::default().len()).map(block));
            starts.push(blocks.len() as u16);
        }
        DigitSets { blocks, starts }
    }

    /// The sets of so many digits that have this sum.
    #[inline]
    pub fn with(&self, count: usize, sum: u32) -> &[SetBlock] {
        if sum as usize > MAX_SUM {
            return &[];
        }
        let kind = count * (MAX_SUM + 1) + sum as usize;
        match self.starts.get(kind..kind + 2) {
            Some(&[start, end]) => &self.blocks[start.into()..end.into()],
            _ => &[],
        }
    }

    /// Whether one of those sets has all these digits.
    pub fn has_superset(&self, count: usize, sum: u32, digits: u16) -> bool {
        self.with(count, sum).as_flattened().iter().any(|&set| set != 0 && set & digits == digits)
    }
}
