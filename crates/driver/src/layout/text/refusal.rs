//! Text in which no grid was found: what it is instead.

use sudoku_audit_core::Size;

use super::detect::Lines;
use super::{MAX_RECORD, preamble};
use crate::layout::cells;
use crate::problem::{Problem, Result, bail, problem};

pub(super) fn no_grid() -> Problem {
    problem!(
        "no records: found no Sudoku grid at the start of this file; --format and --size say how to read it anyway"
    )
}

/// Names the cause if the text is something other than damaged grids.
pub(super) fn ensure_damaged_grids(lines: &Lines<'_>, asked_size: Option<Size>) -> Result<()> {
    let texts = lines.texts();
    let most =
        |applies: &dyn Fn(&[u8]) -> bool| texts.iter().filter(|line| applies(line)).count() * 2 > texts.len();
    let controls =
        lines.sample.iter().filter(|&&byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
    if controls * 20 > lines.sample.len() {
        bail!("this is binary data in no known format, or a ruined file");
    }
    if texts.is_empty() || texts.iter().any(|line| line.len() > MAX_RECORD) {
        return Ok(());
    }
    let is_candidate_row = |line: &[u8]| {
        let cells: Vec<&[u8]> = tokens(line).filter(|token| token.iter().any(u8::is_ascii_digit)).collect();
        let is_set = |token: &&[u8]| {
            token.len() > 1 && token.is_sorted_by(|a, b| a < b) && token.iter().all(u8::is_ascii_digit)
        };
        matches!(cells.len(), 9 | 81) && cells.iter().any(is_set)
    };
    if most(&|line| is_candidate_row(line) || tokens(line).any(|token| token.len() == 729)) {
        bail!("these are candidate (pencil-mark) grids; export the givens alone");
    }
    for side in (4..=64)
        .filter(|&side| Size::from_side(side).is_none() || asked_size.is_some_and(|size| size.side() != side))
    {
        let is_grid = |line: &[u8]| {
            tokens(line).any(|token| {
                token.len() == side * side && side > 7 || token.len() == side * side && asked_size.is_some()
            })
        };
        let is_row = |line: &[u8]| {
            side > 9 && tokens(line).count() == side && tokens(line).all(|token| token.len() <= 2)
        };
        if most(&|line| (is_grid(line) && preamble::resembles_record(line) | (side > 16)) || is_row(line)) {
            match asked_size {
                Some(size) => bail!("these grids are {side}×{side}, but --size says {size}"),
                None => {
                    bail!("these grids are {side}×{side}; the supported sizes are 4×4, 6×6, 9×9 and 16×16")
                }
            }
        }
    }
    let is_damaged_grid =
        |line: &&[u8]| preamble::resembles_record(line) || cells::whole_number(line).is_some();
    if texts.iter().any(is_damaged_grid) { Ok(()) } else { Err(no_grid()) }
}

fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| byte.is_ascii_whitespace() || b",;:|\"".contains(byte))
        .filter(|token| !token.is_empty())
}
