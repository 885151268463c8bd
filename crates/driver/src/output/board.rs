//! A grid to be drawn, with its evidence marked.

use sudoku_audit_core::Size;

use crate::code::Code;
use crate::finding::Evidence;

pub(crate) struct Board {
    pub caption: &'static str,
    pub size: Size,
    pub cells: Vec<Square>,
}

pub(crate) struct Square {
    /// `.` for a blank.
    pub symbol: char,
    pub is_marked: bool,
    /// Whether the puzzle gives it, as against a solution filling it in.
    pub is_given: bool,
}

impl Board {
    /// `None` unless `text` has a grid's length and is fit to print.
    pub fn new(caption: &'static str, text: &str, puzzle: &str, marks: &[[usize; 2]]) -> Option<Board> {
        let size =
            Size::from_cells(text.chars().count()).filter(|_| text.chars().all(|c| c.is_ascii_graphic()))?;
        let square = |(index, (symbol, given)): (usize, (char, char))| {
            let cell = size.cell(index);
            Square {
                symbol,
                is_marked: marks.contains(&[cell.row + 1, cell.column + 1]),
                is_given: given != '.',
            }
        };
        Some(Board {
            caption,
            size,
            cells: text.chars().zip(puzzle.chars()).enumerate().map(square).collect(),
        })
    }

    /// The boards that prove a finding.
    pub fn of(code: Code, evidence: &Evidence) -> Vec<Board> {
        let Some(puzzle) =
            evidence.grid.as_ref().or(evidence.text.as_ref().filter(|_| !evidence.cells.is_empty()))
        else {
            return Vec::new();
        };
        if let Some(difficulty) = &evidence.difficulty {
            return Vec::from_iter(Board::new("position", &difficulty.position, puzzle, &evidence.cells));
        }
        let puzzle_marks = if code == Code::BadSolution { &[][..] } else { &evidence.cells };
        let stored = evidence.stored_solution.iter().map(|solution| ("stored solution", solution));
        let solutions = ["one solution", "another"].into_iter().zip(&evidence.solutions);
        let others = stored
            .chain(solutions)
            .filter_map(|(caption, text)| Board::new(caption, text, puzzle, &evidence.cells));
        Board::new("puzzle", puzzle, puzzle, puzzle_marks).into_iter().chain(others).collect()
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Square]> {
        self.cells.chunks(self.size.side())
    }
}
