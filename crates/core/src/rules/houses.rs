//! [Amends](super::amend) 9×9 verdicts with byte vectors, one grid in each lane.
//!
//! A house that all grids share is a list of cells. Regions that differ from lane to lane are not, so:
//!
//! ```text
//! for each label:
//!     for each cell:
//!         count the cell and its digit in the lanes where it has that label
//! ```
//!
//! That needs labels which follow each other, as `1` to `9` do. A lane with others is left to the scalar code.

use super::alphabet::{Alphabet, ONE_NINE};
use super::amend::{self, Repeats, SharedHouses};
use super::bytes::Bytes;
use super::transposed::{Loaded, load, mark_blanks};
use crate::block::{Block, CellBuffer};
use crate::geometry::UnitCells;
use crate::{Batch, Size, Symbols, Verdict};

/// The bits that are set in each number below 16.
const BIT_COUNTS: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

#[inline(always)]
pub(crate) fn amend<B: Bytes>(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    let len = batch.len();
    if len < B::LANES {
        return amend::scalar(batch, verdicts);
    }
    let houses = SharedHouses::of(batch);
    let alphabet = Alphabet::of(batch.symbols());
    let mut room = CellBuffer::<B>::new();
    let mut map_room = CellBuffer::<B>::new();
    let has_usual_boxes = batch.has_usual_boxes();
    for start in (0..len).step_by(B::LANES) {
        // The last block overlaps the one before. A verdict that is amended twice stays the same.
        let first = start.min(len - B::LANES);
        let block = Block::new(batch, first, B::LANES, false);
        let Loaded { cells, is_usual, .. } = load(&block, None, alphabet, &mut room, &mut block.ahead(None));
        if !is_usual {
            mark_blanks(cells, alphabet);
        }
        let mut basic = repeats(cells, &houses.basic, alphabet);
        let mut unsure = B::splat(0);
        if let Some(maps) = batch.maps {
            let block = Block::new(Batch::packed(maps, Size::Nine, Symbols::Values), first, B::LANES, false);
            let labels = load(&block, None, alphabet, &mut map_room, &mut block.ahead(None)).cells;
            let in_regions;
            (in_regions, unsure) = regions(cells, labels, alphabet);
            basic = basic.or(in_regions);
        }
        let basic = basic.to_array();
        let diagonals = repeats(cells, &houses.diagonals, alphabet).to_array();
        let windows = repeats(cells, &houses.windows, alphabet).to_array();
        let of_lane = |lane: usize| Repeats {
            basic: basic[lane] != 0,
            diagonals: diagonals[lane] != 0,
            windows: windows[lane] != 0,
        };
        let verdicts = &mut verdicts[first..][..B::LANES];
        let shared = batch.variant(first);
        // The loop for a shared variant is kept apart, so that it vectorises.
        if batch.variants.is_none() {
            for (lane, verdict) in verdicts.iter_mut().enumerate() {
                *verdict = of_lane(lane).verdict(*verdict, shared, has_usual_boxes);
            }
        } else {
            for (lane, verdict) in verdicts.iter_mut().enumerate() {
                *verdict = of_lane(lane).verdict(*verdict, batch.variant(first + lane), has_usual_boxes);
            }
        }
        if !unsure.is_zero() {
            let unsure = unsure.to_array();
            for lane in (0..B::LANES).filter(|&lane| unsure[lane] != 0) {
                verdicts[lane] = amend::one(batch, first + lane, &houses, verdicts[lane]);
            }
        }
    }
}

/// Not zero in the lanes that repeat a digit in one of the houses.
#[inline(always)]
fn repeats<B: Bytes>(cells: &[B; 81], houses: &[UnitCells], alphabet: &Alphabet) -> B {
    let masks = B::repeat(&alphabet.masks);
    let tallies = B::repeat(&alphabet.tallies);
    let mut repeated = B::splat(0);
    for house in houses {
        let mut seen = B::splat(0);
        let mut tally = B::splat(0);
        for &cell in &house.cells()[..9] {
            let mask = cells[usize::from(cell)].pick(masks);
            let count = cells[usize::from(cell)].pick(tallies);
            repeated = repeated.or(seen.and(mask));
            seen = seen.or(mask);
            tally = tally.add(count);
        }
        repeated = repeated.or(tally.excess(B::splat(2 * ONE_NINE - 1)));
    }
    repeated
}

/// The first result is not zero in the lanes that repeat a digit in a region. The second is not zero in those that
/// this cannot judge, since their map does not have nine consecutive labels, nine times each.
#[inline(always)]
fn regions<B: Bytes>(cells: &[B; 81], labels: &mut [B; 81], alphabet: &Alphabet) -> (B, B) {
    let none = B::splat(0);
    let mut least = labels[0];
    for label in &*labels {
        least = least.min(*label);
    }
    let mut masks = [none; 81];
    let mut tallies = [none; 81];
    for cell in 0..81 {
        labels[cell] = labels[cell].excess(least).min(B::splat(15));
        masks[cell] = cells[cell].pick(B::repeat(&alphabet.masks));
        tallies[cell] = cells[cell].pick(B::repeat(&alphabet.tallies));
    }
    let mut repeated = none;
    let mut unsure = none;
    let bit_counts = B::repeat(&BIT_COUNTS);
    for region in 0..9 {
        let only_this = B::repeat(&(0xff_u128 << (8 * region)).to_le_bytes());
        let mut seen = none;
        let mut tally = none;
        let mut missing_cells = B::splat(9);
        for cell in 0..81 {
            let inside = labels[cell].pick(only_this);
            seen = seen.or(inside.and(masks[cell]));
            tally = tally.add(inside.and(tallies[cell]));
            missing_cells = missing_cells.add(inside);
        }
        // Without a repeat, there are as many different digits as clues.
        let low = B::splat(ONE_NINE - 1);
        let different = seen.and(low).pick(bit_counts).add(seen.high_nibbles().pick(bit_counts));
        repeated = repeated.or(different.add(tally.high_nibbles().min(B::splat(1))).xor(tally.and(low)));
        unsure = unsure.or(missing_cells);
    }
    (repeated, unsure)
}
