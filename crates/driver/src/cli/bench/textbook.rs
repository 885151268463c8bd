//! The ways in which textbooks validate a grid, to measure the kernels against. They share no code
//! with the kernels, so their answers are also a check.

use std::collections::HashSet;

type Method = fn(&[u8]) -> bool;

pub(super) const METHODS: [(&str, Method); 4] = [
    ("rescan each unit", rescan),
    ("hash sets", hash_sets),
    ("boolean arrays", boolean_arrays),
    ("u16 masks", masks),
];

/// Each digit from 0, with its row, column and box.
fn digits(grid: &[u8]) -> impl Iterator<Item = (usize, [usize; 3])> {
    let digits = grid[..81].iter().enumerate().filter(|(_, cell)| matches!(cell, b'1'..=b'9'));
    digits.map(|(at, cell)| (usize::from(cell - b'1'), [at / 9, at % 9, at / 27 * 3 + at % 9 / 3]))
}

fn rescan(grid: &[u8]) -> bool {
    digits(grid).all(|(_, [row, column, in_box])| {
        let (at, corner) = (row * 9 + column, in_box / 3 * 27 + in_box % 3 * 3);
        let peers = |nth: usize| [row * 9 + nth, nth * 9 + column, corner + nth / 3 * 9 + nth % 3];
        (0..9).all(|nth| peers(nth).iter().all(|&other| other == at || grid[other] != grid[at]))
    })
}

fn hash_sets(grid: &[u8]) -> bool {
    let mut seen: [[HashSet<usize>; 9]; 3] = Default::default();
    digits(grid).all(|(digit, units)| seen.iter_mut().zip(units).all(|(sets, unit)| sets[unit].insert(digit)))
}

fn boolean_arrays(grid: &[u8]) -> bool {
    let mut seen = [[[false; 9]; 9]; 3];
    digits(grid).all(|(digit, units)| {
        seen.iter_mut().zip(units).all(|(flags, unit)| !std::mem::replace(&mut flags[unit][digit], true))
    })
}

fn masks(grid: &[u8]) -> bool {
    let (mut rows, mut columns, mut boxes) = ([0u16; 9], [0u16; 9], [0u16; 9]);
    for (digit, [row, column, in_box]) in digits(grid) {
        let bit = 1 << digit;
        if (rows[row] | columns[column] | boxes[in_box]) & bit != 0 {
            return false;
        }
        rows[row] |= bit;
        columns[column] |= bit;
        boxes[in_box] |= bit;
    }
    true
}
