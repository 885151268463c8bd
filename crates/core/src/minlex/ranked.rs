//! A canonical form without a search.
//!
//! Each row and column gets a rank that no symmetry changes: a hash of its clues' surroundings.
//! If the ranks all differ, sorting by them gives the same grid for all equivalent puzzles. Equivalent puzzles also
//! have the same ties, so either all of them get this form or none does. A collision of hashes is only a tie: it costs
//! time, but never gives a wrong answer.
//!
//! Indexes depend on the result, so the rounds, the hashes and the order must never change.

use super::{Labels, Rows};

/// Rounds of mixing after which ranks are compared. Two settle nearly every puzzle.
const ROUNDS: std::ops::RangeInclusive<usize> = 2..=4;

#[derive(Clone, Copy, Default)]
struct Clue {
    row: u8,
    column: u8,
    in_box: u8,
    digit: u8,
}

/// Sums over the clues of each row, column, box and digit. The arrays are padded to spare checks.
#[derive(Default)]
struct Ranks {
    rows: [u32; 16],
    columns: [u32; 16],
    boxes: [u32; 16],
    digits: [u32; 16],
}

/// The form of a 9×9 grid, or `None` if some ranks still tie after the last round.
pub(super) fn form(values: &[u8]) -> Option<Rows> {
    // Each cell is written to the next free slot, which only a clue keeps. That spares a branch.
    let mut clues = [Clue::default(); 82];
    let mut count = 0;
    for (row, digits) in (0..).zip(values.as_chunks::<9>().0) {
        for (column, &digit) in (0..).zip(digits) {
            clues[count] = Clue { row, column, in_box: row / 3 * 3 + column / 3, digit };
            count += usize::from(digit != 0);
        }
    }
    let clues = &clues[..count];
    let mut ranks = Ranks::default();
    for round in 1..=*ROUNDS.end() {
        ranks = ranks.refine(clues);
        if ROUNDS.contains(&round)
            && let Some(form) = arrange(values, &ranks)
        {
            return Some(form);
        }
    }
    None
}

impl Ranks {
    /// Rows and columns are treated alike, so that transposing only swaps their ranks.
    fn refine(&self, clues: &[Clue]) -> Ranks {
        let rows = with_group(&self.rows);
        let columns = with_group(&self.columns);
        let mut next = Ranks::default();
        for clue in clues {
            let [row, column, in_box, digit] =
                [clue.row, clue.column, clue.in_box, clue.digit].map(|at| usize::from(at % 16));
            let lines = rows[row].wrapping_add(columns[column]);
            let hash = mix(lines ^ self.boxes[in_box].rotate_left(11) ^ self.digits[digit].rotate_left(22));
            for sum in [
                &mut next.rows[row],
                &mut next.columns[column],
                &mut next.boxes[in_box],
                &mut next.digits[digit],
            ] {
                *sum = sum.wrapping_add(hash);
            }
        }
        next
    }
}

#[inline]
fn mix(bits: u32) -> u32 {
    let product = u64::from(bits ^ 0x9e37_79b9) * 0x85eb_ca6b;
    (product >> 32) as u32 ^ product as u32
}

#[inline]
fn sum(ranks: &[u32]) -> u32 {
    ranks.iter().fold(0, |sum, &rank| sum.wrapping_add(rank))
}

/// Mixes into each line the rank of its band or stack.
#[inline]
fn with_group(lines: &[u32; 16]) -> [u32; 16] {
    let mut mixed = [0; 16];
    for line in 0..9 {
        mixed[line] = mix(lines[line] ^ sum(&lines[line / 3 * 3..][..3]).rotate_left(16));
    }
    mixed
}

/// Where each of three ranks comes when they are sorted, or `None` on a tie.
#[inline]
fn places([a, b, c]: [u32; 3]) -> Option<[usize; 3]> {
    let above = |rank, x, y| usize::from(rank > x) + usize::from(rank > y);
    ((a != b) & (a != c) & (b != c)).then_some([above(a, b, c), above(b, a, c), above(c, a, b)])
}

/// The lines in order of rank, and the rank of the first band or stack.
#[inline]
fn sorted(lines: &[u32; 16]) -> Option<([usize; 9], u32)> {
    let groups = [0, 3, 6].map(|first| [lines[first], lines[first + 1], lines[first + 2]]);
    let group_ranks = groups.map(|group| sum(&group));
    let mut order = [0; 9];
    for (group, group_place) in places(group_ranks)?.into_iter().enumerate() {
        for (line, place) in places(groups[group])?.into_iter().enumerate() {
            order[3 * group_place + place] = 3 * group + line;
        }
    }
    Some((order, group_ranks.into_iter().min()?))
}

fn arrange(values: &[u8], ranks: &Ranks) -> Option<Rows> {
    let (rows, row_rank) = sorted(&ranks.rows)?;
    let (columns, column_rank) = sorted(&ranks.columns)?;
    let rows = rows.map(|row| 9 * row);
    let (outer, inner) = match row_rank.cmp(&column_rank) {
        std::cmp::Ordering::Less => (rows, columns),
        std::cmp::Ordering::Greater => (columns, rows),
        std::cmp::Ordering::Equal => return None,
    };
    let mut labels = Labels::default();
    Some(outer.map(|start| inner.map(|offset| labels.name(values[start + offset]))))
}
