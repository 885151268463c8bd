//! The same candidates in other orders, so that one search finds every kind of set.
//!
//! A board is nine *sets* for each of nine *groups*, and each has a bit for each of nine *members*. At first the sets
//! are the digits, the groups are the rows and the members the columns. Each of those is numbered by two digits in
//! base three, and each function here swaps some of the six. So each is its own inverse.

use crate::solver::cells::{Cells, EACH_ROW, PITCH, ROW, TRIADS};
use crate::solver::words::Words;

/// For each set, three words of three groups each.
pub(in crate::rating) type Sets<W> = [Cells<W>; 9];

/// One of the three digits that number a bit within a word.
#[derive(Clone, Copy)]
struct Axis {
    /// The bits for which it is 0.
    first: u32,
    stride: i32,
}

const GROUP: Axis = Axis { first: ROW, stride: PITCH };
const TRIAD: Axis = Axis { first: 0o007 * EACH_ROW, stride: 3 };
const BIT: Axis = Axis { first: TRIADS, stride: 1 };

impl Axis {
    #[inline(always)]
    fn at(self, nth: i32) -> u32 {
        self.first << (nth * self.stride)
    }
}

/// Exchanges the bits of `mask` with those `distance` above them.
#[inline(always)]
fn exchange<W: Words>(word: W, mask: u32, distance: i32) -> W {
    let unlike = word.xor(word.right(distance)).masked(mask);
    word.xor(unlike).xor(unlike.left(distance))
}

#[inline(always)]
fn swap_within<W: Words>(word: W, high: Axis, low: Axis) -> W {
    let step = high.stride - low.stride;
    let near = high.at(0) & low.at(1) | high.at(1) & low.at(2);
    exchange(exchange(word, near, step), high.at(0) & low.at(2), 2 * step)
}

/// Swaps an axis with the number of the word.
#[inline(always)]
fn swap_across<W: Words>(mut words: [W; 3], axis: Axis) -> [W; 3] {
    for (low, high) in [(0, 1), (1, 2), (0, 2)] {
        let distance = (high - low) as i32 * axis.stride;
        let unlike = words[low].right(distance).xor(words[high]).masked(axis.at(low as i32));
        (words[low], words[high]) = (words[low].xor(unlike.left(distance)), words[high].xor(unlike));
    }
    words
}

/// Makes the boxes the groups.
#[inline(always)]
pub(in crate::rating) fn by_box<W: Words>(sets: &mut Sets<W>) {
    for word in sets.as_flattened_mut() {
        *word = swap_within(*word, GROUP, TRIAD);
    }
}

/// Swaps groups and members, which makes the columns the groups.
#[inline(always)]
pub(in crate::rating) fn by_column<W: Words>(sets: &mut Sets<W>) {
    for words in sets {
        for word in &mut *words {
            *word = swap_within(*word, GROUP, BIT);
        }
        *words = swap_across(*words, TRIAD);
    }
}

/// Swaps sets and members: the places of each digit become the digits of each cell.
#[inline(always)]
pub(in crate::rating) fn by_cell<W: Words>(sets: &mut Sets<W>) {
    for word in 0..3 {
        for nth in 0..3 {
            swap_among(sets, [3 * nth, 3 * nth + 1, 3 * nth + 2], word, BIT);
        }
        for nth in 0..3 {
            swap_among(sets, [nth, nth + 3, nth + 6], word, TRIAD);
        }
    }
}

/// Swaps sets and groups: each digit becomes a group, whose sets are its places in each line.
#[inline(always)]
pub(super) fn by_line<W: Words>(sets: &mut Sets<W>) {
    let before = *sets;
    for high in 0..3 {
        for word in 0..3 {
            let lines = swap_across(
                [before[3 * high][word], before[3 * high + 1][word], before[3 * high + 2][word]],
                GROUP,
            );
            for low in 0..3 {
                sets[3 * word + low][high] = lines[low];
            }
        }
    }
}

#[inline(always)]
fn swap_among<W: Words>(sets: &mut Sets<W>, [a, b, c]: [usize; 3], word: usize, axis: Axis) {
    [sets[a][word], sets[b][word], sets[c][word]] =
        swap_across([sets[a][word], sets[b][word], sets[c][word]], axis);
}
