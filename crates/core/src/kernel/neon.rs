//! NEON: the rules on 16 grids at once, the solver on 4 to a vector.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::{Isa, intrinsics};
use crate::block::Block;
use crate::minlex::Rows;
use crate::minlex::rows::{self, Shuffle, Sixteen};
use crate::rules::bytes::Bytes;
use crate::rules::{givens, houses, other_sizes, profiles, transposed};
use crate::solver::lanes::{self, SolveJob};
use crate::solver::words::{Pair, Words};
use crate::{Batch, Profiles, Verdict, rating};

pub(super) static ISA: Isa = Isa {
    name: "neon",
    is_supported,
    check,
    check_other,
    amend,
    keeps_givens,
    profile,
    deduce,
    force: |job| job.run(),
    search: crate::solver::constrained::ConstrainedSearch::run,
    solve,
    solve_variant,
    minlex,
};

fn is_supported() -> bool {
    std::arch::is_aarch64_feature_detected!("neon")
}

#[target_feature(enable = "neon")]
fn check(batch: Batch<'_>, end: Option<u8>, verdicts: &mut [Verdict]) -> usize {
    transposed::check::<ByteVector>(batch, end, verdicts)
}

#[inline(never)]
#[target_feature(enable = "neon")]
fn check_blocks<const STRIDE: usize>(batch: Batch<'_>, end: Option<u8>, verdicts: &mut [Verdict]) -> usize {
    transposed::check_blocks::<ByteVector, STRIDE>(batch, end, verdicts)
}

#[target_feature(enable = "neon")]
fn check_other(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    other_sizes::check::<ByteVector>(batch, verdicts);
}

#[target_feature(enable = "neon")]
fn amend(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    houses::amend::<ByteVector>(batch, verdicts);
}

#[target_feature(enable = "neon")]
fn profile(batch: Batch<'_>, found: &mut Profiles) {
    profiles::profile::<ByteVector>(batch, found);
}

#[target_feature(enable = "neon")]
fn keeps_givens(puzzles: Batch<'_>, solutions: Batch<'_>, kept: &mut [bool]) {
    givens::keeps_givens::<ByteVector>(puzzles, solutions, kept);
}

#[target_feature(enable = "neon")]
fn solve(job: &mut SolveJob<'_>) {
    lanes::run_classic::<Pair<WordVector>>(job);
}

#[target_feature(enable = "neon")]
fn solve_variant(job: &mut SolveJob<'_>) {
    lanes::run_variant::<Pair<WordVector>>(job);
}

#[target_feature(enable = "neon")]
fn deduce(deduction: rating::lanes::Deduction<'_, '_>) {
    rating::lanes::run::<Pair<WordVector>>(deduction);
}

#[target_feature(enable = "neon")]
fn minlex(views: &[Rows], present: u16) -> Rows {
    rows::minlex::<Shuffler>(views, present)
}

#[derive(Clone, Copy)]
struct ByteVector(uint8x16_t);

impl transposed::Strided for ByteVector {
    #[inline(always)]
    fn check_blocks<const STRIDE: usize>(
        batch: Batch<'_>,
        end: Option<u8>,
        verdicts: &mut [Verdict],
    ) -> usize {
        // SAFETY: only this file's entry points use the type, so the CPU has the feature.
        unsafe { check_blocks::<STRIDE>(batch, end, verdicts) }
    }
}

impl Bytes for ByteVector {
    const LANES: usize = 16;
    type Array = [u8; 16];

    intrinsics! {
        fn splat(byte: u8) -> Self { Self(vdupq_n_u8(byte)) }
        fn repeat(bytes: &[u8; 16]) -> Self { Self(vld1q_u8(bytes.as_ptr())) }
        fn load(block: &Block<'_>, lane: usize, first: usize) -> Self {
            Self(vld1q_u8(block.cells::<16>(lane, first).as_ptr()))
        }
        fn load_cells<const CELLS: usize>(block: &Block<'_, CELLS>, row: usize, first: usize) -> Self {
            Self(vld1q_u8(block.cells::<16>(row, first).as_ptr()))
        }
        fn is_zero(self) -> bool { vmaxvq_u32(vreinterpretq_u32_u8(self.0)) == 0 }
        fn to_array(self) -> Self::Array { transmute::<uint8x16_t, [u8; 16]>(self.0) }
        fn and(self, other: Self) -> Self { Self(vandq_u8(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(vorrq_u8(self.0, other.0)) }
        fn add(self, other: Self) -> Self { Self(vaddq_u8(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(veorq_u8(self.0, other.0)) }
        fn less(self, other: Self) -> Self { Self(vcltq_s8(vreinterpretq_s8_u8(self.0), vreinterpretq_s8_u8(other.0))) }
        fn max(self, other: Self) -> Self { Self(vmaxq_u8(self.0, other.0)) }
        fn min(self, other: Self) -> Self { Self(vminq_u8(self.0, other.0)) }
        fn excess(self, other: Self) -> Self { Self(vqsubq_u8(self.0, other.0)) }
        fn high_nibbles(self) -> Self { Self(vshrq_n_u8::<4>(self.0)) }
        fn pick(self, table: Self) -> Self { Self(vqtbl1q_u8(table.0, vandq_u8(self.0, vdupq_n_u8(0x8f)))) }
        fn interleave(self, other: Self) -> (Self, Self) {
            (Self(vzip1q_u8(self.0, other.0)), Self(vzip2q_u8(self.0, other.0)))
        }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct WordVector(uint32x4_t);

impl Words for WordVector {
    const LANES: usize = 4;

    intrinsics! {
        fn splat(word: u32) -> Self { Self(vdupq_n_u32(word)) }
        fn and(self, other: Self) -> Self { Self(vandq_u32(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(vorrq_u32(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(veorq_u32(self.0, other.0)) }
        fn without(self, other: Self) -> Self { Self(vbicq_u32(self.0, other.0)) }
        fn add(self, other: Self) -> Self { Self(vaddq_u32(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(vsubq_u32(self.0, other.0)) }
        fn left(self, bits: i32) -> Self { Self(vshlq_u32(self.0, vdupq_n_s32(bits))) }
        fn right(self, bits: i32) -> Self { Self(vshlq_u32(self.0, vdupq_n_s32(-bits))) }
        fn select(self, set: Self, clear: Self) -> Self { Self(vbslq_u32(self.0, set.0, clear.0)) }
        fn ones_if_zero(self) -> Self { Self(vceqzq_u32(self.0)) }
        fn zero_lanes(self) -> u32 {
            vaddvq_u32(vandq_u32(vceqzq_u32(self.0), vld1q_u32([1, 2, 4, 8].as_ptr())))
        }
        fn lane(&mut self, lane: usize) -> &mut u32 { &mut transmute::<&mut Self, &mut [u32; 4]>(self)[lane] }
    }
}

struct Shuffler;

impl Shuffle for Shuffler {
    intrinsics! {
        fn pick(table: Sixteen, indices: Sixteen) -> Sixteen {
            transmute::<uint8x16_t, Sixteen>(vqtbl1q_u8(vld1q_u8(table.as_ptr()), vld1q_u8(indices.as_ptr())))
        }
    }
}
