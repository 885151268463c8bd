//! What the rules need of a vector.

use crate::kernel::Block;
use crate::{Batch, Verdict};

/// A vector of bytes, in groups of 16 that do not mix.
pub(crate) trait Bytes: Copy {
    const LANES: usize;

    /// Calls [`check_blocks`](super::transposed::check_blocks) in a function of its own. If the versions for all
    /// strides were inlined into one, each call would pay for setting up all of them.
    fn check_blocks<const STRIDE: usize>(
        batch: Batch<'_>,
        end: Option<u8>,
        verdicts: &mut [Verdict],
    ) -> usize;

    fn splat(byte: u8) -> Self;
    /// The same 16 bytes in each group.
    fn repeat(bytes: &[u8; 16]) -> Self;
    /// The cells of one grid, from `first` on.
    fn load(block: &Block<'_>, lane: usize, first: usize) -> Self;
    /// Group `g` gets 16 cells, from `first` on, of the grid `row + 16 * g`.
    fn load_cells<const CELLS: usize>(block: &Block<'_, CELLS>, row: usize, first: usize) -> Self;
    fn to_array(self) -> [u8; MAX_LANES];
    fn is_zero(self) -> bool;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    /// Saturating subtraction: by how much each byte exceeds the other, or 0.
    fn excess(self, other: Self) -> Self;
    /// All ones where the byte is less, as a signed number.
    fn less(self, other: Self) -> Self;
    fn high_nibbles(self) -> Self;
    /// Each byte of `self` picks from `table` by its low nibble; one from 128 up picks 0.
    fn pick(self, table: Self) -> Self;
    /// Interleaves the low halves of each group, and the high halves.
    fn interleave(self, other: Self) -> (Self, Self);
}

pub(crate) const MAX_LANES: usize = 32;
