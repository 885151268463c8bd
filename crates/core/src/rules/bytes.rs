//! What the rules need of a vector.

use std::ops::Index;

use crate::block::Block;

/// A vector of bytes, in groups of 16 that do not mix.
pub(crate) trait Bytes: Copy {
    const LANES: usize;
    /// A byte for each lane.
    type Array: Copy + AsRef<[u8]> + Index<usize, Output = u8>;

    fn splat(byte: u8) -> Self;
    /// The same 16 bytes in each group.
    fn repeat(bytes: &[u8; 16]) -> Self;
    /// The cells of one grid, from `first` on.
    fn load(block: &Block<'_>, lane: usize, first: usize) -> Self;
    /// Group `g` gets 16 cells, from `first` on, of the grid `row + 16 * g`.
    fn load_cells<const CELLS: usize>(block: &Block<'_, CELLS>, row: usize, first: usize) -> Self;
    fn to_array(self) -> Self::Array;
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
