//! Whether solutions keep their givens, with byte vectors.

use super::bytes::Bytes;
use crate::Batch;
use crate::block::Block;

/// Whether each 9×9 solution holds every digit of its puzzle. Both are in the same symbols.
#[inline(always)]
pub(crate) fn keeps_givens<B: Bytes>(puzzles: Batch<'_>, solutions: Batch<'_>, kept: &mut [bool]) {
    /// The pairs that are tested together. Only if some given has changed is each tested alone.
    const STEP: usize = 8;
    let zero = puzzles.symbols().zero();
    // Adding `shift` makes the nine digits the nine least signed bytes, so that one comparison finds them.
    let shift = B::splat(i8::MAX as u8 - zero);
    let past_digits = B::splat((i8::MIN + 9) as u8);
    for (first, kept) in (0..).step_by(STEP).zip(kept.chunks_mut(STEP)) {
        let blocks = |first, lanes| {
            [Block::new(puzzles, first, lanes, false), Block::new(solutions, first, lanes, false)]
        };
        if kept.len() == STEP {
            // This quicker test mistakes rare blanks such as `x` for givens, which only sends them to the exact one.
            let blocks = blocks(first, STEP);
            let mut changed = B::splat(0);
            for lane in 0..STEP {
                changed = changed.or(changes(
                    &blocks,
                    lane,
                    #[inline(always)]
                    |given: B| given.excess(B::splat(zero)),
                ));
            }
            if changed.is_zero() {
                kept.fill(true);
                continue;
            }
        }
        for (index, kept) in (first..).zip(kept) {
            *kept = changes(
                &blocks(index, 1),
                0,
                #[inline(always)]
                |given: B| given.add(shift).less(past_digits),
            )
            .is_zero();
        }
    }
}

/// Not zero if the solution of a lane differs from its puzzle in a cell where `is_given` is not zero.
#[inline(always)]
fn changes<B: Bytes>([puzzles, solutions]: &[Block<'_>; 2], lane: usize, is_given: impl Fn(B) -> B) -> B {
    let mut changed = B::splat(0);
    for nth in 0..81usize.div_ceil(B::LANES) {
        let first = (nth * B::LANES).min(81 - B::LANES);
        let given = B::load(puzzles, lane, first);
        let answer = B::load(solutions, lane, first);
        changed = changed.or(is_given(given).min(given.xor(answer)));
    }
    changed
}
