//! Checks the rules on many grids at once.
//!
//! `scalar` is the plain algorithm, so read it first. The vector versions are generic over a vector type, which
//! `kernel/` supplies for each instruction set.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod alphabet;
pub(crate) mod amend;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) mod bytes;
pub(crate) mod cages_and_pairs;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) mod givens;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) mod houses;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) mod other_sizes;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) mod profiles;
pub(crate) mod scalar;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) mod transposed;

use crate::Batch;

/// Runs a kernel that looks only at cells, and checks for it that each grid is followed by `end`. The result is
/// that of [`Kernel::check_run`](crate::Kernel::check_run), or the length of the batch if there is no `end`.
#[inline(always)]
pub(crate) fn check_with(
    check: impl Fn(Batch<'_>, &mut [Verdict]),
    batch: Batch<'_>,
    end: Option<u8>,
    verdicts: &mut [Verdict],
) -> usize {
    /// How many ends are checked before their grids are. It is few enough that the kernel has prefetched them all.
    const STEP: usize = 64;
    if end.is_none() {
        check(batch, verdicts);
        return batch.len();
    }
    for (first, verdicts) in (0..).step_by(STEP).zip(verdicts.chunks_mut(STEP)) {
        let grids = batch.starting_at(first);
        let mut count = (0..verdicts.len()).take_while(|&index| grids.byte_after(index) == end).count();
        check(grids.take(count), &mut verdicts[..count]);
        if verdicts[..count].iter().fold(false, |any, verdict| any | verdict.is_malformed()) {
            count = verdicts.iter().take_while(|verdict| !verdict.is_malformed()).count();
        }
        if count < verdicts.len() {
            return first + count;
        }
    }
    batch.len()
}

/// What a [`Kernel`](crate::Kernel) found in one grid of a batch.
///
/// Every kernel gives the same verdict. [`Batch::grid`](crate::Batch::grid) and
/// [`Grid::conflicts`](crate::Grid::conflicts) explain a bad one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Verdict(u16);

impl Verdict {
    /// The verdict on bytes that are not a grid.
    pub(crate) const NOT_A_GRID: Verdict = Verdict(Verdict::MALFORMED);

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
