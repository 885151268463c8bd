//! Plants faults in generated records. An audit must find exactly the faults that are reported as planted.

use sudoku_audit_core::{Geometry, Grid, Random};

use crate::results::code::Code;

/// Plants one of these kinds. A malformed record is left to [`mangle`].
pub(super) fn plant(
    kinds: &[Code],
    geometry: &Geometry,
    [puzzle, solution]: [&mut [u8]; 2],
    random: &mut Random,
) -> Code {
    let size = geometry.size();
    let side = size.side();
    let code = kinds[random.below(kinds.len())];
    let order = random.order(size.cells());
    let first =
        |is_given: bool| order.iter().copied().find(|&cell| (puzzle[cell] != 0) == is_given).unwrap_or(0);
    let given = first(true);
    let blank = first(false);
    let next = |digit: u8| digit % side as u8 + 1;
    match code {
        Code::Conflict => {
            let regions = geometry.regions();
            let is_peer = |&&cell: &&usize| {
                cell != given
                    && (cell / side == given / side
                        || cell % side == given % side
                        || regions[cell] == regions[given])
            };
            puzzle[order.iter().find(is_peer).copied().unwrap_or(0)] = puzzle[given];
        }
        Code::Incomplete | Code::MultipleSolutions => puzzle[given] = 0,
        Code::BadSolution => solution[blank] = next(solution[blank]),
        // Reversing the digits is the only relabelling that keeps a non-consecutive grid valid.
        Code::SolutionMismatch if geometry.variant().non_consecutive => {
            solution.iter_mut().for_each(|digit| *digit = side as u8 + 1 - *digit)
        }
        Code::SolutionMismatch => solution.iter_mut().for_each(|digit| *digit = next(*digit)),
        Code::Unsolvable => {
            let grid = Grid::from_values(puzzle).expect("a generated puzzle is a grid");
            let wrong = |&cell: &usize| {
                let mut candidates = geometry.candidates(&grid, size.cell(cell)).into_iter();
                Some((cell, candidates.find(|&digit| puzzle[cell] == 0 && digit != solution[cell])?))
            };
            let (cell, digit) =
                order.iter().find_map(wrong).expect("a minimal puzzle has a cell with two candidates");
            puzzle[cell] = digit;
        }
        _ => {}
    }
    code
}

/// Makes the grid at the end of `text` too short or too long, or puts a letter in it.
pub(super) fn mangle(text: &mut Vec<u8>, start: usize, random: &mut Random) {
    let at = start + random.below(text.len() - start);
    match random.below(3) {
        0 => drop(text.remove(at)),
        1 => text.insert(at, b'.'),
        _ => text[at] = b'z',
    }
}
