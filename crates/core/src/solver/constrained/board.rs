//! The candidates of a grid, and what each kind of constraint takes from them.

use std::hint::select_unpredictable;

use super::lanes::Lanes;
use super::network::{Bits, Constraint, Network, Rule};
use crate::Grid;
use crate::cages::SetBlock;
use crate::grid::digit_bit;
use crate::size::{MAX_CELLS, MAX_SIDE};

/// For each cell, a mask with bit 0 for the digit 1.
pub(super) type Candidates = [u16; MAX_CELLS];

pub(super) struct Contradiction;

/// The digits of some cells, as masks.
struct DigitsAmong {
    /// Those that at least one of the cells may have.
    once: u16,
    /// Those that at least two may have.
    twice: u16,
    /// Those that are the only candidate of a cell.
    placed: u16,
}

/// Where a contradiction showed.
pub(super) enum ContradictionSource {
    Cell(u8),
    Constraint(usize),
}

pub(super) struct Board {
    pub cells: Candidates,
    /// The constraints that have not run since one of their cells changed.
    due: Bits,
    /// The cells whose one digit has yet to be taken from their peers. A cell gets here at most once.
    placed: [u8; MAX_CELLS + 1],
    placed_len: usize,
    /// Whether the last constraint has left only digits that it can have.
    is_exact: bool,
}

#[inline(always)]
fn is_single(digits: u16) -> bool {
    digits & digits.wrapping_sub(1) == 0
}

#[inline(always)]
fn require(holds: bool) -> Result<(), Contradiction> {
    if holds { Ok(()) } else { Err(Contradiction) }
}

#[inline(always)]
fn reversed(digits: u16) -> u16 {
    static BYTES: [u8; 256] = {
        let mut all = [0; 256];
        let mut byte = 0;
        while byte < all.len() {
            all[byte] = (byte as u8).reverse_bits();
            byte += 1;
        }
        all
    };
    u16::from_be_bytes(digits.to_le_bytes().map(|byte| BYTES[usize::from(byte)]))
}

/// The digits that make up a sum with one of these.
#[inline(always)]
fn partners(digits: u16, sum: i32) -> u16 {
    // Reversed, the digit d has bit 48 - d, and its partner is to have bit sum - d - 1.
    (u64::from(reversed(digits)) << 32).checked_shr((49 - sum) as u32).unwrap_or(0) as u16
}

impl Board {
    pub fn new() -> Board {
        Board { cells: [0; MAX_CELLS], due: Bits::NONE, placed: [0; _], placed_len: 0, is_exact: false }
    }

    #[inline(always)]
    pub fn start(&mut self, network: &Network, puzzle: &Grid) -> Result<(), Contradiction> {
        self.restore(&[network.digits; MAX_CELLS]);
        for (cell, &value) in puzzle.values().iter().enumerate().filter(|&(_, &value)| value != 0) {
            self.keep(network, cell as u8, 1 << (value - 1))?;
        }
        Ok(())
    }

    /// Has the constraints from this one on run, and places what they have given away.
    #[inline(always)]
    pub fn take_up(&mut self, network: &Network, first: usize) -> Result<(), Contradiction> {
        (first..network.constraints.len()).for_each(|nth| self.due.insert(nth));
        network
            .known
            .iter()
            .try_for_each(|known| self.keep(network, known.cell, digit_bit(known.value) as u16))
    }

    #[inline(always)]
    pub fn restore(&mut self, cells: &Candidates) {
        self.cells = *cells;
        self.due = Bits::NONE;
        self.placed_len = 0;
    }

    /// Leaves a cell only some of its candidates, which must be at least one and not all.
    #[inline(always)]
    pub fn choose(&mut self, network: &Network, cell: usize, digits: u16) {
        self.cells[cell] &= digits;
        self.note_change(network, cell as u8);
    }

    #[inline(always)]
    fn get(&self, cell: u8) -> u16 {
        self.cells[usize::from(cell)]
    }

    #[inline(always)]
    fn note_change(&mut self, network: &Network, cell: u8) {
        self.due = self.due.or(network.watchers[usize::from(cell)]);
        self.placed[self.placed_len] = cell;
        self.placed_len += usize::from(is_single(self.get(cell)));
    }

    #[inline(always)]
    fn keep(&mut self, network: &Network, cell: u8, digits: u16) -> Result<(), Contradiction> {
        if self.get(cell) & !digits != 0 {
            require(self.get(cell) & digits != 0)?;
            self.choose(network, cell.into(), digits);
        }
        Ok(())
    }

    /// Runs the constraints in turn until none has anything left to take.
    #[inline(always)]
    pub fn settle(&mut self, network: &Network) -> Result<(), ContradictionSource> {
        let sums = network.plain_len();
        let mut next = network.plain_len();
        loop {
            while let Some(last) = self.placed_len.checked_sub(1) {
                self.placed_len = last;
                self.clear_peers(network, self.placed[last])?;
            }
            // The houses rarely have anything to add, so they wait until the sums are done.
            let first_due = |start: usize| self.due.first_from(start);
            let Some(nth) = first_due(next).or_else(|| first_due(sums)).or_else(|| first_due(0)) else {
                return Ok(());
            };
            self.is_exact = false;
            self.apply(network, &network.constraints[nth])
                .map_err(|Contradiction| ContradictionSource::Constraint(nth))?;
            // It must run again only where it has placed a digit, and may then see that the last one breaks it.
            if self.placed_len == 0 || self.is_exact {
                self.due.remove(nth);
            }
            next = sums.max(nth + 1);
        }
    }

    #[inline(always)]
    fn clear_peers(&mut self, network: &Network, cell: u8) -> Result<(), ContradictionSource> {
        let digit = self.get(cell);
        // Which peers have the digit is hard to predict, so they are listed without a branch.
        let mut holders = [0; MAX_CELLS];
        let mut count = 0u8;
        for &peer in &network.peer_lists[usize::from(cell)] {
            holders[usize::from(count)] = peer;
            count += u8::from(self.get(peer) & digit != 0);
        }
        for &peer in &holders[..count.into()] {
            if self.get(peer) == digit {
                return Err(ContradictionSource::Cell(peer));
            }
            self.choose(network, peer.into(), !digit);
        }
        Ok(())
    }

    #[inline(always)]
    fn apply(&mut self, network: &Network, constraint: &Constraint) -> Result<(), Contradiction> {
        let cells = constraint.cells();
        match constraint.rule {
            Rule::House => {
                self.is_exact = true;
                let DigitsAmong { once, twice, placed } = self.digits_among(cells);
                require(once == network.digits)?;
                self.place_lone_digits(network, cells, once & !twice & !placed)
            }
            Rule::Cage { sum, sets } => self.cage(network, cells, sum, sets),
            Rule::Balance { added, total } => self.balance(network, cells, added.into(), total),
            Rule::NonConsecutive => {
                for two in cells.windows(2) {
                    for [cell, neighbour] in [[two[0], two[1]], [two[1], two[0]]] {
                        let digits = self.get(cell);
                        let around = |digit: u16| digit | digit << 1 | digit >> 1;
                        let lowest = 1 << digits.trailing_zeros();
                        let highest = 1 << digits.ilog2();
                        self.keep(network, neighbour, !(around(lowest) & around(highest)))?;
                    }
                }
                Ok(())
            }
        }
    }

    #[inline(always)]
    fn digits_among(&self, cells: &[u8]) -> DigitsAmong {
        let mut once = 0;
        let mut twice = 0;
        let mut placed = 0;
        let mut add = |&cell: &u8| {
            let digits = self.get(cell);
            twice |= once & digits;
            once |= digits;
            placed |= select_unpredictable(is_single(digits), digits, 0);
        };
        match <&[u8; 9]>::try_from(cells) {
            Ok(nine) => nine.iter().for_each(&mut add),
            Err(_) => cells.iter().for_each(&mut add),
        }
        DigitsAmong { once, twice, placed }
    }

    /// Places digits that must be among the cells, and that only one of them can have.
    #[inline(always)]
    fn place_lone_digits(&mut self, network: &Network, cells: &[u8], lone: u16) -> Result<(), Contradiction> {
        if lone != 0 {
            for &cell in cells {
                let own = self.get(cell) & lone;
                if own != 0 {
                    require(is_single(own))?;
                    self.keep(network, cell, own)?;
                }
            }
        }
        Ok(())
    }

    /// Cells with different digits, which are one of the `sets` if they have a sum.
    #[inline(always)]
    fn cage(
        &mut self,
        network: &Network,
        cells: &[u8],
        sum: i32,
        sets: &[SetBlock],
    ) -> Result<(), Contradiction> {
        let mut open = [0; MAX_SIDE + 1];
        let mut count = 0;
        let mut rest = sum;
        let mut placed = 0u16;
        for &cell in cells {
            let digits = self.get(cell);
            let digit = select_unpredictable(is_single(digits), digits, 0);
            placed |= digit;
            rest -= (u32::BITS - u32::from(digit).leading_zeros()) as i32;
            open[count % open.len()] = cell;
            count += usize::from(digit == 0);
        }
        let open = &open[..count];
        require(placed.count_ones() as usize + count == cells.len())?;
        if !sets.is_empty() {
            self.is_exact = count <= 2;
            match *open {
                [] => return require(rest == 0),
                [last] => return self.keep(network, last, partners(1, rest + 1) & !placed),
                [one, other] => {
                    let half = if rest % 2 == 0 { partners(1, rest / 2 + 1) } else { 0 };
                    self.keep(network, one, partners(self.get(other) & !placed, rest) & !(placed | half))?;
                    self.keep(network, other, partners(self.get(one), rest))?;
                    let both = self.get(one) | self.get(other);
                    return match both.count_ones() {
                        2 => self.reserve(network, open, both),
                        _ => Ok(()),
                    };
                }
                _ => return self.fit_sets(network, open, sets, placed),
            }
        }
        open.iter().try_for_each(|&cell| self.keep(network, cell, !placed))
    }

    /// Tries each set that a cage may have, in a lane of its own, and leaves each open cell the digits that it can have
    /// in any.
    #[inline(always)]
    fn fit_sets(
        &mut self,
        network: &Network,
        open: &[u8],
        sets: &[SetBlock],
        placed: u16,
    ) -> Result<(), Contradiction> {
        let mut possible = [0; MAX_SIDE];
        let mut needed = !placed;
        for &block in sets {
            let block = Lanes(block);
            let none = Lanes::splat(0);
            let rest = block.without(Lanes::splat(placed));
            let mut once = none;
            let mut twice = none;
            let mut singles = none;
            let mut clashes = Lanes::splat(placed).without(block);
            for &cell in open {
                let own = rest.and(Lanes::splat(self.get(cell)));
                let single = own.and(own.ones_if_single());
                twice = twice.or(once.and(own));
                once = once.or(own);
                clashes = clashes.or(singles.and(single)).or(own.ones_if_zero());
                singles = singles.or(single);
            }
            // A set fits if every cell can have one of its digits, and every digit has a cell.
            let lone = once.without(twice);
            let fits = clashes.or(rest.without(once)).ones_if_zero();
            let mut in_some = none;
            for (possible, &cell) in possible.iter_mut().zip(open) {
                let own = rest.and(Lanes::splat(self.get(cell)));
                // A digit that no other cell can have must go here, and one that another cell needs cannot.
                let forced = own.and(lone);
                let free = own.without(singles.without(own.ones_if_single()));
                let own = forced.and(forced.ones_if_single()).or(free.and(forced.ones_if_zero())).and(fits);
                *possible |= own.union();
                in_some = in_some.or(own);
            }
            needed &= !Lanes::splat(u16::MAX).without(rest).without(in_some.ones_if_zero()).union();
        }
        for (&cell, digits) in open.iter().zip(possible) {
            self.keep(network, cell, digits)?;
        }
        if needed != 0 { self.reserve(network, open, needed) } else { Ok(()) }
    }

    /// Takes digits that must be among some cells from every cell that sees them all.
    #[inline(always)]
    fn reserve(&mut self, network: &Network, cells: &[u8], digits: u16) -> Result<(), Contradiction> {
        let common =
            cells.iter().fold(Bits::ALL, |common, &cell| common.and(network.peers[usize::from(cell)]));
        for peer in common.iter() {
            self.keep(network, peer, !digits)?;
        }
        Ok(())
    }

    /// Cells whose digits may repeat. The first are `added`, the others are subtracted, and that gives the total.
    #[inline(always)]
    fn balance(
        &mut self,
        network: &Network,
        cells: &[u8],
        added: usize,
        total: i32,
    ) -> Result<(), Contradiction> {
        // Subtracting d is adding 17 - d, which has the reversed mask, to a total that is 17 higher.
        let turned = |nth: usize, digits: u16| select_unpredictable(nth < added, digits, reversed(digits));
        let total = total + 17 * (cells.len() - added) as i32;
        let mut terms = [0; MAX_SIDE];
        let mut least = 0;
        let mut most = 0;
        let mut open = [0; MAX_SIDE + 1];
        let mut count = 0;
        let mut rest = total;
        for (nth, (term, &cell)) in terms.iter_mut().zip(cells).enumerate() {
            *term = turned(nth, self.get(cell));
            let lowest = term.trailing_zeros() as i32 + 1;
            let highest = 16 - term.leading_zeros() as i32;
            least += lowest;
            most += highest;
            rest -= select_unpredictable(lowest == highest, lowest, 0);
            open[count % open.len()] = nth;
            count += usize::from(lowest != highest);
        }
        require((least..=most).contains(&total))?;
        self.is_exact = count <= 2;
        if let [one, other] = open[..count] {
            self.keep(network, cells[one], turned(one, partners(terms[other], rest)))?;
            return self.keep(network, cells[other], turned(other, partners(terms[one], rest)));
        }
        // No cell can be further above its lowest digit, or below its highest, than all of them together are.
        let above = (total - least).min(16);
        let below = (most - total).min(16);
        if above.min(below) < network.digits.count_ones() as i32 {
            for &nth in &open[..count] {
                let lowest = 1u64 << terms[nth].trailing_zeros();
                let highest = 1u64 << terms[nth].ilog2();
                let allowed = ((lowest << (above + 1)) - 1) & !(highest >> below).saturating_sub(1);
                self.keep(network, cells[nth], turned(nth, allowed as u16))?;
            }
        }
        Ok(())
    }
}
