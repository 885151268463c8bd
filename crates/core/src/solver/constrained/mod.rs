//! The search for cages and the other rules that the lanes do not know, in any size.
//!
//! Each cell has a mask of candidates, and each rule is a [constraint](network::Constraint) on a few cells that runs when
//! one of them changes. A guess goes to the cell that has the fewest candidates for the contradictions it was part of.

mod board;
mod lanes;
mod network;
mod sums;

use self::board::{Board, Candidates, Contradiction};
use self::network::{Bits, Network};
use self::sums::CageList;
use super::weighted::{Next, OutOfSteps, WeightedSearch};
use crate::size::MAX_CELLS;
use crate::{Cages, Geometry, Grid, Kernel, Size};

pub(crate) struct ConstrainedSearch {
    kernel: Kernel,
    size: Size,
    /// The constraints of the geometry, and then those of the cages.
    network: Network,
    cages: Option<CageList>,
    /// The cells of each sum that has been derived from them.
    derived: Vec<Bits>,
    /// A puzzle that has yet to be set up. Setting up counts many bits, so it runs inside the kernel, which may have an
    /// instruction for that.
    puzzle: Option<Grid>,
    board: Board,
    guesses: Vec<Guess>,
    /// For each cell, about how many contradictions it has been part of.
    weights: [f32; MAX_CELLS],
}

/// A guess, with what is needed to take it back.
struct Guess {
    before: Candidates,
    cell: usize,
    /// The digit's bit.
    digit: u16,
}

impl ConstrainedSearch {
    pub fn new(geometry: &Geometry, kernel: Kernel) -> ConstrainedSearch {
        ConstrainedSearch {
            kernel,
            size: geometry.size(),
            network: Network::new(geometry),
            cages: None,
            derived: Vec::new(),
            puzzle: None,
            board: Board::new(),
            guesses: Vec::new(),
            weights: [0.0; MAX_CELLS],
        }
    }

    #[inline(always)]
    pub fn run(&mut self, steps_left: &mut u64) -> Next {
        // After a solution, the search goes on as it does after a contradiction.
        let mut is_open = match self.puzzle.take() {
            Some(puzzle) => self.begin(&puzzle).is_ok(),
            None => false,
        };
        loop {
            if !is_open {
                let Some(&Guess { ref before, cell, digit }) = self.guesses.last() else { return Ok(None) };
                self.board.restore(before);
                self.board.choose(&self.network, cell, !digit);
                self.guesses.pop();
            }
            is_open = self.board.settle(&self.network).map_err(|source| self.blame(source)).is_ok();
            if is_open {
                let Some(cell) = self.best_cell() else { return Ok(Some(self.solution())) };
                *steps_left = steps_left.checked_sub(1).ok_or(OutOfSteps)?;
                let digits = self.board.cells[cell];
                let digit = digits & digits.wrapping_neg();
                self.guesses.push(Guess { before: self.board.cells, cell, digit });
                self.board.choose(&self.network, cell, digit);
            }
        }
    }

    /// Goes as far as it can without a guess. Sums are derived in steps, as long as cells stay open.
    #[inline(always)]
    fn begin(&mut self, puzzle: &Grid) -> Result<(), Contradiction> {
        let ConstrainedSearch { network, board, derived, .. } = self;
        self.guesses.clear();
        derived.clear();
        if let Some(cages) = &self.cages {
            network.set_cages(cages);
        }
        board.start(network, puzzle)?;
        let mut first = network.plain_len();
        for reach in sums::REACHES {
            let Some(cages) = &self.cages else { break };
            sums::derive(cages, reach, network, derived);
            board.take_up(network, first)?;
            board.settle(network).map_err(|_| Contradiction)?;
            first = network.constraints.len();
            if board.cells[..self.size.cells()].iter().all(|digits| digits.is_power_of_two()) {
                break;
            }
        }
        self.weights = network.first_weights();
        Ok(())
    }

    #[inline(always)]
    fn blame(&mut self, source: board::ContradictionSource) {
        self.network.cells_of(&source).iter().for_each(|&cell| self.weights[usize::from(cell)] += 1.0);
        if let Some(guess) = self.guesses.last() {
            self.weights[guess.cell] += 1.0;
        }
    }

    /// The open cell with the most weight for its candidates.
    #[inline(always)]
    fn best_cell(&self) -> Option<usize> {
        let mut best = 0;
        for cell in 0..self.size.cells() {
            let share = SHARES[self.board.cells[cell].count_ones() as usize];
            // Positive floats sort as their bits do, and the lowest eight make room for the cell.
            best = best.max((self.weights[cell] * share).to_bits() & !0xff | cell as u32);
        }
        (best > 0xff).then_some(best as usize & 0xff)
    }

    fn solution(&self) -> Grid {
        let mut grid = Grid::empty(self.size);
        for (value, digit) in grid.values_mut().iter_mut().zip(self.board.cells) {
            *value = digit.trailing_zeros() as u8 + 1;
        }
        grid
    }
}

/// The share of its weight that counts for a cell with so many candidates.
const SHARES: [f32; 17] = {
    let mut shares = [0.0; 17];
    let mut count = 2;
    while count < shares.len() {
        shares[count] = 1.0 / (count * count) as f32;
        count += 1;
    }
    shares
};

impl WeightedSearch for ConstrainedSearch {
    fn set_cages(&mut self, cages: &Cages) {
        self.cages = Some(CageList::of(cages));
    }

    fn start(&mut self, puzzle: &Grid) {
        self.puzzle = Some(puzzle.clone());
    }

    fn next_solution(&mut self, steps_left: &mut u64) -> Next {
        { self.kernel }.search(self, steps_left)
    }
}
