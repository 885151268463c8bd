//! AVX-512: the rules on one grid in two registers, the solver on 16 to a vector.
//!
//! The plain idea of the rules is a u16 mask for each of the 27 units, all in one register. A digit
//! repeats among three masks exactly when their bitwise majority is not zero, so nine cells are
//! joined as three thirds of three:
//!
//! - A table turns each byte into a shift count, which makes no bit of a blank, one of nine low
//!   bits of a digit, and the top bit of anything else.
//! - Three permutes bring the cells of the 27 thirds of rows into lanes, and three those of columns.
//!   A funnel shift makes the masks, because it ignores the lane's other byte.
//! - Three more permutes bring the thirds of each unit together. Boxes reuse those of the rows.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Isa, intrinsics, prefetch_ahead};
use crate::rules::transposed;
use crate::solver::lanes::{self, Job};
use crate::solver::words::{Pair, Words};
use crate::{Batch, Size, Symbols, Verdict};

pub(super) static ISA: Isa = Isa { name: "avx512", is_supported, check, keeps_givens, solve };

fn is_supported() -> bool {
    is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("bmi1")
}

/// A count of `n` makes bit `16 - n`.
const BLANK_SHIFT: u8 = 0;
const FOREIGN_SHIFT: u8 = 1;
/// The second register holds the last 64 cells, so that its load ends with the grid.
const TAIL: usize = 81 - 64;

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

/// Where the permutes take each lane from: for each of three cells of the rows' thirds, then of the
/// columns' thirds, and then for each third of the units. Spare lanes repeat others.
static SOURCES: [[[u8; 64]; 3]; 3] = {
    let mut sources = [[[0; 64]; 3]; 3];
    let mut at = 0;
    while at < 3 * 32 {
        let (nth, byte, lane) = (at / 32, at % 32 * 2, at % 32 % 27);
        sources[0][nth][byte] = place(3 * lane + nth);
        sources[1][nth][byte] = place(lane / 3 + 9 * (lane % 3 * 3 + nth));
        let first = Size::Nine.unit_cell(lane, 3 * nth);
        sources[2][nth][byte] = if lane / 9 == 1 { 32 + 3 * (lane - 9) + nth } else { first / 3 } as u8;
        at += 1;
    }
    sources
};

/// Where a cell is in the two registers.
const fn place(cell: usize) -> u8 {
    (if cell < 64 { cell } else { 64 + cell - TAIL }) as u8
}

/// The digits in any of three masks, and those in more than one.
#[inline]
#[target_feature(enable = "avx512f")]
fn join(a: __m512i, b: __m512i, c: __m512i) -> (__m512i, __m512i) {
    (_mm512_ternarylogic_epi32::<0xfe>(a, b, c), _mm512_ternarylogic_epi32::<0xe8>(a, b, c))
}

#[inline]
#[target_feature(enable = "avx512f")]
fn load(bytes: &[u8]) -> __m512i {
    // SAFETY: the slice was cut to the 64 bytes that the load reads.
    unsafe { _mm512_loadu_si512(bytes[..64].as_ptr().cast()) }
}

#[target_feature(enable = "avx512bw,avx512vl,avx512vbmi,avx512vbmi2,popcnt,bmi1")]
fn check(batch: Batch<'_>, verdicts: &mut [Verdict]) {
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
    let digits = |shifts| _mm512_cmpneq_epi8_mask(shifts, _mm512_set1_epi8(BLANK_SHIFT as i8));

    for (index, verdict) in verdicts.iter_mut().enumerate() {
        let cells = batch.array::<81>(index);
        prefetch_ahead(cells);
        let (head, tail) = (decode(load(cells)), decode(load(&cells[TAIL..])));
        let masks = |sources: &[u8; 64]| {
            let counts = _mm512_permutex2var_epi8(head, load(sources), tail);
            _mm512_shrdv_epi16(_mm512_setzero_si512(), _mm512_set1_epi16(1), counts)
        };
        let [rows, columns, units] = &SOURCES;
        let (of_rows, in_row_thirds) = join(masks(&rows[0]), masks(&rows[1]), masks(&rows[2]));
        let (of_columns, in_column_thirds) = join(masks(&columns[0]), masks(&columns[1]), masks(&columns[2]));
        let thirds = |sources: &[u8; 64]| _mm512_permutex2var_epi16(of_rows, load(sources), of_columns);
        let (_, in_units) = join(thirds(&units[0]), thirds(&units[1]), thirds(&units[2]));
        let (repeated, _) = join(in_row_thirds, in_column_thirds, in_units);
        let clues = digits(head).count_ones() + (digits(tail) >> (64 - TAIL)).count_ones();
        let foreign = _mm512_movepi16_mask(of_rows) != 0;
        *verdict = Verdict::new(foreign, _mm512_test_epi32_mask(repeated, repeated) != 0, clues as u16);
    }
}

#[target_feature(enable = "avx512bw,avx512vl")]
fn keeps_givens(puzzles: Batch<'_>, solutions: Batch<'_>, kept: &mut [bool]) {
    transposed::keeps_givens(puzzles, solutions, kept);
}

#[target_feature(enable = "avx512bw,avx512vl,bmi1")]
fn solve(job: &mut Job<'_>) {
    lanes::run::<Pair<Vector>>(job);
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
    fn bit_planes(cells: &[u8; 81], zero: u8) -> [[u32; 3]; 4] {
        let mut planes = [[0; 3]; 4];
        // SAFETY: the CPU has AVX-512BW.
        unsafe {
            let (zero, nine) = (_mm512_set1_epi8(zero as i8), _mm512_set1_epi8(9));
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
