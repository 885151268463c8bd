//! The rules, as batch kernels.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod alphabet;
pub(crate) mod scalar;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) mod transposed;

/// What a [`Kernel`](crate::Kernel) found in one grid of a batch.
///
/// Every kernel gives the same verdict. [`Batch::grid`](crate::Batch::grid) and
/// [`Grid::conflicts`](crate::Grid::conflicts) explain a bad one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Verdict(u16);

impl Verdict {
    const MALFORMED: u16 = 1 << 15;
    const CONFLICT: u16 = 1 << 14;

    #[inline(always)]
    pub(crate) fn new(malformed: bool, conflict: bool, clues: u16) -> Verdict {
        let grid = clues | (u16::from(conflict) * Verdict::CONFLICT);
        Verdict(if malformed { Verdict::MALFORMED } else { grid })
    }

    /// Whether the bytes are a grid in which no digit repeats. It need not be solvable.
    #[inline]
    pub fn is_valid(self) -> bool {
        self.0 < Verdict::CONFLICT
    }

    /// Whether some byte is neither a digit nor a blank.
    #[inline]
    pub fn is_malformed(self) -> bool {
        self.0 & Verdict::MALFORMED != 0
    }

    /// Whether the bytes are a grid, and a digit repeats in one of its units.
    #[inline]
    pub fn has_conflict(self) -> bool {
        self.0 & Verdict::CONFLICT != 0
    }

    /// How many cells are not blank; 0 if the bytes are no grid.
    #[inline]
    pub fn clues(self) -> usize {
        usize::from(self.0 & (Verdict::CONFLICT - 1))
    }
}
