//! A mask for each set of digits in a block, in loops that the compiler makes vector instructions of.

use crate::cages::SetBlock;

#[derive(Clone, Copy)]
pub(super) struct Lanes(pub SetBlock);

impl Lanes {
    #[inline(always)]
    pub fn splat(mask: u16) -> Lanes {
        Lanes([mask; _])
    }

    #[inline(always)]
    fn with(mut self, other: Lanes, both: impl Fn(u16, u16) -> u16) -> Lanes {
        for lane in 0..self.0.len() {
            self.0[lane] = both(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn and(self, other: Lanes) -> Lanes {
        self.with(other, |own, other| own & other)
    }

    #[inline(always)]
    pub fn or(self, other: Lanes) -> Lanes {
        self.with(other, |own, other| own | other)
    }

    #[inline(always)]
    pub fn without(self, other: Lanes) -> Lanes {
        self.with(other, |own, other| own & !other)
    }

    /// All ones in the lanes that are zero.
    #[inline(always)]
    pub fn ones_if_zero(self) -> Lanes {
        self.with(self, |own, _| u16::from(own == 0).wrapping_neg())
    }

    /// All ones in the lanes that have at most one bit.
    #[inline(always)]
    pub fn ones_if_single(self) -> Lanes {
        self.with(self, |own, _| own & own.wrapping_sub(1)).ones_if_zero()
    }

    #[inline(always)]
    pub fn union(self) -> u16 {
        self.0.into_iter().fold(0, |all, mask| all | mask)
    }
}
