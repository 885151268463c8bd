//! A grid to be drawn, with its evidence marked.

use sudoku_audit_core::{Cages, Cell, Geometry, Size, Unit};

use crate::results::code::Code;
use crate::results::finding::{Evidence, Twin};

pub(crate) struct Board {
    pub caption: &'static str,
    pub geometry: Geometry,
    pub cells: Vec<Square>,
}

pub(crate) struct Square {
    /// `.` for a blank.
    pub symbol: char,
    pub is_marked: bool,
    /// Whether the puzzle gives it, as against a solution filling it in.
    pub is_given: bool,
    /// Whether it lies on a diagonal or in a window of the variant.
    pub is_shaded: bool,
    /// Whether its box or region ends on its right, and below it.
    pub has_right_wall: bool,
    pub has_bottom_wall: bool,
    /// The number of its cage.
    pub cage: Option<usize>,
    /// The sum of its cage, if it is the first cell of that.
    pub sum: Option<u32>,
    /// Whether its cage ends above it, on its right, below it and on its left.
    pub cage_walls: [bool; 4],
}

impl Board {
    /// `None` unless `text` has a grid's length and is fit to print.
    pub fn new(
        caption: &'static str,
        text: &str,
        puzzle: &str,
        marks: &[[usize; 2]],
        geometry: Option<&Geometry>,
    ) -> Option<Board> {
        if !text.chars().all(|c| c.is_ascii_graphic()) {
            return None;
        }
        let size = Size::from_cells(text.len())?;
        let geometry = geometry.cloned().unwrap_or_else(|| Geometry::new(size));
        let extras = geometry
            .houses()
            .into_iter()
            .filter(|(house, _)| matches!(house, Unit::Diagonal(_) | Unit::Window(_)));
        let shaded: Vec<_> = extras.flat_map(|(_, cells)| cells).collect();
        let regions = geometry.regions();
        let cages = geometry.cages().map(Cages::to_vec).unwrap_or_default();
        let cage_at = |row, column| cages.iter().position(|cage| cage.cells.contains(&Cell { row, column }));
        let square = |(index, (symbol, given)): (usize, (char, char))| {
            let cell @ Cell { row, column } = size.cell(index);
            let around = [
                (row.wrapping_sub(1), column),
                (row, column + 1),
                (row + 1, column),
                (row, column.wrapping_sub(1)),
            ];
            let cage = cage_at(row, column);
            Square {
                symbol,
                is_marked: marks.contains(&[cell.row + 1, cell.column + 1]),
                is_given: given != '.',
                is_shaded: shaded.contains(&cell),
                has_right_wall: cell.column + 1 == size.side() || regions[index + 1] != regions[index],
                has_bottom_wall: regions.get(index + size.side()) != Some(&regions[index]),
                cage,
                sum: cages.iter().find(|cage| cage.cells[0] == cell).and_then(|cage| cage.sum),
                cage_walls: around.map(|(row, column)| cage_at(row, column) != cage),
            }
        };
        let cells = text.chars().zip(puzzle.chars()).enumerate().map(square).collect();
        Some(Board { caption, geometry, cells })
    }

    /// The boards that prove a finding.
    pub fn of(code: Code, evidence: &Evidence) -> Vec<Board> {
        let puzzle = match (&evidence.grid, &evidence.text) {
            (Some(grid), _) => grid,
            // A malformed record is drawn if the finding points at some of its cells.
            (None, Some(text)) if !evidence.cells.is_empty() => text,
            _ => return Vec::new(),
        };
        let geometry = evidence.geometry.as_deref();
        if let Some(difficulty) = &evidence.difficulty {
            let position = Board::new("position", &difficulty.position, puzzle, &evidence.cells, geometry);
            return Vec::from_iter(position);
        }
        let puzzle_marks = if code == Code::BadSolution { &[][..] } else { &evidence.cells };
        let stored = evidence.stored_solution.iter().map(|solution| ("stored solution", solution));
        let solutions = ["one solution", "another"].into_iter().zip(&evidence.solutions);
        let others = stored
            .chain(solutions)
            .filter_map(|(caption, text)| Board::new(caption, text, puzzle, &evidence.cells, geometry));
        let twin = evidence.twin.as_ref().and_then(|twin| Board::of_twin(twin, geometry));
        let first = Board::new("puzzle", puzzle, puzzle, puzzle_marks, geometry);
        first.into_iter().chain(others).chain(twin).collect()
    }

    /// A twin has the rules of the record that it matches, but its own regions and cages.
    fn of_twin(twin: &Twin, geometry: Option<&Geometry>) -> Option<Board> {
        let size = Size::from_cells(twin.grid.len())?;
        let regions = twin.regions.as_ref().and_then(|map| Geometry::from_regions(map.as_bytes()).ok());
        let jigsaw = regions.and_then(|regions| regions.with_variant(geometry?.variant()).ok());
        let uncaged = jigsaw.or(geometry.cloned()).unwrap_or_else(|| Geometry::new(size));
        let own = uncaged.with_cages(twin.cages.clone().unwrap_or_else(|| Cages::new(size)));
        Board::new("its twin", &twin.grid, &twin.grid, &[], Some(&own))
    }

    pub fn side(&self) -> usize {
        self.geometry.size().side()
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Square]> {
        self.cells.chunks(self.side())
    }
}
