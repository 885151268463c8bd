//! AVX-512: the rules on one grid in two registers, the solver on 16 to a vector.
//!
//! The plain idea of the rules is a u16 mask for each cell, ORed into one for each unit. Permutes are
//! what costs, so the work is arranged in *triads*, the three cells that a row or a column shares with
//! a box. Each way there are 27, one to a lane:
//!
//! - A table turns each byte into a shift count, which makes no bit of a blank, one of nine low
//!   bits of a digit, and the top bit of anything else.
//! - Three permutes deal out the cells of the rows' triads. A funnel shift makes the masks, because
//!   it ignores the lane's other byte.
//! - Each row deals from another column first, so every register also has one cell of each column's
//!   triad, and two more permutes line those up.
//! - A unit is three triads in a ring. If two of them share a digit, one shares it with its successor,
//!   so one permute settles all rows, one all boxes and one all columns.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Isa, avx2, intrinsics};
use crate::block::{Block, prefetch};
use crate::rules::bytes::Bytes;
use crate::rules::{check_with, houses, other_sizes, profiles};
use crate::solver::cells;
use crate::solver::lanes::{self, SolveJob};
use crate::solver::words::{Pair, Words};
use crate::{Batch, Profiles, Symbols, Verdict, rating};

pub(super) static ISA: Isa = Isa {
    name: "avx512",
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
    // These two work on at most 32 bytes at a time, so wider vectors have nothing to add.
    search: avx2::search,
    minlex: avx2::minlex,
};

fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("bmi1")
}

/// How far ahead to prefetch. The distance counts grids, so that where a record holds two and a caller
/// checks some of each in turn, the memory is busy during both.
const GRIDS_AHEAD: usize = 128;
/// Each byte becomes a shift count. A count of `n` makes a mask with bit `16 - n`, so that of a blank has no bit.
const BLANK_SHIFT: u8 = 0;
const FOREIGN_SHIFT: u8 = 1;
const FOREIGN_BIT: i16 = 1 << (16 - FOREIGN_SHIFT);
/// The second register holds the last 64 cells, so that its load ends with the grid.
const TAIL: usize = 81 - 64;

/// The shift count of each ASCII byte, as two registers.
const fn shifts(symbols: Symbols) -> [[u8; 64]; 2] {
    let mut shifts = [[FOREIGN_SHIFT; 64]; 2];
    let mut byte = 0;
    while byte < 128 {
        match symbols.table()[byte] {
            0 => shifts[byte / 64][byte % 64] = BLANK_SHIFT,
            digit @ 1..=9 => shifts[byte / 64][byte % 64] = 16 - digit,
            _ => {}
        }
        byte += 1;
    }
    shifts
}

/// The sources of the byte permute that fills the `nth` register. The lanes are the rows' triads in
/// reading order, and the spare ones repeat the first.
const fn dealt(nth: usize) -> [u8; 64] {
    let mut sources = [0; 64];
    let mut lane = 0;
    while lane < 32 {
        let triad = lane % 27;
        sources[2 * lane] = place(3 * triad + (nth + triad / ROW) % 3);
        lane += 1;
    }
    sources
}

/// How many lanes apart the triads of neighbouring stacks, rows and bands are.
const STACK: usize = 1;
const ROW: usize = 3;
const BAND: usize = 9;

/// The sources of the word permute that looks some `steps` on in the ring of stacks, rows or bands.
const fn turned(ring: usize, steps: usize) -> [u8; 64] {
    let mut sources = [0; 64];
    let mut lane = 0;
    while lane < 32 {
        let triad = lane % 27;
        let nth = lane % 27 / ring % 3;
        sources[2 * lane] = (triad - nth * ring + (nth + steps) % 3 * ring) as u8;
        lane += 1;
    }
    sources
}

/// Where a cell is in the two registers.
const fn place(cell: usize) -> u8 {
    (if cell < 64 { cell } else { 64 + cell - TAIL }) as u8
}

/// Truth tables for three inputs.
const ANY: i32 = 0xfe;
const MAJORITY: i32 = 0xe8;
const FIRST_OR_BOTH_OTHERS: i32 = 0xf8;

#[inline]
#[target_feature(enable = "avx512f")]
fn load(bytes: &[u8]) -> __m512i {
    // SAFETY: the slice was cut to the 64 bytes that the load reads.
    unsafe { _mm512_loadu_si512(bytes[..64].as_ptr().cast()) }
}

#[target_feature(enable = "avx512bw,avx512vl,avx512vbmi,avx512vbmi2,popcnt,bmi1")]
fn check(batch: Batch<'_>, end: Option<u8>, verdicts: &mut [Verdict]) -> usize {
    check_with(|batch, verdicts| check_all(batch, verdicts), batch, end, verdicts)
}

#[target_feature(enable = "avx512bw,avx512vl,avx512vbmi,avx512vbmi2,popcnt,bmi1")]
fn check_all(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    let shifts = match batch.symbols() {
        Symbols::Digits => &const { shifts(Symbols::Digits) },
        Symbols::Hex => &const { shifts(Symbols::Hex) },
        Symbols::Values => &const { shifts(Symbols::Values) },
    };
    let shifts = [load(&shifts[0]), load(&shifts[1])];
    let decode = |bytes| {
        let ascii = _mm512_min_epu8(bytes, _mm512_set1_epi8(127));
        _mm512_permutex2var_epi8(shifts[0], ascii, shifts[1])
    };
    let permute = |masks, sources: &[u8; 64]| _mm512_permutexvar_epi16(load(sources), masks);
    let digits = |shifts| _mm512_cmpneq_epi8_mask(shifts, _mm512_set1_epi8(BLANK_SHIFT as i8));

    for (index, verdict) in verdicts.iter_mut().enumerate() {
        let cells = batch.array::<81>(index);
        let later = cells.as_ptr().wrapping_add(batch.stride().wrapping_mul(GRIDS_AHEAD));
        prefetch(later);
        prefetch(later.wrapping_add(64));
        let head = decode(load(cells));
        let tail = decode(load(&cells[TAIL..]));
        let masks = |sources: &[u8; 64]| {
            let counts = _mm512_permutex2var_epi8(head, load(sources), tail);
            _mm512_shrdv_epi16(_mm512_setzero_si512(), _mm512_set1_epi16(1), counts)
        };
        let [a, b, c] = [masks(&const { dealt(0) }), masks(&const { dealt(1) }), masks(&const { dealt(2) })];
        let rows = _mm512_ternarylogic_epi32::<ANY>(a, b, c);
        let columns = _mm512_ternarylogic_epi32::<ANY>(
            a,
            permute(b, &const { turned(ROW, 2) }),
            permute(c, &const { turned(ROW, 1) }),
        );
        let banned = _mm512_ternarylogic_epi32::<ANY>(
            permute(rows, &const { turned(STACK, 1) }),
            permute(rows, &const { turned(ROW, 1) }),
            _mm512_set1_epi16(FOREIGN_BIT),
        );
        let mut faults = _mm512_ternarylogic_epi32::<MAJORITY>(a, b, c);
        faults = _mm512_ternarylogic_epi32::<FIRST_OR_BOTH_OTHERS>(faults, rows, banned);
        let next_band = permute(columns, &const { turned(BAND, 1) });
        faults = _mm512_ternarylogic_epi32::<FIRST_OR_BOTH_OTHERS>(faults, columns, next_band);

        let clues = digits(head).count_ones() + (digits(tail) >> (64 - TAIL)).count_ones();
        *verdict = match _mm512_test_epi32_mask(faults, faults) {
            0 => Verdict::new(false, false, clues as u16),
            _ => faulty(_mm512_movepi16_mask(faults) != 0, clues as u16),
        };
    }
}

/// Being cold, this keeps the test for foreign bytes off the path of sound grids.
#[cold]
#[inline(always)]
fn faulty(is_malformed: bool, clues: u16) -> Verdict {
    Verdict::new(is_malformed, true, clues)
}

// A batch that cannot fill these vectors may still fill those of AVX2.

#[target_feature(enable = "avx512bw,avx512vl")]
fn check_other(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    match batch.len() {
        ..ByteVector::LANES => avx2::check_other(batch, verdicts),
        _ => other_sizes::check::<ByteVector>(batch, verdicts),
    }
}

#[target_feature(enable = "avx512bw,avx512vl")]
fn amend(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    match batch.len() {
        ..ByteVector::LANES => avx2::amend(batch, verdicts),
        _ => houses::amend::<ByteVector>(batch, verdicts),
    }
}

#[target_feature(enable = "avx512bw,avx512vl")]
fn profile(batch: Batch<'_>, found: &mut Profiles) {
    match batch.len() {
        ..ByteVector::LANES => avx2::profile(batch, found),
        _ => profiles::profile::<ByteVector>(batch, found),
    }
}

#[target_feature(enable = "avx512bw")]
fn keeps_givens(puzzles: Batch<'_>, solutions: Batch<'_>, kept: &mut [bool]) {
    let one = _mm512_set1_epi8(puzzles.symbols().zero() as i8 + 1);
    for (index, kept) in kept.iter_mut().enumerate() {
        let puzzle = puzzles.array::<81>(index);
        let solution = solutions.array::<81>(index);
        let changed = |first: usize| {
            let cells = load(&puzzle[first..]);
            let givens = _mm512_cmplt_epu8_mask(_mm512_sub_epi8(cells, one), _mm512_set1_epi8(9));
            _mm512_mask_cmpneq_epi8_mask(givens, cells, load(&solution[first..]))
        };
        *kept = changed(0) | changed(TAIL) == 0;
    }
}

#[target_feature(enable = "avx512bw,avx512vl,bmi1,popcnt")]
fn solve(job: &mut SolveJob<'_>) {
    lanes::run_classic::<Pair<Vector>>(job);
}

#[target_feature(enable = "avx512bw,avx512vl,bmi1,popcnt")]
fn solve_variant(job: &mut SolveJob<'_>) {
    lanes::run_variant::<Vector>(job);
}

#[target_feature(enable = "avx512bw,avx512vl,bmi1")]
fn deduce(deduction: rating::lanes::Deduction<'_, '_>) {
    rating::lanes::run::<Vector>(deduction);
}

#[target_feature(enable = "avx512bw,avx512vl,bmi1,popcnt")]
fn force(job: rating::forcing::Job<'_>) {
    job.run();
}

#[derive(Clone, Copy)]
struct ByteVector(__m512i);

impl Bytes for ByteVector {
    const LANES: usize = 64;
    type Array = [u8; 64];

    intrinsics! {
        fn splat(byte: u8) -> Self { Self(_mm512_set1_epi8(byte as i8)) }
        fn repeat(bytes: &[u8; 16]) -> Self { Self(_mm512_broadcast_i32x4(_mm_loadu_si128(bytes.as_ptr().cast()))) }
        fn load(block: &Block<'_>, lane: usize, first: usize) -> Self { Self(load(block.cells::<64>(lane, first))) }
        fn load_cells<const CELLS: usize>(block: &Block<'_, CELLS>, row: usize, first: usize) -> Self {{
            let group = |nth: usize| block.cells::<16>(row + 16 * nth, first).as_ptr().cast();
            let mut all = _mm512_castsi256_si512(_mm256_loadu2_m128i(group(1), group(0)));
            all = _mm512_mask_broadcast_i32x4(all, 0x0f00, _mm_loadu_si128(group(2)));
            Self(_mm512_mask_broadcast_i32x4(all, 0xf000, _mm_loadu_si128(group(3))))
        }}
        fn is_zero(self) -> bool { _mm512_test_epi32_mask(self.0, self.0) == 0 }
        fn to_array(self) -> Self::Array { transmute::<__m512i, [u8; 64]>(self.0) }
        fn and(self, other: Self) -> Self { Self(_mm512_and_si512(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(_mm512_or_si512(self.0, other.0)) }
        fn add(self, other: Self) -> Self { Self(_mm512_add_epi8(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm512_xor_si512(self.0, other.0)) }
        fn less(self, other: Self) -> Self { Self(_mm512_movm_epi8(_mm512_cmplt_epi8_mask(self.0, other.0))) }
        fn max(self, other: Self) -> Self { Self(_mm512_max_epu8(self.0, other.0)) }
        fn min(self, other: Self) -> Self { Self(_mm512_min_epu8(self.0, other.0)) }
        fn excess(self, other: Self) -> Self { Self(_mm512_subs_epu8(self.0, other.0)) }
        fn high_nibbles(self) -> Self {
            Self(_mm512_and_si512(_mm512_srli_epi16::<4>(self.0), _mm512_set1_epi8(0x0f)))
        }
        fn pick(self, table: Self) -> Self { Self(_mm512_shuffle_epi8(table.0, self.0)) }
        fn interleave(self, other: Self) -> (Self, Self) {
            (Self(_mm512_unpacklo_epi8(self.0, other.0)), Self(_mm512_unpackhi_epi8(self.0, other.0)))
        }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Vector(__m512i);

impl Words for Vector {
    const LANES: usize = 16;

    intrinsics! {
        fn splat(word: u32) -> Self { Self(_mm512_set1_epi32(word as i32)) }
        fn and(self, other: Self) -> Self { Self(_mm512_and_si512(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(_mm512_or_si512(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm512_xor_si512(self.0, other.0)) }
        fn without(self, other: Self) -> Self { Self(_mm512_andnot_si512(other.0, self.0)) }
        fn add(self, other: Self) -> Self { Self(_mm512_add_epi32(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(_mm512_sub_epi32(self.0, other.0)) }
        fn left(self, bits: i32) -> Self { Self(_mm512_sll_epi32(self.0, _mm_cvtsi32_si128(bits))) }
        fn right(self, bits: i32) -> Self { Self(_mm512_srl_epi32(self.0, _mm_cvtsi32_si128(bits))) }
        fn select(self, set: Self, clear: Self) -> Self { Self(_mm512_ternarylogic_epi32::<0xe4>(set.0, clear.0, self.0)) }
        fn ones_if_zero(self) -> Self { Self(_mm512_maskz_set1_epi32(self.zero_lanes() as u16, -1)) }
        fn zero_lanes(self) -> u32 { _mm512_testn_epi32_mask(self.0, self.0).into() }
        fn lane(&mut self, lane: usize) -> &mut u32 { &mut transmute::<&mut Self, &mut [u32; 16]>(self)[lane] }
    }

    #[inline(always)]
    fn digit_bits(cells: &[u8; 81], zero: u8) -> [[u32; 27]; 2] {
        let mut words = [[0; 27]; 2];
        // The last sixteen places overlap those before.
        for first in [11, 0] {
            let mut givens = Self::splat(0);
            for band in 0..3 {
                // SAFETY: only this file's entry points use the type, so the CPU has AVX-512. The load spans a
                // slice of 16 bytes.
                let bits = unsafe {
                    let bytes = _mm_loadu_si128(cells[27 * band + first..][..16].as_ptr().cast());
                    let shifts = Self(_mm512_cvtepu8_epi32(bytes)).sub(Self::splat(u32::from(zero) + 1));
                    Self(_mm512_sllv_epi32(_mm512_set1_epi32(1), shifts.0))
                };
                givens = givens.or(bits.masked(cells::ROW).left(band as i32 * cells::PITCH));
            }
            let open_rows = cells::rows_with(givens).xor(Self::splat(cells::ALL));
            for (words, mut vector) in words.iter_mut().zip([givens, open_rows]) {
                (0..16).for_each(|lane| words[first + lane] = *vector.lane(lane));
            }
        }
        words
    }

    #[inline(always)]
    fn bit_planes(cells: &[u8; 81], zero: u8) -> [[u32; 3]; 4] {
        let mut planes = [[0; 3]; 4];
        // SAFETY: only this file's entry points use the type, so the CPU has AVX-512BW.
        unsafe {
            let zero = _mm512_set1_epi8(zero as i8);
            let nine = _mm512_set1_epi8(9);
            let head = _mm512_sub_epi8(load(cells), zero);
            let tail = _mm512_sub_epi8(load(&cells[TAIL..]), zero);
            let digits = [_mm512_cmple_epu8_mask(head, nine), _mm512_cmple_epu8_mask(tail, nine)];
            for (bit, plane) in planes.iter_mut().enumerate() {
                let head = _mm512_mask_test_epi8_mask(digits[0], head, _mm512_set1_epi8(1 << bit));
                let tail = _mm512_mask_test_epi8_mask(digits[1], tail, _mm512_set1_epi8(1 << bit));
                *plane = [head as u32, (head >> 27) as u32, (tail >> (54 - TAIL)) as u32];
            }
        }
        planes
    }
}
