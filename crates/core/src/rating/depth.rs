//! Berthier's trial-and-error depth.
//!
//! At depth 0, only singles are taken. At depth n, each candidate is also placed in a copy, and is removed if depth
//! n - 1 finds a contradiction there. The depth of a puzzle is the least that solves it.

use super::board::{Board, Layers};
use super::geometry::{HOUSE, each, has_several};
use super::lanes::{Deduction, TrialBoard};
use crate::Kernel;

/// No known puzzle is deeper. So a puzzle that no lesser depth solves is given this one, without a try.
const DEEPEST: u8 = 3;

struct Contradiction;

pub(super) fn of(givens: &Layers, solution: &Layers, kernel: Kernel) -> u8 {
    let mut trial = TrialBoard { board: Board::of(givens), placed: *givens };
    let solves = |&depth: &u8| deduce(&mut trial, depth, solution, kernel).is_ok() && trial.board.open == 0;
    (0..DEEPEST).find(solves).unwrap_or(DEEPEST)
}

/// The candidates that are `known` to be right are not tried.
fn deduce(trial: &mut TrialBoard, depth: u8, known: &Layers, kernel: Kernel) -> Result<(), Contradiction> {
    take_singles(trial)?;
    while depth > 0 && trial.board.open != 0 {
        let before = trial.board.places;
        let mut refuted = [0; 9];
        let of_digit =
            |digit: usize| each(before[digit] & !known[digit]).map(move |cell| (digit as u8, cell as u8));
        let candidates: Vec<(u8, u8)> = (0..9).flat_map(of_digit).collect();
        if depth == 1 {
            kernel.deduce(Deduction::Refute { trial, candidates: &candidates, refuted: &mut refuted });
            trial.board.remove(&refuted);
            take_singles(trial)?;
        } else {
            for (digit, cell) in candidates.into_iter().map(|(digit, cell)| (usize::from(digit), 1 << cell)) {
                let mut copy = *trial;
                place(&mut copy, digit, cell);
                if trial.board.places[digit] & cell != 0
                    && deduce(&mut copy, depth - 1, &[0; 9], kernel).is_err()
                {
                    trial.board.places[digit] &= !cell;
                    take_singles(trial)?;
                }
            }
        }
        if trial.board.places == before {
            break;
        }
    }
    Ok(())
}

fn place(trial: &mut TrialBoard, digit: usize, cell: u128) {
    trial.board.place(digit, cell);
    trial.placed[digit] |= cell;
}

fn take_singles(trial: &mut TrialBoard) -> Result<(), Contradiction> {
    loop {
        let open = trial.board.open;
        let (once, twice) = trial
            .board
            .places
            .iter()
            .fold((0, 0), |(once, twice), places| (once | places, twice | once & places));
        if once != open {
            return Err(Contradiction);
        }
        for digit in 0..9 {
            let mut singles = trial.board.places[digit] & !twice;
            for house in HOUSE.iter().filter(|&house| house & trial.placed[digit] == 0) {
                match house & trial.board.places[digit] {
                    0 => return Err(Contradiction),
                    cells if !has_several(cells) => singles |= cells,
                    _ => {}
                }
            }
            for cell in each(singles).map(|cell| 1 << cell) {
                place(trial, digit, cell & trial.board.places[digit]);
            }
        }
        if trial.board.open == open {
            return Ok(());
        }
    }
}
