//! The [weighted](super::weighted) search for classic 16×16, on bitboards.
//!
//! ```text
//! until nothing changes:
//!     for each digit whose places changed:
//!         drop the cells that other digits have taken
//!         apply locked candidates, to rows and then to columns
//!         take each cell that is now alone in its row
//!     give each cell that has one candidate to that digit
//! ```
//!
//! 1. A band is one `u64`, with 16 bits for each row. Which of its rows meet which of its boxes is 16 bits, so one
//!    word holds that for all four bands, and another for all columns. A few shifts then serve the whole grid.
//! 2. Locked candidates leave a digit's only place in a column or a box alone in its row too, and clear the column
//!    and the box of a cell that is. So hidden singles and placing need no code of their own.

use std::array::from_fn;

use super::weighted::{Choice, Next, OutOfSteps, WeightedSearch};
use crate::{Grid, Size};

const SIDE: usize = 16;
const BANDS: usize = 4;
const BAND_CELLS: usize = 64;
/// The first cell of each row of a band.
const ROW_STARTS: u64 = 0x0001_0001_0001_0001;
const ROW_ENDS: u64 = ROW_STARTS << 15;
/// The first of each four cells in which a row meets a box.
const QUARTER_STARTS: u64 = 0x1111_1111_1111_1111;
const ROW: u64 = 0xffff;
/// In the choice of a guess, a cell with more candidates counts as having this many.
const MOST_CANDIDATES: usize = 5;

/// A bit for each cell.
type Cells = [u64; BANDS];

fn any(cells: Cells) -> bool {
    cells[0] | cells[1] | cells[2] | cells[3] != 0
}

fn each(cells: Cells) -> impl Iterator<Item = usize> {
    (0..BANDS).flat_map(move |band| bits(cells[band]).map(move |bit| band * BAND_CELLS + bit))
}

fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// The whole of each row in which a band has a cell.
fn whole_rows(band: u64) -> u64 {
    (((((band & !ROW_ENDS) + !ROW_ENDS) | band) & ROW_ENDS) >> 15) * ROW
}

/// Splits a word into fields of `WIDTH` bits, in groups of four, and gives each field the union of the other three.
#[inline(always)]
fn others<const WIDTH: u32>(word: u64) -> u64 {
    let swapped = |word: u64, width: u32| {
        let lower = u64::MAX / ((1 << width) + 1);
        (word >> width & lower) | (word & lower) << width
    };
    let neighbours = swapped(word, WIDTH);
    neighbours | swapped(word | neighbours, 2 * WIDTH)
}

/// The only kinds of [`Unit`](crate::Unit) that this search meets, so that its matches need no other arm.
#[derive(Clone, Copy)]
enum ClassicUnit {
    Row(usize),
    Column(usize),
    Box(usize),
}

/// Where a unit's weights are: the rows come first, then the columns and the boxes.
fn number_of(unit: ClassicUnit) -> usize {
    match unit {
        ClassicUnit::Row(row) => row,
        ClassicUnit::Column(column) => SIDE + column,
        ClassicUnit::Box(nth) => 2 * SIDE + nth,
    }
}

fn cells_of(unit: ClassicUnit) -> Cells {
    match unit {
        ClassicUnit::Row(row) => from_fn(|band| u64::from(band == row / 4) * (ROW << (row % 4 * SIDE))),
        ClassicUnit::Column(column) => [ROW_STARTS << column; BANDS],
        ClassicUnit::Box(nth) => {
            from_fn(|band| u64::from(band == nth / 4) * ((ROW_STARTS * 0xf) << (nth % 4 * 4)))
        }
    }
}

/// The crossings of lines and boxes that lose a digit, since it is locked in another. `LINE` and `BOX` are the
/// distances between the bits of one line's crossings, and of one box's.
#[inline(always)]
fn excluded<const LINE: u32, const BOX: u32>(
    crossings: u64,
    line_of: fn(usize) -> ClassicUnit,
    box_of: fn(usize) -> ClassicUnit,
) -> Result<u64, ClassicUnit> {
    let in_line = others::<LINE>(crossings);
    let in_box = others::<BOX>(crossings);
    if crossings | in_line & in_box != u64::MAX {
        let empty = |others: u64| bits(!(crossings | others)).next();
        return Err(empty(in_line).map_or_else(|| box_of(empty(in_box).unwrap_or(0)), line_of));
    }
    let locked = crossings & !(in_line & in_box);
    Ok(crossings & (others::<LINE>(locked) | others::<BOX>(locked)))
}

/// A digit's places after locked candidates, or a unit that has none left.
#[inline(always)]
fn narrowed(mut places: Cells) -> Result<Cells, ClassicUnit> {
    loop {
        // From the top, a bit's number gives the row in its band, the stack and the band.
        let of_rows = (0..BANDS).fold(0, |crossings, band| {
            let pairs = places[band] | places[band] >> 1;
            crossings | ((pairs | pairs >> 2) & QUARTER_STARTS) << band
        });
        let from_rows = excluded::<4, 16>(
            of_rows,
            |bit| ClassicUnit::Row(bit % 4 * 4 + bit / 16),
            |bit| ClassicUnit::Box(bit % 4 * 4 + bit / 4 % 4),
        )?;
        places = from_fn(|band| places[band] & !((from_rows >> band & QUARTER_STARTS) * 0xf));

        // Here it gives the band, the stack and the column in its stack.
        let of_columns = (0..BANDS).fold(0, |crossings, band| {
            let pairs = places[band] | places[band] >> 32;
            crossings | ((pairs | pairs >> 16) & ROW) << (band * SIDE)
        });
        let from_columns = excluded::<16, 1>(
            of_columns,
            |bit| ClassicUnit::Column(bit % SIDE),
            |bit| ClassicUnit::Box(bit / 4),
        )?;
        places = from_fn(|band| places[band] & !((from_columns >> (band * SIDE) & ROW) * ROW_STARTS));
        if from_rows | from_columns == 0 {
            return Ok(places);
        }
    }
}

enum Contradiction {
    Cell(usize),
    Digit(usize, ClassicUnit),
}

#[derive(Clone, Copy)]
struct Board {
    places: [Cells; SIDE],
    /// The cells that each digit has taken.
    taken: [Cells; SIDE],
    open: Cells,
    /// A bit for each digit whose places have changed.
    changed: u64,
}

impl Board {
    fn infer(&mut self) -> Result<(), Contradiction> {
        while self.changed != 0 {
            for digit in bits(std::mem::take(&mut self.changed)).map(|digit| digit % SIDE) {
                let places =
                    from_fn(|band| self.places[digit][band] & (self.open[band] | self.taken[digit][band]));
                let places = narrowed(places).map_err(|unit| Contradiction::Digit(digit, unit))?;
                // No row is empty, so none borrows from the next.
                let alone = places.map(|band| band & !whole_rows(band & (band - ROW_STARTS)));
                self.places[digit] = places;
                self.taken[digit] = alone;
                self.open = from_fn(|band| self.open[band] & !alone[band]);
            }
            self.naked_singles()?;
        }
        Ok(())
    }

    fn naked_singles(&mut self) -> Result<(), Contradiction> {
        let [once, twice] = self.at_least();
        if let Some(cell) = each(once.map(|band| !band)).next() {
            return Err(Contradiction::Cell(cell));
        }
        let singles: Cells = from_fn(|band| self.open[band] & !twice[band]);
        let mut with_singles = 0;
        for (digit, (places, taken)) in self.places.iter().zip(&self.taken).enumerate() {
            let lost = from_fn(|band| places[band] & !(self.open[band] | taken[band]));
            self.changed |= u64::from(any(lost)) << digit;
            with_singles |= u64::from(any(from_fn(|band| places[band] & singles[band]))) << digit;
        }
        self.changed |= with_singles;
        for digit in bits(with_singles) {
            for (places, singles) in self.places[digit % SIDE].iter_mut().zip(singles) {
                // Of two in one row, the second is left without a candidate.
                let own = *places & singles;
                *places = *places & !whole_rows(own) | own & !((own | ROW_ENDS) - ROW_STARTS);
            }
        }
        Ok(())
    }

    /// The cells that have at least one candidate, at least two, and so on.
    #[inline(always)]
    fn at_least<const N: usize>(&self) -> [Cells; N] {
        self.places.iter().fold([[0; BANDS]; N], |counts, places| {
            from_fn(|nth| {
                let fewer = nth.checked_sub(1).map_or([u64::MAX; BANDS], |fewer| counts[fewer]);
                from_fn(|band| counts[nth][band] | fewer[band] & places[band])
            })
        })
    }

    fn solution(&self) -> Grid {
        let mut solution = Grid::empty(Size::Sixteen);
        for (digit, &places) in (1..).zip(&self.places) {
            each(places).for_each(|cell| solution.values_mut()[cell] = digit);
        }
        solution
    }
}

pub(super) struct SixteenSearch {
    cell_weights: [u32; SIDE * SIDE],
    digit_weights: [[u32; SIDE]; 3 * SIDE],
    /// Each digit and unit whose weight has grown. Only these can be a better guess than the best cell.
    failures: Vec<(usize, ClassicUnit)>,
    alternatives: Vec<Board>,
}

impl SixteenSearch {
    pub fn new() -> SixteenSearch {
        SixteenSearch {
            cell_weights: [1; SIDE * SIDE],
            digit_weights: [[1; SIDE]; 3 * SIDE],
            failures: Vec::new(),
            alternatives: Vec::new(),
        }
    }

    fn learn(&mut self, contradiction: Contradiction) {
        match contradiction {
            Contradiction::Cell(cell) => self.cell_weights[cell] += 1,
            Contradiction::Digit(digit, unit) => {
                let weight = &mut self.digit_weights[number_of(unit)][digit];
                self.failures.extend((*weight == 1).then_some((digit, unit)));
                *weight += 1;
            }
        }
    }

    /// The cell and the digit to try next, or `None` if the grid is solved.
    fn choose(&self, board: &Board) -> Option<(usize, usize)> {
        let at_least = board.at_least::<MOST_CANDIDATES>();
        let mut best = Choice::NONE;
        for options in 2..=MOST_CANDIDATES {
            let more = at_least.get(options).unwrap_or(&[0; BANDS]);
            for cell in each(from_fn(|band| at_least[options - 1][band] & !more[band])) {
                let options = options as u32;
                let weight = self.cell_weights[cell];
                if best.is_worse_than(options, weight) {
                    best = Choice { cell, digits: u16::MAX, options, weight };
                }
            }
            if best.digits != 0 {
                break;
            }
        }
        for &(digit, unit) in &self.failures {
            let weight = self.digit_weights[number_of(unit)][digit];
            if best.is_worse_than(2, weight) {
                let cells = cells_of(unit);
                let places: Cells = from_fn(|band| board.places[digit][band] & cells[band]);
                let options = places.iter().map(|band| band.count_ones()).sum();
                if options > 1 && best.is_worse_than(options, weight) {
                    best = Choice { cell: each(places).next()?, digits: 1 << digit, options, weight };
                }
            }
        }
        let band = best.cell / BAND_CELLS;
        let bit = best.cell % BAND_CELLS;
        let digit = bits(best.digits.into()).find(|&digit| board.places[digit][band] >> bit & 1 != 0)?;
        Some((best.cell, digit))
    }
}

impl WeightedSearch for SixteenSearch {
    fn start(&mut self, puzzle: &Grid) {
        self.cell_weights.fill(1);
        self.failures.drain(..).for_each(|(digit, unit)| self.digit_weights[number_of(unit)][digit] = 1);
        let mut of_value = [[0; BANDS]; SIDE + 1];
        for (cell, &value) in puzzle.values().iter().enumerate() {
            of_value[usize::from(value)][cell / BAND_CELLS] |= 1 << (cell % BAND_CELLS);
        }
        let [blanks, clues @ ..] = of_value;
        self.alternatives.clear();
        self.alternatives.push(Board {
            places: clues.map(|clues| from_fn(|band| clues[band] | blanks[band] & !whole_rows(clues[band]))),
            taken: [[0; BANDS]; SIDE],
            open: [u64::MAX; BANDS],
            changed: (1 << SIDE) - 1,
        });
    }

    fn next_solution(&mut self, steps_left: &mut u64) -> Next {
        while let Some(mut board) = self.alternatives.pop() {
            if let Err(contradiction) = board.infer() {
                self.learn(contradiction);
                continue;
            }
            let Some((cell, digit)) = self.choose(&board) else { return Ok(Some(board.solution())) };
            *steps_left = steps_left.checked_sub(1).ok_or(OutOfSteps)?;
            let band = cell / BAND_CELLS;
            let place = 1 << (cell % BAND_CELLS);
            let places = board.places[digit][band];
            board.changed = 1 << digit;
            for lost in [place, whole_rows(place) ^ place] {
                board.places[digit][band] = places & !lost;
                self.alternatives.push(board);
            }
        }
        Ok(None)
    }
}
