//! Whether each puzzle has its solution below it.

use sudoku_audit_core::Size;

use crate::record::{Spelling, cells};

/// A sample alternates if it has this many whole pairs for each grid that stands alone.
const PAIRS_FOR_EACH_SINGLE: usize = 2;

/// What stands where a grid should.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    /// A grid with blanks to fill.
    Open,
    /// It has no blank, or so few that they are faults.
    Solved,
    Ruined,
}

impl Fill {
    /// `clues` is `None` for what is no grid.
    pub fn of(clues: Option<usize>, size: Size) -> Fill {
        match clues {
            Some(clues) if size.cells() - clues < size.side() / 2 => Fill::Solved,
            Some(_) => Fill::Open,
            None => Fill::Ruined,
        }
    }

    pub fn of_text(text: &[u8], spelling: Spelling) -> Fill {
        Fill::of(cells::grid(text, spelling).map(|grid| grid.clues()), spelling.size)
    }
}

/// Whether grids come as a puzzle and then its solution. A pair with a ruined grid counts for neither side.
pub fn alternates(fills: impl IntoIterator<Item = Fill>) -> bool {
    let mut fills = fills.into_iter().peekable();
    let mut pairs = 0;
    let mut singles = 0;
    while let Some(first) = fills.next() {
        match (first, fills.next_if(|&second| first != Fill::Solved && second != Fill::Open)) {
            (Fill::Open, Some(Fill::Solved)) => pairs += 1,
            (_, Some(_)) => {}
            (_, None) => singles += 1,
        }
    }
    pairs > 0 && pairs >= singles * PAIRS_FOR_EACH_SINGLE
}
