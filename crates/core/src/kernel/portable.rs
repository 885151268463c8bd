//! Plain Rust, for every CPU.

use super::Isa;
use crate::minlex::rows::{self, Shuffle, Sixteen};
use crate::rules::{check_with, scalar};
use crate::solver::lanes;
use crate::solver::words::Words;

pub(super) static ISA: Isa = Isa {
    name: "scalar",
    is_supported: || true,
    check: |batch, end, verdicts| check_with(scalar::check, batch, end, verdicts),
    check_other: scalar::check,
    keeps_givens: scalar::keeps_givens,
    amend: crate::rules::amend::scalar,
    profile: crate::profile::scalar,
    search: crate::solver::constrained::ConstrainedSearch::run,
    solve: lanes::run_classic::<u32>,
    solve_variant: lanes::run_variant::<u32>,
    force: |job| job.run(),
    deduce: crate::rating::lanes::run::<u32>,
    minlex: rows::minlex::<Shuffler>,
};

struct Shuffler;

impl Shuffle for Shuffler {
    #[inline(always)]
    fn pick(table: Sixteen, indices: Sixteen) -> Sixteen {
        indices.map(|index| table[usize::from(index % 16)])
    }
}

impl Words for u32 {
    const LANES: usize = 1;

    fn splat(word: u32) -> u32 {
        word
    }
    fn and(self, other: u32) -> u32 {
        self & other
    }
    fn or(self, other: u32) -> u32 {
        self | other
    }
    fn xor(self, other: u32) -> u32 {
        self ^ other
    }
    fn without(self, other: u32) -> u32 {
        self & !other
    }
    fn add(self, other: u32) -> u32 {
        self.wrapping_add(other)
    }
    fn sub(self, other: u32) -> u32 {
        self.wrapping_sub(other)
    }
    fn left(self, bits: i32) -> u32 {
        self << bits
    }
    fn right(self, bits: i32) -> u32 {
        self >> bits
    }
    fn ones_if_zero(self) -> u32 {
        if self == 0 { u32::MAX } else { 0 }
    }
    fn zero_lanes(self) -> u32 {
        u32::from(self == 0)
    }
    fn lane(&mut self, _: usize) -> &mut u32 {
        self
    }
}
