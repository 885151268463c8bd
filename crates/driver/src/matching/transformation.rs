//! The symmetry that makes one grid of another. Keys say that there is one, and this finds it.

use std::collections::BTreeSet;

use sudoku_audit_core::{Cages, Cell, Geometry, Grid};

use crate::canonical_keys::is_plain;
use crate::results::finding::Transformation;

const MAX_SIDE: usize = 16;
const ROWS: usize = 0;
const COLUMNS: usize = 1;

#[derive(Clone, Copy)]
pub(super) struct GridWithRules<'a> {
    pub grid: &'a Grid,
    pub geometry: &'a Geometry,
}

/// A grid's values or regions, by row and column.
#[derive(Clone, Copy)]
struct View<'a> {
    values: &'a [u8],
    side: usize,
    is_transposed: bool,
}

impl View<'_> {
    /// The value where a line of one axis meets a line of the other.
    fn at(self, axis: usize, line: usize, crossing: usize) -> u8 {
        let (row, column) =
            if (axis == ROWS) != self.is_transposed { (line, crossing) } else { (crossing, line) };
        self.values[row * self.side + column]
    }

    /// For each row and column, a number that no symmetry changes. It tells most lines of a puzzle apart.
    fn signatures(self) -> [[u32; MAX_SIDE]; 2] {
        let mut uses = [0; MAX_SIDE + 1];
        let mut clues = [[0; MAX_SIDE]; 2];
        let mut signatures = [[0; MAX_SIDE]; 2];
        let cells = (0..self.side).flat_map(|row| (0..self.side).map(move |column| (row, column)));
        let cells = cells
            .map(|(row, column)| (row, column, usize::from(self.at(ROWS, row, column))))
            .filter(|&(_, _, digit)| digit != 0);
        for (row, column, digit) in cells.clone() {
            uses[digit] += 1;
            clues[ROWS][row] += 1;
            clues[COLUMNS][column] += 1;
        }
        for (row, column, digit) in cells {
            let mark = |crossing_clues: u32| (uses[digit] * MAX_SIDE as u32 + crossing_clues).pow(3);
            signatures[ROWS][row] += mark(clues[COLUMNS][column]);
            signatures[COLUMNS][column] += mark(clues[ROWS][row]);
        }
        signatures
    }
}

/// Which values stand for which, as far as that is settled.
#[derive(Clone, Copy, Default)]
struct Renaming {
    new_names: [u8; MAX_SIDE + 1],
    is_taken: [bool; MAX_SIDE + 1],
}

impl Renaming {
    /// Renames `old` to `new` if both are still free, and says whether that is now its name. A blank stays a blank.
    fn admits(&mut self, old: u8, new: u8) -> bool {
        let name = &mut self.new_names[usize::from(old)];
        let is_taken = &mut self.is_taken[usize::from(new)];
        if old != 0 && new != 0 && *name == 0 && !*is_taken {
            (*name, *is_taken) = (new, true);
        }
        *name == new && (old == 0) == (new == 0)
    }

    /// The new name of each digit. Those that the grid lacks get the names that are left.
    fn completed(mut self, side: usize) -> Vec<usize> {
        let mut name = |old: u8| (1..=side as u8).find(|&new| self.admits(old, new)).map_or(0, usize::from);
        (1..=side as u8).map(&mut name).collect()
    }
}

/// The rows and the columns of the source, in their new order.
type LineOrders = [Vec<usize>; 2];

/// A backtracking search for the order of the rows and columns. `views` and `signatures` are those of the source
/// and then of the target.
struct LineSearch<'a> {
    views: [View<'a>; 2],
    signatures: [[[u32; MAX_SIDE]; 2]; 2],
    /// The rows of a band, and the columns of a stack.
    groups: [usize; 2],
    lines: LineOrders,
}

impl LineSearch<'_> {
    /// Chooses the rows of one band, then the columns, then the other rows. Each must fit those that cross it.
    fn complete(&mut self, renaming: Renaming) -> Option<Renaming> {
        let [from, to] = self.views;
        let side = from.side;
        let has_band = self.lines[ROWS].len() >= self.groups[ROWS];
        let axis = if has_band && self.lines[COLUMNS].len() < side { COLUMNS } else { ROWS };
        let line = self.lines[axis].len();
        let group = self.groups[axis];
        if line == side {
            return Some(renaming);
        }
        // Once a band or a stack is begun, its other lines must come from the same one of the source.
        let last = self.lines[axis].last().filter(|_| !line.is_multiple_of(group));
        for source in last.map_or(0..side, |last| last / group * group..(last / group + 1) * group) {
            let mut renaming = renaming;
            let mut fits = |(crossing, &its_source): (usize, &usize)| {
                renaming.admits(from.at(axis, source, its_source), to.at(axis, line, crossing))
            };
            if self.signatures[0][axis][source] == self.signatures[1][axis][line]
                && !self.lines[axis].contains(&source)
                && self.lines[1 - axis].iter().enumerate().all(&mut fits)
            {
                self.lines[axis].push(source);
                if let Some(renaming) = self.complete(renaming) {
                    return Some(renaming);
                }
                self.lines[axis].pop();
            }
        }
        None
    }
}

/// The renaming under which one view, with its lines in this order, is the other.
fn renaming([from, to]: [View<'_>; 2], [rows, columns]: &LineOrders) -> Option<Renaming> {
    let mut renaming = Renaming::default();
    let mut cells = (0..to.side).flat_map(|row| (0..to.side).map(move |column| (row, column)));
    let fits = cells.all(|(row, column)| {
        renaming.admits(from.at(ROWS, rows[row], columns[column]), to.at(ROWS, row, column))
    });
    fits.then_some(renaming)
}

/// The sums and the cells of a puzzle's cages, once each cell has been moved.
fn cages(geometry: &Geometry, moved: impl Fn(Cell) -> Cell) -> BTreeSet<(Option<u32>, BTreeSet<Cell>)> {
    let all = geometry.cages().into_iter().flat_map(Cages::to_vec);
    all.map(|cage| (cage.sum, cage.cells.into_iter().map(&moved).collect())).collect()
}

/// A turn or a reflection if one will do, and else any symmetry that the rules have.
pub(super) fn between(from: GridWithRules<'_>, to: GridWithRules<'_>) -> Option<Transformation> {
    let side = to.grid.size().side();
    let views = |[from, to]: [_; 2], is_transposed| {
        [View { values: from, side, is_transposed }, View { values: to, side, is_transposed: false }]
    };
    // Regions count from 1 here, since 0 is a blank.
    let regions =
        [from, to].map(|side| Vec::from_iter(side.geometry.regions().iter().map(|region| region + 1)));
    let grids = [from.grid.values(), to.grid.values()];
    let transformation = |transpose, lines: LineOrders, digits: Renaming| {
        let [rows, columns] = lines.map(|lines| lines.iter().map(|line| line + 1).collect());
        Transformation { transpose, rows, columns, digits: digits.completed(side), of_solutions: false }
    };
    let turned = |(is_transposed, reversed): (bool, [bool; 2])| {
        let lines: LineOrders = reversed.map(|is_reversed| {
            (0..side).map(|line| if is_reversed { side - 1 - line } else { line }).collect()
        });
        let digits = renaming(views(grids, is_transposed), &lines)?;
        let keeps_digits = || digits.completed(side).is_sorted();
        let keeps_cages = cages(from.geometry, |cell| cell)
            == cages(to.geometry, |Cell { row, column }| {
                let (row, column) = (lines[ROWS][row], lines[COLUMNS][column]);
                if is_transposed { Cell { row: column, column: row } } else { Cell { row, column } }
            });
        if !keeps_cages || !(to.geometry.variant().allows_renaming() || keeps_digits()) {
            return None;
        }
        // The regions must match too, whatever their numbers.
        renaming(views([&regions[0][..], &regions[1][..]], is_transposed), &lines)?;
        Some(transformation(is_transposed, lines, digits))
    };
    let shuffled = |is_transposed: bool| {
        let fits =
            |&(height, width): &(usize, usize)| is_plain(to.geometry) && (height == width || !is_transposed);
        let groups = to.geometry.boxes().filter(fits)?.into();
        let views = views(grids, is_transposed);
        let mut search = LineSearch {
            views,
            signatures: views.map(View::signatures),
            groups,
            lines: LineOrders::default(),
        };
        let digits = search.complete(Renaming::default())?;
        Some(transformation(is_transposed, search.lines, digits))
    };
    let mut turns = (0..8).map(|bits| (bits & 4 != 0, [bits & 1 != 0, bits & 2 != 0]));
    turns.find_map(turned).or_else(|| [false, true].into_iter().find_map(shuffled))
}
