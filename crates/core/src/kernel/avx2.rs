//! AVX2: the rules on 32 grids at once, the solver on 8 to a vector.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Isa, intrinsics};
use crate::block::Block;
use crate::minlex::Rows;
use crate::minlex::rows::{self, Shuffle, Sixteen};
use crate::rules::bytes::Bytes;
use crate::rules::{givens, houses, other_sizes, profiles, transposed};
use crate::solver::cells::{ALL, PITCH, ROW, rows_with};
use crate::solver::constrained::ConstrainedSearch;
use crate::solver::lanes::{self, SolveJob};
use crate::solver::weighted::Next;
use crate::solver::words::Words;
use crate::{Batch, Profiles, Verdict, rating};

pub(super) static ISA: Isa = Isa {
    name: "avx2",
    is_supported,
    check,
    check_other,
    amend,
    keeps_givens,
    profile,
    deduce,
    force,
    solve,
    solve_variant,
    search,
    minlex,
};

fn is_supported() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2")]
fn check(batch: Batch<'_>, end: Option<u8>, verdicts: &mut [Verdict]) -> usize {
    transposed::check::<Vector>(batch, end, verdicts)
}

#[inline(never)]
#[target_feature(enable = "avx2")]
fn check_blocks<const STRIDE: usize>(batch: Batch<'_>, end: Option<u8>, verdicts: &mut [Verdict]) -> usize {
    transposed::check_blocks::<Vector, STRIDE>(batch, end, verdicts)
}

#[target_feature(enable = "avx2")]
pub(super) fn check_other(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    other_sizes::check::<Vector>(batch, verdicts);
}

#[target_feature(enable = "avx2")]
pub(super) fn amend(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    houses::amend::<Vector>(batch, verdicts);
}

#[target_feature(enable = "avx2")]
pub(super) fn profile(batch: Batch<'_>, found: &mut Profiles) {
    profiles::profile::<Vector>(batch, found);
}

#[target_feature(enable = "avx2")]
fn keeps_givens(puzzles: Batch<'_>, solutions: Batch<'_>, kept: &mut [bool]) {
    givens::keeps_givens::<Vector>(puzzles, solutions, kept);
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
fn solve(job: &mut SolveJob<'_>) {
    lanes::run_classic::<Vector>(job);
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
fn solve_variant(job: &mut SolveJob<'_>) {
    lanes::run_variant::<Vector>(job);
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
pub(super) fn search(search: &mut ConstrainedSearch, steps_left: &mut u64) -> Next {
    search.run(steps_left)
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
fn deduce(deduction: rating::lanes::Deduction<'_, '_>) {
    rating::lanes::run::<Vector>(deduction);
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
fn force(job: rating::forcing::Job<'_>) {
    job.run();
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
pub(super) fn minlex(views: &[Rows], present: u16) -> Rows {
    rows::minlex::<Shuffler>(views, present)
}

/// [`Words::digit_bits`], on eight places at a time.
#[inline]
#[target_feature(enable = "avx2")]
fn digit_bits(cells: &[u8; 81], zero: u8) -> [[u32; 27]; 2] {
    let mut words = [[0; 27]; 2];
    // The last eight overlap those before.
    for first in [19, 16, 8, 0] {
        let mut givens = Words::splat(0);
        for band in 0..3 {
            let bytes = i64::from_le_bytes(*cells[27 * band + first..].first_chunk().expect("eight cells"));
            let shifts =
                Vector(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(bytes))).sub(Words::splat(u32::from(zero) + 1));
            let bits = Vector(_mm256_sllv_epi32(_mm256_set1_epi32(1), shifts.0)).masked(ROW);
            givens = Words::or(givens, bits.left(band as i32 * PITCH));
        }
        for (words, mut vector) in
            words.iter_mut().zip([givens, Words::xor(rows_with(givens), Words::splat(ALL))])
        {
            (0..8).for_each(|lane| words[first + lane] = *vector.lane(lane));
        }
    }
    words
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Vector(__m256i);

impl transposed::Strided for Vector {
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

impl Bytes for Vector {
    const LANES: usize = 32;
    type Array = [u8; 32];

    intrinsics! {
        fn splat(byte: u8) -> Self { Self(_mm256_set1_epi8(byte as i8)) }
        fn repeat(bytes: &[u8; 16]) -> Self {
            Self(_mm256_broadcastsi128_si256(_mm_loadu_si128(bytes.as_ptr().cast())))
        }
        fn load(block: &Block<'_>, lane: usize, first: usize) -> Self {
            Self(_mm256_loadu_si256(block.cells::<32>(lane, first).as_ptr().cast()))
        }
        fn load_cells<const CELLS: usize>(block: &Block<'_, CELLS>, row: usize, first: usize) -> Self {
            Self(_mm256_loadu2_m128i(
                block.cells::<16>(row + 16, first).as_ptr().cast(),
                block.cells::<16>(row, first).as_ptr().cast(),
            ))
        }
        fn is_zero(self) -> bool { _mm256_testz_si256(self.0, self.0) != 0 }
        fn to_array(self) -> Self::Array { transmute::<__m256i, [u8; 32]>(self.0) }
        fn and(self, other: Self) -> Self { Self(_mm256_and_si256(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(_mm256_or_si256(self.0, other.0)) }
        fn add(self, other: Self) -> Self { Self(_mm256_add_epi8(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm256_xor_si256(self.0, other.0)) }
        fn less(self, other: Self) -> Self { Self(_mm256_cmpgt_epi8(other.0, self.0)) }
        fn max(self, other: Self) -> Self { Self(_mm256_max_epu8(self.0, other.0)) }
        fn min(self, other: Self) -> Self { Self(_mm256_min_epu8(self.0, other.0)) }
        fn excess(self, other: Self) -> Self { Self(_mm256_subs_epu8(self.0, other.0)) }
        fn high_nibbles(self) -> Self {
            Self(_mm256_and_si256(_mm256_srli_epi16::<4>(self.0), _mm256_set1_epi8(0x0f)))
        }
        fn pick(self, table: Self) -> Self { Self(_mm256_shuffle_epi8(table.0, self.0)) }
        fn interleave(self, other: Self) -> (Self, Self) {
            (Self(_mm256_unpacklo_epi8(self.0, other.0)), Self(_mm256_unpackhi_epi8(self.0, other.0)))
        }
    }
}

impl Words for Vector {
    const LANES: usize = 8;

    intrinsics! {
        fn splat(word: u32) -> Self { Self(_mm256_set1_epi32(word as i32)) }
        fn and(self, other: Self) -> Self { Self(_mm256_and_si256(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(_mm256_or_si256(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm256_xor_si256(self.0, other.0)) }
        fn without(self, other: Self) -> Self { Self(_mm256_andnot_si256(other.0, self.0)) }
        fn add(self, other: Self) -> Self { Self(_mm256_add_epi32(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(_mm256_sub_epi32(self.0, other.0)) }
        fn left(self, bits: i32) -> Self { Self(_mm256_sll_epi32(self.0, _mm_cvtsi32_si128(bits))) }
        fn right(self, bits: i32) -> Self { Self(_mm256_srl_epi32(self.0, _mm_cvtsi32_si128(bits))) }
        fn ones_if_zero(self) -> Self { Self(_mm256_cmpeq_epi32(self.0, _mm256_setzero_si256())) }
        fn zero_lanes(self) -> u32 { _mm256_movemask_ps(_mm256_castsi256_ps(self.ones_if_zero().0)) as u32 }
        fn lane(&mut self, lane: usize) -> &mut u32 { &mut transmute::<&mut Self, &mut [u32; 8]>(self)[lane] }
    }

    intrinsics! {
        fn digit_bits(cells: &[u8; 81], zero: u8) -> [[u32; 27]; 2] { digit_bits(cells, zero) }
    }

    #[inline(always)]
    fn bit_planes(cells: &[u8; 81], zero: u8) -> [[u32; 3]; 4] {
        let mut planes = [[0; 3]; 4];
        // The last load starts five cells early, to end with the grid.
        for (band, (first, early)) in [(0, 0), (27, 0), (49, 5)].into_iter().enumerate() {
            // SAFETY: only this file's entry points use the type, so the CPU has AVX2. The load spans a slice
            // of 32 bytes.
            unsafe {
                let bytes = _mm256_loadu_si256(cells[first..first + 32].as_ptr().cast());
                let values = _mm256_sub_epi8(bytes, _mm256_set1_epi8(zero as i8));
                let digits = _mm256_cmpeq_epi8(values, _mm256_min_epu8(values, _mm256_set1_epi8(9)));
                let values = Self(_mm256_and_si256(values, digits));
                for (bit, plane) in planes.iter_mut().enumerate() {
                    plane[band] = _mm256_movemask_epi8(values.left(7 - bit as i32).0) as u32 >> early;
                }
            }
        }
        planes
    }
}

struct Shuffler;

impl Shuffle for Shuffler {
    intrinsics! {
        fn pick(table: Sixteen, indices: Sixteen) -> Sixteen {
            transmute::<__m128i, Sixteen>(_mm_shuffle_epi8(
                _mm_loadu_si128(table.as_ptr().cast()),
                _mm_loadu_si128(indices.as_ptr().cast()),
            ))
        }
    }
}
